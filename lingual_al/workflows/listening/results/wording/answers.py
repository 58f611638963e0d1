"""What is estimated, in the words that suit the kind of answer."""

from collections.abc import Callable, Sequence

from lingual_al.cues.design import Design
from lingual_al.cues.scale import Scale
from lingual_al.workflows.listening.results.occasions import occasion_kind

Naming = Callable[[str], str]  # gives the name under which a label is shown

_PLAIN_ENDS = ("high", "low")  # which say no more than the numbers do


def modelled_answer(scale: Scale, name_of: Naming = str) -> str:
    """What completes "log-odds of". Labels are quoted, as they need not be nouns."""
    if scale.has_categories:
        return f"each answer against “{name_of(scale.reference)}”"
    if scale.is_two_choice:
        return f"“{name_of(scale.labels[0])}”"
    return f"a rating nearer “{name_of(scale.labels[0])}”" if _has_named_ends(scale, name_of) else "a higher rating"


def estimated_quantity(scale: Scale, name_of: Naming = str) -> str:
    """What each condition has an estimate of."""
    if scale.is_ordered:
        return "mean rating"
    return "probability of each answer" if scale.has_categories else f"probability of {modelled_answer(scale, name_of)}"


def estimates_noun(scale: Scale) -> str:
    return "mean ratings" if scale.is_ordered else "probabilities"


def quantity_heading(scale: Scale, name_of: Naming = str) -> str:
    """The same for an axis or a column."""
    if scale.is_ordered:
        return "Mean rating"
    return "Probability" if scale.has_categories else f"P({modelled_answer(scale, name_of)})"


def scale_ends(scale: Scale, name_of: Naming = str) -> str:
    """Such as "1 = “sh”, 6 = “ch”"."""
    if not _has_named_ends(scale, name_of):
        return f"{scale.lowest} to {scale.highest}"
    high, low = map(name_of, scale.labels)
    return f"{scale.lowest} = “{low}”, {scale.highest} = “{high}”"


def boundary_meaning(scale: Scale, name_of: Naming = str) -> str:
    """What holds at a category boundary."""
    if scale.has_categories:
        return f"the answer is as likely as “{name_of(scale.reference)}”"
    return "both halves of the scale are equally likely" if scale.is_ordered else "both answers are equally likely"


def occasion_noun(design: Design) -> str:
    """It is "block", "visit" or "block and visit"."""
    return " and ".join(map(occasion_kind, design.occasions))


def occasion_name(design: Design, occasion: Sequence[object]) -> str:
    """Such as "post-test (visit 2)". A number is given with its noun."""
    first, *others = _occasion_parts(design, occasion)
    return f"{first} ({others[0]})" if others else first


def change_name(design: Design, later: Sequence[object], earlier: Sequence[object]) -> str:
    """What the two share is said once, as in "visit 1: post-test minus pre-test"."""
    pairs = list(zip(_occasion_parts(design, later), _occasion_parts(design, earlier), strict=True))
    shared = [after for after, before in pairs if after == before]
    differing = [f"{after} minus {before}" for after, before in pairs if after != before]
    if shared and differing:
        return f"{shared[0]}: {differing[0]}"
    return f"{occasion_name(design, later)} minus {occasion_name(design, earlier)}"


def _occasion_parts(design: Design, occasion: Sequence[object]) -> list[str]:
    levels = zip(design.occasions, map(str, occasion), strict=True)
    return [f"{occasion_kind(factor)} {level}" if level.isdigit() else level for factor, level in levels]


def _has_named_ends(scale: Scale, name_of: Naming) -> bool:
    return tuple(map(name_of, scale.labels)) not in (_PLAIN_ENDS, (str(scale.highest), str(scale.lowest)))

"""Whether the answers are two choices, categories or ratings. Only words that look like nothing else are categories."""

import re
from dataclasses import replace

import msgspec

from lingual_al.cues.design import sort_levels
from lingual_al.cues.scale import MAX_CATEGORIES, MOST_POINTS, AnswerKind, Labels, Scale
from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number
from lingual_al.words import listed, name_some
from lingual_al.workflows.exchange.responses import answers
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import SCALE_COLUMNS
from lingual_al.workflows.exchange.responses.ratings import number_in, read_ratings
from lingual_al.workflows.exchange.responses.reading import Reply, Topic

# Words of degree in English, French, German, Slovak and Czech.
_DEGREE = re.compile(
    r"\b(very|somewhat|slightly|strongly|rather|quite|fairly|extremely|completely|definitely|probably|possibly|maybe"
    r"|surely|(un)?likely|(dis)?agree|sometimes|often|rarely|medium|moderate(ly)?|fair|average"
    r"|(un)?sure|never|always|mostly|good|poor|excellent|(un)?acceptable"
    r"|très|plutôt|assez|tout à fait|probablement|peut-être|parfois|moyen|sehr|eher|ziemlich|wahrscheinlich|vielleicht"
    r"|manchmal|mittel|veľmi|velmi|skôr|spíše|určite|určitě|asi|možno|možná)\b"
)
_GIVING_UP = re.compile(r"miss(ed|ing)?|too.?(slow|late)|no.?(answer|resp.*|key)|nr|timed?.?out|esc(ape)?|space|\W+")
_LONGEST_LABEL = 40  # characters, in a message


def known_scale(draft: ReadingDraft) -> Scale | None:
    """The categories or the scale that the project has settled on, or else those that our own export names."""
    exported = _exported_scale(draft)
    if not draft.study.labels_fixed:
        return exported
    scale = draft.study.scale
    differs = exported and (exported.kind, exported.lowest, exported.highest) != (
        scale.kind,
        scale.lowest,
        scale.highest,
    )
    is_reversed = exported and scale.is_ordered and exported.labels == scale.labels[::-1]
    if differs or is_reversed or (draft.given.as_ratings and not scale.is_ordered):
        raise UserError(f"{draft.files}: its answers are not of the project's kind. Import it into a new project.")
    return None if scale.is_two_choice else scale


def choose_scale(draft: ReadingDraft) -> None:
    """Settle what listeners could answer, once each cell has its label."""
    known = draft.known_scale
    if draft.has_ratings:
        read_ratings(draft, known)
        return
    labels = answers.distinct_labels(draft)
    if known:
        _follow_categories(draft, known, labels)
    elif len(labels) <= 2:
        if draft.given.reference:
            raise UserError(f"{draft.files}: --reference is for three answers or more. With two, use --response.")
        answers.choose_two(draft, labels)
    elif draft.study.labels_fixed or (draft.given.response and not draft.given.reference):
        _ask_for_two(draft)
    else:
        _propose_categories(draft, labels)


def _exported_scale(draft: ReadingDraft) -> Scale | None:
    if not draft.scale_columns:
        return None
    cells = [draft.rows[name].counts if name in draft.scale_columns else [""] for name in SCALE_COLUMNS]
    try:
        (kind,), (labels,), (lowest,), (highest,), (reference,) = cells
        ends = [int(read_number(end) or 0) for end in (lowest, highest)]
        return Scale(msgspec.json.decode(labels, type=Labels), AnswerKind(kind), ends[0], ends[1], reference)
    except (ValueError, UserError):
        cause = f"{listed(draft.scale_columns)} must be the same in every row, as they were exported."
        raise UserError(f"{draft.files}: {cause} Import one study at a time.") from None


def _follow_categories(draft: ReadingDraft, known: Scale, labels: list[str]) -> None:
    for label in labels:
        if label not in known.labels:
            shown = label[:_LONGEST_LABEL]
            text = f"the answer “{shown}” is none of the study's labels, {listed(known.labels)}. Which is it?"
            option = f'Name it, as in --rename "{shown}={known.labels[0]}", or add --timeout "{shown}".'
            cells = _cells(draft, [label])
            renames = {name: {**draft.given.rename, **dict.fromkeys(cells, name)} for name in known.labels}
            replies = [Reply(name, replace(draft.given, rename=rename)) for name, rename in renames.items()]
            replies.append(_without(draft, "A time-out", [label]))
            draft.ask(Topic.RESPONSE, text, option, replies, _place(draft, label))
            break
    draft.scale = replace(known, reference=_reference(draft, list(known.labels)) or known.reference)


def _propose_categories(draft: ReadingDraft, labels: list[str]) -> None:
    counts = answers.label_counts(draft)
    commonest = next(iter(counts))
    is_chosen = bool(draft.given.reference)
    if not is_chosen and _look_ordered(labels):
        _ask_whether_ratings(draft, counts)
    elif not is_chosen and (strays := _strays(counts)):
        _ask_about_strays(draft, counts, strays)
    elif len(labels) > MAX_CATEGORIES:
        raise UserError(
            f"{draft.files}: {draft.answer} has {len(labels):,} different answers ({_found(counts)}), and the limit is "
            f"{MAX_CATEGORIES} categories. Join some with --rename, or add --ratings if they are a scale."
        )
    else:
        in_order = [str(label) for label in sort_levels(labels)]
        draft.scale = Scale.choices(*in_order, reference=_reference(draft, labels) or commonest)


def _reference(draft: ReadingDraft, labels: list[str]) -> str:
    """The label that the user named, by itself or by the answer that it was renamed from."""
    wanted = draft.given.reference
    if draft.given.response:
        raise UserError(f"{draft.files}: each of three answers or more has its own weights, so leave out --response.")
    if not wanted:
        return ""
    for name, label in [*zip(labels, labels, strict=True), *draft.label_of.items()]:
        if label in labels and answers.answer_key(name) == answers.answer_key(wanted):
            return label or ""
    raise UserError(f"{draft.files}: the answers are {listed(labels)}, so --reference cannot be {wanted}.")


def _look_ordered(labels: list[str]) -> bool:
    numbers = sum(number_in(label) is not None for label in labels)
    return numbers > 2 or any(_DEGREE.search(name_key(label).replace("_", " ")) for label in labels)


def _strays(counts: dict[str, int]) -> list[str]:
    """Answers that may be slips or codes for a time-out: rare ones, and those unlike the two commonest."""
    first, second, *others = counts
    among_numbers = number_in(first) is not None and number_in(second) is not None
    strays = []
    for label in others:
        is_unlike = among_numbers or number_in(label) is not None
        if is_unlike or _GIVING_UP.fullmatch(name_key(label)) or answers.is_rare(counts[label], counts):
            strays.append(label)
    # Time-outs can also be commoner than an answer.
    codes = [label for label in (first, second) if _GIVING_UP.fullmatch(name_key(label))]
    if not among_numbers:
        codes += [label for label in (first, second) if number_in(label) is not None]
    return strays or codes


def _ask_whether_ratings(draft: ReadingDraft, counts: dict[str, int]) -> None:
    labels = list(counts)
    are_numbers = sum(number_in(label) is not None for label in labels) > 2
    replies = [Reply("Ratings", replace(draft.given, ratings=True))]
    options = ["Add --ratings if so" if are_numbers else "If so, list them from the lowest up with --scale A,B,C"]
    if len(labels) <= MAX_CATEGORIES:
        replies.append(_as_categories(draft, "Categories", labels[0]))
        options.append(f'or --reference "{labels[0][:_LONGEST_LABEL]}" if they are categories in no order')
    if len(labels) == 3:
        replies.append(_without(draft, f"Count only {labels[0][:10]} and {labels[1][:10]}", labels[2:]))
        options.append("or --timeout ANSWER if one means that none was given")
    found = listed([str(label)[:_LONGEST_LABEL] for label in sort_levels(labels)], MOST_POINTS)
    draft.ask(Topic.KIND, f"the answers are {found}. Are they ratings?", f"{', '.join(options)}.", replies)


def _ask_about_strays(draft: ReadingDraft, counts: dict[str, int], strays: list[str]) -> None:
    kept = [label for label in counts if label not in strays]
    text = f"the answers are {_found(counts)}. Is “{strays[-1][:_LONGEST_LABEL]}” a category of its own?"
    option = "If not, name a time-out with --timeout ANSWER, keep only trials with --where, or join it with --rename."
    replies = [_without(draft, f"Count only {listed([label[:20] for label in kept], MAX_CATEGORIES)}", strays)]
    if len(counts) <= MAX_CATEGORIES:
        replies.append(_as_categories(draft, "All are categories", kept[0]))
        option = f'If so, add --reference "{kept[0][:_LONGEST_LABEL]}". {option}'
    else:
        option = f"The limit is {MAX_CATEGORIES} categories. {option}"
    draft.ask(Topic.TIMEOUTS, " ".join(text.split()), option, replies, _place(draft, strays[-1]))


def _ask_for_two(draft: ReadingDraft) -> None:
    counts = answers.label_counts(draft)
    first, second, *others = counts
    rarest = others[-1][:_LONGEST_LABEL]
    text = f"the response is “{rarest}”, but there can be only two: found {_found(counts)}."
    option = "Name a time-out with --timeout ANSWER, keep only trials with --where, or join answers with --rename."
    if not draft.study.labels_fixed:
        option += " For categories or ratings, give --reference LABEL or --ratings instead of --response."
    replies = [_without(draft, f"Count only {first[:20]} and {second[:20]}", others)]
    draft.ask(Topic.TIMEOUTS, " ".join(text.split()), option, replies, _place(draft, others[-1]))


def _found(counts: dict[str, int]) -> str:
    return name_some([f"{label[:_LONGEST_LABEL]} ({count:,})" for label, count in counts.items()])


def _cells(draft: ReadingDraft, labels: list[str]) -> list[str]:
    return [cell for cell, label in draft.label_of.items() if label in labels]


def _place(draft: ReadingDraft, label: str) -> str:
    return draft.rows.place(draft.rows[draft.answer].among(_cells(draft, [label])))


def _without(draft: ReadingDraft, caption: str, labels: list[str]) -> Reply:
    return Reply(caption, replace(draft.given, timeouts=(*draft.given.timeouts, *_cells(draft, labels))))


def _as_categories(draft: ReadingDraft, caption: str, reference: str) -> Reply:
    # By the answer as the files have it, so that the reply outlives a renaming.
    return Reply(caption, replace(draft.given, reference=_cells(draft, [reference])[0]))

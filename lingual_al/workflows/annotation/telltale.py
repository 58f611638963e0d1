"""Telling the tiers that give someone's judgements away, which a blind rater must not see."""

import re
from collections.abc import Sequence

from lingual_al.project.tiers.text import TextTier
from lingual_al.workflows.annotation.raters.judgements import Judgement, Stretches

_VERDICT = re.compile(r"(ant|bcg)($| [(\d]|:)|nucleus$|background$", re.IGNORECASE)
_ONLY_A_VERDICT = re.compile(r"\bbcg\b|^ant( \(|:)|[\[(<{]ant[\])>}]", re.IGNORECASE)
_NEARLY_ALL = 0.8
_MOST_KINDS = 8  # of label, in a tier of verdicts
_LONGEST_MARK_S = 2.5
_GRADE_TIER = "grade"  # the name that exported files give to the tier of grades


def has_verdict_labels(labels: Sequence[str]) -> bool:
    """Whether most of the labels are ours."""
    return sum(1 for label in labels if _VERDICT.match(label)) > len(labels) / 2


def looks_like_verdicts(tier: TextTier, stretches: Stretches) -> bool:
    """Most entries have our labels; or they are short, have a few labels over and over, and lie before pauses."""
    # Only a TextGrid's blank intervals are mere gaps. A point, or an annotation from ELAN, marks a place without text.
    blanks_count = tier.points or (tier.original.tier.domain is None and not tier.made_in_the_app)
    entries = tier.entries if blanks_count else tier.labelled
    if tier.heading.origin == "machine" or tier.machine_made:
        # It is a transcript, even if it has only a word before each pause.
        return has_verdict_labels([entry.label.strip() for entry in tier.labelled if entry.origin != "machine"])
    labels = [" ".join(entry.label.split()) for entry in entries]
    if (labels and tier.name == _GRADE_TIER) or has_verdict_labels(labels):
        return True
    half = len(labels) / 2
    if len(set(labels)) > min(max(half, 1), _MOST_KINDS):
        return False
    like_marks = [entry for entry in entries if entry.end - entry.start < _LONGEST_MARK_S]
    if stretches.all:  # until the pauses are found, any short entry may lie before one
        like_marks = [entry for entry in like_marks if stretches.match(entry.start, entry.end)]
    return len(like_marks) > half


def is_kept_from(rater: str, tier: TextTier, stretches: Stretches) -> bool:
    """Whether the tier may hold someone else's verdicts, so that the rater must not see it while blind."""
    is_own = bool(rater) and tier.heading.rater == rater
    return not is_own and looks_like_verdicts(tier, stretches)


def has_any_verdict(tier: TextTier) -> bool:
    """Whether even one label can be nothing but a verdict. A bare `ant` is also a word and a syllable."""
    return any(_ONLY_A_VERDICT.search(entry.label) for entry in tier.labelled)


def singles_out_nuclei(tier: TextTier, stretches: Stretches, judgements: Sequence[Judgement]) -> bool:
    """Whether, whatever it says, the tier has entries on the stretches that raters marked, and hardly elsewhere."""
    entries = tier.entries if tier.points else tier.labelled
    touched = {stretch.id for entry in entries if (stretch := stretches.match(entry.start, entry.end))}
    touched |= {stretch.id for stretch in stretches.all if tier.index.overlapping(stretch)}
    marked = {judgement.stretch.id for judgement in judgements if judgement.nuclei}
    unmarked = {judgement.stretch.id for judgement in judgements} - marked
    if not touched or not unmarked:
        return False
    return len(touched & marked) >= _NEARLY_ALL * len(touched) and len(touched - marked) < len(unmarked) / 2

"""A study's results in words: whose they are, their headline, and their text tables."""

import math
from collections.abc import Sequence

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.results import Weight
from lingual_al.cues.scale import Scale
from lingual_al.figures.report import TextTable
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.words import counted
from lingual_al.workflows.listening.participants.counting import SessionStatus
from lingual_al.workflows.listening.results.analysis import Scope, ScopedSummary
from lingual_al.workflows.listening.results.arrangement import from_paper, in_reading_order
from lingual_al.workflows.listening.results.cells import in_own_numbers
from lingual_al.workflows.listening.results.occasions import occasion_kind, occasion_terms, without_absent_terms
from lingual_al.workflows.listening.results.predictions import PredictedLabel
from lingual_al.workflows.listening.results.readout import (
    PooledReadout,
    ProbabilityErrors,
    Readout,
    SessionReadout,
    Subject,
    SubjectKind,
)
from lingual_al.workflows.listening.results.wording import answers
from lingual_al.workflows.listening.sessions.wording import ending_sentence

SCOPE_CAPTIONS = {
    Scope.POPULATION: "Population",
    Scope.GROUP: "Group",
    Scope.DIFFERENCE: "Difference",
    Scope.LISTENER: "Listener",
}
_SUBJECT_CAPTIONS = {  # filled in with the subject's names
    SubjectKind.EVERYONE: "Everyone",
    SubjectKind.GROUP: "Group {}",
    SubjectKind.DIFFERENCE: "Group {} minus {}",
    SubjectKind.SESSION: "{}",
    SubjectKind.AGENTS: "All virtual agents on {}",
}


def scope_name(part: ScopedSummary) -> str:
    """Such as "L2 minus L1". Exported tables and JSON hold it too, so scripts may rely on it."""
    return " minus ".join(part.names)


def subject_caption(subject: Subject) -> str:
    caption = _SUBJECT_CAPTIONS[subject.kind].format(*subject.names)
    if subject.visit:
        caption += f", visit {subject.visit}"
    if subject.status is SessionStatus.COUNTED:
        return caption
    if subject.status is SessionStatus.EXCLUDED:
        return f"{caption} (excluded)"
    return f"{caption} (not counted)"


def running_caption(readout: SessionReadout, *, with_block: bool) -> str:
    """Whose running estimates these are, such as "P001, visit 2, post-test"."""
    parts = [readout.session.participant]
    if readout.session.visit > 1:
        parts.append(f"visit {readout.session.visit}")
    if with_block and len(readout.curves) > 1:
        parts.append(readout.block)
    return ", ".join(parts)


def rmse_caption(scale: Scale) -> str:
    return "RMSE (share of the scale)" if scale.is_ordered else "RMSE"


def after_colon(prefix: str, title: str) -> str:
    """Such as "Everyone: cue weights"."""
    return f"{prefix}: {title[0].lower()}{title[1:]}"


def reference_caption(*, agent: bool) -> str:
    """What an RMSE is measured against. Only a virtual agent's true probabilities are known."""
    return "to the truth" if agent else "to the reference"


def headline(readout: Readout) -> str:
    """Who answered how often, and how far the estimates may be off."""
    if isinstance(readout, SessionReadout):
        return _session_headline(readout)
    return _pooled_headline(readout)


def _pooled_headline(readout: PooledReadout) -> str:
    agents = readout.subject.kind is SubjectKind.AGENTS
    listeners = counted(len(readout.listeners), "virtual agent" if agents else "listener")
    sentences = [f"{listeners}, {counted(readout.summary.answers.sum(), 'answer')}."]
    if readout.errors:
        sentences.append(_errors_sentence(readout.errors, rmse_caption(readout.scale), agent=agents))
    return " ".join(sentences)


def _session_headline(readout: SessionReadout) -> str:
    session = readout.session
    agent = session.kind == "agent"
    name = running_caption(readout, with_block=False) + (" (virtual)" if agent else "")
    sentences = [f"{name}, {counted(readout.answers, 'answer')}."]
    in_block = f" in block “{readout.block}”" if readout.block != MAIN_BLOCK or len(readout.curves) > 1 else ""
    if session.ended:
        sentences.append(ending_sentence(session.ended))
    if readout.weights_progress is not None:
        percent = min(int(100 * readout.weights_progress), 100)  # rounded down, as 100% ends the session
        sentences.append(f"Weights{in_block}: {percent}% as reliable as wanted.")
    if readout.errors:
        sentences.append(_errors_sentence(readout.errors, rmse_caption(readout.scale) + in_block, agent=agent))
    if readout.from_joint_fit:
        source = "the joint fit"
        if readout.summary.answers.sum() > readout.answers:
            source += " of all their visits"
        estimates = answers.estimates_noun(readout.scale)
        sentences.append(f"RMSEs are the session's own; weights and {estimates} are from {source}.")
    return " ".join(sentences)


def _errors_sentence(errors: ProbabilityErrors, caption: str, *, agent: bool) -> str:
    parts = []
    if not math.isnan(errors.expected):
        parts.append(f"{errors.expected:.2f} expected")
    parts.append(f"{errors.to_answers:.2f} to the answers")
    if errors.to_reference is not None:
        parts.append(f"{errors.to_reference:.2f} {reference_caption(agent=agent)}")
    if errors.unusable_reference:
        parts.append(f"none to {errors.unusable_reference}, which is missing or does not cover these conditions")
    return f"{caption}: {', '.join(parts)}."


def weights_table(design: Design, weights: Sequence[Weight], scale: Scale, note: str = "") -> TextTable:
    """The weights in reading order, with those of occasions last. One that cannot be told apart has no figures."""
    rows = []
    of_occasions = occasion_terms(design)
    in_order = in_reading_order(without_absent_terms(design, weights))
    for weight in sorted(in_order, key=lambda weight: weight.term in of_occasions):
        estimate = interval = ""
        if weight.separable:
            estimate = f"{weight.estimate:+.2f}"
            interval = _interval(weight.lower, weight.upper)
        row = [weight.term, estimate, interval, weight.direction]
        rows.append([weight.label, *row] if scale.has_categories else row)
    unit = "probability" if from_paper(weights) else "log-odds"
    header = ["Term", f"Weight ({unit})", "95% interval", "Direction"]
    if not scale.is_two_choice:
        note = f"{weights_meaning(scale)} {note}".strip()
    return TextTable("Cue weights", ["Answer", *header] if scale.has_categories else header, rows, note)


def weights_meaning(scale: Scale) -> str:
    if scale.is_ordered:
        return f"Cumulative log-odds; positive means a higher rating ({answers.scale_ends(scale)})."
    return f"Log-odds of {answers.modelled_answer(scale)}."


def readout_weights_table(readout: Readout, weights: Sequence[Weight]) -> TextTable:
    """Over several blocks or visits, it says which the weights describe."""
    note = ""
    if isinstance(readout, SessionReadout) and not readout.from_joint_fit and readout.design.occasions:
        note = f"These are the weights in block “{readout.block}”."
    elif readout.design.occasions:
        over = " and ".join(f"{occasion_kind(factor)}s" for factor in readout.design.occasions)
        note = f"A cue's own weight is averaged over the {over} that were run."
    return weights_table(readout.design, weights, readout.scale, note)


def predictions_table(readout: Readout, predictions: Sequence[PredictedLabel]) -> TextTable:
    """Each stimulus's estimate and likeliest label."""
    design, scale, summary = readout.design, readout.scale, readout.summary
    has_sounds = bool(predictions[0].file)
    header = ["Sound"] if has_sounds else []
    header += design.factors
    if scale.has_categories:
        header += [*(f"P(“{label}”)" for label in scale.labels), "Predicted", "Answers"]
        note = "The predicted label is the likeliest."
    else:
        header += [answers.quantity_heading(scale), "95% interval", "Predicted", "Observed", "Answers"]
        note = "Observed is the condition's proportion, had each listener heard it equally often."
    if scale.is_ordered:
        note = (
            f"The predicted label is the nearer end of the scale ({answers.scale_ends(scale)}). "
            "Observed is the condition's mean, had each listener heard it equally often."
        )
    rows = []
    for prediction in predictions:
        row = [prediction.file.rpartition("/")[2]] if has_sounds else []
        row += [str(level) for level in design.conditions[prediction.condition].values()]
        rows.append([*row, *_predicted_cells(readout, prediction), f"{summary.answers[prediction.condition]:,.0f}"])
    return TextTable("Predicted labels", header, rows, note)


def _predicted_cells(readout: Readout, prediction: PredictedLabel) -> list[str]:
    estimate, condition = readout.summary.estimate, prediction.condition
    if readout.scale.has_categories:
        return [*(f"{share:.2f}" for share in estimate.probability[condition]), prediction.label]
    arrays = (estimate.probability, estimate.lower, estimate.upper, readout.summary.standardised)
    value, lower, upper, observed = in_own_numbers(readout.scale, np.array([array[condition] for array in arrays]))
    seen = "" if math.isnan(observed) else f"{observed:z.2f}"
    return [f"{value:z.2f}", _interval(lower, upper), prediction.label, seen]


def _interval(lower: float, upper: float) -> str:
    if math.isnan(lower):
        return ""
    return f"{lower:.2f} to {upper:.2f}"

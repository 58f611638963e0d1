"""The sentences and text tables about raters, for the window and the report."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from lingual_al.figures.report import TextTable
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Span, SpanKind, SpanVersion
from lingual_al.project.recordings import Recording
from lingual_al.project.settings.annotation import PackTask
from lingual_al.prosody.contours import METHOD
from lingual_al.words import counted, listed
from lingual_al.workflows.annotation.raters.agreement import Agreement
from lingual_al.workflows.annotation.raters.judgements import SETTLED, Judgement
from lingual_al.workflows.annotation.raters.overview import RatersOverview
from lingual_al.workflows.annotation.raters.progress import GradeCount, JudgingProgress, RecordingMaterial
from lingual_al.workflows.annotation.raters.replay import PracticeAttempt, PracticeOutcome
from lingual_al.workflows.annotation.raters.shared_list import ChangeEffect, ProposedChange

LABEL_CAPTIONS = {NUCLEUS: "Nucleus", BACKGROUND: "Background"}
AGREEMENT_NOTE = (
    "Only blind judgements count, as they stood before any dispute was settled. Marks that the detector prompted do "
    "not. The interval is a Bayesian bootstrap over stretches."
)
CHANGES_NOTE = (
    "These changes to the list that all raters share came with a merge. Until you approve one, it changes no result."
)
TASK_CAPTIONS: dict[PackTask, str] = {"listening": "The listening test", "contours": "Marking on the contours"}
OUTCOME_CAPTIONS = {
    PracticeOutcome.HIT: "Hit",
    PracticeOutcome.MISS: "Miss",
    PracticeOutcome.FALSE_ALARM: "False alarm",
    PracticeOutcome.DOUBTFUL: "Doubtful",
}
_REPAIR_CAPTIONS = {"up": "an octave up", "down": "an octave down", "unvoice": "unvoiced"}
_KIND_CAPTIONS: dict[SpanKind, str] = {
    "mark": "mark",
    "stretch": "stretch",
    "judged": "judged span",
    "speaker": "speaker's turn",
    "left_out": "left-out span",
    "repair": "f0 repair",
    "landmark": "landmark",
    "seen": "seen",
    "tier": "tier",
    "entry": "text",
    "passage": "machine-made text",
    "link": "link to a rendering",
    "syllable": "syllable",
}


def figure(value: float) -> str:
    """A share or a coefficient with two decimals, or a dash if it is undefined."""
    return "–" if math.isnan(value) else f"{value:.2f}"


def agreement_summary(agreement: Agreement) -> str:
    if not agreement.stretches:
        return "Agreement needs two raters who have judged the same stretches, each blind to the other."
    if math.isnan(agreement.alpha):
        return f"Krippendorff’s α is undefined: all {agreement.stretches:,} stretches were judged alike by everyone."
    interval = f"95% interval {agreement.lower:.2f} to {agreement.upper:.2f}"
    return f"Krippendorff’s α = {agreement.alpha:.2f} ({interval}), over {agreement.stretches:,} stretches."


def pairs_table(agreement: Agreement) -> TextTable:
    rows = [[pair.first, pair.second, f"{pair.stretches:,}", figure(pair.f1)] for pair in agreement.pairs]
    return TextTable("Pairs of raters", ["Rater", "Rater", "Both judged", "F1"], rows, AGREEMENT_NOTE)


def progress_table(progress: JudgingProgress) -> TextTable:
    rows = []
    for counts in progress.raters:
        judged = f"{counts.judged:,} of {progress.stretches:,}"
        name = f"{counts.rater} (student)" if counts.student else counts.rater
        rows.append([name, judged, f"{counts.nuclei:,}", f"{counts.by_ear:,}", f"{counts.unmatched:,}"])
    note = ""
    if progress.unopened:
        note = f"Recordings not opened yet, which may add stretches: {progress.unopened:,}."
    return TextTable("Raters", ["Rater", "Stretches judged", "Nuclei", "By ear", "On no stretch"], rows, note)


def grade_table(counts: Sequence[GradeCount]) -> TextTable:
    rows = [
        [figure(count.grade), f"{count.marked_by} of {count.judged_by}", f"{count.stretches:,}"] for count in counts
    ]
    note = "The grade is the share of those who judged a stretch that marked it."
    return TextTable("Grade of anticipation", ["Grade", "Marked by", "Stretches"], rows, note)


def material_table(material: Sequence[RecordingMaterial], pitch_ranges: Mapping[str, tuple[float, float]]) -> TextTable:
    """The recordings. `pitch_ranges` are those that were set by hand, in hertz by speaker."""
    note = f"f0 is measured by {METHOD}, in a range found for each speaker."
    if pitch_ranges:
        ranges = [f"{speaker}, {floor:g} to {ceiling:g} Hz" for speaker, (floor, ceiling) in pitch_ranges.items()]
        note += f" Set by hand: {'; '.join(ranges)}."
    header = ["Recording", "Length (s)", "Speakers", "Stretches", "Spans left out", "f0 repairs"]
    return TextTable("Recordings", header, [_material_row(entry) for entry in material], note)


def _material_row(material: RecordingMaterial) -> list[str]:
    recording = material.recording
    speakers = dict.fromkeys([recording.speaker or "not named", *material.turn_speakers])
    return [
        recording.name,
        f"{recording.duration:,.1f}",
        ", ".join(speakers),
        "–" if material.stretches is None else f"{material.stretches:,}",
        f"{material.left_out:,}",
        f"{material.repairs:,}",
    ]


def disputes_summary(overview: RatersOverview) -> str:
    if not overview.disputes and not overview.clashes:
        return "None. A stretch is disputed when some who judged it marked a nucleus and others did not."
    disputed = len(overview.disputes)
    text = f"Stretches that the raters judged differently: {disputed:,}, with {overview.unsettled:,} to settle."
    if overview.clashes:
        text += f" Edited in two copies at once: {len(overview.clashes):,}."
    return text


def disputes_table(overview: RatersOverview) -> TextTable:
    """A row for each of `overview.disputes`, in their order."""
    names = {recording.id: recording.name for recording in overview.recordings}
    rows = [_dispute_row(dispute, names[dispute.stretch.recording]) for dispute in overview.disputes]
    header = ["Recording", "Ends at (s)", "Marked by", "Not marked by", "Grade", "Settled as"]
    return TextTable("Disputed stretches", header, rows)


def _dispute_row(dispute: Judgement, recording_name: str) -> list[str]:
    raters = sorted(dispute.votes)
    return [
        recording_name,
        f"{dispute.stretch.end:.2f}",
        ", ".join(rater for rater in raters if dispute.marked(rater)),
        ", ".join(rater for rater in raters if not dispute.marked(rater)),
        "" if dispute.grade is None else figure(dispute.grade),
        LABEL_CAPTIONS[dispute.settlement.label] if dispute.settlement else "",
    ]


def versions_table(overview: RatersOverview) -> TextTable:
    """A row for each of `overview.versions`, in their order."""
    names = {recording.id: recording.name for recording in overview.recordings}
    rows = []
    for clash in overview.clashes:
        subject = _clash_subject(clash[0].span)
        rows += [[names[version.span.recording], subject, _version_text(version)] for version in clash]
    return TextTable("Edited in two copies", ["Recording", "What", "Version"], rows)


def _clash_subject(span: Span) -> str:
    if span.kind == "tier":
        return f"the tier “{span.label}”"
    if span.rater == SETTLED:
        subject = "settlement"
    elif span.rater:
        subject = f"{_KIND_CAPTIONS[span.kind]} of {span.rater}"
    else:
        subject = _KIND_CAPTIONS[span.kind]
    return f"{subject} near {span.end:.0f} s"


def _version_text(version: SpanVersion) -> str:
    if version.deleted:
        return "deleted"
    span = version.span
    if span.kind == "tier":
        channel = "every channel" if span.channel is None else f"channel {span.channel + 1}"
        return f"{span.label}, {channel}, version {span.target[:4]} of its file"
    label = span.label if span.kind == "entry" else LABEL_CAPTIONS.get(span.label, span.label)
    details = [f"{span.start:.2f} to {span.end:.2f} s", label, span.type, span.note]
    return ", ".join(detail for detail in details if detail)


def changes_table(changes: Sequence[ProposedChange]) -> TextTable:
    """A row for each change, in their order."""
    rows = [
        [change.recording.name, _change_text(change), _effect_text(change.effect), change.waiting.source]
        for change in changes
    ]
    return TextTable("Changes that wait", ["Recording", "Change", "If approved", "From"], rows)


def _change_text(change: ProposedChange) -> str:
    ours, theirs, _ = change.waiting
    kind = _KIND_CAPTIONS[change.waiting.span.kind]
    if ours and theirs:
        return f"Change the {kind} {_shared_span_text(ours)} to {_shared_span_text(theirs)}"
    return f"{'Add the' if theirs else 'Delete the'} {kind} {_shared_span_text(change.waiting.span)}"


def _shared_span_text(span: Span) -> str:
    if span.kind == "tier":
        return f"“{span.label}”, with all its text"
    times = f"{span.start:.2f}–{span.end:.2f} s"
    if span.kind == "repair":
        return f"{times} ({_REPAIR_CAPTIONS.get(span.label, span.label)})"
    return f"{times} ({span.label})" if span.kind == "speaker" else times


def _effect_text(effect: ChangeEffect) -> str:
    parts = []
    if lost := _amounts(effect.stretches_lost, effect.judgements_lost):
        parts.append(f"takes out {lost}")
    if gained := _amounts(effect.stretches_gained, effect.judgements_gained):
        parts.append(f"brings in {gained}")
    if effect.raters:
        parts[-1] += f" ({listed(effect.raters, most=3)})"
    if effect.stretches_measured_anew:
        parts.append(f"changes the measurements of {_stretch_count(effect.stretches_measured_anew)}")
    text = "; ".join(parts) or "touches no stretch"
    return text[0].upper() + text[1:]


def _amounts(stretches: int, judgements: int) -> str:
    amounts = []
    if stretches:
        amounts.append(_stretch_count(stretches))
    if judgements:
        amounts.append(counted(judgements, "judgement"))
    return " and ".join(amounts)


def _stretch_count(count: int) -> str:
    return "1 stretch" if count == 1 else f"{count:,} stretches"


def replay_summary(students: Sequence[str], stretches: int) -> str:
    if not stretches:
        return "Nothing to replay yet. A student and another rater must have judged the same stretches."
    return f"The hits, misses and false alarms of {listed(students, most=5)}, on {_stretch_count(stretches)}."


def practice_score(attempts: Sequence[PracticeAttempt]) -> str:
    counts = Counter(attempt.outcome for attempt in attempts)
    text = (
        f"Hits: {counts[PracticeOutcome.HIT]:,}. Misses: {counts[PracticeOutcome.MISS]:,}. "
        f"False alarms: {counts[PracticeOutcome.FALSE_ALARM]:,}."
    )
    if counts[PracticeOutcome.DOUBTFUL]:
        text += f" Doubtful, as too few others marked them: {counts[PracticeOutcome.DOUBTFUL]:,}."
    return text


def attempts_table(attempts: Sequence[PracticeAttempt], recordings: Sequence[Recording]) -> TextTable:
    """A row for each of one student's attempts, in their order."""
    names = {recording.id: recording.name for recording in recordings}
    rows = []
    for _, judgement, outcome in attempts:
        grade = f"{len(judgement.nuclei)} of {len(judgement.votes)}"
        if judgement.settlement:
            grade += f", settled as {LABEL_CAPTIONS[judgement.settlement.label].lower()}"
        stretch = judgement.stretch
        rows.append([names[stretch.recording], f"{stretch.end:.2f}", OUTCOME_CAPTIONS[outcome], grade])
    return TextTable("Replay", ["Recording", "Ends at (s)", "Outcome", "Others who marked it"], rows)

"""Disputes: stretches that the raters judged differently, and spans that were edited in two copies at once."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lingual_al.figures.report import Table
from lingual_al.project import marks
from lingual_al.project import recordings as store
from lingual_al.project.folder import Project
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Change, Span, Version
from lingual_al.project.recordings import Recording
from lingual_al.workflows.annotation.agreement import Agreement, agreement_of, progress_table
from lingual_al.workflows.annotation.judgements import SETTLED, Judgement, Sheet, judge_each, raters, sheets

_WORDS = {NUCLEUS: "Nucleus", BACKGROUND: "Background"}
_KINDS = {"judged": "judged span", "speaker": "speaker's turn", "left_out": "left-out span", "repair": "f0 repair"}


class Dispute(NamedTuple):
    recording: Recording
    judgement: Judgement

    @property
    def span(self) -> Span:
        return self.judgement.stretch


class Clash(NamedTuple):
    recording: Recording
    versions: list[Version]

    @property
    def span(self) -> Span:
        return self.versions[0].span


class Overview(NamedTuple):
    """All that the Raters page shows. The tables' rows are in the order of `disputes` and `choices`."""

    recordings: list[Recording]
    raters: list[str]
    progress: Table
    agreement: Agreement
    disputes: list[Dispute]
    dispute_table: Table
    choices: list[tuple[Clash, Version]]
    choice_table: Table

    @property
    def unsettled(self) -> int:
        return sum(dispute.judgement.settlement is None for dispute in self.disputes)


def overview(project: Project) -> Overview:
    listed, standing = {recording.id: recording for recording in store.read(project)}, marks.read(project)
    judged = judge_each(standing)
    disputes = [
        Dispute(recording, judgement)
        for recording in listed.values()
        if recording.id in judged
        for judgement in judged[recording.id].judgements
        if judgement.split or judgement.settlement
    ]
    clashes = [Clash(listed[versions[0].span.recording], versions) for versions in marks.clashes(project)]
    clashes.sort(key=lambda clash: (clash.recording.name, clash.span.start))
    choices = [(clash, version) for clash in clashes for version in clash.versions]
    header = ["Recording", "Ends at (s)", "Marked by", "Not marked by", "Grade", "Settled as"]
    return Overview(
        list(listed.values()),
        raters(standing),
        progress_table(project, standing, judged),
        agreement_of(project, standing),
        disputes,
        Table("Disputed stretches", header, [_dispute_row(dispute) for dispute in disputes]),
        choices,
        Table("Edited in two copies", ["Recording", "What", "Version"], [_choice_row(*choice) for choice in choices]),
    )


def show_to(project: Project, rater: str, shown: Overview) -> None:
    """Record that a rater has seen the lists, and so is no longer blind at those places."""
    places = [dispute.span for dispute in shown.disputes]
    places += [clash.span for clash, _ in shown.choices if clash.span.kind == "mark"]
    marks.add_once(project, (Span("seen", place.recording, place.start, place.end, rater=rater) for place in places))


def settle(project: Project, dispute: Dispute, label: str | None, by: str) -> Change:
    """Decide a stretch, or with None open it again, and return what undoes that. The raters' own marks stay.

    Settling means talking the marks over, so whatever has been judged by now is fixed as far as agreement goes.
    """
    stretch, earlier = dispute.span, dispute.judgement.settlement
    # One id for each stretch, so that two copies that settle it differently clash.
    decision = Span("mark", stretch.recording, stretch.start, stretch.end, label or NUCLEUS, SETTLED)
    decision = decision.edited(
        origin="adjudication", blind=False, id=earlier.id if earlier else f"settled-{stretch.id}"
    )
    if label is None:
        return marks.apply(project, Change(remove=[decision]))
    fixed = [span for sheet in sheets(project).values() for span in _judged_runs(sheet)]
    with project.transaction():
        marks.add_once(project, fixed)
        return marks.apply(project, Change(put=[decision.edited(note=f"Settled by {by}")]))


def keep(project: Project, version: Version) -> Change:
    """Settle a clash in favour of one version."""
    return marks.apply(project, Change(remove=[version.span]) if version.deleted else Change(put=[version.span]))


def _judged_runs(sheet: Sheet) -> Iterator[Span]:
    """A `seen` span over each run of stretches that a rater, and someone else, has judged."""
    for rater in sheet.progress():
        shared = [(rater in judgement.votes and len(judgement.votes) > 1, judgement) for judgement in sheet.judgements]
        for judged, group in groupby(shared, key=lambda pair: pair[0]):
            if judged:
                run = [judgement.stretch for _, judgement in group]
                yield Span("seen", run[0].recording, run[0].start, run[-1].end, rater=rater)


def _dispute_row(dispute: Dispute) -> Sequence[str]:
    judgement = dispute.judgement
    sides = [", ".join(sorted(r for r in judgement.votes if judgement.marked(r) is side)) for side in (True, False)]
    grade = "" if judgement.grade is None else f"{judgement.grade:.2f}"
    settled = _WORDS[judgement.settlement.label] if judgement.settlement else ""
    return [dispute.recording.name, f"{dispute.span.end:.2f}", *sides, grade, settled]


def _choice_row(clash: Clash, version: Version) -> Sequence[str]:
    span = version.span
    what = f"{_KINDS.get(span.kind, span.kind)} near {clash.span.end:.0f} s" + (f", {span.rater}" if span.rater else "")
    details = [
        f"{span.start:.2f} to {span.end:.2f} s",
        _WORDS.get(span.label, span.label).lower(),
        span.type,
        span.note,
    ]
    return [clash.recording.name, what, "deleted" if version.deleted else ", ".join(filter(None, details))]

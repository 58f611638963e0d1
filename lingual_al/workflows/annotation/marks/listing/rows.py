"""The list's rows: one for each stretch, and one for each mark that lies on no stretch."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from lingual_al.audio import reading
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody.contours import Contours, semitones
from lingual_al.prosody.measurements import Measurements
from lingual_al.workflows.annotation.detector.measuring import StretchPlace
from lingual_al.workflows.annotation.detector.saved import PROJECT_FILE
from lingual_al.workflows.annotation.marks.blindness import SeenPlaces, kept_blind
from lingual_al.workflows.annotation.marks.measurements import (
    MeasuredStretch,
    measure_selection,
    project_speech,
    speaker_medians,
)
from lingual_al.workflows.annotation.raters.judgements import JudgementSheet, Stretches, sheets
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.telltale import is_kept_from
from lingual_al.workflows.annotation.transcript import is_machine_made, word_tier, words_between

CONTOUR_TIMES = np.linspace(-1.0, 0.0, 101)  # seconds from a stretch's end
_NO_CONTOUR = np.full(len(CONTOUR_TIMES), np.nan, np.float32)
_LEAD_IN_S = 2.0
_LEAD_OUT_S = 0.2


class RowClass(StrEnum):
    NUCLEUS = auto()
    BELOW_GRADE = auto()  # marked, but by too few
    BACKGROUND = auto()
    UNJUDGED = auto()
    STRAY = auto()  # a mark on no stretch


_CLASS_OF_LABEL = {NUCLEUS: RowClass.NUCLEUS, BACKGROUND: RowClass.BACKGROUND}


@dataclass(frozen=True, eq=False)
class ListedRow:
    """A stretch or a stray mark, with the judgements behind its class."""

    measured: MeasuredStretch
    votes: Sequence[Span]  # each rater's mark, or else the span that they judged the stretch in
    contour: np.ndarray  # semitones from the speaker's median at CONTOUR_TIMES
    stray: bool = False

    @property
    def row_class(self) -> RowClass:
        if self.stray:
            return RowClass.STRAY
        if self.measured.label:
            return _CLASS_OF_LABEL[self.measured.label]
        return RowClass.UNJUDGED if self.measured.grade is None else RowClass.BELOW_GRADE

    @property
    def notes(self) -> list[str]:
        return [vote.note for vote in self.votes if vote.note]


class VisibleRows(NamedTuple):
    rows: list[ListedRow]
    withheld: set[str]  # the recordings in which someone else's judgement, or the detector's, is kept from the rater


def listing_basis(project: Project) -> object:
    """A value that stays equal for as long as measuring and listing again would give the same rows."""
    detector = project.path / PROJECT_FILE
    trained = detector.stat().st_mtime_ns if detector.exists() else None
    return project.change_count, project.settings.annotation, project.settings.detector, trained


def list_rows(project: Project, stretches: Sequence[MeasuredStretch], runner: Runner) -> list[ListedRow]:
    """The rows for what `measure_project` found, in order of recording and time. They hold everyone's judgements."""
    stretches_in = defaultdict(list)
    for stretch in stretches:
        stretches_in[stretch.place.recording].append(stretch)
    medians = {stretch.place.speaker: stretch.sound.speaker_median_hz for stretch in stretches}
    all_sheets = sheets(project)
    rows = []
    for recording in runner.track(recordings.read(project), "Reading contours"):
        sheet = all_sheets.get(recording.id, JudgementSheet([], []))
        try:
            contours = library.contours(project, recording, runner)
        except UserError:
            contours = None  # `measure_project` names it among its problems
        votes = {judgement.stretch.id: list(judgement.all_votes.values()) for judgement in sheet.judgements}
        its_rows = [
            ListedRow(stretch, votes.get(stretch.id, []), _ending(contours, stretch))
            for stretch in stretches_in[recording.id]
        ]
        if stray_marks := [mark for mark in sheet.unmatched if not mark.student]:
            its_rows += _stray_rows(project, recording, stray_marks, contours, medians, runner)
        rows += sorted(its_rows, key=lambda row: row.measured.place.end)
    return rows


def _ending(contours: Contours | None, stretch: MeasuredStretch) -> np.ndarray:
    """Unvoiced gaps are bridged, or a mean would jump as consonants come and go. The two ends are not extended."""
    if contours is None:
        return _NO_CONTOUR
    part = contours.between(stretch.place.start, stretch.place.end)
    voiced = np.isfinite(part.f0)
    if not voiced.any():
        return _NO_CONTOUR
    pitches = semitones(part.f0[voiced], stretch.sound.speaker_median_hz)
    times = part.times[voiced] - stretch.place.end
    return np.interp(CONTOUR_TIMES, times, pitches, left=np.nan, right=np.nan).astype(np.float32)


def _stray_rows(
    project: Project,
    recording: Recording,
    strays: Sequence[Span],
    contours: Contours | None,
    medians: dict[str, float],
    runner: Runner,
) -> list[ListedRow]:
    """`medians` gains the speakers who have no stretch."""
    turns = marks.read(project, recording.id, "speaker")
    speech = project_speech(project, contours) if contours else []
    transcript = word_tier(project, recording)
    rows = []
    for mark in strays:
        speaker = library.speaker_at(recording, turns, (mark.start + mark.end) / 2)
        if speaker not in medians:
            medians.update(speaker_medians(project, [speaker], runner))
        sound = Measurements(mark.end - mark.start)
        if contours:
            sound, _ = measure_selection(contours, mark.start, mark.end, speech=speech)
        measured = MeasuredStretch(
            StretchPlace(recording.id, recording.name, mark.start, mark.end, speaker),
            project.path / recording.file,
            recording.channel,
            sound.from_median(medians.get(speaker, math.nan)),
            words=words_between(transcript, mark.start, mark.end),
            words_machine_made=is_machine_made(transcript, mark.start, mark.end),
            id=mark.id,
            label=mark.label,
            type=mark.type,
        )
        rows.append(ListedRow(measured, [mark], _NO_CONTOUR, stray=True))
    return rows


def visible_to(project: Project, rows: Sequence[ListedRow], rater: str) -> VisibleRows:
    """The rows with no one's judgements but the rater's own, wherever the rater is still blind."""
    seen = SeenPlaces(marks.read(project, kind="seen"), rater)
    blinded = iter(kept_blind(project, [row.measured for row in rows if not row.stray], rater))
    without_words = {each.id for each in recordings.read(project) if _has_hidden_words(project, each, rater)}
    visible = VisibleRows([], set())
    for row in rows:
        measured = row.measured if row.stray else next(blinded)
        place = measured.place
        if (place.recording, place.start, place.end) in seen:
            visible.rows.append(row)
            continue
        if place.recording in without_words:
            measured = replace(measured, words="")
        own_votes = [vote for vote in row.votes if vote.rater == rater]
        if measured != row.measured or len(own_votes) < len(row.votes):
            visible.withheld.add(place.recording)
        if own_votes or not row.stray:
            visible.rows.append(replace(row, measured=measured, votes=own_votes))
    return visible


def _has_hidden_words(project: Project, recording: Recording, rater: str) -> bool:
    """Whether the tier that is taken for the transcript is one that the editor hides from a blind rater."""
    tier = word_tier(project, recording)
    return tier is not None and is_kept_from(rater, tier, Stretches(marks.read(project, recording.id, "stretch")))


def end_blindness(project: Project, rater: str, recording_ids: Collection[str]) -> None:
    """Record that the rater is about to see everyone's judgements in these recordings."""
    chosen = [recording for recording in recordings.read(project) if recording.id in recording_ids]
    marks.reveal(project, rater, [(recording.id, 0, recording.duration) for recording in chosen])


def sound_of(project: Project, place: StretchPlace, *, lead_in: bool) -> tuple[np.ndarray, int]:
    """The samples and rate to play for a row."""
    source = library.source(project, recordings.get(project, place.recording))
    if lead_in:
        return reading.read(source, place.start - _LEAD_IN_S, place.end + _LEAD_OUT_S)
    return reading.read(source, place.start, place.end)

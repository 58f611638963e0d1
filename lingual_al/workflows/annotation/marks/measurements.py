"""Measuring every stretch of a project, or any selection in one of its recordings."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody.contours import Contours
from lingual_al.prosody.measurements import Measurements, measure_span, median_f0
from lingual_al.prosody.pauses import MIN_PAUSE, TimeRange, prepausal_stretches, speech_runs
from lingual_al.prosody.syllables import last_two_syllables
from lingual_al.workflows.annotation.contours import analyse
from lingual_al.workflows.annotation.detector.measuring import (
    Stretch,
    StretchPlace,
    Turn,
    frames_of,
    project_stretches,
    project_turns,
)
from lingual_al.workflows.annotation.detector.saved import SavedDetector, project_detector
from lingual_al.workflows.annotation.detector.speech_model import DetectorModelMissing
from lingual_al.workflows.annotation.marks.probabilities import probabilities
from lingual_al.workflows.annotation.raters.judgements import Judgement, Stretches, judge
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.transcript import corrected_syllables, is_machine_made, word_tier, words_between

_LABELS = {True: NUCLEUS, False: BACKGROUND, None: ""}


@dataclass(frozen=True)
class MeasuredStretch:
    """A stretch with its measurements, and what the raters and the detector made of it."""

    place: StretchPlace
    file: Path
    channel: ChannelChoice
    sound: Measurements
    syllables: Sequence[TimeRange] = ()  # the last two, or fewer
    syllables_corrected: bool = False
    words: str = ""
    words_machine_made: bool = False  # at least one of them
    id: str = ""  # of the stretch's span, in a project
    label: str = ""  # NUCLEUS or BACKGROUND, by the raters' consensus; "" if there is none
    type: str = ""
    grade: float | None = None
    judged_by: int = 0  # raters
    probability: float | None = None  # None without a detector
    held_out: bool | None = None  # the detector has learnt this stretch, so `probability` is from one that has not
    track: int = 0


class MeasuredStretches(NamedTuple):
    """The stretches in order. Those of a file that is among the `problems` have no measurements."""

    stretches: list[MeasuredStretch]
    problems: list[str]


class Measuring:
    """Stretches on their way. Semitones and probabilities must wait until all of a speaker's recordings are known."""

    def __init__(self, detector: SavedDetector | None = None) -> None:
        self.detector = detector
        self.stretches: list[MeasuredStretch] = []
        self.problems: list[str] = []
        self.to_score: dict[int, Stretch] = {}  # by the position in `stretches`
        self._f0: dict[str, dict[str, np.ndarray]] = defaultdict(dict)  # by speaker, then by recording

    def add_voices(self, recording: str, contours: Contours, turns: Sequence[Turn]) -> None:
        """Count a recording's f0 towards its speakers' medians."""
        voiced = np.isfinite(contours.f0)
        for speaker in {turn.speaker for turn in turns if turn.speaker is not None}:
            self._f0[speaker][recording] = contours.f0[voiced & frames_of(speaker, turns, contours)]

    def medians(self) -> dict[str, float]:
        """Each speaker's median f0 in hertz."""
        return {speaker: median_f0(list(parts.values())) for speaker, parts in self._f0.items()}

    def finish(self, runner: Runner) -> MeasuredStretches:
        medians = self.medians()
        stretches = [
            replace(stretch, sound=stretch.sound.from_median(medians.get(stretch.place.speaker, math.nan)))
            for stretch in self.stretches
        ]
        if self.detector and self.to_score:
            try:
                scores = probabilities(self.detector, list(self.to_score.values()), runner)
            except DetectorModelMissing as missing:
                return MeasuredStretches(stretches, [*self.problems, str(missing)])
            for position, (probability, held_out) in zip(self.to_score, scores, strict=True):
                known = None if math.isnan(probability) else probability
                stretches[position] = replace(stretches[position], probability=known, held_out=held_out)
        return MeasuredStretches(stretches, self.problems)


def measure_project(
    project: Project, runner: Runner, *, with_detector: bool = True, detector: SavedDetector | None = None
) -> MeasuredStretches:
    """Measure the stretches of every recording, in order, except those that are left out.

    The result has everyone's judgements. Pass it through `blindness.kept_blind` before a rater sees it.
    The probabilities are those of `detector`, or else of the project's own.
    """
    measuring = Measuring(detector)
    if with_detector and detector is None:
        try:
            measuring.detector = project_detector(project)
        except UserError as error:
            measuring.problems.append(str(error))
    listed = recordings.with_stretches(project)
    for recording in runner.track(recordings.read(project), "Measuring recordings"):
        spans = marks.read(project, recording.id)
        try:
            contours = library.contours(project, recording, runner)
            if recording.id not in listed:
                spans += _unlisted_stretches(project, recording, spans, runner)
        except UserError as error:
            measuring.problems.append(str(error))
            contours = None
        _add_recording(measuring, project, recording, spans, contours)
    return measuring.finish(runner)


def measure_selection(
    contours: Contours, start: float, end: float, *, speech: Sequence[TimeRange], corrected: Sequence[TimeRange] = ()
) -> tuple[Measurements, Sequence[TimeRange]]:
    """A span's measurements, with semitones from 100 Hz until `from_median`, and the syllables that they rest on.

    `speech` is the recording's `speech_runs`. The `corrected` syllables, if any, replace the proposed ones.
    """
    syllables = corrected[-2:] or last_two_syllables(contours, start, end)
    return measure_span(contours, start, end, syllables, speech), syllables


def project_speech(project: Project, contours: Contours) -> list[TimeRange]:
    """The runs of speech between which pauses are measured."""
    # A judged stretch stays on the list when the shortest pause is raised, and its pause must still be measured.
    return speech_runs(contours, min(project.settings.annotation.shortest_pause_s, MIN_PAUSE))


def speaker_medians(project: Project, speakers: Collection[str], runner: Runner) -> dict[str, float]:
    """The median f0 in hertz of each of these speakers, over all their recordings that can be read."""
    measuring = Measuring()
    for recording in recordings.read(project):
        spans = marks.read(project, recording.id, "speaker") + marks.read(project, recording.id, "left_out")
        turns = project_turns(recording, spans)
        if any(turn.speaker in speakers for turn in turns):
            try:
                measuring.add_voices(recording.id, library.contours(project, recording, runner), turns)
            except UserError:
                continue  # the table of measurements leaves it out too, and names it
    medians = measuring.medians()
    return {speaker: medians.get(speaker, math.nan) for speaker in speakers}


def with_judgement(stretch: MeasuredStretch, judgement: Judgement | None, least_grade: float) -> MeasuredStretch:
    """The stretch with the label, type and grade of a judgement, or with none."""
    if judgement is None:
        return replace(stretch, label="", type="", grade=None, judged_by=0)
    return replace(
        stretch,
        label=_LABELS[judgement.consensus(least_grade)],
        type=_agreed_type(judgement),
        grade=judgement.grade,
        judged_by=len(judgement.votes),
    )


def _agreed_type(judgement: Judgement) -> str:
    """The settlement's type, or else the one that most raters gave. A tie gives none."""
    settlement = judgement.settlement
    if settlement and (settlement.type or settlement.label == BACKGROUND):
        return settlement.type
    commonest = Counter(mark.type for mark in judgement.nuclei if mark.type).most_common(2)
    if not commonest or (len(commonest) == 2 and commonest[0][1] == commonest[1][1]):
        return ""
    return commonest[0][0]


def _unlisted_stretches(project: Project, recording: Recording, spans: Sequence[Span], runner: Runner) -> list[Span]:
    """The stretches that the recording will get when it is first opened. A command must not write to the project."""
    listed = Stretches(span for span in spans if span.kind == "stretch")
    contours = analyse(library.source(project, recording), runner)
    times = prepausal_stretches(contours, project.settings.annotation.shortest_pause_s)
    found = [marks.named(Span("stretch", recording.id, start, end, origin="pauses")) for start, end in times]
    return [stretch for stretch in found if listed.add(stretch)]


def _add_recording(
    measuring: Measuring, project: Project, recording: Recording, spans: Sequence[Span], contours: Contours | None
) -> None:
    """`contours` is None if the sound cannot be read."""
    judgements = judge(spans).judgements
    times = [TimeRange(judgement.stretch.start, judgement.stretch.end) for judgement in judgements]
    speaker_spans = [span for span in spans if span.kind == "speaker"]
    speech = []
    if contours:
        speech = project_speech(project, contours)
        measuring.add_voices(recording.id, contours, project_turns(recording, spans))
        if measuring.detector:
            to_score = project_stretches(project, recording, spans, contours, times)
            measuring.to_score.update(enumerate(to_score, start=len(measuring.stretches)))
    file = project.path / recording.file
    transcript = word_tier(project, recording)
    corrections = corrected_syllables(project, recording.id)
    for judgement, (start, end) in zip(judgements, times, strict=True):
        speaker = library.speaker_at(recording, speaker_spans, (start + end) / 2)
        place = StretchPlace(recording.id, recording.name, start, end, speaker)
        corrected = corrections.get(judgement.stretch.id, [])
        sound = Measurements(end - start)
        syllables: Sequence[TimeRange] = corrected
        if contours:
            sound, syllables = measure_selection(contours, start, end, speech=speech, corrected=corrected)
        stretch = MeasuredStretch(
            place=place,
            file=file,
            track=recording.track,
            channel=recording.choice,
            sound=sound,
            syllables=syllables,
            syllables_corrected=bool(corrected),
            words=words_between(transcript, start, end),
            words_machine_made=is_machine_made(transcript, start, end),
            id=judgement.stretch.id,
        )
        measuring.stretches.append(with_judgement(stretch, judgement, project.settings.detector.grade))

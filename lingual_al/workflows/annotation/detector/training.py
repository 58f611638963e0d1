"""Making a training set from a project's judgements, or from a segment table's rows."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import as_known, name_key
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project, names_project
from lingual_al.project.layout import DATABASE_FILE
from lingual_al.project.marks import Span
from lingual_al.project.rater_names import students
from lingual_al.project.recordings import Recording
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.prosody.pauses import TimeRange
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.detector.candidates import found_by_detection
from lingual_al.workflows.annotation.detector.events import judged_recording
from lingual_al.workflows.annotation.detector.measuring import (
    Stretch,
    StretchPlace,
    describe_all,
    project_stretches,
)
from lingual_al.workflows.annotation.detector.tables import (
    ExportedRecording,
    judgement_of,
    measure_table,
    rows_by_pause,
)
from lingual_al.workflows.annotation.detector.training_set import (
    TrainingCaveat,
    TrainingExample,
    TrainingSet,
    was_prompted,
)
from lingual_al.workflows.annotation.raters.judgements import (
    SETTLED,
    Judgement,
    JudgementSheet,
    judge,
    spans_by_recording,
)
from lingual_al.workflows.annotation.raters.name import as_raters_stand, known_rater
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.recordings.conditions import read_conditions
from lingual_al.workflows.annotation.recordings.segments import read_segments


def load(
    path: Path,
    runner: Runner,
    *,
    rater: str | None = None,
    grade: float | None = None,
    channel: ChannelChoice = None,
    model: SpeechModel | None = None,
) -> TrainingSet:
    """The training set of a project, a segment table, or a folder with a segments.csv.

    `rater` is whose marks to learn from, or "" for the consensus, and `grade` is the least grade of a nucleus.
    What is None is as the project has it. `channel` is for the rows of a table that name none, and `model` is for
    the speech method.
    """
    if (path / "segments.csv").is_file() and not (path / DATABASE_FILE).exists():
        path /= "segments.csv"
    if names_project(path):
        if channel is not None:
            raise UserError(f"{path}: a project keeps each recording's channel. Set it with import --channel.")
        with Project.open(path, write=False) as project:
            if rater and known_rater(project, rater) in students(project):
                raise UserError(f"{path}: {rater} is set aside as a student, so no detector learns from their marks.")
            training = from_project(project, runner, _overridden(project.settings.detector, rater, grade))
    else:
        training = from_table(path, runner, rater=rater, grade=grade, channel=channel)
    if training.choice.rater and as_known(training.choice.rater, training.raters) not in training.raters:
        names = ", ".join(training.raters) or "none"
        raise UserError(f"{path}: there are no marks by “{training.choice.rater}”. The raters are: {names}.")
    training.speech_model = model
    return training


def _overridden(choice: DetectorSettings, rater: str | None, grade: float | None) -> DetectorSettings:
    if rater is not None:
        choice = replace(choice, rater=rater)
    if grade is not None:
        choice = replace(choice, grade=grade)
    return choice


def from_project(project: Project, runner: Runner, choice: DetectorSettings | None = None) -> TrainingSet:
    """Measure a project's listed stretches. A recording that cannot be read is skipped, and named in `problems`."""
    training = TrainingSet(as_raters_stand(project, choice or project.settings.detector), project.settings.synthetic)
    training.shortest_pause = project.settings.annotation.shortest_pause_s
    listed = recordings.read(project)
    if project.writable:
        waiting = library.undecided(project, listed)
        intact = [recording for recording in listed if recording not in waiting and library.intact(project, recording)]
        library.ensure_stretches(project, intact, runner)
    spans = spans_by_recording(span for span in marks.read(project) if not span.student)
    with_spans = [recording for recording in listed if recording.id in spans]

    stretches: list[Stretch] = []
    raters: set[str] = set()
    for recording in runner.track(with_spans, "Measuring recordings"):
        sheet = judge(spans[recording.id])
        raters.update(sheet.counted_raters())
        stretches += _add_recording(training, project, recording, spans[recording.id], sheet, runner)
    describe_all(stretches, runner)

    training.examples.sort(key=_order)
    training.raters = sorted(raters, key=name_key)
    training.unnamed = _count_unnamed(training, listed)
    return training


def _count_unnamed(training: TrainingSet, listed: Sequence[Recording]) -> int:
    """How many of these recordings have examples by a speaker who has no name."""
    voices = {(example.stretch.place.recording, example.stretch.place.speaker) for example in training.examples}
    return sum((recording.id, recording.voice) in voices for recording in listed if not recording.speaker)


def _add_recording(
    training: TrainingSet,
    project: Project,
    recording: Recording,
    spans: Sequence[Span],
    sheet: JudgementSheet,
    runner: Runner,
) -> list[Stretch]:
    """File one recording's stretches in the training set, and return all that are still to be described."""
    unmatched = [mark for mark in sheet.unmatched if name_key(training.choice.rater) in ("", name_key(mark.rater))]
    training.left_out[TrainingCaveat.UNMATCHED] += len(unmatched)
    if not sheet.judgements:
        return []
    try:
        contours = library.contours(project, recording, runner)
    except UserError as error:
        training.problems.append(str(error))
        return []

    chosen = [training.chosen_votes(judgement) for judgement in sheet.judgements]
    fully_judged = all(_judged_unprompted(judgement) for judgement in chosen)
    listed_times = [TimeRange(judgement.stretch.start, judgement.stretch.end) for judgement in sheet.judgements]
    found_times = found_by_detection(contours, spans, training.shortest_pause) if fully_judged else {}
    times = list(dict.fromkeys([*listed_times, *found_times]))  # most are in both lists, and are measured once
    stretches = project_stretches(project, recording, spans, contours, times)
    stretch_at = dict(zip(times, stretches, strict=True))

    for time, judgement in zip(listed_times, sheet.judgements, strict=True):
        training.add(stretch_at[time], judgement)
    if fully_judged:
        found = {stretch_at[time]: followed_by for time, followed_by in found_times.items()}
        training.fully_judged.append(judged_recording(found, JudgementSheet(chosen, unmatched), training.choice.grade))
    return stretches


def _judged_unprompted(judgement: Judgement) -> bool:
    return bool(judgement.votes or judgement.settlement) and not was_prompted(judgement)


def from_table(
    path: Path, runner: Runner, *, rater: str | None = None, grade: float | None = None, channel: ChannelChoice = None
) -> TrainingSet:
    """Measure a segment table's rows. A file that cannot be read is skipped, and named in `problems`."""
    every_row = [row for row in read_segments(path, channel=channel) if not row.student]
    conditions = read_conditions(every_row)
    segments = []
    for row in every_row:
        if row.stretch:
            start, end = row.stretch
            segments.append(dataclasses.replace(row, start=start, end=end))
    if not segments:
        raise UserError(f"{path}: none of these marks is on a stretch. Put their spans on the list of stretches.")
    stretches, problems, exported = measure_table(segments, conditions, runner)
    raters = {segment.rater for segment in segments} - {"", SETTLED}

    choice = _overridden(conditions.detector, rater, grade)
    training = TrainingSet(choice, conditions.synthetic, raters=sorted(raters, key=name_key), problems=problems)
    training.shortest_pause = conditions.shortest_pause_s
    strays = [row for row in every_row if not row.stretch and name_key(choice.rater) in ("", name_key(row.rater))]
    judgements = {}
    for stretch, rows in rows_by_pause(segments, stretches):
        judgements[stretch.place] = judgement_of(rows)
        training.add(stretch, judgements[stretch.place])
        training.left_out[TrainingCaveat.REPEATED] += len(rows) - len({row.rater for row in rows})
    training.examples.sort(key=_order)
    training.left_out[TrainingCaveat.UNMATCHED] = len(strays)
    for recording in exported:
        # Not all such rows are strays: some lie in what is left out, or are a rater's second mark on a stretch.
        its_rows = [row for row in strays if row.row.get("recording") == recording.conditions.recording.name]
        its_marks = [Span("mark", "", row.start, row.end, row.label, row.rater) for row in its_rows]
        unmatched = judge([*recording.conditions.spans, *its_marks]).unmatched
        training.left_out[TrainingCaveat.UNMATCHED] -= len(its_rows) - len(unmatched)
        _add_if_fully_judged(training, recording, judgements, unmatched)
    training.unnamed = _count_unnamed(training, [recording.conditions.recording for recording in exported])
    return training


def _add_if_fully_judged(
    training: TrainingSet,
    exported: ExportedRecording,
    judgements: dict[StretchPlace, Judgement],
    unmatched: list[Span],
) -> None:
    """Let detection be scored on the whole of an exported recording, as its project does."""
    if not exported.listed or any(stretch.place not in judgements for stretch in exported.listed):
        return
    recording = exported.conditions.recording
    chosen = []
    for stretch in exported.listed:
        listed = marks.named(Span("stretch", recording.id, stretch.place.start, stretch.place.end))
        chosen.append(training.chosen_votes(replace(judgements[stretch.place], stretch=listed)))
    if all(_judged_unprompted(judgement) for judgement in chosen):
        sheet = JudgementSheet(chosen, unmatched)
        training.fully_judged.append(judged_recording(exported.found, sheet, training.choice.grade))


def _order(example: TrainingExample) -> tuple[str, str, str, float]:
    """The same for a table and for the project made from it, so that both get the same folds."""
    place = example.stretch.place
    return place.speaker, place.name, place.recording, place.end

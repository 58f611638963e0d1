"""Marks going out: as tables, or as a TextGrid or an ELAN file for each recording."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from lingual_al.formats.elan import write_elan
from lingual_al.formats.outputs import OutputFolder
from lingual_al.formats.portable import portable_name
from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import rounded
from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier, machine_made_name, unused_name
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers.text import read_tiers
from lingual_al.workflows.annotation.raters.agreement import blind_judgements
from lingual_al.workflows.annotation.raters.judgements import Judgement, judge, raters, verdicts
from lingual_al.workflows.annotation.recordings.conditions import (
    CONDITIONS_FILE,
    conditions_cell,
    encode_conditions,
    sound_cells,
)
from lingual_al.workflows.annotation.recordings.library import speaker_at
from lingual_al.workflows.annotation.transcript import corrected_syllables
from lingual_al.workflows.exchange.annotations.labels import written_label
from lingual_al.workflows.exchange.annotations.landmarks import landmarks_in

_TIME_DECIMALS = 6


class _MarkRow(NamedTuple):
    """A row of marks.csv. The stretch and the grade are empty for a mark that counts for no stretch."""

    file: str
    start: float
    end: float
    label: str
    speaker: str
    type: str
    rater: str
    note: str
    origin: str
    blind: bool
    recording: str
    stretch_start: float | None = None
    stretch_end: float | None = None
    grade: float | None = None
    student: bool = False
    track: int = 1
    channel: int | str | None = None
    conditions: str = ""


class _JudgementRow(NamedTuple):
    """A row of judgements.csv."""

    recording: str
    start: float
    end: float
    speaker: str
    rater: str
    marked: bool | None
    marked_blind: bool | None
    grade: float | None
    settled: str | None
    student: bool
    track: int = 1
    channel: int | str | None = None


def mark_tables(project: Project, out: Path, runner: Runner) -> list[OutputTable]:
    """The marks, which are also a segment table for the folder `out`, and the judgements. None without recordings."""
    listed = recordings.read(project)
    if not listed:
        return []
    mark_rows: list[_MarkRow] = []
    judgement_rows: list[_JudgementRow] = []
    blind = {judgement.stretch.id: judgement for judgement in blind_judgements(project, marks.read(project))}
    for recording in runner.track(listed, "Exporting marks"):
        spans = marks.read(project, recording.id)
        track, channel = sound_cells(project, recording)
        conditions = conditions_cell(project, spans)
        for mark_row in _mark_rows(recording, relative_path(project.path / recording.file, out), spans):
            mark_rows.append(mark_row._replace(track=track, channel=channel, conditions=conditions))
        for judgement_row in _judgement_rows(recording, spans, blind):
            judgement_rows.append(judgement_row._replace(track=track, channel=channel))
    return [
        OutputTable("marks", _MarkRow._fields, mark_rows),
        OutputTable("judgements", _JudgementRow._fields, judgement_rows),
    ]


def conditions_files(project: Project, out: Path) -> dict[str, bytes]:
    """What goes beside the tables of stretches in the folder `out`, by its name. Nothing without recordings."""
    files = {recording.id: relative_path(project.path / recording.file, out) for recording in recordings.read(project)}
    return {CONDITIONS_FILE: encode_conditions(project, files)} if files else {}


def export_tiers(project: Project, out: Path, runner: Runner, *, elan: bool = False) -> list[Path]:
    """Write a TextGrid, or an ELAN file, for each recording, or none if one would replace someone's work."""
    suffix = ".eaf" if elan else ".TextGrid"
    names = []
    with OutputFolder(out, "tiers") as folder:
        for recording in runner.track(recordings.read(project), "Exporting tiers"):
            tiers = _tiers(project, recording)
            name = portable_name(recording.name + suffix)
            if elan:
                sound = project.path / recording.file
                write_elan(folder.draft(name), tiers, sound, relative_path(sound, out))
            else:
                write_textgrid(folder.draft(name), tiers, recording.duration)
            names.append(name)
        return folder.publish(names)


def _tiers(project: Project, recording: Recording) -> list[Tier]:
    """The text tiers and their machine-made words, then one for each rater, the grade, and whatever else is marked."""
    texts = read_tiers(project, recording.id, mapped=True)
    imported = [tier.as_tier(recording.duration) for tier in texts]
    spans = marks.read(project, recording.id)
    wanted = list(_entries_by_rater(spans).items())
    wanted.append(("grade", _grade_entries(spans)))
    wanted += _other_entries(spans, landmarks_in(recording, imported)).items()
    if syllables := _syllable_entries(project, recording):
        wanted.append(("corrected syllables", syllables))
    made: dict[str, Tier] = {}
    for wanted_name, entries in wanted:
        name = unused_name(wanted_name, made)
        made[name] = Tier(name, tuple(entries))
    # An earlier export may have been imported, and its tiers must not pass for today's.
    kept = [replace(tier, name=f"{tier.name} (imported)") if tier.name in made else tier for tier in imported]
    repeated = [
        Tier(machine_made_name(tier.name), tuple(Entry(word.start, word.end, word.label) for word in words))
        for tier, text in zip(kept, texts, strict=True)
        if (words := text.machine_made)
    ]
    return kept + repeated + list(made.values())


def _entries_by_rater(spans: list[Span]) -> dict[str, list[Entry]]:
    by_rater: dict[str, list[Entry]] = {rater: [] for rater in raters(spans)}
    for mark in verdicts(spans):
        by_rater.setdefault(mark.rater, []).append(Entry(mark.start, mark.end, written_label(mark)))
    students = {span.rater for span in spans if span.student}
    return {f"{rater} (student)" if rater in students else rater: entries for rater, entries in by_rater.items()}


def _grade_entries(spans: list[Span]) -> list[Entry]:
    return [
        Entry(judgement.stretch.start, judgement.stretch.end, f"{judgement.grade:.2f}")
        for judgement in judge(spans).judgements
        if judgement.votes
    ]


def _syllable_entries(project: Project, recording: Recording) -> list[Entry]:
    entries = []
    for syllables in corrected_syllables(project, recording.id).values():
        labels = ("penultimate", "last")[-len(syllables) :]
        entries += [Entry(start, end, label) for (start, end), label in zip(syllables[-2:], labels, strict=True)]
    return sorted(entries, key=lambda entry: entry.start)


def _other_entries(spans: list[Span], imported_landmarks: list[Span]) -> dict[str, list[Entry]]:
    """Speakers, what is left out, and the landmarks that no imported tier shows, by the name of their tier."""
    shown = {(span.label, span.start, span.end) for span in imported_landmarks}
    by_tier = defaultdict(list)
    for span in spans:
        if span.kind == "speaker":
            by_tier["speaker"].append(Entry(span.start, span.end, span.label))
        elif span.kind == "left_out":
            by_tier["left out"].append(Entry(span.start, span.end, span.label or "left out"))
        elif span.kind == "landmark" and (span.label, span.start, span.end) not in shown:
            by_tier[span.label].append(Entry(span.start, span.end, span.label))
    return by_tier


def _mark_rows(recording: Recording, file: str, spans: list[Span]) -> Iterator[_MarkRow]:
    turns = [span for span in spans if span.kind == "speaker"]
    for mark, judgement in _verdicts_with_judgements(spans):
        row = _MarkRow(
            file=file,
            start=round(mark.start, _TIME_DECIMALS),
            end=round(mark.end, _TIME_DECIMALS),
            label=mark.label,
            speaker=speaker_at(recording, turns, (mark.start + mark.end) / 2),
            type=mark.type,
            rater=mark.rater,
            note=mark.note,
            origin=mark.origin,
            blind=mark.blind,
            recording=recording.name,
            student=mark.student,
        )
        if judgement:
            row = row._replace(
                stretch_start=round(judgement.stretch.start, _TIME_DECIMALS),
                stretch_end=round(judgement.stretch.end, _TIME_DECIMALS),
                grade=rounded(judgement.grade),
            )
        yield row


def _verdicts_with_judgements(spans: list[Span]) -> Iterator[tuple[Span, Judgement | None]]:
    """Each verdict, and the judgement that it counts for.

    A mark counts for none if it fits no stretch, is left out, is a student's, or is its rater's second on a stretch.
    """
    by_mark = {}
    by_times = {}
    for judgement in judge(spans).judgements:
        by_times[judgement.stretch.start, judgement.stretch.end] = judgement
        for mark in [*judgement.votes.values(), judgement.settlement]:
            if mark:
                by_mark[mark.id] = judgement
    judged_ids = {span.id for span in spans if span.kind == "judged"}
    for verdict in verdicts(spans):
        # "Judged and not marked" has the id of the whole judged span, and the times of one stretch in it.
        if verdict.id in judged_ids and not verdict.student:
            yield verdict, by_times[verdict.start, verdict.end]
        else:
            yield verdict, by_mark.get(verdict.id)


def _judgement_rows(recording: Recording, spans: list[Span], blind: dict[str, Judgement]) -> Iterator[_JudgementRow]:
    """A row for each stretch and each rater who judged it, so that "not judged" is the absence of a row."""
    turns = [span for span in spans if span.kind == "speaker"]
    for judgement in judge(spans).judgements:
        stretch = judgement.stretch
        blind_judgement = blind.get(stretch.id, Judgement(stretch))
        speaker = speaker_at(recording, turns, (stretch.start + stretch.end) / 2)
        for rater in sorted(judgement.all_votes.keys() | blind_judgement.all_votes.keys()):
            yield _JudgementRow(
                recording=recording.name,
                start=round(stretch.start, _TIME_DECIMALS),
                end=round(stretch.end, _TIME_DECIMALS),
                speaker=speaker,
                rater=rater,
                marked=judgement.marked(rater),
                marked_blind=blind_judgement.marked(rater),
                grade=rounded(judgement.grade),
                settled=judgement.settlement.label if judgement.settlement else None,
                student=rater in judgement.practice or rater in blind_judgement.practice,
            )


def relative_path(file: Path, folder: Path) -> str:
    """The file's path from `folder`, or its whole path if it is on another Windows drive."""
    folder = folder.resolve()
    if file.anchor != folder.anchor:
        return file.as_posix()
    return Path(os.path.relpath(file, folder)).as_posix()

"""Recordings: bringing them in, finding them again, and their speakers, contours and stretches."""

import dataclasses
import shutil
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from lingual_al.audio import channels, reading
from lingual_al.audio.reading import Source
from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.formats.files import replacing
from lingual_al.formats.portable import portable_name, portable_path
from lingual_al.formats.tiers import unused_name
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody.contours import Contours, PitchRange, Repair, apply_repairs
from lingual_al.prosody.pauses import prepausal_stretches
from lingual_al.workflows.annotation.contours import analyse
from lingual_al.workflows.annotation.contours.ranges import RangeSpan, find_pitch_range
from lingual_al.workflows.annotation.raters import stretch_list
from lingual_al.workflows.annotation.raters.judgements import judge
from lingual_al.workflows.annotation.recordings.batch import each_file

FOLDER = "recordings"


class Added(NamedTuple):
    """What came of adding files to the project."""

    by_path: dict[Path, Recording]  # every usable file, whether or not the project had it already
    new: int
    problems: list[str]  # a line for each file that could not be used

    @property
    def recordings(self) -> list[Recording]:
        return list(dict.fromkeys(self.by_path.values()))


class Voices(NamedTuple):
    """What `analyse` needs to measure each speaker in their own range."""

    source: Source
    pitch_range: PitchRange  # of the recording's speaker
    spans: list[RangeSpan]
    by_speaker: dict[str, PitchRange]


def add(
    project: Project, paths: Iterable[Path], runner: Runner, track: int | None = None, channel: ChannelChoice = None
) -> Added:
    """Copy sound files, and those in folders, into the project. One bad file does not stop the rest.

    A track or channel also holds for a file that the project has already. Without one, two voices are left `undecided`.
    """
    known = {recording.id: recording for recording in recordings.read(project, removed=True)}
    listed = {recording.id for recording in recordings.read(project)}
    by_path, problems = {}, []
    try:
        for path in runner.track(reading.sound_files(paths), "Adding recordings"):
            try:
                recording = _bring_in(project, path, known, runner, track, channel)
                by_path[path] = recording
                known[recording.id] = recording
            except UserError as problem:
                problems.append(str(problem))
    finally:  # what was copied before a cancel or a full disk is kept
        recordings.save(project, *by_path.values())
    new_ids = {recording.id for recording in by_path.values()} - listed
    return Added(by_path, len(new_ids), problems)


def source(project: Project, recording: Recording) -> Source:
    """The recording's sound. Raises ChannelWanted if it has two voices, and nobody has chosen between them."""
    sound = Source.chosen(file_of(project, recording), recording.track, recording.choice)
    if recording.choice is not None:
        return sound
    found = channels.survey(sound)
    if found.voices:
        raise channels.ChannelWanted(choice_wanted(recording, found))
    # A recording of format 1 stays the mean that it was, so that its figures do not change.
    return dataclasses.replace(sound, mix=found.channel_count > 1)


def choice_wanted(recording: Recording, found: channels.ChannelSurvey) -> str:
    """The error about a recording with two voices."""
    return (
        f"{Path(recording.file).name}: its channels hold different voices, as in a booth recording. Open it on the "
        f"Annotate page to choose one, or import it again with {channels.channel_options(found)}."
    )


def undecided(project: Project, among: Iterable[Recording]) -> dict[Recording, channels.ChannelSurvey]:
    """The recordings that wait for a choice between their voices, and what their channels hold."""
    waiting = {}
    for recording in among:
        if recording.choice is None:
            with suppress(UserError):  # a missing or damaged file is reported where it is used
                found = channels.survey(Source(project.path / recording.file, recording.track))
                if found.voices:
                    waiting[recording] = found
    return waiting


def file_of(project: Project, recording: Recording) -> Path:
    """The recording's file. Slow only when it has a new date, since it is then hashed again."""
    path = project.path / recording.file
    if not path.is_file():
        raise UserError(f"{path}: this recording is missing. Relink it, or add the same file again.")
    if not intact(project, recording):
        raise UserError(
            f"{path}: this recording has changed since it was added, so its marks may no longer fit. "
            "Relink the original, or add this file as a new recording."
        )
    return path


def intact(project: Project, recording: Recording) -> bool:
    """Whether the recording's file is there, and unchanged."""
    path = project.path / recording.file
    if not path.is_file():
        return False
    if _stamp(path) == recording.stamp:
        return True
    same = hash_of(path) == recording.id
    if same and project.writable:
        recordings.restamp(project, recording.id, _stamp(path))
    return same


def relink(project: Project, recording: Recording, path: Path) -> Recording:
    """Take a missing or changed recording from `path`, which must hold the very same file."""
    if hash_of(path) != recording.id:
        raise UserError(f"{path}: this is not the file that was added as “{recording.name}”. Its content differs.")
    linked = with_file(project, recordings.get(project, recording.id), path)
    recordings.save(project, linked)
    return linked


def relink_renamed(project: Project) -> None:
    """Find the recordings whose files got other names on their way to Windows, which forbade the stored ones."""
    listed = recordings.read(project)
    for recording in listed:
        if recording.file != portable_path(recording.file) and not intact(project, recording):
            unlisted = set(project.path.glob(f"{FOLDER}/*")) - {project.path / other.file for other in listed}
            for file in unlisted:
                if file.is_file() and hash_of(file) == recording.id:
                    relink(project, recording, file)


def with_file(project: Project, recording: Recording, path: Path) -> Recording:
    """The recording with `path` as its file, copied into the project unless it is there already. Nothing is stored."""
    folder = project.path / FOLDER
    target = path.resolve()
    if not target.is_relative_to(folder):
        target = folder / portable_name(recording.name + path.suffix.lower())
        if target.exists() and hash_of(target) != recording.id:
            target = target.with_stem(unused_name(target.stem, (file.stem for file in folder.iterdir())))
        if not target.exists():
            with replacing(target) as scratch:
                shutil.copyfile(path, scratch)
    return replace(recording, file=target.relative_to(project.path).as_posix(), stamp=_stamp(target))


def hash_of(path: Path) -> str:
    """The hash of a file's content, which is the id that it has as a recording."""
    if not path.is_file():
        raise UserError(f"{path}: there is no such file.")
    return _hash(path, _stamp(path))


def set_sound(project: Project, recording: Recording, track: int, channel: ChannelChoice, runner: Runner) -> Recording:
    """Choose the track and channel. The stretches are found again in the new sound; those already judged stay."""
    before = recordings.get(project, recording.id)
    changed = _with_sound(before, Source.chosen(file_of(project, before), track, channel), runner)
    if (changed.track, changed.channel) == (before.track, before.channel):  # it sounds as it did
        recordings.save(project, changed)
        return changed
    spans = marks.read(project, recording.id)
    sheet = judge(span for span in spans if span.kind != "left_out")
    judged = {judgement.stretch.id for judgement in sheet.judgements if judgement.all_votes or judgement.settlement}
    outdated = [span for span in spans if span.origin == "pauses" and span.id not in judged]
    with project.transaction():
        recordings.save(project, changed)
        stretch_list.withdraw(project, outdated)
        recordings.set_has_stretches(project, recording.id, False)
    return changed


def speaker_at(recording: Recording, spans: Iterable[Span], time: float) -> str:
    """Who speaks at `time`. Where speaker spans overlap, the shortest counts."""
    around = [span for span in spans if span.kind == "speaker" and span.start <= time <= span.end]
    return min(around, key=_length).label if around else recording.voice


def voices(project: Project, recording: Recording, runner: Runner) -> Voices:
    """Each speaker's pitch range: the one that the user set, or else the one found in their part of this recording."""
    turns = marks.read(project, recording.id, "speaker")
    return voices_in(source(project, recording), recording, turns, recordings.pitch_ranges(project), runner)


def voices_in(
    sound: Source,
    recording: Recording,
    spans: Iterable[Span],
    set_by_user: Mapping[str, tuple[float, float]],
    runner: Runner,
) -> Voices:
    """As `voices`, for a recording with these spans that need not be in a project."""
    turns = sorted((span for span in spans if span.kind == "speaker"), key=_length, reverse=True)
    ranges = {}
    other_speakers = []
    for speaker, parts in _parts_by_speaker(recording, turns).items():
        if speaker in set_by_user:
            ranges[speaker] = PitchRange(*set_by_user[speaker])
        else:
            ranges[speaker] = find_pitch_range(sound, runner, parts if turns else None)
        if speaker != recording.voice:
            other_speakers += [RangeSpan(start, end, ranges[speaker]) for start, end in parts]
    return Voices(sound, ranges[recording.voice], other_speakers, ranges)


def repairs(spans: Iterable[Span]) -> list[Repair]:
    """The repairs of f0 among these spans."""
    return [Repair(span.start, span.end, span.label) for span in spans if span.kind == "repair"]  # type: ignore[arg-type]


def contours(project: Project, recording: Recording, runner: Runner) -> Contours:
    """The recording's contours, each speaker in their own range, with the stored repairs made."""
    found = voices(project, recording, runner)
    measured = analyse(found.source, runner, found.pitch_range, found.spans)
    return apply_repairs(measured, repairs(marks.read(project, recording.id, "repair")))


def with_current_stretches(project: Project) -> set[str]:
    """The recordings whose stretches have been found, and with the shortest pause that is now set."""
    shortest_pause = project.settings.annotation.shortest_pause_s
    return {recording for recording, used in recordings.shortest_pauses(project).items() if used == shortest_pause}


def ensure_stretches(project: Project, wanted: Iterable[Recording], runner: Runner) -> None:
    """Give each recording a stretch before each of its pauses: once, and again if the shortest pause has changed.

    Pitch ranges and repairs play no part, so that every copy of the project finds the same stretches.
    """
    shortest_pause = project.settings.annotation.shortest_pause_s
    done = with_current_stretches(project)
    waiting = [recording for recording in wanted if recording.id not in done]
    sounds = [source(project, recording) for recording in waiting]
    found = list(each_file(partial(_stretches_in, shortest_pause), sounds, runner, "Finding pauses"))
    with project.transaction():
        done = with_current_stretches(project)  # another task may have been quicker
        for recording, times in zip(waiting, found, strict=True):
            if isinstance(times, UserError):
                raise times
            if recording.id not in done:
                stretch_list.relist(project, recording.id, times)
                recordings.set_has_stretches(project, recording.id, True)
                recordings.set_shortest_pause(project, recording.id, shortest_pause)


def _parts_by_speaker(recording: Recording, turns: list[Span]) -> dict[str, list[tuple[float, float]]]:
    """The recording, cut at the edges of every turn, with each part given to whoever speaks in it."""
    edges = {0.0, recording.duration}
    for turn in turns:
        edges.update((turn.start, turn.end))
    parts: dict[str, list[tuple[float, float]]] = {recording.voice: []}
    for start, end in pairwise(sorted(edges)):
        speaker = speaker_at(recording, turns, (start + end) / 2)
        parts.setdefault(speaker, []).append((start, end))
    return parts


def _stretches_in(shortest_pause: float, sound: Source, runner: Runner) -> Sequence[tuple[float, float]]:
    return prepausal_stretches(analyse(sound, runner), shortest_pause)


def _bring_in(
    project: Project, path: Path, known: dict[str, Recording], runner: Runner, track: int | None, channel: ChannelChoice
) -> Recording:
    content = hash_of(path)
    recording = known.get(content)
    if recording:
        if not intact(project, recording):
            recording = with_file(project, recording, path)
        if track in (None, recording.track) and channel is None:
            return recording
        recordings.save(project, recording)
        return set_sound(project, recording, recording.track if track is None else track, channel, runner)
    name = unused_name(unicodedata.normalize("NFC", path.stem), (other.name for other in known.values()))
    recording = with_file(project, Recording(id=content, name=name, file="", duration=0.0), path)
    copy = project.path / recording.file
    try:  # the copy is checked, so that what is decoded now stays in the cache
        return _with_sound(recording, Source.chosen(copy, track or 0, channel), runner)
    except BaseException:
        if copy != path.resolve():
            copy.unlink()
        raise


def _with_sound(recording: Recording, sound: Source, runner: Runner) -> Recording:
    """The recording with this sound, which is checked. The channel of a single voice is settled unasked."""
    progress = partial(runner.track, label=f"Decoding {sound.path.name}")
    with suppress(channels.ChannelWanted):
        sound = channels.one_voice(sound, progress)
    duration = reading.check(sound, progress).duration
    return replace(recording, track=sound.track, channel=sound.channel, mix=sound.mix, duration=duration)


def _stamp(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"


@lru_cache(maxsize=4096)
def _hash(path: Path, stamp: str) -> str:
    """`stamp` is only part of the cache's key, so that a changed file is hashed again."""
    return reading.content_hash(path)


def _length(span: Span) -> float:
    return span.end - span.start

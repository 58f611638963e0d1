"""Finding nuclei with a saved detector: in whole recordings, in a table's segments, and in a project."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lingual_al.audio.reading import Source, probe, sound_files
from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.formats.outputs import FileInTheWay, OutputFolder
from lingual_al.formats.tables import Table
from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import NUCLEUS
from lingual_al.project.recordings import Recording
from lingual_al.prosody.detector import THRESHOLD, Detector
from lingual_al.prosody.pauses import MIN_PAUSE, TimeRange
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.contours import analyse, settled
from lingual_al.workflows.annotation.detector.candidates import FollowedBy, found_by_detection, listed_and_rises
from lingual_al.workflows.annotation.detector.measuring import (
    StretchPlace,
    Turn,
    describe_all,
    project_stretches,
    stretches_in,
    vectors_for,
)
from lingual_al.workflows.annotation.detector.saved import SavedDetector, project_detector
from lingual_al.workflows.annotation.detector.tables import measure_segments
from lingual_al.workflows.annotation.raters.judgements import judge
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.recordings.batch import each_file, output_names
from lingual_al.workflows.annotation.recordings.segments import Segment, read_segment_table

TIER = "suggested nuclei"
_NEIGHBOURS = 5


class Neighbour(NamedTuple):
    """A labelled stretch that resembles a suggestion."""

    recording: str
    name: str
    start: float
    end: float
    speaker: str
    label: str
    distance: float  # in standard deviations per feature


class Suggestion(NamedTuple):
    """A stretch that the detector takes for a nucleus. Times are in seconds."""

    start: float
    end: float
    probability: float
    neighbours: tuple[Neighbour, ...] = ()  # the nearest first
    followed_by: FollowedBy = FollowedBy.PAUSE


class Detected(NamedTuple):
    """One recording's suggestions, and the TextGrid that they were written to."""

    textgrid: Path
    suggestions: list[Suggestion]


class ScoredSegments(NamedTuple):
    """A segment table with a probability for each row. That is None where the row's file is among the `problems`."""

    table: Table
    segments: list[Segment]
    probabilities: list[float | None]
    problems: list[str]


def suggestions(project: Project, recording: Recording, runner: Runner) -> list[Suggestion]:
    """The listed stretches and the unlisted rises that the project's detector takes for nuclei. Nothing is stored."""
    saved = project_detector(project)
    if saved is None:
        raise UserError("This project has no detector yet. Train one on the Detector page.")
    model = saved.model()
    library.ensure_stretches(project, [recording], runner)
    spans = marks.read(project, recording.id)
    listed = [judgement.stretch for judgement in judge(spans).judgements]
    contours = library.contours(project, recording, runner)
    shortest_pause = project.settings.annotation.shortest_pause_s
    candidates = listed_and_rises(listed, contours, spans, shortest_pause, rises=saved.offers_rises)
    stretches = project_stretches(project, recording, spans, contours, candidates)
    describe_all(stretches, runner)

    detector = saved.detector()
    vectors = vectors_for(saved.method, stretches, runner, model)
    probabilities = runner.call(detector.probability, vectors)
    suggested = np.flatnonzero(probabilities >= THRESHOLD)
    if not len(suggested):
        return []
    found = []
    for index, distances in zip(suggested, detector.distances(vectors[suggested]), strict=True):
        place = stretches[index].place
        neighbours = _neighbours(saved, place, distances)
        followed_by = candidates[TimeRange(place.start, place.end)]
        found.append(Suggestion(place.start, place.end, float(probabilities[index]), neighbours, followed_by))
    return found


def _neighbours(saved: SavedDetector, place: StretchPlace, distances: np.ndarray) -> tuple[Neighbour, ...]:
    """The labelled stretches that are nearest to the one at `place`, but for that stretch itself."""
    nearest = []
    for index in np.argsort(distances)[: _NEIGHBOURS + 1]:
        known = saved.stretches[index]
        other = known.place
        is_itself = other.recording == place.recording and other.start < place.end and place.start < other.end
        if not is_itself:
            distance = distances[index].item()
            nearest.append(
                Neighbour(other.recording, other.name, other.start, other.end, other.speaker, known.label, distance)
            )
    return tuple(nearest[:_NEIGHBOURS])


def detect_files(
    saved: SavedDetector,
    paths: Sequence[Path],
    out: Path,
    runner: Runner,
    track: int = 0,
    channel: ChannelChoice = None,
    model: SpeechModel | None = None,
) -> Iterator[Detected | UserError]:
    """As `detect_sounds`, for one track and channel of each sound file, or of each one in a folder."""
    sources = [Source.chosen(file, track, channel) for file in sound_files(paths)]
    return detect_sounds(saved, sources, out, runner, model)


def detect_sounds(
    saved: SavedDetector, sources: Sequence[Source], out: Path, runner: Runner, model: SpeechModel | None = None
) -> Iterator[Detected | UserError]:
    """Write a TextGrid for each sound, and yield what came of it. A `model` must be the detector's own.

    Labs keep NAME.TextGrid beside NAME.wav, which is also where they send the output. Such a file gives an error.
    """
    names = [f"{name}.TextGrid" for name in output_names([source.path for source in sources])]
    model = saved.model(model)
    work = partial(
        detect_in, saved.detector(), shortest_pause=saved.shortest_pause_s, rises=saved.offers_rises, model=model
    )
    # A file that comes alone stays in this process, so the workers need no copies of the speech model.
    batches = [[source] for source in sources] if model else [sources]
    results = chain.from_iterable(each_file(work, batch, runner, "Detecting") for batch in batches)
    with OutputFolder(out, "suggestions") as folder:
        for source, name, found in zip(sources, names, results, strict=True):
            if isinstance(found, UserError):
                yield found
                continue
            write_textgrid(folder.draft(name), [_tier_of(found)], probe(source).duration)
            try:
                folder.publish([name])
            except FileInTheWay as refusal:
                yield refusal
            else:
                yield Detected(out / name, found)


def _tier_of(found: Sequence[Suggestion]) -> Tier:
    """A tier's intervals cannot overlap, so one that closely follows a rise starts where that ends."""
    entries: list[Entry] = []
    for nucleus in found:
        start = max(nucleus.start, entries[-1].end) if entries else nucleus.start
        entries.append(Entry(start, nucleus.end, f"{NUCLEUS} {nucleus.probability:.2f}"))
    return Tier(TIER, tuple(entries))


def detect_in(
    detector: Detector,
    source: Source,
    runner: Runner,
    shortest_pause: float = MIN_PAUSE,
    *,
    rises: bool = True,
    model: SpeechModel | None = None,
) -> list[Suggestion]:
    """Score the stretch before each pause, and the `rises` before shorter silences, as all one speaker's."""
    source = settled(source, runner)
    contours = analyse(source, runner)
    candidates = found_by_detection(contours, [], shortest_pause, rises=rises)
    places = [StretchPlace("", source.path.name, start, end, "") for start, end in candidates]
    stretches = stretches_in(source, contours, places, [Turn(0, math.inf, "")])
    describe_all(stretches, runner)
    probabilities = detector.probability(vectors_for(detector.method, stretches, runner, model)).tolist()
    return [
        Suggestion(start, end, probability, followed_by=followed_by)
        for ((start, end), followed_by), probability in zip(candidates.items(), probabilities, strict=True)
        if probability >= THRESHOLD
    ]


def detect_segments(
    saved: SavedDetector,
    path: Path,
    runner: Runner,
    track: int = 0,
    channel: ChannelChoice = None,
    model: SpeechModel | None = None,
) -> ScoredSegments:
    """Score each row of a segment table, which needs neither labels nor speakers."""
    model = saved.model(model)
    table, segments = read_segment_table(path, labelled=False, track=track, channel=channel)
    stretches, problems = measure_segments(segments, runner)
    measured = [stretch for stretch in stretches if stretch]
    scores = saved.detector().probability(vectors_for(saved.method, measured, runner, model))
    probability_of = dict(zip(measured, scores.tolist(), strict=True))
    probabilities = [probability_of[stretch] if stretch else None for stretch in stretches]
    return ScoredSegments(table, segments, probabilities, problems)

"""From stretches of recordings to the vectors that detectors take."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from lingual_al.audio import cache
from lingual_al.audio.reading import Source, read
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody import paper
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.prosody.contours import Contours, Repair
from lingual_al.prosody.features import FEATURES, SpeakerStatistics, describe, ending, filled_out, voice_of
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.contours import unpadded
from lingual_al.workflows.annotation.detector.encodings import encoding_of
from lingual_al.workflows.annotation.recordings import library

_PAPER_BATCH = 20


class StretchPlace(Struct, frozen=True):
    """A stretch of a recording, in seconds."""

    recording: str  # the hash of the file's content
    name: str
    start: float
    end: float
    speaker: str


class Turn(NamedTuple):
    """Who speaks in a span; None where it is left out. A later turn overrides an earlier one."""

    start: float
    end: float
    speaker: str | None


@dataclass(eq=False)
class Stretch:
    """A stretch with all that is needed to measure it.

    `features` and `shape` are filled in by `describe_all`, and `paper` and `encodings` when a method first needs
    them.
    """

    place: StretchPlace
    source: Source
    repairs: Sequence[Repair]
    tail: Contours
    voice: SpeakerStatistics
    features: list[float] = field(init=False)
    shape: np.ndarray = field(init=False)
    paper: np.ndarray | None = None
    encodings: dict[SpeechModel, np.ndarray] = field(default_factory=dict)

    @property
    def voiced(self) -> bool:
        return not math.isnan(self.features[0])


class _PaperJob(NamedTuple):
    """As much of a stretch as a worker needs, to measure it as the paper does."""

    source: Source
    place: StretchPlace
    repairs: Sequence[Repair]


def stretches_in(
    source: Source,
    contours: Contours,
    places: Sequence[StretchPlace],
    turns: Sequence[Turn],
    repairs: Sequence[Repair] = (),
) -> list[Stretch]:
    """One recording's stretches. They hold on to none of its contours but their own ends."""
    voices = {}
    for speaker in {place.speaker for place in places}:
        speaking = frames_of(speaker, turns, contours)
        voices[speaker] = voice_of(contours.f0[speaking], contours.intensity[speaking])
    return [Stretch(place, source, repairs, ending(contours, place.end), voices[place.speaker]) for place in places]


def frames_of(speaker: str, turns: Sequence[Turn], contours: Contours) -> np.ndarray:
    """For each frame, whether it is this speaker's."""
    speaking = np.zeros(len(contours), bool)
    for turn in turns:
        speaking[contours.frames(turn.start, turn.end)] = turn.speaker == speaker
    return speaking


def project_turns(recording: Recording, spans: Sequence[Span]) -> list[Turn]:
    """Who speaks when in a project's recording, and what is left out."""
    speaker_spans = [span for span in spans if span.kind == "speaker"]
    speaker_spans.sort(key=lambda span: span.end - span.start, reverse=True)  # a short turn overrides a long one
    turns = [Turn(0, math.inf, recording.voice)]
    turns += [Turn(span.start, span.end, span.label) for span in speaker_spans]
    turns += [Turn(span.start, span.end, None) for span in spans if span.kind == "left_out"]
    return turns


def project_stretches(
    project: Project,
    recording: Recording,
    spans: Sequence[Span],
    contours: Contours,
    times: Iterable[tuple[float, float]],
) -> list[Stretch]:
    """Stretches of a project's recording, whose `spans` say who speaks, what is left out and what was repaired."""
    places = project_places(recording, spans, times)
    turns = project_turns(recording, spans)
    return stretches_in(library.source(project, recording), contours, places, turns, library.repairs(spans))


def project_places(
    recording: Recording, spans: Sequence[Span], times: Iterable[tuple[float, float]]
) -> list[StretchPlace]:
    """These times in a project's recording, each with whoever speaks there."""
    speaker_spans = [span for span in spans if span.kind == "speaker"]
    places = []
    for start, end in times:
        speaker = library.speaker_at(recording, speaker_spans, (start + end) / 2)
        places.append(StretchPlace(recording.id, recording.name, start, end, speaker))
    return places


def describe_all(stretches: Sequence[Stretch], runner: Runner) -> None:
    """Work out the features, now that each speaker's recordings are known."""
    voices: dict[str, dict[str, SpeakerStatistics]] = defaultdict(dict)  # by speaker, then by recording
    for stretch in stretches:
        voices[stretch.place.speaker][stretch.place.recording] = stretch.voice
    for speaker, by_recording in voices.items():
        filled = filled_out(list(by_recording.values()))
        voices[speaker] = dict(zip(by_recording, filled, strict=True))
    for stretch in runner.track(stretches, ""):
        voice = voices[stretch.place.speaker][stretch.place.recording]
        stretch.features, stretch.shape = describe(stretch.tail, voice)


def vectors_for(
    method: DetectorMethod, stretches: Sequence[Stretch], runner: Runner, model: SpeechModel | None = None
) -> np.ndarray:
    """What a method takes of described stretches, with the shape (stretches, vector size).

    The speech method needs its `model`, and takes that one's features after the prosodic ones.
    """
    if not stretches:
        return np.empty((0, vector_size(method)))
    if method == DetectorMethod.PAPER:
        _measure_as_in_paper([stretch for stretch in stretches if stretch.paper is None], runner)
        return np.array([stretch.paper for stretch in stretches])
    prosody = np.array([stretch.features for stretch in stretches])
    if method != DetectorMethod.SPEECH:
        return prosody
    assert model
    waiting = [stretch for stretch in stretches if model not in stretch.encodings]
    for stretch in runner.track(waiting, f"Listening with {model.name}"):
        stretch.encodings[model] = encoding_of(stretch.source, stretch.place.end, model)
    return np.hstack([prosody, [stretch.encodings[model] for stretch in stretches]])


def vector_size(method: DetectorMethod) -> int:
    """Without the features of a speech model, whose number is the model's."""
    return 2 * paper.POINTS if method == DetectorMethod.PAPER else len(FEATURES)


def _measure_as_in_paper(stretches: Sequence[Stretch], runner: Runner) -> None:
    jobs = [_PaperJob(stretch.source, stretch.place, stretch.repairs) for stretch in stretches]
    batches = [jobs[first : first + _PAPER_BATCH] for first in range(0, len(jobs), _PAPER_BATCH)]
    measured = runner.map(_paper_vectors, batches, "Measuring as in the paper")
    for stretch, vector in zip(stretches, chain.from_iterable(measured), strict=True):
        stretch.paper = vector


def _paper_vectors(batch: list[_PaperJob]) -> list[np.ndarray]:
    vectors = []
    for job in batch:
        settings = job.place.start, job.place.end, tuple(job.repairs)
        vectors.append(cache.kept(job.source, "paper", settings, partial(_paper_vector, *job)))
    return vectors


def _paper_vector(source: Source, place: StretchPlace, repairs: Sequence[Repair]) -> np.ndarray:
    start = paper.cut(place.start, place.end)
    onset, _ = unpadded(source, Runner())
    samples, rate = read(source, max(start - paper.NOISE_CONTEXT_S, onset), place.end)
    from_start = [Repair(repair.start - start, repair.end - start, repair.kind) for repair in repairs]
    return paper.vector(samples, rate, place.end - start, from_start)

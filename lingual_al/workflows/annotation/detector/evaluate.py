"""Evaluating a method on a training set, and remembering the result until the marks change."""

import hashlib
from collections import defaultdict
from functools import partial

import msgspec
import numpy as np
from msgspec import Struct

from lingual_al import __version__
from lingual_al.errors import UserError
from lingual_al.formats.files import replacing
from lingual_al.jobs import Runner
from lingual_al.locations import user_folder
from lingual_al.prosody import evaluation
from lingual_al.prosody.detector import FEWEST, THRESHOLD
from lingual_al.prosody.folds import Labelled
from lingual_al.prosody.metrics import Scores, auc
from lingual_al.workflows.annotation.detector.measuring import vectors_for
from lingual_al.workflows.annotation.detector.training import TrainingSet


class SpeakerResult(Struct, frozen=True):
    """NaN where the speaker lacks the class that a figure needs."""

    speaker: str
    nuclei: int
    background: int
    tpr: float
    fpr: float
    auc: float


class Events(Struct, frozen=True):
    """Detection over fully judged recordings, each speaker held out."""

    recordings: int
    nuclei: int
    suggestions: int
    correct: int
    precision: float
    recall: float


class Result(Struct, frozen=True):
    method: str
    five_fold: Scores
    by_speaker: Scores | None
    by_ear: Scores | None  # the headline's probabilities, against the labels from the listening test
    speakers: list[SpeakerResult]
    events: Events | None
    missing: list[str]  # why something could not be measured
    probability: list[float]  # the headline's, for each example; NaN if prompted
    unit: str  # what `by_speaker` holds out: "speaker", or "recording" while speakers are not named
    learning_curve: list[tuple[int, float, float]] | None = None

    @property
    def headline(self) -> Scores:
        return self.by_speaker or self.five_fold


def evaluate(training: TrainingSet, method: str, runner: Runner) -> Result:
    if lacking := training.lacking_to_test:
        raise UserError(lacking)
    data = training.labelled(method, runner)
    repeats, by_speaker = evaluation.repeated_folds(data), evaluation.folds_by_speaker(data)
    if repeats is None:
        raise UserError("The stretches overlap too much to be split into five folds. Mark some that lie apart.")
    rows = repeats if by_speaker is None else np.vstack([repeats, by_speaker])
    scored = np.array(list(runner.map(partial(evaluation.held_out, method, data), rows, "Cross-validating")))
    five_fold = scored[: len(repeats)], repeats
    probability, folds = five_fold if by_speaker is None else (scored[-1:], by_speaker)
    return Result(
        method,
        evaluation.score(data, *five_fold),
        None if by_speaker is None else evaluation.score(data, probability, folds),
        _by_ear(training, data, probability, folds),
        [] if by_speaker is None else _speakers(data[data.testable], probability[0, data.testable]),
        None if by_speaker is None else _events(training, method, data, folds[0], runner),
        [_why_not_by_speaker(data)] if by_speaker is None else [],
        probability.mean(axis=0).tolist(),
        training.unit,
    )


def with_learning_curve(result: Result, training: TrainingSet, runner: Runner) -> Result:
    data = training.labelled(result.method, runner)
    folds = evaluation.folds_by_speaker(data) if result.by_speaker else evaluation.repeated_folds(data)
    assert folds is not None
    curve = runner.call(evaluation.learning_curve, result.method, data, folds[0])
    return msgspec.structs.replace(result, learning_curve=curve)


class Evaluations:
    """A training set's results by method. They are kept in the user's cache, under a digest of all they rest on."""

    def __init__(self, training: TrainingSet) -> None:
        self.training = training
        examples = [(e.stretch.place, e.stretch.features, e.nucleus, e.prompted, e.by_ear) for e in training.examples]
        judged = [([s.features for s in j.found], j.matches, j.labels) for j in training.fully_judged]
        self.digest = hashlib.sha256(msgspec.msgpack.encode([__version__, training.unit, examples, judged])).hexdigest()
        self._file = user_folder("cache", "evaluations") / f"{self.digest[:32]}.msgpack"
        try:
            self.results = msgspec.msgpack.decode(self._file.read_bytes(), type=dict[str, Result])
        except (OSError, msgspec.DecodeError):
            self.results = {}

    def work_out(self, method: str, runner: Runner, *, learning_curve: bool = False) -> None:
        result = self.results.get(method) or evaluate(self.training, method, runner)
        if learning_curve and result.learning_curve is None:
            result = with_learning_curve(result, self.training, runner)
        if result is not self.results.get(method):
            self.results = {**self.results, method: result}  # a new dict, as the window may be reading the old one
            with replacing(self._file) as scratch:
                scratch.write_bytes(msgspec.msgpack.encode(self.results))


def _why_not_by_speaker(data: Labelled) -> str:
    if len(set(data.speakers)) == 1:
        return (
            "There is only one speaker, so folds by speaker are missing, and the five folds say nothing of new voices. "
            "Mark a second speaker's recording."
        )
    return (
        f"Folds by speaker are missing: without one of the speakers, fewer than {FEWEST} nuclei or {FEWEST} "
        "background stretches are left to train on. Mark both kinds for more speakers."
    )


def _by_ear(training: TrainingSet, data: Labelled, probability: np.ndarray, folds: np.ndarray) -> Scores | None:
    labels = np.array([bool(example.by_ear) for example in training.examples])
    heard = data.testable & [example.by_ear is not None for example in training.examples]
    apart = Labelled(data.vectors, labels, data.speakers, data.groups, heard)
    return evaluation.score(apart, probability, folds) if apart[heard].fewest >= FEWEST else None


def _speakers(data: Labelled, probability: np.ndarray) -> list[SpeakerResult]:
    results = []
    for speaker in sorted(set(data.speakers.tolist()), key=str.casefold):
        own, nucleus = probability[data.speakers == speaker], data.nucleus[data.speakers == speaker]
        counts = int(nucleus.sum()), int((~nucleus).sum())
        called = (int((own[side] >= THRESHOLD).sum()) for side in (nucleus, ~nucleus))
        tpr, fpr = map(_share, called, counts)
        results.append(SpeakerResult(speaker, *counts, tpr, fpr, auc(own, nucleus)))
    return results


def _events(training: TrainingSet, method: str, data: Labelled, folds: np.ndarray, runner: Runner) -> Events | None:
    judged = training.fully_judged
    if not judged:
        return None
    found = [stretch for recording in judged for stretch in recording.found]
    fold_of = defaultdict(lambda: -1, zip(data.speakers.tolist(), folds.tolist(), strict=True))
    found_folds = np.array([fold_of[stretch.place.speaker] for stretch in found], int)
    vectors = vectors_for(method, found, runner)
    probability = runner.call(evaluation.held_out_others, method, data, folds, vectors, found_folds)
    labels = {key: label for recording in judged for key, label in recording.labels.items()}
    matches = [match for recording in judged for match in recording.matches]
    # A suggestion on a stretch below the grade is neither right nor wrong.
    suggested = [
        m for m, p in zip(matches, probability, strict=True) if p >= THRESHOLD and labels.get(m or "", 0) is not None
    ]
    correct = len({match for match in suggested if match and labels[match]})
    nuclei = sum(label is True for label in labels.values())
    return Events(
        len(judged), nuclei, len(suggested), correct, _share(correct, len(suggested)), _share(correct, nuclei)
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else float("nan")

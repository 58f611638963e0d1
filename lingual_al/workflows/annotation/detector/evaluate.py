"""Evaluating a method on a training set."""

import dataclasses
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import name_key
from lingual_al.prosody import evaluation
from lingual_al.prosody.classifiers import DEFAULT, PROSODIC_METHODS, DetectorMethod
from lingual_al.prosody.detector import FEWEST, THRESHOLD
from lingual_al.prosody.evaluation import LearningPoint
from lingual_al.prosody.folds import Labelled
from lingual_al.prosody.metrics import AucGain, Scores, auc, share_of
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.detector.events import Events, folds_of, found_in, score_events
from lingual_al.workflows.annotation.detector.measuring import vectors_for
from lingual_al.workflows.annotation.detector.speech_model import ModelLabel
from lingual_al.workflows.annotation.detector.sufficiency import refusal_to_evaluate
from lingual_al.workflows.annotation.detector.training import load
from lingual_al.workflows.annotation.detector.training_set import HeldOutUnit, TrainingExample, TrainingSet


class NoSpeakerFolds(StrEnum):
    """Why a training set cannot be split by speaker."""

    ONE_SPEAKER = "one_speaker"
    TOO_FEW_LEFT = "too_few_left"


class SpeakerResult(Struct, frozen=True):
    """One held-out speaker's figures. They are NaN where the speaker lacks the class that they need."""

    speaker: str
    nuclei: int
    background: int
    tpr: float
    fpr: float
    auc: float


class Result(Struct, frozen=True):
    """One method's evaluation. Its headline is the folds by speaker, or without them the five folds."""

    method: DetectorMethod
    five_fold: Scores
    by_speaker: Scores | None
    by_ear: Scores | None  # the headline's probabilities, against the labels from the listening test
    speakers: list[SpeakerResult]
    events: Events | None
    missing: list[NoSpeakerFolds]  # why `by_speaker` is None, if it is
    probability: list[float]  # the headline's, for each example; NaN if prompted
    unit: HeldOutUnit  # what `by_speaker` holds out
    learning_curve: list[LearningPoint] | None = None
    speech_model: ModelLabel | None = None

    @property
    def headline(self) -> Scores:
        return self.by_speaker or self.five_fold


class EvaluatedSource(NamedTuple):
    """What `evaluate_source` found. `compared` has every method's result if that was asked for, or else is empty."""

    training: TrainingSet
    result: Result
    compared: list[Result]


class Misjudged(NamedTuple):
    """A held-out stretch that the detector called wrongly."""

    example: TrainingExample
    probability: float


class _Plan(NamedTuple):
    """One method's cross-validation, cut into chunks that each give a row of held-out probabilities."""

    method: DetectorMethod
    data: Labelled
    repeats: np.ndarray
    by_speaker: np.ndarray | None
    chunks: list[Callable[[], np.ndarray]]  # that by speaker, if there is one, and then the repeats


def evaluate_source(
    source: Path,
    runner: Runner,
    *,
    method: str = DEFAULT,
    rater: str | None = None,
    grade: float | None = None,
    compare: bool = False,
    channel: ChannelChoice = None,
    model: SpeechModel | None = None,
) -> EvaluatedSource:
    """Evaluate a method on a project or a segment table, which `load` reads, and with `compare` all the others too.

    The speech method is among the others only if it is given a `model`.
    """
    method = DetectorMethod(method)
    training = load(source, runner, rater=rater, grade=grade, channel=channel, model=model)
    if not compare:
        return EvaluatedSource(training, evaluate(training, method, runner), [])
    methods = list(DetectorMethod) if model or method == DetectorMethod.SPEECH else PROSODIC_METHODS
    results = list(evaluate_each(training, methods, runner))
    return EvaluatedSource(training, results[methods.index(method)], results)


def evaluate(training: TrainingSet, method: str, runner: Runner) -> Result:
    """Cross-validate a DetectorMethod, or its value, in repeated five folds and if possible by speaker."""
    (result,) = evaluate_each(training, [DetectorMethod(method)], runner)
    return result


def evaluate_each(training: TrainingSet, methods: Sequence[DetectorMethod], runner: Runner) -> Iterator[Result]:
    """As `evaluate`, for each method in turn. They share one queue, so that no worker waits for a method to end."""
    if refusal := refusal_to_evaluate(training):
        raise refusal
    plans = [_plan(training, method, runner) for method in methods]
    rows = runner.map(operator.call, [chunk for plan in plans for chunk in plan.chunks], "Cross-validating")
    for plan in plans:
        yield _result(training, plan, list(islice(rows, len(plan.chunks))))
    next(rows, None)  # lets the runner report that it is done


def speech_gain(training: TrainingSet, results: Mapping[DetectorMethod, Result]) -> AucGain | None:
    """The speech method's gain over the default in the headline's folds, or None unless both are evaluated.

    Without folds by speaker, it is that of each stretch's mean probability over the repeats.
    """
    if DetectorMethod.SPEECH not in results or DEFAULT not in results:
        return None
    data = training.labelled(DEFAULT, Runner())
    folds = evaluation.folds_by_speaker(data)
    if folds is None:
        folds = np.zeros((1, len(data)), int)
    speech, default = (np.array([results[method].probability]) for method in (DetectorMethod.SPEECH, DEFAULT))
    return evaluation.gain(data, speech, default, folds)


def with_learning_curve(result: Result, training: TrainingSet, runner: Runner) -> Result:
    """The result with a learning curve, on the headline's folds."""
    data = training.labelled(result.method, runner)
    folds = evaluation.folds_by_speaker(data) if result.by_speaker else evaluation.repeated_folds(data)
    assert folds is not None
    curve = runner.call(evaluation.learning_curve, result.method, data, folds[0])
    return msgspec.structs.replace(result, learning_curve=curve)


def misjudged(training: TrainingSet, result: Result) -> list[Misjudged]:
    """The held-out stretches that were called wrongly, the most confident first."""
    errors = []
    for example, probability in zip(training.examples, result.probability, strict=True):
        called_nucleus = probability >= THRESHOLD
        if not example.prompted and called_nucleus != example.nucleus:
            errors.append(Misjudged(example, probability))
    return sorted(errors, key=lambda error: -abs(error.probability - THRESHOLD))


def _plan(training: TrainingSet, method: DetectorMethod, runner: Runner) -> _Plan:
    data = training.labelled(method, runner)
    repeats = evaluation.repeated_folds(data)
    if repeats is None:
        raise UserError("The stretches overlap too much to be split into five folds. Mark some that lie apart.")
    chunks: list[Callable[[], np.ndarray]] = [partial(evaluation.held_out, method, data, folds) for folds in repeats]
    by_speaker = evaluation.folds_by_speaker(data)
    if by_speaker is not None:
        # The same detectors score the examples and, after them, what detection finds in the fully judged recordings.
        vectors = data.vectors
        their_folds = by_speaker[0]
        if found := found_in(training.fully_judged):
            vectors = np.vstack([vectors, vectors_for(method, found, runner, training.model_of(method))])
            their_folds = np.append(their_folds, folds_of(found, data, by_speaker[0]))
        chunks.insert(0, partial(evaluation.held_out_others, method, data, by_speaker[0], vectors, their_folds))
    return _Plan(method, data, repeats, by_speaker, chunks)


def _result(training: TrainingSet, plan: _Plan, rows: list[np.ndarray]) -> Result:
    """The result from the probabilities that the plan's chunks gave."""
    method, data, repeats, by_speaker, _ = plan
    in_five_folds = np.array(rows[-len(repeats) :])
    model = training.model_of(method)
    result = partial(
        Result,
        method=method,
        five_fold=evaluation.score(data, in_five_folds, repeats),
        unit=training.unit,
        speech_model=ModelLabel.of(model) if model else None,
    )
    if by_speaker is None:
        return result(
            by_speaker=None,
            by_ear=_by_ear(training, data, in_five_folds, repeats),
            speakers=[],
            events=None,
            missing=[NoSpeakerFolds.ONE_SPEAKER if len(set(data.speakers)) == 1 else NoSpeakerFolds.TOO_FEW_LEFT],
            probability=in_five_folds.mean(axis=0).tolist(),
        )
    of_examples, of_found = np.split(rows[0], [len(data)])
    headline = np.where(data.testable, of_examples, np.nan)[None]
    return result(
        by_speaker=evaluation.score(data, headline, by_speaker),
        by_ear=_by_ear(training, data, headline, by_speaker),
        speakers=_each_speaker(data[data.testable], headline[0, data.testable]),
        events=score_events(training.fully_judged, of_found) if training.fully_judged else None,
        missing=[],
        probability=headline[0].tolist(),
    )


def _by_ear(training: TrainingSet, data: Labelled, probabilities: np.ndarray, folds: np.ndarray) -> Scores | None:
    labels = np.array([bool(example.by_ear) for example in training.examples])
    heard = data.testable & [example.by_ear is not None for example in training.examples]
    relabelled = dataclasses.replace(data, nucleus=labels, testable=heard)
    if relabelled[heard].fewest < FEWEST:
        return None
    return evaluation.score(relabelled, probabilities, folds)


def _each_speaker(data: Labelled, probability: np.ndarray) -> list[SpeakerResult]:
    results = []
    for speaker in sorted(set(data.speakers.tolist()), key=name_key):
        rows = data.speakers == speaker
        nucleus = data.nucleus[rows]
        called = probability[rows] >= THRESHOLD
        nuclei = int(nucleus.sum())
        background = int((~nucleus).sum())
        tpr = share_of(int(called[nucleus].sum()), nuclei)
        fpr = share_of(int(called[~nucleus].sum()), background)
        results.append(SpeakerResult(speaker, nuclei, background, tpr, fpr, auc(probability[rows], nucleus)))
    return results

"""Cross-validation: the paper's repeated five folds, folds by speaker, and the learning curve.

Five folds, repeated eight times, are the scheme of Zimmermann and Kiktová (2020, section 4; see `paper`). They report
their best result, and we report the mean. Everything that a detector tunes is tuned afresh inside each training fold.
"""

import math
from typing import NamedTuple

import numpy as np

from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.prosody.detector import FEWEST, THRESHOLD, train
from lingual_al.prosody.folds import Labelled, random_folds, sample, speaker_folds
from lingual_al.prosody.metrics import AucGain, Scores, auc, auc_gain, summarise

FOLDS = 5
REPEATS = 8
SPEAKER_FOLDS = 10
ENOUGH_SPEAKERS = 8  # to resample speakers; with fewer, intervals hold for these speakers only
_CURVE_SIZES = (10, 20, 40, 80, 160, 320)
_CURVE_DRAWS = 10


class LearningPoint(NamedTuple):
    """The held-out AUC of detectors that were trained on `labels` stretches."""

    labels: int
    mean_auc: float
    sd: float


class _Split(NamedTuple):
    trained_on: Labelled
    tested_on: Labelled


def repeated_folds(data: Labelled) -> np.ndarray | None:
    """Stratified fold numbers with the shape (REPEATS, rows), or None if the stretches are too few."""
    rng = np.random.default_rng(0)
    repeats = np.array([random_folds(data, FOLDS, rng) for _ in range(REPEATS)])
    if all(_leaves_enough(data, folds) for folds in repeats):
        return repeats
    return None


def folds_by_speaker(data: Labelled) -> np.ndarray | None:
    """Fold numbers with the shape (1, rows), or None if holding out some speaker leaves too little to train on."""
    folds = speaker_folds(data, SPEAKER_FOLDS)
    if _leaves_enough(data, folds):
        return folds[None]
    return None


def _leaves_enough(data: Labelled, folds: np.ndarray) -> bool:
    return all(data[folds != fold].voiced.fewest >= FEWEST for fold in np.unique(folds))


def held_out(method: DetectorMethod, data: Labelled, folds: np.ndarray) -> np.ndarray:
    """Each row's probability from a detector trained on the other folds. It is NaN for rows that may not be tested."""
    tested = data.testable
    probability = np.full(len(data), np.nan)
    probability[tested] = held_out_others(method, data, folds, data.vectors[tested], folds[tested])
    return probability


def held_out_others(
    method: DetectorMethod, data: Labelled, folds: np.ndarray, vectors: np.ndarray, their_folds: np.ndarray
) -> np.ndarray:
    """The probability of each of `vectors`, from a detector that has seen nothing of its fold."""
    probability = np.empty(len(vectors))
    for fold in np.unique(their_folds):
        held = their_folds == fold
        detector = train(method, data[folds != fold])
        probability[held] = detector.probability(vectors[held])
    return probability


def score(data: Labelled, probability: np.ndarray, folds: np.ndarray) -> Scores:
    """The scores of the testable rows, which must hold both classes.

    `probability` and `folds` have the shape (repeats, rows). The intervals resample speakers if there are
    ENOUGH_SPEAKERS, and otherwise groups of overlapping stretches.
    """
    tested = data[data.testable]
    return summarise(
        probability[:, data.testable], folds[:, data.testable], tested.nucleus, _clusters(tested), THRESHOLD
    )


def gain(data: Labelled, probability: np.ndarray, baseline: np.ndarray, folds: np.ndarray) -> AucGain:
    """The gain in AUC over the `baseline` probabilities, with the arguments and the resampling of `score`."""
    rows = data.testable
    tested = data[rows]
    return auc_gain(probability[:, rows], baseline[:, rows], folds[:, rows], tested.nucleus, _clusters(tested))


def _clusters(tested: Labelled) -> np.ndarray:
    enough_speakers = len(np.unique(tested.speakers)) >= ENOUGH_SPEAKERS
    return tested.speakers if enough_speakers else tested.groups


def learning_curve(method: DetectorMethod, data: Labelled, folds: np.ndarray) -> list[LearningPoint]:
    """The held-out AUC after training on 10, 20, 40, ... random labels, up to as many as every fold leaves.

    `folds` has the shape (rows,). Below the largest size, the folds are gone through until there are at least ten
    draws. The mean is weighted by the number of tested stretches, and the standard deviation is not.
    """
    splits = _splits_with_both_classes(data, folds)
    if not splits:
        return []
    rng = np.random.default_rng(0)
    most = min(len(split.trained_on) for split in splits)
    rounds = math.ceil(_CURVE_DRAWS / len(splits))
    curve = [_learning_point(method, splits * rounds, size, rng) for size in _CURVE_SIZES if size < most]
    curve.append(_learning_point(method, splits, most, rng))
    return curve


def _splits_with_both_classes(data: Labelled, folds: np.ndarray) -> list[_Split]:
    splits = []
    for fold in np.unique(folds[data.testable]):
        tested_on = data[(folds == fold) & data.testable]
        if tested_on.fewest:
            splits.append(_Split(data[folds != fold].voiced, tested_on))
    return splits


def _learning_point(method: DetectorMethod, splits: list[_Split], size: int, rng: np.random.Generator) -> LearningPoint:
    areas = []
    for trained_on, tested_on in splits:
        detector = train(method, sample(trained_on, size, rng, at_least=FEWEST))
        areas.append(auc(detector.probability(tested_on.vectors), tested_on.nucleus))
    weights = [len(split.tested_on) for split in splits]
    return LearningPoint(size, float(np.average(areas, weights=weights)), float(np.std(areas)))

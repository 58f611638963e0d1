"""Cross-validation: the paper's repeated five folds, folds by speaker, and the learning curve."""

import numpy as np

from lingual_al.prosody.detector import FEWEST, THRESHOLD, train
from lingual_al.prosody.folds import Labelled, random_folds, sample, speaker_folds
from lingual_al.prosody.metrics import Scores, auc, summarise

FOLDS, REPEATS = 5, 8
SPEAKER_FOLDS = 10
ENOUGH_SPEAKERS = 8  # to resample speakers; with fewer, intervals hold for these speakers only
_CURVE_SIZES = (10, 20, 40, 80, 160, 320)
_CURVE_DRAWS = 10


def repeated_folds(data: Labelled) -> np.ndarray | None:
    """A row of fold numbers for each repeat, or None if the stretches are too few."""
    rng = np.random.default_rng(0)
    folds = np.array([random_folds(data, FOLDS, rng) for _ in range(REPEATS)])
    return folds if all(_workable(data, row) for row in folds) else None


def folds_by_speaker(data: Labelled) -> np.ndarray | None:
    """One row of fold numbers, or None if holding out some speaker leaves too little to train on."""
    folds = speaker_folds(data, SPEAKER_FOLDS)
    return folds[None] if _workable(data, folds) else None


def _workable(data: Labelled, folds: np.ndarray) -> bool:
    return all(data[folds != fold].voiced.fewest >= FEWEST for fold in np.unique(folds))


def held_out(method: str, data: Labelled, folds: np.ndarray) -> np.ndarray:
    """Each row's probability from the other folds; NaN for rows that may not be tested."""
    probability = np.full(len(data), np.nan)
    probability[data.testable] = held_out_others(method, data, folds, data.vectors[data.testable], folds[data.testable])
    return probability


def held_out_others(
    method: str, data: Labelled, folds: np.ndarray, vectors: np.ndarray, their_folds: np.ndarray
) -> np.ndarray:
    """The probability of each of `vectors`, from a detector that has seen nothing of its fold."""
    probability = np.empty(len(vectors))
    for fold in np.unique(their_folds):
        held = their_folds == fold
        probability[held] = train(method, data[folds != fold]).probability(vectors[held])
    return probability


def score(data: Labelled, probability: np.ndarray, folds: np.ndarray) -> Scores:
    """`probability` and `folds` have a row for each repeat. Both classes must have a testable row."""
    tested = data[data.testable]
    clusters = tested.speakers if len(np.unique(tested.speakers)) >= ENOUGH_SPEAKERS else tested.groups
    return summarise(probability[:, data.testable], folds[:, data.testable], tested.nucleus, clusters, THRESHOLD)


def learning_curve(method: str, data: Labelled, folds: np.ndarray) -> list[tuple[int, float, float]]:
    """Labels trained on, with the mean and standard deviation of the held-out AUC over random draws of them."""
    rng = np.random.default_rng(0)
    splits = [(data[folds != n].voiced, data[(folds == n) & data.testable]) for n in np.unique(folds[data.testable])]
    splits = [(rest, held) for rest, held in splits if held.fewest]
    most = min((len(rest) for rest, _ in splits), default=0)
    curve = []
    for size in [size for size in _CURVE_SIZES if size < most] + [most] * (most > 0):
        areas, sizes = [], []
        for rest, held in splits * (1 if size == most else -(-_CURVE_DRAWS // len(splits))):
            detector = train(method, sample(rest, size, rng, at_least=FEWEST))
            areas.append(auc(detector.probability(held.vectors), held.nucleus))
            sizes.append(len(held))
        curve.append((size, float(np.average(areas, weights=sizes)), float(np.std(areas))))
    return curve

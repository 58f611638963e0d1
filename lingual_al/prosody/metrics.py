"""How well held-out probabilities tell nuclei from background, with 95% intervals."""

import numpy as np
from msgspec import Struct

ROC_GRID = np.linspace(0, 1, 101)  # false positive rates
_RESAMPLES, _ROC_RESAMPLES = 1000, 200
_Z = 1.96


class Confusion(Struct, frozen=True):
    """Counts of stretches, averaged over the repeats."""

    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float


class Scores(Struct, frozen=True):
    """Rates are those of the confusion matrix. The AUC and the ROC curve are means over folds, weighted by size."""

    balanced_accuracy: float
    tpr: float
    fpr: float
    auc: float
    intervals: dict[str, tuple[float, float]]
    repeats: list[float]  # each repeat's balanced accuracy
    confusion: Confusion
    roc: list[tuple[float, float, float]]  # true positive rate, lower, upper, along ROC_GRID


def auc(scores: np.ndarray, nucleus: np.ndarray) -> float:
    """The chance that a nucleus outscores a background stretch; NaN without both."""
    hits, alarms = _curve(scores, nucleus, np.ones((1, len(scores))))
    return float(np.trapezoid(hits[0], alarms[0]))


def summarise(
    probability: np.ndarray, folds: np.ndarray, nucleus: np.ndarray, clusters: np.ndarray, threshold: float
) -> Scores:
    """`probability` and `folds` have a row for each repeat. The intervals resample whole `clusters`."""
    _, cluster = np.unique(clusters, return_inverse=True)
    count = cluster.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    weights = np.vstack([np.ones(count), draws]).astype(np.float32)[:, cluster]  # the first row is the data as it is
    called = probability >= threshold
    with np.errstate(invalid="ignore"):  # a resample may lack a class
        tpr, fpr = (weights @ (called.mean(axis=0) * side) / (weights @ side) for side in (nucleus, ~nucleus))
        areas, curves = _mean_roc(probability, folds, nucleus, weights)
    nuclei, background = int(nucleus.sum()), int((~nucleus).sum())
    both = 4 / (1 / nuclei + 1 / background)
    values = {"balanced_accuracy": (tpr + 1 - fpr) / 2, "tpr": tpr, "fpr": fpr, "auc": areas}
    sizes = {"balanced_accuracy": both, "tpr": nuclei, "fpr": background, "auc": both}
    hits, alarms = float(tpr[0] * nuclei), float(fpr[0] * background)
    return Scores(
        **{name: float(value[0]) for name, value in values.items()},
        intervals={name: _interval(value, sizes[name]) for name, value in values.items()},
        repeats=((called[:, nucleus].mean(axis=1) + 1 - called[:, ~nucleus].mean(axis=1)) / 2).tolist(),
        confusion=Confusion(*(round(n, 3) for n in (hits, nuclei - hits, alarms, background - alarms))),
        roc=list(map(tuple, np.vstack([curves[0], np.nanpercentile(curves, [2.5, 97.5], axis=0)]).T.tolist())),
    )


def _mean_roc(
    probability: np.ndarray, folds: np.ndarray, nucleus: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each fold has its own detector, so scores are ranked within it: pooling them biases the AUC downwards."""
    parts = [(row, fold == n) for row, fold in zip(probability, folds, strict=True) for n in np.unique(fold)]
    parts = [(row, held) for row, held in parts if 0 < nucleus[held].mean() < 1]
    if 2 * sum(held.sum() for _, held in parts) < folds.size:  # most folds lack a class: the few left would mislead
        parts = [(row, np.ones(len(row), bool)) for row in probability]
    areas, total, curves = np.zeros(len(weights)), np.zeros(len(weights)), np.zeros((_ROC_RESAMPLES, len(ROC_GRID)))
    for row, held in parts:
        hits, alarms = _curve(row[held], nucleus[held], weights[:, held])
        area = np.trapezoid(hits, alarms)
        size = weights[:, held].sum(axis=1) * np.isfinite(area)
        areas += np.nan_to_num(area) * size
        total += size
        for draw in np.flatnonzero(size[:_ROC_RESAMPLES]):
            curves[draw] += np.interp(ROC_GRID, alarms[draw], hits[draw]) * size[draw]
    return areas / total, curves / total[:_ROC_RESAMPLES, None]


def _curve(scores: np.ndarray, nucleus: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positive rates at every threshold, for each row of weights."""
    order = np.argsort(-scores)
    ends = np.r_[0, np.flatnonzero(np.diff(scores[order])) + 1, len(order)]
    rates = []
    for side in (nucleus, ~nucleus):
        passed = np.zeros((len(weights), len(order) + 1))
        np.cumsum((weights * side)[:, order], axis=1, out=passed[:, 1:])
        with np.errstate(invalid="ignore"):
            rates.append(passed[:, ends] / passed[:, -1:])
    return rates[0], rates[1]


def _interval(resampled: np.ndarray, size: float) -> tuple[float, float]:
    """The bootstrap's, widened to Wilson's: with no errors to resample, the bootstrap would claim certainty."""
    share, pull = resampled[0], _Z**2 / size
    half = _Z * np.sqrt(max(share * (1 - share), 0) / size + pull / size / 4)
    lower, upper = np.nanpercentile(resampled, [2.5, 97.5])
    centre = share + pull / 2
    return float(max(0, min(lower, (centre - half) / (1 + pull)))), float(
        min(1, max(upper, (centre + half) / (1 + pull)))
    )

"""How well held-out probabilities tell nuclei from background, with 95% intervals.

References
----------
Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. Journal of the American
    Statistical Association 22(158), 209-212.
"""

import numpy as np
from msgspec import Struct

ROC_GRID = np.linspace(0, 1, 101)  # false positive rates
_RESAMPLES = 1000
_ROC_RESAMPLES = 200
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
    intervals: dict[str, tuple[float, float]]  # for each of the four above, by its name
    repeats: list[float]  # each repeat's balanced accuracy
    confusion: Confusion
    roc: list[tuple[float, float, float]]  # true positive rate, lower, upper, along ROC_GRID


class AucGain(Struct, frozen=True):
    """By how much one detector's AUC exceeds another's on the same stretches, with a 95% interval."""

    gain: float
    lower: float
    upper: float

    @property
    def beyond_noise(self) -> bool:
        return self.lower > 0


def share_of(part: int, whole: int) -> float:
    """The share, or NaN if there is nothing to take it of."""
    return part / whole if whole else float("nan")


def auc(scores: np.ndarray, nucleus: np.ndarray) -> float:
    """The area under the ROC curve, by the trapezoid rule. It is NaN without both classes.

    AUC = P(a nucleus outscores a background stretch) + P(they tie) / 2
    """
    tpr, fpr = _roc(scores, nucleus, np.ones((1, len(scores))))
    return float(np.trapezoid(tpr[0], fpr[0]))


def summarise(
    probability: np.ndarray, folds: np.ndarray, nucleus: np.ndarray, clusters: np.ndarray, threshold: float
) -> Scores:
    """The scores of held-out probabilities, where a stretch is called a nucleus from `threshold` up.

    `probability` and `folds` have the shape (repeats, stretches), and `nucleus` and `clusters` the shape (stretches,).

        TPR = the share of the nuclei that were called a nucleus, over all repeats
        FPR = the share of the background that was called a nucleus
        balanced accuracy = (TPR + 1 - FPR) / 2

    The intervals come from 1,000 bootstrap resamples of whole `clusters`, and are widened as `_interval` says. The
    detectors are not trained again for a resample. The ROC curve's band rests on the first 200 rows of weights.
    """
    weights = _bootstrap_weights(clusters)
    called = probability >= threshold
    share_called = called.mean(axis=0)
    background = ~nucleus
    # Each of these has a value for the data as they are, then one for each resample.
    with np.errstate(invalid="ignore"):  # a resample may lack a class
        tpr = weights @ (share_called * nucleus) / (weights @ nucleus)
        fpr = weights @ (share_called * background) / (weights @ background)
        areas, curves = _mean_roc(probability, folds, nucleus, weights)
    balanced_accuracy = (tpr + 1 - fpr) / 2

    nucleus_count = int(nucleus.sum())
    background_count = int(background.sum())
    # The mean of two equal rates has the variance of one rate among this many. We use it for the AUC too.
    effective_count = 4 / (1 / nucleus_count + 1 / background_count)
    repeats = (called[:, nucleus].mean(axis=1) + 1 - called[:, background].mean(axis=1)) / 2
    lower, upper = np.percentile(curves[~np.isnan(curves[:, 0])], [2.5, 97.5], axis=0)
    return Scores(
        balanced_accuracy=float(balanced_accuracy[0]),
        tpr=float(tpr[0]),
        fpr=float(fpr[0]),
        auc=float(areas[0]),
        intervals={
            "balanced_accuracy": _interval(balanced_accuracy, effective_count),
            "tpr": _interval(tpr, nucleus_count),
            "fpr": _interval(fpr, background_count),
            "auc": _interval(areas, effective_count),
        },
        repeats=repeats.tolist(),
        confusion=_confusion(tpr[0], fpr[0], nucleus_count, background_count),
        roc=list(zip(curves[0].tolist(), lower.tolist(), upper.tolist(), strict=True)),
    )


def auc_gain(
    probability: np.ndarray, baseline: np.ndarray, folds: np.ndarray, nucleus: np.ndarray, clusters: np.ndarray
) -> AucGain:
    """The AUC of `probability` less that of `baseline`. The arguments and the AUCs are those of `summarise`.

    Both are scored on the same resamples, so what makes a resample hard for both does not widen the interval.
    """
    weights = _bootstrap_weights(clusters)
    with np.errstate(invalid="ignore"):
        gains = _mean_roc(probability, folds, nucleus, weights)[0] - _mean_roc(baseline, folds, nucleus, weights)[0]
    lower, upper = np.nanpercentile(gains, [2.5, 97.5]).round(9)  # a gain of rounding alone is none
    return AucGain(float(gains[0]), float(lower), float(upper))


def _bootstrap_weights(clusters: np.ndarray) -> np.ndarray:
    """How often each stretch is drawn, with the shape (1 + resamples, stretches). The first row is all ones."""
    _, cluster_of_stretch = np.unique(clusters, return_inverse=True)
    count = cluster_of_stretch.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return np.vstack([np.ones(count), draws]).astype(np.float32)[:, cluster_of_stretch]


def _confusion(tpr: float, fpr: float, nuclei: int, background: int) -> Confusion:
    hits = float(tpr * nuclei)
    false_alarms = float(fpr * background)
    return Confusion(
        true_positives=round(hits, 3),
        false_negatives=round(nuclei - hits, 3),
        false_positives=round(false_alarms, 3),
        true_negatives=round(background - false_alarms, 3),
    )


def _mean_roc(
    probability: np.ndarray, folds: np.ndarray, nucleus: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The AUC for each row of weights, and the true positive rates along ROC_GRID for the first 200 rows.

    Both are means over the folds, in which a fold counts by the sum of its weights, or not at all if it lacks a class.
    """
    areas = np.zeros(len(weights))
    total = np.zeros(len(weights))
    curves = np.zeros((_ROC_RESAMPLES, len(ROC_GRID)))
    for scores, held in _ranked_together(probability, folds, nucleus):
        tpr, fpr = _roc(scores[held], nucleus[held], weights[:, held])
        area = np.trapezoid(tpr, fpr)
        size = np.where(np.isfinite(area), weights[:, held].sum(axis=1), 0)
        areas += np.nan_to_num(area) * size
        total += size
        for draw in np.flatnonzero(size[:_ROC_RESAMPLES]):
            curves[draw] += np.interp(ROC_GRID, fpr[draw], tpr[draw]) * size[draw]
    return areas / total, curves / total[:_ROC_RESAMPLES, None]


def _ranked_together(
    probability: np.ndarray, folds: np.ndarray, nucleus: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each fold with both classes, its repeat's probabilities and a mask of its stretches.

    Each fold has its own detector, so scores are ranked within it: pooling them biases the AUC downwards. But if most
    stretches lie in folds that lack a class, the few left would mislead, and each repeat is pooled after all.
    """
    parts = []
    for scores, fold_of_stretch in zip(probability, folds, strict=True):
        for fold in np.unique(fold_of_stretch):
            held = fold_of_stretch == fold
            if 0 < nucleus[held].mean() < 1:
                parts.append((scores, held))
    covered = sum(held.sum() for _, held in parts)
    if 2 * covered < folds.size:
        return [(scores, np.ones(len(scores), bool)) for scores in probability]
    return parts


def _roc(scores: np.ndarray, nucleus: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The true and the false positive rates, each with the shape (rows of weights, distinct scores + 1)."""
    order = np.argsort(-scores)
    changes = np.flatnonzero(np.diff(scores[order])) + 1
    cuts = np.concatenate([[0], changes, [len(order)]])  # how many stretches pass each threshold

    def rates(in_class: np.ndarray) -> np.ndarray:
        passed = np.zeros((len(weights), len(order) + 1))
        np.cumsum((weights * in_class)[:, order], axis=1, out=passed[:, 1:])
        with np.errstate(invalid="ignore"):
            return passed[:, cuts] / passed[:, -1:]

    return rates(nucleus), rates(~nucleus)


def _interval(resampled: np.ndarray, size: float) -> tuple[float, float]:
    """The 2.5th to the 97.5th percentile of `resampled`, widened to take in the score interval of Wilson (1927).

    For the observed share p, which is `resampled[0]`, among n = `size`, and with z = 1.96, that interval is

        (p + z² / 2n ± z sqrt(p (1 - p) / n + z² / 4n²)) / (1 + z² / n)

    With no errors to resample, the bootstrap alone would claim certainty.
    """
    share = resampled[0]
    pull = _Z**2 / size
    centre = share + pull / 2
    half_width = _Z * np.sqrt(max(share * (1 - share), 0) / size + pull / size / 4)
    bootstrap_lower, bootstrap_upper = np.nanpercentile(resampled, [2.5, 97.5])
    lower = min(bootstrap_lower, (centre - half_width) / (1 + pull))
    upper = max(bootstrap_upper, (centre + half_width) / (1 + pull))
    return float(max(0, lower)), float(min(1, upper))

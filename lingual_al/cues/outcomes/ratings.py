"""Ratings: the cumulative logit model (McCullagh, 1980).

With η the sound's log-odds and θ_j the threshold between the points j and j + 1,

    P(rating > j) = σ(λ_j),    λ_j = η − θ_j.

The probability of a point between two thresholds is a product, so that each factor depends on one contrast:

    P(rating = k) = σ(λ_(k−1)) − σ(λ_k) = σ(λ_(k−1)) · σ(−λ_k) · (1 − exp(−gap_k)),    gap_k = θ_k − θ_(k−1).

The first channel is η. The others are the scale's spacing: its width from the first threshold to the last, and then
cosines of rising frequency that make the gaps uneven. The thresholds are measured from the middle of the scale, so η
is the log-odds of a rating in the upper half. Each listener has a spacing of their own.
"""

from copy import copy

import numpy as np
from scipy.special import logit

from lingual_al.cues.answers import Counts
from lingual_al.cues.likelihood import ResponseCurve, attentive_curve
from lingual_al.cues.outcomes.base import Belief, Outcomes, Rows, Sites
from lingual_al.cues.outcomes.two_choices import BinarySites
from lingual_al.cues.scale import Scale

_GRID = (np.arange(32) + 0.5) / 32
_ZOOMS = 3
_FEWEST_USES = -0.5  # at −1, the density of a gap has no integral
_REACH = 7  # standard deviations
_SMALLEST_GAP = 0.05  # log-odds; it keeps the expected information finite for a point that is never used


class Ratings(Outcomes):
    """The output is the mean rating's position from 0 to 1. The contrasts are each λ, and then each gap."""

    def __init__(self, scale: Scale) -> None:
        self.thresholds = scale.size - 1
        gap_count = scale.size - 2
        waves = np.cos(np.pi * np.outer(np.arange(gap_count) + 0.5, np.arange(gap_count)) / gap_count)
        gaps = waves / np.sqrt(np.mean(waves**2, axis=0)) / gap_count
        from_first = np.vstack([np.zeros(gap_count), gaps.cumsum(axis=0)])
        middle = (from_first[gap_count // 2] + from_first[(gap_count + 1) // 2]) / 2
        self.contrasts = np.block(
            [[np.ones((self.thresholds, 1)), middle - from_first], [np.zeros((gap_count, 1)), gaps]]
        )
        self.sound_channels = 1
        self.reported = {scale.labels[0]: np.eye(self.thresholds)[0]}

    def sites(self, counts: Counts) -> "RatingSites":
        return RatingSites(counts, self.thresholds)

    def expected(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """The mean over the thresholds of the chance to lie above each."""
        return np.asarray(self._above(mean, covariance).height.mean(axis=1, keepdims=True))

    def slopes(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        by_channel = self._above(mean, covariance).slope @ self.contrasts[: self.thresholds] / self.thresholds
        return np.asarray(by_channel[:, None, :])

    def information(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """Each factor's curvature, times the chance of the points that have it."""
        above = self._above(mean, covariance)
        by_point = np.maximum(-np.diff(above.height, axis=1, prepend=1, append=0), 0)
        gaps = np.maximum(mean @ self.contrasts[self.thresholds :].T, _SMALLEST_GAP)
        at_thresholds = (by_point[:, :-1] + by_point[:, 1:]) * above.slope
        return self.of_channels(np.hstack([at_thresholds, by_point[:, 1:-1] / (2 * np.sinh(gaps / 2)) ** 2]))

    def _above(self, mean: np.ndarray, covariance: np.ndarray) -> ResponseCurve:
        """P(rating > j) with its derivatives, each shaped (conditions, thresholds)."""
        means, variances = (each[:, : self.thresholds] for each in self.of_contrasts(mean, covariance))
        curve = attentive_curve(means.ravel(), variances.ravel())
        return ResponseCurve(*(part.reshape(means.shape) for part in curve))


class RatingSites(Sites):
    """Two binary sites for each rating, or one at an end of the scale. Then one for each gap of each listener."""

    def __init__(self, counts: Counts, thresholds: int) -> None:
        has_lower = np.flatnonzero(counts.outcome > 0)
        has_upper = np.flatnonzero(counts.outcome < thresholds)
        answer = np.append(has_lower, has_upper)
        is_above = np.arange(len(answer)) < len(has_lower)
        threshold = counts.outcome[answer] - is_above
        binary_rows = Rows(counts.listener[answer], counts.item[answer], counts.condition[answer], threshold)
        self._binary = BinarySites(None, binary_rows, is_above, counts.times[answer])

        self._uses = np.zeros((counts.listener.max(initial=-1) + 1, thresholds + 1))
        np.add.at(self._uses, (counts.listener, counts.outcome), counts.times)
        listener, gap = np.indices(self._uses[:, 1:-1].shape).reshape(2, -1)
        gap_rows = Rows(listener, np.full(len(gap), -1), np.zeros_like(gap), thresholds + gap)  # in any condition
        self.rows = Rows(*map(np.append, binary_rows, gap_rows))
        self.precision = self.shift = np.zeros(len(self.rows.contrast))

    def first_guess(self) -> Belief:
        """The thresholds that everyone's ratings would have if no cue mattered."""
        uses = self._uses.sum(axis=0) + 1
        thresholds = logit(uses.cumsum()[:-1] / uses.sum())
        mean = np.append(-thresholds, np.diff(thresholds))[self.rows.contrast]
        return Belief(mean, np.full(len(mean), 1e-3), np.zeros(len(mean)))

    def update(self, belief: Belief, damping: float, *, refit_likelihood: bool = False) -> None:
        first_gap = len(self._binary.precision)
        self._binary = copy(self._binary)
        self._binary.update(Belief(*(part[:first_gap] for part in belief)), damping)

        mean, variance = belief.mean[first_gap:], (belief.variance + belief.variance_from_fixed)[first_gap:]
        precision, shift = self.precision[first_gap:], self.shift[first_gap:]
        cavity_variance = 1 / np.maximum(1 / variance - precision, 1e-3)
        cavity_mean = cavity_variance * (mean / variance - shift)
        # Averaging over the population's gap acts like one more rating in it, shared out by leverage. That would widen
        # the scale in a small study, and every weight with it.
        uses = np.maximum(
            self._uses[:, 1:-1].ravel() - precision * belief.variance_from_fixed[first_gap:], _FEWEST_USES
        )
        exact_mean, exact_variance = gap_moments(uses, cavity_mean, cavity_variance)
        new_precision = np.maximum(1 / exact_variance - 1 / cavity_variance, 0)
        new_shift = exact_mean * new_precision + (exact_mean - cavity_mean) / cavity_variance
        self.precision = np.append(self._binary.precision, precision + damping * (new_precision - precision))
        self.shift = np.append(self._binary.shift, shift + damping * (new_shift - shift))


def gap_moments(uses: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of N(gap | mean, variance) · (1 − exp(−gap))^uses over gap > 0, on ever finer grids.

    So the thresholds stay in order, even for a listener who never uses a point.
    """
    sd = np.sqrt(variance)
    beyond_peak = (mean + np.sqrt(mean**2 + 4 * np.maximum(uses, 0) * variance)) / 2
    low, high = np.maximum(mean - _REACH * sd, 0), beyond_peak + _REACH * sd
    for _ in range(_ZOOMS):
        gaps = low + (high - low) * _GRID[:, None]
        log_density = uses * np.log(-np.expm1(-gaps)) - (gaps - mean) ** 2 / (2 * variance)
        density = np.exp(log_density - log_density.max(axis=0))
        density /= density.sum(axis=0)
        exact_mean = (density * gaps).sum(axis=0)
        exact_variance = np.maximum((density * (gaps - exact_mean) ** 2).sum(axis=0), (gaps[1] - gaps[0]) ** 2 / 16)
        reach = _REACH * np.sqrt(exact_variance)
        low, high = np.maximum(exact_mean - reach, 0), exact_mean + reach
    return exact_mean, exact_variance

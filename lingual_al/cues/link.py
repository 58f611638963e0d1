"""How a virtual listener's log-odds become answers, on any scale.

Log-odds η always have a last axis with an entry for each of `Scale.compared`.

    two choices:   P(the first label) = σ(η)
    ratings:       P(a rating above threshold τ) = σ(η − τ)                      (McCullagh, 1980)
    categories:    P(label) = exp(η of the label) / Σ exp(η),  with 0 for the reference

A mean answer is what `Estimate.probability` holds: the chance of the first label, the mean position on a scale from 0
to 1, or the chance of each category along a last axis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, softmax

from lingual_al.cues.scale import TWO_CHOICES, Scale

_NEARLY_NEVER = 0.001


@dataclass(frozen=True)
class Link:
    """`thresholds` lie between the points of a scale. By default, log-odds of 0 make every point equally likely."""

    scale: Scale = TWO_CHOICES
    thresholds: tuple[float, ...] = ()

    def mean(self, log_odds: np.ndarray, stretch: np.ndarray | float = 1.0) -> np.ndarray:
        """The mean answer. A `stretch` above 1 moves the thresholds apart, so that the scale's ends are used less."""
        if self.scale.has_categories:
            return np.asarray(softmax(np.insert(log_odds, self._reference, 0, axis=-1), axis=-1))
        return np.asarray(self.chances_above(log_odds, stretch).mean(axis=-1))

    def chances_above(self, log_odds: np.ndarray, stretch: np.ndarray | float = 1.0) -> np.ndarray:
        """Along the last axis, the chance of an outcome above 0, above 1 and so on. See `drawn_outcome`."""
        if self.scale.has_categories:
            return np.asarray(1 - self.mean(log_odds).cumsum(axis=-1)[..., :-1])
        return np.asarray(expit(log_odds - stretch * self._thresholds))

    def log_odds(self, mean: np.ndarray) -> np.ndarray:
        """The log-odds behind mean answers. Exactly 0 or 1 is taken to mean nearly never or nearly always."""
        certain = (mean <= 0) | (mean >= 1)
        mean = np.where(certain, np.clip(mean, _NEARLY_NEVER, 1 - _NEARLY_NEVER), mean)
        if self.scale.has_categories:
            return self.of_compared(np.log(mean / mean[..., [self._reference]]))
        # The answer lies between what the lowest and the highest threshold alone would give, and is found by bisection.
        low, high = logit(mean)[..., None] + self._thresholds[0], logit(mean)[..., None] + self._thresholds[-1]
        while np.max(high - low) > 1e-12:
            middle = (low + high) / 2
            too_low = (self.mean(middle) < mean)[..., None]
            low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
        return np.asarray((low + high) / 2)

    def of_compared(self, mean: np.ndarray) -> np.ndarray:
        """Mean answers in the shape of log-odds."""
        return np.delete(mean, self._reference, axis=-1) if self.scale.has_categories else mean[..., None]

    def slopes(self, log_odds: np.ndarray) -> np.ndarray:
        """The derivative of each compared label's mean by each label's log-odds, along the last two axes."""
        if self.scale.has_categories:
            chances = self.of_compared(self.mean(log_odds))
            return np.asarray(chances[..., None] * (np.eye(chances.shape[-1]) - chances[..., None, :]))
        above = self.chances_above(log_odds)
        return np.asarray((above * (1 - above)).mean(axis=-1)[..., None, None])

    @cached_property
    def _thresholds(self) -> np.ndarray:
        if self.thresholds:
            return np.array(self.thresholds)
        return np.asarray(logit(np.arange(1, self.scale.size) / self.scale.size))

    @property
    def _reference(self) -> int:
        return self.scale.labels.index(self.scale.reference)


LOGISTIC = Link()


def drawn_outcome(chances_above: np.ndarray, draw: np.ndarray | float) -> np.ndarray:
    """The outcome that a random number from 0 to 1 leads to."""
    return np.asarray((np.asarray(draw)[..., None] < chances_above).sum(axis=-1))

"""What every kind of answer gives the models.

Each kind's log likelihood is a sum of terms, and each term depends on one weighted sum of the channels of
`columns.py`: a *contrast*. A term is stood in for by a normal *site*, exp(shift · η − precision · η² / 2), where η is
that contrast. Given the sites, any model is linear.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lingual_al.cues.answers import Counts
from lingual_al.cues.columns import Columns
from lingual_al.cues.results import Z95, Estimate


class Rows(NamedTuple):
    """Where each site belongs, as parallel arrays."""

    listener: np.ndarray
    item: np.ndarray  # -1 for none
    condition: np.ndarray
    contrast: np.ndarray


class Belief(NamedTuple):
    """A normal belief about each site's contrast."""

    mean: np.ndarray
    variance: np.ndarray  # if the fixed effects were known
    variance_from_fixed: np.ndarray  # what not knowing them adds to that


class Sites(ABC):
    """The sites of a set of answers. They are 0 until the first update. A shallow copy can be updated on its own."""

    rows: Rows
    precision: np.ndarray
    shift: np.ndarray

    def first_guess(self) -> Belief:
        """Where a fit starts: with no cue and no bias."""
        zeros = np.zeros(len(self.rows.contrast))
        return Belief(zeros, zeros, zeros)

    @abstractmethod
    def update(self, belief: Belief, damping: float, *, refit_likelihood: bool = False) -> None:
        """Move the share `damping` of the way to the sites that agree with this belief."""


class Outcomes(ABC):
    """A kind of answer. Its *outputs* are what is drawn: one probability, a mean position, or each label's probability.

    Below, `mean` is shaped (conditions, channels) and `covariance` (conditions, channels, channels).
    """

    contrasts: np.ndarray  # (contrasts, channels)
    sound_channels: int  # how many of the first channels depend on the sound
    reported: dict[str, np.ndarray]  # for each label that has weights, the contrast that they are of
    lapse_rate: float = 0.0

    def columns(self, design_matrix: np.ndarray, kept: np.ndarray) -> Columns:
        return Columns(design_matrix, kept, self.sound_channels, self.contrasts.shape[1])

    @abstractmethod
    def sites(self, counts: Counts) -> Sites: ...

    @abstractmethod
    def expected(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """The outputs averaged over a normal belief, shaped (conditions, outputs)."""

    @abstractmethod
    def slopes(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """The derivatives of `expected` by `mean`, shaped (conditions, outputs, channels)."""

    @abstractmethod
    def information(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """Fisher's information about the channels in one more answer, shaped like `covariance`."""

    def estimate(self, mean: np.ndarray, covariance: np.ndarray, between_items: np.ndarray) -> Estimate:
        """One listener's outputs, averaged over items, with each array shaped (conditions, outputs).

        The bounds are the outputs 1.96 standard errors away, in the direction in which each changes most.
        """
        slopes = self.slopes(mean, covariance + between_items) + 1e-30  # they vanish far from a boundary
        reach = slopes @ covariance
        steps = Z95 * reach / np.sqrt(np.maximum(np.vecdot(reach, slopes), 1e-200))[:, :, None]
        lower, upper = np.empty((2, *slopes.shape[:2]))
        for output in range(slopes.shape[1]):
            lower[:, output] = self.expected(mean - steps[:, output], between_items)[:, output]
            upper[:, output] = self.expected(mean + steps[:, output], between_items)[:, output]
        return Estimate.around(self.expected(mean, covariance + between_items), lower, upper)

    def of_contrasts(self, mean: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of every contrast, each shaped (conditions, contrasts)."""
        return mean @ self.contrasts.T, covariance.reshape(*mean.shape[:-1], -1) @ self._products.T

    def of_channels(self, precision: np.ndarray) -> np.ndarray:
        """The information about the channels in sites with these precisions, shaped (conditions, contrasts)."""
        channels = self.contrasts.shape[1]
        return np.asarray(precision @ self._products).reshape(*precision.shape[:-1], channels, channels)

    @cached_property
    def _products(self) -> np.ndarray:
        return (self.contrasts[:, :, None] * self.contrasts[:, None, :]).reshape(len(self.contrasts), -1)

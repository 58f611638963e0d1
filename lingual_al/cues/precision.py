"""How well a listener's own weights are known: what chooses the trials, and what ends the session.

With x_c the intercept and main terms of condition c, n_c its answers so far and I_c the information that one answer
there is expected to bring, the covariance of the listener's weights is about

    V = (V₀⁻¹ + Σ n_c · I_c · x_c x_cᵀ)⁻¹,

where V₀ is how listeners differ. This is Bayesian optimal design (Chaloner and Verdinelli, 1995), with the sum of the
main weights' log variances as the criterion. So every cue counts alike, whatever the size of its weight.
"""

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.matrices import diagonals


class WeightPrecision:
    """`information` and `answers` are by session, and then by each condition that the listeners may hear."""

    def __init__(self, design: Design, sd: np.ndarray, conditions: np.ndarray) -> None:
        """`sd` gives V₀, as the SD of each of the basis's coefficients in each session."""
        regression = design.regression
        matrix = regression.matrix[conditions]
        # A factor that stays the same for this listener cannot be told from their bias.
        used = (regression.order == 0) | ((regression.order == 1) & (np.ptp(matrix, axis=0) > 0))
        self._matrix = matrix[:, used]
        self._importance = np.ones(used.sum())
        if len(self._importance) > 1:  # the bias matters only if there is no cue
            self._importance[0] = 0
        self._importance /= self._importance.sum()

        spread = design.basis_to_weights[used] * sd[:, None]
        self._prior_precision = np.linalg.inv(spread @ spread.mT)
        self._prior_variance = np.vecdot(spread, spread)

    def covariance(self, total_information: np.ndarray) -> np.ndarray:
        """V, given n_c · I_c."""
        return np.linalg.inv(self._prior_precision + (self._matrix.T * total_information[:, None]) @ self._matrix)

    def gain(self, information: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """For each condition, the share by which one more answer lowers a main weight's variance, on average.

        By Sherman and Morrison's formula, V falls by  I_c · (V x_c)(V x_c)ᵀ / (1 + I_c · x_cᵀ V x_c).
        """
        covariance = self.covariance(information * answers)
        reach = self._matrix @ covariance
        step = information / (1 + information * np.vecdot(reach, self._matrix))
        return np.asarray(step * np.vecdot(reach**2, (self._importance / diagonals(covariance))[:, None]))

    def against_balanced(self, information: np.ndarray, answers: np.ndarray, trials: int) -> np.ndarray:
        """The main weights' reliability after these answers, as a share of what `trials` balanced trials would give."""
        now = self.covariance(information * answers)
        balanced = self.covariance(information * (trials / len(self._matrix)))
        return np.asarray(self._reliability(now) / np.maximum(self._reliability(balanced), 1e-12))

    def _reliability(self, covariance: np.ndarray) -> np.ndarray:
        """r², where r is the mean over main weights of √(1 − V / V₀): how well estimates correlate with the truth."""
        learned = np.maximum(1 - diagonals(covariance) / self._prior_variance, 0)
        return np.asarray((np.sqrt(learned) @ self._importance) ** 2)

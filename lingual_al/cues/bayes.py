"""One listener's posterior, updated answer by answer.

The belief about their coefficients θ is a mixture of normal hypotheses (see `priors.py`). An answer in a condition with
the columns x has the log-odds x · θ plus its item's bias. It updates each hypothesis N(μ, Σ) by assumed-density
filtering (Minka, 2001), with the answer's probability, pull and information under that hypothesis:

    μ ← μ + pull · Σ x,    Σ ← Σ − information · (Σ x)(Σ x)ᵀ,    share ← share · probability, normalised.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from lingual_al.cues.design import Design
from lingual_al.cues.likelihood import ResponseCurve, TwoChoices
from lingual_al.cues.methods import Aim
from lingual_al.cues.naming import WeightNames
from lingual_al.cues.precision import WeightPrecision
from lingual_al.cues.priors import first_listener, later_listener
from lingual_al.cues.results import Estimate, Intervals, Weight
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior

# How much the probabilities count beside the weights when a trial is chosen. Without them, the learner would hardly
# play the middle of a continuum, and the probabilities would be little better than after a balanced session.
_PROBABILITY_SHARE = 0.6

# SDs of the basis's coefficients for a first listener, whose weights may be anything. Later the listener must be told
# from the others, who usually differ far less than that, so it is the smaller SD that ends the session.
_UNKNOWN_SD = 1.0
_USUAL_LISTENER_SD = 0.4

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)
_NODE_WEIGHTS /= _NODE_WEIGHTS.sum()


class _Outlook(NamedTuple):
    """The mixture as one normal belief about the log-odds, in each condition that the listener may hear."""

    mean: np.ndarray
    variance: np.ndarray
    likelihood: TwoChoices
    curve: ResponseCurve
    information: np.ndarray  # that one more answer is expected to bring


class BayesModel:
    def __init__(self, design: Design, prior: StartingPrior | None, conditions: np.ndarray, aim: Aim) -> None:
        self._aim = aim
        self._design, self._matrix, self._conditions = design, design.basis.matrix, conditions
        belief = self._belief = first_listener(design) if prior is None else later_listener(design, prior)
        self._likelihoods = TwoChoices(belief.lapse)  # one for each hypothesis
        if prior is None:
            self._for_choosing = WeightPrecision(design, _UNKNOWN_SD * design.basis.size, conditions)
            self._for_stopping = WeightPrecision(design, _USUAL_LISTENER_SD * design.basis.size, conditions)
        else:
            self._for_choosing = WeightPrecision(design, np.array(prior["listener_sd"]), conditions)
            self._for_stopping = self._for_choosing
        self._heard_matrix = self._matrix[conditions]
        self._answers = np.zeros(len(design))
        # The log-odds by hypothesis and condition, kept up to date because recomputing them is the costly part.
        self._mean = belief.mean @ self._matrix.T
        self._variance = _variances(self._matrix, belief.covariance)
        self._latest_outlook: _Outlook | None = None

    def update(self, condition: int, item: int, response: int) -> None:
        """`item` is a number in the design's items, or -1 for none."""
        belief = self._belief
        self._answers[condition] += 1
        self._latest_outlook = None
        mean, variance = self._mean[:, condition], self._variance[:, condition]
        if item >= 0:
            mean, variance = mean + belief.item_mean[:, item], variance + belief.item_variance[:, item]
        else:
            variance = variance + belief.between_items
        probability, pull, information = self._likelihoods.evidence(response, mean, variance)
        belief.share *= probability / (belief.share @ probability)

        direction = belief.covariance @ self._matrix[condition]
        belief.mean += pull[:, None] * direction
        belief.covariance -= np.einsum("hd,he->hde", information[:, None] * direction, direction)
        by_condition = direction @ self._matrix.T
        self._mean += pull[:, None] * by_condition
        self._variance -= information[:, None] * by_condition**2
        if item >= 0:
            belief.item_mean[:, item] += pull * belief.item_variance[:, item]
            belief.item_variance[:, item] -= information * belief.item_variance[:, item] ** 2

    def usefulness(self) -> np.ndarray:
        """By condition, how much one more answer is expected to show."""
        gain = self._probability_gain()
        if self._aim == Aim.WEIGHTS:
            outlook = self._outlook
            answers = self._answers[self._conditions]
            gain = self._for_choosing.gain(outlook.information, answers) + _PROBABILITY_SHARE * gain
        usefulness = np.zeros(len(self._answers))
        usefulness[self._conditions] = gain
        return usefulness

    def _probability_gain(self) -> np.ndarray:
        """The share by which one more answer lowers the summed variance of all the probabilities.

        With P′ the slope of each condition's probability, an answer in condition c lowers Σ P′² · x Σ x by about
        I_c · Σ P′² · (x Σ x_c)². That trusts the present belief too far: in simulations it pays to lean towards
        conditions that are near 0.5 and have been heard little.
        """
        outlook, matrix = self._outlook, self._heard_matrix
        height, slope, _ = outlook.curve
        reach = matrix @ self._covariance()
        gradient = slope[:, None] * matrix
        fall = outlook.information * np.vecdot(reach @ (gradient.T @ gradient), reach)
        lean = (4 * height * (1 - height)) ** 0.3 / (1 + self._answers[self._conditions]) ** 0.2
        return np.asarray(fall * lean / (slope**2 @ outlook.variance))

    def reliability_against_balanced(self, trials: int) -> float:
        """The reliability of the listener's main weights, as a share of what this many balanced trials would give."""
        return self._for_stopping.against_balanced(self._outlook.information, self._answers[self._conditions], trials)

    def probability(self) -> np.ndarray:
        belief = self._belief
        variance = self._variance + belief.between_items[:, None]
        likelihoods = TwoChoices(np.repeat(belief.lapse, len(self._matrix)))
        by_hypothesis = likelihoods.expected(self._mean.ravel(), variance.ravel()).reshape(variance.shape)
        return np.asarray(belief.share @ by_hypothesis)

    def expected_rmse(self) -> float:
        """The root of the probabilities' mean posterior variance, by Gauss–Hermite quadrature."""
        outlook = self._outlook
        values = self._to_probability(outlook.mean + _NODES[:, None] * np.sqrt(outlook.variance))
        return float(np.sqrt(np.mean(_NODE_WEIGHTS @ (values - _NODE_WEIGHTS @ values) ** 2)))

    def estimate(self) -> Estimate:
        lower, upper = _mixture_quantiles(self._belief.share, self._mean, self._variance, [0.025, 0.975])
        return Estimate.around(self.probability(), self._to_probability(lower), self._to_probability(upper))

    def weights(self, scale: Scale, label: str) -> list[Weight]:
        """Each weight's median and central 95% under the mixture, which may be far from symmetric."""
        belief, to_weights = self._belief, self._to_weights()
        means, variances = belief.mean @ to_weights.T, _variances(to_weights, belief.covariance)
        intervals = Intervals(*_mixture_quantiles(belief.share, means, variances, [0.5, 0.025, 0.975]))
        separable = self._design.regression.separable(self._conditions)
        return WeightNames(self._design, scale, label).weights(intervals, separable)

    def _to_weights(self) -> np.ndarray:
        """The matrix from coefficients to the weights that a regression on this listener's answers would find.

        A straight line through a curve is a weighted least-squares fit. Logistic regression weights each condition
        by its information, W, so a bend b adds (XᵀWX)⁻¹ XᵀW b to the weights. A ridge holds what no answer has shown.
        """
        design, conditions = self._design, self._conditions
        columns = design.regression.matrix[conditions]
        bends = self._heard_matrix - columns @ design.basis_to_weights
        weighted = columns.T * (self._outlook.information * self._answers[conditions])
        ridge = np.diag(0.01 * design.regression.spread**2)
        return np.asarray(design.basis_to_weights + np.linalg.solve(weighted @ columns + ridge, weighted @ bends))

    @property
    def _outlook(self) -> _Outlook:
        if self._latest_outlook is None:
            belief = self._belief
            mean = belief.share @ self._mean
            variance = belief.share @ (self._variance + self._mean**2) - mean**2
            mean, variance = mean[self._conditions], variance[self._conditions]
            likelihood = TwoChoices(belief.share @ belief.lapse)
            curve = likelihood.curve(mean, variance + belief.share @ belief.between_items)
            information = likelihood.information(curve)
            self._latest_outlook = _Outlook(mean, variance, likelihood, curve, information)
        return self._latest_outlook

    def _covariance(self) -> np.ndarray:
        """The mixture's: that within the hypotheses, and that between their means."""
        belief = self._belief
        apart = belief.mean - belief.share @ belief.mean
        within = belief.share @ belief.covariance.reshape(len(apart), -1)
        return np.asarray(within.reshape(belief.covariance.shape[1:]) + (apart.T * belief.share) @ apart)

    def _to_probability(self, log_odds: np.ndarray) -> np.ndarray:
        between_items = self._belief.share @ self._belief.between_items
        return self._outlook.likelihood.expected(log_odds.ravel(), between_items).reshape(log_odds.shape)


def _variances(matrix: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The variance of each row of the matrix times the coefficients, shaped (hypotheses, rows)."""
    return np.array([((matrix @ covariance) * matrix).sum(axis=1) for covariance in covariances])


def _mixture_quantiles(share: np.ndarray, mean: np.ndarray, variance: np.ndarray, levels: list[float]) -> np.ndarray:
    """Quantiles of mixtures of normals, shaped (levels, mixtures), by bisection. `mean` is (hypotheses, mixtures)."""
    likely = share > 1e-4
    share, mean, sd = share[likely] / share[likely].sum(), mean[likely], np.sqrt(variance[likely])
    low, high = (mean - 2 * sd).min(axis=0), (mean + 2 * sd).max(axis=0)
    quantiles, step = np.tile((low + high) / 2, (len(levels), 1)), (high - low) / 4
    for _ in range(16):
        below = share @ ndtr((quantiles[:, None] - mean) / sd)
        quantiles += np.sign((np.array(levels)[:, None] - below).round(12)) * step
        step = step / 2
    return quantiles

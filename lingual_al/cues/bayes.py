"""A listener's posterior with two choices, updated answer by answer.

The belief about their coefficients θ is a mixture of normal hypotheses (see `priors.py`). An answer in a condition with
the columns x has the log-odds x · θ plus its item's bias. It updates each hypothesis N(μ, Σ) by assumed-density
filtering (Minka, 2001), with the answer's probability, pull and information under that hypothesis:

    μ ← μ + pull · Σ x,    Σ ← Σ − information · (Σ x)(Σ x)ᵀ,    share ← share · probability, normalised.

The model follows all the sessions of a `Cohort`, which are the first axis of its arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from lingual_al.cues.design import Design
from lingual_al.cues.likelihood import ResponseCurve, TwoChoices
from lingual_al.cues.methods import Aim
from lingual_al.cues.naming import WeightNames
from lingual_al.cues.precision import WeightPrecision
from lingual_al.cues.priors import for_sessions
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
    lapse: np.ndarray  # these two are the same in every condition
    between_items: np.ndarray
    curve: ResponseCurve
    information: np.ndarray  # that one more answer is expected to bring


class BayesModel:
    def __init__(
        self, design: Design, priors: Sequence[StartingPrior | None], conditions: np.ndarray, aim: Aim
    ) -> None:
        self._aim = aim
        self._design, self._matrix, self._conditions = design, design.basis.matrix, conditions
        self._sessions = np.arange(len(priors))
        belief = self._belief = for_sessions(design, priors)
        self._likelihoods = TwoChoices(belief.lapse.ravel())  # one for each hypothesis

        def precision(first_listener_sd: float) -> WeightPrecision:
            sd = [prior["listener_sd"] if prior else first_listener_sd * design.basis.size for prior in priors]
            return WeightPrecision(design, np.array(sd), conditions)

        self._for_choosing, self._for_stopping = precision(_UNKNOWN_SD), precision(_USUAL_LISTENER_SD)
        self._heard_matrix = self._matrix[conditions]
        self._answers = np.zeros((len(priors), len(design)))
        # The log-odds by hypothesis and condition, kept up to date because recomputing them is the costly part.
        self._mean = belief.mean @ self._matrix.T
        self._variance = _variances(self._matrix, belief.covariance)
        self._latest_outlook: _Outlook | None = None

    def update(self, conditions: np.ndarray, items: np.ndarray, responses: np.ndarray) -> None:
        """`items` are numbers in the design's items, or -1 for none."""
        belief, sessions = self._belief, self._sessions
        self._answers[sessions, conditions] += 1
        self._latest_outlook = None
        has_item = (items >= 0)[:, None]
        item_mean = item_variance = np.zeros(1)
        if self._design.items:
            item_mean, item_variance = belief.item_mean[sessions, :, items], belief.item_variance[sessions, :, items]
        mean = self._mean[sessions, :, conditions] + np.where(has_item, item_mean, 0)
        variance = self._variance[sessions, :, conditions] + np.where(has_item, item_variance, belief.between_items)
        evidence = self._likelihoods.evidence(responses.repeat(mean.shape[1]), mean.ravel(), variance.ravel())
        probability, pull, information = (part.reshape(mean.shape) for part in evidence)
        belief.share *= probability / np.vecdot(belief.share, probability)[:, None]

        stacked = belief.covariance.reshape(len(sessions), -1, self._matrix.shape[1])
        direction = (stacked @ self._matrix[conditions, :, None]).reshape(belief.mean.shape)
        belief.mean += pull[:, :, None] * direction
        belief.covariance -= np.einsum("shd,she->shde", information[:, :, None] * direction, direction)
        by_condition = direction @ self._matrix.T
        self._mean += pull[:, :, None] * by_condition
        self._variance -= information[:, :, None] * by_condition**2
        if self._design.items:
            belief.item_mean[sessions, :, items] = item_mean + has_item * pull * item_variance
            belief.item_variance[sessions, :, items] = item_variance - has_item * information * item_variance**2

    def usefulness(self) -> np.ndarray:
        """By condition, how much one more answer is expected to show."""
        answers = self._answers[:, self._conditions]
        gain = self._probability_gain(answers)
        if self._aim == Aim.WEIGHTS:
            gain = self._for_choosing.gain(self._outlook.information, answers) + _PROBABILITY_SHARE * gain
        usefulness = np.zeros(self._answers.shape)
        usefulness[:, self._conditions] = gain
        return usefulness

    def _probability_gain(self, answers: np.ndarray) -> np.ndarray:
        """The share by which one more answer lowers the summed variance of all the probabilities.

        With P′ the slope of each condition's probability, an answer in condition c lowers Σ P′² · x Σ x by about
        I_c · Σ P′² · (x Σ x_c)². That trusts the present belief too far: in simulations it pays to lean towards
        conditions that are near 0.5 and have been heard little.
        """
        outlook, matrix = self._outlook, self._heard_matrix
        height, slope, _ = outlook.curve
        reach = matrix @ self._covariance()
        gradient = slope[:, :, None] * matrix
        fall = outlook.information * np.vecdot(reach @ (gradient.mT @ gradient), reach)
        lean = (4 * height * (1 - height)) ** 0.3 / (1 + answers) ** 0.2
        return np.asarray(fall * lean / np.vecdot(slope**2, outlook.variance)[:, None])

    def reliability_against_balanced(self, trials: int) -> np.ndarray:
        """The reliability of the listener's main weights, as a share of what this many balanced trials would give."""
        answers = self._answers[:, self._conditions]
        return self._for_stopping.against_balanced(self._outlook.information, answers, trials)

    def probability(self) -> np.ndarray:
        belief = self._belief
        variance = self._variance + belief.between_items[:, :, None]
        likelihoods = TwoChoices(np.repeat(belief.lapse, len(self._matrix)))
        return self._mixed(likelihoods.expected(self._mean.ravel(), variance.ravel()).reshape(variance.shape))

    def expected_rmse(self) -> np.ndarray:
        """The root of the probabilities' mean posterior variance, by Gauss–Hermite quadrature."""
        outlook = self._outlook
        log_odds = outlook.mean[:, None] + _NODES[:, None] * np.sqrt(outlook.variance[:, None])
        values = self._to_probability(log_odds)
        return np.asarray(np.sqrt(np.mean(_NODE_WEIGHTS @ (values - (_NODE_WEIGHTS @ values)[:, None]) ** 2, axis=1)))

    def estimate(self) -> Estimate:
        """That of a cohort's only session."""
        bounds = _mixture_quantiles(self._belief.share[0], self._mean[0], self._variance[0], [0.025, 0.975])
        return Estimate.around(self.probability()[0], *self._to_probability(bounds[None])[0])

    def weights(self, scale: Scale, label: str) -> list[Weight]:
        """The only session's: each weight's median and central 95% under the mixture, which may be skewed."""
        belief, to_weights = self._belief, self._to_weights()
        means, variances = belief.mean[0] @ to_weights.T, _variances(to_weights, belief.covariance)[0]
        intervals = Intervals(*_mixture_quantiles(belief.share[0], means, variances, [0.5, 0.025, 0.975]))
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
        weighted = columns.T * (self._outlook.information[0] * self._answers[0, conditions])
        ridge = np.diag(0.01 * design.regression.spread**2)
        return np.asarray(design.basis_to_weights + np.linalg.solve(weighted @ columns + ridge, weighted @ bends))

    @property
    def _outlook(self) -> _Outlook:
        if self._latest_outlook is None:
            belief = self._belief
            mean = self._mixed(self._mean)
            variance = self._mixed(self._variance + self._mean**2) - mean**2
            mean, variance = mean[:, self._conditions], variance[:, self._conditions]
            lapse, between_items = np.vecdot(belief.share, belief.lapse), np.vecdot(belief.share, belief.between_items)
            likelihood = TwoChoices(lapse.repeat(mean.shape[1]))
            flat = likelihood.curve(mean.ravel(), (variance + between_items[:, None]).ravel())
            curve = ResponseCurve(*(part.reshape(mean.shape) for part in flat))
            self._latest_outlook = _Outlook(mean, variance, lapse, between_items, curve, likelihood.information(curve))
        return self._latest_outlook

    def _mixed(self, by_hypothesis: np.ndarray) -> np.ndarray:
        """The mean over the hypotheses, by the trust in each."""
        return np.asarray((self._belief.share[:, None] @ by_hypothesis)[:, 0])

    def _covariance(self) -> np.ndarray:
        """The mixture's: that within the hypotheses, and that between their means."""
        belief = self._belief
        apart = belief.mean - self._mixed(belief.mean)[:, None]
        between = (apart.mT * belief.share[:, None]) @ apart
        within = self._mixed(belief.covariance.reshape(*belief.share.shape, -1))
        return np.asarray(within.reshape(between.shape) + between)

    def _to_probability(self, log_odds: np.ndarray) -> np.ndarray:
        outlook, each = self._outlook, log_odds[0].size
        likelihood = TwoChoices(outlook.lapse.repeat(each))
        return likelihood.expected(log_odds.ravel(), outlook.between_items.repeat(each)).reshape(log_odds.shape)


def _variances(matrix: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The variance of each row of the matrix times the coefficients, shaped (sessions, hypotheses, rows)."""
    # One hypothesis at a time, as all at once would take much memory in a large design.
    return np.stack([np.vecdot(matrix @ covariance, matrix) for covariance in covariances.swapaxes(0, 1)], axis=1)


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

"""One listener's posterior during a session with categories or ratings.

The belief about their coefficients is one normal distribution, over the columns of the curve model. After each answer
it is fitted again to all of theirs, starting from where it was, so that early answers are not misread for good.

The prior has Student's t tails. Each coefficient's variance D is revised with the fit, as in the EM algorithm:

    D ← (ν · usual variance + E[the listener's own deviation²]) / (ν + 1).

So a first listener may have a very steep cue, and a later one may reverse what the others do.
"""

from collections import Counter

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from lingual_al.cues.answers import Counts
from lingual_al.cues.basis import EffectKind
from lingual_al.cues.curve_model import FOR_PREDICTING, curve_columns, curve_effects
from lingual_al.cues.design import Design
from lingual_al.cues.naming import WeightNames
from lingual_al.cues.outcomes import outcomes_of
from lingual_al.cues.outcomes.base import Belief
from lingual_al.cues.results import Z95, Estimate, Intervals, Weight
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior
from lingual_al.cues.summaries import as_reported
from lingual_al.errors import UserError

_TAIL_FREEDOM = 3
_SWEEPS = 2
_PROBABILITY_SHARE = 0.6  # how much the outputs count beside the weights when a trial is chosen

# By `EffectKind`: the SDs for a first listener, who may be anyone, and those by which listeners usually differ.
_UNKNOWN_SD = np.array([1.0, 1.2, 0.15, 0.25, 0.1, 1.5])
_USUAL_LISTENER_SD = np.array([0.4, 0.4, 0.04, 0.03, 0.015, 0.8])
_USUAL_WIDTH = 4.0  # of a scale, from its first threshold to its last


class RefittedModel:
    def __init__(self, design: Design, scale: Scale, prior: StartingPrior | None, conditions: np.ndarray) -> None:
        self._design, self._scale, self._conditions = design, scale, conditions
        self._outcomes = outcomes_of(scale, lapses=False)
        columns = self._columns = curve_columns(design, self._outcomes, FOR_PREDICTING)
        effects = curve_effects(design.basis, columns)
        self._prior_mean, self._of_population = np.zeros(len(columns)), np.zeros((len(columns), len(columns)))
        if prior is None:
            self._prior_mean[np.flatnonzero(effects.kind == EffectKind.SPACING)[:1]] = _USUAL_WIDTH
            self._usual_variance = (_UNKNOWN_SD[effects.kind] * effects.size) ** 2
            self._between_listeners = (_USUAL_LISTENER_SD[effects.kind] * effects.size) ** 2
        elif len(prior["mean"]) == len(columns):
            root = np.zeros_like(self._of_population)
            root[np.tril_indices(len(columns))] = prior["root"]
            self._prior_mean, self._of_population = np.array(prior["mean"]), root @ root.T
            self._usual_variance = self._between_listeners = np.square(prior["listener_sd"])
        else:
            raise UserError("The starting prior was made for another design.")

        self._to_weights = {
            label: design.basis_to_weights @ columns.view(contrast)
            for label, contrast in self._outcomes.reported.items()
        }
        self._to_main_weights = self._main_weights()
        self._answers: Counter[tuple[int, int]] = Counter()  # by condition and outcome
        self._heard = np.zeros(len(design))
        self._believe(self._prior_mean, self._of_population + np.diag(self._usual_variance))

    def update(self, condition: int, item: int, outcome: int) -> None:
        """The items are not told apart here. A session plays them evenly, and the final results allow for them."""
        self._answers[condition, outcome] += 1
        self._heard[condition] += 1
        answered, outcomes, count = np.array([(*key, count) for key, count in sorted(self._answers.items())]).T
        sites = self._outcomes.sites(Counts(0 * count, np.full(len(count), -1), answered, outcomes, count))
        contrasts = self._outcomes.contrasts[:, self._columns.channel]
        rows = self._columns.matrix[sites.rows.condition] * contrasts[sites.rows.contrast]

        mean, covariance = self._mean, self._covariance
        deviations = (mean - self._prior_mean) ** 2 + covariance.diagonal() - self._of_population.diagonal()
        variance = (_TAIL_FREEDOM * self._usual_variance + np.maximum(deviations, 0)) / (_TAIL_FREEDOM + 1)
        prior_precision = _inverse(self._of_population + np.diag(variance))
        for _ in range(_SWEEPS):
            sites.update(Belief(rows @ mean, np.vecdot(rows @ covariance, rows), np.zeros(len(rows))), damping=1)
            covariance = _inverse(prior_precision + (rows.T * sites.precision) @ rows)
            mean = covariance @ (prior_precision @ self._prior_mean + sites.shift @ rows)
        self._believe(mean, covariance)

    def usefulness(self) -> np.ndarray:
        """By condition, how much one more answer is expected to show. The criterion is that of `bayes.py`.

        With V the coefficients' covariance, an answer with the information I lowers tr(A V) by about
        tr(I · V A V) / (1 + tr(I · V)). A holds each main weight over its variance, and the outputs over theirs.
        """
        covariance, to_main = self._covariance, self._to_main_weights
        of_weights = (to_main.T / np.vecdot(to_main @ covariance, to_main)) @ to_main / len(to_main)
        slopes = self._outcomes.slopes(*self._channels)[self._conditions]
        squared_slopes = np.zeros_like(self._information)
        squared_slopes[self._conditions] = slopes.mT @ slopes
        of_outputs = self._columns.information(squared_slopes)
        aim = of_weights + _PROBABILITY_SHARE * of_outputs / np.sum(of_outputs * covariance)
        fall = np.sum(self._information * self._columns.covariance(covariance @ aim @ covariance), axis=(1, 2))
        surprise = np.sum(self._information * self._channels[1], axis=(1, 2)) / len(self._to_weights)
        # The present belief is trusted too far, so it pays to lean towards the conditions that have been heard little.
        return np.asarray(fall / (1 + surprise) / (1 + self._heard) ** 0.1)

    def reliability_against_balanced(self, trials: int) -> float:
        """The reliability of the listener's main weights, as a share of what this many balanced trials would give."""
        balanced = np.zeros(len(self._heard))
        balanced[self._conditions] = trials / len(self._conditions)
        return self._reliability(self._heard) / max(self._reliability(balanced), 1e-12)

    def probability(self) -> np.ndarray:
        return as_reported(self._scale, self._outcomes.expected(*self._channels))

    def expected_rmse(self) -> float:
        """By the delta method, over the conditions that this listener may hear."""
        slopes = self._outcomes.slopes(*self._channels)
        return float(np.sqrt(np.vecdot(slopes @ self._channels[1], slopes)[self._conditions].mean()))

    def estimate(self) -> Estimate:
        mean, covariance = self._channels
        estimate = self._outcomes.estimate(mean, covariance, np.zeros_like(covariance))
        return estimate.mapped(lambda by_output: as_reported(self._scale, by_output))

    def weights(self, scale: Scale, label: str) -> list[Weight]:
        """Those of one of the scale's compared labels, for the terms that this model has."""
        to_weights = self._to_weights[label]
        estimate, margin = to_weights @ self._mean, Z95 * np.sqrt(np.vecdot(to_weights @ self._covariance, to_weights))
        separable = self._design.regression.separable(self._conditions)
        names = WeightNames(self._design, scale, label)
        weights = names.weights(Intervals(estimate, estimate - margin, estimate + margin), separable)
        return [weight for weight, row in zip(weights, to_weights[1:], strict=True) if row.any()]

    def _believe(self, mean: np.ndarray, covariance: np.ndarray) -> None:
        self._mean, self._covariance = mean, covariance
        self._channels = self._columns.mean(mean), self._columns.covariance(covariance)
        self._information = self._outcomes.information(*self._channels)

    def _main_weights(self) -> np.ndarray:
        """A row for each main weight that this listener's conditions can show, or for the bias if there is none.

        With categories, each label is set against the mean of all, so that the reference changes no trial.
        """
        regression = self._design.regression
        shown = (regression.order == 1) & (np.ptp(regression.matrix[self._conditions], axis=0) > 0)
        rows = np.array([each[shown if shown.any() else regression.order == 0] for each in self._to_weights.values()])
        if self._scale.has_categories:
            rows = np.concatenate([rows, 0 * rows[:1]])
            rows -= rows.mean(axis=0)
        return rows.reshape(-1, len(self._columns))

    def _reliability(self, answers: np.ndarray) -> float:
        """r², where r is the mean over main weights of √(1 − V / V₀), with V₀ how listeners differ."""
        information = self._columns.information(self._information * answers[:, None, None])
        covariance = _inverse(information + np.diag(1 / self._between_listeners))
        to_main = self._to_main_weights
        learned = 1 - np.vecdot(to_main @ covariance, to_main) / (to_main**2 @ self._between_listeners)
        return float(np.sqrt(np.maximum(learned, 0)).mean()) ** 2


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a positive definite matrix. LAPACK's own routines take a third of the time of a general inverse."""
    upper, _ = dpotri(dpotrf(matrix)[0])
    return np.asarray(upper + np.triu(upper, 1).T)

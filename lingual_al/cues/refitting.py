"""A listener's posterior during a session with categories or ratings.

The belief about their coefficients is one normal distribution, over the columns of the curve model. After each answer
it is fitted again to all of theirs, starting from where it was, so that early answers are not misread for good.

The prior has Student's t tails. Each coefficient's variance D is revised with the fit, as in the EM algorithm:

    D ← (ν · usual variance + E[the listener's own deviation²]) / (ν + 1).

So a first listener may have a very steep cue, and a later one may reverse what the others do.

The model follows all the sessions of a `Cohort`, which are the first axis of its arrays.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lingual_al.cues.answers import Counts
from lingual_al.cues.basis import EffectKind
from lingual_al.cues.curve_model import FOR_PREDICTING, curve_columns, curve_effects
from lingual_al.cues.design import Design
from lingual_al.cues.matrices import as_diagonal, diagonals, inverse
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
    def __init__(
        self, design: Design, scale: Scale, priors: Sequence[StartingPrior | None], conditions: np.ndarray
    ) -> None:
        self._design, self._scale, self._conditions = design, scale, conditions
        self._outcomes = outcomes_of(scale, lapses=False)
        columns = self._columns = curve_columns(design, self._outcomes, FOR_PREDICTING)
        self._effects = curve_effects(design.basis, columns)
        starts = map(np.array, zip(*map(self._start, priors), strict=True))
        self._prior_mean, self._of_population, self._usual_variance, self._between_listeners = starts
        self._to_weights = {
            label: design.basis_to_weights @ columns.view(contrast)
            for label, contrast in self._outcomes.reported.items()
        }
        self._to_main_weights = self._main_weights()
        self._answers = np.zeros((len(priors), len(design), scale.size), dtype=int)  # by condition and outcome
        self._heard = np.zeros((len(priors), len(design)))
        self._believe(self._prior_mean, self._of_population + as_diagonal(self._usual_variance))

    def _start(self, prior: StartingPrior | None) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The population's mean and its covariance, this listener's usual variance, and that between listeners."""
        effects, size = self._effects, len(self._columns)
        mean, root = np.zeros(size), np.zeros((size, size))
        if prior is None:
            mean[np.flatnonzero(effects.kind == EffectKind.SPACING)[:1]] = _USUAL_WIDTH
            unknown, usual = _UNKNOWN_SD[effects.kind], _USUAL_LISTENER_SD[effects.kind]
            return mean, root, (unknown * effects.size) ** 2, (usual * effects.size) ** 2
        if len(prior["mean"]) != size:
            raise UserError("The starting prior was made for another design.")
        root[np.tril_indices(size)] = prior["root"]
        between_listeners = np.square(prior["listener_sd"])
        return np.array(prior["mean"]), root @ root.T, between_listeners, between_listeners

    def update(self, conditions: np.ndarray, items: np.ndarray, outcomes: np.ndarray) -> None:
        """The items are not told apart here. A session plays them evenly, and the final results allow for them."""
        sessions = np.arange(len(conditions))
        self._answers[sessions, conditions, outcomes] += 1
        self._heard[sessions, conditions] += 1
        session, condition, outcome = answered = self._answers.nonzero()
        heard_conditions, place = np.unique(condition, return_inverse=True)
        heard, kind = self._columns.at(heard_conditions), self._outcomes
        sites = kind.sites(Counts(session, np.full(len(session), -1), place, outcome, self._answers[answered]))
        shape = (len(sessions), len(heard_conditions), len(kind.contrasts))
        places = np.ravel_multi_index((sites.rows.listener, sites.rows.condition, sites.rows.contrast), shape)

        def summed(by_site: np.ndarray) -> np.ndarray:
            return np.bincount(places, by_site, math.prod(shape)).reshape(shape)

        mean, covariance = self._mean, self._covariance
        deviations = (mean - self._prior_mean) ** 2 + diagonals(covariance) - diagonals(self._of_population)
        variance = (_TAIL_FREEDOM * self._usual_variance + np.maximum(deviations, 0)) / (_TAIL_FREEDOM + 1)
        prior_precision = inverse(self._of_population + as_diagonal(variance))
        prior_shift = np.vecdot(prior_precision, self._prior_mean[:, None])
        for _ in range(_SWEEPS):
            means, variances = kind.of_contrasts(heard.mean(mean), heard.covariance(covariance))
            sites.update(Belief(means.take(places), variances.take(places), np.zeros(len(places))), damping=1)
            covariance = inverse(prior_precision + heard.information(kind.of_channels(summed(sites.precision))))
            shift = prior_shift + heard.slope(summed(sites.shift) @ kind.contrasts)
            mean = np.vecdot(covariance, shift[:, None])
        self._believe(mean, covariance)

    def usefulness(self) -> np.ndarray:
        """By condition, how much one more answer is expected to show. The criterion is that of `bayes.py`.

        With V the coefficients' covariance, an answer with the information I lowers tr(A V) by about
        tr(I · V A V) / (1 + tr(I · V)). A holds each main weight over its variance, and the outputs over theirs.
        """
        covariance, to_main = self._covariance, self._to_main_weights
        of_weights = (to_main.T / np.vecdot(to_main @ covariance, to_main)[:, None]) @ to_main / len(to_main)
        slopes = self._by_session(self._outcomes.slopes)[:, self._conditions]
        squared_slopes = np.zeros_like(self._information)
        squared_slopes[:, self._conditions] = slopes.mT @ slopes
        of_outputs = self._columns.information(squared_slopes)
        aim = of_weights + _PROBABILITY_SHARE * of_outputs / np.sum(of_outputs * covariance, axis=(1, 2), keepdims=True)
        fall = np.sum(self._information * self._columns.covariance(covariance @ aim @ covariance), axis=(2, 3))
        surprise = np.sum(self._information * self._channels[1], axis=(2, 3)) / len(self._to_weights)
        # The present belief is trusted too far, so it pays to lean towards the conditions that have been heard little.
        return np.asarray(fall / (1 + surprise) / (1 + self._heard) ** 0.1)

    def reliability_against_balanced(self, trials: int) -> np.ndarray:
        """The reliability of the listener's main weights, as a share of what this many balanced trials would give."""
        balanced = np.zeros_like(self._heard)
        balanced[:, self._conditions] = trials / len(self._conditions)
        return np.asarray(self._reliability(self._heard) / np.maximum(self._reliability(balanced), 1e-12))

    def probability(self) -> np.ndarray:
        return as_reported(self._scale, self._by_session(self._outcomes.expected))

    def expected_rmse(self) -> np.ndarray:
        """By the delta method, over the conditions that this listener may hear."""
        slopes = self._by_session(self._outcomes.slopes)
        return np.asarray(np.sqrt(np.vecdot(slopes @ self._channels[1], slopes)[:, self._conditions].mean(axis=(1, 2))))

    def estimate(self) -> Estimate:
        """That of a cohort's only session."""
        mean, covariance = (part[0] for part in self._channels)
        estimate = self._outcomes.estimate(mean, covariance, np.zeros_like(covariance))
        return estimate.mapped(lambda by_output: as_reported(self._scale, by_output))

    def weights(self, scale: Scale, label: str) -> list[Weight]:
        """The only session's, of one of the scale's compared labels, for the terms that this model has."""
        to_weights = self._to_weights[label]
        estimate = to_weights @ self._mean[0]
        margin = Z95 * np.sqrt(np.vecdot(to_weights @ self._covariance[0], to_weights))
        separable = self._design.regression.separable(self._conditions)
        names = WeightNames(self._design, scale, label)
        weights = names.weights(Intervals(estimate, estimate - margin, estimate + margin), separable)
        return [weight for weight, row in zip(weights, to_weights[1:], strict=True) if row.any()]

    def _believe(self, mean: np.ndarray, covariance: np.ndarray) -> None:
        self._mean, self._covariance = mean, covariance
        self._channels = self._columns.mean(mean), self._columns.covariance(covariance)
        self._information = self._by_session(self._outcomes.information)

    def _by_session(self, of_conditions: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """A method of `Outcomes`, applied to the conditions of all the sessions at once."""
        mean, covariance = self._channels
        flat = of_conditions(mean.reshape(-1, *mean.shape[2:]), covariance.reshape(-1, *covariance.shape[2:]))
        return flat.reshape(*mean.shape[:2], *flat.shape[1:])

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

    def _reliability(self, answers: np.ndarray) -> np.ndarray:
        """r², where r is the mean over main weights of √(1 − V / V₀), with V₀ how listeners differ."""
        heard = np.flatnonzero(answers.any(axis=0))
        information = self._columns.at(heard).information(self._information[:, heard] * answers[:, heard, None, None])
        covariance = inverse(information + as_diagonal(1 / self._between_listeners))
        to_main = self._to_main_weights
        learned = 1 - np.vecdot(to_main @ covariance, to_main) / (self._between_listeners @ to_main.T**2)
        return np.asarray(np.sqrt(np.maximum(learned, 0)).mean(axis=1) ** 2)

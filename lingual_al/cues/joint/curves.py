"""The probabilities that a study's joint fit reports."""

import numpy as np
from scipy.special import expit, logit

from lingual_al.cues.answers import Tally
from lingual_al.cues.curve_model import FOR_REPORTING, CurveModel
from lingual_al.cues.design import Design
from lingual_al.cues.results import Z95, Estimate

_PRIOR_FREEDOM = 5  # what the curve model's prior on listeners' differences is worth, in listeners
_NUDGE = 0.01  # of the variances, for a derivative


class StudyCurves:
    """The probabilities of everyone, of groups and of listeners, each shaped (conditions, outputs).

    A group's probability in a condition is the mean over its listeners and the items: P(m, s²), with m its typical
    log-odds and s² their variance between listeners and items. Its error follows by the delta method:

        Var(P) = (dP/dm)² · Var(m) + (dP/ds²)² · Var(s²),    Var(s²) ≈ s⁴ / freedom.
    """

    def __init__(self, design: Design, tally: Tally, by_item: np.ndarray, *, lapses: bool) -> None:
        varying = tuple(
            term.factors[0] for term, slope in zip(design.regression.terms, by_item[1:], strict=True) if slope
        )
        model = self._model = CurveModel(design, tally, FOR_REPORTING, lapses=lapses, item_slopes=varying)
        self._shares = np.bincount(tally.group_of) / len(tally.listeners) if tally.listeners else np.ones(1)
        self._each_group = np.eye(len(self._shares))
        self._features = np.array([model.features_of(mix) for mix in self._each_group])

        outcomes, columns = model.outcomes, model.columns
        spread = columns.independent_covariance(model.between_listeners) + model.item_covariance_by_condition()
        by_group = [columns.mean(coefficients) for coefficients in self._features @ model.posterior.fixed_mean]
        self._heights = np.stack([outcomes.expected(mean, spread) for mean in by_group], axis=-1)
        self._slopes = np.stack([outcomes.slopes(mean, spread) for mean in by_group], axis=-1)
        more_spread = np.stack([outcomes.expected(mean, spread * (1 + _NUDGE)) for mean in by_group], axis=-1)
        freedom = len(tally.listeners) - len(tally.groups) + _PRIOR_FREEDOM
        self._spread_error = (more_spread - self._heights) / _NUDGE / np.sqrt(freedom)

    def of_population(self) -> Estimate:
        return self._average(self._shares)

    def of_group(self, group: int) -> Estimate:
        return self._average(self._each_group[group])

    def of_difference(self, first: int, second: int) -> Estimate:
        mix = self._each_group[first] - self._each_group[second]
        gap, margin = self._heights @ mix, self._margin(mix)
        return Estimate(gap, np.maximum(gap - margin, -1), np.minimum(gap + margin, 1))

    def of_listeners(self) -> list[Estimate]:
        model = self._model
        posterior, between_items = model.each_listener(), model.item_covariance_by_condition()
        return [
            model.outcomes.estimate(model.columns.mean(mean), model.columns.covariance(covariance), between_items)
            for mean, covariance in zip(posterior.listener_mean, posterior.listener_covariance, strict=True)
        ]

    def _average(self, mix: np.ndarray) -> Estimate:
        """The interval is symmetric in log-odds, so that it stays between 0 and 1."""
        probability = self._heights @ mix
        inside = np.clip(probability, 1e-9, 1 - 1e-9)
        margin = self._margin(mix) / (inside * (1 - inside))
        return Estimate(probability, expit(logit(inside) - margin), expit(logit(inside) + margin))

    def _margin(self, mix: np.ndarray) -> np.ndarray:
        """Half the interval of a weighted sum of the groups' probabilities."""
        by_feature = mix[:, None] * self._features
        used = np.flatnonzero(by_feature.any(axis=0))
        gradients = [self._model.columns.gradient(self._slopes @ by_feature[:, feature]) for feature in used]
        gradient = np.concatenate(gradients, axis=2)
        covariance = self._model.posterior.fixed_covariance[used][:, :, used]
        covariance = covariance.reshape(gradient.shape[2], gradient.shape[2])
        variance = np.vecdot(np.tensordot(gradient, covariance, 1), gradient) + (self._spread_error @ mix) ** 2
        return np.asarray(Z95 * np.sqrt(variance))


def standardised_proportions(scored: np.ndarray, heard: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The observed outputs, shaped (conditions, outputs), had each listener heard each condition equally often.

    The arguments are by listener, as in a `Tally`. An adaptive session plays a condition most to those who are unsure
    of it, so the plain proportion is pulled towards 0.5. Here every listener's log-odds are shifted by the δ that
    matches the answers, Σ heard · σ(log-odds + δ) = Σ scored, and then averaged. With equal counts, that is the plain
    proportion.
    """
    log_odds, heard = logit(np.clip(probability, 1e-6, 1 - 1e-6)), heard[:, :, None]
    shift, step = np.zeros(scored.shape[1:]), 16.0
    for _ in range(26):  # bisection
        too_low = (heard * expit(log_odds + shift)).sum(axis=0) < scored.sum(axis=0)
        shift += np.where(too_low, step, -step)
        step /= 2
    standardised = expit(log_odds + shift).mean(axis=0)
    if scored.shape[2] > 1:  # each label was shifted on its own
        standardised /= standardised.sum(axis=1, keepdims=True)
    return np.where(heard.any(axis=0), standardised, np.nan)

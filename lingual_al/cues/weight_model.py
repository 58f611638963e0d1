"""The mixed regression whose coefficients are the cue weights. In lme4's notation:

    response ~ terms * group + main terms * covariates + (1 + main terms || listener) + (1 + main terms || item)

The terms are those of `terms.py`. Groups and covariates are centred over the listeners, so a term's own coefficient
is the population's weight. A listener or an item has a slope only for a cue that varies within listeners or items.
Where there are occasions, a listener also has their own change in each cue's weight. With categories, every label has
all these effects, but for interactions beyond pairs. With ratings, each listener has a spacing of the scale's points.
A fixed effect that is a linear combination of simpler ones is left out.

Unlike lme4, the model has weak priors, which keep its estimates finite and its variances above 0 in small studies.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.coefficients import PooledCoefficients
from lingual_al.cues.columns import Columns
from lingual_al.cues.covariates import covariate_terms
from lingual_al.cues.design import Design
from lingual_al.cues.hierarchy import Hierarchy
from lingual_al.cues.linear import LinearModel, Posterior, PriorVariances
from lingual_al.cues.occasions import changes_of_cues
from lingual_al.cues.outcomes import Ratings, outcomes_of
from lingual_al.cues.outcomes.base import Rows
from lingual_al.cues.results import Interval, ModelStructure
from lingual_al.cues.terms import Regression

# The prior SD of what one fixed effect adds to the log-odds (its root mean square), by its order from 0.
FIXED_SD = (10.0, 10.0, 1.0, 0.4, 0.25)
_MAIN_SCALE = 1.25  # the population's main weights have a Cauchy prior instead, with this scale in the same unit
_FEW_LISTENERS = 16
MAX_ITEM_EFFECTS = 1500  # beyond this, items get no slopes: they would be slow, and matter little among so many


class SpreadPrior(NamedTuple):
    """A gamma prior on an SD between listeners or items. Its mean is `base + share · |the population's weight|`."""

    shape: float
    base: float
    share: float

    def mean(self, strength: np.ndarray) -> np.ndarray:
        return self.base + self.share * strength


LISTENER_SPREAD = SpreadPrior(shape=0.5, base=0.8, share=0.2)
ITEM_SPREAD = SpreadPrior(shape=0.5, base=0.3, share=0.03)


class Effort(NamedTuple):
    """How far a fit is refined."""

    tolerance: float  # log-odds
    sweeps_nearby: int  # of the refit with larger SDs


THOROUGH = Effort(tolerance=0.004, sweeps_nearby=4)
QUICK = Effort(tolerance=0.03, sweeps_nearby=1)  # half the work, for virtual studies; a z value is off by about 2%

_PRIOR_FREEDOM = 3  # the degrees of freedom that the prior on an SD is taken to be worth
_OWN_INTERACTION_SD = 0.05  # what a listener's own interaction may add to the log-odds, in their own results


def main_scale(listeners: int) -> float:
    """The scale of the main weights' prior. It is wider for few listeners, so as not to outweigh them."""
    return float(_MAIN_SCALE * np.sqrt(_FEW_LISTENERS / np.clip(listeners, 1, _FEW_LISTENERS)))


class WeightModel:
    """The fitted model.

    `structure` and `has_column` go by the regression's columns. The posterior, `listener_sd`, `item_sd`, `item_columns`
    and `strength` go by the model's own `columns`, which are the same only with two choices. `view` leads back.
    """

    def __init__(
        self, design: Design, answers: Answers, tally: Tally, *, lapses: bool, effort: Effort = THOROUGH
    ) -> None:
        regression = self._regression = design.regression
        self._tally = tally
        covariates = covariate_terms(tally.listeners, answers.covariates)
        group_shares = np.bincount(tally.group_of) / max(len(tally.listeners), 1)
        group_codes = (tally.membership - group_shares)[:, 1:]
        self._features = np.column_stack(
            [np.ones(len(tally.listeners)), group_codes, *(term.codes for term in covariates)]
        )

        outcomes = self._outcomes = outcomes_of(tally.scale, lapses=lapses)
        self.has_column = (regression.order <= 2) | (not tally.scale.has_categories)
        columns = self.columns = outcomes.columns(regression.matrix, np.flatnonzero(self.has_column))

        by_listener, by_item = self._listener_effects(design), self._item_effects()
        wanted = np.tile(self.has_column, (self._features.shape[1], 1))
        wanted[len(wanted) - len(covariates) :, regression.order > 1] = False
        fixed = self._estimable(wanted)
        self.structure = ModelStructure(tally.groups, group_shares, covariates, fixed, by_listener, by_item)

        fixed_variance = (np.take(FIXED_SD, regression.order, mode="clip") / regression.spread) ** 2
        self._left_out_variance = np.where(wanted & ~fixed, fixed_variance, 0)
        of_fixed = columns.spread_over(np.where(fixed, fixed_variance, 0), spacing=0)
        of_fixed[0, columns.is_spacing] = FIXED_SD[0] ** 2
        self._listener_columns = columns.spread_over(by_listener, spacing=by_listener[0])
        self.item_columns = columns.spread_over(by_item, spacing=False)
        self._priors = _WeightPriors(of_fixed, self._listener_columns, self.item_columns, regression, columns)
        item_columns = np.flatnonzero(self.item_columns)
        self._hierarchy = Hierarchy(
            tally.counts, outcomes, columns, self._features, item_columns, self._priors, effort.tolerance
        )
        self.posterior = self._hierarchy.posterior
        self._with_larger_spreads = self._hierarchy.under(self._spreads_one_error_up(), effort.sweeps_nearby)
        self.lapse_rate, self.strength = outcomes.lapse_rate, self._priors.strength
        self.listener_sd = np.sqrt(self._priors.variances.listener)
        self.item_sd = np.zeros(len(columns))
        self.item_sd[self.item_columns] = np.sqrt(self._priors.variances.item)

    def view(self, label: str = "") -> np.ndarray:
        """The matrix from the coefficients to a compared label's intercept and weights; by default the first's."""
        return self.columns.view(self._outcomes.reported[label or self._tally.scale.compared[0]])

    def features_of(self, group: int | None = None) -> np.ndarray:
        """The features of a group's average listener, or of everyone's. Covariates are held at their mean."""
        shares = self.structure.group_shares
        features = self.feature(0)
        if group is not None:
            features[1 : len(shares)] = (np.eye(len(shares))[group] - shares)[1:]
        return features

    def feature(self, number: int) -> np.ndarray:
        """One feature alone. Its weights are the changes that it makes."""
        return np.eye(self._features.shape[1])[number]

    def coefficients(self, features: np.ndarray, label: str = "", *, left_out: bool = True) -> PooledCoefficients:
        """The intercept and the weights of a combination of features. What was `left_out` has its prior variance."""
        seen = self._own_coefficients(features).transformed(self.view(label))
        if not left_out:
            return seen
        return replace(seen, covariance=seen.covariance + np.diag(features**2 @ self._left_out_variance))

    def thresholds(self) -> list[Interval]:
        """For a typical listener with every cue at its centre, the log-odds of a rating at or below each point."""
        if not isinstance(self._outcomes, Ratings):
            return []
        above = self._outcomes.contrasts[: self._outcomes.thresholds, self.columns.channel] * (self.columns.base == 0)
        intervals = self._own_coefficients(self.features_of()).transformed(-above).intervals()
        return [intervals.at(threshold) for threshold in range(len(above))]

    def _own_coefficients(self, features: np.ndarray) -> PooledCoefficients:
        mean, covariance = self.posterior.combined(features)
        from_spreads = features @ (self._with_larger_spreads.fixed_mean - self.posterior.fixed_mean)
        between_items = self._priors.variances.item
        listener_freedom = max(len(self._features) - self._features.shape[1], 0) + _PRIOR_FREEDOM
        return PooledCoefficients(
            mean,
            covariance + np.outer(from_spreads, from_spreads),
            with_items=np.tensordot(features, self.posterior.fixed_with_items, 1) / np.sqrt(between_items),
            item_freedom=_effective_count(self.posterior.item_variance, between_items) + _PRIOR_FREEDOM,
            listener_freedom=listener_freedom if self.structure.by_listener.any() else 1e9,
        )

    @cached_property
    def each_listener(self) -> Posterior:
        """The posterior for listeners' own weights, who may differ a little in every term, or much in a cue."""
        columns = self.columns
        order, spread = self._regression.order[columns.base], self._regression.spread[columns.base]
        usual = np.maximum(self.listener_sd, _OWN_INTERACTION_SD / spread) ** 2
        centres = self._features @ self.posterior.fixed_mean
        odd = usual + np.where(order == 1, 0.5 / spread**2 + 2 * centres**2, 0)
        posterior = self._hierarchy.with_odd_listeners(usual, odd)

        # The SDs are estimated too. Their error moves the population, and it changes how far a listener is drawn to
        # it: by 2 · (1 − λ) · deviation for each unit of log σ, with λ the listener's reliability.
        together = self._with_larger_spreads.listener_mean - self.posterior.listener_mean
        unreliability = np.minimum(self.posterior.deviation_variance / usual, 1)
        drawn = 2 * unreliability * posterior.deviation_mean * _log_sd_error(1 - unreliability)
        alone = drawn[:, :, None] ** 2 * np.eye(len(usual))
        covariance = posterior.listener_covariance + together[:, :, None] * together[:, None, :] + alone
        return replace(posterior, listener_covariance=covariance)

    def _spreads_one_error_up(self) -> PriorVariances:
        """The variances with the SDs one standard error larger, in the direction that matters most to the weights.

        In a logistic model, larger SDs go with larger weights. So the error of each log σ adds to the weights', by
        (dweight / dlog σ)² · Var(log σ) (Kass and Steffey, 1989). With λ each unit's reliability, the sway of σ over
        the answers' log-odds goes with Σ λ (1 − λ). That gives the direction, so one refit does for every σ.
        """
        variances, by_listener = self._priors.variances, self._listener_columns
        listeners = 1 - self.posterior.deviation_variance[:, by_listener] / variances.listener[by_listener]
        items = 1 - self.posterior.item_variance / variances.item
        reliabilities = [*listeners.T, *items.T]
        errors = np.array([_log_sd_error(each) for each in reliabilities])
        sway = errors * [np.sum(each * (1 - each)) for each in reliabilities]
        growth = np.exp(2 * errors * sway / (np.linalg.norm(sway) + 1e-12))
        listener = variances.listener.copy()
        listener[by_listener] *= growth[: by_listener.sum()]
        return PriorVariances(variances.fixed, listener, variances.item * growth[by_listener.sum() :])

    def _listener_effects(self, design: Design) -> np.ndarray:
        counts, regression = self._tally.counts, self._regression
        if len(self._tally.listeners) == 1:  # the study's weights are then that listener's own
            return np.zeros(len(regression.order), dtype=bool)
        slopes = regression.varying_within(counts.listener, counts.condition)
        return np.asarray((regression.order == 0) | slopes | changes_of_cues(design, slopes))

    def _item_effects(self) -> np.ndarray:
        counts, regression, items = self._tally.counts, self._regression, self._tally.items_answered
        if items < 2:
            return np.zeros(len(regression.order), dtype=bool)
        intercept, named = regression.order == 0, counts.item >= 0
        with_slopes = intercept | regression.varying_within(counts.item[named], counts.condition[named])
        effects = items * with_slopes.sum() * self._outcomes.sound_channels
        return with_slopes if effects <= MAX_ITEM_EFFECTS else intercept

    def _estimable(self, wanted: np.ndarray) -> np.ndarray:
        """The wanted fixed effects, less each that is a linear combination of those before it, simplest first.

        This is a Cholesky factorisation of XᵀX that skips a column when nothing of it is left.
        """
        counts, matrix = self._tally.counts, self._regression.matrix
        rows = Rows(counts.listener, counts.item, counts.condition, np.zeros_like(counts.condition))
        layout = LinearModel(rows, matrix, np.ones((1, matrix.shape[1])), self._features, np.zeros(0, dtype=int))
        products = layout.fixed_products(counts.times)
        is_interaction_with_feature = np.arange(len(wanted)) > 0
        complexity = self._regression.order + is_interaction_with_feature[:, None]
        kept = np.zeros(wanted.size, dtype=bool)
        factor = np.zeros((wanted.size, wanted.size))
        for place, effect in enumerate(np.argsort(complexity.ravel(), kind="stable")):
            remainder = products[effect] - factor[:place, effect] @ factor[:place]
            if wanted.flat[effect] and remainder[effect] > 1e-9 * (products[effect, effect] + 1e-9):
                kept[effect] = True
                factor[place] = remainder / np.sqrt(remainder[effect])
        return kept.reshape(wanted.shape)


class _WeightPriors:
    """The SDs between listeners and between items are estimated, and the main weights' priors have heavy tails."""

    def __init__(
        self, fixed: np.ndarray, by_listener: np.ndarray, by_item: np.ndarray, regression: Regression, columns: Columns
    ) -> None:
        self._by_listener, self._by_item = by_listener, by_item
        self._order, self._spread = regression.order[columns.base], regression.spread[columns.base]
        self._channel, self._is_bias = columns.channel, (self._order == 0) & ~columns.is_spacing
        # Each category has a region of the cues' space, so with categories large interactions are usual too.
        has_categories = self._is_bias.sum() > 1
        self._has_heavy_tails = ((self._order == 1) | (self._order == 2) & has_categories) & (fixed[0] > 0)
        listener = np.where(by_listener, LISTENER_SPREAD.base**2, 0)
        self.variances = PriorVariances(fixed, listener, np.full(by_item.sum(), ITEM_SPREAD.base**2))

    def update(self, posterior: Posterior) -> None:
        strength = self.strength = np.abs(posterior.fixed_mean[0])
        # The same shift of a category boundary takes a larger change of the intercept where the cues are steep.
        steepness = np.sqrt(np.bincount(self._channel, np.where(self._order == 1, strength**2, 0)))
        strength[self._is_bias] = steepness[self._channel[self._is_bias]] / 3

        columns = self._by_listener
        listener = self.variances.listener.copy()
        listener[columns] = _revised_variance(
            listener[columns],
            posterior.deviation_mean[:, columns],
            posterior.deviation_variance[:, columns],
            LISTENER_SPREAD,
            strength[columns],
        )
        item = _revised_variance(
            self.variances.item, posterior.item_mean, posterior.item_variance, ITEM_SPREAD, strength[self._by_item]
        )
        # A Cauchy prior is a normal one with the variance (scale² + coefficient²) / 2 (Gelman and others, 2008).
        fixed = self.variances.fixed.copy()
        heavy = self._has_heavy_tails
        scale = main_scale(len(posterior.listener_mean)) / self._spread[heavy]
        fixed[0, heavy] = (scale**2 + posterior.fixed_mean[0, heavy] ** 2) / 2
        self.variances = PriorVariances(fixed, listener, item)


def _revised_variance(
    variance: np.ndarray, means: np.ndarray, variances: np.ndarray, prior: SpreadPrior, strength: np.ndarray
) -> np.ndarray:
    """One step towards the most probable log σ, from the effects' posterior `means` and `variances`.

    With the fixed effects integrated out, as in REML, the slope of the log posterior by log σ is

        Σ mean² / σ² − γ + shape · (1 − σ / prior mean),    where γ = Σ (1 − variance / σ²)  (MacKay, 1992).

    It is 0 at this rule's fixed point. The prior keeps σ off 0, as in Chung and others (2013).
    """
    prior_mean = prior.mean(strength)
    learned = np.maximum(1 - variances / variance, 0).sum(axis=0)
    return np.asarray(
        ((means**2).sum(axis=0) + prior.shape * variance) / (learned + prior.shape * np.sqrt(variance) / prior_mean)
    )


def _effective_count(posterior_variance: np.ndarray, prior_variance: np.ndarray) -> np.ndarray:
    """How many effects' worth of information there is about their variance: the sum of their squared reliabilities."""
    return np.asarray(((1 - posterior_variance / prior_variance) ** 2).sum(axis=0))


def _log_sd_error(reliabilities: np.ndarray) -> np.ndarray:
    """The standard error of log σ, 1 / √(2 Σ λ² + 1), from the units' reliabilities λ along the first axis."""
    return np.asarray((2 * (reliabilities**2).sum(axis=0) + 1) ** -0.5)

"""The model behind the probabilities, and behind what the next listener starts from.

It has the flexible columns of `basis.py`, so a continuum may level off or peak. The population, each group and each
listener have a coefficient for every column. There are many, so each is drawn towards 0 by a normal prior whose
variance is learned from the effects of its kind.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lingual_al.cues.answers import Tally
from lingual_al.cues.basis import Basis, EffectKind
from lingual_al.cues.columns import Columns
from lingual_al.cues.design import Design
from lingual_al.cues.hierarchy import Hierarchy
from lingual_al.cues.linear import Posterior, PriorVariances
from lingual_al.cues.outcomes import Outcomes, outcomes_of

ITEM_SD = 0.4  # the usual SD of items' biases, in log-odds
_TOLERANCE = 0.015  # log-odds, which is under 0.004 in probability
_ITEM_SLOPE_SD = 0.1
_MOST_ITEM_SLOPES = 200  # with categories; more are slow, and change no probability visibly
_ITEM_TRUST = 2  # what those two are worth, in items
_WEAK_CUE = 0.25  # even a cue with no main effect may interact like one of this size
_STEEPNESS_SPREAD = 0.2  # listeners are expected to differ by this share of a strong cue's coefficient


@dataclass(frozen=True)
class ExpectedSizes:
    """Each tuple is by `EffectKind`. Forces are counted in observations.

    Each effect has its own variance, drawn towards its pool's with the force `tie`. A pool's variance is drawn towards
    `sd` squared with the force `trust`. Kinds that have the same number in `pool` share one.
    """

    sd: tuple[float, ...]
    trust: tuple[float, ...]
    tie: tuple[float, ...]
    pool: tuple[int, ...] = (0, 1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Shrinkage:
    population: ExpectedSizes
    listeners: ExpectedSizes
    room: int  # for columns, with categories or ratings


# Listeners' own interactions are held firmly small. Left free, they explain the coin-toss of single answers in a large
# design, and every coefficient grows to match.
FOR_REPORTING = Shrinkage(  # weak, so that the intervals hold
    population=ExpectedSizes(sd=(1.5, 1.5, 0.3, 0.5, 0.12, 3), trust=(20, 20, 1, 6, 1, 2), tie=(2, 2, 3, 2, 4, 2)),
    listeners=ExpectedSizes(
        sd=(0.45, 0.32, 0.05, 0.05, 0.02, 0.8), trust=(1.5, 1.5, 30, 30, 30, 1.5), tie=(2, 2, 4, 4, 8, 2)
    ),
    room=176,
)
FOR_PREDICTING = Shrinkage(  # strong, which gives the next listener the closest start
    population=ExpectedSizes(
        sd=(1, 0.7, 0.2, 0.15, 0.08, 3), trust=(2, 2, 2, 2, 2, 2), tie=(10, 10, 10, 10, 10, 2), pool=(0, 1, 2, 2, 2, 5)
    ),
    listeners=ExpectedSizes(
        sd=(0.42, 0.33, 0.04, 0.03, 0.015, 0.8),
        trust=(1, 1, 30, 30, 30, 2),
        tie=(16, 16, 16, 16, 16, 4),
        pool=(0, 0, 2, 3, 4, 5),
    ),
    room=80,  # a trial must stay quick
)
BETWEEN_GROUPS = ExpectedSizes(sd=(0.6, 0.5, 0.1, 0.2, 0.05, 0.5), trust=(20, 20, 2, 4, 2, 2), tie=(2, 2, 2, 2, 2, 2))


class Effects(NamedTuple):
    """A model's columns, described as `Basis` describes its own. Each channel has blocks of its own."""

    block: np.ndarray
    involves: np.ndarray
    order: np.ndarray
    kind: np.ndarray
    size: np.ndarray


def curve_columns(design: Design, outcomes: Outcomes, shrinkage: Shrinkage) -> Columns:
    """With several channels, the finer kinds of effects are left out unless there is room for them."""
    kind = design.basis.kind
    kept = (kind <= EffectKind.MAIN) | (len(outcomes.contrasts) == 1)
    for finer in (EffectKind.PAIR, EffectKind.BEND, EffectKind.HIGHER):
        with_these = kept | (kind == finer)
        if with_these.sum() * outcomes.sound_channels > shrinkage.room:
            break
        kept = with_these
    return outcomes.columns(design.basis.matrix, np.flatnonzero(kept))


def curve_effects(basis: Basis, columns: Columns) -> Effects:
    base = columns.base
    _, block = np.unique(columns.channel * len(basis.block) + basis.block[base], return_inverse=True)
    kind = columns.spread_over(basis.kind, spacing=EffectKind.SPACING)
    return Effects(block, basis.involves[base], basis.order[base], kind, basis.size[base])


class CurveModel:
    """The fitted model. A listener's features are 1 and, if there are several groups, an indicator of each.

    `between_groups` and `between_listeners` are variances by column, and `between_items` by each of `item_columns`.
    """

    def __init__(
        self,
        design: Design,
        tally: Tally,
        shrinkage: Shrinkage,
        *,
        lapses: bool,
        item_slopes: tuple[int, ...] = (),
    ) -> None:
        """`item_slopes` are the factors in which items may differ."""
        self.outcomes = outcomes_of(tally.scale, lapses=lapses)
        self.columns = curve_columns(design, self.outcomes, shrinkage)
        effects = self._effects = curve_effects(design.basis, self.columns)
        self._groups = len(tally.groups) if len(tally.groups) > 1 else 0
        self._features = np.column_stack([np.ones(len(tally.listeners)), tally.membership[:, : self._groups]])
        self.item_columns = np.zeros(0, dtype=int)
        if tally.items_answered > 1:
            slopes = (effects.kind == EffectKind.MAIN) & effects.involves[:, list(item_slopes)].any(axis=1)
            if tally.items_answered * slopes.sum() > _MOST_ITEM_SLOPES and tally.scale.has_categories:
                slopes[:] = False
            self.item_columns = np.flatnonzero((effects.kind == EffectKind.BIAS) | slopes)

        priors = _CurvePriors(effects, shrinkage, self._groups, self.item_columns)
        self._hierarchy = Hierarchy(
            tally.counts, self.outcomes, self.columns, self._features, self.item_columns, priors, _TOLERANCE
        )
        self.posterior = self._hierarchy.posterior
        self.between_groups = priors.groups.value
        self.between_listeners, self.between_items = priors.variances.listener, priors.variances.item

    def features_of(self, group_mix: np.ndarray) -> np.ndarray:
        """The features of a weighted sum of the groups."""
        return np.append(group_mix.sum(), group_mix[: self._groups])

    def item_covariance_by_condition(self) -> np.ndarray:
        """That of the channels between items."""
        by_column = np.zeros(len(self.columns))
        by_column[self.item_columns] = self.between_items
        return self.columns.independent_covariance(by_column)

    def each_listener(self) -> Posterior:
        """The posterior for listeners' own probabilities, in which they may differ much in a cue."""
        centres = self._features @ self.posterior.fixed_mean
        odd = self.between_listeners + np.where(self._effects.kind == EffectKind.MAIN, 0.5 + 2 * centres**2, 0)
        return self._hierarchy.with_odd_listeners(self.between_listeners, odd)


class _CurvePriors:
    def __init__(self, effects: Effects, shrinkage: Shrinkage, groups: int, item_columns: np.ndarray) -> None:
        self._effects, self._group_count = effects, groups
        self.population = _PooledVariances(effects, shrinkage.population)
        self.groups = _PooledVariances(effects, BETWEEN_GROUPS)
        self.listeners = _PooledVariances(effects, shrinkage.listeners)
        self._usual_items = np.where(effects.kind[item_columns] == EffectKind.BIAS, ITEM_SD, _ITEM_SLOPE_SD) ** 2
        self._collect(self._usual_items)

    def update(self, posterior: Posterior) -> None:
        mean, variance = posterior.fixed_mean, posterior.fixed_variance
        self.population.update(mean[:1], variance[:1], self._heredity(mean[0]))
        if self._group_count:
            self.groups.update(mean[1:], variance[1:])
        self.listeners.update(posterior.deviation_mean, posterior.deviation_variance, self._steepness(mean[0]))

        learned = (1 - posterior.item_variance / self.variances.item).sum(axis=0)
        squares = (posterior.item_mean**2).sum(axis=0)
        self._collect((squares + _ITEM_TRUST * self._usual_items) / (learned + _ITEM_TRUST))

    def _collect(self, items: np.ndarray) -> None:
        fixed = np.array([self.population.value] + [self.groups.value] * self._group_count)
        self.variances = PriorVariances(fixed, self.listeners.value, items)

    def _heredity(self, mean: np.ndarray) -> np.ndarray:
        """Strong cues are expected to bend and to interact more: by the geometric mean of their squared sizes."""
        effects = self._effects
        channels = np.count_nonzero(effects.kind == EffectKind.BIAS)
        squared_sizes = np.where(effects.order == 1, mean**2, 0) @ effects.involves / channels + _WEAK_CUE**2
        geometric_mean = np.exp(effects.involves @ np.log(squared_sizes) / np.maximum(effects.order, 1))
        return np.where(effects.kind > EffectKind.MAIN, geometric_mean, 1)

    def _steepness(self, mean: np.ndarray) -> np.ndarray:
        """Listeners are expected to differ more in a steep cue."""
        in_proportion = (_STEEPNESS_SPREAD * mean) ** 2 / self.listeners.usual
        return np.where(self._effects.kind == EffectKind.MAIN, np.maximum(in_proportion, 1), 1)


class _PooledVariances:
    """Prior variances by column, in `value`."""

    def __init__(self, effects: Effects, expected: ExpectedSizes) -> None:
        self._block = effects.block
        _, first_columns = np.unique(effects.block, return_index=True)
        block_kind = effects.kind[first_columns]
        self._pool = np.take(expected.pool, block_kind)
        self._trust = np.take(expected.trust, block_kind)
        self._tie = np.take(expected.tie, block_kind)
        self.usual = (np.take(expected.sd, effects.kind) * effects.size) ** 2
        self.value = self.usual

    def update(self, mean: np.ndarray, variance: np.ndarray, scale: np.ndarray | float = 1.0) -> None:
        """MacKay's (1992) rule, σ² = Σ mean² / γ with γ = Σ (1 − variance / σ²), with the forces as added observations.

        `mean` and `variance` are the posterior's, shaped (draws, columns). In units of `scale` times the usual:

            a pool's variance   = (Σ say · squares + trust) / (Σ say · γ + trust),    say = tie / (tie + γ)
            an effect's variance = (squares + tie · its pool's variance) / (γ + tie)

        `say` keeps any one effect from speaking for its whole pool.
        """
        usual = self.usual * scale
        squares = np.bincount(self._block, (mean**2).sum(axis=0) / usual)
        learned = np.bincount(self._block, np.maximum(1 - variance / self.value, 0).sum(axis=0))
        say = self._tie / (self._tie + learned)
        pool_squares = np.bincount(self._pool, say * squares)[self._pool]
        pool_learned = np.bincount(self._pool, say * learned)[self._pool]
        of_pool = (pool_squares + self._trust) / (pool_learned + self._trust)
        of_effect = (squares + self._tie * of_pool) / (learned + self._tie)
        self.value = of_effect[self._block] * usual

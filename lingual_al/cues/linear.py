"""The exact posterior of a linear mixed model with crossed listeners and items.

A site (see `outcomes/base.py`) of listener l and item i, whose row of columns is x, has the log-odds

    η = x · c_l + x[item columns] · v_i,    c_l = Bᵀ z_l + u_l.

z_l holds the listener's features (1, their group, their covariates), and B the fixed effects, shaped (features,
columns). Every entry of B, u_l and v_i has an independent normal prior with mean 0. A variance of 0 leaves it out.

Each site is exp(shift · η − precision · η² / 2). Summed over one listener's sites:

    K_l = Σ precision · x xᵀ,    k_l = Σ shift · x,    M_l = Σ precision · x (x[item columns] at item i)ᵀ.

Given B and v, the listeners are independent. With D the prior covariance of u_l:

    A_l = (K_l + D⁻¹)⁻¹,    F_l = I − A_l K_l,    c_l ~ N(A_l k_l + F_l Bᵀ z_l − A_l M_l v,  A_l).

Integrating them out leaves one system for (B, v), the Schur complement in Henderson's mixed model equations.
It is solved by blocks, first for v given B: see `item_system.py`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lingual_al.cues.item_system import ItemsGivenFixed, blocks_of_product, posterior_covariance
from lingual_al.cues.outcomes.base import Belief, Rows
from lingual_al.errors import UserError

_MAX_NUMBERS = 60_000_000  # in one array


class PriorVariances(NamedTuple):
    fixed: np.ndarray  # (features, columns)
    listener: np.ndarray  # (columns), or (listeners, columns) if they differ between listeners
    item: np.ndarray  # (item columns)


@dataclass(frozen=True)
class Posterior:
    fixed_mean: np.ndarray  # B: (features, columns)
    fixed_covariance: np.ndarray  # (features, columns, features, columns)
    fixed_with_items: np.ndarray  # the covariance of B and v: (features, columns, items, item columns)
    item_mean: np.ndarray  # v: (items, item columns)
    item_covariance: np.ndarray  # (items, item columns, item columns)
    item_covariance_given_fixed: np.ndarray  # if B were known
    listener_mean: np.ndarray  # c: (listeners, columns)
    listener_covariance: np.ndarray  # (listeners, columns, columns)
    deviation_mean: np.ndarray  # u: (listeners, columns)
    deviation_variance: np.ndarray
    deviation_covariance_given_fixed: np.ndarray
    at_sites: Belief  # about each η

    @property
    def item_variance(self) -> np.ndarray:
        return np.asarray(np.einsum("idd->id", self.item_covariance))

    @property
    def fixed_variance(self) -> np.ndarray:
        return np.asarray(np.einsum("fdfd->fd", self.fixed_covariance))

    def combined(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of Bᵀ z: the coefficients of a typical listener with these features."""
        by_feature = np.tensordot(features, self.fixed_covariance, axes=(0, 0))
        return features @ self.fixed_mean, np.tensordot(features, by_feature, axes=(0, 1))


class _Eliminated(NamedTuple):
    """What is needed to put the listeners back, once B and v are known. The first axis is the listener."""

    covariance: np.ndarray  # A
    start: np.ndarray  # A k
    follows_fixed: np.ndarray  # F
    fixed_precision: np.ndarray  # Σ z zᵀ ⊗ K F: that of B given v, without its prior
    fixed_shift: np.ndarray  # Σ z ⊗ Fᵀ k


class _Shared(NamedTuple):
    """The posterior of B and v, each flattened."""

    fixed_mean: np.ndarray
    fixed_covariance: np.ndarray
    fixed_with_items: np.ndarray
    item_mean: np.ndarray
    item_blocks: np.ndarray
    item_blocks_given_fixed: np.ndarray


class _Yields(NamedTuple):
    """How listeners' coefficients give way to the items'. Each is shaped (listeners, columns, size of v)."""

    plain: np.ndarray  # A M
    times_covariance: np.ndarray  # A M · Var(v)
    given_fixed: np.ndarray  # A M · Var(v | B)


class LinearModel:
    """The layout of a study's answers. `solve` can be called again and again with other sites and variances."""

    def __init__(
        self, rows: Rows, matrix: np.ndarray, contrasts: np.ndarray, features: np.ndarray, item_columns: np.ndarray
    ) -> None:
        """A site's x is its condition's row of `matrix` times its contrast's row of `contrasts`, column by column.

        `features` is shaped (listeners, features).
        """
        self._features = features
        self._feature_pairs = (features[:, :, None] * features[:, None, :]).reshape(-1, features.shape[1] ** 2)
        self._item_columns = item_columns
        self._listeners, self._columns = len(features), matrix.shape[1]
        self._fixed_size = features.shape[1] * self._columns
        self._items = int(rows.item.max()) + 1 if len(item_columns) else 0
        self._item_size = self._items * len(item_columns)

        # Each listener gets a padded table of their distinct x, so that all are solved in one batch.
        shape = (max(self._listeners, 1), len(matrix), len(contrasts))
        keys = np.ravel_multi_index((rows.listener, rows.condition, rows.contrast), shape)
        distinct_keys, which = np.unique(keys, return_inverse=True)
        listener, condition, contrast = np.unravel_index(distinct_keys, shape)
        place = np.arange(len(listener)) - np.searchsorted(listener, listener)
        height = int(place.max(initial=0)) + 1
        largest = max(self._listeners * max(height, self._item_size, self._columns), len(keys) * bool(self._item_size))
        if largest * self._columns > _MAX_NUMBERS:
            raise UserError(
                f"{self._listeners:,} listeners with this many conditions and items are too many to fit at once. "
                "Analyse fewer listeners or factors."
            )
        self._table = np.zeros((self._listeners, height, self._columns))
        self._table[listener, place] = matrix[condition] * contrasts[contrast]
        self._table_row = (listener * height + place)[which]

        if self._item_size:
            self._answer_columns = self._table.reshape(-1, self._columns)[self._table_row]
            self._at_item = self._place_at_items(rows)
            self._sum_by_item = self._at_item.T

    def _place_at_items(self, rows: Rows) -> csr_array:
        """A sparse matrix with x[item columns] in each site's row, at the place of its (listener, item)."""
        width = len(self._item_columns)
        answers = np.flatnonzero(rows.item >= 0)
        first_places = (rows.listener[answers] * self._items + rows.item[answers]) * width
        places = first_places[:, None] + np.arange(width)
        values = self._answer_columns[answers][:, self._item_columns]
        shape = (len(rows.item), self._listeners * self._item_size)
        at_item = csr_array((values.ravel(), (np.repeat(answers, width), places.ravel())), shape=shape)
        at_item.eliminate_zeros()
        return at_item

    def solve(self, precision: np.ndarray, shift: np.ndarray, prior: PriorVariances) -> Posterior:
        """`precision` and `shift` are by site."""
        listeners = self._eliminate_listeners(precision, shift, prior.listener)
        if self._item_size:
            shared, yields = self._solve_with_items(precision, shift, prior, listeners)
        else:
            covariance = posterior_covariance(listeners.fixed_precision, prior.fixed.ravel())
            nothing = np.zeros((0, len(self._item_columns), len(self._item_columns)))
            shared = _Shared(covariance @ listeners.fixed_shift, covariance, nothing, nothing, nothing, nothing)

        fixed_shape, item_shape = prior.fixed.shape, (self._items, len(self._item_columns))
        fixed_mean = shared.fixed_mean.reshape(fixed_shape)
        fixed_covariance = shared.fixed_covariance.reshape(fixed_shape + fixed_shape)

        # The moments of each listener's centre, Bᵀ z.
        centre = self._features @ fixed_mean
        centre_covariance = self._feature_pairs @ fixed_covariance.transpose(0, 2, 1, 3).reshape(-1, self._columns**2)
        centre_covariance = centre_covariance.reshape(listeners.covariance.shape)

        # The moments of c, first as if there were no items.
        follows = listeners.follows_fixed
        listener_mean = listeners.start + (follows @ centre[:, :, None])[:, :, 0]
        with_centre = follows @ centre_covariance
        if self._item_size:
            centre_with_items = self._features @ shared.fixed_with_items.reshape(fixed_shape[0], -1)
            centre_with_items = centre_with_items.reshape(yields.plain.shape)
            listener_mean -= yields.plain @ shared.item_mean
            with_centre -= yields.plain @ centre_with_items.mT
            with_items = follows @ centre_with_items - yields.times_covariance
            listener_covariance = listeners.covariance + with_centre @ follows.mT - with_items @ yields.plain.mT

            listeners_given_fixed = listeners.covariance + yields.given_fixed @ yields.plain.mT
            given_fixed = self._variance_from_listeners(listeners_given_fixed)
            given_fixed += self._variance_from_items(-yields.given_fixed, shared.item_blocks_given_fixed)
            in_all = self._variance_from_listeners(listener_covariance)
            in_all += self._variance_from_items(with_items, shared.item_blocks)
            item_effects = self._at_item @ np.tile(shared.item_mean, self._listeners)
        else:
            listener_covariance = listeners.covariance + with_centre @ follows.mT
            listeners_given_fixed = listeners.covariance
            given_fixed = self._variance_from_listeners(listeners_given_fixed)
            in_all = self._variance_from_listeners(listener_covariance)
            item_effects = 0.0

        site_mean = (self._table @ listener_mean[:, :, None]).ravel()[self._table_row] + item_effects
        return Posterior(
            fixed_mean=fixed_mean,
            fixed_covariance=fixed_covariance,
            fixed_with_items=shared.fixed_with_items.reshape(fixed_shape + item_shape),
            item_mean=shared.item_mean.reshape(item_shape),
            item_covariance=shared.item_blocks,
            item_covariance_given_fixed=shared.item_blocks_given_fixed,
            deviation_covariance_given_fixed=listeners_given_fixed,
            listener_mean=listener_mean,
            listener_covariance=listener_covariance,
            deviation_mean=listener_mean - centre,
            deviation_variance=np.einsum("ldd->ld", listener_covariance - 2 * with_centre + centre_covariance),
            at_sites=Belief(site_mean, given_fixed, in_all - given_fixed),
        )

    def fixed_products(self, count: np.ndarray) -> np.ndarray:
        """XᵀX for the fixed effects' design matrix X, whose row for a site is z ⊗ x."""
        return self._over_features(self._listener_products(count))

    def _eliminate_listeners(self, precision: np.ndarray, shift: np.ndarray, listener_prior: np.ndarray) -> _Eliminated:
        own_precision = self._listener_products(precision)  # K
        own_shift = self._table.mT @ self._sum_by_table_row(shift)  # k
        covariance = posterior_covariance(own_precision, listener_prior)
        follows = np.eye(self._columns) - covariance @ own_precision
        return _Eliminated(
            covariance,
            start=(covariance @ own_shift)[:, :, 0],
            follows_fixed=follows,
            fixed_precision=self._over_features(own_precision @ follows),
            fixed_shift=(self._features.T @ (follows.mT @ own_shift)[:, :, 0]).ravel(),
        )

    def _solve_with_items(
        self, precision: np.ndarray, shift: np.ndarray, prior: PriorVariances, listeners: _Eliminated
    ) -> tuple[_Shared, _Yields]:
        """The precision of B with v is Σ z ⊗ Fᵀ M, and the shift of v is the items' own less Σ Mᵀ A k."""
        width, size = len(self._item_columns), self._item_size
        by_item = self._sum_by_item @ (precision[:, None] * self._answer_columns)
        with_items = np.ascontiguousarray(by_item.reshape(self._listeners, size, self._columns).mT)  # M
        yields = listeners.covariance @ with_items
        precision_across = self._features.T @ (listeners.follows_fixed.mT @ with_items).reshape(self._listeners, -1)
        precision_across = precision_across.reshape(self._fixed_size, size)
        item_shift = (self._sum_by_item @ shift).reshape(self._listeners, size).sum(axis=0)
        item_shift -= listeners.start.ravel() @ with_items.reshape(-1, size)

        own_precision = with_items[:, self._item_columns].sum(axis=0).T.reshape(self._items, width, width)
        varies = np.broadcast_to(prior.listener > 0, listeners.start.shape)  # A is 0 in the other columns
        given_fixed = ItemsGivenFixed(own_precision, prior.item, with_items[varies], yields[varies])
        items_follow = given_fixed.times(precision_across)  # how far v's mean falls as each entry of B rises
        fixed_precision = listeners.fixed_precision - items_follow @ precision_across.T
        fixed_covariance = posterior_covariance(fixed_precision, prior.fixed.ravel())
        fixed_with_items = -fixed_covariance @ items_follow
        fixed_mean = fixed_covariance @ listeners.fixed_shift + fixed_with_items @ item_shift
        shared = _Shared(
            fixed_mean,
            fixed_covariance,
            fixed_with_items,
            item_mean=given_fixed.times(item_shift[None])[0] - fixed_mean @ items_follow,
            item_blocks=given_fixed.blocks - blocks_of_product(items_follow, fixed_with_items, width),
            item_blocks_given_fixed=given_fixed.blocks,
        )
        yields_given_fixed, yields_in_all = np.zeros((2, *yields.shape))
        yields_given_fixed[varies] = given_fixed.with_yields
        yields_in_all[varies] = given_fixed.with_yields - (yields[varies] @ items_follow.T) @ fixed_with_items
        return shared, _Yields(yields, yields_in_all, yields_given_fixed)

    def _sum_by_table_row(self, values: np.ndarray) -> np.ndarray:
        listeners, rows, _ = self._table.shape
        return np.bincount(self._table_row, values, listeners * rows).reshape(listeners, rows, 1)

    def _listener_products(self, weights: np.ndarray) -> np.ndarray:
        """Σ weight · x xᵀ over each listener's answers."""
        return np.asarray(self._table.mT @ (self._table * self._sum_by_table_row(weights)))

    def _over_features(self, by_listener: np.ndarray) -> np.ndarray:
        """Σ z zᵀ ⊗ matrix, over the listeners."""
        features, columns = self._features.shape[1], self._columns
        sums = self._feature_pairs.T @ by_listener.reshape(self._listeners, columns**2)
        blocks = sums.reshape(features, features, columns, columns)
        return blocks.transpose(0, 2, 1, 3).reshape(self._fixed_size, self._fixed_size)

    def _variance_from_listeners(self, covariance: np.ndarray) -> np.ndarray:
        """xᵀ Var(c) x for each answer."""
        return np.asarray(np.einsum("lrd,lrd->lr", self._table @ covariance, self._table).ravel()[self._table_row])

    def _variance_from_items(self, listeners_with_items: np.ndarray, item_blocks: np.ndarray) -> np.ndarray:
        """2 xᵀ Cov(c, v) x[item columns] + x[item columns]ᵀ Var(v) x[item columns] for each answer."""
        both = 2 * listeners_with_items
        both[:, self._item_columns] += item_blocks.reshape(self._item_size, -1).T
        by_answer = self._at_item @ both.mT.reshape(-1, self._columns)
        return np.asarray(np.einsum("ad,ad->a", by_answer, self._answer_columns))

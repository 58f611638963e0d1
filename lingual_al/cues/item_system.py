"""The items' part of the linear model in `linear.py`, whose notation this shares.

Once the listeners are integrated out, and if the fixed effects were known, the items' effects v have the covariance

    G = (E − Mᵀ Y)⁻¹,    Y = A M.

E has one small block for each item, with its prior. M and Y have a row for each coefficient in which a listener may
differ. Where a few listeners answer many items, as raters do, Woodbury's identity avoids the cube of the items' number:

    Y G = (I − Y E⁻¹ Mᵀ)⁻¹ Y E⁻¹,    G = E⁻¹ + E⁻¹ Mᵀ · Y G.
"""

import numpy as np

from lingual_al.cues.matrices import inverse

_WOODBURY_PAYS = 1.5  # items' effects for each row of Y; its inverse is not symmetric, and so is slower for its size


class ItemsGivenFixed:
    """G, as far as it is needed: `blocks` are those on its diagonal, and `with_yields` is Y G."""

    def __init__(
        self, own_precision: np.ndarray, prior: np.ndarray, with_items: np.ndarray, yields: np.ndarray
    ) -> None:
        """`own_precision` is E without the prior, shaped (items, item columns, item columns)."""
        items, width, _ = own_precision.shape
        self._whole: np.ndarray | None = None
        if items * width <= _WOODBURY_PAYS * len(yields):
            precision = -with_items.T @ yields
            diagonal_blocks(precision, width)[...] += own_precision
            self._whole = posterior_covariance(precision, np.tile(prior, items))
            self.blocks = diagonal_blocks(self._whole, width).copy()
            self.with_yields = yields @ self._whole
            return
        self._own = posterior_covariance(own_precision, prior)  # E⁻¹
        self._scaled = self._times_own(with_items)  # M E⁻¹
        self.with_yields = np.linalg.inv(np.eye(len(yields)) - yields @ self._scaled.T) @ self._times_own(yields)
        self.blocks = self._own + blocks_of_product(self._scaled, self.with_yields, width)

    def times(self, rows: np.ndarray) -> np.ndarray:
        """rows · G."""
        if self._whole is not None:
            return np.asarray(rows @ self._whole)
        return np.asarray(self._times_own(rows) + (rows @ self._scaled.T) @ self.with_yields)

    def _times_own(self, rows: np.ndarray) -> np.ndarray:
        by_item = rows.reshape(len(rows), *self._own.shape[:2]).swapaxes(0, 1)
        return np.asarray((by_item @ self._own).swapaxes(0, 1).reshape(rows.shape))


def diagonal_blocks(matrix: np.ndarray, width: int) -> np.ndarray:
    """A view of each item's own block, shaped (items, item columns, item columns)."""
    items = len(matrix) // width
    return np.asarray(np.einsum("ijik->ijk", matrix.reshape(items, width, items, width)))


def blocks_of_product(left: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    """The diagonal blocks of leftᵀ · right, without the rest."""
    shape = (len(left), left.shape[1] // width, width)
    return np.asarray(left.reshape(shape).transpose(1, 2, 0) @ right.reshape(shape).swapaxes(0, 1))


def posterior_covariance(precision: np.ndarray, prior_variance: np.ndarray) -> np.ndarray:
    """(precision + D⁻¹)⁻¹ for a diagonal D, as S (I + S · precision · S)⁻¹ S with S = √D, so that D may hold zeros."""
    prior_sd = np.sqrt(prior_variance)
    scale = prior_sd[..., :, None] * prior_sd[..., None, :]
    return np.asarray(inverse(precision * scale + np.eye(precision.shape[-1])) * scale)

"""Linear algebra that several models share."""

from functools import cache

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri
from threadpoolctl import ThreadpoolController

_SMALL = 16  # rows; up to this, numpy's own loop over the matrices is the faster


def inverse(matrices: np.ndarray) -> np.ndarray:
    """Of positive definite matrices along the last two axes. Cholesky's method takes a third of the usual time."""
    size = matrices.shape[-1]
    if size <= _SMALL:
        return np.linalg.inv(matrices)
    inverses = np.empty(matrices.shape)
    # scipy and numpy each have their own threads. If both sets are awake, they hold each other up for milliseconds.
    with _thread_pools().limit(limits=1, user_api="blas"):
        for matrix, result in zip(matrices.reshape(-1, size, size), inverses.reshape(-1, size, size), strict=True):
            root, failed = dpotrf(matrix.T, lower=True)  # transposed, it is in the order that LAPACK stores
            if failed:  # rounding has left it not quite positive definite
                result[...] = np.linalg.inv(matrix)
                continue
            triangle, _ = dpotri(root, lower=True, overwrite_c=True)
            np.add(triangle, triangle.T, out=result)
            np.fill_diagonal(result, triangle.diagonal())
    return inverses


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def diagonals(matrices: np.ndarray) -> np.ndarray:
    return matrices.diagonal(axis1=-2, axis2=-1)


def as_diagonal(values: np.ndarray) -> np.ndarray:
    """A diagonal matrix for each row of values."""
    return np.asarray(values[..., None] * np.eye(values.shape[-1]))

"""Flexible curves through a design's conditions, for its probabilities. The cue weights use `terms.py`.

A listener's log-odds are `matrix @ coefficients`. Each factor's contrasts are uncorrelated over its levels and
have a variance of 1, so the size of a coefficient means the same in any design.

An unordered factor contributes Helmert contrasts. An ordered one contributes a straight line along its positions
(degree 1) and then cosines of rising frequency (its bends, of degree 2 and up). Interactions are products of these.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations_with_replacement, count

import numpy as np

from lingual_al.cues.terms import Term

MAX_DEGREE = 8  # of the curve along an ordered factor
_ROOM = 64  # columns; interactions are added, simplest first, while they fit
_ROOM_FOR_PAIRS = 192

EffectDegrees = Counter[int]  # the degree of each factor in one effect; empty for the bias


class EffectKind(IntEnum):
    """Effects that are expected to be of like size."""

    BIAS = 0
    MAIN = 1
    BEND = 2  # an ordered factor's departure from its straight line
    PAIR = 3
    HIGHER = 4
    SPACING = 5  # of a rating scale's points; no column of a basis has this kind


class Basis:
    """`matrix` is shaped (conditions, columns). The other arrays describe each column.

    block: the number of its effect, which has several columns if an unordered factor has over two levels.
    involves: whether it depends on each factor, shaped (columns, factors).
    order: how many factors it depends on.
    bends: how many of those it follows along a curve.
    size: how large it is expected to be, compared with others of its `kind`.
    """

    def __init__(self, codes: np.ndarray, sizes: Sequence[int], positions: Sequence[np.ndarray | None]) -> None:
        """`positions` has each ordered factor's levels on a scale from 0 to 1, and None for an unordered factor."""
        contrasts = [_contrasts_by_degree(size, scale) for size, scale in zip(sizes, positions, strict=True)]
        blocks = _choose_blocks(contrasts)
        columns = [_block_columns(block, contrasts, codes) for block in blocks]
        widths = [block_columns.shape[1] for block_columns in columns]
        self.matrix = np.hstack(columns)
        self.block = np.repeat(np.arange(len(blocks)), widths)
        self.straight_effects = [tuple(block) for block in blocks if set(block.values()) == {1}]

        degrees = np.array([[block[factor] for factor in range(len(sizes))] for block in blocks])[self.block]
        self.involves = degrees > 0
        self.order = self.involves.sum(axis=1)
        self.bends = (degrees > 1).sum(axis=1)
        self.kind = np.array([_kind(order, bends) for order, bends in zip(self.order, self.bends, strict=True)])

        # Finer wiggles are smaller, and so is each of the many contrasts of a factor with many levels.
        fineness = np.maximum(degrees - 1, 1).prod(axis=1)
        self.size = np.repeat(widths, widths) ** -0.25 / fineness**0.75
        self._contrasts, self._blocks = contrasts, blocks

    def to_weights(self, terms: Sequence[Term]) -> np.ndarray:
        """The matrix that takes coefficients to the intercept and these terms' weights, if no curve bends."""
        matrix = np.zeros((1 + len(terms), len(self.block)))
        matrix[0, 0] = 1
        for row, term in enumerate(terms, start=1):
            changes = np.ones(1)
            for factor, level in zip(term.factors, term.levels, strict=True):
                straight = self._contrasts[factor][0]
                changes = np.kron(changes, straight[level] - straight[0])
            matrix[row, self.block == self._blocks.index(Counter(term.factors))] = changes
        return matrix


def _kind(order: int, bends: int) -> EffectKind:
    if order == 0:
        return EffectKind.BIAS
    if order == 1:
        return EffectKind.BEND if bends else EffectKind.MAIN
    if order == 2 and not bends:
        return EffectKind.PAIR
    return EffectKind.HIGHER


def _contrasts_by_degree(size: int, positions: np.ndarray | None) -> list[np.ndarray]:
    """A factor's contrasts, each shaped (levels, columns). An unordered factor has one degree."""
    if size == 1:
        return []
    if positions is None:
        return [_helmert(size)]
    ranks = (np.arange(size) + 0.5) / size
    # Cosines, unlike polynomials, do not swing widely at the ends of a continuum.
    waves = [np.cos(np.pi * degree * ranks) for degree in range(2, min(size - 1, MAX_DEGREE) + 1)]
    orthonormal, triangle = np.linalg.qr(np.column_stack([np.ones(size), positions, *waves]))
    orthonormal *= np.sign(np.diag(triangle))  # signs that do not depend on the LAPACK build
    straight = (positions - 0.5) / positions.std()  # 0 in the middle of the range, as in `terms.py`
    return [straight[:, None], *(orthonormal[:, [degree]] * math.sqrt(size) for degree in range(2, len(triangle)))]


def _helmert(size: int) -> np.ndarray:
    """Each level after the first against the mean of those before it."""
    contrasts = np.zeros((size, size - 1))
    for level in range(1, size):
        contrasts[:level, level - 1] = -1
        contrasts[level, level - 1] = level
    return np.asarray(contrasts / np.sqrt(np.mean(contrasts**2, axis=0)))


def _choose_blocks(contrasts: list[list[np.ndarray]]) -> list[EffectDegrees]:
    """The bias, every main effect with its bends, and then interactions by their total degree."""
    blocks: list[EffectDegrees] = [Counter()]
    for factor, degrees in enumerate(contrasts):
        blocks += [Counter({factor: degree}) for degree in range(1, len(degrees) + 1)]
    for total_degree in count(2):
        interactions = _interactions(contrasts, total_degree)
        room = _ROOM_FOR_PAIRS if total_degree == 2 else _ROOM
        if not interactions or sum(_width(block, contrasts) for block in blocks + interactions) > room:
            break
        blocks += interactions
    return blocks


def _interactions(contrasts: list[list[np.ndarray]], total_degree: int) -> list[EffectDegrees]:
    blocks = []
    for factors in combinations_with_replacement(range(len(contrasts)), total_degree):
        block = Counter(factors)
        if len(block) > 1 and all(degree <= len(contrasts[factor]) for factor, degree in block.items()):
            blocks.append(block)
    return blocks


def _width(block: EffectDegrees, contrasts: list[list[np.ndarray]]) -> int:
    return math.prod(contrasts[factor][degree - 1].shape[1] for factor, degree in block.items())


def _block_columns(block: EffectDegrees, contrasts: list[list[np.ndarray]], codes: np.ndarray) -> np.ndarray:
    """Every product of one contrast from each of the block's factors."""
    columns = np.ones((len(codes), 1))
    for factor, degree in block.items():
        by_condition = contrasts[factor][degree - 1][codes[:, factor]]
        columns = (columns[:, :, None] * by_condition[:, None, :]).reshape(len(codes), -1)
    return columns

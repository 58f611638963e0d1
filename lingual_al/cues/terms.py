"""The terms of the regression whose coefficients are the cue weights.

Each factor is coded so that it changes by 1 from its first level to its last, and averages 0 over its range:

    an ordered factor:     code = position − ½,  position = (value − first) / (last − first)
    an unordered factor:   code = 1[level is this one] − 1 / levels,  for each level after the first
    a block or a visit:    code = 1[level is this one] − the share of the study's occasions that have this level

A term's column is the product of its factors' codes. So its coefficient is the change in log-odds from the first
level to the last, averaged over the other factors. For a numeric cue, that is the slope times the range.
A pre-test is seldom repeated on a return visit, and the shares keep an occasion that nobody had out of the averages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Term:
    """A reported weight: each of `factors` goes from its first level to its entry in `levels` (both by position)."""

    factors: tuple[int, ...]
    levels: tuple[int, ...]


class Regression:
    """`matrix` is shaped (conditions, 1 + terms): the intercept, then a column for each of `terms`.

    `order` is each column's number of factors, and `spread` the product of its codes' standard deviations.
    """

    def __init__(
        self,
        codes: np.ndarray,
        sizes: Sequence[int],
        positions: Sequence[np.ndarray | None],
        effects: Sequence[tuple[int, ...]],
        occasions: Sequence[int] = (),
    ) -> None:
        """`effects` are the sets of factors that get terms, and `occasions` the blocks' and the visits' positions.

        The other arguments are as for `Basis`.
        """
        # For each factor, the code of every level, by the level that the code leads to.
        self.coding = [factor_coding(size, scale) for size, scale in zip(sizes, positions, strict=True)]
        if occasions:
            for factor, levels in zip(occasions, np.unique(codes[:, list(occasions)], axis=0).T, strict=True):
                self.coding[factor] = {level: code - code[levels].mean() for level, code in self.coding[factor].items()}
        self.terms = [
            Term(factors, levels)
            for factors in effects
            for levels in product(*(self.coding[factor] for factor in factors))
        ]
        self.order = np.array([0] + [len(term.factors) for term in self.terms])
        self.matrix = np.ones((len(codes), len(self.order)))
        self.spread = np.ones(len(self.order))
        for column, term in enumerate(self.terms, start=1):
            for factor, level in zip(term.factors, term.levels, strict=True):
                code = self.coding[factor][level]
                self.matrix[:, column] *= code[codes[:, factor]]
                self.spread[column] *= code.std()

    def row(self, levels: dict[int, int]) -> np.ndarray:
        """The columns where these factors have these levels (both by position), and the others are at their centres."""
        row = np.ones(len(self.order))
        for column, term in enumerate(self.terms, start=1):
            for factor, level in zip(term.factors, term.levels, strict=True):
                row[column] *= self.coding[factor][level][levels[factor]] if factor in levels else 0
        return row

    def separable(self, conditions: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        """For each term, whether these conditions tell it apart from the other terms of its order and below.

        A coefficient can be estimated if it has no part in the null space of the columns over those conditions.
        `among` can leave columns out of account.
        """
        heard = self.matrix[conditions] / self.spread * among
        products = heard.T @ heard
        result = np.zeros(len(self.order), dtype=bool)
        for order in range(1, self.order.max() + 1):
            width = np.count_nonzero(self.order <= order)  # the columns are sorted by order
            strengths, directions = np.linalg.eigh(products[:width, :width])
            part_unseen = (directions[:, strengths < _NEGLIGIBLE] ** 2).sum(axis=1)
            result[self.order == order] = part_unseen[self.order[:width] == order] < _NEGLIGIBLE
        return result[1:]

    def varying_within(self, unit: np.ndarray, condition: np.ndarray) -> np.ndarray:
        """For each column, whether it is a main term that varies within some unit, such as a listener or an item.

        `unit` and `condition` have an entry for each answer.
        """
        main = self.order == 1
        _, first_answers, unit_number = np.unique(unit, return_index=True, return_inverse=True)
        values = self.matrix[:, main]
        result = np.zeros(len(self.order), dtype=bool)
        result[main] = (values[condition] != values[condition[first_answers][unit_number]]).any(axis=0)
        return result


def factor_coding(size: int, positions: np.ndarray | None) -> dict[int, np.ndarray]:
    """A factor's codes by level, under the level that each leads to from the first."""
    if size == 1:
        return {}
    if positions is not None:
        return {size - 1: positions - 0.5}
    return {level: np.eye(size)[level] - 1 / size for level in range(1, size)}

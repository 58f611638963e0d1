"""Conditions sorted into the cells of a figure, and averaged over the factors that it does not show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.joint.curves import standardised_proportions
from lingual_al.cues.reaction_times import ReactionTimes
from lingual_al.cues.results import Summary
from lingual_al.cues.scale import Scale
from lingual_al.workflows.listening.results.arrangement import is_measured, varying_factors


class CellValues(NamedTuple):
    """Each has an entry for every cell, which is NaN where nothing is known."""

    estimate: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    observed: np.ndarray
    answers: np.ndarray

    def on(self, scale: Scale, *, difference: bool = False) -> "CellValues":
        """With ratings in the scale's own numbers."""
        return CellValues._make([*in_own_numbers(scale, np.array(self[:-1]), difference=difference), self.answers])

    def of(self, cells: np.ndarray) -> "CellValues":
        return CellValues(*(values[cells] for values in self))


@dataclass(frozen=True, eq=False)
class FactorSteps:
    """A factor's levels, or the ranges of a measured cue."""

    names: list[str]
    of_cell: np.ndarray  # each cell's position in `names`
    places: np.ndarray  # each cell's value, or else its level's position


class CellGrid:
    """A cell for each combination of some factors' steps that has conditions."""

    def __init__(self, design: Design, ranges: Mapping[str, int]) -> None:
        """For each factor shown, `ranges` says into how many ranges to cut it if it is measured. 0 keeps its values."""
        by_factor = {factor: _steps(design, factor, count) for factor, count in ranges.items()}
        codes = np.column_stack([of_condition for _, of_condition in by_factor.values()])
        cells, cell_of = np.unique(codes, axis=0, return_inverse=True)
        self._cell_of = cell_of.ravel()
        self._sizes = np.bincount(self._cell_of)
        self.averaged_over = [factor for factor in varying_factors(design) if factor not in ranges]
        self.steps = {
            factor: FactorSteps(names, cells[:, column], self._mean(_places(design, factor)))
            for column, (factor, (names, _)) in enumerate(by_factor.items())
        }
        # Cells of one size are stacked, as the columns of a table of conditions, to be worked on together.
        in_order = np.split(np.argsort(self._cell_of, kind="stable"), self._sizes.cumsum()[:-1])
        self._stacks = []
        for size in np.unique(self._sizes[self._sizes > 1]):
            alike = np.flatnonzero(self._sizes == size)
            self._stacks.append((alike, np.column_stack([in_order[cell] for cell in alike])))

    @property
    def pools(self) -> bool:
        """Whether any cell holds several conditions."""
        return bool(self._stacks)

    def split_by(self, factors: list[str]) -> dict[tuple[int, ...], np.ndarray]:
        """The cells that have each combination of these factors' steps, in the order of the first factor shown."""
        found: dict[tuple[int, ...], list[int]] = {}
        for cell in range(len(self._sizes)):
            found.setdefault(tuple(int(self.steps[factor].of_cell[cell]) for factor in factors), []).append(cell)
        return {codes: np.array(cells) for codes, cells in sorted(found.items())}

    def probabilities(
        self, summary: Summary, among: np.ndarray | bool = True, *, difference: bool = False
    ) -> CellValues:
        """A mean of bounds is on the safe side, since the SD of a mean is at most the mean of the SDs.

        An adaptive session hears a cell's conditions unequally often, which the observed proportion allows for.
        The estimates are those of the conditions that `among` marks.
        """
        estimate = summary.estimate
        observed = self._mean(summary.standardised)
        if not difference:
            yes = np.nan_to_num(summary.standardised) * summary.answers
            for cells, stack in self._stacks:
                scored, expected = yes[stack, None], estimate.probability[stack, None]
                observed[cells] = standardised_proportions(scored, summary.answers[stack], expected)[:, 0]
        arrays = (estimate.probability, estimate.lower, estimate.upper)
        means = [self._mean(np.where(among, values, np.nan)) for values in arrays]
        return CellValues._make([*means, observed, np.bincount(self._cell_of, summary.answers)])

    def milliseconds(self, times: ReactionTimes) -> CellValues:
        """Geometric means."""
        typical = self._mean(np.log(times.estimate))
        margin = self._mean(np.log(times.upper / times.estimate))
        means = [1000 * np.exp(values) for values in (typical, typical - margin, typical + margin)]
        return CellValues._make([*means, np.full(len(typical), np.nan), np.bincount(self._cell_of, times.count)])

    def _mean(self, by_condition: np.ndarray) -> np.ndarray:
        """NaN is left out."""
        counts = np.bincount(self._cell_of, np.isfinite(by_condition))
        sums = np.bincount(self._cell_of, np.nan_to_num(by_condition))
        return np.divide(sums, counts, out=np.full(len(counts), np.nan), where=counts > 0)


def in_own_numbers(scale: Scale, estimates: np.ndarray, *, difference: bool = False) -> np.ndarray:
    """Positions from 0 to 1 become ratings, and probabilities stay as they are."""
    if not scale.is_ordered:
        return estimates
    return estimates * (scale.highest - scale.lowest) + (0 if difference else scale.lowest)


def level_places(design: Design, factor: str) -> np.ndarray:
    """Where each level stands on an axis: a continuum's at its value, and any other at its position."""
    values = design.values(factor)
    if values is None or len(values) == 2:
        return np.arange(len(design.levels[factor]), dtype=float)
    return values


def _codes(design: Design, factor: str) -> np.ndarray:
    return design.codes[:, design.factors.index(factor)]


def _places(design: Design, factor: str) -> np.ndarray:
    return level_places(design, factor)[_codes(design, factor)]


def _steps(design: Design, factor: str, ranges: int) -> tuple[list[str], np.ndarray]:
    """The steps' names, and each condition's step. Ranges hold about equally many conditions."""
    if not ranges or not is_measured(design, factor):
        return [str(level) for level in design.levels[factor]], _codes(design, factor)
    values = _places(design, factor)
    cuts = np.quantile(values, np.linspace(0, 1, ranges + 1)[1:-1])
    _, codes = np.unique(np.searchsorted(cuts, values), return_inverse=True)
    inside = [values[codes == code] for code in range(codes.max() + 1)]
    return [f"{some.min():.4g} to {some.max():.4g}" for some in inside], codes

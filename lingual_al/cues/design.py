"""The conditions of an experiment: their factors, levels and items."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real

import numpy as np

from lingual_al.cues.basis import Basis
from lingual_al.cues.stored import Level, StoredDesign
from lingual_al.cues.terms import Regression
from lingual_al.errors import UserError
from lingual_al.parsing import read_number

Condition = Mapping[str, Level]

MAX_FACTORS = 12
MAX_CONDITIONS = 4096
MAX_ITEMS = 2000
MAX_UNORDERED_LEVELS = 128  # over all unordered factors together, as each level has a weight of its own


def sort_levels(values: Iterable[Level]) -> list[Level]:
    """The distinct levels in their default order: numbers by value, then text."""

    def place(level: Level) -> tuple[bool, float, str]:
        value = level_value(level)
        return value is None, value or 0, str(level)

    return sorted(set(values), key=place)


def level_value(level: Level) -> float | None:
    """The number that a level stands for, if any."""
    if isinstance(level, Real):
        return float(level)
    return read_number(str(level))


class Design:
    """Conditions, each a mapping from factor to level. Any combinations may be missing.

    items: the lexicalisations, as one list if each exists in every condition, or else as a list for each condition.
    levels: for any factor, its levels in order. The default is `sort_levels`.
    ordered: for any factor, whether its levels are steps on a scale. By default those that are all numbers are.
    occasions: the factors that tell when an answer was given and are no cues, such as its block or visit.
    """

    def __init__(
        self,
        conditions: Sequence[Condition],
        items: Sequence[str] | Sequence[Sequence[str]] | None = None,
        levels: Mapping[str, Sequence[Level]] | None = None,
        ordered: Mapping[str, bool] | None = None,
        occasions: Sequence[str] = (),
    ) -> None:
        _check_size(conditions)
        self.factors = tuple(conditions[0])
        self.conditions = tuple(self._checked(condition) for condition in conditions)
        self._indices = {tuple(condition.values()): index for index, condition in enumerate(self.conditions)}
        for index, condition in enumerate(self.conditions):
            if self.index(condition) != index:
                raise UserError(f"The condition {self.name(index)} is listed twice. Keep one.")
        levels, ordered = levels or {}, {**(ordered or {}), **dict.fromkeys(occasions, False)}
        if unknown := [name for name in (*levels, *ordered) if name not in self.factors]:
            raise UserError(f"There is no factor named {unknown[0]}. The factors are {', '.join(self.factors)}.")
        self.occasions = tuple(occasions)
        self.levels = {factor: self._order(factor, levels.get(factor)) for factor in self.factors}
        self.ordered = {
            factor: ordered.get(factor, all(level_value(level) is not None for level in self.levels[factor]))
            for factor in self.factors
        }
        self._check_unordered_levels()

        self._items_by_condition = _items_by_condition(() if items is None else items, len(self))
        self.items = tuple(sorted(set().union(*set(self._items_by_condition))))
        if len(self.items) > MAX_ITEMS:
            raise UserError(f"The design has {len(self.items):,} items, and the limit is {MAX_ITEMS:,}.")
        self._item_numbers = {item: number for number, item in enumerate(self.items)}

    def __len__(self) -> int:
        return len(self.conditions)

    def index(self, condition: Condition) -> int:
        """The position of a condition."""
        found = self._indices.get(tuple(condition.get(factor, "") for factor in self.factors))
        if found is None:
            raise UserError(f"The design has no condition {_in_words(condition)}.")
        return found

    def name(self, index: int) -> str:
        return _in_words(self.conditions[index])

    def matching(self, levels: Condition) -> list[int]:
        """The conditions that have these levels, such as those of one between-participant list."""
        return [index for index, condition in enumerate(self.conditions) if levels.items() <= condition.items()]

    def items_of(self, index: int) -> tuple[str, ...]:
        return self._items_by_condition[index]

    def item_number(self, item: object) -> int:
        """An item's position in `items`; -1 stands for no item."""
        if item is None or item == "":
            return -1
        if str(item) not in self._item_numbers:
            raise UserError(f"The design has no item {item}. List it in the design's items.")
        return self._item_numbers[str(item)]

    @cached_property
    def item_table(self) -> np.ndarray:
        """A row for each condition with the numbers of its items, filled up with -1."""
        distinct = {items: row for row, items in enumerate(dict.fromkeys(self._items_by_condition))}
        table = np.full((len(distinct), max(1, *map(len, distinct))), -1, dtype=np.int16)
        for items, row in distinct.items():
            table[row, : len(items)] = [self._item_numbers[item] for item in items]
        return table[[distinct[items] for items in self._items_by_condition]]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each level's position in its factor, shaped (conditions, factors)."""
        ranks = {factor: {level: rank for rank, level in enumerate(order)} for factor, order in self.levels.items()}
        return np.array([[ranks[factor][level] for factor, level in row.items()] for row in self.conditions])

    def values(self, factor: str) -> np.ndarray | None:
        """The numbers of an ordered factor's levels. None if they are words, or do not rise or fall in their order."""
        numbers = [level_value(level) for level in self.levels[factor]]
        if not self.ordered[factor] or None in numbers or numbers[0] == numbers[-1]:
            return None
        values = np.array(numbers)
        steps = np.diff(values)
        return values if (steps >= 0).all() or (steps <= 0).all() else None

    def positions(self, factor: str) -> np.ndarray | None:
        """An ordered factor's levels from 0 to 1: along their values if they have any, and else evenly spaced."""
        if not self.ordered[factor]:
            return None
        values = self.values(factor)
        if values is None:
            return np.linspace(0, 1, len(self.levels[factor]))
        return np.asarray((values - values[0]) / (values[-1] - values[0]))

    @cached_property
    def basis(self) -> Basis:
        """The flexible columns, for probabilities."""
        return Basis(self.codes, self._sizes, [self.positions(factor) for factor in self.factors])

    @cached_property
    def regression(self) -> Regression:
        """The straight columns, for weights."""
        positions = [self.positions(factor) for factor in self.factors]
        occasions = [self.factors.index(factor) for factor in self.occasions]
        return Regression(self.codes, self._sizes, positions, self.basis.straight_effects, occasions)

    @cached_property
    def basis_to_weights(self) -> np.ndarray:
        """The matrix that takes the basis's coefficients to the regression's, if no curve bends."""
        return self.basis.to_weights(self.regression.terms)

    @property
    def _sizes(self) -> list[int]:
        return [len(self.levels[factor]) for factor in self.factors]

    def to_dict(self) -> StoredDesign:
        """Plain data for JSON, which `from_dict` turns back into the same design."""
        crossed = len(set(self._items_by_condition)) == 1
        return {
            "factors": list(self.factors),
            "conditions": [list(condition.values()) for condition in self.conditions],
            "items": list(self.items) if crossed else [list(items) for items in self._items_by_condition],
            "levels": {factor: list(order) for factor, order in self.levels.items()},
            "ordered": dict(self.ordered),
        }

    @classmethod
    def from_dict(cls, data: StoredDesign) -> "Design":
        conditions = [dict(zip(data["factors"], row, strict=True)) for row in data["conditions"]]
        return cls(conditions, data["items"], data["levels"], data["ordered"])

    def _check_unordered_levels(self) -> None:
        sizes = {factor: len(self.levels[factor]) for factor in self.factors if not self.ordered[factor]}
        if sum(sizes.values()) > MAX_UNORDERED_LEVELS:
            largest = max(sizes, key=lambda factor: sizes[factor])
            raise UserError(
                f"The unordered factors have {sum(sizes.values())} levels in all, and the limit is "
                f"{MAX_UNORDERED_LEVELS}. If {largest} names words or recordings, make it the item and not a factor."
            )

    def _checked(self, condition: Condition) -> dict[str, Level]:
        if condition.keys() != set(self.factors) or any(map(_is_blank, condition.values())):
            raise UserError(f"Each condition needs a level of {', '.join(self.factors)}, but one is {dict(condition)}.")
        plain = {name: level.item() if isinstance(level, np.generic) else level for name, level in condition.items()}
        return {factor: plain[factor] for factor in self.factors}

    def _order(self, factor: str, wanted: Sequence[Level] | None) -> tuple[Level, ...]:
        present = {condition[factor] for condition in self.conditions}
        if wanted is None:
            return tuple(sort_levels(present))
        if missing := present.difference(wanted):
            raise UserError(f"The order given for {factor} leaves out the level {sort_levels(missing)[0]}. Add it.")
        return tuple(level for level in dict.fromkeys(wanted) if level in present)


def _in_words(condition: Condition) -> str:
    return ", ".join(f"{factor} {level}" for factor, level in condition.items())


def _is_blank(level: Level | None) -> bool:
    is_nan = level != level
    return level is None or level == "" or is_nan


def _check_size(conditions: Sequence[Condition]) -> None:
    if not len(conditions) or not conditions[0]:
        raise UserError("A design needs at least one factor and one condition.")
    if len(conditions[0]) > MAX_FACTORS:
        raise UserError(f"The design has {len(conditions[0])} factors, and the limit is {MAX_FACTORS}. Keep fewer.")
    if len(conditions) > MAX_CONDITIONS:
        raise UserError(f"The design has {len(conditions):,} conditions, and the limit is {MAX_CONDITIONS:,}.")


def _items_by_condition(items: Sequence[str] | Sequence[Sequence[str]], count: int) -> list[tuple[str, ...]]:
    def names(some: Iterable[object]) -> tuple[str, ...]:
        return tuple(sorted(set(map(str, some))))

    if not isinstance(items, str) and all(np.isscalar(item) for item in items):
        return [names(items)] * count
    if len(items) != count or any(np.isscalar(item) for item in items):
        raise UserError(f"Give the items as one list, or as one list for each of the {count} conditions.")
    return [names(some) for some in items]

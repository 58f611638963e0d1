"""A scenario: the expected answer in each condition, for virtual agents or as a reference."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lingual_al.cues.design import Condition, Design
from lingual_al.cues.link import LOGISTIC, Link
from lingual_al.cues.scale import MAX_CATEGORIES, TWO_CHOICES, Scale
from lingual_al.errors import UserError
from lingual_al.formats.levels import settle_levels
from lingual_al.formats.tables import REMARKS, Row, Table, read_table, read_tables
from lingual_al.parsing import column_name, tidy_name
from lingual_al.words import listed

PROBABILITY = "probability"
RATING = "rating"
_OF_LABEL = "probability_"  # and then a category's label
_ROUNDING = 0.0051  # of each probability typed with two decimals


class OtherAnswers(UserError):
    """A sound scenario, but for other answers than the study has."""

    def __init__(self, message: str, design: Design) -> None:
        super().__init__(message)
        self.design = design


@dataclass(frozen=True, eq=False)
class Scenario:
    """A design, and the mean answer in each of its conditions, shaped as `Estimate.probability`."""

    design: Design
    probability: np.ndarray
    link: Link = LOGISTIC

    @property
    def scale(self) -> Scale:
        return self.link.scale

    def with_link(self, link: Link) -> "Scenario":
        """The same log-odds, and so the same weights, for listeners who answer in another way."""
        if link == self.link:
            return self
        return Scenario(self.design, link.mean(self.link.log_odds(self.probability)), link)

    def on(self, design: Design) -> "Scenario":
        """The same expectations for another design."""
        return Scenario(design, self.probability_for(design), self.link)

    def probability_for(self, design: Design) -> np.ndarray:
        """The probabilities of another design's conditions, averaged over any factors that only the scenario has.

        Factors that only that design has are taken to have no effect.
        """
        shared = self._shared_factors(design)
        cells: dict[tuple[str, ...], list[np.ndarray]] = {}
        spellings = []  # for each shared factor, the design's spelling of the scenario's levels
        for factor, own_factor in shared.items():
            known = list(map(str, design.levels[factor]))
            spellings.append(settle_levels(map(str, self.design.levels[own_factor]), known=known).level_of)
        for condition, probability in zip(self.design.conditions, self.probability, strict=True):
            pairs = zip(spellings, _levels(condition, shared.values()), strict=True)
            cells.setdefault(tuple(level_of[level] for level_of, level in pairs), []).append(probability)
        result = np.empty((len(design), *self.probability.shape[1:]))
        for index, condition in enumerate(design.conditions):
            cell = cells.get(_levels(condition, shared.keys()))
            if cell is None:
                raise UserError(f"The scenario has no probability for {design.name(index)}. Add a row for it.")
            result[index] = np.mean(cell, axis=0)
        return result

    def _shared_factors(self, design: Design) -> dict[str, str]:
        """The scenario's spelling of each factor that the design has too, by the design's spelling."""
        by_column = {column_name(factor): factor for factor in self.design.factors}
        shared = {}
        for factor in design.factors:
            if column_name(factor) in by_column:
                shared[factor] = by_column[column_name(factor)]
        if not shared:
            raise UserError(
                f"The scenario's factors ({', '.join(by_column)}) are none of the study's "
                f"({', '.join(design.factors)}). Give its columns the same names."
            )
        return shared


def _levels(condition: Condition, factors: Iterable[str]) -> tuple[str, ...]:
    return tuple(str(condition[factor]) for factor in factors)


def without_effects(design: Design, link: Link = LOGISTIC) -> Scenario:
    """The scenario in which no answer is favoured in any condition."""
    return Scenario(design, link.mean(np.zeros((len(design), len(link.scale.compared)))), link)


def value_columns(scale: Scale) -> list[str]:
    """The headings of a scenario's probabilities."""
    return [_OF_LABEL + label for label in scale.labels] if scale.has_categories else [PROBABILITY]


def needed_columns(scale: Scale) -> list[str]:
    """Those that a user is asked for."""
    return [RATING] if scale.is_ordered else value_columns(scale)


def is_scenario(columns: Collection[str], scale: Scale) -> bool:
    """Whether a table with these columns gives expected answers."""
    has_ratings = scale.is_ordered and RATING in columns
    return has_ratings or PROBABILITY in columns or any(name.startswith(_OF_LABEL) for name in columns)


def read_scenario(path: Path | str, scale: Scale | None = None, renamed: Mapping[str, str] | None = None) -> Scenario:
    """Read a table with a column for each factor, and the expected answers on the study's `scale`.

    Two choices have a column `probability`, and categories one for each label, such as `probability_RQ`. Without a
    `scale`, the table says which of these it is. A rating scale or a slider has the mean `rating`, or else the
    `probability` of an answer in its upper half, which gives the same weights as it would with two choices.
    `renamed` has the present name of each label that the table may know by an earlier one.
    """
    headings = _headings(Path(path))
    values = _value_columns_among(headings) or list(map(column_name, needed_columns(scale or TWO_CHOICES)))
    table = read_table(path, required=values)
    factors = [column for column in table.columns if column not in (*values, *REMARKS)]
    if not factors:
        raise UserError(f"{path}: the table needs a column for each factor, beside {listed(values)}.")
    design = _design(table, factors)
    scale = scale or _scale_named_by(path, [headings.get(column, column) for column in values])
    values = _fitted_to(scale, values, renamed or {}, table, design)
    if scale.has_categories:
        return Scenario(design, np.array([_shares(row, values) for row in table.rows]), Link(scale))
    if values == [RATING]:
        return Scenario(design, np.array([_position(row, scale) for row in table.rows]), Link(scale))
    probability = np.array([_probability(row, PROBABILITY) for row in table.rows])
    if scale.is_ordered:
        return Scenario(design, probability).with_link(Link(scale))
    return Scenario(design, probability, Link(scale))


def _headings(path: Path) -> dict[str, str]:
    """The headings as typed, by column. A table that cannot be read has none, and `read_table` then says why."""
    tables = [table for table in read_tables(path).values() if isinstance(table, Table) and not table.hidden]
    return {column: typed for table in tables for column, typed in zip(table.columns, table.headers, strict=True)}


def _value_columns_among(columns: Collection[str]) -> list[str]:
    """Beside `probability`, a column with any of the other names is a factor."""
    if PROBABILITY in columns:
        return [PROBABILITY]
    return [name for name in columns if name.startswith(_OF_LABEL)] or [name for name in columns if name == RATING]


def _scale_named_by(path: Path | str, headings: list[str]) -> Scale:
    labels = [tidy_name(typed)[len(_OF_LABEL) :] for typed in headings if column_name(typed).startswith(_OF_LABEL)]
    if not labels:
        return TWO_CHOICES
    if not 3 <= len(labels) <= MAX_CATEGORIES or not all(labels):
        raise UserError(
            f"{path}: give a column such as probability_RQ for each of 3 to {MAX_CATEGORIES} categories, "
            "or one column named probability for two choices."
        )
    return Scale.choices(*labels)


def _fitted_to(scale: Scale, values: list[str], renamed: Mapping[str, str], table: Table, design: Design) -> list[str]:
    """The table's columns of values, in the order of the scale's labels."""
    if values == [RATING]:
        if scale.is_ordered:
            return values
        advice = "Choose a rating scale under Set up, or give a command its ends, as in --scale 1,6."
        raise OtherAnswers(f"{table.path}: the table has ratings, and no column named probability. {advice}", design)
    present = {column_name(_OF_LABEL + old): column_name(_OF_LABEL + new) for old, new in renamed.items()}
    found = {present.get(column, column): column for column in values}
    wanted = [column_name(name) for name in value_columns(scale)]
    if sorted(found) != sorted(wanted) or len(found) < len(values):
        needed = listed(needed_columns(scale))
        raise OtherAnswers(f"{table.path}: the study's answers need {needed}, but it has {listed(values)}.", design)
    return [found[column] for column in wanted]


def _design(table: Table, factors: list[str]) -> Design:
    level_of = {factor: _settled(table, factor, factors) for factor in factors}
    line_by_levels: dict[tuple[str, ...], int] = {}
    for row in table.rows:
        levels = tuple(level_of[factor][row.text(factor)] for factor in factors)
        if levels in line_by_levels:
            raise row.error(f"the same condition is in row {line_by_levels[levels]}. Keep one of the two.")
        line_by_levels[levels] = row.line
    try:
        return Design([dict(zip(factors, levels, strict=True)) for levels in line_by_levels])
    except UserError as error:
        raise UserError(f"{table.path}: {error}") from error


def _settled(table: Table, factor: str, factors: list[str]) -> dict[str, str]:
    """The level of each spelling. Those that the table crosses with the other factors are levels of their own."""
    cells = table.cells(factor)
    level_of = settle_levels(cells).level_of
    others = [table.cells(name) for name in factors if name != factor]
    conditions = set(zip(cells, *others, strict=True))
    if len({(level_of[level], *rest) for level, *rest in conditions}) * 2 <= len(conditions):
        return dict(zip(cells, cells, strict=True))
    return level_of


def _probability(row: Row, column: str) -> float:
    value = row.number(column)
    if not 0 <= value <= 1:
        raise row.error(f"{column} is {row[column]}. Give it between 0 and 1, such as 0.75 for 75%.")
    return value


def _shares(row: Row, columns: list[str]) -> np.ndarray:
    shares = np.array([_probability(row, column) for column in columns])
    if abs(shares.sum() - 1) > _ROUNDING * len(shares):
        raise row.error(f"the probabilities add up to {shares.sum():g}. Make them add up to 1.")
    return np.asarray(shares / shares.sum())


def _position(row: Row, scale: Scale) -> float:
    rating = row.number(RATING)
    if not scale.lowest <= rating <= scale.highest:
        raise row.error(f"{RATING} is {row[RATING]}, but the scale runs from {scale.lowest} to {scale.highest}.")
    return scale.position_of(rating)

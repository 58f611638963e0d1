"""A stimulus table that the researcher can still change, before it becomes the project's."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from os.path import commonpath
from pathlib import Path

from lingual_al.audio.reading import sound_files
from lingual_al.errors import UserError
from lingual_al.formats.sound_names.parts import name_steps
from lingual_al.formats.sound_names.patterns import NamePattern
from lingual_al.formats.tables import REMARKS, Row, read_table, typed_path
from lingual_al.parsing import column_name
from lingual_al.project.stimuli import (
    BUTTON_PREFIX,
    MAX_STIMULI,
    OWN_COLUMNS,
    ROLES,
    Stimulus,
    button_labels,
    factors_of,
    is_picture,
    parse_stimuli,
    with_role,
)
from lingual_al.workflows.listening.stimuli.naming import patterns_for, read_names, role_in
from lingual_al.workflows.listening.stimuli.spellings import settle_spellings

_MOST_STEPS = 40  # a longer column in which no value comes twice numbers or measures the sounds


class ColumnUse(StrEnum):
    FACTOR = "factor"
    ITEM = "item"
    IGNORE = "ignore"
    # A draft has exactly one column of each of these, and its use cannot be changed.
    ROLE = "role"
    EXPECTED = "expected"
    TEXT = "text"
    BUTTON = "button"  # one for each label, or none


FREE_USES = (ColumnUse.FACTOR, ColumnUse.ITEM, ColumnUse.IGNORE)


@dataclass
class Column:
    name: str
    use: ColumnUse
    values: list[str]  # one for each of the draft's files


@dataclass(frozen=True)
class DraftCounts:
    """Of the test stimuli, except for `others`."""

    sounds: int
    items: int
    conditions: int
    most_in_a_cell: int  # sounds with the same item and condition
    incomplete: list[str]  # the files that lack a level
    others: int


@dataclass
class Draft:
    folder: Path  # what `files` are relative to
    files: list[str]
    columns: list[Column]
    # Only a draft from sounds has these.
    from_names: bool = False
    pattern: str = ""  # by which the names were last read
    patterns: list[str] = field(default_factory=list)  # the fair ones; of two, the researcher has to choose
    known: list[Stimulus] = field(default_factory=list)  # the project's test stimuli

    @classmethod
    def of(cls, folder: Path, stimuli: Sequence[Stimulus]) -> "Draft":
        """A draft with a row for each stimulus."""
        columns = [Column("item", ColumnUse.ITEM, [stimulus.item for stimulus in stimuli])]
        for factor in factors_of(stimuli):
            levels = [stimulus.levels.get(factor, "") for stimulus in stimuli]
            columns.append(Column(factor, ColumnUse.FACTOR, levels))
        columns += [
            Column("role", ColumnUse.ROLE, [stimulus.role for stimulus in stimuli]),
            Column("expected", ColumnUse.EXPECTED, [stimulus.expected for stimulus in stimuli]),
            Column("text", ColumnUse.TEXT, [stimulus.text for stimulus in stimuli]),
        ]
        for label in button_labels(stimuli):
            shown = [stimulus.buttons.get(label, "") for stimulus in stimuli]
            columns.append(Column(BUTTON_PREFIX + label, ColumnUse.BUTTON, shown))
        return cls(folder, [stimulus.file for stimulus in stimuli], columns)

    def columns_for(self, *uses: ColumnUse) -> list[Column]:
        return [column for column in self.columns if column.use in uses]

    def values_in_tests(self, column: Column) -> list[str]:
        """The different values that the column has in the rows of test stimuli."""
        roles = self._fixed_values(ColumnUse.ROLE)
        values = [value for value, role in zip(column.values, roles, strict=True) if value and role == "test"]
        return list(dict.fromkeys(values))

    def use_pattern(self, text: str) -> None:
        """Read the item and the factors from the names again. Roles, texts and expected answers stay."""
        fixed = [column for column in self.columns if column.use not in FREE_USES]
        self.columns = self._columns_by(text) + fixed
        self.pattern = text

    def reading_of(self, text: str) -> dict[str, list[str]]:
        """The item's and each factor's different values, as a pattern would give them."""
        return {column.name: self.values_in_tests(column) for column in self._columns_by(text)}

    def counts(self) -> DraftCounts:
        """What the draft would add, with spellings such as Early and early counted once."""
        factors = self.columns_for(ColumnUse.FACTOR)
        item_columns = self.columns_for(ColumnUse.ITEM)
        tests = []
        incomplete = []
        for row, role in enumerate(self._fixed_values(ColumnUse.ROLE)):
            levels = {str(place): column.values[row] for place, column in enumerate(factors)}
            if role == "test" and all(levels.values()):
                tests.append(Stimulus("", "_".join(column.values[row] for column in item_columns), levels))
            elif role == "test":
                incomplete.append(self.files[row])
        cells = Counter((test.item, *test.levels.values()) for test in settle_spellings(tests, []).stimuli)
        return DraftCounts(
            sounds=len(tests),
            items=len({cell[0] for cell in cells} - {""}),
            conditions=len({cell[1:] for cell in cells}) if factors else 0,
            most_in_a_cell=max(cells.values(), default=0),
            incomplete=incomplete,
            others=len(self.files) - len(tests) - len(incomplete),
        )

    def remove(self, rows: Collection[int]) -> None:
        self._keep([row for row in range(len(self.files)) if row not in rows])

    def sort(self, values: Sequence[str]) -> None:
        """Sort the rows by `values`, of which there is one for each."""
        self._keep(sorted(range(len(self.files)), key=lambda row: values[row]))

    def add_factor(self) -> None:
        """Add an empty factor, before the columns whose use is fixed."""
        position = len(self.columns_for(*FREE_USES))
        self.columns.insert(position, Column(f"factor_{position}", ColumnUse.FACTOR, [""] * len(self.files)))

    def add_buttons(self, labels: Sequence[str]) -> None:
        """Add an empty column for each label's button, unless it has one."""
        present = {column_name(column.name) for column in self.columns_for(ColumnUse.BUTTON)}
        for label in labels:
            if column_name(BUTTON_PREFIX + label) not in present:
                self.columns.append(Column(BUTTON_PREFIX + label, ColumnUse.BUTTON, [""] * len(self.files)))

    def stimuli(self) -> list[Stimulus]:
        """The rows, with whole paths. Several columns used as the item are joined."""
        factors = self._levels_by_factor()
        item_columns = self.columns_for(ColumnUse.ITEM)
        roles = self._fixed_values(ColumnUse.ROLE)
        texts = self._fixed_values(ColumnUse.TEXT)
        expected = self._fixed_values(ColumnUse.EXPECTED)
        buttons = self._buttons_by_label()
        if unknown := set(roles) - set(ROLES):
            raise UserError(f"The role “{unknown.pop()}” is none of {', '.join(ROLES)}.")
        return [
            Stimulus(
                file=(self.folder / file).as_posix(),
                item="_".join(column.values[row] for column in item_columns if column.values[row]),
                levels={factor: levels[row] for factor, levels in factors.items() if levels[row]},
                text=texts[row],
                role=roles[row],
                expected=expected[row],
                buttons={label: shown[row] for label, shown in buttons.items() if shown[row]},
            )
            for row, file in enumerate(self.files)
        ]

    def _columns_by(self, text: str) -> list[Column]:
        """A sound that is no test, or whose name does not fit, has no levels and is an item of its own."""
        pattern = NamePattern(text)
        if taken := [name for name in pattern.fields if name in OWN_COLUMNS and name != "item"]:
            raise UserError(f"The pattern “{text}” calls a part “{taken[0]}”, which is no name for a factor.")
        read = read_names(pattern, self.files, self.known)
        rows = []
        for file, role, fields in zip(self.files, self._fixed_values(ColumnUse.ROLE), read, strict=True):
            rows.append(fields if fields and role == "test" else {"item": name_steps(file)[-1]})
        columns = [Column("item", ColumnUse.ITEM, [row.get("item", "") for row in rows])]
        for name in pattern.fields:
            if name != "item":
                columns.append(Column(name, ColumnUse.FACTOR, [row.get(name, "") for row in rows]))
        return columns

    def _levels_by_factor(self) -> dict[str, list[str]]:
        factors = {}
        for column in self.columns_for(ColumnUse.FACTOR):
            name = column_name(column.name)
            if not name or name in OWN_COLUMNS or name in factors or name.startswith(BUTTON_PREFIX):
                raise UserError(f"Give each factor a name of its own, other than {', '.join(OWN_COLUMNS)}.")
            factors[name] = column.values
        return factors

    def _buttons_by_label(self) -> dict[str, list[str]]:
        buttons = {}
        for column in self.columns_for(ColumnUse.BUTTON):
            whole = {shown: self._picture_path(shown) for shown in set(column.values) if is_picture(shown)}
            buttons[column.name.removeprefix(BUTTON_PREFIX)] = [whole.get(shown, shown) for shown in column.values]
        return buttons

    def _picture_path(self, typed: str) -> str:
        return typed_path(self.folder, typed).as_posix()

    def _fixed_values(self, use: ColumnUse) -> list[str]:
        return self.columns_for(use)[0].values

    def _keep(self, rows: list[int]) -> None:
        self.files = [self.files[row] for row in rows]
        for column in self.columns:
            column.values = [column.values[row] for row in rows]


def draft_from_sounds(paths: Sequence[Path], known: Sequence[Stimulus] = (), pattern: str = "") -> Draft:
    """Sounds and folders of sounds, read by a pattern. Without one, it is proposed from their names and the `known`."""
    files = [path.absolute() for path in sound_files(paths)]
    if len(files) > MAX_STIMULI:
        raise UserError(f"{paths[0]}: more than the limit of {MAX_STIMULI:,} stimuli.")
    folder = Path(commonpath([file.parent for file in files]))
    stimuli = []
    for file in files:
        name = file.relative_to(folder).as_posix()
        role = role_in(name)
        stimuli.append(Stimulus(name, "" if role == "test" else name_steps(name)[-1], role=role))
    draft = Draft.of(folder, stimuli)
    draft.from_names = True
    draft.known = with_role(known, "test")
    test_names = [stimulus.file for stimulus in with_role(stimuli, "test")]
    draft.patterns = [pattern] if pattern else patterns_for(test_names, draft.known)
    if draft.patterns:
        draft.use_pattern(draft.patterns[0])
    return draft


def draft_from_table(path: Path, factors: Sequence[str] = (), *, complete: bool = False) -> Draft:
    """A stimulus table as a draft. Without `factors`, they are proposed.

    With `complete`, a row that lacks its sound or a level is refused, instead of being left to the researcher.
    """
    table = read_table(path.absolute(), ["file", *factors])
    folder = table.path.parent
    stimuli = parse_stimuli(table)
    tests = with_role(stimuli, "test")
    factors = [column_name(name) for name in factors] or _likely_factors(tests)
    draft = Draft.of(folder, stimuli)
    for column in draft.columns_for(ColumnUse.FACTOR):
        if tests and column.name not in factors:
            column.use = ColumnUse.IGNORE
    for index, (row, stimulus) in enumerate(zip(table.rows, stimuli, strict=True)):
        file = row.path("file")
        if complete:
            _check_complete(row, stimulus, file, factors)
        if file.is_relative_to(folder):
            file = file.relative_to(folder)
        draft.files[index] = file.as_posix()
    return draft


def _check_complete(row: Row, stimulus: Stimulus, file: Path, factors: Sequence[str]) -> None:
    if stimulus.role != "unused" and not file.is_file():
        raise row.error(f"there is no file {stimulus.file}. Paths start from the table's folder.")
    if stimulus.role == "test":
        for factor in factors:
            if not row[factor]:
                raise row.error(f"{factor} is empty. Fill it in, or remove the column if it is not a factor.")


def _likely_factors(tests: Sequence[Stimulus]) -> list[str]:
    """The columns that look like factors, or all of them if none does."""
    candidates = factors_of(tests)
    return [name for name in candidates if _looks_like_factor(name, tests)] or candidates


def _looks_like_factor(name: str, tests: Sequence[Stimulus]) -> bool:
    values = [stimulus.levels[name] for stimulus in tests if name in stimulus.levels]
    mostly_empty = 2 * len(values) < len(tests)
    serial = len(tests) > _MOST_STEPS and len(set(values)) == len(tests)
    return name not in REMARKS and not mostly_empty and not serial

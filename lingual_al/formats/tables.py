"""The one reader and writer of tables: CSV as people and spreadsheets save it, and Excel workbooks.

Cells are text and stay as typed, so `01`, `NA` and `None` are levels like any other.
"""

import csv
import io
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from operator import itemgetter
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.formats.cells import cleaned_cell, written_cell
from lingual_al.formats.decimals import doubtful_numbers, uses_decimal_comma
from lingual_al.formats.files import replacing
from lingual_al.formats.text import read_text
from lingual_al.formats.workbooks import Sheet, read_sheets
from lingual_al.parsing import NUMBER, column_name, read_number, with_point

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
REMARKS = ("notes", "comment", "comments", "remark", "remarks", "description")  # columns that are taken for no factor

_HEADER_WITHIN = 50  # rows
# What tells a header from a title above it, before the kind of table is known.
_KNOWN_COLUMNS = {"file", "item", "participant", "response", "probability", "term", "estimate", "start", "end", "label"}
_KNOWN_COLUMNS |= {"subject", "subject_nr", "stimulus", "rt", "trial_type", "event_index", "expname", "date"}
_DELIMITERS = ",;\t|"

_Grid = Sequence[Sequence[str]]


class Row(Mapping[str, str]):
    """Cells by column name. An empty cell is ""."""

    __slots__ = ("_cells", "_table", "line")

    def __init__(self, table: "Table", line: int, cells: tuple[str, ...]) -> None:
        self._table = table
        self._cells = cells
        self.line = line  # the row's number as a spreadsheet shows it

    def __getitem__(self, column: str) -> str:
        return self._cells[self._table.positions[column]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.positions)

    def __len__(self) -> int:
        return len(self._cells)

    @property
    def folder(self) -> Path:
        """The folder that the table is in."""
        return self._table.path.parent

    def error(self, cause: str) -> UserError:
        """An error to raise, naming the file and this row."""
        return _error(self._table.path, self.line, cause)

    def text(self, column: str) -> str:
        """A cell that must not be empty."""
        value = self[column]
        if not value:
            raise self.error(f"the {column} cell is empty. Fill it in, or remove the row.")
        return value

    def number(self, column: str) -> float:
        """A cell that must hold a finite number, with a decimal point or comma."""
        value = self.text(column)
        number = read_number(value)
        if number is None:
            raise self.error(f"{column} is “{value}”, which is not a number. Write it plainly, like 1250.5.")
        if value in self._table.doubtful.get(column, ()):
            raise self.error(
                f"{column} is “{value}”, which could be {number:g} or {number * 1000:.0f}. "
                "Use one decimal mark throughout, and no thousands separators."
            )
        return number

    def path(self, column: str) -> Path:
        """A file named relative to the table, with slashes or backslashes. It need not exist."""
        return typed_path(self._table.path.parent, self.text(column))


def typed_path(folder: Path, typed: str) -> Path:
    """A file named relative to a folder, with slashes or backslashes. It need not exist."""
    # Cells are composed (NFC), but files that came from a Mac may spell accents apart.
    spellings = [folder / unicodedata.normalize(form, typed.replace("\\", "/")) for form in ("NFC", "NFD")]
    return next(filter(os.path.exists, spellings), spellings[0])


@dataclass
class Table:
    """A table that has been read. `positions` gives the place of each column in a row."""

    path: Path
    headers: list[str]  # as typed, for printing the table back
    positions: dict[str, int]
    rows: list[Row] = field(default_factory=list)
    doubtful: dict[str, set[str]] = field(default_factory=dict)  # by column, numbers like 1,250 that read two ways
    header_line: int = 1
    twins: list[str] = field(default_factory=list)  # names of several columns; the later ones end in _2
    hidden: bool = False  # whether it is a hidden sheet

    @property
    def columns(self) -> list[str]:
        """The columns' names, as `column_name` spells them."""
        return list(self.positions)

    def cells(self, column: str) -> list[str]:
        """One column, from top to bottom."""
        position = self.positions[column]
        return [row._cells[position] for row in self.rows]

    def twins_error(self) -> UserError:
        """The error to raise if there are `twins`."""
        return _error(self.path, self.header_line, f"two columns are named {self.twins[0]}. Rename or remove one.")


def read_table(path: Path | str, required: Sequence[str] = (), *, allow_empty: bool = False) -> Table:
    """Read the table that has the `required` columns, skipping titles and empty rows.

    In a column of numbers, decimal commas become points, so that levels match however the table was saved.
    """
    path = Path(path)
    wanted = [column_name(name) for name in required]
    grids, delimiter = _read_grids(path, wanted)
    table = _build(path, _pick_sheet(path, grids, wanted), wanted)
    if table.twins:
        raise table.twins_error()
    if not table.rows and not allow_empty:
        raise UserError(f"{path}: the table has a header but no rows.")
    _settle_decimals(table, delimiter)
    return table


def read_tables(path: Path) -> dict[str, Table | UserError]:
    """Every sheet that is not empty, or why it is no table, by its name. A text file is one sheet with no name."""
    sheets, delimiter = _read_grids(path, [])
    tables: dict[str, Table | UserError] = {}
    for name, sheet in sheets.items():
        if not any(map(any, sheet.rows)):
            continue
        try:
            table = _build(path, sheet.rows, [])
        except UserError as problem:
            tables[name] = problem
            continue
        table.hidden = sheet.hidden
        _settle_decimals(table, delimiter)
        tables[name] = table
    return tables


def table_of(path: Path, grid: _Grid) -> Table:
    """The table in rows of text that another reader took from `path`. The first row is the header."""
    return _build(path, grid, [], header_within=1)


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: larger than the limit of {MAX_BYTES // 10**6} MB for a table. Split it.")


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """CSV text with LF line ends. None and NaN are empty cells."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(written_cell, header))
    writer.writerows(map(written_cell, row) for row in rows)
    return text.getvalue()


def write_table(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file, whole or not at all. Excel needs the byte-order mark to show accents."""
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(format_table(header, rows).encode("utf-8-sig"))


def rounded(value: float | None) -> float | None:
    """A measure as exported tables give it."""
    return None if value is None else round(float(value), 4)


def _error(path: Path, line: int, cause: str) -> UserError:
    return UserError(f"{path}, row {line}: {' '.join(cause.splitlines())}")


def _read_text(path: Path, wanted: list[str]) -> tuple[_Grid, str]:
    lines = io.StringIO(read_text(path), newline=None).readlines()
    if len(lines) > MAX_ROWS:
        raise UserError(f"{path}: more than the limit of {MAX_ROWS:,} rows for a table. Split it.")

    def top(delimiter: str) -> _Grid:
        return [next(csv.reader([line[:50_000]], delimiter=delimiter)) for line in lines[:_HEADER_WITHIN]]

    delimiter = max(_DELIMITERS, key=lambda delimiter: _find_header(top(delimiter), wanted)[0])
    # Tuples, here and in Row, because the garbage collector would visit lists again and again as the table grows.
    grid: list[tuple[str, ...]] = []
    try:
        # The added blank line comes back as an empty row, unless an open quotation mark has swallowed it.
        # A row at a time, since one long call would keep the window's thread waiting.
        for cells in csv.reader([*lines, "\n"], delimiter=delimiter, skipinitialspace=True):
            grid.append(tuple(cells))
    except csv.Error:
        grid.append(("a cell too long for the csv module",))
    if grid[-1]:
        raise _error(path, len(grid), "a cell never ends. Look for a quotation mark that is not closed.")
    return grid, delimiter


def _read_grids(path: Path, wanted: list[str]) -> tuple[dict[str, Sheet], str]:
    """The file's sheets, and the delimiter if it is text."""
    try:
        check_size(path)
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return read_sheets(path, max_bytes=MAX_BYTES, max_rows=MAX_ROWS), ""
        grid, delimiter = _read_text(path, wanted)
    except OSError as error:
        raise UserError(f"{path}: cannot be read ({error.strerror}).") from error
    return {"": Sheet(grid, hidden=False)}, delimiter


def _pick_sheet(path: Path, sheets: dict[str, Sheet], wanted: list[str]) -> _Grid:
    """The one visible sheet with the wanted columns, or, if none are wanted, with the most that the app knows."""
    ranks = {}
    for name, sheet in sheets.items():
        if not sheet.hidden:
            (wanted_count, known_count, _), _ = _find_header(sheet.rows, wanted)
            ranks[name] = wanted_count if wanted else known_count
    top = max(ranks.values(), default=0)
    best = [name for name in ranks if ranks[name] == top]
    if len(best) > 1 and top >= max(len(wanted), 1):
        raise UserError(f"{path}: the sheets {' and '.join(best)} could each be the table. Save one by itself.")
    return sheets[best[0]].rows if best else []


def _find_header(grid: _Grid, wanted: list[str]) -> tuple[tuple[int, int, int], int]:
    """The rank and index of the first row that looks most like the header."""

    def rank(row: Sequence[str]) -> tuple[int, int, int]:
        names = {column_name(cleaned_cell(cell)) for cell in row} - {""}
        return len(names.intersection(wanted)), len(names & _KNOWN_COLUMNS), len(names)

    ranks = [rank(row) for row in grid[:_HEADER_WITHIN]] or [(0, 0, 0)]
    return max(ranks), ranks.index(max(ranks))


def _build(path: Path, grid: _Grid, wanted: list[str], header_within: int = _HEADER_WITHIN) -> Table:
    rank, header_index = _find_header(grid[:header_within], wanted)
    if not any(rank):
        raise UserError(f"{path}: the table is empty.")
    header_line = header_index + 1
    header = [cleaned_cell(cell) for cell in grid[header_index]]
    named = [index for index, cell in enumerate(header) if cell]
    names = [column_name(header[index]) for index in named]
    _check_names(path, header_line, names, wanted)

    table = Table(path, [header[index] for index in named], {}, header_line=header_line)
    for position, name in enumerate(names):
        if name in table.positions:
            table.twins.append(name)
        free_name = name
        while free_name in table.positions:
            free_name += "_2"
        table.positions[free_name] = position
    # Nobody can see a no-break space, so it must not make a second level. Shown texts and paths keep theirs.
    label_positions = [index for index, name in enumerate(names) if name not in ("file", "text")]
    clean = cache(cleaned_cell)  # most cells repeat, and can share one string
    for line, raw in enumerate(islice(grid, header_line, None), start=header_line + 1):
        cells = list(map(clean, raw))
        if not any(cells) or cells == header:  # files joined end to end repeat their header
            continue
        cells += [""] * (len(header) - len(cells))
        if len(cells) > len(named):
            _check_unnamed_cells(path, line, cells, header)
            cells = [cells[index] for index in named]
        for index in label_positions:
            cells[index] = cells[index].replace("\xa0", " ")
        table.rows.append(Row(table, line, tuple(cells)))
    return table


def _check_names(path: Path, line: int, names: list[str], wanted: list[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise _error(path, line, f"more than the limit of {MAX_COLUMNS} columns for a table.")
    if missing := [name for name in wanted if name not in names]:
        found = ", ".join(names)[:200]
        raise _error(path, line, f"no column named {' or '.join(missing)}. The header has: {found}.")


def _check_unnamed_cells(path: Path, line: int, cells: list[str], header: list[str]) -> None:
    for index, cell in enumerate(cells):
        if not cell or (index < len(header) and header[index]):
            continue
        if index == 0 and cell.isdigit():  # R and pandas number the rows in a first column that has no name
            continue
        cause = f"“{cell}” is in column {index + 1}, which has no name."
        raise _error(path, line, f"{cause} Name the column, or put quotes round cells that hold commas.")


def _settle_decimals(table: Table, delimiter: str) -> None:
    """Spell columns of numbers with points, unless the table leaves open whether a mark groups thousands."""
    grid = [row._cells for row in table.rows]
    values = {name: set(map(itemgetter(position), grid)) - {"", "NA"} for name, position in table.positions.items()}
    numbers = {name: set(filter(NUMBER.fullmatch, cells)) for name, cells in values.items()}
    decimal_comma = uses_decimal_comma(numbers.values(), delimiter)
    for name, position in table.positions.items():
        table.doubtful[name] = doubtful_numbers(numbers[name], decimal_comma=decimal_comma)
        if numbers[name] != values[name] or table.doubtful[name]:
            continue
        if any(with_point(number) != number for number in numbers[name]):
            for row in table.rows:
                cells = list(row._cells)
                cells[position] = with_point(cells[position])
                row._cells = tuple(cells)

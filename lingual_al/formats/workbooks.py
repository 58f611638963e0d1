"""An Excel workbook's cells, as the text they show."""

import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from lingual_al.errors import UserError


def read_sheets(path: Path, *, max_bytes: int, max_rows: int) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise UserError(f"{path}: unpacks to more than the limit of {max_bytes // 10**6} MB. Save it as CSV.")
        sheets = _load(path, max_rows, results=False)
        if any(cell.startswith("=") for grid in sheets.values() for row in grid for cell in row):
            # A formula gives the result that Excel stored. Without one it was only ever text, such as a label.
            for name, grid in _load(path, max_rows, results=True).items():
                for typed, row in zip(sheets[name], grid, strict=True):
                    typed[:] = [new if new is not None else old for old, new in zip(typed, row, strict=True)]
        return sheets
    except (UserError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise UserError(f"{path}: not a workbook that can be read. Save it again as .xlsx or CSV.") from error


def _load(path: Path, max_rows: int, *, results: bool) -> dict[str, list[list[Any]]]:
    """With `results`, a formula that has no stored result is None."""
    import openpyxl

    sheets: dict[str, list[list[Any]]] = {}
    with (
        warnings.catch_warnings(action="ignore"),  # about styles and drop-down lists, which do not matter here
        closing(openpyxl.load_workbook(path, read_only=True, data_only=results)) as book,
    ):
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state them wrongly
            grid = sheets[sheet.title] = []
            for line, row in enumerate(sheet.iter_rows()):
                grid.append([_shown(cell, results) for cell in row])
                if line >= max_rows and any(grid[-1]):
                    raise UserError(f"{path}: more than the limit of {max_rows:,} rows for a table. Split it.")
    return sheets


def _shown(cell: Any, results: bool) -> str | None:
    value = cell.value
    if value is None:
        return None if results and cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # the format 00 shows 1 as 01
    return f"{value:.15g}" if isinstance(value, float) else str(value)

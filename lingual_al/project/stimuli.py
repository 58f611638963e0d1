"""A project's stimuli.csv: one row for each sound, with its item, role, text and levels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lingual_al.formats.tables import Row, Table, read_table, write_table

TABLE = "stimuli.csv"
FOLDER = "stimuli"
ROLES = ("test", "practice", "filler", "catch", "unused")
OWN_COLUMNS = ("file", "item", "text", "role", "expected")
MAX_STIMULI = 50_000


@dataclass(frozen=True)
class Stimulus:
    file: str  # with slashes; relative to the project once it is imported
    item: str = ""
    levels: dict[str, str] = field(default_factory=dict)  # by factor; only test stimuli need them
    text: str = ""  # shown while it plays
    role: str = "test"
    expected: str = ""  # a catch trial's right label


def factors_of(stimuli: Sequence[Stimulus]) -> list[str]:
    return list(dict.fromkeys(factor for stimulus in stimuli for factor in stimulus.levels))


def read_stimuli(folder: Path) -> list[Stimulus]:
    """The stimuli of the project in `folder`; none if it has no table yet."""
    if not (folder / TABLE).exists():
        return []
    return parse_stimuli(read_table(folder / TABLE, ["file"], allow_empty=True))


def write_stimuli(folder: Path, stimuli: Sequence[Stimulus]) -> None:
    factors = factors_of(stimuli)
    plain = Stimulus("")
    extras = [name for name in OWN_COLUMNS[2:] if any(getattr(s, name) != getattr(plain, name) for s in stimuli)]
    write_table(
        folder / TABLE,
        ["file", "item", *extras, *factors],
        (
            [s.file, s.item, *(getattr(s, name) for name in extras), *(s.levels.get(name) for name in factors)]
            for s in stimuli
        ),
    )


def parse_stimuli(table: Table) -> list[Stimulus]:
    """One stimulus for each row. Every other column that is filled in anywhere is a factor."""
    if len(table.rows) > MAX_STIMULI:
        raise table.rows[MAX_STIMULI].error(f"more than the limit of {MAX_STIMULI:,} stimuli.")
    factors = [name for name in table.columns if name not in OWN_COLUMNS and any(row[name] for row in table.rows)]
    return [_parse(row, factors) for row in table.rows]


def _parse(row: Row, factors: list[str]) -> Stimulus:
    role = row.get("role", "").lower() or "test"
    if role not in ROLES:
        raise row.error(
            f"the role “{row['role']}” is none of {', '.join(ROLES)}. If it is a factor, rename the column."
        )
    return Stimulus(
        file=row.text("file").replace("\\", "/"),
        item=row.get("item", ""),
        levels={name: row[name] for name in factors if row[name]},
        text=row.get("text", ""),
        role=role,
        expected=row.get("expected", ""),
    )

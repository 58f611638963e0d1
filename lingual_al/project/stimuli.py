"""A project's stimuli.csv: one row for each sound, with its item, role, text and levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from lingual_al.formats.tables import Row, Table, read_table, write_table
from lingual_al.parsing import column_name
from lingual_al.project.own_tables import reading_own, remember_words

TABLE = "stimuli.csv"
FOLDER = "stimuli"
ROLES = ("test", "practice", "filler", "catch", "training", "exposure", "unused")
OWN_COLUMNS = ("file", "item", "text", "role", "expected")
BUTTON_PREFIX = "button_"  # the column button_RQ says what the button for RQ shows
PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".svg")
MAX_STIMULI = 50_000


@dataclass(frozen=True)
class Stimulus:
    file: str  # with slashes; relative to the project once it is imported
    item: str = ""
    levels: dict[str, str] = field(default_factory=dict)  # by factor; only test stimuli need them
    text: str = ""  # shown while it plays
    role: str = "test"
    expected: str = ""  # the right label, for a catch trial or for feedback
    buttons: dict[str, str] = field(default_factory=dict)  # by label: a text, or a picture's file, like `file`

    @property
    def pictures(self) -> list[str]:
        return [shown for shown in self.buttons.values() if is_picture(shown)]


def is_picture(shown: str) -> bool:
    """Whether what a button shows is a picture's file. Anything else is text."""
    return shown.lower().endswith(PICTURE_ENDINGS)


def with_labels(stimuli: Sequence[Stimulus], labels: Sequence[str]) -> list[Stimulus]:
    """The stimuli with their buttons under these labels. A column's name does not keep a label's capitals."""
    label_of = {column_name(label): label for label in labels}
    renamed = []
    for stimulus in stimuli:
        buttons = {label_of.get(column_name(name), name): shown for name, shown in stimulus.buttons.items()}
        renamed.append(replace(stimulus, buttons=buttons) if buttons else stimulus)
    return renamed


def button_labels(stimuli: Iterable[Stimulus]) -> list[str]:
    """Every label that any of the stimuli has a button for, in the order they first come."""
    return list(dict.fromkeys(label for stimulus in stimuli for label in stimulus.buttons))


def with_role(stimuli: Iterable[Stimulus], role: str) -> list[Stimulus]:
    return [stimulus for stimulus in stimuli if stimulus.role == role]


def factors_of(stimuli: Sequence[Stimulus]) -> list[str]:
    """Every factor that any of the stimuli has a level of, in the order they first come."""
    return list(dict.fromkeys(factor for stimulus in stimuli for factor in stimulus.levels))


def read_stimuli(folder: Path) -> list[Stimulus]:
    """The stimuli of the project in `folder`; none if it has no table yet."""
    if not (folder / TABLE).exists():
        return []
    with reading_own(folder, folder / TABLE):
        return parse_stimuli(read_table(folder / TABLE, ["file"], allow_empty=True))


def write_stimuli(folder: Path, stimuli: Sequence[Stimulus], target: Path | None = None) -> None:
    """Write the project's table, or a `target` that will become it.

    It has the columns text, role, expected and those for buttons only if a stimulus needs them.
    """
    columns = {
        "file": [stimulus.file for stimulus in stimuli],
        "item": [stimulus.item for stimulus in stimuli],
    }
    if any(stimulus.text for stimulus in stimuli):
        columns["text"] = [stimulus.text for stimulus in stimuli]
    if any(stimulus.role != "test" for stimulus in stimuli):
        columns["role"] = [stimulus.role for stimulus in stimuli]
    if any(stimulus.expected for stimulus in stimuli):
        columns["expected"] = [stimulus.expected for stimulus in stimuli]
    for label in button_labels(stimuli):
        columns[BUTTON_PREFIX + label] = [stimulus.buttons.get(label, "") for stimulus in stimuli]
    factors = factors_of(stimuli)
    levels = [[stimulus.levels.get(factor, "") for stimulus in stimuli] for factor in factors]
    rows = list(zip(*columns.values(), *levels, strict=True))
    write_table(target or folder / TABLE, [*columns, *factors], rows)
    remember_words(folder, chain(columns, factors, *rows))


def parse_stimuli(table: Table) -> list[Stimulus]:
    """One stimulus for each row. Every other column that is filled in anywhere is a factor."""
    if len(table.rows) > MAX_STIMULI:
        raise table.rows[MAX_STIMULI].error(f"more than the limit of {MAX_STIMULI:,} stimuli.")
    filled = [name for name in table.columns if name not in OWN_COLUMNS and any(row[name] for row in table.rows)]
    buttons = [name for name in filled if name.startswith(BUTTON_PREFIX)]
    factors = [name for name in filled if name not in buttons]
    return [_parse(row, factors, buttons) for row in table.rows]


def _parse(row: Row, factors: list[str], buttons: list[str]) -> Stimulus:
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
        buttons={name.removeprefix(BUTTON_PREFIX): _shown(row[name]) for name in buttons if row[name]},
    )


def _shown(cell: str) -> str:
    return cell.replace("\\", "/") if is_picture(cell) else cell

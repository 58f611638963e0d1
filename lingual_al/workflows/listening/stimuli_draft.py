"""A stimulus table that the researcher can still change, before it becomes the project's."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonpath
from pathlib import Path

from lingual_al.audio.reading import sound_files
from lingual_al.errors import UserError
from lingual_al.formats.tables import column_name, read_table
from lingual_al.project.stimuli import MAX_STIMULI, OWN_COLUMNS, ROLES, Stimulus, factors_of, parse_stimuli
from lingual_al.workflows.listening.stimuli_names import propose_columns

USES = ("factor", "item", "ignore")


@dataclass
class Column:
    name: str
    use: str  # one of USES, or else "role", "text" or "expected", which are fixed
    values: list[str]


@dataclass
class Draft:
    folder: Path  # what `files` are relative to
    files: list[str]
    columns: list[Column]

    @classmethod
    def of(cls, folder: Path, stimuli: Sequence[Stimulus]) -> "Draft":
        columns = [Column("item", "item", [stimulus.item for stimulus in stimuli])]
        columns += [Column(name, "factor", [s.levels.get(name, "") for s in stimuli]) for name in factors_of(stimuli)]
        columns += [Column(name, name, [getattr(s, name) for s in stimuli]) for name in ("role", "expected", "text")]
        return cls(folder, [stimulus.file for stimulus in stimuli], columns)

    def remove(self, rows: Sequence[int]) -> None:
        for row in sorted(rows, reverse=True):
            del self.files[row]
            for column in self.columns:
                del column.values[row]

    def add_factor(self) -> None:
        at = sum(column.use in USES for column in self.columns)
        self.columns.insert(at, Column(f"factor_{at}", "factor", [""] * len(self.files)))

    def stimuli(self) -> list[Stimulus]:
        """The rows, with whole paths. Several columns used as the item are joined."""
        factors = [(column_name(column.name), column.values) for column in self.columns if column.use == "factor"]
        names = [name for name, _ in factors]
        for index, name in enumerate(names):
            if not name or name in OWN_COLUMNS or name in names[:index]:
                raise UserError(f"Give each factor a name of its own, other than {', '.join(OWN_COLUMNS)}.")
        items = [column.values for column in self.columns if column.use == "item"]
        fixed = {column.use: column.values for column in self.columns if column.use not in USES}
        if unknown := set(fixed["role"]) - set(ROLES):
            raise UserError(f"The role “{unknown.pop()}” is none of {', '.join(ROLES)}.")
        return [
            Stimulus(
                file=(self.folder / file).as_posix(),
                item="_".join(values[row] for values in items if values[row]),
                levels={name: values[row] for name, values in factors if values[row]},
                text=fixed["text"][row],
                role=fixed["role"][row],
                expected=fixed["expected"][row],
            )
            for row, file in enumerate(self.files)
        ]


def draft_from_sounds(paths: Sequence[Path], known: Sequence[Stimulus] = ()) -> Draft:
    """Sounds and folders of sounds, with factors, items and roles proposed from their names.

    A proposed factor takes the name of the factor among the `known` stimuli that it shares levels with.
    """
    files = [path.absolute() for path in sound_files(paths)]
    if len(files) > MAX_STIMULI:
        raise UserError(f"{paths[0]}: more than the limit of {MAX_STIMULI:,} stimuli.")
    folder = Path(commonpath([file.parent for file in files]))
    names = [file.relative_to(folder) for file in files]
    columns = propose_columns(names)
    items, roles = columns.pop("item"), columns.pop("role")
    levels = {factor: {s.levels[factor] for s in known if factor in s.levels} for factor in factors_of(known)}
    for name in [name for name in columns if name not in levels]:
        alike = [factor for factor in levels if factor not in columns and levels[factor] & set(columns[name])]
        if len(alike) == 1:
            columns = {alike[0] if key == name else key: values for key, values in columns.items()}
    rows = [
        Stimulus(name.as_posix(), items[i], {factor: values[i] for factor, values in columns.items()}, role=roles[i])
        for i, name in enumerate(names)
    ]
    return Draft.of(folder, rows)


def draft_from_table(path: Path) -> Draft:
    table = read_table(path.absolute(), ["file"])
    folder = table.path.parent
    draft = Draft.of(folder, parse_stimuli(table))
    for index, row in enumerate(table.rows):
        file = row.path("file")
        draft.files[index] = (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
    return draft

"""A reading while it is being worked out."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.parsing import column_name
from lingual_al.workflows.exchange.responses.programs import GORILLA_PREFIX, SCALE_COLUMNS, Program
from lingual_al.workflows.exchange.responses.reading import (
    SOURCE_COLUMN,
    LeftOut,
    Question,
    Reading,
    Reply,
    RowFilter,
    StudySoFar,
    TimeUnit,
    Topic,
    Unused,
)
from lingual_al.workflows.exchange.responses.rows import ResponseRows
from lingual_al.workflows.exchange.responses.sources import ResponseFiles

_LONGEST_LISTING = 300  # characters


@dataclass(eq=False)
class ReadingDraft:
    """What has been settled so far. Each step fills in its part, and a role with no column stays empty."""

    files: ResponseFiles
    given: Reading
    study: StudySoFar
    rows: ResponseRows  # those that are still taken for trials

    participant: str = ""
    answer: str = ""
    item: str = ""
    group: str = ""
    rt: str = ""
    rt_unit: TimeUnit = "s"
    sound: str = ""
    block: str = ""
    visit: str = ""
    pattern: str = ""
    pattern_fields: list[str] = field(default_factory=list)
    cues: list[str] = field(default_factory=list)
    covariates: list[str] = field(default_factory=list)
    identifying: list[str] = field(default_factory=list)  # the columns that a session's id is made from

    filters: list[RowFilter] = field(default_factory=list)
    dropped_rows: int = 0
    label_of: dict[str, str | None] = field(default_factory=dict)  # for each answer in the files; None is a time-out
    known_scale: Scale | None = None  # of the project or of our own export, unless it is two choices
    scale: Scale | None = None
    visit_of: dict[str, int] = field(default_factory=dict)  # for each cell of the visits' column
    unread_times: int = 0
    unused: dict[str, Unused] = field(default_factory=dict)
    left_out: dict[str, LeftOut] = field(default_factory=dict)
    joined: list[tuple[str, ...]] = field(default_factory=list)
    kept_apart: list[tuple[str, ...]] = field(default_factory=list)
    as_typed: ResponseRows | None = None  # the trials before their spellings were settled
    questions: list[Question] = field(default_factory=list)

    @property
    def program(self) -> Program:
        return self.files.program

    @property
    def has_ratings(self) -> bool:
        return self.given.as_ratings or bool(self.known_scale and self.known_scale.is_ordered)

    @property
    def scale_columns(self) -> list[str]:
        """Those in which our own export describes its answers. In an export of two choices, such names are cues."""
        is_described = self.program is Program.LINGUAL and set(SCALE_COLUMNS[:2]) <= self.rows.columns.keys()
        return [name for name in SCALE_COLUMNS if name in self.rows.columns] if is_described else []

    @property
    def own_columns(self) -> list[str]:
        """The columns of the tables that still have rows, and those from the sounds' names."""
        tables = [self.rows.tables[index].table for index in self.rows.present()]
        names = [name for table in tables for name in table.columns]
        return list(dict.fromkeys(names + self.pattern_fields))

    def column(self, typed: str) -> str:
        """The column that the user named, or none for an empty name."""
        name = column_name(typed)
        if name not in self.rows.columns:
            name = name.removeprefix(GORILLA_PREFIX)
        if name == "subject" and name not in self.rows.columns and self.program is Program.PRAAT:
            return SOURCE_COLUMN  # Praat's own table calls the name of the results so
        if name and name not in self.rows.columns:
            found = ", ".join([*self.own_columns, SOURCE_COLUMN])[:_LONGEST_LISTING]
            raise UserError(f"{self.files}: no column named {name}. There are: {found}.")
        return name

    def ask(self, topic: Topic, text: str, option: str, replies: Iterable[Reply], place: str = "") -> None:
        """Note an open question. The step goes on with its best guess, so that all are asked at once."""
        self.questions.append(Question(topic, place or str(self.files), text, option, list(replies)))

    def leave_out(self, tables: Iterable[int], reason: LeftOut) -> None:
        indexes = list(tables)
        for index in indexes:
            self.left_out[self.rows.title(index)] = reason
        self.rows = self.rows.only(~np.isin(self.rows.source, indexes))

    def change_cells(self, name: str, new_cell: dict[str, str]) -> None:
        self.rows = self.rows.with_column(name, self.rows[name].mapped(lambda cell: new_cell.get(cell, cell)))

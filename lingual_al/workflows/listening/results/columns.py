"""What the exported tables share: how they are put together, and under which column each factor stands."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from lingual_al.cues.design import Design
from lingual_al.cues.scale import Scale
from lingual_al.formats.sheets import OutputTable
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.workflows.exchange.responses import (
    FACTOR_PREFIX,
    FIELD_PREFIX,
    LEADING_COLUMNS,
    OCCASION_COLUMNS,
    SCALE_COLUMNS,
    TRAILING_COLUMNS,
)
from lingual_al.workflows.listening.results.occasions import occasion_kind

Record = dict[str, object]  # one row of a table, by column

PROBABILITY_PREFIX = "probability_"  # before each category's label
_RESULT_COLUMNS = (
    "scope",
    "name",
    "probability",
    "lower",
    "upper",
    "observed",
    "answers",
    "predicted",
    "standardised",
    "seconds",
)
_BEYOND_TWO_CHOICES = (*SCALE_COLUMNS, "label", "mean_rating")


@dataclass(frozen=True)
class ExportedColumns:
    """A name is taken only in the studies that have such a column, so that others' scripts go on working."""

    scale: Scale
    has_occasions: bool

    @classmethod
    def of(cls, project: Project) -> "ExportedColumns":
        return cls(project.settings.listening.scale, sessions.has_blocks_or_visits(project))

    def of_cues(self, cues: Collection[str]) -> dict[str, str]:
        """A cue's column has its name, with a prefix if that could be mistaken for another column."""
        taken = {*LEADING_COLUMNS, *TRAILING_COLUMNS, *_RESULT_COLUMNS}
        prefixes: tuple[str, ...] = (FACTOR_PREFIX, FIELD_PREFIX)
        if self.has_occasions or set(OCCASION_COLUMNS).issubset(cues):  # an import knows ours by their being a pair
            taken.update(OCCASION_COLUMNS)
        if not self.scale.is_two_choice:
            taken.update(_BEYOND_TWO_CHOICES)
            prefixes += (PROBABILITY_PREFIX,)
        return {cue: FACTOR_PREFIX + cue if cue in taken or cue.startswith(prefixes) else cue for cue in cues}

    def of_design(self, design: Design) -> list[str]:
        """In the order of its factors."""
        columns = self.of_cues([factor for factor in design.factors if factor not in design.occasions])
        return [columns.get(factor) or occasion_kind(factor) for factor in design.factors]


def table_of(name: str, records: list[Record], columns: Sequence[str] = (), factors: Iterable[str] = ()) -> OutputTable:
    """`columns` are needed only if there may be no records; otherwise the first record's are used."""
    header = columns or list(records[0])
    rows = [[record[column] for column in header] for record in records]
    fields = [column for column in header if column.startswith(FIELD_PREFIX)]
    return OutputTable(name, header, rows, maybe_numeric={*factors, *fields})

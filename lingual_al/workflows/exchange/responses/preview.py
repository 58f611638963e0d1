"""What the import dialog shows of a reading, worked out away from the window's thread."""

from dataclasses import dataclass

import numpy as np

from lingual_al.cues.design import sort_levels
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.rows import ResponseRows, crossed
from lingual_al.workflows.exchange.responses.sources import ResponseFiles
from lingual_al.workflows.exchange.responses.understanding import TrialCounts, Understanding, understand

_ROWS_SHOWN = 200
_VALUES_SHOWN = 30
_LONGEST_CELL = 40  # characters


@dataclass(frozen=True, eq=False)
class ReadingPreview:
    """A reading, with the first cells of each column."""

    understanding: Understanding
    counts: TrialCounts
    trials: dict[str, list[str]]
    dropped: dict[str, list[str]]
    values: dict[str, list[str]]  # some of each column's, in all the rows
    answers: dict[str, int]  # how often the commonest were given


def preview_reading(files: ResponseFiles, reading: Reading, study: StudySoFar) -> ReadingPreview:
    understanding = understand(files, reading, study)
    draft = understanding.draft
    kept = draft.rows
    everything = files.rows
    places = crossed(np.concatenate([everything.source, kept.source]), np.concatenate([everything.lines, kept.lines]))
    is_dropped = ~np.isin(places[: len(everything)], places[len(everything) :])
    values = {name: column.filled[:_VALUES_SHOWN] for name, column in (kept.columns | everything.columns).items()}
    given = kept[draft.answer].counts if draft.answer else {}
    commonest = sorted(given, key=given.__getitem__, reverse=True)[:_VALUES_SHOWN]
    return ReadingPreview(
        understanding,
        understanding.counts,
        trials=_first_cells(kept, np.arange(len(kept))),
        dropped=_first_cells(everything, np.flatnonzero(is_dropped)),
        values=values,
        answers={cell: given[cell] for cell in map(str, sort_levels(commonest))},
    )


def _first_cells(rows: ResponseRows, chosen: np.ndarray) -> dict[str, list[str]]:
    cells = {}
    for name, column in rows.columns.items():
        cells[name] = [" ".join(cell[:_LONGEST_CELL].split()) for cell in column.only(chosen[:_ROWS_SHOWN]).cells()]
    return cells

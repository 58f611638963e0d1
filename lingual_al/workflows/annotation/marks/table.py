"""Measured stretches as a table with a row for each."""

import math
from collections.abc import Sequence

from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import rounded
from lingual_al.prosody.measurements import Measurements
from lingual_al.workflows.annotation.marks.measurements import MeasuredStretch

NAME = "measurements"
_TIME_DECIMALS = 6
_SYLLABLE_TIMES = ("penultimate_start", "penultimate_end", "last_start", "last_end")

CellsByColumn = dict[str, object]


def sound_cells(stretch: MeasuredStretch, file: str) -> CellsByColumn:
    """Where the stretch is, and its measurements. `file` is how the table names its sound file."""
    place = stretch.place
    edges = [round(time, _TIME_DECIMALS) for syllable in stretch.syllables for time in syllable]
    missing = [math.nan] * (len(_SYLLABLE_TIMES) - len(edges))
    return {
        "file": file,
        "start": round(place.start, _TIME_DECIMALS),
        "end": round(place.end, _TIME_DECIMALS),
        "speaker": place.speaker,
        "words": stretch.words,
        **dict(zip(Measurements._fields, map(rounded, stretch.sound), strict=True)),
        **dict(zip(_SYLLABLE_TIMES, missing + edges, strict=True)),
        "syllables_corrected": stretch.syllables_corrected,
        "recording": place.name,
        "track": stretch.track + 1,
        "channel": stretch.channel + 1 if isinstance(stretch.channel, int) else stretch.channel,
        "words_machine_made": stretch.words_machine_made,
    }


def stretch_cells(stretch: MeasuredStretch, file: str) -> CellsByColumn:
    """As `sound_cells`, with what the raters and the detector made of the stretch."""
    cells = sound_cells(stretch, file)
    place = {column: cells[column] for column in ("file", "start", "end", "speaker", "words")}
    judged: CellsByColumn = {
        "label": stretch.label,
        "type": stretch.type,
        "grade": rounded(stretch.grade),
        "judged_by": stretch.judged_by,
        "probability": rounded(stretch.probability),
        "held_out": stretch.held_out,
    }
    return place | judged | cells


def table_of(rows: Sequence[CellsByColumn], typed_columns: Sequence[str] = ()) -> OutputTable:
    """There must be a row. The `typed_columns` hold text from the user's own table, which may spell numbers."""
    return OutputTable(NAME, list(rows[0]), [list(row.values()) for row in rows], typed_columns)

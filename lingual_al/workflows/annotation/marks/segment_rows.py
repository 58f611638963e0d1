"""Measuring the rows of a segment table, each over its own start and end."""

from collections.abc import Sequence

from lingual_al.errors import UserError
from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import Table
from lingual_al.jobs import Runner
from lingual_al.prosody.measurements import Measurements
from lingual_al.prosody.pauses import speech_runs
from lingual_al.workflows.annotation.detector.measuring import StretchPlace
from lingual_al.workflows.annotation.detector.saved import SavedDetector
from lingual_al.workflows.annotation.detector.table_sounds import table_sounds
from lingual_al.workflows.annotation.marks.measurements import (
    MeasuredStretch,
    MeasuredStretches,
    Measuring,
    measure_selection,
)
from lingual_al.workflows.annotation.marks.table import stretch_cells, table_of
from lingual_al.workflows.annotation.recordings.conditions import read_conditions
from lingual_al.workflows.annotation.recordings.segments import Segment

# No sound says these, so the table's own cells stand. Any other column of the same name as ours is measured anew.
_AS_TYPED = ("speaker", "words", "words_machine_made", "label", "type", "grade", "judged_by", "recording")


def measure_rows(segments: Sequence[Segment], detector: SavedDetector | None, runner: Runner) -> MeasuredStretches:
    """A stretch for each row, in the table's order. Rows without a speaker take their file for one."""
    measuring = Measuring(detector)
    measuring.stretches = [_unmeasured(segment) for segment in segments]
    any_read = False
    for sound in table_sounds(segments, read_conditions(segments), runner):
        if isinstance(sound, UserError):
            measuring.problems.append(str(sound))
            continue
        any_read = True
        places = list(sound.places.values())
        measuring.add_voices(places[0].recording, sound.contours, sound.turns)
        if detector:
            measuring.to_score.update(zip(sound.places, sound.stretches(places), strict=True))
        speech = speech_runs(sound.contours)
        for index, place in sound.places.items():
            measured, syllables = measure_selection(sound.contours, place.start, place.end, speech=speech)
            source = sound.source
            measuring.stretches[index] = MeasuredStretch(
                place, source.path, source.choice, measured, syllables, track=source.track
            )
    if not any_read:
        others = f" None of the table's {len(measuring.problems)} files can be used."
        raise UserError(measuring.problems[0] + (others if len(measuring.problems) > 1 else ""))
    return measuring.finish(runner)


def with_own_columns(table: Table, stretches: Sequence[MeasuredStretch]) -> OutputTable:
    """The measurements, followed by the table's other columns, so that nothing need be joined."""
    rows = []
    for row, stretch in zip(table.rows, stretches, strict=True):
        cells = stretch_cells(stretch, row["file"])
        cells |= {"speaker": "", "judged_by": None}
        cells |= {column: row[column] for column in _AS_TYPED if column in row}
        cells |= {table.headers[place]: row[column] for column, place in table.positions.items() if column not in cells}
        rows.append(cells)
    return table_of(rows, typed_columns=["grade", "judged_by", *table.headers])


def _unmeasured(segment: Segment) -> MeasuredStretch:
    place = StretchPlace("", segment.file.stem, segment.start, segment.end, segment.speaker)
    sound = Measurements(segment.end - segment.start)
    return MeasuredStretch(place, segment.file, segment.channel, sound, track=segment.track)

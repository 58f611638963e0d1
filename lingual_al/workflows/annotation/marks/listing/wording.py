"""The list's columns, captions and sentences."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from lingual_al.project.marks import BACKGROUND, NUCLEUS
from lingual_al.words import counted, listed
from lingual_al.workflows.annotation.marks.listing.filtering import GradeRange, SortKey
from lingual_al.workflows.annotation.marks.listing.rows import ListedRow, RowClass
from lingual_al.workflows.annotation.marks.wording import MEASURE_CAPTIONS
from lingual_al.workflows.annotation.raters.wording import LABEL_CAPTIONS

CLASS_CAPTIONS = {
    RowClass.NUCLEUS: LABEL_CAPTIONS[NUCLEUS],
    RowClass.BELOW_GRADE: "Below the grade",
    RowClass.BACKGROUND: LABEL_CAPTIONS[BACKGROUND],
    RowClass.UNJUDGED: "Not judged",
    RowClass.STRAY: "On no stretch",
}
GRADE_CAPTIONS = {
    GradeRange.ALL_MARKED: "Marked by all",
    GradeRange.HALF_OR_MORE: "By half or more",
    GradeRange.ABOVE_ZERO: "By someone",
    GradeRange.DISPUTED: "By some, not all",
    GradeRange.ZERO: "By no one",
}
_USUAL_MEASUREMENTS = ("rise_between_st", "rise_within_st", "last_f0_st", "last_duration_s", "pause_s")
_MOST_NAMED = 3


class ListColumn(NamedTuple):
    heading: str
    text: Callable[[ListedRow], str]
    key: SortKey | None  # None is the project's order of recordings
    numeric: bool = False
    italic: Callable[[ListedRow], bool] = lambda _: False  # as machine-made text is


def _text_column(heading: str, text: Callable[[ListedRow], str]) -> ListColumn:
    return ListColumn(heading, text, text)


def _measurement_column(name: str) -> ListColumn:
    caption = MEASURE_CAPTIONS[name]
    value = attrgetter(f"measured.sound.{name}")
    return ListColumn(caption.with_unit, lambda row: caption.number(value(row)), value, numeric=True)


def _grade(row: ListedRow) -> str:
    grade, judged_by = row.measured.grade, row.measured.judged_by
    return "" if grade is None else f"{round(grade * judged_by)} of {judged_by}"


def _marked_by(row: ListedRow) -> str:
    nuclei = [vote for vote in row.votes if vote.label == NUCLEUS]
    return ", ".join(sorted(f"{vote.rater} (student)" if vote.student else vote.rater for vote in nuclei))


def _probability(row: ListedRow) -> str:
    probability = row.measured.probability
    return "" if probability is None else f"{probability:.0%}"


def list_columns(rows: Sequence[ListedRow], *, all_measurements: bool) -> list[ListColumn]:
    """The columns to show. One that is empty in all these rows would only take up room."""
    measurements = MEASURE_CAPTIONS if all_measurements else _USUAL_MEASUREMENTS
    columns = [
        ListColumn("Recording", attrgetter("measured.place.name"), None),
        ListColumn("End (s)", lambda row: f"{row.measured.place.end:.2f}", attrgetter("measured.place.end"), True),
        _text_column("Speaker", attrgetter("measured.place.speaker")),
        _text_column("Words", attrgetter("measured.words"))._replace(italic=attrgetter("measured.words_machine_made")),
        _text_column("Class", lambda row: CLASS_CAPTIONS[row.row_class]),
        _text_column("Type", attrgetter("measured.type")),
        ListColumn("Grade", _grade, attrgetter("measured.grade"), numeric=True),
        ListColumn("Detector", _probability, attrgetter("measured.probability"), numeric=True),
        *map(_measurement_column, measurements),
        _text_column("Marked by", _marked_by),
        _text_column("Notes", lambda row: "; ".join(row.notes)),
    ]
    return [column for column in columns if any(map(column.text, rows))]


def row_count(kept: int, total: int) -> str:
    if kept == total:
        return counted(total, "row")
    if kept == 0:
        return "No row matches. Change the search, or clear the filters."
    return f"{kept:,} of {counted(total, 'row')}"


def blind_notice(recording_count: int) -> str:
    return (
        "To keep you blind, this page hides the other raters' and the detector's judgements in "
        f"{counted(recording_count, 'recording')}. It shows your own."
    )


def unblinding_question(names: Sequence[str]) -> str:
    return (
        f"Show the other raters' and the detector's judgements in {listed(names, _MOST_NAMED)}?\n\n"
        "What you mark there afterwards does not count for agreement. What you have marked already still counts. "
        "To stay blind in the others, filter by one recording first."
    )

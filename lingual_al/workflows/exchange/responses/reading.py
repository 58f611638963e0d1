"""How response files are to be read, and the questions that their data may leave open."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from lingual_al.cues.scale import TWO_CHOICES, Labels, Scale
from lingual_al.errors import UserError
from lingual_al.parsing import column_name

SOURCE_COLUMN = "source_file"  # added to every row: the name of its file or sheet

TimeUnit = Literal["s", "ms"]
Joining = Literal["join", "apart"]


@dataclass(frozen=True)
class RowFilter:
    """Keeps the rows whose cell has this value, or any value if it is empty. Filters on one column add up."""

    column: str
    value: str = ""
    negated: bool = False  # it drops those rows instead

    @classmethod
    def parse(cls, text: str) -> "RowFilter":
        """From COL=VALUE, COL=, COL!=VALUE or COL!=."""
        column, sign, value = text.partition("=")
        if not sign or not column.strip(" !"):
            raise UserError(f"“{text}” is not a filter. Write COLUMN=VALUE, or COLUMN= for the rows that fill it in.")
        return cls(column_name(column.removesuffix("!")), value.strip(), negated=column.endswith("!"))

    def __str__(self) -> str:
        return f"{self.column}{'!=' if self.negated else '='}{self.value}"


@dataclass(frozen=True)
class Reading:
    """The choices about response files. What is None is proposed from the data; an empty name means no column."""

    participant: str | None = None
    answer: str | None = None
    item: str | None = None
    group: str | None = None
    rt: str | None = None
    sound: str | None = None
    block: str | None = None
    visit: str | None = None
    factors: tuple[str, ...] | None = None
    covariates: tuple[str, ...] = ()
    pattern: str | None = None  # gives columns from the sound's name
    where: tuple[RowFilter, ...] = ()
    all_rows: bool = False  # no filters are proposed beside those in `where`
    timeouts: tuple[str, ...] = ()  # answers that mean none was given, beside the usual ones
    rename: Mapping[str, str] = field(default_factory=dict)  # the label of an answer as the files have it
    response: str | None = None  # the modelled one of two answers
    reference: str | None = None  # what three categories or more are compared with
    ratings: bool = False
    scale: tuple[str, ...] = ()  # of ratings: its two ends as numbers, or all its words from the lowest up
    rt_unit: TimeUnit | None = None
    sheets: tuple[str, ...] | None = None
    spellings: Joining | None = None  # for those that may be one level or two
    repeats: Joining | None = None  # for an id that is in several files or sheets

    @property
    def as_ratings(self) -> bool:
        return self.ratings or bool(self.scale)


@dataclass(frozen=True)
class StudySoFar:
    """What a project already has, which a reading follows where the files allow."""

    scale: Scale = TWO_CHOICES
    former_labels: Mapping[str, str] = field(default_factory=dict)
    labels_fixed: bool = False  # whether answers or catch trials depend on them
    levels: Mapping[str, list[str]] = field(default_factory=dict)  # of each factor
    blocks: tuple[str, ...] = ()
    visits: int = 0  # the most that a participant has had

    @property
    def labels(self) -> Labels:
        return self.scale.labels


class Topic(StrEnum):
    """What a question is about."""

    ANSWER = "answer"
    PARTICIPANT = "participant"
    REPEATS = "repeats"
    ROWS = "rows"
    SPELLINGS = "spellings"
    TIMEOUTS = "timeouts"
    KIND = "kind"
    RESPONSE = "response"
    CUES = "cues"


@dataclass(frozen=True)
class Reply:
    """One way to settle a question."""

    caption: str
    reading: Reading


@dataclass(frozen=True)
class Question:
    """Something that the files leave open. A command reports it as an error, with `option` as the way out."""

    topic: Topic
    place: str  # the file, and maybe the row
    text: str
    option: str
    replies: list[Reply]


class Unused(StrEnum):
    """Why a column is no cue."""

    FOLLOWS_ANSWER = "follows answer"
    SECOND_ANSWER = "second answer"
    FOLLOWS_CUE = "follows cue"
    OF_LISTENER = "of listener"
    CONSTANT = "constant"
    BOOKKEEPING = "bookkeeping"
    NOT_CHOSEN = "not chosen"


class LeftOut(StrEnum):
    """Why a file or sheet gave no trials."""

    NO_ANSWERS = "no answers"
    NO_TRIALS = "no trials"
    HIDDEN = "hidden"
    NOT_CHOSEN = "not chosen"
    COPY = "copy"

"""What an edit has done, where that is worth telling the rater."""

from dataclasses import dataclass

from lingual_al.project.marks import Span
from lingual_al.workflows.annotation.editor.steps import EditStep
from lingual_al.workflows.annotation.lags import Lag


@dataclass(frozen=True)
class StepUndone:
    step: EditStep


@dataclass(frozen=True)
class StepRedone:
    step: EditStep


@dataclass(frozen=True)
class PickedSpanDeleted:
    span: Span


@dataclass(frozen=True)
class MarksDeleted:
    count: int


@dataclass(frozen=True)
class StretchRemoved:
    pass


@dataclass(frozen=True)
class SelectionJudged:
    stretches: int


@dataclass(frozen=True)
class JudgementWithdrawn:
    stretches: int
    marks: int


@dataclass(frozen=True)
class TextChanged:
    old: str
    new: str


@dataclass(frozen=True)
class BoundaryRemoved:
    text: str  # of the joined interval


@dataclass(frozen=True)
class WordsAccepted:
    count: int


@dataclass(frozen=True)
class LinkBegun:
    word: str


@dataclass(frozen=True)
class WordsLinked:
    lag: Lag
    replaced: bool  # the word had another rendering


EditOutcome = (
    StepUndone
    | StepRedone
    | PickedSpanDeleted
    | MarksDeleted
    | StretchRemoved
    | SelectionJudged
    | JudgementWithdrawn
    | TextChanged
    | BoundaryRemoved
    | WordsAccepted
    | LinkBegun
    | WordsLinked
)

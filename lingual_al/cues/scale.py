"""What a listener can answer. Settings import this, so it imports nothing heavy."""

import math
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral, Real

from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number

MAX_CATEGORIES = 8
FEWEST_POINTS, MOST_POINTS = 3, 11  # of a rating scale
SLIDER_BINS = 11

Labels = tuple[str, ...]
LABELS: Labels = ("RQ", "ISQ")

# With two choices, True for the first label. With categories, the label's position. On a scale, the number given.
Response = bool | int | float


class AnswerKind(StrEnum):
    CHOICE = "choice"  # a button for each label
    RATING = "rating"  # a button for each whole number between two labels
    SLIDER = "slider"  # any place between two labels


@dataclass(frozen=True)
class Scale:
    """Two choices, three to eight categories, a rating scale or a slider.

    With two labels, positive weights favour the first. So on a rating scale or a slider, the first names the high end.
    With more, each label has its own weights: its log-odds against `reference`, which by default is the second.

    The models know a response by its outcome, a number below `size`. With two choices, 1 is the first label. With
    categories, it is the label's position. On a scale, outcomes rise with the rating.
    """

    labels: Labels = LABELS
    kind: AnswerKind = AnswerKind.CHOICE
    lowest: int = 0  # the ends of a rating scale or a slider
    highest: int = 0
    reference: str = ""

    @classmethod
    def choices(cls, *labels: str, reference: str = "") -> "Scale":
        return cls(labels, reference=reference)

    @classmethod
    def ratings(cls, lowest: int, highest: int, *, low: str = "low", high: str = "high") -> "Scale":
        return cls((high, low), AnswerKind.RATING, lowest, highest)

    @classmethod
    def slider(cls, lowest: int = 0, highest: int = 100, *, low: str = "low", high: str = "high") -> "Scale":
        return cls((high, low), AnswerKind.SLIDER, lowest, highest)

    def __post_init__(self) -> None:
        keys = [name_key(label) for label in self.labels]
        if not all(keys) or len(set(keys)) < len(keys):
            raise UserError("The response labels must be filled in, and must differ.")
        if self.is_ordered:
            self._check_ends()
        elif not 2 <= len(keys) <= MAX_CATEGORIES:
            raise UserError(f"A study has 2 to {MAX_CATEGORIES} response labels, and cannot have {len(keys)}.")
        if self.reference and self.reference not in self.labels:
            raise UserError(f"The reference “{self.reference}” is none of the labels {', '.join(self.labels)}.")
        # Equal scales must compare equal, however they were written.
        object.__setattr__(self, "reference", (self.reference or self.labels[1]) if self.has_categories else "")

    def _check_ends(self) -> None:
        if len(self.labels) != 2:
            raise UserError("A rating scale or a slider has two labels, one for each end.")
        if self.highest <= self.lowest:
            raise UserError(f"A scale runs from a lower number to a higher, not from {self.lowest} to {self.highest}.")
        if self.kind == AnswerKind.RATING and not FEWEST_POINTS <= self.size <= MOST_POINTS:
            raise UserError(
                f"A rating scale has {FEWEST_POINTS} to {MOST_POINTS} points, and {self.lowest} to {self.highest} "
                f"are {self.size}. Use two buttons for fewer, and a slider for more."
            )

    @property
    def is_ordered(self) -> bool:
        """Whether it is a rating scale or a slider."""
        return self.kind != AnswerKind.CHOICE

    @property
    def has_categories(self) -> bool:
        """Whether there are three labels or more."""
        return len(self.labels) > 2

    @property
    def is_two_choice(self) -> bool:
        return not self.is_ordered and not self.has_categories

    @property
    def compared(self) -> Labels:
        """The labels that have weights: every category but the reference, or else the first."""
        if self.has_categories:
            return tuple(label for label in self.labels if label != self.reference)
        return self.labels[:1]

    @property
    def size(self) -> int:
        """The number of outcomes."""
        if self.kind == AnswerKind.SLIDER:
            return SLIDER_BINS
        return self.highest - self.lowest + 1 if self.is_ordered else len(self.labels)

    def response_of(self, label: str) -> Response:
        """The response that a stored answer stands for. A rating is stored as its number."""
        if self.is_ordered:
            number = read_number(label)
            return self.checked(label if number is None else number)
        if label not in self.labels:
            raise UserError(f"The answer “{label}” is none of the labels {', '.join(self.labels)}.")
        return self.labels.index(label) if self.has_categories else label == self.labels[0]

    def label_of(self, response: Response) -> str:
        """A response as it is stored."""
        if self.is_ordered:
            return f"{response:.10g}"
        return self.labels[int(response) if self.has_categories else not response]

    def checked(self, response: object) -> Response:
        """The response in its plain form. A choice may also be given as its label."""
        if self.is_ordered:
            number = float(response) if isinstance(response, Real) and not isinstance(response, bool) else math.nan
            if self.lowest <= number <= self.highest and (self.kind == AnswerKind.SLIDER or number.is_integer()):
                return number if self.kind == AnswerKind.SLIDER else int(number)
            wanted = "a number" if self.kind == AnswerKind.SLIDER else "a whole number"
            wanted += f" from {self.lowest} to {self.highest}"
        elif isinstance(response, str):
            return self.response_of(response)
        elif self.has_categories:
            if isinstance(response, Integral) and not isinstance(response, bool) and 0 <= int(response) < self.size:
                return int(response)
            wanted = f"one of the labels, or its position from 0 to {self.size - 1}"
        elif response in (True, False):
            return bool(response)
        else:
            wanted = "True, False or None (no answer)"
        raise UserError(f"A response is {wanted}, and cannot be {response!r}.")

    def outcome_of(self, response: Response) -> int:
        """A slider's outcome is the nearest of its evenly spaced marks, which include its ends and its middle."""
        if not self.is_ordered:
            return int(response)
        from_middle = (self.position_of(response) - 0.5) * (self.size - 1)
        if self.kind == AnswerKind.SLIDER:  # rounded from the middle outwards, so that both halves are cut alike
            from_middle = math.copysign(math.floor(abs(from_middle) + 0.5 + 1e-9), from_middle)
        return round(from_middle + (self.size - 1) / 2)

    def response_at(self, outcome: int) -> Response:
        """The typical response of an outcome."""
        if self.kind == AnswerKind.SLIDER:
            return self.value_at(outcome / (self.size - 1))
        if self.kind == AnswerKind.RATING:
            return self.lowest + outcome
        return outcome if self.has_categories else bool(outcome)

    def position_of(self, response: Response) -> float:
        """Where a rating lies on the scale, from 0 to 1."""
        return (response - self.lowest) / (self.highest - self.lowest)

    def value_at(self, position: float) -> float:
        """The rating at a position from 0 to 1."""
        return self.lowest + position * (self.highest - self.lowest)


TWO_CHOICES = Scale()

"""Whether an answer is the expected one, for catch trials and for feedback."""

from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.parsing import read_number

_SLIDER_TOLERANCE = 0.1  # of its length
_HAIR = 1e-6  # keeps the very middle out of both halves, and rounding out of the matter


def is_right(scale: Scale, label: str, expected: str) -> bool:
    """`label` is the answer as it is stored."""
    if not scale.is_ordered:
        return label == expected
    rating, span = read_number(label), right_span(scale, expected)
    return rating is not None and span is not None and span[0] <= scale.position_of(rating) <= span[1]


def right_span(scale: Scale, expected: str) -> tuple[float, float] | None:
    """The right positions on a scale from 0 to 1: an end's own half, or those at a number."""
    high, low = scale.labels
    if expected == high:
        return 0.5 + _HAIR, 1.0
    if expected == low:
        return 0.0, 0.5 - _HAIR
    number = read_number(expected)
    if number is None:
        return None
    margin = _HAIR + (_SLIDER_TOLERANCE if scale.kind == AnswerKind.SLIDER else 0)
    position = scale.position_of(number)
    return max(position - margin, 0.0), min(position + margin, 1.0)

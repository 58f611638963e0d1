"""The keys that a participant answers with, unless the study sets its own."""

from string import ascii_uppercase

from lingual_al.cues.scale import MOST_POINTS, AnswerKind, Scale

TWO_KEYS = ("F", "J")


def button_count(scale: Scale) -> int:
    return 0 if scale.kind == AnswerKind.SLIDER else scale.size


def usual_keys(scale: Scale) -> tuple[str, ...]:
    """A key for each button, from left to right while the low end of a scale is on the left."""
    if scale.is_two_choice:
        return TWO_KEYS
    if scale.has_categories:
        return tuple(str(place) for place in range(1, scale.size + 1))
    if scale.kind == AnswerKind.SLIDER:
        return ()
    if not has_own_digits(scale):  # the key 1 must never give a rating of -3
        return tuple(ascii_uppercase[: scale.size])
    beyond_nine = {10: "0" if scale.lowest > 0 else "X", 11: "X"}
    return tuple(beyond_nine.get(rating, str(rating)) for rating in range(scale.lowest, scale.highest + 1))


def has_own_digits(scale: Scale) -> bool:
    """Whether a rating is typed as its number, so that its key goes with it when the scale is turned round."""
    return scale.kind == AnswerKind.RATING and scale.lowest >= 0 and scale.highest <= MOST_POINTS

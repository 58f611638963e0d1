"""Where each answer stands in a participant's window, and which key gives it."""

import math
from typing import NamedTuple

from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.project.settings.keys import has_own_digits, usual_keys
from lingual_al.project.settings.listening import ListeningSettings


class Option(NamedTuple):
    """One response button."""

    label: str  # as it is stored
    key: str


def labels_from_left(scale: Scale, left_label: str) -> tuple[str, ...]:
    """The choices, or the two ends of a scale, in their order and turned round until `left_label` is first."""
    first = scale.labels.index(left_label) if left_label in scale.labels else 0
    return scale.labels[first:] + scale.labels[:first]


def is_reversed(scale: Scale, left_label: str) -> bool:
    """Whether a scale has its high end on the left."""
    return scale.is_ordered and left_label == scale.labels[0]


def options(settings: ListeningSettings, left_label: str) -> list[Option]:
    """The response buttons from left to right. A slider has none."""
    scale, keys = settings.scale, settings.response_keys
    if scale.kind == AnswerKind.SLIDER:
        return []
    if scale.kind == AnswerKind.CHOICE:
        return list(map(Option, labels_from_left(scale, left_label), keys))
    labels = [scale.label_of(rating) for rating in range(scale.lowest, scale.highest + 1)]
    if is_reversed(scale, left_label):
        labels.reverse()
        if has_own_digits(scale) and keys == usual_keys(scale):
            keys = keys[::-1]
    return list(map(Option, labels, keys))


def left_label_for(settings: ListeningSettings, row: int, lists: int) -> str:
    """The label on the left for a row of a Latin square with this many lists.

    The labels take turns. Where the turns would keep step with the lists, they shift after each round, so that no list
    keeps one side.
    """
    scale = settings.scale
    labels = scale.labels[::-1] if scale.is_ordered else scale.labels
    if not settings.counterbalance_sides:
        return labels[0]
    in_step = math.gcd(lists, len(labels)) > 1
    shift = row // math.lcm(lists, len(labels)) if in_step else 0
    return labels[(row + shift) % len(labels)]

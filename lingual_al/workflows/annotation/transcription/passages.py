"""Cutting a recording into the passages that the speech model hears at once. Times are in seconds."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lingual_al.prosody.contours import Contours
from lingual_al.prosody.pauses import TimeRange, speech_runs
from lingual_al.speech.phrases import MARGIN_S
from lingual_al.speech.recognising import PASSAGE_S

_FULL_S = PASSAGE_S - 1  # the model needs a little silence after the last word
_LONGEST_PHRASE_S = _FULL_S - 2 * MARGIN_S
_DIP_S = 0.1


class PhrasePlace(NamedTuple):
    speech: TimeRange
    heard: TimeRange  # with its margins


PlannedPassage = tuple[PhrasePlace, ...]  # of a long pause between them, only the margins are heard


def as_passages(places: Iterable[PhrasePlace]) -> list[PlannedPassage]:
    """The phrases, in order, with as many in each passage as the model can hear at once."""
    passages: list[list[PhrasePlace]] = []
    room = 0.0
    for place in places:
        seconds = place.heard.end - place.heard.start
        if seconds > room:
            passages.append([])
            room = _FULL_S
        passages[-1].append(place)
        room -= seconds
    return [tuple(places) for places in passages]


def phrase_places(contours: Contours, duration: float, shortest_pause: float) -> list[PhrasePlace]:
    """The speech between the pauses, in order."""
    runs = [TimeRange(max(start, 0.0), min(end, duration)) for start, end in speech_runs(contours, shortest_pause)]
    phrases = [phrase for run in runs for phrase in _short_enough(run, contours)]
    if not phrases:
        return []
    limits = [0.0, *((before.end + after.start) / 2 for before, after in pairwise(phrases)), duration]
    places = []
    for phrase, (earliest, latest) in zip(phrases, pairwise(limits), strict=True):
        heard = TimeRange(max(phrase.start - MARGIN_S, earliest), min(phrase.end + MARGIN_S, latest))
        places.append(PhrasePlace(phrase, heard))
    return places


def _short_enough(run: TimeRange, contours: Contours) -> Sequence[TimeRange]:
    """Speech without a pause is cut where it is quietest, in the later half of what the model could hear."""
    cuts = [run.start]
    width = round(_DIP_S / contours.step)
    while run.end - cuts[-1] > _LONGEST_PHRASE_S:
        later = contours.between(cuts[-1] + _LONGEST_PHRASE_S / 2, min(cuts[-1] + _LONGEST_PHRASE_S, run.end - 1))
        quietest = int(np.convolve(later.intensity, np.ones(width), "valid").argmin()) + width // 2
        cuts.append(round(float(later.times[quietest]), 6))
    return [TimeRange(*pair) for pair in pairwise([*cuts, run.end])]

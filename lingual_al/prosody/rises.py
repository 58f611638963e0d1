"""Stretches that end in a clear rise before a silence which is too short to count as a pause.

Without them, a nucleus before a silence of 0.19 s would be missed where one before 0.2 s is found. The rules and their
constants are our own, and times are in seconds.
"""

from bisect import bisect_right, insort
from itertools import pairwise

import numpy as np

from lingual_al.prosody.contours import Contours, semitones
from lingual_al.prosody.pauses import MIN_PAUSE, STRETCH, TimeRange, speech_runs

SHORTEST_SILENCE = 0.1  # most closures of stops are briefer
_LEAST_RISE = 2.0  # semitones
_SPEECH_BEFORE = 0.5  # since the last pause: a rise is heard against what leads up to it
_SPEECH_AFTER = 0.35  # up to the next pause; with less, a mark on the rise belongs to that pause's stretch

# In voiced frames.
_FEWEST_FRAMES = 15
_END_FRAMES = 8
_LOOK_BACK_FRAMES = 50


def rises_before_short_silences(contours: Contours, shortest_pause: float = MIN_PAUSE) -> list[TimeRange]:
    """The last STRETCH seconds before each such silence, in order; less if a pause comes sooner.

    Of rises that end less than STRETCH apart, the one before the longest silence is taken.
    """
    between_pauses = speech_runs(contours, shortest_pause)
    starts = [run.start for run in between_pauses]
    found = []
    for before, after in pairwise(speech_runs(contours, SHORTEST_SILENCE)):
        run = between_pauses[bisect_right(starts, before.end) - 1]
        if run.start + _SPEECH_BEFORE <= before.end < run.end - _SPEECH_AFTER:
            stretch = TimeRange(max(run.start, round(before.end - STRETCH, 6)), before.end)
            if _final_rise(contours.between(*stretch).f0) >= _LEAST_RISE:
                found.append((round(after.start - before.end, 6), stretch))
    found.sort(key=lambda silence_and_stretch: -silence_and_stretch[0])
    return _spaced([stretch for _, stretch in found])


def _final_rise(f0: np.ndarray) -> float:
    """In semitones: the median of the last 8 voiced frames, less the 15th percentile of the last 50."""
    pitches = semitones(f0[np.isfinite(f0)])
    if len(pitches) < _FEWEST_FRAMES:
        return 0.0
    recent = np.sort(pitches[-_LOOK_BACK_FRAMES:])
    return float(np.median(pitches[-_END_FRAMES:]) - recent[len(recent) * 15 // 100])


def _spaced(best_first: list[TimeRange]) -> list[TimeRange]:
    """Those that do not end close to a better one, in order of time."""
    kept: list[TimeRange] = []
    for stretch in best_first:
        place = bisect_right(kept, stretch)
        if all(round(abs(other.end - stretch.end), 6) >= STRETCH for other in kept[max(place - 1, 0) : place + 1]):
            insort(kept, stretch)
    return kept

"""Where the speech pauses, and the stretches before the pauses.

Levels are taken from the speech itself, between its first and last voiced frames. So neither the gain nor silence
added around a recording changes anything. The rules and their constants are our own, and times are in seconds.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lingual_al.prosody.contours import Contours

MIN_PAUSE = 0.2  # longer than the closure of a stop; a project can set another
STRETCH = 0.8
MIN_STRETCH = 0.25

_BELOW_SPEECH = 28.0  # dB under the usual vowel at which a clean recording counts as silent
_LEAST_ABOVE_NOISE = 1.5  # dB, for steady hiss
_MOST_ABOVE_NOISE = 6.0  # dB, for rumble that wavers
_WAVER = 2.5  # the margin, in gaps between the 1st and the 10th percentile
_SMEAR = 0.02  # seconds by which the intensity window shortens a silence
_LEAST_BELOW_SPEECH = 6.0  # dB
_LEVEL_SECONDS = 10.0  # of voiced speech for each estimate of the levels, which drift and differ by speaker
_OVERLAP = 4  # estimates that each moment is part of
_MIN_VOICED = 0.04  # a sound with less voicing is a breath, a click or a lone consonant
_CLOSURE = 0.12  # such a sound this near to speech belongs to it...
_CONSONANT = 0.25  # ...but speech reaches no further than this from its voicing


class TimeRange(NamedTuple):
    start: float
    end: float


def speech_runs(contours: Contours, shortest_pause: float = MIN_PAUSE) -> list[TimeRange]:
    """The speech between pauses, in order, each run from the centre of its first frame to that of its last.

    1. A frame sounds if its intensity is above `_threshold`, and it lies within 0.25 s of such a frame that is voiced.
    2. Sounding frames less than 0.12 s apart are one sound, which is speech if at least 0.04 s of it is voiced.
    3. Speech that is less than `shortest_pause` apart is one run. The intensity window hides 0.02 s of each silence.

    A `shortest_pause` below 0.14 s shortens the 0.12 s too, and then the closures of stops begin to count as pauses.
    """
    step = contours.step
    shortest_gap = round((shortest_pause - _SMEAR) / step)
    voiced = np.isfinite(contours.f0)
    if not voiced.any():
        return []
    sounding = contours.intensity > _threshold(contours.intensity, np.flatnonzero(voiced), step)
    voiced &= sounding
    sounding &= _widened(voiced, round(_CONSONANT / step))

    sounds = _joined(runs(sounding), min(round(_CLOSURE / step), shortest_gap))
    voiced_before = np.append(0, np.cumsum(voiced))
    voiced_within = voiced_before[sounds[:, 1]] - voiced_before[sounds[:, 0]]
    speech = sounds[voiced_within >= round(_MIN_VOICED / step)]

    joined = _joined(speech, shortest_gap)
    first_and_last_frames = joined - [0, 1]
    times = np.round(contours.start + first_and_last_frames * step, 6)
    return [TimeRange(start, end) for start, end in times.tolist()]


def pauses(contours: Contours, shortest_pause: float = MIN_PAUSE) -> list[TimeRange]:
    """The pauses within the speech. What comes before its start and after its end is no pause."""
    return [TimeRange(before.end, after.start) for before, after in pairwise(speech_runs(contours, shortest_pause))]


def prepausal_stretches(contours: Contours, shortest_pause: float = MIN_PAUSE) -> list[TimeRange]:
    """The last STRETCH seconds before each pause and before the end of the speech; less if the run is shorter."""
    shortest = MIN_STRETCH + contours.step / 2
    long_runs = [run for run in speech_runs(contours, shortest_pause) if run.end - run.start > shortest]
    return [TimeRange(max(run.start, round(run.end - STRETCH, 6)), run.end) for run in long_runs]


def _threshold(intensity: np.ndarray, voiced_frames: np.ndarray, step: float) -> np.ndarray:
    """For each frame, the intensity in dB above which it is more than background.

    The levels are estimated in overlapping windows that each hold 10 s of voicing. With P(n) for the nth percentile of
    the intensity in a window,

        noise     = P(3) + 2.5 (P(10) - P(1)), with the added margin kept between 1.5 and 6 dB
        speech    = P(60) of the voiced frames alone
        threshold = noise, kept between speech - 28 dB and speech - 6 dB

    A frame takes the highest noise of the windows that it lies in, and speech is interpolated between their middles.
    """
    window_size = min(round(_LEVEL_SECONDS / step), len(voiced_frames))
    last_start = len(voiced_frames) - window_size
    window_count = math.ceil(last_start / window_size * _OVERLAP) + 1
    window_starts = np.linspace(0, last_start, window_count).astype(int)
    noise = np.full(len(intensity), -np.inf)
    speech_levels = []
    for start in window_starts:
        voiced = voiced_frames[start : start + window_size]
        frames = slice(voiced[0], voiced[-1] + 1)
        first, third, tenth = _percentiles(intensity[frames], [1, 3, 10])
        margin = min(max(_WAVER * (tenth - first), _LEAST_ABOVE_NOISE), _MOST_ABOVE_NOISE)
        # Where the noise changes, the higher estimate is the one that saw only this side of the change.
        noise[frames] = np.maximum(noise[frames], third + margin)
        speech_levels += _percentiles(intensity[voiced], [60])
    noise[: voiced_frames[0]] = noise[voiced_frames[0]]
    noise[voiced_frames[-1] :] = noise[voiced_frames[-1]]
    middles = voiced_frames[window_starts + window_size // 2]
    speech = np.interp(np.arange(len(intensity)), middles, speech_levels)
    return np.clip(noise, speech - _BELOW_SPEECH, speech - _LEAST_BELOW_SPEECH)


def _percentiles(values: np.ndarray, percents: list[int]) -> list[float]:
    """Percentiles without interpolation. This is several times as fast as numpy's own on short arrays."""
    return np.sort(values)[[len(values) * percent // 100 for percent in percents]].tolist()


def runs(mask: np.ndarray) -> np.ndarray:
    """A row for each run of True: its first frame, and the frame after its last."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _joined(spans: np.ndarray, gap: int) -> np.ndarray:
    """Runs that are fewer than `gap` frames apart, as one."""
    bridged = np.flatnonzero(spans[1:, 0] - spans[:-1, 1] < gap)
    return np.column_stack([np.delete(spans[:, 0], bridged + 1), np.delete(spans[:, 1], bridged)])


def _widened(mask: np.ndarray, frames: int) -> np.ndarray:
    """True wherever the mask is True within so many frames either way."""
    before = np.cumsum(np.pad(mask, (frames + 1, frames)))
    return before[2 * frames + 1 :] > before[: len(mask)]

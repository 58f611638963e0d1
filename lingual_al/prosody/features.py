"""How a stretch of speech ends, relative to its speaker.

Everything is counted back from the end of the last vowel, which is found from the sound. So neither the start of
a stretch nor the exact place of its end matters.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from lingual_al.prosody.contours import STEP, Contours, semitones

FEATURES = (
    "final pitch",
    "pitch of the last syllable",
    "rise between the last two syllables",
    "rise within the last syllable",
    "intensity",
    "final lengthening",
)
PITCH_FEATURES = 4
SHAPE_TIMES = np.arange(-60, 1) * STEP  # of `shape`, from the end of the last vowel

_REACH_S = 1.2
_GUARD_S = 0.02  # a frame nearer to the end than this has heard what follows
_TOO_QUIET_DB = 22  # under the speaker's usual vowel, f0 is that of an echo or a hum
_FADED_DB = 10  # under its peak, a vowel is over
_DIP_DB = 6  # under its peak, a vowel has not begun
_ENOUGH_FRAMES = 100  # voiced, to describe a voice
# Lengths in frames.
_SHORTEST_RUN, _END, _PEAK, _SYLLABLE, _TWO_SYLLABLES = 4, 7, 12, 16, 40


class Voice(NamedTuple):
    """A speaker's overall statistics."""

    pitch: float  # median, in semitones from 100 Hz
    spread: float  # in semitones: half the distance from the 15th to the 85th percentile
    intensity: float  # median of voiced frames, in dB
    syllable: float  # voiced frames per syllable
    frames: int


def voice_of(f0: np.ndarray, intensity: np.ndarray) -> Voice:
    """From voiced frames alone, so that pauses and padding play no part."""
    voiced = np.isfinite(f0)
    if not voiced.any():
        return Voice(0, 0, 0, 0, 0)
    voiced &= intensity > np.percentile(intensity[voiced], 80) - _TOO_QUIET_DB
    low, middle, high = np.percentile(semitones(f0[voiced]), [15, 50, 85]).tolist()
    level = np.pad(np.where(voiced, intensity, -np.inf), _END, constant_values=-np.inf)
    peaks = voiced.copy()
    for shift in range(2 * _END + 1):
        peaks &= intensity >= level[shift : shift + len(f0)]
    frames = int(voiced.sum())
    return Voice(middle, (high - low) / 2, float(np.median(intensity[voiced])), frames / int(peaks.sum()), frames)


def filled_out(voices: Sequence[Voice]) -> list[Voice]:
    """One speaker's voices in several recordings. One with under a second of voicing borrows the rest from all.

    Otherwise each recording keeps its own, as register and gain change from one to the next.
    """
    frames = np.array([voice.frames for voice in voices])
    if not frames.any():
        return list(voices)
    table = np.array(voices)[:, :-1]
    own = np.minimum(frames / _ENOUGH_FRAMES, 1)[:, None]
    mixed = own * table + (1 - own) * np.average(table, axis=0, weights=frames)
    mixed[:, 2] = table[:, 2]  # another recording's gain says nothing of this one's
    return [Voice(*row, voice.frames) for row, voice in zip(mixed.tolist(), voices, strict=True)]  # type: ignore[call-arg]


def ending(contours: Contours, end: float) -> Contours:
    """All that the features see of a stretch."""
    part = contours.between(end - _REACH_S, end - _GUARD_S)
    return Contours(part.start, part.step, part.f0.astype(float), part.intensity.astype(float))


def describe(tail: Contours, voice: Voice) -> tuple[list[float], np.ndarray]:
    """FEATURES of an `ending`, and its shape: f0 in semitones from the median, at SHAPE_TIMES. NaN if unvoiced."""
    level = tail.intensity - voice.intensity
    pitch = semitones(tail.f0) - voice.pitch
    frames = _trusted(pitch, level)
    shape = np.full(len(SHAPE_TIMES), np.nan, np.float32)
    if not frames:
        return [math.nan] * len(FEATURES), shape
    loud = level.tolist()
    top = max(loud[frame] for frame in frames[-_PEAK:] if frame > frames[-1] - _PEAK)
    while loud[frames[-1]] < top - _FADED_DB:
        frames.pop()
    shown = np.array([frame for frame in frames if frames[-1] - frame < len(shape)])
    shape[shown - frames[-1] - 1] = pitch[shown]

    # A monotone voice's wobble must not be blown up, nor a lively one's rise be flattened by octave errors.
    height = (pitch[frames] / min(max(voice.spread, 1.5), 5)).tolist()
    levels = [loud[frame] for frame in frames]
    last = median(height[-_SYLLABLE:])
    vowel = _last_vowel(frames, levels)
    third = max(vowel // 3, 1)
    vector = [
        median(height[-_END:]),
        last,
        last - median(height[-_TWO_SYLLABLES:-_SYLLABLE] or height),
        median(height[-third:]) - median(height[-vowel:][:third]),
        sum(levels[-20:]) / len(levels[-20:]),
        math.log2(vowel / voice.syllable),
    ]
    return vector, shape


def _trusted(pitch: np.ndarray, level: np.ndarray) -> list[int]:
    """The frames whose f0 can be believed. Jumps of an octave within voicing are undone in `pitch`."""
    frames = np.flatnonzero((np.abs(pitch) < 15) & (level > -_TOO_QUIET_DB))
    kept = pitch[frames]
    breaks = np.flatnonzero((frames[1:] - frames[:-1] > 1) | (np.abs(kept[1:] - kept[:-1]) > 3.5)) + 1
    trusted: list[int] = []
    for start, stop in pairwise([0, *breaks.tolist(), len(frames)]):
        if stop - start < _SHORTEST_RUN:
            continue
        first, after = int(frames[start]), int(frames[stop - 1]) + 1
        jump = pitch[first] - pitch[trusted[-1]] if trusted else 0
        if abs(jump) > 8 and first - trusted[-1] <= _SHORTEST_RUN:  # no voice moves so fast: creak, or a lost octave
            pitch[first:after] -= math.copysign(12, jump)
        elif jump > 7 and level[first:after].max() < -8:  # high and faint: a fricative taken for voice
            continue
        trusted += range(first, after)
    return trusted


def _last_vowel(frames: list[int], levels: list[float]) -> int:
    """How many of the last frames lie after the dip or unvoiced gap that precedes the last peak of intensity."""
    peak = max(range(len(frames))[-_PEAK:], key=levels.__getitem__)
    start = peak
    while start and frames[start - 1] == frames[start] - 1 and levels[start - 1] > levels[peak] - _DIP_DB:
        start -= 1
    return min(len(frames) - start, 30)

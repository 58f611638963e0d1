"""Measure a made sound again, and set what was achieved beside what was intended."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lingual_al.audio.resynthesis.cues import Cues, MadeSound, StartAndEnd, Target
from lingual_al.audio.resynthesis.voice import STEP, AnalysedVoice, Array, Track, speech_level
from lingual_al.prosody.contours import HIGHEST_CEILING, LOWEST_FLOOR, PitchRange, f0_at, semitones

# How far a made sound may be from its target.
_PEAK_TIME_TOLERANCE_MS = 15
_F0_TOLERANCE_ST = 0.5
_DURATION_TOLERANCE_MS_PER_S = 10
_H1_H2_TOLERANCE_DB = 2
_LEVEL_TOLERANCE_DB = 0.5

_CONTEXT = 0.1  # seconds of f0 that are measured on each side of what is checked
_H1_H2_EVERY = 4  # frames; closer ones overlap, and add little


@dataclass(frozen=True)
class Quantity:
    """Something that is measured in every made sound."""

    key: str  # in the names of columns, and in JSON
    name: str  # as the record lists a miss
    unit: str
    decimals: int  # that are worth showing


PEAK_TIME = Quantity("peak_time_ms", "Peak time", "ms", 0)
PEAK_HEIGHT = Quantity("peak_height_st", "Peak height", "st", 1)
FINAL_F0 = Quantity("final_f0_st", "Final f0", "st", 1)
DURATION = Quantity("duration_ms", "Duration", "ms", 0)
H1_H2 = Quantity("h1_h2_gain_db", "H1–H2 gain", "dB", 1)
LEVEL = Quantity("level_db", "Level", "dB", 1)
QUANTITIES = (PEAK_TIME, PEAK_HEIGHT, FINAL_F0, DURATION, H1_H2, LEVEL)


@dataclass(frozen=True)
class Check:
    """A target and its measurement, in the quantity's unit.

    `achieved` is NaN when there was nothing to measure, which is a miss.
    """

    quantity: Quantity
    intended: float
    achieved: float
    tolerance: float

    @property
    def met(self) -> bool:
        return abs(self.achieved - self.intended) <= self.tolerance


def measure_track(samples: Array, voice: AnalysedVoice, version: MadeSound, *, whole: bool = False) -> Track:
    """The f0 of a version, sought in the speaker's range widened to take in the new contour.

    Only the part that the checks look at is measured, unless the `whole` is asked for.
    """
    times = np.arange(0, len(samples) / voice.rate, STEP)
    if not whole:
        times = times[_is_checked(times, version)]
    floor = max(min(voice.floor, 0.85 * np.nanmin(version.contour.f0)), LOWEST_FLOOR)
    ceiling = min(max(voice.ceiling, 1.2 * np.nanmax(version.contour.f0)), HIGHEST_CEILING)
    f0 = f0_at(samples, voice.rate, times, PitchRange(floor, ceiling), step=STEP)
    # Any tracker now and then finds a pitch in a fricative, so only what was voiced in the original counts.
    voiceless = np.isnan(np.interp(times, version.contour.times, version.contour.f0))
    return Track(times, np.where(voiceless, np.nan, f0.astype(float)))


def _is_checked(times: Array, version: MadeSound) -> NDArray[np.bool_]:
    """Which times lie from the accent to the end of the final word, or near enough to bear on the f0 found there."""
    spans = [version.final_word, version.peak.window] if version.peak else [version.final_word]
    return (times >= np.min(spans) - _CONTEXT) & (times <= np.max(spans) + _CONTEXT)


def check_version(
    samples: Array, track: Track, voice: AnalysedVoice, version: MadeSound, cues: Cues, level_db: float
) -> list[Check]:
    """Check each target that the version has.

    `samples` are the version as read back from its file, and `track` is their measured f0.
    """
    checks = []
    if version.peak:
        checks += _check_peak(track, version.peak, voice.median)
    if version.ending:
        checks.append(_check_ending(track, version.ending, voice.median))
    checks.append(_check_duration(samples, voice.rate, version))
    if cues.breathiness is not None:
        checks.append(_check_breathiness(samples, voice.rate, track, version, cues.breathiness))
    checks.append(Check(LEVEL, level_db, speech_level(samples, voice.rate), _LEVEL_TOLERANCE_DB))
    return checks


def _check_peak(track: Track, peak: Target, median_f0: float) -> list[Check]:
    time, f0 = highest_point(track, peak.window)
    height = float(semitones(np.array(f0), median_f0))
    return [
        Check(PEAK_TIME, 1000 * peak.time, 1000 * time, _PEAK_TIME_TOLERANCE_MS),
        Check(PEAK_HEIGHT, peak.semitones, height, _F0_TOLERANCE_ST),
    ]


def _check_ending(track: Track, ending: Target, median_f0: float) -> Check:
    f0 = _median(track.voiced_in(*ending.window).f0)
    height = float(semitones(np.array(f0), median_f0))
    return Check(FINAL_F0, ending.semitones, height, _F0_TOLERANCE_ST)


def _check_duration(samples: Array, rate: int, version: MadeSound) -> Check:
    tolerance = _DURATION_TOLERANCE_MS_PER_S * version.duration
    return Check(DURATION, 1000 * version.duration, 1000 * len(samples) / rate, tolerance)


def _check_breathiness(samples: Array, rate: int, track: Track, version: MadeSound, intended_db: float) -> Check:
    """The gain is the median over the final word, against the same version in its modal voice."""
    frames = track.voiced_in(*version.final_word)
    sounds = np.stack([samples, version.modal])
    breathy, modal = h1_h2(sounds, rate, frames.times[::_H1_H2_EVERY], frames.f0[::_H1_H2_EVERY])
    return Check(H1_H2, intended_db, _median(breathy - modal), _H1_H2_TOLERANCE_DB)


def highest_point(track: Track, window: StartAndEnd) -> tuple[float, float]:
    """The time and f0 of the highest voiced frame."""
    frames = track.voiced_in(*window)
    if not len(frames.f0):
        return np.nan, np.nan
    top = np.argmax(frames.f0)
    return float(frames.times[top]), float(frames.f0[top])


def h1_h2(sounds: Array, rate: int, times: Array, f0: Array) -> Array:
    """The first harmonic's level over the second's in dB, by sound and time, from four periods around each time.

    It is not corrected for formants, which cancel between versions of one word.
    """
    half_width = round(2 * rate / f0.min(initial=HIGHEST_CEILING))  # two of the longest periods, in samples
    offsets = np.arange(-half_width, half_width + 1)
    centres = np.round(times * rate).astype(int)
    frames = sounds.astype(np.float32).take(centres[:, None] + offsets, axis=1, mode="clip")  # (sounds, times, offsets)
    # Each sample's distance from its frame's centre, in radians of f0. Single precision makes sines far quicker.
    phase = np.outer(2 * np.pi * f0, offsets / rate).astype(np.float32)
    frames *= np.cos(np.clip(phase / 8, -np.pi / 2, np.pi / 2)) ** 2  # a Hann window of four periods
    first = _amplitude(frames, phase)
    second = _amplitude(frames, 2 * phase)
    return 20 * np.log10(first / second)


def _amplitude(frames: NDArray[np.float32], phase: NDArray[np.float32]) -> Array:
    """How much each frame holds of the wave with this phase."""
    return np.hypot(np.vecdot(frames, np.cos(phase)), np.vecdot(frames, np.sin(phase))).astype(float) + 1e-9


def _median(values: Array) -> float:
    return float(np.median(values)) if len(values) else np.nan

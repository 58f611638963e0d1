"""The features of Zimmermann and Kiktová (2020): raw f0 and intensity of a cleaned, levelled segment."""

from collections.abc import Iterable

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from lingual_al.prosody.contours import PitchRange, Repair, apply_repairs, measure

SHORTEST_S, LONGEST_S = 0.5, 1.3
NOISE_CONTEXT_S = 2.0  # before the segment, in which to find the noise
POINTS = 40  # of each contour
_RMS_DB = -17
_FRAME_S, _SHIFT_S = 0.025, 0.02
_RATE = 16_000
_HOP = 256
_LEAST_GAIN = 0.1


def cut(start: float, end: float) -> float:
    """The start that gives a segment of either class the paper's length. The end, at the pause, stays."""
    return end - min(max(end - start, SHORTEST_S), LONGEST_S)


def vector(samples: np.ndarray, rate: int, seconds: float, repairs: Iterable[Repair] = ()) -> np.ndarray:
    """Hertz (0 where unvoiced) then decibels, of the last `seconds` of the samples. Repairs count from there."""
    cleaned = without_noise(soxr.resample(samples, rate, _RATE))
    length = round(seconds * _RATE)
    segment = np.pad(cleaned, (length, 0))[-length:]
    segment *= 10 ** (_RMS_DB / 20) / max(float(np.sqrt(np.mean(segment**2))), 1e-9)
    contours = measure(segment, _RATE, PitchRange(), step=_SHIFT_S, first=_FRAME_S / 2)
    contours = apply_repairs(contours, repairs).between(0, seconds - _FRAME_S / 2)
    # The same number of frames from every segment, so that length alone tells nothing.
    frames = np.linspace(0, len(contours) - 1, POINTS).round().astype(int)
    return np.r_[np.nan_to_num(contours.f0[frames]), contours.intensity[frames]].astype(float)


def without_noise(samples: np.ndarray) -> np.ndarray:
    """Spectral subtraction, taking the quietest tenth of the frames for the noise."""
    window = np.sin(np.pi * np.arange(2 * _HOP) / (2 * _HOP))
    padded = np.pad(samples, (_HOP + -len(samples) % _HOP, _HOP))  # frames count back from the end
    spectra = np.fft.rfft(sliding_window_view(padded, 2 * _HOP)[::_HOP] * window)
    power = np.abs(spectra) ** 2 + 1e-20
    energy = power.sum(axis=1)
    sounding = energy > energy.max() * 1e-9  # digital silence is not the room's noise
    noise = power[sounding & (energy <= np.percentile(energy[sounding], 10))].mean(axis=0)
    frames = np.fft.irfft(spectra * np.sqrt(np.maximum(1 - 2 * noise / power, _LEAST_GAIN**2))) * window
    joined = (frames[1:, :_HOP] + frames[:-1, _HOP:]).ravel()
    return joined[len(joined) - len(samples) :]

"""The features of Zimmermann and Kiktová (2020, section 3): raw f0 and intensity of a cleaned, levelled segment.

From the paper come segments of 0.5 to 1.3 s, the removal of noise, a level of -17 dB, and hertz and decibels in frames
of 25 ms every 20 ms. It says neither how its software removes noise nor how contours become a vector, so those choices
are ours. Our f0 window is 40 ms, to reach down to 75 Hz.

References
----------
Berouti, M., Schwartz, R. and Makhoul, J. (1979). Enhancement of speech corrupted by acoustic noise. ICASSP '79,
    208-211.
Zimmermann, J. and Kiktová, E. (2020). Machine learning for detection of anticipation nucleus. SKASE Journal of
    Theoretical Linguistics 17(4).
"""

import math
from collections.abc import Iterable

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from lingual_al.prosody.contours import PitchRange, Repair, apply_repairs, measure

SHORTEST_S = 0.5
LONGEST_S = 1.3
NOISE_CONTEXT_S = 2.0  # before the segment, in which to find the noise
POINTS = 40  # of each contour
_RMS_DB = -17  # from full scale
_FRAME_S = 0.025
_SHIFT_S = 0.02
_RATE = 16_000
_HOP = 256  # samples between the frames of noise removal, which are twice as long
_OVERSUBTRACTION = 2
_LEAST_GAIN = 0.1
_LEAST_POWER = 1e-20  # of a bin, so that digital silence can be divided by


def cut(start: float, end: float) -> float:
    """The start, in seconds, that gives a segment of either class the paper's length. The end, at the pause, stays."""
    length = min(max(end - start, SHORTEST_S), LONGEST_S)
    return end - length


def vector(samples: np.ndarray, rate: int, seconds: float, repairs: Iterable[Repair] = ()) -> np.ndarray:
    """40 values of f0 in hertz (0 where unvoiced), then 40 of intensity in dB, from the last `seconds` of the samples.

    The samples before those serve to find the noise. The times of the repairs count from the segment's start.
    """
    length = round(seconds * _RATE)
    cleaned = without_noise(soxr.resample(samples, rate, _RATE), last=length)
    segment = np.pad(cleaned, (length, 0))[-length:]
    rms = float(np.sqrt(np.mean(segment**2)))
    segment *= 10 ** (_RMS_DB / 20) / max(rms, 1e-9)
    contours = measure(segment, _RATE, PitchRange(), step=_SHIFT_S, first=_FRAME_S / 2)
    contours = apply_repairs(contours, repairs).between(0, seconds - _FRAME_S / 2)
    # The same number of frames from every segment, so that length alone tells nothing.
    frames = np.linspace(0, len(contours) - 1, POINTS).round().astype(int)
    f0 = np.nan_to_num(contours.f0[frames])
    return np.concatenate([f0, contours.intensity[frames]]).astype(float)


def without_noise(samples: np.ndarray, last: int | None = None) -> np.ndarray:
    """Mono samples after spectral subtraction with oversubtraction, after Berouti, Schwartz and Makhoul (1979).

    In frames of 512 samples under a sine window, each bin X of the spectrum is multiplied by

        gain = sqrt(max(1 - 2 N / |X|², 0.01))

    where N is that bin's mean power in the quietest tenth of the frames. So no bin loses more than 20 dB. The frames
    are windowed again and added up, each overlapping the next by half.

    With `last`, only so many samples from the end are returned. The noise is still found in all of them.
    """
    frame_size = 2 * _HOP
    window = np.sin(np.pi * np.arange(frame_size) / frame_size)
    to_whole_hops = -len(samples) % _HOP
    padded = np.pad(samples, (_HOP + to_whole_hops, _HOP))  # frames count back from the end
    spectra = np.fft.rfft(sliding_window_view(padded, frame_size)[::_HOP] * window)  # (frames, bins)
    parts = spectra.view(float)  # real and imaginary, in turn
    energy = np.einsum("ij,ij->i", parts, parts) + spectra.shape[1] * _LEAST_POWER
    sounding = energy > energy.max() * 1e-9  # digital silence is not the room's noise
    quietest = sounding & (energy <= np.percentile(energy[sounding], 10))
    noise = _power(spectra[quietest]).mean(axis=0)
    length = len(samples) if last is None else min(last, len(samples))
    spectra = spectra[-math.ceil(length / _HOP) - 1 :]
    gain = np.sqrt(np.maximum(1 - _OVERSUBTRACTION * noise / _power(spectra), _LEAST_GAIN**2))
    frames = np.fft.irfft(spectra * gain) * window
    joined = (frames[1:, :_HOP] + frames[:-1, _HOP:]).ravel()
    return joined[len(joined) - length :]


def _power(spectra: np.ndarray) -> np.ndarray:
    return spectra.real**2 + spectra.imag**2 + _LEAST_POWER

"""Breathy voice: a stronger first harmonic, and aspiration noise in place of part of the upper harmonics."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lingual_al.audio.resynthesis.voice import STEP, Array, Track, smooth

FADE = 0.02  # seconds into and out of a breathy span
MARGIN = 0.1  # seconds around the span that are filtered too, so that the filters' edges fall outside it
ASPIRATION_FROM_HZ = 1200.0
_NOISE_DRAWS_PER_CYCLE = 3


def make_breathy(
    samples: Array, rate: int, contour: Track, span: tuple[float, float], gain_db: float, *, seed: int = 1
) -> Array:
    """Make the voiced parts of `span`, in seconds, breathy, with `gain_db` more H1–H2.

    The span keeps its level, so that breathiness does not bring an intensity cue with it.
    """
    start, end = span
    all_times = np.arange(len(samples)) / rate
    near = (all_times > start - MARGIN) & (all_times < end + MARGIN)
    times = all_times[near]
    modal = samples[near]
    breathy = _breathy(modal, rate, contour.at(times), gain_db, seed)

    # Both run from 0 to 1, and say how much of the breathy sound is heard.
    inside = np.clip(np.minimum(times - start, end - times) / FADE + 0.5, 0, 1)
    voiced_frames = np.where(np.isnan(contour.f0), 0.0, 1.0)
    voicing = np.interp(times, contour.times, smooth(voiced_frames, round(FADE / STEP)))

    result = samples.copy()
    result[near] += inside * voicing * (breathy - modal)
    return result


def _breathy(samples: Array, rate: int, f0: Array, gain_db: float, seed: int) -> Array:
    """The whole sound made breathy, at its old level. `f0` has a value for each sample."""
    cycles = np.cumsum(f0) / rate  # the glottal cycles up to each sample
    added_first_harmonic = (10 ** (gain_db / 20) - 1) * _first_harmonic(samples, cycles)

    # Multiplying by slow noise smears each harmonic over its neighbours and leaves the formants in place.
    upper_harmonics = samples - smooth(samples, round(rate / ASPIRATION_FROM_HZ))
    noise_share = np.clip(gain_db / 16, 0, 0.8)
    upper_gain = noise_share * _slow_noise(cycles, seed) + np.sqrt(1 - noise_share**2)  # of mean square 1
    breathy = samples + added_first_harmonic + upper_harmonics * (upper_gain - 1)
    return breathy * np.sqrt(_running_power(samples, rate) / _running_power(breathy, rate))


def _first_harmonic(samples: Array, cycles: Array) -> Array:
    """Shift the first harmonic down to 0 Hz, average the others away, and shift it back."""
    carrier = np.exp(2j * np.pi * cycles)
    amplitude = _cycle_mean(_cycle_mean(samples * carrier.conj(), cycles), cycles)
    return 2 * np.real(amplitude * carrier)


def _cycle_mean(values: NDArray[Any], cycles: Array) -> NDArray[Any]:
    """The running mean over exactly one glottal cycle, which cancels every other harmonic however f0 moves."""
    total = np.cumsum(values * np.gradient(cycles))
    return np.interp(cycles + 0.5, cycles, total) - np.interp(cycles - 0.5, cycles, total)


def _slow_noise(cycles: Array, seed: int) -> Array:
    """Noise of unit variance that changes a few times in each glottal cycle."""
    positions = _NOISE_DRAWS_PER_CYCLE * cycles
    draws = np.random.default_rng(seed).standard_normal(int(positions[-1]) + 2)
    noise = np.interp(positions, np.arange(len(draws)), draws)
    return noise * np.sqrt(1.5)  # interpolating loses a third of the variance


def _running_power(samples: Array, rate: int) -> Array:
    return smooth(samples**2, round(0.03 * rate)) + 1e-12

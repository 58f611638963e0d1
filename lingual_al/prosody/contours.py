"""F0 and intensity on one grid of frames. Times are in seconds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from lingual_al.errors import UserError
from lingual_al.prosody import pitch

METHOD = "raw autocorrelation (Boersma 1993)"
STEP = 0.01
LOWEST_FLOOR, HIGHEST_CEILING = 30, 1500
SILENCE_DB = 0.0  # the intensity of digital silence; less than one step of a 16-bit file

_HELD_FRAMES = 100
_PITCH_RATE = 16_000
_INTENSITY_WINDOW = 0.05  # Praat's for a minimum pitch of 128 Hz; its effective length is 25 ms
_REFERENCE_POWER = 4e-10  # Praat reads samples as pascals


@dataclass(frozen=True)
class PitchRange:
    """Where f0 is looked for, in hertz."""

    floor: float = 75.0
    ceiling: float = 600.0

    def __post_init__(self) -> None:
        if not LOWEST_FLOOR <= self.floor < self.ceiling <= HIGHEST_CEILING:
            raise UserError(
                f"The pitch range {self.floor:g} to {self.ceiling:g} Hz cannot be used: the floor must be below "
                f"the ceiling, and both between {LOWEST_FLOOR} and {HIGHEST_CEILING} Hz."
            )


WIDE_RANGE = PitchRange(55, 700)  # for the first look at an unknown voice


@dataclass(frozen=True, eq=False)
class Contours:
    """Frame i is centred on `start + i * step`. `f0` is in hertz, NaN where unvoiced; `intensity` is in Praat's dB."""

    start: float
    step: float
    f0: np.ndarray
    intensity: np.ndarray

    def __len__(self) -> int:
        return len(self.f0)

    @property
    def times(self) -> np.ndarray:
        return self.start + self.step * np.arange(len(self))

    def frames(self, start: float, end: float) -> slice:
        """The frames centred from `start` up to, but not on, `end`."""
        first, last = (math.ceil(min(max((t - self.start) / self.step - 1e-6, 0), len(self))) for t in (start, end))
        return slice(first, last)

    def between(self, start: float, end: float) -> "Contours":
        """Those frames as contours of their own, which share this one's arrays."""
        frames = self.frames(start, end)
        return Contours(self.start + frames.start * self.step, self.step, self.f0[frames], self.intensity[frames])


class Repair(NamedTuple):
    start: float
    end: float
    kind: Literal["up", "down", "unvoice"]  # up and down are by an octave


def measure(
    samples: np.ndarray,
    rate: int,
    pitch_range: PitchRange | None = None,
    *,
    step: float = STEP,
    first: float = 0.0,
    peak: float | None = None,
) -> Contours:
    """The contours of mono samples, with frames from the time `first` to the end. The range is found if not given.

    Voicing is judged against the largest amplitude: for a piece of a recording, pass the whole one's as `peak`.
    """
    samples = np.asarray(samples, np.float32)
    if pitch_range is None:
        pitch_range = pitch_range_of(measure(samples, rate, WIDE_RANGE, step=step, first=first, peak=peak).f0)
    if peak is None:
        peak = float(np.abs(samples - samples.mean()).max()) if len(samples) else 0.0
    times = first + step * np.arange(max(math.floor((len(samples) / rate - first) / step + 1e-6) + 1, 1))
    power = _power(samples, rate, times)
    share = np.ones(len(times), np.float32)
    if rate > _PITCH_RATE:
        samples, rate = soxr.resample(samples, rate, _PITCH_RATE), _PITCH_RATE
        share[:] = np.minimum(_power(samples, rate, times) / power, 1)
    floor, ceiling = pitch_range.floor, pitch_range.ceiling
    f0 = pitch.track(samples, rate, times, step=step, floor=floor, ceiling=ceiling, peak=peak or 1.0, share=share)
    intensity = np.maximum(10 * np.log10(power / _REFERENCE_POWER), SILENCE_DB)
    return Contours(first, step, f0, intensity.astype(np.float32))


def pitch_range_of(f0: np.ndarray) -> PitchRange:
    """A speaker's range, from f0 measured with WIDE_RANGE. It rests on the quartiles, which octave errors spare."""
    voiced = f0[np.isfinite(f0)]
    if len(voiced) < 10:
        return PitchRange()
    lower, upper = np.percentile(voiced, [25, 75])
    # A second voice, such as the chair's, is too rare to move the quartiles, but unlike an octave error it lasts.
    held = [np.median(part) for part in np.array_split(voiced, max(len(voiced) // _HELD_FRAMES, 1))]
    lower, upper = min(lower, 1.15 * min(held)), max(upper, max(held) / 1.15)
    return PitchRange(max(5.0 * round(0.65 * lower / 5), 40.0), min(10.0 * round(2.2 * upper / 10), HIGHEST_CEILING))


def praat_grid(duration: float, floor: float, step: float) -> tuple[float, int]:
    """The first time and the number of the frames that Praat would use: as many whole windows as fit, centred."""
    count = max(math.floor((duration - pitch.PERIODS_PER_WINDOW / floor) / step) + 1, 1)
    return (duration - (count - 1) * step) / 2, count


def join(parts: Sequence[Contours]) -> Contours:
    """Contours that follow one another on one grid, as one."""
    f0, intensity = np.concatenate([p.f0 for p in parts]), np.concatenate([p.intensity for p in parts])
    return replace(parts[0], f0=f0, intensity=intensity)


def apply_repairs(contours: Contours, repairs: Iterable[Repair]) -> Contours:
    """A copy with the repairs made. Repairs that overlap add up."""
    f0 = contours.f0.copy()
    for start, end, kind in repairs:
        f0[contours.frames(start, end)] *= {"up": 2.0, "down": 0.5, "unvoice": np.nan}[kind]
    return replace(contours, f0=f0)


def semitones(f0: np.ndarray, reference: float = 100.0) -> np.ndarray:
    return 12 * np.log2(f0 / reference)


def _power(samples: np.ndarray, rate: int, times: np.ndarray) -> np.ndarray:
    """The variance under Praat's intensity window at each time, from sums over about a millisecond."""
    block = max(rate // 1000, 1)
    whole = len(samples) // block * block
    blocks, rest = samples[:whole].reshape(-1, block), samples[whole:]
    half = round(_INTENSITY_WINDOW / 2 * rate / block)
    sums = np.zeros((2, len(blocks) + 2 * half + 2))
    sums[:, half : half + len(blocks)] = np.einsum("ij->i", blocks), np.einsum("ij,ij->i", blocks, blocks)
    sums[:, half + len(blocks)] = rest.sum(), rest @ rest
    window = np.kaiser(2 * half + 1, 2 * np.pi**2 + 0.5)
    window = (window[1:] + window[:-1]) / (2 * window.sum() * block)

    # A frame's centre falls between two block edges: weigh the windows centred on both.
    edge, part = np.divmod(np.clip(times * rate / block, 0, len(blocks) + 1), 1)
    plain, squared = sliding_window_view(sums, 2 * half + 1, axis=1)[:, edge.astype(int)]
    weights = np.outer(1 - part, np.append(window, 0)) + np.outer(part, np.append(0, window))
    mean = (plain.sum(axis=1) - part * plain[:, 0] - (1 - part) * plain[:, -1]) / (2 * half * block)
    power = np.einsum("ij,ij->i", squared - 2 * mean[:, None] * plain, weights) + mean**2
    return np.maximum(power, 1e-30)

"""F0 and intensity on one grid of frames. Times are in seconds.

F0 comes from `pitch`. Intensity is that of Praat's `To Intensity` for a minimum pitch of 128 Hz, with the mean
subtracted; the tests compare the two.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from lingual_al.errors import UserError
from lingual_al.prosody import pitch

METHOD = "raw autocorrelation (Boersma 1993)"
STEP = 0.01
LOWEST_FLOOR = 30  # hertz
HIGHEST_CEILING = 1500
SILENCE_DB = 0.0  # the intensity of digital silence; less than one step of a 16-bit file

_FEWEST_VOICED_FRAMES = 10  # to tell a pitch range from
_HELD_FRAMES = 100  # voiced frames, which is longer than an octave error lasts
_PITCH_RATE = 16_000  # hertz; faster sound is resampled to this before f0 is tracked
_REPAIR_FACTORS = {"up": 2.0, "down": 0.5, "unvoice": np.nan}
_INTENSITY_WINDOW = 0.05  # Praat's for a minimum pitch of 128 Hz; its effective length is 25 ms
_REFERENCE_POWER = 4e-10  # (20 µPa)², as Praat reads samples as pascals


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
        return slice(self._first_frame_from(start), self._first_frame_from(end))

    def _first_frame_from(self, time: float) -> int:
        position = (time - self.start) / self.step - 1e-6  # a frame on `time` counts, however that was rounded
        return math.ceil(min(max(position, 0), len(self)))

    def between(self, start: float, end: float) -> "Contours":
        """Those frames as contours of their own, which share this one's arrays."""
        frames = self.frames(start, end)
        return Contours(self.start + frames.start * self.step, self.step, self.f0[frames], self.intensity[frames])


class Repair(NamedTuple):
    """A rater's correction of f0 between two times."""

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
    """The contours of mono samples at `rate` hertz, with a frame every `step` from the time `first` to the end.

    The pitch range is found if it is not given. Voicing is judged against the largest amplitude: for a piece of a
    recording, pass the whole one's as `peak`. With the power P of `_power`,

        intensity = max(10 log10(P / 4e-10), 0) dB
    """
    samples = np.asarray(samples, np.float32)
    if pitch_range is None:
        first_look = measure(samples, rate, WIDE_RANGE, step=step, first=first, peak=peak)
        pitch_range = pitch_range_of(first_look.f0)
    frame_count = max(math.floor((len(samples) / rate - first) / step + 1e-6) + 1, 1)
    times = first + step * np.arange(frame_count)
    power = _power(samples, rate, times)
    f0 = f0_at(samples, rate, times, pitch_range, step=step, peak=peak, power=power)
    intensity = np.maximum(10 * np.log10(power / _REFERENCE_POWER), SILENCE_DB)
    return Contours(first, step, f0, intensity.astype(np.float32))


def f0_at(
    samples: np.ndarray,
    rate: int,
    times: np.ndarray,
    pitch_range: PitchRange,
    *,
    step: float,
    peak: float | None = None,
    power: np.ndarray | None = None,
) -> np.ndarray:
    """The f0 of `measure` alone, at `times` that are `step` apart. Pass their `power` if it is known already."""
    samples = np.asarray(samples, np.float32)
    if peak is None:
        peak = float(np.abs(samples - samples.mean()).max()) if len(samples) else 0.0
    share_kept = np.ones(len(times), np.float32)
    if rate > _PITCH_RATE:
        if power is None:
            power = _power(samples, rate, times)
        samples = soxr.resample(samples, rate, _PITCH_RATE)
        rate = _PITCH_RATE
        share_kept[:] = np.minimum(_power(samples, rate, times) / power, 1)
    return pitch.track(
        samples,
        rate,
        times,
        step=step,
        floor=pitch_range.floor,
        ceiling=pitch_range.ceiling,
        peak=peak or 1.0,  # in silence any peak will do, but 0 cannot be divided by
        share=share_kept,
    )


def pitch_range_of(f0: np.ndarray) -> PitchRange:
    """A speaker's range, from f0 in hertz that was measured with WIDE_RANGE.

        floor   = 0.65 * min(lower quartile, 1.15 * lowest held f0),  rounded to 5 Hz and at least 40 Hz
        ceiling = 2.2 * max(upper quartile, highest held f0 / 1.15),  rounded to 10 Hz and at most HIGHEST_CEILING

    A held f0 is the median of about 100 voiced frames in a row. Octave errors spare the quartiles. A second voice, such
    as the chair's, is also too rare to move them, but unlike an octave error it lasts.
    """
    voiced = f0[np.isfinite(f0)]
    if len(voiced) < _FEWEST_VOICED_FRAMES:
        return PitchRange()
    lower_quartile, upper_quartile = np.percentile(voiced, [25, 75])
    parts = np.array_split(voiced, max(len(voiced) // _HELD_FRAMES, 1))
    held = [np.median(part) for part in parts]
    lower = min(lower_quartile, 1.15 * min(held))
    upper = max(upper_quartile, max(held) / 1.15)
    floor = max(5.0 * round(0.65 * lower / 5), 40.0)
    ceiling = min(10.0 * round(2.2 * upper / 10), HIGHEST_CEILING)
    return PitchRange(floor, ceiling)


def praat_grid(duration: float, floor: float, step: float) -> tuple[float, int]:
    """The first time and the number of the frames that Praat would use: as many whole windows as fit, centred."""
    window = pitch.PERIODS_PER_WINDOW / floor
    count = max(math.floor((duration - window) / step) + 1, 1)
    first = (duration - (count - 1) * step) / 2
    return first, count


def join(parts: Sequence[Contours]) -> Contours:
    """Contours that follow one another on one grid, as one."""
    f0 = np.concatenate([part.f0 for part in parts])
    intensity = np.concatenate([part.intensity for part in parts])
    return replace(parts[0], f0=f0, intensity=intensity)


def apply_repairs(contours: Contours, repairs: Iterable[Repair]) -> Contours:
    """A copy with the repairs made. Repairs that overlap add up."""
    f0 = contours.f0.copy()
    for start, end, kind in repairs:
        f0[contours.frames(start, end)] *= _REPAIR_FACTORS[kind]
    return replace(contours, f0=f0)


def semitones(f0: np.ndarray, reference: float = 100.0) -> np.ndarray:
    """The interval 12 log2(f0 / reference), from two frequencies in hertz."""
    return 12 * np.log2(f0 / reference)


def _power(samples: np.ndarray, rate: int, times: np.ndarray) -> np.ndarray:
    """The power of the samples x within 25 ms of each time, less their plain mean m there.

        P = sum of w (x - m)² = sum of w (x² - 2 m x) + m²

    w is a Kaiser window with beta = 2 pi² + 0.5, scaled to sum to 1. For speed it is held constant over blocks of about
    a millisecond, so that only each block's sums of x and x² are needed. Beyond the ends, x is 0.
    """
    block_size = max(rate // 1000, 1)
    block_count = len(samples) // block_size
    blocks = samples[: block_count * block_size].reshape(-1, block_size)
    rest = samples[block_count * block_size :]
    half = round(_INTENSITY_WINDOW / 2 * rate / block_size)  # blocks in half a window
    sums = np.zeros((2, block_count + 2 * half + 2))  # of x, then of x²
    sums[0, half : half + block_count] = np.einsum("ij->i", blocks)
    sums[1, half : half + block_count] = np.einsum("ij,ij->i", blocks, blocks)
    sums[0, half + block_count] = rest.sum()
    sums[1, half + block_count] = rest @ rest
    at_edges = _kaiser_window(2 * half + 1)
    window = (at_edges[1:] + at_edges[:-1]) / (2 * at_edges.sum() * block_size)

    # A frame's centre falls between two block edges: weigh the windows centred on both.
    centres = np.clip(times * rate / block_size, 0, block_count + 1)
    edge, fraction = np.divmod(centres, 1)
    plain, squared = sliding_window_view(sums, 2 * half + 1, axis=1)[:, edge.astype(int)]  # each (frames, blocks)
    weights = np.outer(1 - fraction, np.append(window, 0)) + np.outer(fraction, np.append(0, window))
    total = plain.sum(axis=1) - fraction * plain[:, 0] - (1 - fraction) * plain[:, -1]
    mean = total / (2 * half * block_size)
    power = np.einsum("ij,ij->i", squared - 2 * mean[:, None] * plain, weights) + mean**2
    return np.maximum(power, 1e-30)


@cache  # on a short stretch, making the window takes as long as using it
def _kaiser_window(size: int) -> np.ndarray:
    return np.kaiser(size, 2 * np.pi**2 + 0.5)

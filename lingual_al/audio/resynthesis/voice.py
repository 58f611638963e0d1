"""Changes to a voice: a new f0 contour and tempo (Praat's PSOLA), and level.

Sounds are mono float arrays. Times are in seconds, f0 in hertz, with NaN where unvoiced.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from lingual_al.prosody.pitch import fast_size

Array = NDArray[np.float64]

STEP = 0.005  # between f0 frames
PSOLA_RATE = 48_000  # PSOLA puts pulses on whole samples, which at telephone rates is audible jitter
VOICING_RATE = 4000  # leaves out the noise of fricatives
SPEECH_RANGE_DB = 30.0  # frames this close to the loudest count as speech


@dataclass(frozen=True)
class Track:
    """An f0 contour."""

    times: Array
    f0: Array

    def voiced_in(self, start: float, end: float) -> "Track":
        """Only the voiced frames from `start` to `end`."""
        keep = (self.times >= start) & (self.times <= end) & ~np.isnan(self.f0)
        return Track(self.times[keep], self.f0[keep])

    def at(self, times: Array) -> Array:
        """f0 at any times, in straight lines across unvoiced gaps."""
        voiced = ~np.isnan(self.f0)
        return np.interp(times, self.times[voiced], self.f0[voiced])

    def as_key(self) -> bytes:
        return self.times.tobytes() + self.f0.tobytes()

    def runs(self) -> list[tuple[float, float]]:
        """The first and last frame time of each unbroken voiced stretch."""
        voiced = ~np.isnan(self.f0)
        edges = np.flatnonzero(np.diff(voiced, prepend=False, append=False))
        return [(float(self.times[first]), float(self.times[after - 1])) for first, after in edges.reshape(-1, 2)]


def hertz(steps: Any, reference: float) -> Any:
    """The frequency that lies `steps` semitones above the reference."""
    return reference * 2 ** (steps / 12)


class AnalysedVoice:
    """A recording, analysed once for any number of resyntheses. It holds Praat objects, so it does not pickle.

    Its f0 is sought from `floor` to `ceiling`.
    """

    def __init__(self, samples: Array, rate: int, floor: float, ceiling: float) -> None:
        self.samples = samples
        self.rate = rate
        self.floor = floor
        self.ceiling = ceiling
        self.duration = len(samples) / rate
        self._made: dict[tuple[bytes, float, int], Array] = {}  # versions that differ in voice or level share one
        self._pitch_tiers: dict[bytes, Any] = {}  # and those that differ in duration share one of these

    def _sound(self, rate: int) -> Any:
        import parselmouth

        return parselmouth.Sound(soxr.resample(self.samples, self.rate, rate), rate)

    def _pitch(self, rate: int, **thresholds: float) -> Any:
        return self._sound(rate).to_pitch_ac(STEP, self.floor, pitch_ceiling=self.ceiling, **thresholds)

    @cached_property
    def _pulse_pitch(self) -> Any:
        # Whatever PSOLA takes for voiceless keeps its old f0, so weak voicing and voicing under friction count too.
        return self._pitch(VOICING_RATE, voicing_threshold=0.35, silence_threshold=0.01)

    @cached_property
    def pulse_track(self) -> Track:
        """The f0 by which PSOLA finds its pulses. Imposing it changes nothing, even where it is an octave off."""
        return _as_track(self._pulse_pitch)

    @cached_property
    def track(self) -> Track:
        """f0 where it is beyond doubt: Praat's usual settings find it too."""
        usual = _as_track(self._pitch(min(self.rate, 16_000)))
        pulse_f0 = np.interp(usual.times, self.pulse_track.times, self.pulse_track.f0)
        octaves_apart = np.abs(np.log2(usual.f0 / pulse_f0))
        return Track(usual.times, np.where(octaves_apart < 0.25, usual.f0, np.nan))

    @cached_property
    def level(self) -> Array:
        """dB at each frame of `track`."""
        power = smooth(self.samples**2, round(0.02 * self.rate))
        frame_centres = (self.track.times * self.rate).astype(int)
        return 10 * np.log10(power[frame_centres] + 1e-12)

    @cached_property
    def median(self) -> float:
        """The median f0, from which semitones are counted."""
        return float(np.nanmedian(self.track.f0))

    @cached_property
    def _manipulation(self) -> Any:
        from parselmouth.praat import call

        return call([self._sound(PSOLA_RATE), self._pulse_pitch], "To Manipulation")

    def resynthesise(self, contour: Track, *, stretch: float = 1.0, seed: int = 1) -> Array:
        """The recording with `contour`, given in the recording's own time, and `stretch` times as long."""
        key = (contour.as_key(), stretch, seed)
        if key not in self._made:
            self._made[key] = self._overlap_add(contour, stretch, seed)
        return self._made[key]

    def _overlap_add(self, contour: Track, stretch: float, seed: int) -> Array:
        from parselmouth.praat import call, run

        if contour.as_key() not in self._pitch_tiers:
            self._pitch_tiers[contour.as_key()] = run(_pitch_tier_script(contour, self.duration))[0]
        pitch_tier = self._pitch_tiers[contour.as_key()]
        duration_tier = call("Create DurationTier", "duration", 0, self.duration)
        call(duration_tier, "Add point", 0, stretch)
        call([self._manipulation, pitch_tier], "Replace pitch tier")
        call([self._manipulation, duration_tier], "Replace duration tier")
        run(f"random_initializeWithSeedUnsafelyButPredictably({seed})")  # voiceless parts are cut up at random
        at_psola_rate = call(self._manipulation, "Get resynthesis (overlap-add)").values[0]
        made = soxr.resample(at_psola_rate, PSOLA_RATE, self.rate)
        length = round(len(self.samples) * stretch)
        missing = max(0, length - len(made))
        return np.pad(made, (0, missing))[:length]


def _as_track(pitch: Any) -> Track:
    f0 = pitch.selected_array["frequency"]
    return Track(pitch.xs(), np.where(f0 > 0, f0, np.nan))


def _pitch_tier_script(contour: Track, duration: float) -> str:
    """One script is many times quicker than a call for each point."""
    voiced = contour.voiced_in(0, duration)
    times = voiced.times - 0.4 / voiced.f0  # a period's sound follows its pulse, so f0 is heard that much later
    points = (f"Add point: {time:.6f}, {f0:.4f}" for time, f0 in zip(times.tolist(), voiced.f0.tolist(), strict=True))
    return "\n".join([f'Create PitchTier: "contour", 0, {duration:.6f}', *points])


def smooth(values: Array, half_width: int) -> Array:
    """A running mean under a Hann window that reaches `half_width` points to each side."""
    fft_size = fast_size(len(values) + 2 * half_width + 1)  # long enough that the ends do not wrap round
    spectrum = np.fft.rfft(values, fft_size) * _hann_spectrum(half_width, fft_size)
    return np.fft.irfft(spectrum, fft_size)[half_width : half_width + len(values)]


@lru_cache(maxsize=16)
def _hann_spectrum(half_width: int, fft_size: int) -> NDArray[np.complex128]:
    window = np.hanning(2 * half_width + 1)
    return np.fft.rfft(window / window.sum(), fft_size)


def speech_level(samples: Array, rate: int) -> float:
    """The RMS of the speech in dB of full scale. Pauses are left out, or they would make the speech louder."""
    frame_length = round(0.02 * rate)
    frame_count = len(samples) // frame_length
    frames = samples[: frame_count * frame_length].reshape(-1, frame_length)
    power = np.mean(frames**2, axis=1)
    is_speech = power >= power.max() * 10 ** (-SPEECH_RANGE_DB / 10)
    return float(10 * np.log10(power[is_speech].mean()))


def at_level(samples: Array, rate: int, level_db: float) -> Array:
    """The sound, scaled so that its `speech_level` is `level_db`."""
    return samples * 10 ** ((level_db - speech_level(samples, rate)) / 20)

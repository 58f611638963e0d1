"""Phrases, which are the speech between two pauses, with their sound. Times are seconds in the recording."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lingual_al.prosody.pauses import runs
from lingual_al.speech.models import RATE

if TYPE_CHECKING:
    from faster_whisper.vad import SileroVADModel

MARGIN_S = 0.3  # of a pause is heard on each side of a phrase, so that weak sounds are whole and the pause is a pause
_LEVEL = 0.1  # RMS, so that the recording's gain does not matter
_VOICE_FRAME = 512  # samples for which Silero gives one probability
_VOICE_FRAME_S = _VOICE_FRAME / RATE
_SURELY_VOICE = 0.6
_PERHAPS_VOICE = 0.2
_LEAST_SURE_FRAMES = 3
_LONGEST_DOUBT_S = 1.0  # within a phrase, less than this without a voice is still part of it
_LEAD_S = 0.2  # by which a word may begin before Silero hears a voice
_DIP_FRAME = RATE // 20


class SpokenPhrase(NamedTuple):
    """The speech from `start` to `end`. Its samples, at 16 kHz, begin at `first` and include its margins."""

    start: float
    end: float
    first: float
    samples: np.ndarray

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def part(self, start: float, end: float) -> "SpokenPhrase":
        """What lies between two times. It keeps a margin only where it reaches the phrase's own edge."""
        low = 0 if start <= self.start else round((start - self.first) * RATE)
        high = None if end >= self.end else round((end - self.first) * RATE)
        return SpokenPhrase(max(start, self.start), min(end, self.end), self.first + low / RATE, self.samples[low:high])


def joined(phrases: Sequence[SpokenPhrase]) -> tuple[np.ndarray, np.ndarray]:
    """The phrases as one sound at a fixed level, and for each what to add to its times to get those in that sound."""
    sound = np.concatenate([phrase.samples for phrase in phrases])
    sound -= sound.mean()
    sound *= _LEVEL / max(float(sound.std()), 1e-9)
    begins = np.cumsum([0, *(len(phrase.samples) for phrase in phrases[:-1])]) / RATE
    return sound, begins - [phrase.first for phrase in phrases]


def speech_seconds(phrases: Sequence[SpokenPhrase]) -> float:
    return sum(phrase.seconds for phrase in phrases)


def with_a_voice(phrases: Sequence[SpokenPhrase]) -> list[SpokenPhrase]:
    """The phrases without their music and noise, for which Whisper would invent words.

    Pauses are found by loudness and pitch, and music has both. Silero's voice detector, which comes with
    faster-whisper, tells them apart.
    """
    sound, shifts = joined(phrases)
    chances = _voice_detector()(np.pad(sound, (0, -len(sound) % _VOICE_FRAME))).ravel()
    voices = [
        (first * _VOICE_FRAME_S, last * _VOICE_FRAME_S)
        for first, last in runs(chances > _PERHAPS_VOICE).tolist()
        if (chances[first:last] > _SURELY_VOICE).sum() >= _LEAST_SURE_FRAMES
    ]
    kept = []
    for phrase, shift in zip(phrases, shifts.tolist(), strict=True):
        kept += _voiced_parts(phrase, [(start - shift, end - shift) for start, end in voices])
    return kept


def halves(phrases: Sequence[SpokenPhrase]) -> tuple[list[SpokenPhrase], list[SpokenPhrase]]:
    """The phrases before and after the pause nearest to their middle. A lone phrase is cut where it is quietest."""
    if len(phrases) > 1:
        reached = np.cumsum([phrase.seconds for phrase in phrases])
        count = int(np.abs(reached[:-1] - reached[-1] / 2).argmin()) + 1
        return list(phrases[:count]), list(phrases[count:])
    (phrase,) = phrases
    middle = phrase.part(phrase.start + phrase.seconds / 3, phrase.end - phrase.seconds / 3)
    frames = middle.samples[: len(middle.samples) // _DIP_FRAME * _DIP_FRAME].reshape(-1, _DIP_FRAME)
    cut = middle.first + (int(frames.std(axis=1).argmin()) + 0.5) * _DIP_FRAME / RATE
    return [phrase.part(phrase.start, cut)], [phrase.part(cut, phrase.end)]


def _voiced_parts(phrase: SpokenPhrase, voices: Sequence[tuple[float, float]]) -> list[SpokenPhrase]:
    parts: list[list[float]] = []
    for start, end in voices:
        # The detector holds on for a moment after a voice ends, which must not vouch for the next phrase.
        if start >= phrase.end or end <= phrase.start + min(_LEAD_S, phrase.seconds / 2):
            continue
        if parts and start - parts[-1][1] < _LONGEST_DOUBT_S:
            parts[-1][1] = end
        else:
            parts.append([phrase.start if start - phrase.start < _LONGEST_DOUBT_S else start - _LEAD_S, end])
    if parts and phrase.end - parts[-1][1] < _LONGEST_DOUBT_S:
        parts[-1][1] = phrase.end
    return [phrase.part(start, end) for start, end in parts]


@cache
def _voice_detector() -> "SileroVADModel":
    import onnxruntime
    from faster_whisper.vad import get_vad_model

    onnxruntime.disable_telemetry_events()  # its older builds for Windows do not read ORT_DISABLE_TELEMETRY
    return get_vad_model()

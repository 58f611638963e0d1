"""Speech from the espeak-ng library, with the time of every phoneme (its command line gives no times)."""

import ctypes
import ctypes.util
from dataclasses import dataclass

import numpy as np
import soxr

RATE = 16_000
_SYNCHRONOUS, _IPA_EVENTS, _UTF8_WITH_PHONEMES = 2, 3, 0x101
_WORD, _PHONEME = 1, 7
_SPEED, _VOLUME, _PITCH, _RANGE = 1, 2, 3, 4
_VOWELS = "aeiouyøœɑɐɔəɛɜɪʊʏ"


class _Event(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("type", "id", "position", "length", "milliseconds", "sample")),
        ("user_data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    ]


@dataclass(frozen=True)
class Phoneme:
    symbol: str
    start: float
    end: float
    word: int

    @property
    def is_vowel(self) -> bool:
        return self.symbol[0] in _VOWELS


class Espeak:
    """The library keeps state between utterances, so the same calls in the same order give the same sounds."""

    def __init__(self) -> None:
        name = ctypes.util.find_library("espeak-ng")
        if name is None:
            raise SystemExit("The generator needs espeak-ng (Debian: apt install espeak-ng).")
        self._library = ctypes.CDLL(name)
        self._rate = self._library.espeak_Initialize(_SYNCHRONOUS, 0, None, _IPA_EVENTS)
        signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event))
        self._callback = signature(self._receive)
        self._library.espeak_SetSynthCallback(self._callback)

    def _receive(self, samples, count, events) -> int:
        self._samples += samples[:count] if count else []
        for event in events:
            if event.type == 0:
                break
            if event.type == _WORD:
                self._word += 1
            elif event.type == _PHONEME:
                self._starts.append((event.name.decode(), event.sample / self._rate, self._word))
        return 0

    def say(self, text: str, voice: str, *, speed: int, pitch: int = 50) -> tuple[np.ndarray, list[Phoneme]]:
        """The sound at RATE, cut off after its last phoneme, and the phonemes."""
        self._samples, self._starts, self._word = [], [], -1
        self._library.espeak_SetVoiceByName(voice.encode())
        for parameter, value in {_SPEED: speed, _VOLUME: 60, _PITCH: pitch, _RANGE: 35}.items():
            self._library.espeak_SetParameter(parameter, value, 0)
        data = text.encode()
        self._library.espeak_Synth(data, ctypes.c_size_t(len(data) + 1), 0, 0, 0, _UTF8_WITH_PHONEMES, None, None)
        ends = [start for _, start, _ in self._starts[1:]] + [len(self._samples) / self._rate]
        phonemes = [
            Phoneme(symbol, start, end, word)
            for (symbol, start, word), end in zip(self._starts, ends, strict=True)
            if symbol and end > start
        ]
        sound = soxr.resample(np.array(self._samples) / 32768, self._rate, RATE)[
            : round((phonemes[-1].end + 0.02) * RATE)
        ]
        fade = round(0.03 * RATE)  # espeak stops dead, which clicks
        sound[-fade:] *= np.linspace(1, 0, fade)
        return sound, phonemes

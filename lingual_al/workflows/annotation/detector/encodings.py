"""The speech model's features of a stretch, which are worked out once for each sound, stretch and model."""

import math
from functools import partial

import numpy as np

from lingual_al.audio import cache
from lingual_al.audio.reading import Source, probe, read
from lingual_al.speech.encoder import HEARD_S, encode_ending
from lingual_al.speech.models import SpeechModel

# At 44.1 kHz many times lie halfway between two samples. Rounding up from just above the half keeps the last digits of
# such a time from deciding which sample is the last.
_ROUNDING = 0.49


def encoding_of(source: Source, end: float, model: SpeechModel) -> np.ndarray:
    """The features of the speech that ends at this time.

    This stays in the calling thread. The model lets go of the GIL and uses several cores, and a copy of it in each
    worker would take hundreds of megabytes.
    """
    return cache.kept(source, "encoding", (model.identity, round(float(end), 7)), partial(_encode, source, end, model))


def _encode(source: Source, end: float, model: SpeechModel) -> np.ndarray:
    """The sound is cut before it is resampled, as a resampling filter would let in what follows.

    Where the file has no sound, before its start or after its end, there are zeros. So silence added changes nothing.
    """
    rate = probe(source).rate
    size = round(HEARD_S * rate)
    last = math.floor(end * rate + _ROUNDING)
    before_start = max(size - last, 0)
    samples, _ = read(source, (last - size + before_start) / rate, last / rate)
    heard = np.zeros(size, np.float32)
    heard[before_start : before_start + len(samples)] = samples
    return encode_ending(model, heard, rate)

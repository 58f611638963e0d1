"""What Whisper's encoder makes of the end of a stretch of speech.

References
----------
Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C. and Sutskever, I. (2023). Robust speech recognition via
    large-scale weak supervision. Proceedings of the 40th International Conference on Machine Learning.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import soxr

from lingual_al.speech.models import RATE, SpeechModel, not_loaded

HEARD_S = 2.0  # up to the stretch's end
_SILENCE_S = 0.3  # of zeros after it, which stand in for whatever follows
_FRAMES_IN_SILENCE = 15  # the encoder gives a frame every 20 ms
_RMS = 0.05  # of full scale, which is -26 dB


class _Encoder(NamedTuple):
    spectrogram: Any  # faster-whisper's FeatureExtractor
    whisper: Any  # CTranslate2's Whisper


def encode_ending(model: SpeechModel, samples: np.ndarray, rate: int) -> np.ndarray:
    """The features of the HEARD_S seconds of mono samples that end a stretch, as float32.

    The samples are brought to one level, and 0.3 s of zeros is put after them. The features are the encoder's last
    layer, averaged over the last 0.3 s of the speech, and then averaged over the zeros: 1,024 numbers for whisper-base.

    Stretches are encoded one at a time, since rounding in a batch depends on its other members.
    """
    from ctranslate2 import StorageView

    encoder = _loaded(model)
    sound = soxr.resample(samples.astype(float), rate, RATE)
    sound *= _RMS / max(np.sqrt(np.mean(sound**2)), 1e-12)
    sound = np.pad(sound, (0, round(_SILENCE_S * RATE)))
    spectrogram = np.ascontiguousarray(encoder.spectrogram(sound, padding=0)[None], np.float32)
    (frames,) = np.array(encoder.whisper.encode(StorageView.from_array(spectrogram)))
    speech = frames[-2 * _FRAMES_IN_SILENCE : -_FRAMES_IN_SILENCE]
    silence = frames[-_FRAMES_IN_SILENCE:]
    return np.concatenate([speech.mean(axis=0), silence.mean(axis=0)])


@lru_cache(maxsize=1)
def _loaded(model: SpeechModel) -> _Encoder:
    """The model for 32-bit arithmetic.

    The 8-bit arithmetic of `load_model` is quicker, but rounds so coarsely that a change of gain moves a feature by
    up to 0.06. With 32 bits it moves by millionths.
    """
    from ctranslate2.models import Whisper
    from faster_whisper.feature_extractor import FeatureExtractor

    try:
        whisper = Whisper(str(model.folder), compute_type="float32")
    except (RuntimeError, ValueError, MemoryError) as error:
        raise not_loaded(model, error) from error
    return _Encoder(FeatureExtractor(feature_size=whisper.n_mels), whisper)

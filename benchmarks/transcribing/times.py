"""python -m benchmarks.transcribing.times: how far words begin from their true onsets, in synthetic English."""

import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import soundfile

import lingual_al
from benchmarks.transcribing.common import SENTENCES, synthetic_speech, transcribed
from lingual_al.speech.models import RATE


def main() -> None:
    model = lingual_al.download_model()
    for voice in ("Male1", "Female2", "Male3"):  # the first two gave the constant delay that is added to onsets
        samples, said = synthetic_speech(SENTENCES, voice)
        with tempfile.TemporaryDirectory() as scratch:
            soundfile.write(sound := Path(scratch, "speech.wav"), samples, RATE)
            (heard,) = transcribed([sound], model).words
        matcher = SequenceMatcher(None, *([word.label.lower() for word in words] for words in (said, heard)))
        late_ms = [
            1000 * (heard[block.b + step].start - said[block.a + step].start)
            for block in matcher.get_matching_blocks()
            for step in range(block.size)
        ]
        median, ninetieth = np.percentile(np.abs(late_ms), [50, 90])
        print(
            f"{voice}: {len(late_ms)} of {len(said)} words right; onsets off by {median:.0f} ms in the median, "
            f"nine in ten by {ninetieth:.0f} ms or less; {np.median(late_ms):+.0f} ms late in the median"
        )


if __name__ == "__main__":
    main()

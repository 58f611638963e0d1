"""python -m benchmarks.transcribing.memory [MINUTES]: the peak memory so far, as a synthetic recording is transcribed.

It needs Linux, and runs in one process.
"""

import os
import resource
import sys
import tempfile
from pathlib import Path

import soundfile

import lingual_al
from benchmarks.transcribing.common import SENTENCES, synthetic_speech
from lingual_al.speech.models import RATE


def main() -> None:
    minutes = float(sys.argv[1]) if sys.argv[1:] else 15

    def show(label: str, done: int, total: int) -> None:
        if label.startswith("Transcribing"):
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print(f"after {minutes * done / total:.1f} min: {peak_mb:.0f} MB")

    model = lingual_al.download_model()
    samples, _ = synthetic_speech(SENTENCES)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LINGUAL_AL_HOME"] = scratch
        with soundfile.SoundFile(sound := Path(scratch, "speech.wav"), "w", RATE, 1) as file:
            for _ in range(round(minutes * 60 * RATE / len(samples))):
                file.write(samples)
        with lingual_al.working(show):
            lingual_al.transcribe(sound, Path(scratch, "out"), model=model)


if __name__ == "__main__":
    main()

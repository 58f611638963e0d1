"""python -m benchmarks.transcribing.errors PROMPTS SCRIPT MODEL...: word errors in real French, as one recording.

PROMPTS is a folder of Asterisk's French prompts, and SCRIPT is core-sounds-fr.txt.gz from Debian's
asterisk-core-sounds-fr. The models are downloaded if need be.
"""

import sys
import tempfile
from pathlib import Path

import soundfile

import lingual_al
from benchmarks.transcribing.common import prompts, transcribed, word_errors, write_joined


def main() -> None:
    folder, script, *names = sys.argv[1:]
    spoken = prompts(Path(folder), Path(script))
    said = " ".join(prompt.text for prompt in spoken)
    with tempfile.TemporaryDirectory() as scratch:
        sound = write_joined(Path(scratch, "prompts.wav"), [prompt.sound for prompt in spoken])
        seconds = soundfile.info(sound).duration
        print(f"{len(spoken)} prompts, {len(said.split())} words, {seconds:.0f} s")
        for model in [lingual_al.download_model(name) for name in names]:
            run = transcribed([sound], model)
            errors = word_errors(said, " ".join(word.label for word in run.words[0]))
            speed = seconds / run.processor_s
            print(f"{model.name}: {errors:.1%} errors, {speed:.1f} s a processor second, {run.languages[0]}")


if __name__ == "__main__":
    main()

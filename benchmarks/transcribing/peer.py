"""python -m benchmarks.transcribing.peer PROMPTS SCRIPT PYTHON: our speed beside the transformers pipeline's.

PYTHON has torch, transformers and soundfile; see `errors` for the rest. Set OMP_NUM_THREADS=1. Our time includes
loading the model, finding the pauses and writing the TextGrid.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import soundfile

import lingual_al
from benchmarks.transcribing.common import prompts, transcribed, word_errors, write_joined

_EVERY = 4  # of the prompts, one in so many is used


def main() -> None:
    folder, script, python = sys.argv[1:]
    spoken = prompts(Path(folder), Path(script))[::_EVERY]
    model = lingual_al.download_model()
    with tempfile.TemporaryDirectory() as scratch:
        sound = write_joined(Path(scratch, "prompts.wav"), [prompt.sound for prompt in spoken])
        print(f"{soundfile.info(sound).duration:.0f} s of speech, {model.name}")
        peer = [python, Path(__file__).with_name("pipeline.py"), sound, f"openai/{model.name}"]
        theirs = json.loads(subprocess.run(peer, stdout=subprocess.PIPE, check=True).stdout)
        ours = transcribed([sound], model)
    runs = {"Lingual AL": (ours.processor_s, " ".join(word.label for word in ours.words[0]))}
    runs |= {f"transformers, {name}": run for name, run in theirs.items()}
    for name, (seconds, text) in runs.items():
        errors = word_errors(" ".join(prompt.text for prompt in spoken), text)
        print(
            f"{name}: {seconds:.1f} processor seconds, {seconds / ours.processor_s:.1f} times ours, {errors:.1%} errors"
        )


if __name__ == "__main__":
    main()

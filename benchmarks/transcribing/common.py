"""What the benchmarks of transcribing share."""

import gzip
import os
import re
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from parselmouth import praat

import lingual_al
from lingual_al.formats.tiers import Entry
from lingual_al.speech.models import RATE, SpeechModel

_GAP = np.zeros(RATE // 2)
_DIGITS = ["zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"]
SENTENCES = [
    "Good morning, ladies and gentlemen, and welcome to the second day of our meeting.",
    "The committee has read the report on public transport, and it has three questions.",
    "First, who will pay for the new railway between the airport and the city?",
    "Second, how many people will use it during the winter?",
    "We believe that every child should be able to walk to school in safety.",
    "The minister promised an answer before the end of the year, but nothing has happened.",
    "If the price of energy keeps rising, many small companies will have to close.",
    "Thank you very much for your attention, and please enjoy your lunch.",
]


class Prompt(NamedTuple):
    sound: Path
    text: str


class Run(NamedTuple):
    words: list[list[Entry]]  # of each sound
    languages: list[list[str]]
    processor_s: float


def transcribed(sounds: Sequence[Path], model: SpeechModel, language: str | None = None) -> Run:
    """With nothing cached."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINGUAL_AL_HOME"] = folder
        started = time.process_time()
        done = lingual_al.transcribe(sounds, Path(folder, "out"), model=model, language=language).done
        seconds = time.process_time() - started
    return Run([each.words for each in done], [each.languages for each in done], seconds)


def prompts(folder: Path, script: Path) -> list[Prompt]:
    """Asterisk's French prompts in the folder, with their texts from Debian's core-sounds-fr.txt.gz."""
    texts = dict(re.findall(r"^([\w-]+): (.*)", gzip.decompress(script.read_bytes()).decode(), re.M))
    return [Prompt(sound, texts[sound.stem]) for sound in sorted(folder.iterdir()) if sound.stem in texts]


def write_joined(path: Path, sounds: Sequence[Path]) -> Path:
    """The sounds as one recording, with half a second between them."""
    parts = [part for sound in sounds for part in (soxr.resample(*soundfile.read(sound), RATE), _GAP)]
    soundfile.write(path, np.concatenate(parts), RATE)
    return path


def word_errors(said: str, heard: str) -> float:
    """Words wrong, missing or added, as a share of those said. Capitals, punctuation and 1 for “un” do not count."""
    import jiwer

    def plain(text: str) -> str:
        return " ".join(re.findall(r"\w+", re.sub(r"\b\d\b", lambda digit: _DIGITS[int(digit[0])], text.lower())))

    return float(jiwer.wer(plain(said), plain(heard)))


def synthetic_speech(sentences: Sequence[str], voice: str = "Male1") -> tuple[np.ndarray, list[Entry]]:
    """English from Praat's synthesizer, with a pause after each sentence, and the true times of its words."""
    synthesizer = praat.call("Create SpeechSynthesizer", "English (America)", voice)
    praat.call(synthesizer, "Speech output settings", RATE, 0.0, 1.0, 1.0, 160, "IPA")
    parts = []
    words = []
    for sentence in sentences:
        grid, sound = praat.call(synthesizer, "To Sound", sentence, "yes")
        offset = sum(map(len, parts)) / RATE
        for number in range(1, praat.call(grid, "Get number of intervals", 3) + 1):
            start, end, label = (
                praat.call(grid, f"Get {what} of interval", 3, number) for what in ("start time", "end time", "label")
            )
            if label.strip():
                words.append(Entry(start + offset, end + offset, label.strip(" ,.?")))
        parts += [0.7 * sound.values[0], _GAP]
    return np.concatenate(parts), words

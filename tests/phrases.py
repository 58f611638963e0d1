"""Synthetic speech whose phrases end in a rise (a nucleus) or a fall."""

import numpy as np
import soundfile
from voices import silence, voice

from lingual_al.formats.tables import write_table

RATE = 8000
PERIOD = 1.5  # seconds from one phrase to the next
ENDS = 1.1  # seconds into its period
HEADER = ["file", "start", "end", "label", "speaker"]


def phrase(f0, penultimate, last, seconds=0.3):
    """Four syllables; the last two are given in semitones from `f0`, as points spread over each."""
    syllables = [([1, 0], 0.5 - seconds), ([0, -1], 0.2), (penultimate, 0.2), (last, seconds)]
    sounds = [voice(f0 * 2 ** (np.array(tones) / 12), length, RATE) for tones, length in syllables]
    parts = [part for sound in sounds for part in (silence(0.05, RATE), sound * np.hanning(len(sound)) ** 0.3)]
    return np.concatenate([*parts, silence(PERIOD - ENDS, RATE)])


def speech(f0, count=8, seed=0):
    """Phrases 0, 2, 4... are nuclei, of the paper's two shapes in turn."""
    rng = np.random.default_rng(seed)
    shapes = [([-1, -1], [5, 5]), ([0, -1], [-2, -5]), ([0, -1], [-1, 7]), ([1, 0], [-3, -3])]
    return np.concatenate([phrase(f0, *(shapes[n % 4] + rng.normal(0, 0.5, (2, 2)))) for n in range(count)])


def times(number):
    end = round(number * PERIOD + ENDS, 3)
    return round(end - 0.8, 3), end


def write_corpus(folder, voices=(110, 170, 250), count=8):
    """A recording for each voice, and segments.csv. Returns the table's rows."""
    folder.mkdir(exist_ok=True)
    rows = []
    for f0 in voices:
        soundfile.write(folder / f"voix é{f0}.wav", speech(f0, count, seed=f0), RATE)
        rows += [[f"voix é{f0}.wav", *times(n), "bcg" if n % 2 else "ant", f"<b>{f0}"] for n in range(count)]
    write_table(folder / "segments.csv", HEADER, rows)
    return rows

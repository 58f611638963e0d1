"""python -m benchmarks.measurements {praat,syllables,counts,hour} [SEGMENTS.csv]: the figures of docs/validation.md.

praat       the differences from Praat's own queries, on the rows of a segment table
syllables   the proposed syllables against the known ones of synthetic French (needs espeak-ng)
counts      how many syllables are found in real prompts (needs espeak-ng and asterisk-core-sounds-fr)
hour        the processor time of `measure` and of `contours`, on the table's sounds joined into an hour
"""

import argparse
import gzip
import os
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr

import lingual_al as al
from lingual_al.prosody import contours
from lingual_al.prosody.pauses import prepausal_stretches, speech_runs
from lingual_al.prosody.syllables import last_two_syllables

ROOT = Path(__file__).parents[1]
TRANSCRIPTS = Path("/usr/share/doc/asterisk-core-sounds-fr/core-sounds-fr.txt.gz")
RATE = 16_000
GLIDES = "jwɥ"
LIQUIDS = "lʁr"
OBSTRUENTS = "pbtdkɡfv"


def against_praat(table: Path) -> None:
    sys.path.append(str(ROOT / "tests"))
    from praat_queries import differences

    print("| measurement | rows | median | 95th percentile | largest |\n|---|---|---|---|---|")
    for name, found in differences(al.measure(table).stretches).items():
        cells = " | ".join(f"{value:.3f}" for value in np.percentile(np.abs(found), [50, 95, 100]))
        print(f"| {name} | {len(found)} | {cells} |")


def true_onset(phonemes: list, vowel: int) -> float:
    """French gives a syllable its glide, one consonant, and an obstruent before a liquid."""
    first = vowel
    if phonemes[first - 1].symbol[0] in GLIDES:
        first -= 1
    if not phonemes[first - 1].is_vowel and phonemes[first - 1].symbol[0] not in GLIDES:
        first -= 1
        if phonemes[first].symbol[0] in LIQUIDS and phonemes[first - 1].symbol[0] in OBSTRUENTS:
            first -= 1
    return phonemes[first].start


def known_syllables(texts: list[str]) -> list[tuple[contours.Contours, list]]:
    """The contours and phonemes of each text in each of the sample's voices, with noise 35 dB under the speech."""
    from espeak import Espeak
    from french import SPEAKERS

    espeak = Espeak()
    rng = np.random.default_rng(0)
    spoken = []
    for speaker in SPEAKERS:
        for text in texts:
            sound, phonemes = espeak.say(text, f"fr+{speaker.variant}", speed=speaker.speed)
            padded = np.append(sound, np.zeros(RATE // 2))
            padded += rng.standard_normal(len(padded)) * sound.std() * 10 ** (-35 / 20)
            spoken.append((contours.measure(padded, RATE), phonemes))
    return spoken


def score_syllables(spoken: list[tuple[contours.Contours, list]]) -> str:
    last_right = []
    both_right = []
    errors = []
    for measured, phonemes in spoken:
        vowels = [number for number, phoneme in enumerate(phonemes) if phoneme.is_vowel]
        middles = [(phonemes[number].start + phonemes[number].end) / 2 for number in vowels]
        proposed = last_two_syllables(measured, *prepausal_stretches(measured)[-1])
        held = [[middle for middle in middles if start <= middle < end] for start, end in proposed]
        last_right.append(held[-1:] == [middles[-1:]])
        both_right.append(held == [middles[-2:-1], middles[-1:]])
        if last_right[-1]:
            errors.append(1000 * (proposed[-1].start - true_onset(phonemes, vowels[-1])))
    median, ninetieth = np.percentile(np.abs(errors), [50, 90])
    shares = f"{np.mean(last_right):.0%} | {np.mean(both_right):.0%}"
    return f"{len(spoken)} | {shares} | {median:.0f} ms | {ninetieth:.0f} ms"


def syllables() -> None:
    sys.path.append(str(ROOT / "sample_projects"))
    from french import SPEECH, TOPICS

    sets = {
        "topics": [f"nous parlons {topic}" for topics in TOPICS.values() for topic in topics],
        "speech": [phrase.rstrip(".") for line in SPEECH.splitlines() for phrase in line.split(", ")],
    }
    print("| texts | endings | last right | both right | median error | 90th percentile |\n" + "|---" * 6 + "|")
    for name, texts in sets.items():
        print(f"| {name} | {score_syllables(known_syllables(texts))} |")


def counts(sounds: Path, transcripts: Path) -> None:
    """Propose syllables two by two from the end of each run of speech, and compare their number with the text's."""
    sys.path.append(str(ROOT / "sample_projects"))
    from espeak import Espeak

    espeak = Espeak()
    with gzip.open(transcripts, "rt", encoding="utf-8-sig") as lines:
        texts = dict(line.strip().split(": ", 1) for line in lines if ": " in line)
    pairs = []
    for file in sorted(sounds.glob("*.flac")):
        if file.stem in texts:
            _, phonemes = espeak.say(texts[file.stem], "fr", speed=175)
            measured = contours.measure(*soundfile.read(file))
            found = 0
            for start, end in speech_runs(measured):
                while end - start > 0.05 and (proposed := last_two_syllables(measured, start, end)):
                    found += len(proposed)
                    end = proposed[0].start
            pairs.append((found, sum(phoneme.is_vowel for phoneme in phonemes)))
    found, in_text = np.array(pairs).T
    print(f"{len(pairs)} prompts: {found.sum()} syllables found, and {in_text.sum()} in their texts")
    print(f"median error of a prompt's count: {np.median(np.abs(found / in_text - 1)):.0%}")


def hour(table: Path, folder: Path) -> None:
    with soundfile.SoundFile(folder / "hour.wav", "w", 44_100, 1) as out:
        for file in cycle(sorted(table.parent.rglob("*.flac"))):
            samples, rate = soundfile.read(file, dtype="float32")
            out.write(soxr.resample(samples, rate, out.samplerate))
            if out.frames > 3600 * out.samplerate:
                break
    project = al.new_project(folder / "project")
    al.import_files(project, folder / "hour.wav")
    al.train(table, Path(project) / "detector.json")
    calls = {
        "contours": lambda: al.contours(folder / "hour.wav", folder / "contours"),
        "measure": lambda: al.measure(project, folder / "measured.csv"),
    }
    for name, call in calls.items():
        os.environ["LINGUAL_AL_HOME"] = str(folder / f"home for {name}")  # nothing is cached yet
        started = time.process_time()
        call()
        print(f"{name}: {time.process_time() - started:.2f} s")
    started = time.process_time()
    count = len(al.measure(project).stretches)
    print(f"measure {count} stretches with the contours cached: {time.process_time() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["praat", "syllables", "counts", "hour"])
    parser.add_argument("table", nargs="?", type=Path, default=ROOT.parent / "shared/speech/segments.csv")
    parser.add_argument("--transcripts", type=Path, default=TRANSCRIPTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINGUAL_AL_HOME"] = str(Path(folder, "home"))
        if arguments.what == "praat":
            against_praat(arguments.table)
        elif arguments.what == "syllables":
            syllables()
        elif arguments.what == "counts":
            counts(arguments.table.parent / "asterisk", arguments.transcripts)
        else:
            hour(arguments.table, Path(folder))


if __name__ == "__main__":
    main()

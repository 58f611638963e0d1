"""Tests detectors on the spoken sentences that some Debian packages hold, and keeps their segment table.

python -m benchmarks.other_voices UNPACKED_PACKAGES OUT.csv TRAINING_SEGMENTS.csv

Only clips whose text is one sentence, and no question, are used. The sentence goes on after a pause inside such
a clip (`ant`), and ends at its end (`bcg`). Pauses are found from the level alone, not by the detector's own code.
The speech method takes part if the default speech model is on this computer.
"""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.prosody.detector import THRESHOLD, train
from lingual_al.prosody.metrics import auc
from lingual_al.speech.models import DEFAULT_MODEL
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand
from lingual_al.workflows.annotation.detector.training import load

MOST, FEWEST = 60, 8  # of each class for a voice
ONE_SENTENCE = re.compile(r"[^.!?:;…\[(]{20,}[.!]")
Clips = Iterator[tuple[str, Path, str]]  # the voice, the sound and its text


def asterisk(share: Path) -> Clips:
    """Armelle's prompts have no texts, so those of the Canadian French prompts of the same names stand in."""
    for language in ("fr", "en", "it", "ru"):
        (folder,) = share.glob(f"asterisk/sounds/{language}*")
        (script,) = share.glob(f"doc/*/core-sounds-{language}.txt.gz")
        texts = gzip.decompress(script.read_bytes()).decode(errors="replace")
        for name, text in re.findall(r"^([\w-]+): (.*)", texts, re.M):
            yield from ((f"asterisk {language}", path, text) for path in folder.glob(f"{name}.*"))


def fillets(share: Path) -> Clips:
    for script in sorted(share.glob("games/fillets-ng/script/*/dialogs_*.lua")):
        language = script.stem.removeprefix("dialogs_")
        lines = re.findall(r'Id\("(.*?)", "font_(small|big)".*\s+dialogStr\("(.*)"', script.read_text("utf-8"))
        for name, fish, text in lines:
            path = share / "games/fillets-ng/sound" / script.parent.name / language / f"{name}.ogg"
            yield f"fillets {language} {fish}", path, text


def tuxpaint(share: Path) -> Clips:
    for path in sorted(share.glob("tuxpaint/stamps/**/*.txt")):
        for language, text in re.findall(r"^(\w+)\.utf8=(.*)", path.read_text("utf-8", "replace"), re.M):
            yield f"tuxpaint {language}", path.with_name(f"{path.stem}_desc_{language}.ogg"), text


def festvox(share: Path) -> Clips:
    (folder,) = share.glob("festival/voices/russian/*")
    for name, text in re.findall(r'\( (\w+) "(.*)"', (folder / "etc/txt.done.data").read_text("utf-8")):
        yield "festvox ru", folder / f"wav/{name}.wav", text


def sounding(path: Path) -> list[tuple[float, float]]:
    """The runs of sound between pauses of 0.2 s or more."""
    samples, rate = soundfile.read(path, always_2d=True)
    hop = rate // 100
    level = 10 * np.log10(samples[: len(samples) // hop * hop].mean(axis=1).reshape(-1, hop).var(axis=1) + 1e-10)
    noise, loud = np.percentile(level, [5, 95])
    on = np.flatnonzero(level > np.clip(noise + 6, loud - 25, loud - 18))
    gaps = np.flatnonzero(np.diff(on) >= 20)
    runs = np.c_[on[np.r_[0, gaps + 1]], on[np.r_[gaps, -1]] + 1] * hop / rate
    return [(start, end) for start, end in runs.round(3).tolist() if end - start > 0.15]  # the rest are clicks


def write_segments(share: Path, out: Path) -> None:
    rows, counts, seen = [], Counter(), set()
    for voice, path, text in (clip for clips in (asterisk, fillets, tuxpaint, festvox) for clip in clips(share)):
        opening = voice, text[:30]  # many texts differ by a word only
        full = min(counts[voice, "ant"], counts[voice, "bcg"]) >= MOST
        if full or opening in seen or not ONE_SENTENCE.fullmatch(text.strip()):
            continue
        runs = sounding(path) if path.exists() and soundfile.info(path).duration > 1.5 else []
        if len(runs) == 1 and counts[voice, "bcg"] >= MOST / 2:
            continue
        seen.add(opening)
        for start, end in runs:
            label = "bcg" if end == runs[-1][1] else "ant"
            if end - start >= 0.5 and counts[voice, label] < MOST:
                counts[voice, label] += 1
                rows.append([path, round(max(start, end - 0.8), 3), end, label, voice])
    rows = [row for row in rows if min(counts[row[-1], "ant"], counts[row[-1], "bcg"]) >= FEWEST]
    write_table(out, ["file", "start", "end", "label", "speaker"], rows)


def compare(trained_on: Path, tested_on: Path) -> None:
    model = model_at_hand(DEFAULT_MODEL)
    known, new = load(trained_on, Runner(), model=model), load(tested_on, Runner(), model=model)
    methods = ["knn", "paper", "rule", "speech"] if model else ["knn", "paper", "rule"]
    for method in methods:
        data = new.labelled(method, Runner())
        probability = train(method, known.labelled(method, Runner())).probability(data.vectors)
        for voice in np.unique(data.speakers):
            own, nucleus = probability[data.speakers == voice], data.nucleus[data.speakers == voice]
            balanced = np.mean([np.mean((own[nucleus == side] >= THRESHOLD) == side) for side in (True, False)])
            print(
                f"{method:7}{voice:17}{nucleus.sum():3} ant, {(~nucleus).sum()} bcg: "
                f"AUC {auc(own, nucleus):.3f}, balanced accuracy {balanced:.3f}"
            )


if __name__ == "__main__":
    unpacked, table, training = (Path(argument).resolve() for argument in sys.argv[1:])
    write_segments(unpacked / "usr/share", table)
    compare(training, table)

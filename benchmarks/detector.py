"""The detector's accuracy, robustness, active review and speed, on a segment table of real speech.

python -m benchmarks.detector SEGMENTS.csv [accuracy] [robustness] [homes] [rises] [review] [retraining] [hour]

The speech method takes part if the default speech model is on this computer.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
import soxr
from parselmouth.praat import call
from scipy.signal import fftconvolve, lfilter

from lingual_al.audio.reading import Source, read
from lingual_al.formats.tables import write_table
from lingual_al.jobs import Runner
from lingual_al.prosody import evaluation
from lingual_al.prosody.classifiers import DEFAULT, PROSODIC_METHODS, DetectorMethod
from lingual_al.prosody.contours import measure
from lingual_al.prosody.detector import FEWEST, THRESHOLD, most_informative, train
from lingual_al.prosody.folds import Labelled
from lingual_al.prosody.metrics import auc
from lingual_al.prosody.pauses import MIN_PAUSE, pauses
from lingual_al.speech.models import DEFAULT_MODEL
from lingual_al.workflows.annotation.detector.candidates import FollowedBy, found_by_detection
from lingual_al.workflows.annotation.detector.detect import detect_in
from lingual_al.workflows.annotation.detector.evaluate import evaluate
from lingual_al.workflows.annotation.detector.saved import train_detector
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand
from lingual_al.workflows.annotation.detector.training import load
from lingual_al.workflows.annotation.detector.training_set import TrainingSet
from lingual_al.workflows.annotation.recordings.segments import read_segments

Sound = tuple[np.ndarray, int]
BUDGETS = (20, 40, 60)
MODEL = model_at_hand(DEFAULT_MODEL)
WITH_SPEECH = [DetectorMethod.SPEECH] if MODEL else []
# The model must listen again after each change, which is slow.
TRIED_WITH_SPEECH = ("all that follows cut off", "gain -20 dB", "noise at 20 dB SNR", "padded by 1.234 s")


def measured(table: Path) -> TrainingSet:
    return load(table, Runner(), model=MODEL)


def labelled(table: Path, method: DetectorMethod = DEFAULT) -> Labelled:
    return measured(table).labelled(method, Runner())


def speakers_auc(method: DetectorMethod, trained_on: Labelled, tested_on: Labelled) -> float:
    """The speakers' mean AUC, each tested by a detector trained on the others."""
    areas = []
    for speaker in np.unique(tested_on.speakers):
        own = tested_on[tested_on.speakers == speaker]
        detector = train(method, trained_on[trained_on.speakers != speaker])
        areas.append(auc(detector.probability(own.vectors), own.nucleus))
    return float(np.nanmean(areas))


def accuracy(table: Path, folder: Path) -> None:
    training = measured(table)
    print(training.description)
    for method in [*PROSODIC_METHODS, *WITH_SPEECH]:
        result = evaluate(training, method, Runner())
        area = np.nanmean([speaker.auc for speaker in result.speakers])
        balanced = np.nanmean([(speaker.tpr + 1 - speaker.fpr) / 2 for speaker in result.speakers])
        print(
            f"{method:9} speakers' mean AUC {area:.3f}, balanced accuracy {balanced:.3f}; "
            f"five folds {result.five_fold.auc:.3f}, {result.five_fold.balanced_accuracy:.3f}"
        )
    for method in (DEFAULT, *WITH_SPEECH):
        data, rng = training.labelled(method, Runner()), np.random.default_rng(0)
        scores = []
        for _ in range(30):
            shuffled = replace(data, nucleus=rng.permutation(data.nucleus))
            folds = evaluation.folds_by_speaker(shuffled)
            score = evaluation.score(shuffled, evaluation.held_out(method, shuffled, folds[0])[None], folds)
            scores.append((score.auc, score.balanced_accuracy))
        print("{}, 30 shuffles: AUC {:.3f}, balanced accuracy {:.3f}".format(method, *np.mean(scores, axis=0)))


def shifted(semitones: float, samples: np.ndarray, rate: int) -> Sound:
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    sound = parselmouth.Sound(samples.astype(float), rate)
    manipulation = call(sound, "To Manipulation", 0.01, 75, 600)
    tier = call(manipulation, "Extract pitch tier")
    call(tier, "Multiply frequencies", 0, sound.duration, 2 ** (semitones / 12))
    call([manipulation, tier], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0], rate


def noisy(samples: np.ndarray, rate: int) -> Sound:
    return samples + np.random.default_rng(len(samples)).normal(0, samples.std() / 10, len(samples)), rate


def knocked(samples: np.ndarray, rate: int) -> Sound:
    knock = np.random.default_rng(0).normal(size=rate // 50) * np.geomspace(1, 0.01, rate // 50)
    return np.r_[samples / np.abs(samples).max() / 10, np.zeros(rate // 4), knock / np.abs(knock).max()], rate


def altered(
    table: Path, folder: Path, change: Callable[..., Sound] | None = None, moved: Callable[[], float] = float
) -> TrainingSet:
    """The table with each file changed and each edge moved."""
    folder, segments = Path(tempfile.mkdtemp(dir=folder)), read_segments(table)
    files = {path: path for path in sorted({segment.file for segment in segments})}
    for number, path in enumerate(files if change else []):
        files[path] = folder / f"{number:05}" / f"{path.stem}.wav"  # the name keeps the rows in their order
        files[path].parent.mkdir()
        soundfile.write(files[path], *change(*read(Source(path))), "FLOAT")
    rows = [[files[s.file], s.start + moved(), s.end + moved(), s.label, s.speaker] for s in segments]
    write_table(folder / "segments.csv", ["file", "start", "end", "label", "speaker"], rows)
    return measured(folder / "segments.csv")


def cut_off(table: Path, folder: Path) -> TrainingSet:
    """The table with a file for each row, which ends where the row does."""
    folder, rows = Path(tempfile.mkdtemp(dir=folder)), []
    for number, segment in enumerate(sorted(read_segments(table), key=lambda segment: (segment.file, segment.end))):
        path = folder / f"{segment.file.stem} {number:05}.wav"
        soundfile.write(path, *read(segment.source, 0, segment.end), "FLOAT")
        rows.append([path, segment.start, segment.end, segment.label, segment.speaker])
    write_table(folder / "segments.csv", ["file", "start", "end", "label", "speaker"], rows)
    return measured(folder / "segments.csv")


def robustness(table: Path, folder: Path) -> None:
    rng = np.random.default_rng(0)
    unchanged = {method: labelled(table, method) for method in (DEFAULT, *WITH_SPEECH)}
    print("Change in the speakers' mean AUC, trained on unchanged / on changed speech:")

    def compare(name: str, changed: TrainingSet) -> None:
        for method in unchanged if name in TRIED_WITH_SPEECH else [DEFAULT]:
            clean = unchanged[method]
            data, detector = changed.labelled(method, Runner()), train(method, clean)
            assert np.array_equal(data.nucleus, clean.nucleus), "the rows have changed their order"
            base = speakers_auc(method, clean, clean)
            moved = np.abs(detector.probability(data.vectors) - detector.probability(clean.vectors))
            print(
                f"{method:7}{name:28} {speakers_auc(method, clean, data) - base:+.3f} / "
                f"{speakers_auc(method, data, data) - base:+.3f}; "
                f"probabilities move by {moved.mean():.4f} on average, {moved.max():.4f} at most"
            )

    compare("all that follows cut off", cut_off(table, folder))
    changes = {
        "pitch +7 semitones": {"change": partial(shifted, 7)},
        "pitch -7 semitones": {"change": partial(shifted, -7)},
        "gain -20 dB": {"change": lambda samples, rate: (samples / 10, rate)},
        "noise at 20 dB SNR": {"change": noisy},
        "44.1 kHz": {"change": lambda samples, rate: (soxr.resample(samples, rate, 44_100), 44_100)},
        "edges 60 ms earlier": {"moved": lambda: -0.06},
        "edges 60 ms later": {"moved": lambda: 0.06},
        "edges 60 ms either way": {"moved": lambda: rng.choice([-0.06, 0.06])},
        "a click 20 dB louder": {"change": knocked},
        "padded by 1.234 s": {"change": lambda x, r: (np.pad(x, round(1.234 * r)), r), "moved": lambda: 1.234},
    }
    for name, how in changes.items():
        compare(name, altered(table, folder, **how))


def at_home(samples: np.ndarray, rate: int) -> Sound:
    """Another pitch, range and vocal tract, in a room with noise and hum, as MP3."""
    rng = np.random.default_rng(len(samples))
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (1)")
    hertz, sound = 90 * 2.6 ** rng.random(), parselmouth.Sound(samples.astype(float), rate)
    voice = call(sound, "Change gender", 90, 500, (hertz / 200) ** 0.25, hertz, rng.uniform(0.55, 1), 1).values[0]
    times = np.arange(len(voice) + rate // 2) / rate

    def below(part: np.ndarray, least: float, most: float) -> np.ndarray:
        return part / part.std() * voice.std() * 10 ** (-rng.uniform(least, most) / 20)

    room = rng.normal(size=rate // 2 + 1) * 10 ** (-3 * times[: rate // 2 + 1] / rng.uniform(0.2, 0.6))
    noise = lfilter([1], [1, -rng.uniform(0, 0.98)], rng.normal(size=len(times)))
    hum = sum(rng.random() * np.sin(2 * np.pi * 50 * harmonic * times) for harmonic in range(1, 7))
    mixed = np.pad(voice, (0, rate // 2)) + below(fftconvolve(voice, room), 3, 18)
    mixed += below(noise, 15, 35) + below(hum, 15, 45)
    soundfile.write(coded := io.BytesIO(), mixed / np.abs(mixed).max() / 2, rate, format="MP3")
    return soundfile.read(io.BytesIO(coded.getvalue()))


def homes(table: Path, folder: Path) -> None:
    """Each clip becomes a speaker of its own."""
    clean, changed = measured(table), altered(table, folder, at_home)
    clips = np.array([example.stretch.place.recording for example in changed.examples])
    for method in (DEFAULT, DetectorMethod.PAPER, *WITH_SPEECH):
        known, data = clean.labelled(method, Runner()), changed.labelled(method, Runner())
        voices = evaluation.folds_by_speaker(known)
        across = evaluation.held_out_others(method, known, voices[0], data.vectors, voices[0])
        data = replace(data, speakers=clips)
        among = evaluation.held_out(method, data, evaluation.folds_by_speaker(data)[0])
        for name, chance in {"the other speaker's clean speech": across, "the other clips": among}.items():
            balanced = np.mean([np.mean((chance[data.nucleus == side] >= THRESHOLD) == side) for side in (True, False)])
            print(f"{method}, trained on {name}: AUC {auc(chance, data.nucleus):.3f}, balanced accuracy {balanced:.3f}")


def rises(table: Path, folder: Path) -> None:
    """Nuclei found once their pauses are shortened, by a detector that was trained on the other speakers."""
    training = measured(table)
    data = training.labelled(DEFAULT, Runner())
    detectors = {speaker: train(DEFAULT, data[data.speakers != speaker]) for speaker in np.unique(data.speakers)}
    sounds = {example.stretch.source: example.stretch.place.speaker for example in training.examples}
    contours = {source: measure(*read(source)) for source in sounds}
    kinds = [kind for each in contours.values() for kind in found_by_detection(each, [], MIN_PAUSE).values()]
    print(f"Unchanged: {kinds.count(FollowedBy.SHORT_SILENCE)} rises, {kinds.count(FollowedBy.PAUSE)} before pauses")

    nuclei = []
    for stretch in (example.stretch for example in training.examples if example.nucleus):
        near = [pause for pause in pauses(contours[stretch.source]) if abs(pause.start - stretch.place.end) < 0.2]
        nuclei += [(stretch.source, pause) for pause in near[:1]]
    for seconds in (0.3, 0.15, 0.1):
        found = {True: 0, False: 0}
        for number, (source, pause) in enumerate(nuclei):
            before, rate = read(source, 0, pause.start + min(seconds, pause.end - pause.start) / 2)
            after, _ = read(source, pause.end - min(seconds, pause.end - pause.start) / 2)
            soundfile.write(path := folder / f"{seconds} {number}.wav", np.concatenate([before, after]), rate, "FLOAT")
            for offered in found:
                suggested = detect_in(detectors[sounds[source]], Source(path), Runner(), rises=offered)
                found[offered] += any(abs(each.end - pause.start) < 0.2 for each in suggested)
        print(f"Pauses of at most {seconds} s: {found[True]} of {len(nuclei)} found, {found[False]} without the rises")


def taught(pool: Labelled, test: Labelled, seed: int, *, active: bool) -> list[float]:
    """The AUC at each budget. Both orders are the same until there is enough to train on."""
    rng, asked, areas, detector = np.random.default_rng(seed), np.zeros(len(pool), bool), [], None
    for count in range(1, max(BUDGETS) + 1):
        waiting = np.flatnonzero(~asked)
        asked[waiting[most_informative(detector if active else None, pool.vectors[waiting], rng)]] = True
        if pool[asked].fewest >= FEWEST and (active or count in BUDGETS):
            detector = train(DEFAULT, pool[asked])
        if count in BUDGETS:
            areas.append(auc(detector.probability(test.vectors), test.nucleus) if detector else 0.5)
    return areas


def review(table: Path, folder: Path) -> None:
    data = labelled(table).voiced
    speakers = evaluation.folds_by_speaker(data)[0]
    for name in ("a held-out speaker", "a random third"):
        runs = []
        for seed in range(50):
            third = np.random.default_rng(seed).permutation(len(data)) % 3 == 0
            held = third if name == "a random third" else speakers == seed % (speakers.max() + 1)
            runs.append([taught(data[~held], data[held], seed, active=active) for active in (True, False)])
        active, random = np.array(runs).transpose(1, 2, 0)
        for budget, ours, theirs in zip(BUDGETS, active, random, strict=True):
            print(
                f"Tested on {name}, {budget} labels: active {ours.mean():.3f}, random {theirs.mean():.3f}, "
                f"difference {np.mean(ours - theirs):+.3f} ± {1.96 * np.std(ours - theirs, ddof=1) / 50**0.5:.3f}"
            )


def retraining(table: Path, folder: Path) -> None:
    training = measured(table)
    for method in (DEFAULT, *WITH_SPEECH):
        for occasion in ("first", "again"):
            started = time.process_time()
            train_detector(training, method, Runner()).save(folder / "detector.json")
            print(f"Training {method} and saving it, {occasion}: {time.process_time() - started:.3f} processor seconds")


def hour(table: Path, folder: Path) -> None:
    """The table's files end to end at 44.1 kHz. Each run starts with an empty cache."""
    with soundfile.SoundFile(folder / "hour.wav", "w", 44_100, 1, "PCM_16") as file:
        for path in cycle(sorted({segment.file for segment in read_segments(table)})):
            file.write(np.clip(soxr.resample(*read(Source(path)), 44_100), -1, 1))
            if file.frames >= 3600 * 44_100:
                break

    def seconds(*args: object) -> float:
        env = os.environ | {"LINGUAL_AL_HOME": tempfile.mkdtemp(dir=folder)}
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "lingual_al", *map(str, args)], env=env, check=True, capture_output=True)
        return time.perf_counter() - started

    seconds("train", table, "--out", folder / "model.json")
    rest = folder / "hour.wav", "--out", folder
    times = [(seconds("contours", *rest), seconds("detect", folder / "model.json", *rest)) for _ in range(3)]
    contours, detect = np.median(times, axis=0)
    print(f"An hour, median of 3: contours {contours:.2f} s, detect {detect:.2f} s, ratio {detect / contours:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, robustness, homes, rises, review, retraining, hour)}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LINGUAL_AL_HOME"] = scratch
        for part in sys.argv[2:] or parts:
            parts[part](Path(sys.argv[1]), Path(scratch))

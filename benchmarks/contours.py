"""`lingual-al contours` beside `praat --run` (Linux), on an hour and on ten hours made from a folder of real speech.

python -m benchmarks.contours SPEECH_FOLDER
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import parselmouth
import soundfile
import soxr

from benchmarks.harness import Bench, Timing
from lingual_al.audio.reading import Source, read, sound_files
from lingual_al.jobs import Runner
from lingual_al.prosody.contours import PitchRange
from lingual_al.workflows.annotation.contours import analyse_stepwise

RATE = 44_100
# Praat is timed without writing anything; our command also writes its table.
SCRIPT = """form Contours
    sentence sound
    boolean save
endform
sound = Read from file: sound$
pitch = To Pitch: 0.01, 75, 600
selectObject: sound
To Intensity: 128, 0.01, "yes"
if save
    selectObject: pitch
    Save as binary file: sound$ + ".Pitch"
endif
"""


def write_long(path: Path, speech: np.ndarray, seconds: float) -> Path:
    """`speech` over and over, as a 16-bit WAV file."""
    frames = round(seconds * RATE)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        for done in range(0, frames, len(speech)):
            file.write(speech[: frames - done])
    return path


def praat(sound: Path, *, save: bool = False) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    script = sound.with_suffix(".praat")
    script.write_text(SCRIPT, encoding="utf-8")
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(["praat", "--run", script, sound, str(int(save))]).pid, 0)
    if status:
        raise click.ClickException("Praat failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def empty_cache(folder: Path) -> None:
    os.environ["LINGUAL_AL_HOME"] = tempfile.mkdtemp(dir=folder)


def ours(sound: Path) -> Timing:
    empty_cache(sound.parent)
    bench = Bench(1, sound.parent)
    bench.command("contours", "contours", sound, "--out", sound.parent, "--floor", 75, "--ceiling", 600)
    return bench.timings[0]


def visible_stretch(sound: Path, pitch_range: PitchRange | None) -> float:
    """Seconds until ten seconds in the middle have their contours, as the window asks for them."""
    empty_cache(sound.parent)
    started, view = time.perf_counter(), (1795.0, 1805.0)
    for contours, _ in analyse_stepwise(Source(sound), Runner("always"), pitch_range, visible=lambda: view):
        if np.isfinite(contours.between(*view).intensity).all():
            break
    return time.perf_counter() - started


def agreement(sound: Path) -> str:
    pitch = parselmouth.read(f"{sound}.Pitch")
    theirs = pitch.selected_array["frequency"]
    times, f0, _ = np.genfromtxt(sound.with_suffix(".csv"), delimiter=",", skip_header=1).T
    np.testing.assert_allclose(times, pitch.xs(), atol=1e-5)
    both = (f0 > 0) & (theirs > 0)
    near = np.abs(1200 * np.log2(f0[both] / theirs[both])) < 50
    return f"same voicing on {np.mean((f0 > 0) == (theirs > 0)):.2%}, f0 within 50 cents on {near.mean():.2%}"


@click.command(help=__doc__)
@click.argument("speech_folder", type=click.Path(exists=True, path_type=Path))
@click.option("--repeats", default=3, show_default=True)
def main(speech_folder: Path, repeats: int) -> None:
    speech = np.concatenate([soxr.resample(*read(Source(path)), RATE) for path in sound_files([speech_folder])])
    speech *= 0.9 / np.abs(speech).max()
    with tempfile.TemporaryDirectory() as folder:
        hour = write_long(Path(folder, "hour.wav"), speech, 3600)
        praat(hour, save=True)
        theirs, mine = zip(*[(praat(hour), ours(hour)) for _ in range(repeats)], strict=True)
        praat_s, praat_mb = np.median(theirs, axis=0)
        seconds, megabytes = statistics.median(t.seconds for t in mine), max(t.peak_mb or 0 for t in mine)
        print(f"Praat, one hour: {praat_s:.1f} s, {praat_mb:.0f} MB")
        print(f"ours, one hour: {seconds:.1f} s ({praat_s / seconds:.1f}x as fast), ", end="")
        print(f"{megabytes:.0f} MB ({megabytes / praat_mb:.0%} of Praat's); {agreement(hour)}")
        for name, pitch_range in (("range found, workers cold", None), ("range given, workers warm", PitchRange())):
            first = visible_stretch(hour, pitch_range)
            print(f"visible stretch, {name}: {first:.2f} s ({first / praat_s:.1%} of Praat's time)")
        ten = ours(write_long(Path(folder, "ten.wav"), speech, 36_000))
        print(f"ours, ten hours: {ten.seconds:.1f} s, {ten.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()

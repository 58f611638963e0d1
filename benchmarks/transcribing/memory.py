"""python -m benchmarks.transcribing.memory command|window [MINUTES...]: the peak memory on synthetic speech.

It is the sum over all the app's processes.
"""

import os
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import soundfile

from benchmarks.harness import Bench
from benchmarks.speed.editor import marked_project
from benchmarks.speed.transcribing import default_model
from benchmarks.transcribing.common import SENTENCES, synthetic_speech
from lingual_al.speech.models import RATE
from lingual_al.workflows.annotation.transcription.tiers import TranscriptionRequest


def in_the_window(bench: Bench, sound: Path) -> None:
    from PySide6.QtCore import QTimer

    used = []

    def look() -> None:
        this = psutil.Process()
        with suppress(psutil.Error):
            used.append(sum(each.memory_info().rss for each in [this, *this.children(recursive=True)]) / 1e6)

    with bench.open_window(marked_project(bench.folder / "study", sound, 10, "A"), "editor") as window:
        page = window.page
        look()
        timer = QTimer(window, interval=100)
        timer.timeout.connect(look)
        timer.start()
        start = partial(page.transcriber.start, page.editor, TranscriptionRequest(), default_model())
        with bench.counting_processor_time():
            bench.window("transcribe", window, start)
        bench.timings[-1].peak_mb = max(used)
        print(f"before: {used[0]:.0f} MB; the window's thread worked {bench.timings[-1].busy_ms:.0f} ms at a time")


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    through, *lengths = sys.argv[1:]
    model = default_model()
    samples, _ = synthetic_speech(SENTENCES)
    for minutes in map(int, lengths or ["1", "10"]):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["LINGUAL_AL_HOME"] = scratch
            bench = Bench(minutes, Path(scratch))
            with soundfile.SoundFile(sound := bench.folder / "speech.wav", "w", RATE, 1) as file:
                while (left := minutes * 60 * RATE - file.frames) > 0:
                    file.write(samples[:left])
            if through == "window":
                in_the_window(bench, sound)
            else:
                options = ["--out", bench.folder / "out", "--model", model.folder]
                with bench.counting_processor_time():
                    bench.command("transcribe", "transcribe", sound, *options)
        timing = bench.timings[-1]
        print(f"{minutes} min: {timing.peak_mb:.0f} MB, {timing.processor_seconds:.0f} processor seconds", flush=True)


if __name__ == "__main__":
    main()

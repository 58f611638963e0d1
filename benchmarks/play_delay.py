"""python -m benchmarks.play_delay [CHECKOUT ...]: from pressing Play in the editor to the first sample at the output.

The real window runs under Xvfb and gets real key presses. Its sound is read from a PulseAudio null sink's monitor, and
a sample counts as heard when it arrives here. The view is zoomed in and out while the sound plays. Other checkouts,
such as an earlier release, are measured the same way. It needs xvfb, openbox, libxtst6 and what the sound tests need.
"""

import argparse
import ctypes
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from tests.sound_server import RATE, NullSink

_SHORTEST_GAP = 16  # samples of silence; the recording itself has none


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Keyboard:
    """Presses keys through X's test extension, with no program to start first."""

    def __init__(self, display: str) -> None:
        self._x = ctypes.CDLL("libX11.so.6")
        self._test = ctypes.CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype = ctypes.c_void_p
        self._display = ctypes.c_void_p(self._x.XOpenDisplay(display.encode()))

    def press(self, *names: str) -> float:
        """Press these keys together, and return the time."""
        symbols = [self._x.XStringToKeysym(name.encode()) for name in names]
        codes = [self._x.XKeysymToKeycode(self._display, symbol) & 0xFF for symbol in symbols]
        for code in codes:
            self._test.XTestFakeKeyEvent(self._display, code, True, 0)
        for code in reversed(codes):
            self._test.XTestFakeKeyEvent(self._display, code, False, 0)
        pressed = time.perf_counter()
        self._x.XFlush(self._display)
        return pressed


class Monitor:
    """The samples that the sink plays, in blocks, each with the time at which it arrived."""

    def __init__(self, recorder: subprocess.Popen[bytes]) -> None:
        self.blocks: list[tuple[float, np.ndarray]] = []
        threading.Thread(target=self._read, args=(recorder.stdout,), daemon=True).start()

    def _read(self, pipe: Any) -> None:
        while data := pipe.read(4 * 64):
            self.blocks.append((time.perf_counter(), np.frombuffer(data, np.float32)))


def play_once(keyboard: Keyboard, monitor: Monitor) -> tuple[float, int] | None:
    """The delay in seconds and the number of gaps, or None if nothing was heard."""
    keyboard.press("Home")
    time.sleep(random.uniform(0.3, 0.4))
    monitor.blocks.clear()
    pressed = keyboard.press("Tab")
    time.sleep(0.4)
    for letter in "ioio":
        keyboard.press("Control_L", letter)
        time.sleep(0.15)
    keyboard.press("Escape")
    time.sleep(0.3)
    blocks = list(monitor.blocks)
    arrivals = [arrived for arrived, samples in blocks if samples.any()]
    if not arrivals:
        return None
    sounding = np.flatnonzero(np.concatenate([samples for _, samples in blocks]))
    return arrivals[0] - pressed, int((np.diff(sounding) > _SHORTEST_GAP).sum())


def measure(checkout: Path, sound: Path, plays: int, keyboard: Keyboard, monitor: Monitor) -> None:
    with tempfile.TemporaryDirectory() as folder:
        options: Any = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout), "LINGUAL_AL_HOME": folder}}
        app = [sys.executable, "-m", "lingual_al"]
        project = f"{folder}/project"
        subprocess.run([*app, "new", project], check=True, capture_output=True, **options)
        subprocess.run([*app, "import", project, str(sound)], check=True, capture_output=True, **options)
        with running([*app, project], **options):
            if not any(play_once(keyboard, monitor) for _ in range(40)):
                raise RuntimeError(f"{checkout}: the editor played nothing")
            time.sleep(5)  # for the contours
            results = [play_once(keyboard, monitor) for _ in range(plays)]
    heard = [result for result in results if result]
    delays = np.array([delay for delay, _ in heard]) * 1000
    print(
        f"{checkout}: median {np.median(delays):.0f} ms, from {delays.min():.0f} to {delays.max():.0f} ms; "
        f"{sum(gaps for _, gaps in heard)} dropouts; {len(heard)} of {plays} plays heard"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path, help="others to measure after this one")
    parser.add_argument("--plays", type=int, default=30)
    arguments = parser.parse_args()
    screen = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    record = ["parec", "-d", "Headphones.monitor", "--format=float32le", "--channels=1", f"--rate={RATE}"]
    with closing(NullSink()) as sink, running(screen, stdout=subprocess.PIPE) as server:
        assert server.stdout
        display = f":{server.stdout.readline().decode().strip()}"
        os.environ.update(DISPLAY=display, PULSE_SERVER=sink.address, QT_QPA_PLATFORM="xcb")
        seconds = np.arange(30 * 16_000) / 16_000
        sound = sink.folder / "synthetic.wav"
        soundfile.write(sound, 0.3 * np.cos(2 * np.pi * (130 + seconds) * seconds), 16_000)
        with running(["openbox"]), running([*record, "--latency-msec=5"], stdout=subprocess.PIPE) as recorder:
            keyboard, monitor = Keyboard(display), Monitor(recorder)
            for checkout in [Path(__file__).parents[1], *arguments.checkouts]:
                measure(checkout.resolve(), sound, arguments.plays, keyboard, monitor)


if __name__ == "__main__":
    main()

"""python -m benchmarks.sessions timing|kills: onset jitter and dropouts, or answers lost when the app is killed."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from msgspec.structs import replace

from benchmarks.harness import Bench, watch
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, write_stimuli
from tests.sound_server import RATE, FakeSound, NullSink


def make_study(path: Path, *, factors: int = 4, seconds: float = 0.6, **settings: Any) -> Path:
    """Two items of noise in each condition. No sample is zero, so a recording shows where each sound begins."""
    with Project.create(path) as project:
        (path / "stimuli").mkdir(exist_ok=True)
        stimuli = [
            Stimulus(f"stimuli/{number}.wav", item, {f"cue{n}": level for n, level in enumerate(levels)})
            for number, (item, *levels) in enumerate(product("xy", *["ab"] * factors))
        ]
        for seed, stimulus in enumerate(stimuli):
            noise = np.random.default_rng(seed).uniform(0.1, 0.5, round(seconds * RATE))
            soundfile.write(path / stimulus.file, noise, RATE)
        write_stimuli(path, stimuli)
        listening = ListeningSettings(volume_check=False, target_rmse=0.0, **settings)
        project.save_settings(replace(project.settings, listening=listening))
    return path


def listener(window: Any) -> Callable[[], bool]:
    """For `watch`: presses a key as soon as one is allowed, and says whether the session is over."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest

    running = window.page.running

    def press() -> None:
        allowed = running.procedure.screen.allowed if running.view else None
        if allowed:
            keys = running.procedure.settings.response_keys
            if "proceed" in allowed or not keys:  # a slider is moved, and then confirmed
                QTest.keyClick(running.view, random.choice([Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_End]))
                QTest.keyClick(running.view, Qt.Key.Key_Space)
            else:
                QTest.keyClicks(running.view, random.choice(keys))

    timer = QTimer(window, interval=5)
    timer.timeout.connect(press)
    timer.start()
    return lambda: bool(running.procedure and running.procedure.over)


def seat_pilot(window: Any) -> None:
    """In the window, so that the plots are live."""
    seating = window.page.seating
    seating.screens.setCurrentIndex(seating.screens.count() - 1)
    seating.start()


def timing(folder: Path, trials: int, factors: int) -> None:
    # The worst case: each answer comes at the onset, so the plots are redrawn while the sound plays.
    path = make_study(folder / "study", factors=factors, max_trials=trials, early_answers=True)
    with closing(NullSink()) as sink, sink.record() as heard:
        os.environ["PULSE_SERVER"] = sink.address
        with Bench(1, folder).open_window(path, "sessions") as window:
            player, played = window.page.context.player, []
            play = player.play

            def play_and_note(*sound: Any) -> Any:
                played.append(play(*sound))
                return played[-1]

            player.play = play_and_note
            _, stall, _ = watch(window, lambda: seat_pilot(window), listener(window))
            answers, drawn = window.page.running.procedure.trials.answers, window.page.running.panel.headline.text()
            onsets = np.array([playback.onset for playback in played])
            time.sleep(0.5)
            recorded = heard()[:, 0]
    sent = [soundfile.read(path / answer.file, dtype="float32")[0] for answer in answers]
    edges = np.flatnonzero(np.diff(recorded != 0, prepend=False))
    exact = sum(
        np.array_equal(recorded[a:b], sound) for a, b, sound in zip(edges[::2], edges[1::2], sent, strict=False)
    )
    print(f"panel: {drawn}\nlongest stall of the window: {stall * 1000:.0f} ms")
    print(f"whole and sample-exact in the recording: {exact} of {len(sent)}")
    print(f"dropouts: {sum(a.dropouts for a in answers)} logged, {len(edges) // 2 - len(sent)} in the recording")
    if exact == len(sent):
        error = (onsets - edges[::2] / RATE) * 1000  # the two clocks' origins differ by an unknown constant
        line = np.polynomial.Polynomial.fit(onsets, error, 1)
        for name, rest in (("onset jitter", error - error.mean()), ("without the clocks' drift", error - line(onsets))):
            print(f"{name}: SD {rest.std(ddof=1):.2f} ms, largest {np.abs(rest).max():.2f} ms")


def kills(folder: Path, count: int) -> None:
    path = make_study(folder / "study", seconds=0.1, pause_before=0.0, pause_after=0.3, max_trials=200)
    accepted: set[str] = set()
    lost: set[str] = set()
    mid_write = 0
    for _ in range(count):
        command = [sys.executable, "-Xfaulthandler", "-m", "benchmarks.sessions", "victim", "--project", str(path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            assert app.stdout
            first = app.stdout.readline()  # the first answer accepted shows that the session has resumed
            time.sleep(random.uniform(0, 0.5))
            if not first or app.poll() is not None:
                raise RuntimeError(f"the app stopped by itself, with status {app.wait()}")
            app.kill()
            accepted.update([first.strip(), *app.stdout.read().splitlines()])
        mid_write += (path / "data.sqlite-journal").exists()
        with Project.open(path) as project:
            stored = sessions.read_answers(project, [session.id for session in sessions.read_sessions(project)])
        answers = chain.from_iterable(stored.values())
        lost |= accepted - {f"{answer.session} {answer.trial} {answer.file} {answer.label}" for answer in answers}
    trial_numbers = [[answer.trial for answer in answers] for answers in stored.values()]
    gaps = sum(numbers != list(range(1, len(numbers) + 1)) for numbers in trial_numbers)
    print(f"{count} kills, {mid_write} of them in the middle of a write")
    print(f"{len(accepted)} answers shown as accepted, {len(lost)} lost; {len(stored)} sessions, {gaps} with a gap")


def victim(path: Path) -> None:
    """Resume or start a session in the real window, and print each answer once its button is shown pressed."""
    FakeSound().install().speed = 60
    with Bench(1, path).open_window(path, "sessions") as window:
        seating, running = window.page.seating, window.page.running
        over = listener(window)

        def report() -> bool:
            view, procedure = running.view, running.procedure
            if not view or not procedure.trial:
                return over()
            trial = procedure.trial
            for label, button in view.answers.buttons.items():
                if button.isDown():
                    os.write(
                        1, f"{procedure.trials.session.id} {trial.number} {trial.stimulus.file} {label}\n".encode()
                    )
            return over()

        while True:
            running.procedure = None
            watch(window, seating.resume_button.click if seating.unfinished.rows else seating.start, report)
            running.stop()
            watch(window, running.next_button.click)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["timing", "kills", "victim"])
    parser.add_argument("--count", type=int, default=100, help="trials, or kills")
    parser.add_argument("--factors", type=int, default=4)
    parser.add_argument("--project", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if args.what == "victim":
        victim(args.project)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINGUAL_AL_HOME"] = str(Path(folder, "home"))
        if args.what == "timing":
            timing(Path(folder), args.count, args.factors)
        else:
            kills(Path(folder), args.count)


if __name__ == "__main__":
    main()

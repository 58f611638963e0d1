"""Retakes the manual's pictures, by following its two walk-throughs on the synthetic samples.

PYTHONPATH=tests QT_QPA_PLATFORM=offscreen python docs/take_pictures.py

It needs no sound device. Every answer and judgement in the pictures is simulated.
"""

import os
import random
import tempfile
import time
from pathlib import Path

from driving import pick, press
from msgspec.structs import replace
from PIL import Image, ImageQt
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox
from sound_server import FakeSound
from studies import synthetic_rows, write_csv

from lingual_al.gui.shell.app import prepare
from lingual_al.gui.shell.window import MainWindow
from lingual_al.jobs import Runner
from lingual_al.workflows.exchange.importing import import_files

DOCS = Path(__file__).parent
SIZE = (1366, 740)
PATIENCE = 600  # seconds


def wait(window, until=lambda: True):
    """Let the window work until it has been idle for a moment, since some work starts from a timer."""
    deadline = time.monotonic() + PATIENCE
    idle_turns = 0
    while idle_turns < 25:
        if time.monotonic() > deadline:
            raise TimeoutError("The window never got there.")
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.02)
        idle_turns = idle_turns + 1 if window.tasks.idle and until() else 0


def take(widget, name, height=None):
    picture = ImageQt.fromqpixmap(widget.grab()).convert("RGB")
    picture = picture.crop((0, 0, picture.width, height or picture.height))
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(DOCS / "images" / f"{name}.png", optimize=True)
    print(name)


def go(window, title):
    pick(window, title)
    wait(window)


def type_keys(window, keys):
    for key in keys:
        QTest.keyClick(QApplication.focusWidget() or window, key)
        wait(window)


def tick(window, caption):
    (box,) = [box for box in window.findChildren(QCheckBox) if box.text() == caption]
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))


def agree(window, caption):
    press(QApplication.activeModalWidget(), caption)
    window.activateWindow()
    wait(window)


def open_sample(window, folder, title):
    window.close_project()
    press(window, f"Open a copy of {title} (synthetic)")
    QApplication.activeModalWidget().folder.setText(str(folder))
    agree(window, "Create")


def answer_a_session(window):
    """A simulated listener, who mostly follows the accent, and the voice a little."""
    chance = random.Random(3)
    press(window, "Start session")
    running = window.page.running
    wait(window, lambda: running.view)
    view = running.view
    for key, step in [("r", "play"), (" ", "proceed"), (" ", "proceed")]:
        wait(window, lambda step=step: step in running.procedure.screen.allowed)
        QTest.keyClick(view, key)
    wait(window, lambda: "answer" in running.procedure.screen.allowed)
    take(view, "participant")
    while not running.procedure.over:
        levels = running.procedure.trial.stimulus.levels
        rhetorical = 0.1 + 0.6 * (levels["accent"] == "late") + 0.25 * (levels["voice"] == "breathy")
        QTest.keyClick(view, "f" if chance.random() < rhetorical else "j")
        wait(window, lambda: running.procedure.over or "answer" in running.procedure.screen.allowed)
    QTest.keyClick(view, Qt.Key.Key_Escape)
    window.activateWindow()
    wait(window)
    press(window, "Next session")


def listening_study(window, folder):
    open_sample(window, folder, "Rhetorical questions")
    project = window.workspace.context.project
    go(window, "Set up")
    take(window, "setup-design")
    go(window, "Make stimuli")
    take(window, "make-stimuli")
    listening = replace(project.settings.listening, max_trials=32)
    project.save_settings(
        replace(project.settings, listening=listening, plan=replace(project.settings.plan, studies=50))
    )
    go(window, "Run")
    answer_a_session(window)
    go(window, "Results")
    take(window, "first-results")

    go(window, "Plan")
    press(window, "Simulate")
    wait(window)
    take(window, "planner")
    project.save_settings(replace(project.settings, listening=replace(listening, max_trials=128)))
    go(window, "Run")
    press(window, "Start agent")
    wait(window, lambda: window.page.running.procedure and window.page.running.procedure.over)
    take(window, "run")
    import_files(project, [write_csv(folder / "synthetic.csv", synthetic_rows())], Runner())
    go(window, "Participants")
    take(window, "participants")
    go(window, "Results")
    take(window, "results")


def annotation(window, folder):
    open_sample(window, folder, "Anticipation nuclei")
    window.page.canvas.setFocus()
    type_keys(window, "na")
    QTest.keyClicks(QApplication.activeModalWidget().focusWidget(), "Simulated")
    agree(window, "OK")
    type_keys(window, "nbnan")
    take(window, "annotate")
    type_keys(window, "bnanananbnbnbnanb")
    go(window, "Raters")
    take(window, "raters", height=440)
    go(window, "Detector")
    press(window, "Evaluate")
    wait(window)
    press(window, "Train")
    wait(window)
    window.statusBar().clearMessage()
    take(window, "detector")

    go(window, "Annotate")
    for _ in range(5):  # to synthetic_speech
        QTest.keyClick(window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
        wait(window)
    tick(window, "Show suggestions")
    agree(window, "Show")
    window.page.canvas.setFocus()
    type_keys(window, "d")
    take(window, "suggestions")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LINGUAL_AL_HOME"] = folder
        os.environ["LINGUAL_AL_THEME"] = "light"
        FakeSound().install(setattr)
        app = QApplication([])
        prepare(app)
        window = MainWindow()
        window.resize(*SIZE)
        window.show()
        window.activateWindow()
        wait(window)
        take(window, "start", height=320)
        listening_study(window, Path(folder))
        annotation(window, Path(folder))
        window.close()


if __name__ == "__main__":
    main()

"""Presses every control that can be found, in a seeded order, and fails on any error but a UserError.

No page or control is named here, so a new one is covered as soon as it is in the window.
"""

import math
import pickle
import random
import re
import shutil
import sys
import threading
import time
import traceback
from itertools import count
from pathlib import Path

import pytest
from controls import controls_in, menu_bar_items, popup_items
from matplotlib.figure import Figure
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from lingual_al import jobs
from lingual_al.errors import UserError
from lingual_al.gui.shell.page_table import PAGES
from lingual_al.gui.shell.tasks import Tasks
from lingual_al.jobs import Cancelled, Runner
from lingual_al.locations import bundled, user_folder
from lingual_al.project.folder import Project
from lingual_al.project.marks import rater_names
from lingual_al.workflows import manual, samples, speech_models
from lingual_al.workflows.annotation.raters.name import set_current_rater
from lingual_al.workflows.exchange.importing import import_files

SEED = 1
STORED = Path(__file__).parents[1] / "fixtures" / "format_1"
MOST_PRESSES = 1000
PATIENCE = 3  # seconds of computing for one press; longer work is then cancelled, as by the Cancel button
MOST_RETURNS = 8  # to one control, for the sake of those behind it


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    """An empty project, and a small synthetic one with stimuli, answers, recordings, marks and a detector."""
    folder = tmp_path_factory.mktemp("templates")
    Project.create(folder / "empty").close()
    filled = shutil.copytree(STORED / "project", folder / "filled")
    shutil.copyfile(filled / "scenario.csv", filled / "plan.csv")
    questions = bundled("sample_projects") / "rhetorical_questions" / "recordings"
    with Project.open(filled) as project:
        assert not import_files(project, sorted(questions.glob("limonen.*")), Runner()).problems
    for path in folder.iterdir():
        with Project.open(path) as project:
            quick_plan = replace(project.settings.plan, studies=10, listeners=3, trials=8)
            short_sessions = replace(project.settings.listening, min_trials=2, max_trials=2)
            project.save_settings(replace(project.settings, plan=quick_plan, listening=short_sessions))
    return folder


@pytest.fixture
def own_files(tmp_path, monkeypatch):
    """Keeps everything that a press writes in this test's folder, and answers the system's file dialogs from it."""
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(samples, "user_documents_path", lambda: tmp_path / "documents")
    inbox = tmp_path / "inbox"
    sounds = inbox / "sounds"
    sounds.mkdir(parents=True)
    shutil.copy(STORED / "project" / "scenario.csv", inbox)
    for sound in (STORED / "project" / "stimuli").glob("lemon_*"):
        shutil.copyfile(sound, sounds / sound.name.replace("lemon", "lime"))
    files = sorted(inbox.rglob("*.*"))

    def of_kind(name_filter):
        patterns = re.findall(r"\*\.\w+", name_filter) or ["*"]
        return [str(file) for file in files if any(map(file.match, patterns))]

    def open_one(parent, title, folder, name_filter):
        return next(iter(of_kind(name_filter)), ""), ""

    def open_several(parent, title, folder, name_filter):
        return of_kind(name_filter), ""

    def save(parent, title, suggested, name_filter):
        return str(tmp_path / Path(suggested).name), ""

    monkeypatch.setattr(QFileDialog, "getOpenFileName", open_one)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", open_several)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", save)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(sounds))


@pytest.fixture
def quick_work(monkeypatch):
    """Leaves out the costs that other tests cover: workers, downloads, the manual, and writing a finished figure."""

    def in_this_process(function, waiting, pool, result_of):
        for item in waiting:
            sent_function, sent_item = pickle.loads(pickle.dumps((function, item)))  # as on the way to a worker
            yield pickle.loads(pickle.dumps(sent_function(sent_item)))

    def no_network(known, runner):
        raise UserError("These tests download nothing.")

    monkeypatch.setattr(jobs, "_in_workers", in_this_process)
    monkeypatch.setattr(speech_models, "_download", no_network)
    monkeypatch.setattr(manual, "page_file", Path)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)
    monkeypatch.setattr(Figure, "savefig", lambda figure, file, **options: file.write(b"<svg/>"))


class Faults:
    """Collects unexpected errors from the window's thread, from tasks, from other threads and from the log."""

    def __init__(self, window, monkeypatch, warnings):
        self._window = window
        self._warnings = warnings
        self._errors = []
        start = Tasks.start

        def start_watched(tasks, label, work, *args, **options):
            # A page may turn its task's error into a line of text, so the work itself is watched.
            return start(tasks, label, lambda runner: self._watch(work, runner), *args, **options)

        monkeypatch.setattr(Tasks, "start", start_watched)
        monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: self._escaped(error))
        monkeypatch.setattr(threading, "excepthook", lambda failure: self._errors.append(failure.exc_value))

    def report(self):
        log = user_folder("log") / "errors.log"
        if self._errors:
            return "".join(traceback.format_exception(self._errors[0]))
        for warning in self._warnings:
            if "Ignored exception" in str(warning.message):  # pyqtgraph turns an error in painting into this
                return str(warning.message)
        if log.exists():
            return log.read_text(encoding="utf-8")
        return ""

    def _watch(self, work, runner):
        try:
            return work(runner)
        except (UserError, Cancelled):
            raise
        except Exception as error:
            self._errors.append(error)
            raise

    def _escaped(self, error):
        if isinstance(error, UserError):
            self._window.show_error(error)
        else:
            self._errors.append(error)


class Explorer:
    """Presses each control of one page once. With no page, it takes the start screen and the window's own menus.

    It remembers which press brought each control into view, so that it can go back for the other buttons of a dialog
    that one of them closed. When a press has used up what others need, it starts again on a fresh copy of the project.
    """

    def __init__(self, window, page, fresh_project, sound, faults):
        self.window = window
        self.page = page
        self.presses = []
        self.shown_by = {}  # each control's name, and that of the control after which it first appeared
        self._fresh_project = fresh_project
        self._sound = sound
        self._faults = faults
        self._random = random.Random(SEED)
        self._project = None  # a fresh copy that is still to be opened

    @property
    def unpressed(self):
        return self.shown_by.keys() - set(self.presses)

    def explore(self):
        while True:
            pressed_before = set(self.presses)
            self._close_other_windows()
            self.window.close_project()
            self._project = self._fresh_project()
            self._press_all_in_reach()
            if not self.unpressed or set(self.presses) == pressed_before:
                return

    def _press_all_in_reach(self):
        returns = []
        last = None
        while len(self.presses) < MOST_PRESSES:
            self._return_to_page()
            controls = self._controls()
            for control in controls:
                self.shown_by.setdefault(control.name, last)
            choices = [control for control in controls if control.name not in self.presses]
            if not choices:
                leads = self._leads()
                choices = [control for control in controls if returns.count(control.name) < leads.count(control.name)]
            if not choices:
                if not self._close_other_windows():
                    return
                continue
            first_turn = min(control.turn for control in choices)
            chosen = self._random.choice([control for control in choices if control.turn == first_turn])
            if chosen.name in self.presses:
                returns.append(chosen.name)
            last = chosen.name
            self.presses.append(last)
            chosen.press()
            self._settle(PATIENCE)
        pytest.fail(f"new controls keep appearing, such as {last}")

    def _leads(self):
        """The controls on the way to those not pressed yet, once for each that lies behind them."""
        leads = []
        for name in self.unpressed:
            lead = self.shown_by[name]
            while lead:
                if leads.count(lead) < MOST_RETURNS:
                    leads.append(lead)
                lead = self.shown_by[lead]
        return leads

    def _controls(self):
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QMenu):
            return popup_items(popup)
        dialog = QApplication.activeModalWidget()
        if dialog:
            return controls_in(dialog)
        controls = self._menu_items()
        for surface in self._other_windows():
            controls += controls_in(surface)
        if self.page:
            controls += controls_in(self.window.page)
        elif not self.window.workspace:
            controls += controls_in(self.window.start)
        else:
            controls += controls_in(self.window.workspace.sidebar)
        return controls

    def _menu_items(self):
        items = menu_bar_items(self.window.menuBar())
        page_actions = self.window.page.action_table() if self.window.page else []
        of_the_page = {(action.menu, action.text) for action in page_actions}
        if self.page:
            return [item for captions, item in items.items() if captions in of_the_page]
        return [item for captions, item in items.items() if captions not in of_the_page]

    def _other_windows(self):
        return [widget for widget in QApplication.topLevelWidgets() if widget.isVisible() and widget is not self.window]

    def _close_other_windows(self):
        others = self._other_windows()
        for other in others:
            other.close()
        self._settle()
        return bool(others)

    def _return_to_page(self):
        self.window.show()  # Quit hides it
        if self._project:
            self.window.open_project(self._project, self.page)
            self._project = None
            self._settle()
        elif self.page and self.window.workspace.name != self.page:
            self.window.workspace.go(self.page)
            self._settle()

    def _settle(self, patience=math.inf):
        """Let the last press have all its effects, and fail if one of them was an unexpected error."""
        self._sound.skip(0.5)
        deadline = time.monotonic() + 120
        give_up_at = time.process_time() + patience
        QApplication.processEvents()
        for timer in self.window.findChildren(QTimer):
            if timer.isActive() and timer.isSingleShot():  # such as a preview that waits for the typing to end
                timer.stop()
                timer.timeout.emit()
        while not self.window.tasks.idle:
            assert time.monotonic() < deadline, f"the work never ends after {self.presses[-1:]}"
            if time.process_time() > give_up_at:
                self.window.tasks.cancel_shown()
            time.sleep(0.002)
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        fault = self._faults.report()
        if fault:
            pytest.fail("\n".join(["After these presses:", *self.presses[-10:], "", fault]), pytrace=False)


@pytest.mark.parametrize("content", ["empty", "filled"])
@pytest.mark.parametrize("page", [*PAGES, pytest.param(None, id="window")])
def test_no_control_raises_an_unexpected_error(
    page, content, templates, own_files, quick_work, open_window, fake_sound, tmp_path, monkeypatch, recwarn
):
    numbers = count(1)

    def fresh_project():
        path = shutil.copytree(templates / content, tmp_path / "projects" / f"Étude {next(numbers)}")
        with Project.open(path) as project:
            for rater in sorted(rater_names(project))[:1]:
                set_current_rater(project, rater)
        return path

    fake_sound.speed = 0  # time passes only between presses, however busy the computer is
    window = open_window()
    explorer = Explorer(window, page, fresh_project, fake_sound, Faults(window, monkeypatch, recwarn))
    explorer.explore()

    in_view_at_first = {name for name, lead in explorer.shown_by.items() if lead is None}
    assert in_view_at_first
    assert in_view_at_first & explorer.unpressed == set()

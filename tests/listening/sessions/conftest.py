from itertools import product

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace
from PySide6.QtCore import Qt
from sound_server import RATE

from lingual_al.project import sessions
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, write_stimuli

PATIENCE = 60_000


@pytest.fixture
def set_up(project):
    """Gives the project 2 × 2 conditions × 2 items of noise, each sound different, and these settings."""

    def set_up(*extras, seconds=0.25, **settings):
        cells = product(["lemon", "lime"], ["early", "late"], ["breathy", "modal"])
        tests = [Stimulus(f"stimuli/{i}_{a}_{v}.wav", i, {"accent": a, "voice": v}) for i, a, v in cells]
        (project.path / "stimuli").mkdir(exist_ok=True)
        for seed, stimulus in enumerate([*tests, *extras]):
            samples = np.random.default_rng(seed).uniform(0.1, 0.5, round(seconds * RATE))
            soundfile.write(project.path / stimulus.file, samples, RATE)
        write_stimuli(project.path, [*tests, *extras])
        listening = ListeningSettings(**{"volume_check": False, "target_rmse": 0.0, "max_trials": 8} | settings)
        project.save_settings(replace(project.settings, listening=listening))
        return project

    return set_up


@pytest.fixture(autouse=True)
def own_computer(monkeypatch, tmp_path):
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))


@pytest.fixture
def user(qtbot, open_window):
    class User:
        def open(self, project):
            project.close()
            self.window = open_window(project.path, "sessions")
            self.seating, self.running = self.window.page.seating, self.window.page.running
            self.project = self.window.page.context.project

        def wait(self, condition):
            qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

        def click(self, button):
            self.wait(lambda: button.isEnabled() and button.isVisible())
            qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

        def seat(self, button):
            self.click(button)
            self.wait(lambda: self.running.view)
            return self.running.view

        def ready_for(self, press):
            """Like a person, it lets more than a double click's time go by."""
            procedure, player = self.running.procedure, self.window.page.context.player
            soonest = player.now() + 0.4
            self.wait(lambda: player.now() > soonest and press in procedure.screen.allowed)

        def type(self, key, press):
            self.ready_for(press)
            qtbot.keyClick(self.running.view, key)

        def answers(self):
            return sessions.read_answers(self.project, [s.id for s in sessions.read_sessions(self.project)])

    return User()

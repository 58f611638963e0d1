"""Running each kind of session after 20 listeners, with live plots; then after 200. The sound device is a stand-in."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from benchmarks.harness import Bench
from benchmarks.sessions import listener, make_study, seat_pilot
from lingual_al.audio.playback import Player
from lingual_al.cues.scale import AnswerKind
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Answer, Session, SessionPlan
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import read_stimuli
from lingual_al.workflows.listening.sessions.start import resume, start
from tests.sound_server import FakeSound

_BLOCKS = (
    Block("pre", max_trials=8),
    Block("training", BlockKind.TRAINING, sounds={"item": ("x",)}),
    Block("post", max_trials=8),
)
_KINDS: dict[str, dict[str, Any]] = {
    "two choices": {},
    "8 categories": {"labels": tuple("abcdefgh")},
    "ratings": {"answer_kind": AnswerKind.RATING},
    "slider": {"answer_kind": AnswerKind.SLIDER},
    "3 blocks": {"blocks": _BLOCKS},
}


def time_session(bench: Bench) -> None:
    with pytest.MonkeyPatch.context() as patch:
        FakeSound().install(patch.setattr).speed = 10
        for kind, settings in _KINDS.items():
            _time_kind(bench, kind, make_study(bench.folder / kind, max_trials=32, **settings))


def _time_kind(bench: Bench, kind: str, path: Path) -> None:
    with Project.open(path) as project:
        people = _add_listeners(project, 20 * bench.scale)
        bench.python(f"{kind}: read every answer", partial(sessions.read_answers, project, people))
        player = Player()
        trials = bench.python(f"{kind}: start a session", partial(start, project, player, "P0", {}, Runner()))
        bench.python(f"{kind}: resume it", partial(resume, project, player, trials.session.id))
        player.close()
    with bench.open_window(path, "stimuli") as window:
        bench.window(f"{kind}: open Run", window, lambda: window.page.context.go("sessions"))
        bench.window(f"{kind}: start a session", window, lambda: seat_pilot(window))
        bench.window(f"{kind}: 32 trials with live plots", window, lambda: None, listener(window))


def _add_listeners(project: Project, count: int) -> list[str]:
    """They answer at random, 128 times in each test block. Returns their sessions' ids."""
    settings, random = project.settings.listening, np.random.default_rng(0)
    scale = settings.scale
    labels = [scale.label_of(scale.response_at(outcome)) for outcome in range(scale.size)]
    people = [Session(participant=f"S{number}", kind="imported", labels=scale.labels) for number in range(count)]
    tests = [block.name for block in settings.all_blocks if block.kind == BlockKind.TEST]
    heard = [(block, sound) for block in tests for sound in read_stimuli(project.path) * 4]
    answers = [
        Answer(person.id, trial, sound.levels, labels[random.integers(scale.size)], item=sound.item, block=block)
        for person in people
        for trial, (block, sound) in enumerate(heard, 1)
    ]
    sessions.add_imported(project, people, SessionPlan(settings=settings), answers)
    return [person.id for person in people]

"""What a session stores is enough to arrive at its trials again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from lingual_al.audio.playback import Player
from lingual_al.cues.methods import LearnerMethod, StopReason
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import PLAN_VERSION, read_plan
from lingual_al.project.sessions import Answer, Ending
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.results.readout import Follower
from lingual_al.workflows.listening.sessions.replay import fresh_learner, told_trials
from lingual_al.workflows.listening.sessions.start import resume, start
from lingual_al.workflows.listening.sessions.wording import ENDING_CAPTIONS

EXTRAS = [
    Stimulus("stimuli/filler_1.wav", role="filler"),
    Stimulus("stimuli/filler_2.wav", role="filler"),
    Stimulus("stimuli/catch.wav", role="catch", expected="ISQ"),
]


@pytest.fixture
def player(fake_sound):
    with closing(Player()) as made:
        yield made


def run_through(trials, seed):
    """A synthetic listener who mostly says RQ to late accents, and lets every seventh trial of each role time out."""
    random = np.random.default_rng(seed)
    while trial := trials.upcoming():
        sound = trial.stimulus
        chance = 0.8 if sound.levels.get("accent") == "late" else 0.2
        label = "RQ" if random.random() < chance else "ISQ"
        if sum(answer.role == trial.role for answer in trials.answers) % 7 == 6:
            label = None
        trials.record(Answer(trials.session.id, trial.number, sound.levels, label, sound.file, sound.item, trial.role))


def assert_learner_asks_the_stored_trials(project, session):
    learner = fresh_learner(session, read_plan(project, session.id))
    for trial in told_trials(learner, sessions.answers_of(project, session.id)):
        assert learner.stop_reason is None
        condition = learner.ask()
        assert (condition, learner.ask_item(condition)) == (trial.condition, trial.item)
        learner.tell(trial.condition, trial.response, trial.item)
    assert learner.stop_reason == session.ended


@pytest.mark.parametrize(("between", "target"), [((), None), (("voice",), 0.1)])
@pytest.mark.parametrize("method", LearnerMethod)
def test_a_stored_session_replays_to_the_same_trials(set_up, player, method, between, target):
    settings = {"max_trials": 24, "target_rmse": target, "practice_trials": 2, "filler_every": 3, "catch_every": 8}
    project = set_up(*EXTRAS, method=method, between=between, **settings)
    for number in range(4):
        run_through(start(project, player, f"P{number}", {"group": "L1"}, Runner()), seed=number)
    project.save_settings(replace(project.settings, listening=ListeningSettings(max_trials=5)))
    project.close()

    with Project.open(project.path) as reopened:
        for session in sessions.read_sessions(reopened):
            assert_learner_asks_the_stored_trials(reopened, session)

        # The last session once more, with its fillers and catch trials: take its answers away, and give them again.
        stored = sessions.answers_of(reopened, session.id)
        plan = read_plan(reopened, session.id)
        assert (plan.version, plan.settings.method, plan.settings.between) == (PLAN_VERSION, method, between)
        assert (plan.priors != {}) == (method == LearnerMethod.BAYES)
        assert {answer.role for answer in stored} == {"practice", "test", "filler", "catch"}
        assert any(answer.role == "test" and answer.label is None for answer in stored)
        reopened.query("DELETE FROM answers WHERE session = ?", [session.id])
        reopened.query("UPDATE sessions SET ended = '' WHERE id = ?", [session.id])
        trials = resume(reopened, player, session.id)
        for answer in stored:
            trial = trials.upcoming()
            assert (trial.number, trial.role, trial.stimulus.file) == (answer.trial, answer.role, answer.file)
            trials.record(answer)
        assert (trials.upcoming(), trials.ended) == (None, session.ended)


def test_the_sessions_of_format_1_replay_to_the_trials_that_they_played(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "fixtures/format_1/project", tmp_path / "stored")
    with closing(sqlite3.connect(folder / "data.sqlite")) as db, db:
        db.execute("DELETE FROM erased_sessions")  # or the last session would lose the prior that it ran with
    with Project.open(folder, write=False) as project:
        people = [session for session in sessions.read_sessions(project) if session.kind != "agent"]
        assert [read_plan(project, session.id).version for session in people] == [1] * 5
        for session in people:
            assert_learner_asks_the_stored_trials(project, session)


@pytest.mark.parametrize("name", ["project", "categories"])
def test_the_sessions_of_format_3_replay_to_the_trials_that_they_played(tmp_path, name):
    folder = shutil.copytree(Path(__file__).parents[2] / "fixtures/format_3" / name, tmp_path / "stored")
    asked, played = [], []
    with Project.open(folder, write=False) as project:
        for session in sessions.read_sessions(project):
            answers = sessions.answers_of(project, session.id)
            for block in {answer.block for answer in answers if answer.role == "test"}:
                learner = fresh_learner(session, read_plan(project, session.id), block)
                for trial in told_trials(learner, answers, block):
                    asked.append((learner.ask(), learner.ask_item(learner.ask())))
                    played.append((trial.condition, trial.item))
                    learner.tell(*trial)
    assert asked == played and len(played) > 30


def test_a_plan_from_a_newer_version_is_refused_but_its_answers_are_exported(set_up, player, command, tmp_path):
    project = set_up()
    session = start(project, player, "P1", {}, Runner()).session
    project.query("UPDATE session_plans SET version = ?, prior = '\"of another shape\"'", [PLAN_VERSION + 1])
    with pytest.raises(UserError, match="a newer version of Lingual AL ran the session of P1"):
        resume(project, player, session.id)
    with pytest.raises(UserError, match="a newer version"):
        Follower(project, session.id)
    assert command("export", project.path, "--out", tmp_path / "out").status == 0


def test_every_stop_reason_is_an_ending_and_every_ending_has_a_caption():
    assert set(StopReason) < set(Ending) == set(ENDING_CAPTIONS)

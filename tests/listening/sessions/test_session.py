import shutil
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace
from sound_server import RATE

from lingual_al.audio.outputs import Device
from lingual_al.audio.playback import Player
from lingual_al.cues.agents import Agent
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import read_plan
from lingual_al.project.settings.listening import Texts
from lingual_al.project.stimuli import Stimulus, read_stimuli, write_stimuli
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.sessions.procedure import Procedure
from lingual_al.workflows.listening.sessions.seating import overview
from lingual_al.workflows.listening.sessions.start import resume, start, start_agent
from lingual_al.workflows.listening.sessions.visits import Unfinished

TEXTS = Texts()
EXTRAS = [
    Stimulus("stimuli/warm_up.wav", role="practice"),
    Stimulus("stimuli/filler_1.wav", role="filler"),
    Stimulus("stimuli/filler_2.wav", role="filler"),
    Stimulus("stimuli/catch.wav", role="catch", expected="ISQ"),
]


@pytest.fixture
def player(fake_sound):
    fake_sound.speed = 0
    with closing(Player()) as made:
        yield made


@pytest.fixture
def begin(project, player):
    return lambda name="P1", pilot=False, **fields: start(project, player, name, fields, Runner(), pilot=pilot)


@pytest.fixture
def seat(begin, player, fake_sound):
    """A session whose clock moves only while the test waits for something."""
    seated = []

    class Seated(Procedure):
        def wait(self, condition):
            deadline = time.monotonic() + 30
            while self.tick() or not condition():
                assert time.monotonic() < deadline, (self.screen, self.problem)
                fake_sound.skip(0.02)
                time.sleep(0.002)

        def do(self, press):
            """Play, proceed, or answer with a label."""
            press, label = (press, "") if press in ("play", "proceed") else ("answer", press)
            fake_sound.skip(0.5)
            self.wait(lambda: press in self.screen.allowed)
            self.press(press, label)

        def stored(self):
            return sessions.read_answers(self.trials.project, [self.trials.session.id])[self.trials.session.id]

    def seat():
        seated.append(Seated(begin(), player))
        return seated[-1]

    yield seat
    for each in seated:
        each.close()


def answer(trials, count=1000):
    """Say RQ to late accents, without sound; returns the trials."""
    played = []
    while len(played) < count and (trial := trials.upcoming()):
        sound = trial.stimulus
        label = "RQ" if sound.levels.get("accent") == "late" else "ISQ"
        trials.record(
            sessions.Answer(trials.session.id, trial.number, sound.levels, label, sound.file, sound.item, trial.role)
        )
        played.append(trial)
    return played


def test_practice_fillers_catches_and_breaks_come_where_they_are_set(set_up, begin):
    set_up(*EXTRAS, filler_every=2, catch_every=4, break_every=4)
    trials = begin()
    played = answer(trials)
    assert Counter(trial.role for trial in played) == {"practice": 1, "test": 8, "filler": 4, "catch": 4}
    fifth_test = [trial.number for trial in played if trial.role == "test"][4]
    assert {t.number: t.notice for t in played if t.notice} == {
        1: TEXTS.practice,
        2: TEXTS.start,
        fifth_test: TEXTS.rest,
    }
    assert set(Counter(t.stimulus.file for t in played if t.role == "filler").values()) == {2}
    assert trials.progress.done == 8 and trials.ended is sessions.Ending.MAXIMUM


def test_practice_on_test_sounds_teaches_the_learner_nothing(set_up, begin):
    project = set_up(practice_trials=4)
    trials = begin()
    practice = answer(trials)[:4]
    assert len({tuple(trial.stimulus.levels.values()) for trial in practice if trial.role == "practice"}) == 4
    assert sessions.count_answers(project) == {trials.session.id: 8}


@pytest.mark.parametrize("method", ["bayes", "balanced", "paper"])
def test_a_resumed_session_goes_on_as_it_would_have_though_settings_changed(set_up, begin, player, tmp_path, method):
    project = set_up(*EXTRAS, method=method, filler_every=3)
    answer(begin("P0"))
    trials = begin()
    answer(trials, 5)
    with Project.open(shutil.copytree(project.path, tmp_path / "copy", ignore=lambda *_: [".lock"])) as copy:
        copy.save_settings(replace(copy.settings, listening=replace(copy.settings.listening, max_trials=99)))
        assert answer(resume(copy, player, trials.session.id)) == answer(trials)


def test_resuming_names_sounds_that_have_left_the_table(set_up, begin, player):
    project = set_up()
    session = begin().session
    write_stimuli(project.path, read_stimuli(project.path)[1:])
    with pytest.raises(UserError, match="accent early, voice breathy have gone"):
        resume(project, player, session.id)


def test_a_used_id_never_starts_again(set_up, begin):
    project = set_up()
    trials = begin("P001")
    with pytest.raises(Unfinished) as refusal:
        begin(" p001 ")
    assert refusal.value.session == trials.session
    answer(trials)
    with pytest.raises(UserError, match="already taken part"):
        begin("P001")
    counting.erase(project, ["P001"])
    with pytest.raises(UserError, match="erased"):
        begin("P001")
    assert overview(project).next_id == "P002"


def test_sides_and_lists_are_balanced_within_each_group_and_an_excluded_place_is_filled(set_up, begin):
    project = set_up(between=("voice",), method="balanced")
    begin("try", pilot=True, group="L1")
    begun = [begin(f"P{n}", group=("L1", "L2", "l1 ", "L2")[n % 4]) for n in range(8)]
    cells = Counter((t.session.fields["group"], t.session.fields["voice"], t.session.left_label) for t in begun)
    assert len(cells) == 8
    assert {trial.stimulus.levels["voice"] for trial in answer(begun[2])} == {begun[2].session.fields["voice"]}
    counting.exclude(project, [begun[2].session.id], "a cold")
    assert begin("P9", group="L1").session.number == begun[2].session.number


def test_only_people_who_count_reach_later_listeners(set_up, begin, tmp_path):
    project = set_up()
    scenario = tmp_path / "truth.csv"
    scenario.write_text("accent,voice,probability\nearly,modal,0.1\nlate,modal,0.9\n", encoding="utf-8")
    answer(start_agent(project, scenario, Runner()))
    answer(begin("pilot", pilot=True))
    first, second = begin("P1"), begin("P2")
    assert first.plan.priors == {}
    answer(first), answer(second)
    counting.exclude(project, [second.session.id], "")
    write_stimuli(project.path, [stimulus for stimulus in read_stimuli(project.path) if stimulus.item == "lime"])
    assert begin("P3").plan.priors["main"]["listeners"] == 1
    assert start_agent(project, scenario, Runner()).plan.priors["main"]["listeners"] == 1
    set_up(use_earlier_listeners=False)
    assert begin("P4").plan.priors == {}


@pytest.mark.parametrize(
    ("scale", "text", "late"),
    [
        (Scale.ratings(1, 5), "accent,rating\nearly,1\nlate,5\n", "5"),
        (
            Scale.choices("a", "b", "c"),
            "accent,probability_c,probability_a,probability_b\nearly,0,1,0\nlate,1,0,0",
            "c",
        ),
    ],
)
def test_an_agent_answers_on_the_studys_scale(project, tmp_path, scale, text, late):
    listening = replace(project.settings.listening, max_trials=6).with_scale(scale)
    project.save_settings(replace(project.settings, listening=listening))
    (scenario := tmp_path / "truth.csv").write_text(text, encoding="utf-8")
    trials = start_agent(project, scenario, Runner())
    agent = Agent(np.array(read_plan(project, trials.session.id).truth), 0, scale)
    assert scale.label_of(agent.answer(1, 0)) == late


def test_without_a_device_no_session_is_made(set_up, begin, fake_sound):
    project, fake_sound.devices = set_up(), []
    with pytest.raises(UserError, match="No sound device"):
        begin()
    assert not sessions.read_sessions(project)


def test_answers_are_locked_until_the_end_and_timed_from_both_ends(set_up, seat, fake_sound):
    set_up(seconds=1.0, replay_limit=1)
    run = seat()
    run.do("proceed")
    run.wait(lambda: run.screen.playing)
    fake_sound.skip(0.5)
    run.press("answer", "RQ")
    run.wait(lambda: run.screen.allowed)
    ended = fake_sound.now()
    run.press("play")
    run.wait(lambda: run.screen.playing)
    assert not run.screen.allowed and not run.stored()
    run.wait(lambda: run.screen.allowed)
    assert run.screen.allowed == {"answer"}
    pressed = fake_sound.now()
    run.press("answer", "ISQ")
    run.wait(lambda: run.screen.chosen)
    (stored,) = run.stored()
    assert (stored.label, stored.replays, stored.device) == ("ISQ", 1, "Headphones")
    assert stored.rt_end == pytest.approx(pressed - ended, abs=0.2)
    assert stored.rt_onset - stored.rt_end == pytest.approx(1.0)


def test_an_early_answer_counts_once_and_leaves_the_sound_whole(set_up, seat, fake_sound):
    set_up(seconds=1.0, early_answers=True, pause_before=0.0, pause_after=0.0, max_trials=1)
    run = seat()
    run.do("proceed")
    run.wait(lambda: run.screen.playing)
    run.do("RQ")
    run.press("answer", "ISQ")
    run.wait(lambda: run.over)
    (stored,) = run.stored()
    assert stored.label == "RQ" and stored.rt_end < 0 < stored.rt_onset
    assert fake_sound.heard().any(axis=1).sum() == RATE


def test_a_double_press_does_not_skip_the_next_screen(set_up, seat):
    set_up(practice_trials=1, volume_check=True)
    run = seat()
    run.wait(lambda: run.screen.kind == "volume")
    assert run.screen.allowed == {"play"}
    run.do("play")
    run.do("proceed")
    run.press("proceed")
    run.wait(lambda: run.screen.kind == "notice")
    assert run.screen.text == TEXTS.instructions


def test_a_time_out_is_stored_without_a_label(set_up, seat):
    set_up(timeout=0.3)
    run = seat()
    run.do("proceed")
    run.wait(lambda: run.screen.text == TEXTS.timeout)
    assert [(stored.label, stored.rt_onset, stored.counts) for stored in run.stored()] == [(None, None, False)]


def test_a_lost_device_pauses_until_the_experimenter_chooses_another(set_up, seat, fake_sound, player):
    set_up(volume_check=True)
    run = seat()
    for press in ("play", "proceed", "proceed"):
        run.do(press)
    run.wait(lambda: "answer" in run.screen.allowed)
    cut_off = run.trial
    fake_sound.devices = [Device("Loudspeakers", "Stand-in", RATE, 2)]
    run.press("answer", "RQ")
    assert run.paused and "Headphones was lost" in run.problem and run.screen.text == TEXTS.paused
    run.go_on()
    run.wait(lambda: run.paused)
    assert "not connected" in run.problem and not run.stored()
    player.choose("Loudspeakers")
    run.go_on()
    for press in ("play", "proceed", "proceed", "RQ"):
        run.do(press)
    run.wait(lambda: run.screen.chosen)
    assert [(stored.file, stored.device) for stored in run.stored()] == [(cut_off.stimulus.file, "Loudspeakers")]


def test_an_answer_that_cannot_be_stored_is_not_shown_as_accepted(set_up, seat):
    project = set_up()
    run = seat()
    run.do("proceed")
    project.query("PRAGMA query_only=1")
    run.do("RQ")
    run.wait(lambda: run.paused or run.screen.chosen)
    assert "read-only" in run.problem and run.trials.progress.answers == 0
    project.query("PRAGMA query_only=0")
    run.go_on()
    run.do("proceed")
    run.do("ISQ")
    run.pause()
    run.close()
    assert [(stored.trial, stored.label) for stored in run.stored()] == [(1, "ISQ")]


@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_a_muted_trial_takes_no_answer_and_is_played_again(set_up, seat, player, fake_sound, when):
    set_up(seconds=2, timeout=3.0, early_answers=True)
    seated = seat()
    seated.do("proceed")
    if when != "before":
        seated.wait(lambda: seated.screen.playing)
    if when == "after":
        seated.wait(lambda: not seated.screen.playing)
    fake_sound.set_muted(player, True)
    seated.press("answer", "RQ")
    seated.wait(lambda: seated.awaits_sound)
    trial = seated.trial
    fake_sound.skip(60)  # far past the time-out
    seated.press("answer", "RQ")
    assert (seated.screen.text, seated.screen.allowed, seated.stored()) == (TEXTS.muted, set(), [])

    fake_sound.set_muted(player, False)
    seated.do("proceed")
    seated.wait(lambda: seated.screen.playing)
    seated.do("ISQ")
    seated.wait(seated.stored)
    (stored,) = seated.stored()
    assert (stored.trial, stored.file, stored.label) == (1, trial.stimulus.file, "ISQ")
    assert stored.rt_onset < 2


def test_the_volume_is_set_again_after_muting_and_never_in_silence(set_up, seat, player, fake_sound):
    set_up(volume_check=True)
    seated = seat()
    for presses in (["play"], ["play", "proceed", "proceed"]):
        for press in presses:
            seated.do(press)
        fake_sound.set_muted(player, True)
        seated.wait(lambda: seated.awaits_sound)
        fake_sound.set_muted(player, False)
        seated.wait(lambda: seated.screen.kind == "volume")
        assert seated.screen.allowed == {"play"}

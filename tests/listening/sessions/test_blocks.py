"""Blocks, return visits, and where fillers and catch trials come."""

import shutil
from collections import Counter
from contextlib import closing
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from msgspec.structs import replace

from lingual_al.audio.playback import Player
from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.merge.sessions import merge_sessions
from lingual_al.project.sessions import Answer, Ending
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.participants import counting, wording
from lingual_al.workflows.listening.participants.booths import make_booths
from lingual_al.workflows.listening.results.analysis import analyse_project
from lingual_al.workflows.listening.results.tables import answer_tables
from lingual_al.workflows.listening.sessions.schedule import FEWEST_CATCHES, Schedule
from lingual_al.workflows.listening.sessions.sides import left_label_for, options
from lingual_al.workflows.listening.sessions.start import resume, start, start_return_visit
from lingual_al.workflows.listening.sessions.visits import CanReturn, Unfinished
from lingual_al.workflows.listening.stimuli.block_settings import add_block, change_block, start_training_design
from lingual_al.workflows.listening.stimuli.settings import change_setting, swap_labels

EXTRAS = [
    Stimulus("stimuli/filler.wav", role="filler"),
    Stimulus("stimuli/catch.wav", role="catch", expected="ISQ"),
    *(Stimulus(f"stimuli/train_{number}.wav", role="training", expected="RQ") for number in range(3)),
]
BLOCKS = (
    Block("pre", sounds={"item": ("lemon",)}, method="balanced", repetitions=1, visits=(1,)),
    Block("story", BlockKind.EXPOSURE, sounds={"voice": ("modal",)}, visits=(1,)),
    Block("drill", BlockKind.TRAINING, repetitions=2, feedback=True, visits=(1,), group="trained"),
    Block("post", sounds={"item": ("lime",), "voice": ("modal",)}, max_trials=5, visits=(1, 2)),
)


@pytest.fixture
def player(fake_sound):
    with closing(Player()) as made:
        yield made


def answer(trials, count=1000):
    played = []
    while len(played) < count and (trial := trials.upcoming()):
        sound = trial.stimulus
        label = None if trial.role == "exposure" else "RQ" if sound.levels.get("accent") == "late" else "ISQ"
        given = Answer(trials.session.id, trial.number, sound.levels, label, sound.file, sound.item, trial.role)
        trials.record(replace(given, expected=sound.expected))
        played.append(trial)
    return played


def forget_after(project, session, trials):
    project.query("DELETE FROM answers WHERE session = ? AND trial > ?", [session.id, trials])
    project.query("UPDATE sessions SET ended = '' WHERE id = ?", [session.id])


def test_each_block_plays_its_own_sounds_and_resumes_exactly_after_any_trial(set_up, player):
    project = set_up(*EXTRAS, blocks=BLOCKS, practice_trials=1)
    trials = start(project, player, "P1", {"group": "trained"}, Runner())
    played = answer(trials)
    own = {
        name: [trial.stimulus for trial in group if trial.role == trial.block.kind]
        for name, group in groupby(played, lambda trial: trial.block.name)
    }
    assert {name: len(sounds) for name, sounds in own.items()} == {"pre": 4, "story": 4, "drill": 6, "post": 5}
    assert {sound.item for sound in own["pre"]} == {"lemon"}
    assert {(sound.item, sound.levels["voice"]) for sound in own["post"]} == {("lime", "modal")}
    assert set(Counter(sound.file for sound in own["drill"]).values()) == {2}
    assert [trial.number for trial in played if trial.role == "practice"] == [1]
    assert (trials.ended, trials.progress.done, trials.progress.total) == (Ending.COMPLETE, 19, 19)
    assert (trials.progress.timeouts, sessions.count_answers(project)) == (0, {trials.session.id: 9})

    project.save_settings(replace(project.settings, listening=ListeningSettings()))
    for kept in reversed(range(len(played))):
        forget_after(project, trials.session, kept)
        assert answer(resume(project, player, trials.session.id), 3) == played[kept : kept + 3]


def test_the_usual_instructions_do_not_deny_the_right_answers_that_feedback_shows(project):
    start_training_design(project)
    instructions = project.settings.listening.texts.instructions
    assert instructions.startswith("You will hear") and "no right or wrong" not in instructions


def test_the_answers_record_each_resumption(set_up, player):
    project = set_up()
    trials = start(project, player, "P1", {}, Runner())
    answer(trials, 2)
    for _ in range(2):
        answer(resume(project, player, trials.session.id), 1)
    assert [given.resumed for given in sessions.answers_of(project, trials.session.id)] == [0, 0, 1, 2]
    assert ("Resumed", "2 times") in wording.details(counting.session_rows(project)[0])


def test_a_return_visit_keeps_the_person_and_learns_only_from_that_visit(set_up, player):
    project = set_up(*EXTRAS, blocks=BLOCKS)
    firsts = [start(project, player, name, {"group": "control"}, Runner()) for name in ("P1", "P2")]
    with pytest.raises(Unfinished):
        start_return_visit(project, player, "P2", Runner())
    assert all("drill" not in {trial.block.name for trial in answer(first)} for first in firsts)
    with pytest.raises(CanReturn) as offer:
        start(project, player, " p2", {"group": "trained"}, Runner())
    assert offer.value.visit == 2 and len(sessions.read_sessions(project)) == 2

    back = start_return_visit(project, player, "p2", Runner())
    kept = ("participant", "fields", "number", "left_label")
    assert [getattr(back.session, name) for name in kept] == ["P2", {"group": "control"}, 1, "ISQ"]
    assert {trial.block.name for trial in answer(back)} == {"post"} and not back.plan.priors
    assert start_return_visit(project, player, "P1", Runner()).plan.priors["post"]["listeners"] == 1
    with pytest.raises(UserError, match="no further visit"):
        start(project, player, "P2", {}, Runner())
    assert wording.roster_summary(counting.session_rows(project)) == "Counted: 2 participants in 3 sessions"
    third = start(project, player, "P3", {"group": "control"}, Runner())
    assert (third.session.number, third.plan.priors["post"]["listeners"]) == (2, 2)


@pytest.fixture
def booth(set_up, player, tmp_path):
    """A booth in which B1-001 has come back, after the first visit was merged into the project."""
    project = set_up(*EXTRAS, blocks=BLOCKS)
    with Project.open(make_booths(project, tmp_path, 2, Runner())[0]) as copy:
        answer(start(copy, player, "B1-001", {"group": "control"}, Runner()))
        merge_sessions(project, copy)
        answer(start_return_visit(copy, player, "B1-001", Runner()))
        yield copy


def people(project):
    return [(each.participant, each.visit, each.fields["group"]) for each in sessions.read_sessions(project)]


@pytest.mark.parametrize("into_booth_first", [False, True])
def test_a_correction_reaches_a_visit_that_only_the_other_copy_has(project, booth, into_booth_first):
    counting.correct(project, sessions.read_sessions(project)[0], "anna", {"group": "L2"})
    if into_booth_first:
        merge_sessions(booth, project)
    merge_sessions(project, booth)
    merge_sessions(booth, project)
    assert people(project) == people(booth) == [("anna", 1, "L2"), ("anna", 2, "L2")]
    counting.correct(booth, sessions.read_sessions(booth)[1], "Hanna", {"group": "L2"})
    merge_sessions(project, booth)
    assert people(project) == [("Hanna", 1, "L2"), ("Hanna", 2, "L2")]


def test_an_erasure_reaches_a_visit_that_only_the_other_copy_has(project, booth):
    counting.erase(project, ["B1-001"])
    merge_sessions(project, booth)
    merge_sessions(booth, project)
    assert people(project) == people(booth) == []
    assert sessions.count_erased(project) == 1


def test_a_visit_is_not_had_twice_through_another_booth(project, booth, player):
    with pytest.raises(UserError, match="merge that booth's copy"):
        start(booth, player, "B2-001", {}, Runner())
    start_return_visit(project, player, "B1-001", Runner())
    with pytest.raises(UserError, match="B1-001 had visit 2 in both copies"):
        merge_sessions(project, booth)
    counting.exclude(booth, [sessions.read_sessions(booth)[1].id], "run twice")
    merge_sessions(project, booth)
    merge_sessions(booth, project)
    assert [each.visit for each in counting.counted_sessions(project)] == [1, 2]


@pytest.mark.parametrize(
    ("setting", "value", "clash"),
    [("name", "before", "answers in the block “pre”"), ("kind", "training", "kind test there, but training here")],
)
def test_a_block_that_was_changed_after_the_booths_were_made_is_not_merged(
    set_up, player, tmp_path, setting, value, clash
):
    project = set_up(*EXTRAS, blocks=BLOCKS)
    with Project.open(make_booths(project, tmp_path, 1, Runner())[0]) as copy:
        answer(start(copy, player, "B1-001", {"group": "control"}, Runner()))
        change_block(project, 0, setting, value)
        with pytest.raises(UserError, match=clash):
            merge_sessions(project, copy)
        change_block(project, 0, setting, getattr(BLOCKS[0], setting))
        assert merge_sessions(project, copy).added == 1


def test_sessions_go_on_after_merging_a_booth_whose_scale_ran_the_other_way(set_up, player, tmp_path):
    project = set_up(answer_kind=AnswerKind.RATING, max_trials=2)

    def rate(where, participant):
        trials = start(where, player, participant, {}, Runner())
        sound = trials.upcoming().stimulus
        trials.record(Answer(trials.session.id, 1, sound.levels, "6", sound.file, sound.item))

    with Project.open(make_booths(project, tmp_path, 1, Runner())[0]) as copy:
        swap_labels(copy)
        rate(copy, "B1-001")
        rate(project, "P1")
        merge_sessions(project, copy)
    rate(project, "P2")
    responses = answer_tables(project)[0]
    assert [row[responses.header.index("response")] for row in responses.rows] == ["1", "6", "6"]


@pytest.mark.parametrize(("version", "counts"), [(3, [2, 2, 2, 2]), (2, [2, 2, 3, 3])])
def test_a_balanced_session_has_equal_counts_unless_it_began_before_that_rule(set_up, player, version, counts):
    project = set_up(*EXTRAS, method="balanced", max_trials=10, filler_every=2, catch_every=5)
    session = start(project, player, "P1", {}, Runner()).session
    project.query("UPDATE session_plans SET version = ?", [version])
    played = answer(resume(project, player, session.id))
    conditions = Counter(str(trial.stimulus.levels) for trial in played if trial.role == "test")
    assert sorted(conditions.values()) == counts
    if version == 2:
        assert "".join(trial.role[0] for trial in played) == "ttfttftctfttfttfc"


@pytest.mark.parametrize("stored", ["format_1", "format_2"])
def test_sessions_of_earlier_formats_resume_to_the_trials_that_they_played(stored, tmp_path, player):
    folder = shutil.copytree(Path(__file__).parents[2] / "fixtures" / stored / "project", tmp_path / "stored")
    with Project.open(folder) as project:
        session = next(each for each in sessions.read_sessions(project) if each.kind == "person")
        given = sessions.answers_of(project, session.id)
        forget_after(project, session, 2)
        trials = resume(project, player, session.id)
        for each in given[2:]:
            trial = trials.upcoming()
            assert (trial.role, trial.stimulus.file) == (each.role, each.file)
            trials.record(each)
        assert len(given) > 2 and (trials.upcoming(), trials.ended) == (None, session.ended)


@pytest.mark.parametrize("stored", [1, 2])
def test_a_study_of_an_earlier_format_gains_a_post_test_and_a_return_visit(stored, tmp_path, player):
    folder = shutil.copytree(Path(__file__).parents[2] / f"fixtures/format_{stored}/project", tmp_path / "stored")
    with Project.open(folder) as project:
        before = analyse_project(project, Runner())
        change_setting(project, "max_trials", 4)
        add_block(project)
        answer(start_return_visit(project, player, "P001", Runner()))
        after = analyse_project(project, Runner())
    assert list(after.fit.population.occasions) == [("main", "1"), ("main", "2"), ("block 2", "2")]
    assert list(after.fit.listeners) == list(before.fit.listeners)
    assert after.fit.population.answers.sum() == before.fit.population.answers.sum() + 8


def test_a_participant_keeps_their_level_in_every_block_and_visit(set_up, player):
    project = set_up(blocks=(Block("pre", visits=(1,)), Block("post")), between=("voice",), max_trials=4)
    for participant in ("P1", "P2"):
        played = answer(start(project, player, participant, {}, Runner()))
        played += answer(start_return_visit(project, player, participant, Runner()))
        assert len({trial.stimulus.levels["voice"] for trial in played}) == 1
    fit = analyse_project(project, Runner()).fit
    assert [weight.separable for weight in fit.listeners["P2"].occasions["post", "2"].weights] == [True, False, False]
    assert all(weight.separable for weight in fit.population.occasions["post", "2"].weights)


def places(schedule, tests):
    found = []
    for done in range(tests + 1):
        while schedule.is_due(len(found), done, at_end=done == tests):
            found.append(done)
    return found


@pytest.mark.parametrize("every", [1, 4])
def test_fillers_keep_their_share_but_cannot_be_counted_ahead(every):
    found = places(Schedule(every, seed=1, stream=7), 100 * every)
    gaps = Counter(later - earlier for earlier, later in pairwise(found))
    assert len(found) == 100 and len(gaps) >= 3 and max(gaps.values()) < 60


@pytest.mark.parametrize("shortest", [1, 3, 16, 50, 64])
def test_the_shortest_session_has_enough_catch_trials(shortest):
    for seed in range(10):
        schedule = Schedule(16, seed, 8, fewest=FEWEST_CATCHES, shortest=shortest)
        assert len(places(schedule, shortest)) == FEWEST_CATCHES
        assert len(places(schedule, shortest + 64)) == FEWEST_CATCHES + 4


@pytest.mark.parametrize(("labels", "lists"), [(3, 4), (3, 6), (4, 6), (8, 4)])
def test_every_list_meets_every_order_of_the_buttons(labels, lists):
    settings = ListeningSettings(labels=tuple("abcdefgh"[:labels]))
    met = {(row % lists, left_label_for(settings, row, lists)) for row in range(labels * lists)}
    assert len(met) == labels * lists


@pytest.mark.parametrize(
    ("lowest", "highest", "left", "labels", "keys"),
    [
        (1, 4, "low", "1 2 3 4", "1234"),
        (1, 4, "high", "4 3 2 1", "4321"),
        (0, 10, "low", "0 1 2 3 4 5 6 7 8 9 10", "0123456789X"),
        (1, 11, "low", "1 2 3 4 5 6 7 8 9 10 11", "1234567890X"),
        (-1, 1, "high", "1 0 -1", "ABC"),
    ],
)
def test_a_digit_never_gives_another_rating_than_itself(lowest, highest, left, labels, keys):
    settings = ListeningSettings().with_scale(Scale.ratings(lowest, highest))
    assert options(settings, left) == list(zip(labels.split(), keys, strict=True))

import json
import subprocess
import sys
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.listeners import draw_listeners, run_study
from lingual_al import Design, Learner
from lingual_al.cues.agents import Agent, play
from lingual_al.cues.curves import replay, rmse
from lingual_al.cues.priors import starting_prior
from lingual_al.errors import UserError

WORDS = [f"word {number}" for number in range(8)]


def session(learner, truth, trials, seed=0):
    agent, told = Agent(truth, seed), []
    for trial in range(learner.trials, trials):
        condition = learner.ask()
        told.append((condition, agent.answer(condition, trial), learner.ask_item(condition)))
        learner.tell(*told[-1])
    return told


def test_the_api_loads_neither_qt_nor_the_slow_libraries():
    code = "from lingual_al import Design, Learner; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"PySide6", "sklearn", "scipy.stats", "scipy.signal", "matplotlib"} & set(loaded)


def test_intervals_cover_and_the_expected_error_is_the_real_one(design, make):
    rng = np.random.default_rng(0)
    covered, real, expected = [], [], []
    for seed, truth in enumerate(draw_listeners(design, expit(make.log_odds(design, accent=2, step=1)), 60, rng)):
        learner = Learner(design, seed=seed)
        session(learner, truth, 48, seed)
        estimate = learner.estimate()
        covered.append((estimate.lower <= truth) & (truth <= estimate.upper))
        real.append(rmse(estimate.probability, truth) ** 2)
        expected.append(learner.expected_rmse**2)
    assert 0.91 < np.mean(covered) < 0.99
    assert np.sqrt(np.mean(real) / np.mean(expected)) == pytest.approx(1, abs=0.2)


def test_a_peak_in_a_continuum_is_found(make):
    truth = np.array([0.1, 0.2, 0.7, 0.9, 0.7, 0.2, 0.1])
    learner = Learner(make.crossed(step=range(7)), seed=1)
    session(learner, truth, 250)
    assert rmse(learner.probability, truth) < 0.1


def test_later_listeners_start_closer_and_one_who_reverses_a_cue_is_found(design, make):
    usual, odd = (expit(make.log_odds(design, accent=accent, step=2)) for accent in (3, -3))
    learner = Learner(design, seed=1)
    run_study(learner, np.tile(usual, (20, 1)), seed=1, trials=32)
    learner.next_listener()
    assert rmse(learner.probability, usual) < 0.08 < rmse(Learner(design).probability, usual) / 3
    session(learner, odd, 32)
    for weight in (learner.summary().weights[0], learner.fit().listeners["20"].weights[0]):
        assert weight.lower < -3 < weight.upper < 0
        assert weight.direction == "late against early: more “ISQ” answers"


def test_a_listener_starts_from_their_own_group(design, make):
    rows = [make.log_odds(design, accent=weight) for weight in (3, -3) * 6]
    earlier = make.answers(rows, 3, groups=["L1", "L2"] * 6)
    accent = {
        group: Learner(design, prior=starting_prior(design, earlier, group)).summary().weights[0]
        for group in ("L1", "L2", "new")
    }
    assert accent["L1"].estimate > 2
    assert accent["L2"].estimate < -2
    assert accent["new"].lower < -2 and accent["new"].upper > 2


@pytest.mark.parametrize("method", ["bayes", "balanced", "paper"])
def test_a_session_resumes_from_its_stored_prior_and_answers(make, method):
    design = make.crossed(WORDS, accent="ab", step=[1, 2, 3])
    truth = np.linspace(0.1, 0.9, 6)
    learner = Learner(design, method, seed=5)
    session(learner, truth, 20)
    learner.next_listener()
    told = session(learner, truth, 30)
    resumed = Learner(design, method, seed=5, participant=1, prior=json.loads(json.dumps(learner.prior)))
    curves = replay(resumed, told[:5], truth)
    replay(resumed, told[5:12], curves=curves)
    assert curves.rmse_reference[11] == rmse(resumed.probability, truth)
    assert resumed.ask() == resumed.ask()
    assert session(resumed, truth, 30) == told[12:]
    assert np.array_equal(resumed.estimate().lower, learner.estimate().lower)


@pytest.mark.parametrize(
    ("limits", "reason", "trials"),
    [
        ({"target_rmse": 0.4, "min_trials": 9}, "target", 9),
        ({"target_rmse": 0.01, "max_trials": 30}, "maximum", 30),
        ({"target_rmse": None, "max_trials": 5}, "maximum", 5),
        ({"method": "balanced", "target_rmse": 0.4, "max_trials": 24}, "maximum", 24),
    ],
)
def test_it_says_what_stopped_it(design, limits, reason, trials):
    learner = Learner(design, seed=1, **limits)
    assert len(list(play(learner, Agent(np.full(12, 0.5), 1)))) == trials
    assert learner.stop_reason == reason


def test_a_time_out_counts_as_a_trial_but_teaches_nothing(design):
    learner = Learner(design, seed=1, max_trials=3)
    before = learner.probability
    for _ in range(3):
        learner.tell(learner.ask(), None)
    assert learner.finished
    assert np.array_equal(learner.probability, before)


@pytest.mark.parametrize("method", ["bayes", "balanced"])
@pytest.mark.parametrize(
    "items",
    [WORDS, WORDS[:2], WORDS[:3], [WORDS[n : n + 2] for n in range(6)], [[WORDS[n % 3]] for n in range(6)]],
    ids=["eight", "two", "three", "incomplete", "one each"],
)
def test_no_item_comes_twice_in_a_row_and_no_condition_three_times(make, method, items):
    design = make.crossed(items, accent="ab", step=[1, 2, 3])
    for seed in range(4):
        told = session(Learner(design, method, seed, participant=seed), [0, 0, 0.5, 1, 1, 1], 96, seed)
        assert all(item in design.items_of(condition) for condition, _, item in told)
        assert all(first[2] != second[2] for first, second in pairwise(told))
        assert max(len(list(run)) for _, run in groupby(condition for condition, _, _ in told)) <= 2


def test_trials_are_spread_over_items(make):
    told = session(Learner(make.crossed(WORDS, accent="ab", voice="ab"), seed=1), [0.1, 0.5, 0.6, 0.9], 64)
    counts = Counter(item for _, _, item in told)
    assert len(counts) == 8 and max(counts.values()) - min(counts.values()) <= 2


def test_an_odd_item_is_not_taken_for_its_condition(make):
    design = make.crossed(WORDS, accent="ab")
    learner = Learner(design)
    for _ in range(30):
        learner.tell(0, True, WORDS[0])
    for word in WORDS[1:] * 2:
        learner.tell(0, False, word)
    assert learner.observed[0] > 0.65 > 0.55 > learner.probability[0]


def test_the_balanced_order_is_a_latin_square(make):
    design = make.crossed(WORDS, accent="ab", voice="ab")
    lists = [session(Learner(design, "balanced", 1, participant=p), [0.5] * 4, 32) for p in range(4)]
    for told in lists:
        assert sorted(item for _, _, item in told[:8]) == WORDS
        assert Counter(condition for condition, _, _ in told[:8]) == dict.fromkeys(range(4), 2)
        assert len({(condition, item) for condition, _, item in told}) == 32
    assert len({(condition, item) for told in lists for condition, _, item in told[:8]}) == 32


@pytest.mark.parametrize("method", ["bayes", "balanced", "paper"])
def test_a_listener_hears_only_their_conditions(design, method):
    allowed = design.matching({"voice": "modal"})
    told = session(Learner(design, method, 1, conditions=allowed), np.full(12, 0.5), 40)
    heard = {condition for condition, _, _ in told}
    ends = {condition for condition in allowed if design.conditions[condition]["step"] != 2}
    assert ends <= heard <= set(allowed)
    assert method == "bayes" or heard == set(allowed)


@pytest.mark.parametrize(
    "call",
    [
        lambda learner: learner.tell(-1, True),
        lambda learner: learner.tell(2, True),
        lambda learner: learner.tell(0, "Other"),
        lambda learner: learner.tell(0, True, "lime"),
        lambda learner: learner.next_listener(conditions=[]),
        lambda learner: Learner(learner.design, "quest"),
        lambda learner: Learner(learner.design, target_rmse=10),
    ],
)
def test_a_mistaken_call_is_refused_and_changes_nothing(call):
    learner = Learner(Design([{"a": 1}, {"a": 2}], ["lemon", "pear"]))
    with pytest.raises(UserError):
        call(learner)
    assert (learner.trials, learner.participant) == (0, 0)

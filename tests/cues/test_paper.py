import numpy as np
import pytest

from lingual_al import Learner
from lingual_al.cues.agents import Agent, play
from lingual_al.cues.curves import replay
from lingual_al.cues.paper import rmse_gain, stopping_gain

EQUATION_1 = ["", "1", "2", "3", "4", "12", "13", "14", "23", "24", "34", "123", "134", "124", "234", "1234"]


@pytest.mark.parametrize("trials", [1, 7, 40])
def test_weights_and_probabilities_are_those_of_least_squares_on_equation_1(make, trials):
    design = make.crossed(f1="ab", f2="ab", f3="ab", f4="ab")
    matrix = np.column_stack([design.codes[:, [int(f) - 1 for f in term]].prod(axis=1) for term in EQUATION_1])
    learner = Learner(design, "paper", seed=3)
    asked, responses = zip(*play(learner, Agent(np.linspace(0.3, 0.9, 16), 3), trials), strict=True)
    expected = np.linalg.lstsq(matrix[list(asked)], np.array(responses, dtype=float))[0]
    summary = learner.summary()
    assert [weight.estimate for weight in summary.weights] == pytest.approx(expected, abs=1e-8)
    assert summary.estimate.probability == pytest.approx(np.clip(matrix @ expected, 0, 1), abs=1e-8)
    assert summary.weights[12].term == "w12 f1:f3:f4"


def test_many_levels_get_a_weight_for_every_combination(make):
    learner = Learner(make.crossed(step=[1, 2, 3], voice="ab"), "paper")
    for condition, response in enumerate([False, False, True, False, False, True]):
        learner.tell(condition, response)
    expected = {
        "w0 baseline": 0,
        "w1 step[2]": 1,
        "w2 step[3]": 0,
        "w3 voice": 0,
        "w4 step[2]:voice": -1,
        "w5 step[3]:voice": 1,
    }
    assert {weight.term: weight.estimate for weight in learner.summary().weights} == pytest.approx(expected)


def test_unseen_conditions_come_first_then_the_nearest_to_a_half(design):
    learner = Learner(design, "paper", seed=1)
    assert not learner.estimate().probability.any()
    assert sorted(condition for condition, _ in play(learner, Agent(np.ones(12), 0), 12)) == list(range(12))
    learner.tell(4, False)
    for _ in range(3):
        learner.tell(7, False)
    assert learner.ask() == 4
    predicted = learner.estimate().predicted(("RQ", "ISQ"))
    assert (predicted[0], predicted[4], predicted[7]) == ("RQ", "Other", "ISQ")


def test_ties_are_broken_at_random(design):
    assert len({Learner(design, "paper", seed).ask() for seed in range(60)}) == 12


def test_the_gains_compare_with_the_five_trials_before():
    assert np.isnan(rmse_gain([0.5] * 5))
    assert rmse_gain([9, 0.6, 0.5, 0.4, 0.3, 0.2, 0.3]) == pytest.approx(0.25)
    assert stopping_gain([np.array([0.2, 0.8])] * 5 + [np.array([0.3, 0.7])]) == pytest.approx(0.2)
    assert np.isnan(stopping_gain([np.zeros(2)] * 6))


def test_it_stops_where_the_stopping_gain_falls_under_five_percent(design):
    learner = Learner(design, "paper", seed=2, min_trials=0)
    told = [(condition, response, None) for condition, response in play(learner, Agent(np.full(12, 0.6), 2))]
    curves = replay(Learner(design, "paper", seed=2, min_trials=0), told)
    assert learner.stop_reason == "stable"
    assert curves.stop_trial == len(told)
    assert curves.stopping_gain[-1] < 0.05 <= np.nanmin(curves.stopping_gain[:-1])

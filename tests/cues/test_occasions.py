"""Blocks and visits within listeners, on synthetic answers."""

import numpy as np
import pytest

from lingual_al import Design
from lingual_al.cues.answers import Answers
from lingual_al.cues.joint import fit_study

STEPS = [0, 10, 20, 30, 40]
# By block and visit: the weight of VOT, and its boundary in ms. The pre-test is given only once.
TRUTH = {("pre", 1): (4, 20), ("post", 1): (7, 26), ("post", 2): (5, 22)}


@pytest.fixture
def design():
    conditions = [{"vot": vot, "block": block, "visit": visit} for block, visit in TRUTH for vot in STEPS]
    return Design(conditions, levels={"block": ["pre", "post"]}, occasions=["block", "visit"])


def log_odds(design):
    lines = [(*TRUTH[condition["block"], condition["visit"]], condition["vot"]) for condition in design.conditions]
    return np.array([weight * (vot - boundary) / 40 for weight, boundary, vot in lines])


def test_each_occasion_has_its_own_weight_and_boundary(make, design):
    everyone = fit_study(design, make.answers([log_odds(design)] * 20, 30), lapses=False).population
    assert list(everyone.occasions) == list(TRUTH)
    for occasion, truth in TRUTH.items():
        (weight,), (boundary,) = everyone.occasions[occasion].weights, everyone.occasions[occasion].boundaries
        assert (weight.estimate, boundary.interval.estimate) == pytest.approx(truth, abs=0.7)
        assert weight.upper - weight.lower < 1.5
    change = everyone.changes[("post", 1), ("pre", 1)]
    assert (change.weights[0].estimate, change.boundaries[0].interval.estimate) == pytest.approx((3, 6), abs=0.8)
    assert change.weights[0].direction.endswith("in post, visit 1 compared with pre, visit 1")
    assert [weight.term for weight in everyone.weights if weight.relative] == ["vot"]


def test_a_cues_own_weight_averages_only_the_occasions_that_were_run(make, design):
    everyone = fit_study(design, make.answers([log_odds(design)] * 6, 10), lapses=False).population
    by_occasion = [own.weights[0].estimate for own in everyone.occasions.values()]
    assert everyone.weights[0].estimate == pytest.approx(np.mean(by_occasion))


def test_a_block_for_one_group_is_compared_within_that_group():
    """The trained keep their gain, so nobody changes between the post-test and the late test."""
    truth = {"trained": {"pre": 2, "post": 6, "late": 6}, "control": {"pre": 2, "post": 2}}
    conditions = [{"vot": vot, "block": block} for block in truth["trained"] for vot in STEPS]
    design = Design(conditions, levels={"block": list(truth["trained"])}, occasions=["block"])
    groups = {f"P{number}": list(truth)[number % 2] for number in range(16)}
    rng = np.random.default_rng(0)
    trials = [
        (listener, index, bool(rng.logistic() < truth[group][condition["block"]] * (condition["vot"] - 20) / 40))
        for listener, group in groups.items()
        for index, condition in list(enumerate(conditions)) * 20
        if condition["block"] in truth[group]
    ]
    fit = fit_study(design, Answers(*map(list, zip(*trials, strict=True)), groups=groups), lapses=False)

    assert fit.population.changes[("late",), ("post",)].weights[0].estimate == pytest.approx(0, abs=0.8)
    assert fit.population.changes[("post",), ("pre",)].weights[0].estimate == pytest.approx(2, abs=0.6)
    for summary in (*fit.groups.values(), *fit.differences.values()):
        by_occasion = [own.weights[0].estimate for own in summary.occasions.values()]
        assert summary.weights[0].estimate == pytest.approx(np.mean(by_occasion))
        assert all(weight.upper - weight.lower < 4 for weight in summary.weights if weight.separable)


def test_a_change_that_differs_between_listeners_is_not_called_everyones(make, design):
    """Half gain and half lose. Taken as one change for all, the many answers would make it look certain."""
    is_later = np.array([condition["block"] == "post" for condition in design.conditions])
    vot = np.array([condition["vot"] - 20 for condition in design.conditions]) / 40
    fit = fit_study(design, make.answers([vot * (4 + gain * is_later) for gain in (3, 3, 3, -3, -3)], 100))
    pair = ("post", 1), ("pre", 1)
    assert not fit.population.changes[pair].weights[0].detected
    assert fit.listeners["P0"].changes[pair].weights[0].estimate == pytest.approx(3, abs=1.2)
    assert fit.listeners["P4"].changes[pair].weights[0].estimate == pytest.approx(-3, abs=1.2)


def test_a_voice_that_is_new_in_the_post_test_is_part_of_that_occasion(make):
    conditions = [{"vot": vot, "voice": voice, "block": voice.upper()} for voice in "ab" for vot in STEPS]
    design = Design(conditions, occasions=["block"])
    truth = [(condition["vot"] - 20) / 40 * (3 if condition["voice"] == "a" else 6) for condition in conditions]
    later = fit_study(design, make.answers([truth] * 20, 20), lapses=False).population.occasions["B",]
    weights = {weight.term: weight for weight in later.weights}
    assert weights["vot"].estimate == pytest.approx(6, abs=0.6)
    assert not weights["voice"].separable

"""Boundaries, slopes, spreads and reaction times against known truths, in synthetic studies."""

import math

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.listeners import draw_deviations, run_study
from lingual_al import Design, Learner
from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.joint import fit_study
from lingual_al.cues.joint.variation import StudyVariation
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.reaction_times import reaction_times

VOT = [0, 10, 20, 30, 45, 60]


def holds(interval, truth):
    return interval.lower < truth < interval.upper


def voicing(order=1):
    """The boundary is at 25 ms, and 8 ms earlier at the high f0 than at the low one."""
    design = Design([{"vot": vot, "f0": f0} for vot in VOT for f0 in (200, 250)], levels={"vot": VOT[::order]})
    vot, f0 = np.array([list(condition.values()) for condition in design.conditions]).T
    return design, 0.15 * (vot - 25) + 0.024 * (f0 - 225)


@pytest.mark.parametrize("order", [1, -1])
def test_boundaries_and_slopes_are_in_the_cues_own_units(make, order):
    design, log_odds = voicing(order)
    everyone = fit_study(design, make.answers([log_odds] * 20, 40), lapses=False).population
    (boundary,), (shift,) = everyone.boundaries, everyone.shifts
    assert (boundary.cue, shift.cue, shift.moved_by) == ("vot", "vot", "f0")
    assert (boundary.interval.estimate, shift.interval.estimate) == pytest.approx((25, -8), abs=0.8)
    assert holds(boundary.interval, 25) and holds(shift.interval, -8) and holds(everyone.intercept, 0.75)
    vot, f0, both = everyone.weights
    assert holds(vot.per_unit, 0.15) and holds(f0.per_unit, 0.024) and both.per_unit is None
    assert vot.relative.estimate + f0.relative.estimate == pytest.approx(1)
    assert holds(vot.relative, 9 / 10.2) and both.relative is None


def test_the_intervals_of_derived_numbers_cover(make):
    design, log_odds = voicing()
    covered = []
    for seed in range(100):
        rows = log_odds + draw_deviations(design, 12, np.random.default_rng([seed, 1]), bias_sd=0.6, weight_sd=1)
        answers = make.answers(rows, 6, seed)
        tally = Tally(design, answers)
        fit = StudyWeights(design, answers, tally, lapses=False)
        everyone, spreads = fit.of_population(), StudyVariation(design, tally, fit.model, "RQ").between_listeners
        found = [everyone.boundaries[0].interval, everyone.shifts[0].interval, everyone.weights[0].relative]
        found += [spreads[0].sd, spreads[2].sd]
        covered.append(list(map(holds, found, [25, -8, 9 / 10.2, 0.6, 1])))
    assert np.mean(covered, axis=0).min() >= 0.9


def test_a_continuum_with_no_clear_slope_has_no_bounds_to_its_boundary(make):
    design = make.crossed(step=range(5))
    (boundary,) = fit_study(design, make.answers([np.full(5, 0.5)] * 6, 4)).population.boundaries
    assert math.isnan(boundary.interval.lower) and math.isnan(boundary.interval.upper)


def test_reliability_is_the_squared_correlation_with_the_truth(make):
    design, rng = make.crossed(accent="ab"), np.random.default_rng(0)
    weights = rng.normal(1, 1, 300)
    fit = fit_study(design, make.answers(np.outer(weights, [-0.5, 0.5]), 12))
    own = [fit.listeners[f"P{number}"].weights[0].estimate for number in range(300)]
    assert fit.between_listeners[1].reliability.estimate == pytest.approx(
        np.corrcoef(own, weights)[0, 1] ** 2, abs=0.08
    )
    assert holds(fit.between_listeners[1].sd, 1)


def test_each_item_has_its_own_weight(make):
    truth, rng = {"lemon": 3.0, "mango": 1.0, "melon": 0.0, "peach": 2.0}, np.random.default_rng(0)
    design = make.crossed([*truth, "unheard"], accent="ab")
    rows = [
        (f"P{trial % 20}", side, bool(rng.random() < expit(weight * (side - 0.5))), item)
        for item, weight in truth.items()
        for side in (0, 1)
        for trial in range(400)
    ]
    fit = fit_study(design, Answers.of_rows(rows))
    assert {item: terms["accent"].estimate for item, terms in fit.items.items()} == pytest.approx(truth, abs=0.35)
    assert holds(fit.between_items[1].sd, 1.3)


def test_observed_proportions_are_standardised_for_who_heard_a_condition_most(make):
    design = make.crossed(vot=range(7), f0=range(3))
    listeners = expit(make.log_odds(design, vot=16, f0=2) + np.random.default_rng(0).normal(0, 2.5, (16, 1)))
    learner = Learner(design, seed=1)
    run_study(learner, listeners, seed=1, trials=48)
    everyone, truth = learner.fit().population, listeners.mean(axis=0)
    often = everyone.answers > 20
    assert np.abs(everyone.observed - truth)[often].max() > 0.15
    assert np.abs(everyone.standardised - truth)[often].max() < 0.09

    design = make.crossed(accent="ab")
    balanced = fit_study(design, make.answers([[-1, 2], [0, 1], [1, 0]], 9)).population
    assert balanced.standardised == pytest.approx(balanced.observed, abs=1e-5)


def test_slow_listeners_do_not_make_their_conditions_slow():
    rng = np.random.default_rng(0)
    listener = np.repeat(np.arange(20), 40)
    slow = listener % 2 == 0
    condition = np.where(rng.random(800) < 0.9, slow, ~slow).astype(int)
    seconds = np.exp(np.where(slow, 0.4, -0.4) + rng.normal(0, 0.1, 800))
    times = reaction_times(listener, condition, seconds, 3)
    assert times.estimate[:2] == pytest.approx([1, 1], abs=0.05)
    assert (times.lower[:2] < 1).all() and (times.upper[:2] > 1).all()
    assert (times.count[2], math.isnan(times.estimate[2])) == (0, True)

"""Weights against known truths, in synthetic studies."""

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.listeners import draw_deviations
from lingual_al import Design, Learner
from lingual_al.cues.agents import Agent, play
from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.joint import fit_study
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.linear import LinearModel, PriorVariances
from lingual_al.cues.outcomes.base import Rows
from lingual_al.cues.priors import first_listener
from lingual_al.errors import UserError

WORDS = [f"word {number}" for number in range(8)]


def population_weights(design, answers):
    weights = StudyWeights(design, answers, Tally(design, answers), lapses=False).of_population().weights
    return {weight.term: weight for weight in weights}


def with_items(design, log_odds, rng, repeats=1):
    """Every listener answers every item in every condition. `log_odds` is (listeners, items, conditions)."""
    rows = [
        (f"P{listener}", condition, bool(rng.random() < expit(value)), design.items[item])
        for (listener, item, condition), value in np.ndenumerate(log_odds)
        for _ in range(repeats)
    ]
    return Answers.of_rows(rows)


@pytest.mark.parametrize("order", [1, -1])
def test_a_weight_is_the_slope_along_uneven_values_times_their_range(make, order):
    values = [0, 5, 10, 15, 20, 40, 80]
    design = Design([{"vot": value} for value in values], levels={"vot": values[::order]})
    log_odds = 12 * (np.array(values) - 20) / 80
    weight = population_weights(design, make.answers([log_odds] * 20, 40))["vot"]
    assert weight.estimate == pytest.approx(12 * order, abs=0.6)
    assert weight.lower < 12 * order < weight.upper


def test_named_steps_are_evenly_spaced(make):
    levels = {"pitch": ["low", "mid", "high"]}
    design = Design([{"pitch": level} for level in levels["pitch"]], levels=levels, ordered={"pitch": True})
    assert population_weights(design, make.answers([[-1, 0, 1]] * 20, 60))["pitch"].estimate == pytest.approx(
        2, abs=0.2
    )


def test_a_steep_continuum_is_not_understated_live_or_in_the_fit(make):
    design = make.crossed(vot=range(-60, 61, 10))
    log_odds = make.log_odds(design, vot=17) - 1
    assert population_weights(design, make.answers([log_odds] * 12, 30))["vot"].estimate == pytest.approx(17, abs=1.5)
    learner = Learner(design, seed=1)
    list(play(learner, Agent(expit(log_odds), 1), 400))
    assert learner.summary().weights[0].estimate == pytest.approx(17, abs=3)


def test_items_that_differ_in_a_cue_make_no_false_alarms(make):
    design, rng = make.crossed(WORDS, accent="ab"), np.random.default_rng(0)
    called = []
    for _ in range(60):
        items = draw_deviations(design, 8, rng, bias_sd=0.4, weight_sd=1.0)
        listeners = draw_deviations(design, 12, rng, bias_sd=0.4, weight_sd=0.1)
        called.append(
            population_weights(design, with_items(design, listeners[:, None] + items, rng, 4))["accent"].detected
        )
    assert np.mean(called) <= 0.1


def test_cues_may_be_measured_on_each_of_hundreds_of_stimuli():
    rng = np.random.default_rng(0)
    f0, length = rng.uniform(100, 300, 300).round(2), rng.lognormal(5.5, 0.3, 300).round(2)
    conditions = [{"f0": pitch, "length": duration} for pitch, duration in zip(f0, length, strict=True)]
    design = Design(conditions, [[f"token {number}"] for number in range(300)])
    log_odds = 0.02 * (f0 - 200) - 0.005 * (length - 250) + rng.normal(0, 0.5, 300)
    rows = [
        (f"P{listener}", token, bool(rng.random() < expit(log_odds[token])), f"token {token}")
        for listener in range(12)
        for token in range(300)
    ]
    fit = fit_study(design, Answers.of_rows(rows), lapses=False)
    for weight, truth in zip(fit.population.weights, [0.02 * np.ptp(f0), -0.005 * np.ptp(length), 0], strict=True):
        assert weight.lower < truth < weight.upper
    assert fit.population.weights[1].detected
    assert fit.item_sd == pytest.approx(0.5, abs=0.15)


def test_covariates_shift_each_weight(make):
    design = make.crossed(accent=["early", "late"], voice=["breathy", "modal"])
    ages, hands = np.linspace(20, 60, 40), ["left", "right"] * 20
    rows = [
        make.log_odds(design, accent=2 + 0.05 * (age - 40), voice=1 if hand == "left" else -1)
        for age, hand in zip(ages, hands, strict=True)
    ]
    answers = make.answers(rows, 40)
    covariates = {
        "age": {f"P{number}": f"{age:.2f}".replace(".", ",") for number, age in enumerate(ages)} | {"P20": ""},
        "hand": {f"P{number}": hand for number, hand in enumerate(hands)},
    }
    found = population_weights(
        design, Answers(answers.listener, answers.condition, answers.response, None, {}, covariates)
    )
    expected = {"accent": 2, "voice": 0, "accent:voice": 0, "age": 0, "accent:age": 2, "voice:age": 0}
    expected |= {"hand": 0, "accent:hand": 0, "voice:hand": -2}
    assert {term: weight.estimate for term, weight in found.items()} == pytest.approx(expected, abs=0.4)
    assert found["accent:age"].direction == "late against early: more “RQ” answers with age 60,00 than with 20,00"


def test_a_mistyped_covariate_is_named(design, make):
    answers = make.answers([np.zeros(12)] * 3, 1)
    covariates = {"age": {"P0": "31", "P1": "2o", "P2": "45"}}
    with pytest.raises(UserError, match="The age of P1 is “2o”"):
        fit_study(design, Answers(answers.listener, answers.condition, answers.response, None, {}, covariates))


def test_the_learner_passes_covariates_to_its_fit(make):
    learner = Learner(make.crossed(accent="ab"), seed=1, covariates={"age": 20})
    learner.tell(0, True)
    learner.next_listener(covariates={"age": 30})
    learner.tell(1, True)
    assert [weight.term for weight in learner.fit().population.weights] == ["accent", "age", "accent:age"]


def test_live_intervals_follow_the_exact_posterior_when_every_answer_follows_a_cue(make):
    design = make.crossed(accent="ab")
    learner = Learner(design, seed=1)
    for trial in range(14):
        learner.tell(trial % 2, bool(trial % 2))
    weight = learner.summary().weights[0]

    # The same prior, sampled and weighted by the exact likelihood.
    prior, rng = first_listener(design), np.random.default_rng(0)
    hypothesis = rng.integers(len(prior.share), size=1_000_000)
    coefficients = rng.normal(0, np.sqrt(np.einsum("hdd->hd", prior.covariance))[hypothesis])
    lapse = prior.lapse[hypothesis, None]
    probability = lapse / 2 + (1 - lapse) * expit(coefficients @ design.basis.matrix.T)
    likelihood = ((1 - probability[:, 0]) * probability[:, 1]) ** 7
    exact = np.quantile(2 * coefficients[:, 1], [0.025, 0.5, 0.975], weights=likelihood, method="inverted_cdf")
    assert [weight.lower, weight.estimate, weight.upper] == pytest.approx(exact, rel=0.2)
    assert weight.detected


def test_a_session_ends_sooner_where_chosen_trials_tell_more(make):
    def lengths(design, log_odds):
        learner, found = Learner(design, seed=1), []
        for listener in range(5):
            found.append(len(list(play(learner, Agent(expit(log_odds), listener)))))
            assert (learner.stop_reason, learner.weights_progress >= 1) == ("precise", True)
            learner.next_listener()
        return found

    steep, plain = make.crossed(vot=range(7), f0=range(7)), make.crossed(accent="ab", voice="ab")
    assert 30 < np.median(lengths(steep, make.log_odds(steep, vot=16, f0=3))) < 70
    assert min(lengths(plain, make.log_odds(plain, accent=1.5))) > 95  # the first listener's too


@pytest.mark.parametrize(("items", "item_columns"), [(3, [0, 2]), (20, [0])], ids=["item slopes", "many items"])
def test_eliminating_the_listeners_gives_the_plain_solution(make, items, item_columns):
    words = [f"word {number:02}" for number in range(items)]
    design, rng = make.crossed(words, accent="ab", step=[1, 2, 5]), np.random.default_rng(0)
    tally = Tally(design, with_items(design, np.zeros((4, items, 6)), rng)).counts
    matrix, features, item_columns = design.regression.matrix, rng.normal(size=(4, 2)), np.array(item_columns)
    item_prior = np.array([0.4, 0.6])[: len(item_columns)]
    prior = PriorVariances(rng.uniform(1, 2, (2, 4)), np.array([0.5, 0.3, 0.2, 0]), item_prior)
    precision, shift = rng.uniform(0.1, 0.3, len(tally.times)), rng.normal(size=len(tally.times))
    sites = Rows(tally.listener, tally.item, tally.condition, np.zeros_like(tally.item))
    posterior = LinearModel(sites, matrix, np.ones((1, 4)), features, item_columns).solve(precision, shift, prior)

    def crossed_with(units, columns):
        return np.einsum("au,ad->aud", units, columns).reshape(len(columns), -1)

    rows = matrix[tally.condition]
    full = np.hstack(
        [
            crossed_with(features[tally.listener], rows),
            crossed_with(np.eye(4)[tally.listener], rows[:, :3]),
            crossed_with(np.eye(items)[tally.item], rows[:, item_columns]),
        ]
    )
    variances = np.concatenate([prior.fixed.ravel(), np.tile(prior.listener[:3], 4), np.tile(prior.item, items)])
    joint = (full.T * precision) @ full + np.diag(1 / variances)
    covariance = np.linalg.inv(joint)
    given_fixed = np.vecdot(full[:, 8:] @ np.linalg.inv(joint[8:, 8:]), full[:, 8:])
    assert posterior.at_sites.mean == pytest.approx(full @ covariance @ full.T @ shift)
    assert posterior.at_sites.variance == pytest.approx(given_fixed)
    assert posterior.at_sites.variance_from_fixed == pytest.approx(np.vecdot(full @ covariance, full) - given_fixed)
    assert posterior.deviation_variance[:, :3].ravel() == pytest.approx(covariance.diagonal()[8:20])


def test_the_error_of_the_spreads_widens_a_steep_cues_interval(make):
    """Answers near each listener's boundary, as adaptive sessions collect them."""
    design, rng = make.crossed(vot=range(13)), np.random.default_rng(0)
    found = []
    for seed in range(100):
        rows = make.log_odds(design, vot=16) + draw_deviations(design, 20, rng, bias_sd=1, weight_sd=4)
        found.append(population_weights(design, make.answers(rows, 10, seed, conditions=[[5, 7]] * 20))["vot"])
    assert np.mean([weight.lower < 16 < weight.upper for weight in found]) >= 0.92
    assert np.mean([weight.estimate for weight in found]) == pytest.approx(16, rel=0.04)


@pytest.mark.parametrize("listeners", [1, 2, 4])
def test_a_few_answers_give_nearly_their_raw_weight(make, listeners):
    rows = [
        (f"P{n}", side, trial < (2, 8)[side], None) for n in range(listeners) for side in (0, 1) for trial in range(10)
    ]
    assert population_weights(make.crossed(accent="ab"), Answers.of_rows(rows))["accent"].estimate == pytest.approx(
        2.77, abs=0.4
    )

"""Categories, ratings and sliders, on synthetic listeners whose weights are known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from lingual_al import Learner, Scale, UserError
from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.columns import Columns
from lingual_al.cues.joint import fit_study
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.outcomes.ratings import gap_moments

SIX_POINTS = Scale.ratings(1, 6, low="ISQ", high="RQ")
THREE = Scale.choices("RQ", "ISQ", "Other")
THRESHOLDS = np.array([-2.4, -0.9, 0, 0.6, 2.0])


def rate(log_odds, rng, stretch=1.0):
    return 1 + int((log_odds + rng.logistic() > stretch * THRESHOLDS).sum())


def choose(utilities, rng):
    return int(np.argmax(utilities + rng.gumbel(size=len(utilities))))


def study(design, scale, respond, listeners, rounds):
    rows = [
        (f"P{listener}", condition, respond(listener, condition), None)
        for listener in range(listeners)
        for condition in list(range(len(design))) * rounds
    ]
    return Answers.of_rows(rows, scale=scale)


def by_term(summary):
    return {weight.term: weight for weight in summary.weights}


@pytest.fixture
def design(make):
    return make.crossed(accent="ab", step=[1, 2, 3, 4, 5])


@pytest.fixture
def utilities(make, design):
    """Of RQ, ISQ and Other, by condition."""
    return np.column_stack([make.log_odds(design, accent=1, step=4), np.zeros(10), make.log_odds(design, step=2) - 1])


def test_one_listeners_ratings_give_the_cumulative_logit_estimates(make, design):
    rng, truth = np.random.default_rng(0), make.log_odds(design, accent=1, step=4) + 0.3
    answers = study(design, SIX_POINTS, lambda _, condition: rate(truth[condition], rng), 1, 100)
    columns, ratings = design.regression.matrix[list(answers.condition), 1:], np.array(answers.response)

    def deviance(parameters):
        edges, log_odds = np.r_[-np.inf, parameters[:5], np.inf], columns @ parameters[5:]
        return -np.log(np.maximum(expit(edges[ratings] - log_odds) - expit(edges[ratings - 1] - log_odds), 1e-12)).sum()

    best = minimize(deviance, np.r_[THRESHOLDS, 0, 0, 0], method="L-BFGS-B").x
    fit = fit_study(design, answers)
    found = [each.estimate for each in (*fit.thresholds, *fit.population.weights)]
    assert found == pytest.approx(best, abs=0.03)
    assert fit.population.weights[1].direction == "step 5 against 1: ratings nearer “RQ”"


def test_listeners_who_use_the_scale_differently_have_the_same_weights(make, design):
    rng, truth = np.random.default_rng(1), make.log_odds(design, step=3)
    stretches = [0.02, 2.5] * 6  # the first use only the ends, and the others mostly the middle
    answers = study(design, SIX_POINTS, lambda who, condition: rate(truth[condition], rng, stretches[who]), 12, 30)
    fit = fit_study(design, answers)
    own = np.array([by_term(fit.listeners[f"P{number}"])["step"].estimate for number in range(12)])
    assert (own[::2].mean(), own[1::2].mean()) == pytest.approx((3, 3), abs=0.3)
    assert fit.population.estimate.probability == pytest.approx(fit.population.observed, abs=0.06)


def test_a_short_session_with_a_slider_does_not_overstate_a_cue(make, design):
    slider, truth, found = Scale.slider(), make.log_odds(design, step=5), []
    for rng in map(np.random.default_rng, range(40)):

        def slide(_, condition, rng=rng):
            return 10 * (truth[condition] + rng.logistic() > np.linspace(-2, 2, 10)).sum()

        answers = study(design, slider, slide, 1, 4)
        found.append(
            by_term(StudyWeights(design, answers, Tally(design, answers), lapses=False).of_population())["step"]
        )
    assert np.median([weight.estimate for weight in found]) == pytest.approx(5, rel=0.1)


def test_one_listeners_categories_give_the_multinomial_estimates(design, utilities):
    rng = np.random.default_rng(2)
    answers = study(design, THREE, lambda _, condition: choose(utilities[condition], rng), 1, 150)
    columns = design.regression.matrix[list(answers.condition)]

    def deviance(parameters):
        fitted = np.insert(columns @ parameters.reshape(2, -1).T, 1, 0, axis=1)
        return -log_softmax(fitted, axis=1)[np.arange(len(columns)), list(answers.response)].sum()

    best = minimize(deviance, np.zeros(8), method="L-BFGS-B").x.reshape(2, -1)
    everyone = fit_study(design, answers).population
    assert [weight.label for weight in everyone.weights] == ["RQ"] * 3 + ["Other"] * 3
    assert [weight.estimate for weight in everyone.weights] == pytest.approx(best[:, 1:].ravel(), abs=0.05)
    assert everyone.estimate.probability == pytest.approx(softmax(utilities, axis=1), abs=0.08)
    assert everyone.by_label["ISQ"].weights == []
    assert everyone.weights[4].direction == "step 5 against 1: more “Other” answers relative to “ISQ”"


def test_a_bias_that_two_labels_share_is_no_difference_between_them(design, utilities):
    rng = np.random.default_rng(5)
    biases = rng.normal(0, 1.2, (24, 1)) * [1, 1, -1] + rng.normal(0, 0.3, (24, 3))
    answers = study(design, THREE, lambda who, condition: choose(utilities[condition] + biases[who], rng), 24, 15)
    for label, column in (("RQ", 0), ("Other", 2)):
        found = fit_study(design, answers).by_label[label].between_listeners[0].sd
        assert found.estimate == pytest.approx((biases[:, column] - biases[:, 1]).std(), rel=0.25)
        assert found.lower < found.estimate < found.upper


def test_the_reference_changes_no_result(design, utilities):
    rng = np.random.default_rng(3)
    biases = rng.normal(0, 0.7, (8, 3))
    answers = study(design, THREE, lambda who, condition: choose(utilities[condition] + biases[who], rng), 8, 6)
    usual = fit_study(design, answers).population
    other = fit_study(design, replace(answers, scale=replace(THREE, reference="RQ"))).population
    assert other.estimate.probability == pytest.approx(usual.estimate.probability)
    for one, opposite in zip(usual.by_label["RQ"].weights, other.by_label["ISQ"].weights, strict=True):
        assert (one.estimate, one.lower) == pytest.approx((-opposite.estimate, -opposite.upper))


@pytest.mark.parametrize("scale", [SIX_POINTS, Scale.slider(), THREE], ids=lambda scale: f"{scale.kind} {scale.size}")
@pytest.mark.parametrize("outcomes", [[], [0], [1], [0, 2]], ids=["none", "lowest", "one", "two"])
def test_points_and_labels_that_nobody_uses_leave_every_number_finite(design, scale, outcomes):
    learner = Learner(design, seed=0, scale=scale)
    for listener in range(2):
        if listener:
            learner.next_listener()
        for trial in range(12 if outcomes else 0):
            learner.tell(learner.ask(), scale.response_at(outcomes[trial % len(outcomes)]))
    for summary in (learner.summary(), learner.fit().population):
        assert np.isfinite([(weight.lower, weight.upper) for weight in summary.weights]).all()
        assert not any(weight.detected for weight in summary.weights if len(outcomes) < 2)
        assert ((summary.estimate.lower >= 0) & (summary.estimate.upper <= 1)).all()


@pytest.mark.parametrize("scale", [SIX_POINTS, THREE], ids=["ratings", "categories"])
def test_a_session_finds_a_listener_who_reverses_a_cue(design, utilities, scale):
    rng, learner = np.random.default_rng(4), Learner(design, seed=4, scale=scale, max_trials=60)
    for sign in (1, 1, 1, 1, -1):
        learner.next_listener()
        while not learner.finished:
            condition = learner.ask()
            own = sign * utilities[condition]
            learner.tell(condition, rate(own[0], rng) if scale.is_ordered else scale.labels[choose(own, rng)])
        weight = learner.summary().weights[1]
        assert weight.lower < sign * 4 + 0.5 and weight.upper > sign * 4 - 0.5 and weight.detected


def test_a_slider_is_cut_alike_from_both_ends():
    slider = Scale.slider()
    assert [slider.outcome_of(value) for value in (0, 4.9, 5, 45, 50, 55, 95, 100)] == [0, 0, 0, 4, 5, 6, 10, 10]
    assert slider.response_of(slider.label_of(63.25)) == 63.25


@pytest.mark.parametrize(
    ("scale", "response"), [(SIX_POINTS, 7), (SIX_POINTS, 2.5), (SIX_POINTS, True), (THREE, 3), (THREE, "rq")]
)
def test_an_answer_that_the_scale_lacks_is_refused(design, scale, response):
    with pytest.raises(UserError, match=str(response)):
        Learner(design, scale=scale).tell(0, response)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 200), st.floats(-6, 6), st.floats(0.1, 3))
def test_a_gaps_moments_are_those_of_numerical_integration(uses, mean, sd):
    (found_mean,), (found_variance,) = gap_moments(np.array([uses]), np.array([mean]), np.array([sd**2]))

    def log_density(gap):
        return uses * np.log(-np.expm1(-gap)) - (gap - mean) ** 2 / (2 * sd**2)

    top, end = log_density(found_mean), found_mean + 20 * np.sqrt(found_variance)
    total, first, second = (
        quad(lambda gap, power=power: gap**power * np.exp(log_density(gap) - top), 0, end)[0] for power in range(3)
    )
    assert found_mean == pytest.approx(first / total, rel=0.03)
    assert found_variance == pytest.approx(second / total - (first / total) ** 2, rel=0.1)


@pytest.mark.parametrize(("sounds", "channels"), [(1, 1), (1, 4), (3, 3), (2, 2), (3, 5)])
def test_the_columns_short_cuts_give_the_plain_products(sounds, channels):
    rng = np.random.default_rng(0)
    columns = Columns(np.column_stack([np.ones(7), rng.normal(size=(7, 5))]), np.r_[0, 2:6], sounds, channels)
    plain = columns.matrix[:, None, :] * np.eye(channels)[:, columns.channel]  # (conditions, channels, columns)
    root, roots = rng.normal(size=(len(columns),) * 2), rng.normal(size=(7, channels, channels))
    assert columns.mean(root[0]) == pytest.approx(plain @ root[0])
    assert columns.slope(roots[:, 0]) == pytest.approx((roots[:, :1] @ plain).sum(axis=0)[0])
    assert columns.covariance(root @ root.T) == pytest.approx(plain @ root @ root.T @ plain.mT)
    assert columns.information(roots @ roots.mT) == pytest.approx((plain.mT @ roots @ roots.mT @ plain).sum(axis=0))

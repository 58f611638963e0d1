"""Scenarios, agents and plans with categories, ratings, blocks and visits."""

import json

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from lingual_al import Design, Learner, Scale, UserError
from lingual_al.cues.agents import Agent
from lingual_al.cues.cohort import Cohort
from lingual_al.cues.link import Link
from lingual_al.cues.methods import OWN_RULE, LearnerMethod
from lingual_al.cues.planning import Forecast
from lingual_al.cues.recruits import Recruits
from lingual_al.cues.virtual_study import virtual_studies
from lingual_al.jobs import Runner
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import Stimulus, write_stimuli
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading
from lingual_al.workflows.listening.planning import wording
from lingual_al.workflows.listening.planning.edits import with_factors, with_probability, with_weight
from lingual_al.workflows.listening.planning.experiment import experiment_of
from lingual_al.workflows.listening.planning.inputs import project_inputs, save_inputs, with_table
from lingual_al.workflows.listening.planning.pilot import with_pilot
from lingual_al.workflows.listening.planning.plan import StudyPlan, adopt
from lingual_al.workflows.listening.planning.scenario import read_scenario

SQUARE = Design([{"accent": a, "voice": v} for a in ("early", "late") for v in ("breathy", "modal")], ["a", "b", "c"])
SIX, SLIDER, THREE = Scale.ratings(1, 6), Scale.slider(), Scale.choices("RQ", "ISQ", "Other")
RATINGS = "accent,rating\nearly,2\nlate,5.5\n"
CATEGORIES = "accent,probability_RQ,probability_ISQ,probability_Other\nearly,0.1,0.8,0.1\nlate,0.6,0.2,0.2\n"
TINY = ("--listeners", 2, "--trials", 6, "--studies", 10)


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def set_up(project, scale=None, **changes):
    listening = replace(project.settings.listening, **changes)
    project.save_settings(replace(project.settings, listening=listening.with_scale(scale or listening.scale)))


def add_stimuli(project):
    stimuli = [Stimulus(f"stimuli/{i}{n}.wav", i, dict(c)) for n, c in enumerate(SQUARE.conditions) for i in "ab"]
    write_stimuli(project.path, stimuli)


def planned(inputs, studies):
    experiment = experiment_of(inputs)
    outcomes = virtual_studies(experiment, inputs.population, [[run] for run in range(studies)])
    return StudyPlan(inputs, {inputs.method: Forecast.of(experiment, outcomes)})


@pytest.mark.parametrize(
    ("scale", "method"),
    [(Scale(), "bayes"), (Scale(), "balanced"), (Scale(), "paper"), (SIX, "bayes"), (THREE, "bayes")],
)
def test_sessions_in_step_go_as_each_would_alone(scale, method, monkeypatch):
    rng = np.random.default_rng(0)
    outcomes, draws = rng.integers(scale.size, size=(12, 3)), rng.random((12, 3))
    priors = []
    for listener in range(3):
        earlier = Learner(SQUARE, scale=scale)
        for trial in range(4):
            earlier.tell(trial, scale.response_at(int(outcomes[trial, listener])))
        earlier.next_listener()
        priors.append(earlier.prior)
    cohort = Cohort(SQUARE, LearnerMethod(method), scale, np.arange(4), priors, range(3))
    alone = [Learner(SQUARE, method, scale=scale, prior=priors[n], participant=n, max_trials=12) for n in range(3)]
    monkeypatch.setattr(Learner, "_draw", lambda learner, _: draws[learner.trials, learner.participant])
    for given, draw in zip(outcomes, draws, strict=True):
        conditions = cohort.ask(draw.copy)
        items = cohort.ask_items(conditions, draw.copy)
        cohort.tell(conditions, items, given)
        for learner, condition, item, outcome in zip(alone, conditions, items, given.tolist(), strict=True):
            learner.min_trials = 0
            assert (learner.ask(), learner.ask_item(condition)) == (condition, SQUARE.items[item])
            learner.tell(condition, scale.response_at(outcome))
        stops_early = [learner.stop_reason not in (None, "maximum") for learner in alone]
        assert cohort.meets_rule(OWN_RULE, 12).tolist() == stops_early
    np.testing.assert_allclose(cohort.model.probability(), [learner.probability for learner in alone], atol=1e-9)


def test_a_studys_outcome_does_not_depend_on_those_run_beside_it(project):
    add_stimuli(project)
    set_up(project, max_trials=24, min_trials=4)
    inputs = with_weight(project_inputs(project), 0, "5").changed(listeners=3)
    (alone,) = virtual_studies(experiment_of(inputs), inputs.population, [[1]])
    _, beside = virtual_studies(experiment_of(inputs), inputs.population, [[0], [1]])
    assert alone.session_lengths.tolist() == beside.session_lengths.tolist()
    np.testing.assert_allclose(alone.own.own_weights, beside.own.own_weights)
    np.testing.assert_allclose(alone.own.squared_error, beside.own.squared_error)


@pytest.mark.parametrize(
    ("text", "scale", "late"), [(RATINGS, SIX, 5.5), ("accent,rating\nearly,9\nlate,80\n", SLIDER, 80)]
)
def test_an_agent_gives_the_scenarios_mean_rating(table, text, scale, late):
    agent = Agent(read_scenario(table(text), scale).probability, 0, scale)
    ratings = [agent.answer(1, trial) for trial in range(600)]
    assert np.mean(ratings) == pytest.approx(late, abs=0.03 * scale.highest)
    assert len(set(ratings)) >= 5


def test_an_agent_chooses_categories_by_their_columns_in_any_order(table):
    reordered = Scale.choices("Other", "Rhetorical", "ISQ")
    agent = Agent(read_scenario(table(CATEGORIES), reordered, {"RQ": "Rhetorical"}).probability, 0, reordered)
    shares = np.bincount([agent.answer(1, trial) for trial in range(600)]) / 600
    assert shares == pytest.approx([0.2, 0.6, 0.2], abs=0.06)


@pytest.mark.parametrize(
    ("text", "scale", "cause"),
    [
        (RATINGS, None, "--scale 1,6"),
        (RATINGS, Scale.ratings(1, 5), "row 3: rating is 5.5, but the scale runs from 1 to 5"),
        (CATEGORIES.replace("0.8", "0.7"), None, "row 2: the probabilities add up to 0.9"),
        (CATEGORIES, Scale.choices("RQ", "ISQ", "Echo"), "need probability_RQ, probability_ISQ and probability_Echo"),
        (CATEGORIES, SIX, "need rating"),
        ("a,probability_x,probability_y\nu,0.5,0.5\n", None, "each of 3 to 8 categories"),
    ],
)
def test_a_scenario_that_does_not_fit_the_answers_is_explained(table, text, scale, cause):
    with pytest.raises(UserError, match=f"table.csv.*{cause}"):
        read_scenario(table(text), scale)


@pytest.mark.parametrize(("text", "options"), [(RATINGS, ("--scale", "1,6")), (CATEGORIES, ())])
def test_the_commands_take_ratings_and_categories(table, command, text, options):
    simulated = json.loads(command("simulate", table(text), *options, "--agents", 4, "--trials", 16, "--json").out)
    assert simulated["checkpoints"][-1]["rmse"] < 0.12
    plan = json.loads(command("plan", table(text), *options, *TINY, "--json").out)
    assert list(plan["methods"]) == ["bayes", "balanced"]
    if not options:
        expected = {"accent (RQ)": np.log(3 * 8), "accent (Other)": np.log(8)}
        assert plan["expected_weights"] == pytest.approx(expected, abs=1e-3)
    assert "two choices" in command("plan", table(text), *options, "--method", "paper").err


def test_weights_outlast_a_change_of_scale_and_categories_start_afresh(project):
    save_inputs(project, with_weight(with_factors(project_inputs(project), "a: x, y\nb: 1, 2, 3"), 0, "2"))
    for scale in (SIX, SLIDER):
        set_up(project, scale)
        assert project_inputs(project).weights == pytest.approx([2, 0, 0], abs=1e-6)
        save_inputs(project, project_inputs(project))
    set_up(project, THREE)
    inputs = project_inputs(project)
    assert not inputs.expects_effects
    assert "for other answers" in wording.caveat_note(inputs)
    save_inputs(project, with_weight(inputs, 3, "-1.5"))
    assert wording.effects_text(project_inputs(project)).rows[2:4] == [
        ("b (RQ)", "0.00", "0.80"),
        ("b (Other)", "-1.50", "0.80"),
    ]
    assert with_probability(inputs, 2, "0,8").scenario.probability[0] == pytest.approx([0.1, 0.1, 0.8])


def test_virtual_raters_share_their_weights_but_not_their_use_of_the_ends(project):
    set_up(project, SIX)
    inputs = with_factors(project_inputs(project), "a: x, y").changed(listeners=200, bias_sd=0, weight_sd=0)
    recruits = Recruits(experiment_of(inputs), inputs.population, np.random.default_rng(0))
    at_the_top = np.array([recruits.chances_above(0, n, inputs.scenario.design)[0, 0, -1] for n in range(200)])
    assert np.log(np.log(1 / at_the_top - 1) / np.log(5)).std() == pytest.approx(0.3, abs=0.05)
    assert recruits.true_weights() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("scale", "thresholds"), [(Scale.ratings(1, 4), (-0.4, 0, 2)), (THREE, ())])
def test_a_pilot_gives_the_weights_their_change_and_the_use_of_the_scale(project, table, scale, thresholds):
    link, rows = Link(scale, thresholds), ["participant,visit,accent,response"]
    for listener in range(12):
        for visit, weight in [(1, 1.0), (2, 3.0)]:
            log_odds = np.outer([-0.5, 0.5], [weight, 0][: len(scale.compared)]) + 0.5
            agent = Agent(link.mean(log_odds), 2 * listener + visit, scale, thresholds)
            for trial in range(60):
                answer = scale.label_of(agent.answer(trial % 2, trial))
                rows.append(f"p{listener},{visit},{['early', 'late'][trial % 2]},{answer}")
    pilot = table("\n".join(rows))
    with pytest.raises(UserError):
        with_table(project_inputs(project), pilot, Runner())  # the study still has two choices
    set_up(project, scale)
    loaded = with_table(project_inputs(project), pilot, Runner())
    assert loaded.weights[loaded.cues.index("accent (RQ)" if scale is THREE else "accent")] == pytest.approx(
        2, abs=0.35
    )
    import_responses(project, pilot, Reading(visit="visit", ratings=scale.is_ordered))
    save_inputs(project, with_pilot(project_inputs(project), project, Runner()))
    inputs = project_inputs(project)
    assert inputs.weights[0] == pytest.approx(2, abs=0.35)
    assert inputs.settings.changes[inputs.cues[0]] == pytest.approx(2, abs=0.7)
    assert inputs.settings.thresholds == pytest.approx(thresholds, abs=0.25)
    assert inputs.link.log_odds(inputs.scenario.probability).mean() == pytest.approx(0.5, abs=0.2)


def test_a_balanced_plan_has_whole_passes(project):
    inputs = with_factors(project_inputs(project), "a: 1, 2, 3, 4, 5\nb: 1, 2, 3, 4, 5")
    inputs = inputs.changed(method="balanced", listeners=1)
    assert planned(inputs, 1).forecast.median_trials == 125
    assert experiment_of(inputs.changed(trials=60)).trials == 50
    with pytest.raises(UserError, match="Plan 25 trials or more"):
        experiment_of(inputs.changed(trials=24))


def test_a_change_between_the_studys_blocks_is_planned_with_their_own_sounds(project):
    add_stimuli(project)
    blocks = (
        Block("pre", sounds={"item": ("a",)}, repetitions=6),
        Block("training", BlockKind.TRAINING, repetitions=10),
        Block("post", sounds={"item": ("b",)}, repetitions=8),
    )
    set_up(project, blocks=blocks, method=LearnerMethod.BALANCED, pause_before=1.0, pause_after=0.0)
    inputs = project_inputs(project).changed(listeners=8, changes={"voice": -3.0}, item_weight_sd=0)
    assert [block.design.items for block in experiment_of(inputs).blocks] == [("a",), ("b",)]
    plan = planned(inputs, 6)
    assert plan.power["voice:block"] == 1
    assert plan.power["accent:block"] < 0.4
    assert "24 + 32 test trials each, about 14 minutes" in wording.headline(plan, plan.cues)  # 136 sounds of 4 s

    adopt(project, StudyPlan(inputs.changed(trials=40, method="bayes"), {}))
    listening = project.settings.listening
    assert [listening.for_block(block).repetitions for block in listening.blocks] == [0, 10, 0]


def test_the_command_plans_two_visits(table, command):
    scenario = table(f"accent,probability\nearly,{expit(-1)}\nlate,{expit(1)}\n")
    plan = json.loads(command("plan", scenario, *TINY, "--change", "Accent=1", "--json").out)
    assert plan["expected_weights"] == {"accent": 2, "accent:visit": 1}
    assert "6 trials on each of two visits" in plan["answer"]

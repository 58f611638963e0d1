import json

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from benchmarks.listeners import draw_listeners, run_study
from lingual_al.cues.design import Design
from lingual_al.cues.expectations import Population, expected_weights, term_names, with_weights
from lingual_al.cues.learner import Learner
from lingual_al.cues.planning import Experiment, Forecast, PlannedBlock
from lingual_al.cues.virtual_study import virtual_studies
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project.stimuli import Stimulus, write_stimuli
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.listening.planning import wording
from lingual_al.workflows.listening.planning.edits import with_factors, with_weight
from lingual_al.workflows.listening.planning.inputs import (
    papers_experiment,
    project_inputs,
    save_inputs,
    scenario_inputs,
    with_table,
)
from lingual_al.workflows.listening.planning.pilot import with_pilot
from lingual_al.workflows.listening.planning.plan import PlanAdvice, StudyPlan, make_plan, plan_stepwise

SQUARE = Design([{"accent": a, "voice": v} for a in ("early", "late") for v in ("breathy", "modal")])
SCENARIO = "accent;voice;probability\nearly;breathy;0,05\nearly;modal;0,05\nlate;breathy;0,95\nlate;modal;0,95\n"
QUICK = ("--listeners", 4, "--trials", 8, "--studies", 10)


def blocks(trials, cells=(range(4),)):
    return [PlannedBlock(SQUARE, cells, trials)]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def weights_of(inputs):
    design = inputs.scenario.design
    return dict(zip(term_names(design), expected_weights(design, inputs.scenario.probability), strict=True))


def add_stimuli(project, **listening):
    stimuli = [Stimulus(f"stimuli/{i}{n}.wav", i, dict(c)) for n, c in enumerate(SQUARE.conditions) for i in "ab"]
    write_stimuli(project.path, stimuli)
    settings = msgspec.structs.replace(project.settings.listening, **listening)
    project.save_settings(msgspec.structs.replace(project.settings, listening=settings))


def test_effects_are_the_weights_that_results_report():
    probability = with_weights(SQUARE, np.full(4, 0.5), {0: 2.0, 1: -1.0})
    np.testing.assert_allclose(probability, expit([-0.5, -1.5, 1.5, 0.5]))
    changed = with_weights(SQUARE, probability, {2: 0.7})
    np.testing.assert_allclose(expected_weights(SQUARE, changed), [2, -1, 0.7], atol=1e-6)


def test_a_typed_effect_reads_back_with_continua_and_missing_conditions():
    design = Design([{"step": s, "tone": t} for s in range(5) for t in "abc"][:-2])
    weights = expected_weights(design, with_weights(design, np.full(len(design), 0.5), {0: 3.0, 2: 1.0}))
    np.testing.assert_allclose(weights, [3, 0, 1, 0, 0], atol=0.02)


def test_the_planned_chance_is_that_of_fresh_studies():
    probability, runs = with_weights(SQUARE, np.full(4, 0.5), {0: 1.7}), 70
    experiment = Experiment(SQUARE, blocks(12), "balanced", 5)
    population = Population(probability, 0.5, np.full(2, 0.8), 0)
    outcomes = virtual_studies(experiment, population, [[run] for run in range(runs)])
    planned, found = Forecast.of(experiment, outcomes).power, []
    for seed in range(1000, 1000 + runs):
        learner = Learner(SQUARE, "balanced", seed)
        run_study(learner, draw_listeners(SQUARE, probability, 5, np.random.default_rng(seed)), seed, 12)
        found.append(learner.fit().population.weights[0].detected)
    assert planned[0, 0] < planned[-1, 0] == pytest.approx(np.mean(found), abs=0.17)
    assert planned[-1, 1:].max() < 0.1


@pytest.mark.parametrize(("cells", "needed"), [(1, 19), (4, 20)])
def test_listeners_needed_come_after_the_last_dip_and_fill_the_lists(cells, needed):
    class Fixed(Experiment):
        sizes = (4, 8, 16, 24)

    power = np.array([[0.5, 0.9, 0.1], [0.85, 0.95, 0.2], [0.75, 1, 0.3], [0.9, 1, 0.5]])
    forecast = Forecast(Fixed(SQUARE, blocks(8, [range(4)] * cells), "bayes", 24), 100, power, np.zeros((2, 8)), [8])
    assert [forecast.listeners_needed(term, 0.8) for term in range(3)] == [needed, 4, None]
    assert forecast.listeners_to_try(2, 0.8) == 50


def test_the_command_gives_the_same_chances_for_the_same_seed(tmp_path, command):
    scenario = written(tmp_path / "scenario.csv", SCENARIO)
    first, again = (json.loads(command("plan", scenario, *QUICK, "--seed", 3, "--json").out) for _ in range(2))
    assert first == again
    assert list(first["power"]) == ["accent", "voice", "accent:voice"]
    assert first["power"]["accent"] > 0.5 > first["power"]["voice"]
    assert first["listeners_needed"]["voice"] is None
    assert list(first["methods"]) == ["bayes", "balanced", "paper"]
    errors = first["methods"]["bayes"]
    assert errors["rmse_last_listener"][0] < errors["rmse_first_listener"][0] > errors["rmse_first_listener"][-1]


def test_the_command_plans_a_project_in_words_and_leaves_it_alone(project, tmp_path, command):
    add_stimuli(project)
    assert "no effects are expected yet" in command("plan", project.path).err
    effects = written(tmp_path / "effects.csv", "Term,Estimate\nAccent,6\n")
    result = command("plan", project.path, "--expected", effects, *QUICK)
    assert "listeners, 8 trials each, about 3 minutes a session." in result.out.splitlines()[0]
    assert not (project.path / "plan.csv").exists()


@pytest.mark.parametrize(
    "options", [("--listeners", 0), ("--listeners", 500, "--trials", 2000), ("--bias-sd", "nan"), ("--pilot",)]
)
def test_the_command_refuses_what_it_cannot_plan(tmp_path, command, options):
    result = command("plan", written(tmp_path / "scenario.csv", SCENARIO), *options)
    assert result.status != 0
    assert result.err.count("\n") == 1
    assert "Unexpected" not in result.err


def test_a_cue_between_participants_is_harder_to_detect(project):
    def chance(**listening):
        add_stimuli(project, **listening)
        inputs = with_weight(project_inputs(project), 0, "2,5")
        inputs = inputs.changed(listeners=4, trials=16, studies=10, bias_sd=2.5, weight_sd=0)
        return make_plan(inputs, Runner()).forecast

    within, between = chance(), chance(between=("accent",))
    assert between.experiment.blocks[0].cells == [[0, 1], [2, 3]]
    assert between.power[-1, 0] < within.power[-1, 0]


def test_minutes_count_every_sound_and_break(project):
    add_stimuli(project, practice_trials=10, break_every=50, pause_before=1.0, pause_after=0.0)
    inputs = project_inputs(project)
    forecast = Forecast(Experiment(SQUARE, blocks(128), "bayes", 8), 1, np.zeros(0), np.zeros(0), block_trials=[110])
    assert StudyPlan(inputs, {"bayes": forecast}).minutes == 2 + 120 * 4 / 60 + 2


def test_a_pilot_gives_the_effects_and_the_spread(project, tmp_path):
    rng = np.random.default_rng(0)
    people = draw_listeners(SQUARE, expit([-1, -1, 1, 1]), 20, rng, bias_sd=1.3, weight_sd=0.3)
    rows = [
        f"p{number},{condition['accent']},{condition['voice']},{int(rng.random() < person[index])}"
        for number, person in enumerate(people)
        for index, condition in [*enumerate(SQUARE.conditions)] * 15
    ]
    table = written(tmp_path / "pilot.csv", "\n".join(["participant,accent,voice,response", *rows]))
    blank = project_inputs(project)
    with pytest.raises(UserError, match="no pilot answers"):
        with_pilot(blank, project, Runner())
    import_responses(project, table)
    blank = project_inputs(project)
    for inputs in (with_table(blank, table, Runner()), with_pilot(blank, project, Runner())):
        assert weights_of(inputs) == pytest.approx({"accent": 2, "voice": 0, "accent:voice": 0}, abs=0.4)
        assert inputs.settings.bias_sd == pytest.approx(1.3, abs=0.4)
        assert max(inputs.weight_sd.values()) < 0.7
        assert not inputs.groups
        assert wording.caveat_note(inputs).startswith("Taken from 1,200 answers in 20 sessions.")


def test_expectations_made_before_the_stimuli_carry_over_to_them(project):
    typed = with_factors(project_inputs(project), "Accent: early, late\n\nvoice: modal, breathy")
    save_inputs(project, with_weight(typed, 0, "1.5").changed(use_stimuli=True))
    add_stimuli(project, levels={"accent": ("late", "early")})
    inputs = project_inputs(project)
    assert inputs.scenario.design.items == ("a", "b")
    assert weights_of(inputs)["accent"] == pytest.approx(-1.5, abs=1e-4)


def test_half_done_stimuli_do_not_block_a_plan(project):
    save_inputs(project, papers_experiment(project_inputs(project)))
    write_stimuli(project.path, [Stimulus("stimuli/a.wav", "a", {"accent": "early"}), Stimulus("stimuli/b.wav", "b")])
    inputs = project_inputs(project)
    assert len(inputs.scenario.design) == 16
    assert "b.wav has no level of accent" in wording.caveat_note(inputs)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("accent early late", "needs a name"),
        ("a: 1, 2\nA: 3, 4", "taken"),
        ("", "at least one factor"),
        ("\n".join(f"f{n}: a, b" for n in range(30)), "the limit is"),
    ],
)
def test_bad_factors_are_explained(project, text, cause):
    with pytest.raises(UserError, match=cause):
        with_factors(project_inputs(project), text)


def test_an_unknown_effect_is_refused_with_its_row(tmp_path):
    inputs = scenario_inputs(written(tmp_path / "scenario.csv", SCENARIO))
    with pytest.raises(UserError, match=r"row 3.*no term pitch"):
        with_table(inputs, written(tmp_path / "e.csv", "term,estimate\nvoice:accent,1\npitch,1"), Runner())


def test_the_answer_names_a_cue_that_is_out_of_reach(tmp_path):
    inputs = scenario_inputs(written(tmp_path / "scenario.csv", SCENARIO))
    inputs = with_weight(inputs, 1, "0.5").changed(listeners=8)
    experiment = Experiment(SQUARE, blocks(64), "bayes", 8)
    power = np.tile([1, 0.4, 0.05], (len(experiment.sizes), 1))
    plan = StudyPlan(inputs, {"bayes": Forecast(experiment, 300, power, np.full((2, 33), 0.2), [64])})
    assert plan.advice(plan.cues) == PlanAdvice({"accent": 2}, {"voice": 0.4}, plan.forecast.listeners_to_try(1, 0.8))
    assert wording.headline(plan, plan.cues).startswith("More than 8 listeners")
    assert "below 80% for voice (40%)" in wording.details(plan, plan.cues)
    assert wording.headline(plan, [2]).startswith("No effect is expected")


@pytest.mark.parametrize(
    ("listening", "own_trials", "fewest", "most"),
    [
        ({}, None, 17, 59),  # by the weights
        ({"target_rmse": 0.4, "min_trials": 9}, None, 9, 9),
        ({"target_rmse": 0.0}, None, 60, 60),
        ({}, 20, 20, 20),
    ],
)
def test_planned_sessions_end_as_the_study_is_set_up(project, listening, own_trials, fewest, most):
    settings = replace(project.settings.listening, max_trials=60, **listening)
    project.save_settings(replace(project.settings, listening=settings))
    inputs = with_weight(with_factors(project_inputs(project), "vot: 0, 10, 20, 30, 40\nf0: 1, 2, 3"), 0, "14")
    inputs = inputs.changed(listeners=3, studies=10, trials=own_trials)
    plan = next(plan_stepwise(inputs, Runner()))
    assert plan.weights.round(3).tolist() == [14, 0, 0]
    assert fewest <= plan.forecast.median_trials <= most
    assert f"{plan.forecast.median_trials} trials each" in wording.headline(plan, plan.cues)


def test_a_number_out_of_range_is_refused_with_its_limit(tmp_path, command):
    scenario = written(tmp_path / "scenario.csv", SCENARIO)
    assert "`studies` must be at least 10." in command("plan", scenario, "--studies", 5).err
    assert "`chance` must be at most 0.99." in command("plan", scenario, "--chance", 80).err

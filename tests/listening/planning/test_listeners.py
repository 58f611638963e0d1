"""Planning for groups, covariates and listeners' own weights."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import lingual_al as al
from lingual_al.cues import virtual_study as simulation
from lingual_al.cues.design import Design
from lingual_al.cues.expectations import Population, expected_effects
from lingual_al.cues.planning import Experiment, Forecast, PlannedBlock
from lingual_al.jobs import Runner
from lingual_al.workflows.listening.planning import wording
from lingual_al.workflows.listening.planning.edits import with_cue_sd, with_factors, with_weight
from lingual_al.workflows.listening.planning.inputs import project_inputs, save_inputs, with_table

SQUARE = Design([{"accent": a, "voice": v} for a in ("early", "late") for v in ("breathy", "modal")])
PLAIN = Population(np.full(4, 0.5), bias_sd=0.3, weight_sd=np.array([1.5, 0.0]), item_sd=0)
QUICK = ("--listeners", 4, "--trials", 8, "--studies", 10)


@pytest.fixture
def scenario(tmp_path):
    path = tmp_path / "scenario.csv"
    path.write_text("accent,probability\nearly,0.3\nlate,0.7\n", encoding="utf-8")
    return path


def forecast(experiment, population, studies):
    return Forecast.of(
        experiment, simulation.virtual_studies(experiment, population, [[run] for run in range(studies)])
    )


def test_a_difference_and_a_covariate_are_found_in_their_own_cues():
    population = replace(
        PLAIN,
        weight_sd=np.full(2, 0.5),
        group_difference=np.array([-3.0, 0]),
        covariate_effects={"age": np.array([0, 1.6])},
    )
    found = forecast(
        Experiment(SQUARE, [PlannedBlock(SQUARE, [range(4)], 24)], "balanced", 14, groups=2), population, 12
    )
    power = dict(zip(expected_effects(SQUARE, population), found.power[-1], strict=True))
    assert min(power["accent:group"], power["voice:age"]) > 0.8
    assert max(power["accent"], power["voice:group"], power["accent:age"]) < 0.2


def test_each_group_hears_every_list_and_starts_from_its_own_prior(monkeypatch):
    seated, run_sessions = [], simulation.run_sessions

    def watched(experiment, block, cell, scale, seats, points):
        seated.extend((seat.row, cell, seat.prior) for seat in seats)
        return run_sessions(experiment, block, cell, scale, seats, points)

    monkeypatch.setattr(simulation, "run_sessions", watched)
    experiment = Experiment(SQUARE, [PlannedBlock(SQUARE, [[0, 2], [1, 3]], 24)], "bayes", 8, groups=2)
    found = forecast(experiment, replace(PLAIN, group_difference=np.array([8.0, 0])), 1)
    assert all(size % 4 == 0 for size in replace(experiment, listeners=40).sizes)
    assert [cell for _, cell, _ in seated] == [0, 0, 1, 1] * 2
    accent = [(SQUARE.basis_to_weights @ prior["mean"])[1] for row, _, prior in seated if row == 1]
    assert np.sign(accent).tolist() == [-1, 1, -1, 1]
    assert found.own_weights[1].error is None  # each listener hears one voice


def test_own_weights_get_better_with_trials_and_worse_with_lapses():
    def precision(trials, lapse_rate=0.0):
        experiment = Experiment(SQUARE, [PlannedBlock(SQUARE, [range(4)], trials)], "balanced", 12)
        return forecast(experiment, replace(PLAIN, lapse_rate=lapse_rate), 3).own_weights

    (long, alike), (short, _), (careless, _) = precision(96), precision(8), precision(96, 0.5)
    # Each level has 48 answers near 0.5, so a weight's standard error is a little over √(2 · 4 / 48) = 0.41.
    assert long.error == pytest.approx(0.45, abs=0.12)
    assert long.error < min(short.error, careless.error)
    assert short.correlation < 0.9 < long.correlation
    assert alike.correlation is None


def test_a_steep_cue_has_a_wider_sd_unless_one_is_given(project):
    inputs = with_weight(with_factors(project_inputs(project), "vot: 0, 10, 20\nf0: 1, 2"), 0, "-24")
    save_inputs(project, with_weight(inputs, 1, "9"))
    assert project_inputs(project).weight_sd == pytest.approx({"vot": 8, "f0": 3}, abs=1e-3)
    assert inputs.weight_sd == pytest.approx({"vot": 8, "f0": 0.8})
    one_for_all = inputs.changed(weight_sd=0.5)
    assert with_cue_sd(one_for_all, 0, "2").weight_sd == {"vot": 2, "f0": 0.5}
    assert with_cue_sd(one_for_all, 0, " ").weight_sd == pytest.approx({"vot": 8, "f0": 0.5})
    assert "no pitch" in wording.caveat_note(inputs.changed(group_differences={"pitch": 1}))


def test_a_pilot_gives_the_difference_the_covariates_effect_and_each_cues_sd(project, tmp_path):
    rng = np.random.default_rng(0)
    rows = ["participant,group,age,accent,voice,response"]
    for number, group in enumerate(["L1", "L2"] * 20 + ["heritage"] * 3):
        age = rng.normal(40, 10)
        weights = [1 + 2 * (group == "L2") + rng.normal(0, 0.2), (age - 40) / 10 + rng.normal(0, 1.3)]
        probability = expit(SQUARE.regression.matrix[:, 1:3] @ weights)
        for index, condition in [*enumerate(SQUARE.conditions)] * 20:
            response = int(rng.random() < probability[index])
            rows.append(f"p{number},{group},{age:.0f},{condition['accent']},{condition['voice']},{response}")
    (pilot := tmp_path / "pilot.csv").write_text("\n".join(rows), encoding="utf-8")

    inputs = with_table(project_inputs(project), pilot, Runner(), ["Age"])
    assert inputs.groups == ("L1", "L2")
    difference = inputs.settings.group_differences["accent"]
    assert difference == pytest.approx(2, abs=0.6)  # three standard errors
    assert inputs.settings.covariate_effects["age"] == pytest.approx({"accent": 0, "voice": 1}, abs=0.4)
    assert inputs.weight_sd == pytest.approx({"accent": 0.2, "voice": 1.3}, abs=0.35)
    assert "two largest of its 3 groups" in wording.caveat_note(inputs)
    fit = al.weights(pilot, covariates=["age"]).fit
    assert difference == pytest.approx(fit.differences["L2", "L1"].weights[0].estimate, abs=0.01)
    assert inputs.weights == pytest.approx([weight.estimate for weight in fit.population.weights[:3]], abs=1e-3)


def test_the_command_plans_groups_and_covariates(scenario, command):
    options = ("--group-difference", "Accent=1,5", "--covariate-effect", "accent:age=-1", "--cue-sd", "accent=2")
    plan = json.loads(command("plan", scenario, *QUICK, *options, "--json").out)
    assert plan["expected_weights"] == {"accent": 1.6946, "accent:group": 1.5, "accent:age": -1}
    assert list(plan["power"]) == list(plan["listeners_needed"]) == list(plan["expected_weights"])
    assert (plan["groups"], plan["weight_sd"]) == (["A", "B"], {"accent": 2})
    assert "4 listeners in all (2 in each group)" in plan["answer"]
    assert 0 < plan["own_weights"]["accent"]["error"] < 2
    assert plan["methods"]["paper"]["own_weights"]["accent"]["correlation"] > 0


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--group-difference", "pitch=1", "no cue pitch"),
        ("--group-difference", "accent", "needs a cue and a number"),
        ("--cue-sd", "accent=-1", "cue_sd"),
        ("--covariate-effect", "accent:group=1", "cannot be a covariate"),
        ("--covariates", "age", "columns of a pilot"),
    ],
)
def test_the_command_explains_a_bad_comparison(scenario, command, option, value, cause):
    result = command("plan", scenario, option, value)
    assert result.status != 0
    assert cause in result.err

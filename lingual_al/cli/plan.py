"""The `plan` command."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lingual_al.api import planning
from lingual_al.cli.common import PATH, encoding_option, json_option, print_json, print_table
from lingual_al.cli.scale_option import scale_option
from lingual_al.cues.learner import METHODS
from lingual_al.parsing import read_number
from lingual_al.project.folder import names_project
from lingual_al.project.settings.plan import PlanSettings
from lingual_al.workflows.listening.planning import wording
from lingual_al.workflows.listening.planning.edits import UNNAMED_COVARIATE
from lingual_al.workflows.listening.planning.plan import FIRST_LISTENER, LAST_LISTENER, StudyPlan

_USUAL = PlanSettings()


def _by_cue_option(flag: str, name: str, metavar: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(flag, name, multiple=True, metavar=metavar, callback=_by_name, help=f"{meaning} Repeatable.")


def _by_name(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, float] | None:
    numbers = {}
    for text in texts:
        name, _, typed_number = text.rpartition("=")
        number = read_number(typed_number)
        if not name or number is None:
            raise click.BadParameter(f"“{text}” needs a cue and a number, such as accent=0.5.")
        if name in numbers:
            raise click.BadParameter(f"{name} is given twice.")
        numbers[name] = number
    return numbers or None


@click.command("plan")
@click.argument("source", type=PATH, required=False, metavar="[PROJECT|SCENARIO.csv]")
@click.option("--listeners", type=int, help=f"The most listeners, in all groups.  [default: {_USUAL.listeners}]")
@click.option("--trials", type=int, help="Trials for every listener.  [default: sessions end as the study is set up]")
@click.option("--method", type=click.Choice(METHODS), help="The method to plan for.  [default: the study's]")
@scale_option
@click.option("--expected", type=PATH, metavar="TABLE", help="Expected probabilities or effects, or pilot responses.")
@click.option("--pilot", is_flag=True, help="Expect what the project's pilots and participants have answered.")
@click.option("--paper", is_flag=True, help="Plan the paper's experiment: 16 identical agents, 64 trials each.")
@click.option("--bias-sd", type=float, help=f"How much listeners' biases differ.  [default: {_USUAL.bias_sd}]")
@click.option(
    "--weight-sd",
    type=float,
    help="How much their weights differ, in every cue.  [default: a third of the weight, and at least 0.8]",
)
@_by_cue_option("--cue-sd", "cue_sd", "CUE=SD", "How much their weights differ in one cue.")
@_by_cue_option(
    "--group-difference", "group_differences", "CUE=CHANGE", "Plan two groups, whose weights differ by this much."
)
@_by_cue_option(
    "--covariate-effect", "covariate_terms", "CUE[:NAME]=CHANGE", "The change in a weight for one SD of a covariate."
)
@_by_cue_option("--change", "changes", "CUE=CHANGE", "From the first test block to the last, or between two visits.")
@click.option("--change-sd", type=float, help=f"How much listeners' changes differ.  [default: {_USUAL.change_sd}]")
@click.option(
    "--scale-use-sd",
    type=float,
    help=f"How much their use of a scale does.  [default: {_USUAL.scale_use_sd}]",
)
@click.option("--covariates", default="", metavar="A,B", help="The pilot's covariates, such as age.")
@click.option("--item-sd", type=float, help=f"How much items' biases differ.  [default: {_USUAL.item_sd}]")
@click.option("--item-weight-sd", type=float, help=f"How much their weights do.  [default: {_USUAL.item_weight_sd}]")
@click.option("--lapse-rate", type=float, help=f"The share of blind guesses.  [default: {_USUAL.lapse_rate}]")
@click.option("--chance", type=float, help=f"The wanted chance of detecting a cue.  [default: {_USUAL.chance}]")
@click.option("--studies", type=int, help=f"How many virtual studies to run.  [default: {_USUAL.studies}]")
@click.option("--seed", default=0, show_default=True, help="The same seed gives the same result.")
@json_option
@encoding_option
def command(
    source: Path | None,
    expected: Path | None,
    pilot: bool,
    paper: bool,
    covariates: str,
    covariate_terms: dict[str, float] | None,
    seed: int,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the chance of detecting each cue, and how many listeners a study needs.

    SCENARIO is a table with a column for each factor and a `probability` column. Categories have one for each label,
    such as `probability_RQ`, and with --scale it may be the mean `rating`. A project's defaults are those of its Plan
    page. Standard deviations and changes are in log-odds. Nothing in the project is changed.
    """
    if [expected is not None, pilot, paper].count(True) > 1:
        raise click.UsageError("Give only one of --expected, --pilot and --paper.")
    if pilot and not (source and names_project(source)):
        raise click.UsageError("--pilot needs a project. For a table of responses, use --expected.")
    if source is None and not paper:
        raise click.UsageError("Give a project or a scenario table, or --paper.")
    if covariate_terms:
        settings["covariate_effects"] = _by_covariate(covariate_terms)
    names = [name for name in covariates.split(",") if name.strip()]
    plan = planning.plan(source, expected=expected, pilot=pilot, paper=paper, covariates=names, seed=seed, **settings)
    if as_json:
        print_json(_as_json(plan))
    else:
        _print_plan(plan)


def _by_covariate(terms: dict[str, float]) -> dict[str, dict[str, float]]:
    effects: dict[str, dict[str, float]] = {}
    for term, change in terms.items():
        cue, _, covariate = term.partition(":")
        covariate, bracket, label = covariate.partition("(")  # as in accent:age (RQ)
        cue = f"{cue} {bracket}{label}".strip()
        effects.setdefault(covariate.strip() or UNNAMED_COVARIATE, {})[cue] = change
    return effects


def _print_plan(plan: StudyPlan) -> None:
    click.echo(wording.headline(plan, plan.cues))
    click.echo(wording.details(plan, plan.cues))
    click.echo(wording.own_probabilities(plan))
    click.echo(wording.basis_of(plan))
    caveat = wording.caveat_note(plan.inputs)
    if caveat:
        click.echo(caveat)
    for table in (wording.power_table(plan), wording.own_weights_table(plan)):
        click.echo()
        print_table(table.header, table.rows)
        click.echo(f"\n{table.note}")


def _as_json(plan: StudyPlan) -> dict[str, Any]:
    methods = {}
    for method, forecast in plan.forecasts.items():
        methods[method] = {
            "studies": forecast.studies,
            "listeners": forecast.experiment.sizes,
            "power": dict(zip(plan.terms, forecast.power.T.tolist(), strict=True)),
            "median_trials": forecast.median_trials,
            "trials": forecast.experiment.trial_points,
            "rmse_first_listener": forecast.error[FIRST_LISTENER].tolist(),
            "rmse_last_listener": forecast.error[LAST_LISTENER].tolist(),
            "own_weights": {cue: asdict(precision) for cue, precision in plan.own_weights(method).items()},
        }
    return {
        "power": plan.power,
        "listeners_needed": {name: plan.listeners_needed(term) for term, name in enumerate(plan.terms)},
        "expected_weights": dict(zip(plan.terms, plan.weights.round(4).tolist(), strict=True)),
        "groups": list(plan.inputs.groups),
        "weight_sd": {cue: round(sd, 4) for cue, sd in plan.inputs.weight_sd.items()},
        "own_weights": methods[plan.inputs.method]["own_weights"],
        "minutes": plan.minutes,
        "answer": f"{wording.headline(plan, plan.cues)} {wording.details(plan, plan.cues)}",
        "methods": methods,
    }

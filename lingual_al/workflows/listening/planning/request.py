"""Planning in one call, for the `plan` command and for scripts."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path

from lingual_al.cues.scale import TWO_CHOICES, Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import column_name
from lingual_al.project.folder import Project, names_project
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import PlanSettings
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.planning.inputs import (
    papers_experiment,
    project_inputs,
    scenario_inputs,
    with_table,
)
from lingual_al.workflows.listening.planning.pilot import with_pilot
from lingual_al.workflows.listening.planning.plan import StudyPlan, make_plan


class ExpectedFrom(StrEnum):
    """The sources of expectations that are not a table."""

    PILOT = "pilot"  # the project's pilots and participants so far
    PAPER = "paper"  # the paper's experiment


def plan_study(
    source: Path | None,
    runner: Runner,
    *,
    expected: Path | ExpectedFrom | None = None,
    covariates: Sequence[str] = (),
    scale: Scale | None = None,
    seed: int = 0,
    **settings: object,
) -> StudyPlan:
    """Plan the study of a project or of a scenario table. Nothing in a project is changed.

    `expected` replaces the source's own expectations; a path is a table of probabilities, effects or responses.
    Only the paper's experiment needs no source. `settings` are fields of PlanSettings, and None leaves one as it is.
    `covariates` are the listeners' columns whose effects are taken from a pilot, in place of the project's.
    `scale` replaces the answers that the source has.
    """
    if covariates and expected in (None, ExpectedFrom.PAPER):
        raise UserError("Covariates are columns of a pilot. Expect a pilot, or give the covariates' effects instead.")
    if source is not None and names_project(source):
        inputs = _from_project(source, expected, covariates, scale, runner)
    elif expected is ExpectedFrom.PILOT:
        raise UserError("Only a project has a pilot. Give a project, or expect a table of responses.")
    elif source is not None:
        inputs = scenario_inputs(source, scale)
    else:
        inputs = Inputs(PlanSettings(), ListeningSettings().with_scale(scale or TWO_CHOICES), None)

    if expected is ExpectedFrom.PAPER:
        inputs = papers_experiment(inputs)
    elif isinstance(expected, Path):
        inputs = with_table(inputs, expected, runner, covariates)
    given = {name: value for name, value in settings.items() if value is not None}
    inputs = _with_given(inputs, given)
    is_projects_own = expected is None and source is not None and names_project(source)
    if is_projects_own and not inputs.expects_effects:
        cause = inputs.caveat or "no effects are expected yet."
        raise UserError(f"{source}: {cause} Type them under Plan, or use --expected or --pilot.")
    return make_plan(inputs, runner, seed)


def _with_given(inputs: Inputs, given: Mapping[str, object]) -> Inputs:
    """Each given setting replaces the source's. Only a cue's own SD leaves those of the other cues as they are."""
    spellings = {column_name(cue): cue for cue in inputs.cues}

    def on_cues(values: dict[str, float]) -> dict[str, float]:
        for name in values:
            if column_name(name) not in spellings:
                raise UserError(f"The design has no cue {name}. It has {', '.join(inputs.cues)}.")
        return {spellings[column_name(name)]: value for name, value in values.items()}

    settings = inputs.changed(**given).settings
    changes = dict(given)
    other_cues = {} if "weight_sd" in given else inputs.settings.cue_sd
    changes["cue_sd"] = other_cues | (on_cues(settings.cue_sd) if "cue_sd" in given else {})
    if "method" in given and settings.method not in inputs.methods:
        raise UserError("The paper's method is for two choices. Plan with bayes or balanced.")
    for name in ("group_differences", "changes"):
        if name in given:
            changes[name] = on_cues(getattr(settings, name))
    if "covariate_effects" in given:
        effects = settings.covariate_effects
        changes["covariate_effects"] = {column_name(name): on_cues(by_cue) for name, by_cue in effects.items()}
    return inputs.changed(**changes)


def _from_project(
    path: Path, expected: Path | ExpectedFrom | None, covariates: Sequence[str], scale: Scale | None, runner: Runner
) -> Inputs:
    with Project.open(path, write=False) as project:
        inputs = project_inputs(project, scale)
        if expected is ExpectedFrom.PILOT and inputs.scale != project.settings.listening.scale:
            raise UserError("The pilot was answered on the project's own scale. Plan from it without another.")
        if expected is ExpectedFrom.PILOT:
            inputs = with_pilot(inputs, project, runner, covariates)
    return inputs

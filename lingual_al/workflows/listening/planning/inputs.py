"""Where the planner's inputs are kept and found: the project, a table or the paper."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import msgspec

from lingual_al.audio.reading import Source, probe
from lingual_al.cues.expectations import fitted_terms, weight_labels, with_weights
from lingual_al.cues.link import LOGISTIC
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import INTERCEPT
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.formats.outputs import output_file
from lingual_al.formats.tables import Row, Table, read_table, write_table
from lingual_al.jobs import Runner
from lingual_al.locations import bundled
from lingual_al.parsing import column_name, name_key
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import MAX_WEIGHT, PlanSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.exchange.responses.sources import holds_responses, load_responses
from lingual_al.workflows.listening.planning.assumptions import (
    USUAL_SOUND_S,
    Inputs,
    in_project_order,
)
from lingual_al.workflows.listening.planning.pilot import with_pilot_table
from lingual_al.workflows.listening.planning.scenario import (
    OtherAnswers,
    Scenario,
    is_scenario,
    needed_columns,
    read_scenario,
    value_columns,
    without_effects,
)
from lingual_al.workflows.listening.results.occasions import BLOCK, VISIT
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli
from lingual_al.workflows.listening.stimuli.study import make_study

EXPECTED = "plan.csv"
_SAVED_DECIMALS = 12  # of a probability; those at the ends of a steep continuum are tiny
_SOUNDS_TO_TIME = 25  # opening every file of a large study would be slow


def blank_inputs(project: Project, scale: Scale | None = None) -> Inputs:
    """The project's settings, with no design yet. A `scale` replaces the study's."""
    listening = project.settings.listening
    return Inputs(project.settings.plan, listening.with_scale(scale) if scale else listening, None)


def scenario_inputs(path: Path, scale: Scale | None = None) -> Inputs:
    """A scenario table, with the default settings."""
    scenario = read_scenario(path, scale)
    return Inputs(PlanSettings(), ListeningSettings().with_scale(scenario.scale), scenario)


def project_inputs(project: Project, scale: Scale | None = None) -> Inputs:
    """The inputs as they were last saved. At first they expect the reference scenario, or no effects at all."""
    inputs = _with_stimuli(blank_inputs(project, scale), project)
    saved, caveat = _saved_scenario(project, inputs)
    inputs = replace(inputs, caveat=caveat or inputs.caveat)
    study = inputs.study
    if saved is None:
        expected = without_effects(study.design, inputs.link) if study else None
        return replace(inputs.changed(use_stimuli=True), expected=expected)
    if study is None or not inputs.settings.use_stimuli:
        return replace(inputs, expected=in_project_order(inputs.listening, saved))
    try:
        return replace(inputs, expected=saved.on(study.design))
    except UserError as error:
        caveat = UserError(f"The saved expectations do not fit. {error}")
        return replace(inputs, expected=without_effects(study.design, inputs.link), caveat=caveat)


def _with_stimuli(inputs: Inputs, project: Project) -> Inputs:
    stimuli = project_stimuli(project)
    tests = [stimulus for stimulus in stimuli if stimulus.role == "test"]
    if not tests:
        return inputs
    try:
        study = make_study(inputs.listening, stimuli)
        return replace(inputs, study=study, sound_seconds=_mean_seconds(project, tests))
    except UserError as error:  # planning often goes on while the stimuli are half done
        return replace(inputs, caveat=UserError(f"The stimuli cannot be used yet. {error}"))


def _mean_seconds(project: Project, tests: Sequence[Stimulus]) -> float:
    stride = len(tests) // _SOUNDS_TO_TIME + 1
    paths = [project.path / stimulus.file for stimulus in tests[::stride]]
    durations = [probe(Source(path)).duration for path in paths if path.is_file()]
    return fmean(durations) if durations else USUAL_SOUND_S


def _saved_scenario(project: Project, inputs: Inputs) -> tuple[Scenario | None, UserError | None]:
    """If it was made for answers that the study no longer has, only its design is kept, and the error says so."""
    paths = [project.path / name for name in (EXPECTED, inputs.listening.reference_scenario)]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        return None, None
    with reading_own(project.path, path):
        try:
            return read_scenario(path, inputs.scale, inputs.listening.renamed_labels).with_link(inputs.link), None
        except OtherAnswers as error:
            caveat = UserError(f"The expectations in {path.name} are for other answers than the study now has.")
            return without_effects(error.design, inputs.link), caveat


def has_saved_effects(project: Project, inputs: Inputs) -> bool:
    """Whether new expectations would replace any, including saved ones that could not be read or do not fit."""
    if not (project.path / EXPECTED).exists():
        return False
    return inputs.expects_effects or inputs.expected is None or inputs.caveat is not None


def save_inputs(project: Project, inputs: Inputs, *, confirmed: bool = False) -> None:
    """Write the expected probabilities to plan.csv, and the rest to project.toml.

    A plan.csv that the user wrote or edited raises FileInTheWay, unless they have `confirmed` that it may go.
    """
    scenario = inputs.scenario
    if inputs.scale.is_ordered:  # saved as for two choices, so that the weights outlast a change of the scale
        scenario = scenario.with_link(LOGISTIC)
    by_label = scenario.probability.reshape(len(scenario.design), -1).round(_SAVED_DECIMALS).tolist()
    rows = [[*levels.values(), *values] for levels, values in zip(scenario.design.conditions, by_label, strict=True)]
    with output_file(project.path / EXPECTED, confirmed=confirmed) as draft:
        write_table(draft, [*scenario.design.factors, *value_columns(inputs.scale)], rows)
    save_settings(project, inputs)


def save_settings(project: Project, inputs: Inputs) -> None:
    """Write the [plan] section of project.toml, and leave the saved probabilities as they are."""
    project.save_settings(msgspec.structs.replace(project.settings, plan=inputs.settings))


def papers_experiment(inputs: Inputs) -> Inputs:
    """Plan sixteen identical agents, with 64 trials each, in the 16 conditions of the synthetic sample's scenario."""
    if not inputs.scale.is_two_choice:
        raise UserError("The paper's experiment has two choices, and this study has other answers.")
    scenario = read_scenario(bundled("sample_projects") / "rhetorical_questions" / "scenario.csv", inputs.scale)
    inputs = inputs.of_one_group().changed(
        bias_sd=0, weight_sd=0, lapse_rate=0, method=LearnerMethod.PAPER, listeners=16, trials=64
    )
    return inputs.with_own_design(scenario)


def with_table(inputs: Inputs, path: Path, runner: Runner, covariates: Sequence[str] = ()) -> Inputs:
    """Take the expectations from a table of probabilities, of effects, or of a pilot's responses.

    A pilot's `covariates` are by default the study's, as far as the table has them.
    """
    files = load_responses([path], runner)
    columns = {name for source in files.tables for name in source.table.columns}
    is_pilot = any(holds_responses(source, "response") for source in files.tables)
    expects = is_scenario(columns, inputs.scale)
    if is_pilot and ("participant" in columns or not (expects or "estimate" in columns)):
        return with_pilot_table(inputs, files, runner, covariates)
    if covariates:
        raise UserError(f"{path}: only a table of responses has covariates.")
    if expects:
        return inputs.with_scenario(read_scenario(path, inputs.scale, inputs.listening.renamed_labels))
    if "term" in columns:
        return _with_effects(inputs, read_table(path, required=["term", "estimate"]))
    needed = needed_columns(inputs.scale)[0]
    raise UserError(f"{path}: the table needs a column named {needed}, term (with estimate) or response.")


def _with_effects(inputs: Inputs, table: Table) -> Inputs:
    """Terms that the table leaves out have no effect."""
    design = inputs.scenario.design
    names = [term_name(design, term) for term in fitted_terms(design, inputs.scale)]
    terms = {_term_key(name): term for term, name in enumerate(names)}
    labels = weight_labels(inputs.scale)
    weights: dict[int, float] = {}
    for row in table.rows:
        if name_key(row.get("scope", "population")) != "population":  # the export also has groups and listeners
            continue
        key = _term_key(row.text("term"))
        # An export gives a covariate's effect over its range, which does not say how much that is for one SD.
        if row["term"] == INTERCEPT or key.intersection(inputs.listening.covariates):
            continue
        term = terms.get(key)
        if term is None and any(name.partition("[")[0] in (BLOCK, VISIT) for name in key):
            continue  # an export's changes between blocks
        if term is None:
            raise row.error(f"the design has no term {row['term']}. It has {', '.join(names[:12])}.")
        term = term * len(labels) + _label_place(row, labels)
        if term in weights:
            raise row.error(f"{row['term']} is listed twice. Keep one.")
        weights[term] = row.number("estimate")
        if abs(weights[term]) > MAX_WEIGHT:
            raise row.error(f"an effect is in log-odds, from -{MAX_WEIGHT:g} to {MAX_WEIGHT:g}.")
    return inputs.expecting(
        with_weights(design, without_effects(design, inputs.link).probability, weights, inputs.link)
    )


def _label_place(row: Row, labels: Sequence[str]) -> int:
    """Which of the labels that have weights a row of effects is for."""
    keys = [name_key(label) for label in labels]
    label = name_key(row.get("label", ""))
    if len(labels) > 1 and label not in keys:
        raise row.error(f"a column named label must say whose effect this is: {' or '.join(labels)}.")
    return keys.index(label) if len(labels) > 1 else 0


def _term_key(name: str) -> frozenset[str]:
    """An interaction is the same in any order of its factors."""
    return frozenset(column_name(factor) for factor in name.split(":"))

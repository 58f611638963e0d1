"""Where the planner's inputs are kept and found: the project, a table, a pilot or the paper."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np

from lingual_al.audio.reading import Source, probe
from lingual_al.cues.design import Design
from lingual_al.cues.expectations import Population, cue_names, population_like, term_names, with_weights
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.results import INTERCEPT
from lingual_al.errors import UserError
from lingual_al.formats.outputs import output_file
from lingual_al.formats.tables import Table, read_table, write_table
from lingual_al.jobs import Runner
from lingual_al.locations import bundled
from lingual_al.parsing import column_name, name_key
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.sessions import Answer, Session, read_answers, read_sessions
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import MAX_LAPSE_RATE, MAX_SD, MAX_WEIGHT, PlanSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.exchange.responses.building import Responses
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.sources import ResponseFiles, holds_responses, load_responses
from lingual_al.workflows.exchange.responses.understanding import understand
from lingual_al.workflows.listening.participants.counting import counted_sessions
from lingual_al.workflows.listening.planning.assumptions import (
    SAVED_DECIMALS,
    USUAL_SOUND_S,
    Inputs,
    PilotSize,
    in_project_order,
)
from lingual_al.workflows.listening.planning.scenario import Scenario, read_scenario, without_effects
from lingual_al.workflows.listening.results.analysis import as_columns
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli
from lingual_al.workflows.listening.stimuli.study import check_covariates, design_of, make_study

EXPECTED = "plan.csv"
_SOUNDS_TO_TIME = 25  # opening every file of a large study would be slow


def blank_inputs(project: Project) -> Inputs:
    """The project's settings, with no design yet."""
    return Inputs(project.settings.plan, project.settings.listening, None)


def scenario_inputs(path: Path) -> Inputs:
    """A scenario table, with the default settings."""
    return Inputs(PlanSettings(), ListeningSettings(), read_scenario(path))


def project_inputs(project: Project) -> Inputs:
    """The inputs as they were last saved. At first they expect the reference scenario, or no effects at all."""
    inputs = _with_stimuli(blank_inputs(project), project)
    saved = _saved_scenario(project)
    study = inputs.study
    if saved is None:
        expected = without_effects(study.design) if study else None
        return replace(inputs.changed(use_stimuli=True), expected=expected)
    if study is None or not inputs.settings.use_stimuli:
        return replace(inputs, expected=in_project_order(inputs.listening, saved))
    try:
        return replace(inputs, expected=saved.on(study.design))
    except UserError as error:
        caveat = UserError(f"The saved expectations do not fit. {error}")
        return replace(inputs, expected=without_effects(study.design), caveat=caveat)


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


def _saved_scenario(project: Project) -> Scenario | None:
    for name in (EXPECTED, project.settings.listening.reference_scenario):
        path = project.path / name
        if path.is_file():
            with reading_own(project.path, path):
                return read_scenario(path)
    return None


def has_saved_effects(project: Project, inputs: Inputs) -> bool:
    """Whether new expectations would replace any, including saved ones that could not be read or do not fit."""
    if not (project.path / EXPECTED).exists():
        return False
    return inputs.expects_effects or inputs.expected is None or inputs.caveat is not None


def save_inputs(project: Project, inputs: Inputs, *, confirmed: bool = False) -> None:
    """Write the expected probabilities to plan.csv, and the rest to project.toml.

    A plan.csv that the user wrote or edited raises FileInTheWay, unless they have `confirmed` that it may go.
    """
    design = inputs.scenario.design
    rows = []
    for condition, probability in zip(design.conditions, inputs.scenario.probability, strict=True):
        rows.append([*condition.values(), round(float(probability), SAVED_DECIMALS)])
    with output_file(project.path / EXPECTED, confirmed=confirmed) as draft:
        write_table(draft, [*design.factors, "probability"], rows)
    save_settings(project, inputs)


def save_settings(project: Project, inputs: Inputs) -> None:
    """Write the [plan] section of project.toml, and leave the saved probabilities as they are."""
    project.save_settings(msgspec.structs.replace(project.settings, plan=inputs.settings))


def papers_experiment(inputs: Inputs) -> Inputs:
    """Plan sixteen identical agents, with 64 trials each, in the 16 conditions of the synthetic sample's scenario."""
    scenario = read_scenario(bundled("sample_projects") / "rhetorical_questions" / "scenario.csv")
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
    if is_pilot and ("participant" in columns or not columns & {"probability", "estimate"}):
        names = tuple(name for name in inputs.listening.covariates if name in columns)
        pilot = _read_pilot(inputs, files, Reading(covariates=tuple(covariates) or names))
        answers = list(chain.from_iterable(pilot.answers.values()))
        settings = ListeningSettings(labels=pilot.labels, covariates=names)
        return _with_answers(inputs, settings, pilot.sessions, answers, runner, covariates)
    if covariates:
        raise UserError(f"{path}: only a table of responses has covariates.")
    if "probability" in columns:
        return inputs.with_scenario(read_scenario(path))
    if "term" in columns:
        return _with_effects(inputs, read_table(path, required=["term", "estimate"]))
    raise UserError(f"{path}: the table needs a column named probability, term (with estimate) or response.")


def _read_pilot(inputs: Inputs, files: ResponseFiles, reading: Reading) -> Responses:
    levels = {}
    if study := inputs.planned_study:
        levels = {factor: list(map(str, order)) for factor, order in study.design.levels.items()}
    so_far = StudySoFar(inputs.listening.scale, inputs.listening.renamed_labels, levels=levels)
    understanding = understand(files, reading, so_far)
    if understanding.draft.questions:
        question = understanding.draft.questions[0]
        raise UserError(
            f"{question.place}: {question.text} To settle that, import it into a project, and plan from its pilot."
        )
    return understanding.responses()


def _with_effects(inputs: Inputs, table: Table) -> Inputs:
    """Terms that the table leaves out have no effect."""
    design = inputs.scenario.design
    names = term_names(design)
    terms = {_term_key(name): term for term, name in enumerate(names)}
    weights: dict[int, float] = {}
    for row in table.rows:
        if name_key(row.get("scope", "population")) != "population":  # the export also has groups and listeners
            continue
        key = _term_key(row.text("term"))
        # An export gives a covariate's effect over its range, which does not say how much that is for one SD.
        if row["term"] == INTERCEPT or key.intersection(inputs.listening.covariates):
            continue
        term = terms.get(key)
        if term is None:
            raise row.error(f"the design has no term {row['term']}. It has {', '.join(names[:12])}.")
        if term in weights:
            raise row.error(f"{row['term']} is listed twice. Keep one.")
        weights[term] = row.number("estimate")
        if abs(weights[term]) > MAX_WEIGHT:
            raise row.error(f"an effect is in log-odds, from -{MAX_WEIGHT:g} to {MAX_WEIGHT:g}.")
    return inputs.expecting(with_weights(design, without_effects(design).probability, weights))


def _term_key(name: str) -> frozenset[str]:
    """An interaction is the same in any order of its factors."""
    return frozenset(column_name(factor) for factor in name.split(":"))


def with_pilot(inputs: Inputs, project: Project, runner: Runner, covariates: Sequence[str] = ()) -> Inputs:
    """Take the expectations from the project's pilots and participants so far. `covariates` replace the study's."""
    pilots = [session for session in read_sessions(project) if session.kind == "pilot" and not session.excluded]
    sessions = pilots + counted_sessions(project)
    by_session = read_answers(project, [session.id for session in sessions])
    answers = list(chain.from_iterable(by_session.values()))
    return _with_answers(inputs, inputs.listening, sessions, answers, runner, covariates)


def _with_answers(
    inputs: Inputs,
    settings: ListeningSettings,
    sessions: Sequence[Session],
    answers: Sequence[Answer],
    runner: Runner,
    covariates: Sequence[str],
) -> Inputs:
    """Expect a population like the one that gave these answers. `settings` says which label is modelled.

    Its covariates count if the listeners differ in them. Any `covariates` that were asked for must.
    """
    answers = [answer for answer in answers if answer.counts]
    if not answers:
        raise UserError("There are no pilot answers yet. Run a pilot under Run, or load a table of responses.")
    design = _pilot_design(inputs, answers)
    asked_for = tuple(dict.fromkeys(map(column_name, covariates)))
    settings = msgspec.structs.replace(settings, covariates=asked_for or settings.covariates)
    check_covariates(settings.covariates, design.factors)
    columns = as_columns(design, settings, sessions, answers)
    population, groups = runner.call(population_like, design, columns)
    found = {term.partition("[")[0] for term in population.covariate_effects}  # such as hand[left]
    for name in asked_for:
        if name not in found:
            raise UserError(f"The pilot's listeners do not differ in {name}, so it cannot be a covariate.")

    inputs = inputs.with_scenario(Scenario(design, population.probability))
    inputs = _with_listeners_like(inputs, population, cue_names(design), groups)
    size = PilotSize(
        answers=len(answers),
        sessions=len({answer.session for answer in answers}),
        groups=len(set(filter(None, columns.groups.values()))),
    )
    return replace(inputs, caveat=size)


def _with_listeners_like(inputs: Inputs, population: Population, cues: Sequence[str], groups: Sequence[str]) -> Inputs:
    """Take over the population's SDs and comparisons. The pilot's `cues` may be more than the plan's."""

    def by_cue(values: np.ndarray) -> dict[str, float]:
        rounded = np.clip(values, -MAX_WEIGHT, MAX_WEIGHT).round(2).tolist()
        return {cue: value for cue, value in zip(cues, rounded, strict=True) if cue in inputs.cues}

    inputs = inputs.of_one_group().changed(
        bias_sd=_as_setting(population.bias_sd),
        cue_sd=by_cue(population.weight_sd),
        item_sd=_as_setting(population.item_sd or inputs.settings.item_sd),
        item_weight_sd=_as_setting(population.item_weight_sd or inputs.settings.item_weight_sd),
        lapse_rate=min(round(population.lapse_rate, 2), MAX_LAPSE_RATE),
        covariate_effects={name: by_cue(effects) for name, effects in population.covariate_effects.items()},
    )
    if population.group_difference is None:
        return inputs
    return inputs.changed(group_names=groups, group_differences=by_cue(population.group_difference))


def _pilot_design(inputs: Inputs, answers: Sequence[Answer]) -> Design:
    one_per_stimulus = {(answer.item, tuple(answer.levels.items())): answer for answer in answers}
    tests = [Stimulus("An answer", answer.item, answer.levels) for answer in one_per_stimulus.values()]
    study = inputs.planned_study
    if study and set(study.design.factors) == set(answers[0].levels):
        tests += study.with_role("test")  # the fit then fills in the conditions that no pilot heard
    return design_of(inputs.listening, tests)


def _as_setting(standard_deviation: float) -> float:
    return min(round(float(standard_deviation), 2), MAX_SD)

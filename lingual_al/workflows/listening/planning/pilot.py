"""Expectations taken from a pilot's answers."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.expectations import GROUP, cue_names, labelled, term_names, weight_labels
from lingual_al.cues.joint import fit_study
from lingual_al.cues.link import Link
from lingual_al.cues.results import INTERCEPT, StudyFit, Variation, Weight
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import column_name
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Answer, Session, read_answers, read_sessions
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import MAX_LAPSE_RATE, MAX_SD, MAX_WEIGHT
from lingual_al.project.stimuli import Stimulus
from lingual_al.words import listed
from lingual_al.workflows.exchange.responses.building import Responses
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.sources import ResponseFiles
from lingual_al.workflows.exchange.responses.understanding import understand
from lingual_al.workflows.listening.participants.counting import counted_sessions
from lingual_al.workflows.listening.planning.assumptions import (
    Inputs,
    PilotSize,
)
from lingual_al.workflows.listening.planning.scenario import Scenario
from lingual_al.workflows.listening.results.analysis import as_columns
from lingual_al.workflows.listening.results.occasions import conditions_by_block, find_occasions
from lingual_al.workflows.listening.stimuli.study import check_covariates, design_of

_FEWEST_IN_A_GROUP = 2


def with_pilot(inputs: Inputs, project: Project, runner: Runner, covariates: Sequence[str] = ()) -> Inputs:
    """Take the expectations from the project's pilots and participants so far. `covariates` replace the study's."""
    pilots = [session for session in read_sessions(project) if session.kind == "pilot" and not session.excluded]
    sessions = pilots + counted_sessions(project)
    by_session = read_answers(project, [session.id for session in sessions])
    answers = list(chain.from_iterable(by_session.values()))
    return _with_answers(inputs, inputs.listening, sessions, answers, runner, covariates)


def with_pilot_table(inputs: Inputs, files: ResponseFiles, runner: Runner, covariates: Sequence[str]) -> Inputs:
    """Take them from a table of responses. Its `covariates` are by default the study's, as far as it has them."""
    columns = {name for source in files.tables for name in source.table.columns}
    names = tuple(name for name in inputs.listening.covariates if name in columns)
    scale = inputs.scale
    ends = (str(scale.lowest), str(scale.highest)) if scale.is_ordered else ()
    reading = Reading(covariates=tuple(covariates) or names, scale=ends, reference=scale.reference or None)
    pilot = _read_pilot(inputs, files, reading)
    if not scale.has_categories and not pilot.scale.has_categories and pilot.scale.size == scale.size:
        scale = pilot.scale  # its labels may be other words, or 1 and 0
    elif not scale.has_categories or not set(pilot.scale.labels) <= set(scale.labels):
        raise UserError(
            f"The pilot has the answers {listed(pilot.scale.labels)}, which are not the study's. "
            "Choose its kind of answer and its labels under Set up first."
        )
    answers = list(chain.from_iterable(pilot.answers.values()))
    settings = ListeningSettings(covariates=names).with_scale(scale)
    return _with_answers(inputs, settings, pilot.sessions, answers, runner, covariates)


def _read_pilot(inputs: Inputs, files: ResponseFiles, reading: Reading) -> Responses:
    levels = {}
    if study := inputs.planned_study:
        levels = {factor: list(map(str, order)) for factor, order in study.design.levels.items()}
    so_far = StudySoFar(inputs.scale, inputs.listening.renamed_labels, levels=levels)
    understanding = understand(files, reading, so_far)
    if understanding.draft.questions:
        question = understanding.draft.questions[0]
        raise UserError(
            f"{question.place}: {question.text} To settle that, import it into a project, and plan from its pilot."
        )
    return understanding.responses()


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
    occasions = find_occasions(design, settings, sessions, answers)
    fitted_design, _ = occasions.extend(design, conditions_by_block(design, answers))
    columns = as_columns(fitted_design, settings, sessions, occasions.place(sessions, answers))
    if GROUP in design.factors:  # the design's own terms hold the difference
        columns = dataclasses.replace(columns, groups={})
    fit = runner.call(fit_study, fitted_design, columns)
    for name in asked_for:
        if name not in {term.covariate for term in fit.structure.covariates}:
            raise UserError(f"The pilot's listeners do not differ in {name}, so it cannot be a covariate.")

    inputs = inputs.with_scenario(_typical_listener(design, fit, inputs.scale))
    inputs = _with_comparisons(
        _with_spreads(inputs.of_one_group(), fit, fitted_design.occasions), fit, Counter(columns.groups.values())
    )
    size = PilotSize(
        answers=len(answers),
        sessions=len({answer.session for answer in answers}),
        groups=len(set(filter(None, columns.groups.values()))),
    )
    return dataclasses.replace(inputs, caveat=size)


def _typical_listener(design: Design, fit: StudyFit, scale: Scale) -> Scenario:
    """From the weights and not the fit's curves, as SDs and lapses only hold beside what they were fitted with."""
    weights = _by_name(fit.population.weights)
    summaries = [fit.population.by_label[label] if label else fit.population for label in weight_labels(scale)]
    coefficients = [summary.intercept.estimate if summary.intercept else 0.0 for summary in summaries]
    coefficients += [weights.get(name, 0.0) for name in term_names(design, scale)]
    by_column = np.reshape(coefficients, (-1, len(summaries)))
    log_odds = design.regression.matrix[:, : len(by_column)] @ by_column
    thresholds = np.array([threshold.estimate for threshold in fit.thresholds])
    middle = np.median(thresholds) if len(thresholds) else 0.0  # the intercept holds this already
    link = Link(scale, tuple(np.clip(thresholds - middle, -MAX_WEIGHT, MAX_WEIGHT).round(3).tolist()))
    return Scenario(design, link.mean(log_odds), link)


def _with_spreads(inputs: Inputs, fit: StudyFit, occasions: Sequence[str]) -> Inputs:
    """An SD that the pilot cannot show, such as that between its one listener, stays as it was."""
    settings = inputs.settings
    listeners = {labelled(each.term, each.label): each.sd.estimate for each in fit.between_listeners}
    changes = [each for each in fit.between_listeners if each.term.split(":")[-1].partition("[")[0] in occasions]

    def typical(variations: Sequence[Variation], *, of_bias: bool, otherwise: float) -> float:
        sd = [each.sd.estimate for each in variations if (each.term == INTERCEPT) == of_bias]
        return min(round(float(np.sqrt(np.mean(np.square(sd)))), 2), MAX_SD) if sd else otherwise

    return inputs.changed(
        bias_sd=typical(fit.between_listeners, of_bias=True, otherwise=settings.bias_sd),
        cue_sd={cue: _as_effect(listeners[cue]) for cue in inputs.cues if cue in listeners},
        item_sd=typical(fit.between_items, of_bias=True, otherwise=settings.item_sd),
        item_weight_sd=typical(fit.between_items, of_bias=False, otherwise=settings.item_weight_sd),
        change_sd=typical(changes, of_bias=False, otherwise=settings.change_sd),
        lapse_rate=min(round(fit.lapse_rate, 2), MAX_LAPSE_RATE),
    )


def _with_comparisons(inputs: Inputs, fit: StudyFit, group_sizes: Counter[str | None]) -> Inputs:
    """The covariates' effects, the change from the first test to the last, and that between the two largest groups."""
    design, scale = inputs.scenario.design, inputs.scale

    def by_cue(weights: Sequence[Weight], changed_by: str = "", times: float = 1.0) -> dict[str, float]:
        found = _by_name(weights)
        names = zip(inputs.cues, cue_names(design, scale, changed_by), strict=True)
        return {cue: _as_effect(found[name] * times) for cue, name in names if name in found}

    # A covariate's weight is the change over its whole range.
    covariates = fit.structure.covariates
    effects = {term.name: by_cue(fit.population.weights, term.name, term.codes.std(ddof=1)) for term in covariates}
    inputs = inputs.changed(covariate_effects=effects)
    if fit.population.changes:
        first, *_, last = fit.population.occasions
        inputs = inputs.changed(changes=by_cue(fit.population.changes[last, first].weights))
    usable = [group for group in fit.groups if group_sizes[group] >= _FEWEST_IN_A_GROUP]
    if len(usable) < 2:
        return inputs
    earlier, later = sorted(sorted(usable, key=lambda group: -group_sizes[group])[:2])
    differences = by_cue(fit.differences[later, earlier].weights)
    return inputs.changed(group_names=(earlier, later), group_differences=differences)


def _by_name(weights: Sequence[Weight]) -> dict[str, float]:
    return {labelled(weight.term, weight.label): weight.estimate for weight in weights}


def _as_effect(log_odds: float) -> float:
    return round(float(np.clip(log_odds, -MAX_WEIGHT, MAX_WEIGHT)), 2)


def _pilot_design(inputs: Inputs, answers: Sequence[Answer]) -> Design:
    one_per_stimulus = {(answer.item, tuple(answer.levels.items())): answer for answer in answers}
    tests = [Stimulus("An answer", answer.item, answer.levels) for answer in one_per_stimulus.values()]
    study = inputs.planned_study
    if study and set(study.design.factors) == set(answers[0].levels):
        tests += study.with_role("test")  # the fit then fills in the conditions that no pilot heard
    return design_of(inputs.listening, tests)

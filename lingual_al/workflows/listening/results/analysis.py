"""The joint fit of a project's counted answers, of its virtual agents', or of a response table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from lingual_al.cues.answers import Answers
from lingual_al.cues.design import Design
from lingual_al.cues.joint import fit_study
from lingual_al.cues.reaction_times import ReactionTimes, reaction_times
from lingual_al.cues.results import StudyFit, Summary
from lingual_al.cues.scale import Labels, Response, Scale
from lingual_al.errors import UserError
from lingual_al.formats.text import AmbiguousEncoding
from lingual_al.jobs import Runner
from lingual_al.parsing import as_known, column_name
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.session_plans import read_plan
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.words import listed
from lingual_al.workflows.exchange.responses import Responses
from lingual_al.workflows.listening.participants.counting import counted_sessions, included_agents
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.results.occasions import conditions_by_block, find_occasions
from lingual_al.workflows.listening.stimuli.study import analysis_design, check_covariates, design_of


@dataclass(frozen=True, eq=False)
class Analysis:
    """A joint fit, with what went into it."""

    design: Design  # of the cues, and of the blocks and visits if there are several
    scale: Scale
    sessions: list[Session]  # those with answers in the fit, oldest first
    lengths: dict[str, int]  # how many answers each of them has in the fit, by its id
    fit: StudyFit  # its listeners are named by participant
    items: int  # how many were answered
    reference: np.ndarray | None  # each condition's true or expected probability, to compare with
    reaction_times: ReactionTimes | None  # from the sound's onset; None if no answer was timed
    units: dict[str, str]  # of numeric cues and covariates, where the researcher has named them

    @property
    def labels(self) -> Labels:
        return self.scale.labels

    @cached_property
    def listeners(self) -> list[Session]:
        """Each listener once, as their first session."""
        return first_visits(self.sessions)


class _LatestFit:
    """Fitting may take many seconds, and the page, the export and the report ask for the same answers in turn."""

    def __init__(self) -> None:
        self._kept: tuple[object, StudyFit] | None = None

    def fit(self, design: Design, answers: Answers, runner: Runner, *, lapses: bool) -> StudyFit:
        inputs, kept = (design.to_dict(), design.occasions, answers, lapses), self._kept
        if kept is None or kept[0] != inputs:
            runner.report("Fitting the cue weights", 0, 1)
            kept = self._kept = inputs, runner.call(fit_study, design, answers, lapses=lapses)
        return kept[1]


_LATEST_FITS: WeakKeyDictionary[Project, _LatestFit] = WeakKeyDictionary()  # for as long as a project is open


class Scope(StrEnum):
    """Whom a summary describes. The values are written to the column `scope` of exported tables."""

    POPULATION = "population"
    GROUP = "group"
    DIFFERENCE = "difference"
    LISTENER = "listener"


@dataclass(frozen=True, eq=False)
class ScopedSummary:
    """One part of a joint fit."""

    scope: Scope
    names: tuple[str, ...]  # none for the population, two groups for a difference, and otherwise one
    summary: Summary


def analyse_project(
    project: Project,
    runner: Runner,
    *,
    lapses: bool | None = None,
    factors: Sequence[str] = (),
    covariates: Sequence[str] = (),
    reference: str | None = None,
) -> Analysis | None:
    """Fit the sessions that count, or return None if they have no answers yet.

    With `factors`, answers are pooled over all the others. The other arguments override the project's settings.
    """
    settings = project.settings.listening
    if lapses is not None:
        settings = replace(settings, lapses=lapses)
    if reference:
        settings = replace(settings, reference_label=_known_reference(project.path, reference, settings.scale))
    counted = counted_sessions(project)
    if covariates:
        settings = replace(settings, covariates=_known_covariates(project.path, covariates, counted))
    answers = _counted_answers(sessions.read_answers(project, [session.id for session in counted]))
    if not answers:
        return None
    if factors:
        answers = _with_factors_only(project, answers, [column_name(factor) for factor in factors])
    design = analysis_design(project, [answer.levels for answer in answers], [answer.item for answer in answers])
    latest = _LATEST_FITS.setdefault(project, _LatestFit())
    return _analyse(design, settings, counted, answers, runner, reference=reference_for(project, design), latest=latest)


def analyse_agents(project: Project, like: Session, runner: Runner) -> Analysis | None:
    """Fit the virtual agents that answered the same scenario as this one."""
    plan = read_plan(project, like.id)
    scale = plan.settings.scale
    alike = []
    for agent in included_agents(project, like.labels):
        agent_plan = read_plan(project, agent.id)
        if (agent_plan.design, agent_plan.truth, agent_plan.settings.scale) == (plan.design, plan.truth, scale):
            alike.append(agent)
    answers = _counted_answers(sessions.read_answers(project, [agent.id for agent in alike]))
    if not answers:
        return None
    settings = replace(plan.settings, covariates=(), lapses=project.settings.listening.lapses)
    return _analyse(Design.from_dict(plan.design), settings, alike, answers, runner, reference=np.array(plan.truth))


def analyse_table(
    path: Path, responses: Responses, runner: Runner, *, lapses: bool | None = None, covariates: Sequence[str] = ()
) -> Analysis:
    """Fit the responses that were read from the table at `path`."""
    settings = ListeningSettings(covariates=_known_covariates(path, covariates, responses.sessions))
    settings = responses.order.applied_to(settings.with_scale(responses.scale))
    if lapses is not None:
        settings = replace(settings, lapses=lapses)
    answers = _counted_answers(responses.answers)
    # Answers in one condition share one dict of levels, so its identity is a quick key.
    distinct = {(answer.item, id(answer.levels)): answer for answer in answers}
    stimuli = [Stimulus("", answer.item, answer.levels) for answer in distinct.values()]
    try:
        return _analyse(design_of(settings, stimuli), settings, responses.sessions, answers, runner)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def scopes(analysis: Analysis) -> list[ScopedSummary]:
    """Everyone first, then each group, difference of groups and listener."""
    fit = analysis.fit
    parts = [ScopedSummary(Scope.POPULATION, (), fit.population)]
    parts += [ScopedSummary(Scope.GROUP, (group,), summary) for group, summary in fit.groups.items()]
    parts += [ScopedSummary(Scope.DIFFERENCE, pair, summary) for pair, summary in fit.differences.items()]
    parts += [ScopedSummary(Scope.LISTENER, (listener,), summary) for listener, summary in fit.listeners.items()]
    return parts


def reference_for(project: Project, design: Design) -> np.ndarray | None:
    """The reference scenario's probabilities, if the project has one that covers the design."""
    settings = project.settings.listening
    name = settings.reference_scenario
    if not name:
        return None
    try:
        with reading_own(project.path, project.path / name):
            return read_scenario(project.path / name, settings.scale, settings.renamed_labels).probability_for(design)
    except AmbiguousEncoding:
        raise
    except UserError:  # only a comparison is lost, and the panel says so; results must stay within reach
        return None


def as_columns(
    design: Design, settings: ListeningSettings, listeners: Sequence[Session], answers: Sequence[Answer]
) -> Answers:
    """Stored answers that count, from the sessions of `listeners`, in the form that the fit takes."""
    _check_labels(settings, listeners)
    names = {session.id: session.participant for session in listeners}
    labels = {session.id: session.labels for session in listeners}
    firsts = first_visits(listeners)

    @cache
    def response(session_labels: Labels, label: str) -> Response:
        return present_response(settings, session_labels, label)

    return Answers(
        listener=[names[answer.session] for answer in answers],
        condition=[design.index(answer.levels) for answer in answers],
        response=[response(labels[answer.session], answer.label or "") for answer in answers],
        item=[answer.item or None for answer in answers],
        groups={session.participant: session.fields.get("group") for session in firsts},
        covariates={
            name: {session.participant: session.fields.get(name) for session in firsts} for name in settings.covariates
        },
        scale=settings.scale,
    )


def present_response(settings: ListeningSettings, session_labels: Labels, label: str) -> Response:
    """What a stored answer means on the study's scale, though two labels were swapped since it was given."""
    scale = settings.scale
    if scale.has_categories:
        return scale.response_of(label)
    modelled = settings.modelled_in(session_labels)
    if scale.is_two_choice:
        return label == modelled
    rating = scale.response_of(label)
    return rating if modelled == session_labels[0] else scale.lowest + scale.highest - rating


def is_same_kind(own: Scale, study: Scale) -> bool:
    """Whether answers on a pilot's or an agent's own scale can be read on the study's."""
    if own.has_categories or study.has_categories:
        return set(own.labels) == set(study.labels)
    return (own.kind, own.lowest, own.highest) == (study.kind, study.lowest, study.highest)


def first_visits(sessions: Iterable[Session]) -> list[Session]:
    """Each participant's first of these sessions."""
    firsts: dict[str, Session] = {}
    for session in sessions:
        firsts.setdefault(session.participant, session)
    return list(firsts.values())


def _known_covariates(source: Path, typed: Sequence[str], listeners: Sequence[Session]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(column_name, typed)))
    for name in names:
        if not any(session.fields.get(name) for session in listeners):
            raise UserError(f"{source}: no listener has a value of {name}, so it cannot be a covariate.")
    return names


def _known_reference(source: Path, typed: str, scale: Scale) -> str:
    if not scale.has_categories:
        raise UserError(f"{source}: --reference is for studies with three labels or more.")
    label = as_known(typed, scale.labels)
    if label not in scale.labels:
        raise UserError(f"{source}: the reference “{typed}” is none of the labels {listed(scale.labels)}.")
    return label


def _check_labels(settings: ListeningSettings, listeners: Sequence[Session]) -> None:
    # Only pilots and agents leave the labels free, so participants' can have been changed only by hand.
    used = {label for session in listeners if session.counts for label in session.labels}
    lost = used - set(settings.labels)
    if lost:
        raise UserError(
            f"project.toml: some answers are “{min(lost)}”, but the labels are now {listed(settings.labels)}. "
            "Put the old label back, and rename it under Set up, so that they follow."
        )


def _counted_answers(by_session: Mapping[str, Sequence[Answer]]) -> list[Answer]:
    return [answer for answers in by_session.values() for answer in answers if answer.counts]


def _with_factors_only(project: Project, answers: Sequence[Answer], factors: Sequence[str]) -> list[Answer]:
    known = answers[0].levels
    for factor in factors:
        if factor not in known:
            raise UserError(f"{project.path}: there is no factor {factor}, only {', '.join(known)}.")
    return [replace(answer, levels={factor: answer.levels[factor] for factor in factors}) for answer in answers]


def _analyse(
    cues: Design,
    settings: ListeningSettings,
    listeners: Sequence[Session],
    answers: Sequence[Answer],
    runner: Runner,
    *,
    reference: np.ndarray | None = None,
    latest: _LatestFit | None = None,
) -> Analysis:
    """Every joint fit of stored or imported answers is made here."""
    check_covariates(settings.covariates, cues.factors)
    occasions = find_occasions(cues, settings, listeners, answers)
    design, origins = occasions.extend(cues, conditions_by_block(cues, answers))
    answers = occasions.place(listeners, answers)
    columns = as_columns(design, settings, listeners, answers)
    fit = (latest or _LatestFit()).fit(design, columns, runner, lapses=settings.lapses)
    lengths = Counter(answer.session for answer in answers)
    return Analysis(
        design=design,
        scale=settings.scale,
        sessions=[session for session in listeners if session.id in lengths],
        lengths=lengths,
        fit=fit,
        items=len({answer.item for answer in answers if answer.item}),
        reference=None if reference is None else reference[origins],
        reaction_times=_reaction_times(design, answers, columns),
        units=settings.units,
    )


def _reaction_times(design: Design, answers: Sequence[Answer], columns: Answers) -> ReactionTimes | None:
    seconds = np.array([answer.rt_onset or 0.0 for answer in answers])
    timed = seconds > 0
    if not timed.any():
        return None
    listener, condition = np.array(columns.listener), np.array(columns.condition)
    return reaction_times(listener[timed], condition[timed], seconds[timed], len(design))

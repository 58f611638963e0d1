"""What there is to show of everyone, a group, a difference of groups or one session."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from lingual_al.cues.curves import Curves, replay, rmse
from lingual_al.cues.design import Design
from lingual_al.cues.learner import Learner
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.results import Z95, Summary
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import read_plan
from lingual_al.project.sessions import Session
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.workflows.listening.participants.counting import SessionStatus, session_rows
from lingual_al.workflows.listening.results.analysis import (
    Analysis,
    analyse_agents,
    analyse_project,
    is_same_kind,
    reference_for,
)
from lingual_al.workflows.listening.results.numbers import ReportedNumber, study_numbers, summary_numbers
from lingual_al.workflows.listening.results.occasions import BLOCK, Occasions, free_name
from lingual_al.workflows.listening.results.session_blocks import ReplayedBlock, joined_summary
from lingual_al.workflows.listening.sessions.replay import fresh_learner, told_trials


class SubjectKind(StrEnum):
    EVERYONE = "everyone"
    GROUP = "group"
    DIFFERENCE = "difference"
    SESSION = "session"
    AGENTS = "agents"  # the virtual agents that answered one scenario


@dataclass(frozen=True)
class Subject:
    """Whose results to show."""

    kind: SubjectKind
    names: tuple[str, ...] = ()  # of the group, the two groups, the participant or the agents' scenario
    session_id: str = ""  # of the session, or of the latest of the agents
    status: SessionStatus = SessionStatus.COUNTED  # of the session
    visit: int = 0  # of the session, if anyone has come back


@dataclass(frozen=True, eq=False)
class Results:
    """A project's joint fit, if anyone who counts has answered, and everyone whose results can be shown."""

    analysis: Analysis | None
    subjects: list[Subject]


@dataclass(frozen=True)
class ProbabilityErrors:
    """Root mean square errors of the conditions' estimated probabilities, or as shares of a scale's length."""

    expected: float  # by the model itself; NaN for the paper's method
    to_answers: float
    to_reference: float | None  # or, for virtual agents, to the truth
    unusable_reference: str  # the project's reference scenario, if it is missing or lacks some conditions


@dataclass(frozen=True, eq=False)
class _Estimates:
    design: Design
    scale: Scale
    summary: Summary
    errors: ProbabilityErrors | None  # None for a difference of groups, and before a session's first answer
    units: dict[str, str]  # of numeric cues and covariates, as the project names them now


@dataclass(frozen=True, eq=False)
class PooledReadout(_Estimates):
    """The estimates for several listeners together."""

    subject: Subject
    sessions: list[Session]
    analysis: Analysis

    @property
    def listeners(self) -> list[str]:
        return list(dict.fromkeys(session.participant for session in self.sessions))

    @property
    def numbers(self) -> list[ReportedNumber]:
        numbers = summary_numbers(self.summary, self.units)
        if self.subject.kind in (SubjectKind.EVERYONE, SubjectKind.AGENTS):
            numbers += study_numbers(self.analysis.fit)
        return numbers


@dataclass(frozen=True, eq=False)
class SessionReadout(_Estimates):
    """The estimates for one session. Its errors, method, target and progress are those of its latest test block."""

    session: Session
    answers: int  # in all its test blocks
    method: LearnerMethod
    target_rmse: float  # 0 if the session did not aim at one
    weights_progress: float | None  # towards 1, if the session is going on until its weights are known
    curves: dict[str, Curves]  # by test block; the Follower's own, which grow at its next readout
    analysis: Analysis | None  # the joint fit, if this session is part of it
    from_joint_fit: bool  # whether the summary is the joint fit's, and not the session's running one

    @property
    def block(self) -> str:
        """The latest test block."""
        return list(self.curves)[-1]

    @property
    def numbers(self) -> list[ReportedNumber]:
        return summary_numbers(self.summary, self.units)


Readout = PooledReadout | SessionReadout


def load_results(project: Project, runner: Runner) -> Results:
    """The subjects are everyone, the groups, the virtual agents together, and then each session that has answers."""
    analysis = analyse_project(project, runner)
    subjects = pooled_subjects(analysis) if analysis else []
    rows = [row for row in session_rows(project) if row.conduct.answered]

    latest_agents = {row.session.fields["scenario"]: row.session for row in rows if row.status is SessionStatus.AGENT}
    for scenario, agent in latest_agents.items():
        subjects.append(Subject(SubjectKind.AGENTS, (scenario,), agent.id))

    counted_first = sorted(rows, key=lambda row: not row.counts)
    has_visits = any(row.session.visit > 1 for row in rows)
    for row in counted_first:
        session = row.session
        visit = session.visit if has_visits else 0
        subjects.append(Subject(SubjectKind.SESSION, (session.participant,), session.id, row.status, visit))
    return Results(analysis, subjects)


def pooled_subjects(analysis: Analysis) -> list[Subject]:
    """Everyone, each group and each difference of groups."""
    subjects = [Subject(SubjectKind.EVERYONE)]
    subjects += [Subject(SubjectKind.GROUP, (group,)) for group in analysis.fit.groups]
    subjects += [Subject(SubjectKind.DIFFERENCE, pair) for pair in analysis.fit.differences]
    return subjects


def read_out(project: Project, analysis: Analysis | None, subject: Subject, runner: Runner) -> Readout:
    """The estimates for one of the subjects that `load_results` listed with this analysis."""
    if subject.kind is SubjectKind.SESSION:
        return Follower(project, subject.session_id).read_out(analysis)
    if subject.kind is SubjectKind.AGENTS:
        analysis = analyse_agents(project, _existing_session(project, subject.session_id), runner)
    if analysis is None:
        raise UserError("There are no answers to show.")
    return pooled_readout(project, analysis, subject)


def pooled_readout(project: Project, analysis: Analysis, subject: Subject) -> PooledReadout:
    """The part of a joint fit that describes a subject other than a single session."""
    included = analysis.sessions
    if subject.kind in (SubjectKind.GROUP, SubjectKind.DIFFERENCE):
        included = [session for session in included if session.fields.get("group") in subject.names]
    summary = _pooled_summary(analysis, subject)
    errors = None
    if subject.kind is not SubjectKind.DIFFERENCE:
        standard_errors = (summary.estimate.upper - summary.estimate.lower) / (2 * Z95)
        expected = float(np.sqrt(np.mean(standard_errors**2)))
        errors = _probability_errors(project, summary, expected, analysis.reference)
    units = project.settings.listening.units
    return PooledReadout(
        analysis.design, analysis.scale, summary, errors, units, subject=subject, sessions=included, analysis=analysis
    )


class Follower:
    """Replays a stored session, and keeps up with it at the cost of its new answers only."""

    def __init__(self, project: Project, session_id: str) -> None:
        self.session_id = session_id
        self._project = project
        self._session = _existing_session(project, session_id)
        self._plan = read_plan(project, session_id)
        self._blocks: dict[str, ReplayedBlock] = {}
        self._designs: dict[tuple[str, ...], Design] = {}  # by the blocks that they span

    def read_out(self, analysis: Analysis | None = None) -> SessionReadout:
        """With an analysis that includes this listener, its final estimates replace the session's running ones."""
        blocks = self._catch_up()
        session, latest = self._session, blocks[-1]
        learner = latest.learner
        design, scale = learner.design, learner.scale
        summary = learner.summary()
        errors = None
        if summary.answers.any():
            errors = _probability_errors(self._project, summary, learner.expected_rmse, latest.curves.reference)
        if len(blocks) > 1:
            design = self._design_of(blocks)
            summary = joined_summary(blocks, [*(block.learner.summary() for block in blocks[:-1]), summary])
        answers = int(summary.answers.sum())

        if analysis and session.id not in analysis.lengths:
            analysis = None
        settings = self._plan.settings_of(latest.name)
        from_joint_fit = False
        if analysis and any(block.learner.method != LearnerMethod.PAPER for block in blocks):
            design, scale = analysis.design, analysis.scale
            summary = analysis.fit.listeners[session.participant]
            from_joint_fit = True

        had_target = settings.method == LearnerMethod.BAYES and session.kind != "imported"
        awaits_weights = had_target and settings.target_rmse is None and not session.ended
        return SessionReadout(
            design,
            scale,
            summary,
            errors,
            self._project.settings.listening.units,
            session=session,
            answers=answers,
            method=settings.method,
            target_rmse=(settings.target_rmse or 0) if had_target else 0,
            weights_progress=learner.weights_progress if awaits_weights else None,
            curves={block.name: block.curves for block in blocks},
            analysis=analysis,
            from_joint_fit=from_joint_fit,
        )

    def _catch_up(self) -> list[ReplayedBlock]:
        """The test blocks that have begun, or else the first."""
        self._session = sessions.read_session(self._project, self._session.id) or self._session
        answers = sessions.answers_of(self._project, self._session.id)
        names = list(dict.fromkeys(answer.block for answer in answers if answer.role == "test"))
        if not names:
            names = [next((planned.name for planned in self._plan.blocks if planned.items), MAIN_BLOCK)]
        for name in names:
            if name not in self._blocks:
                learner = fresh_learner(self._session, self._plan, name)
                self._blocks[name] = ReplayedBlock(name, learner, Curves(self._reference(learner)))
            block = self._blocks[name]
            trials = told_trials(block.learner, answers, name)
            replay(block.learner, trials[block.learner.trials :], curves=block.curves)
        return [self._blocks[name] for name in names]

    def _design_of(self, blocks: list[ReplayedBlock]) -> Design:
        played = {block.name: block.learner.conditions.tolist() for block in blocks}
        if tuple(played) not in self._designs:
            cues = Design.from_dict(self._plan.design)
            factors = {BLOCK: free_name(BLOCK, cues, self._plan.settings)}
            occasions = Occasions(factors, [(name, self._session.visit) for name in played])
            self._designs[tuple(played)], _ = occasions.extend(cues, played)
        return self._designs[tuple(played)]

    def _reference(self, learner: Learner) -> np.ndarray | None:
        """The project's reference describes its present labels, which may have changed places since the session."""
        if self._plan.truth:
            return np.array(self._plan.truth)
        settings, own = self._project.settings.listening, learner.scale
        reference = reference_for(self._project, learner.design)
        if reference is None or not is_same_kind(own, settings.scale):
            return None
        if own.has_categories:
            return reference[:, [settings.labels.index(label) for label in own.labels]]
        return reference if settings.modelled_in(own.labels) == own.labels[0] else 1 - reference


def _existing_session(project: Project, session_id: str) -> Session:
    session = sessions.read_session(project, session_id)
    if session is None:
        raise UserError("That session has been erased.")
    return session


def _pooled_summary(analysis: Analysis, subject: Subject) -> Summary:
    if subject.kind is SubjectKind.GROUP:
        return analysis.fit.groups[subject.names[0]]
    if subject.kind is SubjectKind.DIFFERENCE:
        first, second = subject.names
        return analysis.fit.differences[first, second]
    return analysis.fit.population


def _probability_errors(
    project: Project, summary: Summary, expected: float, reference: np.ndarray | None
) -> ProbabilityErrors:
    probability = summary.estimate.probability
    to_answers = rmse(probability, summary.standardised)
    if reference is None:
        return ProbabilityErrors(expected, to_answers, None, project.settings.listening.reference_scenario)
    return ProbabilityErrors(expected, to_answers, rmse(probability, reference), unusable_reference="")

"""Starting and resuming sessions, for people and for virtual agents."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from lingual_al.audio.playback import Player
from lingual_al.cues.design import Design
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.priors import starting_prior
from lingual_al.cues.stored import StartingPrior
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import as_known, tidy_name
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.session_plans import SessionPlan, as_stored, read_plan
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.project.stimuli import TABLE, Stimulus, read_stimuli
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.results.analysis import as_columns
from lingual_al.workflows.listening.sessions.replay import heard_conditions, latin_row
from lingual_al.workflows.listening.sessions.seating import field_values, next_numbered_id
from lingual_al.workflows.listening.sessions.trials import SessionTrials
from lingual_al.workflows.listening.stimuli.study import Study, check_ready, load_study, make_study


class Unfinished(UserError):
    """The id has a session that can be resumed."""

    def __init__(self, session: Session) -> None:
        super().__init__(f"{session.participant} already has a session, which is not finished.")
        self.session = session


def start(
    project: Project,
    player: Player,
    participant: str,
    fields: Mapping[str, str],
    runner: Runner,
    *,
    pilot: bool = False,
) -> SessionTrials:
    """Store a person's new session. A used id is refused, with Unfinished if its session can be resumed."""
    participant = tidy_name(participant)
    _check_unused(project, participant)
    study = load_study(project)
    check_ready(project, study)
    device = player.open()

    known = sessions.read_sessions(project)
    counted = counting.counted_sessions(project)
    fields = {field: as_known(value, field_values(known, field)) for field, value in fields.items()}
    # Each group is counterbalanced on its own, and the place of someone who was excluded is filled again.
    if pilot:
        peers = [session for session in known if session.kind == "pilot"]
    else:
        peers = [session for session in counted if session.kind == "person"]
    taken = {peer.number for peer in peers if peer.fields.get("group") == fields.get("group")}
    number = study.settings.booth.next_slot(taken)

    session = Session(
        participant=participant,
        kind="pilot" if pilot else "person",
        fields=fields | study.between_levels(number),
        labels=study.settings.labels,
        number=number,
        device=device.name,
        driver=device.driver,
        latency=player.latency,
    )
    session = replace(session, left_label=_left_label(study, session))
    return _begin(project, study, session, counted, runner)


def start_agent(project: Project, table: Path, runner: Runner) -> SessionTrials:
    """Store a virtual agent's session, on the scenario's own conditions. It learns only from agents like it."""
    with reading_own(project.path, table):
        scenario = read_scenario(table)
    settings = replace(project.settings.listening, between=(), practice_trials=0, break_every=0)
    stimuli = []
    for condition in scenario.design.conditions:
        stimuli.append(Stimulus("", levels={factor: str(level) for factor, level in condition.items()}))
    study = make_study(settings, stimuli)
    truth = [float(probability) for probability in scenario.probability_for(study.design)]
    agents = counting.included_agents(project, settings.labels)
    earlier = [agent for agent in agents if read_plan(project, agent.id).truth == truth]
    session = Session(
        participant=next_numbered_id(project, "Agent "),
        kind="agent",
        fields={"scenario": table.name},
        labels=settings.labels,
        number=len(earlier),
        left_label=settings.labels[0],
    )
    return _begin(project, study, session, earlier, runner, truth)


def resume(project: Project, player: Player, session_id: str) -> SessionTrials:
    """Go on under the design and settings that the session began with, whatever the project's are now."""
    session = sessions.read_session(project, session_id)
    if session is None or not session.resumable:
        raise UserError("That session is over, and cannot be resumed.")
    plan = read_plan(project, session_id)
    study = _planned_study(project, plan)
    _check_sounds_are_listed(study, session)
    check_ready(project, study)
    player.open()
    return SessionTrials(project, study, session, plan)


def _begin(
    project: Project,
    study: Study,
    session: Session,
    earlier: Sequence[Session],
    runner: Runner,
    truth: list[float] | None = None,
) -> SessionTrials:
    session = replace(session, seed=secrets.randbits(31))
    prior = _prior_from(project, study, earlier, session.fields.get("group") or None, runner)
    plan = as_stored(SessionPlan(study.design.to_dict(), study.settings, {MAIN_BLOCK: prior} if prior else {}, truth))
    trials = SessionTrials(project, study, session, plan)
    runner.report("", 0, 0)  # the last chance to cancel without using up the id
    sessions.add_session(project, session, plan)
    return trials


def _prior_from(
    project: Project, study: Study, earlier: Sequence[Session], group: str | None, runner: Runner
) -> StartingPrior | None:
    """What the earlier sessions say of a new listener in this group, if the study's method uses that."""
    settings = study.settings
    if settings.method != LearnerMethod.BAYES or not settings.use_earlier_listeners or not earlier:
        return None
    answers = as_columns(study.design, settings, earlier, _answers_in(project, study.design, earlier))
    return runner.call(starting_prior, study.design, answers, group)


def _answers_in(project: Project, design: Design, earlier: Sequence[Session]) -> list[Answer]:
    """The earlier answers in this design's conditions. One to an item that has since gone still tells of the cues."""
    conditions = _condition_keys(design)
    items = set(design.items)
    usable = []
    for answers in sessions.read_answers(project, [session.id for session in earlier]).values():
        for answer in answers:
            if answer.counts and frozenset(answer.levels.items()) in conditions:
                usable.append(answer if answer.item in items else replace(answer, item=""))
    return usable


def _planned_study(project: Project, plan: SessionPlan) -> Study:
    """The plan's design and settings, with those of today's stimuli that have a place in them."""
    design = Design.from_dict(plan.design)
    conditions = _condition_keys(design)
    stimuli = [
        stimulus
        for stimulus in read_stimuli(project.path)
        if stimulus.role != "test" or frozenset(stimulus.levels.items()) in conditions
    ]
    return Study(plan.settings, stimuli, design)


def _condition_keys(design: Design) -> set[frozenset[tuple[str, object]]]:
    return {frozenset(condition.items()) for condition in design.conditions}


def _check_sounds_are_listed(study: Study, session: Session) -> None:
    design = study.design
    listed = {(design.index(stimulus.levels), stimulus.item) for stimulus in study.with_role("test")}
    for condition in heard_conditions(design, study.settings, session):
        if any((condition, item) not in listed for item in design.items_of(condition)):
            raise UserError(
                f"{TABLE}: sounds for {design.name(condition)} have gone since {session.participant}'s session began. "
                "Put them back to resume it; its answers are kept either way."
            )


def _check_unused(project: Project, participant: str) -> None:
    if not participant:
        raise UserError("Type the participant's id first.")
    if sessions.is_erased(project, participant):
        raise UserError(f"The id {participant} belonged to someone who was erased. Choose another.")
    earlier = counting.sessions_of(project, [participant])
    if not earlier:
        return
    latest = earlier[-1]
    if latest.resumable:
        raise Unfinished(latest)
    raise UserError(f"{latest.participant} has already taken part, and those answers stay. Choose another id.")


def _left_label(study: Study, session: Session) -> str:
    """Sides alternate, shifting after each round of an even Latin square so that no list keeps one side."""
    first, second = session.labels
    if not study.settings.counterbalance_sides:
        return first
    row = latin_row(study.design, study.settings, session.number)
    lists = len(heard_conditions(study.design, study.settings, session))
    shift = row // lists if lists % 2 == 0 else 0
    return first if (row + shift) % 2 == 0 else second

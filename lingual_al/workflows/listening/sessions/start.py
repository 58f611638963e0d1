"""Starting and resuming sessions, for people and for virtual agents."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from lingual_al.audio.playback import Player
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import as_known, tidy_name
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.session_plans import Truth, read_plan
from lingual_al.project.sessions import Session
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.sessions import visits
from lingual_al.workflows.listening.sessions.loopback import with_loopback
from lingual_al.workflows.listening.sessions.plans import make_plan, planned_study
from lingual_al.workflows.listening.sessions.replay import heard_conditions, latin_row
from lingual_al.workflows.listening.sessions.seating import field_values, next_numbered_id
from lingual_al.workflows.listening.sessions.sides import left_label_for
from lingual_al.workflows.listening.sessions.trials import SessionTrials
from lingual_al.workflows.listening.stimuli.study import Study, check_ready, load_study, make_study


def start(
    project: Project,
    player: Player,
    participant: str,
    fields: Mapping[str, str],
    runner: Runner,
    *,
    pilot: bool = False,
) -> SessionTrials:
    """Store a person's first session. A used id is refused, with Unfinished or CanReturn if there is a way on."""
    participant = tidy_name(participant)
    visits.check_new(project, participant)
    study = _ready_study(project)
    known = sessions.read_sessions(project)
    counted = counting.counted_sessions(project)
    session = Session(
        participant=participant,
        kind="pilot" if pilot else "person",
        fields={field: as_known(value, field_values(known, field)) for field, value in fields.items()},
        labels=study.settings.labels,
    )
    session = _counterbalanced(study, session, known if pilot else counted)
    return _begin(project, study, _on_device(session, player), counted, runner)


def start_return_visit(project: Project, player: Player, participant: str, runner: Runner) -> SessionTrials:
    """Store a participant's next visit, with the fields, the place in the counterbalancing and the sides they had."""
    latest, visit = visits.next_visit(project, participant)
    study = _ready_study(project)
    counted = counting.counted_sessions(project)
    session = Session(
        participant=latest.participant,
        kind="pilot" if latest.kind == "pilot" else "person",
        fields=study.between_levels(latest.number) | latest.fields,
        labels=study.settings.labels,
        visit=visit,
        number=latest.number,
        left_label=latest.left_label,
        correction_revision=latest.correction_revision,  # so that a merge can tell which visit has the newer details
    )
    if session.left_label not in session.labels:  # the earlier visit was imported, or a pilot's with other labels
        placed = _counterbalanced(study, session, counted)
        session = replace(placed, fields=placed.fields | latest.fields)
    return _begin(project, study, _on_device(session, player), counted, runner)


def start_agent(project: Project, table: Path, runner: Runner) -> SessionTrials:
    """Store a virtual agent's session, on the scenario's own conditions. It learns only from agents like it."""
    with reading_own(project.path, table):
        scenario = read_scenario(table, project.settings.listening.scale, project.settings.listening.renamed_labels)
    settings = replace(project.settings.listening, between=(), blocks=(), practice_trials=0, break_every=0)
    stimuli = []
    for condition in scenario.design.conditions:
        stimuli.append(Stimulus("", levels={factor: str(level) for factor, level in condition.items()}))
    study = make_study(settings, stimuli)
    truth = scenario.probability_for(study.design).tolist()
    agents = counting.included_agents(project, settings.labels)
    plans = [(agent, read_plan(project, agent.id)) for agent in agents]
    earlier = [agent for agent, plan in plans if (plan.truth, plan.settings.scale) == (truth, settings.scale)]
    session = Session(
        participant=next_numbered_id(project, "Agent "),
        kind="agent",
        fields={"scenario": table.name},
        labels=settings.labels,
        number=len(earlier),
        left_label=settings.labels[1 if settings.scale.is_ordered else 0],
    )
    return _begin(project, study, session, earlier, runner, truth)


def resume(project: Project, player: Player, session_id: str) -> SessionTrials:
    """Go on under the design and settings that the session began with, whatever the project's are now."""
    session = sessions.read_session(project, session_id)
    if session is None or not session.resumable:
        raise UserError("That session is over, and cannot be resumed.")
    plan = read_plan(project, session_id)
    study = planned_study(project, plan, session)
    check_ready(project, study, resuming=True)
    player.open()
    return SessionTrials(project, study, session, plan, resuming=True)


def _ready_study(project: Project) -> Study:
    study = load_study(project)
    check_ready(project, study)
    return study


def _counterbalanced(study: Study, session: Session, others: Sequence[Session]) -> Session:
    """Each group is counterbalanced on its own, and a place that none of the `others` has is filled."""
    settings, group = study.settings, session.fields.get("group")
    taken = {other.number for other in others if other.kind == session.kind and other.fields.get("group") == group}
    number = settings.booth.next_slot(taken)
    session = replace(session, number=number, fields=session.fields | study.between_levels(number))
    row = latin_row(study.design, settings, number)
    lists = len(heard_conditions(study.design, settings, session))
    return replace(session, left_label=left_label_for(settings, row, lists))


def _on_device(session: Session, player: Player) -> Session:
    device = player.open()
    session = replace(session, device=device.name, driver=device.driver, latency=player.latency)
    return with_loopback(session, device)


def _begin(
    project: Project,
    study: Study,
    session: Session,
    earlier: Sequence[Session],
    runner: Runner,
    truth: Truth | None = None,
) -> SessionTrials:
    session = replace(session, seed=secrets.randbits(31))
    plan = replace(make_plan(project, study, session, earlier, runner), truth=truth)
    trials = SessionTrials(project, study, session, plan)
    runner.report("", 0, 0)  # the last chance to cancel without using up the id
    sessions.add_session(project, session, plan)
    return trials

"""Which sessions count, and excluding, renaming and erasing participants."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from lingual_al.cues.scale import Labels
from lingual_al.errors import UserError
from lingual_al.parsing import as_known, name_key, tidy_name
from lingual_al.project import other_files, participants, sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import read_scale
from lingual_al.project.sessions import Session
from lingual_al.project.settings.listening import Exclusion
from lingual_al.workflows.listening.participants.conduct import (
    Conduct,
    ExclusionCriterion,
    failed_criteria,
    measure_conduct,
)
from lingual_al.workflows.listening.sessions.seating import field_values


class SessionStatus(StrEnum):
    """What part a session plays in the results."""

    COUNTED = "counted"
    EXCLUDED = "excluded"  # by hand or by a criterion
    NO_ANSWERS = "no_answers"  # it would count, but has answered no test trial
    TRAINING = "training"  # a visit that has had only training or exposure
    PILOT = "pilot"
    AGENT = "agent"


@dataclass(frozen=True)
class SessionRow:
    """A session, judged by the project's present exclusion criteria."""

    session: Session
    conduct: Conduct
    failed: list[ExclusionCriterion]  # empty for a session that would not count anyway

    @property
    def excluded(self) -> bool:
        """Whether it is excluded, by hand or by a criterion."""
        return bool(self.session.excluded or self.failed)

    @property
    def counts(self) -> bool:
        """Whether its answers feed results and later listeners."""
        return self.session.counts and not self.failed

    @property
    def status(self) -> SessionStatus:
        if self.excluded:
            return SessionStatus.EXCLUDED
        if self.session.kind == "pilot":
            return SessionStatus.PILOT
        if self.session.kind == "agent":
            return SessionStatus.AGENT
        if self.conduct.answered:
            return SessionStatus.COUNTED
        if self.conduct.training or self.conduct.exposures:
            return SessionStatus.TRAINING
        return SessionStatus.NO_ANSWERS


def counted_sessions(project: Project) -> list[Session]:
    """The sessions that feed results and later listeners: no pilots, no agents, none excluded by hand or criterion."""
    if project.settings.listening.exclusion == Exclusion():  # no criterion is set, so no answer need be read
        return [session for session in sessions.read_sessions(project) if session.counts]
    return [row.session for row in session_rows(project) if row.counts]


def included_agents(project: Project, labels: Labels) -> list[Session]:
    """The virtual agents that answered with these labels and are not excluded."""
    agents = [session for session in sessions.read_sessions(project) if session.kind == "agent"]
    return [agent for agent in agents if agent.labels == labels and not agent.excluded]


def session_rows(project: Project) -> list[SessionRow]:
    """Every session, oldest first. Criteria are applied afresh each time, so changing them takes an exclusion back."""
    criteria = project.settings.listening.exclusion
    rows = []
    for session in sessions.read_sessions(project):
        conduct = measure_conduct(sessions.answers_of(project, session.id), read_scale(project, session.id))
        failed = failed_criteria(criteria, session, conduct) if session.counts else []
        rows.append(SessionRow(session, conduct, failed))
    return rows


def exclude(project: Project, session_ids: Collection[str], reason: str) -> None:
    """Leave sessions out of the results. Their answers are kept."""
    reason = reason.strip() or "by hand"  # an empty reason would mean that they are included
    sessions.set_excluded(project, dict.fromkeys(session_ids, reason))


def include(project: Project, session_ids: Collection[str]) -> None:
    """Take back an exclusion by hand. The criteria still apply."""
    sessions.set_excluded(project, dict.fromkeys(session_ids, ""))


def sessions_of(project: Project, participant_ids: Collection[str]) -> list[Session]:
    """These participants' sessions, oldest first, whatever the capitals and spacing of their ids."""
    keys = {name_key(participant) for participant in participant_ids}
    return [session for session in sessions.read_sessions(project) if name_key(session.participant) in keys]


def correct(project: Project, session: Session, participant: str, fields: Mapping[str, str]) -> None:
    """Put right a mistyped id or participant field, or an id that another booth has used too, on every visit."""
    participant = tidy_name(participant)
    if not participant:
        raise UserError("A participant needs an id.")
    is_other_id = name_key(participant) != name_key(session.participant)
    if is_other_id and (sessions.is_erased(project, participant) or sessions_of(project, [participant])):
        raise UserError(f"The id {participant} has been used already. Choose another.")
    namesakes = sessions_of(project, [session.participant])
    visits = [session] + [other for other in namesakes if other.is_other_visit(session)]
    # Its own spelling is left out, or the only l2 could never be corrected to L2.
    others = [other for other in sessions.read_sessions(project) if other.id not in {visit.id for visit in visits}]
    typed = {name: as_known(value, field_values(others, name)) for name, value in fields.items()}
    # An imported field, such as age, may differ between visits, so the others get only what was changed.
    changed = {name: value for name, value in typed.items() if value != session.fields.get(name, "")}
    corrected = {visit.id: visit.fields | changed for visit in visits} | {session.id: session.fields | typed}
    participants.set_details(project, participant, corrected)


def erase(project: Project, participant_ids: Collection[str]) -> list[Path]:
    """Remove every session of participants who withdrew, from the database and its backups, for good.

    Returns the other files in the project's folder that may still hold their answers. Those are left alone.
    """
    unreached = participants.erase(project, sessions_of(project, participant_ids))
    return other_files.that_may_hold_answers(project, unreached)

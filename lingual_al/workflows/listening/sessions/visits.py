"""Whether an id is new, has a session to finish, or may come back for another visit."""

import re

from lingual_al.errors import UserError
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Session
from lingual_al.project.settings.blocks import MAX_VISITS
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.participants import counting

_BOOTH_ID = re.compile(r"(B\d+-)\d+", re.IGNORECASE)


class Unfinished(UserError):
    """The id has a session that can be resumed."""

    def __init__(self, session: Session) -> None:
        super().__init__(f"{session.participant} already has a session, which is not finished.")
        self.session = session


class CanReturn(UserError):
    """The id has taken part, and the study has blocks for another visit."""

    def __init__(self, session: Session, visit: int) -> None:
        super().__init__(f"{session.participant} has already taken part, and those answers stay.")
        self.session = session  # their latest
        self.visit = visit  # the next


def check_new(project: Project, participant: str) -> None:
    """Refuse an id that has been used, with Unfinished or CanReturn if there is another way on."""
    if not participant:
        raise UserError("Type the participant's id first.")
    if sessions.is_erased(project, participant):
        raise UserError(f"The id {participant} belonged to someone who was erased. Choose another.")
    if counting.sessions_of(project, [participant]):
        raise CanReturn(*next_visit(project, participant))
    _check_booth(project.settings.listening, participant)


def next_visit(project: Project, participant: str) -> tuple[Session, int]:
    """A participant's latest session, and the number of the next visit that has blocks for them."""
    earlier = counting.sessions_of(project, [participant])
    if not earlier:
        raise UserError(f"{participant} has not taken part, so this cannot be a return visit.")
    latest = max(reversed(earlier), key=lambda session: (session.of_participant, session.visit))
    if latest.resumable and not latest.excluded:
        raise Unfinished(latest)
    settings, group = project.settings.listening, latest.fields.get("group", "")
    visits = [visit for visit in range(latest.visit + 1, MAX_VISITS + 1) if settings.blocks_of(visit, group)]
    if latest.kind == "agent" or not visits:
        raise UserError(
            f"{latest.participant} has already taken part, and the study has no further visit for them. "
            "Choose another id."
        )
    return latest, visits[0]


def _check_booth(settings: ListeningSettings, participant: str) -> None:
    """Someone who comes back to another booth would otherwise be given the first visit again."""
    from_booth = _BOOTH_ID.fullmatch(participant)
    is_foreign = from_booth and from_booth[1].upper() != settings.booth.prefix.upper()
    if is_foreign and any(block.visits for block in settings.blocks):
        raise UserError(
            f"{participant} is an id of another booth, and has no session in this copy. For a return visit, merge "
            "that booth's copy into this one first."
        )

"""Correcting and erasing what is stored about a participant."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from lingual_al.parsing import name_key
from lingual_al.project import digests, erasure
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Session
from lingual_al.project.tombstones import Tombstone


def set_details(project: Project, participant: str, fields: Mapping[str, Mapping[str, str]]) -> None:
    """Store a participant's id, and the fields of each of their sessions. Only a real change counts as a correction."""
    with project.transaction() as db:
        db.executemany(
            "UPDATE sessions SET participant = :participant, fields = :fields,"
            " correction_revision = correction_revision + 1"
            " WHERE id = :id AND (participant, fields) != (:participant, :fields)",
            [
                {"id": session_id, "participant": participant, "fields": msgspec.json.encode(own).decode()}
                for session_id, own in fields.items()
            ],
        )


def erase(project: Project, withdrawn: Iterable[Session]) -> list[Path]:
    """Erase sessions, given oldest first, from the database and its backups. Returns the backups out of reach."""
    salts: dict[str, str] = {}
    tombstones = []
    for session in withdrawn:
        salt = salts.setdefault(name_key(session.participant), _salt_for(session))
        participant_digest = digests.salted(salt, digests.participant_text(session.participant))
        tombstones.append(Tombstone(salt, digests.salted(salt, session.id), participant_digest))
    project.check_in_place()
    return erasure.complete(project, tombstones).unreached


def _salt_for(session: Session) -> str:
    """A session's id is random, except that an imported one's is made of its answers. Its moment of import is not."""
    return digests.salt_from(session.started if session.kind == "imported" else session.id)

"""Correcting and erasing what is stored about a participant."""

from collections.abc import Mapping

import msgspec

from lingual_al.project import backups, sessions
from lingual_al.project.database import Database
from lingual_al.project.folder import Project


def set_details(project: Project, session: str, participant: str, fields: Mapping[str, str]) -> None:
    with project.transaction() as db:
        db.execute(
            "UPDATE sessions SET participant = ?1, fields = ?2, correction_revision = correction_revision + 1"
            " WHERE id = ?3 AND (participant, fields) != (?1, ?2)",
            (participant, msgspec.json.encode(fields).decode(), session),
        )


def erase(project: Project, tombstones: Mapping[str, str] | None = None) -> None:
    """Erase sessions (id: participant's digest) from the database and every backup, with those erased before.

    A merge that brought erasures from another copy calls this afterwards, so that they reach the backups too.
    """
    everything = sessions.read_erased(project) | dict(tombstones or {})

    def erase_from(database: Database) -> None:
        with database.transaction() as db:
            sessions.erase_sessions(db, everything)

    backups.scrub(project, erase_from)

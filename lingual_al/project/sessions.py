"""Listening sessions and their answers."""

import sqlite3
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache
from typing import Any, Literal

import msgspec

from lingual_al import __version__
from lingual_al.cues.scale import Labels
from lingual_al.parsing import name_key
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan, insert_plan, read_scale
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.project.tombstones import covers_participant, covers_session, read_tombstones

SessionKind = Literal["person", "pilot", "agent", "imported"]
Role = Literal["test", "practice", "filler", "catch", "training", "exposure"]


class Ending(StrEnum):
    """Why a session is over. The values are stored, and each StopReason of the learner is among them."""

    PRECISE = "precise"
    TARGET = "target"
    STABLE = "stable"
    MAXIMUM = "maximum"
    COMPLETE = "complete"  # every block is done, of several or of one that is no test
    STOPPED = "stopped"  # by the experimenter; only a virtual agent's ends so, since a person's can be resumed
    IMPORTED = "imported"


def timestamp() -> str:
    """The present moment in UTC, as ISO 8601 text."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Session(msgspec.Struct, frozen=True, kw_only=True):
    """One visit of one listener. Each field is a column of the table `sessions`."""

    id: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)
    participant: str
    kind: SessionKind
    started: str = msgspec.field(default_factory=timestamp)
    fields: dict[str, str] = {}  # such as group, and the levels of factors that vary between participants
    labels: Labels  # as in the settings that it began with
    visit: int = 1
    seed: int = 0
    number: int = 0  # the place in the counterbalancing order, from 0
    left_label: str = ""
    device: str = ""
    driver: str = ""
    latency: float | None = None  # seconds, as the driver reports it
    loopback_delay: float | None = None  # seconds by which sound came later than the driver said, if that was tested
    loopback_sd: float | None = None  # seconds, between the sounds of that test
    loopback_date: str = ""
    app_version: str = __version__
    ended: Ending | None = None  # None while it can be resumed
    excluded: str = ""  # the reason; empty if it is not excluded
    exclusion_revision: int = 0  # counts changes to `excluded`, so that a merge needs no clock
    correction_revision: int = 0  # the same for `participant` and `fields`

    @property
    def of_participant(self) -> bool:
        """Whether it is a participant's, excluded or not, and no pilot's or virtual agent's."""
        return self.kind in ("person", "imported")

    @property
    def counts(self) -> bool:
        """Whether it feeds results and later listeners."""
        return self.of_participant and not self.excluded

    @property
    def resumable(self) -> bool:
        """Whether a person began it and has trials left."""
        return self.kind in ("person", "pilot") and not self.ended

    def is_other_visit(self, other: "Session") -> bool:
        """Whether the two are different visits of one person. A pilot is never the same person as a participant."""
        same_id = name_key(self.participant) == name_key(other.participant)
        return same_id and self.visit != other.visit and self.of_participant == other.of_participant


class Answer(msgspec.Struct, frozen=True, gc=False):
    """One trial of a session. Each field is a column of the table `answers`."""

    session: str
    trial: int  # from 1, counting trials of every role
    levels: dict[str, str]  # as typed; shared between answers, so never change it
    label: str | None  # a rating's number, as text; None for a time-out or a sound that was only heard
    file: str = ""
    item: str = ""
    role: Role = "test"
    expected: str = ""  # the right label, for a catch trial or for feedback
    rt_onset: float | None = None  # seconds since the sound first began
    rt_end: float | None = None  # seconds since it first ended; negative for an early answer
    replays: int = 0
    dropouts: int = 0
    device: str = ""  # a resumed session may use another than it began with
    answered: str = ""
    block: str = MAIN_BLOCK
    resumed: int = 0  # how often the session had been resumed by then

    @property
    def counts(self) -> bool:
        """Whether it feeds the estimates."""
        return self.role == "test" and self.label is not None


# Statements name these columns, so the order of the fields need not match that of the tables.
_SESSION_COLUMNS = Session.__struct_fields__
_ANSWER_COLUMNS = Answer.__struct_fields__
_LEVELS_POSITION = _ANSWER_COLUMNS.index("levels")
_SELECT_SESSIONS = f"SELECT {', '.join(_SESSION_COLUMNS)} FROM sessions"
_SELECT_ANSWERS = f"SELECT {', '.join(_ANSWER_COLUMNS)} FROM answers"


def add_session(project: Project, session: Session, plan: SessionPlan) -> None:
    with project.transaction() as db:
        insert_session(db, session)
        insert_plan(db, session.id, plan)


def add_answer(project: Project, answer: Answer) -> None:
    with project.transaction() as db:
        insert_answers(db, [answer])


def add_imported(project: Project, sessions: Iterable[Session], plan: SessionPlan, answers: Iterable[Answer]) -> None:
    """Store a response table: all of it or nothing."""
    with project.transaction() as db:
        for session in sessions:
            insert_session(db, session)
            insert_plan(db, session.id, plan)
        insert_answers(db, answers)


def insert_session(db: sqlite3.Connection, session: Session) -> None:
    """Add a session's row. The caller adds its plan in the same transaction."""
    row = _session_to_row(session)
    db.execute(_insert_statement("sessions", list(row)), list(row.values()))


def update_session(db: sqlite3.Connection, session: Session) -> None:
    """Store the parts of a session that can change after its start."""
    db.execute(
        "UPDATE sessions SET ended = :ended, excluded = :excluded, participant = :participant, fields = :fields,"
        " exclusion_revision = :exclusion_revision, correction_revision = :correction_revision WHERE id = :id",
        _session_to_row(session),
    )


def insert_answers(db: sqlite3.Connection, answers: Iterable[Answer]) -> None:
    db.executemany(_insert_statement("answers", _ANSWER_COLUMNS), map(_answer_to_row, answers))


def end_session(project: Project, session_id: str, ending: Ending) -> None:
    with project.transaction() as db:
        db.execute("UPDATE sessions SET ended = ? WHERE id = ?", (ending, session_id))


def read_sessions(project: Project) -> list[Session]:
    """Every session of every kind, oldest first."""
    rows = project.query(f"{_SELECT_SESSIONS} ORDER BY started, rowid")
    renamed = project.settings.listening.renamed_labels
    return [relabelled_session(_session_from_row(row), renamed) for row in rows]


def read_session(project: Project, session_id: str) -> Session | None:
    """The session with this id, or None if it has been erased."""
    rows = project.query(f"{_SELECT_SESSIONS} WHERE id = ?", (session_id,))
    if not rows:
        return None
    return relabelled_session(_session_from_row(rows[0]), project.settings.listening.renamed_labels)


def read_answers(project: Project, session_ids: Iterable[str]) -> dict[str, list[Answer]]:
    """Each session's answers in order. It makes one query a session, so that storing an answer never waits long."""
    decode_levels = cache(msgspec.json.decode)
    renamed = project.settings.listening.renamed_labels
    by_session: dict[str, list[Answer]] = {}
    for session_id in session_ids:
        answers = []
        for row in project.query(f"{_SELECT_ANSWERS} WHERE session = ? ORDER BY trial", (session_id,)):
            values = list(row)
            values[_LEVELS_POSITION] = decode_levels(values[_LEVELS_POSITION])
            answers.append(Answer(*values))
        ratings = bool(renamed) and read_scale(project, session_id).is_ordered
        by_session[session_id] = relabelled_answers(answers, renamed, ratings=ratings)
    return by_session


def relabelled_session(session: Session, renamed: Mapping[str, str]) -> Session:
    """Rows keep the labels that they were stored with, so that backups and older copies stay right after a renaming."""
    labels = tuple(renamed.get(label, label) for label in session.labels)
    left_label = renamed.get(session.left_label, session.left_label)
    return msgspec.structs.replace(session, labels=labels, left_label=left_label)


def relabelled_answers(answers: list[Answer], renamed: Mapping[str, str], *, ratings: bool = False) -> list[Answer]:
    """A rating is a number, and stays as it is even if an end of its scale was named like it."""
    if not renamed:
        return answers
    relabelled = []
    for answer in answers:
        label = answer.label if ratings or not answer.label else renamed.get(answer.label, answer.label)
        expected = renamed.get(answer.expected, answer.expected)
        relabelled.append(msgspec.structs.replace(answer, label=label, expected=expected))
    return relabelled


def answers_of(project: Project, session_id: str) -> list[Answer]:
    """One session's answers in order."""
    return read_answers(project, [session_id])[session_id]


def count_answers(project: Project) -> dict[str, int]:
    """The number of answers that feed the estimates, for each session that has any."""
    rows = project.query("SELECT session, count(label) AS total FROM answers WHERE role = 'test' GROUP BY session")
    return {row["session"]: row["total"] for row in rows}


def has_blocks_or_visits(project: Project) -> bool:
    """Whether anyone has answered in a block with a name of its own, or on a return visit."""
    rows = project.query(
        "SELECT EXISTS (SELECT 1 FROM sessions WHERE visit > 1) OR EXISTS (SELECT 1 FROM answers WHERE block != ?)",
        (MAIN_BLOCK,),
    )
    return bool(rows[0][0])


def set_excluded(project: Project, reasons: Mapping[str, str]) -> None:
    """Exclude each session for its reason; an empty reason includes it again."""
    with project.transaction() as db:
        db.executemany(
            "UPDATE sessions SET excluded = :reason, exclusion_revision = exclusion_revision + 1"
            " WHERE id = :id AND excluded != :reason",
            [{"id": session_id, "reason": reason} for session_id, reason in reasons.items()],
        )


def is_erased(project: Project, participant: str) -> bool:
    """Whether this id belonged to someone who withdrew, whatever its capitals and spacing."""
    return covers_participant(read_tombstones(project), participant)


def is_erased_session(project: Project, session_id: str) -> bool:
    """Whether this session was erased, under whichever participant id it had by then."""
    return covers_session(read_tombstones(project), session_id)


def count_erased(project: Project) -> int:
    """How many participants have been erased."""
    return len({(stone.salt, stone.participant_digest) for stone in read_tombstones(project)})


def _insert_statement(table: str, columns: Sequence[str]) -> str:
    placeholders = ", ".join("?" for _ in columns)
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders})"


def _session_to_row(session: Session) -> dict[str, Any]:
    row = msgspec.structs.asdict(session)
    row["fields"] = _to_json(session.fields)
    row["labels"] = _to_json(session.labels)
    row["ended"] = session.ended or ""
    return row


def _session_from_row(row: sqlite3.Row) -> Session:
    values = dict(row)
    values["fields"] = msgspec.json.decode(row["fields"])
    values["labels"] = tuple(msgspec.json.decode(row["labels"]))
    values["ended"] = Ending(row["ended"]) if row["ended"] else None
    return Session(**values)


def _answer_to_row(answer: Answer) -> list[Any]:
    """The values in the order of _ANSWER_COLUMNS."""
    values = list(msgspec.structs.astuple(answer))
    values[_LEVELS_POSITION] = _to_json(answer.levels)
    return values


def _to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()

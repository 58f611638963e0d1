"""Pooling the listening sessions of another copy of the project."""

from dataclasses import dataclass

from lingual_al.audio.reading import content_hash
from lingual_al.errors import UserError
from lingual_al.project import heard, sessions
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Answer, Session, participant_digest, participant_key
from lingual_al.project.stimuli import Stimulus, name_some, read_stimuli

_PEOPLE = ("person", "imported")


@dataclass(frozen=True)
class MergedSessions:
    added: int
    updated: int  # continued, finished, excluded or included again in the other copy
    erasures: int  # new here; if there are any, call participants.erase once the merge is committed


def merge_sessions(project: Project, other: Project) -> MergedSessions:
    """Add what only `other` has. If anything clashes, every clash is named and nothing is added."""
    our_erased, their_erased = sessions.read_erased(project), sessions.read_erased(other)
    erased = their_erased | our_erased
    ours = {session.id: session for session in sessions.read_sessions(project) if session.id not in erased}
    theirs = [session for session in sessions.read_sessions(other) if session.id not in erased]
    new = [session for session in theirs if session.id not in ours]

    clashes = _id_clashes(list(ours.values()), theirs, our_erased, their_erased)
    arriving: dict[str, list[Answer]] = {}
    for session in theirs:
        here, there = (sessions.read_answers(copy, [session.id])[session.id] for copy in (project, other))
        if here[: len(there)] == there[: len(here)]:
            arriving[session.id] = there[len(here) :]
        elif not session.excluded:
            clashes.append(f"{session.participant} was continued in both copies (exclude it there to keep this one's)")
    theirs = [session for session in theirs if session.id in arriving]
    if people := [session for session in theirs if session.kind in _PEOPLE and arriving[session.id]]:
        clashes += _study_clashes(project, other, people, [a for s in people for a in arriving[s.id]])
    if clashes:
        raise UserError(f"{other.path}: nothing was merged, because {name_some(clashes, 12)}.")

    updated = 0
    with project.transaction() as db:
        sessions.erase_sessions(db, erased)
        for session in theirs:
            if session.id not in ours:
                sessions.insert_session(db, session, sessions.read_plan(other, session.id))
            elif (state := _united(ours[session.id], session)) != _state(ours[session.id]) or arriving[session.id]:
                db.execute(
                    "UPDATE sessions SET ended = ?, exclusion_revision = ?, excluded = ? WHERE id = ?",
                    (*state, session.id),
                )
                updated += 1
            sessions.insert_answers(db, arriving[session.id])
        files = {answer.file for session in people for answer in arriving[session.id]}
        heard.store_sound_hashes(project, {f: digest for f, digest in heard.sound_hashes(other).items() if f in files})
    return MergedSessions(len(new), updated, len(erased) - len(our_erased))


def _state(session: Session) -> tuple[str, int, str]:
    return session.ended, session.exclusion_revision, session.excluded


def _united(ours: Session, theirs: Session) -> tuple[str, int, str]:
    """The exclusion that was changed more often stands, and in a tie an exclusion beats an inclusion."""
    return ours.ended or theirs.ended, *max(_state(ours)[1:], _state(theirs)[1:])


def _id_clashes(
    ours: list[Session], theirs: list[Session], our_erased: dict[str, str], their_erased: dict[str, str]
) -> list[str]:
    shared = {session.id for session in ours} & {session.id for session in theirs}
    used = {participant_key(session.participant) for session in ours if session.kind in _PEOPLE}
    clashes = [
        f"both copies have a different session for the id {session.participant} (change one id under Participants)"
        for session in theirs
        if session.kind in _PEOPLE and session.id not in shared and participant_key(session.participant) in used
    ]
    # Either the same person in a second session, who must not come back, or someone else, who must not be lost.
    for group, erased, where in ((theirs, our_erased, "that copy"), (ours, their_erased, "this project")):
        digests = set(erased.values())
        clashes += [
            f"{session.participant} has withdrawn, but {where} has another session with that id (erase or rename it)"
            for session in group
            if session.kind in _PEOPLE
            and session.id not in shared
            and participant_digest(session.participant) in digests
        ]
    return clashes


def _study_clashes(project: Project, other: Project, people: list[Session], answers: list[Answer]) -> list[str]:
    clashes = []
    labels = project.settings.listening.labels
    if foreign := sorted({label for session in people for label in session.labels} - set(labels)):
        clashes.append(f"its answers are labelled {' and '.join(foreign)}, but the labels here are {', '.join(labels)}")

    distinct = {(a.file, a.item, tuple(a.levels.items())) for a in answers if a.role == "test"}
    arriving = [Stimulus(file, item, dict(levels)) for file, item, levels in sorted(distinct)]
    listed, answered = read_stimuli(project.path), heard.answered_stimuli(project)
    tests = [stimulus for stimulus in listed if stimulus.role == "test"] or answered
    if differences := heard.contradictions(arriving, tests):
        clashes.append(f"the designs differ (there, {name_some(differences, 3)})")
    files = sorted({stimulus.file for stimulus in arriving} - {""})
    known = {stimulus.file for stimulus in [*listed, *answered]}
    if listed and (lacking := [file for file in files if file not in known]):
        clashes.append(f"it played sounds that this project lacks ({name_some(lacking, 3)})")

    # What people heard here, or else what they would hear.
    fixed = {stimulus.file for stimulus in answered}
    ours = {file: digest for file, digest in heard.sound_hashes(project).items() if file in fixed}
    theirs = heard.sound_hashes(other)
    if changed := [
        file for file in files if len({_digest(project, file, ours), _digest(other, file, theirs)} - {None}) > 1
    ]:
        clashes.append(f"the sounds differ ({name_some(changed, 3)})")
    return clashes


def _digest(project: Project, file: str, recorded: dict[str, str]) -> str | None:
    path = project.path / file
    return recorded.get(file) or (content_hash(path) if path.is_file() else None)

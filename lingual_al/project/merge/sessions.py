"""Pooling the listening sessions of another copy of the project."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from lingual_al.audio.reading import content_hash
from lingual_al.errors import UserError
from lingual_al.parsing import name_key
from lingual_al.project import heard, session_plans, sessions, tombstones
from lingual_al.project.folder import Project
from lingual_al.project.merge.visits import erased_visits, with_shared_corrections
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.blocks import BlockKind
from lingual_al.project.stimuli import Stimulus, read_stimuli
from lingual_al.project.tombstones import Tombstone, covers_participant, covers_session
from lingual_al.words import name_some


@dataclass(frozen=True)
class MergedSessions:
    """How many sessions a merge added, changed and erased."""

    added: int
    updated: int  # continued, finished, corrected, excluded or included again in the other copy
    erasures: int  # new here; the caller carries them into the backups


@dataclass(frozen=True)
class _Arrival:
    """A session of the other copy, and what it brings."""

    theirs: Session
    ours: Session | None  # None if it is new here
    answers: list[Answer]  # those that this project lacks


def merge_sessions(project: Project, other: Project) -> MergedSessions:
    """Add what only `other` has. If anything clashes, every clash is named and nothing is added."""
    erased_here = tombstones.read_tombstones(project)
    erased = tombstones.read_tombstones(other) | erased_here
    held_here, held_there = sessions.read_sessions(project), sessions.read_sessions(other)
    erased |= erased_visits(held_here, erased) | erased_visits(held_there, erased)
    ours = {session.id: session for session in _remaining(project, held_here, erased)}
    theirs = _remaining(other, held_there, erased)
    renamed = _our_labels(project, other, shared=any(session.id in ours for session in theirs))
    theirs = [sessions.relabelled_session(session, renamed) for session in theirs]

    arrivals, answer_clashes = _compare_answers(project, other, ours, theirs, renamed)
    from_participants = [arrival for arrival in arrivals if arrival.theirs.of_participant and arrival.answers]
    merged = ours | {session.id: _united(ours.get(session.id, session), session) for session in theirs}
    merged = with_shared_corrections(merged, [list(ours.values()), theirs])
    clashes = _id_clashes(merged, set(ours), erased)
    clashes += _correction_clashes(ours, theirs)
    clashes += answer_clashes
    if from_participants:
        clashes += _label_clashes(project, from_participants) or _scale_clashes(project, other, from_participants)
        clashes += _block_clashes(project, from_participants)
        clashes += _stimulus_clashes(project, other, from_participants)
    if clashes:
        raise UserError(f"{other.path}: nothing was merged, because {name_some(clashes, 12)}.")

    continued = {arrival.theirs.id for arrival in arrivals if arrival.answers}
    left_out = {session.id for session in theirs} - {arrival.theirs.id for arrival in arrivals}
    updated = [merged[key] for key in ours if key not in left_out and (merged[key] != ours[key] or key in continued)]
    added = [merged[arrival.theirs.id] for arrival in arrivals if arrival.ours is None]
    without_prior = tombstones.priors_to_remove(other, erased)
    with project.transaction() as db:
        tombstones.bury(project, erased)
        for session in added:
            sessions.insert_session(db, session)
            session_plans.copy_plan(db, other, session.id, with_prior=session.id not in without_prior)
        for session in updated:
            sessions.update_session(db, session)
        for arrival in arrivals:
            sessions.insert_answers(db, arrival.answers)
        _copy_sound_hashes(project, other, from_participants)
    return MergedSessions(len(added), len(updated), erasures=len(erased) - len(erased_here))


def _remaining(project: Project, held: list[Session], erased: set[Tombstone]) -> list[Session]:
    """The sessions that are not erased, in the order of storing, which tells a later erasure whose priors to remove."""
    by_id = {session.id: session for session in held}
    stored = [session_id for session_id in tombstones.session_ids_as_stored(project) if session_id in by_id]
    return [by_id[session_id] for session_id in stored if not covers_session(erased, session_id)]


def _our_labels(project: Project, other: Project, *, shared: bool) -> dict[str, str]:
    """What the other copy's labels are called here, if either has renamed them."""
    ours = project.settings.listening
    renamed = ours.renamed_labels
    # In a copy that had no answers, a label may have been given another meaning along with its new name.
    if shared:
        for old, new in other.settings.listening.renamed_labels.items():
            here = ours.renamed_labels.get(old, old)
            if here in ours.labels:
                renamed[new] = here
    return renamed


def _compare_answers(
    project: Project, other: Project, ours: dict[str, Session], theirs: list[Session], renamed: dict[str, str]
) -> tuple[list[_Arrival], list[str]]:
    """The sessions whose answers agree as far as both copies have them, and a clash for each of the others."""
    arrivals = []
    clashes = []
    for session in theirs:
        here = sessions.answers_of(project, session.id)
        ratings = bool(renamed) and session_plans.read_scale(other, session.id).is_ordered
        there = sessions.relabelled_answers(sessions.answers_of(other, session.id), renamed, ratings=ratings)
        if here and session.kind == "imported":  # its id is made from its answers, though one copy may lack their times
            there = here
        shared = min(len(here), len(there))
        if here[:shared] == there[:shared]:
            arrivals.append(_Arrival(session, ours.get(session.id), there[shared:]))
        elif not session.excluded:
            clashes.append(f"{session.participant} was continued in both copies (exclude it there to keep this one's)")
    return arrivals, clashes


def _united(ours: Session, theirs: Session) -> Session:
    """What was changed more often stands, and in a tie an exclusion beats an inclusion."""
    latest_exclusion = max(ours, theirs, key=lambda session: (session.exclusion_revision, session.excluded))
    latest_correction = theirs if theirs.correction_revision > ours.correction_revision else ours
    return replace(
        ours,
        ended=ours.ended or theirs.ended,
        excluded=latest_exclusion.excluded,
        exclusion_revision=latest_exclusion.exclusion_revision,
        participant=latest_correction.participant,
        fields=latest_correction.fields,
        correction_revision=latest_correction.correction_revision,
    )


def _copy_sound_hashes(project: Project, other: Project, arrivals: list[_Arrival]) -> None:
    played = {answer.file for arrival in arrivals for answer in arrival.answers}
    hashes = {file: digest for file, digest in heard.sound_hashes(other).items() if file in played}
    heard.store_sound_hashes(project, hashes)


def _id_clashes(merged: dict[str, Session], ours: set[str], erased: set[Tombstone]) -> list[str]:
    """Participant ids that would have a visit twice after the merge, or that belong to someone who withdrew."""
    clashes = []
    used = set()
    for session in merged.values():
        if not session.of_participant:
            continue
        name = session.participant
        visit = (name_key(name), session.visit)
        if visit in used and session.visit == 1:
            clashes.append(f"both copies have a different session for the id {name} (correct the id in one)")
        elif visit in used and not session.excluded:
            clashes.append(f"{name} had visit {session.visit} in both copies (exclude it there to keep this one's)")
        # Either the same person in a second session, who must not come back, or someone else, who must not be lost.
        if covers_participant(erased, name):
            where = "this project" if session.id in ours else "that copy"
            clashes.append(f"{name} has withdrawn, but {where} has another session with that id (erase or rename it)")
        if session.visit == 1 or not session.excluded:
            used.add(visit)
    return clashes


def _correction_clashes(ours: dict[str, Session], theirs: list[Session]) -> list[str]:
    """Sessions that were corrected equally often in the two copies, but to different details."""
    clashes = []
    for there in theirs:
        here = ours.get(there.id)
        if here is None or here.correction_revision == 0:
            continue
        differ = (here.participant, here.fields) != (there.participant, there.fields)
        if differ and here.correction_revision == there.correction_revision:
            clashes.append(
                f"{there.participant} was corrected differently in the two copies (correct one, so that they agree)"
            )
    return clashes


def _label_clashes(project: Project, arrivals: list[_Arrival]) -> list[str]:
    labels = project.settings.listening.labels
    arriving = {label for arrival in arrivals for label in arrival.theirs.labels}
    foreign = sorted(arriving - set(labels))
    if foreign:
        return [f"its answers are labelled {' and '.join(foreign)}, but the labels here are {', '.join(labels)}"]
    return []


def _scale_clashes(project: Project, other: Project, arrivals: list[_Arrival]) -> list[str]:
    """A 5 of seven points is not a 5 of five, and a choice among three is not one among four."""
    ours = project.settings.listening.scale
    for arrival in arrivals:
        theirs = session_plans.read_scale(other, arrival.theirs.id)
        same_range = (theirs.kind, theirs.lowest, theirs.highest) == (ours.kind, ours.lowest, ours.highest)
        if not same_range or len(arrival.theirs.labels) != len(ours.labels):
            return [f"{arrival.theirs.participant} had other answers to choose from than this study offers"]
    return []


def _block_clashes(project: Project, arrivals: list[_Arrival]) -> list[str]:
    """A block that one copy has renamed would become two, and one that was training here would join the results."""
    ours = {block.name: block.kind for block in project.settings.listening.all_blocks} | heard.block_kinds(project)
    has_stimuli = bool(read_stimuli(project.path))
    clashes: dict[str, str] = {}
    for arrival in arrivals:
        for block, role in dict.fromkeys((answer.block, answer.role) for answer in arrival.answers):
            if role not in tuple(BlockKind):
                continue
            if block in ours and ours[block] != role:
                clashes[block] = f"the block “{block}” is of the kind {role} there, but {ours[block]} here"
            elif block not in ours and has_stimuli and arrival.theirs.kind == "person":
                clashes[block] = f"it has answers in the block “{block}” (give a block that name here, under Set up)"
    return list(clashes.values())


def _stimulus_clashes(project: Project, other: Project, arrivals: list[_Arrival]) -> list[str]:
    """The ways in which the arriving answers were given to other stimuli than this project's."""
    arriving = _test_stimuli(arrivals)
    listed = read_stimuli(project.path)
    answered = heard.answered_stimuli(project)
    clashes = []

    listed_tests = [stimulus for stimulus in listed if stimulus.role == "test"]
    differences = heard.contradictions(arriving, listed_tests or answered)
    if differences:
        clashes.append(f"the designs differ (there, {name_some(differences, 3)})")

    files = sorted({stimulus.file for stimulus in arriving if stimulus.file})
    known_files = {stimulus.file for stimulus in listed + answered}
    lacking = [file for file in files if file not in known_files]
    if listed and lacking:
        clashes.append(f"it played sounds that this project lacks ({name_some(lacking, 3)})")

    changed = _changed_sounds(project, other, files, answered_here={stimulus.file for stimulus in answered})
    if changed:
        clashes.append(f"the sounds differ ({name_some(changed, 3)})")
    return clashes


def _test_stimuli(arrivals: list[_Arrival]) -> list[Stimulus]:
    distinct = set()
    for arrival in arrivals:
        for answer in arrival.answers:
            if answer.role == "test":
                distinct.add((answer.file, answer.item, tuple(answer.levels.items())))
    return [Stimulus(file, item, dict(levels)) for file, item, levels in sorted(distinct)]


def _changed_sounds(project: Project, other: Project, files: list[str], answered_here: set[str]) -> list[str]:
    """The files that sounded different there from what people heard here, or else from what they would hear."""
    our_hashes = {file: digest for file, digest in heard.sound_hashes(project).items() if file in answered_here}
    their_hashes = heard.sound_hashes(other)
    changed = []
    for file in files:
        here = our_hashes.get(file) or _hash_if_present(project.path / file)
        there = their_hashes.get(file) or _hash_if_present(other.path / file)
        if here and there and here != there:
            changed.append(file)
    return changed


def _hash_if_present(path: Path) -> str | None:
    return content_hash(path) if path.is_file() else None

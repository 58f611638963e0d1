"""What the experimenter needs to know before seating someone: the next id, and who can be resumed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.formats.text import AmbiguousEncoding
from lingual_al.parsing import as_known, name_key
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Session
from lingual_al.workflows.listening.stimuli.study import Study, load_study


@dataclass(frozen=True)
class UnfinishedSession:
    session: Session
    answers: int  # to test trials


@dataclass(frozen=True)
class SeatingOverview:
    """What the experimenter needs to start a session."""

    study: Study | UserError  # or the reason why people cannot be run
    next_id: str
    next_pilot_id: str
    fields: dict[str, list[str]]  # each participant field to fill in, with the values typed so far
    unfinished: list[UnfinishedSession]  # newest first
    used_ids: set[str]  # as `name_key` gives them
    scenario: Path | None  # the table to propose for a virtual agent


def overview(project: Project) -> SeatingOverview:
    settings = project.settings.listening
    known = sessions.read_sessions(project)
    answered = sessions.count_answers(project)
    resumable = [session for session in reversed(known) if session.resumable]
    scenario = project.path / (settings.reference_scenario or "scenario.csv")
    fields = {field: field_values(known, field) for field in settings.typed_fields}
    if groups := {block.group for block in settings.blocks if block.group}:  # the blocks depend on it, so it is asked
        typed = field_values(known, "group")
        fields["group"] = sorted({*typed, *(as_known(group, typed) for group in groups)})
    return SeatingOverview(
        study=_study_or_problem(project),
        next_id=_next_participant_id(project, known),
        next_pilot_id=next_numbered_id(project, f"Pilot {settings.booth.prefix}"),
        fields=fields,
        unfinished=[UnfinishedSession(session, answered.get(session.id, 0)) for session in resumable],
        used_ids={name_key(session.participant) for session in known},
        scenario=scenario if scenario.is_file() else None,
    )


def next_numbered_id(project: Project, stem: str) -> str:
    """The stem with the first number that makes an id which nobody has or had."""
    used = {name_key(session.participant) for session in sessions.read_sessions(project)}
    names = (f"{stem}{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in used and not sessions.is_erased(project, name))


def field_values(known: Sequence[Session], field: str) -> list[str]:
    """The values that these sessions have in a participant field."""
    return sorted({session.fields[field] for session in known if session.fields.get(field)})


def _study_or_problem(project: Project) -> Study | UserError:
    try:
        return load_study(project)
    except AmbiguousEncoding:
        raise
    except UserError as error:
        return error


def _next_participant_id(project: Project, known: Sequence[Session]) -> str:
    booth = project.settings.listening.booth
    used = {session.participant for session in known}
    candidate = booth.next_participant(used)
    while sessions.is_erased(project, candidate):  # an erased id is known only by its digest
        used.add(candidate)
        candidate = booth.next_participant(used)
    return candidate


def fields_left_empty(project: Project, known: Mapping[str, Sequence[str]], typed: Mapping[str, str]) -> list[str]:
    """The empty fields that the results would miss: the covariates, and the group once anyone or a block has one."""
    needed = list(project.settings.listening.covariates)
    if known.get("group"):
        needed.insert(0, "group")
    return [name for name in needed if name in typed and not typed[name].strip()]

"""Adding a study's responses to a project."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import Labels
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.parsing import name_key, read_truth
from lingual_al.project import heard, sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.blocks import BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, factors_of, read_stimuli, with_role
from lingual_al.words import name_some
from lingual_al.workflows.exchange.responses.building import Responses
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.sources import ResponseFiles, load_responses
from lingual_al.workflows.exchange.responses.understanding import Understanding, understand
from lingual_al.workflows.listening.stimuli.answer_settings import with_answers
from lingual_al.workflows.listening.stimuli.study import check_covariates, design_of, save_listening


@dataclass(frozen=True)
class ResponsesImported:
    """What an import of responses added."""

    new_participants: int
    skipped_participants: int  # they were here already, or have withdrawn
    factors: list[str]
    stored_as: dict[str, str]  # the project's label for each of the table's, where they differ
    understanding: Understanding = field(compare=False, repr=False)


def study_so_far(project: Project) -> StudySoFar:
    settings = project.settings.listening
    stimuli = read_stimuli(project.path)
    tests = _tests(project)
    levels = {}
    for factor in factors_of(tests):
        levels[factor] = list(dict.fromkeys(test.levels[factor] for test in tests if factor in test.levels))
    chosen = settings.labels != ListeningSettings().labels or settings.buttons or any(one.expected for one in stimuli)
    fixed = bool(heard.labels_in_use(project) or (stimuli and chosen) or not settings.scale.is_two_choice)
    blocks = tuple(dict.fromkeys([*(block.name for block in settings.blocks), *heard.block_kinds(project)]))
    visits = max((session.visit for session in sessions.read_sessions(project) if session.of_participant), default=0)
    return StudySoFar(settings.scale, settings.renamed_labels if fixed else {}, fixed, levels, blocks, visits)


def import_responses(
    project: Project, files: ResponseFiles | Path, reading: Reading | None = None
) -> ResponsesImported:
    """Store the new participants, all or none. A project whose labels are still free takes the table's."""
    if isinstance(files, Path):
        files = load_responses([files], Runner())
    study = study_so_far(project)
    understanding = understand(files, reading or Reading(), study)
    responses = understanding.responses()
    settings = _with_covariates(project.settings.listening, responses)
    if not study.levels:  # a project that has a design keeps its own order
        settings = responses.order.applied_to(settings)
    if not study.labels_fixed and settings.scale != responses.scale:
        settings = replace(with_answers(settings, responses.scale), former_labels={})
    elif reading and reading.reference:
        settings = replace(settings, reference_label=responses.scale.reference)
    stored_as = _stored_labels(responses.labels, settings.labels)
    answers = {key: sessions.relabelled_answers(given, stored_as) for key, given in responses.answers.items()}
    answers = {key: _with_roles(settings, given) for key, given in answers.items()}
    try:
        arriving = _stimuli_answered(answers)
        if differences := heard.contradictions(arriving, _tests(project)):
            raise UserError(f"{name_some(differences)}. Give the columns, or the pattern's parts, the project's names.")
        design = design_of(settings, arriving)
        check_covariates(settings.covariates, design.factors)
        new = _not_yet_in(project, responses.sessions, answers)
    except UserError as error:
        raise UserError(f"{files}: {error}") from None
    plan = SessionPlan(design.to_dict(), replace(settings, between=(), method=LearnerMethod.BAYES))
    new = [replace(session, labels=settings.labels) for session in new]
    with project.transaction() as db:
        sessions.add_imported(project, new, plan, (answer for session in new for answer in answers[session.id]))
        for session in _with_new_fields(project, responses):
            sessions.update_session(db, session)
        if settings != project.settings.listening:
            save_listening(project, settings)
    added = len({session.participant for session in new})
    skipped = len({session.participant for session in responses.sessions}) - added
    return ResponsesImported(added, skipped, responses.factors, stored_as, understanding)


def _tests(project: Project) -> list[Stimulus]:
    """The project's test stimuli, or what was answered in a project that holds only imported answers."""
    return with_role(read_stimuli(project.path), "test") or heard.answered_stimuli(project)


def _with_covariates(settings: ListeningSettings, responses: Responses) -> ListeningSettings:
    covariates = tuple(dict.fromkeys([*settings.covariates, *responses.covariates]))
    fields = tuple(dict.fromkeys([*settings.participant_fields, *responses.covariates]))
    return replace(settings, covariates=covariates, participant_fields=fields)


def _with_roles(settings: ListeningSettings, answers: list[Answer]) -> list[Answer]:
    """Answers in one of the project's training blocks feed no results, wherever they were collected."""
    roles = {block.name: block.kind.value for block in settings.blocks if block.kind != BlockKind.TEST}
    return [replace(answer, role=roles[answer.block]) if answer.block in roles else answer for answer in answers]


def _with_new_fields(project: Project, responses: Responses) -> list[Session]:
    """The sessions that were imported before without a covariate that is asked for now."""
    arriving = {name_key(session.participant): session.fields for session in responses.sessions}
    changed = []
    for session in sessions.read_sessions(project):
        fields = arriving.get(name_key(session.participant), {})
        new = {name: fields[name] for name in responses.covariates if name in fields and name not in session.fields}
        if new and session.of_participant:
            revision = session.correction_revision + 1
            changed.append(replace(session, fields=session.fields | new, correction_revision=revision))
    return changed


def _stored_labels(tables: Labels, projects: Labels) -> dict[str, str]:
    """Where a project has labels of its own already, a table's 1 and 0 are its first and its second."""
    if set(tables) == set(projects):
        return {}
    by_truth = {read_truth(label): label for label in projects}
    if by_truth.keys() != {True, False}:
        by_truth = {True: projects[0], False: projects[1]}
    return {label: by_truth[read_truth(label)] for label in tables}


def _stimuli_answered(by_session: dict[str, list[Answer]]) -> list[Stimulus]:
    # Answers in one condition share one dict of levels, so its identity is a quick key.
    distinct = {(answer.item, id(answer.levels)): answer for answers in by_session.values() for answer in answers}
    return [Stimulus("", answer.item, answer.levels) for answer in distinct.values()]


def _not_yet_in(project: Project, arriving: list[Session], answers: dict[str, list[Answer]]) -> list[Session]:
    """The sessions of those who are neither here nor have withdrawn. An id with other answers here is refused."""
    known = sessions.read_sessions(project)
    by_visit = {(name_key(one.participant), one.visit): one.id for one in known if one.of_participant}
    known_ids = {session.id for session in known}
    new = []
    clashes: dict[str, None] = {}
    for session in arriving:
        withdrawn = sessions.is_erased(project, session.participant) or sessions.is_erased_session(project, session.id)
        if session.id in known_ids or withdrawn:
            continue
        twin_id = by_visit.get((name_key(session.participant), session.visit))
        if twin_id is None:
            new.append(session)
        elif _test_trials(sessions.answers_of(project, twin_id)) != _test_trials(answers[session.id]):
            clashes[session.participant] = None
    if clashes:
        raise UserError(
            f"the project has other answers for {name_some(list(clashes))}. Give these other ids or visits."
        )
    return new


def _test_trials(answers: list[Answer]) -> list[object]:
    return [(answer.levels, answer.item, answer.label, answer.block) for answer in answers if answer.role == "test"]

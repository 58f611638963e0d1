"""Making a session's plan, and finding the stimuli of a stored one again."""

from collections.abc import Sequence

from msgspec.structs import replace

from lingual_al.cues.design import Design
from lingual_al.cues.methods import LearnerMethod, balanced_trials
from lingual_al.cues.priors import starting_prior
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SessionBlock, SessionPlan, as_stored
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import TABLE, with_labels
from lingual_al.words import name_some
from lingual_al.workflows.listening.results.analysis import as_columns
from lingual_al.workflows.listening.sessions.blocks import for_participant
from lingual_al.workflows.listening.sessions.replay import block_design, heard_conditions
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli
from lingual_al.workflows.listening.stimuli.study import Study


def make_plan(
    project: Project, study: Study, session: Session, earlier: Sequence[Session], runner: Runner
) -> SessionPlan:
    """Each adaptive block starts from what the `earlier` sessions answered in that block, on the same visit."""
    settings, group = study.settings, session.fields.get("group", "")
    blocks = settings.blocks_of(session.visit, group)
    if not blocks:
        whom = f"the group {group}" if group else "someone without a group"
        raise UserError(f"The study has no block for {whom} on visit {session.visit}. Check the blocks under Set up.")
    planned = tuple(_plan_block(study, block, session) for block in blocks)
    plan = SessionPlan(study.design.to_dict(), settings, blocks=planned if settings.blocks else ())

    tests = [block for block in blocks if block.kind == BlockKind.TEST]
    adaptive = [block.name for block in tests if settings.for_block(block).method == LearnerMethod.BAYES]
    earlier = [other for other in earlier if other.visit == session.visit]
    priors = {}
    if adaptive and earlier and settings.use_earlier_listeners:
        by_session = sessions.read_answers(project, [other.id for other in earlier])
        for name in adaptive:
            design = block_design(plan, name)
            answers = [answer for given in by_session.values() for answer in given if answer.block == name]
            columns = as_columns(design, settings, earlier, _usable(design, answers))
            if prior := runner.call(starting_prior, design, columns, group or None):
                priors[name] = prior
    return as_stored(replace(plan, priors=priors))


def planned_study(project: Project, plan: SessionPlan, session: Session) -> Study:
    """The plan's design and settings, with those of today's stimuli that have a place in them."""
    design = Design.from_dict(plan.design)
    conditions = _condition_keys(design)
    stimuli = [
        stimulus
        for stimulus in with_labels(project_stimuli(project), plan.settings.labels)
        if stimulus.role != "test" or frozenset(stimulus.levels.items()) in conditions
    ]
    study = Study(plan.settings, stimuli, design)
    if gone := _sounds_gone(study, plan, session):
        raise UserError(
            f"{TABLE}: sounds for {name_some(gone, 1)} have gone since {session.participant}'s session began. "
            "Put them back to resume it; its answers are kept either way."
        )
    return study


def _plan_block(study: Study, block: Block, session: Session) -> SessionBlock:
    own = study.for_block(block)
    sounds = for_participant(own.sounds, study, session)
    if not sounds:
        raise UserError(f"The block {block.name} has no sounds for this participant. Check it under Set up.")
    if block.kind != BlockKind.TEST:
        return SessionBlock(block.name, files=[sound.file for sound in sounds])
    conditions = sorted({study.design.index(sound.levels) for sound in sounds})
    settings = own.settings
    is_balanced = settings.method == LearnerMethod.BALANCED
    if is_balanced and not balanced_trials(len(conditions), settings.max_trials, settings.repetitions):
        raise UserError(
            f"A balanced session plays all {len(conditions)} conditions equally often, which {settings.max_trials} "
            "trials cannot do. Allow more trials under Set up."
        )
    return SessionBlock(block.name, items={condition: own.items_of(condition) for condition in conditions})


def _sounds_gone(study: Study, plan: SessionPlan, session: Session) -> list[str]:
    """The conditions and files that the session would play, and that the study no longer lists."""
    design = study.design
    gone = []
    for block in plan.settings.all_blocks:
        planned = plan.planned(block.name)
        if not plan.blocks:
            heard = heard_conditions(design, study.settings, session)
            planned = SessionBlock(block.name, {condition: list(design.items_of(condition)) for condition in heard})
        if planned is None:
            continue
        own = study.for_block(block)
        files, conditions = {sound.file for sound in own.sounds}, set(own.conditions)
        gone += [file for file in planned.files if file not in files]
        for condition, items in planned.items.items():
            if condition not in conditions or not set(items) <= set(own.items_of(condition)):
                gone.append(design.name(condition))
    return gone


def _usable(design: Design, answers: Sequence[Answer]) -> list[Answer]:
    """The answers in this design's conditions. One to an item that has since gone still tells of the cues."""
    conditions = _condition_keys(design)
    items = set(design.items)
    return [
        answer if answer.item in items else replace(answer, item="")
        for answer in answers
        if answer.counts and frozenset(answer.levels.items()) in conditions
    ]


def _condition_keys(design: Design) -> set[frozenset[tuple[str, object]]]:
    return {frozenset(condition.items()) for condition in design.conditions}

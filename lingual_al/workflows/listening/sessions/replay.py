"""A stored session's learners, one for each test block, rebuilt from what the session started with."""

from collections.abc import Iterable
from typing import NamedTuple

from lingual_al.cues.design import Design
from lingual_al.cues.learner import Learner
from lingual_al.cues.methods import LearnerMethod, balanced_trials
from lingual_al.cues.scale import Response
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.project.settings.listening import ListeningSettings


class ToldTrial(NamedTuple):
    """A test trial as the learner is told it."""

    condition: int
    response: Response | None  # on the session's own scale; None for a time-out
    item: str | None


def between_levels(settings: ListeningSettings, session: Session) -> dict[str, str]:
    """This participant's level of each factor that varies between participants."""
    return {factor: session.fields[factor] for factor in settings.between}


def heard_conditions(design: Design, settings: ListeningSettings, session: Session) -> list[int]:
    """The conditions at this participant's levels of the factors that vary between participants."""
    return design.matching(between_levels(settings, session))


def latin_row(design: Design, settings: ListeningSettings, number: int) -> int:
    """Places in the counterbalancing go round the between-participant cells; each round takes the next row."""
    cells = {tuple(condition[factor] for factor in settings.between) for condition in design.conditions}
    return number // len(cells)


def block_design(plan: SessionPlan, block: str) -> Design:
    """The study's design, with only the items that this block plays."""
    planned = plan.planned(block)
    if planned is None or not plan.design["items"]:
        return Design.from_dict(plan.design)
    stored = plan.design.copy()
    stored["items"] = [planned.items.get(condition, []) for condition in range(len(stored["conditions"]))]
    return Design.from_dict(stored)


def fresh_learner(session: Session, plan: SessionPlan, block: str = MAIN_BLOCK) -> Learner:
    """The learner as it was before a test block's first answer. Running, resuming and replaying all start here.

    A block that the plan does not know, such as an imported one, has the study's own settings and design.
    """
    design = block_design(plan, block)
    settings = plan.settings_of(block)
    planned = plan.planned(block)
    conditions = list(planned.items) if planned else heard_conditions(design, settings, session)
    max_trials = settings.max_trials
    if settings.method == LearnerMethod.BALANCED and plan.has_whole_passes:
        max_trials = balanced_trials(len(conditions), max_trials, settings.repetitions) or max_trials
    return Learner(
        design,
        settings.method,
        plan.seed_of(block, session.seed),
        scale=settings.scale,
        group=session.fields.get("group") or None,
        prior=plan.priors.get(block),
        conditions=conditions,
        participant=latin_row(design, settings, session.number),
        target_rmse=settings.learners_target,
        min_trials=min(settings.min_trials, max_trials),
        max_trials=max_trials,
        aim=plan.aim,
    )


def told_trials(learner: Learner, answers: Iterable[Answer], block: str = MAIN_BLOCK) -> list[ToldTrial]:
    """What a block's learner is told of a session's answers: that block's test trials, time-outs included."""
    return [
        ToldTrial(
            learner.design.index(answer.levels),
            None if answer.label is None else learner.scale.response_of(answer.label),
            answer.item or None,
        )
        for answer in answers
        if answer.role == "test" and answer.block == block
    ]

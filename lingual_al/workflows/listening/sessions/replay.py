"""A stored session's learner, rebuilt from what the session started with."""

from collections.abc import Iterable
from typing import NamedTuple

from lingual_al.cues.design import Design
from lingual_al.cues.learner import Learner
from lingual_al.project.session_plans import SessionPlan
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.listening import ListeningSettings


class ToldTrial(NamedTuple):
    """A test trial as the learner is told it."""

    condition: int
    response: bool | None  # True for the session's first label, and None for a time-out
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


def fresh_learner(session: Session, plan: SessionPlan) -> Learner:
    """The learner as it was before the session's first answer. Running, resuming and replaying all start here."""
    design = Design.from_dict(plan.design)
    settings = plan.settings
    return Learner(
        design,
        settings.method,
        session.seed,
        scale=settings.scale,
        group=session.fields.get("group") or None,
        prior=plan.prior,
        conditions=heard_conditions(design, settings, session),
        participant=latin_row(design, settings, session.number),
        target_rmse=settings.learners_target,
        min_trials=min(settings.min_trials, settings.max_trials),
        max_trials=settings.max_trials,
        aim=plan.aim,
    )


def told_trials(design: Design, session: Session, answers: Iterable[Answer]) -> list[ToldTrial]:
    """What the learner is told of these answers: the test trials, time-outs included."""
    responses = {session.labels[0]: True, session.labels[1]: False, None: None}
    return [
        ToldTrial(design.index(answer.levels), responses[answer.label], answer.item or None)
        for answer in answers
        if answer.role == "test"
    ]

"""How a participant answered, and which of the exclusion criteria that fails."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import median

from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.parsing import read_number
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.listening import Exclusion
from lingual_al.workflows.listening.participants.expected import is_right

_ENOUGH_TO_JUDGE = 10  # test trials; anyone's first few answers may be all alike
FEWEST_WRONG_CATCHES = 2  # anyone can slip once


class ExclusionCriterion(StrEnum):
    """Each value is the name of the criterion's setting in `Exclusion`."""

    UNFINISHED = "unfinished"
    CATCH_TRIALS = "min_catch_correct"
    TIMEOUTS = "max_timeouts"
    SAME_ANSWER = "max_same_answer"
    REACTION_TIME = "min_median_rt"


@dataclass(frozen=True)
class Conduct:
    """How a participant answered. A measure is None where there is nothing to take it from."""

    trials: int  # test trials, time-outs included
    timeouts: int  # of test trials
    practice: int
    fillers: int
    catches: int
    catches_right: int
    catches_wrong: int  # a time-out is neither right nor wrong
    training: int
    training_judged: int  # answered, with an expected answer
    training_right: int
    exposures: int
    same_answer: float | None  # the share of the commonest answer
    median_rt: float | None  # seconds from the sound's onset
    replays: int
    dropouts: int
    resumptions: int

    @property
    def answered(self) -> int:
        """The number of test trials that got an answer."""
        return self.trials - self.timeouts

    @property
    def catches_answered(self) -> int:
        return self.catches_right + self.catches_wrong


def measure_conduct(answers: Sequence[Answer], scale: Scale) -> Conduct:
    """Sum up one session's answers, of every role."""
    roles = Counter(answer.role for answer in answers)
    answered = [answer for answer in answers if answer.counts]
    times = [answer.rt_onset for answer in answered if answer.rt_onset is not None]
    judged = Counter(
        (answer.role, is_right(scale, answer.label, answer.expected))
        for answer in answers
        if answer.expected and answer.label is not None
    )
    return Conduct(
        trials=roles["test"],
        timeouts=roles["test"] - len(answered),
        practice=roles["practice"],
        fillers=roles["filler"],
        catches=roles["catch"],
        catches_right=judged["catch", True],
        catches_wrong=judged["catch", False],
        training=roles["training"],
        training_judged=judged["training", True] + judged["training", False],
        training_right=judged["training", True],
        exposures=roles["exposure"],
        same_answer=_commonest_count(answered, scale) / len(answered) if answered else None,
        median_rt=median(times) if times else None,
        replays=sum(answer.replays for answer in answers),
        dropouts=sum(answer.dropouts for answer in answers),
        resumptions=answers[-1].resumed if answers else 0,
    )


def _commonest_count(answered: Sequence[Answer], scale: Scale) -> int:
    """No two answers on a slider are quite the same, so there it is the most that lie within a tenth of its length."""
    if scale.kind != AnswerKind.SLIDER:
        return max(Counter(answer.label for answer in answered).values())
    ratings = sorted(read_number(answer.label or "") or 0 for answer in answered)
    reach = (scale.highest - scale.lowest) / 10
    return max(bisect_right(ratings, rating + reach) - place for place, rating in enumerate(ratings))


def failed_criteria(criteria: Exclusion, session: Session, conduct: Conduct) -> list[ExclusionCriterion]:
    """The criteria that exclude this session. One that has nothing to go by is passed."""
    failed = []
    if criteria.unfinished and session.kind == "person" and not session.ended:
        failed.append(ExclusionCriterion.UNFINISHED)
    slipped_often = conduct.catches_wrong >= FEWEST_WRONG_CATCHES
    if slipped_often and conduct.catches_right / conduct.catches_answered < criteria.min_catch_correct:
        failed.append(ExclusionCriterion.CATCH_TRIALS)
    if conduct.trials and conduct.timeouts / conduct.trials > criteria.max_timeouts:
        failed.append(ExclusionCriterion.TIMEOUTS)
    if conduct.trials >= _ENOUGH_TO_JUDGE and (conduct.same_answer or 0) > criteria.max_same_answer:
        failed.append(ExclusionCriterion.SAME_ANSWER)
    if conduct.median_rt is not None and conduct.median_rt < criteria.min_median_rt:
        failed.append(ExclusionCriterion.REACTION_TIME)
    return failed

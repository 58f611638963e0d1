"""The ways to choose trials, and to end a session. Settings import this, so it imports nothing heavy."""

from enum import StrEnum
from typing import Final, Literal

OWN_RULE: Final = "own rule"
TargetRmse = float | Literal["own rule"] | None  # a number, the method's own stopping rule, or no early stop


class LearnerMethod(StrEnum):
    BAYES = "bayes"
    BALANCED = "balanced"
    PAPER = "paper"


class StopReason(StrEnum):
    PRECISE = "precise"  # the listener's weights are known as well as a full balanced session would make them
    TARGET = "target"  # the expected RMSE reached its target
    STABLE = "stable"  # the paper's 5% rule was met
    MAXIMUM = "maximum"


class Aim(StrEnum):
    """What the adaptive method chooses its trials to find out."""

    WEIGHTS = "weights"
    PROBABILITIES = "probabilities"


def balanced_trials(conditions: int, max_trials: int, repetitions: int = 0) -> int:
    """The length of a session that plays every condition equally often. It is 0 if not one pass fits.

    Without `repetitions`, it has as many whole passes as fit in `max_trials`.
    """
    return conditions * (repetitions or max_trials // conditions)

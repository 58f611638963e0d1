"""How a session's errors change from trial to trial, for the live panel and for simulations."""

import math
from collections.abc import Iterable

import numpy as np

from lingual_al.cues.learner import Learner
from lingual_al.cues.methods import StopReason
from lingual_al.cues.paper import MARGINAL_GAIN, WINDOW, rmse_gain, stopping_gain
from lingual_al.cues.scale import Response

__all__ = ["MARGINAL_GAIN", "Curves", "replay", "rmse"]


def rmse(estimate: np.ndarray, target: np.ndarray) -> float:
    """Over the conditions where both are known; NaN if there is none."""
    errors = estimate - target
    errors = errors[~np.isnan(errors)]
    return float(np.sqrt(np.mean(errors**2))) if len(errors) else math.nan


class Curves:
    """Lists with one entry a trial, NaN where a measure is not defined.

    `rmse_responses` is against the proportions answered so far, and `rmse_reference` against `reference`, the true or
    expected probabilities. `rmse_gain` follows the latter if there is one, else the former.
    """

    def __init__(self, reference: np.ndarray | None = None) -> None:
        self.reference = reference
        self.expected_rmse: list[float] = []
        self.rmse_responses: list[float] = []
        self.rmse_reference: list[float] = []
        self.rmse_gain: list[float] = []
        self.stopping_gain: list[float] = []
        self.stop_trial: int | None = None  # where the learner's own rule, not the maximum, first said to stop
        self._recent: list[np.ndarray] = []

    def record(self, learner: Learner) -> None:
        """Add the trial that the learner has just been told."""
        heard = learner.conditions
        probability = learner.probability[heard]
        self.expected_rmse.append(learner.expected_rmse)
        self.rmse_responses.append(rmse(probability, learner.observed[heard]))
        if self.reference is None:
            self.rmse_reference.append(math.nan)
            self.rmse_gain.append(rmse_gain(self.rmse_responses))
        else:
            self.rmse_reference.append(rmse(probability, self.reference[heard]))
            self.rmse_gain.append(rmse_gain(self.rmse_reference))
        self._recent = [*self._recent[-WINDOW:], probability]
        self.stopping_gain.append(stopping_gain(self._recent))
        if self.stop_trial is None and learner.stop_reason not in (None, StopReason.MAXIMUM):
            self.stop_trial = learner.trials

    @property
    def speed_trial(self) -> int | None:
        return first_marginal(self.rmse_gain)


def first_marginal(gains: Iterable[float]) -> int | None:
    """The first trial, counted from 1, whose gain is under 5%."""
    return next((trial for trial, gain in enumerate(gains, start=1) if gain < MARGINAL_GAIN), None)


def replay(
    learner: Learner,
    answers: Iterable[tuple[int, Response | None, str | None]],
    reference: np.ndarray | None = None,
    *,
    curves: Curves | None = None,
) -> Curves:
    """Tell the learner each (condition, response, item). To go on later, pass the new answers and the same curves."""
    curves = curves or Curves(reference)
    for condition, response, item in answers:
        learner.tell(condition, response, item)
        curves.record(learner)
    return curves

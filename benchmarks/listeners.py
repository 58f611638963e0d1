"""Synthetic listeners with two choices, for checking the learner and the planner from outside."""

import numpy as np

from lingual_al.cues.agents import Agent, play
from lingual_al.cues.design import Design
from lingual_al.cues.learner import Learner
from lingual_al.cues.link import LOGISTIC


def draw_deviations(
    design: Design, count: int, rng: np.random.Generator, *, bias_sd: float, weight_sd: float | np.ndarray
) -> np.ndarray:
    """How `count` listeners or items differ from the typical one, in log-odds shaped (count, conditions).

    Each has a bias from N(0, bias_sd²), and a change to each main weight from N(0, weight_sd²). `weight_sd` is one
    number, or one for each main term.
    """
    regression = design.regression
    columns = regression.matrix[:, regression.order <= 1]
    sd = np.append(bias_sd, np.broadcast_to(weight_sd, columns.shape[1] - 1))
    return np.asarray(rng.normal(0, sd, (count, len(sd))) @ columns.T)


def draw_listeners(
    design: Design,
    probability: np.ndarray,
    count: int,
    rng: np.random.Generator,
    *,
    bias_sd: float = 0.5,
    weight_sd: float = 0.8,
) -> np.ndarray:
    """Probabilities shaped (count, conditions) of listeners who differ around a typical one."""
    deviations = draw_deviations(design, count, rng, bias_sd=bias_sd, weight_sd=weight_sd)
    return LOGISTIC.mean(LOGISTIC.log_odds(probability) + deviations[:, :, None])


def run_study(learner: Learner, listeners: np.ndarray, seed: int, trials: int | None = None) -> None:
    """Seat an agent for each row of `listeners` in turn. Read the outcome with `learner.fit()`."""
    for number, probability in enumerate(listeners):
        if number:
            learner.next_listener()
        for _ in play(learner, Agent(probability, seed * len(listeners) + number), trials):
            pass

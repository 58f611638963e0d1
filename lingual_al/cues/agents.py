"""Virtual agents, who answer by drawing from known probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, logit

from lingual_al.cues.design import Design
from lingual_al.cues.learner import Learner
from lingual_al.cues.link import Link, drawn_outcome
from lingual_al.cues.scale import TWO_CHOICES, Response, Scale

_AGENT_STREAM = 1_000_003  # keeps an agent's draws apart from those of a learner with the same seed
_NEARLY_NEVER = 0.001


class Agent:
    """A listener with a known mean answer in each condition, shaped as `Estimate.probability`.

    On a scale, `thresholds` say how it uses the points (see `Link`). A slider is always set to the middle of a bin.
    """

    def __init__(
        self,
        probability: Sequence[float] | np.ndarray,
        seed: int,
        scale: Scale = TWO_CHOICES,
        thresholds: Sequence[float] = (),
    ) -> None:
        self.probability = np.asarray(probability, dtype=float)
        self.seed, self.scale = seed, scale
        if scale.is_ordered:
            link = Link(scale, tuple(thresholds))
            self._chances_above = link.chances_above(link.log_odds(self.probability))
        elif scale.has_categories:
            self._chances_above = 1 - self.probability.cumsum(axis=1)[:, :-1]
        else:
            self._chances_above = self.probability[:, None]

    def answer(self, condition: int, trial: int) -> Response:
        """The draw depends on the seed and the trial alone, so a resumed session goes on as it would have."""
        draw = np.random.default_rng([self.seed % 2**64, _AGENT_STREAM, trial]).random()
        return self.scale.response_at(int(drawn_outcome(self._chances_above[condition], draw)))


def finite_log_odds(probability: np.ndarray) -> np.ndarray:
    """Log-odds, with a probability of exactly 0 or 1 taken to mean nearly never or nearly always."""
    certain = (probability <= 0) | (probability >= 1)
    return np.asarray(logit(np.where(certain, np.clip(probability, _NEARLY_NEVER, 1 - _NEARLY_NEVER), probability)))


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
    return np.asarray(expit(finite_log_odds(probability) + deviations))


def play(learner: Learner, agent: Agent, trials: int | None = None) -> Iterator[tuple[int, Response]]:
    """Run a session, yielding each condition and answer: `trials` of them, or until the learner is finished."""

    def is_over() -> bool:
        return learner.finished if trials is None else learner.trials >= trials

    while not is_over():
        condition = learner.ask()
        response = agent.answer(condition, learner.trials)
        learner.tell(condition, response, learner.ask_item(condition))
        yield condition, response


def run_study(learner: Learner, listeners: np.ndarray, seed: int, trials: int | None = None) -> None:
    """Seat an agent for each row of `listeners` in turn. Read the outcome with `learner.fit()`."""
    for number, probability in enumerate(listeners):
        if number:
            learner.next_listener()
        for _ in play(learner, Agent(probability, seed * len(listeners) + number), trials):
            pass

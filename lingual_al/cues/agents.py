"""Virtual agents, who answer by drawing from known probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np

from lingual_al.cues.learner import Learner
from lingual_al.cues.link import Link, drawn_outcome
from lingual_al.cues.scale import TWO_CHOICES, Response, Scale

_AGENT_STREAM = 1_000_003  # keeps an agent's draws apart from those of a learner with the same seed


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


def play(learner: Learner, agent: Agent, trials: int | None = None) -> Iterator[tuple[int, Response]]:
    """Run a session, yielding each condition and answer: `trials` of them, or until the learner is finished."""

    def is_over() -> bool:
        return learner.finished if trials is None else learner.trials >= trials

    while not is_over():
        condition = learner.ask()
        response = agent.answer(condition, learner.trials)
        learner.tell(condition, response, learner.ask_item(condition))
        yield condition, response

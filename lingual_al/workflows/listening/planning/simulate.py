"""Virtual agents answer a scenario, and the estimates are compared with the truth, as in the paper's table 1."""

import math
from dataclasses import dataclass

import numpy as np

from lingual_al.cues.agents import Agent, play
from lingual_al.cues.answers import MAX_LISTENERS
from lingual_al.cues.curves import first_marginal, rmse
from lingual_al.cues.learner import Learner
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.paper import WINDOW, rmse_gain, stopping_gain
from lingual_al.cues.scale import Response, Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.workflows.listening.planning.scenario import Scenario

CHECKPOINTS = (8, 16, 32, 48, 64)
MAX_TRIALS = 2000
MAX_ANSWERS = 200_000


@dataclass(frozen=True)
class Checkpoint:
    """The group's estimate after each agent has answered `trial` times."""

    trial: int
    r: float  # correlation with the truth
    rmse: float  # against the truth
    rmse_responses: float  # against the agents' first answers in each condition
    rmse_individual: float  # of one agent's own estimate, against the truth


@dataclass(frozen=True)
class Simulation:
    """`speed_trial` and `stop_trial` are the paper's two 5% measures, on the mean of the agents' own estimates."""

    checkpoints: list[Checkpoint]
    speed_trial: int | None
    stop_trial: int | None


def simulate(
    scenario: Scenario,
    runner: Runner,
    *,
    method: str = LearnerMethod.BAYES,
    agents: int = 16,
    trials: int = 64,
    seed: int = 0,
) -> Simulation:
    """Let identical agents answer the scenario one after another, and score the estimates at each checkpoint.

    Each checkpoint is a study of its own length, so that no agent starts from more answers than it reports.
    """
    if not (1 <= agents <= MAX_LISTENERS and 1 <= trials <= MAX_TRIALS and agents * trials <= MAX_ANSWERS):
        raise UserError(
            f"Simulate 1 to {MAX_LISTENERS:,} agents with 1 to {MAX_TRIALS:,} trials each, "
            f"and at most {MAX_ANSWERS:,} answers in all."
        )
    studies = [_SimulatedStudy(scenario, method, seed, length) for length in CHECKPOINTS if length < trials]
    longest = _SimulatedStudy(scenario, method, seed, trials, traced=True)
    studies.append(longest)
    for agent in runner.track(range(agents), "Simulating agents"):
        for study in studies:
            study.run_agent(seed * MAX_LISTENERS + agent)

    mean_first_answers = np.ma.masked_invalid(longest.first_answers).mean(axis=0).filled(np.nan)
    mean_estimates = list(longest.summed_estimates / agents)
    errors = [rmse(estimate, scenario.probability) for estimate in mean_estimates]
    windows = [slice(max(trial - WINDOW, 0), trial + 1) for trial in range(trials)]
    return Simulation(
        checkpoints=[study.checkpoint(mean_first_answers) for study in studies],
        speed_trial=first_marginal(rmse_gain(errors[window]) for window in windows),
        stop_trial=first_marginal(stopping_gain(mean_estimates[window]) for window in windows),
    )


class _SimulatedStudy:
    """One learner, whose agents each answer `trials` times. Only a traced study sums its estimates, which is slow."""

    def __init__(self, scenario: Scenario, method: str, seed: int, trials: int, *, traced: bool = False) -> None:
        self._learner = Learner(scenario.design, method, seed, scale=scenario.scale)
        self._scale = scenario.scale
        self._truth = scenario.probability
        self._trials = trials
        self._traced = traced
        self._squared_errors: list[float] = []  # of each agent's final estimate
        self.summed_estimates = np.zeros((trials, *self._truth.shape))  # over the agents, by trial and condition
        self.first_answers: list[np.ndarray] = []  # by agent and condition; NaN where a condition was never asked

    def run_agent(self, seed: int) -> None:
        if self._learner.trials:
            self._learner.next_listener()
        first_answers = np.full(self._truth.shape, np.nan)
        answers = play(self._learner, Agent(self._truth, seed, self._scale), self._trials)
        for trial, (condition, response) in enumerate(answers):
            if np.isnan(first_answers[condition]).all():
                first_answers[condition] = _as_mean(self._scale, response)
            if self._traced:
                self.summed_estimates[trial] += self._learner.probability
        self.first_answers.append(first_answers)
        self._squared_errors.append(rmse(self._learner.probability, self._truth) ** 2)

    def checkpoint(self, mean_first_answers: np.ndarray) -> Checkpoint:
        group_estimate = self._learner.population().probability
        return Checkpoint(
            trial=self._trials,
            r=_correlation(group_estimate, self._truth),
            rmse=rmse(group_estimate, self._truth),
            rmse_responses=rmse(group_estimate, mean_first_answers),
            rmse_individual=math.sqrt(np.mean(self._squared_errors)),
        )


def _as_mean(scale: Scale, response: Response) -> np.ndarray | float:
    """One answer in the shape of a condition's mean answer."""
    if scale.has_categories:
        return np.asarray(np.eye(scale.size)[int(response)])
    return scale.position_of(response) if scale.is_ordered else float(response)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's r, which is NaN if either side is constant."""
    if np.ptp(first) > 0 and np.ptp(second) > 0:
        return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])
    return math.nan

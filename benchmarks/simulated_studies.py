"""Synthetic studies whose true weights are known: python -m benchmarks.simulated_studies --help"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import click
import numpy as np
from scipy.special import logit

from lingual_al import Design, Scale
from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.cohort import Cohort
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.methods import OWN_RULE, LearnerMethod
from lingual_al.cues.priors import starting_prior
from lingual_al.cues.results import WeightSummary
from lingual_al.cues.scale import Response

LISTENERS, FEWEST_TRIALS = 20, 16
BIAS_SD, ITEM_BIAS_SD = 0.6, 0.4
STRETCH_SD, GAP_SD = 0.3, 0.3  # how listeners differ in the log of a scale's width, and of each gap besides
SCALES = {
    "two": Scale(),
    "ratings": Scale.ratings(1, 6),
    "slider": Scale.slider(),
    "categories": Scale.choices("first", "second", "third", reference="third"),
}


class Cue(NamedTuple):
    values: list[int]
    weight: float
    listener_sd: float


@dataclass(frozen=True)
class Case:
    cues: list[Cue]
    items: int = 0
    item_weight_sd: float = 0

    def design(self) -> Design:
        names = [f"cue{number}" for number in range(len(self.cues))]
        grid = itertools.product(*(cue.values for cue in self.cues))
        return Design([dict(zip(names, row, strict=True)) for row in grid], [f"item{n}" for n in range(self.items)])

    def weights(self, scale: Scale) -> np.ndarray:
        """The population's, shaped (compared labels, cues). A second category has half of them, in reverse order."""
        first = np.array([cue.weight for cue in self.cues])
        return np.array([first, first[::-1] / 2])[: len(scale.compared)]


STEPS = [1, 2, 3, 4, 5]
CASES = {
    "three two-level cues": Case([Cue([0, 1], 2.5, 0.9), Cue([0, 1], 0.8, 0.6), Cue([0, 1], 0, 0.5)], items=8),
    "items differ": Case([Cue([0, 1], 1.5, 0.5), Cue([0, 1], 0, 0.5)], items=8, item_weight_sd=0.5),
    "5 x 5": Case([Cue(STEPS, 7, 2.5), Cue(STEPS, 1, 1)], items=4),
    "steep 7 x 7": Case([Cue(list(range(0, 70, 10)), 16, 4), Cue(list(range(200, 340, 20)), 3, 1.5)]),
    "uneven steps": Case([Cue([0, 5, 10, 20, 40, 80], 8, 2), Cue([180, 220, 260], 0, 1)]),
}


class Study:
    """Listeners and items drawn from a case. With two choices and with ratings, a seed gives the same ones."""

    def __init__(self, case: Case, scale: Scale, seed: int, *, spread: bool = False) -> None:
        """A typical listener uses every point equally often at log-odds of 0, or with `spread` over all sounds."""
        self.design, self.scale, self.seed = case.design(), scale, seed
        rng, labels, cues = np.random.default_rng(seed), len(scale.compared), len(case.cues)
        self._columns = self.design.regression.matrix[:, : 1 + cues]
        listener_sd = [BIAS_SD, *(cue.listener_sd for cue in case.cues)]
        self.coefficients = rng.normal(
            np.insert(case.weights(scale), 0, 0, axis=1), listener_sd, (LISTENERS, labels, 1 + cues)
        )
        item_sd = [ITEM_BIAS_SD] + [case.item_weight_sd] * cues
        self._items = {item: rng.normal(0, item_sd, (labels, 1 + cues)) for item in self.design.items}
        points = np.arange(1, scale.size) / scale.size
        perceived = logit((np.arange(1000) + 0.5) / 1000)[:, None]
        if spread:
            perceived = perceived + self._columns[:, 1:] @ case.weights(scale)[0]
        typical = np.diff(np.quantile(perceived, points))
        gaps = (
            typical * rng.lognormal(0, STRETCH_SD, (LISTENERS, 1)) * rng.lognormal(0, GAP_SD, (LISTENERS, len(typical)))
        )
        from_first = np.insert(gaps.cumsum(axis=1), 0, 0, axis=1)
        self._thresholds = from_first - np.median(from_first, axis=1, keepdims=True)

    def responder(self, listener: int) -> Callable[[int, str | None], Response]:
        rng = np.random.default_rng([self.seed, listener])

        def respond(condition: int, item: str | None) -> Response:
            log_odds = (self.coefficients[listener] + self._items.get(item or "", 0)) @ self._columns[condition]
            if self.scale.has_categories:
                return int(np.argmax(np.append(log_odds, 0) + rng.gumbel(size=self.scale.size)))
            return self.scale.response_at(int((log_odds + rng.logistic() > self._thresholds[listener]).sum()))

        return respond

    def run_at_random(self, trials: int) -> list[list[tuple]]:
        """Without a learner, which is much quicker."""
        rng, sessions = np.random.default_rng(self.seed + 1), []
        for listener in range(LISTENERS):
            respond, conditions = (
                self.responder(listener),
                np.resize(rng.permutation(len(self.design)), trials).tolist(),
            )
            items = rng.choice(self.design.items or [""], trials).tolist()
            played = zip(conditions, items, strict=True)
            sessions.append(
                [(f"{listener:02}", condition, respond(condition, item), item) for condition, item in played]
            )
        return sessions

    def fit(self, sessions: list[list[tuple]], trials: int | None = None) -> list[StudyWeights]:
        """By compared label, from each listener's first `trials`."""
        answers = Answers.of_rows([row for rows in sessions for row in rows[:trials]], scale=self.scale)
        fit = StudyWeights(self.design, answers, Tally(self.design, answers), lapses=True)
        return [fit.for_label(label) for label in self.scale.compared]

    def own_weights(self, sessions: list[list[tuple]], trials: int | None = None) -> np.ndarray:
        """Listeners' estimated and true main weights for the first label, shaped (2, listeners, cues)."""
        estimates = [_main_weights(summary)[0] for summary in self.fit(sessions, trials)[0].of_listeners()]
        return np.array([estimates, self.coefficients[:, 0, 1:]])


def run(studies: list[Study], method: str, trials: int, *, stop_early: bool = False) -> list[list[list[tuple]]]:
    """By study and listener, the rows for `Answers`. The studies take their trials in step, which is quick."""
    design, scale, rng = studies[0].design, studies[0].scale, np.random.default_rng(studies[0].seed)
    sessions: list[list[list[tuple]]] = [[] for _ in studies]

    def draw() -> np.ndarray:
        return rng.random(len(studies))

    for listener in range(LISTENERS):
        priors = [None] * len(studies)
        if method == "bayes":
            priors = [
                starting_prior(design, Answers.of_rows(list(itertools.chain(*own)), scale=scale)) for own in sessions
            ]
        cohort = Cohort(design, LearnerMethod(method), scale, np.arange(len(design)), priors, [listener] * len(studies))
        responders, going = [study.responder(listener) for study in studies], np.ones(len(studies), dtype=bool)
        for own in sessions:
            own.append([])
        for trial in range(1, trials + 1):
            conditions = cohort.ask(draw)
            items = cohort.ask_items(conditions, draw)
            outcomes = np.zeros(len(studies), dtype=int)
            for study in np.flatnonzero(going):
                item = design.items[items[study]] if design.items else None
                response = responders[study](conditions[study], item)
                sessions[study][-1].append((f"{listener:02}", int(conditions[study]), response, item))
                outcomes[study] = scale.outcome_of(response)
            cohort.tell(conditions, items, outcomes if method == "bayes" else None)
            if stop_early and trial >= FEWEST_TRIALS:
                going &= ~cohort.meets_rule(OWN_RULE, trials)
            if not going.any():
                break
    return sessions


def _draw_studies(case: Case, answers: str, seed: int, count: int, *, spread: bool = False) -> list[Study]:
    return [Study(case, SCALES[answers], number, spread=spread) for number in range(seed, seed + count)]


def _own_weights(
    studies: list[Study], sessions: list[list[list[tuple]]], trials: int | None = None
) -> list[np.ndarray]:
    return [study.own_weights(own, trials) for study, own in zip(studies, sessions, strict=True)]


def _main_weights(summary: WeightSummary) -> np.ndarray:
    """Their estimates, lower bounds and upper bounds."""
    return np.array(
        [(weight.estimate, weight.lower, weight.upper) for weight in summary.weights if weight.order == 1]
    ).T


def _squared_error(own_weights: list[np.ndarray]) -> float:
    """The geometric mean over cues, so that each counts alike."""
    estimates, truth = np.concatenate(own_weights, axis=1)
    return float(np.exp(np.log(((estimates - truth) ** 2).mean(axis=0)).mean()))


def _correlation(own_weights: list[np.ndarray]) -> float:
    estimates, truth = np.concatenate(own_weights, axis=1)
    return float(np.mean([np.corrcoef(one, other)[0, 1] for one, other in zip(estimates.T, truth.T, strict=True)]))


answers_option = click.option("--answers", type=click.Choice(list(SCALES)), default="two", show_default=True)
seed_option = click.option("--seed", default=0, help="Of the first study.")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@answers_option
@click.option("--method", type=click.Choice(["bayes", "random"]), default="bayes", show_default=True)
@click.option("--trials", default=128, show_default=True, help="The most in a session.")
@click.option("--studies", default=100, show_default=True)
@seed_option
def coverage(answers: str, method: str, trials: int, studies: int, seed: int) -> None:
    """How often the population's 95% intervals hold the true main weights, and the bias of weights of 1 or more."""
    for name, case in CASES.items():
        drawn = _draw_studies(case, answers, seed, studies)
        if method == "bayes":
            sessions = run(drawn, method, trials, stop_early=True)
        else:
            sessions = [study.run_at_random(trials) for study in drawn]
        found = [[_main_weights(fit.of_population()) for fit in fits] for fits in map(Study.fit, drawn, sessions)]
        estimate, lower, upper = np.moveaxis(np.array(found), 2, 0)
        truth = case.weights(SCALES[answers])
        covered = ((lower <= truth) & (truth <= upper)).mean(axis=0)
        bias = estimate.mean(axis=0)[truth >= 1] / truth[truth >= 1] - 1
        print(f"{name:22} coverage {covered.mean():.3f}, worst {covered.min():.3f}; bias {bias.round(3)}", flush=True)


@main.command()
@answers_option
@click.option("--studies", default=20, show_default=True)
@seed_option
def adaptive(answers: str, studies: int, seed: int) -> None:
    """What choosing trials gains, at 64 trials and under the default stopping rule."""
    for name, case in CASES.items():
        drawn = _draw_studies(case, answers, seed, studies)
        balanced, chosen = run(drawn, "balanced", 128), run(drawn, "bayes", 128, stop_early=True)
        gain = _squared_error(_own_weights(drawn, balanced, 64))
        gain /= _squared_error(_own_weights(drawn, run(drawn, "bayes", 64)))
        ours, theirs = (_correlation(_own_weights(drawn, sessions)) for sessions in (chosen, balanced))
        median = np.median([len(rows) for sessions in chosen for rows in sessions])
        print(f"{name:22} gain {gain:.2f}; {median:.0f} trials: r {ours:.2f}; 128 balanced: r {theirs:.2f}", flush=True)


@main.command()
@click.option("--studies", default=20, show_default=True)
@seed_option
def saving(studies: int, seed: int) -> None:
    """The share of 64 two-button trials with which six points give listeners' own weights the same error.

    Listeners either keep the points close to their boundary, whatever they hear, or spread them over all the sounds.
    """
    lengths, shares = [8, 16, 28, 40, 56], []
    for name, case in CASES.items():
        with_two = _draw_studies(case, "two", seed, studies)
        wanted = _squared_error(_own_weights(with_two, run(with_two, "bayes", 64)))
        shares.append([])
        for spread in (False, True):
            with_six = _draw_studies(case, "ratings", seed, studies, spread=spread)
            sessions = run(with_six, "bayes", lengths[-1])
            errors = np.array([_squared_error(_own_weights(with_six, sessions, trials)) for trials in lengths])
            shares[-1].append(np.interp(1 / wanted, 1 / errors, lengths, right=np.nan) / 64)
        print(f"{name:22} points close: {shares[-1][0]:.0%}, spread: {shares[-1][1]:.0%}", flush=True)
    print("On average, close: {:.0%}, spread: {:.0%}".format(*np.mean(shares, axis=0)))


if __name__ == "__main__":
    main()

"""The learner's benchmarks: python -m benchmarks.learner --help"""

import itertools
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import click
import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks.listeners import draw_listeners, run_study
from lingual_al import Design, Learner, Scale
from lingual_al.cues.agents import Agent, play
from lingual_al.cues.answers import Answers
from lingual_al.cues.curves import rmse
from lingual_al.cues.priors import starting_prior
from lingual_al.jobs import Runner
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.planning.simulate import simulate

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("scenario", type=FILE)
@click.option("--seeds", default=100, show_default=True)
def paper(scenario: Path, seeds: int) -> None:
    """The paper's table 1, as the mean of many simulations."""
    runs = [simulate(read_scenario(scenario), Runner(), method="paper", seed=seed) for seed in range(seeds)]
    print("trial r rmse rmse_responses rmse_individual")
    for trial, *values in np.mean([list(map(astuple, run.checkpoints)) for run in runs], axis=0):
        print(int(trial), *(f"{value:.2f}" for value in values))
    for name in ("speed_trial", "stop_trial"):
        print(name, "5th, 50th and 95th percentiles:", np.percentile([getattr(run, name) for run in runs], [5, 50, 95]))


@main.command()
@click.argument("scenarios", nargs=-1, required=True, type=FILE)
@click.option("--target", default=0.10, show_default=True)
@click.option("--studies", default=10, show_default=True, help="Of 12 listeners; 4 times as many first listeners.")
def stopping(scenarios: tuple[Path, ...], target: float, studies: int) -> None:
    """The true RMSE of sessions that stop at the target, and how many trials they take."""
    for path in scenarios:
        scenario = read_scenario(path)
        sessions: dict[str, list[tuple[float, int]]] = {"first": [], "later": []}
        for seed in range(4 * studies):
            learner = Learner(scenario.design, seed=seed, target_rmse=target, max_trials=600)
            count = 12 if seed < studies else 1
            people = draw_listeners(scenario.design, scenario.probability, count, np.random.default_rng(seed))
            for number, truth in enumerate(people):
                if number:
                    learner.next_listener()
                trials = len(list(play(learner, Agent(truth, 100 * seed + number))))
                if learner.stop_reason == "target":
                    sessions["later" if number else "first"].append((rmse(learner.probability, truth) ** 2, trials))
        for who, rows in sessions.items():
            squared, length = np.mean(rows, axis=0)
            ratio = squared**0.5 / target
            print(f"{path.stem:28}{who:6} {len(rows):4} sessions: {ratio:.2f} x target, {length:.0f} trials")


@main.command()
@click.argument("scenarios", nargs=-1, required=True, type=FILE)
@click.option("--studies", default=10, show_default=True, help="Of 16 listeners; 4 times as many first listeners.")
def savings(scenarios: tuple[Path, ...], studies: int) -> None:
    """How many times more trials a lab needs for probabilities as close, with a balanced order and logistic regression.

    That is the ratio of the mean squared errors. The lab fits each listener alone, with main effects and a ridge.
    """
    for path in scenarios:
        scenario = read_scenario(path)
        design, first, later = scenario.design, [], []
        for seed in range(4 * studies):
            first.append(_errors(Learner(design, seed=seed), scenario.probability, 64, seed))
        for seed in range(studies):
            learner = Learner(design, seed=seed)
            people = draw_listeners(design, scenario.probability, 16, np.random.default_rng(seed))
            for number, truth in enumerate(people):
                errors = _errors(learner, truth, 32, 100 * seed + number)
                if number >= 8:
                    later.append(errors)
                learner.next_listener()
        for who, rows in {"a first listener, 64 trials": first, "listeners 9 to 16, 32 trials": later}.items():
            ours, theirs, covered = np.mean(rows, axis=0)
            print(f"{path.stem:28}{who:30} saving {theirs / ours:.2f}, coverage {covered:.2f}", flush=True)


def _errors(learner: Learner, truth: np.ndarray, trials: int, seed: int) -> tuple[float, float, float]:
    """The learner's mean squared error, the lab's, and the share of the learner's intervals that hold the truth."""
    list(play(learner, Agent(truth, seed), trials))
    estimate = learner.estimate()

    regression, rng = learner.design.regression, np.random.default_rng(seed)
    cues = (regression.matrix / regression.spread)[:, regression.order == 1]
    conditions = np.resize(rng.permutation(len(truth)), trials)
    answers = rng.random(trials) < truth[conditions]
    theirs = np.full(len(truth), answers.mean())
    if 0 < answers.sum() < trials:
        theirs = LogisticRegression().fit(cues[conditions], answers).predict_proba(cues)[:, 1]
    covered = np.mean((estimate.lower <= truth) & (truth <= estimate.upper))
    return rmse(estimate.probability, truth) ** 2, rmse(theirs, truth) ** 2, float(covered)


@main.command("false-positives")
@click.option("--listeners", default=12, show_default=True)
@click.option("--studies", default=300, show_default=True)
def false_positives(listeners: int, studies: int) -> None:
    """How often two cues without effect are called non-zero, with adaptive trials and early stopping."""
    design = _crossed(strong=range(2), weak=range(2), null=range(2), null_steps=range(3))
    typical = expit((design.codes[:, :2] - 0.5) @ [2.5, 0.8])
    called, covered = [], []
    for seed in range(studies):
        spread = (0.5, 1, 2)[seed % 3]
        rng = np.random.default_rng(seed)
        people = draw_listeners(design, typical, listeners, rng, bias_sd=0.5 * spread, weight_sd=0.8 * spread)
        learner = Learner(design, seed=seed)
        run_study(learner, people, seed)
        strong, weak, null, null_steps, *interactions = learner.fit().population.weights
        called.append([null.detected, null_steps.detected, np.mean([weight.detected for weight in interactions])])
        covered.append([strong.lower < 2.5 < strong.upper, weak.lower < 0.8 < weak.upper])
    print("Called non-zero (two-level cue, ordered cue, interactions):", np.mean(called, axis=0).round(3))
    print(
        "  where listeners differ little, usually, much:",
        [np.mean(called[n::3], axis=0)[:2].mean().round(3).item() for n in range(3)],
    )
    print("Intervals that cover the strong and the weak cue's weight:", np.mean(covered, axis=0).round(3))


@main.command()
def speed() -> None:
    """Milliseconds for a trial's choice, update and stopping check, beside questplus. Unix only."""
    import resource

    small = _crossed(**{f"cue{n}": range(2) for n in range(4)})
    binary = _crossed(**{f"cue{n}": range(2) for n in range(10)})
    graded = _crossed(**{f"cue{n}": range(4) for n in range(5)})
    for name, design in {"16 conditions": small, "2^10 conditions": binary, "4^5 conditions": graded}.items():
        truth = expit(design.basis.matrix[:, 1] * 1.2)
        rng = np.random.default_rng(0)
        people = draw_listeners(design, truth, 199, rng)
        listener, condition = np.repeat(np.arange(199), 64), rng.integers(len(design), size=199 * 64)
        response = rng.random(len(listener)) < people[listener, condition]
        started = time.perf_counter()
        prior = starting_prior(design, Answers(listener.astype(str).tolist(), condition.tolist(), response.tolist()))
        between = time.perf_counter() - started
        first, later = (_per_trial(_our_trial(Learner(design, seed=1, prior=p), truth)) for p in (None, prior))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        print(
            f"{name:16} first listener {first:.2f} ms, 200th {later:.2f} ms ({between:.2f} s to start); {peak:.0f} MB"
        )
    scales = {"6 points": Scale.ratings(1, 6), "slider": Scale.slider()}
    scales |= {f"{count} categories": Scale.choices(*"abcdefgh"[:count]) for count in (3, 8)}
    designs = small, _crossed(vot=range(7), f0=range(7)), binary, graded
    for name, scale in scales.items():
        times = [_per_trial(_random_trial(Learner(design, seed=1, scale=scale))) for design in designs]
        print(f"{name:16} 16, 49, 2^10 and 4^5 conditions:", ", ".join(f"{each:.1f}" for each in times), "ms")
    print(f"questplus, 16 conditions, five weights on a 7-point grid: {_per_trial(_questplus_trial(small)):.1f} ms")


def _crossed(**levels: range) -> Design:
    rows = itertools.product(*levels.values())
    return Design([dict(zip(levels, row, strict=True)) for row in rows], items=[f"item{n}" for n in range(8)])


def _per_trial(trial: Callable[[], object]) -> float:
    """The median over a session."""
    return float(np.median(timeit.repeat(trial, number=1, repeat=64))) * 1000


def _our_trial(learner: Learner, truth: np.ndarray) -> Callable[[], object]:
    trials = play(learner, Agent(truth, 1), 64)
    return lambda: (next(trials), learner.finished)


def _random_trial(learner: Learner) -> Callable[[], object]:
    rng = np.random.default_rng(0)

    def trial() -> bool:
        condition = learner.ask()
        response = learner.scale.response_at(int(rng.integers(learner.scale.size)))
        learner.tell(condition, response, learner.ask_item(condition))
        return learner.finished

    return trial


def _questplus_trial(design: Design) -> Callable[[], object]:
    import questplus
    import xarray

    grid = np.linspace(-3, 3, 7)
    stimuli, parameters = {"condition": np.arange(len(design))}, {f"w{n}": grid for n in range(5)}
    outcomes = {"response": ["yes", "no"]}
    yes = expit(np.tensordot(design.basis.matrix[:, :5], np.meshgrid(*parameters.values(), indexing="ij"), 1))

    class CueWeights(questplus.QuestPlus):
        def _gen_likelihoods(self) -> xarray.DataArray:  # it has no logistic regression of its own
            axes = outcomes | stimuli | parameters
            return xarray.DataArray(np.array([yes, 1 - yes]), dims=list(axes), coords=axes)

    quest = CueWeights(
        stim_domain=stimuli, param_domain=parameters, outcome_domain=outcomes, func="weibull", stim_scale="linear"
    )
    responses = itertools.cycle(outcomes["response"])
    return lambda: quest.update(stim=quest.next_stim, outcome={"response": next(responses)})


if __name__ == "__main__":
    main()

"""Checks on real listeners' categories and ratings: python -m benchmarks.real_answers --help"""

import csv
import subprocess
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from lingual_al import Design, Scale
from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.joint import fit_study
from lingual_al.cues.joint.weights import StudyWeights

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
factors_option = click.option("--factors", required=True, help="The cues' columns, with commas.")

# Reads each row's fold, and prints the held-out log loss and accuracy of three multinomial regressions.
MULTINOM = """
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1], stringsAsFactors = TRUE)
cues <- strsplit(arguments[2], ",")[[1]]
for (cue in cues) if (is.numeric(d[[cue]])) d[[cue]] <- c(scale(d[[cue]]))
fold <- scan(file("stdin"), quiet = TRUE)
main <- paste(cues, collapse = " + ")
for (terms in c(main, sprintf("(%s)^2", main), sprintf("(%s)^2 + participant", main))) {
  chances <- matrix(NA, nrow(d), nlevels(d$response))
  for (held in unique(fold[fold >= 0])) {
    model <- nnet::multinom(paste("response ~", terms), d[fold != held, ], trace = FALSE, maxit = 1000)
    chances[fold == held, ] <- predict(model, d[fold == held, ], "probs")
  }
  given <- chances[cbind(seq_len(nrow(d)), as.integer(d$response))]
  cat(sprintf("multinom, %s: log loss %.3f, %.1f%% right\\n", terms, -mean(log(pmax(given, 1e-6)), na.rm = TRUE),
              100 * mean(max.col(chances) == as.integer(d$response), na.rm = TRUE)))
}
"""


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("held-out")
@click.argument("table", type=FILE)
@factors_option
@click.option("--folds", default=5, show_default=True)
def held_out(table: Path, factors: str, folds: int) -> None:
    """How well categories that the fit has not seen are predicted, beside nnet::multinom on the same folds."""
    design, answers = _read(table, factors, ratings=False)
    fold = np.random.default_rng(0).permutation(len(answers.listener)) % folds
    chances = {name: np.zeros((len(fold), answers.scale.size)) for name in ("listener's own", "population's")}
    for held in range(folds):
        fit = fit_study(design, _rows(answers, np.flatnonzero(fold != held)))
        for row in np.flatnonzero(fold == held):
            for name, summary in zip(chances, (fit.listeners[answers.listener[row]], fit.population), strict=True):
                chances[name][row] = summary.estimate.probability[answers.condition[row]]
    for name, predicted in chances.items():
        loss = -np.log(predicted[np.arange(len(fold)), np.array(answers.response)]).mean()
        right = np.mean(predicted.argmax(axis=1) == answers.response)
        print(f"The {name} probabilities: log loss {loss:.3f}, {right:.1%} right", flush=True)
    command = ["Rscript", "-e", MULTINOM, str(table), factors]
    subprocess.run(command, input=" ".join(map(str, fold)), text=True, check=True)


@main.command()
@click.argument("table", type=FILE)
@factors_option
@click.option("--trials", default=60, show_default=True, help="Of each listener, in each of two separate samples.")
@click.option("--draws", default=60, show_default=True)
def saving(table: Path, factors: str, trials: int, draws: int) -> None:
    """The share of the trials that ratings need to be as precise as the same answers cut in two.

    The two kinds of weight need not be of one size, so each error is taken relative to what is measured. For listeners'
    own numbers, that is (1 − r) / r, where r correlates two separate samples. For the population's weights, it is the
    squared difference between the samples over the squared weight. Both fall as one over the number of trials.
    """
    design, ratings = _read(table, factors, ratings=True)
    upper_half = [ratings.scale.position_of(response) > 0.5 for response in ratings.response]
    kinds = ratings, replace(ratings, response=upper_half, scale=Scale())
    by_listener = [np.flatnonzero(np.array(ratings.listener) == name) for name in sorted(set(ratings.listener))]
    rng, found = np.random.default_rng(0), []
    for _ in range(draws):
        samples = np.hstack([rng.permutation(rows)[: 2 * trials].reshape(2, trials) for rows in by_listener])
        found.append([[_estimates(design, _rows(answers, sample)) for sample in samples] for answers in kinds])

    names = ["bias"] + [weight.term for weight in fit_study(design, ratings).population.weights if weight.order == 1]
    estimates = np.array(found).transpose(4, 1, 2, 0, 3)  # terms, kinds, samples, draws, the population and listeners
    for name, by_kind in zip(names, estimates, strict=True):
        r = np.array([np.corrcoef(*_centred(samples[:, :, 1:]).reshape(2, -1))[0, 1] for samples in by_kind])
        own = (1 - r) / r
        line = f"{name:12} listeners' own: r {r[0]:.2f} against {r[1]:.2f}, {own[0] / own[1]:.0%} of the trials"
        if name != "bias":
            error = [np.mean((one[:, 0] - other[:, 0]) ** 2) / np.mean(one[:, 0]) ** 2 for one, other in by_kind]
            line += f"; the population's: {error[0] / error[1]:.0%}"
        print(line)


def _centred(by_listener: np.ndarray) -> np.ndarray:
    return by_listener - by_listener.mean(axis=-1, keepdims=True)


def _estimates(design: Design, answers: Answers) -> list[list[float]]:
    """The bias and the main weights of the population, and then of each listener."""
    fit = StudyWeights(design, answers, Tally(design, answers), lapses=False)
    return [
        [summary.intercept.estimate, *(weight.estimate for weight in summary.weights if weight.order == 1)]
        for summary in (fit.of_population(), *fit.of_listeners())
    ]


def _read(table: Path, factors: str, *, ratings: bool) -> tuple[Design, Answers]:
    """From the columns participant, response and, if there is one, item."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    cues, given = factors.split(","), sorted({row["response"] for row in rows})
    scale = Scale.ratings(min(map(int, given)), max(map(int, given))) if ratings else Scale.choices(*given)
    conditions = [
        dict(zip(cues, levels, strict=True)) for levels in sorted({tuple(map(row.get, cues)) for row in rows})
    ]
    design = Design(conditions, sorted({row["item"] for row in rows if "item" in row}))
    answers = [
        (row["participant"], design.index(row), scale.response_of(row["response"]), row.get("item")) for row in rows
    ]
    return design, Answers.of_rows(answers, scale=scale)


def _rows(answers: Answers, rows: np.ndarray) -> Answers:
    whole = list(zip(answers.listener, answers.condition, answers.response, answers.item, strict=True))
    return Answers.of_rows([whole[row] for row in rows], scale=answers.scale)


if __name__ == "__main__":
    main()

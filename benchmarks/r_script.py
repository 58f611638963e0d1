"""The app's weights and time beside those of the R script that it exports: python -m benchmarks.r_script --help"""

import re
import subprocess
import time
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

import lingual_al as al
from lingual_al.cues.answers import Tally
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.results import Boundary, Weight
from lingual_al.workflows.listening.results.analysis import as_columns

# Runs the script, and prints the processor time and the coefficients of each model that it fits.
DRIVER = """
setwd(commandArgs(TRUE)[1])
timed <- function(fit) function(...) {
  seconds <- system.time(model <- fit(...))[["user.self"]]
  cat("\\nMODEL", seconds, "\\n")
  table <- coef(summary(model))
  if (is.list(table)) table <- table$cond
  for (term in rownames(table)) cat("TERM", term, table[term, 1:2], "\\n")
  model
}
glmer <- timed(function(formula, d, family, control, start = NULL) lme4::glmer(formula, d, family, control, start))
clmm <- timed(function(formula, data) do.call(ordinal::clmm, list(formula, quote(d))))
glmmTMB <- timed(function(formula, data, family, ...) glmmTMB::glmmTMB(formula, data, family, ...))
source("analysis.R")
"""


@click.command(help="For each response table, compare every term with R's. Needs lme4, ordinal or glmmTMB in R.")
@click.argument("tables", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--ratings", is_flag=True, help="The answers are an ordered scale.")
@click.option("--factors", default="", help="The cues' columns, with commas.")
def main(tables: tuple[Path, ...], ratings: bool, factors: str) -> None:
    for table in tables:
        with TemporaryDirectory() as folder:
            project = al.new_project(Path(folder, "study"))
            al.import_files(project, table, ratings=ratings, factors=factors.split(",") if factors else ())
            al.export(project, Path(folder, "out"))
            output = subprocess.check_output(["Rscript", "-", str(Path(folder, "out"))], input=DRIVER, text=True)
            for lapses, model in zip((False, True), output.split("\nMODEL ")[1:], strict=False):
                _compare(table, project, model, lapses=lapses)


def _compare(table: Path, project: al.ProjectFolder, model: str, *, lapses: bool) -> None:
    estimated = al.weights(project, lapses=lapses)
    design, listeners = estimated.analysis.design, estimated.analysis.sessions
    counted = [answer for session in listeners for answer in project.answers(session) if answer.counts]
    answers = as_columns(design, project.settings().listening, listeners, counted)

    def fit_weights() -> list[Weight]:
        return StudyWeights(design, answers, Tally(design, answers), lapses=lapses).of_population().weights

    ours, theirs = timeit.timeit(fit_weights, number=1, timer=time.process_time), float(model.split()[0])
    print(f"{table.stem}, lapses {estimated.fit.lapse_rate:.1%}")
    print(f"  {ours:.3f} s, R {theirs:.1f} s: {theirs / ours:.0f} x as fast")
    found = re.findall(r"TERM (\S+) (\S+) (\S+)", model)
    terms = {frozenset(name.split(":")): (float(value), float(error)) for name, value, error in found}
    if answers.scale.is_two_choice:
        for boundary in estimated.fit.population.boundaries:
            _compare_boundary(boundary, design.values(boundary.cue), terms)
    for weight in estimated.weights:
        in_r = (f"is_{weight.label}:" if weight.label else "") + weight.term.replace("[", "_").replace("]", "")
        if frozenset(in_r.split(":")) in terms:
            estimate, error = terms[frozenset(in_r.split(":"))]
            print(
                f"  {in_r:36}{weight.estimate:7.2f}, R {estimate:7.2f}: "
                f"{abs(weight.estimate - estimate) / error:.2f} SE apart, "
                f"{(weight.upper - weight.lower) / 3.92 / error:.2f} x as wide",
                flush=True,
            )


def _compare_boundary(boundary: Boundary, values: np.ndarray, terms: dict[frozenset[str], tuple[float, float]]) -> None:
    """R's error is by the delta method, without the small covariance of the intercept and the slope."""
    intercept, intercept_error = terms[frozenset(["(Intercept)"])]
    slope, slope_error = terms[frozenset([boundary.cue])]
    span, code = values[-1] - values[0], -intercept / slope
    theirs, ours = (values[0] + values[-1]) / 2 + code * span, boundary.interval.estimate
    error = abs(span / slope) * np.hypot(intercept_error, code * slope_error)
    print(f"  boundary of {boundary.cue:24}{ours:7.2f}, R {theirs:7.2f}: {abs(ours - theirs) / error:.2f} SE apart")


if __name__ == "__main__":
    main()

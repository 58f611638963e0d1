"""The exported R script for ratings and for categories, on small synthetic studies."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from answer_kinds import TRAINED, TWO, synthetic_study
from msgspec.structs import replace
from studies import write_csv

import lingual_al as al
from lingual_al.project.folder import Project

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def exported_output(tmp_path, respond, **options):
    """Each listener hears one accent, so that R has few variances to fit."""
    rng = np.random.default_rng(0)
    rows = [
        [f"P{listener}", "ab"[listener % 2], respond(1.5 * (listener % 2 - 0.5) + bias, rng)]
        for listener, bias in enumerate(rng.normal(0, 0.7, 16))
        for _ in range(25)
    ]
    table = write_csv(tmp_path / "answers.csv", rows, header=["participant", "accent", "response"])
    project = al.new_project(tmp_path / "study")
    al.import_files(project, table, factors=["accent"], **options)
    al.export(project, tmp_path / "out")
    return al.weights(project).weights, subprocess.check_output(["Rscript", tmp_path / "out/analysis.R"], text=True)


def assert_agrees(weight, name, output):
    estimate, error = map(float, re.search(rf"^{name} +(\S+) +(\S+)", output, re.MULTILINE).groups())
    assert weight.estimate == pytest.approx(estimate, abs=0.5 * error)
    assert (weight.upper - weight.lower) / 4.2 == pytest.approx(error, rel=0.3)


def test_ratings_agree_with_clmm(tmp_path):
    def rate(log_odds, rng):
        return 8 + int((log_odds + rng.logistic() > np.array([-1.5, 0, 1])).sum())  # as text, 10 sorts before 8

    (weight,), output = exported_output(tmp_path, rate, ratings=True)
    assert weight.detected
    assert_agrees(weight, "accent", output)


def test_a_post_test_that_alone_is_repeated_agrees_with_r(tmp_path):
    """With one listener, R has no variances to fit."""
    with Project.create(tmp_path / "study") as project:
        synthetic_study(project, TWO, TRAINED, listeners=1, repeats=40)
        project.save_settings(replace(project.settings, listening=replace(project.settings.listening, lapses=False)))
    al.export(project.path, tmp_path / "out")
    output = subprocess.check_output(["Rscript", tmp_path / "out/analysis.R"], text=True)
    weights = {weight.term: weight for weight in al.weights(project.path).weights}
    for term in ("vot", "vot:block", "vot:visit"):
        assert_agrees(weights[term], term, output)


def test_categories_agree_with_glmmtmb(tmp_path):
    def choose(log_odds, rng):
        return ["RQ", "ISQ", "weiß nicht"][np.argmax(np.array([log_odds, 0, -log_odds]) + rng.gumbel(size=3))]

    weights, output = exported_output(tmp_path, choose, reference="ISQ")
    by_label = {weight.label: weight for weight in weights}
    assert_agrees(by_label["RQ"], "is_RQ:accent", output)
    assert_agrees(by_label["weiß nicht"], "is_wei_nicht:accent", output)

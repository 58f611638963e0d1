"""What comes out of studies with categories, a rating scale or a slider, on synthetic listeners."""

import json
import re
from itertools import product

import numpy as np
import pytest
from answer_kinds import CATEGORIES, F0_WEIGHT, RATINGS, SLIDER, TRAINED, TWO, synthetic_answer, synthetic_study
from driving import settle
from PySide6.QtCore import Qt
from studies import read_csv, write_csv

import lingual_al
from lingual_al.cues.scale import Scale
from lingual_al.figures.chart import PALETTE, Line, Points, Tiles
from lingual_al.jobs import Runner
from lingual_al.project.settings.figures import Arrangement, FigureEdits, FigureSettings
from lingual_al.workflows.exchange.exporting import export
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading
from lingual_al.workflows.listening.results.arrangement import ANSWER, GROUP
from lingual_al.workflows.listening.results.charts import FigureKind, ReadoutFigures
from lingual_al.workflows.listening.results.readout import load_results, read_out
from lingual_al.workflows.listening.results.report import report_sections


def figures_of(project, settings=None, subjects=1):
    results = load_results(project, Runner())
    readouts = [read_out(project, results.analysis, subject, Runner()) for subject in results.subjects[:subjects]]
    return [ReadoutFigures(readout, settings or FigureSettings()) for readout in readouts]


def all_charts(figures):
    return {kind: figures.figure(kind).chart for kind in figures.own_kinds + figures.study_kinds}


def test_a_category_has_one_colour_that_nothing_else_has(project):
    synthetic_study(project, CATEGORIES, TRAINED, listeners=4, repeats=1, groups=("L1", "L2"))
    colours = {}
    for figures in figures_of(project, subjects=5):
        for chart in all_charts(figures).values():
            for name, layer in chart.legend.items():
                if layer.colour in range(len(PALETTE)):
                    colours.setdefault(name, set()).add(layer.colour)
    assert colours == {"pa": {0}, "ba": {1}, "pha": {2}}


@pytest.mark.parametrize(
    ("scale", "effect"),
    [
        (TWO, "more “/p/” answers"),
        (CATEGORIES, "more “/p/” answers relative to “/b/”"),
        (RATINGS, "ratings nearer “/p/”"),
    ],
)
def test_directions_use_the_names_that_the_figures_do(project, scale, effect):
    synthetic_study(project, scale, listeners=4, groups=("L1", "L2"))
    levels = {ANSWER: {"pa": "/p/", "ba": "/b/"}, "f0": {"high": "raised"}, GROUP: {"L2": "learners"}}
    everyone, *_, difference = figures_of(project, FigureSettings({"vot": "VOT"}, levels), subjects=4)
    assert everyone.weights[0].direction == f"VOT 60 against 0: {effect}"
    assert everyone.weights[1].direction.startswith("raised against flat")
    assert difference.weights[0].direction.endswith(", in learners compared with L1")
    if not scale.has_categories:
        assert everyone.figure(FigureKind.WEIGHTS).chart.note.startswith(f"VOT 60 against 0: {effect}\nf0 – raised")


def test_a_long_direction_is_read_without_scrolling(project, open_window, qtbot):
    synthetic_study(project, Scale(("rhetorical question", "information question", "other")), listeners=2, repeats=1)
    project.close()
    page = open_window(project.path, "results").page
    page.tabs.setCurrentWidget(page.tables)
    table = page.tables.table
    qtbot.waitUntil(lambda: max(map(table.rowHeight, range(len(table.rows)))) >= 2 * table.fontMetrics().height())
    assert table.wordWrap() and table.horizontalScrollBar().maximum() == 0
    table.setRowHeight(1, 80)
    page.tables.list.setCurrentRow(1)
    assert table.rowHeight(1) == table.rowHeight(0)


def test_categories_are_never_averaged_over(project):
    synthetic_study(project, CATEGORIES, listeners=3)
    edits = {"probabilities": FigureEdits(Arrangement("vot", colour="f0"))}
    chart = figures_of(project, FigureSettings(edits=edits))[0].figure(FigureKind.PROBABILITIES).chart
    assert [panel.title for panel in chart.panels] == ["answer: pa", "answer: ba", "answer: pha"]
    curves = [[layer.y for layer in panel.layers if isinstance(layer, Line) and len(layer.y)] for panel in chart.panels]
    assert np.sum(curves, axis=0) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("scale", [RATINGS, SLIDER])
def test_ratings_are_shown_in_their_own_numbers_and_never_as_probabilities(project, scale):
    synthetic_study(project, scale, listeners=4, groups=("L1", "L2"))
    every_subject = figures_of(project, subjects=5)
    chart = every_subject[0].figure(FigureKind.PROBABILITIES).chart
    assert chart.y.label == f"Mean rating ({scale.lowest} = “ba”, {scale.highest} = “pa”)"
    rings = next(layer for layer in chart.panels[0].layers if isinstance(layer, Points) and layer.hollow)
    stored = project.query("SELECT avg(label) FROM answers WHERE levels = ?", ['{"vot":"0","f0":"flat"}'])[0][0]
    assert rings.y[0] == pytest.approx(stored, abs=1e-3 if scale is RATINGS else 2)

    texts = [figures.caption(kind) for figures in every_subject for kind in figures.own_kinds + figures.study_kinds]
    for figures in every_subject:
        texts += [f"{each.title} {each.x.label} {each.y.label} {each.note}" for each in all_charts(figures).values()]
    for section in report_sections(project, Runner()):
        texts += [part if isinstance(part, str) else f"{part.title} {part.note}" for part in section.parts]
    assert not re.search(r"robabilit|P\(|both answers", " ".join(texts))


@pytest.mark.parametrize(
    ("scale", "reading", "lowest_corner"),
    [(CATEGORIES, Reading(reference="ba"), "ba"), (RATINGS, Reading(ratings=True), None)],
)
def test_a_map_of_measured_cues_has_the_true_boundary(project, tmp_path, scale, reading, lowest_corner):
    rng = np.random.default_rng(0)
    voices = np.column_stack([rng.uniform(100, 300, 40), rng.uniform(10, 18, 40)]).round(1)
    rows = [
        [f"P{listener % 2}", f0, length, synthetic_answer(scale, length - 14, rng)]
        for listener, (f0, length) in product(range(20), voices)
    ]
    import_responses(
        project, write_csv(tmp_path / "voices.csv", rows, ["participant", "f0", "length", "response"]), reading
    )
    chart = figures_of(project)[0].figure(FigureKind.HEAT_MAP).chart
    tiles, *_, line = chart.panels[0].layers
    crossings = line.x[np.abs(line.y - 200) < 10]
    assert isinstance(tiles, Tiles) and chart.x.label == "length"
    if lowest_corner:  # "ba" gives way to "pa" at 14, and that to "pha" at 16
        assert (crossings.min(), crossings.max()) == pytest.approx((14, 16), abs=0.5)
        red, _, blue, _ = tiles.pixels()[20, 0].tolist()
        assert chart.legend[lowest_corner].colour == project.settings.listening.labels.index(lowest_corner)
        assert (red > blue) == (chart.legend[lowest_corner].colour == 1)
    else:
        assert crossings == pytest.approx(14, abs=0.3)
        assert (chart.scale.low, chart.scale.high) == (1, 6)


@pytest.mark.parametrize("scale", [CATEGORIES, RATINGS, SLIDER])
def test_the_export_codes_the_answers_and_reads_back(project, command, tmp_path, scale):
    synthetic_study(project, scale, listeners=3)
    export(project, tmp_path / "out", "csv", Runner())
    outcomes = {row["response"]: int(row["outcome"]) for row in read_csv(tmp_path / "out/responses.csv")}
    predictions = read_csv(tmp_path / "out/predictions.csv")
    if scale is CATEGORIES:
        assert outcomes == {"pa": 1, "ba": 2, "pha": 3}
        assert [predictions[0]["predicted"], predictions[-1]["predicted"]] == ["ba", "pha"]
        assert float(predictions[-1]["probability_pha"]) > 0.5
        assert len(read_csv(tmp_path / "out/probabilities.csv")) == 14 * 3 * (1 + 3)
    else:
        assert (outcomes[str(scale.lowest)], outcomes[str(scale.highest)]) == (1, scale.size)
        assert [predictions[0]["predicted"], predictions[-1]["predicted"]] == ["ba", "pa"]
        assert scale.value_at(0.7) < float(predictions[-1]["mean_rating"]) < scale.highest
    ours, again = (
        json.loads(command("weights", path, "--json").out) for path in (project.path, tmp_path / "out/responses.csv")
    )
    assert again["weights"] == ours["weights"]


def test_each_categorys_weights_are_against_the_chosen_reference(project, command):
    synthetic_study(project, CATEGORIES)
    usual, other = (
        json.loads(command("weights", project.path, "--json", *options).out) for options in ([], ["--reference", "PA"])
    )
    against_ba, against_pa = (
        {weight["label"]: weight["estimate"] for weight in result["weights"] if weight["term"] == "vot"}
        for result in (usual, other)
    )
    assert (usual["reference"], other["reference"]) == ("ba", "pa")
    assert against_ba == pytest.approx({"pa": 5, "pha": 10}, rel=0.3)
    assert against_pa == pytest.approx({"ba": -against_ba["pa"], "pha": against_ba["pha"] - against_ba["pa"]}, abs=0.01)
    assert [entry["label"] for entry in usual["intercepts"]] == [entry["label"] for entry in usual["boundaries"]]
    assert "Log-odds of each answer against “ba”." in command("weights", project.path).out
    assert "none of the labels pa, ba and pha" in command("weights", project.path, "--reference", "ta").err


def test_ratings_have_thresholds_in_the_command_and_in_python(project, command):
    synthetic_study(project, RATINGS)
    result = json.loads(command("weights", project.path, "--json").out)
    assert [weight["estimate"] for weight in result["weights"][:2]] == pytest.approx([5, F0_WEIGHT], rel=0.25)
    thresholds = {entry["between"]: entry["estimate"] for entry in result["thresholds"]}
    assert thresholds == pytest.approx({"1|2": -2.4, "2|3": -1.2, "3|4": 0, "4|5": 1.2, "5|6": 2.4}, abs=0.6)
    estimated = lingual_al.weights(project.path)
    assert [threshold.estimate for threshold in estimated.thresholds] == pytest.approx(
        list(thresholds.values()), abs=1e-3
    )
    assert estimated.scale == RATINGS


def test_the_page_lists_the_figures_and_tables_of_categories_in_blocks(project, open_window, qtbot):
    synthetic_study(project, CATEGORIES, TRAINED, listeners=2, repeats=1).close()
    window = open_window(project.path, "results")
    page = window.page
    assert page.panel.weights.chart.x.label == "Weight (log-odds of each answer against “ba”)"
    qtbot.keyClick(page.tables.list, Qt.Key.Key_Down)
    assert page.tables.list.currentItem().text() == "Weights by block and visit"
    assert page.tables.table.rows[0][:4] == ["pa", "Weight", "vot", "pre (visit 1)"]
    for _ in range(2):
        qtbot.keyClick(page.subject, Qt.Key.Key_Down)
        settle(qtbot, window)
    assert re.match(r"P000, visit 2, 14 answers\..*joint fit of all their visits", page.panel.headline.text())

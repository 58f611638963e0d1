"""Blocks and visits in the results."""

import json
from contextlib import closing

import numpy as np
import pytest
from answer_kinds import CATEGORIES, RATINGS, TRAINED, TWO, answer_trials, set_up_blocks, synthetic_study
from msgspec.structs import replace
from studies import read_csv

from lingual_al.audio.playback import Player
from lingual_al.figures.chart import Line, Points
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.sessions import Answer
from lingual_al.project.settings.blocks import Block
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.exchange.exporting import export
from lingual_al.workflows.listening.results.analysis import analyse_project, present_response
from lingual_al.workflows.listening.results.charts import FigureKind, ReadoutFigures
from lingual_al.workflows.listening.results.occasions import block_order
from lingual_al.workflows.listening.results.readout import Follower, load_results, read_out
from lingual_al.workflows.listening.results.report import report_sections
from lingual_al.workflows.listening.results.wording import headline, subject_caption
from lingual_al.workflows.listening.results.wording.occasions import occasions_table
from lingual_al.workflows.listening.sessions.start import start, start_return_visit


@pytest.mark.parametrize(
    ("occasions", "second", "factors"),
    [
        ([("main", 1)], "block", ()),
        ([("pre", 1), ("post", 2)], "f0", ("block",)),
        ([("main", 1), ("main", 2)], "f0", ("visit",)),
        (list(TRAINED), "block", ("test_block", "visit")),
    ],
)
def test_blocks_and_visits_are_factors_only_where_they_vary(project, occasions, second, factors):
    synthetic_study(project, occasions=dict.fromkeys(occasions, (5, 0)), listeners=3, repeats=1, second=second)
    analysis = analyse_project(project, Runner())
    assert analysis.design.occasions == factors
    assert len(analysis.design) == 14 * len(occasions)
    assert [session.participant for session in analysis.listeners] == list(analysis.fit.listeners)
    assert (analysis.fit.population.answers == 3).all()


@pytest.mark.parametrize("listed", [(), ("post",)])
def test_a_block_that_is_not_listed_stands_where_listeners_had_it(listed):
    had = {"control": ["pre", "post"], "trained": ["pre", "middle", "post"]}
    answers = [Answer(session, 1, {}, "pa", block=block) for session, blocks in had.items() for block in blocks]
    assert block_order(ListeningSettings(blocks=tuple(map(Block, listed))), answers) == had["trained"]


def test_the_figures_and_the_table_show_the_true_changes(project):
    synthetic_study(project, RATINGS, TRAINED, repeats=3)
    results = load_results(project, Runner())
    assert [subject_caption(subject) for subject in results.subjects[:3]] == [
        "Everyone",
        "P000, visit 1",
        "P000, visit 2",
    ]
    everyone = read_out(project, results.analysis, results.subjects[0], Runner())
    assert headline(everyone).startswith("8 listeners, 1,008 answers.")
    figures = ReadoutFigures(everyone, FigureSettings())
    weights, moves = figures.overview().further[0].chart, figures.figure(FigureKind.BOUNDARY_CHANGES).chart
    assert weights.y.categories[3] == moves.y.categories[0] == "visit 1: post minus pre"
    assert weights.y.categories[4:] == ["post (visit 2) minus pre (visit 1)", "post: visit 2 minus visit 1"]
    *_, listeners, of_vot = weights.panels[0].layers
    assert isinstance(listeners, Line) and np.isfinite(listeners.x).sum() == 8 * 3
    assert of_vot.x == pytest.approx([3, 7, 6, 4, 3, -1], abs=1)
    assert moves.x.label == "Change in the boundary on vot (ms)"
    assert isinstance(moves.layers[-1], Points) and moves.layers[-1].x == pytest.approx([-10, -6, 4], abs=4)

    rows = occasions_table(everyone.design, everyone.scale, everyone.summary, everyone.units).rows
    shown = {(quantity, of, when): float(estimate) for quantity, of, when, estimate, *_ in rows}
    assert shown["Weight", "vot", weights.y.categories[3]] == pytest.approx(of_vot.x[3], abs=0.01)
    assert shown["Category boundary", "vot", weights.y.categories[3]] == pytest.approx(moves.layers[-1].x[0], abs=0.1)


@pytest.mark.parametrize("occasions", [TRAINED, {("main", 1): (5, 0)}])
def test_a_cue_called_block_is_exported_apart_from_the_blocks(project, command, tmp_path, occasions):
    synthetic_study(project, TWO, occasions, listeners=3, repeats=1, second="block")
    export(project, tmp_path / "out", "csv", Runner())
    last = read_csv(tmp_path / "out/responses.csv")[-1]
    ours, again = (
        json.loads(command("weights", path, "--json").out) for path in (project.path, tmp_path / "out/responses.csv")
    )
    assert again["weights"] == ours["weights"]
    if len(occasions) == 1:
        assert last["block"] == "high" and "visit" not in last and "changes" not in ours
        assert not (tmp_path / "out/changes.csv").exists()
        return
    assert (last["block"], last["visit"], last["factor_block"]) == ("post", "2", "high")
    change, exported = ours["changes"][0], read_csv(tmp_path / "out/changes.csv")[0]
    assert (change["block"], change["visit"], change["since"]) == ("post", "1", {"block": "pre", "visit": "1"})
    assert (exported["block"], exported["since_block"], exported["term"]) == ("post", "pre", "vot")
    assert float(exported["estimate"]) == pytest.approx(change["weights"][0]["estimate"], abs=1e-4)


@pytest.fixture
def player(fake_sound):
    with closing(Player()) as made:
        yield made


@pytest.mark.parametrize("scale", [TWO, CATEGORIES, RATINGS])
def test_a_running_session_is_shown_block_by_block(project, player, scale):
    trials = start(set_up_blocks(project, scale, filler_every=0, catch_every=0), player, "P1", {}, Runner())
    follower = Follower(project, trials.session.id)
    assert len(ReadoutFigures(follower.read_out(), FigureSettings()).overview().further) == 1
    answer_trials(trials, 8)
    after_pre = follower.read_out().summary.weights
    answer_trials(trials, 3)
    readout = follower.read_out()
    overview = ReadoutFigures(readout, FigureSettings()).overview()
    assert headline(readout).startswith("P1, 11 answers. RMSE") and "in block “post”" in headline(readout)
    assert overview.weights.chart.y.categories == ["pre", "post"]
    assert overview.weights.chart.panels[0].layers[1].x[0] == after_pre[0].estimate
    assert {panel.title: len(panel.layers[0].x) for panel in overview.further[0].chart.panels} == {"pre": 8, "post": 3}


def test_the_methods_say_what_each_group_had_on_each_visit(project, player):
    set_up_blocks(project, RATINGS, counterbalance_sides=False)
    for participant, group in (("P1", "trained"), ("P2", "control")):
        answer_trials(start(project, player, participant, {"group": group}, Runner()))
    answer_trials(start_return_visit(project, player, "P1", Runner()))
    methods = " ".join(report_sections(project, Runner())[0].parts)
    for sentence in (
        "covers 2 listeners (1 in group control and 1 in group trained) and 34 answers",
        "1 of them came for visit 2",
        "on a scale of 6 points from 1 = “ba” to 6 = “pa”, with the low end on the left.",
        "In group trained: Visit 1 had the blocks “pre”, “drill” and “post”, in that order.",
        "In group control: Visit 1 had the blocks “pre” and “post”, in that order. Visit 2 had the block “post”.",
        "The block had 8 test trials, so each of 8 conditions was heard once.",
        "It played 1 sound twice",
        "told whether they had given it",
        "“post” was a test block, with the sounds of f0 high.",
        "one filler for every 4 test trials and one catch trial for every 16 test trials, at a random place",
        "cumulative logit mixed model",
    ):
        assert sentence in methods
    assert "robabilit" not in methods
    results = load_results(project, Runner())
    stayed_away = next(subject for subject in results.subjects if subject.names == ("P2",))
    overview = ReadoutFigures(read_out(project, results.analysis, stayed_away, Runner()), FigureSettings()).overview()
    assert [panel.title for panel in overview.probabilities.chart.panels] == ["pre (visit 1)", "post (visit 1)"]


def test_the_same_answers_are_fitted_once_and_others_anew(project):
    synthetic_study(project, listeners=3, repeats=1)
    first = analyse_project(project, Runner())
    assert analyse_project(project, Runner()).fit is first.fit
    assert analyse_project(project, Runner(), lapses=False).fit.lapse_rate == 0
    sessions.set_excluded(project, {first.sessions[0].id: "asleep"})
    assert list(analyse_project(project, Runner(), lapses=False).fit.listeners) == ["P001", "P002"]


def test_an_answer_keeps_its_meaning_when_labels_change_places():
    swapped = replace(ListeningSettings().with_scale(RATINGS), labels=("ba", "pa"))
    assert present_response(swapped, ("pa", "ba"), "5") == 2
    assert present_response(swapped, ("ba", "pa"), "5") == 5
    reordered = replace(ListeningSettings().with_scale(CATEGORIES), labels=("pha", "pa", "ba"))
    assert present_response(reordered, CATEGORIES.labels, "pa") == 1

"""Blocks and visits in the results."""

import pytest
from answer_kinds import CATEGORIES, RATINGS, TRAINED, synthetic_study
from msgspec.structs import replace

from lingual_al.jobs import Runner
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.results.analysis import analyse_project, present_response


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


def test_an_answer_keeps_its_meaning_when_labels_change_places():
    swapped = replace(ListeningSettings().with_scale(RATINGS), labels=("ba", "pa"))
    assert present_response(swapped, ("pa", "ba"), "5") == 2
    assert present_response(swapped, ("ba", "pa"), "5") == 5
    reordered = replace(ListeningSettings().with_scale(CATEGORIES), labels=("pha", "pa", "ba"))
    assert present_response(reordered, CATEGORIES.labels, "pa") == 1

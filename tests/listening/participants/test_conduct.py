"""Exclusion criteria on every kind of answer."""

import pytest
from msgspec.structs import replace

from lingual_al.cues.scale import TWO_CHOICES, Scale
from lingual_al.project import sessions
from lingual_al.project.sessions import Answer, Session, SessionPlan
from lingual_al.project.settings.listening import Exclusion, ListeningSettings
from lingual_al.workflows.listening.participants.conduct import failed_criteria, measure_conduct
from lingual_al.workflows.listening.participants.expected import is_right

PERSON = Session(participant="P1", kind="person", labels=("RQ", "ISQ"))


@pytest.mark.parametrize(
    ("labels", "excluded"),
    [([], False), (["ISQ"], False), ([None, None, "RQ"], False), (["ISQ", None, "RQ"], False), (["ISQ", "ISQ"], True)],
)
def test_one_slip_or_any_time_outs_on_catch_trials_exclude_nobody(labels, excluded):
    answers = [Answer("", trial, {}, label, role="catch", expected="RQ") for trial, label in enumerate(labels)]
    failed = failed_criteria(Exclusion(min_catch_correct=0.8), PERSON, measure_conduct(answers, TWO_CHOICES))
    assert bool(failed) == excluded


@pytest.mark.parametrize(
    ("scale", "expected", "right", "wrong"),
    [
        (Scale.ratings(1, 7), "high", ["5", "7"], ["4", "1"]),
        (Scale.ratings(1, 7), "low", ["1", "3"], ["4"]),
        (Scale.ratings(1, 7), "2", ["2"], ["1", "3"]),
        (Scale.slider(), "80", ["70", "90"], ["69.9", "91"]),
    ],
)
def test_on_a_scale_an_end_stands_for_its_half(scale, expected, right, wrong):
    assert [label for label in right + wrong if is_right(scale, label, expected)] == right


def test_answers_in_one_spot_of_a_slider_are_the_same_answer():
    answers = [Answer("", trial, {}, str(52 + trial / 2)) for trial in range(12)]
    assert measure_conduct(answers, Scale.slider()).same_answer == 1


def test_renaming_an_end_that_was_named_like_a_rating_leaves_the_ratings(project):
    settings = ListeningSettings().with_scale(Scale.ratings(1, 6, low="1", high="6"))
    session = replace(PERSON, labels=settings.labels)
    sessions.add_imported(project, [session], SessionPlan(settings=settings), [Answer(session.id, 1, {}, "6")])
    renamed = replace(settings, labels=("sure", "1"), former_labels={"6": "sure"})
    project.save_settings(replace(project.settings, listening=renamed))
    assert sessions.answers_of(project, session.id)[0].label == "6"

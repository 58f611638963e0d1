"""Tables with categories, ratings, blocks and visits."""

import random

import pytest
from raw_files import write_records

import lingual_al
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar, Unused
from lingual_al.workflows.exchange.responses.sources import load_responses
from lingual_al.workflows.exchange.responses.understanding import understand
from lingual_al.workflows.listening.stimuli.block_settings import start_training_design

VOWELS = ["bit", "bet", "bat", "bat"]


def trials(answers, listeners=("P1", "P2", "P3"), **columns):
    """Every listener gives every answer at every step, in a seeded order."""
    records = [
        {"participant": listener, "step": step, **columns, "response": answer}
        for listener in listeners
        for step in (1, 2, 3)
        for answer in answers
    ]
    return random.Random(1).sample(records, len(records))


@pytest.fixture
def read(tmp_path):
    def run(source, **choices):
        path = write_records(tmp_path / "answers.csv", source) if isinstance(source, list) else source
        return understand(load_responses([path], Runner()), Reading(**choices), StudySoFar())

    return run


def labels_of(responses):
    return {answer.label for answers in responses.answers.values() for answer in answers}


def test_words_are_categories_against_the_commonest(read):
    assert read(trials([*VOWELS, "NA"])).responses().scale == Scale.choices("bat", "bet", "bit", reference="bat")
    assert read(trials(VOWELS), reference="bit", rename={"bit": "i"}).responses().scale.reference == "i"
    assert read(trials([1, 2, 3]), reference="2").responses().scale == Scale.choices("1", "2", "3", reference="2")
    assert read(trials(["none", "some", "all"]), reference="all").responses().labels == ("all", "none", "some")


@pytest.mark.parametrize(
    ("answers", "choices", "message"),
    [
        (range(1, 7), {}, "Add --ratings"),
        (range(0, 100, 7), {}, "Add --ratings"),
        (["1 - sh", "2", "3 - ch"], {}, "Add --ratings"),
        (["agree", "neutral", "disagree"], {}, "--scale A,B,C"),
        (["agree", "neutral", "disagree"], {"ratings": True}, "--scale A,B,C"),
        (["f", "j", "f", "j", "-1"], {}, "“-1” a category.*--timeout"),
        (["f", "j", "too slow", "too slow"], {}, "“too slow” a category"),
        (["f"] * 20 + ["j"] * 20 + ["g"], {}, "“g” a category"),
        (list("abcdefghi"), {}, "limit is 8 categories"),
        (VOWELS, {"reference": "but"}, "cannot be but"),
        (["f", "j"], {"reference": "f"}, "three answers or more"),
        ([1, 2], {"ratings": True}, "too few for a scale"),
        ([1, 2, 3, 4, 5, 99], {"ratings": True}, "--timeout 99"),
        ([1, 2, 3, 4, 5, 9], {"ratings": True}, "--timeout 9 "),
        ([-1, 0, 20, 55, 100], {"ratings": True}, "--timeout -1"),
        ([1, 2, 3, "skip"], {"ratings": True}, "“skip” is not on the scale"),
        ([1, 2, 7], {"scale": ("1", "5")}, "row .* from 1 to 5, and cannot be 7"),
    ],
)
def test_what_may_mean_something_else_is_never_guessed(read, answers, choices, message):
    with pytest.raises(UserError, match=f"answers.csv.*{message}"):
        read(trials(answers), **choices).responses()


@pytest.mark.parametrize(
    ("answers", "choices", "scale", "labels"),
    [
        ([1, "2.0", 3, 6, ""], {}, Scale.ratings(1, 6), {"1", "2", "3", "6", None}),
        ([2, 3, 4], {}, Scale.ratings(1, 4), {"2", "3", "4"}),
        ([-2, -1, 0, 1, 2], {}, Scale.ratings(-2, 2), {"-2", "-1", "0", "1", "2"}),
        ([2, 3, 4], {"scale": ("1", "7")}, Scale.ratings(1, 7), {"2", "3", "4"}),
        ([1, 2, 3, 99], {"timeouts": ("99",)}, Scale.ratings(1, 3), {"1", "2", "3", None}),
        ([3, 40, 97], {}, Scale.slider(0, 100), {"3", "40", "97"}),
        (["0,25", 0.5, 1], {}, Scale.slider(0, 1), {"0.25", "0.5", "1"}),
        (["1 - sh", 2, "3 (ch)"], {}, Scale.ratings(1, 3, low="sh", high="ch"), {"1", "2", "3"}),
        ([1, 2, 3], {"rename": {"3": "ch"}}, Scale.ratings(1, 3, high="ch"), {"1", "2", "3"}),
        (["All", "none"], {"scale": ("none", "some", "all")}, Scale.ratings(1, 3, low="none", high="all"), {"1", "3"}),
    ],
)
def test_ratings_find_their_scale(read, answers, choices, scale, labels):
    responses = read(trials(answers), ratings=True, **choices).responses()
    assert (responses.scale, labels_of(responses)) == (scale, labels)


def test_a_code_that_never_has_a_time_is_no_rating(read):
    records = [one | {"rt": one["response"] and 640} for one in trials([0, 1, 2, 3, 4, 5])]
    responses = read(records, ratings=True).responses()
    assert (responses.scale, None in labels_of(responses)) == (Scale.ratings(1, 5), True)


def test_a_column_made_from_the_answer_is_no_cue_with_any_kind(read):
    records = [one | {"side": "high" if one["response"] > 3 else "low"} for one in trials([1, 2, 3, 4, 5, 5, 6] * 3)]
    understanding = read(records, ratings=True)
    assert (understanding.responses().factors, understanding.draft.unused) == (
        ["step"],
        {"side": Unused.FOLLOWS_ANSWER},
    )


def test_a_file_for_each_visit_gives_a_session_for_each(project, tmp_path):
    reading = Reading(block="phase", visit="day")
    for day in (1, 2):
        records = trials(VOWELS, phase="Pre", day=f"day{day}") + trials(VOWELS, phase="post", day=f"day{day}")
        write_records(tmp_path / "data" / f"{day}.csv", records)
        assert import_responses(project, tmp_path / "data", reading).new_participants == 3
    stored = sessions.read_sessions(project)
    assert sorted((one.participant, one.visit) for one in stored) == [(f"P{n}", v) for n in (1, 2, 3) for v in (1, 2)]
    assert [answer.block for answer in sessions.answers_of(project, stored[0].id)] == ["Pre"] * 12 + ["post"] * 12
    assert project.settings.listening.scale == Scale.choices("bat", "bet", "bit", reference="bat")


def test_visits_need_an_order(read):
    months = trials([0, 1], month=24) + trials([0, 1], month=0) + trials([0, 1], month=6)
    assert read(months, visit="month").draft.visit_of == {"0": 1, "6": 2, "24": 3}
    with pytest.raises(UserError, match="do not tell their order"):
        read(trials([0, 1], when="post") + trials([0, 1], when="pre"), visit="when").responses()


@pytest.mark.parametrize(("column", "message"), [("block", "row 2: hardly any"), ("response", "a category of its own")])
def test_one_mistyped_cell_founds_no_block_or_category(read, column, message):
    records = trials(VOWELS[:3], ["P1"], block="pre") + trials(VOWELS[:3], ["P1"], block="post")
    records[0][column] += "t"
    with pytest.raises(UserError, match=message):
        read(records, block="block").responses()


def test_later_files_follow_the_projects_scale(project, tmp_path):
    def add(listener, answers, **choices):
        import_responses(project, write_records(tmp_path / "more.csv", trials(answers, [listener])), Reading(**choices))

    add("P1", [1, 3, 5], ratings=True)
    add("P2", [2, 3])
    with pytest.raises(UserError, match="from 1 to 5, and cannot be 6"):
        add("P3", [1, 6])
    with pytest.raises(UserError, match="scale runs from 1 to 5"):
        add("P3", [1, 2], scale=("1", "7"))
    assert (project.settings.listening.scale, len(sessions.read_sessions(project))) == (Scale.ratings(1, 5), 2)


def test_real_ratings_and_categories(read, shared):
    ratings = read(shared / "listeners" / "cychosz_ratings.csv", ratings=True).responses()
    assert (ratings.scale, ratings.factors) == (Scale.ratings(1, 6), ["rate", "step"])
    (question,) = read(shared / "listeners" / "barreda_speaker_category.csv").draft.questions
    assert question.replies[0].reading.factors == ("resonance", "vtl", "f0", "duration")


def test_imported_training_feeds_no_results(project, tmp_path):
    start_training_design(project)
    records = trials([0, 1], phase="Pre-test") + trials([0, 1], phase="training")
    import_responses(project, write_records(tmp_path / "a.csv", records), Reading(block="phase", all_rows=True))
    answers = sessions.answers_of(project, sessions.read_sessions(project)[0].id)
    assert {(answer.block, answer.role) for answer in answers} == {("pre-test", "test"), ("training", "training")}


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        (["f", "j", "j"], {"response": "f"}),
        (VOWELS, {"reference": "bit"}),
        ([2, 3, 3, 5], {"scale": [1, 7]}),
        ([0.125, 0.5, 0.9], {"ratings": True}),
    ],
)
def test_an_export_imports_again_to_the_same_results(tmp_path, answers, options):
    records = []
    for visit in (1, 2):
        for block in ("pre", "post"):
            records += trials(answers, block=block, visit=visit)[: -3 * visit]
    table = write_records(tmp_path / "a.csv", records)
    first, second, exported = tmp_path / "first", tmp_path / "second", tmp_path / "out" / "responses.csv"
    for folder in (first, second):
        Project.create(folder).close()
    assert not lingual_al.import_files(first, table, block="block", visit="visit", **options).problems
    lingual_al.export(first, tmp_path / "out")
    for folder in (first, second):
        assert not lingual_al.import_files(folder, exported).problems

    original, *others = [lingual_al.weights(source) for source in (first, second, exported)]
    assert original.analysis.design.occasions == ("block", "visit")
    for other in others:
        assert other.analysis.scale == original.analysis.scale
        estimates = [{(one.term, one.label): one.estimate for one in fit.weights} for fit in (original, other)]
        assert estimates[1] == pytest.approx(estimates[0], abs=1e-6)

import msgspec
import numpy as np
import pytest
import soundfile
from phrases import PERIOD, RATE, speech, times

from lingual_al.errors import UserError
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import TextTable
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.workflows.annotation.detector.detect import suggestions
from lingual_al.workflows.annotation.detector.evaluate import evaluate
from lingual_al.workflows.annotation.detector.overview import overview, train_project
from lingual_al.workflows.annotation.detector.remembered import Evaluations
from lingual_al.workflows.annotation.detector.report import report_sections
from lingual_al.workflows.annotation.detector.review import Review
from lingual_al.workflows.annotation.detector.sufficiency import caveat_notes
from lingual_al.workflows.annotation.detector.training import from_project
from lingual_al.workflows.annotation.detector.wording import about_marks, about_saved
from lingual_al.workflows.annotation.recordings import library

RUN = Runner()


def mark(project, recording, rater, nuclei, judged=8, origin="contours"):
    """The rater judges the first phrases, and marks those numbered in `nuclei`."""
    spans = [Span("mark", recording.id, *times(n), "ant", rater, origin=origin) for n in nuclei]
    spans += [Span("judged", recording.id, 0, judged * PERIOD, rater=rater, origin=origin)] * bool(judged)
    marks.apply(project, Change(put=spans))


def labels(project, **choice):
    examples = from_project(project, RUN, DetectorSettings(**choice)).examples
    return {int(example.stretch.place.end // PERIOD): example.nucleus for example in examples}


@pytest.fixture
def marked(project, voices):
    for recording in voices:
        mark(project, recording, "Ann", [0, 2, 4, 6])
    return voices


def test_background_is_what_was_judged_and_marked_by_no_one(project, voices):
    for rater, nuclei in {"Ann": [0, 1, 2], "Bo": [0, 1], "Cy": [0]}.items():
        mark(project, voices[0], rater, nuclei, judged=4)
    assert labels(project) == {0: True, 1: True, 3: False}
    assert labels(project, grade=1) == {0: True, 3: False}
    assert labels(project, rater="Cy") == {0: True, 1: False, 2: False, 3: False}
    assert "Stretches below the grade, left out: 1." in caveat_notes(from_project(project, RUN))


def test_where_a_rater_dragged_the_edges_changes_nothing(project, marked):
    before = from_project(project, RUN).labelled("knn", RUN).vectors
    dragged = [m.edited(start=m.start + 0.4, end=m.end + 0.2) for m in marks.read(project, kind="mark")]
    marks.apply(project, Change(put=dragged))
    assert (from_project(project, RUN).labelled("knn", RUN).vectors == before).all()


@pytest.mark.parametrize("method", ["knn", "paper"])
def test_a_repair_reaches_the_features_of_its_stretch(project, marked, method):
    before = from_project(project, RUN).labelled(method, RUN).vectors
    marks.apply(project, Change(put=[Span("repair", marked[0].id, 0.79, 1.1, "unvoice")]))
    change = np.abs(from_project(project, RUN).labelled(method, RUN).vectors - before).max(axis=1)
    assert change[0] > 1 and change.argmax() == 0


def test_the_chair_is_measured_against_their_own_voice(project, tmp_path):
    soundfile.write(tmp_path / "debate.wav", np.concatenate([speech(110, 4), speech(230, 4)]), RATE)
    (debate,) = library.add(project, [tmp_path / "debate.wav"], RUN).recordings
    marks.apply(project, Change(put=[Span("speaker", debate.id, 4 * PERIOD, 8 * PERIOD, "chair")]))
    mark(project, debate, "Ann", [0, 4])
    data = from_project(project, RUN).labelled("knn", RUN)
    assert data.speakers.tolist() == ["chair"] * 4 + ["debate"] * 4
    assert data.vectors[4:] == pytest.approx(data.vectors[:4], abs=0.3)


def test_prompted_marks_train_but_are_never_tested_and_marks_by_ear_stand_apart(project, voices):
    mark(project, voices[0], "Ann", [0, 2, 4, 6], origin="ear")
    mark(project, voices[1], "Ann", [0, 2, 4, 6])
    mark(project, voices[2], "Ann", [0, 2], judged=0, origin="suggestion")
    mark(project, voices[2], "Ann", [4], judged=0, origin="review")
    training = from_project(project, RUN)
    result = evaluate(training, "knn", RUN)
    assert len(training.examples) == 19 and np.isnan(result.probability).sum() == 3
    tested = [sum(msgspec.structs.astuple(s.confusion)) for s in (result.five_fold, result.by_speaker, result.by_ear)]
    assert tested == [16, 16, 8]
    assert result.events.recordings == 2


def test_event_scores_count_a_nucleus_at_no_pause_as_missed(project, voices):
    mark(project, voices[0], "Ann", [0, 2, 4])  # the rise of phrase 6 becomes a false alarm
    for recording in voices[1:]:
        mark(project, recording, "Ann", [0, 2, 4, 6])
    marks.apply(project, Change(put=[Span("mark", voices[0].id, 1.55, 1.75, "ant", "Ann")]))
    events = evaluate(from_project(project, RUN), "knn", RUN).events
    assert (events.recordings, events.nuclei, events.suggestions, events.correct) == (3, 12, 12, 11)


def test_a_missing_recording_is_named_and_the_rest_are_used(project, marked):
    (project.path / marked[0].file).unlink()
    training = from_project(project, RUN)
    assert len(training.examples) == 16 and marked[0].name in about_marks(training)


def test_an_evaluation_is_remembered_until_a_mark_changes(project, marked):
    list(Evaluations(from_project(project, RUN)).work_out([DetectorMethod.RULE], RUN))
    train_project(project, "knn", RUN)
    assert list(overview(project, RUN).results) == ["rule"]
    marks.apply(project, Change(remove=marks.read(project, kind="mark")[:1]))
    after = overview(project, RUN)
    assert not after.results and "other marks" in about_saved(after)


def test_suggestions_have_labelled_neighbours_and_are_not_marks(project, voices):
    for recording in voices[:2]:
        mark(project, recording, "Ann", [0, 2, 4, 6])
    train_project(project, "knn", RUN)
    found = suggestions(project, voices[2], RUN)
    assert [each.end for each in found] == pytest.approx([times(n)[1] for n in (0, 2, 4, 6)], abs=0.05)
    assert all(each.probability > 0.8 and each.neighbours[0].label == "ant" for each in found)
    assert not marks.read(project, voices[2].id, "mark")
    own = suggestions(project, voices[0], RUN)[0]
    assert len(own.neighbours) == 5 and (voices[0].id, own.end) not in [(n.recording, n.end) for n in own.neighbours]


def test_review_starts_from_nothing_and_asks_each_stretch_once(project, voices):
    review = Review(project, from_project(project, RUN), "Ann")
    while review.advance(RUN):
        review.answer(review.current.place.end // PERIOD % 2 == 0)
    made = marks.read(project, kind="mark")
    assert len({(m.recording, m.end) for m in made}) == len(made) == 24
    assert not marks.read_blind(project, kind="mark")
    assert "trained on these marks" in about_saved(overview(project, RUN))
    with pytest.raises(UserError, match=r"there are 0 and 0.*Prompted"):
        evaluate(from_project(project, RUN), "knn", RUN)


def test_review_undoes_answers_from_the_last_and_loses_no_stretch(project, voices):
    review = Review(project, from_project(project, RUN), "Ann")
    asked = []
    for nucleus in (True, False):
        review.advance(RUN)
        asked.append(review.current)
        review.answer(nucleus)
    review.advance(RUN)
    assert (review.answered, review.unjudged) == (2, 22)
    review.undo()
    assert review.current is asked[1] and [made.label for made in marks.read(project, kind="mark")] == ["ant"]
    review.undo()
    review.undo()  # with nothing left to undo
    assert review.current is asked[0] and (review.answered, review.unjudged) == (0, 24)
    assert not marks.read(project, kind="mark") and not review.training.examples


def test_review_refuses_answers_that_would_not_be_learnt_from(project, marked):
    with pytest.raises(UserError, match="learns from Ann's marks"):
        Review(project, from_project(project, RUN, DetectorSettings("Ann")), "Bo")


def test_the_report_has_every_part_and_says_synthetic(project, voices):
    assert report_sections(project, RUN) == []
    for recording in voices:
        mark(project, recording, "Ann", [0, 2, 4])
    project.save_settings(msgspec.structs.replace(project.settings, synthetic=True))
    (section,) = report_sections(project, RUN)
    charts = [part.title for part in section.parts if isinstance(part, Chart)]
    tables = {part.title: part for part in section.parts if isinstance(part, TextTable)}
    assert len(charts) == 4 and all("synthetic" in title for title in [section.title, *charts])
    assert len(tables["Methods compared"].rows) == 7 and len(tables["Each recording, held out"].rows) == 3
    assert tables["The most confident errors"].rows[0][0] == "False alarm"

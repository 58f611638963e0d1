"""The list of stretches that all raters share: changes from elsewhere, added stretches, and the shortest pause."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from judging import merge_marks
from msgspec.structs import replace

import lingual_al as al
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span
from lingual_al.project.merge import approval
from lingual_al.workflows.annotation.detector.candidates import FollowedBy
from lingual_al.workflows.annotation.detector.saved import read_detector
from lingual_al.workflows.annotation.detector.training import from_project, from_table
from lingual_al.workflows.annotation.editor.annotations import Annotations
from lingual_al.workflows.annotation.editor.rows import GRADES
from lingual_al.workflows.annotation.history import History
from lingual_al.workflows.annotation.marks.measurements import measure_project
from lingual_al.workflows.annotation.raters.agreement import agreement
from lingual_al.workflows.annotation.raters.judgements import sheet
from lingual_al.workflows.annotation.raters.listening_test import still_to_hear
from lingual_al.workflows.annotation.raters.shared_list import ChangeEffect, decide, decide_by_id, proposed_changes
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.exchange import rater_pack
from lingual_al.workflows.exchange.annotations.segment_table import import_segments
from lingual_al.workflows.exchange.exporting import export

RUN = Runner()


def grades(project, recording):
    return [judgement.grade for judgement in sheet(project, recording.id).judgements]


def ends(project):
    return [round(stretch.end, 1) for stretch in marks.read(project, kind="stretch")]


@pytest.fixture
def edited_copy(project, speech, vote, copied):
    """A copy in which a third rater has judged, and has changed the shared list in every way."""
    vote(project, speech, "Anna", "1100")
    vote(project, speech, "Ben", "1010")
    other = copied(project)
    vote(other, speech, "Cleo", "1111")
    first, second, _, _ = marks.read(other, kind="stretch")
    put = [
        second.edited(start=2.9),
        Span("left_out", speech.id, 4.4, 6),
        Span("stretch", speech.id, 6.2, 6.6),
        Span("speaker", speech.id, 7, 8, "chair"),
        Span("repair", speech.id, 7.1, 7.4, "up"),
    ]
    marks.apply(other, Change(put=put, remove=[first]))
    return other


def shared(project):
    return [span for span in marks.read(project) if span.kind in approval.SHARED_KINDS]


def test_changes_to_the_shared_list_wait_and_say_what_they_would_do(project, speech, edited_copy):
    before = shared(project)
    assert [merge_marks(project, edited_copy).waiting for _ in range(2)] == [6, 0]
    assert shared(project) == before
    assert grades(project, speech) == pytest.approx([1, 2 / 3, 2 / 3, 1 / 3])
    takes_one_out = ChangeEffect(stretches_lost=1, judgements_lost=3, raters=("Anna", "Ben", "Cleo"))
    measures_one = ChangeEffect(stretches_measured_anew=1)
    effects = [takes_one_out, measures_one, takes_one_out, ChangeEffect(stretches_gained=1), measures_one, measures_one]
    assert [change.effect for change in proposed_changes(project)] == effects

    decide_by_id(project, approve=["all"])
    assert shared(project) == shared(edited_copy) and marks.clashes(project) == []
    assert merge_marks(project, edited_copy).waiting == 0 and proposed_changes(project) == []


def test_a_declined_change_is_not_asked_about_again_but_a_new_one_is(project, speech, edited_copy):
    before = shared(project)
    merge_marks(project, edited_copy)
    decide_by_id(project, decline=["all"])
    assert merge_marks(project, edited_copy).waiting == 0
    assert shared(project) == before and marks.clashes(project) == []

    (gap,) = marks.read(edited_copy, kind="left_out")
    marks.apply(edited_copy, Change(put=[gap.edited(end=6.1)]))
    assert merge_marks(project, edited_copy).waiting == 1 and shared(project) == before
    decide_by_id(project, approve=["all"])
    assert marks.read(project, kind="left_out") == [gap.edited(end=6.1)] and marks.clashes(project) == []


def test_a_change_that_its_author_took_back_waits_no_longer(project, speech, copied):
    other = copied(project)
    undo = marks.apply(other, Change(put=[Span("left_out", speech.id, 0, 2)], remove=shared(other)[-1:]))
    assert merge_marks(project, other).waiting == 2
    marks.apply(other, undo)
    merge_marks(project, other)
    assert approval.waiting_revisions(project) == [] and shared(project) == shared(other)


@pytest.mark.parametrize("approve", [True, False])
def test_a_decision_is_undone_and_redone(project, edited_copy, approve):
    before = shared(project)
    merge_marks(project, edited_copy)
    history = History()
    history.do("decide", lambda: decide(project, approval.waiting_changes(project), approve))
    history.undo()
    assert shared(project) == before and len(proposed_changes(project)) == 6
    history.redo()
    assert shared(project) == (shared(edited_copy) if approve else before)
    assert proposed_changes(project) == [] and marks.clashes(project) == []


def test_waiting_changes_travel_with_a_copy_but_not_in_a_pack(project, speech, edited_copy, copied, tmp_path):
    colleague = copied(project)
    merge_marks(colleague, edited_copy)
    assert merge_marks(project, colleague).waiting == 6
    rater_pack.send_to_rater(project, "Dan", tmp_path / "pack.zip", RUN)
    with Project.open(rater_pack.unpack(tmp_path / "pack.zip", RUN)) as pack:
        assert shared(pack) == shared(project) and proposed_changes(pack) == []


def test_a_stretch_added_for_one_mark_has_a_low_grade(project, speech, vote, tmp_path):
    for rater, pattern in {"Anna": "1100", "Ben": "1100", "Cleo": "1000", "Dan": "1---"}.items():
        vote(project, speech, rater, pattern)
    vote(project, speech, "Eve", "11--", origin="review")
    shown = Annotations(project, speech.id, "Anna")
    shown.apply(Change(put=[Span("mark", speech.id, 2.5, 2.7, "ant", "Anna"), Span("stretch", speech.id, 2.5, 2.7)]))
    added = sheet(project, speech.id).judgements[1]
    assert (added.grade, sorted(added.votes)) == (pytest.approx(1 / 3), ["Anna", "Ben", "Cleo"])
    assert shown[GRADES].boxes == Annotations(project, speech.id, "Anna")[GRADES].boxes
    assert ("Anna", "Ben", 5, 0.8) in agreement(project).pairs
    assert still_to_hear(project, "Ben") == [recordings.get(project, speech.id)]

    export(project, tmp_path / "out", "csv", RUN)
    for training in (from_project(project, RUN), from_table(tmp_path / "out/marks.csv", RUN)):
        assert [round(example.stretch.place.end, 1) for example in training.examples] == [1.5, 3.5, 5.5, 7.5]
    assert not import_segments(project, tmp_path / "out/marks.csv", RUN)

    marks.apply(project, Change(put=[Span("mark", speech.id, 2.5, 2.7, "ant", "Ben")]))
    assert grades(project, speech)[1] == pytest.approx(2 / 3)


def test_a_tables_stray_row_has_a_low_grade_too(project, speech, vote, tmp_path):
    vote(project, speech, "Anna", "1100")
    vote(project, speech, "Ben", "1100")
    with (tmp_path / "Cleo.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["file", "start", "end", "label", "speaker"], ["speech.wav", 2.5, 2.7, "ant", "x"]])
    import_segments(project, tmp_path / "Cleo.csv", RUN)
    assert grades(project, speech) == pytest.approx([1, 1 / 3, 1, 0, 0])


@pytest.fixture
def hesitant(project, tmp_path):
    """Synthetic phrases that end at 1.5, 2.8, 4.8, 6.1 and 8.1 s. The first and third pauses last 0.3 s."""
    phrase = 0.1 * np.sin(2 * np.pi * 150 * np.arange(8000) / 8000)
    parts = [part for gap in (0.5, 0.3, 1, 0.3, 1) for part in (np.zeros(round(8000 * gap)), phrase)]
    soundfile.write(tmp_path / "hesitant.wav", np.concatenate([*parts, np.zeros(4000)]), 8000)
    (recording,) = library.add(project, [tmp_path / "hesitant.wav"], RUN).recordings
    library.ensure_stretches(project, [recording], RUN)
    return recording


def set_pause(project, seconds):
    annotation = replace(project.settings.annotation, shortest_pause_s=seconds)
    project.save_settings(replace(project.settings, annotation=annotation))
    library.ensure_stretches(project, recordings.read(project), RUN)


def test_the_shortest_pause_changes_the_list_and_loses_no_judgement(project, hesitant, vote):
    vote(project, hesitant, "Anna", "0----")
    marks.apply(project, Change(remove=marks.read(project, kind="stretch")[-1:]))
    before = marks.read(project)
    set_pause(project, 0.5)
    assert ends(project) == [1.5, 2.8, 6.1] and grades(project, hesitant) == [0, None, None]
    set_pause(project, 0.2)
    assert marks.read(project) == before


def test_a_withdrawn_stretch_comes_back_if_a_rater_judged_it_meanwhile(project, hesitant, vote, copied, tmp_path):
    earlier = copied(project)
    set_pause(project, 0.5)
    later = copied(project)
    marks.apply(later, Change(put=[Span("judged", hesitant.id, 0, 9, rater="Anna")]))
    rater_pack.send_back(later, tmp_path / "Anna.marks")
    rater_pack.merge_reply(project, tmp_path / "Anna.marks")
    assert ends(project) == [2.8, 6.1, 8.1]

    vote(earlier, hesitant, "Ben", "01---")
    rater_pack.send_back(earlier, tmp_path / "Ben.marks")
    assert rater_pack.merge_reply(project, tmp_path / "Ben.marks").waiting == 0
    assert [each.marked("Ben") for each in sheet(project, hesitant.id).judgements] == [False, True, None, None]


def test_a_stray_mark_that_a_shorter_pause_takes_in_has_a_low_grade(project, hesitant, vote):
    set_pause(project, 0.5)
    vote(project, hesitant, "Anna", "000")
    vote(project, hesitant, "Ben", "000")
    marks.apply(project, Change(put=[Span("mark", hesitant.id, 4.2, 4.8, "ant", "Anna")]))
    set_pause(project, 0.2)
    assert grades(project, hesitant) == [None, 0, 0.5, 0, 0]


def test_the_detector_finds_stretches_with_the_projects_shortest_pause(project, hesitant, vote):
    vote(project, hesitant, "Anna", "01010")
    set_pause(project, 0.5)
    (judged,) = from_project(project, RUN).fully_judged
    assert [round(stretch.place.end, 1) for stretch in judged.found] == [2.8, 6.1, 8.1]
    measured = measure_project(project, RUN).stretches
    assert [round(stretch.place.end, 1) for stretch in measured] == [1.5, 2.8, 4.8, 6.1, 8.1]


def test_a_saved_detector_keeps_the_shortest_pause(tmp_path):
    def found(model):
        (detected,) = al.detect(model, lab / "recordings/voix_110.flac", tmp_path / "grids").done
        return sum(suggestion.followed_by == FollowedBy.PAUSE for suggestion in detected.suggestions)

    lab = shutil.copytree(Path(__file__).parents[2] / "fixtures/format_1/project", tmp_path / "lab")
    stored = shutil.copy(lab / "detector.json", tmp_path / "format 1.json")
    with Project.open(lab) as project:
        set_pause(project, 2)
    al.train(lab, tmp_path / "new.json")
    assert [read_detector(path).shortest_pause_s for path in (stored, lab, tmp_path / "new.json")] == [0.2, 2, 2]
    assert found(stored) > 1 >= max(found(lab), found(tmp_path / "new.json"))


def test_the_command_lists_and_decides_changes(project, edited_copy, command):
    before = shared(project)
    project.close()
    edited_copy.close()
    assert "wait for your approval: 6" in command("merge", project.path, edited_copy.path).out
    deletion = command("changes", project.path).out.splitlines()[1]
    assert "Delete the stretch" in deletion and "Takes out 1 stretch and 3 judgements (Anna, Ben and Cleo)" in deletion
    refused = command("changes", project.path, "--approve", "all", "--decline", "xyz")
    assert refused.status == 1 and "no change with the id xyz" in refused.err
    decided = command("changes", project.path, "--approve", "all", "--decline", deletion.split()[0])
    assert decided.out == "Approved: 5. Declined: 1.\nNo change waits for approval.\n"
    with Project.open(project.path) as reopened:
        assert shared(reopened)[0] == before[0] and len(shared(reopened)) == 8

import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest
from study_files import NAMES, add_listener, fill, write_tone

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import backups, sessions
from lingual_al.project.folder import Project
from lingual_al.project.merge.sessions import merge_sessions
from lingual_al.project.sessions import Answer, Ending
from lingual_al.project.settings.listening import Booth
from lingual_al.project.stimuli import read_stimuli, write_stimuli
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.participants.booths import make_booths
from lingual_al.workflows.listening.participants.counting import SessionStatus
from lingual_al.workflows.listening.participants.wording import status_text
from lingual_al.workflows.listening.stimuli.settings import change_setting, rename_label


@pytest.fixture
def booths(project, tmp_path):
    with ExitStack() as stack:
        yield [stack.enter_context(Project.open(path)) for path in make_booths(fill(project), tmp_path, 2, Runner())]


def counted(project):
    return sorted(session.participant for session in counting.counted_sessions(project))


def files_holding(project, text):
    return [file.name for file in project.path.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("criterion", "strict", "loose", "excluded", "reason"),
    [
        ("unfinished", True, False, "left", "not finished"),
        ("min_catch_correct", 0.6, 0.5, "careless", "2 of 4 catch trials right"),
        ("max_timeouts", 0.2, 0.25, "slow", "1 of 4 trials timed out"),
        ("max_same_answer", 0.9, 1.0, "same", "100% of answers the same"),
        ("min_median_rt", 0.3, 0.1, "hasty", "median reaction time 0.10 s"),
    ],
)
def test_each_criterion_excludes_reversibly(project, criterion, strict, loose, excluded, reason):
    add_listener(fill(project), "pilot", kind="pilot")
    add_listener(project, "left", ["RQ"], ended=None)
    add_listener(project, "slow", ["RQ", "ISQ", "RQ", None])
    add_listener(project, "same", ["RQ"] * 12)
    sessions.add_answer(project, Answer(add_listener(project, "hasty", []).id, 1, {}, "RQ", rt_onset=0.1))
    careless = add_listener(project, "careless")
    for trial, label in enumerate(["RQ", "ISQ", None, "RQ", "ISQ"], 13):
        sessions.add_answer(project, Answer(careless.id, trial, {}, label, role="catch", expected="RQ"))
    everyone = ["careless", "hasty", "left", "same", "slow"]
    assert counted(project) == everyone
    change_setting(project, f"exclusion.{criterion}", strict)
    assert set(everyone) - set(counted(project)) == {excluded}
    (row,) = [row for row in counting.session_rows(project) if row.status is SessionStatus.EXCLUDED]
    assert (row.failed, status_text(row)) == ([criterion], f"Excluded: {reason}")
    change_setting(project, f"exclusion.{criterion}", loose)
    assert counted(project) == everyone


def test_an_erased_participant_is_in_no_file_and_never_comes_back(project, tmp_path):
    add_listener(fill(project), "P001")
    gone = add_listener(project, "Wilhelmina", fields={"group": "Frisian"})
    add_listener(project, "wilhelmina", kind="pilot")
    counting.exclude(project, [gone.id], "had a cold")
    backups.back_up(project)
    shutil.copytree(project.path, tmp_path / "copy")
    assert len(files_holding(project, "ilhelmina")) == 2

    counting.erase(project, ["Wilhelmina"])
    with Project.open(tmp_path / "copy") as copy:
        merge_sessions(project, copy)
        assert [files_holding(project, text) for text in ("ilhelmina", "Frisian", "had a cold")] == [[], [], []]
        assert list(sessions.count_answers(project).values()) == [12]
        add_listener(copy, "WILHELMINA")
        with pytest.raises(UserError, match="WILHELMINA has withdrawn"):
            merge_sessions(project, copy)


def test_an_erasure_in_a_booth_reaches_the_project(project, booths):
    add_listener(booths[0], "B1-001")
    merge_sessions(project, booths[0])
    counting.erase(booths[0], ["B1-001"])
    assert merge_sessions(project, booths[0]).erasures == 1
    assert counted(project) == []


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_booths_share_out_the_counterbalancing_and_each_uses_both_sides(count):
    slots = []
    for number in range(1, count + 1):
        taken = []
        for _ in range(2 * count):
            taken.append(Booth(number, count).next_slot(taken))
        assert sum(slot % 2 for slot in taken) == count
        slots += taken
    assert sorted(slots) == list(range(2 * count * count))


def test_booths_merge_twice_without_duplicates_and_bring_later_changes(project, booths, tmp_path):
    first, second = (add_listener(b, b.settings.listening.booth.next_participant([]), ended=None) for b in booths)
    assert [merge_sessions(project, booth).added for booth in booths * 2] == [1, 1, 0, 0]
    assert counted(project) == ["B1-001", "B2-001"]

    sessions.add_answer(booths[0], Answer(first.id, 13, {"accent": "late", "voice": "modal"}, "RQ"))
    sessions.end_session(booths[0], first.id, Ending.MAXIMUM)
    counting.exclude(booths[1], [second.id], "noise")
    assert [merge_sessions(project, booth).updated for booth in booths * 2] == [1, 1, 0, 0]
    assert sessions.count_answers(project) == {first.id: 13, second.id: 12}
    assert sessions.read_session(project, first.id).ended is Ending.MAXIMUM
    assert counted(project) == ["B1-001"]

    counting.include(project, [second.id])
    merge_sessions(project, booths[1])
    assert counted(project) == ["B1-001", "B2-001"]
    with pytest.raises(UserError, match="exists already"):
        make_booths(project, tmp_path, 2, Runner())


def test_every_clash_is_named_before_anything_is_pooled(project, booths):
    booth = booths[0]
    add_listener(project, "anna")
    rename_label(booth, 0, "yes")
    write_tone(booth.path / "stimuli" / f"{NAMES[0]}.wav", gain=0.1)
    write_stimuli(booth.path, [replace(s, item=s.item.replace("mango", "kiwi")) for s in read_stimuli(booth.path)])
    add_listener(booth, "Anna", ["yes"] * 12)
    add_listener(booth, "B1-002", ["ISQ"] * 12)
    with pytest.raises(UserError) as refusal:
        merge_sessions(project, booth)
    for cause in ("for the id Anna", "labelled yes", "designs differ", "kiwi", f"sounds differ (stimuli/{NAMES[0]}"):
        assert cause in str(refusal.value)
    assert counted(project) == ["anna"]


def test_a_clashing_id_can_be_corrected(project, booths):
    add_listener(project, "anna")
    namesake, other = add_listener(booths[0], "anna"), add_listener(booths[0], "ben")
    with pytest.raises(UserError, match="used already"):
        counting.correct(booths[0], namesake, other.participant, {})
    counting.correct(booths[0], namesake, "anna 2", {"group": "L2"})
    merge_sessions(project, booths[0])
    assert counted(project) == ["anna", "anna 2", "ben"]
    assert sessions.read_session(project, namesake.id).fields == {"group": "L2"}


def test_a_session_continued_in_two_copies_is_a_clash(project, booths):
    session = add_listener(booths[0], "B1-001", ended=None)
    merge_sessions(project, booths[0])
    for copy, label in ((project, "RQ"), (booths[0], "ISQ")):
        sessions.add_answer(copy, Answer(session.id, 13, {"accent": "late", "voice": "modal"}, label))
    with pytest.raises(UserError, match="B1-001 was continued in both copies"):
        merge_sessions(project, booths[0])
    add_listener(booths[0], "B1-002")
    counting.exclude(booths[0], [session.id], "resumed twice")
    merge_sessions(project, booths[0])
    assert counted(project) == ["B1-001", "B1-002"]
    assert sessions.read_answers(project, [session.id])[session.id][-1].label == "RQ"


def test_a_booth_takes_the_other_booths_listeners_from_the_project(project, booths):
    for number, booth in enumerate(booths, 1):
        add_listener(booth, f"B{number}-001")
        merge_sessions(project, booth)
    merge_sessions(booths[0], project)
    assert counted(booths[0]) == ["B1-001", "B2-001"]


def test_corrections_made_after_a_merge_travel_and_are_never_undone(project, booths):
    def correct(copy, name, group):
        counting.correct(copy, sessions.read_session(copy, made.id), name, {"group": group})

    def merged():
        merge_sessions(project, booths[0])
        session = sessions.read_session(project, made.id)
        return session.participant, session.fields["group"]

    made = add_listener(booths[0], "ana", fields={"group": "L1"})
    add_listener(project, "ben")
    assert merged() == ("ana", "L1")
    correct(booths[0], "anna", "L2")
    assert merged() == ("anna", "L2")
    correct(project, "anna", "heritage")
    assert merged() == ("anna", "heritage")
    correct(booths[0], "anna", "L3")
    with pytest.raises(UserError, match="anna was corrected differently"):
        merged()
    correct(booths[0], "Ben", "heritage")
    with pytest.raises(UserError, match="different session for the id"):
        merged()


def test_a_session_without_answers_is_not_called_counted(project):
    add_listener(fill(project), "P001")
    add_listener(project, "P002", [], ended=None)
    rows = counting.session_rows(project)
    assert [row.status for row in rows] == [SessionStatus.COUNTED, SessionStatus.NO_ANSWERS]
    assert [status_text(row) for row in rows] == ["Counted", "No answers"]

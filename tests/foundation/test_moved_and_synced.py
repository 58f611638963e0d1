"""A project's folder is moved, copied and synced while it is open."""

import json
import shutil
import socket
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest
from driving import answer_file_dialogs, messages, press, settle
from msgspec.structs import replace
from study_files import add_listener, fill

from lingual_al.gui.shell import watch
from lingual_al.jobs import Runner
from lingual_al.project import backups, conflicted, presence, sessions
from lingual_al.project.folder import Project
from lingual_al.project.place import Displaced
from lingual_al.project.presence import OpenElsewhere
from lingual_al.project.sessions import Answer
from lingual_al.project.stimuli import write_stimuli
from lingual_al.workflows.exchange.exporting import export
from lingual_al.workflows.exchange.merging import merge_copies
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.participants.booths import make_booths

takes_an_open_file = pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody remove an open database")


@pytest.fixture
def session(project):
    return add_listener(fill(project), "P001", ended=None)


@pytest.fixture
def watchful(monkeypatch):
    monkeypatch.setattr(watch, "LOOK_EVERY_MS", 50)


def answer(project, session, trial=13):
    sessions.add_answer(project, Answer(session.id, trial, {"accent": "late", "voice": "modal"}, "RQ"))


def names(project):
    return sorted(session.participant for session in sessions.read_sessions(project))


def notes(folder):
    return list(folder.glob(".open-*"))


def leave_note(folder, minutes_ago=0):
    refreshed = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    (folder / ".open-abc.json").write_text(json.dumps({"computer": "BOOTH-2", "refreshed": refreshed.isoformat()}))


def version_from_elsewhere(project):
    """The database as another computer has it, after one more change."""
    with Project.open(shutil.copytree(project.path, project.path.with_name("elsewhere"))) as other:
        add_listener(other, "Elsewhere")
    return other.file


def test_a_moved_project_refuses_every_write_and_leaves_no_old_folder(project, session, tmp_path):
    moved = project.path.rename(tmp_path / "moved")
    writes = [
        lambda: answer(project, session),
        lambda: backups.back_up(project),
        lambda: project.save_settings(replace(project.settings, title="New")),
        lambda: write_stimuli(project.path, []),
        lambda: counting.erase(project, ["P001"]),
        lambda: export(project, project.path / "out", "csv", Runner()),
        lambda: make_booths(project, tmp_path / "booths", 1, Runner()),
    ]
    for write in writes:
        with pytest.raises(Displaced, match="moved, renamed"):
            write()
    project.close()
    assert not project.path.exists()
    with Project.open(moved) as reopened:
        assert sessions.count_answers(reopened) == {session.id: 12}


def test_nothing_goes_into_a_copy_that_took_its_place_and_work_goes_on_once_it_is_back(project, session, tmp_path):
    moved = project.path.rename(tmp_path / "moved")
    shutil.copytree(moved, project.path)
    with pytest.raises(Displaced):
        answer(project, session)
    assert project.file.read_bytes() == (moved / "data.sqlite").read_bytes()
    shutil.rmtree(project.path)
    moved.rename(project.path)
    answer(project, session)
    assert sessions.count_answers(project) == {session.id: 13}


@takes_an_open_file
def test_an_answer_given_during_a_move_to_another_disk_is_rescued(project, session, tmp_path, monkeypatch):
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    moved = shutil.copytree(project.path, tmp_path / "other disk")
    answer(project, session)
    shutil.rmtree(project.path)
    with pytest.raises(Displaced, match="rescued"):
        answer(project, session, 14)
    project.close()
    with Project.open(moved) as reopened:
        merge_copies(reopened, list(tmp_path.glob("home/config/rescued/*")), Runner())
        assert sessions.count_answers(reopened) == {session.id: 13}
    assert not project.path.exists()


def test_the_window_says_that_it_moved_and_finds_it(project, session, open_window, qtbot, watchful, monkeypatch):
    project.close()
    window = open_window(project.path, "participants")
    moved = project.path.rename(project.path.with_name("moved"))
    qtbot.waitUntil(lambda: "moved, renamed" in "".join(messages(window)))
    answer_file_dialogs(monkeypatch, moved)
    press(window, "Find the project…")
    settle(qtbot, window)
    assert (window.workspace.context.project.path, messages(window)) == (moved, [])
    assert not project.path.exists()


def test_the_note_names_this_computer_stays_fresh_and_goes(project, session, tmp_path, monkeypatch):
    project.close()
    monkeypatch.setattr(presence, "REFRESH_SECONDS", 0.01)
    with Project.open(project.path) as opened:
        (note,) = notes(project.path)
        note.write_text("stale")  # Windows would refuse to delete it while it is being written
        for _ in range(500):
            if socket.gethostname() in note.read_text():
                break
            time.sleep(0.01)
        else:
            pytest.fail("the note was not written again")
        (booth,) = make_booths(opened, tmp_path / "booths", 1, Runner())
    assert notes(project.path) + notes(booth) == []


def test_another_computers_note_stops_writers_until_it_is_stale(project, session, command):
    project.close()
    leave_note(project.path, minutes_ago=3)
    with pytest.raises(OpenElsewhere, match=r"BOOTH-2.*\.open-abc\.json"):
        Project.open(project.path)
    assert command("export", project.path, "--out", project.path.parent / "out").status == 0
    leave_note(project.path, minutes_ago=11)
    Project.open(project.path).close()
    assert notes(project.path) == []


def test_the_window_opens_anyway_and_warns_if_the_other_is_alive(project, open_window, qtbot, watchful):
    project.close()
    leave_note(project.path)
    window = open_window(project.path, "participants")
    assert window.workspace is None and "BOOTH-2" in messages(window)[0]
    press(window, "Open anyway")
    settle(qtbot, window)
    assert window.workspace is not None and messages(window) == []
    leave_note(project.path)
    qtbot.waitUntil(lambda: "also open on BOOTH-2" in "".join(messages(window)))


@takes_an_open_file
def test_a_database_replaced_under_the_window_loses_nothing(project, session, open_window, qtbot, watchful):
    theirs = version_from_elsewhere(project)
    project.close()
    window = open_window(project.path, "participants")
    add_listener(window.workspace.context.project, "Here")
    theirs.replace(project.file)
    qtbot.waitUntil(lambda: "replaced the database" in "".join(messages(window)))
    press(window, "Open it again")
    qtbot.waitUntil(lambda: "data (rescued" in "".join(messages(window)))
    press(window, "Merge")
    settle(qtbot, window)
    assert names(window.workspace.context.project) == ["Elsewhere", "Here", "P001"]


def test_a_database_overwritten_in_place_is_not_written_to(project, session):
    theirs = version_from_elsewhere(project)
    add_listener(project, "Here")  # as many changes, so SQLite would go on with its cached pages
    shutil.copyfile(theirs, project.file)
    with pytest.raises(Displaced, match="replaced the database"):
        answer(project, session)
    assert project.file.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize(
    "name", ["data (1).sqlite", "data-LABPC.sqlite", "data.sync-conflict-2026.sqlite", "data.sqlite (conflicted copy)"]
)
def test_a_conflicted_copy_is_noticed_until_merged_and_stays_out_of_booths(project, session, command, caplog, name):
    copy = version_from_elsewhere(project).rename(project.path / name)
    (booth,) = make_booths(project, project.path.parent / "booths", 1, Runner())
    assert not (booth / name).exists()
    project.close()
    Project.open(project.path, write=False).close()
    assert name in caplog.text
    assert f"{name}: 1 new session" in command("merge", project.path, copy).out
    with Project.open(project.path) as merged:
        assert (names(merged), conflicted.unmerged_copies(merged), copy.exists()) == (["Elsewhere", "P001"], [], True)

"""An erased participant is in no byte of the app's own files, whatever happens before, during or after."""

import hashlib
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from driving import press, settle
from PySide6.QtWidgets import QDialog
from studies import synthetic_rows, write_csv
from study_files import add_listener, fill

from lingual_al.errors import UserError
from lingual_al.gui.widgets import TableView
from lingual_al.jobs import Runner
from lingual_al.project import backups, sessions
from lingual_al.project.folder import Project
from lingual_al.project.layout import backup_files
from lingual_al.project.session_plans import read_plan
from lingual_al.workflows import projects
from lingual_al.workflows.exchange.importing import import_files
from lingual_al.workflows.exchange.merging import merge_copies
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.results.readout import Follower
from lingual_al.workflows.listening.sessions.start import resume, start

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1/project"
NAME = "Wilhelmina"


class SilentPlayer:
    name = driver = "none"
    latency = 0.0
    rate = 48_000

    def open(self):
        return self


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def traces(session):
    digest = sha256(session.participant.lower())
    texts = [session.participant, session.id[:16], digest[:16], sha256(session.id)[:16]]
    return [text.encode() for text in texts] + [bytes.fromhex(digest)]


def holding(folder, needles):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return sorted(file.name for file in files if any(needle in file.read_bytes() for needle in needles))


def names(project):
    return [session.participant for session in sessions.read_sessions(project)]


def prior_bytes(project, session_id):
    (row,) = project.query("SELECT prior FROM session_plans WHERE session = ?", [session_id])
    return row["prior"][:60].encode()


def copy_of(project, name):
    return shutil.copytree(project.path, project.path.with_name(name))


@pytest.fixture
def gone(project):
    """The session to be erased, between two others, in a project with three backups."""
    fill(project)
    for name in ("Before", NAME, "After"):
        add_listener(project, name)
        backups.back_up(project)
    assert len(backup_files(project.path)) == 3
    return counting.sessions_of(project, [NAME])[0]


def test_strays_among_the_backups_break_nothing_and_are_never_deleted(project, gone, monkeypatch):
    newest = next(iter(backup_files(project.path)))
    strays = {
        newest.with_stem(f"{newest.stem} (1)"): newest.read_bytes(),
        newest.with_stem(f"{newest.stem} (Anna's conflicted copy)"): newest.read_bytes(),
        newest.with_name("2020-13-45_00-00-00_000000.sqlite"): b"no date",
        newest.with_name("mine.sqlite"): b"mine",
        newest.with_name("2999-01-01_00-00-00_000000.sqlite") / "notes.txt": b"in a folder",
    }
    for file, content in strays.items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    monkeypatch.setattr(backups, "_LATEST_KEPT", 1)
    merge_copies(project, [copy_of(project, "copy")], Runner())
    assert set(counting.erase(project, [NAME])) == set(strays)
    backups.back_up(project)
    project.close()
    (only,) = projects.backups_of(project.path)
    with projects.restore(project.path, only.file) as restored:
        assert names(restored) == ["Before", "After"]
    assert {file: file.read_bytes() for file in strays} == strays


@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_does_not_bring_them_back(project, gone, damaged):
    older = list(backup_files(project.path))[1]
    unscrubbed = older.read_bytes()
    counting.erase(project, [NAME])
    assert holding(project.path, traces(gone)) == []
    project.close()
    older.write_bytes(unscrubbed)  # as a sync client may put it back
    if damaged:
        project.file.write_bytes(project.file.read_bytes()[:5000])
    backups.restore(project.path, older)
    assert holding(project.path, traces(gone)) == []
    with Project.open(project.path, write=False) as restored:
        assert (names(restored), sessions.is_erased(restored, "wilhelmina ")) == (["Before"], True)


KILLED = """
import os, sys
from pathlib import Path
from lingual_al.jobs import Runner
from lingual_al.project import erasure, participants, sessions
from lingual_al.project.folder import Project

folder, other, step, survived = Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4])
real, calls = getattr(erasure, step), []
def dying(database, *arguments):
    calls.append(database)
    if len(calls) <= survived:
        return real(database, *arguments)
    if step == "bury":
        with database.transaction():
            real(database, *arguments)
            os._exit(9)
    os._exit(9)
setattr(erasure, step, dying)
project = Project.open(folder)
if other:
    from lingual_al.workflows.exchange.merging import merge_copies
    merge_copies(project, [Path(other)], Runner())
else:
    participants.erase(project, sessions.read_sessions(project)[1:2])
"""


@pytest.mark.parametrize(
    ("merging", "step", "survived", "damaged"),
    [(False, "bury", 1, True), (False, "bury", 3, False), (False, "sweep", 3, False), (True, "bury", 1, False)],
)
def test_a_killed_erasure_or_merge_is_finished_on_opening(project, gone, merging, step, survived, damaged):
    other = ""
    if merging:
        other = copy_of(project, "booth")
        with Project.open(other) as booth:
            counting.erase(booth, [NAME])
    project.close()
    shutil.copyfile(project.file, project.path / "backups/.0123456789ab.part.sqlite")  # of a killed backup
    killed = subprocess.run([sys.executable, "-c", KILLED, project.path, other, step, str(survived)], check=False)
    assert killed.returncode == 9
    if damaged:
        project.file.write_bytes(b"")
        backups.restore(project.path, list(backup_files(project.path))[1])
    with Project.open(project.path) as reopened:
        assert NAME not in names(reopened)
        assert "Before" in names(reopened)
    assert holding(project.path, traces(gone)) == []
    with Project.open(project.path) as again:
        assert not again.erasure_on_opening.had_work


def test_an_imported_participant_leaves_no_hash_and_stays_out_under_either_id(project, tmp_path):
    table = write_csv(tmp_path / "three.csv", synthetic_rows(3))
    import_files(project, [table], Runner())
    before = copy_of(project, "before")
    first, second, third = sessions.read_sessions(project)
    counting.correct(project, second, NAME, {})
    backups.back_up(project)
    counting.erase(project, [first.participant, NAME])
    import_files(project, [table], Runner())
    merge_copies(project, [before], Runner())
    assert (names(project), sessions.count_erased(project)) == ([third.participant], 2)
    assert holding(project.path, traces(first) + traces(second)) == []


def test_digests_differ_between_projects_but_one_erased_in_two_copies_counts_once(project, gone, tmp_path):
    with Project.open(copy_of(project, "copy")) as copy, Project.create(tmp_path / "other") as other:
        add_listener(fill(other), NAME)
        for each in (project, copy, other):
            counting.erase(each, [NAME])
        merge_copies(project, [copy.path], Runner())
        assert sessions.count_erased(project) == 1
        digests = [each.query("SELECT participant_digest FROM tombstones")[0][0] for each in (project, other)]
        assert digests[0] != digests[1]


def test_priors_that_included_them_go_and_their_sessions_resume_and_replay(project):
    def begin(where, name):
        return start(where, SilentPlayer(), name, {}, Runner()).session.id

    add_listener(fill(project), "First")
    earlier = begin(project, "Earlier")
    add_listener(project, NAME, ["RQ", "RQ", "ISQ"] * 4, started="2099-01-01T00:00:00.000+00:00")  # a wrong clock
    later = begin(project, "Later")
    backups.back_up(project)
    with Project.open(copy_of(project, "booth")) as booth:
        add_listener(booth, "Also there")
        in_booth = begin(booth, "In the booth")
        tainted = [prior_bytes(project, later), prior_bytes(booth, in_booth)]
    assert len(holding(project.path, tainted)) == 2

    counting.erase(project, [NAME])
    afterwards = begin(project, "Afterwards")
    merge_copies(project, [booth.path], Runner())
    assert holding(project.path, tainted) == []
    kept = [read_plan(project, each).priors != {} for each in (earlier, later, in_booth, afterwards)]
    assert kept == [True, False, False, True]
    for session_id in (later, in_booth):
        trials = resume(project, SilentPlayer(), session_id)
        trial = trials.upcoming()
        trials.record(sessions.Answer(session_id, trial.number, trial.stimulus.levels, "RQ", item=trial.stimulus.item))
        assert Follower(project, session_id).read_out().summary.answers.sum() == 1

    with Project.open(booth.path) as booth:
        merge_copies(booth, [project.path], Runner())
        assert read_plan(booth, afterwards).priors != {}
    assert holding(booth.path, tainted) == []


def test_tombstones_of_format_1_are_salted_in_the_project_and_its_backups(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "erased then")
    with Project.open(FORMAT_1, write=False) as stored:
        (gone,) = counting.sessions_of(stored, ["P001"])
    with closing(sqlite3.connect(folder / "data.sqlite")) as db, db:
        db.execute("INSERT INTO erased_sessions VALUES (?, ?)", (gone.id, sha256("p001")))
        for table, column in (("answers", "session"), ("session_plans", "session"), ("sessions", "id")):
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", [gone.id])
        priors = [prior[:60].encode() for (prior,) in db.execute("SELECT prior FROM session_plans") if prior != "null"]
    assert priors
    booth = shutil.copytree(folder, tmp_path / "booth")
    (folder / "backups").mkdir()
    shutil.copyfile(FORMAT_1 / "data.sqlite", folder / "backups/2020-01-01_00-00-00_000000.sqlite")
    shutil.copyfile(folder / "data.sqlite", folder / "backups/2020-01-02_00-00-00_000000.sqlite")
    with Project.open(folder) as project:
        assert holding(folder, traces(gone) + priors) == []
        merge_copies(project, [booth, FORMAT_1, booth], Runner())
        assert ("P001" in names(project), sessions.is_erased(project, "p001")) == (False, True)
        assert sessions.count_erased(project) == 2  # with the one that the stored project has
        with pytest.raises(UserError, match="was erased"):
            start(project, SilentPlayer(), "P001", {}, Runner())
    assert holding(folder, traces(gone) + priors) == []


def test_format_1_loses_only_the_prior_that_its_erased_participant_went_into():
    with Project.open(FORMAT_1, write=False) as stored:
        with_prior = [each.participant for each in sessions.read_sessions(stored) if read_plan(stored, each.id).priors]
        assert (with_prior, sessions.is_erased(stored, "P004")) == (["P002", "P003"], True)


def test_the_window_names_the_other_files_and_leaves_them_alone(project, gone, open_window, qtbot):
    project.close()
    damaged_backup = list(backup_files(project.path))[1]
    others = {
        damaged_backup: damaged_backup.read_bytes()[:-4096],
        project.path / "backups/damaged_2020_data.sqlite": NAME.encode(),
        project.path / "old/data (conflicted copy).sqlite": project.file.read_bytes(),
        project.path / "old/responses.csv": NAME.encode(),
        project.path / "Responses.XLSX": b"PK",
    }
    for file, content in others.items():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    window = open_window(project.path, "participants")
    window.page.table.selectRow(1)
    press(window.page, "Erase…")
    press(window, "Erase for good")
    settle(qtbot, window)
    (dialog,) = [dialog for dialog in window.findChildren(QDialog) if dialog.isVisible()]
    assert {project.path / name for (name,) in dialog.findChild(TableView).rows} == set(others)
    assert {file: file.read_bytes() for file in others} == others


def test_a_merge_by_command_names_every_exported_file_that_holds_them(project, gone, command, caplog):
    with Project.open(copy_of(project, "booth")) as booth:
        counting.erase(booth, [NAME])
    project.close()
    assert command("export", project.path, "--out", project.path / "out", "--format", "csv").status == 0
    assert "1 erased" in command("merge", project.path, booth.path).out
    left = holding(project.path, traces(gone))
    assert "responses.csv" in left
    assert [name for name in left if name not in caplog.text] == []


def test_a_corrected_group_takes_the_known_spelling(project):
    add_listener(fill(project), "P1", fields={"group": "L2"})
    session = add_listener(project, "P2", fields={"group": "native"})
    for typed, stored in (("Native", "Native"), (" l2", "L2")):
        counting.correct(project, session, "P2", {"group": typed})
        assert sessions.read_session(project, session.id).fields == {"group": stored}

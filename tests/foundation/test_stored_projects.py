"""A synthetic project saved in each released format, with the tables that it exported then. Never edit them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from driving import messages, settle
from studies import read_csv

from lingual_al.audio.playback import Player
from lingual_al.gui.shell.page_table import PAGES
from lingual_al.project import backups, sessions
from lingual_al.project.database import FORMAT
from lingual_al.project.folder import Project
from lingual_al.project.sessions import Ending
from lingual_al.workflows.listening.participants import counting
from lingual_al.workflows.listening.sessions.start import resume

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMATS = range(1, FORMAT + 1)
NEXT_TRIALS = {1: {"P005": 7}, 2: {"P005": 7, "P007": 5}, 3: {"P012": 4, "P014": 17}}
FORMAT_1_ENDINGS = {
    "reached the target RMSE": Ending.TARGET,
    "met the paper's 5% rule": Ending.STABLE,
    "reached the maximum of trials": Ending.MAXIMUM,
    "stopped by the experimenter": Ending.STOPPED,
    "imported": Ending.IMPORTED,
    "": None,
}


@pytest.fixture(params=FORMATS)
def stored(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format_{request.param}", tmp_path / "stored")


@pytest.fixture
def format_1(tmp_path):
    return shutil.copytree(FIXTURES / "format_1/project", tmp_path / "format 1")


def run_sql(folder, sql, parameters=()):
    """Without the app, so that nothing is migrated."""
    with closing(sqlite3.connect(folder / "data.sqlite")) as db, db:
        return db.execute(sql, parameters).fetchall()


def stored_format(stored):
    return run_sql(stored / "project", "PRAGMA user_version")[0][0]


def endings(project):
    return {session.participant: session.ended for session in sessions.read_sessions(project)}


def test_every_answer_and_mark_comes_out_again(stored, command):
    assert command("export", stored / "project", "--out", stored / "now").status == 0
    for name in {table.name for table in (stored / "exported").glob("*.csv")} - {"weights.csv"}:
        then, now = (read_csv(stored / folder / name) for folder in ("exported", "now"))
        assert [{column: row[column] for column in then[0]} for row in now] == then
    then, now = (read_csv(stored / folder / "weights.csv") for folder in ("exported", "now"))
    assert [weight["term"] for weight in now] == [weight["term"] for weight in then]
    for old, new in zip(then, now, strict=True):
        if stored_format(stored) == 1:  # its model drew the weights towards 0
            assert float(new["lower"]) < float(old["estimate"]) < float(new["upper"])
        else:
            assert float(new["estimate"]) == pytest.approx(float(old["estimate"]), abs=0.01)


def test_its_unfinished_session_resumes_and_its_detector_detects(stored, command, fake_sound):
    stored_format_before = stored_format(stored)
    player = Player()
    with Project.open(stored / "project") as project:
        unfinished = [session for session in sessions.read_sessions(project) if session.resumable]
        next_trials = {each.participant: resume(project, player, each.id).upcoming().number for each in unfinished}
    assert next_trials == NEXT_TRIALS[stored_format_before]
    player.close()
    done = command("detect", stored / "project/detector.json", "--segments", stored / "exported/marks.csv")
    assert (done.status, {line[-3:] for line in done.out.splitlines()[1:]}) == (0, {"ant", "bcg"})


def test_every_page_shows_it(stored, open_window, qtbot):
    window = open_window(stored / "project")
    for name in PAGES:
        window.workspace.go(name)
        settle(qtbot, window)
        assert (window.workspace.name, messages(window)) == (name, [])


@pytest.mark.parametrize(("sentence", "ending"), FORMAT_1_ENDINGS.items())
def test_each_ending_of_format_1_becomes_an_id_and_is_exported_as_before(format_1, command, tmp_path, sentence, ending):
    run_sql(format_1, "UPDATE sessions SET ended = ?", [sentence])
    for write in (False, True):
        with Project.open(format_1, write=write) as project:
            assert set(endings(project).values()) == {ending}
    assert run_sql(format_1, "SELECT DISTINCT ended FROM sessions") == [(ending or "",)]
    assert command("export", format_1, "--out", tmp_path / "out", "--format", "csv").status == 0
    assert {row["ended"] for row in read_csv(tmp_path / "out/sessions.csv")} == {sentence}


def test_a_backup_of_format_1_is_erased_from_and_restored(format_1):
    (format_1 / "backups").mkdir()
    backup = format_1 / "backups/2020-01-01_00-00-00_000000.sqlite"
    shutil.copyfile(format_1 / "data.sqlite", backup)
    backups.restore(format_1, backup)
    with Project.open(format_1) as project:
        before = endings(project)
        assert (before["P001"], before["P005"]) == (Ending.MAXIMUM, None)
        counting.erase(project, ["P001"])
    assert b"P001" not in backup.read_bytes()
    backups.restore(format_1, backup)
    with Project.open(format_1) as project:
        assert endings(project) | {"P001": Ending.MAXIMUM} == before
        assert "P001" not in endings(project)


def test_a_booth_copy_of_format_1_is_merged_whole_and_left_as_it_was(format_1, command, tmp_path):
    home = shutil.copytree(format_1, tmp_path / "home copy")
    for table in ("answers", "session_plans"):
        run_sql(home, f"DELETE FROM {table} WHERE session IN (SELECT id FROM sessions WHERE participant = 'P002')")
    run_sql(home, "DELETE FROM sessions WHERE participant = 'P002'")
    run_sql(home, "UPDATE sessions SET ended = '' WHERE participant = 'P001'")
    before = (format_1 / "data.sqlite").read_bytes()
    assert "1 new session, 1 updated" in command("merge", home, format_1).out
    assert (format_1 / "data.sqlite").read_bytes() == before
    command("export", home, "--out", tmp_path / "out", "--format", "csv")
    for name in ("sessions.csv", "responses.csv"):
        then, now = read_csv(FIXTURES / "format_1/exported" / name), read_csv(tmp_path / "out" / name)
        assert [{column: row[column] for column in then[0]} for row in now] == then


@pytest.mark.parametrize("number", FORMATS)
def test_a_stored_pack_opens_and_its_marks_file_merges(open_window, command, tmp_path, number):
    sent = shutil.copytree(FIXTURES / f"format_{number}_packs", tmp_path / "sent")
    window = open_window(sent / "pack.zip")
    project = window.workspace.context.project
    assert (project.settings.annotation.rater, messages(window)) == ("Zoé", [])
    assert len(project.query("SELECT id FROM recordings")) == 1

    shutil.unpack_archive(sent / "pack.zip", tmp_path / "project")
    assert stored_format(tmp_path) == number
    assert command("merge", tmp_path / "project", sent / "reply.marks").status == 0
    command("export", tmp_path / "project", "--out", tmp_path / "out", "--format", "csv")
    rows = read_csv(tmp_path / "out/marks.csv")
    assert [(row["rater"], row["label"]) for row in rows] == [("Zoé", "ant"), ("Zoé", "bcg")]

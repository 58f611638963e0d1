"""What differs on Windows and macOS. These tests run everywhere; .ci/wine runs them on Windows Python."""

import os
import re
import sqlite3
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from voices import talk

import lingual_al
from lingual_al import desktop
from lingual_al.formats import files
from lingual_al.formats.outputs import OutputFolder
from lingual_al.formats.portable import portable_name
from lingual_al.jobs import Runner
from lingual_al.project import recordings
from lingual_al.project.stimuli import Stimulus, read_stimuli, write_stimuli
from lingual_al.workflows import projects
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.exchange import rater_pack
from lingual_al.workflows.exchange.annotations.reading import recording_for, recordings_by_name
from lingual_al.workflows.exchange.annotations.writing import export_tiers
from lingual_al.workflows.listening.stimuli.adding import add_stimuli

CHECKOUT = Path(__file__).parents[2]
RUN = Runner()
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot have a file of such a name")


def windows_allows(name):
    is_device = name.partition(".")[0].strip().upper() in ("CON", "AUX", "NUL", "PRN", "COM1", "LPT1")
    return not is_device and not re.search(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', name)


def add_named(project, folder, *names):
    """Recordings with names that they could only have been given on a Mac or on Linux."""
    added = []
    for number, name in enumerate(names):
        soundfile.write(sound := folder / f"{number}.flac", talk(2, 150 + 10 * number), 16_000)
        recording = recordings.Recording(library.hash_of(sound), name, "", 2.0)
        added.append(library.with_file(project, recording, sound))
    recordings.save(project, *added)
    return added


pieces = st.sampled_from([*'<>:"/\\|?*\t. _aé', "con", "AUX", "nul", "com1", ".wav"])


@settings(derandomize=True, max_examples=50)
@given(st.sets(st.lists(pieces, min_size=1, max_size=3).map("".join)))
def test_any_names_become_as_many_that_windows_allows(names):
    made = {name: portable_name(name) for name in names}
    assert len(set(made.values())) == len(names)
    for name, portable in made.items():
        assert windows_allows(portable) and portable_name(portable) == portable
        assert (portable == name) == windows_allows(name)


def test_recordings_of_any_name_go_into_packs_and_exports_and_come_back(project, tmp_path):
    added = add_named(project, tmp_path, "Wer mag Limonen?", "Wer mag Limonen*", "aux")
    rater_pack.send_to_rater(project, "Ben", pack := tmp_path / "pack.zip", RUN)
    with zipfile.ZipFile(pack) as archive:
        assert all(windows_allows(name.removeprefix("recordings/")) for name in archive.namelist())
    with projects.open_project(pack, RUN) as theirs:
        intact = {recording.name for recording in recordings.read(theirs) if library.intact(theirs, recording)}
    assert intact == {"Wer mag Limonen?", "Wer mag Limonen*", "aux"}

    grids = export_tiers(project, tmp_path / "out", RUN)
    assert all(windows_allows(file.name) for file in [*grids, *project.path.glob("recordings/*")])
    meant = [recording_for(project, grid, [], recordings_by_name(project), RUN).id for grid in grids]
    assert meant == [recording.id for recording in recordings.read(project)] and len(meant) == len(added)
    assert windows_allows(rater_pack.suggested_pack(project, 'Ben "B"/2').name)


def test_a_recording_that_windows_renamed_in_an_earlier_versions_pack_is_found(project, tmp_path):
    (recording,) = add_named(project, tmp_path, "Wer?")
    recordings.save(project, replace(recording, file="recordings/Wer?.flac"))
    (project.path / recording.file).rename(project.path / "recordings/Wer_.flac")
    project.close()
    with projects.open_project(project.path, RUN) as opened:
        assert library.file_of(opened, recordings.get(opened, recording.id)).name == "Wer_.flac"


@not_on_windows
def test_stimuli_get_names_that_windows_allows_but_those_of_a_running_study_stay(project, tmp_path):
    stimuli = []
    for number, level in enumerate(["yes?", "no?"]):
        soundfile.write(sound := tmp_path / f"{level}.wav", talk(1, 150 + 10 * number), 16_000)
        stimuli.append(Stimulus(sound.as_posix(), "lemon", levels={"word": level}))
    (project.path / "stimuli").mkdir(exist_ok=True)
    (project.path / "stimuli/yes?.wav").write_bytes((tmp_path / "yes?.wav").read_bytes())
    write_stimuli(project.path, [Stimulus("stimuli/yes?.wav", "lemon", levels={"word": "yes?"})])
    add_stimuli(project, stimuli, RUN)
    assert [stimulus.file for stimulus in read_stimuli(project.path)] == ["stimuli/yes?.wav", "stimuli/no？.wav"]


@pytest.mark.parametrize(
    ("folder", "link"), [(".", "./recordings/a.flac"), ("recordings", "./a.flac"), ("elan", "../recordings/a.flac")]
)
def test_elan_gets_a_relative_link_that_it_follows(project, tmp_path, folder, link):
    add_named(project, tmp_path, "a")
    (file,) = export_tiers(project, project.path / folder, RUN, elan=True)
    assert ElementTree.parse(file).find("HEADER/MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL") == link


def test_the_database_asks_macos_for_a_full_flush(project):
    with closing(sqlite3.connect(":memory:")) as usual:
        assert usual.execute("PRAGMA fullfsync").fetchone() == (0,)
    assert project.query("PRAGMA fullfsync")[0][0] == 1


def test_on_macos_the_drive_is_flushed_once_after_all_files_and_before_they_get_their_names(tmp_path, monkeypatch):
    steps = []

    def full_flush(file, command):
        steps.append((command, sorted(path.name for path in tmp_path.glob("[!.]*"))))
        raise OSError("as on a network drive")

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=full_flush, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: steps.append("file"))
    with OutputFolder(tmp_path) as folder:
        for name in "ab":
            folder.draft(name).write_text(name)
        folder.publish(["a", "b"])
    with files.replacing(tmp_path / "c") as scratch:
        scratch.write_text("c")
    assert steps == ["file", "file", ("full", []), "file", ("full", ["a", "b"])]


def test_no_private_temporary_folder_is_made_where_users_keep_things():
    """On Windows, what is moved out of one stays private. Out of the system's own folder, things are only copied."""
    for file in Path(lingual_al.__file__).parent.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        assert not re.search(r"(TemporaryDirectory|mkdtemp)\(.*\bdir=|0o700", source), file


@pytest.mark.parametrize("library", ["parselmouth", "ctranslate2", "onnxruntime"])
@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lacks a C++ library")
def test_libraries_that_need_visual_cpp_load_in_a_worker_without_qt(library):
    probe = f"__import__('{library}') and 'PySide6' in __import__('sys').modules"
    runner = Runner("always")
    with runner.own_workers(1):
        assert runner.call(eval, probe, {}) is False


@pytest.mark.parametrize(
    ("broken", "shown"), [("raise ImportError('no Qt here')", "no Qt here"), ("import os; os._exit(7)", "status 7")]
)
def test_a_start_from_the_icon_shows_why_it_failed(tmp_path, monkeypatch, broken, shown):
    (tmp_path / "PySide6.py").write_text(broken)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(CHECKOUT)]))
    monkeypatch.setattr(desktop, "_show", (messages := []).append)
    monkeypatch.setattr(sys, "argv", ["lingual-al", "--version"])
    assert desktop.main() == 0 and not messages
    monkeypatch.setattr(sys, "argv", ["lingual-al"])
    assert desktop.main() != 0 and shown in messages[0]


def test_the_icon_starts_the_app_in_that_way(monkeypatch):
    asked = []
    made = SimpleNamespace(desktop_dir="Desktop", target="Lingual AL")
    shortcuts = SimpleNamespace(make_shortcut=lambda script, **options: asked.append(script) or made)
    monkeypatch.setitem(sys.modules, "pyshortcuts", shortcuts)
    lingual_al.add_shortcut()
    assert subprocess.run([sys.executable, *asked[0].split(), "--version"], capture_output=True).returncode == 0
    assert asked == [f"-m {desktop.__name__}"]


def test_every_install_line_asks_for_the_python_and_the_wheels_that_are_checked():
    version = re.search(r"--python-version (\S+)", (CHECKOUT / ".ci/wheels").read_text())[1]
    pages = [(CHECKOUT / page).read_text(encoding="utf-8") for page in ("README.md", "docs/install.md")]
    lines = [line for page in pages for line in page.splitlines() if "tool install" in line]
    assert len(lines) >= 3
    for line in lines:
        python = f"cpython-{version}-windows-x86_64" if "powershell" in line else version
        assert f"--python {python} " in line and "--no-build " in line


def test_a_file_is_replaced_though_someone_is_reading_it_for_a_moment(tmp_path):
    def publish(text):
        with OutputFolder(tmp_path, "detector") as folder:
            folder.draft("a.json").write_text(text)
            folder.publish(["a.json"])

    def rewrite(text):
        with files.replacing(tmp_path / "a.json") as scratch:
            scratch.write_text(text)

    publish("first")
    for write in (publish, rewrite):
        threading.Timer(0.4, (tmp_path / "a.json").open().close).start()
        write(write.__name__)
        assert (tmp_path / "a.json").read_text() == write.__name__

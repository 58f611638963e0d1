import shutil
from pathlib import Path

import pytest
from driving import answer_file_dialogs, messages, pick, press, settle
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog

from lingual_al.gui.shell.page_table import PAGES
from lingual_al.locations import bundled
from lingual_al.workflows import manual, projects

LISTENING = ["Cue weighting", "Plan", "Make stimuli", "Set up", "Run", "Participants", "Results"]
ANNOTATION = ["Anticipation nuclei", "Annotate", "Raters", "Marks", "Detector"]
STORED = Path(__file__).parents[1] / "fixtures" / "format_1" / "project"
SPEECH = bundled("sample_projects") / "anticipation_nuclei" / "recordings" / "synthetic_man_1.flac"


def lines(window):
    pages = window.workspace.sidebar.pages
    return {item.text(): item for item in map(pages.item, range(pages.count())) if not item.isHidden()}


def click_line(qtbot, window, title):
    pages = window.workspace.sidebar.pages
    qtbot.mouseClick(
        pages.viewport(), Qt.MouseButton.LeftButton, pos=pages.visualItemRect(lines(window)[title]).center()
    )
    settle(qtbot, window)


def click_all_pages(qtbot, window):
    box = window.workspace.sidebar.all_pages
    assert box.isVisible()
    qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))
    settle(qtbot, window)


def make_project(qtbot, window, folder, choice):
    press(window, "New project…")
    dialog = window.findChild(QDialog)
    dialog.folder.setText(str(folder))
    for _ in range(choice):
        qtbot.keyClick(dialog.work, Qt.Key.Key_Down)
    press(dialog, "Create")
    settle(qtbot, window)


def reopen(qtbot, window):
    window.open_project(window.workspace.context.project.path)
    settle(qtbot, window)


def import_file(qtbot, window, monkeypatch, file):
    answer_file_dialogs(monkeypatch, file)
    pick(window, "Import files…")
    settle(qtbot, window)


@pytest.mark.parametrize(("choice", "own", "other"), [(0, LISTENING, "Marks"), (2, ANNOTATION, "Results")])
def test_a_new_project_lists_its_own_pages_until_asked(open_window, qtbot, tmp_path, choice, own, other):
    window = open_window()
    make_project(qtbot, window, tmp_path, choice)
    reopen(qtbot, window)
    assert list(lines(window)) == own

    click_all_pages(qtbot, window)
    reopen(qtbot, window)
    assert list(lines(window)) == LISTENING + ANNOTATION
    click_line(qtbot, window, other)
    assert PAGES[window.workspace.name].title == other

    click_all_pages(qtbot, window)
    click_line(qtbot, window, own[-1])
    assert list(lines(window)) == own


@pytest.mark.parametrize(("sample", "own"), [("rhetorical_questions", LISTENING), ("anticipation_nuclei", ANNOTATION)])
def test_a_sample_lists_its_own_pages(open_window, tmp_path, sample, own):
    projects.create(tmp_path / "copy", sample).close()
    assert list(lines(open_window(tmp_path / "copy"))) == own


def test_an_earlier_project_with_both_kinds_of_work_lists_both(open_window, tmp_path):
    window = open_window(shutil.copytree(STORED, tmp_path / "both"))
    assert list(lines(window)) == LISTENING + ANNOTATION
    assert not window.workspace.sidebar.all_pages.isVisible()


def test_imported_work_of_the_other_kind_brings_its_pages(open_window, qtbot, tmp_path, monkeypatch):
    window = open_window()
    make_project(qtbot, window, tmp_path, 2)
    import_file(qtbot, window, monkeypatch, STORED / "stimuli.csv")
    assert list(lines(window)) == LISTENING + ANNOTATION


def test_a_study_lists_annotate_only_while_its_recordings_are_marked(open_window, qtbot, tmp_path, monkeypatch):
    window = open_window()
    make_project(qtbot, window, tmp_path, 1)
    import_file(qtbot, window, monkeypatch, SPEECH)
    reopen(qtbot, window)
    assert (window.workspace.name, list(lines(window))) == ("maker", LISTENING)
    pick(window, "Annotate")
    assert list(lines(window)) == LISTENING + ANNOTATION[:2]
    click_line(qtbot, window, "Make stimuli")
    assert list(lines(window)) == LISTENING


def test_help_opens_the_manual_at_the_present_page(open_window, qtbot, project, tmp_path, monkeypatch):
    site = tmp_path / "built_manual"
    site.mkdir()
    (site / "index.html").touch()
    (site / "raters.html").touch()
    opened = []
    monkeypatch.setattr(manual, "bundled", lambda name: site)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(Path(url.toLocalFile())) or True)
    project.close()
    window = open_window(project.path, "raters")
    qtbot.keyClick(window, Qt.Key.Key_F1)
    settle(qtbot, window)
    pick(window, "Manual")
    settle(qtbot, window)
    assert opened == [site / "raters.html", site / "index.html"]

    click_line(qtbot, window, "Marks")
    qtbot.keyClick(window, Qt.Key.Key_F1)
    settle(qtbot, window)
    assert "marks.html: this page of the manual is missing" in messages(window)[0]

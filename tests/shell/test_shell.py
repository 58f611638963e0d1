import subprocess
import sys

import pytest
from driving import menu_items, messages, pick, press, settle
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QWidget,
)

from lingual_al.cli import COMMANDS
from lingual_al.gui.shell.page_table import PAGES
from lingual_al.gui.widgets import TableView
from lingual_al.locations import bundled


def scopes_of(item):
    return [holder for holder in item.associatedObjects() if not isinstance(holder, QMenu)]


def unnamed_controls(page):
    kinds = QAbstractButton | QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit
    unnamed = []
    for widget in page.findChildren(QWidget):
        is_control = isinstance(widget, kinds) and not isinstance(widget.parent(), kinds)
        in_reach = widget.isVisible() and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        if is_control and in_reach and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name):
            unnamed.append(widget)
    return unnamed


@pytest.mark.parametrize("sample", [None, "Rhetorical questions", "Anticipation nuclei"])
def test_every_page_opens_by_keyboard_fits_a_small_screen_and_names_its_controls(open_window, qtbot, tmp_path, sample):
    window = open_window()
    press(window, f"Open a copy of {sample} (synthetic)" if sample else "New project…")
    dialog = window.findChild(QDialog)
    dialog.folder.setText(str(tmp_path))
    qtbot.keyClicks(dialog.name, "RQ/ISQ?\r")
    settle(qtbot, window)
    assert window.workspace.context.project.path == tmp_path / "RQ／ISQ？"
    assert ("synthetic" in window.windowTitle().lower()) == bool(sample)
    with qtbot.waitActive(window):
        window.activateWindow()
    for number, name in enumerate(PAGES, 1):
        qtbot.keyClick(window, str(number % 10), Qt.KeyboardModifier.ControlModifier)
        settle(qtbot, window)
        assert (window.workspace.name, messages(window), unnamed_controls(window.page)) == (name, [], [])
        assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700, name
        items = menu_items(window)
        keys = [(key.toString(), *scopes_of(item)) for item in items for key in item.shortcuts()]
        assert len(keys) == len(set(keys)), name

    pick(window, "Close project")
    assert not list(bundled("sample_projects").rglob("data.sqlite"))
    recent = window.start.recent
    qtbot.mouseClick(
        recent.viewport(), Qt.MouseButton.LeftButton, pos=recent.visualRect(recent.model().index(0, 0)).center()
    )
    settle(qtbot, window)
    assert window.workspace.context.project.path == tmp_path / "RQ／ISQ？"


def test_the_help_sheet_lists_the_keys(open_window, qtbot):
    window = open_window()
    qtbot.keyClick(window, Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    assert ["Help", "Keys on this page", "Shift+F1"] in window.findChild(QDialog).findChild(TableView).rows


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(command, name):
    done = command(name, "--help")
    assert (done.status, done.out.split()[:3]) == (0, ["Usage:", "lingual-al", name])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["wieghts"], "Did you mean weights"),
        (["export", "."], "--out"),
        (["report", "nowhere", "--out", "r.html"], "nowhere"),
    ],
)
def test_a_bad_command_gives_one_line(command, args, cause):
    done = command(*args)
    assert (bool(done.status), done.out, done.err.count("\n")) == (True, "", 1)
    assert cause in done.err


def test_new_leaves_a_used_folder_alone(command, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not an empty folder" in command("new", tmp_path).err
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("from lingual_al import Design, Learner", {"PySide6", "sklearn", "parselmouth"}),
        ("import lingual_al.gui.shell.app", {"scipy", "soundfile", "sounddevice"}),
        (
            "from lingual_al.gui.shell.preloading import *; import_workflows(); list(map(page_class, PAGES))",
            {"sklearn", "scipy.signal", "scipy.stats", "matplotlib.figure", "parselmouth"},
        ),
    ],
)
def test_slow_libraries_stay_off_the_start_up_path(code, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert absent & set(loaded.split()) == set()

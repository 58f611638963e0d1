"""The import dialog, with keys and clicks."""

from itertools import product

import pytest
import raw_files as raw
from driving import answer_file_dialogs, messages, pick, press, settle
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit, QPushButton, QWidget

from lingual_al.cues.scale import Scale
from lingual_al.gui.exchange.responses.form import ResponseDialog
from lingual_al.project import sessions


@pytest.fixture
def window(project, open_window, qtbot, monkeypatch, tmp_path):
    for seed in range(3):
        raw.psychopy(tmp_path / "data", seed)
    project.close()
    window = open_window(project.path, "participants")
    answer_file_dialogs(monkeypatch, tmp_path / "data")
    pick(window, "Import a folder…")
    settle(qtbot, window)
    return window


def control(window, name):
    (found,) = [one for one in window.findChild(ResponseDialog).findChildren(QWidget) if one.accessibleName() == name]
    return found


def text_of(window):
    return " ".join(one.text() for one in window.findChild(ResponseDialog).findChildren(QLabel) if one.isVisible())


def click_cell(view, text, column=0):
    """Click the left end of a cell, where its tick is, in the row that begins with this text."""
    model = view.model()
    (row,) = [row for row in range(model.rowCount()) if model.index(row, 0).data() == text]
    QTest.qWait(20)  # the columns are fitted to new rows only then
    box = view.visualRect(model.index(row, column))
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 10, box.center().y()))


def test_the_question_is_asked_and_the_choices_are_imported(window, qtbot):
    dialog = window.findChild(ResponseDialog)
    assert dialog.minimumSizeHint().width() <= 1300 and dialog.minimumSizeHint().height() <= 680
    assert "3 listeners, 2 conditions, 63 trials with 3 time-outs, 15 rows dropped" in text_of(window)
    assert "Towards which" in text_of(window)
    assert not next(one for one in dialog.findChildren(QPushButton) if one.text() == "Import").isEnabled()
    press(dialog, "f")
    settle(qtbot, window)

    click_cell(control(window, "Answers"), "f", column=2)
    editor = control(window, "Answers").findChild(QLineEdit)
    QTest.keyClicks(editor, "question")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: control(window, "Weights are towards").currentText() == "question")
    control(window, "Pattern").selectAll()
    QTest.keyClicks(control(window, "Pattern"), "{}_{peak}")
    QTest.keyClick(control(window, "Pattern"), Qt.Key.Key_Return)
    settle(qtbot, window)
    click_cell(control(window, "Cues"), "age", column=1)
    settle(qtbot, window)
    press(dialog, "Import")
    settle(qtbot, window)

    assert "added 3 participants, with the factors peak" in messages(window)[0]
    project = window.workspace.context.project
    assert (project.settings.listening.labels, project.settings.listening.covariates) == (("question", "j"), ("age",))
    assert sum(sessions.count_answers(project).values()) == 60


def test_the_counts_and_rows_follow_the_filters(window, qtbot):
    press(window.findChild(ResponseDialog), "Show the dropped rows")
    assert len(control(window, "Rows").rows) == 15
    click_cell(control(window, "Filters"), "trials.thisn is filled in")
    settle(qtbot, window)
    assert "12 rows dropped" in text_of(window)
    assert len(control(window, "Rows").rows) == 12
    press(window.findChild(ResponseDialog), "Start again")
    settle(qtbot, window)
    assert "15 rows dropped" in text_of(window)
    press(window.findChild(ResponseDialog), "Cancel")
    assert not sessions.read_sessions(window.workspace.context.project)


def test_ordered_words_and_blocks_are_chosen_in_the_dialog(project, open_window, qtbot, monkeypatch, tmp_path):
    cells = product(("P1", "P2"), ("pre", "post"), (1, 2), ("never", "often", "always"))
    records = [dict(zip(("participant", "phase", "step", "response"), cell, strict=True)) for cell in cells]
    project.close()
    window = open_window(project.path, "participants")
    answer_file_dialogs(monkeypatch, raw.write_records(tmp_path / "words.csv", records))
    pick(window, "Import files…")
    settle(qtbot, window)
    assert "Are they ratings?" in text_of(window)
    press(window.findChild(ResponseDialog), "Ratings")
    settle(qtbot, window)
    QTest.keyClicks(control(window, "Scale"), "never, often, always")
    QTest.keyClick(control(window, "Scale"), Qt.Key.Key_Return)
    settle(qtbot, window)
    QTest.keyClicks(control(window, "Block"), "ph")
    settle(qtbot, window)
    press(window.findChild(ResponseDialog), "Import")
    settle(qtbot, window)

    project = window.workspace.context.project
    assert project.settings.listening.scale == Scale.ratings(1, 3, low="never", high="always")
    last = sessions.answers_of(project, sessions.read_sessions(project)[0].id)[-1]
    assert (last.levels, last.block, last.label) == ({"step": "2"}, "post", "3")

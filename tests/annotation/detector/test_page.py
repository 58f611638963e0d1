import pytest
from booths import floor_and_interpreter, write_channels
from driving import answer_file_dialogs, messages, pick, press, settle
from editor_driving import drag, key
from phrases import PERIOD, times
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QFileDialog

import lingual_al
from lingual_al.gui.annotation.recordings.sound_dialog import SoundDialog
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.workflows.annotation.detector.detect import suggestions
from lingual_al.workflows.annotation.detector.report import report_sections
from lingual_al.workflows.annotation.detector.saved import project_detector, read_detector
from lingual_al.workflows.annotation.detector.wording import HEARS_WORDS


def go(qtbot, window, keys):
    key(window.page, keys)
    settle(qtbot, window)
    return window.page


def click_row(tabs, table, number):
    title = next(n for n in range(tabs.count()) if tabs.widget(n).isAncestorOf(table))
    QTest.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(title).center())
    if not table.isVisible():
        press(tabs, "Show errors")
        while not table.isVisible():
            QTest.qWait(10)
    QTest.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.model().index(number, 0)).center()
    )


@pytest.fixture
def two_marked(project, voices):
    spans = [Span("mark", r.id, *times(n), "bcg" if n % 2 else "ant", "Ann") for r in voices[:2] for n in range(8)]
    marks.apply(project, Change(put=spans))
    project.close()
    return project.path


def test_tagging_training_and_evaluating_are_all_there_after_reopening(project, voices, open_window, qtbot, fake_sound):
    project.close()
    window = open_window(project.path, "editor")
    page = go(qtbot, window, "Ctrl+A")
    for number in range(8):  # by mouse, with a slip on the last phrase
        drag(page, *times(number))
        key(page, "A" if number in (0, 2, 4, 6, 7) else "B")
    go(qtbot, window, "Ctrl+PgDown")
    for number in range(8):  # by keyboard alone
        key(page, "N", "B" if number % 2 else "A")

    detector = go(qtbot, window, "Ctrl+0")
    assert "from 2 recordings" in detector.marks.text()
    press(detector, "Name the speakers…")
    settle(qtbot, window)
    dialog = window.findChild(QDialog)
    qtbot.waitUntil(dialog.name.hasFocus)
    for name in ("Roux", "Weber", "Novak"):
        QTest.keyClicks(dialog.name, name)
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    page.context.go("detector")
    settle(qtbot, window)
    assert detector.marks.text() == "9 nuclei and 7 background from 2 speakers."
    press(detector, "Train")
    press(detector, "Evaluate")
    settle(qtbot, window)
    assert [row[0] for row in detector.tabs.scores.rows] == ["By speaker", "Five folds × 8"]
    assert detector.tabs.confusion[0].chart.layers[0].texts == [["8 (89%)", "1 (11%)"], ["0 (0%)", "7 (100%)"]]
    assert detector.tabs.roc.chart and detector.tabs.learning.chart and len(detector.tabs.methods.rows) == 7
    scores, methods = detector.tabs.scores.rows, detector.tabs.methods.rows
    window.close()

    window = open_window(project.path, "detector")
    detector = window.page
    assert len(marks.read(detector.context.project, kind="mark")) == 16
    assert "Speaker-relative k-NN, trained on these marks" in detector.saved.text()
    assert (detector.tabs.scores.rows, detector.tabs.methods.rows) == (scores, methods)

    click_row(detector.tabs, detector.tabs.methods, 1)
    press(detector, "Train")
    settle(qtbot, window)
    assert project_detector(detector.context.project).method == "paper" and detector.tabs.scores.rows != scores

    click_row(detector.tabs, detector.tabs.methods, 0)
    settle(qtbot, window)
    click_row(detector.tabs, detector.tabs.errors, 0)
    settle(qtbot, window)
    assert window.page.editor.timeline.selection == pytest.approx(times(7), abs=0.05)
    qtbot.waitUntil(lambda: abs(fake_sound.heard()).max(initial=0) > 0.01)
    key(window.page, "B")  # giving in to the detector counts neither for agreement nor in its test
    changed = window.page.editor.mark
    assert (changed.label, changed.origin) == ("bcg", "suggestion")
    assert [
        mark.label for mark in marks.read_blind(detector.context.project, kind="mark") if mark.id == changed.id
    ] == ["ant"]


def test_review_takes_one_key_after_the_stretch_is_heard_and_retrains(two_marked, open_window, qtbot, fake_sound):
    fake_sound.speed = 5
    window = open_window(two_marked, "detector")
    page = go(qtbot, window, "Ctrl+R")
    dialog, project = page.review, page.context.project
    dialog.activateWindow()
    qtbot.waitUntil(dialog.isActiveWindow)
    QTest.keyClick(dialog, Qt.Key.Key_A)
    assert len(marks.read(project, kind="mark")) == 16

    for _ in range(2):
        qtbot.waitUntil(lambda: dialog.heard)
        asked = dialog.review.current.place
        QTest.keyClick(dialog, Qt.Key.Key_B if asked.end // PERIOD % 2 else Qt.Key.Key_A)
        settle(qtbot, window)
    assert len(project_detector(project).stretches) == 18
    QTest.keyClick(dialog, Qt.Key.Key_Backspace)
    settle(qtbot, window)
    assert dialog.review.current.place == asked and len(project_detector(project).stretches) == 17
    assert [(m.origin, m.blind, m.rater) for m in marks.read(project, asked.recording, "mark")] == [
        ("review", False, "Ann")
    ]
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    settle(qtbot, window)
    assert "never tested: 1" in page.marks.text()


def test_review_does_not_start_without_sound(two_marked, open_window, qtbot, fake_sound):
    fake_sound.devices = []
    window = open_window(two_marked, "detector")
    assert go(qtbot, window, "Ctrl+R").review is None and messages(window)


def test_a_damaged_detector_is_replaced_then_saved_and_used(
    two_marked, corpus, open_window, qtbot, monkeypatch, tmp_path
):
    (two_marked / "detector.json").write_text("{")
    window = open_window(two_marked, "detector")
    assert "damaged" in window.page.saved.text()
    go(qtbot, window, "Ctrl+T")
    assert (two_marked / "detector.json").read_text() == "{"
    press(window, "Replace")
    window.activateWindow()
    settle(qtbot, window)
    answer_file_dialogs(monkeypatch, tmp_path / "mine.json")
    press(window.page, "Save detector as…")
    settle(qtbot, window)
    assert len(read_detector(tmp_path / "mine.json").stretches) == 16

    answer_file_dialogs(monkeypatch, corpus.folder / corpus.rows[-1][0])
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *_: str(tmp_path / "grids"))
    go(qtbot, window, "Ctrl+D")
    assert "Nuclei suggested: 4" in messages(window)[0] and len(list((tmp_path / "grids").glob("[!.]*"))) == 1


def test_an_empty_project_says_what_is_missing(project, open_window, qtbot):
    project.close()
    window = open_window(project.path, "detector")
    go(qtbot, window, "Ctrl+E")
    assert "at least 5 nuclei" in messages(window)[0]


def test_detecting_in_booth_files_asks_for_the_channel(project, corpus, open_window, qtbot, monkeypatch, tmp_path):
    project.close()
    lingual_al.train(corpus.table, project.path / "detector.json")
    floor, interpreter = floor_and_interpreter()
    files = [write_channels(tmp_path / f"{name}.wav", interpreter, floor) for name in "ab"]
    files.append(write_channels(tmp_path / "alone.wav", floor))
    window = open_window(project.path, "detector")
    answer_file_dialogs(monkeypatch, *files)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    pick(window, "Detect in files…")
    settle(qtbot, window)
    dialog = window.findChild(SoundDialog)
    dialog.choices.button(1).click()
    dialog.for_all.click()
    press(dialog, "OK")
    settle(qtbot, window)
    assert "Nuclei suggested: 12." in messages(window)[0]
    assert len({file.with_suffix(".TextGrid").read_bytes() for file in files}) == 1


def choose_the_speech_method(page):
    QTest.keyClick(page.method, Qt.Key.Key_End)


def test_the_speech_method_is_compared_trained_and_reported(two_marked, voices, downloaded_model, open_window, qtbot):
    window = open_window(two_marked, "detector")
    page = go(qtbot, window, "Ctrl+E")
    assert page.method.currentData() == "knn"
    assert page.tabs.methods.rows[-1][0] == "Prosody and speech model (whisper-base)"
    choose_the_speech_method(page)
    settle(qtbot, window)
    assert "is not shown to do better" in page.about_speech.text() and HEARS_WORDS in page.about_speech.text()
    go(qtbot, window, "Ctrl+T")
    assert "speech model (whisper-base), trained on these marks" in page.saved.text()

    project = page.context.project
    found = suggestions(project, voices[2], Runner())
    assert [[neighbour.label for neighbour in each.neighbours] for each in found] == [["ant"] * 5] * 4
    assert HEARS_WORDS in str(report_sections(project, Runner()))


def test_declining_the_download_goes_back_to_the_default(two_marked, open_window, qtbot):
    window = open_window(two_marked, "detector")
    choose_the_speech_method(window.page)
    page = go(qtbot, window, "Ctrl+T")
    press(window.findChild(QDialog), "Cancel")
    settle(qtbot, window)
    assert page.method.currentData() == "knn" and project_detector(page.context.project) is None

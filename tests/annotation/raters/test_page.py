"""The Raters page, driven by keys and clicks."""

import shutil

import numpy as np
import pytest
from driving import answer_file_dialogs, messages, pick, press, settle
from judging import merge_marks
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QDialog, QLabel, QLineEdit, QListWidget, QMenu, QMessageBox

from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier
from lingual_al.gui.annotation.raters.listening_test import ListeningDialog
from lingual_al.gui.annotation.raters.tiers import TierDialog
from lingual_al.jobs import Runner
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span
from lingual_al.project.tiers import originals
from lingual_al.workflows.annotation.raters import people
from lingual_al.workflows.annotation.raters.name import set_current_rater
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.exchange import rater_pack

Key = Qt.Key


@pytest.fixture
def show(project, open_window):
    def show_():
        set_current_rater(project, "Zoe")
        project.close()
        return open_window(project.path, "raters")

    return show_


def dismiss(window):
    texts = messages(window)
    for box in window.findChildren(QMessageBox):
        box.accept()
    return texts


def type_name(window, name):
    (field,) = [
        each for dialog in window.findChildren(QDialog) for each in dialog.findChildren(QLineEdit) if each.isVisible()
    ]
    QTest.keyClicks(field, name)
    QTest.keyClick(field, Key.Key_Return)


def listen(qtbot, window):
    press(window, "Listening test…")
    return start_listening(qtbot, window)


def start_listening(qtbot, window):
    settle(qtbot, window)
    dialog = window.findChild(ListeningDialog)
    qtbot.waitUntil(dialog.isActiveWindow)
    QTest.keyClick(dialog, Key.Key_Return)
    settle(qtbot, window)
    return dialog


def hear_until(qtbot, dialog, sound, seconds):
    def heard():
        sound.skip(0.1)
        return dialog.playback is None or dialog.playback.position >= seconds

    qtbot.waitUntil(heard, timeout=60_000)


def test_nothing_is_judged_by_ear_while_the_sound_is_muted(qtbot, show, speech, fake_sound):
    fake_sound.speed = 0
    window = show()
    pick(window, "Listening test…")
    dialog = start_listening(qtbot, window)
    hear_until(qtbot, dialog, fake_sound, 1)
    fake_sound.muted = True
    qtbot.waitUntil(lambda: "muted" in dialog.status.text())
    QTest.keyClick(dialog, Key.Key_Return)
    settle(qtbot, window)
    fake_sound.skip(20)
    QTest.keyClick(dialog, Key.Key_Space)
    qtbot.waitUntil(lambda: "muted" in dialog.status.text())
    assert not [span for span in marks.read(window.page.context.project) if span.rater == "Zoe"]

    fake_sound.muted = False
    qtbot.waitUntil(lambda: not window.page.context.player.muted)
    QTest.keyClick(dialog, Key.Key_Return)
    settle(qtbot, window)
    hear_until(qtbot, dialog, fake_sound, 60)
    assert dialog.test.finished and dialog.test.judged == 4


def test_a_pack_goes_out_is_judged_by_ear_and_comes_back(qtbot, show, project, speech, vote, fake_sound, monkeypatch):
    vote(project, speech, "Anna", "0110")
    window, mail = show(), project.path.parent
    answer_file_dialogs(monkeypatch, mail / "pack.zip")
    press(window, "Send to rater…")
    type_name(window, "<b>Ben")
    settle(qtbot, window)
    dismiss(window)
    pick(window, "Open a rater's pack…")
    settle(qtbot, window)
    assert window.page.rater.text() == "Rater: <b>Ben" and not window.page.progress.rows

    fake_sound.speed = 0
    dialog = start_listening(qtbot, window)  # the pack has opened on it
    for seconds, keys in [(2, [Key.Key_Space, Key.Key_Backspace]), (4, [Key.Key_Space])]:
        hear_until(qtbot, dialog, fake_sound, seconds)
        for key in keys:
            QTest.keyClick(dialog, key)
    hear_until(qtbot, dialog, fake_sound, 99)
    assert "every stretch" in dialog.status.text()
    QTest.keyClick(dialog, Key.Key_Escape)
    answer_file_dialogs(monkeypatch, mail / "Ben.marks")
    press(window, "Send back…")
    settle(qtbot, window)
    dismiss(window)

    window.open_project(project.path, "raters")
    settle(qtbot, window)
    press(window, "Merge returned marks…")
    settle(qtbot, window)
    assert window.page.progress.rows == [["<b>Ben", "4 of 4", "1", "1", "0"], ["Anna", "4 of 4", "2", "0", "0"]]
    assert "α = 0.53" in window.page.alpha.text()


def test_without_sound_nothing_is_judged(qtbot, show, speech, fake_sound):
    fake_sound.devices = []
    dialog = listen(qtbot, window := show())
    QTest.keyClick(dialog, Key.Key_Space)
    assert "No sound device" in dialog.status.text()
    assert {span.kind for span in marks.read(window.page.context.project)} == {"stretch"}


def test_the_longest_reaction_is_set_in_the_test_and_kept(qtbot, show, speech, fake_sound):
    fake_sound.devices = []
    dialog = listen(qtbot, window := show())
    QTest.keyClick(dialog.reaction, Key.Key_Up)
    assert "longest_reaction_s = 1.75" in (window.page.context.project.path / "project.toml").read_text("utf-8")


def test_the_test_goes_on_to_the_next_recording(qtbot, show, project, sound, fake_sound):
    added = library.add(project, [sound("a.wav", 1), sound("b.wav", 1, 200)], Runner())
    library.ensure_stretches(project, added.recordings, Runner())
    fake_sound.speed = 5
    dialog = listen(qtbot, window := show())
    qtbot.waitUntil(lambda: "every stretch" in dialog.status.text(), timeout=60_000)
    assert len(marks.read(window.page.context.project, kind="judged")) == 2


def test_disputes_are_covered_then_settled_by_key(qtbot, show, project, speech, vote, fake_sound, tmp_path):
    nucleus, *_ = vote(project, speech, "Anna", "1110")
    vote(project, speech, "Ben", "1000")
    with Project.open(shutil.copytree(project.path, tmp_path / "copy")) as other:
        marks.apply(other, Change(remove=[nucleus]))
        marks.apply(project, Change(put=[nucleus.edited(note="sure")]))
        merge_marks(project, other)
    window = show()
    panel, alpha = window.page.disputes, window.page.alpha.text()
    assert not panel.stretches.isVisible()
    press(window, "Show disputes")
    settle(qtbot, window)

    def after(*keys, table=panel.stretches.table):
        for key in keys:
            QTest.keyClick(table, *key)
        settle(qtbot, window)
        return [row[-1] for row in table.rows]

    assert after([Key.Key_A], [Key.Key_B]) == ["Nucleus", "Background"]
    qtbot.waitUntil(lambda: len(fake_sound.heard()) > 0)
    assert after([Key.Key_Z, Qt.KeyboardModifier.ControlModifier]) == ["Nucleus", ""]
    panel.tabs.setCurrentIndex(1)
    panel.versions.table.setFocus()
    assert after(table=panel.versions.table)[1] == "deleted"
    assert after([Key.Key_K], table=panel.versions.table) == []
    assert window.page.alpha.text() == alpha

    press(window, "Rater: Zoe")
    type_name(window, "Cleo")
    assert not panel.tabs.isVisible()


def test_an_imported_tier_becomes_a_raters_marks(qtbot, show, speech, monkeypatch, tmp_path):
    tiers = [Tier("words", (Entry(0, 1, "oui"),)), Tier("nuclei", (Entry(1, 1.5, "x"), Entry(3, 3.5, "?")))]
    write_textgrid(path := tmp_path / "speech.TextGrid", tiers, 8)
    answer_file_dialogs(monkeypatch, path)
    press(window := show(), "Import TextGrid or ELAN…")
    settle(qtbot, window)
    dialog = window.findChild(TierDialog)
    QTest.keyClick(dialog.tier, Key.Key_Down)
    QTest.keyClicks(dialog.rater, "Anna")
    dialog.labels.setCurrentRow(1)
    QTest.keyClick(dialog.labels, Key.Key_Space)
    press(dialog, "Make marks")
    settle(qtbot, window)
    assert window.page.progress.rows == [["Anna", "4 of 4", "1", "0", "0"]]


def test_a_corrected_tier_is_offered_for_its_rater_without_its_unclear_label(
    qtbot, show, speech, monkeypatch, tmp_path
):
    answer_file_dialogs(monkeypatch, path := tmp_path / "speech.TextGrid")
    window = show()
    for labels, typed in [(["ant", "ant"], "Anna"), (["bcg", "bgc"], "")]:
        write_textgrid(path, [Tier("nuclei", (Entry(1, 1.5, labels[0]), Entry(3, 3.5, labels[1])))], 8)
        press(window, "Import TextGrid or ELAN…")
        settle(qtbot, window)
        (dialog,) = (each for each in window.findChildren(TierDialog) if each.isVisible())
        QTest.keyClicks(dialog.rater, typed)
        press(dialog, "Make marks")
        settle(qtbot, window)
        said = messages(window)
        for box in window.findChildren(QMessageBox):
            box.close()
    assert said == ["Marks of Anna: 1 changed, 0 added, 1 removed."]


def test_an_empty_project_says_what_to_do(show):
    assert any("Add recordings" in text.text() for text in show().findChildren(QLabel) if text.isVisible())


def keys(qtbot, window, widget, *pressed, control=False):
    modifier = Qt.KeyboardModifier.ControlModifier if control else Qt.KeyboardModifier.NoModifier
    for key in pressed:
        QTest.keyClick(widget, key, modifier)
        settle(qtbot, window)


def test_merged_changes_are_announced_then_decided_by_key(qtbot, show, project, speech, vote, copied, monkeypatch):
    vote(project, speech, "Anna", "1100")
    other = copied(project)
    first = marks.read(other, kind="stretch")[0]
    marks.apply(other, Change(put=[Span("left_out", speech.id, 2, 6)], remove=[first]))
    rater_pack.send_back(other, reply := project.path.with_name("Ben.marks"))
    answer_file_dialogs(monkeypatch, reply)
    press(window := show(), "Merge returned marks…")
    settle(qtbot, window)
    assert "wait for your approval: 2" in dismiss(window)[0]
    page, table = window.page, window.page.changes.list.table
    assert table.isVisible() and page.progress.rows[0][1] == "4 of 4"
    effect = "Takes out 2 stretches and 2 judgements (Anna)"
    assert table.rows[1] == ["speech", "Add the left-out span 2.00–6.00 s", effect, "Ben.marks"]

    window.activateWindow()
    qtbot.waitUntil(table.hasFocus)
    keys(qtbot, window, table, Key.Key_N, Key.Key_Y)
    assert page.progress.rows[0][1] == "2 of 2" and not table.isVisible()
    keys(qtbot, window, page, Key.Key_Z, control=True)
    assert page.progress.rows[0][1] == "4 of 4" and table.isVisible() and len(table.rows) == 1


def test_raters_are_renamed_joined_and_set_aside_and_all_is_undone(qtbot, show, project, speech, vote):
    for rater, pattern in {"Anna": "11--", "anna": "--00", "Sam": "1010"}.items():
        vote(project, speech, rater, pattern)
    page = (window := show()).page
    before = page.progress.rows

    page.progress.selectRow([row[0] for row in before].index("anna"))
    pick(window, "Join to another rater…")
    press(window, "OK")
    settle(qtbot, window)
    page.progress.selectRow(0)
    pick(window, "Rename the selected rater…")
    type_name(window, "Anne")
    settle(qtbot, window)
    page.progress.selectRow(1)
    press(window, "Edit rater…")
    menu = page.findChild(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[2]).center())
    settle(qtbot, window)
    assert [row[:2] for row in page.progress.rows] == [["Anne", "4 of 4"], ["Sam (student)", "4 of 4"]]
    assert not page.pairs.rows

    for _ in range(3):
        pick(window, "Undo")
    settle(qtbot, window)
    assert sorted(page.progress.rows) == sorted(before)


def test_a_student_replays_against_the_others_grade(qtbot, show, project, speech, vote, fake_sound):
    for rater, pattern in {"Anna": "1100", "Ben": "1100", "Zoe": "1010"}.items():
        vote(project, speech, rater, pattern)
    people.set_student(project, "Zoe", True)
    page = (window := show()).page
    page.lists.setCurrentWidget(page.replay)
    table = page.replay.list.table
    assert not table.isVisible()
    press(window, "Show replay")
    settle(qtbot, window)
    assert [row[2:] for row in table.rows] == [["Hit", "2 of 2"], ["Miss", "2 of 2"], ["False alarm", "0 of 2"]]
    keys(qtbot, window, table, Key.Key_N)
    qtbot.waitUntil(lambda: len(fake_sound.heard()) > 0)
    keys(qtbot, window, page.replay.outcome, Key.Key_Down, Key.Key_Down)
    assert [row[2] for row in table.rows] == ["Miss"]


def test_a_dispute_shows_its_contour_and_words(qtbot, show, project, speech, vote):
    vote(project, speech, "Anna", "1010")
    vote(project, speech, "Ben", "0000")
    words = (Entry(0.5, 1, "bonjour"), Entry(1, 1.5, "madame"), Entry(4.5, 5.5, "ensuite"))
    originals.add_tiers(project, speech.id, "praat/speech.TextGrid", [Tier("words", words)])
    press(window := show(), "Show disputes")
    settle(qtbot, window)
    listed = window.page.disputes.stretches
    assert listed.contour.chart.title == "… bonjour madame"
    keys(qtbot, window, listed.table, Key.Key_Down)
    shade, f0 = listed.contour.chart.layers
    assert listed.contour.chart.title == "… ensuite" and shade.x == pytest.approx([4.7, 5.5], abs=0.05)
    assert np.nanmedian(f0.y) == pytest.approx(150, abs=1)


def test_a_pack_holds_the_ticked_recordings_and_opens_on_the_contours(qtbot, show, project, sound, monkeypatch):
    library.add(project, [sound("a.wav", 1), sound("b.wav", 2, 200)], Runner())
    answer_file_dialogs(monkeypatch, project.path.with_name("pack.zip"))
    press(window := show(), "Send to rater…")
    dialog = window.findChild(QDialog)
    listed = dialog.findChild(QListWidget)
    listed.setCurrentRow(0)
    QTest.keyClick(listed, Key.Key_Space)
    (task,) = [field for field in dialog.findChildren(QComboBox) if field.accessibleName() == "Opens on"]
    QTest.keyClick(task, Key.Key_Down)
    type_name(window, "Ben")
    settle(qtbot, window)
    dismiss(window)
    pick(window, "Open a rater's pack…")
    settle(qtbot, window)
    pack = window.page.context.project
    assert [recording.name for recording in recordings.read(pack)] == ["b"]
    assert [file.name for file in (pack.path / "recordings").iterdir()] == ["b.wav"]
    assert window.workspace.name == "editor"


def test_the_shortest_pause_is_set_in_the_window(qtbot, show, project, speech, vote):
    vote(project, speech, "Anna", "1---")
    press(window := show(), "Shortest pause…")
    type_name(window, "1.5")
    settle(qtbot, window)
    assert window.page.context.project.settings.annotation.shortest_pause_s == 1.5
    assert window.page.progress.rows[0][1] == "1 of 2"

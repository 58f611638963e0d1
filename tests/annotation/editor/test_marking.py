"""Marking with real key and mouse events."""

import pytest
import soundfile
from driving import answer_file_dialogs, menu_items, messages, pick, press, settle
from editor_driving import click, drag, key, point
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QMenu
from voices import talk

from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier
from lingual_al.gui.annotation.editor.action_ids import EditorAction
from lingual_al.project import marks
from lingual_al.project import recordings as store
from lingual_al.project.marks import Change, Span
from lingual_al.project.tiers import originals
from lingual_al.workflows.annotation.editor import edits
from lingual_al.workflows.annotation.editor.rows import RowKind
from lingual_al.workflows.annotation.editor.wording import box_caption
from lingual_al.workflows.annotation.raters.judgements import sheet


def stored(page, kind="mark"):
    return marks.read(page.context.project, kind=kind)


def verdicts(page):
    return [each.marked("Ann") for each in sheet(page.context.project, page.editor.recording.id).judgements]


def near(*seconds):
    return pytest.approx(seconds, abs=0.03)


def test_a_first_recording_is_added_tagged_and_there_after_reopening(annotate, qtbot, monkeypatch, tmp_path):
    monkeypatch.setenv("LINGUAL_AL_HOME", str(tmp_path / "home"))
    soundfile.write(tmp_path / "séance 1.flac", talk(8), 16_000)
    (tmp_path / "empty.wav").touch()
    window, page = annotate()
    answer_file_dialogs(monkeypatch, tmp_path / "empty.wav", tmp_path / "séance 1.flac")
    press(page, "Add recordings…")
    settle(qtbot, window)
    assert "empty.wav" in messages(window)[0]
    press(window, "OK")
    window.activateWindow()
    qtbot.waitUntil(page.canvas.hasFocus)

    drag(page, 1.0, 1.6)
    key(page, "2")  # the first judgement asks whose it is, and is then made
    field = page.findChild(QDialog).findChild(QComboBox)
    qtbot.waitUntil(field.hasFocus)
    QTest.keyClicks(field, "Zoe")
    QTest.keyClick(field, Qt.Key.Key_Return)
    settle(qtbot, window)
    window.activateWindow()
    qtbot.waitUntil(page.canvas.hasFocus)
    key(page, "Return")
    QTest.keyClicks(page.details.note, "a <b> rise")  # neither A nor B may tag while a note is typed
    key(page, "Return")
    drag(page, 3.6, 3.0)
    press(page, "Background (B)")

    _, page = annotate()
    nucleus, background = stored(page)
    assert (nucleus.label, nucleus.type, nucleus.note, nucleus.blind) == ("ant", "two-syllable", "a <b> rise", True)
    assert (nucleus.start, nucleus.end, background.start, background.end) == near(1.0, 1.6, 3.0, 3.6)
    assert background.label == "bcg"
    assert page.recordings.item(0).text().endswith("2 of 4 judged")
    click(page, 1.3, "Zoe")
    assert (page.details.type.currentText(), page.details.note.text()) == ("two-syllable", "a <b> rise")


def test_a_dropped_folder_is_added_and_its_speakers_named(annotate, qtbot, tmp_path):
    (folder := tmp_path / "Débats du jour").mkdir()
    for f0, name in enumerate(("roux_1", "roux_2", "weber_1"), 150):
        soundfile.write(folder / f"{name}.wav", talk(2, f0=f0), 16_000)
    write_textgrid(folder / "roux_1.TextGrid", [Tier("words", (Entry(0.2, 0.8, "alors"),))], 2)
    window, page = annotate()
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(folder)])
    for kind in (QDragEnterEvent, QDropEvent):
        held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(page, event := kind(QPoint(400, 300), Qt.DropAction.CopyAction, files, *held))
        assert event.isAccepted()
    settle(qtbot, window)
    assert "words" in page.canvas.lanes.names.values()

    def speakers():
        settle(qtbot, window)
        return [recording.speaker for recording in store.read(page.context.project)]

    press(page, "Speakers…")
    dialog = page.findChild(QDialog)
    qtbot.waitUntil(dialog.name.hasFocus)
    QTest.keyClick(dialog.ways, Qt.Key.Key_Down)
    for typed in ("", "", "Herr Weber"):
        QTest.keyClicks(dialog.name, typed)
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)
    assert speakers() == ["roux", "roux", "Herr Weber"]
    pick(window, "Undo")
    assert speakers() == ["", "", ""]


def test_backspace_never_takes_a_stretch_off_everyones_list(speech, annotate):
    _, page = annotate()
    key(page, "N", "A", "N", "Backspace", "Del")
    assert verdicts(page) == [True, None, None, None]
    key(page, "Shift+Del")
    assert verdicts(page) == [True, None, None]


def test_imported_tiers_that_give_nuclei_away_are_hidden_whatever_their_labels(project, speech, annotate):
    def tier(name, *labels, ends=(1.6, 3.6, 5.6, 7.6), length=0.5):
        return Tier(name, tuple(Entry(end - length, end, text) for end, text in zip(ends, labels, strict=False)))

    hidden = [tier("noyaux", "N", "N"), tier("Bea", "ant (one-syllable)", "bcg: low"), tier("grade", "0.50", "1.00")]
    kept = [tier("phrases", "oui", "non", "mais"), tier("turns", "A", "A", ends=(3.6, 7.6), length=3.4)]
    originals.add_tiers(project, speech.id, "x", [*hidden, *kept, tier("noise", "x", "x", ends=(0.6, 2.6), length=0.2)])
    _, page = annotate()
    assert list(page.canvas.lanes.names.values())[4:] == ["phrases", "turns", "noise"]
    assert page.controls.blindness.text() == "You are judging blind.\nHidden: noyaux, Bea and 1 more."


def test_a_recording_is_judged_by_keyboard_and_playing_is_not_judging(speech, annotate):
    _, page = annotate()
    key(page, "N")
    assert page.transport.playing
    assert page.editor.timeline.selection == near(0.8, 1.6)
    key(page, "A", "N", "Tab", "Tab", "N", "B", "N")
    assert verdicts(page) == [True, None, False, None]
    key(page, "Shift+N", "A")  # back to the one that was only heard
    assert verdicts(page) == [True, True, False, None]
    key(page, "P", "B")
    assert verdicts(page) == [False, True, False, None]
    assert len(stored(page)) == 3  # a change of mind adds no second mark


def test_one_key_a_stretch(speech, annotate):
    window, page = annotate()
    pick(window, "Go to the next stretch after tagging")
    key(page, "N", "A", "B", "B", "A")
    assert "last stretch" in window.statusBar().currentMessage()
    key(page, "B")
    assert verdicts(page) == [True, False, False, True]


def test_the_rest_can_be_judged_at_once_and_one_judgement_taken_back(speech, annotate):
    _, page = annotate()
    key(page, "N", "A", "Ctrl+Shift+A", "J")
    assert verdicts(page) == [True, False, False, False]
    click(page, 3.2, "Stretches")
    key(page, "U")
    assert verdicts(page) == [True, None, False, False]
    click(page, 1.2, "Stretches")
    key(page, "U")
    assert verdicts(page) == [None, None, False, False]


def test_edges_are_dragged_and_snap_to_pauses(speech, annotate):
    window, page = annotate()
    pause = stored(page, "stretch")[0].end
    drag(page, 0.5, pause - 0.05)
    key(page, "A")
    assert stored(page)[0].end == pause
    drag(page, 0.53, 1.0, "Ann")  # a few pixels off the edge still takes hold of it
    assert (stored(page)[0].start, stored(page)[0].end) == near(1.0, pause)
    pick(window, "Snap to pauses")
    drag(page, pause, pause - 0.05)
    assert stored(page)[0].end == pytest.approx(pause - 0.05, abs=0.01)
    key(page, "Ctrl+Left")
    assert stored(page)[0].start == pytest.approx(0.96, abs=0.01)


def test_refining_a_selection_leaves_the_shared_stretch_alone(speech, annotate):
    _, page = annotate()
    before = stored(page, "stretch")
    key(page, "N")
    drag(page, before[0].start, 1.2)
    assert page.editor.timeline.selection == near(1.2, 1.6)
    assert stored(page, "stretch") == before
    drag(page, before[0].start, 1.1, "Stretches")
    assert stored(page, "stretch")[0].start == pytest.approx(1.1, abs=0.01)


def test_a_mark_without_a_stretch_is_flagged_until_one_is_listed(speech, annotate):
    _, page = annotate()
    drag(page, 2.3, 2.75)
    key(page, "A", "Home")
    assert "1 mark matches no stretch" in page.details.flags.text()
    key(page, "M", "S")
    assert page.details.flags.text() == ""
    assert verdicts(page) == [None, True, None, None, None]


def test_every_edit_is_undone_and_redone(speech, annotate, qtbot):
    window, page = annotate()
    project, states = page.context.project, []

    def state():
        settle(qtbot, window)
        return marks.read(project), store.get(project, speech.id).speaker

    for start, end, name in [
        (1.0, 1.6, "A"), (3.0, 3.6, "B"), (2.3, 2.7, "S"), (4.0, 6.0, "J"), (4.3, 4.6, "Ctrl+Up"), (6.0, 7.9, "X"),
        (0.3, 0.5, "Shift+A"), (0.9, 1.5, "Shift+F"), (0.6, 0.75, "Shift+A"), (0.0, 2.0, "Del"), (4.1, 5.9, "U"),
    ]:  # fmt: skip
        states.append(state())
        key(page, "Home")
        drag(page, start, end)
        key(page, name)
        assert state() != states[-1], name
    assert [(span.label, round(span.start, 1)) for span in stored(page, "landmark")] == [
        ("accent", 0.6),
        ("final word", 0.9),
    ]
    states.append(state())
    for before in reversed(states[:-1]):
        key(page, "Ctrl+Z")
        assert state() == before
    for after in states[1:]:
        key(page, "Ctrl+Shift+Z")
        assert state() == after


def test_a_key_without_a_selection_gives_a_hint_and_no_dialog(speech, annotate):
    window, page = annotate()
    key(page, "A", "Del", "J", "Ctrl+Up", "G")
    assert "Select something first" in window.statusBar().currentMessage()
    assert not messages(window)
    assert {span.kind for span in marks.read(page.context.project)} == {"stretch"}


def test_praats_keys_and_shift_click(speech, annotate):
    _, page = annotate()
    timeline = page.editor.timeline
    click(page, 2.4)
    click(page, 3.3, modifier=Qt.KeyboardModifier.ShiftModifier)
    assert timeline.selection == near(2.4, 3.3)
    key(page, "Ctrl+N")
    assert timeline.window == timeline.selection
    key(page, "Ctrl+O")
    assert timeline.window == near(1.95, 3.75)
    key(page, "Ctrl+A")
    assert timeline.window == (0, 8)
    key(page, "Ctrl+B", "Ctrl+I")
    assert timeline.window == near(2.4, 3.3)
    key(page, "Home", "Alt+Right", "Alt+Right", "Alt+Right", "Alt+Left")
    assert timeline.selection == near(2.8, 3.6)
    assert timeline.start <= 2.8 < 3.6 <= timeline.end
    key(page, "Alt+Up", "Alt+Right")  # the pauses
    assert timeline.selection == near(3.6, 4.2)
    key(page, "F6")
    assert page.recordings.hasFocus()


def test_no_key_has_two_meanings(speech, annotate):
    window, _ = annotate()
    items = menu_items(window)
    keys = [each.toString() for item in items for each in item.shortcuts()]
    assert "" not in keys
    assert len(keys) == len(set(keys)) > 50


def test_a_rater_is_blind_until_they_ask_and_their_marks_say_so(project, speech, annotate, qtbot):
    marks.apply(project, Change(put=[Span("mark", speech.id, 0.8, 1.6, "ant", "Bea")]))
    tiers = [Tier("words", (Entry(0.2, 0.8, "<b>alors"),)), Tier("old verdicts", (Entry(0.8, 1.6, "ANT"),))]
    originals.add_tiers(project, speech.id, "speech.TextGrid", tiers)
    window, page = annotate()
    assert list(page.canvas.lanes.names.values()) == ["Pauses (s)", "Stretches", "Ann", "Syllables", "words"]
    assert page.editor.grades is None
    assert page.recordings.item(0).text().endswith("0 of 4 judged")
    key(page, "N", "B")
    blind = page.canvas.grab().toImage()

    for answer in ("Cancel", "Show"):
        assert "Bea" not in page.canvas.lanes.names.values()
        assert not page.controls.boxes[EditorAction.SHOW_OTHERS].isChecked()
        pick(window, "Other raters and the grade")
        press(window, answer)
    window.activateWindow()
    qtbot.waitUntil(page.canvas.hasFocus)
    assert {"Bea", "old verdicts"} < set(page.canvas.lanes.names.values())
    assert [(box_caption(RowKind.GRADES, box), box.share) for box in page.editor.grades.boxes] == [("1 of 2", 0.5)]
    assert page.canvas.grab().toImage() != blind
    key(page, "N", "A")
    click(page, 1.2, "Bea")
    key(page, "Del")
    assert [(m.rater, m.blind) for m in sorted(stored(page), key=lambda m: (m.rater, m.start))] == [
        ("Ann", True),
        ("Ann", False),
        ("Bea", True),
    ]

    press(page, "Rater: Ann")
    dialog = next(each for each in page.findChildren(QDialog) if each.isVisible())
    dialog.findChild(QComboBox).setCurrentText(" Cé & Co ")
    press(dialog, "OK")
    settle(qtbot, window)
    assert list(page.canvas.lanes.names.values()) == ["Pauses (s)", "Stretches", "Cé & Co", "Syllables", "words"]
    assert not page.editor.history.done


def test_another_raters_unmarked_stretches_and_stray_marks_show(project, speech, annotate, qtbot):
    stray = Span("mark", speech.id, 4.3, 4.7, "ant", "Bea", origin="ear")
    marks.apply(project, Change(put=[stray, Span("judged", speech.id, 0, 4, rater="Bea")]))
    window, page = annotate()
    assert not page.details.flags.text()
    pick(window, "Other raters and the grade")
    press(window, "Show")
    pick(window, "Next mark without a stretch")
    assert page.editor.picked.span == stray and "1 mark" in page.details.flags.text()
    assert [box_caption(RowKind.MARKS, box) for box in page.editor.row(page.editor.active).boxes] == ["–", "–", "! ant"]


def test_an_edit_that_cannot_be_stored_is_not_shown(speech, annotate):
    _, page = annotate()
    key(page, "N")
    with page.context.project.transaction() as db:
        db.execute("CREATE TEMP TRIGGER full BEFORE INSERT ON revisions BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    with pytest.raises(Exception, match="disk is full"):
        page.edit(lambda editor: edits.tag(editor, "ant"))
    assert not page.editor.row(page.editor.annotations.own)
    assert not page.editor.history.done
    assert page.editor.annotations.progress == (0, 4)


def test_an_edit_over_thousands_of_marks_shows_once_it_is_read_again(project, speech, annotate, qtbot):
    many = [Span("mark", speech.id, 2 + n / 5000, 2.5 + n / 5000, "ant", "Bea") for n in range(2100)]
    marks.apply(project, Change(put=many))
    window, page = annotate()
    for keys, progress in ((["Ctrl+Shift+A", "J"], (4, 4)), (["Ctrl+Z"], (0, 4))):
        key(page, *keys)
        settle(qtbot, window)
        assert page.editor.annotations.progress == progress


def test_the_right_button_offers_what_can_be_done_to_the_selection(speech, annotate):
    _, page = annotate()
    drag(page, 1.0, 1.6)
    place = point(page, 1.3)
    QApplication.sendEvent(page.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
    menu = page.canvas.findChild(QMenu)
    (nucleus,) = [item for item in menu.actions() if item.text() == "Nucleus (ant)\tA"]
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(nucleus).center())
    assert verdicts(page) == [True, None, None, None]


def test_every_one_of_many_imported_tiers_can_be_reached(project, speech, annotate, qtbot):
    tiers = [Tier(f"tier {n}", (Entry(1, 1, "H*"),), points=True) for n in range(30)]
    originals.add_tiers(project, speech.id, "speech.TextGrid", tiers)
    window, page = annotate()
    assert page.canvas.lanes.contours.height() > 120
    key(page, "Alt+Up", "Alt+Up")  # round from the top
    click(page, 1.01, "tier 29")
    assert page.editor.timeline.selection == (1, 1)
    pick(window, "Remove the tier")
    settle(qtbot, window)
    assert "tier 29" not in page.canvas.lanes.names.values()
    key(page, "Ctrl+Z")
    settle(qtbot, window)
    assert "tier 29" in page.canvas.lanes.names.values()


def test_the_page_fits_a_full_hd_screen_at_200_percent(speech, annotate, qtbot):
    window, page = annotate()

    def dragged_small():  # buttons give way as the window shrinks, so one step may not be enough
        window.resize(960, 500)
        assert (window.width(), window.height()) == (960, 500)

    qtbot.waitUntil(dragged_small)
    assert page.canvas.lanes.contours.height() > 100


def test_each_action_has_an_id_of_its_own(speech, annotate):
    _, page = annotate()
    ids = [action.id for action in page.action_table()]
    assert len(ids) == len(set(ids))
    assert set(EditorAction) < set(ids)  # the rest tag the project's types


def test_the_speed_box_and_the_speed_keys_agree(speech, annotate):
    _, page = annotate()
    QTest.keyClick(page.controls.speed, Qt.Key.Key_Down)
    assert page.options.speed == 0.75
    key(page, "F4")
    assert (page.options.speed, page.controls.speed.currentText()) == (0.5, "½ speed")


def test_the_status_bar_says_what_an_edit_did(speech, annotate):
    window, page = annotate()
    for keys, sentence in [
        (["N", "A", "Ctrl+Z"], "Undone: tag ant."),
        (["Ctrl+Y"], "Redone: tag ant."),
        (["Ctrl+Shift+A", "J"], "Stretches judged: 4. Those that you have not marked count as background."),
        (["Del"], "Deleted 1 of your marks."),
    ]:
        key(page, *keys)
        assert window.statusBar().currentMessage() == sentence

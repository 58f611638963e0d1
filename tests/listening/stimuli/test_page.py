import msgspec
from driving import answer_file_dialogs, messages, press, settle
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget
from study_files import NAMES, add_listener, fill, write_sounds, write_tone

from lingual_al.cues.scale import Scale
from lingual_al.gui.listening.stimuli.page import SetupTab
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import Block
from lingual_al.project.settings.listening import Texts
from lingual_al.project.stimuli import Stimulus, read_stimuli
from lingual_al.workflows.listening.participants.counting import counted_sessions
from lingual_al.workflows.listening.stimuli.adding import add_stimuli

Key = Qt.Key


def field(parent, name):
    (found,) = [w for w in parent.findChildren(QWidget) if w.accessibleName() == name and w.isVisible()]
    return found


def retype(widget, text):
    widget.setFocus()
    QTest.keyClick(widget, Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(widget, text)
    QTest.keyClick(widget, Key.Key_Return)


def click_cell(table, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    centre = table.visualRect(table.model().index(row, column)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, centre)


def dialog_of(window):
    (dialog,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
    return dialog


def test_a_folder_becomes_a_design(project, open_window, qtbot, monkeypatch, tmp_path):
    folder = write_sounds(tmp_path / "sons été", NAMES[1:])
    write_tone(folder / "mango_late_modal.wav", gain=0)
    project.close()
    window = open_window(project.path, "stimuli")
    answer_file_dialogs(monkeypatch, folder)
    press(window.page, "Choose a folder of sounds…")
    settle(qtbot, window)

    dialog = dialog_of(window)
    retype(field(dialog, "Name of column 2"), "voice")
    press(dialog, "Add to the project")
    settle(qtbot, window)
    assert "a name of its own" in dialog.problem.text()
    retype(field(dialog, "Name of column 2"), "Peak time")
    click_cell(dialog.table, 7, 1)
    click_cell(dialog.table, 10, 1, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(dialog.table, Key.Key_F2)
    retype(dialog.table.indexWidget(dialog.table.currentIndex()), "<b>")
    QApplication.processEvents()
    press(dialog, "Add to the project")
    settle(qtbot, window)

    design = window.page.design
    assert window.page.grid.items == ["<b>", "lemon", "mango"]
    assert [design.cells.model().index(*at).data() for at in ((0, 0), (0, 1), (3, 2))] == ["✓", "empty", "unusable"]
    assert "mango_late_modal.wav: the sound is silent" in design.problems.toPlainText()
    press(design, "Move down")
    press(design, "Each participant hears one level")
    settle(qtbot, window)
    assert window.page.grid.conditions[0] == ("late", "breathy")
    with Project.open(project.path, write=False) as saved:
        assert saved.settings.listening.between == ("peak_time",)
    assert len(read_stimuli(project.path)) == 11


def test_a_draft_is_sorted_cut_and_given_other_uses(project, open_window, qtbot):
    fill(project).close()
    window = open_window(project.path, "stimuli")
    press(window.page, "Edit stimuli…")
    settle(qtbot, window)
    dialog = dialog_of(window)
    header = dialog.table.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(header.sectionViewportPosition(3) + 20, 5)
    )
    click_cell(dialog.table, 0, 0)
    click_cell(dialog.table, 5, 0, Qt.KeyboardModifier.ShiftModifier)
    press(dialog, "Remove selected rows")
    assert "1:  modal" in [text.text() for text in dialog.findChildren(QLabel)]
    QTest.keyClick(field(dialog, "Use of column 3"), Key.Key_End)
    press(dialog, "Save")
    settle(qtbot, window)
    stimuli = read_stimuli(project.path)
    assert len(stimuli) == 6
    assert all(stimulus.file.endswith("_modal.wav") and list(stimulus.levels) == ["accent"] for stimulus in stimuli)
    assert window.page.design.summary.text() == "Conditions: 2 (accent)   ·   Items: 3   ·   Test sounds: 6"


def test_settings_are_saved_at_once_and_refusals_are_put_back(project, open_window):
    add_listener(fill(project), "P001")
    project.close()
    window = open_window(project.path, "stimuli")
    page = window.page
    page.reveal(SetupTab.TASK)
    retype(field(page, "First label"), "rhetorical")
    retype(field(page, "First label"), "ISQ")
    assert "differ" in page.refusal.text()
    assert field(page, "First label").text() == "rhetorical"
    retype(field(page, "First button reads"), "a & b")
    press(page, "Swap first and second")
    assert field(page, "Second button reads").text() == "a & b"
    retype(field(page, "Left button's key"), "j")
    assert "must all differ" in page.refusal.text()
    retype(field(page, "At most"), "64")
    QTest.keyClick(field(page, "Method"), Key.Key_Down)
    page.reveal(SetupTab.SESSION)
    retype(field(page, "Time-out, from the sound's end"), "2.5")
    page.reveal(SetupTab.PARTICIPANTS)
    retype(field(page, "Catch trials right, at least"), "80")
    retype(field(page, "Fields"), "Group, first language")
    page.reveal(SetupTab.TEXTS)
    shown = [w for w in page.tabs.currentWidget().findChildren(QWidget) if w.accessibleName()]
    assert len(shown) == len(msgspec.structs.fields(Texts))
    retype(field(page, "Instructions"), "Bitte zuhoeren")
    window.close()

    with Project.open(project.path) as saved:
        settings = saved.settings.listening
    assert (settings.labels, settings.keys) == (("ISQ", "rhetorical"), ("F", "J"))
    assert (settings.method, settings.max_trials, settings.timeout) == ("balanced", 64, 2.5)
    assert (settings.exclusion.min_catch_correct, settings.participant_fields) == (0.8, ("group", "first_language"))
    assert settings.texts.instructions.strip() == "Bitte zuhoeren"


def test_sessions_are_excluded_included_and_erased(project, open_window, qtbot):
    add_listener(fill(project), "<b>", fields={"group": "L2"}, device="Headphones")
    add_listener(project, "P002")
    project.close()
    window = open_window(project.path, "participants")
    page = window.page
    click_cell(page.table, 0, 0)
    assert "Headphones" in [text.text() for text in page.details.findChildren(QLabel)]

    press(page, "Exclude…")
    retype(field(dialog_of(window), "Reason"), "noise")
    settle(qtbot, window)
    assert page.table.rows[0][-1] == "Excluded: noise"
    assert [session.participant for session in counted_sessions(page.context.project)] == ["P002"]
    press(page, "Include again")
    settle(qtbot, window)
    assert page.table.rows[0][-1] == "Counted"

    press(page, "Erase…")
    assert messages(window)[0].startswith("Erase <b> for good?")
    press(dialog_of(window), "Erase for good")
    settle(qtbot, window)
    assert [row[0] for row in page.table.rows] == ["P002"]


def test_booth_copies_are_made_and_merged_in_the_window(project, open_window, qtbot, monkeypatch, tmp_path):
    fill(project).close()
    window = open_window(project.path, "participants")
    answer_file_dialogs(monkeypatch, tmp_path / "stick")
    press(window.page, "Make booth copies…")
    retype(field(dialog_of(window), "Booths"), "3")
    settle(qtbot, window)
    with Project.open(tmp_path / "stick" / "Étude 1 booth 3") as booth:
        assert booth.settings.listening.booth.next_participant(["b3-001"]) == "B3-002"
        assert all((booth.path / stimulus.file).is_file() for stimulus in read_stimuli(booth.path))
        add_listener(booth, "B3-001")
    window.activateWindow()
    press(window.page, "Merge copies…")
    press(window, "Merge")
    settle(qtbot, window)
    assert [row[0] for row in window.page.table.rows] == ["B3-001"]


def test_a_cell_of_the_grid_plays_its_sound(project, fake_sound, open_window, qtbot):
    fill(project).close()
    window = open_window(project.path, "stimuli")
    cells = window.page.design.cells
    click_cell(cells, 1, 2)
    assert window.page.design.cell.text() == "stimuli/melon_early_modal.wav"
    QTest.keyClick(cells, Key.Key_Return)
    qtbot.waitUntil(lambda: abs(fake_sound.heard()).max(initial=0) > 0.25)


def test_the_stopping_rule_and_the_covariates_are_set_in_the_window(project, open_window):
    fill(project).close()
    page = open_window(project.path, "stimuli").page

    def settings():
        return page.context.project.settings.listening

    page.reveal(SetupTab.TASK)
    ends = field(page, "A session ends")
    assert settings().target_rmse is None
    QTest.keyClick(ends, Key.Key_Down)
    retype(field(page, "Target error (RMSE)"), "0.07")
    assert settings().target_rmse == 0.07
    QTest.keyClick(ends, Key.Key_Down)
    assert (settings().target_rmse, settings().can_stop_early) == (0, False)
    QTest.keyClick(ends, Key.Key_Home)
    assert "target_rmse" not in (project.path / "project.toml").read_text(encoding="utf-8")

    page.reveal(SetupTab.PARTICIPANTS)
    retype(field(page, "Covariates"), "Age, years abroad")
    assert settings().participant_fields == ("group", "age", "years_abroad")
    retype(field(page, "Covariates"), "accent")
    assert "cannot be a covariate" in page.refusal.text()
    assert settings().covariates == ("age", "years_abroad")


def test_categories_and_a_scale_are_set_up_in_the_window(project, open_window):
    fill(project).close()
    page = open_window(project.path, "stimuli").page
    page.reveal(SetupTab.TASK)
    QTest.keyClick(field(page, "Kind of answer"), Key.Key_Down)
    press(page, "Add a category")
    retype(field(page, "Label 4"), "Echo")
    QTest.mouseClick(field(page, "Move label 4 up"), Qt.MouseButton.LeftButton)
    QTest.keyClick(field(page, "Reference"), Key.Key_End)
    retype(field(page, "Keys, from left to right"), "a s d")
    assert "Give 4 keys" in page.refusal.text()
    retype(field(page, "Keys, from left to right"), "a s d f")
    assert page.form.settings.scale == Scale.choices("RQ", "ISQ", "Echo", "Other", reference="Other")
    assert page.form.settings.response_keys == ("A", "S", "D", "F")

    QTest.keyClick(field(page, "Kind of answer"), Key.Key_Down)
    retype(field(page, "High end's number"), "20")
    assert "3 to 11 points" in page.refusal.text()
    retype(field(page, "High end's number"), "4")
    settings = page.form.settings
    assert (settings.scale, settings.counterbalance_sides) == (Scale.ratings(1, 4, low="ISQ", high="RQ"), False)
    assert field(page, "Keys, from left to right").text() == "1 2 3 4"


def test_blocks_are_set_up_in_the_window(project, open_window, qtbot):
    fill(project).close()
    window = open_window(project.path, "stimuli")
    page = window.page
    page.reveal(SetupTab.TASK)
    QTest.keyClick(field(page, "Method"), Key.Key_Down)
    retype(field(page, "At most"), "30")
    settle(qtbot, window)
    assert page.length.text() == "28 trials: 4 conditions × 7 repetitions."

    page.reveal(SetupTab.BLOCKS)
    press(page, "Pre-test, training and post-test")
    settle(qtbot, window)
    assert "“training” gives feedback" in page.blocks.problems.text()
    QTest.keyClick(page.blocks.list, Key.Key_End)
    retype(field(page, "On the visits"), "2 - 3, 5")
    retype(field(page, "Repetitions"), "3")
    sounds = page.blocks.sounds
    sounds.setCurrentItem(sounds.topLevelItem(0).child(0))
    QTest.keyClick(sounds, Key.Key_Space)
    sounds.setCurrentItem(sounds.topLevelItem(2).child(1))
    press(page.blocks, "Tick only the selected")
    retype(field(page, "Instructions"), "Nearly done")
    QTest.keyClick(page.blocks.list, Key.Key_Up)
    press(page.blocks, "Move up")
    settle(qtbot, window)
    assert page.blocks.list.item(2).text() == "post-test\ntest · 6 trials · visit 2, 3, 5"
    window.close()
    with Project.open(project.path) as saved:
        training, pre_test, post_test = saved.settings.listening.blocks
    assert (training.feedback, pre_test) == (True, Block("pre-test"))
    assert (post_test.instructions.strip(), post_test.sounds) == (
        "Nearly done",
        {"accent": ("late",), "item": ("mango",)},
    )


def test_buttons_and_levels_are_mended_in_the_window(project, open_window, qtbot, monkeypatch, tmp_path):
    loud = write_tone(tmp_path / "filler.wav", gain=0.8)
    add_stimuli(fill(project), [Stimulus(loud.as_posix(), role="filler")], Runner())
    project.close()
    (tmp_path / "lemon.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    window = open_window(project.path, "stimuli")
    press(window.page, "Match the levels")
    settle(qtbot, window)
    assert not window.page.design.problems.toPlainText()

    press(window.page, "Edit stimuli…")
    settle(qtbot, window)
    dialog = dialog_of(window)
    press(dialog, "Buttons by item")
    click_cell(dialog.table, 0, 7)
    click_cell(dialog.table, 3, 7, Qt.KeyboardModifier.ShiftModifier)
    answer_file_dialogs(monkeypatch, tmp_path / "lemon.svg")
    press(dialog, "Choose a picture…")
    press(dialog, "Save")
    settle(qtbot, window)
    assert [one.item for one in window.page.grid.stimuli if one.pictures == ["stimuli/pictures/lemon.svg"]] == [
        "lemon"
    ] * 4
    assert "they show the labels: mango, melon" in window.page.design.problems.toPlainText()

from itertools import product

import pytest
from driving import answer_file_dialogs, messages, press, settle
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QInputDialog, QPlainTextEdit

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import Scale
from lingual_al.project.folder import Project
from lingual_al.project.stimuli import Stimulus, write_stimuli
from lingual_al.workflows.listening.planning.edits import with_factors
from lingual_al.workflows.listening.planning.inputs import project_inputs, save_inputs


@pytest.fixture
def window(open_window, tmp_path):
    Project.create(tmp_path / "study").close()
    return open_window(tmp_path / "study", "planning")


def type_into(qtbot, table, text):
    table.activateWindow()
    table.setFocus()
    qtbot.waitUntil(table.hasFocus)
    qtbot.keyClick(table, Qt.Key.Key_F2)
    editor = QApplication.focusWidget()
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: table.state() != table.State.EditingState)


def set_number(qtbot, page, name, value):
    box = page.assumptions.fields[name]
    box.selectAll()
    qtbot.keyClicks(box, f"{value}\r")


def test_a_study_is_planned_from_typed_effects_and_kept(window, qtbot, open_window):
    page, path = window.page, window.page.context.project.path
    press(page, "Type the factors…")
    dialog = page.findChild(QInputDialog)
    dialog.findChild(QPlainTextEdit).setPlainText("accent: early, late\n<b>: a, b")
    press(dialog, "OK")
    settle(qtbot, window)
    type_into(qtbot, page.assumptions.effects, "5,0")
    assert [row[1] for row in page.assumptions.probabilities.values.rows] == ["0.08", "0.08", "0.92", "0.92"]
    for name, value in {"listeners": 4, "trials": 12, "studies": 10}.items():
        set_number(qtbot, page, name, value)
    qtbot.keyClick(window, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot, window)
    assert page.outcome.headline.text() == "3 listeners, 12 trials each, about 3 minutes a session."
    assert list(page.outcome.error.chart.legend)[:3] == ["Adaptive", "Balanced", "The paper's"]
    assert list(page.outcome.own_weights.chart.legend) == ["Adaptive", "Balanced", "The paper's"]
    assert list(page.outcome.power.chart.legend) == ["accent"]
    assert [row[0] for row in page.outcome.table.view.rows] == ["accent", "<b>", "accent:<b>"]

    set_number(qtbot, page, "chance", "0.6")
    assert "60%" in page.outcome.details.text()
    qtbot.keyClick(page.outcome.goal, Qt.Key.Key_Down)
    qtbot.keyClick(page.outcome.goal, Qt.Key.Key_Down)
    assert list(page.outcome.power.chart.legend) == ["<b>"]
    assert page.outcome.headline.text().startswith("No effect is expected")
    press(page, "Use in the study…")
    press(window, "Use")
    listening = page.context.project.settings.listening
    assert (listening.max_trials, listening.target_rmse) == (12, 0)
    set_number(qtbot, page, "trials", 20)
    assert not page.outcome.headline.isVisible()
    qtbot.keyClick(page.assumptions.method, Qt.Key.Key_Down)
    assert page.context.project.settings.plan.method is LearnerMethod.BALANCED

    window.close()
    again = open_window(path, "planning").page.assumptions
    assert again.effects.values.rows[0] == ("accent", "5.00", "1.67")
    assert again.fields["trials"].value() == 20
    assert again.method.currentText() == "Balanced"


def test_a_plan_table_of_the_users_own_is_rewritten_only_if_they_agree(project, open_window, qtbot):
    project.close()
    mine = "accent,probability,notes\nearly,0.2,from the pilot\nlate,0.8,a guess\n"
    (project.path / "plan.csv").write_text(mine)
    window = open_window(project.path, "planning")
    effects = window.page.assumptions.effects
    type_into(qtbot, effects, "1")
    press(window, "Cancel")
    assert (project.path / "plan.csv").read_text() == mine
    assert effects.values.rows[0] == ("accent", "2.77", "0.92")
    type_into(qtbot, effects, "1")
    press(window, "Replace")
    type_into(qtbot, effects, "0")
    assert messages(window) == []
    assert "late,0.5\n" in (project.path / "plan.csv").read_text()


def test_the_papers_experiment_can_be_cancelled_and_replaced(window, qtbot, tmp_path, monkeypatch):
    page = window.page
    press(page, "The paper's experiment")
    settle(qtbot, window)
    assert len(page.assumptions.probabilities.values.rows) == page.assumptions.fields["listeners"].value() == 16
    before = page.assumptions.effects.values.rows
    type_into(qtbot, page.assumptions.effects, "large")
    assert "“large” cannot be used" in messages(window)[0]
    assert page.assumptions.effects.values.rows == before
    press(window, "OK")

    press(page, "Simulate")
    qtbot.waitUntil(page.outcome.headline.isVisible, timeout=120_000)
    press(window, "Cancel")
    settle(qtbot, window)
    assert page.plan.forecast.studies < 300

    (table := tmp_path / "expected.csv").write_text("step,probability\n1,0.1\n2,0.5\n3,0.9\n", encoding="utf-8")
    answer_file_dialogs(monkeypatch, table)
    press(page, "Load a table…")
    settle(qtbot, window)
    press(window, "Replace")
    assert page.assumptions.effects.values.rows == [("step", "4.39", "0.00")]
    assert page.plan is None


def test_a_click_switches_between_the_saved_design_and_the_projects_stimuli(project, open_window, qtbot):
    stimuli = [
        Stimulus(f"stimuli/{item}_{accent}.wav", item, {"accent": accent})
        for item, accent in product("ab", ("early", "late"))
    ]
    write_stimuli(project.path, stimuli)
    project.close()
    window = open_window(project.path, "planning")
    press(window.page, "The paper's experiment")
    settle(qtbot, window)
    assumptions = window.page.assumptions
    box = assumptions.use_stimuli
    assert not box.isChecked()

    def click():
        qtbot.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(8, box.height() // 2))
        settle(qtbot, window)
        assert not messages(window)

    click()
    assert box.isChecked() and window.page.context.project.settings.plan.use_stimuli
    assert assumptions.probabilities.values.rows == [("early", "0.30"), ("late", "0.66")]
    click()
    assert not box.isChecked() and not window.page.context.project.settings.plan.use_stimuli
    assert len(assumptions.probabilities.values.rows) == 16


def test_groups_a_covariate_and_a_cues_own_sd_are_typed_and_kept(window, qtbot, open_window):
    page, path = window.page, window.page.context.project.path
    press(page, "Type the factors…")
    press(page.findChild(QInputDialog), "OK")
    settle(qtbot, window)
    assumptions = page.assumptions
    qtbot.keyClick(assumptions.effects, Qt.Key.Key_Right)
    type_into(qtbot, assumptions.effects, "0,3")
    assert not assumptions.two_groups.isVisible()
    assumptions.tabs.setCurrentIndex(2)
    qtbot.keyClick(assumptions.covariate, Qt.Key.Key_Space)
    type_into(qtbot, assumptions.comparisons, "0.1")
    qtbot.keyClick(assumptions.two_groups, Qt.Key.Key_Space)
    table = assumptions.comparisons  # a click on the selected cell must not swallow what is typed right after it
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(table.currentIndex()).center())
    qtbot.keyClick(table, Qt.Key.Key_9)
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: table.values.rows[0][1] == "9.00")
    for name, value in {"listeners": 6, "trials": 12, "studies": 10}.items():
        set_number(qtbot, page, name, value)
    press(page, "Simulate")
    settle(qtbot, window)
    assert list(page.outcome.power.chart.legend) == ["accent:group", "accent:covariate"]
    assert page.outcome.headline.text().startswith("More than 6 listeners in all (3 in each group)")

    window.close()
    again = open_window(path, "planning").page
    assert again.assumptions.effects.values.rows[0] == ("accent", "0.00", "0.30")
    assert again.assumptions.comparisons.values.rows == [("accent", "9.00", "0.10"), ("voice", "0.00", "0.00")]
    qtbot.keyClick(again.assumptions.two_groups, Qt.Key.Key_Space)
    assert again.assumptions.comparisons.values.header == ["Cue", "covariate"]
    assert again.context.project.settings.plan.group_differences == {}


def test_ratings_on_two_visits_are_typed_and_planned(open_window, project, qtbot):
    listening = project.settings.listening.with_scale(Scale.ratings(1, 5))
    project.save_settings(replace(project.settings, listening=listening))
    inputs = with_factors(project_inputs(project), "accent: early, late")
    save_inputs(project, inputs.changed(listeners=2, trials=4, studies=10))
    project.close()
    window = open_window(project.path, "planning")
    assumptions = window.page.assumptions
    assert (assumptions.method.count(), assumptions.fields["scale_use_sd"].isVisible()) == (2, True)
    assumptions.tabs.setCurrentIndex(1)
    type_into(qtbot, assumptions.probabilities, "2")
    assert assumptions.probabilities.values.rows == [("early", "2.00"), ("late", "3.00")]
    assumptions.tabs.setCurrentIndex(2)
    assert not assumptions.fields["change_sd"].isVisible()
    qtbot.mouseClick(assumptions.two_visits, Qt.MouseButton.LeftButton, pos=QPoint(8, 8))
    type_into(qtbot, assumptions.comparisons, "1")
    press(window.page, "Simulate")
    settle(qtbot, window)
    assert window.page.plan.effects["accent:visit"] == 1
    assert "4 trials on each of two visits" in window.page.outcome.headline.text()

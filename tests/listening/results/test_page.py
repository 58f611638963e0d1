from itertools import product

from driving import answer_file_dialogs, messages, press, settle
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidget
from studies import HEADER, read_csv, synthetic_rows, write_csv

from lingual_al.figures.chart import Axis, Chart, Line
from lingual_al.gui.widgets.charts import ChartView
from lingual_al.project.folder import Project
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.workflows.exchange.responses import import_responses
from lingual_al.workflows.listening.results.charts import FigureKind, ReadoutFigures


def test_from_an_empty_page_to_figures_and_tables(project, open_window, qtbot, monkeypatch, tmp_path):
    project.close()
    window = open_window(project.path, "results")
    page = window.page
    answer_file_dialogs(monkeypatch, write_csv(tmp_path / "answers.csv", synthetic_rows(6)))
    press(page, "Import responses…")
    settle(qtbot, window)
    press(window, "Import")
    settle(qtbot, window)
    assert "added 6 participants" in messages(window)[0]
    press(window, "OK")
    assert page.panel.headline.text().startswith("6 listeners, 288 answers. RMSE")
    assert page.panel.weights.chart.y.categories[0] == "accent"
    assert page.tables.table.rows[0][3] == "late against early: more “RQ” answers"
    page.tables.list.setCurrentRow(page.tables.list.count() - 1)
    assert len(page.tables.table.rows) == 8

    headlines = []
    for _ in range(4):
        qtbot.keyClick(page.subject, Qt.Key.Key_Down)
        settle(qtbot, window)
        headlines.append(page.panel.headline.text().split(",")[0])
    assert headlines == ["3 listeners", "3 listeners", "6 listeners", "S000"]
    assert len(page.panel.further[0].chart.layers[0].x) == 48

    for name, start in (("w.svg", b"<?xml"), ("w.pdf", b"%PDF"), ("w.png", b"\x89PNG")):
        answer_file_dialogs(monkeypatch, tmp_path / name)
        press(page.panel.weights, "Save…")
        settle(qtbot, window)
        assert (tmp_path / name).read_bytes().startswith(start)

    answer_file_dialogs(monkeypatch, tmp_path / "out")
    press(page, "Export…")
    press(window, "Choose a folder…")
    settle(qtbot, window)
    assert len(read_csv(tmp_path / "out/responses.csv")) == 288


def test_factors_and_the_modelled_response_are_chosen_in_the_window(project, open_window, qtbot, monkeypatch, tmp_path):
    project.close()
    window = open_window(project.path, "results")
    rows = [[*row, age] for age, row in enumerate(synthetic_rows(2, labels=("pa", "ba")))]
    answer_file_dialogs(monkeypatch, write_csv(tmp_path / "answers.csv", rows, [*HEADER, "age"]))
    press(window.page, "Import responses…")
    settle(qtbot, window)
    dialog = window.findChild(QDialog)
    cues = next(tree for tree in dialog.findChildren(QTreeWidget) if tree.accessibleName() == "Cues")
    cues.setCurrentItem(cues.topLevelItem(2))
    qtbot.keyClick(cues, Qt.Key.Key_Space)
    settle(qtbot, window)
    press(dialog, "ba")
    settle(qtbot, window)
    press(dialog, "Import")
    settle(qtbot, window)
    assert "with the factors accent, voice." in messages(window)[0]
    assert window.page.panel.readout.scale.labels == ("ba", "pa")
    assert window.page.panel.readout.summary.weights[0].estimate < -1


def test_six_factors_are_laid_out_in_panels(project, open_window, tmp_path):
    rows = [["P1", *cell, int(cell[0] == "b")] for cell in product("ab", repeat=6)]
    import_responses(project, write_csv(tmp_path / "six.csv", rows, ["participant", *"uvwxyz", "response"]))
    project.close()
    panel = open_window(project.path, "results").page.panel
    chart = panel.probabilities.chart
    assert (chart.x.label, len(chart.panels)) == ("u", 16)
    assert panel.weights.chart.y.categories[0] == "u"
    assert sorted(panel.weights.chart.y.categories) == list("uvwxyz")
    assert panel.weights.chart.title.endswith("without 57 interactions that may be 0")


def test_a_listener_has_no_weight_for_a_factor_of_which_they_heard_one_level(project, open_window, tmp_path):
    rows = [row for row in synthetic_rows(4) if (row[1] == "L1") == (row[4] == "modal")]
    import_responses(project, write_csv(tmp_path / "between.csv", rows))
    project.close()
    readout = open_window(project.path, "results").page.panel.readout
    chart = ReadoutFigures(readout, FigureSettings()).figure(FigureKind.LISTENER_WEIGHTS).chart
    assert [panel.title for panel in chart.panels] == ["accent", "duration"]


def test_a_redrawn_axis_keeps_its_unit(project, open_window, qtbot):
    project.close()
    window = open_window(project.path)
    view = ChartView(window.workspace.context)
    qtbot.addWidget(view)
    view.show()
    for _ in range(2):
        view.show_chart(Chart("", Axis("Trial"), Axis("RMSE", (0, 0.5)), [Line([1, 2], [0.4, 0.3])]))
        settle(qtbot, window)
    assert [plot.axes["left"].autoSIPrefixScale for plot in view.canvas.plots] == [1]


def test_the_projects_in_a_folder_are_named_before_they_are_merged(project, open_window, qtbot, monkeypatch, tmp_path):
    with Project.create(tmp_path / "copies" / "another study") as other:
        import_responses(other, write_csv(tmp_path / "other.csv", synthetic_rows(1)))
    project.close()
    window = open_window(project.path, "participants")
    answer_file_dialogs(monkeypatch, tmp_path / "copies")
    press(window.page, "Merge copies…")
    settle(qtbot, window)
    assert "another study" in messages(window)[0]
    assert not window.page.table.rows
    press(window, "Merge")
    settle(qtbot, window)
    assert len(window.page.table.rows) == 1

"""An evaluation's tabs."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget

from lingual_al.figures.report import TextTable
from lingual_al.gui.annotation.raters.cover import BlindCover
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import TableView, column, holder, label, row
from lingual_al.gui.widgets.charts import ChartView
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.workflows.annotation.detector import charts, wording
from lingual_al.workflows.annotation.detector.evaluate import Misjudged, Result, misjudged
from lingual_al.workflows.annotation.detector.overview import DetectorOverview
from lingual_al.workflows.annotation.detector.speech_model import ModelLabel
from lingual_al.workflows.annotation.detector.training_set import TrainingSet


class ResultTabs(QTabWidget):
    """One method's evaluation. A click in the table of methods passes that method to `choose_method`."""

    def __init__(self, context: Context, choose_method: Callable[[DetectorMethod], None]) -> None:
        super().__init__()
        self.setAccessibleName("Evaluation")
        self._context = context
        self._shown: tuple[str, DetectorMethod, ModelLabel | None] | None = None  # with the training set's digest
        self._listed_methods: list[DetectorMethod] = []
        self._listed_errors: list[Misjudged] = []
        self._add_results_tab()
        self._add_methods_tab(choose_method)
        self._add_speakers_tab()
        self._add_learning_tab()
        self._add_errors_tab()

    def _add_results_tab(self) -> None:
        self.scores = TableView("Scores")
        self._scores_note = label(role="hint")
        self.findings = label()
        self.confusion = [ChartView(self._context), ChartView(self._context)]
        self.roc = ChartView(self._context)
        figures = row((self.confusion[0], 1), (self.confusion[1], 1), (self.roc, 1))
        self.addTab(holder(column(self.scores, self._scores_note, self.findings, (figures, 1))), "Results")

    def _add_methods_tab(self, choose_method: Callable[[DetectorMethod], None]) -> None:
        self.methods = TableView("Methods compared")
        self._methods_note = label(role="hint")
        _on_choice(self.methods, lambda index: choose_method(self._listed_methods[index]))
        self.addTab(holder(column((self.methods, 1), self._methods_note)), "Methods")

    def _add_speakers_tab(self) -> None:
        self.speakers = TableView("Each speaker, held out")
        self._speakers_note = label(role="hint")
        self.addTab(holder(column((self.speakers, 1), self._speakers_note)), "Speakers")

    def _add_learning_tab(self) -> None:
        self.learning = ChartView(self._context, "The learning curve is not worked out yet. Press Evaluate.")
        self.addTab(holder(column((self.learning, 1))), "Learning curve")

    def _add_errors_tab(self) -> None:
        self.errors = TableView("Errors")
        _on_choice(self.errors, self._open_error)
        hint = label("Click an error, or press Enter, to open and hear it. The most confident come first.", "hint")
        errors = column((self.errors, 1), hint)
        errors.setContentsMargins(0, 0, 0, 0)
        self.cover = BlindCover(self._context, "Errors", "the marks and the detector’s calls", holder(errors))
        self.cover.lifted.connect(self.errors.setFocus)
        self.addTab(holder(column(self.cover)), "Errors")

    def show_result(self, overview: DetectorOverview, method: DetectorMethod) -> None:
        """Show one of the overview's results in full, and the others beside it."""
        training = overview.training
        result = overview.results[method]
        self._show_methods(wording.in_order(overview.results.values()), method)
        self.learning.show_chart(charts.learning_chart(training, result))
        # Drawing the same again would cost time, and one's place in the list of errors.
        shown = (overview.digest, method, result.speech_model)
        if self._shown != shown:
            self._shown = shown
            self._show_scores(training, result)
            self._show_errors(misjudged(training, result))
            self._show_charts(training, result)

    def _show_methods(self, results: list[Result], chosen: DetectorMethod) -> None:
        table = wording.comparison_table(results)
        self._listed_methods = [result.method for result in results]
        _fill(self.methods, table)
        self.methods.selectRow(self._listed_methods.index(chosen))
        self._methods_note.setText(f"{table.note} Click a method to look at it; Train then makes it the detector.")

    def _show_scores(self, training: TrainingSet, result: Result) -> None:
        table = wording.scores_table(training, result)
        _fill(self.scores, table)
        height = self.scores.horizontalHeader().sizeHint().height() + self.scores.verticalHeader().length()
        self.scores.setFixedHeight(height + 2 * self.scores.frameWidth())
        self._scores_note.setText(table.note)
        findings = " ".join([*wording.missing_notes(result), wording.events_text(result)]).strip()
        self.findings.setText(findings)
        self.findings.setVisible(bool(findings))
        _fill(self.speakers, wording.speakers_table(result))
        self._speakers_note.setText(wording.speakers_note(result))

    def _show_errors(self, errors: list[Misjudged]) -> None:
        self._listed_errors = errors
        _fill(self.errors, wording.errors_table(errors))
        places = [error.example.stretch.place for error in errors]
        given_away = {(place.recording, place.start, place.end) for place in places}
        self.cover.cover(f"Stretches that the detector called wrongly: {len(errors):,}.", given_away or None)

    def _show_charts(self, training: TrainingSet, result: Result) -> None:
        matrices = charts.confusion_charts(training, result)
        self.confusion[1].setVisible(len(matrices) > 1)
        for view, chart in zip(self.confusion, matrices, strict=False):
            view.show_chart(chart)
        self.roc.show_chart(charts.roc_chart(training, result))

    def _open_error(self, index: int) -> None:
        error = self._listed_errors[index]
        place = error.example.stretch.place
        text = wording.error_text(error)
        self._context.go("editor", recording=place.recording, start=place.start, end=place.end, play=True, error=text)


def _fill(view: TableView, table: TextTable) -> None:
    view.show_rows(table.header, table.rows)


def _on_choice(table: TableView, chosen: Callable[[int], None]) -> None:
    """Call `chosen` with a row's number when it is clicked, or when Enter is pressed on it."""

    def choose(index: QModelIndex) -> None:
        if index.isValid():
            chosen(index.row())

    table.clicked.connect(choose)
    keys = QShortcut(table)
    keys.setContext(Qt.ShortcutContext.WidgetShortcut)
    keys.setKeys([QKeySequence("Return"), QKeySequence("Enter")])
    keys.activated.connect(lambda: choose(table.currentIndex()))

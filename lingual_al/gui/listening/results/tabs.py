"""The Results page's lists of figures and of tables."""

from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QListWidget, QWidget

from lingual_al.figures.chart import Chart, Points
from lingual_al.figures.report import TextTable
from lingual_al.formats.cells import written_cell
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, label, row
from lingual_al.gui.widgets.figure_view import FigureView
from lingual_al.gui.widgets.tables import WrappingTableView
from lingual_al.workflows.figures import EditedFigure
from lingual_al.workflows.listening.results.charts import FigureKind, ReadoutFigures


class _CaptionList(QListWidget):
    """What a tab can show. The user's choice stays for as long as it is on offer, and comes back with it."""

    def __init__(self, name: str, on_choice: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSpacing(2)
        self._wanted = ""
        self._on_choice = on_choice
        self.currentTextChanged.connect(self._choose)

    def offer(self, captions: Sequence[str]) -> None:
        self.blockSignals(True)
        self.clear()
        self.addItems(captions)
        self.setCurrentRow(captions.index(self._wanted) if self._wanted in captions else 0)
        self.blockSignals(False)
        self.setFixedWidth(self.sizeHintForColumn(0) + 20)
        self._on_choice()

    def _choose(self, caption: str) -> None:
        self._wanted = caption
        self._on_choice()


class FiguresTab(QWidget):
    """One figure at a time, made when it is wanted."""

    def __init__(self, context: Context, on_edit: Callable[[], object]) -> None:
        super().__init__()
        self._context = context
        self._figures: ReadoutFigures | None = None
        self._kinds: list[FigureKind] = []
        self._stale = False
        self.list = _CaptionList("Figures", self._make_chosen)
        self.view = FigureView(context, on_edit=on_edit)
        self.setLayout(row(self.list, (self.view, 1)))

    def offer(self, figures: ReadoutFigures) -> None:
        self._figures = figures
        self._kinds = figures.own_kinds + figures.study_kinds
        self.list.offer([figures.caption(kind) for kind in self._kinds])

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.view.show_figure(None)
            self._make_chosen()

    def _make_chosen(self) -> None:
        figures = self._figures
        self._stale = not self.isVisible()
        if figures and not self._stale:
            kind = self._kinds[self.list.currentRow()]
            self._context.tasks.start("Drawing the figure", lambda _: figures.figure(kind), self._show, key=self)

    def _show(self, figure: EditedFigure) -> None:
        self.view.show_figure(figure, "Click a listener to open their results." if _has_keys(figure.chart) else "")


def _has_keys(chart: Chart) -> bool:
    first = chart.plots[0]
    return bool(first.key) or any(isinstance(layer, Points) and layer.keys for layer in first.layers)


class TablesTab(QWidget):
    """One table at a time, to read or to copy."""

    def __init__(self, context: Context, name_units: Callable[[], object]) -> None:
        super().__init__()
        self._context = context
        self._tables: Sequence[TextTable] = []
        self.list = _CaptionList("Tables", self._show_chosen)
        self.table = WrappingTableView("The chosen table")
        self._note = label(role="hint")
        QShortcut(QKeySequence.StandardKey.Copy, self, lambda: self._copy(self.table.selected_rows()))
        below = row((self._note, 1), button("Names and units…", name_units), button("Copy table", self._copy))
        self.setLayout(row(self.list, (column((self.table, 1), below), 1)))

    def offer(self, tables: Sequence[TextTable]) -> None:
        self._tables = tables
        self.list.offer([table.title for table in tables])

    def _show_chosen(self) -> None:
        shown = self._tables[self.list.currentRow()]
        self.table.show_rows(shown.header, shown.rows)
        self._note.setText(shown.note)

    def _copy(self, chosen: Sequence[int] = ()) -> None:
        """The header with these rows, or with all. A word processor takes the HTML, and other programs the text."""
        if not self._tables:
            return
        shown = self._tables[self.list.currentRow()]
        rows = [shown.header, *([shown.rows[index] for index in chosen] or shown.rows)]
        as_text = "mso-number-format:'\\@'"  # so that Excel takes no cell for a date or a formula
        cells = ["".join(f'<td style="{as_text}">{escape(cell)}</td>' for cell in cells) for cells in rows]
        lines = ["\t".join(written_cell(" ".join(cell.split())) for cell in cells) for cells in rows]
        copy = QMimeData()
        copy.setHtml(f'<meta charset="utf-8"><table><tr>{"</tr><tr>".join(cells)}</tr></table>')
        copy.setText("\n".join(lines) + "\n")
        QApplication.clipboard().setMimeData(copy)
        self._context.say(f"Copied “{shown.title}”")

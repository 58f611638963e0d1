"""The table of stretches and marks. Only the cells in view are ever put into words."""

import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QAbstractItemView

from lingual_al.gui.widgets import ROOT, Index, TableView
from lingual_al.workflows.annotation.marks.listing.rows import ListedRow
from lingual_al.workflows.annotation.marks.listing.wording import ListColumn

_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_FONT = Qt.ItemDataRole.FontRole.value
_TOOL_TIP = Qt.ItemDataRole.ToolTipRole.value
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_HEADING_LETTERS = 13  # in a line
_SAMPLED_ROWS = 60  # to fit the columns to
_WIDEST_COLUMN = 220  # pixels
_PADDING = 16


class _ListModel(QAbstractTableModel):
    columns: Sequence[ListColumn] = ()
    rows: Sequence[ListedRow] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _DISPLAY:
            return self.columns[index.column()].text(self.rows[index.row()])
        if role == _ALIGNMENT and self.columns[index.column()].numeric:
            return _RIGHT
        if role == _FONT and self.columns[index.column()].italic(self.rows[index.row()]):
            font = QFont()
            font.setItalic(True)
            return font
        if role == _TOOL_TIP and not self.columns[index.column()].numeric:
            text = self.data(index, _DISPLAY)
            return f"<p>{escape(text)}</p>" if text else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == _DISPLAY:
            return textwrap.fill(self.columns[section].heading, _HEADING_LETTERS)
        if role == _ALIGNMENT and self.columns[section].numeric:
            return _RIGHT
        return None


class MarksTable(TableView):
    """Shows rows in the order given, and reports the order that the user asks for."""

    order_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Stretches and marks")
        self._list = _ListModel(self)
        self.setModel(self._list)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(True)  # or a number would run into the text on its right
        self._sorted_by = ""  # a column's heading
        self.descending = False
        self.horizontalHeader().setSortIndicatorShown(True)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)

    @property
    def columns(self) -> Sequence[ListColumn]:
        return self._list.columns

    @property
    def listed(self) -> Sequence[ListedRow]:
        return self._list.rows

    @property
    def current(self) -> ListedRow | None:
        number = self._row_number()
        return self.listed[number] if number >= 0 else None

    @property
    def sort_column(self) -> ListColumn | None:
        return next((column for column in self.columns if column.heading == self._sorted_by), None)

    def show_columns(self, columns: Sequence[ListColumn], all_rows: Sequence[ListedRow]) -> None:
        """The widths fit `all_rows`, so that they hold still under a filter. A column that stays never narrows."""
        widths = {column.heading: self.columnWidth(number) for number, column in enumerate(self.columns[:-1])}
        if [column.heading for column in columns] != [column.heading for column in self.columns]:
            self._reset(columns, self.listed)
        # Stretched, a last column of numbers would have them far from the rest of their row.
        self.horizontalHeader().setStretchLastSection(bool(columns) and not columns[-1].numeric)
        sample = all_rows[:: len(all_rows) // _SAMPLED_ROWS + 1]
        measure = self.fontMetrics().horizontalAdvance
        for number, column in enumerate(columns):
            texts = [*textwrap.wrap(column.heading, _HEADING_LETTERS), *map(column.text, sample)]
            needed = min(max(map(measure, texts)) + _PADDING, _WIDEST_COLUMN)
            self.setColumnWidth(number, max(needed, widths.get(column.heading, 0)))

    def show_listed(self, rows: Sequence[ListedRow]) -> None:
        """The user's row stays the current one if it is still listed."""
        self._reset(self.columns, rows)

    def sort_by(self, column_number: int) -> None:
        """Sort by a column, or the other way round if it is sorted by that one already."""
        heading = self.columns[column_number].heading
        self.descending = heading == self._sorted_by and not self.descending
        self._sorted_by = heading
        self._show_order()
        self.clearSelection()  # a new order is read from the top
        self.order_changed.emit()

    def step(self, step: int) -> bool:
        """Go to the next row (1) or the previous one (-1), if there is one."""
        number = self._row_number() + step
        if not 0 <= number < len(self.listed):
            return False
        self._go_to(number, max(self.currentIndex().column(), 0))
        return True

    def _row_number(self) -> int:
        """Of the selected row, or -1. Qt makes the first row current at the first focus, but does not select it."""
        return self.currentIndex().row() if self.selectionModel().hasSelection() else -1

    def _reset(self, columns: Sequence[ListColumn], rows: Sequence[ListedRow]) -> None:
        current = self.current
        column_number = min(max(self.currentIndex().column(), 0), len(columns) - 1)
        self._list.beginResetModel()
        self._list.columns = columns
        self._list.rows = rows
        self._list.endResetModel()
        self._show_order()
        ids = [row.measured.id for row in rows]
        if current and current.measured.id in ids:
            self._go_to(ids.index(current.measured.id), column_number)
        else:
            self._go_to(0, column_number, select=False)

    def _go_to(self, number: int, column_number: int, *, select: bool = True) -> None:
        sideways = self.horizontalScrollBar().value()
        self.setCurrentIndex(self._list.index(number, column_number))
        if not select:
            self.clearSelection()
        self.scrollTo(self.currentIndex())
        self.horizontalScrollBar().setValue(sideways)

    def _show_order(self) -> None:
        column = self.sort_column
        order = Qt.SortOrder.DescendingOrder if self.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(self.columns.index(column) if column else -1, order)

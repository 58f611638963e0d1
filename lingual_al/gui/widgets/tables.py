"""Tables of text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QTableView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_WIDEST_COLUMN = 520  # pixels
_COLUMN_PADDING = 28
_NARROWEST_WRAPPED = 240
_MOST_WRAPPED_ROWS = 100  # more would be slow to measure


class TextRows(QAbstractTableModel):
    """Rows of text under a header."""

    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.header)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _DISPLAY:
            return self.rows[index.row()][index.column()]
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _DISPLAY and orientation == Qt.Orientation.Horizontal:
            return self.header[section]
        return None

    def reset_to(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self.header = header
        self.rows = rows
        self.endResetModel()


class TableView(QTableView):
    """A read-only table of text whose rows can be selected. It costs only as much as the rows in view."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = TextRows(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    def show_rows(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """Replace the table's contents, and fit each column to its longest text."""
        self._model.reset_to(header, rows)
        for index, texts in enumerate(zip(header, *rows, strict=True)):
            # Qt's own fitting asks Python for every role of every cell, which stalls on long tables.
            longest = max(texts, key=len)
            width = self.fontMetrics().horizontalAdvance(longest) + _COLUMN_PADDING
            self.setColumnWidth(index, min(width, _WIDEST_COLUMN))

    def selected_rows(self) -> list[int]:
        # Qt's own `selectedRows` asks Python about every cell of every row.
        selection = self.selectionModel().selection()
        blocks = map(selection.at, range(selection.count()))
        return sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})


class WrappingTableView(TableView):
    """The sentences in its last column take several lines, if the table is short."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.verticalHeader().setMinimumSectionSize(self.verticalHeader().defaultSectionSize())
        self._soon = QTimer(self, singleShot=True, interval=0)  # once the last column has stretched
        self._soon.timeout.connect(self._fit_rows)
        self.horizontalHeader().sectionResized.connect(lambda: self._soon.start())

    def show_rows(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setWordWrap(False)
        super().show_rows(header, rows)
        for row in range(min(len(rows), _MOST_WRAPPED_ROWS)):  # or the last table's tall rows would stay
            self.setRowHeight(row, self.verticalHeader().minimumSectionSize())
        last = len(header) - 1
        longest = max((row[last] for row in rows), key=len, default="")
        if len(rows) <= _MOST_WRAPPED_ROWS and self.fontMetrics().horizontalAdvance(longest) > _NARROWEST_WRAPPED:
            self.setColumnWidth(last, _NARROWEST_WRAPPED)  # it then stretches over the room that is left
            self.setWordWrap(True)
            self._soon.start()

    def _fit_rows(self) -> None:
        if self.wordWrap():
            self.resizeRowsToContents()

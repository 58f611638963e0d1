"""A draft's rows, as a table that can be edited and sorted."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QStyledItemDelegate, QTableView, QWidget

from lingual_al.gui.widgets import ROOT, Index
from lingual_al.project.stimuli import ROLES
from lingual_al.workflows.listening.stimuli.draft import Column, ColumnUse, Draft

_FILE_SECTION = 0  # the draft's columns follow it
_SHOWN = (Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.EditRole.value)
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable


class DraftTable(QTableView):
    """What is typed in a cell goes to every selected row. `labels` are offered as the expected answers."""

    changed = Signal()

    def __init__(self, draft: Draft, labels: Sequence[str]) -> None:
        super().__init__()
        self._draft = draft
        self._model = _DraftModel(draft, self)
        self.setAccessibleName("Stimuli")
        self.setModel(self._model)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().sectionClicked.connect(self._sort)
        editor = _CellEditor(self._model, {ColumnUse.ROLE: list(ROLES), ColumnUse.EXPECTED: ["", *labels]}, self)
        editor.entered.connect(self._fill)
        self.setItemDelegate(editor)

    def reload(self) -> None:
        """Show the draft again after its rows or columns have changed."""
        self._model.beginResetModel()
        self._model.endResetModel()
        for section in range(self._model.columnCount()):
            heading = self._model.headerData(section, Qt.Orientation.Horizontal, _SHOWN[0])
            longest = max([*self._model.values(section), "expected  ", heading], key=len)
            self.setColumnWidth(section, min(380, self.fontMetrics().horizontalAdvance(longest) + 32))
        self.changed.emit()

    def reload_heading(self, section: int) -> None:
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, section, section)

    def remove_selected(self) -> None:
        self._draft.remove(self._selected_rows())
        self.reload()

    def is_at_button(self) -> bool:
        """Whether the current cell is in a button's column."""
        section = self.currentIndex().column()
        return section > _FILE_SECTION and self._model.draft_column(section).use == ColumnUse.BUTTON

    def fill_current(self, text: str) -> None:
        self._fill(self.currentIndex().row(), self.currentIndex().column(), text)

    def _selected_rows(self) -> set[int]:
        # Qt's list of selected cells would be slow in a large table.
        selection = self.selectionModel().selection()
        rows: set[int] = set()
        for number in range(selection.count()):
            block = selection.at(number)
            rows.update(range(block.top(), block.bottom() + 1))
        return rows

    def _fill(self, edited_row: int, section: int, text: str) -> None:
        rows = self._selected_rows() | {edited_row}
        values = self._model.values(section)
        for row in rows:
            values[row] = text
        self._model.dataChanged.emit(self._model.index(min(rows), section), self._model.index(max(rows), section))
        self.changed.emit()

    def _sort(self, section: int) -> None:
        self._draft.sort(self._model.values(section))
        self.reload()


class _DraftModel(QAbstractTableModel):
    def __init__(self, draft: Draft, parent: QWidget) -> None:
        super().__init__(parent)
        self._draft = draft

    def draft_column(self, section: int) -> Column:
        return self._draft.columns[section - 1]

    def values(self, section: int) -> list[str]:
        if section == _FILE_SECTION:
            return self._draft.files
        return self.draft_column(section).values

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._draft.files)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._draft.columns) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FIXED if index.column() == _FILE_SECTION else _EDITABLE

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _SHOWN:
            return None
        return self.values(index.column())[index.row()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in _SHOWN or orientation != Qt.Orientation.Horizontal:
            return None
        if section == _FILE_SECTION:
            return "file"
        return self.draft_column(section).name


class _CellEditor(QStyledItemDelegate):
    """Offers a list in the columns that have `choices`, and a line to type in elsewhere."""

    entered = Signal(int, int, str)  # the row, the section and the text

    def __init__(self, model: _DraftModel, choices: dict[ColumnUse, list[str]], parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model
        self._choices = choices

    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        use = self._model.draft_column(index.column()).use
        if use not in self._choices:
            return QLineEdit(parent)
        box = QComboBox(parent)
        box.addItems(self._choices[use])
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def setModelData(self, editor: Any, model: Any, index: Index) -> None:
        if isinstance(editor, QComboBox):
            self.entered.emit(index.row(), index.column(), editor.currentText())
            return
        # A cell that was only opened must not overwrite the other selected rows.
        text = editor.text().strip()
        if editor.isModified() or text != index.data():
            self.entered.emit(index.row(), index.column(), text)

"""The design as a grid, its problems, and the order and kind of each factor."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QComboBox, QListWidget, QPlainTextEdit, QTableView, QWidget

from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.widgets import ROOT, Index, button, column, holder, label, row
from lingual_al.gui.widgets.theme import colours
from lingual_al.workflows.listening.stimuli.grid import Factor, Grid
from lingual_al.workflows.listening.stimuli.wording import FAULT_CAPTIONS, grid_problems, grid_summary

# Plain numbers, because the view asks for every role of every cell.
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_COLOUR = Qt.ItemDataRole.ForegroundRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value


class _Cells(QAbstractTableModel):
    """Conditions down, items across."""

    grid = Grid()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.conditions)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.items)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _ALIGNMENT:
            return Qt.AlignmentFlag.AlignCenter
        if role == _DISPLAY:
            return self._text(index.row(), index.column())
        if role == _COLOUR and self._needs_attention(index.row(), index.column()):
            return QColor(colours().warning)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _DISPLAY:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.grid.items[section] or "Sound"
        return "  ·  ".join(level or "?" for level in self.grid.conditions[section])

    def _text(self, condition: int, item: int) -> str:
        if fault := self.grid.fault(condition, item):
            return FAULT_CAPTIONS[fault.kind]
        count = len(self.grid.sounds(condition, item))
        if count == 0:
            return "empty"
        if count == 1:
            return "✓"
        return f"✓ ×{count}"

    def _needs_attention(self, condition: int, item: int) -> bool:
        return not self.grid.sounds(condition, item) or self.grid.fault(condition, item) is not None


class DesignTab(QWidget):
    play_wanted = Signal(str)  # with the sound's file
    matching_wanted = Signal()

    def __init__(self, form: Form) -> None:
        super().__init__()
        self._model = _Cells(self)
        self.summary = label(role="heading")
        self.cells = QTableView()
        self.cells.setAccessibleName("Conditions by items")
        self.cells.setModel(self._model)
        self.cells.setTabKeyNavigation(False)
        self.cells.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.cells.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.cells.verticalHeader().setMaximumWidth(420)
        self.cells.activated.connect(self.play)
        self.cells.selectionModel().currentChanged.connect(self._name_cell)
        self.cell = label(role="hint")
        self.problems = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.problems.setAccessibleName("Problems")
        self.problems.setMaximumHeight(130)
        self.verdict = label(role="heading")
        self._level_buttons = [
            button("Match the levels", self.matching_wanted.emit, primary=True),
            button("Keep the levels", lambda: form.set("allow_level_differences", True)),
        ]
        self.factors = _FactorEditor(form)
        side = holder(column(self.factors), card=True)
        side.setFixedWidth(side.fontMetrics().averageCharWidth() * 42)
        main = column(
            self.summary, (self.cells, 1), self.cell, row((self.verdict, 1), *self._level_buttons), self.problems
        )
        self.setLayout(row((main, 1), side))

    def show_grid(self, grid: Grid) -> None:
        self._model.beginResetModel()
        self._model.grid = grid
        self._model.endResetModel()
        longest = max([*grid.items, *FAULT_CAPTIONS.values()], key=len)
        width = self.fontMetrics().horizontalAdvance(longest) + 16
        self.cells.horizontalHeader().setDefaultSectionSize(min(width, 130))
        self.summary.setText(grid_summary(grid))
        self._show_problems(grid)
        self.factors.show_factors(grid.factors)
        self._name_cell(ROOT)

    def play(self) -> None:
        """Ask for the first sound of the current cell to be played."""
        if files := self._files_in(self.cells.currentIndex()):
            self.play_wanted.emit(files[0])

    def _show_problems(self, grid: Grid) -> None:
        problems = grid_problems(grid)
        self.problems.setPlainText("\n".join(problems))
        self.problems.setVisible(bool(problems))
        for level_button in self._level_buttons:
            level_button.setVisible(bool(grid.odd_levels))
        if problems:
            self.verdict.setText(f"To look at ({len(problems)})")
        elif grid.cells:
            self.verdict.setText("Every cell has a sound, and none is missing, silent or clipped.")
        else:
            self.verdict.setText("")

    def _name_cell(self, index: QModelIndex) -> None:
        files = self._files_in(index)
        self.cell.setText(", ".join(files[:3]) or "Double-click a cell, or press Enter, to hear it.")

    def _files_in(self, index: QModelIndex) -> list[str]:
        if not index.isValid():
            return []
        return [stimulus.file for stimulus in self._model.grid.sounds(index.row(), index.column())]


class _FactorEditor(QWidget):
    """The order of one factor's levels, and what kind of factor it is."""

    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form = form
        self._factors: list[Factor] = []
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Factor")
        self.chooser.activated.connect(self._show)
        self.levels = QListWidget()
        self.levels.setAccessibleName("Levels")
        self.ordered = QCheckBox("The levels form a scale")
        self.ordered.clicked.connect(self._set_ordered)
        self.between = QCheckBox("Each participant hears one level")
        self.between.clicked.connect(self._set_between)
        layout = column(
            label("Factor", "heading"),
            self.chooser,
            label("A weight is the change from the first level to a later one.", "hint"),
            (self.levels, 1),
            row(button("Move up", lambda: self._move(-1)), button("Move down", lambda: self._move(1))),
            self.ordered,
            self.between,
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_factors(self, factors: list[Factor]) -> None:
        chosen = self.chooser.currentText()
        level_row = self.levels.currentRow()
        self._factors = factors
        self.chooser.clear()
        self.chooser.addItems([factor.name for factor in factors])
        self.chooser.setCurrentText(chosen)
        self.setEnabled(bool(factors))
        self._show()
        self.levels.setCurrentRow(min(max(level_row, 0), self.levels.count() - 1))

    def _show(self) -> None:
        self.levels.clear()
        if self._factors:
            factor = self._chosen()
            self.levels.addItems(factor.levels)
            self.levels.setCurrentRow(0)
            self.ordered.setChecked(factor.ordered)
            self.between.setChecked(factor.between)

    def _chosen(self) -> Factor:
        return self._factors[self.chooser.currentIndex()]

    def _move(self, rows_down: int) -> None:
        old_row = self.levels.currentRow()
        new_row = old_row + rows_down
        if not 0 <= new_row < self.levels.count():
            return
        self.levels.insertItem(new_row, self.levels.takeItem(old_row))
        self.levels.setCurrentRow(new_row)
        order = tuple(self.levels.item(index).text() for index in range(self.levels.count()))
        self._form.set("levels", self._form.settings.levels | {self._chosen().name: order})

    def _set_ordered(self, ordered: bool) -> None:
        self._form.set("ordered", self._form.settings.ordered | {self._chosen().name: ordered})

    def _set_between(self, between: bool) -> None:
        name = self._chosen().name
        factors = [other for other in self._form.settings.between if other != name]
        if between:
            factors.append(name)
        self._form.set("between", factors)

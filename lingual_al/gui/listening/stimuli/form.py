"""A form whose fields are tied to settings, and are saved as soon as they are changed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from lingual_al.errors import UserError, explain
from lingual_al.gui.shell.tasks import Tasks
from lingual_al.gui.widgets import button, column, holder, label, row
from lingual_al.jobs import Cancelled
from lingual_al.project.folder import Project
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.stimuli.settings import change_setting, setting

_TYPING_PAUSE_MS = 700


class Form(QObject):
    """Fields are added to the card that was begun last. A change that is refused is put back."""

    saved = Signal()
    refused = Signal(str)

    def __init__(self, project: Project, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self.project = project
        self.tasks = tasks
        self._updaters: list[Callable[[ListeningSettings], object]] = []
        self._showing = False  # while fields are filled in, their signals are not the user's changes
        self._typed: dict[str, str] = {}  # paragraphs that are not saved yet, by setting
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.flush)

    @property
    def settings(self) -> ListeningSettings:
        return self.project.settings.listening

    def show(self) -> None:
        """Fill in every field from the stored settings."""
        self._showing = True
        try:
            for update in self._updaters:
                update(self.settings)
        finally:
            self._showing = False

    def on_show(self, show: Callable[[ListeningSettings], object]) -> None:
        """Have `show` called whenever the fields are filled in."""
        self._updaters.append(show)

    def apply(self, change: Callable[[], object]) -> None:
        """Make a change to the settings, and say whether it was saved or refused."""
        if self._showing:
            return
        try:
            change()
        except (UserError, OSError) as error:
            self.refused.emit(explain(error))
        else:
            self.saved.emit()
        self.show()

    def apply_in_task(self, progress: str, change: Callable[[], object]) -> None:
        """As `apply`, for a change that reads a file."""

        def done(_: object) -> None:
            self.saved.emit()
            self.show()

        def failed(error: Exception) -> None:
            if not isinstance(error, Cancelled):
                self.refused.emit(explain(error))

        self.tasks.start(progress, lambda _: change(), done, failed=failed)

    def read(self, settings: ListeningSettings, name: str) -> Any:
        """The setting that has this name in project.toml."""
        return setting(settings, name)

    def write(self, name: str, value: object) -> None:
        change_setting(self.project, name, value)

    def set(self, name: str, value: object) -> None:
        """Change a setting, and say whether it was saved or refused."""
        self.apply(partial(self.write, name, value))

    def flush(self) -> None:
        """Save what is still being typed in a paragraph."""
        self._pause.stop()
        while self._typed:
            name, text = self._typed.popitem()
            self.set(name, text)

    def card(self, heading: str, hint: str = "") -> QWidget:
        """Begin a card, which takes the fields that are added next."""
        self._rows = QFormLayout()
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        labels = [label(heading, "heading")]
        if hint:
            labels.append(label(hint, "hint"))
        return holder(column(*labels, self._rows, None), card=True)

    def add(self, title: str, widget: QWidget, *beside: QWidget | None) -> None:
        """Add a row with a title, a field, and any widgets beside it."""
        widget.setAccessibleName(title)
        widget.installEventFilter(self)
        self._rows.addRow(label(title, wrap=False), row(widget, *beside))

    @contextmanager
    def only_when(self, applies: Callable[[ListeningSettings], object]) -> Iterator[None]:
        """The rows that are added within are shown only while the settings call for them."""
        rows, first = self._rows, self._rows.rowCount()
        yield
        lines = range(first, rows.rowCount())

        def show(settings: ListeningSettings) -> None:
            for line in lines:
                rows.setRowVisible(line, bool(applies(settings)))

        self.on_show(show)

    def note(self, widget: QWidget) -> None:
        """Add a row that has no title."""
        self._rows.addRow(widget)

    def hint(self, text: Callable[[ListeningSettings], str]) -> None:
        """Add an explanation that follows the settings."""
        shown = label(role="hint")
        self.on_show(lambda settings: shown.setText(text(settings)))
        self.note(shown)

    def action(self, caption: str, change: Callable[[], object]) -> QPushButton:
        """Add a button that makes a change."""
        push_button = button(caption, partial(self.apply, change))
        self._rows.addRow(row(push_button, None))
        return push_button

    def check(self, title: str, name: str) -> QCheckBox:
        box = QCheckBox(title)
        box.toggled.connect(partial(self.set, name))
        self.on_show(lambda settings: box.setChecked(self.read(settings, name)))
        self.note(box)
        return box

    def number(
        self, title: str, name: str, most: float, *, least: float = 0, unit: str = "", step: float = 1, zero: str = ""
    ) -> QDoubleSpinBox:
        """Add a number, which is whole unless `step` is a fraction. `zero` is shown in place of the least value.

        With the unit "%", the setting is a share from 0 to 1.
        """
        box = QDoubleSpinBox(singleStep=step, decimals=0 if step >= 1 else 2)
        box.setRange(least, most)
        box.setSuffix(f" {unit}" if unit else "")
        box.setSpecialValueText(zero)
        scale = 100 if unit == "%" else 1
        whole = step >= 1 and unit != "%"

        def store(shown: float) -> None:
            self.set(name, int(shown) if whole else shown / scale)

        box.valueChanged.connect(store)
        self.on_show(lambda settings: box.setValue((self.read(settings, name) or 0) * scale))
        self._add_number(title, box)
        return box

    def whole_number(
        self,
        title: str,
        least: int,
        most: int,
        read: Callable[[ListeningSettings], int],
        write: Callable[[int], object],
    ) -> None:
        """Add a number that `read` fills in and `write` stores."""
        box = QSpinBox(minimum=least, maximum=most)
        box.valueChanged.connect(lambda value: self.apply(partial(write, value)))
        self.on_show(lambda settings: box.setValue(read(settings)))
        self._add_number(title, box)

    def _add_number(self, title: str, box: QSpinBox | QDoubleSpinBox) -> None:
        box.setKeyboardTracking(False)
        box.setFixedWidth(box.fontMetrics().averageCharWidth() * 22)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.add(title, box, None)

    def choice(
        self,
        title: str,
        options: Mapping[str, str] | Callable[[ListeningSettings], Mapping[str, str]],
        read: Callable[[ListeningSettings], str],
        write: Callable[[str], object],
    ) -> QComboBox:
        """Add a drop-down list that `read` fills in and `write` stores. `options` gives the caption of each value."""
        box = QComboBox()

        def show(settings: ListeningSettings) -> None:
            box.clear()
            for value, caption in (options(settings) if callable(options) else options).items():
                box.addItem(caption, str(value))
            box.setCurrentIndex(box.findData(str(read(settings))))

        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.activated.connect(lambda index: self.apply(partial(write, box.itemData(index))))
        self.on_show(show)
        self.add(title, box)
        return box

    def line(self, title: str, read: Callable[[ListeningSettings], str], write: Callable[[str], object]) -> QLineEdit:
        """Add a line of text that `read` fills in and `write` stores."""
        box = self.line_field(read, write)
        self.add(title, box)
        return box

    def line_field(self, read: Callable[[ListeningSettings], str], write: Callable[[str], object]) -> QLineEdit:
        """As `line`, for the caller to place."""
        box = QLineEdit()

        def finish() -> None:
            if box.text() != read(self.settings):
                self.apply(partial(write, box.text().strip()))

        def show(settings: ListeningSettings) -> None:
            if box.text() != read(settings):
                box.setText(read(settings))
                box.setCursorPosition(0)

        box.editingFinished.connect(finish)
        self.on_show(show)
        return box

    def text(self, title: str, name: str) -> QLineEdit:
        """Add a line of text for one setting."""
        return self.line(title, partial(self.read, name=name), partial(self.write, name))

    def paragraph(self, title: str, name: str, lines: int) -> None:
        """Add a box of text, which is saved after a pause in typing."""
        box = QPlainTextEdit(tabChangesFocus=True)
        box.setFixedHeight(box.fontMetrics().lineSpacing() * lines + 20)

        def typed() -> None:
            if not self._showing:
                self._typed[name] = box.toPlainText()
                self._pause.start()

        def show(settings: ListeningSettings) -> None:
            if name not in self._typed and box.toPlainText() != self.read(settings, name):
                box.setPlainText(self.read(settings, name))

        box.textChanged.connect(typed)
        self.on_show(show)
        self.add(title, box)

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.flush()
        # Scrolling the page past a field must not change the study.
        if event.type() == QEvent.Type.Wheel and not watched.hasFocus():
            event.ignore()
            return True
        return False

"""Above the canvas, as in Praat: the text of the picked interval or point, and a chart of IPA symbols."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QPushButton, QToolButton, QWidget, QWidgetAction

from lingual_al.gui.annotation.editor.action_ids import EditorAction
from lingual_al.gui.annotation.editor.canvas import Canvas
from lingual_al.gui.widgets import label, row
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import Key, RowKind, TierBox
from lingual_al.workflows.annotation.editor.text import entries, ipa

_STORE_AFTER_MS = 1500  # of no typing
_SYMBOL_PIXELS = 28
# The canvas's own keys, which go on working while the field has the keyboard.
_CANVAS_KEYS = {
    Qt.Key.Key_Tab: EditorAction.PLAY_OR_STOP,
    Qt.Key.Key_Backtab: EditorAction.PLAY_WINDOW,
    Qt.Key.Key_Return: EditorAction.ADD_BOUNDARY,
    Qt.Key.Key_Enter: EditorAction.ADD_BOUNDARY,
    Qt.Key.Key_PageUp: EditorAction.PAGE_BACK,
    Qt.Key.Key_PageDown: EditorAction.PAGE_FORWARD,
}
# A text field would take these for itself.
_WINDOW_KEYS = (
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Ctrl+Y",
    "Ctrl+A",
    "Ctrl+B",
    "Ctrl+K",
    "Alt+Backspace",
    "Alt+Left",
    "Alt+Right",
)


class _EntryField(QLineEdit):
    action_wanted = Signal(object)  # an EditorAction
    escaped = Signal()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return super().event(event)
        key = Qt.Key(event.key())
        if event.type() == QEvent.Type.ShortcutOverride:
            held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier  # a Mac counts the arrows to the keypad
            if QKeySequence(held.value | event.key()).toString() in _WINDOW_KEYS:
                return False
            if key == Qt.Key.Key_Escape or event.matches(QKeySequence.StandardKey.Cut):  # which may be Shift+Del
                event.accept()
                return True
        elif event.type() == QEvent.Type.KeyPress:
            if key == Qt.Key.Key_Escape:
                self.escaped.emit()
                return True
            if key in _CANVAS_KEYS:
                self.action_wanted.emit(_CANVAS_KEYS[key])
                return True
        return super().event(event)


class TextBar(QWidget):
    """While an entry is picked, the field takes the canvas's keyboard, so that letters are text and never commands."""

    edit_wanted = Signal(object)  # a function of the editor

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._shown: tuple[Key, TierBox] | None = None
        self.field = _EntryField()
        self.field.setAccessibleName("Text of the interval or point")
        self.field.textEdited.connect(self._edited)
        self.field.editingFinished.connect(self.store)
        self.chart = QPushButton("IPA")
        self.chart.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chart.setMenu(QMenu(self.chart))
        self.chart.menu().aboutToShow.connect(self._fill_chart)
        self._pause = QTimer(self, singleShot=True, interval=_STORE_AFTER_MS)
        self._pause.timeout.connect(self.store)
        layout = row((self.field, 1), self.chart)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._show(None)
        self.hide()
        canvas.pressed.connect(self.store)

    def show_editor(self, editor: Editor | None) -> None:
        self.setVisible(editor is not None and bool(editor.text_rows))
        picked = None
        if editor and editor.picked and editor.active.kind == RowKind.TEXT:
            picked = editor.active, editor.picked
        if picked != self._shown:
            self._show(picked)

    def store(self) -> None:
        """Store the text, if it has been typed in since it was shown."""
        self._pause.stop()
        if self.field.isModified() and self._shown:
            self.field.setModified(False)
            key, box = self._shown
            self.edit_wanted.emit(partial(entries.set_text, key=key, box=box, text=self.field.text()))

    def _show(self, picked: tuple[Key, TierBox] | None) -> None:
        had_keyboard = self._canvas.hasFocus()
        self._shown = picked
        text = picked[1].text if picked else ""
        if text != " ".join(self.field.text().split()):  # what was just stored keeps its cursor and its last space
            self.field.setText(text)
        self.field.setModified(False)
        self._canvas.setFocusProxy(self.field if picked else None)  # type: ignore[arg-type]
        if picked:
            self.setEnabled(True)
        if had_keyboard:
            self._canvas.setFocus()
        self.setEnabled(picked is not None)
        self.field.setPlaceholderText(
            "Type here. Esc gives the letters back to marking."
            if picked
            else "Click an interval to type in it. Enter adds a boundary at the cursor in the tier last clicked."
        )

    def _edited(self, text: str) -> None:
        """Turn a trigraph into its symbol as soon as it is whole."""
        cursor = len(text.encode("utf-16-le")[: 2 * self.field.cursorPosition()].decode("utf-16-le"))
        before = ipa.with_symbols(text[:cursor])
        if before != text[:cursor]:
            position = self.field.cursorPosition() - (cursor - len(before))
            self.field.setText(before + text[cursor:])
            self.field.setCursorPosition(position)
        self.field.setModified(True)
        self._pause.start()

    def _fill_chart(self) -> None:
        menu = self.chart.menu()
        if menu.isEmpty():
            item = QWidgetAction(menu)
            item.setDefaultWidget(_chart(self._insert))
            menu.addAction(item)

    def _insert(self, symbol: str) -> None:
        self.chart.menu().close()
        self.field.insert(symbol)
        self.field.setFocus()


def _chart(insert: Callable[[str], None]) -> QWidget:
    chart = QWidget()
    grid = QGridLayout(chart)
    grid.setSpacing(2)
    for line, (group, symbols) in enumerate(ipa.CHART.items()):
        grid.addWidget(label(group, "hint", wrap=False), line, 0)
        for place, (trigraph, symbol) in enumerate(symbols.items(), start=1):
            key = QToolButton(autoRaise=True)
            key.setText(ipa.alone(symbol))
            key.setToolTip(f"\\{trigraph}")
            key.setFixedSize(_SYMBOL_PIXELS, _SYMBOL_PIXELS)
            key.setStyleSheet("padding: 0; font-size: 16px")
            key.clicked.connect(partial(insert, symbol))
            grid.addWidget(key, line, place)
    return chart

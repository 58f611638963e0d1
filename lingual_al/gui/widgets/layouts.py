"""Rows, columns and the frames around them."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*parts: Part) -> QHBoxLayout:
    """Parts side by side. None is empty room that grows, and (part, n) takes n shares of the spare room."""
    layout = QHBoxLayout()
    _fill(layout, parts)
    return layout


def column(*parts: Part) -> QVBoxLayout:
    """Parts from top to bottom, given as for `row`."""
    layout = QVBoxLayout()
    _fill(layout, parts)
    return layout


def _fill(layout: QBoxLayout, parts: Sequence[Part]) -> None:
    for part in parts:
        stretch = 0
        if isinstance(part, tuple):
            part, stretch = part
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)


def holder(layout: QLayout, *, card: bool = False) -> QFrame:
    """A widget around a layout; a card has a border and paper behind it."""
    frame = QFrame()
    frame.setProperty("role", "card" if card else "")
    frame.setLayout(layout)
    return frame


def scrolled(widget: QWidget) -> QScrollArea:
    """The widget, with scroll bars whenever it does not fit."""
    area = QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    return area


class BuiltWhenShown(QWidget):
    """A place for a widget, such as a tab's, that need not keep its page waiting."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._layout.count():
            widget = self._build()
            self._layout.addWidget(widget)
            widget.show()  # at once, or the place would first be painted empty

"""A line to place an answer on."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from lingual_al.gui.widgets.theme import colours

_KEY_STEP = 0.02  # of the line's length


class SliderTrack(QWidget):
    """It has no handle until it is clicked, and no mark but its ends, so that nothing draws answers to one place."""

    moved = Signal()

    def __init__(self, radius: int) -> None:
        super().__init__()
        self.place: float | None = None  # from 0 at the left end to 1 at the right
        self.marked: tuple[float, float] | None = None  # the stretch of right answers
        self.locked = True
        self._radius = radius  # of the handle
        self.setMinimumHeight(radius * 4)

    def move_to(self, place: float) -> None:
        if not self.locked:
            self.place = round(min(max(place, 0.0), 1.0), 3)
            self.update()
            self.moved.emit()

    def step(self, direction: int) -> None:
        """The first press of either arrow key brings the handle to the middle."""
        self.move_to(0.5 if self.place is None else self.place + direction * _KEY_STEP)

    def point_at(self, place: float) -> QPointF:
        margin = self._radius + 2
        return QPointF(margin + place * (self.width() - 2 * margin), self.height() / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            left, right = self.point_at(0).x(), self.point_at(1).x()
            self.move_to((event.position().x() - left) / (right - left))

    def paintEvent(self, _: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            pen = QPen(QColor(theme.line if self.locked else theme.muted), 4)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            painter.drawLine(self.point_at(0), self.point_at(1))
            upright = QPointF(0, self._radius)
            for end in (self.point_at(0), self.point_at(1)):
                painter.drawLine(end - upright, end + upright)
            if self.marked:
                painter.setPen(QPen(QColor(theme.accent), self._radius * 0.8))
                painter.drawLine(self.point_at(self.marked[0]), self.point_at(self.marked[1]))
            if self.place is not None:
                painter.setPen(QPen(QColor(theme.paper), 2))
                painter.setBrush(QColor(theme.muted if self.locked else theme.accent))
                painter.drawEllipse(self.point_at(self.place), self._radius, self._radius)

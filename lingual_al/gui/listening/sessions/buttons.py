"""The participant's buttons, which show a text or a picture above their key."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QImageReader,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
)
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from lingual_al.errors import UserError
from lingual_al.gui.widgets import column, label
from lingual_al.gui.widgets.texts import LabelRole
from lingual_al.gui.widgets.theme import colours
from lingual_al.project.settings.listening import Texts

_ARROWS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓"}
_PICTURE_PIXELS = QSize(900, 900)  # enough for the largest button on a dense screen
_SMALLEST_POINTS = 8


def key_hint(key: str, texts: Texts) -> str:
    name = key.title()
    return texts.space_key if name == "Space" else _ARROWS.get(name, name)


def centred_label(text: str, points: int, role: LabelRole = "") -> QLabel:
    widget = label(text, role)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    set_points(widget, points)
    return widget


def set_points(widget: QLabel, points: int) -> None:
    widget.setStyleSheet(f"font-size: {points}pt")


def read_picture(path: Path) -> QImage:
    """Upright, and at a size that is quick to draw."""
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    reader.setScaledSize(reader.size().scaled(_PICTURE_PIXELS, Qt.AspectRatioMode.KeepAspectRatio))
    picture = reader.read()
    if picture.isNull():
        raise UserError(f"{path}: this picture cannot be shown ({reader.errorString()}). Put it back, then continue.")
    return picture


def on_white(picture: QImage, room: QSize, density: float) -> QPixmap:
    """As large as fits the room. A black drawing must show in the dark theme too."""
    scaled = picture.scaled(
        room * density, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    pixmap = QPixmap(scaled.size())
    pixmap.fill(Qt.GlobalColor.white)
    with QPainter(pixmap) as painter:
        painter.drawImage(0, 0, scaled)
    pixmap.setDevicePixelRatio(density)
    return pixmap


class Button(QPushButton):
    """Acts as it goes down, which is the moment of the response, and wraps a long text."""

    def __init__(self, text: str, hint: str, act: Callable[[], None], points: int) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: act())
        self.caption = centred_label(text, points)
        self.hint = centred_label(hint, max(9, min(14, points * 3 // 4)), "hint")
        self._layout = column((self.caption, 1), self.hint)
        self._layout.setSpacing(0)
        self._layout.setContentsMargins(points // 2, points // 4, points // 2, points // 4)
        self.setLayout(self._layout)
        self.hint.setVisible(bool(hint))

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.click()


class AnswerButton(Button):
    """Keeps its place and size whatever it shows."""

    def __init__(self, hint: str, act: Callable[[], None], points: int) -> None:
        super().__init__("", hint, act, points)
        self.picture: QImage | None = None
        self.marked = False  # as the right answer
        self._most_points = points
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_face(self, text: str, picture: QImage | None = None) -> None:
        """With a picture, the text is only for screen readers."""
        self.setAccessibleName(text)
        self.caption.setText(text if picture is None else "")
        self.picture = picture
        self.update()

    def fitting_points(self) -> int:
        """The largest size of type at which the whole text fits."""
        self._layout.activate()
        room = QRect(0, 0, self.caption.width() - 4, self.caption.height())
        font = QFont(self.caption.font())
        for points in range(self._most_points, _SMALLEST_POINTS, -1):
            font.setPointSize(points)
            needed = QFontMetrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap, self.caption.text())
            if needed.width() <= room.width() and needed.height() <= room.height():
                return points
        return _SMALLEST_POINTS

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.picture is not None:
                # The caption would grey it out while the sound plays.
                pixmap = on_white(self.picture, self.caption.size(), self.devicePixelRatioF())
                self.style().drawItemPixmap(painter, self.caption.geometry(), Qt.AlignmentFlag.AlignCenter, pixmap)
            if self.marked:
                painter.setPen(QPen(QColor(colours().accent), 6))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(3, 3, -3, -3), 4, 4)

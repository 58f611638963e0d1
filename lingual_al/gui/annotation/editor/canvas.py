"""The waveform, spectrogram, contours and tiers on one time axis, and what the mouse does there."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from lingual_al.gui.annotation.editor.dragging import (
    GRAB,
    STILL,
    MouseDrag,
    extend_selection,
    hold_edge,
    start_selection,
)
from lingual_al.gui.annotation.editor.paint.lanes import LEFT, Lanes, blank_picture, tint
from lingual_al.gui.annotation.editor.paint.scene import SpectrogramLayer, paint_recording, paint_selection
from lingual_al.gui.widgets.theme import colours
from lingual_al.workflows.annotation.editor import edits
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOption
from lingual_al.workflows.annotation.editor.pictures import Spectrogram
from lingual_al.workflows.annotation.editor.rows import Key
from lingual_al.workflows.annotation.editor.text import keys as text_keys

_SNAP_PIXELS = 8
_SNAP_AT_MOST_S = 0.15
_NOTCH = 120  # of a mouse wheel


class Canvas(QWidget):
    changed = Signal()  # the window or the selection
    edit_wanted = Signal(object)  # a function of the editor
    play_wanted = Signal()
    hovered = Signal()
    pressed = Signal()  # before a click changes anything

    def __init__(self) -> None:
        super().__init__()
        self.editor: Editor | None = None
        self.playhead: float | None = None
        self._mouse_x: float | None = None
        self.spectrogram: Spectrogram | None = None
        self._spectrogram_layer: SpectrogramLayer | None = None
        self._picture: QPixmap | None = None  # everything but the selection and the lines that move over it
        self._first_tier = 0
        self._lanes: Lanes | None = None  # kept until the next redraw
        self._active: Key | None = None
        self._drag: MouseDrag | None = None
        self.setAccessibleName("Waveform, spectrogram, contours and tiers")
        self.setAccessibleDescription("Tab plays, N goes to the next stretch, F6 leaves, Shift+F1 lists the keys.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(420, 260)

    @property
    def lanes(self) -> Lanes:
        assert self.editor
        if self._lanes is None or (self._lanes.start, self._lanes.end) != self.editor.timeline.window:
            self._lanes = Lanes(self.editor, self.size(), self._first_tier)
        return self._lanes

    @property
    def pointer(self) -> float | None:
        """The time under the mouse, which changes when the view moves too."""
        return self.lanes.time_in_view(self._mouse_x) if self.editor else None

    def show_editor(self, editor: Editor | None) -> None:
        self.editor = editor
        self._drag = None
        self._first_tier = 0
        self.show_spectrogram(None)

    def show_spectrogram(self, picture: Spectrogram | None) -> None:
        self.spectrogram = picture
        self._spectrogram_layer = SpectrogramLayer(picture) if picture else None
        self.redraw()

    def redraw(self) -> None:
        """Draw everything anew. A row that has just become the active one is scrolled into view."""
        self._lanes = None
        if self.editor and self.editor.active != self._active:
            self._active = self.editor.active
            lanes = self.lanes
            place = list(lanes.names).index(self._active)
            self._first_tier = min(max(lanes.above, place - lanes.room + 1), place)
            self._lanes = None
        self._picture = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            if not self.editor:
                painter.fillRect(self.rect(), tint(theme.paper))
                return
            lanes = self.lanes
            if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
                self._picture = self._paint_picture(self.editor, lanes)
            painter.drawPixmap(0, 0, self._picture)
            painter.setPen(tint(theme.accent if self.hasFocus() else theme.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            paint_selection(painter, self.editor, lanes, lanes.time_in_view(self._mouse_x), self.playhead, theme)

    def _paint_picture(self, editor: Editor, lanes: Lanes) -> QPixmap:
        theme = colours()
        picture = blank_picture(self, self.size(), tint(theme.paper))
        font = self.font()
        font.setPointSizeF(0.92 * font.pointSizeF())
        with QPainter(picture) as painter:
            painter.setFont(font)
            paint_recording(painter, editor, lanes, self._spectrogram_layer, theme)
        return picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        editor = self.editor
        if not editor or event.button() != Qt.MouseButton.LeftButton:
            return
        self.pressed.emit()
        lanes = self.lanes
        place = event.position()
        key = lanes.tier_at(place.y())
        if key and key != editor.active:
            editor.activate(key)
        time = self._time(event)  # the active row decides whether it snaps
        if not lanes.all.left() - GRAB <= place.x() <= lanes.all.right() + GRAB:
            self._drag = None
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._drag = extend_selection(editor, lanes, place, time)
        else:
            self._drag = hold_edge(editor, lanes, place) or start_selection(editor, lanes, place, time)
        self.changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        editor = self.editor
        if not editor:
            return
        lanes = self.lanes
        x = event.position().x()
        drag = self._drag
        self._mouse_x = x
        if drag and (drag.moved or abs(x - drag.pressed_x) > STILL):
            drag.moved = True
            time = self._time(event)
            editor.select(time if drag.boundary else drag.fixed, time)
            if self.pointer is None:  # dragging past the edge scrolls
                editor.timeline.scroll(0.02 if x > LEFT else -0.02)
            self.changed.emit()
        elif not drag:
            on_edge = hold_edge(editor, lanes, event.position())
            self.setCursor(Qt.CursorShape.SplitHCursor if on_edge else Qt.CursorShape.ArrowCursor)
        self.hovered.emit()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        editor = self.editor
        drag = self._drag
        if not editor or not drag or event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag = None
        if drag.boundary:
            key, box = drag.boundary
            to = self._time(event) if drag.moved else drag.fixed
            self.edit_wanted.emit(partial(text_keys.move_boundary, key=key, box=box, time=drag.fixed, to=to))
        elif drag.moved and drag.span:
            start, end = editor.timeline.selection
            self.edit_wanted.emit(partial(edits.move, span=drag.span, start=start, end=end))
        elif not drag.moved and drag.clicked:
            editor.pick(*drag.clicked)
        elif not drag.moved:
            time = self._time(event)
            editor.select(time, time)
        self.changed.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.editor and self.editor.picked and event.button() == Qt.MouseButton.LeftButton:
            self.play_wanted.emit()
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        editor = self.editor
        if not editor:
            return
        lanes = self.lanes
        turn = event.angleDelta()
        place = event.position()
        tiers_overflow = lanes.above > 0 or lanes.below > 0
        notches = max(turn.x(), turn.y(), key=abs) / _NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            editor.timeline.zoom(0.75**notches, editor.timeline.clamp(lanes.time(place.x())))
        elif tiers_overflow and lanes.tier_at(place.y()) and abs(turn.y()) > abs(turn.x()):
            self._first_tier = lanes.above + (1 if notches < 0 else -1)
        else:
            editor.timeline.scroll(-0.1 * notches)
        self._mouse_x = place.x()
        self.changed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse_x = None
        self.hovered.emit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lanes = None
        self.changed.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.show_spectrogram(self.spectrogram)

    def _time(self, event: QMouseEvent) -> float:
        """The time at the mouse, snapped to a pause if that is on; Ctrl does the opposite."""
        assert self.editor
        lanes = self.lanes
        time = min(max(lanes.time(event.position().x()), lanes.start), lanes.end)
        snaps = self.editor.options.is_on(EditorOption.SNAP)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            snaps = not snaps
        if snaps:
            return self.editor.snapped(time, min(_SNAP_PIXELS / lanes.scale, _SNAP_AT_MOST_S))
        return time

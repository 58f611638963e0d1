"""The plots of one page of a chart, all of one size and on the same scales."""

import time
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainterPath, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsSimpleTextItem

from lingual_al.figures import layout
from lingual_al.figures.chart import Chart, Panel, Points
from lingual_al.gui.shell.tasks import Tasks
from lingual_al.gui.widgets import theme
from lingual_al.gui.widgets.charts.layers import layer_items

_TURN = 0.008  # seconds of drawing, after which input and painting get in
# In pixels:
_WIDEST_CATEGORY = 360  # a longer name on the y axis is shortened
_GAP = 10  # between plots
_TICK_ROOM = 9  # between a plot and its ticks' names
_LOWEST_PLOT = 45
_REACH = 9  # of a click, from a dot's centre


class _Plot:
    """One panel's items. Plots are slow to make, so they are used again, and have axes only where these show."""

    def __init__(self, scene: Any) -> None:
        self.panel = Panel("", [])
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.title = QGraphicsSimpleTextItem()
        self.frame = QGraphicsPathItem()  # along the left and the bottom
        self.axes: dict[str, Any] = {}
        self._scene = scene
        for item in (self.box, self.title, self.frame):
            scene.addItem(item)

    def move_to(self, place: QRectF) -> None:
        self.box.setGeometry(place)
        place = place.adjusted(-1, 0, 0, 1)  # where the axes draw their own lines
        outline = QPainterPath(place.topLeft())
        outline.lineTo(place.bottomLeft())
        outline.lineTo(place.bottomRight())
        self.frame.setPath(outline)
        self.frame.setPen(QColor(theme.colours().line))

    def show_axis(self, side: str, ticks: Sequence[layout.Tick] | None, span: tuple[float, float]) -> None:
        """With no ticks, the axis is hidden."""
        if ticks is not None and side not in self.axes:
            self.axes[side] = pg.AxisItem(side)
            self.axes[side].setStyle(tickLength=3, hideOverlappingLabels=False, textFillLimits=[])
            self._scene.addItem(self.axes[side])
        axis = self.axes.get(side)
        if axis is None:
            return
        axis.setVisible(ticks is not None)
        axis.setPen(theme.colours().line)
        axis.setTextPen(theme.colours().ink)
        axis.setTicks([ticks or []])
        axis.setRange(*span)
        plot = self.box.geometry()
        if side == "left":
            axis.setWidth(plot.left())
            axis.setGeometry(QRectF(0, plot.top(), plot.left(), plot.height()))
        else:
            axis.setHeight(30)
            axis.setGeometry(QRectF(plot.left(), plot.bottom(), plot.width(), 30))

    def set_visible(self, visible: bool) -> None:
        for item in (self.box, self.title, self.frame, *self.axes.values()):
            item.setVisible(visible)

    def key_at(self, place: QPointF) -> str:
        """That of the nearest dot within reach, or else the panel's."""
        key, least = self.panel.key, float(_REACH)
        target = self.box.mapSceneToView(place)
        pixel_width, pixel_height = self.box.viewPixelSize()
        for layer in self.panel.layers:
            if isinstance(layer, Points) and layer.keys:
                across = (np.asarray(layer.x) - target.x()) / pixel_width
                up = (np.asarray(layer.y) - target.y()) / pixel_height
                distances = np.nan_to_num(np.hypot(across, up), nan=np.inf)
                if distances.min() < least:
                    key, least = layer.keys[distances.argmin()], distances.min()
        return key


class ChartCanvas(pg.GraphicsView):
    """Draws a few panels at each turn, so that even a page of many never stalls the window."""

    picked = Signal(str)  # the key of a dot or a panel that was clicked

    def __init__(self, tasks: Tasks) -> None:
        self.chart: Chart | None = None
        super().__init__(background=theme.colours().paper)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._tasks = tasks
        self._plots: list[_Plot] = []
        self._next = 0  # the first panel that is still to be drawn
        self._x_title = self.scene().addSimpleText("")
        self._y_title = self.scene().addSimpleText("")
        self._y_title.setRotation(-90)

    @property
    def plots(self) -> list[_Plot]:
        """Those in use."""
        return self._plots[: len(self.chart.plots)] if self.chart else []

    def show_page(self, chart: Chart | None) -> None:
        earlier = self.chart
        self.chart = layout.with_limits(chart) if chart else None
        self.setBackground(theme.colours().paper)
        # A single plot is replaced at once. Many are not, and must not show two charts' panels together meanwhile.
        if not (chart and earlier and len(chart.plots) == len(earlier.plots) <= 4):
            for plot in self._plots:
                plot.set_visible(False)
        self._x_title.setText("")
        self._y_title.setText("")
        self._start()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event and self.chart:
            self._start()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls a tall chart

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        key = self._key_at(event.position())
        self.setToolTip(f"<p>{escape(key)}</p>" if key else "")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if key else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        key = self._key_at(event.position())
        if key and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(key)

    def _key_at(self, place: QPointF) -> str:
        for plot in self.plots[: self._next]:
            if plot.box.geometry().contains(place):
                return plot.key_at(place)
        return ""

    def _start(self) -> None:
        self._next = 0
        if self.chart:
            self._tasks.in_turn(self._draw_some)
        else:
            self.setMinimumHeight(0)

    def _draw_some(self) -> None:
        chart = self.chart
        if chart is None:
            return
        if self._next == 0:
            self._lay_out(chart)
        deadline = time.perf_counter() + _TURN
        while self._next < len(chart.plots) and time.perf_counter() < deadline:
            self._draw_panel(chart, self._next)
            self._next += 1
        if self._next < len(chart.plots):
            self._tasks.in_turn(self._draw_some)

    def _lay_out(self, chart: Chart) -> None:
        """Work out the first plot's place, the steps to its neighbours, and the ticks."""
        metrics = self.fontMetrics()
        measure, line = metrics.horizontalAdvance, metrics.height()
        rows, columns = layout.grid_of(chart)
        x_title = layout.wrapped(chart.x.label, self.width() - _GAP, measure)
        below = line + _TICK_ROOM + line * len(x_title)
        y_title = layout.wrapped(chart.y.label, self.height() - below - _GAP, measure)

        if chart.y.categories:
            widest = min(_WIDEST_CATEGORY, self.width() * 3 // 5)
            names = [metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, widest) for name in chart.y.categories]
            self._y_ticks: Sequence[layout.Tick] = list(enumerate(names))
        else:
            height = (self.height() - below) / rows - (line + _GAP if chart.panels else _GAP)
            self._y_ticks = layout.ticks_of(chart.y, height, lambda _: 1.2 * line)
        left = max((measure(name) for _, name in self._y_ticks), default=0) + _TICK_ROOM + line * len(y_title) + 4
        width = max((self.width() - left - _GAP / 2) / columns - _GAP, _GAP)
        self._x_ticks = layout.ticks_of(chart.x, width, lambda name: measure(name) + 8)

        self._titles = [layout.wrapped(panel.title, width, measure) for panel in chart.plots]
        above = line * max(map(len, self._titles)) + _GAP / 2
        if len(chart.plots) % columns:
            above += line  # a plot above an empty place has ticks of its own
        lowest = max(_LOWEST_PLOT, line * len(chart.y.categories))
        self.setMinimumHeight(int(rows * (above + lowest) + below))
        height = max((self.height() - below) / rows - above, lowest)
        self._first = QRectF(left, above, width, height)
        self._step = QPointF(width + _GAP, height + above)

        bottom = rows * self._step.y()
        x_size = self._set_text(self._x_title, x_title)
        room = self.width() - _GAP - x_size.width()
        self._x_title.setPos(min((left + room) / 2, room), bottom + line + _TICK_ROOM)
        y_size = self._set_text(self._y_title, y_title)
        self._y_title.setPos(0, min(max((above + bottom + y_size.width()) / 2, y_size.width()), self.height()))

    def _set_text(self, item: QGraphicsSimpleTextItem, lines: Sequence[str]) -> QRectF:
        measure = self.fontMetrics().horizontalAdvance
        widest = max(map(measure, lines), default=0)
        # This kind of item cannot centre its lines, so spaces do.
        item.setText("\n".join(" " * round((widest - measure(line)) / 2 / measure(" ")) + line for line in lines))
        item.setBrush(QColor(theme.colours().ink))
        return item.boundingRect()

    def _draw_panel(self, chart: Chart, index: int) -> None:
        if index == len(self._plots):
            self._plots.append(_Plot(self.scene()))
        plot, panel = self._plots[index], chart.plots[index]
        _, columns = layout.grid_of(chart)
        row, column = divmod(index, columns)
        place = self._first.translated(column * self._step.x(), row * self._step.y())
        x_span, y_span = layout.span_of(chart.x), layout.span_of(chart.y)

        plot.panel = panel
        plot.set_visible(True)
        for item in plot.box.childGroup.childItems():
            self.scene().removeItem(item)
        plot.move_to(place)
        plot.box.invertY(bool(chart.y.categories))
        plot.box.setRange(xRange=x_span, yRange=y_span, padding=0)
        size = self._set_text(plot.title, self._titles[index])
        plot.title.setPos(place.center().x() - size.width() / 2, place.top() - size.height())
        plot.show_axis("bottom", self._x_ticks if index + columns >= len(chart.plots) else None, x_span)
        upwards = (y_span[1], y_span[0]) if chart.y.categories else y_span
        plot.show_axis("left", self._y_ticks if column == 0 else None, upwards)

        view = plot.box.viewRect()
        for layer in panel.layers:
            items: list[QGraphicsItem] = layer_items(layer, view, self.devicePixelRatioF(), small=chart.small_panels)
            for item in items:
                item.setParentItem(plot.box.childGroup)

"""Drawing rows of boxes. When they are too many to tell apart, they are drawn by the pixel instead."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from lingual_al.gui.prosody.lanes import LEFT, RIGHT, TONES, Lanes, tint
from lingual_al.gui.theme import Colours
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import Row, Tone

_PIXELS_A_BOX = 12  # with less room than this, boxes are not drawn one by one
_CENTRE = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextSingleLine.value
_FROM_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextSingleLine.value
_OPACITY = {Tone.PLAIN: 0.12, Tone.UNJUDGED: 0.25, Tone.BACKGROUND: 0.3}


def tiers(painter: QPainter, lanes: Lanes, editor: Editor, colours: Colours) -> None:
    for key, lane in lanes.tiers.items():
        active = key == editor.active
        if active:
            painter.fillRect(QRectF(0, lane.top(), 3, lane.height()), tint(colours.accent))
        painter.setPen(tint(colours.ink if active else colours.muted))
        name = painter.fontMetrics().elidedText(lanes.names[key], Qt.TextElideMode.ElideMiddle, LEFT - 8)
        painter.drawText(QRectF(6, lane.top(), LEFT - 6, lane.height()), _FROM_LEFT, name)
        painter.setClipRect(lane)
        _boxes(painter, lanes, editor.row(key), lane.adjusted(0, 3, 0, -2), tint(colours.ink))
        painter.setClipping(False)
    first, *_, last = lanes.tiers.values()
    painter.setPen(tint(colours.muted))
    for lane, count, arrow in ((first, lanes.above, "▲"), (last, lanes.below, "▼")):
        if count:
            painter.drawText(QRectF(lane.right(), lane.top(), RIGHT, lane.height()), _CENTRE, f"{arrow}{count}")


def bands(painter: QPainter, lanes: Lanes, row: Row, lane: QRectF, tone: Tone, opacity: float) -> None:
    """Shade a lane behind the boxes of one tone."""
    seen = row.indices(lanes.start, lanes.end)
    strip(painter, row, seen[row.tones[seen] == tone], lane, (lanes.start, lanes.end), opacity)


def grades(painter: QPainter, lanes: Lanes, row: Row, colours: Colours) -> None:
    """Behind the contour of each judged stretch, a column as high as its grade."""
    lane, seen = lanes.contours.adjusted(0, 20, 0, 0), row.indices(lanes.start, lanes.end)
    colour = TONES[Tone.NUCLEUS]
    for share in np.unique(row.shares[seen]).tolist():
        part = lane.adjusted(0, (1 - share) * lane.height(), 0, 0)
        strip(painter, row, seen[row.shares[seen] == share], part, (lanes.start, lanes.end), 0.28)
    if len(seen) * _PIXELS_A_BOX * 4 > lanes.width:
        return
    painter.setPen(tint(colours.ink))
    for box in row.between(lanes.start, lanes.end):
        column = lanes.across(box.start, box.end, lane.adjusted(0, (1 - box.share) * (lane.height() - 2), 0, 0))
        painter.fillRect(QRectF(column.left(), column.top(), column.width(), 2), tint(colour))
        painter.drawText(QRectF(column.center().x() - 40, column.top() - 18, 80, 18), _CENTRE, box.text)


def strip(
    painter: QPainter, row: Row, seen: np.ndarray, lane: QRectF, window: tuple[float, float], opacity: float
) -> None:
    """The boxes with the indices `seen` as one line of pixels, stretched over the lane."""
    if not len(seen):
        return
    (start, end), width = window, round(lane.width())
    first, last = (
        np.clip((times[seen] - start) * (width / (end - start)), 0, width - 1).astype(np.intp)
        for times in (row.starts, row.ends)
    )
    tones, pixels = row.tones[seen].astype(np.intp), np.zeros(width, np.uint32)
    for tone in np.flatnonzero(np.bincount(tones)).tolist():
        own = tones == tone
        opened = np.bincount(first[own], minlength=width + 1) - np.bincount(last[own] + 1, minlength=width + 1)
        pixels[opened.cumsum()[:-1] > 0] = tint(TONES[Tone(tone)], opacity).rgba()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(lane, QImage(pixels.data, width, 1, QImage.Format.Format_ARGB32))


def _boxes(painter: QPainter, lanes: Lanes, row: Row, lane: QRectF, ink: QColor) -> None:
    seen = row.indices(lanes.start, lanes.end)
    if len(seen) * _PIXELS_A_BOX > lanes.width:
        strip(painter, row, seen, lane, (lanes.start, lanes.end), 0.6)
        return
    lefts, rights = (
        np.clip(lanes.x(times[seen]), LEFT - 9, lane.right() + 9).round().tolist() for times in (row.starts, row.ends)
    )
    top, height, texts = lane.top(), lane.height(), []
    for index, left, right, next_left in zip(seen.tolist(), lefts, rights, [*lefts[1:], lane.right()], strict=False):
        box = row.boxes[index]
        colour = TONES[box.tone]
        painter.setPen(tint(colour))
        if box.start == box.end:  # a point, whose label stands after it
            painter.drawLine(QLineF(left, top, left, top + height))
            right = min(next_left, left + 8 + painter.fontMetrics().horizontalAdvance(box.text))
        else:
            painter.setBrush(tint(colour, _OPACITY.get(box.tone, 0.45)))
            painter.drawRect(QRectF(left, top, right - left, height - 1))
        if box.text and right - left > 10:
            texts.append((QRectF(left + 2, top, right - left - 3, height), box.text))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(ink)
    elided = painter.fontMetrics().elidedText
    for place, text in texts:
        shown = elided(text, Qt.TextElideMode.ElideRight, int(place.width()))
        if shown != "…":
            painter.drawText(place, _CENTRE, shown)

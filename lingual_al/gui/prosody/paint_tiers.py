"""Drawing rows of boxes. When they are too many to tell apart, they are drawn by the pixel instead."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from lingual_al.gui.prosody.lanes import LEFT, RIGHT, TONES, Lanes, tint
from lingual_al.gui.theme import Colours
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import Cover, Row, Tone

_PIXELS_A_BOX = 12  # with less room than this, boxes are not drawn one by one
_CENTRE = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextSingleLine.value
_FROM_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextSingleLine.value
_GRADE_STEPS = (np.arange(12, 0, -1, dtype=np.float32)[:, None] - 0.5) / 12  # from the top of the lane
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
    if tone in row.by_tone:
        strip(painter, {tone: row.by_tone[tone]}, lane, lanes.edges, opacity)


def grades(painter: QPainter, lanes: Lanes, row: Row, colours: Colours) -> None:
    """Behind the contour of each judged stretch, a column as high as its grade."""
    lane, colour = lanes.contours.adjusted(0, 20, 0, 0), TONES[Tone.NUCLEUS]
    if len(row.indices(lanes.start, lanes.end)) * _PIXELS_A_BOX * 4 > lanes.width:
        grade = np.zeros(lanes.width, np.float32)
        for share, cover in row.by_share.items():
            grade[cover.touches(lanes.edges)] = share
        _stretch(painter, (grade > _GRADE_STEPS) * np.uint32(tint(colour, 0.28).rgba()), lane)
        return
    painter.setPen(tint(colours.ink))
    for box in row.between(lanes.start, lanes.end):
        column = lanes.across(box.start, box.end, lane.adjusted(0, (1 - box.share) * (lane.height() - 2), 0, 0))
        painter.fillRect(column, tint(colour, 0.28))
        painter.fillRect(QRectF(column.left(), column.top(), column.width(), 2), tint(colour))
        painter.drawText(QRectF(column.center().x() - 40, column.top() - 18, 80, 18), _CENTRE, box.text)


def strip(painter: QPainter, covers: dict[Tone, Cover], lane: QRectF, edges: np.ndarray, opacity: float) -> None:
    """Boxes as one line of pixels, stretched over the lane. `edges` are the times between the pixels."""
    pixels = np.zeros((1, len(edges) - 1), np.uint32)
    for tone, cover in covers.items():
        pixels[0, cover.touches(edges)] = tint(TONES[tone], opacity).rgba()
    _stretch(painter, pixels, lane)


def _stretch(painter: QPainter, pixels: np.ndarray, lane: QRectF) -> None:
    if pixels.any():
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
        painter.drawImage(lane, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def _boxes(painter: QPainter, lanes: Lanes, row: Row, lane: QRectF, ink: QColor) -> None:
    seen = row.indices(lanes.start, lanes.end)
    if len(seen) * _PIXELS_A_BOX > lanes.width:
        strip(painter, row.by_tone, lane, lanes.edges, 0.6)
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

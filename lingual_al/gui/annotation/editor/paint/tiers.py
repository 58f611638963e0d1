"""Drawing rows of boxes. When they are too many to tell apart, they are drawn by the pixel instead."""

from collections import defaultdict

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from lingual_al.gui.annotation.editor.paint import text
from lingual_al.gui.annotation.editor.paint.captions import LaneCaptions
from lingual_al.gui.annotation.editor.paint.lanes import LEFT, OVERHANG, RIGHT, TONES, Lanes, tint
from lingual_al.gui.widgets.theme import Colours
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import BoxCoverage, RowKind, TierRow, Tone
from lingual_al.workflows.annotation.editor.text.texts import TextRow
from lingual_al.workflows.annotation.editor.wording import box_caption

_PIXELS_A_BOX = 16  # with less room than this, boxes are not drawn one by one
_CENTRE = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextSingleLine.value
_FROM_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextSingleLine.value
_GRADE_STEPS = (np.arange(12, 0, -1, dtype=np.float32)[:, None] - 0.5) / 12  # from the top of the lane
_OPACITY = {Tone.PLAIN: 0.12, Tone.UNJUDGED: 0.25, Tone.BACKGROUND: 0.3, Tone.FLAGGED: 0.06}


def tiers(painter: QPainter, lanes: Lanes, editor: Editor, theme: Colours) -> None:
    """Each tier in view with its name, and how many more lie above and below."""
    for key, lane in lanes.tiers.items():
        _name(painter, lane, lanes.names[key], theme, active=key == editor.active)
        row = editor.row(key)
        if not row:
            continue
        inner = lane.adjusted(0, 3, 0, -2)
        seen = row.indices(lanes.start, lanes.end)
        if isinstance(row, TextRow):
            _stretch(painter, text.pixels(lanes, row, seen, theme), inner)
            painter.setPen(tint(theme.ink))
            text.labels(painter, lanes, row, seen, inner, theme, points=key in editor.annotations.texts.point_tiers)
        elif len(seen) * _PIXELS_A_BOX > lanes.width:
            strip(painter, row.by_tone, inner, lanes.edges, 0.6)
        elif len(seen):
            painter.setClipRect(lane)
            _boxes(painter, lanes, key.kind, row, seen, inner, tint(theme.ink))
            painter.setClipping(False)
    text.links(painter, lanes, editor, theme)
    shown = list(lanes.tiers.values())
    painter.setPen(tint(theme.muted))
    for lane, count, arrow in ((shown[0], lanes.above, "▲"), (shown[-1], lanes.below, "▼")):
        if count:
            painter.drawText(QRectF(lane.right(), lane.top(), RIGHT, lane.height()), _CENTRE, f"{arrow}{count}")


def _name(painter: QPainter, lane: QRectF, name: str, theme: Colours, *, active: bool) -> None:
    if active:
        painter.fillRect(QRectF(0, lane.top(), 3, lane.height()), tint(theme.accent))
    painter.setPen(tint(theme.ink if active else theme.muted))
    shortened = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, LEFT - 8)
    painter.drawText(QRectF(6, lane.top(), LEFT - 6, lane.height()), _FROM_LEFT, shortened)


def bands(painter: QPainter, lanes: Lanes, row: TierRow, lane: QRectF, tone: Tone, opacity: float) -> None:
    """Shade a lane behind the boxes of one tone, unless they would run together and hide it."""
    if tone in row.by_tone and len(row.indices(lanes.start, lanes.end)) * 4 < lanes.width:
        strip(painter, {tone: row.by_tone[tone]}, lane, lanes.edges, opacity)


def grades(painter: QPainter, lanes: Lanes, row: TierRow, theme: Colours) -> None:
    """Behind the contour of each judged stretch, a column as high as its grade."""
    lane = lanes.contours.adjusted(0, 20, 0, 0)
    colour = TONES[Tone.NUCLEUS]
    if len(row.indices(lanes.start, lanes.end)) * _PIXELS_A_BOX * 3 > lanes.width:
        grade = np.zeros(lanes.width, np.float32)
        for share, cover in row.by_share.items():
            grade[cover.touches(lanes.edges)] = share
        pixels = np.where(grade > _GRADE_STEPS, np.uint32(tint(colour, 0.28).rgba()), np.uint32(0))
        _stretch(painter, pixels, lane)
        return
    painter.setPen(tint(theme.ink))
    for box in row.between(lanes.start, lanes.end):
        column = lanes.across(box.start, box.end, lane.adjusted(0, (1 - box.share) * (lane.height() - 2), 0, 0))
        painter.fillRect(column, tint(colour, 0.28))
        painter.fillRect(QRectF(column.left(), column.top(), column.width(), 2), tint(colour))
        above = QRectF(column.center().x() - 40, column.top() - 18, 80, 18)
        painter.drawText(above, _CENTRE, box_caption(RowKind.GRADES, box))


def strip(painter: QPainter, covers: dict[Tone, BoxCoverage], lane: QRectF, edges: np.ndarray, opacity: float) -> None:
    """Boxes as one line of pixels, stretched over the lane. `edges` are the times between the pixels."""
    pixels = np.zeros((1, len(edges) - 1), np.uint32)
    for tone, cover in covers.items():
        pixels[0, cover.touches(edges)] = tint(TONES[tone], opacity).rgba()
    _stretch(painter, pixels, lane)


def _stretch(painter: QPainter, pixels: np.ndarray, lane: QRectF) -> None:
    if pixels.any():
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32)
        painter.drawImage(lane, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def _boxes(
    painter: QPainter, lanes: Lanes, kind: RowKind, row: TierRow, seen: np.ndarray, lane: QRectF, ink: QColor
) -> None:
    """The boxes with the indices `seen`, each with as much of its caption as fits."""
    lefts = _whole_pixels(lanes, row.starts[seen])
    rights = _whole_pixels(lanes, row.ends[seen])
    next_lefts = [*lefts[1:], lane.right()]
    top = lane.top()
    height = lane.height()
    outlines = defaultdict(list)  # by tone, since changing the pen for each box is slow
    texts = []
    for index, left, right, next_left in zip(seen.tolist(), lefts, rights, next_lefts, strict=True):
        box = row.boxes[index]
        outlines[box.tone].append(QRectF(left, top, max(right - left, 1), height - 1))
        room = int(min(right, next_left) - left - 3)  # where boxes overlap, their labels must not
        texts.append((box_caption(kind, box), left + 2, room))
    for tone, rectangles in outlines.items():
        painter.setPen(tint(TONES[tone]))
        painter.setBrush(tint(TONES[tone], _OPACITY.get(tone, 0.45)))
        painter.drawRects(rectangles)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(ink)
    captions = LaneCaptions(painter, lane)
    for caption, left, room in texts:
        captions.write(caption, left, room)


def _whole_pixels(lanes: Lanes, times: np.ndarray) -> list[float]:
    return lanes.x(times).clip(LEFT - OVERHANG, LEFT + lanes.width + OVERHANG).round().tolist()

"""Drawing text tiers and syllables, and the lines that link words. The cost follows the pixels, not the words."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter, QPen

from lingual_al.gui.annotation.editor.paint.captions import LaneCaptions
from lingual_al.gui.annotation.editor.paint.lanes import LEFT, TONES, Lanes, tint
from lingual_al.gui.widgets.theme import Colours
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import TierRow, Tone
from lingual_al.workflows.annotation.editor.text.texts import TextRow, text_key
from lingual_al.workflows.annotation.editor.wording import text_caption

_PIXELS_A_BOUNDARY = 4  # with less room than this, boundaries would run together
_PIXELS_A_LABEL = 8
_PIXELS_A_LINK = 12

_Placed = tuple[str, int, int]  # a caption, its left edge and its room


def pixels(lanes: Lanes, row: TextRow, seen: np.ndarray, theme: Colours) -> np.ndarray:
    """One line of pixels: a shade where there is text, and the boundaries while they can be told apart."""
    line = np.zeros((1, lanes.width), np.uint32)
    is_crowded = len(seen) * _PIXELS_A_BOUNDARY > lanes.width
    line[0, row.labelled.touches(lanes.edges)] = tint(TONES[Tone.PLAIN], 0.6 if is_crowded else 0.14).rgba()
    if Tone.FLAGGED in row.by_tone:
        line[0, row.by_tone[Tone.FLAGGED].touches(lanes.edges)] = tint(TONES[Tone.FLAGGED], 0.4).rgba()
    if not is_crowded:
        columns = (lanes.x(np.append(row.starts[seen], row.ends[seen])) - LEFT).round().astype(int)
        line[0, columns[(columns > 0) & (columns < lanes.width)]] = tint(theme.muted).rgba()
    return line


def labels(
    painter: QPainter, lanes: Lanes, row: TierRow, seen: np.ndarray, lane: QRectF, theme: Colours, *, points: bool
) -> None:
    """As much of each label as fits. A point's label stands after it, and a machine's word is in grey italics."""
    if len(seen) * _PIXELS_A_BOUNDARY > lanes.width:
        return
    lefts = lanes.x(row.starts[seen]).clip(lane.left(), lane.right())
    rights = np.append(lefts[1:], lane.right())  # where entries overlap, their labels must not
    if not points:
        rights = np.minimum(rights, lanes.x(row.ends[seen]))
    rooms = (rights - lefts - 3).astype(int)
    wide = rooms > _PIXELS_A_LABEL
    by_people: list[_Placed] = []
    by_machine: list[_Placed] = []
    for index, left, room in zip(seen[wide].tolist(), lefts[wide].tolist(), rooms[wide].tolist(), strict=True):
        box = row.boxes[index]
        placed = by_machine if box.span and box.span.origin == "machine" else by_people
        placed.append((text_caption(box), round(left) + 3, room))
    _write(painter, lane, by_people, centred=not points)
    if by_machine:
        painter.save()
        font = painter.font()
        font.setItalic(True)
        painter.setFont(font)
        painter.setPen(tint(theme.muted))  # Chinese and Arabic fonts may have no italics
        _write(painter, lane, by_machine, centred=True)
        painter.restore()


def _write(painter: QPainter, lane: QRectF, placed: list[_Placed], *, centred: bool) -> None:
    captions = LaneCaptions(painter, lane)
    for caption, left, room in placed:
        captions.write(caption, left, room, centred=centred)


def links(painter: QPainter, lanes: Lanes, editor: Editor, theme: Colours) -> None:
    """A line from the onset of each linked word in view to that of its rendering."""
    texts = editor.annotations.texts
    if not texts.lags:
        return
    longest = float(np.abs(texts.lag_row.shares).max())
    near = texts.lag_row.indices(lanes.start - longest, lanes.end + longest)
    if len(near) * _PIXELS_A_LINK > lanes.width:
        return
    lines = []
    for index in near.tolist():
        link = texts.lag_row.boxes[index].span
        assert link
        _, word, rendering = texts.lags[link.id]
        floor, booth = (lanes.tiers.get(text_key(entry.belongs_to)) for entry in (word, rendering))
        if floor and booth:
            # From one lane's margin to the other's, so that the line does not cross out the words.
            step = 4 if floor.top() < booth.top() else -4
            from_y = floor.center().y() + 2 * step
            lines.append(QLineF(lanes.x(word.start), from_y, lanes.x(rendering.start), booth.center().y() - 2 * step))
    painter.save()
    painter.setClipRect(lanes.all)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(tint(theme.accent), 1))
    painter.drawLines(lines)
    painter.restore()

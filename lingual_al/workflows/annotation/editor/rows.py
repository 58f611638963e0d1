"""The tiers under the contours: rows of boxes that can be searched by time."""

from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum, StrEnum, auto
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from lingual_al.project.marks import NUCLEUS, Span
from lingual_al.workflows.annotation.raters.judgements import judge

BY_TIME = attrgetter("start", "end")


class Tone(IntEnum):
    """What a box means. Where boxes share a pixel, the later tone shows."""

    PLAIN = 0
    UNJUDGED = 1
    BACKGROUND = 2
    LEFT_OUT = 3
    SUGGESTION = 4
    NUCLEUS = 5
    FLAGGED = 6


class TierBox(Struct, frozen=True, gc=False):
    """An interval in seconds, or a point when `start` equals `end`."""

    start: float
    end: float
    tone: Tone = Tone.PLAIN
    span: Span | None = None  # the stored span that it stands for
    text: str = ""  # the label of an entry of a text tier, on one line
    share: float = 0.0  # a stretch's grade, a suggestion's probability, or a lag in seconds
    votes: int = 0  # how many raters a grade rests on


class RowKind(StrEnum):
    PAUSES = auto()
    STRETCHES = auto()
    RISES = auto()
    MARKS = auto()
    GRADES = auto()
    SUGGESTIONS = auto()
    SPEAKERS = auto()
    REPAIRS = auto()
    LANDMARKS = auto()
    TEXT = auto()
    SYLLABLES = auto()
    LAGS = auto()


class Key(NamedTuple):
    """Which row: its kind, and the rater or text tier that it belongs to."""

    kind: RowKind
    owner: str = ""


PAUSES = Key(RowKind.PAUSES)
STRETCHES = Key(RowKind.STRETCHES)
RISES = Key(RowKind.RISES)
GRADES = Key(RowKind.GRADES)
SUGGESTIONS = Key(RowKind.SUGGESTIONS)
SPEAKERS = Key(RowKind.SPEAKERS)
REPAIRS = Key(RowKind.REPAIRS)
LANDMARKS = Key(RowKind.LANDMARKS)
SYLLABLES = Key(RowKind.SYLLABLES)
LAGS = Key(RowKind.LAGS)


class BoxCoverage:
    """Where some of a row's boxes lie. Asking costs as much as the pixels, however many the boxes are."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray) -> None:
        self._starts = starts
        self._reach = np.maximum.accumulate(np.append(-np.inf, ends))  # at n, the latest end among the first n boxes

    def touches(self, edges: np.ndarray) -> np.ndarray:
        """For each span between neighbouring times, whether a box lies in it."""
        return self._reach[self._starts.searchsorted(edges[1:])] >= edges[:-1]


class TierRow:
    """Boxes in order of their start. They may overlap."""

    def __init__(self, boxes: Iterable[TierBox] = ()) -> None:
        self.boxes = sorted(boxes, key=BY_TIME)
        self.starts = np.fromiter([box.start for box in self.boxes], float)
        self.ends = np.fromiter([box.end for box in self.boxes], float)
        self.tones = np.fromiter([box.tone for box in self.boxes], float)
        self.shares = np.fromiter([box.share for box in self.boxes], float)
        self._reach = np.maximum.accumulate(
            self.ends
        )  # the latest end so far, which is sorted even where boxes overlap

    def __len__(self) -> int:
        return len(self.boxes)

    @cached_property
    def flagged(self) -> int:
        return int((self.tones == Tone.FLAGGED).sum())

    @cached_property
    def by_tone(self) -> dict[Tone, BoxCoverage]:
        return {Tone(int(tone)): cover for tone, cover in self._covers(self.tones).items()}

    @cached_property
    def by_share(self) -> dict[float, BoxCoverage]:
        return self._covers(self.shares)

    def indices(self, start: float, end: float) -> np.ndarray:
        """The indices of the boxes that touch the span."""
        first = self._reach.searchsorted(start)
        last = self.starts.searchsorted(end, "right")
        return first + (self.ends[first:last] >= start).nonzero()[0]

    def between(self, start: float, end: float) -> list[TierBox]:
        return [self.boxes[index] for index in self.indices(start, end).tolist()]

    def at(self, time: float, reach: float = 0.0) -> TierBox | None:
        """The shortest box at that time, so that one lying within another can be had; else one within reach."""
        found = self.between(time, time) or self.between(time - reach, time + reach)
        return min(found, key=lambda box: box.end - box.start, default=None)

    def beside(self, box: TierBox | None, time: float, step: int) -> TierBox | None:
        """The box after (step 1) or before (step -1) `box`; without one, the first that way from `time`."""
        places = []  # several, if the row holds equal boxes
        if box:
            places = [index for index in self.indices(box.start, box.start) if self.boxes[index] == box]
        if step > 0:
            index = places[-1] + 1 if places else self._reach.searchsorted(time, "right")
        else:
            index = places[0] - 1 if places else self.starts.searchsorted(time) - 1
        return self.boxes[index] if 0 <= index < len(self) else None

    def nearest_edge(self, time: float, reach: float) -> float | None:
        """The start or end of a box that is nearest to `time`, if one lies within `reach` seconds."""
        edges = []
        for box in self.between(time - reach, time + reach):
            edges += [edge for edge in (box.start, box.end) if abs(edge - time) <= reach]
        return min(edges, key=lambda edge: abs(edge - time), default=None)

    def _covers(self, values: np.ndarray) -> dict[float, BoxCoverage]:
        covers = {}
        for value in np.unique(values).tolist():
            chosen = values == value
            covers[value] = BoxCoverage(self.starts[chosen], self.ends[chosen])
        return covers


def spans_of(boxes: Iterable[TierBox]) -> list[Span]:
    return [box.span for box in boxes if box.span]


def boxes_of(spans: list[Span], rater: str) -> dict[Key, list[TierBox]]:
    """Every row that a recording's spans make. The stretches show `rater`'s judgements and no one else's."""
    rows = defaultdict(list)
    sheet = judge(spans)
    for judgement in sheet.judgements:
        stretch = judgement.stretch
        rows[STRETCHES].append(
            TierBox(stretch.start, stretch.end, _verdict_tone(judgement.own_verdict(rater)), stretch)
        )
        for other, vote in judgement.all_votes.items():
            if other != rater and vote.kind == "judged":
                rows[Key(RowKind.MARKS, other)].append(TierBox(stretch.start, stretch.end, Tone.BACKGROUND))
        grade = judgement.grade
        if grade is not None:
            box = TierBox(stretch.start, stretch.end, Tone.NUCLEUS, share=grade, votes=len(judgement.votes))
            rows[GRADES].append(box)
    unmatched = {mark.id for mark in sheet.unmatched}
    for span in spans:
        tone = Tone.PLAIN
        match span.kind:
            case "mark":
                key = Key(RowKind.MARKS, span.rater)
                tone = Tone.FLAGGED if span.id in unmatched else _verdict_tone(span.label == NUCLEUS)
            case "left_out":
                key = SPEAKERS
                tone = Tone.LEFT_OUT
            case "speaker":
                key = SPEAKERS
            case "repair":
                key = REPAIRS
            case "landmark":
                key = LANDMARKS
            case _:
                continue
        rows[key].append(TierBox(span.start, span.end, tone, span))
    return rows


def _verdict_tone(is_nucleus: bool | None) -> Tone:
    if is_nucleus is None:
        return Tone.UNJUDGED
    return Tone.NUCLEUS if is_nucleus else Tone.BACKGROUND

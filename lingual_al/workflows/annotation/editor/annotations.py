"""One recording's spans and tiers, held in memory as rows and kept in step with the database."""

from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span
from lingual_al.project.rater_names import students
from lingual_al.project.tiers.text import read_tiers
from lingual_al.workflows.annotation.editor.rows import (
    BY_TIME,
    GRADES,
    LAGS,
    STRETCHES,
    Key,
    RowKind,
    TierBox,
    TierRow,
    Tone,
    boxes_of,
    spans_of,
)
from lingual_al.workflows.annotation.editor.text.texts import RecordingText, text_key
from lingual_al.workflows.annotation.raters.judgements import ENDS_EARLY_S, ENDS_LATE_S, Stretches, passage
from lingual_al.workflows.annotation.telltale import is_kept_from

_REACH = 2 * (ENDS_EARLY_S + ENDS_LATE_S)  # an edit can move a mark to a rival stretch, but acts no further off
_MOST_AT_ONCE = 2000  # spans whose rows can be made without stalling the window
_EMPTY = TierRow()


class Annotations:
    """One rater's view of a recording's spans and text tiers.

    Reading is slow for many marks, so make it in a task. An edit redoes only its surroundings.
    """

    def __init__(self, project: Project, recording: str, rater: str) -> None:
        self.project = project
        self.recording = recording
        self.rater = rater
        self._students = students(project)
        spans = marks.read(project, recording)
        self.spans = {span.id: span for span in spans}
        self.rows = {key: TierRow(boxes) for key, boxes in boxes_of(spans, rater).items()}
        self.behind = False  # an edit was too wide to show at once, so all must be read again
        tiers = read_tiers(project, recording)
        self.texts = RecordingText(project, recording, recordings.get(project, recording).duration, tiers)
        stretches = Stretches(spans_of(self.rows.get(STRETCHES, _EMPTY).boxes))
        self.tell_tale = {text_key(tier.id) for tier in tiers if is_kept_from(rater, tier, stretches)}

    def __getitem__(self, key: Key) -> TierRow:
        if key.kind == RowKind.TEXT:
            return self.texts.rows.get(key, _EMPTY)
        return self.texts.lag_row if key == LAGS else self.rows.get(key, _EMPTY)

    @property
    def own(self) -> Key:
        """The row of the rater's own marks."""
        return Key(RowKind.MARKS, self.rater)

    @property
    def others(self) -> list[Key]:
        """The rows that a blind rater must not see."""
        raters = sorted(key for key, row in self.rows.items() if key.kind == RowKind.MARKS and key != self.own and row)
        keys = raters + [key for key in self.texts.keys if key in self.tell_tale]
        if raters:
            keys.append(GRADES)
        return keys

    @property
    def progress(self) -> tuple[int, int]:
        """How many stretches the rater has judged, and how many there are."""
        stretches = self[STRETCHES]
        judged = stretches.tones != Tone.UNJUDGED
        return int(judged.sum()), len(stretches)

    def stretch_of(self, start: float, end: float) -> TierBox | None:
        """The stretch that a mark from `start` to `end` belongs to."""
        near = {box.span: box for box in self[STRETCHES].between(max(start, end - _REACH), end) if box.span}
        match = Stretches(near).match(start, end)
        return near[match] if match else None

    def marks_on(self, stretch: TierBox) -> list[TierBox]:
        """The rater's own marks that belong to a stretch."""
        near = self[self.own].between(stretch.start, stretch.end)
        return [box for box in near if self.stretch_of(box.start, box.end) == stretch]

    def of_kind(self, kind: str) -> list[Span]:
        return [span for span in self.spans.values() if span.kind == kind]

    def apply(self, change: Change) -> Change:
        """Store the change, then show it. Returns the change that undoes it."""
        undo = marks.apply(self.project, change)
        self.spans |= {span.id: span.edited(student=span.rater in self._students) for span in change.put}
        for span in change.remove:
            self.spans.pop(span.id, None)
        touched = [*change.put, *change.remove, *undo.put]
        if touched:
            start = min(span.start for span in touched)
            end = max(span.end for span in touched)
            self._redo_rows(*passage(spans_of(self[STRETCHES].boxes), start - _REACH, end + _REACH))
        return undo

    def _redo_rows(self, start: float, end: float) -> None:
        """Make anew the boxes that end between these times."""
        near = [span for span in self.spans.values() if span.end >= start - _REACH and span.start <= end + _REACH]
        if len(near) > _MOST_AT_ONCE:
            self.behind = True
            return
        fresh = boxes_of(near, self.rater)
        for key in {*self.rows, *fresh}:
            row = self[key]
            old = [box for box in row.between(start, end) if box.end <= end]
            new = [box for box in fresh.get(key, []) if start <= box.end <= end]
            if sorted(new, key=BY_TIME) != old:
                kept = [box for box in row.boxes if not start <= box.end <= end]
                self.rows[key] = TierRow(kept + new)

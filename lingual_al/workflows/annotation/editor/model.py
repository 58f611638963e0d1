"""What is in view and what is selected in one recording, for one rater."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lingual_al.project.marks import TEXT_KINDS, Span
from lingual_al.project.recordings import Recording
from lingual_al.prosody.pauses import TimeRange
from lingual_al.workflows.annotation.detector.detect import Suggestion
from lingual_al.workflows.annotation.editor import rows
from lingual_al.workflows.annotation.editor.annotations import Annotations
from lingual_al.workflows.annotation.editor.blindness import Blindness
from lingual_al.workflows.annotation.editor.options import EditorOption, EditorOptions
from lingual_al.workflows.annotation.editor.rows import Key, RowKind, TierBox, TierRow, Tone, spans_of
from lingual_al.workflows.annotation.editor.sound import EditorSound
from lingual_al.workflows.annotation.editor.text.syllable_row import SyllableRow
from lingual_al.workflows.annotation.editor.timeline import Timeline
from lingual_al.workflows.annotation.history import History
from lingual_al.workflows.annotation.recordings import library


class FrameValues(NamedTuple):
    f0: float  # in Hz; NaN where unvoiced
    intensity: float  # in dB


class Editor:
    """An open recording. `picked` is the box that the selection stands for, in the row `active`."""

    def __init__(self, recording: Recording, annotations: Annotations, options: EditorOptions) -> None:
        self.recording = recording
        self.annotations = annotations
        self.options = options
        self.timeline = Timeline(recording.duration)
        self.history = History()
        self.active: Key = rows.STRETCHES
        self.picked: TierBox | None = None
        self.sound: EditorSound | None = None  # with the repairs made
        self.stale = False  # an edit has changed what must be read or measured
        self.blindness = Blindness()
        self.linking: str | None = None  # the id of the word that waits for its rendering
        self._syllables = SyllableRow()
        self.hidden: list[Key] = []  # the rows that are kept from a blind rater
        self.contested: set[tuple[float, float]] = set()  # the detector's errors that the rater has opened
        self._measured: EditorSound | None = None  # without the repairs
        self._suggested: dict[TierBox, Suggestion] = {}
        self._suggestions = TierRow()
        self._uncovered: list[Key] = []
        self.adopt(recording, annotations)

    def adopt(self, recording: Recording, annotations: Annotations) -> None:
        """Take what has just been read from the project, keeping the place and the undo history."""
        if recording.duration != self.recording.duration:
            self.timeline = Timeline(recording.duration)
        self.recording = recording
        self.annotations = annotations
        self.stale = False
        self.blindness.adopt(seen for seen in annotations.of_kind("seen") if seen.rater == annotations.rater)
        self._uncovered = []
        self.uncover()
        self.redo_repairs()
        if self.picked and self.picked not in self.row(self.active).between(self.picked.start, self.picked.start):
            self.picked = None

    def show_sound(self, sound: EditorSound | None) -> None:
        self._measured = sound
        self.redo_repairs()

    def redo_repairs(self) -> None:
        if self._measured:
            self.sound = self._measured.repaired(spans_of(self.row(rows.REPAIRS).boxes))
        else:
            self.sound = None

    def uncover(self) -> None:
        """Show or hide the other raters, as the options say."""
        others = self.annotations.others
        if self.options.is_on(EditorOption.OTHERS):
            self._uncovered = others
            self.hidden = []
        else:
            self._uncovered = []
            self.hidden = others
        self.leave_hidden_row()

    def show_suggestions(self, found: Sequence[Suggestion]) -> None:
        """Show these suggestions in place of the earlier ones."""
        self._suggested = {}
        for suggestion in found:
            box = TierBox(suggestion.start, suggestion.end, Tone.SUGGESTION, share=suggestion.probability)
            self._suggested[box] = suggestion
        self._suggestions = TierRow(self._suggested)
        self.leave_hidden_row()

    def note_what_shows(self) -> None:
        """Call this whenever the window is put on screen. If it has others' verdicts in it, blindness ends there."""
        start, end = self.timeline.window
        if self.blindness.has_seen_all(start, end):
            return
        shown = []
        for row in (self._suggestions, *map(self.row, self._uncovered)):
            inside = row.indices(start, end)
            if len(inside):
                shown += [float(row.starts[inside[0]]), float(row.ends[inside].max())]
        if shown:
            self.blindness.note(min(start, *shown), max(end, *shown))

    def store_what_showed(self) -> None:
        self.blindness.store(self.annotations.project, self.recording.id, self.annotations.rater)

    def syllables_of(self, stretch: Span) -> Sequence[Span]:
        self.row(rows.SYLLABLES)  # brings the proposals up to date with the sound
        return self._syllables.of(stretch)

    def row(self, key: Key) -> TierRow:
        if key == rows.PAUSES:
            return self.sound.pauses if self.sound else TierRow()
        if key == rows.RISES:
            return self.sound.rises if self.sound else TierRow()
        if key == rows.SUGGESTIONS:
            return self._suggestions
        if key == rows.SYLLABLES:
            contours = self.sound.contours if self.sound else None
            window = TimeRange(*self.timeline.window)
            return self._syllables.around(window, contours, self.row(rows.STRETCHES), self.annotations.texts.syllables)
        return self.annotations[key]

    @property
    def channels(self) -> tuple[int, ...]:
        """The channels with a voice of their own, counted from 0: (0, 1) for floor and interpreter.

        It is empty for one voice, and until the sound is read. `recording.channel` is the one that is analysed.
        """
        return self.sound.voice_channels if self.sound else ()

    @property
    def grades(self) -> TierRow | None:
        """The grade of each judged stretch, or None while the rater is blind."""
        return self.row(rows.GRADES) if rows.GRADES in self._uncovered else None

    @property
    def shown_rows(self) -> list[Key]:
        """The rows in view, from the top."""
        keys = [rows.PAUSES, rows.STRETCHES, *self.mark_rows]
        keys += [key for key in (rows.RISES, rows.SUGGESTIONS, rows.SPEAKERS, rows.REPAIRS) if self.row(key)]
        if self.row(rows.LANDMARKS) or self.options.is_on(EditorOption.LANDMARKS):
            keys.append(rows.LANDMARKS)
        if self.options.is_on(EditorOption.SYLLABLES):
            keys.append(rows.SYLLABLES)
        keys += self.text_rows
        if self.row(rows.LAGS):
            keys.append(rows.LAGS)
        return keys

    @property
    def text_rows(self) -> list[Key]:
        annotations = self.annotations
        return [key for key in annotations.texts.keys if key not in annotations.tell_tale or key in self._uncovered]

    @property
    def mark_rows(self) -> list[Key]:
        return [self.annotations.own, *(key for key in self._uncovered if key.kind == RowKind.MARKS)]

    @property
    def mark(self) -> Span | None:
        """The rater's own mark, if one is picked."""
        return self.picked.span if self.picked and self.active == self.annotations.own else None

    @property
    def suggestion(self) -> Suggestion | None:
        """The suggestion at the selection."""
        box = self._suggestions.at(self.timeline.selection_middle)
        return self._suggested[box] if box else None

    @property
    def flagged(self) -> int:
        """How many of the marks in view match no stretch."""
        return sum(self.row(key).flagged for key in self.mark_rows)

    @property
    def flagged_text(self) -> int:
        """How many entries of the text tiers in view a merge has left to be settled."""
        return sum(self.annotations.texts.rows[key].flagged for key in self.text_rows)

    def editable(self, box: TierBox) -> Span | None:
        """The box's span, unless it has none, is another rater's, or is text, which has edits of its own."""
        span = box.span
        if span and span.kind in TEXT_KINDS:
            return None
        if span and span.kind == "mark" and span.rater != self.annotations.rater:
            return None
        return span

    def select(self, one: float, other: float) -> None:
        """Select between two times, in either order. No box is picked."""
        self.timeline.select(one, other)
        self.picked = None

    def show_span(self, start: float, end: float) -> None:
        """Select a span and bring it into view."""
        self.select(start, end)
        self.timeline.bring_into_view(*self.timeline.selection)

    def put_cursor(self, time: float) -> None:
        self.show_span(time, time)

    def activate(self, key: Key) -> None:
        """Make a row the active one, with nothing picked in it."""
        self.active = key
        self.picked = None

    def pick(self, key: Key, box: TierBox) -> None:
        self.timeline.select(box.start, box.end)
        self.active = key
        self.picked = box

    def pick_span(self, span: Span) -> None:
        """Pick the box that now stands for a span."""
        self.select(span.start, span.end)
        for key in self.shown_rows:
            for box in self.row(key).between(span.start, span.start):
                if box.span and box.span.id == span.id:
                    self.pick(key, box)

    def leave_hidden_row(self) -> None:
        if self.active not in self.shown_rows:
            self.activate(rows.STRETCHES)

    def snapped(self, time: float, reach: float) -> float:
        """The edge of a pause within `reach` seconds of `time`, or else `time` itself.

        The pauses are the analysed channel's. Snapping another voice's words to them would falsify the lags.
        """
        if self.active.kind == RowKind.TEXT:
            channel = self.annotations.texts.headings[self.active].channel
            if self.recording.channel is not None and channel not in (None, self.recording.channel):
                return time
        edge = self.row(rows.PAUSES).nearest_edge(time, reach)
        if edge is not None:
            return edge
        # Speech that ends the recording has a stretch, but no pause.
        near = self.row(rows.STRETCHES).between(time - reach, time + reach)
        if near and abs(near[0].end - time) <= reach:
            return near[0].end
        return time

    def speaker_at(self, time: float) -> str:
        turns = spans_of(self.row(rows.SPEAKERS).between(time, time))
        return library.speaker_at(self.recording, turns, time)

    def values_at(self, time: float) -> FrameValues | None:
        """The f0 and intensity of the nearest frame, or None until it is measured."""
        if not self.sound or not self.sound.contours:
            return None
        contours = self.sound.contours
        frame = min(round((time - contours.start) / contours.step), len(contours) - 1)
        values = FrameValues(contours.f0[frame], contours.intensity[frame])
        return values if math.isfinite(values.intensity) else None

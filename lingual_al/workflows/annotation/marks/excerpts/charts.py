"""A selection as a figure: its waveform, f0, intensity and tiers on one time axis."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lingual_al.audio.source import Source
from lingual_al.errors import UserError
from lingual_al.figures.chart import GREY, INK, NUCLEUS_COLOUR, Axis, Band, Layer, Line, Points, Rule
from lingual_al.figures.stacked import CurveStrip, StackedChart, TierLabel, TierStrip
from lingual_al.formats.tiers import Entry, layers, machine_made_name
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.marks import NUCLEUS
from lingual_al.prosody.contours import STEP, Contours, semitones
from lingual_al.workflows.annotation.editor import wording as editor_wording
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import Key, RowKind, TierBox
from lingual_al.workflows.annotation.marks.excerpts.clips import frames_between, sample_blocks
from lingual_al.workflows.annotation.marks.measurements import speaker_medians
from lingual_al.workflows.annotation.raters.wording import LABEL_CAPTIONS

WIDTHS_MM = {"Two columns (180 mm)": 180, "Text of a book (120 mm)": 120, "One column (85 mm)": 85}
_WAVEFORM_COLUMNS = 3000  # finer than a printer's dots at the greatest width
_F0_COLOUR = 0
_INTENSITY_COLOUR = 2
_INTENSITY_RANGE_DB = 50
_LEAST_F0_RANGE_ST = 12  # so that a flat voice does not look lively
_MARGIN = 0.1
_MOST_GUIDES = 40
# These rows help with the work, and say nothing about the speech that a reader needs at first.
_WORKING_ROWS = (
    RowKind.PAUSES,
    RowKind.STRETCHES,
    RowKind.RISES,
    RowKind.SUGGESTIONS,
    RowKind.SPEAKERS,
    RowKind.REPAIRS,
    RowKind.LANDMARKS,
    RowKind.SYLLABLES,
)


@dataclass(frozen=True)
class ExcerptTier:
    """What one of the editor's rows holds in the selection."""

    name: str
    entries: Sequence[Entry]
    nuclei: frozenset[Entry]
    usual: bool  # whether a figure has it at first


@dataclass(frozen=True)
class Excerpt:
    """A selection as the editor showed it. Later edits do not reach it."""

    recording_name: str
    source: Source
    start: float
    end: float
    speaker: str
    contours: Contours  # with a frame beyond each end, so that a curve reaches the figure's edges
    tiers: Sequence[ExcerptTier]


@dataclass(frozen=True)
class ExcerptLook:
    """What the figure shows."""

    tiers: Sequence[int] = ()  # places in the excerpt's tiers
    intensity: bool = False
    in_semitones: bool = False
    from_zero: bool = True  # or else the times are the recording's
    guides: bool = True  # the first tier's boundaries run up through the curves
    width_mm: float = 180


def selected_times(editor: Editor) -> tuple[float, float]:
    """The selection, or without one, what is in view."""
    timeline = editor.timeline
    return timeline.selection if timeline.has_selection else (timeline.start, timeline.end)


def excerpt_of(editor: Editor) -> Excerpt:
    """It has only the rows that are in view, and no verdict that the rater has not been shown."""
    start, end = selected_times(editor)
    sound = editor.sound
    contours = sound.contours.between(start - STEP, end + STEP) if sound and sound.contours else None
    if sound is None or contours is None or np.isnan(contours.intensity).any():
        raise UserError(f"{editor.recording.name}: this part is not measured yet. Try again when its contours show.")
    tiers = [_tier_of(editor, key, start, end) for key in editor.shown_rows if _was_shown(editor, key, start, end)]
    speaker = editor.speaker_at((start + end) / 2)
    filled = [tier for tier in tiers if tier.entries]
    filled.sort(key=lambda tier: (not tier.usual, bool(tier.nuclei)))  # the transcript lies nearest to the curves
    return Excerpt(editor.recording.name, sound.source, start, end, speaker, contours, filled)


def _was_shown(editor: Editor, key: Key, start: float, end: float) -> bool:
    """A selection may reach beyond the window. There, no syllables are proposed, and the rater may still be blind."""
    if key.kind == RowKind.SYLLABLES:
        return editor.timeline.start <= start and end <= editor.timeline.end
    if key.kind == RowKind.SUGGESTIONS or key in editor.annotations.others:
        return all(editor.blindness.has_seen_all(box.start, box.end) for box in editor.row(key).between(start, end))
    return True


def _tier_of(editor: Editor, key: Key, start: float, end: float) -> ExcerptTier:
    entries = []
    nuclei = set()
    machine_made = False
    for box in editor.row(key).between(start, end):
        if box.start == box.end or (start < box.end and box.start < end):
            entry = Entry(box.start, box.end, unicodedata.normalize("NFC", _label_of(key, box)))
            entries.append(entry)
            machine_made |= box.span is not None and box.span.origin == "machine"
            if box.span and box.span.label == NUCLEUS and box.span.kind == "mark":
                nuclei.add(entry)
    own = key == editor.annotations.own
    usual = own or key.kind not in (*_WORKING_ROWS, RowKind.MARKS)
    name = "marks" if own else editor_wording.row_name(editor, key)  # a paper keeps its raters anonymous
    return ExcerptTier(machine_made_name(name) if machine_made else name, entries, frozenset(nuclei), usual)


def _label_of(key: Key, box: TierBox) -> str:
    """A mark's note is for the rater, and not for print."""
    if box.span and box.span.kind == "mark":
        label = LABEL_CAPTIONS[box.span.label].lower()
        return f"{label}, {box.span.type}" if box.span.type else label
    if key.kind in (RowKind.TEXT, RowKind.SYLLABLES):
        return box.text
    return editor_wording.box_caption(key.kind, box)


def excerpt_chart(project: Project, excerpt: Excerpt, look: ExcerptLook, runner: Runner) -> StackedChart:
    zero = excerpt.start if look.from_zero else 0.0
    times = excerpt.contours.times - zero
    curves = [_waveform(excerpt, zero, runner)]
    if look.in_semitones:
        median = speaker_medians(project, [excerpt.speaker], runner)[excerpt.speaker]
        curves.append(_f0_in_semitones(times, excerpt.contours.f0, median))
    else:
        curves.append(_f0_in_hertz(times, excerpt.contours.f0))
    if look.intensity:
        curves.append(_intensity(times, excerpt.contours.intensity))
    tiers = [strip for place in look.tiers for strip in _strips(excerpt.tiers[place], zero)]
    guides = set()
    if look.guides and tiers:
        guides = {time for label in tiers[0].labels for time in (label.start, label.end)}
    x = Axis("Time (s)", (excerpt.start - zero, excerpt.end - zero), margin=0)
    return StackedChart(x, curves, tiers, look.width_mm, sorted(guides) if len(guides) <= _MOST_GUIDES else ())


def _waveform(excerpt: Excerpt, zero: float, runner: Runner) -> CurveStrip:
    """The least and the greatest sample in each thin column, so that no peak is lost."""
    frames, rate = frames_between(excerpt.source, excerpt.start, excerpt.end)
    column = math.ceil(len(frames) / _WAVEFORM_COLUMNS)
    parts = []
    for samples in sample_blocks(excerpt.source, frames, rate, runner, column):
        firsts = np.arange(0, len(samples), column)
        parts.append([np.minimum.reduceat(samples, firsts), np.maximum.reduceat(samples, firsts)])
    lower, upper = np.hstack(parts)
    times = (frames.start + column * np.arange(len(lower)) + (column - 1) / 2) / rate - zero
    peak = float(max(upper.max(), -lower.min())) or 1.0
    y = Axis("Amplitude", (-peak, peak), margin=_MARGIN)
    return CurveStrip(y, [Band(times, lower, upper, colour=INK)], height_mm=20)


def _f0_in_hertz(times: np.ndarray, f0: np.ndarray) -> CurveStrip:
    low, high = 100 * 2 ** (np.array(_f0_range(semitones(f0, 100))) / 12)
    return CurveStrip(Axis("f0 (Hz)", (low, high), margin=_MARGIN), _f0_layers(times, f0), height_mm=32)


def _f0_in_semitones(times: np.ndarray, f0: np.ndarray, median: float) -> CurveStrip:
    pitches = semitones(f0, median)
    label = f"f0 (st re {median:.0f} Hz)" if math.isfinite(median) else "f0 (st)"
    y = Axis(label, _f0_range(pitches), margin=_MARGIN)
    return CurveStrip(y, [Rule("y", 0, colour=GREY), *_f0_layers(times, pitches)], height_mm=32)


def _f0_range(pitches: np.ndarray) -> tuple[float, float]:
    """In semitones."""
    voiced = pitches[np.isfinite(pitches)]
    low, high = (float(voiced.min()), float(voiced.max())) if len(voiced) else (0, _LEAST_F0_RANGE_ST)
    spare = max(_LEAST_F0_RANGE_ST - (high - low), 0) / 2
    return low - spare, high + spare


def _f0_layers(times: np.ndarray, values: np.ndarray) -> list[Layer]:
    """A voiced frame between unvoiced ones makes no line, so it gets a dot."""
    voiced = np.pad(np.isfinite(values), 1)
    alone = voiced[1:-1] & ~voiced[:-2] & ~voiced[2:]
    return [Line(times, values, colour=_F0_COLOUR), Points(times[alone], values[alone], colour=_F0_COLOUR, size=0.2)]


def _intensity(times: np.ndarray, intensity: np.ndarray) -> CurveStrip:
    top = float(intensity.max(initial=_INTENSITY_RANGE_DB))
    y = Axis("Intensity (dB)", (top - _INTENSITY_RANGE_DB, top), margin=_MARGIN)
    return CurveStrip(y, [Line(times, intensity, colour=_INTENSITY_COLOUR)], height_mm=22)


def _strips(tier: ExcerptTier, zero: float) -> list[TierStrip]:
    """Entries that overlap get a strip each, and only the first has the name."""
    strips: list[TierStrip] = []
    for _, entries in layers(tier.name, tier.entries):
        labels = [
            TierLabel(
                entry.start - zero, entry.end - zero, entry.label, NUCLEUS_COLOUR if entry in tier.nuclei else None
            )
            for entry in entries
        ]
        strips.append(TierStrip("" if strips else tier.name, labels))
    return strips

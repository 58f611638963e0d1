"""The editor's captions and sentences."""

import math

import numpy as np

from lingual_al.audio.source import ChannelChoice
from lingual_al.project.marks import TEXT_KINDS, Span
from lingual_al.prosody.contours import METHOD, semitones
from lingual_al.workflows.annotation.editor.edits import REPAIR_STEPS
from lingual_al.workflows.annotation.editor.listing import Listed
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import Key, RowKind, TierBox, Tone
from lingual_al.workflows.annotation.editor.sound import EditorSound
from lingual_al.workflows.annotation.editor.wording.edits import STEP_CAPTIONS, lag_text
from lingual_al.workflows.annotation.recordings.wording import channel_name

ROW_CAPTIONS = {
    RowKind.PAUSES: "Pauses (s)",
    RowKind.STRETCHES: "Stretches",
    RowKind.RISES: "Other rises",
    RowKind.MARKS: "Your marks",  # until the rater has given a name
    RowKind.SUGGESTIONS: "Suggestions",
    RowKind.SPEAKERS: "Speakers",
    RowKind.REPAIRS: "f0 repairs",
    RowKind.LANDMARKS: "For stimuli",
    RowKind.SYLLABLES: "Syllables",
    RowKind.LAGS: "Lags (s)",
}
_VERDICT_SIGNS = {Tone.UNJUDGED: "?", Tone.NUCLEUS: "✓", Tone.BACKGROUND: "–"}
_CHANNEL_SIGNS = ("L", "R")
_MOST_HIDDEN_NAMED = 2


def row_name(editor: Editor, key: Key) -> str:
    if key.kind == RowKind.TEXT:
        heading = editor.annotations.texts.headings[key]
        if heading.channel is None:
            return heading.label
        count = max(len(editor.channels), len(_CHANNEL_SIGNS), heading.channel + 1)
        sign = _CHANNEL_SIGNS[heading.channel] if count == len(_CHANNEL_SIGNS) else heading.channel + 1
        return f"{sign}: {heading.label}"
    return key.owner or ROW_CAPTIONS[key.kind]


def row_names(editor: Editor) -> dict[Key, str]:
    """The rows in view, from the top, with their names."""
    return {key: row_name(editor, key) for key in editor.shown_rows}


def box_caption(kind: RowKind, box: TierBox) -> str:
    """What is written in a box, in a row of this kind."""
    if kind == RowKind.LAGS:
        return f"{box.share:.2f}"
    if kind == RowKind.PAUSES:
        return f"{box.end - box.start:.2f}"
    if kind == RowKind.RISES:
        return "↗"
    if kind == RowKind.SUGGESTIONS:
        return f"{box.share:.0%}"
    if kind == RowKind.GRADES:
        return f"{round(box.share * box.votes)} of {box.votes}"
    if kind == RowKind.STRETCHES or box.span is None:  # without a span, another rater judged it and left no mark
        return _VERDICT_SIGNS[box.tone]
    caption = _span_caption(box.span)
    return f"! {caption}" if box.tone == Tone.FLAGGED else caption


def text_caption(box: TierBox) -> str:
    """What is written in an entry of a text tier, or in a syllable."""
    if box.span and box.span.kind == "syllable":
        return "✓" if box.span.origin == "typed" else ""
    return f"! {box.text}" if box.tone == Tone.FLAGGED else box.text


def _span_caption(span: Span) -> str:
    if span.kind == "left_out":
        return "left out"
    if span.kind == "repair":
        return STEP_CAPTIONS[REPAIR_STEPS[span.label]]
    return " · ".join([part for part in (span.label, span.type, span.note) if part])


def blindness(editor: Editor) -> str:
    """Whether the rater is blind here, and whose marks are hidden."""
    state = "You are judging blind."
    if editor.blindness.has_seen_all(0, editor.recording.duration):
        state = "You are no longer blind here."
    elif editor.blindness.seconds_seen:
        state = f"You are blind here, but for the {math.ceil(editor.blindness.seconds_seen)} s that were shown."
    names = [row_name(editor, key) for key in editor.hidden if key.kind != RowKind.GRADES]
    if not names:
        return state
    whose = ", ".join(names[:_MOST_HIDDEN_NAMED])
    if len(names) > _MOST_HIDDEN_NAMED:
        whose += f" and {len(names) - _MOST_HIDDEN_NAMED} more"
    return f"{state}\nHidden: {whose}."


def read_out(editor: Editor, time: float) -> str:
    """The time, with the f0 and intensity of the nearest frame."""
    values = editor.values_at(time)
    if values is None:
        return f"{time:.3f} s"
    pitch = "unvoiced"
    if math.isfinite(values.f0):
        pitch = f"{values.f0:.0f} Hz ({semitones(np.array(values.f0)):.1f} st)"
    return f"{time:.3f} s   {pitch}   {values.intensity:.1f} dB"


def selection(editor: Editor) -> str:
    if not editor.timeline.has_selection:
        return ""
    start, end = editor.timeline.selection
    return f"Selected {start:.3f} to {end:.3f} s ({end - start:.3f} s)"


def footnote(editor: Editor) -> str:
    """How f0 is measured at the selection, or what there is to say of the word, lag or syllable that is picked."""
    if about_picked := _about_picked(editor):
        return about_picked
    cursor, _ = editor.timeline.selection
    speaker = editor.speaker_at(cursor)
    if not editor.sound or speaker not in editor.sound.ranges:
        return f"f0 by {METHOD}"
    pitch_range = editor.sound.ranges[speaker]
    return f"f0 by {METHOD}, {pitch_range.floor:g} to {pitch_range.ceiling:g} Hz for {speaker}"


def _about_picked(editor: Editor) -> str:
    span = editor.picked.span if editor.picked else None
    if span is None or span.kind not in TEXT_KINDS:
        return ""
    if span.kind == "syllable":
        if span.origin == "typed":
            return "One of the last two syllables, as corrected. Del goes back to the proposal."
        return "One of the last two syllables, as proposed from the sound. Drag an edge to correct it."
    if editor.picked and editor.picked.tone == Tone.FLAGGED:
        return "Edited in two copies. Edit it here, or remove one of two that overlap with Alt+Backspace."
    lags = editor.annotations.texts.lags.values()
    about_lags = "; ".join(lag_text(lag) for lag in lags if span.id in (lag.link.id, lag.word.id, lag.rendering.id))
    if span.origin == "machine" and not about_lags:
        by_model = f" by {span.target}" if span.target else ""
        return f"Machine-made{by_model}. Type to correct it, or accept it with Ctrl+K."
    return about_lags


def flags(editor: Editor) -> str:
    """The warning about marks, or else about text, that M leads to."""
    if not editor.flagged and (count := editor.flagged_text):
        return f"! Entries edited in two copies: {count}. M finds the next."
    return _flagged_marks(editor.flagged)


def _flagged_marks(count: int) -> str:
    """The warning about marks that match no stretch."""
    if not count:
        return ""
    subject = "1 mark matches" if count == 1 else f"{count} marks match"
    return f"! {subject} no stretch. M finds the next; S lists its stretch."


def progress(listed: Listed) -> str:
    """How far the rater has got with a recording."""
    if listed.missing:
        return "file missing"
    if not listed.stretches:
        return "not begun"
    return f"{listed.judged} of {listed.stretches} judged"


def analysed_channel(editor: Editor) -> str:
    """The name of the channel that is measured, or nothing if the recording has one voice or is mixed."""
    if not editor.sound or not editor.channels or editor.recording.channel is None:
        return ""
    return channel_caption(editor.sound, editor.recording.channel)


def channel_caption(sound: EditorSound, heard: ChannelChoice) -> str:
    """One of the `hearings` of a sound with several voices."""
    if isinstance(heard, int):
        return channel_name(heard, sound.channel_count)
    return "Both" if len(sound.voice_channels) == 2 else "All"

"""The measurements of what is selected in the editor. They hold no one's judgement."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from lingual_al.project.folder import Project
from lingual_al.project.recordings import Recording
from lingual_al.prosody.pauses import TimeRange
from lingual_al.workflows.annotation.detector.measuring import StretchPlace
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.rows import STRETCHES
from lingual_al.workflows.annotation.marks.measurements import MeasuredStretch, measure_selection
from lingual_al.workflows.annotation.marks.table import sound_cells
from lingual_al.workflows.annotation.transcript import is_machine_made, still_on, word_tier, words_between


def measure_in_editor(editor: Editor, speech: Sequence[TimeRange], median_hz: float) -> MeasuredStretch:
    """Measure the selection, once the sound is complete. A selected stretch gives what its row in the table has."""
    assert editor.sound and editor.sound.contours
    start, end = editor.timeline.selection
    recording = editor.recording
    corrected = _corrected_within(editor, start, end)
    sound, syllables = measure_selection(editor.sound.contours, start, end, speech=speech, corrected=corrected)
    return MeasuredStretch(
        place=StretchPlace(recording.id, recording.name, start, end, editor.speaker_at((start + end) / 2)),
        file=editor.sound.source.path,
        track=recording.track,
        channel=recording.choice,
        sound=sound.from_median(median_hz),
        syllables=syllables,
        syllables_corrected=bool(corrected),
    )


def voices_of(editor: Editor) -> Hashable:
    """Something that changes whenever the speakers' medians may have. The annotations are new after each reading."""
    annotations = editor.annotations
    return editor.sound, annotations, (*annotations.of_kind("speaker"), *annotations.of_kind("left_out"))


def speakers_in(editor: Editor) -> set[str]:
    return {editor.recording.voice, *(turn.label for turn in editor.annotations.of_kind("speaker"))}


def copied_cells(project: Project, recording: Recording, selected: MeasuredStretch) -> dict[str, object]:
    """The selection's row, with its words. Reading a long transcript is slow, so call it in a task."""
    where = word_tier(project, recording), selected.place.start, selected.place.end
    with_words = replace(selected, words=words_between(*where), words_machine_made=is_machine_made(*where))
    return sound_cells(with_words, selected.file.name)


def _corrected_within(editor: Editor, start: float, end: float) -> list[TimeRange]:
    """The corrected syllables of the stretch that the selection ends in, if it holds the greater part of them."""
    annotations = editor.annotations
    box = annotations.stretch_of(start, end) or annotations[STRETCHES].at(end)
    if box is None or box.span is None:
        return []
    corrected = annotations.texts.syllables.get(box.span.id, [])
    syllables = [TimeRange(syllable.start, syllable.end) for syllable in still_on(box.span, corrected)]
    if (start, end) == (box.start, box.end):
        return syllables
    return [syllable for syllable in syllables if start <= (syllable.start + syllable.end) / 2 <= end]

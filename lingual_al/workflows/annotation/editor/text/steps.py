"""Taking and taking back a change of text tiers, links or syllables."""

from collections.abc import Sequence
from functools import partial

from lingual_al.project.marks import Change, Span
from lingual_al.workflows.annotation.editor import rows
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.steps import EditStep, small_parts
from lingual_al.workflows.annotation.editor.text.texts import text_key
from lingual_al.workflows.annotation.history import Step


def change_texts(editor: Editor, name: EditStep, put: Sequence[Span] = (), remove: Sequence[Span] = ()) -> None:
    """Store and show a change, as one step. Nothing is picked afterwards."""
    editor.history.do(name, partial(_apply, editor, Change(put, remove), go_there=False))


def change_entries(editor: Editor, name: EditStep, entries: Sequence[Span]) -> None:
    """As `change_texts`, for any number of entries of which each is right without the others."""
    changes = [Change(put=part) for part in small_parts(entries)]
    parts: list[Step] = [partial(_apply, editor, changes[0], go_there=False)]
    parts += [partial(_store, editor, change) for change in changes[1:]]
    editor.history.do(name, partial(editor.history.in_parts, parts))


def _store(editor: Editor, change: Change) -> Step:
    return partial(_store, editor, editor.annotations.texts.apply(change))


def _apply(editor: Editor, change: Change, *, go_there: bool) -> Step:
    texts = editor.annotations.texts
    undo = texts.apply(change)
    editor.picked = None
    editor.linking = None
    if go_there and any(span.kind == "tier" and text_key(span.id) not in texts.rows for span in change.put):
        editor.stale = True  # it was removed before the recording was last read
    touched = [span for span in (*change.put, *change.remove) if span.kind != "tier"]
    if go_there and touched:
        _show(editor, touched[0])
    editor.leave_hidden_row()
    return partial(_apply, editor, undo, go_there=True)  # an undo must be seen, wherever it happens


def _show(editor: Editor, span: Span) -> None:
    if span.kind == "link":
        span = editor.annotations.texts.entries.get(span.belongs_to, span)
    editor.select(span.start, span.end)
    timeline = editor.timeline
    if span.end < timeline.start or span.start > timeline.end:
        timeline.centre(span.start)
    key = rows.SYLLABLES if span.kind == "syllable" else text_key(span.belongs_to)
    box = editor.row(key).at(timeline.selection_middle)
    if box and key in editor.shown_rows:
        editor.pick(key, box)

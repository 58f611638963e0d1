"""The steps of the editor's undo history: their names, and how each is taken and taken back."""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from functools import partial
from typing import TypeVar

from lingual_al.project.marks import Change, Span
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.history import Step

Value = TypeVar("Value")
_MOST_AT_ONCE = 300  # spans that can be stored and shown without stalling the window


class EditStep(StrEnum):
    TAG_NUCLEUS = auto()
    TAG_BACKGROUND = auto()
    CHANGE_TO_NUCLEUS = auto()
    CHANGE_TO_BACKGROUND = auto()
    SET_TYPE = auto()
    SET_NOTE = auto()
    MOVE_EDGE = auto()
    DELETE = auto()
    ADD_STRETCH = auto()
    REMOVE_STRETCH = auto()
    JUDGE_SELECTION = auto()
    WITHDRAW = auto()
    OCTAVE_UP = auto()
    OCTAVE_DOWN = auto()
    UNVOICE = auto()
    GIVE_TO_SPEAKER = auto()
    LEAVE_OUT = auto()
    MARK_ACCENT = auto()
    MARK_FINAL_WORD = auto()
    NAME_SPEAKERS = auto()
    SET_PITCH_RANGE = auto()
    CHOOSE_SOUND = auto()
    REMOVE_TIER = auto()
    MAKE_TIER = auto()
    DESCRIBE_TIER = auto()
    TRANSCRIBE = auto()
    ACCEPT_WORDS = auto()
    TYPE_TEXT = auto()
    ADD_BOUNDARY = auto()
    ADD_POINT = auto()
    MOVE_BOUNDARY = auto()
    REMOVE_BOUNDARY = auto()
    DELETE_ENTRY = auto()
    LINK = auto()
    UNLINK = auto()
    CORRECT_SYLLABLES = auto()
    RESET_SYLLABLES = auto()


def change_spans(editor: Editor, name: EditStep, put: Sequence[Span] = (), remove: Sequence[Span] = ()) -> None:
    """Store and show a change of spans, as one step."""
    editor.history.do(name, partial(_apply, editor, Change(put, remove), go_there=False))


def remove_marks(editor: Editor, name: EditStep, marks: Sequence[Span], first: Change) -> None:
    """As `change_spans`, for any number of marks. What they rest on changes `first`, and comes back last."""
    chunks = small_parts(marks)
    change = Change(first.put, [*chunks[0], *first.remove])
    parts: list[Step] = [partial(_apply, editor, change, go_there=False)]
    parts += [partial(_store, editor, Change(remove=chunk)) for chunk in chunks[1:]]
    editor.history.do(name, partial(editor.history.in_parts, parts))


def small_parts(spans: Sequence[Span]) -> list[Sequence[Span]]:
    """At least one part, for `History.in_parts`."""
    return [spans[first : first + _MOST_AT_ONCE] for first in range(0, max(len(spans), 1), _MOST_AT_ONCE)]


def change_value(editor: Editor, name: EditStep, write: Callable[[Value], None], new: Value, old: Value) -> None:
    """Store a new value with `write`, as one step. The recording must then be read again."""

    def step(value: Value, previous: Value) -> Step:
        write(value)
        editor.stale = True
        return partial(step, previous, value)

    if new != old:
        editor.history.do(name, partial(step, new, old))


def _store(editor: Editor, change: Change) -> Step:
    return partial(_store, editor, editor.annotations.apply(change))


def _apply(editor: Editor, change: Change, *, go_there: bool) -> Step:
    editor.store_what_showed()  # it decides whether a mark is blind
    undo = editor.annotations.apply(change)
    touched = [*change.put, *change.remove]
    kinds = {span.kind for span in touched}
    if "speaker" in kinds:  # each speaker is measured in their own pitch range
        editor.stale = True
    if "repair" in kinds:
        editor.redo_repairs()
    was_picked = editor.picked
    editor.picked = None
    if go_there and touched:
        editor.pick_span(touched[0])
        editor.timeline.bring_into_view(*editor.timeline.selection)
    elif was_picked and was_picked.span and was_picked.span.id in editor.annotations.spans:
        editor.pick_span(editor.annotations.spans[was_picked.span.id])
    editor.leave_hidden_row()
    return partial(_apply, editor, undo, go_there=True)  # an undo must be seen, wherever it happens

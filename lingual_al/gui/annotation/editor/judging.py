"""Going from stretch to stretch, hearing each and tagging it. Each function returns what the status bar says."""

from lingual_al.gui.annotation.editor.playing import EditorPlayer
from lingual_al.workflows.annotation.editor import edits, navigation, rows
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOption
from lingual_al.workflows.annotation.editor.rows import Key, TierBox, Tone

_LEAD_IN_S = 1.5  # a rise is heard only against the speech before it


def tag(player: EditorPlayer, editor: Editor, label: str, type_: str | None = None) -> str:
    """Mark the selection. If the options say so, go on to the next suggestion or stretch."""
    edits.tag(editor, label, type_)
    if not editor.options.is_on(EditorOption.ADVANCE):
        return ""
    if editor.suggestion:
        following = navigation.step_along(editor, rows.SUGGESTIONS, 1)
        if following:
            return _audition(player, editor, following)
    tagged = editor.picked
    message = step_stretch(player, editor, 1)
    if editor.picked is tagged:  # one key too many must not change the last verdict
        _, end = editor.timeline.selection
        editor.put_cursor(end)
    return message


def step_stretch(player: EditorPlayer, editor: Editor, step: int) -> str:
    """Go to the next (1) or previous (-1) stretch, and play it with the speech that leads up to it."""
    stretch = navigation.step_stretch(editor, step)
    if stretch:
        return _audition(player, editor, stretch)
    if not editor.row(rows.STRETCHES):
        return "No stretches yet. They are listed once the recording is measured; S adds the selection."
    if step > 0:
        return "That was the last stretch. Ctrl+PgDown opens the next recording."
    return "That is the first."


def next_unjudged(player: EditorPlayer, editor: Editor) -> str:
    return _find(player, editor, [rows.STRETCHES], Tone.UNJUDGED)


def next_suggestion(player: EditorPlayer, editor: Editor) -> str:
    return _find(player, editor, [rows.SUGGESTIONS], Tone.SUGGESTION)


def next_rise(player: EditorPlayer, editor: Editor) -> str:
    return _find(player, editor, [rows.RISES], Tone.PLAIN)


def next_flagged(player: EditorPlayer, editor: Editor) -> str:
    return _find(player, editor, editor.mark_rows + editor.text_rows, Tone.FLAGGED)


def _find(player: EditorPlayer, editor: Editor, keys: list[Key], tone: Tone) -> str:
    box = navigation.next_with(editor, keys, tone)
    if box is None:
        return "There is none in this recording."
    return _audition(player, editor, box)


def _audition(player: EditorPlayer, editor: Editor, box: TierBox) -> str:
    return player.audition(editor, editor.timeline.clamp(box.start - _LEAD_IN_S), box.end)

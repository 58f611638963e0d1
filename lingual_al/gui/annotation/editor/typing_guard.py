"""Telling typing from commands. Letters are commands here, but in Praat one clicks and types."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from lingual_al.gui.annotation.editor.questions import EditorCommand
from lingual_al.gui.widgets.keys import pressed_keys
from lingual_al.workflows.annotation.editor.bookmark import Bookmark
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.wording import edits as edit_wording

_WORD_GAP_S = 0.7  # letters that follow one another faster than this may be a word
_TOLD_FOR_S = 5.0  # how long the next letter's message leaves an edit's message standing
_MOST_TOLD = 3
# A rater steps and tags as fast as they type. No one follows an edit at once with one of these commands.
_NEVER_IN_HASTE = "uxjgtlc"
_EDITING = "absuxj123456789"
_JUDGING = re.compile(r"[ab1-9]?([np]+[ab1-9]+){3}")  # three steps with a tag each, as no word begins
_COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
_HELD_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_AltGr, Qt.Key.Key_CapsLock)


@dataclass
class _LetterRun:
    """Letters in quick succession, and how the editor stood before the first."""

    bookmark: Bookmark
    text: str = ""
    commands: str = ""  # the same keys by their Latin letters and digits, in lower case
    is_typing: bool = False

    @property
    def is_judging(self) -> bool:
        """A stray letter must not take back the work of a quick rater."""
        return not self.is_typing and _JUDGING.match(self.commands) is not None


class TypingGuard(QObject):
    """Once a run of letters proves to be a word, what its letters did is undone, and it goes into the mark's note."""

    caught = Signal()

    def __init__(
        self,
        editor: Callable[[], Editor | None],
        edit: Callable[[EditorCommand], None],
        note: QLineEdit,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._editor = editor
        self._edit = edit
        self._note = note
        self._run: _LetterRun | None = None
        self._last_letter_at = -_TOLD_FOR_S
        self._told: list[str] = []
        self._by_letter = False  # whether the last thing that the user did was to press a letter

    def watch(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def with_earlier(self, sentence: str, *, of_edit: bool) -> str:
        """What the status bar is to say. One letter's message must not hide what the letter before it did."""
        if not self._by_letter or monotonic() - self._last_letter_at > _WORD_GAP_S:
            self._told = []
            return sentence
        sentences = [*self._told, sentence] if sentence and sentence not in self._told else self._told
        if of_edit:
            self._told = sentences[-_MOST_TOLD:]
        return " ".join(sentences)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._end_run()
        elif isinstance(event, QKeyEvent) and event.key() not in _HELD_KEYS and (editor := self._editor()):
            # Qt first asks whether a shortcut may have the key. Only if none takes it does the press follow.
            if event.type() == QEvent.Type.ShortcutOverride:
                return self._offered(editor, event)
            if event.type() == QEvent.Type.KeyPress and self._run and self._is_of_run(event):
                self._take_as_typing(self._run)
                return True
        return False

    def _offered(self, editor: Editor, event: QKeyEvent) -> bool:
        """Note the key, and keep it from the shortcuts if it is part of a word."""
        now = monotonic()
        gap = now - self._last_letter_at
        if gap > _TOLD_FOR_S:
            self._told = []
        if gap > _WORD_GAP_S or (self._run and self._run.bookmark.editor is not editor):
            self._run = None
        if not self._is_of_run(event):
            self._end_run()
            return False
        self._last_letter_at = now
        self._by_letter = True
        run = self._run = self._run or _LetterRun(Bookmark(editor))
        letter = _command_letter(event)
        is_repeated = run.commands.endswith(letter)
        follows_edit = any(earlier in _EDITING for earlier in run.commands)
        run.text += event.text()
        run.commands += letter
        is_hasty = letter in _NEVER_IN_HASTE and follows_edit and not is_repeated
        if run.is_typing or (is_hasty and not run.is_judging):
            event.accept()
            return True
        return False

    def _is_of_run(self, event: QKeyEvent) -> bool:
        if event.modifiers() & _COMMAND_KEYS:
            return False
        if self._run and self._run.is_typing:
            return event.key() == Qt.Key.Key_Backspace or (bool(event.text()) and event.text().isprintable())
        text = event.text() if self._run else event.text().strip()  # a space may lie between words, but begins none
        return bool(text) and text.isprintable()

    def _end_run(self) -> None:
        self._run = None
        self._by_letter = False
        self._told = []

    def _take_as_typing(self, run: _LetterRun) -> None:
        if run.is_typing or run.is_judging:
            return
        run.is_typing = True
        self._told = []
        self.caught.emit()

        def take_back(editor: Editor) -> str:
            undone = run.bookmark.go_back()
            return edit_wording.typing_caught(run.text, undone, into_note=editor.mark is not None)

        self._edit(take_back)
        if run.bookmark.editor.mark:
            self._end_run()
            self._note.setFocus()
            self._note.end(False)
            self._note.insert(f" {run.text}" if self._note.text() else run.text)


def _command_letter(event: QKeyEvent) -> str:
    """The letter or digit under which a key is a command: "a" for the Russian ф, and "1" for the French &."""
    commands = [name for name in pressed_keys(event) if re.fullmatch("[A-Z0-9]", name)]
    return (commands[0] if commands else event.text()).lower()

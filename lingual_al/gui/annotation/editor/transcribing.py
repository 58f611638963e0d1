"""Tier > Transcribe…: its question, and the work that follows, whose words show as they come."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from lingual_al.gui.annotation.editor.questions import EditorCommand
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets.forms import ask
from lingual_al.gui.widgets.speech_model import ModelField, with_speech_model
from lingual_al.jobs import Cancelled, Runner
from lingual_al.project.tiers.machine import Passage
from lingual_al.prosody.pauses import TimeRange
from lingual_al.speech.languages import LANGUAGES
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.editor.edits import NothingToEdit
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.text.transcribing import Transcription
from lingual_al.workflows.annotation.editor.wording import channel_caption
from lingual_al.workflows.annotation.transcription import wording
from lingual_al.workflows.annotation.transcription.tiers import (
    TranscriptionPlan,
    TranscriptionRequest,
    hear_plan,
    plan_transcription,
)
from lingual_al.workflows.speech_models import chosen_model

_TASK = "editor transcription"  # one at a time, since each takes every core


class Transcriber:
    """`catch_up` shows an editor's new words, if it is the open one."""

    def __init__(
        self,
        context: Context,
        parent: QWidget,
        edit: Callable[[EditorCommand], None],
        catch_up: Callable[[Editor], None],
    ) -> None:
        self._context = context
        self._parent = parent
        self._edit = edit
        self._catch_up = catch_up
        self._language: str | None = None  # as last chosen

    def ask(self, editor: Editor) -> None:
        def then() -> None:
            self._language = language.currentData()
            request = TranscriptionRequest(
                channel.currentData(), selection if part.currentData() else None, self._language
            )
            start = partial(self.start, editor, request)
            with_speech_model(self._parent, self._context.tasks, start, choice=model.currentData())

        if _TASK in self._context.tasks.running:
            raise NothingToEdit(wording.ONE_AT_A_TIME)
        if not editor.sound:
            raise NothingToEdit("The recording's sound has not been read yet.")
        selection = TimeRange(*editor.timeline.selection)
        part = _part_field(editor)
        channel = _channel_field(editor)
        language = _language_field(self._language)
        model = ModelField(chosen_model())
        fields = {"Part": part, "Channel": channel, "Language": language, "Model": model}
        with_a_choice: dict[str, QWidget] = {name: field for name, field in fields.items() if field.count() > 1}
        ask(self._parent, "Transcribe", wording.ADVICE, with_a_choice, then, "Transcribe")

    def start(self, editor: Editor, request: TranscriptionRequest, model: SpeechModel) -> None:
        tasks = self._context.tasks
        project = self._context.project
        recording = editor.recording
        if _TASK in tasks.running:  # it was asked for again while the model was being downloaded
            self._context.say(wording.ONE_AT_A_TIME)
            return
        transcription = Transcription(editor, request.channel)

        def work(runner: Runner) -> TranscriptionPlan:
            plan = plan_transcription(project, recording, transcription.heading, request, model, runner)
            for passages in hear_plan(plan, request, model, runner):
                tasks.post(partial(in_turn, partial(keep, passages)))
            return plan

        def in_turn(call: Callable[[], None]) -> None:
            """Parts from the cache come faster than they can be stored, and the window must get in between."""
            if not task.stale:
                tasks.in_turn(call)

        def keep(passages: Sequence[Passage]) -> None:
            try:
                transcription.keep(passages)
            except Exception:
                task.cancel()  # on a full disk, every further part would fail too
                raise
            self._catch_up(editor)

        def finish(outcome: TranscriptionPlan | Exception) -> None:
            if not isinstance(outcome, TranscriptionPlan | Cancelled):
                tasks.failed.emit(outcome)
            elif not transcription.is_undone:
                plan = outcome if isinstance(outcome, TranscriptionPlan) else None
                self._context.say(wording.outcome(recording.name, transcription.words, model.name, plan))

        def ended(outcome: TranscriptionPlan | Exception) -> None:
            in_turn(partial(finish, outcome))

        task = tasks.start(f"Transcribing {recording.name}", work, ended, key=_TASK, failed=ended)
        transcription.stop = task.cancel
        self._edit(lambda _: None)  # the Undo button has a step now


def _part_field(editor: Editor) -> QComboBox:
    """A picked stretch or word is selected in passing, so only a selection that was dragged is taken for the part."""
    field = QComboBox()
    field.addItem("The whole recording", False)
    if editor.timeline.has_selection:
        start, end = editor.timeline.selection
        field.addItem(f"The phrases in the selection ({start:.1f} to {end:.1f} s)", True)
        field.setCurrentIndex(0 if editor.picked else 1)
    return field


def _channel_field(editor: Editor) -> QComboBox:
    field = QComboBox()
    if not editor.sound or not editor.channels:
        field.addItem("", None)
        return field
    for channel in editor.channels:
        field.addItem(channel_caption(editor.sound, channel), channel)
    field.setCurrentIndex(max(field.findData(editor.recording.channel), 0))
    return field


def _language_field(chosen: str | None) -> QComboBox:
    field = QComboBox()
    field.addItem("Detect it", None)
    for code in sorted(LANGUAGES, key=LANGUAGES.__getitem__):
        field.addItem(LANGUAGES[code], code)
    field.setCurrentIndex(max(field.findData(chosen), 0))
    return field

"""The Annotate page: recordings on the left, and the open one on its time axis."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QStackedLayout

from lingual_al.errors import UserError
from lingual_al.gui.annotation.editor.actions import EditorActions
from lingual_al.gui.annotation.editor.canvas import Canvas
from lingual_al.gui.annotation.editor.controls import Controls
from lingual_al.gui.annotation.editor.details import Details
from lingual_al.gui.annotation.editor.loader import Loader
from lingual_al.gui.annotation.editor.measures import SelectionMeasures
from lingual_al.gui.annotation.editor.opening import Opening, WantedPlace
from lingual_al.gui.annotation.editor.overview import OverviewStrip
from lingual_al.gui.annotation.editor.playing import EditorPlayer
from lingual_al.gui.annotation.editor.questions import EditorCommand, EditorQuestions
from lingual_al.gui.annotation.editor.side import RecordingList
from lingual_al.gui.annotation.editor.switches import OptionSwitches
from lingual_al.gui.annotation.editor.text_bar import TextBar
from lingual_al.gui.annotation.editor.transcribing import Transcriber
from lingual_al.gui.annotation.editor.transport import Transport
from lingual_al.gui.annotation.editor.typing_guard import TypingGuard
from lingual_al.gui.annotation.raters.name import ask_rater
from lingual_al.gui.annotation.recordings.menu import RecordingMenu
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import button, column, empty_view, holder, row
from lingual_al.workflows.annotation.editor import edits
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOption, EditorOptions
from lingual_al.workflows.annotation.editor.wording import edits as edit_wording
from lingual_al.workflows.annotation.history import NamedStep
from lingual_al.workflows.annotation.raters.name import current_rater

_STORE_SEEN_MS = 500  # after others' marks came into view, so that panning does not write at every frame


class EditorPage(Page):
    """Builds the editor's parts and joins them. No part knows the page."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.options = EditorOptions()

        self.loader = Loader(context, self.options, self)
        self.transport = Transport(context.player, self.options, self)
        self.canvas = Canvas()
        self.overview = OverviewStrip()
        self.details = Details()
        self.measures = SelectionMeasures(context)
        self.text_bar = TextBar(self.canvas)
        self.recordings = RecordingList()
        self._typing = TypingGuard(lambda: self.editor, self.edit, self.details.note, self)
        self._unstored_view = QTimer(self, singleShot=True, interval=_STORE_SEEN_MS)
        self.player = EditorPlayer(self.transport, self.canvas, self)
        self._opening = Opening(context, self.loader, self.recordings, self.player, self)
        self._switches = OptionSwitches(context, self.options, self)
        self._recording_menu = RecordingMenu(context, self)
        self._questions = EditorQuestions(context, self, self.loader, self.recordings, self.edit)
        self.transcriber = Transcriber(context, self, self.edit, self._opening.catch_up)
        self._actions = EditorActions(
            context=context,
            parent=self,
            options=self.options,
            canvas=self.canvas,
            details=self.details,
            recording_list=self.recordings,
            recording_menu=self._recording_menu,
            player=self.player,
            questions=self._questions,
            transcriber=self.transcriber,
            edit=self.edit,
            toggle=self._switches.toggle,
        )
        self.controls = Controls(context, self._actions.table(), self.recordings, try_again=self.refresh)
        self._lay_out()
        self._connect_parts()

    def _lay_out(self) -> None:
        work = column(
            self.controls.bar, self.controls.banner, self.text_bar, (self.canvas, 1), self.overview, self.details
        )
        work.addWidget(self.measures)
        self._empty = empty_view(
            "No recordings yet",
            "Add sound or video files, or drop them here. They are copied into the project and never changed.",
            button("Add recordings…", self._recording_menu.choose_and_add, primary=True),
        )
        self._full = holder(row(self.controls.side, (work, 1)))
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._full)
        self._stack.addWidget(self._empty)
        self.setAcceptDrops(True)

    def _connect_parts(self) -> None:
        self.loader.switched.connect(self._switched)
        self.loader.about_to_show.connect(self._store_typing)
        self.loader.drawn.connect(self.canvas.show_spectrogram)
        self.loader.changed.connect(self._opening.follow_loader)
        self.loader.changed.connect(self.update_view)
        self.loader.channel_wanted.connect(self._questions.choose_sound)
        self._opening.listed.connect(self._show_filled)
        self._opening.edit_wanted.connect(self.edit)
        self.controls.heard.chosen.connect(self.player.hear)
        self.canvas.changed.connect(self.update_view)
        self.canvas.hovered.connect(self._update_read_out)
        self.canvas.play_wanted.connect(lambda: self.edit(self.player.play_selection))
        self.canvas.edit_wanted.connect(self.edit)
        self.canvas.customContextMenuRequested.connect(lambda place: self.controls.pop_up(self.canvas, place))
        self.overview.changed.connect(self.update_view)
        self.details.edit_wanted.connect(self.edit)
        self.details.finished.connect(self.canvas.setFocus)
        self.text_bar.edit_wanted.connect(self.edit)
        self.text_bar.field.action_wanted.connect(self.controls.run)
        self.text_bar.field.escaped.connect(lambda: self.edit(self._leave_text))
        self._typing.watch(self.canvas, self.recordings)
        self._typing.caught.connect(self.transport.stop)
        self._unstored_view.timeout.connect(self._store_seen)
        self.player.view_changed.connect(self.update_view)
        self.transport.moved.connect(lambda: self.controls.show_playing(self.transport.playing))
        self.recordings.chosen.connect(self._open)
        self.recordings.itemClicked.connect(lambda: self.canvas.setFocus())
        self.recordings.itemActivated.connect(lambda: self.canvas.setFocus())
        self.controls.examples.play_wanted.connect(self.player.play_example)
        self._switches.turned.connect(self._follow_option)
        self._switches.asked.connect(self.update_view)
        self._recording_menu.imported.connect(self._open_first_new)
        self._recording_menu.undecided.connect(self.reveal)
        self._recording_menu.changed.connect(self.refresh)

    @property
    def editor(self) -> Editor | None:
        return self.loader.editor

    def action_table(self) -> Sequence[Action]:
        return self._actions.table()

    def refresh(self) -> None:
        self._store_seen()
        rater = current_rater(self.context.project)
        if rater != self._opening.rater:  # the next person at this computer starts blind
            self._switches.start_blind()
        self.controls.rater.refresh()
        self._opening.read_list(rater)
        self.context.tasks.start("", lambda _: self._open_output(), key="sound output")

    def reveal(
        self,
        recording: str,
        start: float | None = None,
        end: float | None = None,
        play: bool = False,
        landmarks: bool = False,
        error: str = "",
        speakers: bool = False,
    ) -> None:
        """Open a recording, with a span selected.

        `landmarks` offers the buttons that the stimulus maker needs, `error` says how the detector got the span wrong,
        and `speakers` asks for their names.
        """
        self._opening.wanted = WantedPlace(recording)
        if start is not None and end is not None:
            self._opening.wanted = WantedPlace(recording, (start, end), play, error)
        self.options.turn(EditorOption.LANDMARKS, on=landmarks)
        self._opening.postpone(self._questions.name_speakers if speakers else None)
        self.refresh()

    def leave(self) -> None:
        self._opening.wanted.play = False
        self.transport.stop()
        self._store_typing()
        self._store_seen()
        if self.editor:
            self.editor.history.finish()

    def edit(self, run: EditorCommand) -> None:
        """Do something with the open recording, then draw it again. An outcome or a text goes to the status bar."""
        self._store_typing()
        editor = self.editor
        if not editor:
            return
        try:
            steps_before = len(editor.history.done)
            result = run(editor)
            self._report(result, editor.history.done[steps_before:])
        except edits.NothingToEdit as hint:
            self._report(str(hint), [])
        except edits.NameWanted:
            ask_rater(self, self.context, partial(self._opening.postpone, run))
        finally:
            self._opening.show_progress(editor)
            self.update_view()
        if editor.stale:
            editor.history.finish()
            self.refresh()
        else:
            self._catch_up(editor)

    def update_view(self) -> None:
        self.canvas.redraw()
        self.overview.update()
        editor = self.editor
        if editor and self.isVisible():
            editor.note_what_shows()
            if not editor.blindness.is_stored and not self._unstored_view.isActive():
                self._unstored_view.start()
        self.text_bar.show_editor(editor)
        self.controls.show_state(editor, self.loader.problem, self.width())
        self.measures.show_editor(editor)
        if editor:
            self.details.show_editor(editor, self.context.project.settings.annotation.types)
            self.loader.draw_spectrogram(self.canvas.lanes.width)
            self._update_read_out()
            self.controls.examples.compare(editor.suggestion, self._opening.rater)

    def showEvent(self, event: QShowEvent) -> None:
        # Whoever is going down the sidebar with the arrow keys must not be caught here.
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if not by_keyboard or QApplication.mouseButtons() or QApplication.keyboardModifiers():
            self.canvas.setFocus()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the originals
        event.accept()
        self._recording_menu.add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def _report(self, result: object, steps: Sequence[NamedStep]) -> None:
        """Say what an edit did. `steps` are those that it added to the history."""
        sentence = edit_wording.edit_sentence(result, [name for name, _ in steps])
        if sentence is not None:
            self.context.say(self._typing.with_earlier(sentence, of_edit=bool(steps)))

    def _catch_up(self, editor: Editor) -> None:
        """A long step is taken a part at a time, so that input and painting get in between."""

        def go_on() -> None:
            editor.history.go_on()
            self.update_view()
            self._opening.show_progress(editor)
            self._catch_up(editor)

        if editor.history.is_unfinished:
            self.context.tasks.in_turn(go_on)
        else:
            self._opening.catch_up(editor)

    def _store_typing(self) -> None:
        self.details.store_note()
        self.text_bar.store()

    def _store_seen(self) -> None:
        if self.canvas.editor:
            self.canvas.editor.store_what_showed()

    def _leave_text(self, editor: Editor) -> None:
        """Esc stops the sound, or else lets go of the entry and keeps it selected."""
        if self.transport.playing:
            self.transport.stop()
        else:
            editor.select(*editor.timeline.selection)

    def _follow_option(self, option: EditorOption) -> None:
        if option == EditorOption.LOOP:
            self.transport.play_again()
        elif option == EditorOption.SUGGESTIONS:
            self.loader.suggest()
        self.edit(Editor.uncover)

    def _open_output(self) -> None:
        with suppress(UserError):  # said when the user first plays something
            self.context.player.open(prompt=True)

    def _show_filled(self, has_recordings: bool) -> None:
        view = self._full if has_recordings else self._empty
        if self._stack.currentWidget() is not view:
            self._stack.setCurrentWidget(view)
            self.canvas.setFocus()

    def _open_first_new(self) -> None:
        if recording := self._opening.first_unlisted():
            self.reveal(recording, landmarks=self.options.is_on(EditorOption.LANDMARKS))
        else:
            self.refresh()

    def _open(self, recording: str) -> None:
        self._store_typing()
        self._opening.open(recording)

    def _switched(self) -> None:
        self._store_seen()  # the canvas still has the recording that is left
        if self.canvas.editor:
            self.canvas.editor.history.finish()
        self.transport.stop()
        self.overview.editor = self.editor
        self.canvas.show_editor(self.editor)

    def _update_read_out(self) -> None:
        if self.editor:
            self.details.show_read_out(self.editor, self.canvas.pointer)

"""Everything that the editor reads or measures, in the background."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from lingual_al.audio.channels import ChannelWanted
from lingual_al.audio.reading import Source
from lingual_al.errors import UserError, explain
from lingual_al.gui.shell.page import Context
from lingual_al.jobs import Cancelled, Runner
from lingual_al.project import recordings
from lingual_al.project.recordings import Recording
from lingual_al.workflows.annotation.detector import detect
from lingual_al.workflows.annotation.editor import rows
from lingual_al.workflows.annotation.editor.annotations import Annotations
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOption, EditorOptions
from lingual_al.workflows.annotation.editor.pictures import Spectrogram, spectrogram
from lingual_al.workflows.annotation.editor.sound import WIDEST_SPECTROGRAM_S, EditorSound, analyse
from lingual_al.workflows.annotation.editor.timeline import Timeline
from lingual_al.workflows.annotation.raters.name import current_rater
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.recordings.wording import CHANNEL_WANTED

_WORTH_PROGRESS_S = 60  # a shorter recording is measured before a progress bar could be read

# The keys of the tasks, of which one of each runs at a time.
_MARKS = "editor marks"
_SOUND = "editor sound"
_SUGGESTIONS = "editor suggestions"
_SPECTROGRAM = "editor spectrogram"


class _SpectrogramRequest(NamedTuple):
    source: Source
    start: float
    end: float

    def serves(self, source: Source, timeline: Timeline) -> bool:
        """Whether its picture reaches well past both sides of the window, and is fine enough for it."""
        margin = timeline.width / 5
        return (
            source == self.source
            and self.start <= timeline.clamp(timeline.start - margin)
            and timeline.clamp(timeline.end + margin) <= self.end
            and self.end - self.start < 2.5 * timeline.width
        )


class Loader(QObject):
    """Holds the open editor. Each recording keeps its place and its undo history while the project is open."""

    switched = Signal()
    about_to_show = Signal()  # what has just been read, which may replace the entry that is being typed in
    changed = Signal()
    drawn = Signal(object)  # a Spectrogram
    channel_wanted = Signal(object)  # the Editor, once each time that it is opened

    def __init__(self, context: Context, options: EditorOptions, parent: QObject) -> None:
        super().__init__(parent)
        self.editor: Editor | None = None
        self.problem = ""  # why the sound is not there, or not all of it
        self._has_asked_channel = False
        self._must_measure = False
        self._project = context.project
        self._tasks = context.tasks
        self._say = context.say
        self._options = options
        self._editors: dict[tuple[str, str], Editor] = {}  # by the recording's id and the rater
        self._asked: _SpectrogramRequest | None = None

    def open(self, recording_id: str, *, measure: bool = True) -> None:
        """Read a recording's marks, again if it is open already, and then its sound."""
        self._must_measure |= measure  # this reading replaces any that is under way, and takes over its duty
        rater = current_rater(self._project)
        unnamed = self._editors.pop((recording_id, ""), None)
        if unnamed:  # its place and history go to the name now given
            self._editors[recording_id, rater] = unnamed
        known = self._editors.get((recording_id, rater))
        steps = known.history.steps_taken if known else 0

        def read(_: Runner) -> tuple[Recording, Annotations]:
            return recordings.get(self._project, recording_id), Annotations(self._project, recording_id, rater)

        def show(found: tuple[Recording, Annotations]) -> None:
            self.about_to_show.emit()
            if known and known.history.steps_taken != steps:  # edited meanwhile, so what was read is out of date
                self.open(recording_id, measure=measure)
                return
            recording, annotations = found
            editor = known or Editor(recording, annotations, self._options)
            self._editors[recording_id, rater] = editor
            unchanged = not editor.stale and editor.sound is not None and editor.sound.complete
            editor.adopt(recording, annotations)
            self._switch(editor)
            if self._must_measure:
                self._must_measure = False
                self._measure(editor, quietly=unchanged)
            else:
                self.suggest()

        self._tasks.start("", read, show, key=_MARKS)

    def close(self) -> None:
        self._switch(None)

    def suggest(self) -> None:
        """Show or hide the detector's suggestions, as the options say."""
        editor = self.editor
        if not editor or not editor.sound or not editor.sound.complete:
            return

        def show(found: list[detect.Suggestion]) -> None:
            if editor is self.editor and self._options.is_on(EditorOption.SUGGESTIONS):
                editor.show_suggestions(found)
                self._say(f"Suggestions: {len(found)}. D goes to the next; A accepts it and B rejects it.")
                self.changed.emit()

        def fail(error: Exception) -> None:
            self._options.turn(EditorOption.SUGGESTIONS, on=False)
            self.changed.emit()
            self._tasks.failed.emit(error)

        if self._options.is_on(EditorOption.SUGGESTIONS):
            work = partial(detect.suggestions, self._project, editor.recording)
            self._tasks.start("Looking for nuclei", work, show, key=_SUGGESTIONS, failed=fail)
        else:
            editor.show_suggestions([])

    def draw_spectrogram(self, pixels: int) -> None:
        """Ask for a picture of the window and half of it on each side, before the last one runs out."""
        editor = self.editor
        if not editor or not editor.sound or not self._options.is_on(EditorOption.SPECTROGRAM):
            return
        timeline = editor.timeline
        sound = editor.sound
        if timeline.width > WIDEST_SPECTROGRAM_S:
            return
        if self._asked and self._asked.serves(sound.source, timeline):
            return
        start = timeline.clamp(timeline.start - timeline.width / 2)
        end = timeline.clamp(timeline.end + timeline.width / 2)
        self._asked = _SpectrogramRequest(sound.source, start, end)
        columns = round(pixels * (end - start) / timeline.width)

        def show(picture: Spectrogram) -> None:
            if editor is self.editor:
                self.drawn.emit(picture)

        self._tasks.start(
            "",
            lambda _: spectrogram(sound.source, start, end, columns, sound.top_hz),
            show,
            key=_SPECTROGRAM,
            failed=partial(self._fail, editor),
            supersede=False,
        )

    def _switch(self, editor: Editor | None) -> None:
        if editor is not self.editor:
            for key in (_SOUND, _SUGGESTIONS):
                task = self._tasks.running.get(key)
                if task:
                    task.stale = True
                    task.cancel()
            if self.editor:  # an hour's contours and waveform are not worth keeping twice: the cache has them
                self.editor.show_sound(None)
                self.editor.show_suggestions([])
            self.editor = editor
            self.problem = ""
            self._asked = None
            self._has_asked_channel = False
            self.switched.emit()
        self.changed.emit()

    def _measure(self, editor: Editor, *, quietly: bool) -> None:
        """Measure the sound and list its stretches. `quietly` keeps the present picture until the new one is whole."""
        project = self._project
        recording = editor.recording

        def work(runner: Runner) -> bool:
            for sound in analyse(project, recording, runner, lambda: editor.timeline.window):
                if sound.complete or not quietly:
                    self._tasks.post(partial(show, sound, runner))
            new = recording.id not in library.with_current_stretches(project)
            library.ensure_stretches(project, [recording], runner)
            return new

        def show(sound: EditorSound, runner: Runner) -> None:
            if editor is self.editor and not runner.cancelled:
                editor.show_sound(sound)
                self.changed.emit()

        def done(new_stretches: bool) -> None:
            # A newer reading, perhaps of another recording, must not be pushed aside.
            if editor is self.editor and _MARKS not in self._tasks.running:
                if new_stretches or not editor.row(rows.STRETCHES):
                    self.open(recording.id, measure=False)
                else:
                    self.suggest()

        self.problem = ""
        label = f"Measuring {recording.name}" if recording.duration > _WORTH_PROGRESS_S and not quietly else ""
        self._tasks.start(label, work, done, key=_SOUND, failed=partial(self._fail, editor))

    def _fail(self, editor: Editor, error: Exception) -> None:
        if not isinstance(error, UserError | OSError | Cancelled):
            raise error
        if editor is self.editor:
            if isinstance(error, Cancelled):
                self.problem = "Measuring was cancelled, so parts are missing."
            else:
                self.problem = CHANNEL_WANTED if isinstance(error, ChannelWanted) else explain(error)
                self._asked = None
                editor.show_sound(None)
            self.changed.emit()
            if isinstance(error, ChannelWanted) and not self._has_asked_channel:
                self._has_asked_channel = True
                self.channel_wanted.emit(editor)

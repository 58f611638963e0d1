"""The listening test's window: sound and one key, and nothing to look at."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QLayout, QProgressBar, QPushButton, QWidget

from lingual_al.audio.playback import Playback
from lingual_al.errors import explain
from lingual_al.gui.shell.actions import Action, give_keys
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, label, row
from lingual_al.jobs import Runner
from lingual_al.project.recordings import Recording
from lingual_al.project.settings.annotation import LEAST_REACTION_S, MOST_REACTION_S
from lingual_al.workflows.annotation.raters.listening_test import ListeningTest, set_longest_reaction

_TASK = "listening test"
_MOST_DROPOUTS = 5  # each one makes the sound lag behind the clock that times the presses


class ListeningDialog(QDialog):
    """Plays the `waiting` recordings one after another, and takes the rater's presses."""

    def __init__(self, context: Context, rater: str, waiting: list[Recording], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Listening test")
        self.test: ListeningTest | None = None
        self.playback: Playback | None = None
        self._context = context
        self._rater = rater
        self._waiting = waiting
        self._running = False
        self._clock = QTimer(self, interval=40)
        self._clock.timeout.connect(self._tick)

        self._make_settings()
        self._make_feedback()
        self._make_buttons()
        self.setLayout(self._arranged())
        self.resize(620, 420)
        self.finished.connect(self._close)
        self._set_running(False, "Put on headphones, and start when you are ready.")

    def _make_settings(self) -> None:
        project = self._context.project
        self.recordings = QComboBox()
        self.recordings.setAccessibleName("Recording")
        self.recordings.addItems([recording.name for recording in self._waiting])
        self.reaction = QDoubleSpinBox(minimum=LEAST_REACTION_S, maximum=MOST_REACTION_S, singleStep=0.25, suffix=" s")
        self.reaction.setAccessibleName("Longest reaction time")
        self.reaction.setToolTip("How long after a stretch ends a press still counts for it. Packs take it along.")
        self.reaction.setKeyboardTracking(False)
        self.reaction.setValue(project.settings.annotation.longest_reaction_s)
        self.reaction.valueChanged.connect(lambda seconds: set_longest_reaction(project, seconds))

    def _make_feedback(self) -> None:
        self.feedback = label(role="heading")
        self.feedback.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._fade = QTimer(self, interval=900, singleShot=True)
        self._fade.timeout.connect(self.feedback.clear)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Stretches judged")
        self._bar.setFixedHeight(10)
        self.status = label(role="hint")

    def _make_buttons(self) -> None:
        self.nucleus = QPushButton("Nucleus (Space)")
        self.nucleus.setMinimumHeight(130)
        self.nucleus.setStyleSheet("font-size: 18pt")
        self.nucleus.pressed.connect(self._press)  # not on release, which would add to the reaction time
        self._start = button("Start (Enter)", self._toggle, primary=True)
        self._take_back_button = button("Take back (Backspace)", self._take_back)
        self._close_button = button("Close", self.reject)
        # Enter always starts or pauses, whichever button has the focus.
        for other in (self.nucleus, self._take_back_button, self._close_button):
            other.setAutoDefault(False)
        self._start.setDefault(True)
        nucleus = Action("", "Nucleus", self._press, ["Space"])
        take_back = Action("", "Take back", self._take_back, ["Backspace"])
        give_keys(self, [nucleus, take_back])

    def _arranged(self) -> QLayout:
        title = label(f"{self._rater} is listening", "title")
        instructions = label(
            "Press Space as soon as you hear an anticipation nucleus: a syllable before a pause that lets you "
            "anticipate how the speech will go on. You can pause at any time, and go on another day."
        )
        settings = row(
            label("Recording", wrap=False), (self.recordings, 1), label("Longest reaction", wrap=False), self.reaction
        )
        commands = row(self._start, self._take_back_button, None, self._close_button)
        return column(title, instructions, settings, (self.nucleus, 1), self.feedback, self._bar, self.status, commands)

    def _toggle(self) -> None:
        if self._running:
            self._stop("Paused. It will go on from a few seconds earlier.")
        elif self._waiting:
            self._play()

    def _play(self) -> None:
        context = self._context
        recording = self._waiting[self.recordings.currentIndex()]

        def prepare(runner: Runner) -> ListeningTest:
            test = ListeningTest(context.project, recording, self._rater, runner)
            context.player.open()
            return test

        self._set_running(True, "Getting ready…")
        context.tasks.start("Finding pauses", prepare, self._begin, key=_TASK, failed=self._fail)

    def _begin(self, test: ListeningTest) -> None:
        if self._running:
            self.playback = self._context.player.stream(test.blocks, test.rate)
            self.test = test
            self._clock.start()

    def _tick(self) -> None:
        """Store what has been heard by now, or stop if the sound cannot be trusted."""
        test = self.test
        playback = self.playback
        if not (test and playback):
            return
        if playback.error:
            self._fail(playback.error)
            return
        if playback.was_muted:
            self._stop("The sound is muted. Turn it on and start again; it will go on from a few seconds earlier.")
            return
        if self._context.player.lost or playback.dropouts > _MOST_DROPOUTS:
            self._stop("The sound was interrupted. Check the headphones, and start again.")
            return
        try:
            test.heard(playback.position)
        except Exception as error:
            self._fail(error)
            return
        self._bar.setRange(0, max(test.total, 1))
        self._bar.setValue(test.judged)
        self.status.setText(f"{test.judged:,} of {test.total:,} stretches judged in this recording.")
        if test.finished:
            self._next_recording()

    def _next_recording(self) -> None:
        number = self.recordings.currentIndex()
        del self._waiting[number]
        self.recordings.removeItem(number)
        self._stop("You have judged every stretch. Thank you.")
        if self._waiting:
            self._play()

    def _press(self) -> None:
        if self.test and self.playback and not self.playback.was_muted:
            matched = self.test.press(self.playback.position)
            self._flash("Marked" if matched else "No pause was found just before that press")

    def _take_back(self) -> None:
        if self.test and self.test.take_back():
            self._flash("Taken back")

    def _flash(self, text: str) -> None:
        self.feedback.setText(text)
        self._fade.start()

    def _fail(self, error: Exception) -> None:
        self._stop(explain(error))

    def _stop(self, status: str) -> None:
        self._clock.stop()
        self._context.player.stop()
        self.playback = None
        self._set_running(False, status)

    def _set_running(self, running: bool, status: str) -> None:
        self._running = running
        self.status.setText(status)
        self.recordings.setEnabled(not running)
        is_pack = bool(self._context.project.settings.annotation.rater)  # which keeps the value it was sent with
        self.reaction.setEnabled(not running and not is_pack)
        self.nucleus.setEnabled(running)
        self._start.setText("Pause (Enter)" if running else "Start (Enter)")
        self._start.setEnabled(bool(self._waiting))
        self._start.setFocus()

    def _close(self) -> None:
        self._stop("")
        self._context.tasks.start("", lambda _: None, key=_TASK)  # drops a recording that is still being prepared
        self.deleteLater()

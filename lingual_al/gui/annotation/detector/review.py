"""Active review's window: it plays a stretch, and one key answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from lingual_al.audio.playback import Playback
from lingual_al.errors import UserError, explain
from lingual_al.gui.shell.actions import Action, give_keys
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, label, row
from lingual_al.workflows.annotation.detector.review import Clip, Review
from lingual_al.workflows.annotation.detector.wording import review_status

TASK = "detector"  # the page's loading has this key too, so that it waits for the last retraining


class ReviewDialog(QDialog):
    """Plays each stretch of a review, and takes an answer once its pause has been reached."""

    def __init__(self, context: Context, review: Review, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Active review")
        self.review = review
        self.heard = False  # only then is an answer taken
        self._context = context
        self._clip: Clip | None = None
        self._playback: Playback | None = None
        self._working = False
        self._keys: list[Action] = []
        self._clock = QTimer(self, interval=20)
        self._clock.timeout.connect(self._follow_playback)

        self.prompt = label(role="heading")
        self.status = label(role="hint")
        self._answers = [
            self._command("Nucleus (A)", "A", partial(self._answer, nucleus=True)),
            self._command("Background (B)", "B", partial(self._answer, nucleus=False)),
        ]
        for answer in self._answers:
            answer.setMinimumHeight(110)
            answer.setStyleSheet("font-size: 16pt")
        title = label(f"{review.rater} is reviewing", "title")
        about = label(
            "You hear speech up to a pause. Is there an anticipation nucleus just before that pause? The detector "
            "picks each stretch and retrains on your answer. Such marks are left out of its scores and of agreement."
        )
        answers = row(*self._answers)
        self.setLayout(column(title, about, self.prompt, (answers, 1), self.status, self._other_commands()))
        give_keys(self, self._keys)
        self.resize(640, 380)
        self.finished.connect(self._close)
        self._advance()

    def _other_commands(self) -> QLayout:
        undo = partial(self._step, self.review.undo)
        self._keys.append(Action("", "Undo", undo, ["Ctrl+Z"]))
        return row(
            self._command("Play again (Space)", "Space", self._play),
            self._command("Skip (S)", "S", partial(self._step, self.review.skip)),
            self._command("Undo (Backspace)", "Backspace", undo),
            None,
            self._command("Close (Esc)", "Esc", self.reject),
        )

    def _command(self, text: str, key: str, run: Callable[[], object]) -> QPushButton:
        """A button, and a key that does the same."""
        self._keys.append(Action("", text, run, [key]))
        command = button(text, run)
        command.setAutoDefault(False)
        return command

    def _answer(self, *, nucleus: bool) -> None:
        if self.heard:
            self._step(partial(self.review.answer, nucleus))

    def _step(self, change: Callable[[], object]) -> None:
        """Change the review and go on, unless a task is still working on it."""
        if not self._working:
            change()
            self._advance()

    def _advance(self) -> None:
        self._working = True
        self._clip = None
        self._clock.stop()
        self._set_heard(False)
        self._context.player.stop()
        self._context.tasks.start("", self.review.advance, self._ask, key=TASK, failed=self._failed, supersede=False)

    def _ask(self, clip: Clip | None) -> None:
        self._working = False
        self._clip = clip
        if self.isVisible():
            self.status.setText(review_status(self.review))
            self.prompt.setText("Listen…" if clip else "No stretch is left to ask about.")
            self._play()

    def _failed(self, error: Exception) -> None:
        self._working = False
        self.prompt.setText(explain(error))

    def _play(self) -> None:
        if self._clip:
            try:
                self._playback = self._context.player.play(self._clip.samples, self._clip.rate)
                self._clock.start()
            except UserError as error:
                self._failed(error)

    def _follow_playback(self) -> None:
        if self._playback and self._clip:
            if self._playback.was_muted:
                self._clock.stop()
                self.prompt.setText("The sound is muted. Turn it on, and press Space to play it again.")
            elif self._playback.position >= self._clip.pause_at:
                self._clock.stop()
                self._set_heard(True)
                self.prompt.setText("Nucleus or background?")
            elif self._context.player.lost:
                self._clock.stop()
                self.prompt.setText("The sound output was lost. Connect it, and press Space.")

    def _set_heard(self, heard: bool) -> None:
        self.heard = heard
        for answer in self._answers:
            answer.setEnabled(heard)

    def _close(self) -> None:
        self._clock.stop()
        self._context.player.stop()

"""What the participant sees: no factor, file name or estimate, and no word that the researcher cannot change."""

from itertools import takewhile

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QPaintEvent, QPen, QScreen
from PySide6.QtWidgets import QLayout, QProgressBar, QSizePolicy, QStackedLayout, QWidget

from lingual_al.cues.scale import AnswerKind
from lingual_al.errors import UserError
from lingual_al.gui.listening.sessions.answers import CONFIRMING_KEYS, MOST_IN_A_ROW, make_panel
from lingual_al.gui.listening.sessions.buttons import Button, centred_label, key_hint
from lingual_al.gui.widgets import column, holder, row, scrolled, theme
from lingual_al.gui.widgets.keys import pressed_keys
from lingual_al.gui.widgets.theme import colours
from lingual_al.workflows.listening.sessions.procedure import Press, Procedure, Screen


class _Speaker(QWidget):
    """A sign that the sound is playing, in no language."""

    playing = False

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.scale(self.height() / 40, self.height() / 40)
            pen = QPen(colours().accent if self.playing else colours().line)
            pen.setWidth(4)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            for place, height in enumerate((4, 10, 16, 10, 4), -2):
                painter.drawLine(place * 8, -height, place * 8, height)


class ParticipantView(QWidget):
    """Draws a procedure's screen, and sends it the keys and clicks. Unless `full`, it is a slim strip."""

    escaped = Signal()
    pause_wanted = Signal()

    def __init__(self, procedure: Procedure, *, full: bool) -> None:
        super().__init__()
        self._procedure = procedure
        self._shown: Screen | None = None
        self._last_release = (0, 0)  # the key, and its time
        settings = procedure.settings
        self.setWindowTitle(" ")
        self.setAccessibleName(settings.texts.question)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        points = 20 if full else 10
        self.answers = make_panel(procedure.trials, lambda label: self._press("answer", label), points, full=full)
        self.replay = self._make_button(settings.texts.replay, settings.replay_key, "play", points * 4 // 5 + 1)
        self.play = self._make_button(settings.texts.play, settings.replay_key, "play", points)
        self.proceed = self._make_button(settings.texts.proceed, "Space", "proceed", points)
        self.text = centred_label("", points)
        self.stimulus_text = centred_label("", points)
        self.question = centred_label("", points)
        self.speaker = _Speaker()
        self.speaker.setFixedHeight(points * 3)
        self.progress = QProgressBar(textVisible=False, maximum=procedure.trials.progress.total)
        self.progress.setFixedHeight(6)
        self.progress.setAccessibleName("Progress")

        self._reading = scrolled(self.text)
        self._reading.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pages = QStackedLayout()
        notice, trial = self._screenful() if full else self._strip()
        self._notice = holder(notice)
        self._trial = holder(trial)
        self._pages.addWidget(self._notice)
        self._pages.addWidget(self._trial)
        self.setLayout(self._pages)
        theme.dress(self)
        if not full:  # only now does a button have the theme's padding
            lines = 2 if len(settings.scale.labels) > MOST_IN_A_ROW else 1
            self.setFixedHeight(lines * (self.proceed.sizeHint().height() + 8))
        self._has_replay = settings.replay_limit > 0 and procedure.trials.session.kind != "agent"
        self._full = full
        self.progress.setVisible(full and settings.show_progress)
        self.draw()

    def _make_button(self, text: str, key: str, press: Press, points: int) -> Button:
        return Button(text, key_hint(key, self._procedure.settings.texts), lambda: self._press(press), points)

    def _screenful(self) -> tuple[QLayout, QLayout]:
        """The layouts of a notice and of a trial, on a screen of their own."""
        settings = self._procedure.settings
        self.question.setProperty("role", "hint")
        # The buttons keep their place whatever the length of a stimulus's text, and whatever is hidden.
        above = holder(column(None, self.speaker, self.stimulus_text, self.question))
        middle = holder(column(self.answers))
        below = holder(column(None, row(None, (self.replay, 1), None), None, self.progress))
        for part in (above, middle, below):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        has_pictures = any(stimulus.pictures for stimulus in self._procedure.trials.study.stimuli)
        is_tall = has_pictures or len(settings.labels) > MOST_IN_A_ROW or settings.answer_kind == AnswerKind.SLIDER
        heights = (7, 9, 4) if is_tall else (9, 6, 5)
        trial = column(*zip((above, middle, below), heights, strict=True))
        notice = column((self._reading, 5), row(None, (self.play, 2), (self.proceed, 2), None), None)
        return row(None, (notice, 4), None), row(None, (trial, 4 if settings.scale.is_two_choice else 14), None)

    def _strip(self) -> tuple[QLayout, QLayout]:
        """The layouts of a notice and of a trial, in a strip of the experimenter's window."""
        scale = self._procedure.settings.scale
        width = 2 if scale.is_two_choice else 7
        notice = row((self._reading, 4), (self.play, 1), (self.proceed, 1))
        trial = row(self.speaker, (self.stimulus_text, 3), self.question, (self.answers, width), (self.replay, 1))
        for layout in (notice, trial):
            layout.setContentsMargins(0, 0, 0, 0)
        self.speaker.setFixedWidth(self.speaker.height())
        return notice, trial

    def fill(self, screen: QScreen) -> None:
        """Take up a whole screen."""
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.raise_()
        self.activateWindow()

    def draw(self) -> None:
        """Show the procedure's screen, if it has changed."""
        screen = self._procedure.screen
        if screen == self._shown:
            return
        new_trial = self._shown is None or self._shown.trial != screen.trial
        self._shown = screen
        if screen.kind in ("trial", "exposure"):
            self._pages.setCurrentWidget(self._trial)
            self._draw_trial(screen, new_trial=new_trial)
        else:
            self.text.setText(screen.text)
            self._pages.setCurrentWidget(self._notice)
        self.play.setVisible(screen.kind == "volume")
        self.proceed.setVisible(screen.kind in ("volume", "notice"))
        self.play.setEnabled("play" in screen.allowed)
        self.proceed.setEnabled("proceed" in screen.allowed)

    def _draw_trial(self, screen: Screen, *, new_trial: bool) -> None:
        texts = self._procedure.settings.texts
        asks = screen.kind == "trial"
        self.stimulus_text.setText(screen.text)
        prompt = texts.question if asks else texts.listen
        self.question.setText(screen.feedback or (prompt if self._full else ""))
        self.answers.setVisible(asks)
        self.replay.setVisible(asks and self._has_replay)
        self.replay.setEnabled("play" in screen.allowed)
        self.speaker.playing = screen.playing
        self.speaker.update()
        self.progress.setValue(self._procedure.trials.progress.done)
        if asks:
            try:
                self.answers.draw(screen, new_trial=new_trial)
            except UserError as error:  # nobody may answer with a button that lacks its picture
                self._procedure.fail(error)
                self.draw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = pressed_keys(event)
        held = self._is_repeat(event)
        screen = self._procedure.screen
        in_trial = screen.kind == "trial"
        replay_key = self._procedure.settings.replay_key.title()
        better_than_replay = list(takewhile(lambda name: name != replay_key, names))
        pauses = "P" in names and event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if (in_trial and not pauses and self.answers.take_key(better_than_replay, held=held)) or held:
            return
        if "Esc" in names:
            self.escaped.emit()
        elif pauses:
            self.pause_wanted.emit()
        elif CONFIRMING_KEYS.intersection(names) and not in_trial:
            self._press("proceed" if "proceed" in screen.allowed else "play")
        elif replay_key in names:
            self._press("play")
        else:
            self._reading.keyPressEvent(event)  # long instructions scroll

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._last_release = (event.key(), event.timestamp())

    def _is_repeat(self, event: QKeyEvent) -> bool:
        if event.isAutoRepeat():
            return True
        # On X11, Qt leaves some of a held key's repeats unflagged; each has the time of the release before it.
        return event.timestamp() != 0 and self._last_release == (event.key(), event.timestamp())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.escaped.emit()
        event.accept()

    def _press(self, press: Press, label: str = "") -> None:
        self._procedure.press(press, label)
        self.draw()

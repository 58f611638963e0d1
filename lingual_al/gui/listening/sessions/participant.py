"""What the participant sees: no factor, file name or estimate, and no word that the researcher cannot change."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QScreen
from PySide6.QtWidgets import QLabel, QLayout, QProgressBar, QPushButton, QSizePolicy, QStackedLayout, QWidget

from lingual_al.gui.widgets import column, holder, label, row, scrolled
from lingual_al.gui.widgets.keys import pressed_keys
from lingual_al.gui.widgets.theme import colours
from lingual_al.workflows.listening.sessions.procedure import Press, Procedure, Screen

_KEY_SIGNS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "Space": "␣"}
_CENTRE = Qt.AlignmentFlag.AlignCenter


def _centred_label(text: str, points: int, role: Literal["", "hint"] = "") -> QLabel:
    widget = label(text, role)
    widget.setAlignment(_CENTRE)
    widget.setStyleSheet(f"font-size: {points}pt")
    return widget


class _Button(QPushButton):
    """Acts as it goes down, which is the moment of the response, and wraps a long text."""

    def __init__(self, text: str, key: str, act: Callable[[], None], points: int) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: act())
        self.caption = label(text)
        key_name = key.title()
        sign = label(_KEY_SIGNS.get(key_name, key_name), "hint")
        self.caption.setStyleSheet(f"font-size: {points}pt")
        sign.setStyleSheet(f"font-size: {max(10, points * 3 // 5)}pt")
        for part in (self.caption, sign):
            part.setAlignment(_CENTRE)
        self._layout = column(None, self.caption, sign, None)
        self._layout.setSpacing(0)
        self._layout.setContentsMargins(6, 3, 6, 3)
        self.setLayout(self._layout)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.click()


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
        self._keys: dict[str, Press] = {
            settings.keys[0].title(): "left",
            settings.keys[1].title(): "right",
            settings.replay_key.title(): "play",
        }
        self.setWindowTitle(" ")
        self.setAccessibleName(settings.texts.question)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        points = 20 if full else 10
        self._make_buttons(points)
        self.text = _centred_label("", points)
        self.stimulus_text = _centred_label("", points)
        self.speaker = _Speaker()
        self.speaker.setFixedHeight(points * 3)
        self.progress = QProgressBar(textVisible=False, maximum=settings.max_trials)
        self.progress.setFixedHeight(6)
        self.progress.setAccessibleName("Progress")

        self._reading = scrolled(self.text)
        self._reading.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pages = QStackedLayout()
        notice, trial = self._screenful(points) if full else self._strip()
        self._notice = holder(notice)
        self._trial = holder(trial)
        self._pages.addWidget(self._notice)
        self._pages.addWidget(self._trial)
        layout = row(None, (self._pages, 4), None) if full else row(self._pages)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.replay.setVisible(settings.replay_limit > 0 and procedure.trials.session.kind != "agent")
        self.progress.setVisible(full and settings.show_progress)
        self.draw()

    def _make_buttons(self, points: int) -> None:
        settings = self._procedure.settings
        left_label, right_label = self._procedure.sides
        left_key, right_key = settings.keys
        large = points * 3 // 2
        small = points * 4 // 5 + 1
        self._presses: dict[_Button, Press] = {}
        self.left = self._make_button(settings.button(left_label), left_key, "left", large)
        self.right = self._make_button(settings.button(right_label), right_key, "right", large)
        self.replay = self._make_button(settings.texts.replay, settings.replay_key, "play", small)
        self.play = self._make_button(settings.texts.play, settings.replay_key, "play", points)
        self.proceed = self._make_button(settings.texts.proceed, "Space", "proceed", points)

    def _make_button(self, text: str, key: str, press: Press, points: int) -> _Button:
        button = _Button(text, key, lambda: self._press(press), points)
        self._presses[button] = press
        return button

    def _screenful(self, points: int) -> tuple[QLayout, QLayout]:
        """The layouts of a notice and of a trial, on a screen of their own."""
        question = _centred_label(self._procedure.settings.texts.question, points, "hint")
        # The buttons keep their place whatever the length of a stimulus's text.
        above = holder(column(None, self.speaker, self.stimulus_text, question))
        above.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        answers = row((self.left, 1), (self.right, 1))
        answers.setSpacing(40)
        below = column(None, row(None, (self.replay, 1), None), None, self.progress)
        notice = column((self._reading, 5), row(None, (self.play, 2), (self.proceed, 2), None), None)
        return notice, column((above, 5), (answers, 3), (below, 3))

    def _strip(self) -> tuple[QLayout, QLayout]:
        """The layouts of a notice and of a trial, in one line of the experimenter's window."""
        notice = row((self._reading, 4), (self.play, 1), (self.proceed, 1))
        trial = row(self.speaker, (self.stimulus_text, 3), (self.left, 1), (self.right, 1), (self.replay, 1))
        for layout in (notice, trial):
            layout.setContentsMargins(0, 0, 0, 0)
        self.speaker.setFixedWidth(self.speaker.height())
        self.setFixedHeight(self.left.sizeHint().height())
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
        self._shown = screen
        if screen.kind == "trial":
            self.stimulus_text.setText(screen.text)
            self._pages.setCurrentWidget(self._trial)
        else:
            self.text.setText(screen.text)
            self._pages.setCurrentWidget(self._notice)
        self.play.setVisible(screen.kind == "volume")
        self.proceed.setVisible(screen.kind in ("volume", "notice"))
        for button, press in self._presses.items():
            button.setEnabled(press in screen.allowed or press == screen.chosen)
            button.setDown(press == screen.chosen)
        self.speaker.playing = screen.playing
        self.speaker.update()
        self.progress.setValue(self._procedure.trials.progress.tests)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_repeat(event):
            return
        names = pressed_keys(event)
        press = next((self._keys[name] for name in names if name in self._keys), None)
        if "Esc" in names:
            self.escaped.emit()
        elif "P" in names and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pause_wanted.emit()
        elif {"Space", "Return", "Enter"}.intersection(names) and self._procedure.screen.kind != "trial":
            self._press("proceed" if "proceed" in self._procedure.screen.allowed else "play")
        elif press:
            self._press(press)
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

    def _press(self, press: Press) -> None:
        self._procedure.press(press)
        self.draw()

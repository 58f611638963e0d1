"""The experimenter's view of one session: its progress, its controls and the live estimates."""

from enum import StrEnum

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QComboBox, QProgressBar, QStackedWidget, QWidget

from lingual_al.gui.listening.results.panel import WeightsPanel
from lingual_al.gui.listening.sessions.participant import ParticipantView
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, empty_view, holder, label, row
from lingual_al.gui.widgets.devices import DeviceChooser
from lingual_al.parsing import name_key
from lingual_al.project.sessions import Session
from lingual_al.workflows.listening.sessions import wording
from lingual_al.workflows.listening.sessions.agent import AgentProcedure
from lingual_al.workflows.listening.sessions.procedure import Procedure
from lingual_al.workflows.listening.sessions.trials import SessionTrials


class _Pace(StrEnum):
    SLOW = "slow"
    STEADY = "steady"
    FAST = "fast"


class _Activity(StrEnum):
    """What is going on in a session that has not ended."""

    STOPPED = "stopped"
    PAUSED = "paused"
    AWAITING_SOUND = "awaiting_sound"
    SETTING_VOLUME = "setting_volume"
    READING = "reading"
    PRACTISING = "practising"
    LISTENING = "listening"


_PACE_CAPTIONS = {_Pace.SLOW: "Slow", _Pace.STEADY: "Steady", _Pace.FAST: "Fast"}
_SECONDS_A_TRIAL = {_Pace.SLOW: 2.0, _Pace.STEADY: 0.5, _Pace.FAST: 0.0}
_ACTIVITY_CAPTIONS = {
    _Activity.STOPPED: "Stopped. Every answer is kept, and it can be resumed.",
    _Activity.PAUSED: "Paused.",
    _Activity.AWAITING_SOUND: "Waiting for sound.",
    _Activity.SETTING_VOLUME: "Setting the volume.",
    _Activity.READING: "Reading, or taking a break.",
    _Activity.PRACTISING: "Practising.",
    _Activity.LISTENING: "Listening.",
}
_MUTED_WARNING = "The sound output is muted, or its volume is at zero. No answer is stored until it is turned on."


class Running(QWidget):
    """Moves a session's procedure on with a timer, and shows the experimenter how it goes."""

    dismissed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.procedure: Procedure | None = None
        self.view: ParticipantView | None = None  # there for as long as someone is in the seat
        self._screen: QScreen | None = None
        self._drawn: object = None
        self._timer = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        QGuiApplication.instance().screenRemoved.connect(self._screen_removed)  # type: ignore[union-attr]

        self.title = label(role="title", wrap=False)
        self.state = label()
        self.counts = label(role="hint", wrap=False)
        self.problem = label(role="warning")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedHeight(8)
        self.bar.setAccessibleName("Trials done")
        self.pace = QComboBox()
        self.pace.setAccessibleName("The agent's pace")
        for pace, caption in _PACE_CAPTIONS.items():
            self.pace.addItem(caption, pace.value)
        self.pace.setCurrentIndex(self.pace.findData(_Pace.STEADY.value))
        self.devices = DeviceChooser(context)
        self.pause_button = button("Pause", self.toggle_pause)
        self.devices.changed.connect(lambda: self.pause_button.setDisabled(self.devices.looking))
        self.stop_button = button("Stop", self.stop)
        self.next_button = button("Next session", self.dismissed.emit, primary=True)
        self.panel = WeightsPanel(context)
        self.reveal_button = button("Show the estimates", self._reveal)
        self._lay_out()

    def _lay_out(self) -> None:
        advice = "They stay hidden while the participant may be looking at this screen."
        self._cover = empty_view("The estimates are hidden", advice, self.reveal_button)
        self._estimates = QStackedWidget()
        self._estimates.addWidget(self._cover)
        self._estimates.addWidget(self.panel)
        self._seat_layout = column()
        self._seat_layout.setContentsMargins(6, 4, 6, 4)
        self._seat = holder(self._seat_layout, card=True)
        layout = column(
            row(self.title, (self.state, 1), self.pace, self.pause_button, self.stop_button, self.next_button),
            row((self.bar, 1), self.counts),
            self.problem,
            self.devices,
            self._seat,
            (self._estimates, 1),
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def begin(self, trials: SessionTrials, screen: QScreen | None) -> None:
        """Seat the listener on a screen of their own, or in this window."""
        if trials.session.kind == "agent":
            self.procedure = AgentProcedure(trials, self._context.player)
        else:
            self.procedure = Procedure(trials, self._context.player)
        self._screen = screen
        self._drawn = None
        view = ParticipantView(self.procedure, full=screen is not None)
        self.view = view
        view.escaped.connect(self.stop)
        view.pause_wanted.connect(self.toggle_pause)
        self._estimates.setCurrentWidget(self._cover)
        if screen != self.window().screen():
            self._reveal()
        if screen:
            view.fill(screen)
        else:
            self._seat_layout.addWidget(view)
        self._seat.setVisible(screen is None)
        view.setFocus()
        self._timer.start()
        self._tick()

    def toggle_pause(self) -> None:
        if self.procedure and self.view and not self.devices.looking:
            if self.procedure.paused:
                self.procedure.go_on()
            else:
                self.procedure.pause()
            self.view.activateWindow()
            self.view.setFocus()

    def stop(self) -> None:
        """Empty the seat. An unfinished session can be resumed later."""
        view = self.view
        self.view = None  # first, because closing the view calls this again
        if view and self.procedure:
            self._timer.stop()
            view.releaseKeyboard()
            view.close()
            view.deleteLater()
            self._seat.hide()
            try:
                self.procedure.close()
            finally:
                self._draw(self.procedure)
                self.window().activateWindow()
                self.next_button.setFocus()

    def _tick(self) -> None:
        procedure, view = self.procedure, self.view
        if not (procedure and view):
            return
        if isinstance(procedure, AgentProcedure):
            procedure.seconds = _SECONDS_A_TRIAL[_Pace(self.pace.currentData())]
        procedure.tick()
        view.draw()
        self._draw(procedure)
        if procedure.over and not self._screen:
            self.stop()

    def _draw(self, procedure: Procedure) -> None:
        trials = procedure.trials
        progress = trials.progress
        seated = self.view is not None
        activity = _activity(procedure, seated=seated)
        # This runs at every tick, so the widgets are touched only when something has changed.
        drawn = (trials.session.id, progress, trials.ended, activity, procedure.over, procedure.problem)
        if drawn == self._drawn:
            return
        self._drawn = drawn
        self.title.setText(_title(trials.session))
        state = wording.ending_sentence(trials.ended) if trials.ended else _ACTIVITY_CAPTIONS[activity]
        self.state.setText(f"{state} {wording.whereabouts(trials)}".strip())
        self.bar.setRange(0, progress.total)
        self.bar.setValue(progress.total if trials.ended else progress.done)
        self.counts.setText(wording.progress_line(progress, person=trials.session.kind != "agent"))
        self._draw_controls(procedure, seated=seated)
        self._direct_keys(procedure)
        if self._estimates.currentWidget() is self.panel:
            self.panel.refresh()

    def _draw_controls(self, procedure: Procedure, *, seated: bool) -> None:
        is_agent = procedure.trials.session.kind == "agent"
        has_problem = bool(procedure.problem)
        self.problem.setText(_MUTED_WARNING if procedure.awaits_sound else procedure.problem)
        self.problem.setVisible(has_problem or procedure.awaits_sound)
        offer_devices = seated and has_problem and not is_agent
        if offer_devices and self.devices.isHidden():
            self.devices.refresh()
        self.devices.setVisible(offer_devices)
        self.pace.setVisible(seated and is_agent)
        self.pause_button.setText("Continue" if procedure.paused else "Pause")
        self.pause_button.setVisible(seated and not procedure.over)
        self.stop_button.setText("Close the participant's window" if procedure.over else "Stop")
        self.stop_button.setVisible(seated)
        self.next_button.setVisible(not seated)

    def _direct_keys(self, procedure: Procedure) -> None:
        """The experimenter's clicks must not take the keys away from a participant at another screen."""
        if not self.view or not self._screen or self._screen == self.window().screen():
            return
        if procedure.paused or procedure.over:
            self.view.releaseKeyboard()
        else:
            self.view.grabKeyboard()

    def _reveal(self) -> None:
        if self.procedure:
            self.panel.follow(self.procedure.trials.session.id)
            self._estimates.setCurrentWidget(self.panel)

    def _screen_removed(self, screen: QScreen) -> None:
        if screen == self._screen:
            self.stop()


def _activity(procedure: Procedure, *, seated: bool) -> _Activity:
    if not seated:
        return _Activity.STOPPED
    if procedure.paused:
        return _Activity.PAUSED
    if procedure.awaits_sound:
        return _Activity.AWAITING_SOUND
    if procedure.screen.kind == "volume":
        return _Activity.SETTING_VOLUME
    if procedure.screen.kind == "notice" or not procedure.trial:
        return _Activity.READING
    if procedure.trial.role == "practice":
        return _Activity.PRACTISING
    return _Activity.LISTENING


def _title(session: Session) -> str:
    if session.kind == "pilot" and "pilot" not in name_key(session.participant):
        return f"{wording.session_name(session)} (pilot)"
    return wording.session_name(session)

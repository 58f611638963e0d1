"""The Run page: seat a listener, then follow the session."""

from collections.abc import Sequence

from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QStackedWidget

from lingual_al.gui.listening.sessions.loopback import LoopbackDialog
from lingual_al.gui.listening.sessions.running import Running
from lingual_al.gui.listening.sessions.seating import Seating
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import column, holder, label, scrolled
from lingual_al.workflows.listening.sessions.trials import SessionTrials


class SessionsPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.seating = Seating(context)
        self.running = Running(context)
        self.seating.seated.connect(self._begin)
        self.running.dismissed.connect(self.refresh)
        self.running.dismissed.connect(self.seating.participant.setFocus)
        self._stack = QStackedWidget()
        forms = column(label("Run a session", "title"), (self.seating, 1))
        forms.setContentsMargins(0, 0, 0, 0)
        self._forms = scrolled(holder(forms))
        self._stack.addWidget(self._forms)
        self._stack.addWidget(self.running)
        self.setLayout(column(self._stack))

    def action_table(self) -> Sequence[Action]:
        seating, running = self.seating, self.running

        def seated() -> bool:
            return running.view is not None

        return [
            Action("Session", "Start session", seating.start, ["Ctrl+Return"], enabled=seating.isVisible),
            Action("Session", "Start agent", seating.start_agent, ["Ctrl+G"], enabled=seating.isVisible),
            Action("Session", "Pause or continue", running.toggle_pause, ["Ctrl+P"], enabled=seated),
            Action("Session", "Stop", running.stop, ["Esc"], enabled=seated),
            Action("Session", "Measure the sound delay…", self._measure_delay, enabled=lambda: not self.busy()),
        ]

    def refresh(self) -> None:
        if not self.busy():
            self._stack.setCurrentWidget(self._forms)
            self.seating.refresh()

    def busy(self) -> str:
        if self.running.view or self.seating.starting:
            return "A session is running. Stop it first."
        return ""

    def shut_down(self) -> None:
        self.running.stop()

    def _measure_delay(self) -> None:
        dialog = LoopbackDialog(self.context, self)
        dialog.finished.connect(self.seating.devices.refresh)
        dialog.open()

    def _begin(self, trials: SessionTrials, screen: QScreen | None) -> None:
        self._stack.setCurrentWidget(self.running)
        self.running.begin(trials, screen)

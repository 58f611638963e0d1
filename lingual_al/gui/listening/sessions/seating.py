"""The forms that put a participant, a pilot or a virtual agent in the listener's seat."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from lingual_al.errors import UserError
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import TableView, button, choose_table, column, confirm, holder, label, row
from lingual_al.gui.widgets.devices import DeviceChooser
from lingual_al.jobs import Runner
from lingual_al.parsing import name_key
from lingual_al.workflows.listening.sessions import seating, wording
from lingual_al.workflows.listening.sessions.seating import SeatingOverview
from lingual_al.workflows.listening.sessions.start import resume, start, start_agent, start_return_visit
from lingual_al.workflows.listening.sessions.trials import SessionTrials
from lingual_al.workflows.listening.sessions.visits import CanReturn, Unfinished

_IN_THIS_WINDOW = -1  # in the list of screens, where every other entry holds a screen's name


class Seating(QWidget):
    """Starts or resumes a session, and hands it on with `seated`."""

    seated = Signal(object, object)  # SessionTrials, and the participant's QScreen or None for this window

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._overview: SeatingOverview | None = None
        self._scenario: Path | None = None
        self._proposed_id = ""
        self.starting = False

        self.participant = QLineEdit()
        self.participant.returnPressed.connect(self.start)
        self.fields: dict[str, QComboBox] = {}
        self.pilot = QCheckBox("Pilot run: kept, but left out of the results")
        self.pilot.toggled.connect(self._propose_id)
        self.devices = DeviceChooser(context)
        self.devices.changed.connect(self._enable)
        self.devices.setFocusProxy(self.devices.outputs)
        self.screens = QComboBox()
        self.screens.currentIndexChanged.connect(self._screen_chosen)
        self.summary = label(role="hint")
        self.start_button = button("Start session", self.start, primary=True)

        self.unfinished = TableView("Unfinished sessions")
        self.unfinished.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.unfinished.activated.connect(self._resume_selected)
        self.resume_button = button("Resume", self._resume_selected)

        self.scenario_name = label()
        self.agent_button = button("Start agent", self.start_agent)

        person_card = self._person_card()
        self._resuming = self._resuming_card()
        people = column(person_card, self._resuming, None)
        layout = row((people, 3), (column(self._agent_card(), None), 2))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._resuming.hide()
        self._enable()

    def _person_card(self) -> QWidget:
        self._form = QFormLayout()
        self._form.addRow("Participant id", self.participant)
        self._form.addRow("Sound output", self.devices)
        self._form.addRow("Participant's screen", self.screens)
        self._form.addRow("", self.pilot)
        keys = label("Ctrl+P pauses. Esc closes the participant's window, and every answer is kept.", "hint")
        layout = column(
            label("Participant", "heading"),
            row((self.summary, 1), button("Set up…", lambda: self._context.go("stimuli"))),
            self._form,
            row((keys, 1), self.start_button),
        )
        return holder(layout, card=True)

    def _resuming_card(self) -> QWidget:
        layout = column(label("Unfinished sessions", "heading"), self.unfinished, row(None, self.resume_button))
        return holder(layout, card=True)

    def _agent_card(self) -> QWidget:
        about = (
            "Watch the method at work. An agent answers by the probabilities in a scenario table. "
            "It needs no sound, and its answers never mix with people's."
        )
        layout = column(
            label("Virtual agent", "heading"),
            label(about, "hint"),
            row((self.scenario_name, 1), button("Choose scenario…", self._choose_scenario)),
            row(None, self.agent_button),
        )
        return holder(layout, card=True)

    def refresh(self) -> None:
        project = self._context.project
        self._context.tasks.start("", lambda _: seating.overview(project), self._show, key="seating")
        self.devices.refresh()
        self._list_screens()

    def _list_screens(self) -> None:
        """Other screens come first, so that one of them is the default."""
        chosen = self.screens.currentData()
        this_screen = self.window().screen()
        self.screens.clear()
        for screen in QGuiApplication.screens():
            if screen != this_screen:
                self.screens.addItem(f"Other screen ({screen.name()})", screen.name())
        self.screens.addItem("This screen", this_screen.name())
        self.screens.addItem("In this window, beside the estimates (pilots only)", _IN_THIS_WINDOW)
        for index in range(self.screens.count()):
            if self.screens.itemData(index) == chosen:
                self.screens.setCurrentIndex(index)
                break

    def start(self) -> None:
        if not self.start_button.isEnabled():
            return
        project, player = self._context.project, self._context.player
        participant = self.participant.text()
        fields, pilot = self._typed_fields(), self.pilot.isChecked()
        seat = partial(self._seat, partial(start, project, player, participant, fields, pilot=pilot))
        empty = seating.fields_left_empty(project, self._overview.fields if self._overview else {}, fields)
        is_new = not self._overview or name_key(participant) not in self._overview.used_ids
        if empty and is_new and not pilot:
            question = wording.empty_fields_question(participant, empty, project.settings.listening)
            confirm(self, question, "Start without", seat)
        else:
            seat()

    def start_agent(self) -> None:
        if not self._scenario:
            self._choose_scenario()
        if self._scenario and not self.starting:
            self._seat(partial(start_agent, self._context.project, self._scenario))

    def _typed_fields(self) -> dict[str, str]:
        return {name: box.currentText() for name, box in self.fields.items()}

    def _resume(self, session_id: str) -> None:
        self._seat(lambda _: resume(self._context.project, self._context.player, session_id))

    def _resume_selected(self) -> None:
        if self._overview and self.resume_button.isEnabled():
            for index in self.unfinished.selected_rows():
                self._resume(self._overview.unfinished[index].session.id)

    def _seat(self, work: Callable[[Runner], SessionTrials]) -> None:
        self.starting = True
        self._enable()
        self._context.tasks.start("Preparing the session", work, self._seated, failed=self._refused)

    def _seated(self, trials: SessionTrials) -> None:
        self.starting = False
        self._enable()
        kind = trials.session.kind
        if kind != "agent":
            self.participant.clear()
            for box in self.fields.values():
                box.clearEditText()
        here = kind == "agent" or (kind == "pilot" and self._in_this_window())
        self.seated.emit(trials, None if here else self._screen())
        if self.pilot.isEnabled():
            self.pilot.setChecked(False)  # or the next participant's answers would count for nothing

    def _refused(self, error: Exception) -> None:
        self.starting = False
        self._enable()
        if isinstance(error, Unfinished):
            confirm(self, f"{error} Resume it where it stopped?", "Resume", partial(self._resume, error.session.id))
        elif isinstance(error, CanReturn):
            project, player = self._context.project, self._context.player
            work = partial(start_return_visit, project, player, error.session.participant)
            question = wording.return_question(error, project.settings.listening)
            confirm(self, question, f"Start visit {error.visit}", partial(self._seat, work))
        else:
            self._context.tasks.failed.emit(error)

    def _screen(self) -> QScreen:
        """The chosen screen, or this one if that has been unplugged."""
        for screen in QGuiApplication.screens():
            if screen.name() == self.screens.currentData():
                return screen
        return self.window().screen()

    def _in_this_window(self) -> bool:
        return self.screens.currentData() == _IN_THIS_WINDOW

    def _show(self, overview: SeatingOverview) -> None:
        self._overview = overview
        self._scenario = self._scenario or overview.scenario
        if isinstance(overview.study, UserError):
            self.summary.setText(str(overview.study))
        else:
            self.summary.setText(wording.study_summary(overview.study))
        self._propose_id()
        self._show_fields(overview.fields)
        table = wording.unfinished_table(overview.unfinished)
        self.unfinished.show_rows(table.header, table.rows)
        self.unfinished.selectRow(0)
        self._resuming.setVisible(bool(overview.unfinished))
        self._enable()

    def _show_fields(self, fields: dict[str, list[str]]) -> None:
        """Make a box for each participant field under the id, keeping what has been typed."""
        typed = self._typed_fields()
        for box in self.fields.values():
            self._form.removeRow(box)
        self.fields = {}
        previous: QWidget = self.participant
        for position, (name, values) in enumerate(fields.items(), 1):
            box = QComboBox(editable=True)
            box.setAccessibleName(name)
            box.addItems(values)
            box.setEditText(typed.get(name, ""))
            self.fields[name] = box
            self._form.insertRow(position, label(name[:1].upper() + name[1:], wrap=False), box)
            self.setTabOrder(previous, box)
            previous = box

    def _propose_id(self) -> None:
        if self._overview and self.participant.text() in ("", self._proposed_id):
            self._proposed_id = self._overview.next_pilot_id if self.pilot.isChecked() else self._overview.next_id
            self.participant.setText(self._proposed_id)

    def _screen_chosen(self) -> None:
        """Only a pilot may see the estimates, so that choice ticks and locks the box until it is taken back."""
        if self._in_this_window():
            self.pilot.setChecked(True)
            self.pilot.setEnabled(False)
        elif not self.pilot.isEnabled():
            self.pilot.setChecked(False)
            self.pilot.setEnabled(True)

    def _choose_scenario(self) -> None:
        self._scenario = choose_table(self, "Choose a scenario table") or self._scenario
        self._enable()

    def _enable(self) -> None:
        can_hear = self.devices.ready and not self.starting
        has_study = self._overview is not None and not isinstance(self._overview.study, UserError)
        self.start_button.setEnabled(can_hear and has_study)
        self.resume_button.setEnabled(can_hear)
        self.agent_button.setEnabled(not self.starting)
        self.scenario_name.setText(self._scenario.name if self._scenario else "No scenario chosen")

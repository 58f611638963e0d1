"""The participants page: every session, who counts, and the booths."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel
from PySide6.QtWidgets import QFormLayout, QLineEdit, QSpinBox, QStackedWidget, QWidget

from lingual_al.figures.report import TextTable
from lingual_al.gui.exchange import file_menu
from lingual_al.gui.listening.participants.leftovers import show_leftovers
from lingual_al.gui.listening.stimuli.page import SetupTab
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import (
    TableView,
    button,
    choose_folder,
    column,
    confirm,
    empty_view,
    holder,
    label,
    row,
    scrolled,
    tell,
)
from lingual_al.gui.widgets.forms import ask
from lingual_al.jobs import Runner
from lingual_al.project.settings.listening import MAX_BOOTHS
from lingual_al.words import counted, name_some
from lingual_al.workflows.listening.participants import counting, wording
from lingual_al.workflows.listening.participants.booths import make_booths
from lingual_al.workflows.listening.participants.counting import SessionRow


class ParticipantsPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._sessions: list[SessionRow] = []
        self.summary = label(role="heading")
        self.table = TableView("Sessions")
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.details = scrolled(QWidget())
        self.details.setAccessibleName("Details of the session")
        self.details.setFixedWidth(self.fontMetrics().averageCharWidth() * 54)
        self._edits = [
            Action("Participants", "Exclude…", self._exclude, ["Ctrl+E"], enabled=lambda: bool(self._chosen())),
            Action("Participants", "Include again", self._include, ["Ctrl+I"], enabled=self._any_excluded_by_hand),
            Action("Participants", "Correct…", self._correct, ["F2"], enabled=lambda: len(self._chosen()) == 1),
            Action("Participants", "Erase…", self._erase, enabled=lambda: bool(self._chosen())),
        ]
        self._buttons = [button(action.text, action.run) for action in self._edits]
        self._others = [
            Action("Participants", "Exclusion criteria…", lambda: context.go("stimuli", tab=SetupTab.PARTICIPANTS)),
            Action("Participants", "Make booth copies…", self._make_booths),
            Action("Participants", "Merge copies…", lambda: file_menu.merge_copies(context, self)),
        ]
        self._lay_out()
        self._show_selection()

    def _lay_out(self) -> None:
        listing = column(self.summary, (self.table, 1), row(*self._buttons, None))
        sessions = row((listing, 1), self.details)
        sessions.setContentsMargins(0, 0, 0, 0)
        self._sessions_view = holder(sessions)
        self._empty_view = empty_view(
            "No sessions yet",
            "Each session is listed here, where you can exclude it or erase it. "
            "To test in several booths at once, make booth copies first, and merge them afterwards.",
            button("Run a session", lambda: self.context.go("sessions"), primary=True),
        )
        self._views = QStackedWidget()
        self._views.addWidget(self._sessions_view)
        self._views.addWidget(self._empty_view)
        top = row(label("Participants", "title", wrap=False), None)
        for action in self._others:
            top.addWidget(button(action.text, action.run))
        self.setLayout(column(top, (self._views, 1)))

    def action_table(self) -> Sequence[Action]:
        return [*self._edits, *self._others]

    def refresh(self) -> None:
        project = self.context.project

        def read(_: Runner) -> tuple[list[SessionRow], TextTable]:
            rows = counting.session_rows(project)
            return rows, wording.roster_table(rows)

        self.context.tasks.start("Reading the sessions", read, self._show, key="roster")

    def _show(self, roster: tuple[list[SessionRow], TextTable]) -> None:
        chosen_before = self._chosen_ids()
        self.table.clearSelection()
        self._sessions, table = roster
        self.summary.setText(wording.roster_summary(self._sessions))
        self.table.show_rows(table.header, table.rows)
        self._views.setCurrentWidget(self._sessions_view if self._sessions else self._empty_view)
        if chosen_before:
            self._select(chosen_before[0])
        self._show_selection()

    def _select(self, session_id: str) -> None:
        whole_row = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        for number, listed in enumerate(self._sessions):
            if listed.session.id == session_id:
                self.table.selectionModel().setCurrentIndex(self.table.model().index(number, 0), whole_row)

    def _chosen(self) -> list[SessionRow]:
        return [self._sessions[number] for number in self.table.selected_rows()]

    def _chosen_ids(self) -> list[str]:
        return [chosen.session.id for chosen in self._chosen()]

    def _any_excluded_by_hand(self) -> bool:
        return any(chosen.session.excluded for chosen in self._chosen())

    def _show_selection(self) -> None:
        for action, action_button in zip(self._edits, self._buttons, strict=True):
            action_button.setEnabled(action.enabled is None or action.enabled())
        chosen = self._chosen()
        facts = QFormLayout()
        if len(chosen) == 1:
            for name, value in wording.details(chosen[0]):
                facts.addRow(label(name, "hint", wrap=False), label(value))
        else:
            facts.addRow(label("Select one session to see its details.", "hint"))
        self.details.setWidget(holder(facts, card=True))

    def _exclude(self) -> None:
        session_ids = self._chosen_ids()
        reason = QLineEdit()

        def exclude() -> None:
            counting.exclude(self.context.project, session_ids, reason.text())
            self.refresh()

        advice = "Its answers are kept, but feed neither the results nor later listeners. You can include it again."
        ask(self, "Exclude a session", advice, {"Reason": reason}, exclude, "Exclude")

    def _include(self) -> None:
        counting.include(self.context.project, self._chosen_ids())
        self.refresh()

    def _correct(self) -> None:
        project = self.context.project
        session = self._chosen()[0].session
        id_box = QLineEdit(session.participant)
        boxes = {field: QLineEdit(session.fields.get(field, "")) for field in project.settings.listening.typed_fields}

        def correct() -> None:
            counting.correct(project, session, id_box.text(), {field: box.text() for field, box in boxes.items()})
            self.refresh()

        form = {"Participant id": id_box} | {field.capitalize(): box for field, box in boxes.items()}
        ask(
            self,
            "Correct a session",
            "The answers stay as they are. The change holds for every visit.",
            form,
            correct,
            "Correct",
        )

    def _erase(self) -> None:
        project = self.context.project
        names = list(dict.fromkeys(chosen.session.participant for chosen in self._chosen()))
        count = len(counting.sessions_of(project, names))

        def erased(leftovers: list[Path]) -> None:
            self.context.say("Erased. Merge this project into any booth copies to erase it there too.")
            self.refresh()
            if leftovers:
                show_leftovers(self, f"Erased {name_some(names)}.", project.path, leftovers)

        confirm(
            self,
            f"Erase {name_some(names)} for good?\n\nThis removes {counted(count, 'session')} with all answers, "
            "from the project and from its backups, and cannot be undone. Files that you exported are not touched.",
            "Erase for good",
            lambda: self.context.tasks.start("Erasing", lambda _: counting.erase(project, names), erased),
        )

    def _make_booths(self) -> None:
        count = QSpinBox(minimum=1, maximum=MAX_BOOTHS, value=2)

        def made(copies: list[Path]) -> None:
            tell(self, f"The copies are in {copies[0].parent}. Open one in each booth, and merge them here afterwards.")

        def make() -> None:
            folder = choose_folder(self, "Where to put the copies")
            if folder:
                work = partial(make_booths, self.context.project, folder, count.value())
                self.context.tasks.start("Making booth copies", work, made)

        hint = "Each copy has its own participant ids (B1-001, B2-001, …) and its own share of the counterbalancing."
        ask(self, "Make booth copies", hint, {"Booths": count}, make, "Choose a folder…")

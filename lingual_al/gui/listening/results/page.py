"""The Results page: the overview, figures and numbers of one listener, a group or everyone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from PySide6.QtWidgets import QComboBox, QStackedLayout, QTabWidget

from lingual_al.figures.report import TextTable
from lingual_al.gui.exchange import export_menu, file_menu
from lingual_al.gui.listening.results.names_dialog import ask_for_names
from lingual_al.gui.listening.results.panel import WeightsPanel
from lingual_al.gui.listening.results.tabs import FiguresTab, TablesTab
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import button, column, empty_view, holder, label, row
from lingual_al.gui.widgets.figure_view import FigureView
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.results import wording
from lingual_al.workflows.listening.results.charts import OverviewFigures, ReadoutFigures
from lingual_al.workflows.listening.results.predictions import predict_labels
from lingual_al.workflows.listening.results.readout import (
    PooledReadout,
    Readout,
    Results,
    Subject,
    SubjectKind,
    load_results,
    read_out,
)
from lingual_al.workflows.listening.results.wording.numbers import items_table, numbers_table, reaction_times_table
from lingual_al.workflows.listening.results.wording.occasions import occasions_table


@dataclass(frozen=True, eq=False)
class _PreparedResults:
    """All that the tabs show of one subject, made outside the window's thread."""

    readout: Readout
    figures: ReadoutFigures
    overview: OverviewFigures
    tables: list[TextTable]


class ResultsPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._results = Results(None, [])
        self._wanted_session: str | None = None
        self.subject = QComboBox(maxVisibleItems=20, minimumContentsLength=28)
        self.subject.setAccessibleName("Whose results to show")
        self.subject.setStyleSheet("combobox-popup: 0")  # a scrolling list, even for 200 listeners
        self.subject.currentIndexChanged.connect(self._read_out)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Views of the results")
        self._lay_out()
        # Made all at once, the tabs would stall the window. So each is made in a turn, while the answers are read.
        context.tasks.in_turn(lambda: self.tabs.addTab(self.panel, "Overview"))
        context.tasks.in_turn(lambda: self.tabs.addTab(self.figures, "Figures"))
        context.tasks.in_turn(lambda: self.tabs.addTab(self.tables, "Numbers"))

    @cached_property
    def panel(self) -> WeightsPanel:
        panel = WeightsPanel(self.context, on_edit=self._read_out)
        panel.setContentsMargins(9, 9, 9, 9)
        for view in panel.views:
            self._connect(view)
        return panel

    @cached_property
    def figures(self) -> FiguresTab:
        figures = FiguresTab(self.context, on_edit=self._read_out)
        self._connect(figures.view)
        return figures

    @cached_property
    def tables(self) -> TablesTab:
        return TablesTab(self.context, self._ask_for_names)

    def _connect(self, view: FigureView) -> None:
        view.picked.connect(self._open_listener)
        view.edit_menu.addSeparator()
        view.edit_menu.addAction("Names and units…", self._ask_for_names)

    def _lay_out(self) -> None:
        context = self.context
        top = row(
            label("Results", "title", wrap=False),
            self.subject,
            None,
            button("Export…", partial(export_menu.export, context, self)),
            button("Report…", partial(export_menu.report, context, self), primary=True),
        )
        self._results_view = holder(column(top, (self.tabs, 1)))
        self._empty_view = empty_view(
            "No answers yet",
            "Run a listener or a virtual agent, or import another study's table of responses.",
            button("Go to Run", partial(context.go, "sessions"), primary=True),
            button("Import responses…", partial(file_menu.import_files, context, self)),
        )
        self._views = QStackedLayout(self)
        self._views.addWidget(holder(column()))  # blank until the answers have been read
        self._views.addWidget(self._empty_view)
        self._views.addWidget(self._results_view)

    def action_table(self) -> Sequence[Action]:
        return [
            Action("Results", "Next listener or group", partial(self._step, 1), ["Ctrl+Down"]),
            Action("Results", "Previous listener or group", partial(self._step, -1), ["Ctrl+Up"]),
        ]

    def refresh(self) -> None:
        work = partial(load_results, self.context.project)
        self.context.tasks.start("Reading the answers", work, self._list_subjects, key=self)

    def reveal(self, session: str) -> None:
        """Show this session's results at the next refresh."""
        self._wanted_session = session

    def _step(self, by: int) -> None:
        index = self.subject.currentIndex() + by
        if 0 <= index < self.subject.count():
            self.subject.setCurrentIndex(index)

    def _chosen_subject(self) -> Subject | None:
        if not self._results.subjects:
            return None
        return self._results.subjects[self.subject.currentIndex()]

    def _index_to_choose(self, subjects: Sequence[Subject]) -> int:
        """The session that was asked for, or else whoever is shown now, or else the first."""
        chosen = self._chosen_subject()
        for index, subject in enumerate(subjects):
            if self._wanted_session:
                if subject.kind is SubjectKind.SESSION and subject.session_id == self._wanted_session:
                    return index
            elif subject == chosen:
                return index
        return 0

    def _list_subjects(self, results: Results) -> None:
        index = self._index_to_choose(results.subjects)
        self._results = results
        self._wanted_session = None
        self.subject.blockSignals(True)
        self.subject.clear()
        self.subject.addItems([wording.subject_caption(subject) for subject in results.subjects])
        self.subject.setCurrentIndex(index)
        self.subject.blockSignals(False)
        self._views.setCurrentWidget(self._results_view if results.subjects else self._empty_view)
        self._read_out()

    def _read_out(self) -> None:
        subject = self._chosen_subject()
        if subject is None:
            return
        project = self.context.project
        analysis = self._results.analysis

        def prepare(runner: Runner) -> _PreparedResults:
            readout = read_out(project, analysis, subject, runner)
            figures = ReadoutFigures(readout, project.settings.figures)
            return _PreparedResults(readout, figures, figures.overview(), _tables(project, readout, figures))

        # What is on screen belongs to someone else until the new readout arrives.
        self.tabs.setEnabled(False)
        self.context.tasks.start("Drawing the results", prepare, self._show, key=self.tabs)

    def _show(self, prepared: _PreparedResults) -> None:
        self.tabs.setEnabled(True)
        self.panel.show_readout(prepared.readout, prepared.overview)
        self.figures.offer(prepared.figures)
        self.tables.offer(prepared.tables)

    def _open_listener(self, participant: str) -> None:
        readout = self.panel.readout
        fitted = readout.analysis.sessions if readout and readout.analysis else []
        ids = [session.id for session in fitted if session.participant == participant]
        for index, subject in enumerate(self._results.subjects):
            if subject.kind is SubjectKind.SESSION and subject.session_id in ids:
                self.subject.setCurrentIndex(index)
                self.tabs.setCurrentIndex(0)
                return

    def _ask_for_names(self) -> None:
        if self.panel.readout:
            ask_for_names(self, self.context.project, self.panel.readout, self._read_out)


def _tables(project: Project, readout: Readout, figures: ReadoutFigures) -> list[TextTable]:
    """Those that have rows. Items and reaction times are of the whole study, and a difference predicts no labels."""
    kind = readout.subject.kind if isinstance(readout, PooledReadout) else SubjectKind.SESSION
    tables = [
        wording.readout_weights_table(readout, figures.weights),
        occasions_table(readout.design, readout.scale, readout.summary, readout.units),
        numbers_table(readout.numbers, readout.scale),
    ]
    if readout.analysis and kind in (SubjectKind.EVERYONE, SubjectKind.AGENTS):
        tables += [items_table(readout.analysis), reaction_times_table(readout.analysis)]
    if kind is not SubjectKind.DIFFERENCE:
        predicted = predict_labels(project, readout.design, readout.scale, readout.summary)
        tables.append(wording.predictions_table(readout, predicted))
    return [table for table in tables if table.rows]

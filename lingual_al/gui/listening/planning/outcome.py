"""The right side of the Plan page: what the virtual studies show."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabWidget, QWidget

from lingual_al.figures.report import TextTable
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import TableView, button, column, empty_view, holder, label, row
from lingual_al.gui.widgets.charts import ChartView
from lingual_al.workflows.listening.planning import charts, wording
from lingual_al.workflows.listening.planning.plan import StudyPlan


class _NotedTable(QWidget):
    """A table above its note. It stays scrolled where it is while surer plans come in."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.view = TableView(name)
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self._note = label(role="hint")
        self.setLayout(column((self.view, 1), self._note))

    def show_table(self, table: TextTable) -> None:
        scrolled_to = self.view.verticalScrollBar().value()
        self.view.show_rows(table.header, table.rows)
        self.view.verticalScrollBar().setValue(scrolled_to)
        self._note.setText(table.note)


class PlanOutcome(QStackedWidget):
    """A plan in words, charts and tables; until there is one, what to do next."""

    def __init__(self, context: Context, adopt: Callable[[], None]) -> None:
        super().__init__()
        self._plan: StudyPlan | None = None
        self._empty = empty_view(
            "Say what you expect, then simulate",
            "Virtual agents run your study many times, and show how many listeners it needs.",
        )
        self._results = self._build_results(context, adopt)
        self.addWidget(self._empty)
        self.addWidget(self._results)

    def _build_results(self, context: Context, adopt: Callable[[], None]) -> QWidget:
        self.headline = label(role="title")
        self.details = label()
        self._basis = label(role="hint")
        self.goal = QComboBox()  # an item's data is a term's name, or None for every cue
        self.goal.setAccessibleName("Plan to detect")
        self.goal.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.goal.setMinimumContentsLength(22)
        self.goal.activated.connect(self._draw)
        choices = row(label("Plan to detect", wrap=False), self.goal, None, button("Use in the study…", adopt))

        self.power = ChartView(context)
        self.own_weights = ChartView(context)
        self.error = ChartView(context)
        self.table = _NotedTable("Chance and listeners needed for each term")
        self.own_table = _NotedTable("Precision of listeners' own weights")
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("What the virtual studies show")
        self.tabs.addTab(holder(row((self.power, 1), (self.own_weights, 1))), "Overview")
        self.tabs.addTab(self.table, "Each term")
        self.tabs.addTab(self.own_table, "Own weights")
        self.tabs.addTab(holder(row(self.error)), "Own probabilities")

        layout = column(holder(column(self.headline, self.details, self._basis, choices), card=True), (self.tabs, 1))
        layout.setContentsMargins(0, 0, 0, 0)
        return holder(layout)

    def show_plan(self, plan: StudyPlan) -> None:
        """Show a first plan, or a surer one for the same terms."""
        if self._plan is None:
            self._offer_goals(plan)
        self._plan = plan
        self.setCurrentWidget(self._results)
        self._draw()

    def clear(self) -> None:
        self._plan = None
        self.setCurrentWidget(self._empty)

    def _offer_goals(self, plan: StudyPlan) -> None:
        """The term that was chosen stays chosen, if the new plan has it too."""
        chosen = self.goal.currentData()
        self.goal.clear()
        self.goal.addItem(wording.every_goal(plan), None)
        for term in plan.terms:
            self.goal.addItem(term, term)
        if chosen in plan.terms:
            self.goal.setCurrentIndex(self.goal.findData(chosen))

    def _draw(self) -> None:
        plan = self._plan
        if plan is None:
            return
        chosen = self.goal.currentData()
        terms = plan.cues if chosen is None else [plan.terms.index(chosen)]
        self.headline.setText(wording.headline(plan, terms))
        self.details.setText(wording.details(plan, terms))
        self._basis.setText(wording.basis_of(plan))
        self.tabs.setTabText(self.tabs.count() - 1, f"Own {wording.mean_answers(plan.inputs.scale)}")
        self.power.show_chart(charts.power_chart(plan, terms))
        self.own_weights.show_chart(charts.own_weights_chart(plan))
        self.error.show_chart(charts.error_chart(plan))
        self.table.show_table(wording.power_table(plan))
        self.own_table.show_table(wording.own_weights_table(plan))

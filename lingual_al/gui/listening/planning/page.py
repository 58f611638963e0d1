"""The Plan page: how many listeners and trials a study needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QStackedLayout, QWidget

from lingual_al.errors import UserError
from lingual_al.formats.outputs import FileInTheWay
from lingual_al.gui.listening.planning.assumptions import Assumptions
from lingual_al.gui.listening.planning.outcome import PlanOutcome
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.shell.tasks import Task
from lingual_al.gui.widgets import button, choose_table, column, confirm, empty_view, holder, row, scrolled, tell
from lingual_al.gui.widgets.theme import size_when_dressed
from lingual_al.jobs import Runner
from lingual_al.workflows.listening.planning.assumptions import Inputs, alike
from lingual_al.workflows.listening.planning.edits import with_factors
from lingual_al.workflows.listening.planning.inputs import (
    EXPECTED,
    blank_inputs,
    has_saved_effects,
    papers_experiment,
    project_inputs,
    save_inputs,
    save_settings,
    with_table,
)
from lingual_al.workflows.listening.planning.pilot import with_pilot
from lingual_al.workflows.listening.planning.plan import StudyPlan, adopt, plan_stepwise
from lingual_al.workflows.listening.wording import METHOD_CAPTIONS


@dataclass(frozen=True)
class _ExpectationSource:
    """A way to get new expectations. It is offered in the menu, on the empty page and as a small button."""

    caption: str
    short_caption: str
    run: Callable[[], None]
    needs_two_choices: bool = False


class PlanningPage(Page):
    """Saves each change of the assumptions at once, and runs the virtual studies when asked."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.inputs: Inputs | None = None
        self.plan: StudyPlan | None = None
        self._simulation: Task | None = None
        self._typed_factors = "accent: early, late\nvoice: modal, breathy"
        self._sources = [
            _ExpectationSource("Type the factors…", "Factors…", self._type_factors),
            _ExpectationSource("Load a table…", "Load…", self._load_table),
            _ExpectationSource("Take from the pilot", "Pilot", self._use_pilot),
            _ExpectationSource("The paper's experiment", "Paper", self._use_papers_experiment, needs_two_choices=True),
        ]
        self._source_buttons: list[tuple[_ExpectationSource, QWidget]] = []
        self._planner = self._build_planner()
        self._empty = self._build_empty_view()
        self._views = QStackedLayout(self)
        self._views.addWidget(self._empty)
        self._views.addWidget(self._planner)

    def _build_empty_view(self) -> QWidget:
        advice = "The planner finds how many listeners and trials a study needs. It starts from the study's factors."
        buttons = [button(source.caption, source.run) for source in self._sources]
        self._source_buttons += zip(self._sources, buttons, strict=True)
        return empty_view("Plan a study", advice, *buttons)

    def _build_planner(self) -> QWidget:
        source_buttons = []
        for source in self._sources:
            small_button = button(source.short_caption, source.run)
            small_button.setToolTip(source.caption)
            small_button.setAccessibleName(source.caption)
            source_buttons.append(small_button)
        self._source_buttons += zip(self._sources, source_buttons, strict=True)
        self.assumptions = Assumptions(source_buttons)
        self.assumptions.expectation_typed.connect(self._change_expectation)
        self.assumptions.setting_changed.connect(self._change_setting)
        narrowest = size_when_dressed(self.assumptions, self.assumptions.minimumSizeHint).width()
        side = scrolled(self.assumptions)
        side.setMinimumWidth(narrowest + 20)

        self.outcome = PlanOutcome(self.context, self._ask_to_adopt)
        self._simulate_button = button("Simulate", self._simulate, primary=True)
        left = column((side, 1), self._simulate_button)
        return holder(row(left, (self.outcome, 1)))

    def action_table(self) -> Sequence[Action]:
        actions = [Action("Plan", "Simulate", self._simulate, ["Ctrl+R"], enabled=self._has_design, id="simulate")]
        actions += [
            Action("Plan", source.caption, source.run, enabled=partial(self._offers, source))
            for source in self._sources
        ]
        actions.append(Action("Plan", "Use in the study…", self._ask_to_adopt, enabled=lambda: self.plan is not None))
        return actions

    def refresh(self) -> None:
        project = self.context.project
        self.context.tasks.start("", lambda _: project_inputs(project), self._show_inputs, key=self)

    def shut_down(self) -> None:
        self._forget_plan()

    def _has_design(self) -> bool:
        return self.inputs is not None and self.inputs.expected is not None

    def _offers(self, source: _ExpectationSource) -> bool:
        return self.context.project.settings.listening.scale.is_two_choice or not source.needs_two_choices

    def _show_inputs(self, inputs: Inputs) -> None:
        if self.inputs and not alike(inputs, self.inputs):
            self._forget_plan()
        self.inputs = inputs
        for source, source_button in self._source_buttons:
            source_button.setVisible(self._offers(source))
        if self._has_design():
            self._views.setCurrentWidget(self._planner)
            self.assumptions.show_inputs(inputs)
        else:
            self._views.setCurrentWidget(self._empty)
        self._show_plan()

    def _show_plan(self) -> None:
        if self.plan and self.inputs:
            # The wanted chance may have changed since the plan was made, which needs no new simulation.
            self.outcome.show_plan(replace(self.plan, inputs=self.inputs))

    def _save(self, inputs: Inputs, *, confirmed: bool = False) -> None:
        try:
            save_inputs(self.context.project, inputs, confirmed=confirmed)
        except FileInTheWay:
            if self.inputs:
                self._show_inputs(self.inputs)  # the change shows only once it is saved
            question = (
                f"The project's {EXPECTED} may have been written or edited outside Lingual AL. Saving this change "
                "rewrites that file, with only the factors and their probabilities. Replace it?"
            )
            confirm(self, question, "Replace", partial(self._save, inputs, confirmed=True))
        else:
            self._show_inputs(inputs)

    def _change_expectation(self, change: Callable[[Inputs], Inputs]) -> None:
        if self.inputs is None:
            return
        try:
            inputs = change(self.inputs)
            if inputs.expected is self.inputs.expected:  # an SD or a comparison, which plan.csv does not hold
                save_settings(self.context.project, inputs)
                self._show_inputs(inputs)
            else:
                self._save(inputs)
        except UserError as error:  # raised inside the table's own event handling
            tell(self, str(error), problem=True)

    def _change_setting(self, setting: str, value: object) -> None:
        if self.inputs is None:
            return
        inputs = self.inputs.changed(**{setting: value})
        save_settings(self.context.project, inputs)
        if setting == "use_stimuli":
            self.refresh()  # the saved expectations are laid on the other design
        else:
            self._show_inputs(inputs)

    def _replace_expectations(self, make: Callable[[Inputs, Runner], Inputs]) -> None:
        """The new expectations are worked out before anything is replaced, so that a bad table costs nothing."""
        project = self.context.project
        inputs = self.inputs or blank_inputs(project)

        def offer(new_inputs: Inputs) -> None:
            if has_saved_effects(project, inputs):
                confirm(self, "Replace the effects that you expect now?", "Replace", partial(self._save, new_inputs))
            else:
                self._save(new_inputs)

        self.context.tasks.start("Reading the expectations", partial(make, inputs), offer, key=(self, "new"))

    def _type_factors(self) -> None:
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Factors")
        dialog.setLabelText("One factor a line, with its levels. Levels that are numbers form a continuum.")
        dialog.setOption(QInputDialog.InputDialogOption.UsePlainTextEditForTextInput)
        dialog.setTextValue(self._typed_factors)
        dialog.textValueSelected.connect(self._use_factors)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _use_factors(self, text: str) -> None:
        self._typed_factors = text
        self._replace_expectations(lambda inputs, _: with_factors(inputs, text))

    def _load_table(self) -> None:
        path = choose_table(self, "Expected probabilities or effects, or a pilot's responses")
        if path:
            self._replace_expectations(lambda inputs, runner: with_table(inputs, path, runner))

    def _use_pilot(self) -> None:
        self._replace_expectations(lambda inputs, runner: with_pilot(inputs, self.context.project, runner))

    def _use_papers_experiment(self) -> None:
        self._replace_expectations(lambda inputs, _: papers_experiment(inputs))

    def _simulate(self) -> None:
        self._simulate_button.setFocus()  # so that a number still being typed counts
        inputs = self.inputs
        if inputs is None:
            return
        self._forget_plan()
        tasks = self.context.tasks

        def work(runner: Runner) -> None:
            for plan in plan_stepwise(inputs, runner):
                tasks.post(partial(self._plan_arrived, plan, runner))

        self._simulation = tasks.start("Simulating", work, key=(self, "simulation"))

    def _plan_arrived(self, plan: StudyPlan, runner: Runner) -> None:
        if self._simulation is None or runner is not self._simulation.runner:
            return  # it comes from a simulation that has been given up
        self.plan = plan
        self._show_plan()

    def _forget_plan(self) -> None:
        """A plan never stays on screen beside assumptions that it was not made from."""
        if self._simulation:
            self._simulation.cancel()
        self._simulation = None
        self.plan = None
        self.outcome.clear()

    def _ask_to_adopt(self) -> None:
        if self.plan is None:
            return
        method = METHOD_CAPTIONS[self.plan.inputs.method].lower()
        trials = self.plan.inputs.settings.trials
        question = f"Run every new participant with this method? Method: {method}."
        if trials:
            question = f"Give every new participant {trials} trials, with no early stop? Method: {method}."
        confirm(self, question, "Use", partial(self._adopt, self.plan))

    def _adopt(self, plan: StudyPlan) -> None:
        adopt(self.context.project, plan)
        self.context.say("The study's method and trials are now those of the plan")

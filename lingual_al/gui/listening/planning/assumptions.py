"""The left side of the Plan page: what is expected, and the study to try."""

from collections.abc import Sequence
from functools import partial

from msgspec import structs
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSizePolicy, QTabWidget, QWidget

from lingual_al.gui.listening.planning.value_table import ValueTable
from lingual_al.gui.widgets import column, holder, label, row
from lingual_al.project.settings.plan import (
    MAX_LAPSE_RATE,
    MAX_LISTENERS,
    MAX_SCALE_USE_SD,
    MAX_SD,
    MAX_STUDIES,
    MAX_TRIALS,
)
from lingual_al.workflows.listening.planning import edits, wording
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.results.occasions import BLOCK, VISIT
from lingual_al.workflows.listening.wording import METHOD_CAPTIONS


class Assumptions(QWidget):
    """Shows the planner's inputs, and announces what the user changes. It stores nothing itself."""

    expectation_typed = Signal(object)  # a function from the inputs to the changed inputs
    setting_changed = Signal(str, object)  # a field of PlanSettings and its new value

    def __init__(self, source_buttons: Sequence[QWidget]) -> None:
        super().__init__()
        self.fields: dict[str, QDoubleSpinBox] = {}  # by their fields in PlanSettings
        self._compared: list[edits.Compared | str] = []  # by column of the comparisons
        expectations = self._build_expectations(source_buttons)
        spreads = self._build_spreads()
        study = self._build_study()
        layout = column((expectations, 1), spreads, study)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def _build_expectations(self, source_buttons: Sequence[QWidget]) -> QWidget:
        self.use_stimuli = QCheckBox("Use this project's stimuli")
        self.use_stimuli.clicked.connect(self._use_stimuli_clicked)
        self._design = label(role="hint")
        self._caveat = label(role="warning")
        self._meaning = label(role="hint")

        self.effects = ValueTable("Expected effects")
        self.effects.values.typed.connect(self._effect_typed)
        self.probabilities = ValueTable("Expected probabilities")
        self.probabilities.values.typed.connect(self._probability_typed)
        self.comparisons = ValueTable("Expected changes with group, covariates and time")
        self.comparisons.values.typed.connect(self._change_typed)
        self._tables = [self.effects, self.probabilities, self.comparisons]  # by tab
        for table in self._tables:
            table.selectionModel().currentChanged.connect(self._show_meaning)

        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("What you expect")
        self.tabs.addTab(self.effects, "Effects")
        self.tabs.addTab(self.probabilities, "Probabilities")
        self.tabs.addTab(self._build_comparisons(), "Comparisons")
        self.tabs.setMinimumHeight(130)
        self.tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)  # shrink before scrolling
        self.tabs.currentChanged.connect(self._show_meaning)

        layout = column(
            label("What you expect", "heading"),
            row(*source_buttons),
            self.use_stimuli,
            self._design,
            self._caveat,
            (self.tabs, 1),
            self._meaning,
        )
        return holder(layout, card=True)

    def _build_comparisons(self) -> QWidget:
        self.two_groups = QCheckBox("Two groups")
        self.two_groups.clicked.connect(self._two_groups_clicked)
        self.covariate = QCheckBox("Covariate")
        self.covariate.clicked.connect(self._covariate_clicked)
        self.two_visits = QCheckBox("Two visits")
        self.two_visits.clicked.connect(self._two_visits_clicked)
        layout = column(row(self.two_groups, self.covariate, self.two_visits, None), (self.comparisons, 1))
        layout.setContentsMargins(4, 6, 4, 4)
        return holder(layout)

    def _build_spreads(self) -> QWidget:
        form = QFormLayout()
        self._add_number(form, "Listeners' bias", "bias_sd", least=0, most=MAX_SD, step=0.1)
        self._add_number(form, "Items' bias", "item_sd", least=0, most=MAX_SD, step=0.1)
        self._add_number(form, "Items' weights", "item_weight_sd", least=0, most=MAX_SD, step=0.1)
        rare = self._rare_spreads = QFormLayout()
        self._add_number(rare, "Scale use", "scale_use_sd", least=0, most=MAX_SCALE_USE_SD, step=0.1)
        self.fields["scale_use_sd"].setToolTip("At 0.3, a listener's points typically lie 30% closer or farther apart")
        self._add_number(rare, "Changes", "change_sd", least=0, most=MAX_SD, step=0.1)
        self.fields["change_sd"].setToolTip("How much listeners differ in the change between blocks or visits")
        return holder(column(label("What else differs (SD in log-odds)", "heading"), row(form, rare)), card=True)

    def _build_study(self) -> QWidget:
        self.method = QComboBox()
        self.method.setAccessibleName("Method")
        self.method.activated.connect(self._method_chosen)

        left = QFormLayout()
        left.addRow("Method", self.method)
        self._add_number(left, "Trials each", "trials", least=0, most=MAX_TRIALS, step=8)
        self.fields["trials"].setSpecialValueText("as set up")
        self.fields["trials"].setToolTip("Sessions end as they will in the study, unless you give a number")
        self._add_number(left, "Most listeners", "listeners", least=1, most=MAX_LISTENERS, step=5)
        self.fields["listeners"].setToolTip("The most that you could run, in all groups together")
        right = QFormLayout()
        self._add_number(right, "Chance", "chance", least=0.5, most=0.99, step=0.05)
        self._add_number(right, "Studies", "studies", least=10, most=MAX_STUDIES, step=50)
        self._add_number(right, "Lapses", "lapse_rate", least=0, most=MAX_LAPSE_RATE, step=0.01)
        self.fields["lapse_rate"].setToolTip("The share of answers that are blind guesses")
        self.fields["chance"].setToolTip("The wanted chance of detecting a cue (power)")
        self.fields["studies"].setToolTip("More virtual studies take longer and give a surer answer")
        return holder(column(label("The study", "heading"), row(left, right)), card=True)

    def _add_number(
        self, form: QFormLayout, title: str, setting: str, *, least: float, most: float, step: float
    ) -> None:
        """A setting whose step is a whole number takes only whole numbers."""
        whole = step >= 1
        box = QDoubleSpinBox(singleStep=step, decimals=0 if whole else 2)
        box.setKeyboardTracking(False)
        box.setRange(least, most)
        box.setAccessibleName(title)

        def announce(value: float) -> None:
            if box.specialValueText() and value == least:
                self.setting_changed.emit(setting, None)
            else:
                self.setting_changed.emit(setting, int(value) if whole else value)

        box.valueChanged.connect(announce)
        form.addRow(title, box)
        self.fields[setting] = box

    def show_inputs(self, inputs: Inputs) -> None:
        """Show inputs that have a design."""
        self._design.setText(wording.design_size(inputs))
        caveat = wording.caveat_note(inputs)
        self._caveat.setText(caveat)
        self._caveat.setVisible(bool(caveat))
        self.use_stimuli.setVisible(inputs.study is not None)
        self.use_stimuli.setChecked(inputs.settings.use_stimuli)

        self._compared = list(edits.comparisons(inputs))
        self.two_groups.setChecked(bool(inputs.groups))
        self.covariate.setChecked(bool(inputs.settings.covariate_effects))
        self.two_visits.setChecked(inputs.occasion == VISIT)
        self.two_visits.setVisible(inputs.occasion != BLOCK)  # a study's own blocks are always compared
        self.tabs.setTabText(self._tables.index(self.probabilities), wording.mean_answers(inputs.scale).capitalize())
        self.effects.show_values(wording.effects_text(inputs))
        self.probabilities.show_values(wording.probabilities_text(inputs))
        self.comparisons.show_values(wording.comparisons_text(inputs))
        self._show_meaning()

        self._rare_spreads.setRowVisible(self.fields["scale_use_sd"], inputs.scale.is_ordered)
        self._rare_spreads.setRowVisible(self.fields["change_sd"], bool(inputs.occasion))
        self.method.clear()
        for method in inputs.methods:
            self.method.addItem(METHOD_CAPTIONS[method], method.value)
        self.method.setCurrentIndex(self.method.findData(str(inputs.method)))
        for setting in ("item_sd", "item_weight_sd"):
            self.fields[setting].setEnabled(len(inputs.scenario.design.items) > 1)
        values = structs.asdict(inputs.settings)
        for setting, box in self.fields.items():
            with QSignalBlocker(box):
                box.setValue(values[setting] or 0)

    def _show_meaning(self) -> None:
        meaning = self._tables[self.tabs.currentIndex()].meaning
        self._meaning.setText(meaning or "Tick what may change the cues' weights.")

    def _two_groups_clicked(self, checked: bool) -> None:
        self.expectation_typed.emit(partial(edits.with_groups, wanted=checked))

    def _covariate_clicked(self, checked: bool) -> None:
        self.expectation_typed.emit(partial(edits.with_covariates, wanted=checked))

    def _two_visits_clicked(self, checked: bool) -> None:
        self.expectation_typed.emit(partial(edits.with_visits, wanted=checked))

    def _use_stimuli_clicked(self, checked: bool) -> None:
        self.setting_changed.emit("use_stimuli", checked)

    def _method_chosen(self, index: int) -> None:
        self.setting_changed.emit("method", self.method.itemData(index))

    def _effect_typed(self, term: int, number: int, text: str) -> None:
        if number == 0:
            self.expectation_typed.emit(partial(edits.with_weight, term=term, text=text))
        else:
            self.expectation_typed.emit(partial(edits.with_cue_sd, cue=term, text=text))

    def _probability_typed(self, row: int, _number: int, text: str) -> None:
        self.expectation_typed.emit(partial(edits.with_probability, row=row, text=text))

    def _change_typed(self, cue: int, number: int, text: str) -> None:
        self.expectation_typed.emit(partial(edits.with_change, cue=cue, compared=self._compared[number], text=text))

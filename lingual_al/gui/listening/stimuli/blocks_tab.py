"""A study's blocks: their list, and the settings and sounds of the one that is selected."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from lingual_al.cues.methods import LearnerMethod
from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.listening.stimuli.settings_tabs import method_choices
from lingual_al.gui.widgets import button, column, confirm, empty_view, holder, label, row, scrolled
from lingual_al.project.settings.blocks import MAX_TRIALS, Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.stimuli import block_settings
from lingual_al.workflows.listening.stimuli.blocks import roles_of_block
from lingual_al.workflows.listening.stimuli.grid import Grid
from lingual_al.workflows.listening.stimuli.wording import block_caption, length_sentence

_ADVICE = (
    "Most studies need no more. With several, each has its own instructions, sounds, method, feedback and visits, "
    "and the results compare the tests within listeners."
)
_KIND_CHOICES: dict[str, str] = {
    BlockKind.TEST: "Test: its answers are the results",
    BlockKind.TRAINING: "Training: its answers are only stored",
    BlockKind.EXPOSURE: "Exposure: listening, with no answers",
}
_AS_UNDER_TASK = "as under Task"
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_MOST_VALUES_OPEN = 8


class _BlockForm(Form):
    """Its settings' names are those of one block."""

    index = 0

    def block(self, settings: ListeningSettings) -> Block:
        blocks = settings.all_blocks
        return blocks[min(self.index, len(blocks) - 1)]

    def read(self, settings: ListeningSettings, name: str) -> Any:
        return getattr(self.block(settings), name)

    def write(self, name: str, value: object) -> None:
        if name in ("method", "repetitions", "max_trials"):
            value = value or None  # the study's own
        block_settings.change_block(self.project, self.index, name, value)


class BlocksTab(QStackedWidget):
    def __init__(self, study_form: Form) -> None:
        super().__init__()
        self._project = project = study_form.project
        self._grid = Grid()
        self.form = form = _BlockForm(project, study_form.tasks, self)
        form.saved.connect(study_form.saved)
        form.refused.connect(study_form.refused)
        study_form.on_show(lambda _: form.show())

        self.list = QListWidget()
        self.list.setAccessibleName("Blocks")
        self.list.setWordWrap(True)
        self.list.setSpacing(3)
        self.list.currentRowChanged.connect(self._select)
        self._up = button("Move up", partial(self._move, -1))
        self._down = button("Move down", partial(self._move, 1))
        listing = column(
            label("Blocks, in their order", "heading"),
            (self.list, 1),
            row(self._up, self._down),
            row(button("Add a block", self._add), button("Remove…", self._ask_to_remove)),
        )
        self.length = label(role="heading")
        self.problems = label(role="warning")
        self.sounds = QTreeWidget()
        self.sounds.setAccessibleName("The block's sounds")
        self.sounds.setHeaderHidden(True)
        self.sounds.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.sounds.itemChanged.connect(self._ticked)
        self._offered: dict[str, list[str]] = {}
        hint = label("It plays the sounds that have a tick under every heading.", "hint")
        sounds = column(
            label("Sounds", "heading"), hint, (self.sounds, 1), button("Tick only the selected", self._keep_selected)
        )
        cards = row((holder(listing, card=True), 3), (self._settings_card(), 6), (holder(sounds, card=True), 3))
        self._editor = scrolled(holder(column((cards, 1), self.problems)))
        start = partial(self._change, partial(block_settings.start_training_design, project), 0)
        self._empty = empty_view(
            "This study has one block",
            _ADVICE,
            button("Pre-test, training and post-test", start),
            button("Add a second block", self._add),
        )
        self.addWidget(self._empty)
        self.addWidget(self._editor)
        form.on_show(self._show)

    def show_grid(self, grid: Grid) -> None:
        self._grid = grid
        self.form.show()

    def _settings_card(self) -> QWidget:
        form = self.form

        def is_test(settings: ListeningSettings) -> bool:
            return form.block(settings).kind == BlockKind.TEST

        def is_balanced(settings: ListeningSettings) -> bool:
            return settings.for_block(form.block(settings)).method == LearnerMethod.BALANCED

        def has_most(settings: ListeningSettings) -> bool:
            has_repetitions = is_balanced(settings) and settings.for_block(form.block(settings)).repetitions
            return is_test(settings) and not has_repetitions

        card = form.card("This block")
        form.text("Name", "name")
        form.choice("Kind", _KIND_CHOICES, partial(form.read, name="kind"), partial(form.write, "kind"))
        form.paragraph("Instructions", "instructions", 8)
        with form.only_when(is_test):
            form.choice(
                "Method",
                lambda settings: {"": "As under Task"} | method_choices(settings),
                lambda settings: form.block(settings).method or "",
                partial(form.write, "method"),
            )
        with form.only_when(lambda settings: is_balanced(settings) or not is_test(settings)):
            repetitions = form.number("Repetitions", "repetitions", MAX_TRIALS, zero=_AS_UNDER_TASK)
        form.on_show(lambda settings: repetitions.setSpecialValueText(_AS_UNDER_TASK if is_test(settings) else "once"))
        with form.only_when(has_most):
            form.number("At most", "max_trials", MAX_TRIALS, unit="trials", zero=_AS_UNDER_TASK)
        with form.only_when(lambda settings: form.block(settings).kind != BlockKind.EXPOSURE):
            form.check("After each answer, show the right one", "feedback")
        form.line(
            "On the visits",
            lambda settings: ", ".join(map(str, form.block(settings).visits)),
            lambda typed: block_settings.set_visits(self._project, form.index, typed),
        ).setPlaceholderText("every visit; or such as 1, 3 or 2-5")
        form.text("For the group", "group").setPlaceholderText("everyone")
        form.note(self.length)
        return card

    def _show(self, settings: ListeningSettings) -> None:
        self.setCurrentWidget(self._editor if settings.blocks else self._empty)
        self.form.index = index = max(min(self.form.index, len(settings.blocks) - 1), 0)
        lengths = self._grid.lengths
        captions = [block_caption(block, lengths.get(block.name)) for block in settings.blocks]
        self.list.blockSignals(True)
        if self.list.count() != len(captions):
            self.list.clear()
            self.list.addItems(captions)
        for place, caption in enumerate(captions):
            self.list.item(place).setText(caption)
        self.list.setCurrentRow(index)
        self.list.blockSignals(False)
        self._up.setEnabled(index > 0)
        self._down.setEnabled(index < len(captions) - 1)
        block = self.form.block(settings)
        self.length.setText(length_sentence(block, lengths[block.name]) if block.name in lengths else "")
        self.problems.setText("\n".join(self._grid.block_problems[:3]))
        self.problems.setVisible(bool(self._grid.block_problems))
        self._show_sounds(block)

    def _show_sounds(self, block: Block) -> None:
        offered = {name: values for name, values in self._grid.choices.items() if len(values) > 1}
        if block.kind == BlockKind.TEST:
            offered.pop("role", None)
        for name, chosen in block.sounds.items():  # also what no sound has any more, so that it can be unticked
            offered[name] = list(dict.fromkeys([*self._grid.choices.get(name, ()), *chosen]))
        self.sounds.blockSignals(True)
        if offered != self._offered:
            self._offered = offered
            self.sounds.clear()
            for name, values in offered.items():
                heading = QTreeWidgetItem(self.sounds, [name])
                heading.addChildren([QTreeWidgetItem([value]) for value in values])
                heading.setExpanded(len(values) <= _MOST_VALUES_OPEN)
        for heading, (name, values) in zip(_children(self.sounds.invisibleRootItem()), offered.items(), strict=True):
            usual = roles_of_block(block, self._grid.stimuli) if name == "role" else values
            ticked = set(block.sounds.get(name) or usual)
            for item in _children(heading):
                item.setCheckState(0, _TICKED if item.text(0) in ticked else _UNTICKED)
        self.sounds.blockSignals(False)

    def _ticked(self, item: QTreeWidgetItem) -> None:
        heading = item.parent()
        assert heading
        self._choose(heading.text(0), [each.text(0) for each in _children(heading) if each.checkState(0) == _TICKED])

    def _keep_selected(self) -> None:
        headings = _children(self.sounds.invisibleRootItem())
        selected = {one.text(0): [each.text(0) for each in _children(one) if each.isSelected()] for one in headings}
        if not any(selected.values()):
            self.form.refused.emit("First select the sounds' levels or items. Shift selects several.")
        for name, values in selected.items():
            if values:
                self._choose(name, values)

    def _choose(self, name: str, values: list[str]) -> None:
        present = self._grid.choices.get(name, [])
        self.form.apply(partial(block_settings.choose_sounds, self._project, self.form.index, name, values, present))

    def _select(self, index: int) -> None:
        self.form.flush()
        self.form.index = max(index, 0)
        self.form.show()

    def _change(self, change: Callable[[], object], select: int) -> None:
        """Change the list of blocks, and go to the one at `select` unless that is refused."""

        def change_and_select() -> None:
            change()
            self.form.index = select

        self.form.flush()
        self.form.apply(change_and_select)

    def _add(self) -> None:
        self._change(partial(block_settings.add_block, self._project), len(self.form.settings.all_blocks))

    def _move(self, places_down: int) -> None:
        index = self.form.index
        self._change(partial(block_settings.move_block, self._project, index, index + places_down), index + places_down)

    def _ask_to_remove(self) -> None:
        index = self.form.index
        name = self.form.block(self.form.settings).name
        remove = partial(self._change, partial(block_settings.remove_block, self._project, index), max(index - 1, 0))
        confirm(self, f"Remove the block “{name}”? Any answers to it stay in the results.", "Remove", remove)


def _children(item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return list(filter(None, map(item.child, range(item.childCount()))))

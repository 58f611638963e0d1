"""Looking over a stimulus table, and changing it, before it becomes the project's."""

from functools import partial

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QWidget,
)

from lingual_al.errors import explain
from lingual_al.gui.listening.stimuli.draft.table import DraftTable
from lingual_al.gui.listening.stimuli.pattern_field import PatternField
from lingual_al.gui.shell.page import Context
from lingual_al.gui.shell.tasks import Task
from lingual_al.gui.widgets import button, choose_file, column, holder, label, row, scrolled
from lingual_al.jobs import Cancelled, Runner
from lingual_al.project.stimuli import PICTURE_ENDINGS, ROLES
from lingual_al.workflows.listening.stimuli.adding import StimuliAdded, add_stimuli
from lingual_al.workflows.listening.stimuli.draft import FREE_USES, Column, ColumnUse, Draft
from lingual_al.workflows.listening.stimuli.problems import expectable
from lingual_al.workflows.listening.stimuli.spellings import DoubtfulStimulusSpellings
from lingual_al.workflows.listening.stimuli.wording import (
    USE_CAPTIONS,
    added_sentences,
    counts_summary,
    spellings_question,
)

_HINT = (
    "Type in a cell to change it in every selected row. Click a heading to sort. "
    "Catch trials and feedback need “expected”."
)
_MOST_PREVIEW_CHARACTERS = 90


class DraftDialog(QDialog):
    """With `editing`, the draft is the project's own table; with `may_replace`, the project has one already."""

    def __init__(self, parent: QWidget, context: Context, draft: Draft, *, editing: bool, may_replace: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit stimuli" if editing else "Add stimuli")
        self.draft = draft
        self._context = context
        self._editing = editing
        self._task: Task | None = None
        self.table = DraftTable(draft, expectable(context.project.settings.listening.scale))
        self.table.changed.connect(self._preview)
        self.pattern = PatternField(draft)
        self.pattern.applied.connect(self._show_columns)
        self.counts = label(role="heading")
        self._columns = scrolled(QWidget())
        self._previews: list[tuple[Column, QLabel]] = []
        self.replace = QCheckBox("Replace the project's stimuli, instead of adding to them")
        self.replace.setChecked(editing)
        self.problem = label(role="warning")
        self._spelling_buttons = [
            button("They are the same", partial(self._submit, join=True)),
            button("They are different", partial(self._submit, join=False)),
        ]
        self.save = button("Save" if editing else "Add to the project", self._submit, primary=True)
        self._add_buttons = button("Buttons by item", self._add_button_columns)
        self._add_buttons.setToolTip("Adds a column for what each button shows: a text, or a picture.")
        self._picture = button("Choose a picture…", self._choose_picture)
        buttons = row(
            button("Add a factor", self._add_factor),
            self._add_buttons,
            self._picture,
            button("Remove selected rows", self.table.remove_selected),
            None,
            self.replace,
            self.save,
            button("Cancel", self.reject),
        )
        problem = row((self.problem, 1), *self._spelling_buttons)
        hint = label(_HINT, "hint")
        self.setLayout(column(self.pattern, self._columns, self.counts, (self.table, 1), hint, problem, buttons))
        for push_button in self.findChildren(QPushButton):
            push_button.setAutoDefault(False)  # Enter finishes a cell or a name, and nothing more
        self.replace.setVisible(may_replace and not editing)
        self.pattern.setVisible(draft.from_names)
        self._show_problem("")
        self.finished.connect(self.deleteLater)
        self._show_columns()
        self.resize(1100, 640)

    def reject(self) -> None:
        if self._task:
            self._task.cancel()  # the dialog closes once it is known whether the sounds got in
        else:
            super().reject()

    def _show_columns(self) -> None:
        """Above the table, a row for each column whose name and use can be changed."""
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(2, 1)
        for position, title in enumerate(("Column", "Use as", "Values")):
            grid.addWidget(label(title, "heading"), 0, position)
        self._previews = []
        for number, draft_column in enumerate(self.draft.columns_for(*FREE_USES), start=1):
            preview = label(role="hint", wrap=False)
            self._previews.append((draft_column, preview))
            grid.addWidget(self._name_field(number, draft_column), number, 0)
            grid.addWidget(self._use_field(number, draft_column), number, 1)
            grid.addWidget(preview, number, 2)
        self._columns.setWidget(holder(grid))
        self._columns.setFixedHeight(min(grid.sizeHint().height() + 4, 220))
        self._picture.setVisible(bool(self.draft.columns_for(ColumnUse.BUTTON)))
        self.table.reload()

    def _name_field(self, number: int, draft_column: Column) -> QLineEdit:
        def rename(name: str) -> None:
            draft_column.name = name
            self.table.reload_heading(number)

        field = QLineEdit(draft_column.name)
        field.setAccessibleName(f"Name of column {number}")
        field.textEdited.connect(rename)
        return field

    def _use_field(self, number: int, draft_column: Column) -> QComboBox:
        def change_use() -> None:
            draft_column.use = ColumnUse(field.currentData())
            self._preview()

        field = QComboBox()
        field.setAccessibleName(f"Use of column {number}")
        for use in FREE_USES:
            field.addItem(USE_CAPTIONS[use], use.value)
        field.setCurrentIndex(field.findData(draft_column.use.value))
        field.currentIndexChanged.connect(change_use)
        return field

    def _preview(self) -> None:
        self._show_problem("")  # it was about the draft as it was
        self.counts.setText(counts_summary(self.draft.counts()))
        for draft_column, preview in self._previews:
            preview.setText(_preview_text(self.draft.values_in_tests(draft_column)))

    def _add_factor(self) -> None:
        self.draft.add_factor()
        self._show_columns()

    def _add_button_columns(self) -> None:
        self.draft.add_buttons(self._context.project.settings.listening.labels)
        self._show_columns()
        self.table.scrollTo(self.table.model().index(0, len(self.draft.columns)))

    def _choose_picture(self) -> None:
        patterns = " ".join(f"*{ending}" for ending in PICTURE_ENDINGS)
        if not self.table.is_at_button():
            self._show_problem("First select, in a button's column, the cells that are to show the picture.")
        elif picture := choose_file(self, "Picture", f"Pictures ({patterns})"):
            self.table.fill_current(picture.as_posix())

    def _submit(self, *, join: bool | None = None) -> None:
        self.pattern.flush()
        self._show_problem(self.pattern.refusal)
        if self.pattern.refusal:
            return
        project = self._context.project
        replacing = ROLES if self.replace.isChecked() else ()

        def work(runner: Runner) -> StimuliAdded:
            return add_stimuli(project, self.draft.stimuli(), runner, replacing=replacing, allow_faults=True, join=join)

        self._task = self._context.tasks.start("Adding the stimuli", work, self._added, failed=self._failed)
        self._lock(True)

    def _lock(self, locked: bool) -> None:
        for widget in (self.pattern, self.table, self._columns, self.save):
            widget.setEnabled(not locked)

    def _added(self, added: StimuliAdded) -> None:
        plainly_saved = self._editing and not added.joined and not added.spared
        self._context.say("The stimuli are saved." if plainly_saved else added_sentences(added))
        self.accept()

    def _failed(self, error: Exception) -> None:
        self._task = None
        self._lock(False)
        if isinstance(error, Cancelled):
            self.reject()
        elif isinstance(error, DoubtfulStimulusSpellings):
            self._show_problem(spellings_question(error.doubtful), about_spellings=True)
        else:
            self._show_problem(explain(error))

    def _show_problem(self, text: str, *, about_spellings: bool = False) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        for answer in self._spelling_buttons:
            answer.setVisible(about_spellings)


def _preview_text(values: list[str]) -> str:
    if not values:
        return "none"
    text = ", ".join(values)
    if len(text) > _MOST_PREVIEW_CHARACTERS:
        text = f"{text[:_MOST_PREVIEW_CHARACTERS]}…"
    return f"{len(values)}:  {text}"

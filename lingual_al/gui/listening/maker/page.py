"""Make stimuli: recordings on the left; the recipe, a preview and the measured files on the right."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QAbstractItemView, QStackedLayout, QTabWidget, QWidget

from lingual_al.audio import reading
from lingual_al.errors import UserError
from lingual_al.figures.report import TextTable
from lingual_al.gui.exchange.file_menu import import_files
from lingual_al.gui.listening.maker.preview import PreviewPane
from lingual_al.gui.listening.maker.recipe_form import RecipeForm
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import TableView, button, column, confirm, empty_view, holder, label, row
from lingual_al.gui.widgets.devices import output_action
from lingual_al.jobs import Cancelled, Runner
from lingual_al.project.settings.recipe import Recipe
from lingual_al.workflows.listening.maker import wording
from lingual_al.workflows.listening.maker.making import make_stimuli, save_recipe
from lingual_al.workflows.listening.maker.overview import Candidate, MakerOverview, check_possible, read_overview


@dataclass(frozen=True)
class _WordedOverview:
    """The record can have thousands of rows, so a task words it, and not the window's thread."""

    overview: MakerOverview
    record_table: TextTable


def _worded(overview: MakerOverview) -> _WordedOverview:
    return _WordedOverview(overview, wording.record_table(overview.record))


class MakerPage(Page):
    """Saves each usable change of the recipe at once, previews it, and makes the files when asked."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.overview: MakerOverview | None = None
        self._making = False
        recordings = self._build_recordings()
        recipe_and_results = self._build_recipe_and_results()
        layout = row(recordings, (recipe_and_results, 1))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._maker = holder(layout)
        self._empty = self._build_empty_view()
        self._views = QStackedLayout(self)
        self._views.addWidget(self._maker)
        self._views.addWidget(self._empty)
        context.tasks.start("", self._open_output)

    def _build_recordings(self) -> QWidget:
        self.recordings = TableView("Recordings")
        self.recordings.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.recordings.selectionModel().selectionChanged.connect(self._show_preview)
        self.recordings.activated.connect(self._mark)
        advice = "Each recording is one item. Mark its accented syllable and final word, or add its TextGrid."
        buttons = row(button("Add…", self._add), button("Mark…", self._mark))
        side = holder(column(label("Make stimuli", "title"), (self.recordings, 1), label(advice, "hint"), buttons))
        side.setFixedWidth(290)
        return side

    def _build_recipe_and_results(self) -> QWidget:
        self.form = RecipeForm()
        self.form.edited.connect(self._recipe_edited)
        self.plan = label()  # what "Make all" would do, or why it cannot
        self.make_button = button("Make all", self._ask_to_make, primary=True)

        self.preview = PreviewPane(self.context)
        self.verdict = label()
        self.measured = TableView("Intended and achieved values")
        self.measured.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.measured.activated.connect(self._play_file)
        self._measured_tab = holder(column(self.verdict, (self.measured, 1)))
        self.tabs = QTabWidget()
        self.tabs.addTab(self.preview, "Preview")
        self.tabs.addTab(self._measured_tab, "Measured files")
        return holder(column(self.form, row((self.plan, 1), self.make_button), (self.tabs, 1)))

    def _build_empty_view(self) -> QWidget:
        return empty_view(
            "Make stimuli from your own recordings",
            "Add one recording for each item, and mark its accented syllable and final word, or add its TextGrid with "
            "the tiers “accent” and “final word”. Then cross peak alignment, peak height, final fall or rise, "
            "breathiness, duration and intensity.",
            button("Add recordings and TextGrids…", self._add, primary=True),
        )

    def action_table(self) -> Sequence[Action]:
        return [
            Action("Stimuli", "Add recordings and TextGrids…", self._add, ["Ctrl+O"]),
            Action("Stimuli", "Mark this recording", self._mark, ["Ctrl+K"], enabled=lambda: bool(self._chosen())),
            Action("Stimuli", "Play version", self.preview.play_version, ["Ctrl+P"]),
            Action("Stimuli", "Play original", self.preview.play_original, ["Ctrl+Shift+P"]),
            Action("Stimuli", "Stop", self.context.player.stop, ["Esc"]),
            Action("Stimuli", "Make all", self._ask_to_make, ["Ctrl+Return"], enabled=lambda: not self._making),
            output_action("Stimuli", self.context, self),
        ]

    def refresh(self) -> None:
        project = self.context.project
        self.form.show_cues(project.settings.recipe.cues)
        self.context.tasks.start("", lambda _: _worded(read_overview(project)), self._show, key=self)

    def busy(self) -> str:
        if self._making:
            return "The stimuli are being made. Wait, or press Cancel at the bottom of the window."
        return ""

    def leave(self) -> None:
        self.context.player.stop()

    def _open_output(self, _: Runner) -> None:
        with suppress(UserError):  # said when the user plays something
            self.context.player.open(prompt=True)

    def _show(self, worded: _WordedOverview) -> None:
        chosen = self._chosen()
        self.overview = worded.overview
        candidates = worded.overview.candidates
        self._views.setCurrentWidget(self._maker if candidates else self._empty)
        self._list_recordings(candidates, chosen)
        self.measured.show_rows(worded.record_table.header, worded.record_table.rows)
        self._describe()

    def _list_recordings(self, candidates: list[Candidate], chosen: Candidate | None) -> None:
        """The recording that was chosen stays chosen, if it is still there."""
        rows = [[candidate.recording.name, wording.STATUS_CAPTIONS[candidate.status]] for candidate in candidates]
        self.recordings.show_rows(["Recording", "State"], rows)
        recording_ids = [candidate.recording.id for candidate in candidates]
        if chosen and chosen.recording.id in recording_ids:
            self.recordings.selectRow(recording_ids.index(chosen.recording.id))
        else:
            self.recordings.selectRow(0)

    def _chosen(self) -> Candidate | None:
        rows = self.recordings.selected_rows()
        if self.overview is None or not rows:
            return None
        return self.overview.candidates[rows[0]]

    def _typed_recipe(self) -> Recipe:
        """The recipe in the form. Raises a UserError if it cannot work."""
        return self.context.project.settings.recipe.with_cues(self.form.cues())

    def _recipe_edited(self) -> None:
        try:
            recipe = self._typed_recipe()
        except UserError:
            recipe = None  # _describe says why
        if recipe and recipe != self.context.project.settings.recipe:
            save_recipe(self.context.project, recipe)
            self._show_preview()
        self._describe()

    def _show_preview(self) -> None:
        self.preview.show_version(self._chosen(), self.context.project.settings.recipe)

    def _describe(self) -> None:
        if self.overview is None:
            return
        self.form.setEnabled(not self._making)
        self._describe_recipe(self.overview)
        self._describe_record(self.overview)

    def _describe_recipe(self, overview: MakerOverview) -> None:
        try:
            recipe = self._typed_recipe()
            check_possible(overview, recipe)
        except UserError as problem:
            self.plan.setText(str(problem))
            self.make_button.setEnabled(False)
        else:
            self.plan.setText(wording.files_to_make(overview, recipe))
            self.make_button.setEnabled(not self._making)

    def _describe_record(self, overview: MakerOverview) -> None:
        title = "Measured files"
        if overview.record:
            text = f"{wording.verdict(overview)} Each cell is intended → achieved. Double-click a file to hear it."
        else:
            text = "Press “Make all”. Every file is then measured, and listed here."
        if overview.outdated(self.context.project.settings.recipe):
            title += " (out of date)"
            text += " The recipe or the marks have changed since: make the files again."
        self.verdict.setText(text)
        self.tabs.setTabText(self.tabs.indexOf(self._measured_tab), title)

    def _add(self) -> None:
        import_files(self.context, self)

    def _mark(self) -> None:
        chosen = self._chosen()
        if chosen:
            self.context.go("editor", recording=chosen.recording.id, landmarks=True)

    def _play_file(self) -> None:
        rows = self.measured.selected_rows()
        if self.overview is None or not rows:
            return
        path = self.context.project.path / self.overview.record[rows[0]].file
        samples, rate = reading.read(reading.Source(path))
        self.context.player.play(samples, rate)

    def _ask_to_make(self) -> None:
        self.make_button.setFocus()  # a number still being typed counts
        others = self.overview.others if self.overview else 0
        if others:
            question = f"The study has {others} other test stimuli. Take them off its table? Their files stay."
            confirm(self, question, "Replace", partial(self._make, replace=True))
        else:
            self._make(replace=False)

    def _make(self, *, replace: bool) -> None:
        project = self.context.project
        recipe = self._typed_recipe()

        def work(runner: Runner) -> _WordedOverview:
            return _worded(make_stimuli(project, runner, recipe, replace=replace))

        self._set_making(True)
        self.context.tasks.start("Making stimuli", work, self._made, failed=self._stopped)

    def _made(self, worded: _WordedOverview) -> None:
        self._set_making(False)
        self._show(worded)
        self.tabs.setCurrentWidget(self._measured_tab)
        self.context.say(f"Made {len(worded.overview.record)} stimuli. They are listed under Set up.")

    def _stopped(self, error: Exception) -> None:
        self._set_making(False)
        if not isinstance(error, Cancelled):
            raise error
        self.context.say("Cancelled. The stimuli are as they were.")

    def _set_making(self, making: bool) -> None:
        self._making = making
        self._describe()

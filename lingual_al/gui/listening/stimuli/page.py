"""The set-up page: a study's stimuli, design and settings."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial

from PySide6.QtWidgets import QApplication, QStackedWidget, QTabWidget, QWidget

from lingual_al.audio.reading import SUFFIXES, Source, read_channels
from lingual_al.gui.listening.stimuli import settings_tabs
from lingual_al.gui.listening.stimuli.blocks_tab import BlocksTab
from lingual_al.gui.listening.stimuli.design_tab import DesignTab
from lingual_al.gui.listening.stimuli.draft.dialog import DraftDialog
from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.widgets import (
    BuiltWhenShown,
    button,
    choose_files,
    choose_folder,
    choose_table,
    column,
    empty_view,
    label,
    row,
)
from lingual_al.gui.widgets.devices import output_action
from lingual_al.words import counted
from lingual_al.workflows.listening.stimuli.draft import Draft, draft_from_sounds, draft_from_table
from lingual_al.workflows.listening.stimuli.grid import Grid, read_grid
from lingual_al.workflows.listening.stimuli.loudness import match_levels
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli
from lingual_al.workflows.listening.stimuli.wording import length_sentence

_ADVICE = (
    "Choose a folder of sounds. Factors and items are proposed from names such as lemon_early_modal.wav, and you can "
    "change them. Or choose a CSV or Excel table with the columns file and item, and one for each factor."
)


class SetupTab(StrEnum):
    """What other pages ask for, as in `context.go("stimuli", tab=SetupTab.TASK)`."""

    DESIGN = "Design"
    TASK = "Task"
    BLOCKS = "Blocks"
    SESSION = "Session"
    TEXTS = "Texts"
    PARTICIPANTS = "Participants"


class StimuliPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid = Grid()
        self.form = Form(context.project, context.tasks, self)
        self.form.saved.connect(self._saved)
        self.form.refused.connect(self._refused)
        self.design = DesignTab(self.form)
        self.design.play_wanted.connect(self._play)
        self.design.matching_wanted.connect(self._match_levels)
        self.blocks: BlocksTab | None = None  # until its tab is first shown
        self.length = label(role="heading")
        self._empty = empty_view(
            "No stimuli yet",
            _ADVICE,
            button("Choose a folder of sounds…", self._add_folder, primary=True),
            button("Choose a table…", self._add_table),
            button("Make stimuli from recordings", lambda: context.go("maker")),
        )
        self._stimuli = QStackedWidget()
        self._stimuli.addWidget(self.design)
        self._stimuli.addWidget(self._empty)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Parts of the set-up")
        self._tab_widgets: dict[SetupTab, QWidget] = {}
        self._add_tab(SetupTab.DESIGN, "Design", self._stimuli)
        self._add_tab(SetupTab.TASK, "Task", self._later(partial(settings_tabs.task_tab, length=self.length)))
        self._add_tab(SetupTab.BLOCKS, "Blocks", self._later(self._blocks_tab))
        self._add_tab(SetupTab.SESSION, "Session", self._later(settings_tabs.session_tab))
        self._add_tab(SetupTab.TEXTS, "Texts", self._later(settings_tabs.texts_tab))
        self._add_tab(SetupTab.PARTICIPANTS, "Participants", self._later(settings_tabs.participants_tab))
        self.tabs.currentChanged.connect(lambda: self.form.show())  # the blocks decide which fields apply
        self.tabs.currentChanged.connect(self._update_grid_if_shown)
        self.refusal = label(role="warning")
        self.refusal.hide()
        self.edit_button = button("Edit stimuli…", self._edit)
        heading = row(
            label("Set up", "title", wrap=False),
            None,
            button("Add a folder…", self._add_folder),
            button("Add a table…", self._add_table),
            self.edit_button,
        )
        self.setLayout(column(heading, (self.tabs, 1), self.refusal))

    def action_table(self) -> Sequence[Action]:
        return [
            Action("Stimuli", "Add a folder of sounds…", self._add_folder, ["Ctrl+D"]),
            Action("Stimuli", "Add single sounds…", self._add_sounds),
            Action("Stimuli", "Add a stimulus table…", self._add_table, ["Ctrl+T"]),
            Action("Stimuli", "Edit stimuli…", self._edit, ["Ctrl+E"], enabled=lambda: bool(self.grid.stimuli)),
            Action("Stimuli", "Check the sounds again", self.refresh, ["F5"]),
            Action("Stimuli", "Play the selected cell", self.design.play, ["Space"], scope=self.design.cells),
            output_action("Stimuli", self.context, self),
        ]

    def refresh(self) -> None:
        self.form.show()
        self._read_grid()

    def reveal(self, tab: SetupTab) -> None:
        self.tabs.setCurrentWidget(self._tab_widgets[tab])

    def leave(self) -> None:
        # A field is saved when it loses the focus, which a key that changes the page does not bring about.
        focused = QApplication.focusWidget()
        if focused and self.isAncestorOf(focused):
            focused.clearFocus()
        self.form.flush()
        if self.blocks:
            self.blocks.form.flush()
        self.context.player.stop()

    def _add_tab(self, tab: SetupTab, caption: str, widget: QWidget) -> None:
        self._tab_widgets[tab] = widget
        self.tabs.addTab(widget, caption)

    def _later(self, build: Callable[[Form], QWidget]) -> QWidget:
        def build_and_fill() -> QWidget:
            tab = build(self.form)
            self.form.show()
            return tab

        return BuiltWhenShown(build_and_fill)

    def _blocks_tab(self, form: Form) -> QWidget:
        self.blocks = BlocksTab(form)
        self.blocks.show_grid(self.grid)
        return self.blocks

    def _read_grid(self, progress: str = "Checking the sounds") -> None:
        self.context.tasks.start(progress, partial(read_grid, self.context.project), self._show, key="design grid")

    def _show(self, grid: Grid) -> None:
        self.grid = grid
        self.design.show_grid(grid)
        if self.blocks:
            self.blocks.show_grid(grid)
        block = self.form.settings.all_blocks[0]
        self.length.setText(length_sentence(block, grid.lengths[block.name]) if block.name in grid.lengths else "")
        if grid.stimuli or grid.factors or grid.error:
            self._stimuli.setCurrentWidget(self.design)
        else:
            self._stimuli.setCurrentWidget(self._empty)
        self.edit_button.setEnabled(bool(grid.stimuli))

    def _update_grid_if_shown(self) -> None:
        shown = self.tabs.currentWidget()
        if any(shown is self._tab_widgets[tab] for tab in (SetupTab.DESIGN, SetupTab.TASK, SetupTab.BLOCKS)):
            self._read_grid("")

    def _match_levels(self) -> None:
        def done(count: int) -> None:
            self.context.say(f"Listed a copy at the test sounds' level for {counted(count, 'sound')}.")
            self.refresh()

        self.context.tasks.start("Matching the levels", partial(match_levels, self.context.project), done)

    def _saved(self) -> None:
        self.refusal.hide()
        self.context.say("Saved. Sessions already begun keep the settings they began with.")
        self._update_grid_if_shown()

    def _refused(self, cause: str) -> None:
        self.refusal.setText(f"Not changed. {cause}")
        self.refusal.show()
        self._update_grid_if_shown()

    def _play(self, file: str) -> None:
        player = self.context.player
        source = Source(self.context.project.path / file)
        self.context.tasks.start("", lambda _: player.play(*read_channels(source)), key="stimulus")

    def _add_folder(self) -> None:
        if folder := choose_folder(self, "Folder of sounds"):
            self._look_over(partial(draft_from_sounds, [folder], self.grid.stimuli))

    def _add_sounds(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        if files := choose_files(self, "Sounds", f"Sounds ({patterns})"):
            self._look_over(partial(draft_from_sounds, files, self.grid.stimuli))

    def _add_table(self) -> None:
        if table := choose_table(self, "Stimulus table"):
            self._look_over(partial(draft_from_table, table))

    def _edit(self) -> None:
        project = self.context.project
        self._look_over(lambda: Draft.of(project.path, project_stimuli(project)), editing=True)

    def _look_over(self, read: Callable[[], Draft], *, editing: bool = False) -> None:
        """Read a draft in the background, and open it in a dialog."""

        def show(draft: Draft) -> None:
            dialog = DraftDialog(self, self.context, draft, editing=editing, may_replace=bool(self.grid.stimuli))
            dialog.accepted.connect(partial(self.reveal, SetupTab.DESIGN))
            dialog.accepted.connect(self.refresh)
            dialog.open()

        self.context.tasks.start("Reading the stimuli", lambda _: read(), show, key="stimulus draft")

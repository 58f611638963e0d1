"""The main window: the start screen, or one open project.

The start screen must not wait for numpy, the database or the pages. So whatever needs an open project is imported
inside the method that uses it, by which time a task has loaded the workflows.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QSize, QTimer, QUrl
from PySide6.QtGui import QCloseEvent, QDesktopServices
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from lingual_al import __version__
from lingual_al.errors import explain
from lingual_al.gui.shell import preloading
from lingual_al.gui.shell.actions import Action, Menus
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.shell.page_table import PAGES
from lingual_al.gui.shell.start import StartScreen
from lingual_al.gui.shell.task_bar import TaskBar
from lingual_al.gui.shell.tasks import Tasks
from lingual_al.gui.widgets import choose_file, choose_folder, confirm, tell, theme
from lingual_al.jobs import Cancelled, Runner
from lingual_al.workflows import manual, recent
from lingual_al.workflows.pages import PageName
from lingual_al.workflows.samples import SampleName

if TYPE_CHECKING:
    from lingual_al.gui.shell.watch import FolderWatch
    from lingual_al.gui.shell.workspace import Workspace
    from lingual_al.project.folder import Project
    from lingual_al.project.settings import KindOfWork

_BACKUP_EVERY_MS = 10 * 60 * 1000
_STATUS_MESSAGE_MS = 8000
_LOAD_TASK = "load"
_BACKUP_TASK = "backup"
_MANUAL_TASK = "manual"
_WAY_ON = "If that computer has crashed, or this is only a copy of the folder, you can open it anyway."
_ABOUT = f"Lingual AL {__version__}\nFree software under the GNU GPL, version 3 or later."


class _LoadedProject(NamedTuple):
    project: "Project"
    first_page: PageName
    kinds: set["KindOfWork"]
    erasure_leftovers: list[Path]


class MainWindow(QMainWindow):
    """Opens, backs up and closes projects, and holds the menus and the status bar."""

    def __init__(self) -> None:
        super().__init__()
        theme.dress(self)
        self.tasks = Tasks(self)
        self.tasks.failed.connect(self.show_error)
        self.workspace: Workspace | None = None
        self._watch: FolderWatch | None = None
        self.menus = Menus(self.menuBar())
        self.start = StartScreen(self.new_project, self.choose_project, self.choose_pack, self.open_project)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)
        self.statusBar().addPermanentWidget(TaskBar(self.tasks))
        self.statusBar().setFixedHeight(self.fontMetrics().height() + 12)  # pages must not jump when work starts
        room = self.screen().availableSize() - QSize(20, 50)  # the title bar needs room too
        self.resize(QSize(1500, 920).boundedTo(room))
        backup_timer = QTimer(self, interval=_BACKUP_EVERY_MS)
        backup_timer.timeout.connect(self._back_up)
        backup_timer.start()
        self._update()

    @property
    def page(self) -> Page | None:
        """The visible page, or None on the start screen."""
        return self.workspace.page if self.workspace else None

    def show_error(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            tell(self, explain(error), problem=True)

    def preload(self) -> None:
        """Import the pages while the user reads the start screen."""
        preloading.preload(self.tasks)

    def new_project(self, path: Path, sample: SampleName | None = None, page: PageName | None = None) -> None:
        """Make a project in a task, and open it as `open_project` does."""

        def create(runner: Runner) -> "Project":
            from lingual_al.workflows import projects

            return projects.create(path, sample, runner, started_as=PAGES[page].section if page else None)

        self._load("Making the project", path, create, page)

    def open_project(self, path: Path, page: PageName | None = None, *, anyway: bool = False) -> None:
        """Open a project or a rater's pack in a task. Without a page, it opens where work most likely goes on."""

        def open_(runner: Runner) -> "Project":
            from lingual_al.workflows import projects

            return projects.open_project(path, runner, anyway=anyway)

        self._load("Opening the project", path, open_, page)

    def restore(self, path: Path, backup: Path) -> None:
        """Put a backup in the place of a project's database, and open the project."""
        from lingual_al.workflows import projects

        self.close_project(back_up=False)  # a new backup could thin out the chosen one
        self._load("Restoring the backup", path, lambda _: projects.restore(path, backup), restored=True)

    def choose_project(self) -> None:
        path = choose_folder(self, "Open a project folder")
        if path:
            self.open_project(path)

    def choose_pack(self) -> None:
        path = choose_file(self, "Open the pack that you were sent", "Packs for raters (*.zip)")
        if path:
            self.open_project(path)

    def close_project(self, *, back_up: bool = True) -> None:
        """Stop all work and return to the start screen. The project is closed even if a page fails to shut down."""
        self.tasks.stop()
        workspace = self.workspace
        if workspace is None:
            return
        from lingual_al.workflows import projects

        self.workspace = None
        if self._watch:
            self._watch.stop()
            self._watch = None
        try:
            workspace.shut_down()
            self.tasks.stop()
            workspace.context.player.close()
        finally:
            self._stack.removeWidget(workspace)
            workspace.deleteLater()
            self._update()
            with workspace.context.project as project:
                if back_up:
                    projects.back_up_if_in_place(project)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.close_project()
        event.accept()

    def _load(
        self,
        label: str,
        path: Path,
        work: Callable[[Runner], "Project"],
        page: PageName | None = None,
        *,
        restored: bool = False,
    ) -> None:
        if _LOAD_TASK in self.tasks.running:
            return
        if self.workspace:
            if not self.workspace.free():
                return
            self.close_project()

        def load(runner: Runner) -> _LoadedProject:
            preloading.import_workflows()
            from lingual_al.workflows import kinds_of_work, projects

            project = work(runner)
            leftovers = projects.erasure_leftovers(project, restored=restored)
            return _LoadedProject(
                project, page or projects.first_page(project), kinds_of_work.kinds_of(project), leftovers
            )

        self.tasks.start(label, load, self._show, key=_LOAD_TASK, failed=partial(self._refused, path))

    def _refused(self, path: Path, error: Exception) -> None:
        from lingual_al.gui.shell.restore import RestoreDialog
        from lingual_al.project.presence import OpenElsewhere
        from lingual_al.workflows import projects

        backups = projects.backups_after(error, path)
        if backups:
            RestoreDialog(self, backups, partial(self.restore, path), damaged=path).open()
        elif isinstance(error, OpenElsewhere):
            confirm(
                self, f"{error.situation}\n\n{_WAY_ON}", "Open anyway", partial(self.open_project, path, anyway=True)
            )
        else:
            self.show_error(error)

    def _show(self, loaded: _LoadedProject) -> None:
        from lingual_al.gui.listening.participants.leftovers import show_leftovers
        from lingual_al.gui.shell.watch import FolderWatch
        from lingual_al.gui.shell.workspace import Workspace
        from lingual_al.gui.widgets.devices import new_player

        context = Context(loaded.project, self.tasks, new_player())
        context.said.connect(lambda text: self.statusBar().showMessage(text, _STATUS_MESSAGE_MS))
        self.workspace = Workspace(context, loaded.kinds)
        self.workspace.page_changed.connect(self._update)
        self._stack.addWidget(self.workspace)
        self._stack.setCurrentWidget(self.workspace)
        self._update()
        self.workspace.go(loaded.first_page)
        recent.remember(loaded.project.path)
        self._back_up()
        self._watch = FolderWatch(self.workspace, self.open_project, self.choose_project)
        if loaded.erasure_leftovers:
            headline = "Everyone who was erased is gone from the project and its backups."
            show_leftovers(self, headline, loaded.project.path, loaded.erasure_leftovers)

    def _back_up(self) -> None:
        if self.workspace is None:
            return
        if self.page and self.page.busy():  # never in the middle of a trial
            return
        from lingual_al.workflows import projects

        project = self.workspace.context.project
        self.tasks.start("", lambda _: projects.back_up_if_in_place(project), key=_BACKUP_TASK)

    def _close_project_if_free(self) -> None:
        if self.workspace and self.workspace.free():
            self.close_project()

    def _open_help_on_page(self) -> None:
        name = self.workspace.name if self.workspace else None
        self._open_manual(PAGES[name].topic if name else "index")

    def _open_manual(self, topic: str) -> None:
        def show(file: Path) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(file)):
                tell(self, f"No web browser could be started. The manual's page is {file}.", problem=True)

        if self.workspace is None or self.workspace.free():  # a browser must not cover a participant's screen
            self.tasks.start("Opening the manual", lambda _: manual.page_file(topic), show, key=_MANUAL_TASK)

    def _update(self) -> None:
        """Bring the menus and the title into line with the open project and its visible page."""
        self.menus.show(self._action_table())
        if self.workspace:
            self.setWindowTitle(f"{self.workspace.context.project.title} – Lingual AL")
        else:
            self.setWindowTitle("Lingual AL")
            self.start.refresh()

    def _action_table(self) -> list[Action]:
        # Ctrl+N and Ctrl+O are Praat's zoom keys.
        table = [
            Action("File", "New project…", self.start.ask_new, ["Ctrl+Shift+N"]),
            Action("File", "Open project…", self.choose_project, ["Ctrl+Shift+O"]),
            Action("File", "Open a rater's pack…", self.choose_pack),
        ]
        if self.workspace:
            from lingual_al.gui.exchange.file_menu import project_actions

            table += project_actions(self.workspace, self.restore)
            table.append(Action("File", "Close project", self._close_project_if_free, ["Ctrl+W"], apart=True))
            table += self.workspace.action_table()
        table += [
            Action("File", "Quit", self.close, ["Ctrl+Q"]),
            Action("Help", "Manual", partial(self._open_manual, "index")),
            Action("Help", "Help on this page", self._open_help_on_page, ["F1"]),
            Action("Help", "Keys on this page", self.menus.show_keys, ["Shift+F1"]),
            Action("Help", "About Lingual AL", partial(tell, self, _ABOUT)),
        ]
        return table

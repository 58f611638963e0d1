"""An open project: the sidebar and its pages."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context, Page
from lingual_al.gui.shell.page_table import PAGES, page_class
from lingual_al.gui.shell.sidebar import Sidebar
from lingual_al.gui.widgets import row, tell
from lingual_al.project.settings import KindOfWork
from lingual_al.workflows import kinds_of_work
from lingual_al.workflows.pages import PageName

_KINDS_TASK = "kinds of work"


class Workspace(QWidget):
    """Builds each page when it is first wanted, and shows one at a time."""

    page_changed = Signal()

    def __init__(self, context: Context, kinds: set[KindOfWork]) -> None:
        super().__init__()
        self.context = context
        self._kinds = kinds
        self.pages: dict[PageName, Page] = {}
        self.name: PageName | None = None  # of the visible page
        self._stack = QStackedWidget()
        self.sidebar = Sidebar()
        self.sidebar.picked.connect(self.go)
        self.sidebar.all_pages.setChecked(context.project.settings.all_pages)
        self.sidebar.all_pages.clicked.connect(self._set_all_pages)
        layout = row(self.sidebar, (self._stack, 1))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.setLayout(layout)
        context.page_wanted.connect(self.go)
        context.changed.connect(self._refresh)
        context.changed.connect(self._find_kinds)

    @property
    def page(self) -> Page | None:
        return self.pages[self.name] if self.name else None

    def action_table(self) -> list[Action]:
        """The visible page's actions, and then the Go menu."""
        table = list(self.page.action_table()) if self.page else []
        for number, name in enumerate(PAGES, 1):
            table.append(Action("Go", PAGES[name].title, partial(self.go, name), [f"Ctrl+{number % 10}"]))
        return table

    def free(self) -> bool:
        """Whether the page may be left or the project changed; if not, the user is told why."""
        reason = self.page.busy() if self.page else ""
        if reason:
            tell(self, reason)
        return not reason

    def go(self, name: PageName, target: dict[str, Any] | None = None) -> None:
        """Show a page, unless the visible one is busy, and pass `target` to its `reveal`."""
        try:
            if name != self.name and self.free():
                self._switch(name)
        finally:
            self.sidebar.show_pages(self._kinds, self.name)  # the user may have clicked a page that did not open
        if target and name == self.name:
            self.pages[name].reveal(**target)

    def shut_down(self) -> None:
        if self.page:
            self.page.leave()
        for page in self.pages.values():
            page.shut_down()

    def _switch(self, name: PageName) -> None:
        if name not in self.pages:
            self.pages[name] = page_class(name)(self.context)
            self._stack.addWidget(self.pages[name])
        if self.page:
            self.page.leave()
        if self.name and PAGES[self.name].section not in self._kinds:
            self._find_kinds()
        self.name = name
        self._stack.setCurrentWidget(self.pages[name])
        self.page_changed.emit()
        self._refresh()

    def _set_all_pages(self, shown: bool) -> None:
        self._show_kinds(self._kinds)
        kinds_of_work.set_all_pages(self.context.project, shown)
        self._find_kinds()

    def _find_kinds(self) -> None:
        """Work of the other kind may have come in, and its pages then stay."""
        project = self.context.project
        self.context.tasks.start("", lambda _: kinds_of_work.kinds_of(project), self._show_kinds, key=_KINDS_TASK)

    def _show_kinds(self, kinds: set[KindOfWork]) -> None:
        self._kinds = kinds
        self.sidebar.show_pages(kinds, self.name)

    def _refresh(self) -> None:
        if self.page:
            self.page.refresh()

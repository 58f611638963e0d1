"""The list of pages at the left of the window."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QListWidget, QListWidgetItem

from lingual_al.gui.shell.page_table import PAGES, SECTION_TITLES
from lingual_al.gui.widgets import column, row
from lingual_al.workflows.pages import PageName

if TYPE_CHECKING:
    from lingual_al.project.settings import KindOfWork

_PAGE_NAME_ROLE = Qt.ItemDataRole.UserRole


class Sidebar(QFrame):
    """The pages of the project's own kind of work, under their headings, and a box that brings in the others."""

    picked = Signal(str)  # a page's name

    def __init__(self) -> None:
        super().__init__()
        self._headings: dict[KindOfWork, QListWidgetItem] = {}
        self._items: dict[PageName, QListWidgetItem] = {}
        self.setObjectName("sidebar")
        self.pages = QListWidget()
        self.pages.setAccessibleName("Pages")
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pages.itemSelectionChanged.connect(self._announce)
        for section in SECTION_TITLES:
            self._add_section(section)
        self.all_pages = QCheckBox("Show all pages")
        self.all_pages.setToolTip("Use this project both for a listening study and for annotation.")
        foot = row(self.all_pages)
        foot.setContentsMargins(10, 0, 0, 10)
        layout = column((self.pages, 1), foot)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        widest = max(self.fontMetrics().horizontalAdvance(title) for title in SECTION_TITLES.values())
        self.setFixedWidth(widest + 30)

    def show_pages(self, own: Collection["KindOfWork"], present: PageName | None) -> None:
        """List the pages of these kinds of work, and select the present one without reporting it as picked.

        That one is listed whatever its kind, as when the stimulus maker leads to Annotate.
        """
        can_hide = len(own) == 1
        self.all_pages.setVisible(can_hide)
        everything = self.all_pages.isChecked() or not can_hide
        listed = [name for name, entry in PAGES.items() if everything or entry.section in own or name == present]
        self.pages.blockSignals(True)
        for name, item in self._items.items():
            item.setHidden(name not in listed)
        for section, heading in self._headings.items():
            heading.setHidden(all(PAGES[name].section != section for name in listed))
        if present:
            self.pages.setCurrentItem(self._items[present])
        self.pages.blockSignals(False)

    def _add_section(self, section: "KindOfWork") -> None:
        self._headings[section] = self._add_line(SECTION_TITLES[section])
        self._headings[section].setFlags(Qt.ItemFlag.NoItemFlags)
        for name, entry in PAGES.items():
            if entry.section == section:
                self._items[name] = self._add_line(entry.title)
                self._items[name].setData(_PAGE_NAME_ROLE, name)

    def _add_line(self, caption: str) -> QListWidgetItem:
        item = QListWidgetItem(caption, self.pages)
        item.setSizeHint(QSize(0, self.fontMetrics().height() * 2))
        return item

    def _announce(self) -> None:
        for item in self.pages.selectedItems():
            self.picked.emit(item.data(_PAGE_NAME_ROLE))

"""The start screen: samples, recent projects, New and Open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from lingual_al.formats.portable import portable_name
from lingual_al.gui.widgets import TableView, button, choose_folder, column, holder, label, row
from lingual_al.workflows import recent
from lingual_al.workflows.pages import PageName
from lingual_al.workflows.samples import SAMPLES, SampleName, default_parent, unused_path

# Makes a project at a path, from a sample if one is named, and opens it on a page if one is named.
ProjectCreator = Callable[[Path, SampleName | None, PageName | None], None]


class SampleCaption(NamedTuple):
    title: str
    summary: str


_SAMPLE_CAPTIONS: dict[SampleName, SampleCaption] = {
    "rhetorical_questions": SampleCaption(
        "Rhetorical questions (synthetic)",
        "Cue weighting. 32 German wh-questions in a synthetic voice, each with an early or late peak, modal or "
        "breathy voice, and short or long duration. Listen yourself, or watch a virtual agent.",
    ),
    "anticipation_nuclei": SampleCaption(
        "Anticipation nuclei (synthetic)",
        "Marking and detecting. French sentences in synthetic voices, with 60 nuclei and 60 background segments "
        "to train a detector on, and one longer speech for you to tag.",
    ),
}
_FIRST_PAGE_CAPTIONS: dict[PageName, str] = {
    "stimuli": "A listening study, with sounds that I have",
    "maker": "A listening study, with stimuli still to make",
    "editor": "Marking anticipation nuclei in recordings",
}


class StartScreen(QWidget):
    """What the window shows while no project is open."""

    def __init__(
        self,
        create: ProjectCreator,
        choose_project: Callable[[], None],
        choose_pack: Callable[[], None],
        open_project: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self._create = create
        self._open_project = open_project
        self._recent_paths: list[Path] = []
        self.recent = TableView("Recent projects")
        self.recent.horizontalHeader().hide()
        self.recent.clicked.connect(self._open_recent)
        self.recent.activated.connect(self._open_recent)
        self._none_yet = label("Projects that you open will be listed here.", "hint")
        buttons = row(
            button("New project…", self.ask_new, primary=True),
            button("Open project…", choose_project),
            button("Open a rater's pack…", choose_pack),
            None,
        )
        cards = row()
        for sample in SAMPLES:
            cards.addWidget(self._sample_card(sample), 1)
        page = column(
            label("Lingual AL", "title"),
            label("Weigh cues with an active learner, and mark and detect anticipation nuclei.", "hint"),
            buttons,
            label("Try a sample", "heading"),
            cards,
            label("Recent projects", "heading"),
            self._none_yet,
            (self.recent, 6),
            None,
        )
        page.setSpacing(14)
        page.setContentsMargins(0, 36, 0, 0)
        self.setLayout(row(None, (page, 4), None))

    def refresh(self) -> None:
        """Read the list of recent projects again."""
        paths = recent.projects()
        self._recent_paths = paths
        self.recent.show_rows(["Project", "Folder"], [[path.name, str(path.parent)] for path in paths])
        self.recent.setVisible(bool(paths))
        self._none_yet.setVisible(not paths)

    def ask_new(self, sample: SampleName | None = None) -> None:
        """Ask where to make a new project, which is a copy of the sample if one is named."""
        NewProjectDialog(self.window(), sample, self._create).open()

    def _sample_card(self, sample: SampleName) -> QWidget:
        caption = _SAMPLE_CAPTIONS[sample]
        open_copy = button("Open my own copy…", partial(self.ask_new, sample))
        open_copy.setAccessibleName(f"Open a copy of {caption.title}")
        layout = column(label(caption.title, "heading"), label(caption.summary, "hint"), None, row(open_copy, None))
        return holder(layout, card=True)

    def _open_recent(self, index: QModelIndex) -> None:
        self._open_project(self._recent_paths[index.row()])


class NewProjectDialog(QDialog):
    """Asks for a new project's name and folder and, unless it copies a sample, for the work to start with."""

    def __init__(self, parent: QWidget, sample: SampleName | None, create: ProjectCreator) -> None:
        super().__init__(parent)
        self._sample = sample
        self._create = create
        self.setWindowTitle("Copy the synthetic sample" if sample else "New project")

        proposed = unused_path(default_parent(), sample or "My project")
        self.name = QLineEdit(proposed.name)
        self.name.selectAll()
        self.folder = QLineEdit(str(proposed.parent))
        self.folder.setAccessibleName("In the folder")
        self.work = QComboBox(self)
        for page, caption in _FIRST_PAGE_CAPTIONS.items():
            self.work.addItem(caption, page)
        create_button = button("Create", self.accept, primary=True)
        create_button.setDefault(True)
        self.name.textChanged.connect(lambda text: create_button.setEnabled(bool(text.strip())))

        form = QFormLayout()
        form.addRow("Name", self.name)
        form.addRow("In the folder", row(self.folder, button("Choose…", self._choose_folder)))
        form.addRow("Start with", self.work)
        form.setRowVisible(self.work, sample is None)
        hint = label("A project is one folder, which you can move or zip. Your work is stored as you go.", "hint")
        self.setLayout(column(form, hint, row(None, button("Cancel", self.reject), create_button)))
        self.setMinimumWidth(560)
        self.accepted.connect(self._create_project)
        self.finished.connect(self.deleteLater)

    def _create_project(self) -> None:
        folder = Path(self.folder.text().strip()).expanduser()
        first_page = None if self._sample else self.work.currentData()
        self._create(folder / portable_name(self.name.text().strip()), self._sample, first_page)

    def _choose_folder(self) -> None:
        folder = choose_folder(self, "Where to keep the project")
        if folder:
            self.folder.setText(str(folder))

"""The window's pages: their titles, their classes and their pages in the manual."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from lingual_al.gui.shell.page import Page
from lingual_al.workflows.pages import PageName

if TYPE_CHECKING:
    from lingual_al.project.settings import KindOfWork

SECTION_TITLES: dict["KindOfWork", str] = {"listening": "Cue weighting", "annotation": "Anticipation nuclei"}


class PageEntry(NamedTuple):
    section: "KindOfWork"
    title: str
    class_name: str
    topic: str  # the file in docs/ that F1 opens


# In the sidebar's order. A page's class is in gui/<section>/<name>/page.py, which is imported when first needed.
PAGES: dict[PageName, PageEntry] = {
    "planning": PageEntry("listening", "Plan", "PlanningPage", "planning"),
    "maker": PageEntry("listening", "Make stimuli", "MakerPage", "making-stimuli"),
    "stimuli": PageEntry("listening", "Set up", "StimuliPage", "study-setup"),
    "sessions": PageEntry("listening", "Run", "SessionsPage", "running"),
    "participants": PageEntry("listening", "Participants", "ParticipantsPage", "participants"),
    "results": PageEntry("listening", "Results", "ResultsPage", "results"),
    "editor": PageEntry("annotation", "Annotate", "EditorPage", "annotating"),
    "raters": PageEntry("annotation", "Raters", "RatersPage", "raters"),
    "marks": PageEntry("annotation", "Marks", "MarksPage", "marks"),
    "detector": PageEntry("annotation", "Detector", "DetectorPage", "detector"),
}


def page_class(name: PageName) -> type[Page]:
    """Import a page's class. Only the window's thread may call this."""
    entry = PAGES[name]
    found: type[Page] = pkgutil.resolve_name(f"lingual_al.gui.{entry.section}.{name}.page:{entry.class_name}")
    return found

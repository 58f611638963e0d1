"""Importing the rest of the app while the user reads the start screen."""

import gc
import pkgutil
import threading
from functools import partial
from importlib import import_module

from lingual_al import workflows
from lingual_al.gui.shell.page_table import PAGES, page_class
from lingual_al.gui.shell.tasks import Tasks

_importing = threading.Lock()


def import_workflows() -> None:
    """Do the slow imports. This is meant for a task.

    Modules that touch Qt must not be among them: PySide builds its types on first use, and crashes if that happens
    in two threads.
    """
    with _importing:
        for module in pkgutil.walk_packages(workflows.__path__, f"{workflows.__name__}."):
            import_module(module.name)


def preload(tasks: Tasks) -> None:
    """Import the workflows in a task, and then the pages, one at a time, in the window's thread."""

    def import_pages(_: None) -> None:
        for name in PAGES:
            tasks.in_turn(partial(page_class, name))
        tasks.in_turn(gc.freeze)  # what has been imported then costs the collector nothing

    tasks.start("", lambda _: import_workflows(), import_pages)

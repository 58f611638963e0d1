"""Starting the app."""

import json
import subprocess
import sys

from benchmarks.harness import Bench, Timing

_WINDOW_UP = """
import os
from PySide6.QtCore import QTimer
from lingual_al.__main__ import main
from lingual_al.gui.shell.window import MainWindow
MainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
main()
"""


def time_start_up(bench: Bench) -> None:
    if bench.scale == 1:
        for feature, code in {
            "import Qt and pyqtgraph alone, 5 times": "import PySide6.QtWidgets, pyqtgraph, os; os._exit(0)",
            "start until the window is painted, 5 times": _WINDOW_UP,
        }.items():
            bench.python(
                feature, lambda c=code: [subprocess.run([sys.executable, "-c", c], check=True) for _ in range(5)]
            )


_FIRST_USE = """
import json, sys
from pathlib import Path
from benchmarks.harness import application, watch
from lingual_al.gui.shell.window import MainWindow
application()
window = MainWindow()
window.show()
acts = window.preload, lambda: window.new_project(Path(sys.argv[1]), "rhetorical_questions")
print(json.dumps([watch(window, act) for act in acts]))
window.close()
"""


def time_first_use(bench: Bench) -> None:
    """In a new process, where nothing has been imported yet."""
    if bench.scale == 1:
        found = json.loads(subprocess.check_output([sys.executable, "-c", _FIRST_USE, bench.folder / "sample"]))
        for feature, (seconds, stall, busy) in zip(["load the pages", "open a sample"], found, strict=True):
            bench.timings.append(Timing(feature, "window", 1, seconds, stall * 1000, busy_ms=busy * 1000))

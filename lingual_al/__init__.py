"""Lingual AL: cue weighting with an active learner, and anticipation nuclei on prosodic contours.

This is the whole Python API. docs/python.md describes it.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lingual_al.api.common import working as working
    from lingual_al.api.contours import contours as contours
    from lingual_al.api.detector import detect as detect
    from lingual_al.api.detector import detect_segments as detect_segments
    from lingual_al.api.detector import evaluate as evaluate
    from lingual_al.api.detector import train as train
    from lingual_al.api.exporting import export as export
    from lingual_al.api.exporting import report as report
    from lingual_al.api.importing import import_files as import_files
    from lingual_al.api.maker import make_stimuli as make_stimuli
    from lingual_al.api.measurements import measure as measure
    from lingual_al.api.merging import merge as merge
    from lingual_al.api.planning import plan as plan
    from lingual_al.api.planning import simulate as simulate
    from lingual_al.api.projects import ProjectFolder as ProjectFolder
    from lingual_al.api.projects import new_project as new_project
    from lingual_al.api.projects import open_project as open_project
    from lingual_al.api.raters import changes as changes
    from lingual_al.api.raters import raters as raters
    from lingual_al.api.results import weights as weights
    from lingual_al.api.shortcut import add_shortcut as add_shortcut
    from lingual_al.api.speech_models import download_model as download_model
    from lingual_al.api.transcription import transcribe as transcribe
    from lingual_al.cues.design import Design as Design
    from lingual_al.cues.learner import Learner as Learner
    from lingual_al.cues.scale import Scale as Scale
    from lingual_al.errors import UserError as UserError

__version__ = "0.3.0"

# Parselmouth and the speech model's libraries need Microsoft's C++ library (MSVCP140.dll), which a new Windows lacks.
# Qt brings it, in the folder of shiboken6. This stands here because every process, workers too, runs this file first.
if sys.platform == "win32" and (_shiboken := find_spec("shiboken6")) and _shiboken.origin:
    os.add_dll_directory(str(Path(_shiboken.origin).parent))

_MODULE_OF = {
    "Design": "cues.design",
    "Learner": "cues.learner",
    "Scale": "cues.scale",
    "UserError": "errors",
    "working": "api.common",
    "ProjectFolder": "api.projects",
    "new_project": "api.projects",
    "open_project": "api.projects",
    "import_files": "api.importing",
    "merge": "api.merging",
    "changes": "api.raters",
    "raters": "api.raters",
    "export": "api.exporting",
    "report": "api.exporting",
    "weights": "api.results",
    "plan": "api.planning",
    "simulate": "api.planning",
    "make_stimuli": "api.maker",
    "contours": "api.contours",
    "transcribe": "api.transcription",
    "measure": "api.measurements",
    "detect": "api.detector",
    "detect_segments": "api.detector",
    "evaluate": "api.detector",
    "train": "api.detector",
    "download_model": "api.speech_models",
    "add_shortcut": "api.shortcut",
}

if not TYPE_CHECKING:  # so that a type checker knows the names above, and no others
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> object:
        # Imported on first use, so that the window and `--help` start without numpy.
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

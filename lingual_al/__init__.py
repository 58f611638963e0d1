"""Lingual AL: cue weighting with an active learner, and anticipation nuclei on prosodic contours."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lingual_al.cues.design import Design
    from lingual_al.cues.learner import Learner

__version__ = "0.1.0"
__all__ = ["Design", "Learner"]


def __getattr__(name: str) -> type:
    # Imported on first use, so that the window and `--help` start without numpy.
    if name in __all__:
        found: type = getattr(import_module(f"lingual_al.cues.{name.lower()}"), name)
        return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

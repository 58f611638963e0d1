"""One version of one recording, to hear and to see before all are made."""

from dataclasses import dataclass

import numpy as np

from lingual_al.audio.resynthesis.check import measure_track
from lingual_al.audio.resynthesis.cues import Landmarks
from lingual_al.audio.resynthesis.voice import Array, Track, at_level
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.settings.recipe import Recipe
from lingual_al.workflows.listening.maker.files import CEILING_DB, Made, Original, analyse, lowered, render
from lingual_al.workflows.listening.maker.overview import Candidate, checked_original


@dataclass(frozen=True)
class Preview:
    """A recording and one version of it. `landmarks` and `original_f0` are in the recording's own time."""

    original: Array  # at the common level, so that loudness does not cloud the comparison
    version: Array
    rate: int
    made: Made
    landmarks: Landmarks
    original_f0: Track
    intended_f0: Track
    measured_f0: Track


def preview(project: Project, candidate: Candidate, recipe: Recipe, levels: dict[str, str], runner: Runner) -> Preview:
    """Make the very sound that would be written. `levels` has a level for each cue that varies."""
    return runner.call(_preview, checked_original(project, candidate), recipe, levels)


def _preview(original: Original, recipe: Recipe, levels: dict[str, str]) -> Preview:
    voice = analyse(original)
    rendered = render(original, voice, recipe, levels)
    excess_db = rendered.made.peak_db - CEILING_DB
    if excess_db > 0:
        recipe = lowered(recipe, excess_db)
        rendered = render(original, voice, recipe, levels)
    original_samples = at_level(voice.samples, voice.rate, recipe.level_db)
    original_samples /= max(1.0, np.abs(original_samples).max())  # so that it does not clip
    return Preview(
        original=original_samples,
        version=rendered.samples,
        rate=voice.rate,
        made=rendered.made,
        landmarks=original.landmarks,
        original_f0=voice.track,
        intended_f0=rendered.version.contour,
        measured_f0=measure_track(rendered.samples, voice, rendered.version, whole=True),
    )

"""The chart beside the lists on the Raters page."""

import math

import numpy as np

from lingual_al.figures.chart import GREY, INK, Axis, Band, Chart, Line
from lingual_al.prosody.contours import PitchRange
from lingual_al.workflows.annotation.raters.contour import StretchContour


def contour_chart(shown: StretchContour) -> Chart:
    """f0 under the words, with the stretch shaded. The shade has no class's colour, since that is in question."""
    f0 = shown.contours.f0
    low, high = _f0_limits(f0)
    shade = Band([max(shown.stretch.start, shown.start), shown.stretch.end], [low, low], [high, high], colour=GREY)
    words = f"{shown.words} (machine-made)" if shown.machine_made else shown.words
    return Chart(
        title=f"… {words}" if shown.words else "No transcript here",
        x=Axis("Time (s)", (shown.start, shown.end), margin=0),
        y=Axis("f0 (Hz)", (low, high), margin=0),
        layers=[shade, Line(shown.contours.times, f0, colour=INK)],
        saves_title=bool(shown.words),
    )


def _f0_limits(f0: np.ndarray) -> tuple[float, float]:
    """An octave at least, so that a flat voice does not look lively."""
    if np.isnan(f0).all():
        return PitchRange().floor, PitchRange().ceiling
    low, high = float(np.nanmin(f0)), float(np.nanmax(f0))
    widen = math.sqrt(max(2 * low / high, 1.1))
    return low / widen, high * widen

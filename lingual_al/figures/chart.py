"""A chart as plain data. The window draws it live with pyqtgraph, and `render` draws it for export."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

Coordinates = Sequence[float] | np.ndarray
Colour = int | str  # GREY, INK, a place in the palette, or #rrggbb
Marker = Literal["circle", "triangle", "square", "diamond", "wedge"]

# Okabe and Ito's colour-blind-safe set, without the yellow and black that fail on light or dark paper.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = -1
INK = -2  # the colour of text, for what needs no colour to tell it from something else
CATEGORY_COLOURS = (*range(len(PALETTE)), INK, GREY)  # of three to eight answers, by their label's position
# On every page and in every figure. Where they are shown, nothing else is orange.
NUCLEUS_COLOUR = 4
BACKGROUND_COLOUR = GREY
# Each colour is lighter than the one before, so the order survives colour blindness and printing in grey.
ORDERED = ("#64439f", "#376cab", "#1f9592", "#58b45c", "#c4b91c")
DIVERGING = ("#54278f", "#9e93c6", "#f4f2ee", "#f5ad5c", "#b35806")
MARKERS: tuple[Marker, ...] = ("circle", "triangle", "square", "diamond", "wedge")
BAND_OPACITY = 0.2
FAINT_OPACITY = 0.4
_SCALE_STEPS = 65


def colour_of(colour: Colour, ink: str = "#1d2127") -> str:
    """The #rrggbb of a layer's `colour`. Only INK depends on the theme."""
    if isinstance(colour, str):
        return colour
    if colour == INK:
        return ink
    if colour == GREY:
        return "#8a8f98"
    return PALETTE[colour % len(PALETTE)]


def cell_opacity(shade: float) -> float:
    """The opacity of a cell whose shade is from 0 to 1. Even the darkest leaves its text easy to read."""
    return 0.08 + 0.5 * float(shade)


@dataclass(frozen=True)
class ColourScale:
    """Colours that stand for numbers from `low` to `high`. As a chart's `scale`, it is shown as a bar."""

    label: str
    low: float
    high: float
    ramp: tuple[str, ...] = ORDERED

    @property
    def steps(self) -> list[str]:
        """Its colours, from low to high."""
        return _blended(self.ramp)

    def colours(self, values: Coordinates) -> list[str]:
        """The #rrggbb of each value, or an empty string for NaN."""
        shares = (np.asarray(values, float) - self.low) / (self.high - self.low)
        places = np.rint(np.clip(shares, 0, 1) * (_SCALE_STEPS - 1))
        steps = self.steps
        return ["" if np.isnan(place) else steps[int(place)] for place in places]


@cache
def _blended(ramp: tuple[str, ...]) -> list[str]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]).T
    places = np.linspace(0, len(ramp) - 1, _SCALE_STEPS)
    blends = np.column_stack([np.interp(places, range(len(ramp)), channel) for channel in channels])
    return ["#" + bytes(blend).hex() for blend in np.rint(blends).astype(int).tolist()]


@dataclass(frozen=True)
class Axis:
    """Without `limits` or `categories`, an axis fits the data of all the panels."""

    label: str = ""
    limits: tuple[float, float] | None = None
    categories: Sequence[str] = ()  # they stand at 0, 1, 2, ...; on a y axis the first is at the top
    ticks: Sequence[tuple[float, str]] | None = None  # places and names, where round numbers will not do
    margin: float = 0.04  # beyond each limit, as a share of the distance between them


@dataclass(frozen=True)
class Line:
    """NaN leaves a gap. A layer with a name has an entry in the legend."""

    x: Coordinates
    y: Coordinates
    name: str = ""
    colour: Colour = 0
    dashed: bool = False
    faint: bool = False  # thin and pale, to stay behind the rest


@dataclass(frozen=True)
class Band:
    """A shaded area from `lower` to `upper`, such as the interval around a line."""

    x: Coordinates
    lower: Coordinates
    upper: Coordinates
    name: str = ""
    colour: Colour = 0


@dataclass(frozen=True)
class Points:
    """Dots, with intervals from `lower` to `upper` along one axis if those are given."""

    x: Coordinates
    y: Coordinates
    name: str = ""
    colour: Colour = 0
    lower: Coordinates | None = None
    upper: Coordinates | None = None
    along: Literal["x", "y"] = "y"
    hollow: bool = False
    marker: Marker = "circle"
    size: float | np.ndarray = 1.0  # the diameter of all or of each, against the usual one; 0 leaves only the intervals
    fills: Sequence[str] = ()  # each dot's own #rrggbb, inside an outline in `colour`
    keys: Sequence[str] = ()  # what each dot stands for: the window shows it, and reports a click on it


@dataclass(frozen=True)
class Rule:
    """A dotted line across the chart, where `axis` has the value `at`."""

    axis: Literal["x", "y"]
    at: float
    name: str = ""
    colour: Colour = GREY


@dataclass(frozen=True)
class Cells:
    """A table of shaded cells over two category axes: `shades[row][column]` from 0 to 1, each with its text."""

    shades: Sequence[Sequence[float]]
    texts: Sequence[Sequence[str]]
    name: str = ""
    colour: Colour = 0


@dataclass(frozen=True)
class Tiles:
    """A heat map between rising edges. `fills[row][column]` is #rrggbb, or empty for no tile."""

    x: Coordinates
    y: Coordinates
    fills: Sequence[Sequence[str]]
    name: str = ""
    colour: Colour = GREY  # of its entry in the legend

    def pixels(self) -> np.ndarray:
        """Red, green, blue and opacity from 0 to 255, shaped (rows, columns, 4)."""
        digits = "".join(f"{fill[1:]}ff" if fill else "00000000" for row in self.fills for fill in row)
        return np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(len(self.fills), -1, 4)


Layer = Line | Band | Points | Rule | Cells | Tiles


@dataclass(frozen=True)
class Panel:
    """One of a chart's plots."""

    title: str
    layers: Sequence[Layer]
    key: str = ""  # the window reports it when the panel is clicked


@dataclass(frozen=True)
class Chart:
    """One plot of `layers`, or several `panels` on the same axes. `note` says how to read it."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer] = ()
    note: str = ""
    panels: Sequence[Panel] = ()
    legend_title: str = ""
    scale: ColourScale | None = None
    small_panels: bool = False  # many fit on a page
    width_mm: float = 0  # of the saved figure; 0 leaves it to the chart
    height_mm: float = 0
    saves_title: bool = True  # journals want the title in the caption, and not in the figure

    @property
    def plots(self) -> Sequence[Panel]:
        """The panels to draw. A chart without panels is one panel with no title."""
        return self.panels or [Panel("", self.layers)]

    @property
    def legend(self) -> dict[str, Layer]:
        """One layer for each name that the legend shows."""
        return {layer.name: layer for panel in self.plots for layer in panel.layers if layer.name}

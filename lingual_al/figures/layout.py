"""A chart's pages, grid, scales and ticks. Both drawers ask here, so that what is saved is what was shown."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from lingual_al.figures.chart import Axis, Band, Chart, Coordinates, Layer, Line, Points, Rule, Tiles

Tick = tuple[float, str]
Measure = Callable[[str], float]  # how much room a text takes, in the drawer's own unit

_PANELS_ON_A_PAGE = 12
_SMALL_PANELS_ON_A_PAGE = 40
_MOST_ROUND_TICKS = 8


def pages(chart: Chart) -> list[Chart]:
    """The chart itself, or if its panels are too many for one figure, several figures on the same scales."""
    most = _SMALL_PANELS_ON_A_PAGE if chart.small_panels else _PANELS_ON_A_PAGE
    count = math.ceil(len(chart.plots) / most)
    if count == 1:
        return [chart]
    chart = with_limits(chart)
    size = math.ceil(len(chart.panels) / count)
    parts = [chart.panels[first : first + size] for first in range(0, len(chart.panels), size)]
    return [
        replace(chart, title=f"{chart.title} ({number} of {len(parts)})", panels=panels)
        for number, panels in enumerate(parts, start=1)
    ]


def grid_of(chart: Chart) -> tuple[int, int]:
    """The rows and columns that one page's panels fill well."""
    count = len(chart.plots)
    if chart.small_panels:
        rows = max(1, round(math.sqrt(count * 0.6)))
    elif count == 9:
        rows = 3
    else:
        rows = math.ceil(count / 5)
    columns = math.ceil(count / rows)
    return math.ceil(count / columns), columns


def with_limits(chart: Chart) -> Chart:
    """The chart with limits on each axis of numbers, which hold the data of every panel."""
    return replace(chart, x=_limited(chart, chart.x, "x"), y=_limited(chart, chart.y, "y"))


def _limited(chart: Chart, axis: Axis, side: Literal["x", "y"]) -> Axis:
    if axis.limits or axis.categories:
        return axis
    parts = [part for panel in chart.plots for layer in panel.layers for part in _extent(layer, side)]
    values = np.concatenate([[], *parts])
    values = values[np.isfinite(values)]
    return replace(axis, limits=(values.min(), values.max()) if len(values) else (0, 1))


def _extent(layer: Layer, side: Literal["x", "y"]) -> list[Coordinates]:
    """The values that must be in view."""
    match layer:
        case Band():
            return [layer.x] if side == "x" else [layer.lower, layer.upper]
        case Points(along=along, lower=lower, upper=upper) if along == side and lower is not None and upper is not None:
            return [getattr(layer, side), lower, upper]
        case Line() | Points() | Tiles():
            return [getattr(layer, side)]
        case Rule() if layer.axis == side and (side == "y" or layer.at == 0):
            return [[layer.at]]  # any other upright rule must not stretch the x axis beyond the data
    return []


def span_of(axis: Axis) -> tuple[float, float]:
    """The range to draw, for an axis of a chart that has been through `with_limits`."""
    if axis.limits is None:
        return -0.5, len(axis.categories) - 0.5
    low, high = axis.limits
    margin = (high - low) * axis.margin if high > low else 0.5
    return low - margin, high + margin


def named_ticks(axis: Axis) -> Sequence[Tick] | None:
    """All the ticks of an axis that does not show round numbers."""
    return list(enumerate(axis.categories)) or axis.ticks


def ticks_of(axis: Axis, length: float, room_for: Measure) -> Sequence[Tick]:
    """As many ticks as fit along an axis of this length. Of names, that may be every second or third."""
    low, high = span_of(axis)

    def fit(ticks: Sequence[Tick]) -> bool:
        return all(
            abs(second - first) / (high - low) * length >= (room_for(first_name) + room_for(second_name)) / 2
            for (first, first_name), (second, second_name) in pairwise(ticks)
        )

    named = named_ticks(axis)
    if named is not None:
        choices = (named[::stride] for stride in range(1, len(named) + 1))
        return next(filter(fit, choices), [])
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_ROUND_TICKS))
    rounds = [_round_ticks(low, high, power * multiple) for multiple in (1, 2, 5, 10, 20, 50, 100)]
    rounds = [ticks for ticks in rounds if 1 < len(ticks) <= _MOST_ROUND_TICKS]
    return next(filter(fit, rounds), rounds[-1])


def _round_ticks(low: float, high: float, step: float) -> list[Tick]:
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    places = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(place, f"{place:z.{decimals}f}".replace("-", "−")) for place in places.tolist()]


def flowed(parts: Sequence[str], width: float, room_for: Measure) -> list[list[str]]:
    """The parts in their order, in lines no wider than `width`. A part that is wider has a line to itself."""
    lines: list[list[str]] = []
    used = math.inf
    for part in parts:
        used += room_for(part)
        if used > width:
            lines.append([])
            used = room_for(part)
        lines[-1].append(part)
    return lines


def wrapped(text: str, width: float, room_for: Measure) -> list[str]:
    """A text in lines that fit the width. It breaks after commas and before brackets first."""
    if room_for(text) <= width:
        return [text] if text else []
    parts = re.split(r"(?<=,) | (?=\()", text)
    if any(room_for(clause) > width for clause in parts):
        parts = text.split(" ")
    return [" ".join(line) for line in flowed(parts, width, lambda part: room_for(f"{part}."))]  # "." for the space

"""Values by condition, along one factor, with another in colour and more in panels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lingual_al.cues.results import Summary
from lingual_al.figures.chart import GREY, Axis, Band, Layer, Line, Panel, Points
from lingual_al.project.settings.figures import Arrangement
from lingual_al.words import listed
from lingual_al.workflows.figures import PlaceOptions
from lingual_al.workflows.listening.results.arrangement import (
    ANSWER,
    GROUP,
    can_colour,
    is_continuum,
    is_measured,
    varying_factors,
)
from lingual_al.workflows.listening.results.categories import summary_by_label
from lingual_al.workflows.listening.results.cells import CellGrid, CellValues, level_places
from lingual_al.workflows.listening.results.charts.style import Look, StudyStyle

_RANGES_ON_THE_AXIS = 10  # of a measured cue
_RANGES_ELSEWHERE = 3
# As shares of one step on the axis:
_DODGE_WIDTH = 0.7  # shared between the colours of unordered levels
_PAIR_GAP = 0.08  # between an estimate and its observed proportion
_CURVE_DODGE = 0.04  # between the curves' intervals
# Rings' diameters, against the usual dot's:
_LARGEST_RING = 1.25
_SMALLEST_RING = 0.4
_SAME_SIZE = 1.5  # counts that differ by a smaller ratio get rings of one size

GridValues = Mapping[tuple[int, int], CellValues]  # by the positions of a group and a label, or 0 without them


def place_options(style: StudyStyle, *, groups: bool, answers: bool) -> PlaceOptions:
    factors = varying_factors(style.design)
    extra = [variable for variable, has_place in ((GROUP, groups), (ANSWER, answers)) if has_place]
    colourable = [factor for factor in factors if can_colour(style.design, factor)]
    return PlaceOptions(
        x=style.captions(factors), colour=style.captions(colourable + extra), panels=style.captions(factors + extra)
    )


def factor_axis(style: StudyStyle, factor: str) -> Axis:
    """A continuum's steps stand at their values, and are named unless they were measured."""
    design, title = style.design, style.with_unit(factor)
    places = level_places(design, factor)
    if is_measured(design, factor):
        return Axis(title, (places.min(), places.max()))
    names = [style.level(factor, level) for level in design.levels[factor]]
    if not is_continuum(design, factor):
        return Axis(title, categories=names)
    if design.values(factor) is not None:
        names = [re.sub("^-", "−", name) for name in names]
    ticks = sorted(zip(places.tolist(), names, strict=True))
    return Axis(title, (places.min(), places.max()), ticks=ticks, margin=0.07)


class Rings:
    """Observed proportions are rings, whose area shows the number of answers."""

    def __init__(self, values: Iterable[CellValues]) -> None:
        counts = np.concatenate([some.answers[np.isfinite(some.observed)] for some in values])
        self._fewest, self._most = (int(counts.min()), int(counts.max())) if len(counts) else (0, 0)
        self._vary = self._most > _SAME_SIZE * self._fewest

    def size(self, answers: np.ndarray) -> float | np.ndarray:
        if not self._vary:
            return 1.0
        return np.asarray(np.maximum(_LARGEST_RING * np.sqrt(answers / self._most), _SMALLEST_RING))

    def legend(self) -> list[Layer]:
        if not self._most:
            return []
        entries = {f"observed, n = {self._fewest:,}": self._fewest}
        if self._vary:
            entries[f"n = {self._most:,}"] = self._most
        elif self._most > self._fewest:
            entries = {f"observed, n = {self._fewest:,} to {self._most:,}": self._most}
        return [
            Points([np.nan], [np.nan], name, GREY, hollow=True, size=self.size(np.array([count])))
            for name, count in entries.items()
        ]


class _Series(NamedTuple):
    """One colour in one panel."""

    colour: int  # its position among the colours
    x: np.ndarray
    values: CellValues


class ConditionPlots:
    """Turns the values of a grid's cells into panels."""

    def __init__(self, style: StudyStyle, arrangement: Arrangement) -> None:
        self._style, self._arrangement = style, arrangement
        places = [arrangement.colour, *arrangement.panels]
        self.by_group = GROUP in places
        self._factors = [factor for factor in places if factor not in ("", GROUP, ANSWER)]
        ranges = {arrangement.x: _RANGES_ON_THE_AXIS} | dict.fromkeys(self._factors, _RANGES_ELSEWHERE)
        self.grid = CellGrid(style.design, ranges)
        self._cells = self.grid.split_by(self._factors)
        self._levels = {GROUP: style.groups, ANSWER: list(style.scale.labels)}
        self._levels |= {factor: steps.names for factor, steps in self.grid.steps.items()}
        self._looks = [Look("estimate")]
        self.legend_title = ""
        if arrangement.colour:
            self._looks = style.level_looks(arrangement.colour, self._levels[arrangement.colour])
            self.legend_title = style.with_unit(arrangement.colour)
        self.x_axis = factor_axis(style, arrangement.x)
        self._joined = is_continuum(style.design, arrangement.x)
        self._step = np.ptp(level_places(style.design, arrangement.x)) / max(len(self._levels[arrangement.x]) - 1, 1)

    def estimates(self, summaries: Iterable[Summary], *, difference: bool = False) -> GridValues:
        """Of one summary, or of each group's. Ratings are in the scale's own numbers."""
        scale, found = self._style.scale, {}
        for group, summary in enumerate(summaries):
            for label, part in enumerate(summary_by_label(summary).values()):
                values = self.grid.probabilities(part, self._style.attended(summary), difference=difference)
                found[group, label] = values.on(scale, difference=difference)
        return found

    def note(self, *, intervals: bool = True) -> str:
        """What a point stands for, if it is more than one condition."""
        style, grid = self._style, self.grid
        if not grid.pools:
            return ""
        parts = []
        if grid.averaged_over:
            parts.append(listed([style.name(factor) for factor in grid.averaged_over]))
        cut = [style.name(factor) for factor in grid.steps if is_measured(style.design, factor)]
        if cut:
            parts.append(f"ranges of {listed(cut)}")
        note = f"Averaged over {', and within '.join(parts)}"
        return f"{note}, so the intervals err on the wide side." if intervals else f"{note}."

    def panels(self, values: GridValues, behind: Sequence[Layer] = ()) -> list[Panel]:
        """`behind` are layers that every panel has."""
        rings = Rings(values.values())
        in_panels = self._arrangement.panels
        panels = []
        for codes, all_series in sorted(self._series(values).items()):
            layers = [*behind, *self.legend()]
            for series in all_series:
                layers += self._estimate_layers(series) + self._ring_layers(series, rings)
            levels = {name: self._levels[name][code] for name, code in zip(in_panels, codes, strict=True)}
            panels.append(Panel(self._style.panel_title(levels), layers + rings.legend()))
        return panels

    def sketch(self, values: GridValues, rings: Rings | None) -> list[Layer]:
        """A small panel's layers: each colour that has answers as a line, without intervals."""
        layers: list[Layer] = []
        for series in self._series(values)[()]:
            if series.values.answers.any():
                look = self._looks[series.colour]
                layers.append(Line(series.x, series.values.estimate, colour=look.colour, dashed=look.dashed))
                if rings:
                    size = rings.size(series.values.answers)
                    layers.append(Points(series.x, series.values.observed, colour=look.colour, hollow=True, size=size))
        return layers

    def legend(self, *, lines: bool = False) -> list[Layer]:
        """Empty layers that name the colours in their order, even in a panel that lacks some."""
        if lines or self._joined:
            return [Line([], [], look.name, look.colour, look.dashed) for look in self._looks]
        return [Points([], [], look.name, look.colour, marker=look.marker) for look in self._looks]

    def _series(self, values: GridValues) -> dict[tuple[int, ...], list[_Series]]:
        """By the codes of their panel."""
        arrangement = self._arrangement
        places = self.grid.steps[arrangement.x].places
        by_panel: dict[tuple[int, ...], list[_Series]] = {}
        for (group, label), own in values.items():
            for codes, cells in self._cells.items():
                code_of = {"": 0, GROUP: group, ANSWER: label} | dict(zip(self._factors, codes, strict=True))
                panel = tuple(code_of[name] for name in arrangement.panels)
                series = _Series(code_of[arrangement.colour], places[cells], own.of(cells))
                if not self._style.occasions or np.isfinite(series.values.estimate).any():
                    by_panel.setdefault(panel, []).append(series)
        return by_panel

    def _dodged(self, series: _Series) -> np.ndarray:
        """Colours stand side by side, so that no interval hides another. Curves stay put, as boundaries must."""
        count = len(self._looks)
        gap = min(_CURVE_DODGE, 0.16 / count) * self._step if self._joined else _DODGE_WIDTH / count
        return np.asarray(series.x + (series.colour - (count - 1) / 2) * gap)

    def _estimate_layers(self, series: _Series) -> list[Layer]:
        look, x, values = self._looks[series.colour], self._dodged(series), series.values
        has_rings = np.isfinite(values.observed).any()
        if has_rings and not self._joined:
            x = x - _PAIR_GAP / 2
        is_curve = self._joined and len(x) > 1
        line = Line(series.x, values.estimate, colour=look.colour, dashed=look.dashed)
        if is_curve and has_rings and len(self._looks) == 1:  # bands of several colours would blend into another
            return [Band(x, values.lower, values.upper, colour=look.colour), line]
        size = 0 if is_curve and has_rings else 0.9
        points = Points(x, values.estimate, "", look.colour, values.lower, values.upper, marker=look.marker, size=size)
        return [line, points] if is_curve else [points]

    def _ring_layers(self, series: _Series, rings: Rings) -> list[Layer]:
        look, values = self._looks[series.colour], series.values
        x = self._dodged(series) + (0 if self._joined else _PAIR_GAP / 2)
        size = rings.size(values.answers)
        return [Points(x, values.observed, colour=look.colour, hollow=True, marker=look.marker, size=size)]

"""Listeners' own weights: side by side, against each other, and against a covariate."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lingual_al.cues.design import level_value
from lingual_al.cues.results import INTERCEPT, CovariateTrend, Interval, StudyFit, Summary
from lingual_al.figures.chart import GREY, INK, Axis, Band, Chart, ColourScale, Layer, Line, Panel, Points, Rule
from lingual_al.project.settings.figures import Arrangement
from lingual_al.words import counted
from lingual_al.workflows.figures import ArrangedChart, PlaceOptions
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.arrangement import GROUP
from lingual_al.workflows.listening.results.categories import compared_fits, covariate_trends
from lingual_al.workflows.listening.results.charts.style import Look, StudyStyle
from lingual_al.workflows.listening.results.charts.weights import weight_axis

_FEW_LISTENERS = 40  # more have smaller dots, and no names on an axis
_MOST_CROSSES = 25  # listeners in a scatter that shows their intervals
_JITTER = 0.22  # to each side of a level
_UNKNOWN = Interval(math.nan, math.nan, math.nan)

_Reading = Callable[[Summary], Interval | None]  # takes one number from a listener's summary


@dataclass(frozen=True, eq=False)
class _Measure:
    """Something that each listener has their own of."""

    caption: str
    panel_title: str
    axis_title: str
    fit: StudyFit  # that of its label, if there are categories
    look: Look  # of dots that no variable colours
    values: np.ndarray  # shaped (3, listeners): estimates, lower and upper bounds; NaN for those who have none
    column: int | None = None  # in the regression; a boundary has none


class ListenerCharts:
    def __init__(self, style: StudyStyle, analysis: Analysis) -> None:
        self._style = style
        self._sessions, self._trends = analysis.listeners, covariate_trends(analysis.fit)
        self._names = np.array([session.participant for session in self._sessions])
        self._size = 1 if len(self._names) <= _FEW_LISTENERS else 0.75
        self._strengths: dict[str, float] = defaultdict(float)  # summed over labels, so that all have one order
        for weight in analysis.fit.population.weights:
            self._strengths[weight.term] += abs(weight.estimate)
        self._measures: dict[str, _Measure] = {}
        for label, part in compared_fits(analysis.fit).items():
            self._measures |= self._find_measures(label, part)
        self.weights = [key for key, measure in self._measures.items() if measure.column]  # strongest first
        self.has_pairs = len(self._measures) > 1
        self._colours = style.captions(([GROUP] if style.groups else []) + list(self._trends))

    def side_by_side(self) -> Chart:
        """A panel for each main weight, on one scale. Within groups, listeners are in the order of the strongest."""
        order = np.lexsort([self._measures[self.weights[0]].values[0], self._field(GROUP)])
        rows = np.argsort(order).astype(float)
        is_named = len(rows) <= _FEW_LISTENERS
        panels = []
        for term in self.weights:
            measure = self._measures[term]
            estimate, lower, upper = measure.values
            dots = Points(estimate, rows, lower=lower, upper=upper, along="x", size=0.8)
            layers: list[Layer] = [Rule("x", 0)]
            if not is_named:  # so many intervals in the dots' own colours would hide them
                dots = Points(estimate, -rows, size=0.45)
                layers.append(_strokes(lower, -rows, upper, -rows))
            everyone = measure.fit.population.weights[(measure.column or 0) - 1].estimate
            layers += [*self._coloured(dots, GROUP, measure.look), Rule("x", everyone, "everyone", INK)]
            panels.append(Panel(measure.panel_title, layers))
        y_axis = Axis(categories=self._names[order].tolist()) if is_named else Axis("Listeners", ticks=[], margin=0.01)
        title = "Each listener's weights, with 95% intervals"
        return Chart(
            title, weight_axis(self._style.answer), y_axis, panels=panels, legend_title=self._legend_title(GROUP)
        )

    def scatter(self, wanted: Arrangement | None) -> ArrangedChart:
        """One measure against another. Unless others are wanted, they are the two strongest weights."""
        captions = {key: measure.caption for key, measure in self._measures.items()}
        options = PlaceOptions(x=captions, y=captions, colour=self._colours)
        first, second, *_ = captions
        arrangement = options.settle(wanted, Arrangement(first, second, next(iter(self._colours), "")))
        across, up = self._measures[arrangement.x], self._measures[arrangement.y]
        layers: list[Layer] = []
        if across.column is not None:
            layers.append(Rule("x", 0))
        if up.column is not None:
            layers.append(Rule("y", 0))
        note = "Each dot is a listener's estimate from the joint fit."
        if len(self._names) <= _MOST_CROSSES:
            (x, left, right), (y, low, high) = across.values, up.values
            layers += [_strokes(left, y, right, y), _strokes(x, low, x, high)]
            note = "Each dot is a listener's estimate from the joint fit, with 95% intervals."
        dots = Points(across.values[0], up.values[0], size=self._size)
        layers += self._coloured(dots, arrangement.colour, across.look if across.look == up.look else Look())
        chart = Chart(
            f"Listeners' {up.caption} against {across.caption}",
            Axis(across.axis_title),
            Axis(up.axis_title),
            layers,
            note + _lacking(across.values[0] + up.values[0]),
        )
        return ArrangedChart(self._with_key(chart, arrangement.colour), arrangement, options)

    def against_covariate(self, wanted: Arrangement | None) -> ArrangedChart:
        """A panel for each chosen weight, with the model's line through the listeners."""
        style = self._style
        fitted = {key: measure.caption for key, measure in self._measures.items() if measure.column is not None}
        options = PlaceOptions(x=style.captions(self._trends), colour=self._colours, panels=fitted)
        usual = Arrangement(next(iter(options.x)), colour=GROUP if style.groups else "", panels=tuple(self.weights))
        arrangement = options.settle(wanted, usual)
        trend, title = self._trends[arrangement.x], style.with_unit(arrangement.x)
        x = self._positions(arrangement.x)
        x_axis = Axis(title)
        if not trend.is_numeric:
            x_axis = Axis(title, categories=[style.level(arrangement.x, level) for level in trend.levels])
            x += np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(x))
        panels = []
        for term in arrangement.panels or usual.panels:
            measure = self._measures[term]
            dots = self._coloured(Points(x, measure.values[0], size=self._size), arrangement.colour, measure.look)
            line = _fitted_layers(measure.fit.trends[arrangement.x], measure.column or 0)
            panels.append(Panel(measure.panel_title, [Rule("y", 0), *dots, *line]))
        note = "Dots are listeners' estimates from the joint fit, which draws them towards the fitted value."
        chart = Chart(
            f"Weights against {style.name(arrangement.x)}",
            x_axis,
            weight_axis(style.answer),
            note=note + _lacking(x),
            panels=panels,
        )
        return ArrangedChart(self._with_key(chart, arrangement.colour), arrangement, options)

    def _find_measures(self, label: str, fit: StudyFit) -> dict[str, _Measure]:
        """The cues' main weights, the boundaries and the bias, as far as any listener has them."""
        style, everyone, design = self._style, fit.population, self._style.fitted
        summaries = [fit.listeners[name] for name in self._names]
        whose, answer, look = "", style.answer, Look()
        if label:
            whose, look = f" for “{style.label(label)}”", Look(colour=style.label_look(label).colour)
            answer = f"“{style.label(label)}” against “{style.label(style.scale.reference)}”"
        measures = {}

        def add(key: str, titles: tuple[str, str, str], read: _Reading, column: int | None = None) -> None:
            values = np.array([read(summary) or _UNKNOWN for summary in summaries]).T
            if np.isfinite(values[0]).any():
                measures[f"{key} ({label})" if label else key] = _Measure(*titles, fit, look, values, column)

        mains = [
            place
            for place, term in enumerate(design.regression.terms)
            if len(term.factors) == 1 and design.factors[term.factors[0]] not in design.occasions
        ]
        for place in sorted(mains, key=lambda place: -self._strengths[everyone.weights[place].term]):
            term = everyone.weights[place].term
            name = style.term(term) + whose
            add(term, (f"weight of {name}", name, f"Weight of {name} (log-odds)"), partial(_weight, place), place + 1)
        for cue in (boundary.cue for boundary in everyone.boundaries):
            caption, title = f"boundary on {style.name(cue)}{whose}", f"Boundary on {style.with_unit(cue)}{whose}"
            add(f"(boundary) {cue}", (caption, caption, title), partial(_boundary, cue))
        caption = f"intercept{whose}"
        add(INTERCEPT, (caption, caption, f"Intercept (log-odds of {answer})"), lambda summary: summary.intercept, 0)
        return measures

    def _field(self, variable: str) -> np.ndarray:
        name = "group" if variable == GROUP else variable
        return np.array([session.fields.get(name, "") for session in self._sessions])

    def _positions(self, covariate: str) -> np.ndarray:
        """Each listener's value of a covariate, or the position of their level. NaN if they have none."""
        trend, typed = self._trends[covariate], self._field(covariate).tolist()
        if trend.is_numeric:
            return np.array([level_value(value) for value in typed], dtype=float)
        return np.array([trend.levels.index(value) if value in trend.levels else np.nan for value in typed], float)

    def _scale(self, variable: str) -> ColourScale | None:
        trend = self._trends.get(variable)
        if trend is None or not trend.is_numeric:
            return None
        return ColourScale(self._style.with_unit(variable), float(trend.levels[0]), float(trend.levels[-1]))

    def _legend_title(self, variable: str) -> str:
        return self._style.name(variable) if variable in self._colours and not self._scale(variable) else ""

    def _with_key(self, chart: Chart, colour: str) -> Chart:
        return replace(chart, scale=self._scale(colour), legend_title=self._legend_title(colour))

    def _coloured(self, dots: Points, variable: str, usual: Look) -> list[Layer]:
        """Everyone's dots, as a layer for each level of a variable. A click on one names its listener."""
        scale = self._scale(variable)
        if variable not in self._colours:
            return [self._some(dots, np.full(len(self._names), True), usual)]
        if scale:
            positions = self._positions(variable)
            known = np.isfinite(positions)
            layers = [replace(self._some(dots, known, Look(colour=GREY)), fills=scale.colours(positions[known]))]
        else:
            typed = self._field(variable)
            levels = self._style.groups if variable == GROUP else list(map(str, self._trends[variable].levels))
            looks = self._style.level_looks(variable, levels)
            layers = [self._some(dots, typed == level, look) for level, look in zip(levels, looks, strict=True)]
            known = np.isin(typed, levels)
        if not known.all():
            layers.append(replace(self._some(dots, ~known, Look("not given", GREY)), hollow=True))
        return list(layers)

    def _some(self, dots: Points, chosen: np.ndarray, look: Look) -> Points:
        some = replace(dots, x=np.asarray(dots.x)[chosen], y=np.asarray(dots.y)[chosen])
        if dots.lower is not None:
            some = replace(some, lower=np.asarray(dots.lower)[chosen], upper=np.asarray(dots.upper)[chosen])
        return replace(some, name=look.name, colour=look.colour, marker=look.marker, keys=self._names[chosen].tolist())


def _weight(place: int, summary: Summary) -> Interval | None:
    """Someone who heard one level of a factor has no weight of their own for it."""
    weight = summary.weights[place]
    return Interval(weight.estimate, weight.lower, weight.upper) if weight.separable else None


def _boundary(cue: str, summary: Summary) -> Interval | None:
    """Someone whose slope may be 0 has no boundary."""
    for boundary in summary.boundaries:
        if boundary.cue == cue and not math.isnan(boundary.interval.lower):
            return boundary.interval
    return None


def _strokes(from_x: np.ndarray, from_y: np.ndarray, to_x: np.ndarray, to_y: np.ndarray) -> Line:
    """A faint stroke for each listener."""
    gap = np.full(len(from_x), np.nan)
    xs, ys = np.column_stack([from_x, to_x, gap]), np.column_stack([from_y, to_y, gap])
    return Line(xs.ravel(), ys.ravel(), colour=GREY, faint=True)


def _fitted_layers(trend: CovariateTrend, column: int) -> Sequence[Layer]:
    estimate, lower, upper = np.array([intervals.at(column) for intervals in trend.intervals]).T
    name = "fitted, with its 95% interval"
    if trend.is_numeric:
        x = np.array(trend.levels)
        return [Band(x, lower, upper, colour=INK), Line(x, estimate, name, INK)]
    return [Points(np.arange(len(estimate)) + 1.5 * _JITTER, estimate, name, INK, lower, upper, marker="diamond")]


def _lacking(values: np.ndarray) -> str:
    missing = int(np.isnan(values).sum())
    return f" Not shown: {counted(missing, 'listener')} without such a value." if missing else ""

"""How weights and boundaries change from one block or visit to another, within listeners."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lingual_al.cues.results import Interval, Occasion, Summary, WeightSummary
from lingual_al.figures.chart import GREY, Axis, Chart, Layer, Line, Panel, Points, Rule
from lingual_al.project.settings.figures import Arrangement
from lingual_al.workflows.figures import ArrangedChart, PlaceOptions
from lingual_al.workflows.listening.results.arrangement import ANSWER, from_paper
from lingual_al.workflows.listening.results.categories import compared_summaries
from lingual_al.workflows.listening.results.charts.style import Look, StudyStyle
from lingual_al.workflows.listening.results.charts.weights import row_offsets, weight_axis
from lingual_al.workflows.listening.results.occasions import main_changes
from lingual_al.workflows.listening.results.wording.occasions import WITHIN_LISTENERS

_UNKNOWN = Interval(np.nan, np.nan, np.nan)
_EACH_LISTENER = "each listener, from the joint fit"  # which draws them towards everyone
_MOST_LISTENERS_DRAWN = 60  # more would be a grey smear


class _Row(NamedTuple):
    """An occasion, or its change since an earlier one."""

    occasion: Occasion
    since: Occasion = ()

    def of(self, summary: Summary) -> WeightSummary | None:
        if self.since:
            return summary.changes.get((self.occasion, self.since))
        return summary.occasions.get(self.occasion)


_NumberOfRow = Callable[[WeightSummary | None], Interval]  # takes one number from a row


def weights_by_occasion(style: StudyStyle, summary: Summary, listeners: Sequence[Summary]) -> Chart:
    """A panel for each main weight, with a row for each occasion and then for each change."""
    parts = compared_summaries(summary)
    first = next(iter(parts.values()))
    occasions = [_Row(occasion) for occasion in first.occasions]
    rows = occasions + [_Row(*change) for change in main_changes(first)]
    weights = [weight for own in first.occasions.values() if not from_paper(own.weights) for weight in own.weights]
    panels = []
    for term in dict.fromkeys(weight.term for weight in weights if weight.order == 1):
        read = partial(_weight, term)
        layers: list[Layer] = [Rule("x", 0)]
        if _shows(style, listeners):
            paths = np.array([[*_values(listener, occasions, read)[0], np.nan] for listener in listeners])
            places = np.tile(np.arange(paths.shape[1]), len(paths))
            layers.append(Line(paths.ravel(), places, _EACH_LISTENER, GREY, faint=True))
        panels.append(Panel(style.term(term), layers + _estimates(style, parts, rows, read)))
    title = f"Cue weights by {style.occasion_noun}, with 95% intervals"
    key = style.name(ANSWER) if style.scale.has_categories else ""
    note = WITHIN_LISTENERS if first.changes else ""
    return Chart(title, weight_axis(style.answer), _row_axis(style, rows), note=note, panels=panels, legend_title=key)


def shifted_cues(summary: Summary) -> list[str]:
    """The continua whose boundary has a known change."""
    changes = [change for part in compared_summaries(summary).values() for change in part.changes.values()]
    boundaries = [boundary for change in changes for boundary in change.boundaries]
    return list(dict.fromkeys(boundary.cue for boundary in boundaries if np.isfinite(boundary.interval.lower)))


def boundary_changes(
    style: StudyStyle, wanted: Arrangement | None, summary: Summary, listeners: Sequence[Summary]
) -> ArrangedChart:
    """One cue at a time, since each has its own unit."""
    options = PlaceOptions(x=style.captions(shifted_cues(summary)))
    arrangement = options.settle(wanted, Arrangement(next(iter(options.x))))
    parts = compared_summaries(summary)
    rows = [_Row(*change) for change in main_changes(next(iter(parts.values())))]
    read = partial(_boundary, arrangement.x)
    layers: list[Layer] = [Rule("x", 0)]
    if _shows(style, listeners):
        own = np.concatenate([_values(listener, rows, read)[0] for listener in listeners])
        places = np.tile(np.arange(len(rows)) + 0.2, len(listeners))
        if np.isfinite(own).any():
            layers.append(Points(own, places, _EACH_LISTENER, GREY, hollow=True, size=0.6))
    chart = Chart(
        f"Change in the boundary on {style.name(arrangement.x)}, with 95% intervals",
        Axis(f"Change in the boundary on {style.with_unit(arrangement.x)}"),
        _row_axis(style, rows),
        layers + _estimates(style, parts, rows, read),
        f"At the boundary, {style.boundary_meaning}.",
        legend_title=style.answer if style.scale.has_categories else "",
    )
    return ArrangedChart(chart, arrangement, options)


def _shows(style: StudyStyle, listeners: Sequence[Summary]) -> bool:
    """Whether the listeners are drawn behind the estimates. Those of several labels would be a tangle."""
    return 1 < len(listeners) <= _MOST_LISTENERS_DRAWN and not style.scale.has_categories


def _estimates(
    style: StudyStyle, parts: Mapping[str, Summary], rows: Sequence[_Row], read: _NumberOfRow
) -> list[Layer]:
    layers: list[Layer] = []
    for (label, part), offset in zip(parts.items(), row_offsets(len(parts)), strict=True):
        look = style.label_look(label) if label else Look()
        estimate, lower, upper = _values(part, rows, read)
        places = np.arange(len(rows)) + offset
        layers.append(Points(estimate, places, look.name, look.colour, lower, upper, along="x", marker=look.marker))
    return layers


def _values(summary: Summary, rows: Sequence[_Row], read: _NumberOfRow) -> np.ndarray:
    """The estimates, lower bounds and upper bounds of these rows."""
    return np.array([read(row.of(summary)) for row in rows]).T


def _weight(term: str, own: WeightSummary | None) -> Interval:
    for weight in own.weights if own else []:
        if weight.term == term and weight.separable and np.isfinite(weight.lower):
            return Interval(weight.estimate, weight.lower, weight.upper)
    return _UNKNOWN


def _boundary(cue: str, own: WeightSummary | None) -> Interval:
    for boundary in own.boundaries if own else []:
        if boundary.cue == cue and np.isfinite(boundary.interval.lower):
            return boundary.interval
    return _UNKNOWN


def _row_axis(style: StudyStyle, rows: Sequence[_Row]) -> Axis:
    names = [style.change(*row) if row.since else style.occasion(row.occasion) for row in rows]
    return Axis(categories=names)

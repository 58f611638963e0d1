"""Boundaries, slopes, spreads, items' weights and reaction times as text tables."""

import math
from collections.abc import Sequence

from lingual_al.cues.results import Interval
from lingual_al.cues.scale import Scale
from lingual_al.figures.report import TextTable
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.categories import compared_fits
from lingual_al.workflows.listening.results.numbers import NumberKind, ReportedNumber
from lingual_al.workflows.listening.results.wording.answers import boundary_meaning, modelled_answer

CAPTIONS = {
    NumberKind.WEIGHT: "Weight",
    NumberKind.INTERCEPT: "Intercept",
    NumberKind.BOUNDARY: "Category boundary",
    NumberKind.BOUNDARY_SHIFT: "Shift of the boundary",
    NumberKind.PER_UNIT: "Slope",
    NumberKind.RELATIVE: "Relative weight",
    NumberKind.THRESHOLD: "Threshold",
    NumberKind.LISTENER_SD: "SD between listeners",
    NumberKind.RELIABILITY: "Reliability of listeners' own",
    NumberKind.ITEM_SD: "SD between items",
}
_MEANINGS = {
    NumberKind.INTERCEPT: "The intercept is the log-odds{upper} with every cue at its centre.",
    NumberKind.BOUNDARY: "At a boundary, {boundary}, with the other cues at their centres.",
    NumberKind.BOUNDARY_SHIFT: "A shift is how far it moves as the other cue goes from its first level to its last.",
    NumberKind.RELATIVE: "Relative weights are each cue's share of the summed sizes of the main weights.",
    NumberKind.THRESHOLD: "A threshold is the log-odds of a rating below it, with every cue at its centre.",
    NumberKind.RELIABILITY: "Reliability is the share of the variance of listeners' own estimates that is not noise.",
}
_IN_OWN_UNITS = (NumberKind.BOUNDARY, NumberKind.BOUNDARY_SHIFT)
_SHARES = (NumberKind.RELATIVE, NumberKind.RELIABILITY)


def numbers_table(numbers: Sequence[ReportedNumber], scale: Scale) -> TextTable:
    rows = []
    for number in numbers:
        term = f"{number.term}, with {number.moved_by}" if number.moved_by else number.term
        if number.kind is NumberKind.INTERCEPT:
            term = ""
        row = [CAPTIONS[number.kind], term, *figures_of(number, decimals_of(number)), unit_of(number)]
        rows.append([number.label, *row] if scale.has_categories else row)
    kinds = {number.kind for number in numbers}
    note = " ".join(meaning for kind, meaning in _MEANINGS.items() if kind in kinds)
    upper = " of a rating in the upper half," if scale.is_ordered else ""
    note = note.format(boundary=boundary_meaning(scale), upper=upper)
    header = ["Quantity", "Of", "Estimate", "95% interval", "Unit"]
    if scale.has_categories:
        header.insert(0, "Answer")
        note = f"Log-odds are those of {modelled_answer(scale)}. {note}"
    return TextTable("Boundaries, slopes and spreads", header, rows, note)


def items_table(analysis: Analysis) -> TextTable:
    """Each item's own intercept and weights. It has no rows unless several items were answered."""
    terms: list[str] = []
    rows = []
    for label, fit in compared_fits(analysis.fit).items():
        for item, by_term in fit.items.items():
            terms = list(by_term)
            rows.append([item, *([label] if label else []), *map(_with_interval, by_term.values())])
    header = ["Item", "Answer"] if analysis.scale.has_categories else ["Item"]
    note = "Log-odds with 95% intervals. An item has a weight of its own only for cues that vary within items."
    return TextTable("Each item's weights", [*header, *terms], rows, note)


def reaction_times_table(analysis: Analysis) -> TextTable:
    """It has no rows unless answers were timed."""
    times, rows = analysis.reaction_times, []
    for index, condition in enumerate(analysis.design.conditions):
        if times and times.count[index]:
            bounds = f"{1000 * times.lower[index]:.0f} to {1000 * times.upper[index]:.0f}"
            figures = [f"{1000 * times.estimate[index]:.0f}", "" if math.isnan(times.lower[index]) else bounds]
            rows.append([*map(str, condition.values()), *figures, f"{times.count[index]:,}"])
    header = [*analysis.design.factors, "Time (ms)", "95% interval", "Answers"]
    note = "Geometric means from the sound's onset, adjusted for how fast the listeners of each condition were."
    return TextTable("Reaction times", header, rows, note)


def decimals_of(number: ReportedNumber) -> int:
    """Enough to show the interval's width."""
    _, lower, upper = number.interval
    if number.kind not in (*_IN_OWN_UNITS, NumberKind.PER_UNIT):
        return 2
    return min(max(1 - math.floor(math.log10(upper - lower)), 0), 8) if upper > lower else 0


def figures_of(number: ReportedNumber, decimals: int) -> list[str]:
    """The estimate and its interval."""
    estimate, lower, upper = number.interval
    if math.isnan(lower):
        if number.kind in _IN_OWN_UNITS:
            return ["", "none: a slope may be 0" if number.since else "none: the slope may be 0"]
        return [f"{estimate:z.2f}", ""]
    return [f"{estimate:z.{decimals}f}", f"{lower:z.{decimals}f} to {upper:z.{decimals}f}"]


def unit_of(number: ReportedNumber) -> str:
    if number.kind in _IN_OWN_UNITS:
        return number.unit
    if number.kind is NumberKind.PER_UNIT:
        return f"log-odds per {number.unit or 'unit'}"
    return "" if number.kind in _SHARES else "log-odds"


def _with_interval(interval: Interval) -> str:
    return f"{interval.estimate:+z.2f} ({interval.lower:z.2f} to {interval.upper:z.2f})"

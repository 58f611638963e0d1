"""The numbers that a paper reports beside the weights, as one list for the window, the exports and the report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from lingual_al.cues.results import INTERCEPT, Interval, Occasion, StudyFit, Summary, WeightSummary
from lingual_al.cues.scale import Scale
from lingual_al.workflows.listening.results.categories import compared_summaries


class NumberKind(StrEnum):
    """The values are written to the column `quantity` of numbers.csv."""

    WEIGHT = "weight"  # only among an occasion's numbers
    INTERCEPT = "intercept"
    BOUNDARY = "boundary"
    BOUNDARY_SHIFT = "boundary_shift"
    PER_UNIT = "per_unit"
    RELATIVE = "relative"
    THRESHOLD = "threshold"
    LISTENER_SD = "listener_sd"
    RELIABILITY = "reliability"
    ITEM_SD = "item_sd"


@dataclass(frozen=True)
class ReportedNumber:
    kind: NumberKind
    term: str
    interval: Interval
    unit: str = ""  # of the cue or covariate, if the number depends on it and the researcher has named it
    moved_by: str = ""  # the term that shifts a boundary
    label: str = ""  # with categories, the one that is compared with the reference
    occasion: Occasion = ()  # the block or visit that it describes
    since: Occasion = ()  # for a change, the earlier one that is subtracted


def summary_numbers(summary: Summary, units: Mapping[str, str]) -> list[ReportedNumber]:
    """Those of one listener, a group, a difference of groups or everyone."""
    return [
        replace(number, label=label)
        for label, part in compared_summaries(summary).items()
        for number in _derived(part, units)
    ]


def occasion_numbers(summary: Summary, units: Mapping[str, str]) -> list[ReportedNumber]:
    """The weights and the other numbers of each block or visit, and then how they changed from one to another."""
    numbers = []
    for label, part in compared_summaries(summary).items():
        compared: dict[tuple[Occasion, Occasion], WeightSummary]
        compared = {(occasion, ()): own for occasion, own in part.occasions.items()} | part.changes
        for (occasion, since), own in compared.items():
            weights = [
                ReportedNumber(NumberKind.WEIGHT, weight.term, Interval(weight.estimate, weight.lower, weight.upper))
                for weight in own.weights
                if weight.separable
            ]
            for number in weights + _derived(own, units):
                numbers.append(replace(number, label=label, occasion=occasion, since=since))
    return numbers


def study_numbers(fit: StudyFit) -> list[ReportedNumber]:
    """A scale's thresholds, and how listeners and items differ."""
    names = threshold_names(fit.scale) if fit.thresholds else []
    numbers = [ReportedNumber(NumberKind.THRESHOLD, name, at) for name, at in zip(names, fit.thresholds, strict=True)]
    for spread in fit.between_listeners:
        numbers.append(ReportedNumber(NumberKind.LISTENER_SD, spread.term, spread.sd, label=spread.label))
    for spread in fit.between_listeners:
        numbers.append(ReportedNumber(NumberKind.RELIABILITY, spread.term, spread.reliability, label=spread.label))
    for spread in fit.between_items:
        numbers.append(ReportedNumber(NumberKind.ITEM_SD, spread.term, spread.sd, label=spread.label))
    return numbers


def threshold_names(scale: Scale) -> list[str]:
    """Such as "1|2", as R's package ordinal names them. A slider's bins are named by their marks."""
    points = [scale.label_of(scale.response_at(outcome)) for outcome in range(scale.size)]
    return [f"{below}|{above}" for below, above in pairwise(points)]


def _derived(summary: Summary | WeightSummary, units: Mapping[str, str]) -> list[ReportedNumber]:
    numbers = []
    if summary.intercept:
        numbers.append(ReportedNumber(NumberKind.INTERCEPT, INTERCEPT, summary.intercept))
    for boundary in summary.boundaries + summary.shifts:
        kind = NumberKind.BOUNDARY_SHIFT if boundary.moved_by else NumberKind.BOUNDARY
        unit = units.get(boundary.cue, "")
        numbers.append(ReportedNumber(kind, boundary.cue, boundary.interval, unit, boundary.moved_by))
    for weight in summary.weights:
        if weight.per_unit:
            measured = weight.term.rpartition(":")[2]  # a covariate's term ends in its name
            unit = units.get(weight.term) or units.get(measured, "")
            numbers.append(ReportedNumber(NumberKind.PER_UNIT, weight.term, weight.per_unit, unit))
    relative = {weight.term: weight.relative for weight in summary.weights if weight.relative}
    if len(relative) > 1:  # a lone cue's share is always 1
        numbers += [ReportedNumber(NumberKind.RELATIVE, term, share) for term, share in relative.items()]
    return numbers

"""An analysis as the plain data that `weights --json` prints. Users' scripts rely on the keys."""

from collections.abc import Mapping
from typing import Any

from lingual_al.cues.design import Design
from lingual_al.cues.results import Interval, Occasion, Summary, Variation, Weight, WeightSummary
from lingual_al.workflows.listening.results.analysis import Analysis, Scope, scopes
from lingual_al.workflows.listening.results.categories import compared_fits, compared_summaries
from lingual_al.workflows.listening.results.numbers import threshold_names
from lingual_al.workflows.listening.results.occasions import occasion_kind
from lingual_al.workflows.listening.results.wording import scope_name

_KEYS = {Scope.GROUP: "groups", Scope.DIFFERENCE: "differences", Scope.LISTENER: "listeners"}


def analysis_as_json(analysis: Analysis) -> dict[str, Any]:
    fit, design = analysis.fit, analysis.design
    response = None if analysis.scale.has_categories else analysis.labels[0]
    content: dict[str, Any] = {"weights": _weights(fit.population), "response": response}
    content |= {key: {} for key in _KEYS.values()}
    details: dict[str, Any] = {key: {} for key in _KEYS.values()}
    for part in scopes(analysis):
        if part.scope is not Scope.POPULATION:
            content[_KEYS[part.scope]][scope_name(part)] = _weights(part.summary)
            details[_KEYS[part.scope]][scope_name(part)] = _details(design, part.summary)
    return content | {
        "lapse_rate": fit.lapse_rate,
        **_about_scale(analysis),
        **_details(design, fit.population),
        "details": details,
        "units": analysis.units,
        "listener_sd": _sds(fit.between_listeners),
        "reliability": [_entry(spread.label, spread.reliability, term=spread.term) for spread in fit.between_listeners],
        "item_sd": _sds(fit.between_items),
        "items": _items(analysis),
        "reaction_times": _reaction_times(analysis),
    }


def _about_scale(analysis: Analysis) -> dict[str, Any]:
    scale = analysis.scale
    if scale.has_categories:
        return {"labels": list(scale.labels), "reference": scale.reference}
    if scale.is_two_choice:
        return {}
    high, low = scale.labels
    thresholds = zip(threshold_names(scale), analysis.fit.thresholds, strict=True)
    return {
        "scale": {"kind": scale.kind.value, "lowest": scale.lowest, "highest": scale.highest, "low": low, "high": high},
        "thresholds": [_entry("", interval, between=name) for name, interval in thresholds],
    }


def _details(design: Design, summary: Summary) -> dict[str, Any]:
    """What is derived from the weights, overall and for any blocks and visits."""
    parts = compared_summaries(summary)
    content = _derived(parts)
    if not design.occasions:
        return content

    def named(occasion: Occasion) -> dict[str, Any]:
        return dict(zip(map(occasion_kind, design.occasions), occasion, strict=True))

    content["occasions"] = [
        named(occasion)
        | {"weights": _weights(own)}
        | _derived({label: part.occasions[occasion] for label, part in parts.items()})
        for occasion, own in summary.occasions.items()
    ]
    content["changes"] = [
        named(later)
        | {"since": named(earlier), "weights": _weights(change)}
        | _derived({label: part.changes[later, earlier] for label, part in parts.items()})
        for (later, earlier), change in summary.changes.items()
    ]
    return content


def _entry(label: str, interval: Interval, **about: str) -> dict[str, Any]:
    """Only an entry of one of three categories or more has a `label`."""
    return ({"label": label} if label else {}) | about | interval._asdict()


def _weights(summary: Summary | WeightSummary) -> list[dict[str, Any]]:
    return [_weight(weight) for weight in summary.weights]


def _weight(weight: Weight) -> dict[str, Any]:
    content = _entry(weight.label, Interval(weight.estimate, weight.lower, weight.upper), term=weight.term)
    content |= {
        "direction": weight.direction,
        "order": weight.order,
        "separable": weight.separable,
    }
    for key, interval in (("per_unit", weight.per_unit), ("relative", weight.relative)):
        if interval:
            content |= {key: interval.estimate, f"{key}_lower": interval.lower, f"{key}_upper": interval.upper}
    return content


def _derived(parts: Mapping[str, Summary | WeightSummary]) -> dict[str, Any]:
    """With categories, there is no one `intercept`, and `intercepts` has each label's."""
    intercepts = [_entry(label, part.intercept) for label, part in parts.items() if part.intercept]
    content: dict[str, Any] = {"intercept": None, "intercepts": intercepts}
    if "" in parts:
        content = {"intercept": next(iter(intercepts), None)}
    content["boundaries"], content["boundary_shifts"] = [], []
    for label, part in parts.items():
        content["boundaries"] += [_entry(label, boundary.interval, cue=boundary.cue) for boundary in part.boundaries]
        for shift in part.shifts:
            content["boundary_shifts"].append(_entry(label, shift.interval, cue=shift.cue, moved_by=shift.moved_by))
    return content


def _sds(spreads: list[Variation]) -> list[dict[str, Any]]:
    return [_entry(spread.label, spread.sd, term=spread.term) for spread in spreads]


def _items(analysis: Analysis) -> dict[str, list[dict[str, Any]]]:
    items: dict[str, list[dict[str, Any]]] = {}
    for label, fit in compared_fits(analysis.fit).items():
        for item, by_term in fit.items.items():
            items.setdefault(item, []).extend(_entry(label, interval, term=term) for term, interval in by_term.items())
    return items


def _reaction_times(analysis: Analysis) -> list[dict[str, Any]]:
    times = analysis.reaction_times
    return [
        {"condition": condition, **times.at(index)._asdict(), "answers": int(times.count[index])}
        for index, condition in enumerate(analysis.design.conditions)
        if times and times.count[index]
    ]

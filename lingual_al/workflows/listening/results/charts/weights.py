"""Cue weights with their intervals: of one subject, of its categories, or of the groups together."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from lingual_al.cues.results import StudyFit, Weight
from lingual_al.figures.chart import GREY, INK, Axis, Chart, Layer, Panel, Points, Rule
from lingual_al.words import counted
from lingual_al.workflows.listening.results import arrangement
from lingual_al.workflows.listening.results.categories import compared_fits
from lingual_al.workflows.listening.results.charts.style import Look, StudyStyle
from lingual_al.workflows.listening.results.occasions import occasion_terms, without_absent_terms

_MOST_WEIGHTS = 80
_MOST_DIRECTIONS = 6  # in the note under the weights
_DODGE_HEIGHT = 0.5  # of a term's row, shared between the groups or the labels


def weights_chart(weights: Sequence[Weight], answer: str, name_of: Callable[[str], str] = str) -> Chart:
    """The weights for an answer in reading order, with their intervals. The title says how many were left out."""
    if arrangement.from_paper(weights):
        return _paper_weights_chart(weights, answer, name_of)
    shown = _worth_drawing(weights)
    detected = {row: weight for row, weight in enumerate(shown) if weight.detected}
    uncertain = {row: weight for row, weight in enumerate(shown) if weight.separable and not weight.detected}
    inseparable = {row: weight for row, weight in enumerate(shown) if not weight.separable}
    layers: list[Layer] = [Rule("x", 0)]
    if detected:
        layers.append(_weight_points(detected, Look("95% interval excludes 0")))
    if uncertain:
        name = "includes 0" if detected else "95% interval includes 0"
        layers.append(replace(_weight_points(uncertain, Look(name)), hollow=True))
    if inseparable:
        # Their estimates and intervals are only the prior's, and would stretch the scale.
        layers.append(Points(np.zeros(len(inseparable)), list(inseparable), "cannot be told apart", GREY, hollow=True))

    directions = [_named_direction(weight, name_of(weight.term)) for weight in shown if weight.order == 1]
    title = "Cue weights" + _left_out(weights, shown)
    note = "\n".join(directions[:_MOST_DIRECTIONS])
    return Chart(title, weight_axis(answer), _term_axis(shown, name_of), layers, note)


def cue_weights_chart(style: StudyStyle, weights: Sequence[Weight], *, averaged: bool) -> Chart:
    """The cues' own terms. If they are `averaged` over occasions, the figure of those shows how they changed."""
    of_occasions = occasion_terms(style.fitted)
    weights = [weight for weight in weights if weight.term not in of_occasions]
    if style.scale.has_categories:
        chart = _category_weights_chart(style, weights)
    else:
        chart = weights_chart(weights, style.answer, style.term)
    if not averaged or not of_occasions:
        return chart
    subject, comma, rest = chart.title.partition(",")
    return replace(chart, title=f"{subject} averaged over {style.occasion_noun}{comma}{rest}")


def _category_weights_chart(style: StudyStyle, weights: Sequence[Weight]) -> Chart:
    """Each label's weights against the reference. A term is drawn if any label's own chart would have it."""
    weights = [weight for weight in weights if weight.order <= 2]  # as in the joint fit
    by_label = {
        style.label_look(label): [weight for weight in weights if weight.label == label]
        for label in style.scale.compared
    }
    terms = _terms_worth_drawing(weights, by_label.values())
    orders = {weight.term: weight.order for weight in weights}
    terms.sort(key=lambda term: orders[term])  # rare answers' interactions are large and vague, and would bury the cues
    left_out = len(orders) - len(terms)
    title = "Cue weights, with 95% intervals"
    if left_out:
        title += f", for {len(terms)} of {len(orders)} terms"
    return Chart(
        title,
        weight_axis(style.answer),
        Axis(categories=[style.term(term) for term in terms]),
        _side_by_side(terms, by_label),
        legend_title=style.name(arrangement.ANSWER),
    )


def group_weights_chart(style: StudyStyle, fit: StudyFit) -> Chart:
    """Each group's weights in everyone's order. A term is drawn if any group's own chart would have it."""
    fits = compared_fits(fit)
    of_groups = [summary.weights for part in fits.values() for summary in part.groups.values()]
    terms = _terms_worth_drawing(fit.population.weights, of_groups)
    term_count = len({weight.term for weights in of_groups for weight in without_absent_terms(style.fitted, weights)})
    panels = []
    for label, part in fits.items():
        by_group = {style.group_look(group): summary.weights for group, summary in part.groups.items()}
        panels.append(Panel(style.panel_title({arrangement.ANSWER: label}), _side_by_side(terms, by_group)))
    title = "Each group's cue weights, with 95% intervals"
    if len(terms) < term_count:
        title += f", for {len(terms)} of {term_count} terms"
    y_axis = Axis(categories=[style.term(term) for term in terms])
    chart = Chart(title, weight_axis(style.answer), y_axis, legend_title=style.name(arrangement.GROUP))
    return replace(chart, panels=panels) if style.scale.has_categories else replace(chart, layers=panels[0].layers)


def row_offsets(count: int) -> np.ndarray:
    """Where each of several dots stands within one row."""
    return ((np.arange(count) + 0.5) / count - 0.5) * _DODGE_HEIGHT


def _terms_worth_drawing(ranking: Sequence[Weight], series: Iterable[Sequence[Weight]]) -> list[str]:
    """In the reading order of `ranking`, where a term of several labels stands by its largest weight."""
    wanted = {weight.term for weights in series for weight in _worth_drawing(weights) if weight.separable}
    largest: dict[str, Weight] = {}
    for weight in ranking:
        if weight.term not in largest or abs(weight.estimate) > abs(largest[weight.term].estimate):
            largest[weight.term] = replace(weight, label="")
    in_order = arrangement.in_reading_order(list(largest.values()))
    return [weight.term for weight in in_order if weight.term in wanted][:_MOST_WEIGHTS]


def _side_by_side(terms: Sequence[str], series: Mapping[Look, Sequence[Weight]]) -> list[Layer]:
    rows = {term: row for row, term in enumerate(terms)}
    layers: list[Layer] = [Rule("x", 0)]
    for (look, weights), offset in zip(series.items(), row_offsets(len(series)), strict=True):
        by_row = {rows[weight.term]: weight for weight in weights if weight.separable and weight.term in rows}
        points = _weight_points(dict(sorted(by_row.items())), look)
        layers.append(replace(points, y=np.add(points.y, offset)))
    return layers


def weight_axis(answer: str) -> Axis:
    return Axis(f"Weight (log-odds of {answer})")


def _weight_points(by_row: Mapping[int, Weight], look: Look) -> Points:
    return Points(
        x=np.array([weight.estimate for weight in by_row.values()]),
        y=list(by_row),
        name=look.name,
        colour=look.colour,
        lower=np.array([weight.lower for weight in by_row.values()]),
        upper=np.array([weight.upper for weight in by_row.values()]),
        along="x",
        marker=look.marker,
    )


def _worth_drawing(weights: Sequence[Weight]) -> list[Weight]:
    ordered = arrangement.in_reading_order(weights)
    return [weight for weight in ordered if not arrangement.is_minor(weight, len(weights))][:_MOST_WEIGHTS]


def _term_axis(shown: Sequence[Weight], name_of: Callable[[str], str]) -> Axis:
    return Axis(categories=[name_of(weight.term) for weight in shown])


def _paper_weights_chart(weights: Sequence[Weight], answer: str, name_of: Callable[[str], str]) -> Chart:
    shown = weights[:_MOST_WEIGHTS]
    values = np.array([weight.estimate for weight in shown])
    stems = Points(values, range(len(shown)), colour=INK, lower=np.zeros(len(shown)), upper=values, along="x")
    title = "Cue weights (the paper's equation 1)" + _left_out(weights, shown)
    note = f"What each cue combination adds to the probability of {answer}, by least squares."
    return Chart(title, Axis("Probability"), _term_axis(shown, name_of), [Rule("x", 0), stems], note)


def _left_out(weights: Sequence[Weight], shown: Sequence[Weight]) -> str:
    """This goes in the title, because a saved figure has no note."""
    if len(shown) == len(weights):
        return ""
    words = f", without {counted(len(weights) - len(shown), 'interaction')}"
    return words if len(shown) == _MOST_WEIGHTS else f"{words} that may be 0"


def _named_direction(weight: Weight, term: str) -> str:
    return weight.direction if weight.direction.startswith(term) else f"{term} – {weight.direction}"

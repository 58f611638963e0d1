"""Each condition's probability, mean rating or reaction time."""

from collections.abc import Mapping

import numpy as np

from lingual_al.cues.reaction_times import ReactionTimes
from lingual_al.cues.results import Summary
from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.figures.chart import Axis, Chart, Layer, Panel, Rule
from lingual_al.project.settings.figures import Arrangement
from lingual_al.words import capitalised
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.arrangement import GROUP, OCCASION
from lingual_al.workflows.listening.results.charts.conditions import ConditionPlots, Rings
from lingual_al.workflows.listening.results.charts.style import StudyStyle

_MOST_COLOURS_WITH_RINGS = 2  # in a small panel


def probability_chart(
    style: StudyStyle,
    arrangement: Arrangement,
    summary: Summary,
    groups: Mapping[str, Summary],
    *,
    difference: bool = False,
) -> Chart:
    """Estimates beside observed proportions. They are those of `groups` if the arrangement has a place for them."""
    plots = ConditionPlots(style, arrangement)
    values = plots.estimates(groups.values() if plots.by_group else [summary], difference=difference)
    whose = " in each group" if plots.by_group else ""
    if arrangement.colour == OCCASION:
        whose += f" by {style.occasion_noun}"
    title = f"{capitalised(style.quantity)}{whose}, with 95% intervals"
    y_axis, behind = _estimates_axis(style), _even_chance(style.scale)
    if difference:
        title = f"Difference in the {style.quantity}{whose}, with 95% intervals"
        y_axis, behind = _difference_axis(style), [Rule("y", 0)]
    panels = plots.panels(values, behind)
    return Chart(title, plots.x_axis, y_axis, note=plots.note(), panels=panels, legend_title=plots.legend_title)


def listener_curves_chart(style: StudyStyle, arrangement: Arrangement, analysis: Analysis) -> Chart:
    """A small panel for each listener, with groups together."""
    plots = ConditionPlots(style, arrangement)
    values = {listener: plots.estimates([summary]) for listener, summary in analysis.fit.listeners.items()}
    legend: list[Layer] = plots.legend(lines=True)
    rings = None
    if len(legend) <= _MOST_COLOURS_WITH_RINGS:
        rings = Rings(cells for own in values.values() for cells in own.values())
        legend += rings.legend()
    panels = []
    for group, listener in sorted((each.fields.get("group", ""), each.participant) for each in analysis.listeners):
        title = f"{listener}, {style.level(GROUP, group)}" if group else listener
        layers = [*_even_chance(style.scale), *plots.sketch(values[listener], rings), *legend]
        panels.append(Panel(title, layers, key=listener))
    return Chart(
        f"Each listener's {style.quantity}",
        plots.x_axis,
        _estimates_axis(style),
        note=plots.note(intervals=False),
        panels=panels,
        legend_title=plots.legend_title,
        small_panels=True,
    )


def reaction_times_chart(style: StudyStyle, arrangement: Arrangement, times: ReactionTimes) -> Chart:
    plots = ConditionPlots(style, arrangement)
    note = "Geometric means from the sound's onset, adjusted for each listener's pace."
    return Chart(
        "Reaction times, with 95% intervals",
        plots.x_axis,
        Axis("Reaction time (ms)"),
        note=f"{note} {plots.note()}".strip(),
        panels=plots.panels({(0, 0): plots.grid.milliseconds(times)}),
        legend_title=plots.legend_title,
    )


def _estimates_axis(style: StudyStyle) -> Axis:
    scale = style.scale
    return Axis(style.heading, (scale.lowest, scale.highest) if scale.is_ordered else (0, 1), ticks=_points(scale))


def _points(scale: Scale) -> list[tuple[float, str]] | None:
    """A rating scale's points, or a slider's quarters. Round numbers might leave out the ends."""
    if not scale.is_ordered:
        return None
    count = scale.size if scale.kind == AnswerKind.RATING else 5
    points = np.linspace(scale.lowest, scale.highest, count).tolist()
    return [(point, f"{point:g}".replace("-", "−")) for point in points]


def _difference_axis(style: StudyStyle) -> Axis:
    scale = style.scale
    if scale.is_two_choice:
        return Axis(f"Difference in {style.heading}", (-1, 1))
    length = scale.highest - scale.lowest if scale.is_ordered else 1
    return Axis(f"Difference in {style.heading[0].lower()}{style.heading[1:]}", (-length, length))


def _even_chance(scale: Scale) -> list[Layer]:
    """Among categories, no one probability divides the likelier answers from the others."""
    if scale.has_categories:
        return []
    return [Rule("y", scale.value_at(0.5) if scale.is_ordered else 0.5)]

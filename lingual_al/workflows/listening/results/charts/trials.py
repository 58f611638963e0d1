"""How sessions went: their errors trial by trial, and where they stopped."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lingual_al.cues.curves import MARGINAL_GAIN, Curves
from lingual_al.cues.scale import Scale
from lingual_al.figures.chart import GREY, INK, Axis, Chart, Layer, Line, Marker, Panel, Points, Rule
from lingual_al.project.sessions import Ending, Session
from lingual_al.workflows.listening.results import wording
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.charts.style import Look
from lingual_al.workflows.listening.sessions.wording import ending_caption

_ENDING_MARKERS: dict[Ending | None, Marker] = {
    Ending.TARGET: "diamond",
    Ending.STABLE: "triangle",
    Ending.STOPPED: "wedge",
    Ending.IMPORTED: "square",
    None: "wedge",
}


def rmse_chart(by_block: Mapping[str, Curves], scale: Scale, target: float, *, agent: bool) -> Chart:
    """A session's errors, trial by trial, with a panel for each test block. A `target` of 0 is not drawn."""
    panels, top = [], 0.3
    for block, curves in by_block.items():
        layers = _error_lines(curves, agent=agent)
        top = max([top, *(np.nanmax(line.y) for line in layers)])
        rules = []
        if target and np.isfinite(curves.expected_rmse).any():
            rules.append(Rule("y", target, "target"))
        if curves.stop_trial:
            name = f"rule stops at {curves.stop_trial}" if len(by_block) == 1 else "rule stops"
            rules.append(Rule("x", curves.stop_trial, name, INK))
        panels.append(Panel(block, [*layers, *rules]))
    longest = max(len(curves.rmse_responses) for curves in by_block.values())
    chart = Chart("RMSE over trials", _trial_axis(longest), Axis(wording.rmse_caption(scale), (0, top)))
    return replace(chart, panels=panels) if len(panels) > 1 else replace(chart, layers=panels[0].layers)


def _error_lines(curves: Curves, *, agent: bool) -> list[Line]:
    trials = np.arange(1, len(curves.rmse_responses) + 1)
    series = {
        Look("expected"): curves.expected_rmse,
        Look("to the answers", GREY): curves.rmse_responses,
        Look(wording.reference_caption(agent=agent), dashed=True): curves.rmse_reference,
    }
    return [
        Line(trials, list(values), look.name, look.colour, look.dashed)
        for look, values in series.items()
        if np.isfinite(values).any()
    ]


def gain_chart(curves: Curves) -> Chart:
    """The paper's figures 2 and 3."""
    trials = np.arange(1, len(curves.rmse_gain) + 1)
    name = "RMSE gain"
    if curves.speed_trial:
        name += f" (under 5% at {curves.speed_trial})"
    layers: list[Layer] = [
        Line(trials, 100 * np.array(curves.rmse_gain), name, INK),
        Line(trials, 100 * np.array(curves.stopping_gain), "stopping gain", INK, dashed=True),
        Rule("y", 100 * MARGINAL_GAIN, "5%"),
    ]
    return Chart("Gain on the five trials before", _trial_axis(len(trials)), Axis("Gain (%)"), layers)


def _trial_axis(trials: int) -> Axis:
    return Axis("Trial", (0, max(10, trials)))


def lengths_chart(analysis: Analysis, sessions: Sequence[Session]) -> Chart:
    """Where each of these sessions stopped, and why."""
    lengths = np.array([analysis.lengths[session.id] for session in sessions])
    by_ending: dict[Ending | None, list[int]] = {}
    for index, session in enumerate(sessions):
        by_ending.setdefault(session.ended, []).append(index)
    layers = []
    for ending in sorted(by_ending, key=_ending_in_legend):
        indices = np.array(by_ending[ending])
        dots = Points(
            indices + 1,
            lengths[indices],
            _ending_in_legend(ending),
            INK,
            hollow=ending in (None, Ending.MAXIMUM),
            marker=_ENDING_MARKERS.get(ending, "circle"),
            keys=[sessions[index].participant for index in indices],
        )
        layers.append(dots)
    counted = "Session" if any(session.visit > 1 for session in sessions) else "Listener"
    x_axis = Axis(f"{counted}, in order of arrival", (1, max(10, len(sessions))))
    return Chart("Where sessions stopped", x_axis, Axis("Answers", (0, lengths.max() * 1.05)), layers)


def _ending_in_legend(ending: Ending | None) -> str:
    return ending_caption(ending) or "not finished"

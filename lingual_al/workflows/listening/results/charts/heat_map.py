"""The probability, the mean rating or the likeliest category over two continua, with the boundary."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import logit

from lingual_al.cues.design import Design
from lingual_al.cues.results import Summary
from lingual_al.figures.chart import DIVERGING, GREY, Chart, ColourScale, Layer, Line, Panel, Points, Tiles, colour_of
from lingual_al.project.settings.figures import Arrangement
from lingual_al.words import listed
from lingual_al.workflows.figures import PlaceOptions
from lingual_al.workflows.listening.results.arrangement import (
    ANSWER,
    GROUP,
    OCCASION,
    is_continuum,
    is_measured,
    varying_factors,
)
from lingual_al.workflows.listening.results.categories import summary_by_label
from lingual_al.workflows.listening.results.cells import CellGrid, level_places
from lingual_al.workflows.listening.results.charts.conditions import factor_axis
from lingual_al.workflows.listening.results.charts.style import StudyStyle
from lingual_al.workflows.listening.results.surface import predicted_surface

_ON_TILES = "#1d2127"  # tiles are the same in every theme, and so is what is drawn on them
_PAPER = DIVERGING[len(DIVERGING) // 2]
_PALEST, _DEEPEST = 0.15, 0.85  # how much of its category's colour a tile has
_NO_LINE_NOTE = "No boundary crosses this map."
_SURFACE_TILES = 40  # along a measured cue


def continua_of(design: Design) -> list[str]:
    return [factor for factor in design.factors if is_continuum(design, factor)]


def heat_map_options(style: StudyStyle, *, groups: bool) -> PlaceOptions:
    design = style.design
    continua = style.captions(continua_of(design))
    in_steps = [factor for factor in varying_factors(design) if not is_measured(design, factor)]
    return PlaceOptions(x=continua, y=continua, panels=style.captions(in_steps + ([GROUP] if groups else [])))


def heat_map(style: StudyStyle, arrangement: Arrangement, summary: Summary, groups: Mapping[str, Summary]) -> Chart:
    """Cues made in steps have a tile for each pair of steps. Measured ones have the regression's surface."""
    design, x, y = style.design, arrangement.x, arrangement.y
    in_panels = [factor for factor in arrangement.panels if factor != GROUP]
    grid = CellGrid(design, dict.fromkeys([x, y, *in_panels], 0))
    measured = is_measured(design, x) or is_measured(design, y)
    x_edges, y_edges = (_edges(design, factor, fine=measured) for factor in (x, y))

    panels = []
    for group, shown in (groups if GROUP in arrangement.panels else {"": summary}).items():
        values = [grid.probabilities(part, style.attended(shown)) for part in summary_by_label(shown).values()]
        for codes, cells in grid.split_by(in_panels).items():
            if np.isnan(values[0].estimate[cells]).all():  # an occasion that these listeners did not have
                continue
            held = dict(zip(in_panels, codes, strict=True))
            at_x, at_y = grid.steps[x].places[cells], grid.steps[y].places[cells]
            if measured:
                centres = _middles(x_edges), _middles(y_edges)
                estimates = _surface(style, shown, held, {x: centres[0], y: centres[1]})
            else:
                centres = np.unique(level_places(design, x)), np.unique(level_places(design, y))
                estimates = np.full((len(values), len(centres[1]), len(centres[0])), np.nan)
                rows, columns = np.searchsorted(y_edges, at_y) - 1, np.searchsorted(x_edges, at_x) - 1
                estimates[:, rows, columns] = [own.estimate[cells] for own in values]
            layers = _tiles(style, x_edges, y_edges, estimates)
            if measured:
                layers.append(_stimuli(style, at_x, at_y, np.array([own.observed[cells] for own in values])))
            layers.append(_boundary(*centres, estimates))
            levels = {GROUP: group} if group else {}
            levels |= {factor: grid.steps[factor].names[code] for factor, code in held.items()}
            panels.append(Panel(style.panel_title(levels), layers))

    x_axis = replace(factor_axis(style, x), limits=(x_edges[0], x_edges[-1]), margin=0)
    y_axis = replace(factor_axis(style, y), limits=(y_edges[0], y_edges[-1]), margin=0)
    has_line = any(np.isfinite(layer.x).any() for panel in panels for layer in panel.layers if isinstance(layer, Line))
    title, line_note = _titles(style)
    note = _note(style, [style.name(factor) for factor in grid.averaged_over], measured=measured)
    note = f"{line_note if has_line else _NO_LINE_NOTE} {note}".strip()
    if style.scale.has_categories:
        return Chart(title, x_axis, y_axis, note=note, panels=panels, legend_title=style.name(ANSWER))
    ends = (style.scale.lowest, style.scale.highest) if style.scale.is_ordered else (0, 1)
    return Chart(title, x_axis, y_axis, note=note, panels=panels, scale=ColourScale(style.heading, *ends, DIVERGING))


def _titles(style: StudyStyle) -> tuple[str, str]:
    """The title, and what the line means."""
    if style.scale.has_categories:
        return "Map of the likeliest answer, paler where it is less sure", "At a line, the likeliest answer changes."
    if style.scale.is_ordered:
        return "Map of the mean rating, with a line at the scale's middle", ""
    return f"Map of {style.answer} answers, with the boundary", f"On the line, {style.boundary_meaning}."


def _note(style: StudyStyle, others: list[str], *, measured: bool) -> str:
    if not measured:
        return f"Averaged over {listed(others)}." if others else ""
    dots = "observed means" if style.scale.is_ordered else "observed proportions"
    if style.scale.has_categories:
        dots = "the commonest answers"
    held = f", with {listed(others)} at the centre" if others else ""
    return f"Dots: {dots}. Behind them: the regression{held}."


def _edges(design: Design, factor: str, *, fine: bool) -> np.ndarray:
    """Halfway between the steps, and as far beyond the outer ones."""
    places = np.unique(level_places(design, factor))
    if fine:
        margin = 0.04 * np.ptp(places)
        return np.linspace(places[0] - margin, places[-1] + margin, _SURFACE_TILES + 1)
    return _middles(_continued(places))


def _middles(values: np.ndarray) -> np.ndarray:
    return np.asarray((values[:-1] + values[1:]) / 2)


def _continued(values: np.ndarray) -> np.ndarray:
    """One more entry at each end, in a straight line with the last two."""
    return np.pad(values, 1, mode="reflect", reflect_type="odd")


def _surface(
    style: StudyStyle, summary: Summary, held: Mapping[str, int], places: Mapping[str, np.ndarray]
) -> np.ndarray:
    assert style.fit, "only a joint fit has a regression to draw"
    fitted, levels = style.fitted, dict(held)
    if OCCASION in levels:
        occasion = list(style.occasions.values())[levels.pop(OCCASION)]
        for factor, level in zip(fitted.occasions, occasion, strict=True):
            levels[factor] = fitted.levels[factor].index(level)
    return predicted_surface(fitted, style.fit, summary, levels, places)


def _fills(style: StudyStyle, estimates: np.ndarray) -> list[str]:
    """The colours of places whose estimates are shaped (labels or 1, places). That of NaN is empty."""
    if not style.scale.has_categories:
        return ColourScale("", 0, 1, DIVERGING).colours(estimates[0])
    chance = 1 / len(estimates)
    depth = _PALEST + (_DEEPEST - _PALEST) * (estimates.max(axis=0) - chance) / (1 - chance)
    ramps = [(_PAPER, colour_of(style.label_look(label).colour)) for label in style.scale.labels]
    by_label = [ColourScale("", 0, 1, ramp).colours(depth) for ramp in ramps]
    return [by_label[label][place] for place, label in enumerate(estimates.argmax(axis=0))]


def _tiles(style: StudyStyle, x_edges: np.ndarray, y_edges: np.ndarray, estimates: np.ndarray) -> list[Layer]:
    """A gap in the design is grey, since blank paper would look like a probability of 0.5."""
    fills = [[fill or colour_of(GREY) for fill in _fills(style, row)] for row in estimates.swapaxes(0, 1)]
    layers: list[Layer] = [Tiles(x_edges, y_edges, fills)]
    if style.scale.has_categories:
        looks = map(style.label_look, style.scale.labels)
        layers += [Points([], [], look.name, look.colour, marker="square") for look in looks]
    if np.isnan(estimates).any():
        layers.append(Points([], [], "no stimulus", GREY, marker="square"))
    return layers


def _stimuli(style: StudyStyle, x: np.ndarray, y: np.ndarray, observed: np.ndarray) -> Points:
    heard = np.isfinite(observed[0])
    return Points(x[heard], y[heard], colour=_ON_TILES, fills=_fills(style, observed[:, heard]))


def _boundary(x: np.ndarray, y: np.ndarray, estimates: np.ndarray) -> Line:
    """Where an answer becomes the likeliest, judged at the tiles' centres. It runs on to the map's edges."""
    from contourpy import contour_generator

    inside = np.clip(estimates, 1e-9, 1 - 1e-9)
    leads = [logit(inside[0])]  # in log-odds, over the strongest rival
    if len(inside) > 1:
        leads = [np.log(own / np.delete(inside, label, axis=0).max(axis=0)) for label, own in enumerate(inside[:-1])]
    gap = np.full((1, 2), np.nan)
    points = gap
    for lead in leads:
        for part in contour_generator(_continued(x), _continued(y), _continued(lead), line_type="Separate").lines(0):
            points = np.vstack([points, np.asarray(part), gap])
    return Line(points[:, 0], points[:, 1], colour=_ON_TILES)

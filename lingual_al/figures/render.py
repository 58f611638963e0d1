"""Charts as SVG, PDF and PNG. matplotlib is slow to import, so call these through a Runner."""

import io
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from lingual_al.errors import UserError
from lingual_al.figures.chart import Axis, Band, Cells, Chart, Layer, Line, Points, Rule, colour_of, columns_for
from lingual_al.formats.files import replacing

FORMATS = ("svg", "pdf", "png")
_STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # a $ in a label stays a $
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def save(chart: Chart, path: Path) -> None:
    """Write the chart in the format that the path's suffix names."""
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise UserError(f"{path}: a figure is saved as .svg, .pdf or .png.")
    with replacing(path) as scratch:
        scratch.write_bytes(render(chart, kind))


def render(chart: Chart, kind: str = "svg") -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    plots = chart.plots
    columns = columns_for(len(plots))
    rows = math.ceil(len(plots) / columns)
    height = max(3.0 if rows == 1 else 1.9, 0.22 * len(chart.y.categories)) * rows + 1.0
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # an SVG's text is drawn with the reader's own fonts
        figure: Any = Figure((7.5, height), layout="constrained")
        grid = figure.subplots(rows, columns, squeeze=False).ravel()
        handles: dict[str, Any] = {}
        for index, (axes, panel) in enumerate(zip(grid, plots, strict=False)):
            handles |= {layer.name: _draw(axes, layer) for layer in panel.layers}
            title = panel.title if len(panel.title) < 100 // columns else panel.title.replace(", ", "\n")
            axes.set_title(title, fontsize=8)
            _scale(axes, chart.x, "x", outer=index + columns >= len(plots))
            _scale(axes, chart.y, "y", outer=index % columns == 0)
        for unused in grid[len(plots) :]:
            unused.remove()
        figure.suptitle(textwrap.fill(chart.title, 80), x=0.01, ha="left", fontweight="bold")
        if names := list(chart.legend):
            across = max(1, 110 // (max(map(len, names)) + 8))
            keys = [handles[name] for name in names]
            figure.legend(keys, names, loc="outside lower center", ncols=across, frameon=False)
        file = io.BytesIO()
        figure.savefig(file, format=kind, dpi=min(300, 30_000 / height))
    return file.getvalue()


def _scale(axes: Any, axis: Axis, name: str, *, outer: bool) -> None:
    if axis.span:
        axes.set(**{f"{name}lim": axis.span[::-1] if name == "y" and axis.categories else axis.span})
    if axis.categories:
        getattr(axes, f"set_{name}ticks")(range(len(axis.categories)), axis.categories)
        if name == "x" and sum(map(len, axis.categories)) > 90:
            axes.tick_params("x", labelrotation=90)
    if outer:
        axes.set(**{f"{name}label": axis.label})
    elif name == "y" and axis.span:  # a row of panels shares a fixed scale
        axes.tick_params(labelleft=False)


def _draw(axes: Any, layer: Layer) -> Any:
    colour = colour_of(layer.colour)
    match layer:
        case Line():
            return axes.plot(layer.x, layer.y, "--" if layer.dashed else "-", color=colour, linewidth=1.5)[0]
        case Band():
            return axes.fill_between(layer.x, layer.lower, layer.upper, color=colour, alpha=0.2, linewidth=0)
        case Points():
            if layer.lower is not None:
                lines, at = (axes.vlines, layer.x) if layer.along == "y" else (axes.hlines, layer.y)
                lines(at, layer.lower, layer.upper, color=colour, linewidth=1.3)
            face = "none" if layer.hollow else colour
            return axes.plot(layer.x, layer.y, "o", color=colour, markerfacecolor=face, markersize=5)[0]
        case Rule():
            return (axes.axvline if layer.axis == "x" else axes.axhline)(layer.at, color=colour, linestyle=":")
        case Cells():
            for (row, column), shade in np.ndenumerate(np.nan_to_num(layer.shades)):
                axes.bar(column, 1, width=1, bottom=row - 0.5, color=colour, alpha=0.08 + 0.5 * shade)
                axes.text(column, row, layer.texts[row][column], ha="center", va="center")
            return None

"""What a study's figures call things, and which colour each has.

A colour keeps its meaning from figure to figure. A factor's levels take the palette from its start, or the ordered
colours if they are steps. Groups take it from its third colour, and have shapes too. All else is in ink.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lingual_al.cues.design import Design
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import StudyFit
from lingual_al.cues.scale import Labels
from lingual_al.figures.chart import INK, MARKERS, PALETTE, Colour, ColourScale, Marker
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.workflows.listening.results.arrangement import GROUP, is_continuum
from lingual_al.workflows.listening.results.naming import ANSWER

_GROUP_COLOURS = (2, 4, 3, 5, 0, 1)


class Look(NamedTuple):
    """How one series of a figure is told from the others."""

    name: str = ""
    colour: Colour = INK
    marker: Marker = "circle"
    dashed: bool = False


class StudyStyle:
    def __init__(
        self, design: Design, labels: Labels, fit: StudyFit | None, units: Mapping[str, str], settings: FigureSettings
    ) -> None:
        self.design = design
        self.groups = list(fit.groups) if fit else []
        self._units = units
        self._settings = settings
        self.answer = f"“{self.level(ANSWER, labels[0])}”"  # quoted, as a label need not be a noun
        self._terms = self._term_names(fit)

    def name(self, variable: str) -> str:
        """Of a factor, a covariate or the groups."""
        return self._settings.names.get(variable, "group" if variable == GROUP else variable)

    def captions(self, variables: Iterable[str]) -> dict[str, str]:
        return {variable: self.name(variable) for variable in variables}

    def with_unit(self, variable: str) -> str:
        """Such as "VOT (ms)"."""
        unit = self._units.get(variable)
        return f"{self.name(variable)} ({unit})" if unit else self.name(variable)

    def level(self, variable: str, level: object) -> str:
        return self._settings.levels.get(variable, {}).get(str(level), str(level))

    def panel_title(self, levels: Mapping[str, str]) -> str:
        """Such as "accent: late, VOT: 20 ms"."""
        parts = []
        for variable, level in levels.items():
            shown = self.level(variable, level)
            unit = self._units.get(variable, "") if shown == level else ""
            parts.append(f"{self.name(variable)}: {shown}\N{NO-BREAK SPACE}{unit}".rstrip())
        return ", ".join(parts)

    def term(self, term: str) -> str:
        """A weight's name, such as "accent × vowel[i]"."""
        return self._terms.get(term, term)

    def group_look(self, group: str) -> Look:
        place = self.groups.index(group)
        return _numbered_look(self.level(GROUP, group), place, _GROUP_COLOURS[place % len(_GROUP_COLOURS)])

    def level_looks(self, variable: str, levels: list[str]) -> list[Look]:
        """For all the levels of a factor or a covariate, the ranges of a measured cue, or the groups."""
        if variable == GROUP:
            return [self.group_look(group) for group in levels]
        names = [self.level(variable, level) for level in levels]
        if variable not in self.design.factors:
            return [_numbered_look(name, place, place) for place, name in enumerate(names)]
        if is_continuum(self.design, variable):
            shades = ColourScale("", 0, max(len(names) - 1, 1)).colours(range(len(names)))
            return [Look(name, shade) for name, shade in zip(names, shades, strict=True)]
        return [Look(name, place) for place, name in enumerate(names)]

    def _term_names(self, fit: StudyFit | None) -> dict[str, str]:
        design = self.design
        names = {}
        for term in design.regression.terms:
            parts = []
            for position, level in zip(term.factors, term.levels, strict=True):
                factor = design.factors[position]
                has_one_term = len(design.regression.coding[position]) == 1
                parts.append(self._part(factor, None if has_one_term else design.levels[factor][level]))
            names[term_name(design, term)] = " × ".join(parts)
        of_cues = dict(names)
        for covariate in fit.structure.covariates if fit else []:
            part = self._part(covariate.covariate, None if covariate.name == covariate.covariate else covariate.last)
            names[covariate.name] = part
            names |= {f"{name}:{covariate.name}": f"{shown} × {part}" for name, shown in of_cues.items()}
        return names

    def _part(self, variable: str, level: object) -> str:
        return self.name(variable) if level is None else f"{self.name(variable)}[{self.level(variable, level)}]"


def _numbered_look(name: str, place: int, colour: Colour) -> Look:
    return Look(name, colour, MARKERS[place % len(MARKERS)], dashed=place >= len(PALETTE))

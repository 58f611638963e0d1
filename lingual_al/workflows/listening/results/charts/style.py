"""What a study's figures call things, and which colour each has.

A colour keeps its meaning from figure to figure. A factor's levels take the palette from its start, or the ordered
colours if they are steps. Groups take it from its third colour and occasions from its end, and both have shapes too.
All else is in ink. With categories, the palette is the answers' alone, and a few levels or groups are in ink and grey.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, groupby
from typing import NamedTuple

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.naming import ShownNames, WeightNames, compared_with, term_name
from lingual_al.cues.results import Occasion, StudyFit, Summary, Weight
from lingual_al.cues.scale import Scale
from lingual_al.figures.chart import CATEGORY_COLOURS, GREY, INK, MARKERS, PALETTE, Colour, ColourScale, Marker
from lingual_al.project.settings.figures import FigureSettings
from lingual_al.workflows.listening.results.arrangement import ANSWER, GROUP, OCCASION, is_continuum
from lingual_al.workflows.listening.results.occasions import cue_factors, occasion_of
from lingual_al.workflows.listening.results.wording import answers

_GROUP_COLOURS = (2, 4, 3, 5, 0, 1)
_OCCASION_COLOURS = (5, 3, INK, 4, 2, 0, 1)
_COLOURLESS = ((INK, False), (GREY, False), (INK, True), (GREY, True))  # each colour, and whether its line is dashed


class Look(NamedTuple):
    """How one series of a figure is told from the others."""

    name: str = ""
    colour: Colour = INK
    marker: Marker = "circle"
    dashed: bool = False


class StudyStyle(ShownNames):
    """`design` is that of the figures, in which blocks and visits are one factor. `fitted` is the model's."""

    def __init__(
        self, design: Design, scale: Scale, fit: StudyFit | None, units: Mapping[str, str], settings: FigureSettings
    ) -> None:
        self.fitted, self.scale, self.fit = design, scale, fit
        self.groups = list(fit.groups) if fit else []
        self._units = units
        self._settings = settings
        self.answer = answers.modelled_answer(scale, self.label)
        self.quantity = answers.estimated_quantity(scale, self.label)
        self.boundary_meaning = answers.boundary_meaning(scale, self.label)
        self.occasion_noun = " and ".join(map(self.name, design.occasions))
        self.occasions: dict[str, Occasion] = {}  # by their level of OCCASION
        self.design = self._with_one_occasion_factor() if design.occasions else design
        self._terms = self._term_names(fit)

    def name(self, variable: str) -> str:
        """Of a factor, a covariate, the groups, the answers or the occasions."""
        if variable == OCCASION:
            return self.occasion_noun
        return self._settings.names.get(variable, {GROUP: "group", ANSWER: "answer"}.get(variable, variable))

    @property
    def heading(self) -> str:
        """Of the axis or the colour bar that shows the estimates."""
        heading = answers.quantity_heading(self.scale, self.label)
        return f"{heading} ({answers.scale_ends(self.scale, self.label)})" if self.scale.is_ordered else heading

    def label(self, label: str) -> str:
        return self.level(ANSWER, label)

    def occasion(self, occasion: Occasion) -> str:
        return answers.occasion_name(self.fitted, self._shown_levels(occasion))

    def change(self, later: Occasion, earlier: Occasion) -> str:
        return answers.change_name(self.fitted, self._shown_levels(later), self._shown_levels(earlier))

    def _shown_levels(self, occasion: Occasion) -> list[str]:
        return [self.level(factor, level) for factor, level in zip(self.fitted.occasions, occasion, strict=True)]

    def attended(self, summary: Summary) -> np.ndarray:
        """For each condition, whether the summary's listeners had its block and visit."""
        if not self.occasions:
            return np.full(len(self.design), True)
        had = np.array([occasion in summary.occasions for occasion in self.occasions.values()])
        return np.asarray(had[self.design.codes[:, self.design.factors.index(OCCASION)]])

    def captions(self, variables: Iterable[str]) -> dict[str, str]:
        return {variable: self.name(variable) for variable in variables}

    def with_unit(self, variable: str) -> str:
        """Such as "VOT (ms)"."""
        unit = self._units.get(variable)
        return f"{self.name(variable)} ({unit})" if unit else self.name(variable)

    def level(self, variable: str, level: object) -> str:
        if variable == OCCASION:
            return self.occasion(self.occasions[str(level)])
        return self._settings.levels.get(variable, {}).get(str(level), str(level))

    def panel_title(self, levels: Mapping[str, str]) -> str:
        """Such as "accent: late, VOT: 20 ms"."""
        parts = []
        for variable, level in levels.items():
            shown = self.level(variable, level)
            unit = self._units.get(variable, "") if shown == level else ""
            titled = f"{self.name(variable)}: {shown}\N{NO-BREAK SPACE}{unit}".rstrip()
            parts.append(shown if variable == OCCASION else titled)
        return ", ".join(parts)

    def term(self, term: str) -> str:
        """A weight's name, such as "accent × vowel[i]"."""
        return self._terms.get(term, term)

    def reworded(self, weights: Sequence[Weight], compared_groups: Sequence[str] = ()) -> list[Weight]:
        """The weights with their directions in the researcher's names. Give the two groups of a difference."""
        covariates = self.fit.structure.covariates if self.fit else []
        ending = compared_with(*(self.level(GROUP, group) for group in compared_groups)) if compared_groups else ""
        found = []
        for label, own in groupby(weights, key=lambda weight: weight.label or self.scale.labels[0]):
            found += WeightNames(self.fitted, self.scale, label, self).reworded(own, covariates, ending)
        return found

    def group_look(self, group: str) -> Look:
        place = self.groups.index(group)
        look = _numbered_look(self.level(GROUP, group), place, _GROUP_COLOURS[place % len(_GROUP_COLOURS)])
        return self._apart_from_answers(look, place, len(self.groups))

    def label_look(self, label: str) -> Look:
        """Of one of three categories or more."""
        place = self.scale.labels.index(label)
        return _numbered_look(self.label(label), place, CATEGORY_COLOURS[place])

    def level_looks(self, variable: str, levels: list[str]) -> list[Look]:
        """For all the levels of a factor or a covariate, the ranges of a measured cue, the groups or the answers."""
        if variable == GROUP:
            return [self.group_look(group) for group in levels]
        if variable == ANSWER:
            return [self.label_look(label) for label in levels]
        names = [self.level(variable, level) for level in levels]
        is_factor = variable in self.design.factors
        if is_factor and is_continuum(self.design, variable):
            shades = ColourScale("", 0, max(len(names) - 1, 1)).colours(range(len(names)))
            return [Look(name, shade) for name, shade in zip(names, shades, strict=True)]
        looks = [_numbered_look(name, place, place) for place, name in enumerate(names)]
        if variable == OCCASION:
            looks = [look._replace(colour=colour) for look, colour in zip(looks, cycle(_OCCASION_COLOURS))]
        elif is_factor and not self.scale.has_categories:
            return [look._replace(marker="circle") for look in looks]
        return [self._apart_from_answers(look, place, len(looks)) for place, look in enumerate(looks)]

    def _apart_from_answers(self, look: Look, place: int, count: int) -> Look:
        if not self.scale.has_categories or count > len(_COLOURLESS):
            return look
        colour, dashed = _COLOURLESS[place]
        return look._replace(colour=colour, dashed=dashed)

    def _with_one_occasion_factor(self) -> Design:
        """Its conditions are the model's, in the same order."""
        fitted, conditions = self.fitted, []
        cues = cue_factors(fitted)
        for index, condition in enumerate(fitted.conditions):
            occasion = occasion_of(fitted, index)
            self.occasions[repr(occasion)] = occasion
            conditions.append({cue: condition[cue] for cue in cues} | {OCCASION: repr(occasion)})
        levels = {cue: fitted.levels[cue] for cue in cues} | {OCCASION: tuple(self.occasions)}
        return Design(conditions, None, levels, {cue: fitted.ordered[cue] for cue in cues}, [OCCASION])

    def _term_names(self, fit: StudyFit | None) -> dict[str, str]:
        design = self.fitted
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

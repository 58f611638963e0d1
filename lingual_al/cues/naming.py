"""Each weight's name, and its direction in words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.design import Design, level_value
from lingual_al.cues.results import Interval, Intervals, Occasion, Weight
from lingual_al.cues.scale import Scale
from lingual_al.cues.terms import Term

NOT_SEPARABLE = "the conditions heard cannot tell this term apart from others"

LevelChange = tuple[str, str]  # in words, what a factor changes to and what from


class ShownNames:
    """What sentences call factors, levels and labels. Here each keeps its own name."""

    def name(self, variable: str) -> str:
        return variable

    def level(self, variable: str, level: object) -> str:
        return str(level)

    def label(self, label: str) -> str:
        return label


_OWN_NAMES = ShownNames()


def term_name(design: Design, term: Term, *, trends: bool = True) -> str:
    """Such as `accent:vowel[i]`. With `trends`, an ordered factor has one term and so needs no level."""
    names = []
    for position, level in zip(term.factors, term.levels, strict=True):
        factor = design.factors[position]
        has_one_term = (trends and design.ordered[factor]) or len(design.levels[factor]) == 2
        names.append(factor if has_one_term else f"{factor}[{design.levels[factor][level]}]")
    return ":".join(names)


def direction(design: Design, term: Term, label: str, *, scale: Scale | None = None) -> str:
    """A term in words, such as "late against early: more “RQ” answers"."""
    effect = _effects(scale, label)[0] if scale else f"more “{label}” answers"
    return _sentence(_changes(design, term), effect, sure=True)


def compared_with(first: str, second: str) -> str:
    """What ends the direction of a difference between two groups or occasions."""
    return f", in {first} compared with {second}"


class WeightNames:
    """Makes `Weight`s of a design's intervals. The names are worked out once, as a study has many listeners."""

    def __init__(self, design: Design, scale: Scale, label: str, shown: ShownNames = _OWN_NAMES) -> None:
        """`label` is one of the scale's compared labels."""
        self._occasions = design.occasions
        self._label = label if scale.has_categories else ""
        self._shown = shown
        self._if_positive, self._if_negative = _effects(scale, label, shown)
        self._names = [term_name(design, term) for term in design.regression.terms]
        self._changes = [_changes(design, term, shown) for term in design.regression.terms]
        self._spans = [_span(design, term) for term in design.regression.terms]

    def weights(
        self, intervals: Intervals, separable: np.ndarray, relative: Mapping[int, Interval] | None = None
    ) -> list[Weight]:
        """A weight for each term. `separable` is by term too, and `relative` by the regression's column."""
        found = []
        for column, (name, changes, span) in enumerate(zip(self._names, self._changes, self._spans, strict=True), 1):
            weight = self._weight(name, changes, intervals.at(column), span, bool(separable[column - 1]))
            if relative and column in relative:
                weight = replace(weight, relative=relative[column])
            found.append(weight)
        return found

    def covariate_weights(self, covariate: CovariateTerm, intervals: Intervals, separable: np.ndarray) -> list[Weight]:
        """How a covariate shifts the bias and then each main weight. `separable` starts with the intercept's entry."""
        return [
            self._weight(name, changes, intervals.at(column), covariate.span, bool(separable[column]))
            for column, name, changes in self._covariate_terms(covariate)
        ]

    def reworded(
        self, weights: Iterable[Weight], covariates: Iterable[CovariateTerm], ending: str = ""
    ) -> list[Weight]:
        """Weights of this label, with their directions in the names that are shown here."""
        changes = dict(zip(self._names, self._changes, strict=True))
        changes |= {name: own for covariate in covariates for _, name, own in self._covariate_terms(covariate)}
        found = []
        for weight in weights:
            if weight.separable and weight.term in changes:
                interval = Interval(weight.estimate, weight.lower, weight.upper)
                weight = replace(weight, direction=self._direction(changes[weight.term], interval) + ending)
            found.append(weight)
        return found

    def _covariate_terms(self, covariate: CovariateTerm) -> list[tuple[int, str, list[LevelChange]]]:
        """Each with the regression's column that the covariate shifts."""
        last, first = (self._shown.level(covariate.covariate, level) for level in (covariate.last, covariate.first))
        change = (f"{self._shown.name(covariate.covariate)} {last}", first)
        terms: list[tuple[int, str, list[LevelChange]]] = [(0, covariate.name, [change])]
        for column, (name, changes) in enumerate(zip(self._names, self._changes, strict=True), start=1):
            if len(changes) == 1:
                terms.append((column, f"{name}:{covariate.name}", [*changes, change]))
        return terms

    def occasion(self, occasion: Occasion) -> str:
        """Such as "post-test, visit 2"."""
        levels = zip(self._occasions, occasion, strict=True)
        return ", ".join(str(level) if level_value(level) is None else f"{name} {level}" for name, level in levels)

    def _weight(
        self, name: str, changes: list[LevelChange], interval: Interval, span: float | None, separable: bool
    ) -> Weight:
        estimate, lower, upper = interval
        words = self._direction(changes, interval) if separable else NOT_SEPARABLE
        per_unit = None
        if span and separable:
            per_unit = Interval(estimate / span, *sorted([lower / span, upper / span]))
        return Weight(name, estimate, lower, upper, words, len(changes), separable, per_unit, label=self._label)

    def _direction(self, changes: list[LevelChange], interval: Interval) -> str:
        effect = self._if_negative if interval.estimate < 0 else self._if_positive
        return _sentence(changes, effect, sure=interval.lower > 0 or interval.upper < 0)


def _effects(scale: Scale, label: str, shown: ShownNames = _OWN_NAMES) -> tuple[str, str]:
    """What a positive weight brings, and what a negative one does."""
    if scale.has_categories:
        answers = f"“{shown.label(label)}” answers relative to “{shown.label(scale.reference)}”"
        return f"more {answers}", f"fewer {answers}"
    first, second = map(shown.label, scale.labels)
    if scale.is_ordered:
        return f"ratings nearer “{first}”", f"ratings nearer “{second}”"
    return f"more “{first}” answers", f"more “{second}” answers"


def _span(design: Design, term: Term) -> float | None:
    """A numeric cue's last value minus its first, if this is its main term."""
    values = design.values(design.factors[term.factors[0]]) if len(term.factors) == 1 else None
    return None if values is None else float(values[-1] - values[0])


def _changes(design: Design, term: Term, shown: ShownNames = _OWN_NAMES) -> list[LevelChange]:
    changes = []
    for position, place in zip(term.factors, term.levels, strict=True):
        factor = design.factors[position]
        first, level = design.levels[factor][0], design.levels[factor][place]
        # A number, a letter or a level that two factors share says nothing without its factor.
        shared = sum(level in levels for levels in design.levels.values()) > 1
        last = shown.level(factor, level)
        needs_factor = shared or level_value(last) is not None or len(last) < 3
        changes.append((f"{shown.name(factor)} {last}" if needs_factor else last, shown.level(factor, first)))
    return changes


def _sentence(changes: list[LevelChange], effect: str, *, sure: bool) -> str:
    (last, first), *others = changes
    doubt = "" if sure else "possibly "
    comparisons = [f" with {other_last} than with {other_first}" for other_last, other_first in others]
    return f"{last} against {first}: {doubt}{effect}" + ", and more so".join(comparisons)

"""The weights that a study's joint fit reports, and what is derived from them."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.coefficients import Coefficients, Continua, relative_weights
from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.design import Design, level_value
from lingual_al.cues.naming import WeightNames, compared_with
from lingual_al.cues.occasions import HeldOccasion, averaging, held_occasions, occasion_columns
from lingual_al.cues.results import Boundary, CovariateTrend, Occasion, Weight, WeightSummary
from lingual_al.cues.weight_model import THOROUGH, Effort, WeightModel

_TREND_POINTS = 15
_MOST_OCCASIONS_IN_PAIRS = 6  # more are each compared with the first alone


class _Heard(NamedTuple):
    """What someone's conditions can show."""

    separable: np.ndarray  # by term
    occasions: dict[Occasion, HeldOccasion]


_ByOccasions = Callable[[Sequence[Occasion]], Coefficients]  # those of the listeners who had all these occasions


def _always(coefficients: Coefficients) -> _ByOccasions:
    return lambda _: coefficients


class StudyWeights:
    """The weights of everyone, of groups (by their numbers in the tally) and of listeners.

    With categories, they are those of the first compared label, and `for_label` gives the others'.
    """

    def __init__(
        self, design: Design, answers: Answers, tally: Tally, *, lapses: bool, effort: Effort = THOROUGH
    ) -> None:
        self._design, self._regression, self._tally = design, design.regression, tally
        self._continua = Continua(design)
        self.model = WeightModel(design, answers, tally, lapses=lapses, effort=effort)
        self._is_occasion = occasion_columns(design)
        self._known: dict[bytes, _Heard] = {}  # in a balanced study, everyone heard the same
        self._of_groups = [self._heard(heard > 0) for heard in tally.membership.T @ tally.heard]
        self._choose(tally.scale.compared[0])

    def for_label(self, label: str) -> "StudyWeights":
        """The same fit, for another of the scale's compared labels."""
        other = copy(self)
        other._choose(label)
        return other

    def of_population(self) -> WeightSummary:
        model = self.model
        # A factor that changes only from group to group cannot be told from the groups' own difference.
        separable = np.zeros(len(self._regression.terms), dtype=bool)
        for group in self._of_groups:
            separable |= group.separable
        heard = _Heard(separable, held_occasions(self._design, self._tally.heard.sum(axis=0) > 0))
        overall = model.coefficients(model.features_of(), self._label)
        summary = self._with_occasions(overall, self._of_groups_that_had, heard)
        for feature, covariate in enumerate(model.structure.covariates, start=len(self._tally.groups)):
            in_model = model.structure.fixed[feature] & np.append(True, separable)
            intervals = model.coefficients(model.feature(feature), self._label).intervals()
            summary.weights.extend(self._names.covariate_weights(covariate, intervals, in_model))
        return summary

    def of_group(self, group: int) -> WeightSummary:
        return self._of_features(self.model.features_of(group), self._of_groups[group])

    def of_difference(self, first: int, second: int) -> WeightSummary:
        one, other = self._of_groups[first], self._of_groups[second]
        shared = {
            occasion: held._replace(separable=held.separable & other.occasions[occasion].separable)
            for occasion, held in one.occasions.items()
            if occasion in other.occasions and np.array_equal(held.to_weights, other.occasions[occasion].to_weights)
        }
        features = self.model.features_of(first) - self.model.features_of(second)
        where = compared_with(self._tally.groups[first], self._tally.groups[second])
        return self._of_features(features, _Heard(one.separable & other.separable, shared), where)

    def of_listeners(self) -> list[WeightSummary]:
        posterior, view = self.model.each_listener, self.model.view(self._label)
        beliefs = map(Coefficients, posterior.listener_mean @ view.T, view @ posterior.listener_covariance @ view.T)
        return [
            self._with_occasions(belief, _always(belief), self._heard(heard > 0))
            for belief, heard in zip(beliefs, self._tally.heard, strict=True)
        ]

    def along_covariates(self) -> dict[str, CovariateTrend]:
        model = self.model
        by_covariate: dict[str, dict[int, CovariateTerm]] = {}
        for feature, term in enumerate(model.structure.covariates, start=len(self._tally.groups)):
            by_covariate.setdefault(term.covariate, {})[feature] = term
        trends = {}
        for covariate, terms in by_covariate.items():
            first = next(iter(terms.values()))
            levels = [first.first, *(term.last for term in terms.values())]
            if first.span:
                levels = np.linspace(
                    level_value(first.first) or 0, level_value(first.last) or 0, _TREND_POINTS
                ).tolist()
            intervals = []
            for level in levels:
                features = model.features_of()
                features[list(terms)] = [term.code_at(level) for term in terms.values()]
                intervals.append(model.coefficients(features, self._label).intervals())
            trends[covariate] = CovariateTrend(levels, intervals)
        return trends

    def _choose(self, label: str) -> None:
        self._label, self._names = label, WeightNames(self._design, self._tally.scale, label)

    def _heard(self, conditions: np.ndarray) -> _Heard:
        key = conditions.tobytes()
        if key not in self._known:
            self._known[key] = _Heard(self._regression.separable(conditions), held_occasions(self._design, conditions))
        return self._known[key]

    def _of_features(self, features: np.ndarray, heard: _Heard, where: str = "") -> WeightSummary:
        """Of a group, or of a difference of groups."""
        estimated = self._estimated(features)
        had_the_same = all(group.occasions.keys() == heard.occasions.keys() for group in self._of_groups)
        if had_the_same or not heard.occasions:
            as_fitted = self.model.coefficients(features, self._label)
            return self._with_occasions(as_fitted, _always(estimated), heard, where)
        # A block that only another group had must not enter this one's averages.
        overall = estimated.transformed(averaging(self._design, heard.occasions))
        summary = self._with_occasions(overall, _always(estimated), heard, where)
        shifts = [] if where else self._continua.shifts(estimated, heard.separable)
        return replace(summary, shifts=self._labelled(shifts))

    def _estimated(self, features: np.ndarray) -> Coefficients:
        """An occasion's weights are sums over answered cells, which do not depend on the terms that were left out."""
        return self.model.coefficients(features, self._label, left_out=False)

    def _of_groups_that_had(self, occasions: Sequence[Occasion]) -> Coefficients:
        """A group without one of the occasions says nothing of it, or of a change to it."""
        had = [number for number, group in enumerate(self._of_groups) if set(occasions) <= group.occasions.keys()]
        if len(had) in (0, len(self._of_groups)):
            return self._estimated(self.model.features_of())
        features = [self.model.features_of(group) for group in had]
        return self._estimated(np.average(features, axis=0, weights=self.model.structure.group_shares[had]))

    def _with_occasions(
        self, overall: Coefficients, estimated_on: _ByOccasions, heard: _Heard, where: str = ""
    ) -> WeightSummary:
        """`where` is given for a difference of groups, and ends the weights' directions."""
        occasions = {}
        for occasion, held in heard.occasions.items():
            own = estimated_on([occasion]).transformed(held.to_weights)
            occasions[occasion] = self._summary(own, held.separable, where, cues_only=True)
        pairs = list(combinations(occasions, 2))
        if len(occasions) > _MOST_OCCASIONS_IN_PAIRS:
            pairs = pairs[: len(occasions) - 1]
        changes = {}
        for earlier, later in pairs:
            before, after = heard.occasions[earlier], heard.occasions[later]
            separable = before.separable & after.separable
            when = compared_with(self._names.occasion(later), self._names.occasion(earlier))
            estimated = estimated_on([earlier, later])
            difference = estimated.transformed(after.to_weights - before.to_weights)
            change = self._summary(difference, separable, when + where, cues_only=True)
            if not where:
                moves = self._continua.moves(estimated, after.to_weights, before.to_weights, separable)
                change = replace(change, boundaries=self._labelled(moves))
            changes[later, earlier] = change
        return replace(self._summary(overall, heard.separable, where), occasions=occasions, changes=changes)

    def _summary(
        self, coefficients: Coefficients, separable: np.ndarray, where: str, *, cues_only: bool = False
    ) -> WeightSummary:
        """A difference, which has a `where`, has neither relative weights nor boundaries."""
        intervals = coefficients.intervals()
        shown = self.model.has_column[1:] & ~(self._is_occasion[1:] & cues_only)

        def those_shown(weights: list[Weight]) -> list[Weight]:
            return [weight for weight, is_shown in zip(weights, shown, strict=True) if is_shown]

        if where:
            weights = [
                replace(weight, direction=weight.direction + where) if weight.separable else weight
                for weight in self._names.weights(intervals, separable)
            ]
            return WeightSummary(those_shown(weights), intervals.at(0), [], [])
        cues = np.flatnonzero((self._regression.order == 1) & ~self._is_occasion & np.append(False, separable))
        relative = relative_weights(intervals, coefficients.covariance, cues)
        return WeightSummary(
            those_shown(self._names.weights(intervals, separable, relative)),
            intervals.at(0),
            self._labelled(self._continua.boundaries(coefficients, separable)),
            self._labelled(self._continua.shifts(coefficients, separable)),
        )

    def _labelled(self, boundaries: list[Boundary]) -> list[Boundary]:
        if not self._tally.scale.has_categories:
            return boundaries
        return [replace(boundary, label=self._label) for boundary in boundaries]

"""The weights that a study's joint fit reports, and what is derived from them."""

from dataclasses import replace
from functools import cache

import numpy as np

from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.coefficients import Coefficients, Continua, relative_weights
from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.design import Design, level_value
from lingual_al.cues.naming import WeightNames, term_name
from lingual_al.cues.results import INTERCEPT, CovariateTrend, Interval, Variation, WeightSummary
from lingual_al.cues.weight_model import WeightModel

_TREND_POINTS = 15


class StudyWeights:
    """The weights of everyone, of groups (by their numbers in the tally), of listeners and of items."""

    def __init__(self, design: Design, answers: Answers, tally: Tally, *, lapses: bool) -> None:
        self._design, self._regression, self._tally = design, design.regression, tally
        self._names, self._continua = WeightNames(design, answers.scale.labels), Continua(design)
        self._column_names = [INTERCEPT] + [term_name(design, term) for term in design.regression.terms]
        self.model = WeightModel(design, answers, tally, lapses=lapses)
        self._separable = np.zeros((len(tally.groups), len(design.regression.terms)), dtype=bool)
        for group, heard in enumerate(tally.membership.T @ tally.heard):
            self._separable[group] = design.regression.separable(heard > 0)

    def of_population(self) -> WeightSummary:
        model = self.model
        # A factor that changes only from group to group cannot be told from the groups' own difference.
        separable = np.asarray(self._separable.any(axis=0))
        summary = self._summary(model.coefficients(model.features_of()), separable)
        for feature, covariate in enumerate(model.structure.covariates, start=len(self._tally.groups)):
            in_model = model.structure.fixed[feature] & np.append(True, separable)
            intervals = model.coefficients(model.feature(feature)).intervals()
            summary.weights.extend(self._names.covariate_weights(covariate, intervals, in_model))
        return summary

    def of_group(self, group: int) -> WeightSummary:
        return self._summary(self.model.coefficients(self.model.features_of(group)), self._separable[group])

    def of_difference(self, first: int, second: int) -> WeightSummary:
        model = self.model
        intervals = model.coefficients(model.features_of(first) - model.features_of(second)).intervals()
        where = f", in {self._tally.groups[first]} compared with {self._tally.groups[second]}"
        weights = [
            replace(weight, direction=weight.direction + where) if weight.separable else weight
            for weight in self._names.weights(intervals, self._separable[first] & self._separable[second])
        ]
        return WeightSummary(weights, intervals.at(0), [], [])

    def of_listeners(self) -> list[WeightSummary]:
        @cache  # in a balanced study, everyone heard the same
        def separable(conditions: tuple[int, ...]) -> np.ndarray:
            return self._regression.separable(np.array(conditions))

        posterior = self.model.each_listener()
        beliefs = map(Coefficients, posterior.listener_mean, posterior.listener_covariance)
        return [
            self._summary(belief, separable(tuple(np.flatnonzero(heard))))
            for belief, heard in zip(beliefs, self._tally.heard, strict=True)
        ]

    def between_listeners(self) -> list[Variation]:
        """Empty if there are too few listeners to differ."""
        if len(self._tally.listeners) <= len(self.model.structure.fixed):
            return []
        columns = np.flatnonzero(self.model.structure.by_listener).tolist()
        return [Variation(self._column_names[column], *self.model.listener_spread(column)) for column in columns]

    def between_items(self) -> list[Variation]:
        columns = np.flatnonzero(self.model.structure.by_item).tolist()
        return [Variation(self._column_names[column], *self.model.item_spread(column)) for column in columns]

    def of_items(self) -> dict[str, dict[str, Interval]]:
        """By the item's name and then by term, for the items that were answered."""
        columns = np.flatnonzero(self.model.structure.by_item).tolist()
        if not columns:
            return {}
        by_term = {self._column_names[column]: self.model.item_coefficients(column) for column in columns}
        answered = np.unique(self._tally.item[self._tally.item >= 0]).tolist()
        return {
            self._design.items[item]: {term: intervals.at(item) for term, intervals in by_term.items()}
            for item in answered
        }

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
                intervals.append(model.coefficients(features).intervals())
            trends[covariate] = CovariateTrend(levels, intervals)
        return trends

    def _summary(self, coefficients: Coefficients, separable: np.ndarray) -> WeightSummary:
        intervals = coefficients.intervals()
        main_columns = np.flatnonzero((self._regression.order == 1) & np.append(False, separable))
        relative = relative_weights(intervals, coefficients.covariance, main_columns)
        return WeightSummary(
            self._names.weights(intervals, separable, relative),
            intervals.at(0),
            self._continua.boundaries(coefficients, separable),
            self._continua.shifts(coefficients, separable),
        )

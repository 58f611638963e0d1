"""How listeners and items differ, in a study's joint fit."""

import numpy as np

from lingual_al.cues.answers import Tally
from lingual_al.cues.design import Design
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import INTERCEPT, Z95, Interval, Intervals, Variation
from lingual_al.cues.spread import SpreadEstimate, estimate_spread
from lingual_al.cues.weight_model import ITEM_SPREAD, LISTENER_SPREAD, WeightModel


class StudyVariation:
    """For the weights of one label. `between_listeners` is empty if there are too few listeners to differ."""

    def __init__(self, design: Design, tally: Tally, model: WeightModel, label: str) -> None:
        self._design, self._tally, self._model = design, tally, model
        self._view = model.view(label)
        self._names = [INTERCEPT] + [term_name(design, term) for term in design.regression.terms]
        self._item_columns = np.flatnonzero(model.structure.by_item).tolist()
        self.item_sd = float(np.linalg.norm(self._view[0] * model.item_sd))

        # The fit has an SD for each label. That of a difference of two labels is smaller if their effects go together.
        self._is_difference = tally.scale.has_categories
        shown_label = label if tally.scale.has_categories else ""
        self.between_items = [
            Variation(self._names[column], *self._item_spread(column), shown_label) for column in self._item_columns
        ]
        self.between_listeners = []
        if len(tally.listeners) > len(model.structure.fixed):
            self.between_listeners = [
                Variation(self._names[column], *self._listener_spread(column), shown_label)
                for column in np.flatnonzero(model.structure.by_listener).tolist()
            ]

    def of_items(self) -> dict[str, dict[str, Interval]]:
        """By the item's name and then by term, for the items that were answered."""
        if not self._item_columns:
            return {}
        by_term = {self._names[column]: self._item_coefficients(column) for column in self._item_columns}
        items = self._tally.counts.item
        return {
            self._design.items[item]: {term: intervals.at(item) for term, intervals in by_term.items()}
            for item in np.unique(items[items >= 0]).tolist()
        }

    def _listener_spread(self, column: int) -> SpreadEstimate:
        """Beyond their groups and covariates."""
        model, view = self._model, self._view[column]
        return estimate_spread(
            model.posterior.deviation_mean @ view,
            model.posterior.deviation_covariance_given_fixed @ view @ view,
            float(np.linalg.norm(view * model.listener_sd)),
            float(np.linalg.norm(view * LISTENER_SPREAD.mean(model.strength))),
            fixed_effects=len(model.structure.fixed),
            median=self._is_difference,
        )

    def _item_spread(self, column: int) -> SpreadEstimate:
        model, view = self._model, self._view[column]
        of_items = view[model.item_columns]
        return estimate_spread(
            model.posterior.item_mean @ of_items,
            model.posterior.item_covariance_given_fixed @ of_items @ of_items,
            float(np.linalg.norm(view * model.item_sd)),
            float(np.linalg.norm(view * ITEM_SPREAD.mean(model.strength))),
            fixed_effects=1,
            median=self._is_difference,
        )

    def _item_coefficients(self, column: int) -> Intervals:
        """By item, the population's coefficient plus the item's own effect."""
        posterior, view = self._model.posterior, self._view[column]
        of_items = view[self._model.item_columns]
        mean = posterior.fixed_mean[0] @ view + posterior.item_mean @ of_items
        variance = posterior.fixed_covariance[0, :, 0] @ view @ view + posterior.item_covariance @ of_items @ of_items
        margin = Z95 * np.sqrt(variance + 2 * view @ (posterior.fixed_with_items[0] @ of_items))
        return Intervals(mean, mean - margin, mean + margin)

"""The listeners and items of one virtual study, drawn from a population."""

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.expectations import Population, weights_behind
from lingual_al.cues.planning import Experiment

_GROUP_NAMES = ("first", "second")
_SUREST = 30  # log-odds; a little further on, a probability rounds to 1


class Recruits:
    """The groups take turns, and lie on either side of the typical listener. Each covariate is standard normal.

    The first and the last block lie on either side of a listener's mean too. Listeners are named by their numbers.
    """

    def __init__(self, experiment: Experiment, population: Population, rng: np.random.Generator) -> None:
        design, count, link = experiment.design, experiment.listeners, population.link
        self._design, self._population, self._rng = design, population, rng
        self._labels = len(link.scale.compared)
        self.names = [f"{number:04}" for number in range(count)]  # so that they sort in their order
        log_odds = link.log_odds(population.probability)
        log_odds = log_odds + self._deviations(count, population.bias_sd, population.weight_sd)

        self.groups: dict[str, str | None] = dict.fromkeys(self.names)
        if population.group_difference is not None:
            group_numbers = np.arange(count) % experiment.groups
            self.groups = {name: _GROUP_NAMES[group] for name, group in zip(self.names, group_numbers, strict=True)}
            log_odds += self._along(group_numbers - 0.5, population.group_difference)

        self.covariates = {}
        for covariate, effects in population.covariate_effects.items():
            values = rng.standard_normal(count)
            self.covariates[covariate] = dict(zip(self.names, values.tolist(), strict=True))
            log_odds += self._along(values, effects)

        self._log_odds = log_odds[None]  # (blocks, listeners, conditions, labels)
        if population.change is not None:
            own_sd = population.change_sd / np.sqrt(2)  # in each block, so that a difference has `change_sd`
            own = np.array([self._deviations(count, own_sd, own_sd) for _ in experiment.blocks])
            own -= own.mean(axis=0)
            self._log_odds = log_odds + own + self._along(np.linspace(-0.5, 0.5, len(own)), population.change)[:, None]

        self._items = np.zeros((1, *log_odds.shape[1:]))
        if len(design.items) > 1:
            self._items = self._deviations(len(design.items), population.item_sd, population.item_weight_sd)
        self._stretch = np.exp(population.scale_use_sd * rng.standard_normal(count))

    def chances_above(self, block: int, listener: int, played: Design) -> np.ndarray:
        """A listener's `Link.chances_above`, by item of the design that is `played` and then by condition."""
        link, lapse_rate = self._population.link, self._population.lapse_rate
        items = [self._design.item_number(item) for item in played.items] or [0]
        attentive = link.chances_above(self._log_odds[block, listener] + self._items[items], self._stretch[listener])
        guessing = 1 - np.arange(1, link.scale.size) / link.scale.size
        return np.asarray((1 - lapse_rate) * attentive + lapse_rate * guessing)

    def true_weights(self) -> np.ndarray:
        """Each listener's weights, averaged over the blocks."""
        log_odds = np.clip(self._log_odds.mean(axis=0), -_SUREST, _SUREST)
        return np.array([weights_behind(self._design, own, self._population.link) for own in log_odds])

    def _along(self, values: np.ndarray, by_cue: np.ndarray) -> np.ndarray:
        """For each value, the change in the log-odds if the main weights change by that many times `by_cue`."""
        regression = self._design.regression
        return np.multiply.outer(values, regression.matrix[:, regression.order == 1] @ by_cue.reshape(-1, self._labels))

    def _deviations(self, count: int, bias_sd: float, weight_sd: float | np.ndarray) -> np.ndarray:
        """How listeners or items differ from the typical one, in log-odds shaped (count, conditions, labels).

        Each has a bias from N(0, bias_sd²), and a change to each main weight from N(0, weight_sd²). With categories,
        half of that variance is the reference's own, and so is shared by all the labels that are compared with it.
        """
        regression = self._design.regression
        columns = regression.matrix[:, regression.order <= 1]
        weight_sd = np.broadcast_to(weight_sd, (columns.shape[1] - 1) * self._labels)
        sd = np.append(np.full(self._labels, bias_sd), weight_sd).reshape(-1, self._labels)
        draws = self._rng.standard_normal((count, len(sd), self._labels + 1))
        return np.asarray(columns @ (sd * (draws[:, :, 1:] - draws[:, :, :1]) / np.sqrt(2)))

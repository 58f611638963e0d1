"""Three categories or more: the multinomial logit model.

Each label k has a channel, and with d_jk the log-odds of j against k,

    P(k) = 1 / Σ_j exp(d_jk),    d_jk = (channel j − channel k) / √2.

Every label has the same priors, so no result depends on which is the reference. The √2 gives a difference of two
channels the prior variance that the one channel of two choices has.

The log likelihood's slope and curvature are sums over the pairs of labels. With n_k answers of k among n:

    slope by d_jk = n_j · P(k) − n_k · P(j),    curvature = n · P(j) · P(k).
"""

import math

import numpy as np

from lingual_al.cues.answers import Counts
from lingual_al.cues.outcomes.base import Belief, Outcomes, Rows, Sites
from lingual_al.cues.scale import Scale

_FLATTENING = math.pi / 8  # the mean of σ(d) over N(m, v) is close to σ(m / √(1 + π v / 8)) (MacKay, 1992)
_LARGEST_LOG_ODDS = 50


class Categories(Outcomes):
    """The outputs are the labels' probabilities. The contrasts are each pair's log-odds."""

    def __init__(self, scale: Scale) -> None:
        self.sound_channels = scale.size
        self.first, self.second = np.triu_indices(scale.size, 1)  # the labels of each pair
        each_label = np.eye(scale.size)
        self.is_first, self.is_second = each_label[self.first], each_label[self.second]
        self.contrasts = (self.is_first - self.is_second) / math.sqrt(2)
        alone = dict(zip(scale.labels, each_label / math.sqrt(2), strict=True))
        self.reported = {label: alone[label] - alone[scale.reference] for label in scale.compared}

    def sites(self, counts: Counts) -> "CategorySites":
        return CategorySites(self, counts)

    def expected(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return self.averaged(*self.of_contrasts(mean, covariance))[0]

    def slopes(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        """A label's probability has the same derivatives as the slope of the log likelihood."""
        return self.information(mean, covariance) * math.sqrt(2)

    def information(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return self.of_channels(self.averaged(*self.of_contrasts(mean, covariance))[1])

    def averaged(self, mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each label's probability and each pair's curvature, averaged over normal beliefs about the pairs.

        Each pair's log-odds are flattened by their own variance, and the probabilities are then made to sum to 1.
        """
        flattened = 1 / np.sqrt(1 + _FLATTENING * variance)
        odds = np.exp(np.clip(mean * flattened, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))
        probability = 1 / (1 + odds @ self.is_second + (1 / odds) @ self.is_first)
        probability /= probability.sum(axis=1, keepdims=True)
        return probability, probability[:, self.first] * probability[:, self.second] * flattened


class CategorySites(Sites):
    """A site for each pair of labels in each cell: a listener's answers to one item in one condition.

    They have the log likelihood's slope and curvature averaged over the belief (Opper and Archambeau, 2009).
    """

    def __init__(self, kind: Categories, counts: Counts) -> None:
        self._kind = kind
        places = np.array([counts.listener, counts.item, counts.condition])
        starts_cell = np.diff(places, axis=1, prepend=-2).any(axis=0)  # the counts are sorted
        self._answers = np.zeros((starts_cell.sum(), kind.sound_channels))
        self._answers[starts_cell.cumsum() - 1, counts.outcome] = counts.times
        pairs = len(kind.contrasts)
        listener, item, condition = places[:, starts_cell].repeat(pairs, axis=1)
        self.rows = Rows(listener, item, condition, np.tile(np.arange(pairs), len(self._answers)))
        self.precision = self.shift = np.zeros(len(self.rows.contrast))

    def update(self, belief: Belief, damping: float, *, refit_likelihood: bool = False) -> None:
        kind = self._kind
        mean, variance, from_fixed = (part.reshape(-1, len(kind.contrasts)) for part in belief)
        probability, curvature = kind.averaged(mean, variance)
        total = self._answers.sum(axis=1, keepdims=True)
        answers = self._answers + total * self._leverage(probability, from_fixed) / 2
        slope = answers[:, kind.first] * probability[:, kind.second]
        slope -= answers[:, kind.second] * probability[:, kind.first]
        precision = total * curvature
        self.precision = self.precision + damping * (precision.ravel() - self.precision)
        self.shift = self.shift + damping * ((slope + precision * mean).ravel() - self.shift)

    def _leverage(self, probability: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """Firth's correction adds half of this to each label's count, for each answer (Kosmidis and Firth, 2011).

        It is P(k) times the variance of k's log-odds against the mean of all labels', weighted by their probabilities:

            P(k) · (Σ_j P(j) · Var(d_jk) − ½ · Σ_ij P(i) · P(j) · Var(d_ij)).
        """
        kind = self._kind
        from_others = (variance * probability[:, kind.second]) @ kind.is_first
        from_others += (variance * probability[:, kind.first]) @ kind.is_second
        return np.asarray(probability * (from_others - np.vecdot(probability, from_others)[:, None] / 2))

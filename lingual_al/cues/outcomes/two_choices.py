"""Two choices: one channel, the log-odds of the first label. `likelihood.py` has the curve."""

import numpy as np

from lingual_al.cues.answers import Counts
from lingual_al.cues.likelihood import TwoChoices, attentive_curve, two_choices
from lingual_al.cues.outcomes.base import Belief, Outcomes, Rows, Sites
from lingual_al.cues.scale import Scale


class FirstOrSecond(Outcomes):
    """The output is the probability of the first label. `likelihood` holds the lapse rate, which a fit revises."""

    def __init__(self, scale: Scale, *, lapses: bool) -> None:
        self.contrasts, self.sound_channels = np.ones((1, 1)), 1
        self.reported = {scale.labels[0]: np.ones(1)}
        self.likelihood = two_choices(lapses=lapses)

    def refit(self, if_attentive: np.ndarray, count: np.ndarray) -> None:
        self.likelihood = self.likelihood.refitted(if_attentive, count)
        self.lapse_rate = float(self.likelihood.lapse)

    def sites(self, counts: Counts) -> "BinarySites":
        rows = Rows(counts.listener, counts.item, counts.condition, np.zeros_like(counts.condition))
        return BinarySites(self, rows, counts.outcome, counts.times)

    def expected(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return self.likelihood.expected(mean.ravel(), covariance.ravel())[:, None]

    def slopes(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return self.likelihood.curve(mean.ravel(), covariance.ravel()).slope[:, None, None]

    def information(self, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
        return self.likelihood.information(self.likelihood.curve(mean.ravel(), covariance.ravel()))[:, None, None]


class BinarySites(Sites):
    """Expectation propagation (Minka, 2001) for answers of 1 or 0, each given `count` times."""

    def __init__(self, kind: FirstOrSecond | None, rows: Rows, response: np.ndarray, count: np.ndarray) -> None:
        """Without `kind`, there are no lapses."""
        self._kind, self.rows, self._sign, self._count = kind, rows, 2.0 * response - 1, count
        self.precision = self.shift = np.zeros(len(count))

    def update(self, belief: Belief, damping: float, *, refit_likelihood: bool = False) -> None:
        """Give each site the values that make the posterior of its log-odds match the exact one in mean and variance.

        Without its own site, an answer's log-odds are N(m, v), the "cavity". With the answer's pull and information,

            precision = information / (1 − information · v)
            shift = (pull + information · m) / (1 − information · v)

        Listeners and items are averaged over in v. The fixed effects are not, as in maximum likelihood, and get
        Firth's (1993) correction, which adds ½ − P(1) to the pull for each unit of leverage. Otherwise small studies
        would overstate strong cues.
        """
        variance = np.maximum(belief.variance, 1e-9)
        cavity_variance = 1 / np.maximum(1 / variance - self.precision / self._count, 1e-3)
        cavity_mean = cavity_variance * (belief.mean / variance - self.shift / self._count)
        attentive = attentive_curve(self._sign * cavity_mean, cavity_variance)
        if self._kind and refit_likelihood:
            self._kind.refit(attentive.height, self._count)
        likelihood = self._kind.likelihood if self._kind else TwoChoices()

        evidence = likelihood.evidence_from(self._sign, attentive)
        information = np.maximum(evidence.information, 0)  # a likely lapse would make it negative, and the fit unstable
        leverage = information * belief.variance_from_fixed
        pull = evidence.pull + leverage * self._sign * (0.5 - evidence.probability)

        scale = self._count / (1 - information * cavity_variance)
        self.precision = self.precision + damping * (information * scale - self.precision)
        self.shift = self.shift + damping * ((pull + information * cavity_mean) * scale - self.shift)

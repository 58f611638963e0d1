"""Fitting a mixed model of a study's answers.

The likelihood is stood in for by normal sites (see `outcomes/`). Given the sites, the model is linear, and `linear.py`
solves it exactly. Given the solution, the sites, the variances and any lapse rate are updated. The steps alternate
until nothing moves. The models differ in their columns and priors: see `weight_model.py` and `curve_model.py`.
"""

from copy import copy
from typing import Protocol

import numpy as np

from lingual_al.cues.answers import Counts
from lingual_al.cues.columns import Columns
from lingual_al.cues.linear import LinearModel, Posterior, PriorVariances
from lingual_al.cues.outcomes.base import Outcomes, Sites

ODD_CUE = 0.03  # the chance that a listener's weight for a cue is unrelated to the others'

_DAMPING = 0.8  # the share of each change that a site takes, so that all can be updated at once
_MAX_SWEEPS = 100
_SWEEPS_FOR_ODD_LISTENERS = 8


class Priors(Protocol):
    """A model's prior variances, and how its posterior revises them."""

    variances: PriorVariances

    def update(self, posterior: Posterior) -> None: ...


class Hierarchy:
    """Once constructed, `posterior`, the outcomes' lapse rate and the priors' variances are the fitted model's."""

    def __init__(
        self,
        counts: Counts,
        outcomes: Outcomes,
        columns: Columns,
        features: np.ndarray,
        item_columns: np.ndarray,
        priors: Priors,
        tolerance: float,
    ) -> None:
        """The fit ends when no listener's coefficient, and no SD between listeners, moves by `tolerance`."""
        self._priors = priors
        sites = self._sites = outcomes.sites(counts)
        contrasts = outcomes.contrasts[:, columns.channel]
        self._model = LinearModel(sites.rows, columns.matrix, contrasts, features, item_columns)
        sites.update(sites.first_guess(), damping=1)
        before = None
        for _ in range(_MAX_SWEEPS):
            self.posterior = self._solve(sites, priors.variances)
            sites.update(self.posterior.at_sites, _DAMPING, refit_likelihood=True)
            priors.update(self.posterior)
            now = np.append(self.posterior.listener_mean, np.sqrt(priors.variances.listener))
            if before is not None and np.abs(now - before).max() < tolerance:
                break
            before = now

    def under(self, variances: PriorVariances, sweeps: int) -> Posterior:
        """The posterior had the variances been these, which must be near the fitted ones. The fit stays as it is."""
        sites = copy(self._sites)
        for _ in range(sweeps):
            sites.update(self._solve(sites, variances).at_sites, _DAMPING)
        return self._solve(sites, variances)

    def with_odd_listeners(self, usual: np.ndarray, odd: np.ndarray) -> Posterior:
        """A refit with heavy tails, so that a listener who weights a cue unlike the rest is not drawn towards them.

        This suits listeners' own results. The population's come from `posterior`, as their average includes everyone.
        A listener's deviation u has the variance `usual`, or with the chance ODD_CUE the variance `odd`. If their
        answers alone give u the site exp(shift · u − precision · u² / 2), the evidence for a variance V is

            log Z(V) = shift² / (2 · (precision + 1 / V)) − log(1 + precision · V) / 2.

        The listener gets the one variance that gives u the mixture's posterior mean: the mean of the two, each weighted
        by its posterior chance over 1 + precision · V.
        """
        variances, sites = self._priors.variances, copy(self._sites)
        spread = np.broadcast_to(usual, self.posterior.deviation_mean.shape)
        for _ in range(_SWEEPS_FOR_ODD_LISTENERS):
            posterior = self._solve(sites, variances._replace(listener=spread))
            sites.update(posterior.at_sites, _DAMPING)
            precision = np.maximum(1 / posterior.deviation_variance - 1 / spread, 0)
            shift = posterior.deviation_mean / posterior.deviation_variance
            log_odds_usual = _log_evidence(precision, shift, usual) - _log_evidence(precision, shift, odd)
            chance_odd = ODD_CUE / (ODD_CUE + (1 - ODD_CUE) * np.exp(np.minimum(log_odds_usual, 50)))
            say_usual, say_odd = (1 - chance_odd) / (1 + precision * usual), chance_odd / (1 + precision * odd)
            spread = (say_usual * usual + say_odd * odd) / (say_usual + say_odd)
        return posterior

    def _solve(self, sites: Sites, variances: PriorVariances) -> Posterior:
        return self._model.solve(sites.precision, sites.shift, variances)


def _log_evidence(precision: np.ndarray, shift: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.asarray(shift**2 / (2 * (precision + 1 / variance)) - np.log1p(precision * variance) / 2)

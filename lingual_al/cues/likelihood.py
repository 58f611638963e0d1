"""How an answer of 1 or 0 depends on log-odds that are themselves uncertain.

Every method takes the mean m and the variance v of a normal belief about the log-odds η, each a number or a flat array.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

Numbers = np.ndarray | float

USUAL_LAPSE = 0.007  # the mean of the lapse rate's exponential prior

# The logistic curve as a mixture of three normal ones: σ(η) ≈ Σ share · Φ(slope · η) (Monahan and Stefanski, 1992).
# Each can be averaged over a normal belief exactly. A test checks the result against numerical integration.
_SHARES = np.array([0.2522015781, 0.5852250592, 0.1625733627])
_VARIANCES = np.array([[0.9079308374], [0.5777872761], [0.3640377295]]) ** -2
_DENSITY_SHARES = _SHARES / np.sqrt(2 * np.pi)

_LEAST_PROBABILITY = 1e-9  # no answer is impossible
_LAPSE_GRID = np.array([0, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.045, 0.065, 0.09, 0.13, 0.2])
_LAPSE_GRID_STEPS = np.gradient(_LAPSE_GRID)


class Evidence(NamedTuple):
    """What an answer says of the log-odds. With Z(m) its probability under the belief N(m, v):

        pull = d log Z / dm          the belief's mean moves to m + pull · v
        information = −d² log Z / dm²    its variance falls to v − information · v²

    These are the exact mean and variance after the answer (Minka, 2001).
    """

    probability: np.ndarray
    pull: np.ndarray
    information: np.ndarray


class ResponseCurve(NamedTuple):
    """The expected response, and its first and second derivatives by m."""

    height: np.ndarray
    slope: np.ndarray
    bend: np.ndarray


def attentive_curve(mean: Numbers, variance: Numbers) -> ResponseCurve:
    """That of a listener who never lapses."""
    scales = 1 / np.sqrt(variance + _VARIANCES)
    standard_scores = mean * scales
    densities = np.exp(-0.5 * standard_scores * standard_scores) * scales
    return ResponseCurve(
        height=_SHARES @ ndtr(standard_scores),
        slope=_DENSITY_SHARES @ densities,
        bend=-(_DENSITY_SHARES @ (densities * standard_scores * scales)),
    )


@dataclass(frozen=True)
class TwoChoices:
    """Responses are 1 (the first label) or 0. A share `lapse` of them are blind guesses:

    P(response = 1 | η) = lapse / 2 + (1 − lapse) · σ(η),  where σ(η) = 1 / (1 + exp(−η)).
    """

    lapse: Numbers = 0.0
    learns_lapse: bool = False

    def expected(self, mean: Numbers, variance: Numbers) -> np.ndarray:
        """lapse / 2 + (1 − lapse) · Σ share · Φ(m / √(v + slope⁻²))."""
        return self._with_lapses(_SHARES @ ndtr(mean / np.sqrt(variance + _VARIANCES)))

    def curve(self, mean: Numbers, variance: Numbers) -> ResponseCurve:
        return self._curve_with_lapses(attentive_curve(mean, variance))

    def evidence(self, response: Numbers, mean: Numbers, variance: Numbers) -> Evidence:
        # The curve is symmetric, so the probability of a 0 at m is that of a 1 at −m.
        sign = 2.0 * response - 1
        return self.evidence_from(sign, attentive_curve(sign * mean, variance))

    def evidence_from(self, sign: Numbers, attentive: ResponseCurve) -> Evidence:
        """The same, from the `attentive_curve` at sign · m. The sign is 1 for a response of 1, and else −1."""
        curve = self._curve_with_lapses(attentive)
        probability = curve.height + _LEAST_PROBABILITY
        pull = curve.slope / probability
        return Evidence(probability, sign * pull, pull**2 - curve.bend / probability)

    def information(self, curve: ResponseCurve) -> np.ndarray:
        """Fisher's information about m: P′² / (P · (1 − P))."""
        return np.asarray(curve.slope**2 / (curve.height * (1 - curve.height) + _LEAST_PROBABILITY))

    def refitted(self, if_attentive: np.ndarray, count: np.ndarray) -> "TwoChoices":
        """The lapse rate becomes its posterior mean, computed on a grid.

        Each answer was given `count` times, and has the probability `if_attentive` without lapses.
        """
        if not self.learns_lapse:
            return self
        by_lapse = np.multiply.outer(_LAPSE_GRID, 0.5 - if_attentive)
        by_lapse += if_attentive + _LEAST_PROBABILITY
        log_posterior = np.log(by_lapse, out=by_lapse) @ count - _LAPSE_GRID / USUAL_LAPSE
        posterior = np.exp(log_posterior - log_posterior.max()) * _LAPSE_GRID_STEPS
        return TwoChoices(float(posterior @ _LAPSE_GRID / posterior.sum()), learns_lapse=True)

    def _curve_with_lapses(self, attentive: ResponseCurve) -> ResponseCurve:
        share = 1 - self.lapse
        return ResponseCurve(self._with_lapses(attentive.height), share * attentive.slope, share * attentive.bend)

    def _with_lapses(self, probability: np.ndarray) -> np.ndarray:
        return probability + self.lapse * (0.5 - probability)


def two_choices(*, lapses: bool) -> TwoChoices:
    """The likelihood that a study's fit starts from."""
    return TwoChoices(USUAL_LAPSE, learns_lapse=True) if lapses else TwoChoices()

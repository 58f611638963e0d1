"""The published method: least squares over all cue combinations, asking what is unseen and then what is nearest 0.5."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import betaincinv

from lingual_al.cues.basis import Term
from lingual_al.cues.design import Design
from lingual_al.cues.results import Estimate, Labels, Weight, direction, proportions, term_name

MARGINAL_GAIN = 0.05
WINDOW = 5  # trials
_MAX_TERMS = 4096


class PaperModel:
    """Equation 1, with a 0/1 dummy for each level after a factor's first, and every product of dummies.

    The model is saturated, so it fits each answered condition's proportion exactly. Of all the weights that do so it
    takes the smallest, which needs only the number of dummies that two conditions share, not the dummies themselves.
    """

    def __init__(self, design: Design) -> None:
        self._design = design
        self._heard, self._yes = np.zeros(len(design), dtype=int), np.zeros(len(design), dtype=int)
        self._seen: list[int] = []
        self._shared = np.zeros((0, len(design)))  # by seen condition and condition
        self._probability: np.ndarray | None = None

    def update(self, condition: int, item: int, response: bool) -> None:
        if not self._heard[condition]:
            codes = self._design.codes
            self._seen.append(condition)
            self._shared = np.vstack([self._shared, 2.0 ** ((codes == codes[condition]) & (codes > 0)).sum(axis=1)])
        self._heard[condition] += 1
        self._yes[condition] += response
        self._probability = None

    def usefulness(self) -> np.ndarray:
        return np.where(self._heard == 0, 1, -np.abs(self.probability() - 0.5))

    def probability(self) -> np.ndarray:
        if self._probability is None:
            self._probability = proportions(self._yes, self._heard)
            if (unseen := self._heard == 0).any():
                self._probability[unseen] = np.clip(self._multipliers() @ self._shared[:, unseen], 0, 1).round(9)
        return self._probability.copy()

    def expected_rmse(self) -> float:
        return math.nan  # least squares through every point leaves nothing to judge its error by

    def estimate(self) -> Estimate:
        """The paper gives no intervals. These are exact binomial ones, from each condition's own answers."""
        yes, no = self._yes, self._heard - self._yes
        lower = np.where(yes > 0, betaincinv(np.maximum(yes, 1), no + 1, 0.025), 0)
        upper = np.where(no > 0, betaincinv(yes + 1, np.maximum(no, 1), 0.975), 1)
        return Estimate(self.probability(), lower, upper)

    def weights(self, labels: Labels) -> list[Weight]:
        design, multipliers = self._design, self._multipliers()
        seen = design.codes[self._seen]
        result = []
        for number, term in enumerate(_terms(design)):
            value = round(float(multipliers @ (seen[:, term.factors] == term.levels).all(axis=1)), 9) + 0.0
            if not term.factors:
                name, words = "baseline", f"the probability of {labels[0]} with every factor at its first level"
            else:
                name = term_name(design, term, trends=False)
                words = direction(design, term, labels[value < 0]) if value else "no effect"
            result.append(Weight(f"w{number} {name}", value, math.nan, math.nan, words, len(term.factors), True))
        return result

    def _multipliers(self) -> np.ndarray:
        return np.linalg.solve(self._shared[:, self._seen], self._yes[self._seen] / self._heard[self._seen])


def _terms(design: Design) -> list[Term]:
    """The cue combinations that occur in the design, in equation 1's order, as far as whole orders fit the limit."""
    terms = [Term((), ())]
    for order in range(1, len(design.factors) + 1):
        sets = list(combinations(range(len(design.factors)), order))
        if (len(design.factors), order) == (4, 3):
            sets[1], sets[2] = sets[2], sets[1]  # the paper has F1·F3·F4 before F1·F2·F4
        tier = []
        for factors in sets:
            codes = design.codes[:, factors]
            present = set(map(tuple, codes[codes.all(axis=1)].tolist()))
            tier += [Term(factors, levels) for levels in sorted(present)]
            if len(terms) + len(tier) > _MAX_TERMS:
                return terms
        terms += tier
    return terms


def rmse_gain(errors: Sequence[float]) -> float:
    """The speed measure: how far the last RMSE lies below the mean of the five before, as a share of that mean."""
    before = float(np.mean(errors[-WINDOW - 1 : -1])) if len(errors) > WINDOW else math.nan
    return (before - errors[-1]) / before if before > 0 else math.nan


def stopping_gain(probabilities: Sequence[np.ndarray]) -> float:
    """The stopping measure: how far the last probabilities lie from their means over the five trials before.

    The absolute differences are summed over conditions, as a share of the sum of those means.
    """
    if len(probabilities) <= WINDOW:
        return math.nan
    before = np.mean(probabilities[-WINDOW - 1 : -1], axis=0)
    return float(np.abs(probabilities[-1] - before).sum() / before.sum()) if before.any() else math.nan

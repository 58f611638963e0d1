"""The published method of Einfeldt, Sevastjanova, Zahner-Ritter, Kazak and Braun.

It fits least squares over all cue combinations, and asks for what is unseen and then for what is nearest 0.5.
"""

import math
from collections import deque
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import betaincinv

from lingual_al.cues.design import Design
from lingual_al.cues.naming import direction, term_name
from lingual_al.cues.results import Estimate, Weight, proportions
from lingual_al.cues.scale import Labels, Scale
from lingual_al.cues.terms import Term

MARGINAL_GAIN = 0.05
WINDOW = 5  # trials
_MAX_TERMS = 4096


class PaperModel:
    """Their equation 1, p = X w. X has a 0/1 dummy for each level after a factor's first, and every product of dummies.

    The model is saturated, so it fits each answered condition's proportion y exactly. Of all the weights that do so it
    takes the smallest, w = Xᵀ a with the multipliers a = (X Xᵀ)⁻¹ y over the answered conditions. X is never built:
    two conditions that share k dummies share 2ᵏ products of them, and that is their entry in X Xᵀ.

    The first axis of an array is the session of a `Cohort`.
    """

    def __init__(self, design: Design, sessions: int, conditions: np.ndarray) -> None:
        self._design, self._conditions = design, conditions
        self._heard = np.zeros((sessions, len(design)), dtype=int)
        self._yes = np.zeros_like(self._heard)
        self._shared: dict[int, np.ndarray] = {}  # the rows of X Xᵀ for the conditions seen so far
        self._probability = np.zeros(self._heard.shape)
        self._recent: deque[np.ndarray] = deque(maxlen=WINDOW + 1)

    def update(self, conditions: np.ndarray, items: np.ndarray, responses: np.ndarray) -> None:
        codes, sessions = self._design.codes, np.arange(len(conditions))
        for condition in set(conditions.tolist()) - self._shared.keys():
            self._shared[condition] = 2.0 ** ((codes == codes[condition]) & (codes > 0)).sum(axis=1)
        self._heard[sessions, conditions] += 1
        self._yes[sessions, conditions] += responses

        self._probability = proportions(self._yes, self._heard)
        unseen = self._heard == 0
        for session in np.flatnonzero(unseen.any(axis=1)).tolist():
            multipliers, shared = self._multipliers(session)
            predicted = multipliers @ shared[:, unseen[session]]
            self._probability[session, unseen[session]] = predicted.clip(0, 1).round(9)
        self._recent.append(self._probability[:, self._conditions])

    def usefulness(self) -> np.ndarray:
        return np.where(self._heard == 0, 1, -np.abs(self._probability - 0.5))

    def probability(self) -> np.ndarray:
        return self._probability.copy()

    def is_stable(self) -> np.ndarray:
        """Whether the paper's stopping rule is met."""
        if len(self._recent) <= WINDOW:
            return np.zeros(len(self._heard), dtype=bool)
        return np.asarray(_relative_changes(np.array(self._recent)) < MARGINAL_GAIN)

    def expected_rmse(self) -> np.ndarray:
        """NaN, as least squares through every point leaves nothing to judge its error by."""
        return np.full(len(self._heard), np.nan)

    def estimate(self) -> Estimate:
        """The only session's. The paper gives no intervals; these are Clopper and Pearson's, condition by condition."""
        yes, no = self._yes[0], self._heard[0] - self._yes[0]
        lower = np.where(yes > 0, betaincinv(np.maximum(yes, 1), no + 1, 0.025), 0)
        upper = np.where(no > 0, betaincinv(yes + 1, np.maximum(no, 1), 0.975), 1)
        return Estimate(self.probability()[0], lower, upper)

    def weights(self, scale: Scale, label: str) -> list[Weight]:
        """The only session's."""
        (multipliers, _), seen = self._multipliers(0), self._design.codes[self._heard[0] > 0]
        weights = []
        for number, term in enumerate(_terms(self._design)):
            column = (seen[:, term.factors] == term.levels).all(axis=1)
            value = round(float(multipliers @ column), 9) + 0.0  # adding 0 turns -0 into 0
            name, words = self._described(term, value, scale.labels)
            weights.append(Weight(f"w{number} {name}", value, math.nan, math.nan, words, len(term.factors), True))
        return weights

    def _described(self, term: Term, value: float, labels: Labels) -> tuple[str, str]:
        if not term.factors:
            return "baseline", f"the probability of “{labels[0]}” with every factor at its first level"
        name = term_name(self._design, term, trends=False)
        if value == 0:
            return name, "no effect"
        return name, direction(self._design, term, labels[0] if value > 0 else labels[1])

    def _multipliers(self, session: int) -> tuple[np.ndarray, np.ndarray]:
        """Those of the conditions that a session has seen, and their rows of X Xᵀ."""
        seen = np.flatnonzero(self._heard[session])
        shared = np.array([self._shared[condition] for condition in seen.tolist()]).reshape(-1, len(self._design))
        return np.linalg.solve(shared[:, seen], self._yes[session, seen] / self._heard[session, seen]), shared


def _terms(design: Design) -> list[Term]:
    """The cue combinations that occur in the design, in equation 1's order, as far as whole orders fit the limit."""
    terms = [Term((), ())]
    for order in range(1, len(design.factors) + 1):
        factor_sets = list(combinations(range(len(design.factors)), order))
        if len(design.factors) == 4 and order == 3:
            factor_sets[1], factor_sets[2] = factor_sets[2], factor_sets[1]  # the paper has F1·F3·F4 before F1·F2·F4
        of_this_order = []
        for factors in factor_sets:
            codes = design.codes[:, factors]
            present = set(map(tuple, codes[codes.all(axis=1)].tolist()))
            of_this_order += [Term(factors, levels) for levels in sorted(present)]
            if len(terms) + len(of_this_order) > _MAX_TERMS:
                return terms
        terms += of_this_order
    return terms


def rmse_gain(errors: Sequence[float]) -> float:
    """The speed measure: (m − the last RMSE) / m, where m is the mean of the five RMSEs before."""
    if len(errors) <= WINDOW:
        return math.nan
    before = float(np.mean(errors[-WINDOW - 1 : -1]))
    return (before - errors[-1]) / before if before > 0 else math.nan


def stopping_gain(probabilities: Sequence[np.ndarray]) -> float:
    """The stopping measure: Σ |the last probability − m| / Σ m over conditions, m being its mean in the five before."""
    if len(probabilities) <= WINDOW:
        return math.nan
    return float(_relative_changes(np.reshape(probabilities[-WINDOW - 1 :], (WINDOW + 1, -1))))


def _relative_changes(recent: np.ndarray) -> np.ndarray:
    """The stopping measure, with the trials along the first axis and the conditions along the last."""
    before = recent[:-1].mean(axis=0)
    return proportions(np.abs(recent[-1] - before).sum(axis=-1), before.sum(axis=-1))

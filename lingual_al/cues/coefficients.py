"""A belief about the regression's coefficients, and the quantities that papers derive from them."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import stdtrit

from lingual_al.cues.design import Design
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import Z95, Boundary, Interval, Intervals

_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class Coefficients:
    """A normal belief about the intercept and the weights, whose covariance is taken as known."""

    mean: np.ndarray
    covariance: np.ndarray

    def intervals(self) -> Intervals:
        margin = self.reach(np.eye(len(self.mean))) * np.sqrt(self.covariance.diagonal())
        return Intervals(self.mean, self.mean - margin, self.mean + margin)

    def reach(self, contrasts: np.ndarray) -> np.ndarray:
        """For each row's weighted sum of the coefficients, how many standard errors a 95% interval spans each way."""
        return np.full(len(contrasts), Z95)

    def transformed(self, matrix: np.ndarray) -> "Coefficients":
        """The belief about the matrix times these coefficients."""
        return Coefficients(matrix @ self.mean, matrix @ self.covariance @ matrix.T)


@dataclass(frozen=True, eq=False)
class PooledCoefficients(Coefficients):
    """Those of several listeners together, whose covariance rests on estimated SDs between listeners and items.

    Their intervals come from Student's t. Satterthwaite's (1946) approximation gives the degrees of freedom for a
    variance V that is a sum of estimated parts: V² / Σ (part² / the part's own freedom). The part that is due to a
    variance σ² between items is σ² · dV/dσ² = Σ Cov(the sum, an item's effect)² / σ². The rest is the listeners'.
    """

    with_items: np.ndarray  # Cov(coefficient, item's effect) / σ, shaped (columns, items, item columns)
    item_freedom: np.ndarray  # by item column
    listener_freedom: float

    def reach(self, contrasts: np.ndarray) -> np.ndarray:
        variance = np.vecdot(contrasts @ self.covariance, contrasts)
        item_shares = (np.tensordot(contrasts, self.with_items, 1) ** 2).sum(axis=1) / (variance[:, None] + 1e-300)
        listener_share = 1 - item_shares.sum(axis=1)
        freedom = 1 / (listener_share**2 / self.listener_freedom + item_shares**2 @ (1 / self.item_freedom))
        return np.asarray(stdtrit(freedom, 0.975))

    def transformed(self, matrix: np.ndarray) -> "PooledCoefficients":
        plain = super().transformed(matrix)
        with_items = np.tensordot(matrix, self.with_items, 1)
        return replace(self, mean=plain.mean, covariance=plain.covariance, with_items=with_items)


def relative_weights(intervals: Intervals, covariance: np.ndarray, columns: np.ndarray) -> dict[int, Interval]:
    """By column, |weight| / Σ |weight| over these columns. The bounds are quantiles of draws from the belief."""
    estimate, lower, upper = (values[columns] for values in intervals)
    if not np.abs(estimate).sum():
        return {}
    covariance = covariance[np.ix_(columns, columns)]
    sd = np.sqrt(covariance.diagonal())
    correlation_root = np.linalg.cholesky(covariance / np.outer(sd, sd) + 1e-9 * np.eye(len(sd)))
    sizes = np.abs(estimate + _standard_draws(len(sd)) @ correlation_root.T * (upper - lower) / (2 * Z95))
    low, high = np.quantile(sizes / sizes.sum(axis=1, keepdims=True), [0.025, 0.975], axis=0)

    # No draw is exactly 0, but a weight that may be 0 may have no share, and may leave the whole to another.
    may_be_zero = (lower < 0) & (upper > 0)
    others_may_be_zero = may_be_zero.sum() - may_be_zero == len(sd) - 1
    share = np.abs(estimate) / np.abs(estimate).sum()
    low = np.where(may_be_zero & (len(sd) > 1), 0, np.minimum(low, share))
    high = np.where(others_may_be_zero, 1, np.maximum(high, share))
    shares = Intervals(share, low, high)
    return {int(column): shares.at(place) for place, column in enumerate(columns)}


@cache
def _standard_draws(dimensions: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((_DRAWS, dimensions))


class Continua:
    """The category boundaries of a design's numeric cues that have three values or more.

    With the other cues held, the log-odds along a continuum are a + b · code, so the boundary lies at code = −a / b.
    Both a and b are weighted sums of the coefficients.
    """

    def __init__(self, design: Design) -> None:
        self._design, self._regression = design, design.regression
        self._values = {}  # by the factor's position
        for position, factor in enumerate(design.factors):
            values = design.values(factor)
            if values is not None and len(values) > 2:
                self._values[position] = values
        self._main_columns = {
            term.factors[0]: column for column, term in enumerate(self._regression.terms) if len(term.factors) == 1
        }

    def boundaries(self, coefficients: Coefficients, separable: np.ndarray) -> list[Boundary]:
        """Each boundary with the other cues at their centres. `separable` is by term."""
        found = []
        for cue, values in self._values.items():
            if separable[self._main_columns[cue]]:
                codes = _fieller(coefficients, *self._line(cue, {}))
                estimate, *ends = (values[0] + values[-1]) / 2 + np.array(codes) * (values[-1] - values[0])
                found.append(Boundary(self._design.factors[cue], Interval(float(estimate), *np.sort(ends).tolist())))
        return found

    def shifts(self, coefficients: Coefficients, separable: np.ndarray) -> list[Boundary]:
        """How far each boundary moves with each other main term, with an interval by the delta method."""
        found = []
        for cue in self._values:
            for term, is_separable in zip(self._regression.terms, separable, strict=True):
                if len(term.factors) > 1 or term.factors == (cue,):
                    continue
                if is_separable and separable[self._main_columns[cue]]:
                    at_first = self._line(cue, {term.factors[0]: 0})
                    at_last = self._line(cue, {term.factors[0]: term.levels[0]})
                    interval = self._distance(coefficients, cue, at_last, at_first)
                    found.append(Boundary(self._design.factors[cue], interval, term_name(self._design, term)))
        return found

    def moves(
        self, coefficients: Coefficients, after: np.ndarray, before: np.ndarray, separable: np.ndarray
    ) -> list[Boundary]:
        """How far each boundary moves between two occasions, each given as the matrix that leads to its weights."""
        found = []
        for cue in self._values:
            if separable[self._main_columns[cue]]:
                line = self._line(cue, {})
                interval = self._distance(coefficients, cue, line @ after, line @ before)
                found.append(Boundary(self._design.factors[cue], interval))
        return found

    def _distance(self, coefficients: Coefficients, cue: int, line: np.ndarray, from_line: np.ndarray) -> Interval:
        span = float(self._values[cue][-1] - self._values[cue][0])
        estimate, margin = _difference_of_ratios(coefficients, line, from_line)
        shift, margin = float(estimate * span), margin * abs(span)
        return Interval(shift, shift - margin, shift + margin)

    def _line(self, cue: int, held: dict[int, int]) -> np.ndarray:
        """The weights of the coefficients in a, and in b."""
        first = self._regression.row(held | {cue: 0})
        last = self._regression.row(held | {cue: len(self._values[cue]) - 1})
        return np.array([(first + last) / 2, last - first])


def _fieller(coefficients: Coefficients, height: np.ndarray, slope: np.ndarray) -> Interval:
    """−a / b, with Fieller's (1954) interval: every x at which a + b · x does not differ from 0.

    The ends solve (a + b x)² = t² · Var(a + b x). If b may be 0, there are none.
    """
    rows = np.array([height, slope])
    a, b = rows @ coefficients.mean
    if b == 0:
        return Interval(math.nan, math.nan, math.nan)
    (variance_a, covariance), (_, variance_b) = rows @ coefficients.covariance @ rows.T
    ratio = -a / b
    t_squared = coefficients.reach(np.array([height + ratio * slope]))[0] ** 2
    quadratic = b * b - t_squared * variance_b
    if quadratic <= 0:
        return Interval(ratio, math.nan, math.nan)
    linear, constant = a * b - t_squared * covariance, a * a - t_squared * variance_a
    root = math.sqrt(max(linear**2 - quadratic * constant, 0))
    return Interval(ratio, (-linear - root) / quadratic, (-linear + root) / quadratic)


def _difference_of_ratios(coefficients: Coefficients, first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """One line's −a / b minus another's, and half its interval, which is NaN if either line has no clear boundary."""
    boundaries = [_fieller(coefficients, *line) for line in (first, second)]
    difference = boundaries[0].estimate - boundaries[1].estimate
    if any(math.isnan(boundary.lower) for boundary in boundaries):
        return difference, math.nan
    gradients = [
        -(height + boundary.estimate * slope) / (slope @ coefficients.mean)
        for (height, slope), boundary in zip((first, second), boundaries, strict=True)
    ]
    gradient = gradients[0] - gradients[1]
    error = math.sqrt(gradient @ coefficients.covariance @ gradient)
    return difference, float(coefficients.reach(gradient[None])[0] * error)

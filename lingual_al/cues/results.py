"""What a learner or a joint fit reports, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.scale import LABELS, TWO_CHOICES, Labels, Scale
from lingual_al.cues.stored import Level

Z95 = 1.959964
INTERCEPT = "(intercept)"

Occasion = tuple[Level, ...]  # a level of each of the design's `occasions`, such as ("post-test", "2")


@dataclass(frozen=True, eq=False)
class Estimate:
    """The probability of the first response by condition, with its 95% interval.

    On a rating scale or a slider, it is the mean answer's position from 0 to 1, which `Scale.value_at` turns into a
    rating. With categories, each array is shaped (conditions, labels).
    """

    probability: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def around(cls, probability: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> "Estimate":
        """Near 0 or 1 a mean can lie outside its own central interval, which is then stretched to hold it."""
        return cls(probability, np.minimum(lower, probability), np.maximum(upper, probability))

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> "Estimate":
        """With the same change made to each array."""
        return Estimate(change(self.probability), change(self.lower), change(self.upper))

    def predicted(self, labels: Labels = LABELS) -> list[str]:
        """Each condition's likeliest label, or "Other" at a tie. On a scale, it is the label of the nearer end."""
        by_label = self.probability
        if by_label.ndim == 1:
            by_label = np.column_stack([by_label, 1 - by_label])
        second, first = np.sort(by_label, axis=1)[:, -2:].T
        tied = first - second < 2e-8
        return ["Other" if tie else labels[best] for best, tie in zip(by_label.argmax(axis=1), tied, strict=True)]


class Interval(NamedTuple):
    """An estimate with its 95% interval. The bounds are NaN where the answers do not limit it."""

    estimate: float
    lower: float
    upper: float


class Intervals(NamedTuple):
    """Estimates with their 95% intervals: the intercept's, then one for each of the regression's terms."""

    estimate: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    def at(self, index: int) -> Interval:
        return Interval(float(self.estimate[index]), float(self.lower[index]), float(self.upper[index]))


@dataclass(frozen=True)
class Weight:
    """A cue weight in log-odds with its 95% interval. The paper's method gives probability units and NaN bounds."""

    term: str
    estimate: float
    lower: float
    upper: float
    direction: str
    order: int  # 1 for a main effect, 2 for an interaction of two factors
    separable: bool
    per_unit: Interval | None = None  # the slope, for a numeric cue's main weight or a numeric covariate's term
    relative: Interval | None = None  # a main weight's share of the sum of their sizes
    label: str = ""  # with categories, the one whose log-odds against the reference it changes

    @property
    def detected(self) -> bool:
        return self.separable and (self.lower > 0 or self.upper < 0)


@dataclass(frozen=True)
class Boundary:
    """Where along a continuum both answers are equally likely, in the cue's own units.

    With `moved_by`, it is how far the boundary moves as that term goes from its first level to its last.
    """

    cue: str
    interval: Interval
    moved_by: str = ""
    label: str = ""  # with categories, the one that is as likely there as the reference


@dataclass(frozen=True)
class Variation:
    """How much listeners or items differ in a term, or in their bias, whose term is `INTERCEPT`."""

    term: str
    sd: Interval  # log-odds
    reliability: Interval  # the share of the variance of their own estimates that is true difference
    label: str = ""  # with categories, as in a `Weight`


@dataclass(frozen=True, eq=False)
class WeightSummary:
    """The part of a `Summary` that comes from the weight model. With categories, only `by_label` has intercepts."""

    weights: list[Weight]
    intercept: Interval | None
    boundaries: list[Boundary]
    shifts: list[Boundary]
    occasions: dict[Occasion, "WeightSummary"] = field(default_factory=dict)
    changes: dict[tuple[Occasion, Occasion], "WeightSummary"] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Summary:
    """One listener, a group, everyone, or one group minus another.

    `weights` are in the order of the design's terms. Everyone's are followed by those of any covariates.

    With categories, the lists hold one label's entries after another's, and the arrays of proportions are shaped
    (conditions, labels). `by_label` then has a plain summary of each label: its own probability, and its weights
    against the reference. The reference itself has no weights.

    If the design has occasions, such as blocks, `weights` are averaged over them, and `occasions` has those of each.
    `changes` has each later occasion minus each earlier one; a boundary's entry there is how far it moved.
    """

    weights: list[Weight]
    estimate: Estimate
    answers: np.ndarray  # how many, by condition
    observed: np.ndarray  # as `estimate`, but from the answers alone; NaN where there are none
    standardised: np.ndarray  # the same, had each listener heard each condition equally often
    intercept: Interval | None = None  # the log-odds with every cue at its centre; None for the paper's method
    boundaries: list[Boundary] = field(default_factory=list)
    shifts: list[Boundary] = field(default_factory=list)  # of the boundaries, by each other cue
    occasions: dict[Occasion, WeightSummary] = field(default_factory=dict)
    changes: dict[tuple[Occasion, Occasion], WeightSummary] = field(default_factory=dict)
    by_label: dict[str, "Summary"] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class ModelStructure:
    """Which effects a fitted model has. The last axis of each array is the regression's columns."""

    groups: list[str]
    group_shares: np.ndarray
    covariates: list[CovariateTerm]
    fixed: np.ndarray  # (features, columns); the features are 1, each group after the first, and each covariate term
    by_listener: np.ndarray
    by_item: np.ndarray


@dataclass(frozen=True, eq=False)
class CovariateTrend:
    """The fitted weights along one covariate, with the groups and any other covariates at their averages."""

    levels: list[Level]  # evenly spaced values from its lowest to its highest, or the levels of one that is no number
    intervals: list[Intervals]  # at each of them

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.levels[0], float)


@dataclass(frozen=True, eq=False)
class StudyFit:
    """With categories, `items` and `trends` are only in `by_label`, which has a plain fit for each label."""

    population: Summary
    groups: dict[str, Summary]
    differences: dict[tuple[str, str], Summary]  # the first group minus the second
    listeners: dict[str, Summary]
    lapse_rate: float  # the share of answers that are blind guesses
    item_sd: float  # of items' biases, in log-odds; with categories, the largest label's
    structure: ModelStructure
    between_listeners: list[Variation]
    between_items: list[Variation]
    items: dict[str, dict[str, Interval]]  # each item's own intercept and weights, by term
    trends: dict[str, CovariateTrend]  # by covariate
    scale: Scale = TWO_CHOICES
    thresholds: list[Interval] = field(default_factory=list)  # between a scale's points, as `ordinal::clmm` gives them
    by_label: dict[str, "StudyFit"] = field(default_factory=dict)


def proportions(scored: np.ndarray, heard: np.ndarray) -> np.ndarray:
    return np.divide(scored, heard, out=np.full(scored.shape, np.nan), where=heard > 0)

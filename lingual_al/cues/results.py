"""What a learner or a joint fit reports, as plain data, and each weight in words."""

from dataclasses import dataclass

import numpy as np

from lingual_al.cues.basis import Term
from lingual_al.cues.design import Design, level_value

Labels = tuple[str, str]  # the modelled response, then the other
LABELS: Labels = ("RQ", "ISQ")
Z95 = 1.959964
NOT_SEPARABLE = "the conditions heard cannot tell this term apart from others"


@dataclass(frozen=True, eq=False)
class Estimate:
    """The probability of the first response by condition, with its 95% interval."""

    probability: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def around(cls, probability: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> "Estimate":
        """Near 0 or 1 a mean can lie outside its own central interval, which is then stretched to hold it."""
        return cls(probability, np.minimum(lower, probability), np.maximum(upper, probability))

    def predicted(self, labels: Labels = LABELS) -> list[str]:
        """Each condition's likelier label, or "Other" at exactly 0.5."""
        return ["Other" if abs(p - 0.5) < 1e-8 else labels[0] if p > 0.5 else labels[1] for p in self.probability]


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

    @property
    def detected(self) -> bool:
        return self.separable and (self.lower > 0 or self.upper < 0)


@dataclass(frozen=True, eq=False)
class Summary:
    """One listener, a group, everyone, or one group minus another."""

    weights: list[Weight]
    estimate: Estimate
    answers: np.ndarray  # how many, by condition
    observed: np.ndarray  # the proportion of first responses, NaN where there are no answers


@dataclass(frozen=True, eq=False)
class StudyFit:
    population: Summary
    groups: dict[str, Summary]
    differences: dict[tuple[str, str], Summary]  # the first group minus the second
    listeners: dict[str, Summary]
    lapse_rate: float  # the share of answers that are blind guesses
    item_sd: float  # log-odds


def proportions(yes: np.ndarray, heard: np.ndarray) -> np.ndarray:
    return np.divide(yes, heard, out=np.full(heard.shape, np.nan), where=heard > 0)


def term_name(design: Design, term: Term, *, trends: bool = True) -> str:
    """Such as `accent:vowel[i]`. With `trends`, an ordered factor has one term and so needs no level."""
    names = []
    for position, level in zip(term.factors, term.levels, strict=True):
        factor = design.factors[position]
        alone = (trends and design.ordered[factor]) or len(design.levels[factor]) == 2
        names.append(factor if alone else f"{factor}[{design.levels[factor][level]}]")
    return ":".join(names)


def direction(design: Design, term: Term, label: str, *, sure: bool = True) -> str:
    """A term in words, such as "late against early: more RQ"."""
    steps = []
    for position, level in zip(term.factors, term.levels, strict=True):
        factor = design.factors[position]
        order = design.levels[factor]
        # A number, a letter or a level that two factors share says nothing without its factor.
        shared = sum(order[level] in levels for levels in design.levels.values()) > 1
        bare = shared or level_value(order[level]) is not None or len(str(order[level])) < 3
        steps.append((f"{factor} {order[level]}" if bare else order[level], order[0]))
    (last, first), *others = steps
    words = f"{last} against {first}: {'' if sure else 'possibly '}more {label}"
    return words + ", and more so".join(f" with {last} than with {first}" for last, first in others)


def weights(
    design: Design, mean: np.ndarray, covariance: np.ndarray, separable: np.ndarray, labels: Labels, reach: float = Z95
) -> list[Weight]:
    """The weights of a normal belief about the design's coefficients; intervals span `reach` standard errors."""
    contrasts = design.basis.contrasts.copy()
    # A trend is averaged as logistic regression would do it, without interactions of bends. With them, it would hang
    # on conditions at floor or ceiling, or missing from the design, whose log-odds can hardly be measured.
    bent = (design.basis.order > 1) & (design.basis.bends > 0)
    contrasts[:, bent] = -np.linalg.solve(covariance[bent][:, bent], covariance[bent] @ contrasts.T).T
    estimates = (contrasts @ mean).tolist()
    margins = (reach * np.sqrt(((contrasts @ covariance) * contrasts).sum(axis=1))).tolist()
    result = []
    for term, value, margin, apart in zip(design.basis.terms, estimates, margins, separable.tolist(), strict=True):
        words = direction(design, term, labels[value < 0], sure=abs(value) > margin) if apart else NOT_SEPARABLE
        name = term_name(design, term)
        result.append(Weight(name, value, value - margin, value + margin, words, len(term.factors), apart))
    return result

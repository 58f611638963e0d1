"""Occasions, such as a pre-test and a post-test: the weights that hold on each.

An occasion is one level of each of the design's `occasions`. To the regression these are factors like any other. On
one occasion their codes are constants, so a term's weight there is its own coefficient plus, for each of its
interactions with them, that interaction's coefficient times their codes.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.results import Occasion
from lingual_al.cues.terms import Regression, Term


class HeldOccasion(NamedTuple):
    to_weights: np.ndarray  # the matrix from the regression's coefficients to those on this occasion
    separable: np.ndarray  # by term; False for every term of a factor that stays the same on it


def occasion_columns(design: Design) -> np.ndarray:
    """For each column of the regression, whether one of its factors is an occasion."""
    positions = {design.factors.index(factor) for factor in design.occasions}
    return np.array([False] + [not positions.isdisjoint(term.factors) for term in design.regression.terms])


def changes_of_cues(design: Design, among: np.ndarray) -> np.ndarray:
    """For each column, whether it is a cue's interaction with an occasion, and both their main terms are `among`."""
    terms = design.regression.terms
    is_occasion = occasion_columns(design)
    main_columns = {term: column for column, term in enumerate(terms, start=1) if len(term.factors) == 1}
    result = np.zeros(len(among), dtype=bool)
    for column, term in enumerate(terms, start=1):
        if len(term.factors) == 2:
            parts = [main_columns[Term((factor,), (level,))] for factor, level in _parts(term)]
            result[column] = among[parts].all() and is_occasion[parts].sum() == 1
    return result


def held_occasions(design: Design, heard: np.ndarray) -> dict[Occasion, HeldOccasion]:
    """The occasions among the conditions that were `heard`, in the order in which the design first lists them."""
    if not design.occasions:
        return {}
    conditions_of: dict[Occasion, list[int]] = {_occasion(design, condition): [] for condition in range(len(design))}
    for condition in np.flatnonzero(heard).tolist():
        conditions_of[_occasion(design, condition)].append(condition)
    return {occasion: _held(design, np.array(found)) for occasion, found in conditions_of.items() if found}


def averaging(design: Design, occasions: Iterable[Occasion]) -> np.ndarray:
    """The matrix that averages the cues' terms over these occasions alone, and leaves the other terms as they are."""
    matrices = []
    for occasion in occasions:
        levels = zip(design.occasions, occasion, strict=True)
        constant = {design.factors.index(factor): design.levels[factor].index(level) for factor, level in levels}
        matrices.append(_holding(design.regression, constant))
    return np.asarray(np.mean(matrices, axis=0) + np.diag(occasion_columns(design)))


def _occasion(design: Design, condition: int) -> Occasion:
    return tuple(design.conditions[condition][factor] for factor in design.occasions)


def _held(design: Design, conditions: np.ndarray) -> HeldOccasion:
    """A cue that has one level on this occasion, such as a new voice in a post-test, is held too."""
    regression, codes = design.regression, design.codes[conditions]
    constant = {factor: codes[0, factor] for factor in range(codes.shape[1]) if np.ptp(codes[:, factor]) == 0}
    to_weights = _holding(regression, constant)
    return HeldOccasion(to_weights, regression.separable(conditions, among=np.asarray(to_weights.any(axis=1))))


def _holding(regression: Regression, constant: Mapping[int, int]) -> np.ndarray:
    """The matrix to the coefficients where these factors have these levels, both by position."""
    terms = [Term((), ()), *regression.terms]
    column_of = {tuple(_parts(term)): column for column, term in enumerate(terms)}
    to_weights = np.zeros((len(terms), len(terms)))
    for column, term in enumerate(terms):
        varying = tuple(part for part in _parts(term) if part[0] not in constant)
        held_codes = [
            regression.coding[factor][level][constant[factor]] for factor, level in _parts(term) if factor in constant
        ]
        to_weights[column_of[varying], column] = np.prod(held_codes)
    return to_weights


def _parts(term: Term) -> list[tuple[int, int]]:
    return list(zip(term.factors, term.levels, strict=True))

"""Finding the columns that follow from the answer, such as a copy of it or whether it was correct.

Such a column predicts the answer only because it was made from it, and would take the real cues' weight.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lingual_al.workflows.exchange.responses.programs import ACCURACY_NAMES
from lingual_al.workflows.exchange.responses.rows import crossed, distinct, follows

_LEAST_EVIDENCE = 12  # rows that could have broken the rule, and did not
_MOST_VALUES = 8  # of a column that is worked out from two answers and a condition
_MOST_UNEVEN = 0.04  # the share of rows by which a planned column may miss equal counts
_ROWS_TRIED = 20_000


@dataclass(frozen=True)
class Dependence:
    """Which columns were made from the answer."""

    derived: list[str]
    undecided: list[str]  # each follows from the answer and another of them, and nothing shows which came first


def find_dependence(
    columns: Mapping[str, np.ndarray],
    context: list[np.ndarray],
    listeners: np.ndarray,
    answers: np.ndarray,
    answered: np.ndarray,
) -> Dependence:
    """Judge `columns`, given as codes. `context` holds columns that describe the stimulus but are no cues."""
    listeners, answers, answered = listeners[:_ROWS_TRIED], answers[:_ROWS_TRIED], answered[:_ROWS_TRIED]
    left = {name: codes[:_ROWS_TRIED] for name, codes in columns.items()}
    context = [codes[:_ROWS_TRIED] for codes in context]

    def is_suspect(name: str) -> bool:
        column = left[name]
        others = [codes for other, codes in left.items() if other != name]
        if _mirrors(column[answered], answers[answered], listeners[answered]):
            # A cue that every listener follows without fail mirrors the answer too, but it is crossed with the rest.
            return bool(others or context) and not _is_even(column, listeners, *(others or context))
        if distinct(column[answered]) > _MOST_VALUES:
            return False
        conditions = [*others, *context]
        if len(others) > 1:
            conditions.append(crossed(*others))
        return any(_given_answer(column[answered], answers[answered], known[answered]) for known in conditions)

    derived: list[str] = []
    while suspects := list(filter(is_suspect, left)):
        # With two levels, the accent follows from the answer and its correctness just as the reverse holds.
        made = [name for name in suspects if ACCURACY_NAMES.fullmatch(name)]
        made = made or [
            name for name in suspects if _mirrors(left[name][answered], answers[answered], listeners[answered])
        ]
        if not made:
            made = [name for name in suspects if not is_planned(left[name], listeners, context)]
            if len(suspects) > 1 and len(made) in (0, len(suspects)):
                return Dependence(derived, suspects)
        if not made:
            break
        derived += made
        for name in made:
            del left[name]
    return Dependence(derived, [])


def _mirrors(column: np.ndarray, answers: np.ndarray, listeners: np.ndarray) -> bool:
    """Whether it is the answer by another name, perhaps with each listener's own keys, or a finer form of it."""
    if _given_answer(column, answers, listeners):
        return True
    evidence = len(column) - distinct(column)
    varies = distinct(answers) > 1 and np.bincount(crossed(answers)).min() >= _LEAST_EVIDENCE / 2
    return bool(varies and evidence >= 2 * _LEAST_EVIDENCE and follows(answers, column))


def _given_answer(column: np.ndarray, answers: np.ndarray, known: np.ndarray) -> bool:
    """Whether the column follows from `known` and the answer, though not from `known` alone."""
    if not follows(column, known, answers):
        return False
    cells = crossed(known)
    first_rows = np.unique(crossed(cells, column), return_index=True)[1]
    varies = np.bincount(cells[first_rows])[cells] > 1
    # In each cell, only the rarer answers' repeats are evidence: one odd row fits any rule.
    cells = cells[varies]
    pairs = crossed(cells, answers[varies])
    counts = np.bincount(pairs)
    commonest = np.zeros(cells.max(initial=0) + 1, int)
    np.maximum.at(commonest, cells, counts[pairs])
    return bool(len(cells) - len(counts) >= _LEAST_EVIDENCE and len(cells) - commonest.sum() >= 3)


def is_planned(column: np.ndarray, listeners: np.ndarray, context: list[np.ndarray]) -> bool:
    """Whether it was fixed before anyone answered: each sound has one value, or each listener as many of each."""
    return _is_even(column, listeners) or any(follows(column, known) for known in context)


def _is_even(column: np.ndarray, *within: np.ndarray) -> bool:
    cells = crossed(*within)
    values = crossed(column)
    pairs = crossed(cells, values)
    first_rows = np.unique(pairs, return_index=True)[1]
    even_share = np.bincount(cells)[cells[first_rows]] / (values.max() + 1)
    surplus = np.maximum(np.bincount(pairs) - even_share, 0).sum()
    return bool(surplus <= _MOST_UNEVEN * len(column))

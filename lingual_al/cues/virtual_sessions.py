"""Virtual listeners take one block, all in step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lingual_al.cues.cohort import Cohort
from lingual_al.cues.link import drawn_outcome
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.planning import Experiment, PlannedBlock
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior


class Seat(NamedTuple):
    """A virtual listener, ready for a block."""

    chances_above: np.ndarray  # of each outcome, by item and condition: see `Link`
    prior: StartingPrior | None
    row: int  # of the Latin square
    rng: np.random.Generator


class VirtualSession(NamedTuple):
    """The first three are by trial."""

    conditions: np.ndarray
    items: np.ndarray  # numbers in the block's design, or -1
    outcomes: np.ndarray
    squared_errors: np.ndarray  # of the listener's own mean answers, after each of the trials that were asked for


def run_sessions(
    experiment: Experiment, block: PlannedBlock, cell: int, scale: Scale, seats: Sequence[Seat], points: Sequence[int]
) -> list[VirtualSession]:
    """Those who finish early go on with the others, but nothing more of theirs is kept."""
    method, heard = LearnerMethod(experiment.method), np.array(block.cells[cell])
    most_trials = block.most_trials(method, cell)
    cohort = Cohort(block.design, method, scale, heard, [seat.prior for seat in seats], [seat.row for seat in seats])
    needs_estimates = method != LearnerMethod.BALANCED or bool(points)
    chances, sessions = np.array([seat.chances_above for seat in seats]), np.arange(len(seats))
    draws = np.stack([seat.rng.random((most_trials, 3)) for seat in seats], axis=-1)
    truth = _mean_answers(chances.mean(axis=1), scale)[:, heard]

    def squared_errors() -> np.ndarray:
        errors = cohort.model.probability()[:, heard] - truth
        return np.asarray(np.mean(errors.reshape(len(seats), -1) ** 2, axis=1))

    trials = []
    going, lengths = np.ones(len(seats), dtype=bool), np.zeros(len(seats), dtype=int)
    errors = np.zeros((len(seats), len(points)))
    for trial, (for_condition, for_item, for_answer) in enumerate(draws, start=1):
        conditions = cohort.ask(for_condition.copy)
        items = cohort.ask_items(conditions, for_item.copy)
        outcomes = drawn_outcome(chances[sessions, items, conditions], for_answer)
        cohort.tell(conditions, items, outcomes if needs_estimates else None)
        trials.append((conditions, items, outcomes))
        lengths += going

        ending = going & (trial == most_trials)
        if trial >= experiment.min_trials:
            ending |= going & cohort.meets_rule(experiment.target_rmse, most_trials)
        if points and (trial in points or ending.any()):  # an error holds until a later one replaces it
            errors[going, np.searchsorted(points, trial) :] = squared_errors()[going, None]
        going &= ~ending
        if not going.any():
            break
    conditions, items, outcomes = np.transpose(trials, (1, 2, 0))
    return [
        VirtualSession(conditions[own, :length], items[own, :length], outcomes[own, :length], errors[own])
        for own, length in enumerate(lengths)
    ]


def _mean_answers(chances_above: np.ndarray, scale: Scale) -> np.ndarray:
    if scale.has_categories:
        return -np.diff(chances_above, prepend=1, append=0)
    return np.asarray(chances_above.mean(axis=-1))

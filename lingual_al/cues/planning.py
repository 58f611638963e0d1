"""What a study is likely to show, from the outcomes of many virtual studies (see `virtual_study.py`)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from lingual_al.cues.design import Design
from lingual_al.cues.methods import LearnerMethod, TargetRmse, balanced_trials
from lingual_al.cues.results import Z95

NO_EFFECT = 0.05  # log-odds; a smaller expected weight counts as none
_SIZES = 8  # study sizes at which the answers so far are analysed
_TRIAL_POINTS = 32
_TOO_RARE = 0.2  # a chance from which no number of listeners can be guessed
_ALL_ALIKE = 1e-6  # a variance of weights below which listeners do not differ


@dataclass(frozen=True, eq=False)
class PlannedBlock:
    """What a listener is tested on in one sitting. Most studies have only one."""

    design: Design  # the study's conditions, with the items that this block plays
    cells: Sequence[Sequence[int]]  # its conditions in each between-participant list
    trials: int  # the most
    repetitions: int = 0  # of each condition by the balanced method, if they are set

    def most_trials(self, method: str, cell: int) -> int:
        """A balanced session has whole passes, and at least one."""
        if method != LearnerMethod.BALANCED:
            return self.trials
        conditions = len(self.cells[cell])
        return balanced_trials(conditions, self.trials, self.repetitions) or conditions


@dataclass(frozen=True, eq=False)
class Experiment:
    """Listeners take turns through the groups and the between-participant lists, and each has all the blocks.

    `listeners` counts all groups together. A block ends early as a `Learner` with `target_rmse` and `min_trials` would
    end it. If there are several, `occasion` says whether they are a session's blocks or are visits.
    """

    design: Design
    blocks: Sequence[PlannedBlock]
    method: str
    listeners: int
    use_earlier_listeners: bool = True
    lapses: bool = True
    target_rmse: TargetRmse = None
    min_trials: int = 0
    groups: int = 1
    occasion: str = ""

    @property
    def lists(self) -> int:
        return len(self.blocks[0].cells)

    @property
    def round_size(self) -> int:
        """The listeners it takes for each group to hear each list once."""
        return self.groups * self.lists

    @property
    def trials(self) -> int:
        """The most that any block has."""
        return max(block.most_trials(self.method, cell) for block in self.blocks for cell in range(self.lists))

    @property
    def sizes(self) -> list[int]:
        """Numbers of listeners up to `listeners`, in whole rounds, and closer together where few."""
        rounds = np.linspace(math.sqrt(2), math.sqrt(self.listeners / self.round_size), _SIZES)[:-1] ** 2
        sizes = {min(max(round(count), 1) * self.round_size, self.listeners) for count in rounds}
        return sorted(sizes | {self.listeners})

    @property
    def trial_points(self) -> list[int]:
        return sorted({max(round(trial), 1) for trial in np.linspace(0, self.trials, _TRIAL_POINTS + 1)})


@dataclass(frozen=True, eq=False)
class OwnResults:
    """How well one virtual study measures its listeners."""

    squared_error: np.ndarray  # of the first and last listener's mean answers in block 1: (2, trial points)
    true_weights: np.ndarray  # (listeners, cues)
    own_weights: np.ndarray  # their estimates in the fit of the whole study; NaN where a listener's answers give none


@dataclass(frozen=True, eq=False)
class StudyOutcome:
    """One virtual study."""

    detected: np.ndarray  # (sizes, terms), with the terms of `expected_effects`
    session_lengths: np.ndarray  # (blocks, listeners)
    own: OwnResults | None


@dataclass(frozen=True)
class OwnPrecision:
    """How well a study finds each listener's own weight of one cue. Both are None for a cue between participants."""

    error: float | None  # the root mean square of estimate − truth, in log-odds
    correlation: float | None  # with the true weights, among the listeners of one study; None if they are all alike

    @classmethod
    def of(cls, outcomes: Sequence[OwnResults], cue: int) -> "OwnPrecision":
        errors: list[float] = []
        products = np.zeros((2, 2))
        for outcome in outcomes:
            pairs = np.column_stack([outcome.own_weights[:, cue], outcome.true_weights[:, cue]])
            pairs = pairs[~np.isnan(pairs[:, 0])]
            if len(pairs):
                errors.extend(pairs[:, 0] - pairs[:, 1])
                centred = pairs - pairs.mean(axis=0)
                products += centred.T @ centred
        if not errors:
            return cls(None, None)
        error = float(np.sqrt(np.mean(np.square(errors))))
        if products[1, 1] < _ALL_ALIKE * len(errors) or products[0, 0] == 0:
            return cls(error, None)
        return cls(error, float(products[0, 1] / math.sqrt(products[0, 0] * products[1, 1])))


@dataclass(frozen=True, eq=False)
class Forecast:
    """The mean of many virtual studies."""

    experiment: Experiment
    studies: int
    power: np.ndarray  # (sizes, terms)
    error: np.ndarray  # RMSE, shaped as OwnResults.squared_error
    block_trials: Sequence[int]  # the median in each block
    own_weights: Sequence[OwnPrecision] = ()  # by cue

    @classmethod
    def of(cls, experiment: Experiment, outcomes: Sequence[StudyOutcome]) -> "Forecast":
        power = np.mean([outcome.detected for outcome in outcomes], axis=0)
        measured = [outcome.own for outcome in outcomes if outcome.own]
        error = np.sqrt(np.mean([own.squared_error for own in measured], axis=0))
        lengths = np.median([outcome.session_lengths for outcome in outcomes], axis=(0, 2))
        cues = range(measured[0].true_weights.shape[1])
        own_weights = [OwnPrecision.of(measured, cue) for cue in cues]
        return cls(experiment, len(outcomes), power, error, [round(length) for length in lengths], own_weights)

    @property
    def median_trials(self) -> int:
        """Those of one listener, in all blocks together."""
        return sum(self.block_trials)

    def listeners_needed(self, term: int, chance: float) -> int | None:
        """The fewest listeners from which on the term has this chance, in all groups together and in whole rounds.

        Between two simulated sizes n, Φ⁻¹(power) is taken to be a straight line in √n, as it is for a z-test.
        """
        sizes, power, round_size = self.experiment.sizes, self.power[:, term], self.experiment.round_size
        if power[-1] < chance:
            return None
        too_small = np.flatnonzero(power < chance)
        if not len(too_small):
            return sizes[0]
        around = slice(too_small[-1], too_small[-1] + 2)
        needed = np.interp(ndtri(chance), ndtri(np.clip(power[around], 0.001, 0.999)), np.sqrt(sizes[around])) ** 2
        return min(math.ceil(needed / round_size - 1e-9) * round_size, sizes[-1])

    def listeners_to_try(self, term: int, chance: float) -> int | None:
        """A rough number past those simulated, from a z-test's rule that n grows with (1.96 + Φ⁻¹(power))²."""
        power = self.power[-1, term]
        if power < _TOO_RARE:
            return None
        growth = ((Z95 + ndtri(chance)) / (Z95 + ndtri(power))) ** 2
        step = 5 * self.experiment.groups
        return step * math.ceil(self.experiment.listeners * growth / step)

    def trials_needed(self, rmse: float) -> int | None:
        """The trials after which the last listener's own probabilities are this near the truth."""
        reached = np.flatnonzero(self.error[1] <= rmse)
        return self.experiment.trial_points[reached[0]] if len(reached) else None

"""Where fillers and catch trials come among a block's test trials."""

from dataclasses import dataclass

import numpy as np

FEWEST_CATCHES = 4  # in a session that has any, however early it stops


@dataclass(frozen=True)
class Schedule:
    """One trial for `every` test trials, at a random place in each such stretch, so that nobody can count ahead.

    The first stretches are shortened if that is needed to fit `fewest` of them into `shortest` test trials.
    """

    every: int  # 0 for none
    seed: int
    stream: int
    fixed: bool = False  # at the end of each stretch, as in plans before version 3
    fewest: int = 0
    shortest: int = 0

    def is_due(self, done: int, tests_done: int, *, at_end: bool) -> bool:
        """Whether another is owed, when `done` of them have been played. At the end, only for a whole stretch."""
        if not self.every:
            return False
        if self.fixed:
            return done < tests_done // self.every
        earliest, latest = self._tests_before(done), self._tests_before(done + 1)
        if at_end:
            return tests_done >= latest
        place = np.random.default_rng([self.seed, done, self.stream]).integers(earliest, latest, endpoint=True)
        return bool(tests_done >= place)

    def _tests_before(self, stretch: int) -> int:
        if self.fewest * self.every <= self.shortest:
            return stretch * self.every
        shortened = min(stretch, self.fewest)
        return shortened * self.shortest // self.fewest + (stretch - shortened) * self.every

"""Labelled stretches as arrays, and ways to split them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Labelled:
    """A row for each stretch. A stretch with no voiced sound has a vector of NaN."""

    vectors: np.ndarray
    nucleus: np.ndarray  # bool
    speakers: np.ndarray
    groups: np.ndarray  # stretches that share any sound share a number, and so a fold
    testable: np.ndarray  # False where the detector prompted the label

    def __len__(self) -> int:
        return len(self.nucleus)

    def __getitem__(self, rows: np.ndarray) -> "Labelled":
        return Labelled(
            self.vectors[rows], self.nucleus[rows], self.speakers[rows], self.groups[rows], self.testable[rows]
        )

    @property
    def voiced(self) -> "Labelled":
        return self[~np.isnan(self.vectors).any(axis=1)]

    @property
    def fewest(self) -> int:
        """The size of the smaller class."""
        return int(min(self.nucleus.sum(), (~self.nucleus).sum()))


def random_folds(data: Labelled, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Groups are shuffled, then dealt so that every fold gets its share of both classes."""
    _, group = np.unique(data.groups, return_inverse=True)
    nuclei, background = (np.bincount(group, data.testable & side) > 0 for side in (data.nucleus, ~data.nucleus))
    untested = np.bincount(group, data.nucleus)
    return _dealt(np.lexsort([rng.random(len(nuclei)), untested, background, nuclei]), count)[group]


def speaker_folds(data: Labelled, count: int) -> np.ndarray:
    """Each row's fold: one for each speaker, or `count` of them with speakers dealt by their number of nuclei."""
    _, speaker = np.unique(data.speakers, return_inverse=True)
    return _dealt(np.lexsort([np.bincount(speaker), np.bincount(speaker, data.nucleus)]), count)[speaker]


def sample(data: Labelled, size: int, rng: np.random.Generator, *, at_least: int) -> Labelled:
    """About `size` random rows, in the classes' own proportion but with `at_least` of each if there are so many."""
    sides = [rng.permutation(np.flatnonzero(side)) for side in (data.nucleus, ~data.nucleus)]
    nuclei = int(np.clip(round(size * data.nucleus.mean()), at_least, size - at_least))
    return data[np.sort(np.r_[sides[0][:nuclei], sides[1][: size - nuclei]])]


def _dealt(order: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(order) % count

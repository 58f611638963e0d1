"""The classifiers that a detector can use.

Each takes labelled vectors (one a row), vectors to score and a list of settings to try. It returns a row of scores
for each setting, higher for a likelier nucleus. Each scales by its own training vectors alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from lingual_al.prosody.features import FEATURES, PITCH_FEATURES

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray, Sequence[float]], np.ndarray]

_OUTLIER_SD = 2.5  # a tracking error must not count for more than a very clear rise
_LEAST_SD = 0.25  # a feature that varies less is showing only the noise of measuring it
_PAPER_LEARNERS = 30
_MOST = 300  # of each class, spread evenly over the training set
_BLOCK = 40_000  # distances held at once, few enough to stay in the processor's cache


@dataclass(frozen=True)
class Method:
    """`settings` run from the smoothest fit to the most flexible. Unless `tuned`, the scores are probabilities."""

    title: str
    scores: Scorer
    settings: tuple[float, ...] = (0,)
    tuned: bool = True


def standardised(known: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both sets in standard deviations of the known one."""
    mean, sd = known.mean(axis=0), np.maximum(known.std(axis=0), _LEAST_SD)
    known, new = (np.clip((vectors - mean) / sd, -_OUTLIER_SD, _OUTLIER_SD) for vectors in (known, new))
    return known, new


def _thinned(known: np.ndarray, nucleus: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On so few features, more stretches would add little, and make evaluation quadratic."""
    sides = np.flatnonzero(nucleus), np.flatnonzero(~nucleus)
    used = np.concatenate(
        [rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST)).round().astype(int)] for rows in sides]
    )
    return known[used], nucleus[used]


def _neighbours(
    known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, shares: Sequence[float], *, columns: int
) -> np.ndarray:
    """k-NN on every pair of features, averaged; k is a share of the known vectors.

    Votes fade to nothing at the k-th neighbour, so a small change in the sound is a small change in the score.
    """
    known, nucleus = _thinned(known, nucleus)
    known, new = (part[:, :columns].T.astype(np.float32) for part in standardised(known, new))
    first, second = np.array(list(combinations(range(columns), 2))).T
    # Each class has one vote in all, however few its members.
    votes = np.array([nucleus / nucleus.sum(), ~nucleus / (~nucleus).sum()], np.float32)
    ranks = [min(max(round(share * len(nucleus)), 5), len(nucleus) - 1) for share in shares]
    scores = np.empty((len(shares), new.shape[1]))
    rows = max(1, _BLOCK // (len(nucleus) * len(first)))
    for at in range(0, new.shape[1], rows):
        apart = (new[:, at : at + rows, None] - known[:, None, :]) ** 2
        apart = apart[first] + apart[second]
        ordered = np.sort(apart, axis=2)
        for index, rank in enumerate(ranks):
            reach = ordered[:, :, rank, None] * 1.001 + 1e-6  # just beyond, so that tied neighbours still vote
            # Summed without BLAS, whose rounding depends on what else is in the block.
            tally = np.einsum("pnk,ck->pnc", np.maximum(1 - apart / reach, 0) ** 2, votes)
            scores[index, at : at + rows] = (tally[..., 0] / tally.sum(axis=2)).mean(axis=0, dtype=float)
    return scores


def _paper(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, _: Sequence[float]) -> np.ndarray:
    """A subspace ensemble: the Euclidean nearest neighbour on random halves of the unscaled columns."""
    rng = np.random.default_rng(0)
    votes = np.zeros(len(new))
    for _learner in range(_PAPER_LEARNERS):
        half = rng.permutation(known.shape[1])[: known.shape[1] // 2]
        part = known[:, half]
        nearness = new[:, half] @ part.T
        nearness -= (part**2).sum(axis=1) / 2
        votes += nucleus[nearness.argmax(axis=1)]
    return votes[None] / _PAPER_LEARNERS


def _rule(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, _: Sequence[float]) -> np.ndarray:
    """Above one half when the stretch ends above the speaker's median f0."""
    return 1 / (1 + np.exp(-2 * new[None, :, FEATURES.index("final pitch")]))


def _fitted(
    make: Callable[[float], Any], known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, settings: Sequence[float]
) -> np.ndarray:
    from sklearn import config_context

    known, nucleus = _thinned(known, nucleus)
    known, new = standardised(known, new)
    balance = 0.5 / np.where(nucleus, nucleus.mean(), 1 - nucleus.mean())
    with config_context(assume_finite=True, skip_parameter_validation=True):  # the checks cost more than the fits
        return np.array([make(s).fit(known, nucleus, sample_weight=balance).decision_function(new) for s in settings])


def _logistic(strength: float) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=strength)


def _svm(strength: float) -> Any:
    from sklearn.svm import SVC

    return SVC(C=strength, gamma=0.5 / len(FEATURES))


def _trees(depth: float) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier

    return GradientBoostingClassifier(n_estimators=25, max_depth=int(depth), max_features=1, random_state=0)


DEFAULT, PAPER = "knn", "paper"
_SHARES = (0.5, 0.25, 0.1)
METHODS = {
    DEFAULT: Method("Speaker-relative k-NN", partial(_neighbours, columns=len(FEATURES)), _SHARES),
    PAPER: Method("The paper's k-NN", _paper, tuned=False),
    "rule": Method("Untrained rule", _rule, tuned=False),
    "f0": Method("k-NN on f0 alone", partial(_neighbours, columns=PITCH_FEATURES), _SHARES),
    "logistic": Method("Logistic regression", partial(_fitted, _logistic), (0.1, 1)),
    "svm": Method("Support vector machine", partial(_fitted, _svm), (0.3, 3)),
    "trees": Method("Boosted trees", partial(_fitted, _trees), (2,)),
}

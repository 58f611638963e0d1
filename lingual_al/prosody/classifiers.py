"""The classifiers that a detector can use.

Each is a function of the same four arguments:

    known      (labelled stretches, features), the training vectors
    nucleus    (labelled stretches,), True for a nucleus and False for background
    new        (stretches, features), the vectors to score
    settings   the values to try of the classifier's one setting

It returns scores of the shape (settings, stretches), higher for a likelier nucleus. Whatever it scales, it scales by
`known` alone, so that nothing leaks from the tested stretches.

References
----------
Ho, T. K. (1998). The random subspace method for constructing decision forests. IEEE Transactions on Pattern Analysis
    and Machine Intelligence 20(8), 832-844.
Zimmermann, J. and Kiktová, E. (2020). Machine learning for detection of anticipation nucleus. SKASE Journal of
    Theoretical Linguistics 17(4).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import combinations

import numpy as np

from lingual_al.prosody import learners
from lingual_al.prosody.features import FEATURES, PITCH_FEATURES

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray, Sequence[float]], np.ndarray]
ScorerOfOneSetting = Callable[[np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]

_OUTLIER_SD = 2.5  # a tracking error must not count for more than a very clear rise
_LEAST_SD = 0.25  # a feature that varies less is showing only the noise of measuring it
_MOST_OF_A_CLASS = 300
_FEWEST_NEIGHBOURS = 5
_NEIGHBOUR_SHARES = (0.5, 0.25, 0.1)
_DISTANCES_AT_ONCE = 40_000  # few enough to stay in the processor's cache
_PAPER_LEARNERS = 30
_PROSODY_INVERSE_PENALTY = 0.1  # in the speech method


class DetectorMethod(StrEnum):
    """The values are those of `--method`, and of `method` in a saved detector."""

    KNN = "knn"
    PAPER = "paper"
    RULE = "rule"
    F0 = "f0"
    LOGISTIC = "logistic"
    SVM = "svm"
    TREES = "trees"
    SPEECH = "speech"


@dataclass(frozen=True)
class Classifier:
    """`settings` run from the smoothest fit to the most flexible. Unless `tuned`, the scores are probabilities."""

    scores: Scorer
    settings: tuple[float, ...] = (0,)
    tuned: bool = True


def standardised(known: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both sets as z = (x - mean) / max(sd, 0.25), cut to ±2.5, with each column's mean and sd taken from `known`."""
    mean = known.mean(axis=0)
    sd = np.maximum(known.std(axis=0), _LEAST_SD)
    known = np.clip((known - mean) / sd, -_OUTLIER_SD, _OUTLIER_SD)
    new = np.clip((new - mean) / sd, -_OUTLIER_SD, _OUTLIER_SD)
    return known, new


def _thinned(known: np.ndarray, nucleus: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At most 300 rows of each class, evenly spread over the training set.

    On so few features, more stretches would add little, and make evaluation quadratic.
    """
    kept = []
    for rows in (np.flatnonzero(nucleus), np.flatnonzero(~nucleus)):
        positions = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_OF_A_CLASS))
        kept.append(rows[positions.round().astype(int)])
    used = np.concatenate(kept)
    return known[used], nucleus[used]


def _neighbours(
    known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, shares: Sequence[float], *, columns: int
) -> np.ndarray:
    """Our own k-NN, which votes on every pair of the first `columns` standardised features.

    Of n known vectors, k = round(share * n), at least 5 and at most n - 1. In one pair of features, let d[i] be the
    squared Euclidean distance to known vector i, and r that to the nearest one after the k nearest. Then

        weight[i] = max(1 - d[i] / (1.001 r + 1e-6), 0) ** 2 / (the size of i's class)
        score     = mean over the pairs of (the nuclei's weights / all weights)

    Votes fade to nothing at the edge of the neighbourhood, so a small change in the sound is a small change in the
    score. Dividing by its size gives each class one vote in all, however few its members.
    """
    known, nucleus = _thinned(known, nucleus)
    known, new = standardised(known, new)
    known = known[:, :columns].T.astype(np.float32)  # from here on, a row for each feature
    new = new[:, :columns].T.astype(np.float32)
    first_of_pair, second_of_pair = np.array(list(combinations(range(columns), 2))).T
    class_votes = np.array([nucleus / nucleus.sum(), ~nucleus / (~nucleus).sum()], np.float32)
    ranks = [min(max(round(share * len(nucleus)), _FEWEST_NEIGHBOURS), len(nucleus) - 1) for share in shares]
    scores = np.empty((len(shares), new.shape[1]))
    block_size = max(1, _DISTANCES_AT_ONCE // (len(nucleus) * len(first_of_pair)))
    for start in range(0, new.shape[1], block_size):
        block = slice(start, start + block_size)
        squares = (new[:, block, None] - known[:, None, :]) ** 2  # (features, new, known)
        distances = squares[first_of_pair]  # (pairs, new, known)
        distances += squares[second_of_pair]
        ordered = np.sort(distances, axis=2)
        nearness = np.empty_like(distances)
        for setting, rank in enumerate(ranks):
            reach = ordered[:, :, rank, None] * 1.001 + 1e-6  # just beyond, so that tied neighbours still vote
            # In place, which takes half the time of writing the formula out.
            np.minimum(distances, reach, out=nearness)
            nearness /= reach
            nearness -= 1
            nearness *= nearness
            # Summed without BLAS, whose rounding depends on what else is in the block.
            tally = np.einsum("pnk,ck->pnc", nearness, class_votes)  # (pairs, new, classes)
            scores[setting, block] = (tally[..., 0] / tally.sum(axis=2)).mean(axis=0, dtype=float)
    return scores


def _paper(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, _settings: Sequence[float]) -> np.ndarray:
    """The ensemble of Euclidean k-NN learners of Zimmermann and Kiktová (2020, section 4), on unscaled columns.

    The paper gives neither k nor the kind of ensemble. We take 30 learners with k = 1, each on a random half of the
    columns (a random subspace, as in Ho 1998). The score is the share of learners whose neighbour is a nucleus.
    """
    rng = np.random.default_rng(0)
    columns = known.shape[1]
    votes = np.zeros(len(new))
    for _ in range(_PAPER_LEARNERS):
        half = rng.permutation(columns)[: columns // 2]
        subspace = known[:, half]
        # For a given x, the y with the least |x - y|² has the greatest x·y - |y|² / 2.
        nearness = new[:, half] @ subspace.T
        nearness -= (subspace**2).sum(axis=1) / 2
        votes += nucleus[nearness.argmax(axis=1)]
    return votes[None] / _PAPER_LEARNERS


def _rule(known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, _settings: Sequence[float]) -> np.ndarray:
    """The score is 1 / (1 + exp(-2 * final pitch)): above 0.5 when the stretch ends above the speaker's median f0."""
    final_pitch = new[None, :, FEATURES.index("final pitch")]
    return 1 / (1 + np.exp(-2 * final_pitch))


def _fitted(
    learner: ScorerOfOneSetting, known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, settings: Sequence[float]
) -> np.ndarray:
    """The scores of one of the `learners` for each setting, on standardised features."""
    known, nucleus = _thinned(known, nucleus)
    known, new = standardised(known, new)
    return np.array([learner(known, nucleus, new, setting) for setting in settings])


def _prosody_and_speech(
    known: np.ndarray, nucleus: np.ndarray, new: np.ndarray, settings: Sequence[float]
) -> np.ndarray:
    """The sum of the log-odds of two logistic regressions: on the prosodic features, and on a speech model's.

    In a single regression, the model's thousand features would drown the seven that carry over best to a new
    microphone. The setting is the inverse penalty for the model's features, which gain from every labelled stretch,
    and so are not thinned.
    """
    known_prosody, known_speech = split_columns(known)
    new_prosody, new_speech = split_columns(new)
    from_prosody = _fitted(learners.logistic, known_prosody, nucleus, new_prosody, [_PROSODY_INVERSE_PENALTY])
    known_speech, new_speech = standardised(known_speech, new_speech)
    return from_prosody + [learners.logistic(known_speech, nucleus, new_speech, setting) for setting in settings]


def split_columns(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two parts of the speech method's vectors: the prosodic FEATURES, then the speech model's."""
    return vectors[:, : len(FEATURES)], vectors[:, len(FEATURES) :]


DEFAULT = DetectorMethod.KNN
METHODS = {
    DetectorMethod.KNN: Classifier(partial(_neighbours, columns=len(FEATURES)), _NEIGHBOUR_SHARES),
    DetectorMethod.PAPER: Classifier(_paper, tuned=False),
    DetectorMethod.RULE: Classifier(_rule, tuned=False),
    DetectorMethod.F0: Classifier(partial(_neighbours, columns=PITCH_FEATURES), _NEIGHBOUR_SHARES),
    DetectorMethod.LOGISTIC: Classifier(partial(_fitted, learners.logistic), (0.1, 1)),
    DetectorMethod.SVM: Classifier(partial(_fitted, learners.support_vectors), (0.3, 3)),
    DetectorMethod.TREES: Classifier(partial(_fitted, learners.boosted_trees), (2,)),
    # One setting only: folds of the same few voices would choose a weaker penalty, which carries over less well.
    DetectorMethod.SPEECH: Classifier(_prosody_and_speech, (0.01,)),
}
PROSODIC_METHODS = tuple(method for method in DetectorMethod if method != DetectorMethod.SPEECH)

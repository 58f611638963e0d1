"""Training a detector of anticipation nuclei, and choosing what it should be taught next.

The rules for tuning and for choosing a question are our own. Vectors have the shape (stretches, features).
"""

from dataclasses import dataclass

import numpy as np

from lingual_al.prosody.classifiers import METHODS, Classifier, DetectorMethod, split_columns, standardised
from lingual_al.prosody.folds import Labelled, random_folds, sample, speaker_folds
from lingual_al.prosody.metrics import auc

_INNER_FOLDS = 3
FEWEST = _INNER_FOLDS  # stretches of each class that training needs: one for each inner fold
THRESHOLD = 0.5  # the probability from which a stretch is called a nucleus
_TUNING_SIZE = 300  # more stretches than this change no choice, and would slow retraining
_WARM_UP = 5  # stretches of each class
_MOST_CANDIDATES = 300  # keeps the wait the same however long the queue


@dataclass(frozen=True)
class Detector:
    """The labelled vectors, and the choices that `train` made on them."""

    method: DetectorMethod
    vectors: np.ndarray
    nucleus: np.ndarray
    setting: float = 0.0
    midpoint: float = 0.0
    slope: float = 1.0

    def probability(self, vectors: np.ndarray) -> np.ndarray:
        """For each vector, the chance of a nucleus if both classes were equally common.

        A tuned classifier's score s becomes 1 / (1 + exp(-slope * (s - midpoint))), and any other's is taken as it is.
        A stretch with no voiced sound gets 0.
        """
        probability = np.zeros(len(vectors))
        voiced = ~np.isnan(vectors).any(axis=1)
        if not voiced.any():
            return probability
        classifier = METHODS[self.method]
        scores = classifier.scores(self.vectors, self.nucleus, vectors[voiced], [self.setting])[0]
        if classifier.tuned:
            log_odds = self.slope * (scores - self.midpoint)
            probability[voiced] = (1 + np.tanh(log_odds / 2)) / 2  # the logistic function, which so cannot overflow
        else:
            probability[voiced] = scores
        return probability

    def distances(self, vectors: np.ndarray) -> np.ndarray:
        """The distance from each vector (rows) to each labelled one (columns), in standard deviations per feature.

        For the speech method, the seven prosodic features together count as much as all of the model's.
        """
        if self.method != DetectorMethod.SPEECH:
            return _distances(self.vectors, vectors)
        in_prosody, in_speech = map(_distances, split_columns(self.vectors), split_columns(vectors))
        return np.sqrt((in_prosody**2 + in_speech**2) / 2)


def _distances(known: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The root mean square of the differences between standardised features, with the shape (new, known)."""
    known, new = standardised(known, new)
    squares = (new**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * new @ known.T
    return np.sqrt(np.maximum(squares, 0) / known.shape[1])


def train(method: DetectorMethod, data: Labelled) -> Detector:
    """Make a detector from at least FEWEST voiced stretches of each class.

    The setting, midpoint and slope are chosen on scores that were held out in three folds within `data`, or within a
    random 300 of its stretches.
    """
    data = data.voiced
    classifier = METHODS[method]
    if not classifier.tuned:
        return Detector(method, data.vectors, data.nucleus)
    rng = np.random.default_rng(0)
    tuning = data
    if len(data) > _TUNING_SIZE:
        tuning = sample(data, _TUNING_SIZE, rng, at_least=_TUNING_SIZE // 6)
    scores = _held_out_scores(classifier, tuning, _inner_folds(tuning, rng))
    best = _best_setting(scores, tuning)
    midpoint, slope = _calibration(scores[best], tuning.nucleus)
    return Detector(method, data.vectors, data.nucleus, classifier.settings[best], midpoint, slope)


def _inner_folds(data: Labelled, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold: by speaker where that leaves enough to learn from, as the detector is meant for new speakers."""
    needed = max(2, data.fewest / 3)
    for folds in (speaker_folds(data, _INNER_FOLDS), random_folds(data, _INNER_FOLDS, rng)):
        none_empty = folds.max() == _INNER_FOLDS - 1
        if none_empty and all(data[folds != fold].fewest >= needed for fold in range(_INNER_FOLDS)):
            return folds
    # Dealing single rows, one class after the other, always leaves both classes in every fold.
    rank_by_class = np.argsort(np.argsort(data.nucleus, kind="stable"))
    return rank_by_class % _INNER_FOLDS


def _held_out_scores(classifier: Classifier, data: Labelled, folds: np.ndarray) -> np.ndarray:
    """Each row's score from the other folds, with the shape (settings, rows)."""
    scores = np.empty((len(classifier.settings), len(data)))
    for fold in np.unique(folds):
        held = folds == fold
        rest = data[~held]
        scores[:, held] = classifier.scores(rest.vectors, rest.nucleus, data.vectors[held], classifier.settings)
    return scores


def _best_setting(scores: np.ndarray, data: Labelled) -> int:
    """The index of the smoothest setting whose AUC is within 0.3 / sqrt(the smaller class's size) of the highest.

    That margin is about the standard error of an AUC. A more flexible setting must win by so much, because it carries
    over less well.
    """
    areas = np.array([auc(row, data.nucleus) for row in scores])
    margin = 0.3 / np.sqrt(data.fewest)
    return int(np.argmax(areas >= areas.max() - margin))


def _calibration(scores: np.ndarray, nucleus: np.ndarray) -> tuple[float, float]:
    """The midpoint and slope of the log-odds, if each class's scores were normal with one variance.

        midpoint = (mean of nuclei + mean of background) / 2
        sd       = max(sqrt((variance of nuclei + variance of background) / 2), 0.02)
        slope    = d' / sd, where d' = (mean of nuclei - mean of background) / sd, kept between 0.25 and 4

    Halfway between the classes' means is far steadier than the cut that happens to score best.
    """
    nuclei = scores[nucleus]
    background = scores[~nucleus]
    midpoint = float(nuclei.mean() + background.mean()) / 2
    sd = max(np.sqrt((nuclei.var() + background.var()) / 2), 0.02)
    separation = np.clip((nuclei.mean() - background.mean()) / sd, 0.25, 4)
    return midpoint, float(separation / sd)


def most_informative(detector: Detector | None, candidates: np.ndarray, rng: np.random.Generator) -> int:
    """The row to ask about: one that the detector is unsure of, unlike what it knows, and like many others.

    Among up to 300 random candidates with the probabilities p, it is the one with the greatest

        worth[i] = doubt[i] * sum over j of doubt[j] * max(nearest[j] - distance[i, j], 0)

    where doubt = p (1 - p), and nearest[j] is the distance from candidate j to the nearest labelled stretch. The sum is
    how much nearer an answer would bring the doubtful stretches to a labelled one.

    Until there are five of each class the choice is random: a detector that knows only a few has the wrong doubts.
    """
    if detector is None or min(detector.nucleus.sum(), (~detector.nucleus).sum()) < _WARM_UP:
        return int(rng.integers(len(candidates)))
    rows = rng.permutation(len(candidates))[:_MOST_CANDIDATES]
    vectors = candidates[rows]
    probability = detector.probability(vectors)
    doubt = probability * (1 - probability)
    nearest = detector.distances(vectors).min(axis=1)
    brought_nearer = np.maximum(nearest - _distances(vectors, vectors), 0)
    worth = (brought_nearer @ doubt) * doubt
    return int(rows[np.argmax(worth)])

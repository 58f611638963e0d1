"""Training a detector of anticipation nuclei, and choosing what it should be taught next."""

from dataclasses import dataclass

import numpy as np

from lingual_al.prosody.classifiers import METHODS, standardised
from lingual_al.prosody.folds import Labelled, random_folds, sample, speaker_folds
from lingual_al.prosody.metrics import auc

FEWEST = 3  # of each class: one for each inner fold
THRESHOLD = 0.5
_WARM_UP = 5  # of each class
_TUNING_SIZE = 300  # more stretches than this change no choice, and would slow retraining


@dataclass(frozen=True)
class Detector:
    """The labelled vectors, and the choices made on them. A score equal to `midpoint` is a probability of 0.5."""

    method: str
    vectors: np.ndarray
    nucleus: np.ndarray
    setting: float = 0.0
    midpoint: float = 0.0
    slope: float = 1.0

    def probability(self, vectors: np.ndarray) -> np.ndarray:
        """The chance of a nucleus if both classes were equally common; 0 for a stretch with no voiced sound."""
        method, voiced = METHODS[self.method], ~np.isnan(vectors).any(axis=1)
        chance = np.zeros(len(vectors))
        if voiced.any():
            scores = method.scores(self.vectors, self.nucleus, vectors[voiced], [self.setting])[0]
            chance[voiced] = (1 + np.tanh(self.slope * (scores - self.midpoint) / 2)) / 2 if method.tuned else scores
        return chance

    def distances(self, vectors: np.ndarray) -> np.ndarray:
        """From each vector to each labelled one, in standard deviations per feature."""
        known, new = standardised(self.vectors, vectors)
        squares = (new**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * new @ known.T
        return np.sqrt(np.maximum(squares, 0) / known.shape[1])


def train(method: str, data: Labelled) -> Detector:
    """Needs FEWEST voiced stretches of each class. The setting and threshold come from folds within `data`."""
    data, settings = data.voiced, METHODS[method].settings
    if not METHODS[method].tuned:
        return Detector(method, data.vectors, data.nucleus)
    rng = np.random.default_rng(0)
    tuning = sample(data, _TUNING_SIZE, rng, at_least=_TUNING_SIZE // 6) if len(data) > _TUNING_SIZE else data
    folds = _inner_folds(tuning, rng)
    scores = np.empty((len(settings), len(tuning)))
    for fold in np.unique(folds):
        rest, held = tuning[folds != fold], folds == fold
        scores[:, held] = METHODS[method].scores(rest.vectors, rest.nucleus, tuning.vectors[held], settings)
    areas = np.array([auc(row, tuning.nucleus) for row in scores])
    # A more flexible setting carries over less well, so it must win by about the standard error of an AUC.
    best = int(np.argmax(areas >= areas.max() - 0.3 / np.sqrt(tuning.fewest)))
    # Halfway between the classes' mean scores is far steadier than the cut that happens to score best.
    high, low = scores[best, tuning.nucleus], scores[best, ~tuning.nucleus]
    sd = max(np.sqrt((high.var() + low.var()) / 2), 0.02)
    slope = np.clip((high.mean() - low.mean()) / sd, 0.25, 4) / sd
    return Detector(
        method, data.vectors, data.nucleus, settings[best], float(high.mean() + low.mean()) / 2, float(slope)
    )


def _inner_folds(data: Labelled, rng: np.random.Generator) -> np.ndarray:
    """By speaker where every fold leaves enough to learn from, since the detector is meant for new speakers."""
    for folds in (speaker_folds(data, FEWEST), random_folds(data, FEWEST, rng)):
        if folds.max() == FEWEST - 1 and all(data[folds != n].fewest >= max(2, data.fewest / 3) for n in range(FEWEST)):
            return folds
    return np.argsort(np.argsort(data.nucleus, kind="stable")) % FEWEST


def most_informative(detector: Detector | None, candidates: np.ndarray, rng: np.random.Generator) -> int:
    """The row to ask about: one that the detector is unsure of, unlike what it knows, and like many others.

    At first the choice is random: a detector that knows only a few nuclei has the wrong doubts.
    """
    if detector is None or min(detector.nucleus.sum(), (~detector.nucleus).sum()) < _WARM_UP:
        return int(rng.integers(len(candidates)))
    rows = rng.permutation(len(candidates))[:300]  # keeps the wait the same however long the queue
    chance = detector.probability(candidates[rows])
    nearest = detector.distances(candidates[rows]).min(axis=1)
    among = Detector(detector.method, candidates[rows], chance).distances(candidates[rows])
    doubt = chance * (1 - chance)
    # How much nearer an answer would bring each doubtful stretch to a labelled one.
    return int(rows[np.argmax(np.maximum(nearest - among, 0) @ doubt * doubt)])

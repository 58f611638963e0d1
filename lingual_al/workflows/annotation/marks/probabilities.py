"""A detector's probability for each measured stretch, never from a detector that has learnt that very stretch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lingual_al.jobs import Runner
from lingual_al.prosody import evaluation
from lingual_al.prosody.folds import Labelled
from lingual_al.workflows.annotation.detector.measuring import Stretch, describe_all, vectors_for
from lingual_al.workflows.annotation.detector.saved import SavedDetector
from lingual_al.workflows.annotation.detector.training_set import overlap_groups

_NOT_LEARNT = -1


class StretchProbability(NamedTuple):
    probability: float  # NaN if the detector has learnt too few other stretches to do without this one
    held_out: bool  # the detector was trained on the stretch, so this is from one trained again without it


def probabilities(saved: SavedDetector, stretches: Sequence[Stretch], runner: Runner) -> list[StretchProbability]:
    """Score the stretches. Those that the detector has learnt are held out as in its evaluation."""
    describe_all(stretches, runner)
    vectors = vectors_for(saved.method, stretches, runner, saved.model())
    learnt_as = _learnt_as(saved, stretches)
    learnt = learnt_as != _NOT_LEARNT
    found = np.full(len(stretches), np.nan)
    found[~learnt] = runner.call(saved.detector().probability, vectors[~learnt])
    if learnt.any():
        found[learnt] = runner.call(_held_out, saved, vectors[learnt], learnt_as[learnt])
    return [StretchProbability(*pair) for pair in zip(found.tolist(), learnt.tolist(), strict=True)]


def _learnt_as(saved: SavedDetector, stretches: Sequence[Stretch]) -> np.ndarray:
    """For each stretch, the number of the detector's stretch that shares the most sound with it."""
    known_in = defaultdict(list)
    for number, known in enumerate(saved.stretches):
        known_in[known.place.recording].append((number, known.place.start, known.place.end))
    columns = {recording: np.array(rows).T for recording, rows in known_in.items()}
    found = np.full(len(stretches), _NOT_LEARNT)
    for index, stretch in enumerate(stretches):
        place = stretch.place
        if place.recording in columns:
            numbers, starts, ends = columns[place.recording]
            shared = np.minimum(ends, place.end) - np.maximum(starts, place.start)
            if shared.max() > 0:
                found[index] = numbers[shared.argmax()]
    return found


def _held_out(saved: SavedDetector, vectors: np.ndarray, learnt_as: np.ndarray) -> np.ndarray:
    detector = saved.detector()
    places = [known.place for known in saved.stretches]
    speakers = np.array([place.speaker for place in places])
    data = Labelled(detector.vectors, detector.nucleus, speakers, overlap_groups(places), np.ones(len(places), bool))
    folds = evaluation.folds_by_speaker(data)
    if folds is None:
        folds = evaluation.repeated_folds(data)
    if folds is None:
        return np.full(len(vectors), np.nan)
    return evaluation.held_out_others(saved.method, data, folds[0], vectors, folds[0][learnt_as])

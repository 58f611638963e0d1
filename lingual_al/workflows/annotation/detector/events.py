"""Precision and recall of detection in whole recordings, which include the finding of pauses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from lingual_al.project.marks import NUCLEUS
from lingual_al.prosody.detector import THRESHOLD
from lingual_al.prosody.folds import Labelled
from lingual_al.prosody.metrics import share_of
from lingual_al.workflows.annotation.detector.candidates import FollowedBy
from lingual_al.workflows.annotation.detector.measuring import Stretch
from lingual_al.workflows.annotation.raters.judgements import JudgementSheet, Stretches

_NO_FOLD = -1  # for a speaker without examples, who may be scored by a detector trained on all of them


@dataclass(frozen=True)
class JudgedRecording:
    """A recording judged from end to end, unprompted: the stretches that detection finds, and the truth."""

    found: list[Stretch]
    matches: list[str | None]  # for each found stretch, the id of the listed one that it is
    labels: dict[str, bool | None]  # by id; None is below the grade. A nucleus at no pause is here too


class Events(Struct, frozen=True):
    """Detection over fully judged recordings, each speaker held out."""

    recordings: int
    nuclei: int
    suggestions: int
    correct: int
    precision: float  # correct / suggestions
    recall: float  # correct / nuclei


def judged_recording(found: dict[Stretch, FollowedBy], truth: JudgementSheet, grade: float) -> JudgedRecording:
    """Match the stretches that detection finds to those that the raters judged.

    Raters need not judge the rises before short silences, so one that has no verdict is neither right nor wrong.
    """
    labels = {judgement.stretch.id: judgement.consensus(grade) for judgement in truth.judgements}
    # A nucleus where no pause was found is one that detection misses, if enough raters marked it.
    stray_marks = [mark for mark in truth.unmatched if mark.label == NUCLEUS]
    strays = Stretches(stray_marks)
    marked_by = defaultdict(set)
    for mark in stray_marks:
        stray = strays.match(mark.start, mark.end) or mark
        marked_by[stray.id].add(mark.rater)
    rater_count = max(len(truth.progress()), 1)
    for stray_id, raters in marked_by.items():
        labels[stray_id] = True if len(raters) / rater_count >= grade else None

    listed = Stretches(judgement.stretch for judgement in truth.judgements)
    matches = {}
    for stretch, followed_by in found.items():
        place = stretch.place
        match = listed.match(place.start, place.end) or strays.match(place.start, place.end)
        if match or followed_by == FollowedBy.PAUSE:
            matches[stretch] = match.id if match else None
    return JudgedRecording(list(matches), list(matches.values()), labels)


def found_in(judged: Sequence[JudgedRecording]) -> list[Stretch]:
    return [stretch for recording in judged for stretch in recording.found]


def folds_of(found: Sequence[Stretch], data: Labelled, folds: np.ndarray) -> np.ndarray:
    """For each found stretch, the fold that its speaker has in `data`."""
    fold_of_speaker = dict(zip(data.speakers.tolist(), folds.tolist(), strict=True))
    return np.array([fold_of_speaker.get(stretch.place.speaker, _NO_FOLD) for stretch in found], int)


def score_events(judged: Sequence[JudgedRecording], probabilities: np.ndarray) -> Events:
    """Score detection, given the held-out probability of each stretch that is `found_in` the judged recordings."""
    labels = {key: label for recording in judged for key, label in recording.labels.items()}
    matches = [match for recording in judged for match in recording.matches]
    suggestions = 0
    nuclei_found = set()
    for match, probability in zip(matches, probabilities, strict=True):
        is_nucleus = labels[match] if match else False
        # A suggestion on a stretch below the grade is neither right nor wrong.
        if probability >= THRESHOLD and is_nucleus is not None:
            suggestions += 1
            if is_nucleus:
                nuclei_found.add(match)
    nuclei = sum(label is True for label in labels.values())
    correct = len(nuclei_found)
    return Events(len(judged), nuclei, suggestions, correct, share_of(correct, suggestions), share_of(correct, nuclei))

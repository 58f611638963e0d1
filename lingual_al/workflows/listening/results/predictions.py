"""The label that a fit predicts for each stimulus."""

from dataclasses import dataclass

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.results import Summary
from lingual_al.cues.scale import Scale
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.results.occasions import cue_factors
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli


@dataclass(frozen=True)
class PredictedLabel:
    """The likeliest answer to one stimulus. On a scale, it is the end that the mean answer is nearer to."""

    file: str
    item: str
    condition: int  # its index in the design
    label: str


def predict_labels(project: Project, design: Design, scale: Scale, summary: Summary) -> list[PredictedLabel]:
    """One for each test stimulus on each occasion. Without stimuli, one for each condition, with no file or item."""
    predicted = summary.estimate.predicted(scale.labels)
    if scale.has_categories:  # a tie is called Other, which may well be one of the labels
        predicted = ["" if tied else label for label, tied in zip(predicted, _ties(summary), strict=True)]
    cues = cue_factors(design)
    indices: dict[frozenset[tuple[str, object]], list[int]] = {}
    for index, condition in enumerate(design.conditions):
        indices.setdefault(frozenset((cue, condition[cue]) for cue in cues), []).append(index)
    by_stimulus = [
        PredictedLabel(stimulus.file, stimulus.item, index, predicted[index])
        for stimulus in project_stimuli(project)
        if stimulus.role == "test"
        for index in indices.get(frozenset(stimulus.levels.items()), [])
    ]
    return by_stimulus or [PredictedLabel("", "", index, label) for index, label in enumerate(predicted)]


def _ties(summary: Summary) -> np.ndarray:
    second, first = np.sort(summary.estimate.probability, axis=1)[:, -2:].T
    return np.asarray(first - second < 2e-8)

"""The label that a fit predicts for each stimulus."""

from dataclasses import dataclass

from lingual_al.cues.design import Design
from lingual_al.cues.results import Summary
from lingual_al.cues.scale import Labels
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli


@dataclass(frozen=True)
class PredictedLabel:
    """The likelier answer to one stimulus."""

    file: str
    item: str
    condition: int  # its index in the design
    label: str


def predict_labels(project: Project, design: Design, labels: Labels, summary: Summary) -> list[PredictedLabel]:
    """One for each test stimulus in the design. If there is none, one for each condition, without file or item."""
    predicted = summary.estimate.predicted(labels)
    indices = {frozenset(condition.items()): index for index, condition in enumerate(design.conditions)}
    by_stimulus = []
    for stimulus in project_stimuli(project):
        condition = indices.get(frozenset(stimulus.levels.items()))
        if stimulus.role == "test" and condition is not None:
            by_stimulus.append(PredictedLabel(stimulus.file, stimulus.item, condition, predicted[condition]))
    if by_stimulus:
        return by_stimulus
    return [PredictedLabel("", "", condition, label) for condition, label in enumerate(predicted)]

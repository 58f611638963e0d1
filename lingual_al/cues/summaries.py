"""Putting a summary together. The models give a plain one for each output; with categories, these are then joined."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lingual_al.cues.results import Estimate, Summary, WeightSummary
from lingual_al.cues.scale import Scale

NO_WEIGHTS = WeightSummary([], None, [], [])


class Answered(NamedTuple):
    """The proportions are shaped (conditions, outputs)."""

    answers: np.ndarray  # how many, by condition
    observed: np.ndarray
    standardised: np.ndarray


def summarise(scale: Scale, weights: Mapping[str, WeightSummary], estimate: Estimate, answered: Answered) -> Summary:
    """`weights` are by each of the scale's compared labels. `estimate` is shaped (conditions, outputs)."""

    def of_output(output: int, label: str) -> Summary:
        own_estimate = estimate.mapped(lambda by_output: by_output[:, output])
        own = Answered(answered.answers, answered.observed[:, output], answered.standardised[:, output])
        return _summary(weights.get(label, NO_WEIGHTS), own_estimate, own)

    if not scale.has_categories:
        return of_output(0, scale.labels[0])
    by_label = {label: of_output(output, label) for output, label in enumerate(scale.labels)}
    return replace(_summary(_joined(list(weights.values())), estimate, answered), by_label=by_label)


def as_reported(scale: Scale, by_output: np.ndarray) -> np.ndarray:
    """An array shaped (..., conditions, outputs), without its last axis unless there are categories."""
    return by_output if scale.has_categories else by_output[..., 0]


def _summary(weights: WeightSummary, estimate: Estimate, answered: Answered) -> Summary:
    return Summary(
        weights.weights,
        estimate,
        *answered,
        intercept=weights.intercept,
        boundaries=weights.boundaries,
        shifts=weights.shifts,
        occasions=weights.occasions,
        changes=weights.changes,
    )


def _joined(parts: Sequence[WeightSummary]) -> WeightSummary:
    return WeightSummary(
        weights=[weight for part in parts for weight in part.weights],
        intercept=None,
        boundaries=[boundary for part in parts for boundary in part.boundaries],
        shifts=[shift for part in parts for shift in part.shifts],
        occasions={key: _joined([part.occasions[key] for part in parts]) for key in parts[0].occasions},
        changes={key: _joined([part.changes[key] for part in parts]) for key in parts[0].changes},
    )

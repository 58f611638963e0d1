"""A session's own running estimates, block by block."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lingual_al.cues.curves import Curves
from lingual_al.cues.learner import Learner
from lingual_al.cues.results import Estimate, Summary, WeightSummary


@dataclass(frozen=True, eq=False)
class ReplayedBlock:
    """One test block, as far as it has been answered. Its learner and its curves grow at the next readout."""

    name: str
    learner: Learner
    curves: Curves


def joined_summary(blocks: Sequence[ReplayedBlock], summaries: Sequence[Summary]) -> Summary:
    """The conditions of one block after another's, with each block's weights. `weights` are the latest block's."""

    def joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate([array[block.learner.conditions] for block, array in zip(blocks, arrays, strict=True)])

    estimates = [summary.estimate for summary in summaries]
    observed = joined([summary.observed for summary in summaries])
    return Summary(
        weights=summaries[-1].weights,
        estimate=Estimate(
            joined([estimate.probability for estimate in estimates]),
            joined([estimate.lower for estimate in estimates]),
            joined([estimate.upper for estimate in estimates]),
        ),
        answers=joined([summary.answers for summary in summaries]),
        observed=observed,
        standardised=observed,
        occasions={
            (block.name,): WeightSummary(summary.weights, None, [], [])
            for block, summary in zip(blocks, summaries, strict=True)
        },
        by_label={
            label: joined_summary(blocks, [summary.by_label[label] for summary in summaries])
            for label in summaries[-1].by_label
        },
    )

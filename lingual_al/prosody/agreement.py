"""Agreement between raters on a yes-or-no judgement.

`votes` has a row for each rater and a column for each stretch: 1 marked, 0 judged and not marked, NaN not judged.
A figure that the votes leave undefined is NaN.
"""

import numpy as np
from numpy.typing import NDArray

Votes = NDArray[np.float64]
_RESAMPLES = 2000
_PRIOR = 0.5  # of a stretch, for each way that it could be judged


def krippendorff_alpha(votes: Votes) -> float:
    """Nominal alpha, over the stretches that at least two raters judged."""
    patterns, counts = _patterns(votes)
    return float(_alpha(patterns, counts))


def alpha_interval(votes: Votes, *, seed: int = 0) -> tuple[float, float]:
    """The 95% interval of alpha, by a Bayesian bootstrap over stretches.

    Resampling alone never draws a disagreement that was not seen, so on few stretches it would claim 1.00 to 1.00.
    """
    patterns, counts = _patterns(votes)
    if np.isnan(alpha := _alpha(patterns, counts)):
        return np.nan, np.nan
    raters = patterns.sum(axis=1).min()
    ways = np.array([[raters, 0], [raters - 1, 1], [1, raters - 1], [0, raters]])
    shares = np.random.default_rng(seed).dirichlet(np.r_[counts, [_PRIOR] * len(ways)], _RESAMPLES)
    lower, upper = np.percentile(_alpha(np.vstack([patterns, ways]), shares * counts.sum()), [2.5, 97.5])
    return float(np.minimum(lower, alpha)), float(np.maximum(upper, alpha))


def pairwise_f1(first: Votes, second: Votes) -> float:
    """F1 between two raters' rows, over the stretches that both judged. It is the same either way round."""
    both = ~np.isnan(first) & ~np.isnan(second)
    marks = first[both].sum() + second[both].sum()
    return float(2 * (first[both] @ second[both]) / marks) if marks else np.nan


def _patterns(votes: Votes) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The distinct pairs of (marked, not marked) counts, and how many stretches have each."""
    tallies = np.column_stack([(votes == 1).sum(axis=0), (votes == 0).sum(axis=0)])
    return np.unique(tallies[tallies.sum(axis=1) > 1], axis=0, return_counts=True)


def _alpha(patterns: NDArray[np.int_], counts: NDArray[np.number]) -> Votes:
    yes, no = patterns.T.astype(float)
    all_yes, all_no = counts @ yes, counts @ no
    observed = counts @ (yes * no / (yes + no - 1))
    with np.errstate(invalid="ignore", divide="ignore"):
        return 1 - observed * (all_yes + all_no - 1) / (all_yes * all_no)

"""The uncertainty of an SD between listeners or items, and the reliability of their own estimates."""

from typing import NamedTuple

import numpy as np

from lingual_al.cues.results import Interval

_PRIOR_BREADTH = 4
_MULTIPLES = np.exp(np.linspace(-9, 4, 400))  # of the estimated SD, evenly spaced in log σ


class SpreadEstimate(NamedTuple):
    sd: Interval
    reliability: Interval


def estimate_spread(
    means: np.ndarray,
    variances: np.ndarray,
    sd: float,
    usual_sd: np.ndarray | float,
    *,
    fixed_effects: int,
    median: bool,
) -> SpreadEstimate:
    """From each unit's posterior mean and variance under the estimated `sd`, with the fixed effects taken as known.

    Dividing the prior out leaves what the unit's own answers say: an estimate y with the precision τ. Under an SD σ,
    y has the precision w = τ / (1 + σ² τ), and the restricted log likelihood of σ is

        ½ · (Σ log(w / τ) − Σ w · y² − fixed effects · log Σ w).

    The interval is the central 95% of that times an exponential prior, whose mean is several times `usual_sd`. The
    fit's own prior leans towards 0, and would give upper bounds that are too low. Reliability is the mean of σ² w.
    With `median`, the estimate is that distribution's median, and not `sd`.
    """
    precision = np.maximum(1 / variances - 1 / sd**2, 0)
    informed = precision > 1e-9  # someone who heard one level of a cue says nothing of it
    if not informed.any():
        return SpreadEstimate(Interval(float(sd), np.nan, np.nan), Interval(0.0, 0.0, 0.0))
    precision = precision[informed]
    estimates = means[informed] / variances[informed] / precision

    grid = sd * _MULTIPLES
    shrunk = 1 / (1 + np.outer(grid**2, precision))
    weights = shrunk * precision
    log_likelihood = np.log(shrunk).sum(axis=1) - weights @ estimates**2
    log_likelihood -= min(fixed_effects, len(precision)) * np.log(weights.sum(axis=1))
    log_posterior = log_likelihood / 2 + np.log(grid) - grid / (_PRIOR_BREADTH * usual_sd)
    cumulative = np.exp(log_posterior - log_posterior.max()).cumsum()
    lower, middle, upper = np.interp([0.025, 0.5, 0.975], cumulative / cumulative[-1], grid)
    if median:
        sd = middle

    sds = Interval(float(sd), float(min(lower, sd)), float(max(upper, sd)))
    reliability = Interval(*(float(np.mean(1 - 1 / (1 + each**2 * precision))) for each in sds))
    return SpreadEstimate(sds, reliability)

"""The regression's predictions between the stimuli, for a map of measured cues."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, softmax

from lingual_al.cues.design import Design
from lingual_al.cues.naming import term_name
from lingual_al.cues.results import StudyFit, Summary
from lingual_al.workflows.listening.results.cells import level_places


def predicted_surface(
    design: Design, fit: StudyFit, summary: Summary, held: Mapping[str, int], places: Mapping[str, np.ndarray]
) -> np.ndarray:
    """A typical listener's estimates at these places of two cues, shaped (labels or 1, second cue, first cue).

    The factors in `held` are at the levels with those positions, and the others at their centres.
    """
    if summary.by_label:
        return np.asarray(
            softmax([_log_odds(design, part, held, places) for part in summary.by_label.values()], axis=0)
        )
    log_odds = _log_odds(design, summary, held, places)
    cuts = [0.0]
    if fit.thresholds and fit.population.intercept:  # the thresholds have absorbed the population's intercept
        cuts = [threshold.estimate + fit.population.intercept.estimate for threshold in fit.thresholds]
    return np.array([np.mean([expit(log_odds - cut) for cut in cuts], axis=0)])


def _log_odds(
    design: Design, summary: Summary, held: Mapping[str, int], places: Mapping[str, np.ndarray]
) -> np.ndarray:
    """Linear in each of the two cues, they follow from the corners. Those of the reference are 0."""
    regression = design.regression
    coefficients = np.zeros(1 + len(regression.terms))
    if summary.weights and summary.intercept:
        by_term = {weight.term: weight.estimate for weight in summary.weights}  # categories lack the higher terms
        weights = [by_term.get(term_name(design, term), 0) for term in regression.terms]
        coefficients[:] = [summary.intercept.estimate, *weights]
    blends = []
    for factor, along in places.items():
        first, *_, last = level_places(design, factor)
        share = (along - first) / (last - first)
        blends.append(np.array([1 - share, share]))
    x, y = places
    corners = np.zeros((2, 2))
    for row, column in np.ndindex(2, 2):
        levels = {**held, x: -column, y: -row}  # the first level or the last
        corners[row, column] = regression.row({design.factors.index(f): at for f, at in levels.items()}) @ coefficients
    return np.asarray(blends[1].T @ corners @ blends[0])

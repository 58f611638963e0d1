"""The joint fit of all of a study's answers: weights from the weight model, and probabilities from the curve model."""

from itertools import combinations

import numpy as np

from lingual_al.cues.answers import NO_GROUP, Answers, Tally
from lingual_al.cues.design import Design
from lingual_al.cues.joint.curves import StudyCurves, standardised_proportions
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.results import Estimate, StudyFit, Summary, WeightSummary, proportions


def fit_study(design: Design, answers: Answers, *, lapses: bool = True) -> StudyFit:
    """Weights and probabilities for everyone, each group and each listener. The answers' order does not matter.

    Probabilities are averaged over items, and include lapses. Groups count in the population by their listeners.
    """
    tally = Tally(design, answers)
    weights = StudyWeights(design, answers, tally, lapses=lapses)
    curves = StudyCurves(design, tally, weights.model.structure.by_item, lapses=lapses)
    own_estimates = curves.of_listeners()
    own_probabilities = np.array([estimate.probability for estimate in own_estimates]).reshape(tally.heard.shape)

    def summary(of_weights: WeightSummary, estimate: Estimate, members: np.ndarray) -> Summary:
        yes, heard = tally.yes[members], tally.heard[members]
        observed = standardised = proportions(yes.sum(axis=0), heard.sum(axis=0))
        if len(members) > 1:
            standardised = standardised_proportions(yes, heard, own_probabilities[members])
        return _summary(of_weights, estimate, heard.sum(axis=0), observed, standardised)

    named = {name: group for group, name in enumerate(tally.groups) if name != NO_GROUP}
    groups = {
        name: summary(weights.of_group(group), curves.of_group(group), np.flatnonzero(tally.group_of == group))
        for name, group in named.items()
    }
    differences = {}
    for earlier, later in combinations(named, 2):
        differences[later, earlier] = _summary(
            weights.of_difference(named[later], named[earlier]),
            curves.of_difference(named[later], named[earlier]),
            groups[later].answers + groups[earlier].answers,
            groups[later].observed - groups[earlier].observed,
            groups[later].standardised - groups[earlier].standardised,
        )
    everyone = np.arange(len(tally.listeners))
    listeners = map(summary, weights.of_listeners(), own_estimates, everyone[:, None])
    return StudyFit(
        population=summary(weights.of_population(), curves.of_population(), everyone),
        groups=groups,
        differences=differences,
        listeners=dict(zip(tally.listeners, listeners, strict=True)),
        lapse_rate=weights.model.lapse_rate,
        item_sd=float(weights.model.item_sd[0]),
        structure=weights.model.structure,
        between_listeners=weights.between_listeners(),
        between_items=weights.between_items(),
        items=weights.of_items(),
        trends=weights.along_covariates(),
        scale=answers.scale,
    )


def _summary(
    weights: WeightSummary, estimate: Estimate, answers: np.ndarray, observed: np.ndarray, standardised: np.ndarray
) -> Summary:
    return Summary(
        weights.weights,
        estimate,
        answers,
        observed,
        standardised,
        weights.intercept,
        weights.boundaries,
        weights.shifts,
    )

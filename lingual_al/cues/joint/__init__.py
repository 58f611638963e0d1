"""The joint fit of all of a study's answers: weights from the weight model, and probabilities from the curve model."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from lingual_al.cues.answers import NO_GROUP, Answers, Tally
from lingual_al.cues.design import Design
from lingual_al.cues.joint.curves import StudyCurves, standardised_proportions
from lingual_al.cues.joint.variation import StudyVariation
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.results import StudyFit, Summary, proportions
from lingual_al.cues.summaries import Answered, summarise


def fit_study(design: Design, answers: Answers, *, lapses: bool = True) -> StudyFit:
    """Weights and probabilities for everyone, each group and each listener. The answers' order does not matter.

    Probabilities are averaged over items, and include lapses. Groups count in the population by their listeners.
    """
    scale, tally = answers.scale, Tally(design, answers)
    first_label = StudyWeights(design, answers, tally, lapses=lapses)
    model = first_label.model
    weights = {label: first_label.for_label(label) for label in scale.compared}
    curves = StudyCurves(design, tally, model.structure.by_item, lapses=lapses)
    own_estimates = curves.of_listeners()
    own_probabilities = np.array([estimate.probability for estimate in own_estimates]).reshape(tally.scored.shape)

    def answered_by(members: np.ndarray) -> Answered:
        scored, heard = tally.scored[members], tally.heard[members]
        observed = standardised = proportions(scored.sum(axis=0), heard.sum(axis=0)[:, None])
        if len(members) > 1:
            standardised = standardised_proportions(scored, heard, own_probabilities[members])
        return Answered(heard.sum(axis=0), observed, standardised)

    named = {name: group for group, name in enumerate(tally.groups) if name != NO_GROUP}
    answered = {name: answered_by(np.flatnonzero(tally.group_of == group)) for name, group in named.items()}
    groups = {}
    for name, group in named.items():
        of_group = {label: each.of_group(group) for label, each in weights.items()}
        groups[name] = summarise(scale, of_group, curves.of_group(group), answered[name])

    differences: dict[tuple[str, str], Summary] = {}
    for earlier, later in combinations(named, 2):
        pair = named[later], named[earlier]
        of_difference = {label: each.of_difference(*pair) for label, each in weights.items()}
        apart = _difference(answered[later], answered[earlier])
        differences[later, earlier] = summarise(scale, of_difference, curves.of_difference(*pair), apart)

    everyone = np.arange(len(tally.listeners))
    own_weights = {label: each.of_listeners() for label, each in weights.items()}
    listeners = {}
    for number, name in enumerate(tally.listeners):
        own = {label: each[number] for label, each in own_weights.items()}
        listeners[name] = summarise(scale, own, own_estimates[number], answered_by(everyone[[number]]))

    of_population = {label: each.of_population() for label, each in weights.items()}
    variation = {label: StudyVariation(design, tally, model, label) for label in scale.compared}
    fit = StudyFit(
        population=summarise(scale, of_population, curves.of_population(), answered_by(everyone)),
        groups=groups,
        differences=differences,
        listeners=listeners,
        lapse_rate=model.lapse_rate,
        item_sd=max(each.item_sd for each in variation.values()),
        structure=model.structure,
        between_listeners=[found for each in variation.values() for found in each.between_listeners],
        between_items=[found for each in variation.values() for found in each.between_items],
        items={},
        trends={},
        scale=scale,
        thresholds=model.thresholds(),
    )
    if not scale.has_categories:
        return replace(fit, items=variation[scale.labels[0]].of_items(), trends=first_label.along_covariates())
    by_label = {label: _of_label(fit, label, weights.get(label), variation.get(label)) for label in scale.labels}
    return replace(fit, by_label=by_label)


def _difference(first: Answered, second: Answered) -> Answered:
    answers = first.answers + second.answers
    return Answered(answers, first.observed - second.observed, first.standardised - second.standardised)


def _of_label(fit: StudyFit, label: str, weights: StudyWeights | None, variation: StudyVariation | None) -> StudyFit:
    """One category's part of a fit. The reference has neither weights nor variation."""
    return replace(
        fit,
        population=fit.population.by_label[label],
        groups={name: summary.by_label[label] for name, summary in fit.groups.items()},
        differences={pair: summary.by_label[label] for pair, summary in fit.differences.items()},
        listeners={name: summary.by_label[label] for name, summary in fit.listeners.items()},
        item_sd=variation.item_sd if variation else 0.0,
        between_listeners=variation.between_listeners if variation else [],
        between_items=variation.between_items if variation else [],
        items=variation.of_items() if variation else {},
        trends=weights.along_covariates() if weights else {},
    )

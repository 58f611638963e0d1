"""The methods paragraphs that describe the fitted models, in enough detail to fit them again."""

import numpy as np

from lingual_al import __version__
from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.expectations import term_names
from lingual_al.cues.hierarchy import ODD_CUE
from lingual_al.cues.likelihood import USUAL_LAPSE
from lingual_al.cues.scale import SLIDER_BINS, AnswerKind, Scale
from lingual_al.cues.weight_model import FIXED_SD, ITEM_SPREAD, LISTENER_SPREAD, SpreadPrior, main_scale
from lingual_al.words import capitalised, counted, listed
from lingual_al.workflows.listening.results.analysis import Analysis
from lingual_al.workflows.listening.results.wording.answers import (
    boundary_meaning,
    estimates_noun,
    occasion_noun,
    scale_ends,
)

_MOST_TERMS_NAMED = 12
_ORDER_CAPTIONS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


def model_paragraphs(analysis: Analysis, *, had_training: bool) -> list[list[str]]:
    """The model, and then how it was estimated. Each paragraph is a list of sentences."""
    model = [
        *_kind_of_model(analysis.scale),
        f"Practice, filler{', training' if had_training else ''} and catch trials, time-outs and pilot sessions were "
        "left out.",
        *_coding(analysis),
        *_occasions(analysis),
        *_fixed_effects(analysis),
        *_random_effects(analysis),
        _lapses(analysis),
    ]
    return [model, _estimation(analysis)]


def _kind_of_model(scale: Scale) -> list[str]:
    source = f"of all answers (Lingual AL {__version__})"
    if scale.is_two_choice:
        return [
            f"Cue weights are in log-odds of “{scale.labels[0]}”.",
            f"They are the coefficients of one mixed logistic regression {source}.",
        ]
    if scale.has_categories:
        compared = listed([f"“{label}”" for label in scale.compared])
        return [
            f"Cue weights are in log-odds of each of {compared} against “{scale.reference}”.",
            f"They are the coefficients of one multinomial logit mixed model {source}.",
        ]
    sentences = [
        f"Cue weights are in cumulative log-odds, and a positive one means higher ratings ({scale_ends(scale)}).",
        f"They are the coefficients of one cumulative logit mixed model {source}.",
    ]
    if scale.kind == AnswerKind.SLIDER:
        sentences.append(
            f"For this, each answer on the slider was rounded to the nearest of {SLIDER_BINS} evenly spaced marks, "
            "which include its ends and its middle."
        )
    return sentences


def _occasions(analysis: Analysis) -> list[str]:
    design = analysis.design
    if not design.occasions:
        return []
    factors = listed([f"{factor} ({', '.join(map(str, design.levels[factor]))})" for factor in design.occasions])
    verb = "was a factor" if len(design.occasions) == 1 else "were factors"
    return [
        f"{capitalised(factors)} {verb} too, and each listener counted once.",
        "A cue's own weight is its average over the occasions that were run.",
        f"The weights of each {occasion_noun(design)}, and their changes, are linear combinations of the coefficients.",
    ]


def _coding(analysis: Analysis) -> list[str]:
    design = analysis.design
    sentences = [
        "Each factor was centred and scaled so that its weight is the change from its first level to its last, "
        "averaged over the other factors."
    ]
    scales = [factor for factor in design.factors if design.ordered[factor] and len(design.levels[factor]) > 2]
    numeric = [factor for factor in scales if design.values(factor) is not None]
    in_steps = [factor for factor in scales if factor not in numeric]
    unordered = [factor for factor in design.factors if not design.ordered[factor] and len(design.levels[factor]) > 2]
    if numeric:
        sentences.append(
            f"For {listed(numeric)}, that is the slope along the cue's own values, times their range, "
            "and the cue was centred in the middle of that range."
        )
    if in_steps:
        sentences.append(f"The levels of {listed(in_steps)} were taken as evenly spaced steps.")
    if unordered:
        sentences.append(f"For {listed(unordered)}, each level was compared with the first.")
    return sentences


def _fixed_effects(analysis: Analysis) -> list[str]:
    structure, order = analysis.fit.structure, analysis.design.regression.order
    effects = "The fixed effects were the intercept and the main effects"
    highest = min(order.max(), 2) if analysis.scale.has_categories else order.max()
    if analysis.scale.is_ordered:
        effects = f"The fixed effects were the {analysis.scale.size - 1} thresholds and the main effects"
    if highest > 1:
        effects += f", with interactions of up to {_ORDER_CAPTIONS[highest]} factors"
    sentences = [f"{effects}."]
    left_out = _names(analysis, ~structure.fixed[0] & (order <= highest))
    if left_out:
        sentences.append(f"The conditions heard could not determine {left_out}, which the model therefore lacks.")
    if len(structure.groups) > 1:
        sentences.append(
            "Group, and its interaction with each term, were fixed effects too. Group was centred over the listeners, "
            "so the population's weights average the groups by their sizes."
        )
    covariates = {term.covariate: term for term in structure.covariates}
    sentences += [_covariate(term) for term in covariates.values()]
    return sentences


def _covariate(term: CovariateTerm) -> str:
    sentence = f"The listeners' {term.covariate}, centred at its mean, could shift the intercept and each main weight"
    if term.span:
        sentence += f"; its terms are the change from {term.first} to {term.last}"
    else:
        sentence += f"; its terms compare each level with {term.first}"
    if term.missing:
        sentence += f" ({counted(term.missing, 'listener')} with no value counted as average)"
    return f"{sentence}."


def _random_effects(analysis: Analysis) -> list[str]:
    structure = analysis.fit.structure
    sentences = []
    for who, columns in (("Listeners", structure.by_listener), ("Items", structure.by_item)):
        slopes = _names(analysis, columns)
        if slopes:
            sentences.append(f"{who} had random intercepts and uncorrelated random slopes for {slopes}.")
        elif columns[0]:
            sentences.append(f"{who} had random intercepts.")
    if analysis.scale.is_ordered and structure.by_listener.any():
        sentences.append("Each listener also had their own spacing of the thresholds.")
    if analysis.scale.has_categories:
        sentences.append("Every label had these effects alike, so that no result depends on which is the reference.")
    return sentences


def _lapses(analysis: Analysis) -> str:
    if not analysis.fit.lapse_rate:
        return "The model had no lapses."
    return (
        f"A share of the answers were taken to be blind guesses. This lapse rate was estimated at "
        f"{analysis.fit.lapse_rate:.1%}, under an exponential prior with a mean of {USUAL_LAPSE:.1%}."
    )


def _estimation(analysis: Analysis) -> list[str]:
    spreads = f"{_spread_prior(LISTENER_SPREAD)} between listeners"
    if analysis.fit.structure.by_item.any():
        spreads += f", and {_spread_prior(ITEM_SPREAD)} between items"
    scale = main_scale(len(analysis.fit.listeners))
    sizes = listed([f"{sd:g}" for sd in FIXED_SD[1:]])
    heavy_tailed = "main weights and their interactions" if analysis.scale.has_categories else "main weights"
    return [
        _fitting(analysis.scale),
        f"Per standard deviation of the predictor, the {heavy_tailed} had Cauchy priors with a scale of {scale:.3g}. "
        f"The other fixed effects had normal priors with mean 0, and SDs of {sizes} for terms of up to one, two, three "
        "and more factors.",
        f"The SDs of the random effects were estimated with the fixed effects integrated out, under gamma priors with "
        f"{spreads} (for intercepts, |weight| is a third of the length of the vector of main weights).",
        "Intervals are 95%, from Student's t with Satterthwaite's degrees of freedom, and allow for the error "
        "of those SDs.",
        *_derived_numbers(analysis),
        f"Listeners' own weights are posterior means, allowing a chance of {ODD_CUE:.0%} that a listener weights a cue "
        "unlike the others.",
        f"{capitalised(estimates_noun(analysis.scale))} come from a second hierarchical model, in which continua may "
        "curve, and are averaged over listeners and items.",
        _script(analysis.scale),
    ]


def _fitting(scale: Scale) -> str:
    method = "a Gaussian variational approximation" if scale.has_categories else "expectation propagation"
    return f"The model was fitted by {method}, with Firth's correction."


def _script(scale: Scale) -> str:
    if scale.is_two_choice:
        return "The exported script analysis.R fits the same regression with lme4, without the priors."
    if scale.has_categories:
        return "The exported script analysis.R fits the same regression with glmmTMB, without the priors."
    return (
        "The exported script analysis.R fits the regression with ordinal::clmm, without the priors and with one "
        "spacing of the thresholds for all listeners."
    )


def _derived_numbers(analysis: Analysis) -> list[str]:
    sentences = ["The intervals of SDs and reliabilities are posterior ones, and those of relative weights simulated."]
    if analysis.fit.population.boundaries:
        if not analysis.scale.is_two_choice:
            sentences.append(f"At a category boundary, {boundary_meaning(analysis.scale)}.")
        moves = "shifts and changes" if analysis.design.occasions else "shifts"
        sentences.append(f"Category boundaries have Fieller's intervals, and their {moves} the delta method's.")
    return sentences


def _spread_prior(prior: SpreadPrior) -> str:
    return f"shape {prior.shape:g} and mean {prior.base:g} + {prior.share:g} × |weight|"


def _names(analysis: Analysis, columns: np.ndarray) -> str:
    """The terms among these columns of the regression, as a list in words. The intercept is not named."""
    names = [name for name, wanted in zip(term_names(analysis.design), columns[1:], strict=True) if wanted]
    return listed(names, _MOST_TERMS_NAMED) if names else ""

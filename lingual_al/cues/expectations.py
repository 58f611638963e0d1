"""What a planner expects of a population, as mean answers by condition or as weights.

With categories, each term has a weight for each label but the reference. Lists of weights and of their names then go
term by term, and label by label within a term, so the main weights still come first.
"""

from dataclasses import dataclass, field

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.link import LOGISTIC, Link
from lingual_al.cues.naming import term_name
from lingual_al.cues.scale import TWO_CHOICES, Scale
from lingual_al.cues.terms import Term

GROUP = "group"  # as in the term accent:group, the difference between two groups in the weight of accent
_MAX_STEPS = 100
_LONGEST_STEP = 5.0  # log-odds; Newton's method can overshoot with categories
# In five real studies, the median SD between listeners was 0.7 for weak cues, and a third of the weight for steep ones.
_USUAL_WEIGHT_SD = 0.8
_USUAL_SHARE_OF_WEIGHT = 1 / 3


@dataclass(frozen=True, eq=False)
class Population:
    """A typical listener's mean answers by condition, and how listeners and items differ from that in log-odds.

    The other arrays are by cue, in the order of `cue_names`. The SDs are what groups and covariates leave unexplained.
    """

    probability: np.ndarray
    bias_sd: float
    weight_sd: np.ndarray
    item_sd: float  # of items' biases
    item_weight_sd: float = 0.0
    lapse_rate: float = 0.0  # the share of answers that are blind guesses
    group_difference: np.ndarray | None = None  # the second group's weights minus the first's; None for one group
    covariate_effects: dict[str, np.ndarray] = field(default_factory=dict)  # the change for one SD of each covariate
    link: Link = LOGISTIC
    scale_use_sd: float = 0.0  # of the logarithm of how far apart a listener's thresholds lie
    change: np.ndarray | None = None  # the weights in the last block or visit minus those in the first
    change_sd: float = 0.0  # of listeners' own changes, in their bias and in each weight


def labelled(term: str, label: str) -> str:
    """A weight's name, such as `accent`, or with categories `accent (RQ)`."""
    return f"{term} ({label})" if label else term


def weight_labels(scale: Scale) -> tuple[str, ...]:
    """Each `Weight.label` that a term has."""
    return scale.compared if scale.has_categories else ("",)


def fitted_terms(design: Design, scale: Scale) -> list[Term]:
    """The design's terms, simplest first. As in the results, categories have no interactions beyond pairs."""
    return [term for term in design.regression.terms if len(term.factors) <= 2 or not scale.has_categories]


def term_names(design: Design, scale: Scale = TWO_CHOICES) -> list[str]:
    names = [term_name(design, term) for term in fitted_terms(design, scale)]
    return [labelled(name, label) for name in names for label in weight_labels(scale)]


def cue_names(design: Design, scale: Scale = TWO_CHOICES, changed_by: str = "") -> list[str]:
    """The names of the main weights, or of their changes with something such as the group."""
    names = [term_name(design, term) for term in design.regression.terms if len(term.factors) == 1]
    if changed_by:
        names = [f"{name}:{changed_by}" for name in names]
    return [labelled(name, label) for name in names for label in weight_labels(scale)]


def usual_weight_sd(weight: float) -> float:
    """How much real listeners tend to differ in a cue of this weight."""
    return max(_USUAL_WEIGHT_SD, _USUAL_SHARE_OF_WEIGHT * abs(weight))


def expected_effects(design: Design, population: Population, occasion: str = "") -> dict[str, float]:
    """All that a study might detect, by name: the design's terms, and how groups, covariates and time change the cues.

    `occasion` is what the study has several of, such as "block".
    """
    scale = population.link.scale
    weights = expected_weights(design, population.probability, population.link)
    effects = dict(zip(term_names(design, scale), weights.tolist(), strict=True))
    changes = [(GROUP, population.group_difference), *population.covariate_effects.items()]
    for name, by_cue in [*changes, (occasion, population.change)]:
        if by_cue is not None:
            effects |= zip(cue_names(design, scale, name), by_cue.tolist(), strict=True)
    return effects


def expected_weights(design: Design, probability: np.ndarray, link: Link = LOGISTIC) -> np.ndarray:
    """Each term's weight in log-odds: what a regression would find, with every condition heard equally often."""
    return weights_behind(design, link.log_odds(probability), link)


def weights_behind(design: Design, log_odds: np.ndarray, link: Link) -> np.ndarray:
    """The weights of the straight lines that give the most nearly the same answers as these log-odds.

    Newton's method solves Xᵀ(the mean answers − mean(Xw)) = 0. Where conditions are missing and terms cannot be told
    apart, a slight ridge that grows with a term's order gives the simpler terms what they share.
    """
    regression, labels = design.regression, log_odds.shape[1]
    columns = 1 + len(fitted_terms(design, link.scale))
    matrix, wanted = regression.matrix[:, :columns], link.of_compared(link.mean(log_odds))
    ridge = np.repeat(1e-13 * 100.0 ** np.minimum(regression.order[:columns], 3), labels)
    weights = np.zeros((matrix.shape[1], labels))
    for _ in range(_MAX_STEPS):
        fitted = matrix @ weights
        slopes = link.slopes(fitted).transpose(1, 2, 0)
        information = ((matrix.T * slopes[:, :, None, :]) @ matrix).transpose(2, 0, 3, 1).reshape(weights.size, -1)
        pull = (matrix.T @ (wanted - link.of_compared(link.mean(fitted)))).ravel() - ridge * weights.ravel()
        step = np.linalg.solve(information + np.diag(ridge), pull).reshape(weights.shape)
        length = np.abs(matrix @ step).max()
        weights += step / max(length / _LONGEST_STEP, 1)
        if length < 1e-8:
            break
    return weights[1:].ravel()


def with_weights(
    design: Design, probability: np.ndarray, weights: dict[int, float], link: Link = LOGISTIC
) -> np.ndarray:
    """The mean answers with these weights changed, and the other weights and any curves as they were."""
    log_odds = link.log_odds(probability)
    wanted = weights_behind(design, log_odds, link)
    wanted[list(weights)] = list(weights.values())
    # Where a curve bends, a change to the log-odds is not quite the same change to the weights, so it is repeated.
    for _ in range(_MAX_STEPS):
        missing = wanted - weights_behind(design, log_odds, link)
        by_term = missing.reshape(-1, log_odds.shape[1])
        change = design.regression.matrix[:, 1 : 1 + len(by_term)] @ by_term
        log_odds = log_odds + change
        if np.abs(change).max() < 1e-6:
            break
    return link.mean(log_odds)

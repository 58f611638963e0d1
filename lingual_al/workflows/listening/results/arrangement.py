"""In which order weights are read, and where each factor goes in a figure unless the researcher says otherwise."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import median

from msgspec.structs import replace

from lingual_al.cues.design import Design
from lingual_al.cues.results import Summary, Weight
from lingual_al.figures.chart import PALETTE
from lingual_al.project.settings.figures import Arrangement
from lingual_al.workflows.listening.results.categories import compared_summaries
from lingual_al.workflows.listening.results.occasions import cue_factors

# Where a factor's name could stand, these stand for:
GROUP = "(group)"  # the listeners' groups
ANSWER = "(answer)"  # the response labels
OCCASION = "(occasion)"  # the blocks and visits, as one factor
_MOST_FACTORS_ON_A_PAGE = 4
_MOST_SHADES = 9  # of one ordered factor, unless the researcher asks for more
_MOST_PANELS_UNASKED = 5  # in a figure that can average over factors instead
_MOST_STEPS = 21  # a numeric cue with more values was measured on each stimulus, and not made in steps


def from_paper(weights: Sequence[Weight]) -> bool:
    """Whether these are the paper's weights, which are in probability units and have no intervals."""
    return any(math.isnan(weight.lower) for weight in weights)


def in_reading_order(weights: Sequence[Weight]) -> list[Weight]:
    """Largest first, with those that cannot be told apart last. The paper's keep equation 1's order.

    Each label's weights stay together.
    """
    if from_paper(weights):
        return list(weights)
    labels = list(dict.fromkeys(weight.label for weight in weights))

    def rank(weight: Weight) -> tuple[int, bool, bool, float]:
        minor = is_minor(weight, len(weights) // len(labels))
        return labels.index(weight.label), minor, not weight.separable, -abs(weight.estimate)

    return sorted(weights, key=rank)


def is_minor(weight: Weight, term_count: int) -> bool:
    """Whether this is an interaction that may be 0, in a model with too many terms to dwell on it.

    Among many terms, the largest estimates are the noisiest interactions, and they would bury the cues.
    """
    if weight.detected:
        return False
    if term_count <= 8:
        return weight.order > 3
    if term_count <= 16:
        return weight.order > 2
    return weight.order > 1


def is_continuum(design: Design, factor: str) -> bool:
    """Whether a factor's levels may be joined by a line."""
    return design.ordered[factor] and len(design.levels[factor]) > 2


def is_measured(design: Design, factor: str) -> bool:
    """Whether a cue has too many values to name them all."""
    return design.values(factor) is not None and len(design.levels[factor]) > _MOST_STEPS


def can_colour(design: Design, factor: str) -> bool:
    """Whether each of a factor's levels can have a colour of its own."""
    return design.ordered[factor] or len(design.levels[factor]) <= len(PALETTE)


def varying_factors(design: Design) -> list[str]:
    """Those with several levels. A design of one condition keeps its first factor, for the axis."""
    return [factor for factor in design.factors if len(design.levels[factor]) > 1] or [design.factors[0]]


def strongest_first(design: Design, summary: Summary | None) -> list[str]:
    """The varying cues by the size of their largest main weight. Without a summary, later factors come first.

    So they do in a simple design, whose colours then stay the same from the running session to the final results.
    """
    strengths = dict.fromkeys(design.factors, 0.0)
    continua = sum(is_continuum(design, factor) for factor in design.factors)
    is_simple = len(cue_factors(design)) <= _MOST_FACTORS_ON_A_PAGE and continua < 2
    if summary and not is_simple and not from_paper(summary.weights):
        mains = [term for term in design.regression.terms if len(term.factors) == 1]
        for part in compared_summaries(summary).values():
            for weight, term in zip(part.weights, mains, strict=False):  # the main weights come first
                if weight.separable:
                    factor = design.factors[term.factors[0]]
                    strengths[factor] = max(strengths[factor], abs(weight.estimate))
    cues = [factor for factor in varying_factors(design) if factor not in design.occasions] or [design.factors[0]]
    weakest_first = sorted(cues, key=lambda factor: strengths[factor])
    return weakest_first[::-1]


def for_conditions(design: Design, ranked: Sequence[str]) -> Arrangement:
    """A continuum, or else the factor with the most levels, takes the axis. In a tie, the first in `ranked` does.

    The first of the others gives the colours and the rest the panels, with the strongest varying within a page.
    Further measured cues are averaged over, as their ranges would be nearly empty. So are the panels, if the design
    has such gaps that most curves would be single points. Blocks and visits always have panels of their own.
    """

    def claim(factor: str) -> tuple[bool, int]:
        return is_continuum(design, factor), min(len(design.levels[factor]), _MOST_STEPS + 1)

    axis = max(ranked, key=claim)
    others = [factor for factor in ranked if factor != axis]
    in_steps = [factor for factor in others if not is_measured(design, factor)]
    few = [factor for factor in in_steps if can_colour(design, factor) and len(design.levels[factor]) <= _MOST_SHADES]
    measured = [factor for factor in others if factor not in in_steps]
    colour = next(iter(few + measured), "")
    panels = tuple(factor for factor in reversed(in_steps) if factor != colour)
    apart = [*in_steps, *design.occasions]
    curves = Counter(tuple(condition[factor] for factor in apart) for condition in design.conditions)
    if is_continuum(design, axis) and median(curves.values()) == 1:
        panels = ()
    return Arrangement(axis, colour=colour, panels=(*panels, *design.occasions))


def for_categories(design: Design, ranked: Sequence[str]) -> Arrangement:
    """The answers give the colours, so the factor that would have had them joins the panels."""
    usual = for_conditions(design, ranked)
    panels = [factor for factor in (*usual.panels, usual.colour) if factor and factor not in design.occasions]
    return Arrangement(usual.x, colour=ANSWER, panels=(*panels, *design.occasions))


def with_answers(arrangement: Arrangement) -> Arrangement:
    """Categories cannot be averaged over, so they take the colours if those are free, and else the last panels."""
    if ANSWER in (arrangement.colour, *arrangement.panels):
        return arrangement
    if arrangement.colour:
        return replace(arrangement, panels=(*arrangement.panels, ANSWER))
    return replace(arrangement, colour=ANSWER)


def for_comparison(design: Design, ranked: Sequence[str], colour: str, *, categories: bool) -> Arrangement:
    """The groups or the occasions give the colours. With categories, the answers need the panels."""
    axis = for_conditions(design, ranked).x
    occasions = [factor for factor in design.occasions if factor != colour]
    cues = () if categories or occasions else _few_panels(design, ranked, [axis])
    return Arrangement(axis, colour=colour, panels=(*cues, *occasions))


def for_heat_map(design: Design, ranked: Sequence[str]) -> Arrangement:
    """The two strongest continua give the axes."""
    x, y, *_ = (factor for factor in ranked if is_continuum(design, factor))
    return Arrangement(x, y, panels=design.occasions or _few_panels(design, ranked, [x, y]))


def _few_panels(design: Design, ranked: Sequence[str], on_axes: Sequence[str]) -> tuple[str, ...]:
    """The other factors if they give a few panels without gaps. Otherwise none, and the figure averages over them."""
    in_steps = [factor for factor in ranked if not is_measured(design, factor)]
    others = [factor for factor in in_steps if factor not in on_axes]
    combinations = {tuple(condition[factor] for factor in in_steps) for condition in design.conditions}
    has_gaps = len(combinations) < math.prod(len(design.levels[factor]) for factor in in_steps)
    too_many = math.prod(len(design.levels[factor]) for factor in others) > _MOST_PANELS_UNASKED
    return () if has_gaps or too_many else tuple(others)

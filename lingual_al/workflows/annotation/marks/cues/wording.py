"""The chart, tables and sentences about the cues that raters follow."""

from dataclasses import replace

import numpy as np

from lingual_al.cues.results import Interval, Weight
from lingual_al.figures.chart import Chart
from lingual_al.figures.report import TextTable
from lingual_al.words import counted, listed
from lingual_al.workflows.annotation.marks.cues.choice import MOST_EXPLAINED, MOST_MISSING, CueFault, DroppedCue
from lingual_al.workflows.annotation.marks.cues.fit import RaterCues
from lingual_al.workflows.annotation.marks.wording import MEASURE_CAPTIONS
from lingual_al.workflows.listening.results.arrangement import in_reading_order
from lingual_al.workflows.listening.results.charts.weights import weights_chart

# The step that a slope is given for, by the cue's unit. No syllable varies by a whole second.
_STEPS = {"st": (1.0, "st"), "dB": (1.0, "dB"), "s": (0.1, "100 ms")}


def cues_chart(cues: RaterCues) -> Chart:
    """The Results page's chart of weights, with the measurements' captions."""
    named = [replace(weight, term=_caption(weight.term)) for weight in cues.weights]
    raters = list(cues.by_rater)
    title = f"Cues that {raters[0]} follows" if len(raters) == 1 else f"Cues that the {len(raters)} raters follow"
    note = "Each weight is the change in log-odds from a cue's low values to its high ones, with the other cues held."
    return replace(weights_chart(named, "a nucleus"), title=title, note=note)


def slopes_table(cues: RaterCues) -> TextTable:
    rows = []
    for weight in in_reading_order(cues.weights):
        caption = MEASURE_CAPTIONS[weight.term]
        values = cues.choice.values[:, cues.choice.cues.index(weight.term)]
        span = f"{caption.number(np.nanmin(values))} to {caption.number(np.nanmax(values))} {caption.unit}"
        rows.append([caption.caption, span, _weight(weight), _slope(weight)])
    return TextTable("Weights and slopes, in log-odds with 95% intervals", ["Cue", "Range", "Weight", "Slope"], rows)


def raters_table(cues: RaterCues) -> TextTable:
    """Each rater's own weights, with a row for each cue."""
    rows = []
    for weight in in_reading_order(cues.weights):
        position = cues.weights.index(weight)
        rows.append([_caption(weight.term), *(_weight(own[position]) for own in cues.by_rater.values())])
    return TextTable("Each rater's own weights", ["Cue", *cues.by_rater], rows)


def basis(cues: RaterCues) -> str:
    """What the fit rests on, and what was left out of it."""
    verdicts = counted(cues.verdicts, "blind verdict")
    sentences = [f"The fit has {verdicts} by {counted(len(cues.by_rater), 'rater')} on {cues.fitted:,} stretches."]
    if cues.complete < cues.judged:
        sentences.append(f"Of the {cues.judged:,} judged, {cues.judged - cues.complete:,} lack a cue and are left out.")
    if cues.fitted < cues.complete:
        sentences.append(f"The model takes no more, so they are a random sample of the {cues.complete:,} usable ones.")
    sentences += [_why_dropped(dropped) for dropped in cues.choice.dropped]
    return " ".join(sentences)


def method(cues: RaterCues) -> str:
    """A paragraph for a paper."""
    effects = []
    if len(cues.by_rater) > 1:
        effects.append("uncorrelated random intercepts and slopes for raters")
    if cues.stretch_effects:
        effects.append("random intercepts for stretches")
    model = f"mixed logistic regression, with {listed(effects)}" if effects else "logistic regression"
    names = listed([_in_sentence(cue) for cue in cues.choice.cues])
    return (
        f"Blind verdicts (nucleus or not) were modelled by {model}. The predictors were main effects of the {names}, "
        "each winsorised at its 2.5th and 97.5th percentiles. A measurement was left out if it was missing in over "
        f"{MOST_MISSING:.0%} of the judged stretches, hardly varied, or had over {MOST_EXPLAINED:.0%} of its variance "
        "explained by the predictors before it. The model had weak priors and was fitted by expectation propagation. "
        "A weight is a predictor's slope times its winsorised range. The cues were observed and not manipulated, so a "
        "weight may also reflect whatever goes with its cue, such as syntax or the speaker."
    )


def still_blind(stretches: int) -> str:
    return (
        f"Only your own verdicts are used, since you can still judge {stretches:,} of the others' stretches blind. "
        "If you include theirs, what you mark there afterwards does not count for agreement."
    )


def _why_dropped(dropped: DroppedCue) -> str:
    opening = f"The {_in_sentence(dropped.cue)} is not a cue here, as"
    if dropped.fault == CueFault.MISSING:
        return f"{opening} over {MOST_MISSING:.0%} of the stretches lack it."
    if dropped.fault == CueFault.CONSTANT:
        return f"{opening} it hardly varies."
    return f"{opening} it cannot be told from the {_in_sentence(dropped.resembles)}, whose weight stands for both."


def _caption(cue: str) -> str:
    return MEASURE_CAPTIONS[cue].caption


def _in_sentence(cue: str) -> str:
    caption = _caption(cue)
    return caption[0].lower() + caption[1:]


def _weight(weight: Weight) -> str:
    return _interval(Interval(weight.estimate, weight.lower, weight.upper), 1) if weight.separable else "–"


def _slope(weight: Weight) -> str:
    if weight.per_unit is None:
        return "–"
    step, name = _STEPS[MEASURE_CAPTIONS[weight.term].unit]
    return f"{_interval(Interval(*(value * step for value in weight.per_unit)), 2)} per {name}"


def _interval(interval: Interval, decimals: int) -> str:
    estimate, lower, upper = (f"{value:z.{decimals}f}".replace("-", "−") for value in interval)
    return f"{estimate} [{lower}, {upper}]"

"""The planner's charts."""

from collections.abc import Sequence

from lingual_al.cues.methods import LearnerMethod
from lingual_al.figures.chart import GREY, PALETTE, Axis, Chart, Layer, Line, Points, Rule
from lingual_al.workflows.listening.planning import wording
from lingual_al.workflows.listening.planning.plan import FIRST_LISTENER, LAST_LISTENER, StudyPlan
from lingual_al.workflows.listening.wording import METHOD_CAPTIONS

_MOST_LINES = 2 * len(PALETTE)  # each colour once solid and once dashed
_METHOD_SPACING = 0.2  # of the distance between two cues


def power_chart(plan: StudyPlan, terms: Sequence[int]) -> Chart:
    """The chance of detecting each of these terms, by the number of listeners."""
    sizes = plan.forecast.experiment.sizes
    power = plan.forecast.power
    hardest_first = sorted(terms, key=lambda term: power[:, term].sum())
    shown = sorted(hardest_first[:_MOST_LINES])

    layers: list[Layer] = []
    for colour, term in enumerate(shown):
        layers.append(Line(sizes, 100 * power[:, term], plan.terms[term], colour, dashed=colour >= len(PALETTE)))
    layers.append(Rule("y", 100 * plan.inputs.settings.chance))

    note = "Detected: the 95% interval excludes zero, on the expected side."
    if len(shown) < len(terms):
        note += f" The {len(shown)} hardest are shown."
    listeners = Axis("Listeners in all" if plan.inputs.groups else "Listeners", (0, sizes[-1]))
    return Chart("Chance of detection", listeners, Axis("Chance (%)", (0, 100)), layers, note)


def own_weights_chart(plan: StudyPlan) -> Chart:
    """How well listeners' own weights agree with their true ones, by cue and method.

    If listeners are all alike there is nothing to correlate, and the chart shows the errors.
    """
    listeners_differ = any(precision.correlation is not None for precision in plan.own_weights().values())
    layers: list[Layer] = []
    shown: list[float] = []
    for method in plan.forecasts:
        colour = list(LearnerMethod).index(method)
        values, places = [], []
        for place, precision in enumerate(plan.own_weights(method).values()):
            value = precision.correlation if listeners_differ else precision.error
            if value is not None:
                values.append(value)
                places.append(place + _METHOD_SPACING * (colour - 1))
        layers.append(Points(values, places, METHOD_CAPTIONS[method], colour))
        shown += values

    lengths = [f"{forecast.median_trials} ({METHOD_CAPTIONS[method]})" for method, forecast in plan.forecasts.items()]
    note = f"Trials in a typical session: {', '.join(lengths)}."
    if listeners_differ:
        measure = Axis("Correlation with the true weights", (min(0, *shown), 1))
    else:
        measure = Axis("Typical error (log-odds)", (0, max(shown, default=1)))
        note += " Listeners' weights do not differ, so there is no correlation."
    return Chart("Precision of listeners' own weights", measure, Axis(categories=plan.inputs.cues), layers, note)


def error_chart(plan: StudyPlan) -> Chart:
    """How far the first and the last listener's own estimates are from the truth, by trial and method."""
    layers: list[Layer] = []
    for method, forecast in plan.forecasts.items():
        trials = forecast.experiment.trial_points
        colour = list(LearnerMethod).index(method)
        layers.append(Line(trials, forecast.error[FIRST_LISTENER], "", colour, dashed=True))
        layers.append(Line(trials, forecast.error[LAST_LISTENER], METHOD_CAPTIONS[method], colour))
    # Empty lines explain the dashes in the legend.
    layers.append(Line([], [], "first listener", GREY, dashed=True))
    layers.append(Line([], [], "last listener", GREY))

    largest_error = max(float(forecast.error.max()) for forecast in plan.forecasts.values())
    trial_axis = Axis("Trials", (0, max(forecast.experiment.trials for forecast in plan.forecasts.values())))
    error_axis = Axis("RMSE (share of the scale)" if plan.inputs.scale.is_ordered else "RMSE", (0, largest_error))
    title = f"Error of one listener's {wording.mean_answers(plan.inputs.scale)}"
    return Chart(title, trial_axis, error_axis, layers, wording.own_probabilities(plan))

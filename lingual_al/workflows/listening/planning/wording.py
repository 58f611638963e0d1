"""The planner's inputs and results as sentences and tables of text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from lingual_al.cues.expectations import fitted_terms, labelled, term_names
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.naming import direction
from lingual_al.cues.scale import Scale
from lingual_al.figures.report import TextTable
from lingual_al.words import counted, listed
from lingual_al.workflows.listening.planning.assumptions import Inputs, PilotSize
from lingual_al.workflows.listening.planning.edits import Compared, comparisons
from lingual_al.workflows.listening.planning.plan import LAST_LISTENER, PlanAdvice, StudyPlan, comparison_studies
from lingual_al.workflows.listening.planning.simulate import Simulation
from lingual_al.workflows.listening.results.occasions import BLOCK, VISIT
from lingual_al.workflows.listening.wording import METHOD_CAPTIONS

_MOST_TERMS_NAMED = 5
_USUAL_RMSE = 0.1


@dataclass(frozen=True)
class ValuesText:
    """Names, each with numbers to type over. An empty cell takes no number."""

    header: list[str]
    rows: list[tuple[str, ...]]
    meanings: list[tuple[str, ...]]  # of each row's numbers


def design_size(inputs: Inputs) -> str:
    design = inputs.scenario.design
    size = f"{len(design):,} conditions"
    if len(design.items) > 1:
        size += f" and {len(design.items):,} items"
    return f"{size}: {' × '.join(design.factors)}"


def effects_text(inputs: Inputs) -> ValuesText:
    """Each term's weight and, for a cue, how much listeners differ in it."""
    design = inputs.scenario.design
    weight_sd = inputs.weight_sd
    text = ValuesText(["Term", "Log-odds", "SD"], [], [])
    terms = product(fitted_terms(design, inputs.scale), inputs.scale.compared)
    for (term, label), name, weight in zip(terms, term_names(design, inputs.scale), inputs.weights, strict=True):
        of_weight = f"Above 0 means {direction(design, term, label, scale=inputs.scale)}."
        if name in weight_sd:
            text.rows.append((name, f"{weight:z.2f}", f"{weight_sd[name]:.2f}"))
            text.meanings.append((of_weight, "How much listeners' weights differ. Clear it for the usual SD."))
        else:
            text.rows.append((name, f"{weight:z.2f}", ""))
            text.meanings.append((of_weight, "Listeners are taken to share an interaction."))
    return text


def mean_answers(scale: Scale) -> str:
    """What a scenario gives for each condition."""
    return "ratings" if scale.is_ordered else "probabilities"


def probabilities_text(inputs: Inputs) -> ValuesText:
    """Each condition's mean answer. With categories, it has a row for each label."""
    scenario, scale = inputs.scenario, inputs.scale
    title, meaning = f"P(“{scale.labels[0]}”)", "A typical listener's. The effects follow these."
    if scale.is_ordered:
        title, meaning = "Mean", f"A typical listener's, from {scale.lowest} to {scale.highest}."
    elif scale.has_categories:
        title, meaning = "P", "A typical listener's. The other labels share the rest."
    text = ValuesText(["Condition", title], [], [])
    cells = product(scenario.design.conditions, scale.labels if scale.has_categories else [""])
    for (condition, label), mean in zip(cells, scenario.probability.flat, strict=True):
        levels = ", ".join(str(level) for level in condition.values())
        text.rows.append((labelled(levels, label), f"{scale.value_at(mean) if scale.is_ordered else mean:z.2f}"))
        text.meanings.append((meaning,))
    return text


def comparisons_text(inputs: Inputs) -> ValuesText:
    """How each cue's weight changes in each of the plan's comparisons."""
    changes = comparisons(inputs)
    captions = [_comparison_captions(inputs, compared) for compared in changes]
    rows = [(cue, *(f"{by_cue.get(cue, 0):z.2f}" for by_cue in changes.values())) for cue in inputs.cues]
    meanings = tuple(meaning for _, meaning in captions)
    return ValuesText(["Cue", *(title for title, _ in captions)], rows, [meanings] * len(rows))


def _comparison_captions(inputs: Inputs, compared: Compared | str) -> tuple[str, str]:
    """A column's title and its meaning."""
    if compared == Compared.GROUPS:
        first, second = inputs.groups
        return f"{second} − {first}", f"The weight in group {second} minus that in group {first}."
    if isinstance(compared, str):
        return compared, f"The change in the weight for one SD of {compared}."
    if inputs.occasion == VISIT:
        return "Change", "The weight on the second visit minus that on the first."
    return "Change", f"The weight in “{inputs.test_blocks[-1].name}” minus that in “{inputs.test_blocks[0].name}”."


def caveat_note(inputs: Inputs) -> str:
    """What to keep in mind about the expectations. It is empty if there is nothing."""
    caveat = inputs.caveat
    sentences = []
    if isinstance(caveat, PilotSize):
        size = f"{counted(caveat.answers, 'answer')} in {counted(caveat.sessions, 'session')}"
        sentences.append(f"Taken from {size}. A small pilot is a rough guide.")
        if inputs.groups and caveat.groups > len(inputs.groups):
            sentences.append(f"The two largest of its {caveat.groups} groups are compared.")
    elif caveat is not None:
        sentences.append(str(caveat))
    if inputs.unknown_cues:
        names = listed(inputs.unknown_cues, _MOST_TERMS_NAMED)
        sentences.append(f"The design has no {names}, so the SDs and comparisons given for that are left out.")
    return " ".join(sentences)


def every_goal(plan: StudyPlan) -> str:
    """A caption for the terms in `plan.cues`."""
    return "Every cue and comparison" if comparisons(plan.inputs) else "Every cue"


def headline(plan: StudyPlan, terms: Sequence[int]) -> str:
    """The size of a study that should detect each of these terms."""
    settings = plan.inputs.settings
    advice = plan.advice(terms)
    session = f"{_trials_each(plan)}, about {counted(plan.minutes, 'minute')} a session"
    if advice.missed:
        return f"More than {_study_size(plan, settings.listeners)}, at {session}."
    if advice.reached:
        return f"{_study_size(plan, max(advice.reached.values()))}, {session}."
    return "No effect is expected, so there is nothing to detect."


def _trials_each(plan: StudyPlan) -> str:
    forecast = plan.forecast
    experiment, lengths = forecast.experiment, forecast.block_trials
    trials = f"{counted(forecast.median_trials, 'trial')} each"
    if plan.inputs.occasion == VISIT:
        trials = f"{counted(max(lengths), 'trial')} on each of two visits"
    elif plan.inputs.occasion == BLOCK:
        trials = f"{' + '.join(map(str, lengths))} test trials each"
    most = [block.most_trials(experiment.method, 0) for block in experiment.blocks]
    return trials if list(lengths) == most else f"typically {trials}"


def _study_size(plan: StudyPlan, listeners: int) -> str:
    size = counted(listeners, "listener")
    if not plan.inputs.groups:
        return size
    in_each, left_over = divmod(listeners, 2)
    share = f"{in_each} or {in_each + 1}" if left_over else str(in_each)
    return f"{size} in all ({share} in each group)"


def details(plan: StudyPlan, terms: Sequence[int]) -> str:
    """The sentences that qualify the headline."""
    advice = plan.advice(terms)
    sentences = []
    if advice.reached:
        sentences.append(_reached_terms(plan, advice))
    if advice.missed:
        sentences.append(_missed_terms(plan, advice))
    if advice.listeners_to_try:
        sentences.append(f"Simulate again with about {_study_size(plan, advice.listeners_to_try)}, or more trials.")
    if not advice.reached and not advice.missed:
        sentences.append("The chances shown are those of a false alarm.")
    sentences += _own_weights(plan)
    if plan.inputs.settings.trials:
        sentences.append("Every planned session has all these trials, whatever Set up says.")
    return " ".join(sentences)


def _reached_terms(plan: StudyPlan, advice: PlanAdvice) -> str:
    listeners = max(advice.reached.values())
    verb = "gives" if listeners == 1 else "give"
    names = listed(list(advice.reached), _MOST_TERMS_NAMED)
    if len(advice.reached) > 1:
        names = f"each of {names}"
    chance = plan.inputs.settings.chance
    return f"{counted(listeners, 'listener')} {verb} a chance of {chance:.0%} or more to detect {names}."


def _missed_terms(plan: StudyPlan, advice: PlanAdvice) -> str:
    settings = plan.inputs.settings
    names = listed([f"{name} ({chance:.0%})" for name, chance in advice.missed.items()], _MOST_TERMS_NAMED)
    return f"With {settings.listeners}, the chance stays below {settings.chance:.0%} for {names}."


def _own_weights(plan: StudyPlan) -> list[str]:
    """A sentence, unless no cue varies within listeners."""
    precisions = plan.own_weights()
    errors = {cue: precision.error for cue, precision in precisions.items() if precision.error is not None}
    correlations = [precision.correlation for precision in precisions.values() if precision.correlation is not None]
    if not errors:
        return []
    sizes = _span(list(errors.values()))
    if len(errors) <= _MOST_TERMS_NAMED:
        sizes = listed([f"{error:.2f} for {cue}" for cue, error in errors.items()])
    sentence = f"A listener's own weight is typically off by {sizes}"
    if correlations:
        sentence += f" (correlation with the true weights: {_span(correlations)})"
    return [f"{sentence}."]


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys([f"{min(values):z.2f}", f"{max(values):z.2f}"]))


def own_probabilities(plan: StudyPlan) -> str:
    """How near the truth the last listener's probabilities come."""
    final_error = plan.forecast.error[LAST_LISTENER, -1]
    scale = plan.inputs.scale
    distance = f"{final_error:.2f} of the scale" if scale.is_ordered else f"{final_error:.2f}"
    sentence = f"A later listener's own {mean_answers(scale)} end up about {distance} from the truth (RMSE)"
    target = plan.inputs.listening.target_rmse or _USUAL_RMSE
    trials = plan.forecast.trials_needed(target)
    if trials:
        sentence += f", and are within {target:.2f} after {counted(trials, 'trial')}"
    return f"{sentence}."


def basis_of(plan: StudyPlan) -> str:
    """How many virtual studies the plan rests on, and so how sure its chances are."""
    settings = plan.inputs.settings
    done = plan.forecast.studies
    studies = str(done) if done >= settings.studies else f"only {done} of {settings.studies}"
    return (
        f"{METHOD_CAPTIONS[plan.inputs.method]} method, from {studies} virtual studies: "
        f"a chance near {settings.chance:.0%} is good to about ±{100 * plan.chance_margin:.0f} points."
    )


def power_table(plan: StudyPlan) -> TextTable:
    """Each term's effect and chance, and the listeners that it needs under each method."""
    settings = plan.inputs.settings
    header = ["Term", "Effect", f"Chance with {settings.listeners}"]
    header += [METHOD_CAPTIONS[method] for method in plan.forecasts]
    rows = []
    for term, (name, chance) in enumerate(plan.power.items()):
        row = [name, f"{plan.weights[term]:+z.2f}", f"{chance:.0%}"]
        row += [_listeners_needed(plan, term, method) for method in plan.forecasts]
        rows.append(row)
    in_all = " in all" if plan.inputs.groups else ""
    note = (
        f"Under each method: the listeners needed{in_all} for {settings.chance:.0%}. "
        f"The methods that are only compared are rougher, from up to {comparison_studies(plan.inputs)} studies."
    )
    return TextTable("Each term", header, rows, note)


def own_weights_table(plan: StudyPlan) -> TextTable:
    """For each cue and method, how well listeners' own weights are found."""
    header = ["Cue", "Listeners' SD", "Method", "Trials", "Typical error", "Correlation"]
    rows = []
    for cue, sd in plan.inputs.weight_sd.items():
        for method, forecast in plan.forecasts.items():
            precision = plan.own_weights(method)[cue]
            measures = ["–" if value is None else f"{value:z.2f}" for value in (precision.error, precision.correlation)]
            rows.append([cue, f"{sd:.2f}", METHOD_CAPTIONS[method], str(forecast.median_trials), *measures])
    note = (
        f"Listeners' own weights against their true ones, in a study of {plan.inputs.settings.listeners}. "
        "The typical error is the RMSE in log-odds, and the trials are those of a median session."
    )
    return TextTable("Listeners' own weights", header, rows, note)


def _listeners_needed(plan: StudyPlan, term: int, method: LearnerMethod) -> str:
    if not plan.is_expected(term):
        return "no effect"
    needed = plan.listeners_needed(term, method)
    return str(needed) if needed else f"over {plan.inputs.settings.listeners}"


def checkpoint_table(simulation: Simulation) -> TextTable:
    """How close a simulation's estimates came after each number of trials."""
    header = ["After trial", "r to truth", "RMSE to truth", "RMSE to first answers", "One agent's RMSE to truth"]
    rows = []
    for checkpoint in simulation.checkpoints:
        measures = [checkpoint.r, checkpoint.rmse, checkpoint.rmse_responses, checkpoint.rmse_individual]
        cells = ["undefined" if math.isnan(value) else f"{value:.2f}" for value in measures]
        rows.append([str(checkpoint.trial), *cells])
    return TextTable("Estimates against the truth", header, rows)


def five_percent_measures(simulation: Simulation) -> list[str]:
    """A sentence for each of the paper's two 5% measures."""
    return [
        f"Speed: the RMSE gains under 5% {_at_trial(simulation.speed_trial)}.",
        f"Stopping: estimates change under 5% {_at_trial(simulation.stop_trial)}.",
    ]


def _at_trial(trial: int | None) -> str:
    return f"at trial {trial}" if trial else "at no trial"

"""Changes to the expectations that the user types: the factors, a probability, an effect, an SD or a comparison."""

import math
from enum import Enum
from itertools import product

import numpy as np

from lingual_al.cues.design import MAX_CONDITIONS, Design
from lingual_al.cues.expectations import with_weights
from lingual_al.cues.scale import TWO_CHOICES
from lingual_al.errors import UserError
from lingual_al.parsing import column_name, read_number
from lingual_al.project.settings.plan import MAX_WEIGHT
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.planning.scenario import is_scenario, without_effects

UNNAMED_COVARIATE = "covariate"


class Compared(Enum):
    """What may change a cue's weight, other than a covariate. Each value is its field of PlanSettings."""

    GROUPS = "group_differences"
    OCCASIONS = "changes"


def with_factors(inputs: Inputs, text: str) -> Inputs:
    """Plan a fully crossed design from lines such as "accent: early, late", with no effects yet."""
    factors = _read_factors(text)
    count = math.prod(len(levels) for levels in factors.values())
    if count > MAX_CONDITIONS:
        raise UserError(f"These factors make {count:,} conditions, and the limit is {MAX_CONDITIONS:,}.")
    conditions = [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]
    return inputs.of_one_group().with_own_design(without_effects(Design(conditions), inputs.link))


def with_probability(inputs: Inputs, row: int, text: str) -> Inputs:
    """Expect the typed probability or mean rating in one condition.

    With categories, each condition has a row for each label, and its other labels share what is left.
    """
    scale, probability = inputs.scale, inputs.scenario.probability.copy()
    if scale.is_ordered:
        advice = f"A mean rating lies between {scale.lowest} and {scale.highest}."
        probability[row] = scale.position_of(_number_between(text, scale.lowest, scale.highest, advice))
        return inputs.expecting(probability)
    typed = _number_between(text, 0, 1, "A probability lies between 0 and 1, such as 0.75.")
    if scale.has_categories:
        condition, label = divmod(row, scale.size)
        others = np.delete(probability[condition], label) + 1e-300  # if all are 0, they share alike
        probability[condition] = np.insert((1 - typed) * others / others.sum(), label, typed)
    else:
        probability[row] = typed
    return inputs.expecting(probability)


def with_weight(inputs: Inputs, term: int, text: str) -> Inputs:
    """Expect the typed effect, in log-odds, for one term. The other terms keep theirs."""
    scenario = inputs.scenario
    return inputs.expecting(
        with_weights(scenario.design, scenario.probability, {term: _read_effect(text)}, inputs.link)
    )


def with_cue_sd(inputs: Inputs, cue: int, text: str) -> Inputs:
    """Let listeners differ by the typed SD in one cue, or as much as usual if nothing is typed."""
    by_cue = {name: sd for name, sd in inputs.settings.cue_sd.items() if name in inputs.cues}
    if inputs.settings.weight_sd is not None:  # the other cues keep it as their own
        by_cue = inputs.weight_sd
    name = inputs.cues[cue]
    if text.strip():
        by_cue[name] = _number_between(text, 0, MAX_WEIGHT, f"An SD is in log-odds, from 0 to {MAX_WEIGHT:g}.")
    else:
        by_cue.pop(name, None)
    return inputs.changed(weight_sd=None, cue_sd=by_cue)


def with_groups(inputs: Inputs, wanted: bool) -> Inputs:
    """Plan two groups that do not differ yet, or one group."""
    return inputs.changed(group_differences=dict.fromkeys(inputs.cues, 0.0) if wanted else {})


def with_covariates(inputs: Inputs, wanted: bool) -> Inputs:
    """Plan the study's covariates, or an unnamed one if it has none, with no effects yet. Or plan without any."""
    names = inputs.listening.covariates or (UNNAMED_COVARIATE,)
    effects = {name: dict.fromkeys(inputs.cues, 0.0) for name in names}
    return inputs.changed(covariate_effects=effects if wanted else {})


def with_visits(inputs: Inputs, wanted: bool) -> Inputs:
    """Plan two visits that do not differ yet, or one."""
    return inputs.changed(changes=dict.fromkeys(inputs.cues, 0.0) if wanted else {})


def comparisons(inputs: Inputs) -> dict[Compared | str, dict[str, float]]:
    """The expected changes by cue, for all that the plan compares. A covariate is given by its name."""
    found: dict[Compared | str, dict[str, float]] = {}
    if inputs.groups:
        found[Compared.GROUPS] = inputs.settings.group_differences
    found.update(inputs.settings.covariate_effects.items())
    if inputs.occasion:
        found[Compared.OCCASIONS] = inputs.settings.changes
    return found


def with_change(inputs: Inputs, cue: int, compared: Compared | str, text: str) -> Inputs:
    """Expect a cue's weight to change by the typed amount in one of the `comparisons`."""
    before = comparisons(inputs)[compared]
    by_cue = {name: before.get(name, 0.0) for name in inputs.cues}
    by_cue[inputs.cues[cue]] = _read_effect(text) if text.strip() else 0.0
    if isinstance(compared, Compared):
        return inputs.changed(**{compared.value: by_cue})
    return inputs.changed(covariate_effects=inputs.settings.covariate_effects | {compared: by_cue})


def _read_effect(text: str) -> float:
    advice = f"An effect is in log-odds, from -{MAX_WEIGHT:g} to {MAX_WEIGHT:g}."
    return _number_between(text, -MAX_WEIGHT, MAX_WEIGHT, advice)


def _read_factors(text: str) -> dict[str, list[str]]:
    factors: dict[str, list[str]] = {}
    for line in text.splitlines():
        if not line.strip():
            continue
        typed_name, _, typed_levels = line.partition(":")
        name = column_name(typed_name)
        levels = _read_levels(typed_levels)
        if not name or len(levels) < 2:
            raise UserError(f"“{line.strip()}” needs a name and two or more levels, such as “accent: early, late”.")
        if name in factors or is_scenario([name], TWO_CHOICES):
            raise UserError(f"The name {name} is taken. Give each factor a name of its own.")
        factors[name] = levels
    return factors


def _read_levels(text: str) -> list[str]:
    """The distinct levels, in the order typed. Semicolons part levels that have decimal commas."""
    separator = ";" if ";" in text else ","
    levels = [level.strip() for level in text.split(separator) if level.strip()]
    return list(dict.fromkeys(levels))


def _number_between(text: str, least: float, most: float, advice: str) -> float:
    number = read_number(text)
    if number is None or not least <= number <= most:
        raise UserError(f"“{text}” cannot be used. {advice}")
    return number

"""An R script that fits the app's model of the weights to the exported responses.

resources/analysis/ has its fixed parts: one for each kind of answer, and one that reads responses.csv and defines the
functions that code a column. This adds the study's own predictors and formula, from the fitted model's structure.
"""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from lingual_al.cues.covariates import CovariateTerm
from lingual_al.cues.design import Design, level_value
from lingual_al.cues.scale import Scale
from lingual_al.locations import bundled
from lingual_al.workflows.exchange.responses import FIELD_PREFIX
from lingual_al.workflows.listening.results.analysis import Analysis

_R_KEYWORDS = ("if", "else", "repeat", "while", "function", "for", "in", "next", "break")
_MODEL_COLUMNS = ("outcome", "participant", "item", "cell", "count")
_NEEDS_ESCAPE = re.compile(r'[^ -~]|["\\]')  # all but printable ASCII, and the quote and the backslash


class _Predictors:
    """The numeric columns of the data frame `d`, each under a name that R accepts."""

    def __init__(self) -> None:
        self.expressions: dict[str, str] = {}

    def add(self, wanted_name: str, expression: str) -> str:
        name = _identifier(wanted_name, [*_MODEL_COLUMNS, *self.expressions])
        self.expressions[name] = expression
        return name


def script_text(analysis: Analysis, columns: Sequence[str]) -> str:
    """`columns` are the factors' in responses.csv. The coding makes R's coefficients the app's weights."""
    predictors = _Predictors()
    terms = _code_terms(analysis.design, columns, predictors)
    features = _code_features(analysis, predictors)
    fixed, random = _fixed_terms(analysis, terms, features), _random_effects(analysis, terms)

    scale = analysis.fit.scale
    if scale.has_categories:
        kind, fitting = "categories", _fitting_categories(scale, fixed, random, predictors.expressions)
    elif scale.is_ordered:
        kind, fitting = "ratings", _fitting_ratings(fixed, random)
    else:
        kind, fitting = "two_choices", _fitting_two_choices(fixed, random, analysis.fit.lapse_rate)
    folder = bundled("resources") / "analysis"
    lines = [(folder / f"{part}.R").read_text(encoding="utf-8") for part in (kind, "reading")]
    lines += [f"d${name} <- {expression}" for name, expression in predictors.expressions.items()]
    return "\n".join([*lines, "", *fitting]) + "\n"


def _code_terms(design: Design, columns: Sequence[str], predictors: _Predictors) -> list[list[str]]:
    """For each column of the regression, the predictors whose product it is. The intercept has none."""
    names = {}
    for position, (factor, column) in enumerate(zip(design.factors, columns, strict=True)):
        coded_levels = design.regression.coding[position]
        for level in coded_levels:
            wanted_name = factor if len(coded_levels) == 1 else f"{factor}_{design.levels[factor][level]}"
            names[position, level] = predictors.add(wanted_name, _factor_code(design, factor, column, level))
    terms = [[names[key] for key in zip(term.factors, term.levels, strict=True)] for term in design.regression.terms]
    return [[], *terms]


def _factor_code(design: Design, factor: str, column: str, level: int) -> str:
    values = design.values(factor)
    if values is not None:
        return _slope(column, values[0], values[-1], (values[0] + values[-1]) / 2)
    levels = [str(name) for name in design.levels[factor]]
    if factor in design.occasions:
        share = -design.regression.coding[design.factors.index(factor)][level][0]
        return f"dummy({_string(column)}, {_string(levels[level])}, {share:.10g})"
    if design.ordered[factor] or len(levels) == 2:
        return f"steps({_string(column)}, c({', '.join(map(_string, levels))}))"
    return f"dummy({_string(column)}, {_string(levels[level])}, 1 / {len(levels)})"


def _code_features(analysis: Analysis, predictors: _Predictors) -> list[list[str]]:
    """For each of the model's features, its predictor. The constant has none."""
    structure = analysis.fit.structure
    features: list[list[str]] = [[]]
    for group, share in zip(structure.groups[1:], structure.group_shares[1:], strict=True):
        features.append([predictors.add(f"group_{group}", f'dummy("group", {_string(group)}, {share:.10g})')])
    for covariate in structure.covariates:
        features.append([predictors.add(covariate.name.rstrip("]"), _covariate_code(covariate))])
    return features


def _covariate_code(term: CovariateTerm) -> str:
    column = FIELD_PREFIX + term.covariate
    if term.span:
        code = _slope(column, level_value(term.first), level_value(term.last), term.mean)
    else:
        code = f"dummy({_string(column)}, {_string(str(term.last))}, {term.mean:.10g})"
    return f"average_if_missing({_string(column)}, {code})" if term.missing else code


def _slope(column: str, first: float | None, last: float | None, centre: float) -> str:
    return f"slope({_string(column)}, from = {first:.10g}, to = {last:.10g}, centre = {centre:.10g})"


def _fixed_terms(analysis: Analysis, terms: list[list[str]], features: list[list[str]]) -> list[str]:
    products = [terms[column] + features[feature] for feature, column in np.argwhere(analysis.fit.structure.fixed)]
    return [":".join(product) or "1" for product in products]


def _random_effects(analysis: Analysis, terms: list[list[str]]) -> dict[str, list[str]]:
    """The effects that vary, for listeners and for items if they have any. The first is always their bias, 1."""
    structure = analysis.fit.structure
    columns_by_unit = {"participant": structure.by_listener, "item": structure.by_item}
    return {
        unit: [":".join(terms[column]) or "1" for column in np.flatnonzero(columns)]
        for unit, columns in columns_by_unit.items()
        if columns.any()
    }


def _wrapped(formula: str) -> list[str]:
    """Lines break only after a plus sign, where R knows that the formula goes on."""
    unbreakable = formula.replace(" ", "\0").replace("+\0", "+ ")
    lines = textwrap.wrap(unbreakable, 110, break_long_words=False, break_on_hyphens=False)
    return ["  " + line.replace("\0", " ") for line in lines]


def _fitting_ratings(fixed: list[str], random: dict[str, list[str]]) -> list[str]:
    """clmm has no `||`, so each slope is a term of its own."""
    parts = list(fixed)
    for unit, effects in random.items():
        parts += [f"(1 | {unit})", *(f"(0 + {slope} | {unit})" for slope in effects[1:])]
    return [
        "d$outcome <- factor(d$outcome, ordered = TRUE)",
        "formula <- outcome ~",
        *_wrapped(" + ".join(parts)),
        "",
        f"model <- {'clmm' if random else 'clm'}(formula, data = d)",
        "print(summary(model))",
    ]


def _fitting_categories(
    scale: Scale, fixed: list[str], random: dict[str, list[str]], used: Collection[str]
) -> list[str]:
    """As in the app, listeners and items have effects on every label, the reference too."""
    indicators: dict[str, str] = {}
    for label in scale.labels:
        indicators[label] = _identifier(f"is_{label}", [*used, *indicators.values()])

    def for_each(labels: Sequence[str], effects: list[str]) -> str:
        each = " + ".join(indicators[label] for label in labels)
        slopes = [effect for effect in effects if effect != "1"]
        return f"{each} + ({each}):({' + '.join(slopes)})" if slopes else each

    parts = ["0", for_each(scale.compared, fixed), "(1 | cell)"]
    parts += [f"diag(0 + {for_each(scale.labels, effects)} | {unit})" for unit, effects in random.items()]
    variances = len(scale.labels) * sum(map(len, random.values()))
    return [
        f"counts <- counts_by_cell(d, c({', '.join(map(_string, indicators.values()))}))",
        "formula <- count ~",
        *_wrapped(" + ".join(parts)),
        "",
        f"model <- fit_multinomial(formula, counts, variances = {variances})",
        "print(summary(model))",
    ]


def _fitting_two_choices(fixed: list[str], random: dict[str, list[str]], lapse_rate: float) -> list[str]:
    parts = list(fixed)
    for unit, effects in random.items():
        parts.append(f"({' + '.join(effects)} {'||' if len(effects) > 1 else '|'} {unit})")
    family = f"with_lapses({lapse_rate:.4g})"
    if random:
        plain = "glmer(formula, d, binomial, control)"
        lapsing = f'glmer(formula, d, {family}, control_with_lapses, start = getME(model, c("theta", "fixef")))'
    else:
        plain, lapsing = "glm(formula, binomial, d)", f"glm(formula, {family}, d)"
    lines = [
        "formula <- outcome ~",
        *_wrapped(" + ".join(parts)),
        "formula <- estimable(formula)",
        "",
        'cat("The model without lapses. These are the app\'s weights with lapses turned off.\\n")',
        f"model <- {plain}",
        "print(summary(model), correlation = FALSE)",
    ]
    if lapse_rate:
        lines += [
            "",
            'cat("\\nThe same model with the lapse rate that the app estimated. These are the exported weights.\\n")',
            "try({  # lme4 sometimes fails with a link of one's own",
            f"  model_with_lapses <- {lapsing}",
            "  print(summary(model_with_lapses), correlation = FALSE)",
            "})",
        ]
    return lines


def _string(text: str) -> str:
    """An R string in ASCII, which reads the same in every locale."""
    escaped = _NEEDS_ESCAPE.sub(lambda match: f"\\U{{{ord(match[0]):x}}}", text)
    return f'"{escaped}"'


def _identifier(text: str, used: Collection[str]) -> str:
    """A name for R that is as close to the text as it can be, and not among those `used`."""
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"\W", "_", unaccented)
    if not name[:1].isalpha() or name in _R_KEYWORDS:
        name = f"x{name}"
    while name in used:
        name += "_"
    return name

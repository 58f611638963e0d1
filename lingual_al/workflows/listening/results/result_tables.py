"""The exported tables of a joint fit, and the R script that repeats it. Users' scripts rely on the columns' names."""

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.results import Interval, Summary, Weight
from lingual_al.cues.scale import Scale
from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import rounded
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.results.analysis import Analysis, Scope, ScopedSummary, scopes
from lingual_al.workflows.listening.results.categories import compared_fits, summary_by_label
from lingual_al.workflows.listening.results.cells import in_own_numbers
from lingual_al.workflows.listening.results.columns import PROBABILITY_PREFIX, ExportedColumns, Record, table_of
from lingual_al.workflows.listening.results.numbers import (
    ReportedNumber,
    occasion_numbers,
    study_numbers,
    summary_numbers,
)
from lingual_al.workflows.listening.results.occasions import occasion_kind
from lingual_al.workflows.listening.results.predictions import predict_labels
from lingual_al.workflows.listening.results.r_script import script_text
from lingual_al.workflows.listening.results.wording import scope_name

_WEIGHT_COLUMNS = ["term", "estimate", "lower", "upper", "direction", "separable"]


def analysis_script(project: Project, analysis: Analysis) -> str:
    """The R script that fits responses.csv."""
    return script_text(analysis, ExportedColumns.of(project).of_design(analysis.design))


def result_tables(project: Project, analysis: Analysis) -> list[OutputTable]:
    """The weights, the numbers derived from them, the conditions' estimates, the predictions and the reaction times."""
    scale = analysis.scale
    factors = ExportedColumns.of(project).of_design(analysis.design)
    everyone = [_weight_cells(scale, weight) for weight in analysis.fit.population.weights]
    others = []
    for part in scopes(analysis):
        if part.scope is not Scope.POPULATION:
            others += [_scope_cells(part) | _weight_cells(scale, weight) for weight in part.summary.weights]
    columns = [*_comparison_cells(scale, ""), *_WEIGHT_COLUMNS]
    return [
        table_of("weights", everyone, columns),
        table_of("listener_weights", others, ["scope", "name", *columns]),
        _conditions_table(analysis, factors),
        _predictions_table(project, analysis, factors),
        _numbers_table(analysis),
        _items_table(analysis),
        _reaction_times_table(analysis, factors),
        *_occasion_tables(analysis),
    ]


def _numbers_table(analysis: Analysis) -> OutputTable:
    records = []
    for part in scopes(analysis):
        numbers = summary_numbers(part.summary, analysis.units)
        if part.scope is Scope.POPULATION:
            numbers += study_numbers(analysis.fit)
        records += [_scope_cells(part) | _number_cells(analysis.scale, number) for number in numbers]
    return table_of("numbers", records)


def _occasion_tables(analysis: Analysis) -> list[OutputTable]:
    """Each block's or visit's numbers, and their changes. A study with one of each has neither table."""
    kinds = [occasion_kind(factor) for factor in analysis.design.occasions]
    earlier = [f"since_{kind}" for kind in kinds]
    own, changes = [], []
    for part in scopes(analysis):
        for number in occasion_numbers(part.summary, analysis.units):
            record = _scope_cells(part) | dict(zip(kinds, number.occasion, strict=True))
            if number.since:
                record |= zip(earlier, number.since, strict=True)
                changes.append(record | _number_cells(analysis.scale, number))
            else:
                own.append(record | _number_cells(analysis.scale, number))
    tables = {"occasions": own, "changes": changes}
    return [table_of(name, records, factors=kinds + earlier) for name, records in tables.items() if records]


def _items_table(analysis: Analysis) -> OutputTable:
    records: list[Record] = []
    for label, fit in compared_fits(analysis.fit).items():
        compared = _comparison_cells(analysis.scale, label)
        for item, by_term in fit.items.items():
            records += [{"item": item, **compared, "term": term} | _cells(own) for term, own in by_term.items()]
    columns = ["item", *_comparison_cells(analysis.scale, ""), "term", *Interval._fields]
    return table_of("item_weights", records, columns)


def _reaction_times_table(analysis: Analysis, factors: list[str]) -> OutputTable:
    times = analysis.reaction_times
    records = []
    for condition, levels in enumerate(_level_cells(analysis.design, factors)):
        if times and times.count[condition]:
            seconds, lower, upper = map(rounded, times.at(condition))
            records.append(
                levels | {"seconds": seconds, "lower": lower, "upper": upper, "answers": times.count[condition]}
            )
    return table_of("reaction_times", records, [*factors, "seconds", "lower", "upper", "answers"], factors)


def _conditions_table(analysis: Analysis, factors: list[str]) -> OutputTable:
    """With categories, a condition has a row for each label."""
    scale, levels = analysis.scale, _level_cells(analysis.design, factors)
    estimated = _estimate_columns(scale)
    header = ["scope", "name", *factors, *(["label"] if scale.has_categories else []), *estimated]
    rows = []
    for part in scopes(analysis):
        whose = list(_scope_cells(part).values())
        for label, summary in summary_by_label(part.summary).items():
            figures = _figures(scale, summary, difference=part.scope is Scope.DIFFERENCE)
            named = [label] if label else []
            for condition, answers, (*own, standardised) in zip(levels, summary.answers.tolist(), figures, strict=True):
                rows.append([*whose, *condition.values(), *named, *own, answers, standardised])
    name = "mean_ratings" if scale.is_ordered else "probabilities"
    return OutputTable(name, [*header, "observed", "answers", "standardised"], rows, maybe_numeric=factors)


def _predictions_table(project: Project, analysis: Analysis, factors: list[str]) -> OutputTable:
    scale, everyone = analysis.scale, analysis.fit.population
    levels = _level_cells(analysis.design, factors)
    if scale.has_categories:
        columns = [PROBABILITY_PREFIX + label for label in scale.labels]
        figures = [[rounded(share) for share in shares] for shares in everyone.estimate.probability.tolist()]
    else:
        columns = _estimate_columns(scale)
        figures = [own[: len(columns)] for own in _figures(scale, everyone)]
    records = []
    for prediction in predict_labels(project, analysis.design, scale, everyone):
        record: Record = {"file": prediction.file, "item": prediction.item}
        record |= levels[prediction.condition]
        record |= zip(columns, figures[prediction.condition], strict=True)
        record["predicted"] = prediction.label
        records.append(record)
    return table_of("predictions", records, factors=factors)


def _estimate_columns(scale: Scale) -> list[str]:
    return ["mean_rating" if scale.is_ordered else "probability", "lower", "upper"]


def _figures(scale: Scale, summary: Summary, *, difference: bool = False) -> list[list[float | None]]:
    """Each condition's estimate with its bounds, and its observed and standardised values."""
    estimate = summary.estimate
    arrays = (estimate.probability, estimate.lower, estimate.upper, summary.observed, summary.standardised)
    figures = in_own_numbers(scale, np.column_stack(arrays), difference=difference)
    return [[rounded(figure) for figure in own] for own in figures.tolist()]


def _scope_cells(part: ScopedSummary) -> Record:
    return {"scope": part.scope.value, "name": scope_name(part)}


def _comparison_cells(scale: Scale, label: str) -> Record:
    """Which two categories a number compares."""
    return {"label": label, "reference": scale.reference} if scale.has_categories else {}


def _weight_cells(scale: Scale, weight: Weight) -> Record:
    return _comparison_cells(scale, weight.label) | {
        "term": weight.term,
        "estimate": rounded(weight.estimate),
        "lower": rounded(weight.lower),
        "upper": rounded(weight.upper),
        "direction": weight.direction,
        "separable": weight.separable,
    }


def _number_cells(scale: Scale, number: ReportedNumber) -> Record:
    about = {"quantity": number.kind.value, "term": number.term, "moved_by": number.moved_by, "unit": number.unit}
    return _comparison_cells(scale, number.label) | about | _cells(number.interval)


def _cells(interval: Interval) -> Record:
    """Six significant digits, and not four decimals, since a slope per hertz may be tiny."""
    return {name: float(f"{value:.6g}") for name, value in interval._asdict().items()}


def _level_cells(design: Design, factors: list[str]) -> list[Record]:
    """Each condition's levels, under their factors' columns."""
    return [dict(zip(factors, condition.values(), strict=True)) for condition in design.conditions]

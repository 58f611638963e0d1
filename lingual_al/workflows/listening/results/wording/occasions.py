"""Each block's or visit's weights and boundaries, and their changes, as a text table."""

from collections import Counter
from collections.abc import Mapping

from lingual_al.cues.design import Design
from lingual_al.cues.results import Summary
from lingual_al.cues.scale import Scale
from lingual_al.figures.report import TextTable
from lingual_al.words import capitalised
from lingual_al.workflows.listening.results.arrangement import from_paper
from lingual_al.workflows.listening.results.categories import compared_summaries
from lingual_al.workflows.listening.results.numbers import NumberKind, ReportedNumber, occasion_numbers
from lingual_al.workflows.listening.results.occasions import main_changes
from lingual_al.workflows.listening.results.wording.answers import (
    change_name,
    modelled_answer,
    occasion_name,
    occasion_noun,
)
from lingual_al.workflows.listening.results.wording.numbers import CAPTIONS, decimals_of, figures_of, unit_of

WITHIN_LISTENERS = "A difference is the change within listeners, where the same listeners had both."
_SHOWN = (NumberKind.WEIGHT, NumberKind.BOUNDARY, NumberKind.RELATIVE, NumberKind.INTERCEPT)


def occasions_table(design: Design, scale: Scale, summary: Summary, units: Mapping[str, str]) -> TextTable:
    """Each quantity's rows stand together. It has no rows unless there are several blocks or visits."""
    first = next(iter(compared_summaries(summary).values()))
    changes = main_changes(first)
    mains = {weight.term for own in first.occasions.values() for weight in own.weights if weight.order == 1}
    in_log_odds = {occasion for occasion, own in first.occasions.items() if not from_paper(own.weights)}

    def is_shown(number: ReportedNumber) -> bool:
        if number.occasion not in in_log_odds or (number.kind is NumberKind.WEIGHT and number.term not in mains):
            return False
        return number.kind in _SHOWN and (not number.since or (number.occasion, number.since) in changes)

    numbers = list(filter(is_shown, occasion_numbers(summary, units)))
    labels = list(compared_summaries(summary))
    terms = list(dict.fromkeys(number.term for number in numbers))
    numbers.sort(key=lambda number: (labels.index(number.label), _SHOWN.index(number.kind), terms.index(number.term)))
    decimals: Counter[tuple[NumberKind, str]] = Counter()  # the same for all the rows of a quantity
    for number in numbers:
        decimals[number.kind, number.term] = max(decimals[number.kind, number.term], decimals_of(number))
    rows = []
    for number in numbers:
        when = occasion_name(design, number.occasion)
        if number.since:
            when = change_name(design, number.occasion, number.since)
        term = "" if number.kind is NumberKind.INTERCEPT else number.term
        figures = figures_of(number, decimals[number.kind, number.term])
        row = [CAPTIONS[number.kind], term, when, *figures, unit_of(number)]
        rows.append([number.label, *row] if summary.by_label else row)
    noun = occasion_noun(design)
    header = ["Quantity", "Of", capitalised(noun), "Estimate", "95% interval", "Unit"]
    note = f"Log-odds are those of {modelled_answer(scale)}."
    if changes:
        note += f" {WITHIN_LISTENERS}"
    if len(changes) < len(first.changes):
        note += " The export has those between the later occasions too."
    return TextTable(f"Weights by {noun}", ["Answer", *header] if summary.by_label else header, rows, note)

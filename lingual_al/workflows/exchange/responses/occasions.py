"""In which block and on which visit each trial was answered."""

import re

from lingual_al.errors import UserError
from lingual_al.parsing import as_known, read_number
from lingual_al.project.settings.blocks import MAX_BLOCKS, MAX_VISITS
from lingual_al.words import name_some
from lingual_al.workflows.exchange.responses.answers import is_rare
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import OCCASION_COLUMNS, Program
from lingual_al.workflows.exchange.responses.spellings import settle_column

_NUMBERED = re.compile(r"\D*(\d+)\D*")  # such as day2 or T1
_MOST_SLIPS = 2  # trials


def choose_occasions(draft: ReadingDraft) -> None:
    """Only our own export's columns are taken unasked. In any other table, a block may be a cue or bookkeeping."""
    is_exported = draft.program is Program.LINGUAL and set(OCCASION_COLUMNS) <= draft.rows.columns.keys()
    block, visit = OCCASION_COLUMNS if is_exported else ("", "")
    draft.block = draft.column(block if draft.given.block is None else draft.given.block)
    draft.visit = draft.column(visit if draft.given.visit is None else draft.given.visit)


def settle_occasions(draft: ReadingDraft) -> None:
    """Give each block one name, and each visit its number."""
    taken = [draft.answer, draft.participant, *draft.cues]
    for role, name, most in (("block", draft.block, MAX_BLOCKS), ("visit", draft.visit, MAX_VISITS)):
        if not name:
            continue
        if name in taken:
            raise UserError(f"{draft.files}: {name} has another role already, so it cannot be the {role} too.")
        taken.append(name)
        if "" in draft.rows[name].counts:
            cause = f"the {name} cell is empty. Fill it in, or leave such rows out with --where {name}=."
            raise draft.rows.error(draft.rows[name].among([""]), cause)
        settle_column(draft, name)
        if (count := len(draft.rows[name].counts)) > most:
            raise UserError(f"{draft.files}: {name} has {count:,} different values, and the limit is {most} {role}s.")
        if draft.program is not Program.LINGUAL:  # there, it is a session that was stopped early
            _refuse_slips(draft, name, role)
    if draft.block:
        names = draft.rows[draft.block].filled
        draft.change_cells(draft.block, {name: as_known(name, draft.study.blocks) for name in names})
    if draft.visit:
        draft.visit_of = _visit_numbers(draft)


def _refuse_slips(draft: ReadingDraft, name: str, role: str) -> None:
    """A mistyped cell would become a block or a visit of its own."""
    column = draft.rows[name]
    for value, count in column.counts.items():
        if count <= _MOST_SLIPS and is_rare(count, column.counts):
            cause = f"hardly any other trial has the {role} “{value[:40]}”. Correct it, or leave it out with --where."
            raise draft.rows.error(column.among([value]), cause)


def _visit_numbers(draft: ReadingDraft) -> dict[str, int]:
    """Visits keep their numbers. Others, such as months 0, 6 and 24, are counted from 1 in their order."""
    cells = draft.rows[draft.visit].filled
    numbers = {}
    for cell in cells:
        numbered = _NUMBERED.fullmatch(cell)
        number = read_number(cell)
        if number is not None or numbered:
            numbers[cell] = float(numbered[1]) if number is None and numbered else number or 0.0
    if len(set(numbers.values())) < len(cells):
        raise UserError(
            f"{draft.files}: the visits in {draft.visit} are {name_some(cells)}, which do not tell their order. "
            "Number them, or take that column as the block."
        )
    if all(number in range(1, MAX_VISITS + 1) for number in numbers.values()):
        return {cell: int(number) for cell, number in numbers.items()}
    if len(cells) < draft.study.visits:
        raise UserError(
            f"{draft.files}: it is unclear which of the project's {draft.study.visits} visits {name_some(cells)} are. "
            "Number them from 1, or import the files of all visits together."
        )
    return {cell: place for place, cell in enumerate(sorted(cells, key=numbers.__getitem__), 1)}

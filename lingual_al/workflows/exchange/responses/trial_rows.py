"""Which rows are trials, and not instructions, practice, fixation crosses or a program's own events."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number, read_truth
from lingual_al.workflows.exchange.responses.answers import given_answers, is_no_answer
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import Program, is_bookkeeping
from lingual_al.workflows.exchange.responses.reading import LeftOut, Reply, RowFilter, Topic
from lingual_al.workflows.exchange.responses.rows import CodedColumn, ResponseRows, follows
from lingual_al.workflows.exchange.responses.sounds import is_sound

PRACTICE = re.compile(
    r"(?<![a-z])(pr[aá]ct|prac(?![a-z])|training|warm.?up|famili?ari|übung|uebung|entra[iî]nement|[nz][aá]cvik)"
)

# Columns in which programs and researchers say what kind of row it is, the most general first.
_KIND_COLUMNS = ("trial_type", "display", "task", "phase", "part", "trial_part", "test_part", "screen_name", "screen")
_MOST_KINDS = 12
_CLEARLY_MORE = 4  # times as many answers as any other kind of row has


def passing(rows: ResponseRows, filters: Sequence[RowFilter]) -> np.ndarray:
    """For each row, whether the filters keep it."""
    keep = np.ones(len(rows), bool)
    wanted: dict[str, np.ndarray] = {}
    for row_filter in filters:
        matching = _matching(rows[row_filter.column], row_filter.value)
        if row_filter.negated:
            keep &= ~matching
        else:
            wanted[row_filter.column] = matching | wanted.get(row_filter.column, False)
    for matching in wanted.values():
        keep &= matching
    return keep


def _matching(column: CodedColumn, value: str) -> np.ndarray:
    if not value:
        return column.where(bool)
    number = read_number(value)
    if number is not None and not value.startswith("0"):
        return column.where(lambda cell: read_number(cell) == number)
    if len(value) < 3 and value in column.counts:  # S and s may be two levels
        return column.among([value])
    return column.where(lambda cell: name_key(cell) == name_key(value) or (number == 0 == read_number(cell)))


def choose_rows(draft: ReadingDraft) -> None:
    """Apply the user's filters, and then those that the rest of the rows call for."""
    tables_before = draft.rows.present()
    given = [replace(row_filter, column=draft.column(row_filter.column)) for row_filter in draft.given.where]
    if not _keep(draft, given):
        raise UserError(f"{draft.files}: no row has {' and '.join(map(str, given))}.")
    draft.filters = given
    if draft.program is Program.LINGUAL:
        counted = [RowFilter("counted", cell) for cell in draft.rows["counted"].filled if read_truth(cell)]
        if not counted or not _keep(draft, counted):
            raise UserError(
                f"{draft.files}: none of its trials count. It holds only practice, pilots or excluded sessions."
            )
    elif not draft.given.all_rows:
        _propose(draft)
    draft.leave_out(sorted(set(tables_before) - set(draft.rows.present())), LeftOut.NO_TRIALS)


def _propose(draft: ReadingDraft) -> None:
    if draft.program is Program.GORILLA:
        _keep_gorillas_responses(draft)
    _drop_practice(draft)
    ids = draft.rows[draft.participant].filled
    if not draft.program.is_raw and all(one.column != draft.participant for one in draft.filters):
        # An id with a number, such as training_01, is a listener's.
        _drop_values(
            draft, draft.participant, [name for name in ids if name.isalpha() and PRACTICE.match(name.lower())]
        )
    if draft.program is Program.PSYCHOPY:
        _keep_loop(draft)
    if draft.program.is_raw:
        for name in _KIND_COLUMNS:
            _keep_kinds(draft, name)
        _keep_described(draft)


def _keep(draft: ReadingDraft, filters: Sequence[RowFilter]) -> bool:
    """Apply filters unless they would leave nothing, and say whether they did."""
    keep = passing(draft.rows, filters)
    if not keep.any():
        return False
    if not keep.all():
        draft.filters += filters
        draft.dropped_rows += int(np.count_nonzero(~keep))
        draft.rows = draft.rows.only(keep)
    return True


def _is_open(draft: ReadingDraft, name: str) -> bool:
    """Whether there is such a column, and the user has not said what to do with it."""
    settled = [draft.column(row_filter.column) for row_filter in draft.given.where]
    settled += [draft.answer, draft.participant, *(draft.given.factors or ()), *draft.study.levels]
    return name in draft.rows.columns and name not in settled


def _with_filters(draft: ReadingDraft, caption: str, *filters: RowFilter) -> Reply:
    return Reply(caption, replace(draft.given, where=(*draft.given.where, *filters)))


def _keep_gorillas_responses(draft: ReadingDraft) -> None:
    for name in ("zone_type", "response_type"):
        if _is_open(draft, name):
            kinds = [kind for kind in draft.rows[name].filled if kind.lower().startswith(("response", "timedout"))]
            _keep(draft, [RowFilter(name, kind) for kind in kinds])
    if _is_open(draft, "attempt"):
        later = [cell for cell in draft.rows["attempt"].filled if (read_number(cell) or 0) > 1]
        _keep(draft, [RowFilter("attempt", cell, negated=True) for cell in later])


def _drop_practice(draft: ReadingDraft) -> None:
    for name in draft.own_columns:
        column = draft.rows[name]
        if not _is_open(draft, name) or len(column.counts) < 2:
            continue
        if name.endswith((".thisn", ".thistrialn")) and PRACTICE.search(name):
            _keep(draft, [RowFilter(name, negated=True)])
            continue
        if name == draft.sound:
            values = [cell for cell in column.filled if is_sound(cell) and PRACTICE.search(cell.lower())]
        elif len(column.counts) > _MOST_KINDS:
            continue
        elif PRACTICE.search(name) and "." not in name and not name.startswith(("count_", "live_row", "correct")):
            values = [cell for cell in column.filled if read_truth(cell)]
        else:
            values = [cell for cell in column.filled if PRACTICE.search(cell.lower())]
        # Listeners may well be in a group called "training".
        if not values or follows(column.codes, draft.rows[draft.participant].codes):
            continue
        if draft.program.is_raw or name != draft.sound:
            _drop_values(draft, name, values)


def _drop_values(draft: ReadingDraft, name: str, values: list[str]) -> None:
    """Drop the practice that these values mark. Where a person chose the rows it may be a condition, so ask."""
    filters = [RowFilter(name, value, negated=True) for value in values]
    if filters and not draft.program.is_raw:
        replies = [_with_filters(draft, "Leave them out", *filters)]
        replies.append(Reply("Keep them", replace(draft.given, all_rows=True)))
        options = " ".join(f'--where "{one}"' for one in filters)
        option = f"Add {options} to leave them out, or --all-rows to keep them."
        draft.ask(Topic.ROWS, f"do the rows in which {name} is {' or '.join(values)} count?", option, replies)
    _keep(draft, filters)


def _keep_loop(draft: ReadingDraft) -> None:
    """PsychoPy numbers the rows of each loop in a column of its own. The answer's cell is empty after a time-out."""
    rows = draft.rows
    answered = ~rows[draft.answer].where(is_no_answer)
    ending = ".thisn" if any(name.endswith(".thisn") for name in rows.columns) else ".thistrialn"
    loops = {name: rows[name].where(bool) for name in rows.columns if name.endswith(ending)}
    loops = {name: inside for name, inside in loops.items() if (inside & answered).any()}
    sizes = {name: np.count_nonzero(inside) for name, inside in loops.items()}
    whole = [name for name, inside in loops.items() if inside[answered].all()]
    parts = [name for name in loops if name not in whole]
    chosen = {draft.column(row_filter.column) for row_filter in draft.given.where}
    if len(parts) > 1 and not chosen & {draft.answer, *loops}:
        replies = [_with_filters(draft, f"{name} ({sizes[name]:,} rows)", RowFilter(name)) for name in parts]
        replies.append(_with_filters(draft, "All of them", RowFilter(draft.answer)))
        text = f"there are answers in the loops {' and '.join(parts)}. Which are the trials?"
        option = f"Add --where {parts[-1]}= for one loop, or --where {draft.answer}= for all."
        draft.ask(Topic.ROWS, text, option, replies)
    if whole:
        _keep(draft, [RowFilter(min(whole, key=sizes.__getitem__))])
    elif len(parts) == 1:
        _keep(draft, [RowFilter(parts[0])])
    else:
        _keep(draft, [RowFilter(draft.answer)])


def _keep_kinds(draft: ReadingDraft, name: str) -> None:
    """Keep the kind of row in which listeners had a choice."""
    if name in (draft.block, draft.visit):
        return
    if not _is_open(draft, name) or not 1 < len(draft.rows[name].counts) <= 3 * _MOST_KINDS:
        return
    rows = draft.rows
    answers = {kind: given_answers(rows[draft.answer].only(rows[name].among([kind]))) for kind in rows[name].counts}
    sizes = {kind: sum(given.values()) for kind, given in answers.items() if len(given) > 1}
    if not sizes:
        return
    largest = max(sizes, key=sizes.__getitem__)
    # A small part with other answers is a questionnaire or a check. One with the same answers may be trials.
    rivals = [
        kind
        for kind in sorted(sizes, key=sizes.__getitem__, reverse=True)
        if sizes[kind] * _CLEARLY_MORE > sizes[largest] or answers[kind].keys() == answers[largest].keys()
    ]
    if draft.sound:
        plays = rows[draft.sound].where(is_sound)
        rivals = [kind for kind in rivals if plays[rows[name].among([kind])].any()] or rivals
    if rivals == [""]:
        _keep(draft, [RowFilter(name, negated=True)])
        return
    filters = [RowFilter(name, kind) for kind in rivals if kind]
    if len(rivals) > 1:
        replies = [_with_filters(draft, f"{one.value} ({sizes[one.value]:,} answers)", one) for one in filters]
        if "" in rivals:
            replies.append(_with_filters(draft, f"Those without a {name}", RowFilter(name, negated=True)))
        else:
            replies.append(_with_filters(draft, "All of these", *filters))
        kinds = " or ".join(kind or "empty" for kind in rivals)
        option = f'Add --where "{filters[0]}", once for each kind to keep.'
        draft.ask(Topic.ROWS, f"there are answers where {name} is {kinds}. Which are the trials?", option, replies)
    _keep(draft, filters)


def _keep_described(draft: ReadingDraft) -> None:
    """Drop the rows that name no sound or condition, where those are not answered as trials are."""
    names = [name for name in draft.own_columns if not is_bookkeeping(draft.program, name) or name == draft.sound]
    for name in names:
        rows = draft.rows
        described = rows[name].where(bool)
        if described.all() or not _is_open(draft, name):
            continue
        inside = given_answers(rows[draft.answer].only(described))
        outside = given_answers(rows[draft.answer].only(~described))
        if len(inside) < 2 or sum(inside.values()) <= sum(outside.values()):
            continue
        # A column that is empty only after a time-out, such as the score, describes the answer and not the trial.
        if not outside and name != draft.sound and draft.program is not Program.JSPSYCH:
            continue
        answered_otherwise = len(inside.keys() & outside.keys()) < 2
        if name == draft.sound or (answered_otherwise and not _described_elsewhere(draft, described, names)):
            _keep(draft, [RowFilter(name)])
    if draft.sound and _is_open(draft, draft.sound):
        sounds = draft.rows[draft.sound]
        others = [cell for cell in sounds.filled if not is_sound(cell)]
        if len(others) <= _MOST_KINDS:
            _keep(draft, [RowFilter(draft.sound, cell, negated=True) for cell in others])


def _described_elsewhere(draft: ReadingDraft, described: np.ndarray, names: list[str]) -> bool:
    """Whether another answered row still has a condition. A first trial lacks only the previous sound, for example."""
    rows = draft.rows
    others = ~described & ~rows[draft.answer].where(is_no_answer)
    listeners = rows[draft.participant].codes[described]
    for name in names:
        column = rows[name]
        if name in (draft.answer, draft.sound, draft.rt) or follows(column.codes[described], listeners):
            continue
        if set(column.only(others).filled) & set(column.only(described).filled):
            return True
    return False

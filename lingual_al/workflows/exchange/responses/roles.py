"""Which tables hold the trials, and which of their columns are the answer, the participant and the rest."""

import re
from dataclasses import replace

import numpy as np

from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number
from lingual_al.words import listed, name_some
from lingual_al.workflows.exchange.responses.answers import given_answers
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import (
    ITEM_NAMES,
    PARTICIPANT_NAMES,
    RATING_NAMES,
    RT_NAMES,
    Program,
    answer_columns,
)
from lingual_al.workflows.exchange.responses.reading import SOURCE_COLUMN, LeftOut, Reply, Topic
from lingual_al.workflows.exchange.responses.rows import CodedColumn, crossed, distinct, follows
from lingual_al.workflows.exchange.responses.trial_rows import PRACTICE

_CLEARLY_MORE = 4  # times as many answers as any other column has
_MOST_REPLIES = 12
_TIMES_AS_PROOF = 12  # different reaction times


def choose_sheets(draft: ReadingDraft) -> None:
    """Keep the chosen sheets, or else the visible ones."""
    sheets = {index: source for index, source in enumerate(draft.rows.tables) if source.is_sheet and source.part}
    if draft.given.sheets is None:
        draft.leave_out([index for index, sheet in sheets.items() if sheet.table.hidden], LeftOut.HIDDEN)
        return
    chosen = {name_key(name) for name in draft.given.sheets}
    if sheets and (unknown := chosen - {name_key(sheet.part) for sheet in sheets.values()}):
        raise UserError(f"{draft.files}: no sheet named {min(unknown)}. There are: {', '.join(draft.files.sheets)}.")
    others = [index for index, sheet in sheets.items() if name_key(sheet.part) not in chosen]
    draft.leave_out(others, LeftOut.NOT_CHOSEN)


def choose_answer(draft: ReadingDraft) -> None:
    """Find the answers' column, and leave out the sheets and a folder's files that lack it."""
    draft.answer = draft.column(draft.given.answer or "") or _proposed_answer(draft)
    tables = draft.rows.tables
    lacking = [index for index in draft.rows.present() if draft.answer not in tables[index].table.columns]
    for source in (tables[index] for index in lacking):
        if not (source.in_folder or source.part or draft.program.is_raw):
            raise UserError(f"{source.path}: no column named {draft.answer}, which the other files have.")
    draft.leave_out(lacking, LeftOut.NO_ANSWERS)


def _proposed_answer(draft: ReadingDraft) -> str:
    columns = draft.own_columns
    candidates = answer_columns(draft.program, columns)
    if "response" in candidates and not draft.program.is_raw:
        return "response"
    sizes = {}
    for name in candidates:
        answers = given_answers(draft.rows[name])
        if len(answers) > 1 and not PRACTICE.search(name):
            sizes[name] = sum(answers.values())
    if "response" in sizes or (candidates == ["response"]):
        return "response"
    if not candidates and draft.given.as_ratings:
        candidates = list(filter(RATING_NAMES.fullmatch, columns))
    rivals = [name for name in sizes if sizes[name] * _CLEARLY_MORE > max(sizes.values())] or candidates
    if len(rivals) == 1:
        return rivals[0]
    rivals = rivals or [name for name in columns if len(given_answers(draft.rows[name])) == 2]
    text = "which column holds the answers?"
    if rivals:
        text += f" It may be {' or '.join(rivals[:_MOST_REPLIES])}."
    option = "Name it with --answer COLUMN."
    if not candidates:
        option += " (A table of stimuli needs a file column, and one of segments file, start, end and label.)"
    replies = [Reply(name, replace(draft.given, answer=name)) for name in rivals[:_MOST_REPLIES]]
    draft.ask(Topic.ANSWER, text, option, replies)
    return ""


def choose_rt(draft: ReadingDraft) -> None:
    if draft.given.rt is not None:
        draft.rt = draft.column(draft.given.rt)
        return
    component = draft.answer.rpartition(".")[0]  # PsychoPy's key_resp.keys goes with key_resp.rt
    own = [f"{component}.rt", f"{component}.time", re.sub("^response_", "response_time_", draft.answer)]
    own.append(re.sub(r"\.resp\b", ".rt", draft.answer))  # E-Prime may add a level, as in probe.resp[trial]
    names = [name for name in own if name != draft.answer] + list(filter(RT_NAMES.fullmatch, draft.own_columns))
    taken = draft.given.factors or ()
    draft.rt = next((name for name in names if name in draft.rows.columns and name not in taken), "")


def choose_participant(draft: ReadingDraft) -> None:
    """Find the listeners' ids. This comes before any rows are dropped, as jsPsych may have the id in only one."""
    draft.participant = draft.column(draft.given.participant or "") or _proposed_participant(draft)
    rows = draft.rows
    ids = rows[draft.participant]
    is_blank = ids.among([""])
    if not is_blank.any():
        return
    cells = np.array(ids.cells(), object)
    for index in np.unique(rows.source[is_blank]):
        own = rows.source == index
        typed = ids.only(own).filled
        if not typed and (draft.program.is_raw or draft.participant not in rows.tables[index].table.columns):
            cells[own] = rows[SOURCE_COLUMN].values[index]
        elif len(typed) == 1 and draft.program.is_raw:
            cells[own] = typed[0]
    draft.rows = rows.with_column(draft.participant, CodedColumn.of(cells.tolist()))


def _proposed_participant(draft: ReadingDraft) -> str:
    rows = draft.rows
    if "participant" in draft.own_columns:
        return "participant"
    candidates = [name for name in draft.own_columns if PARTICIPANT_NAMES.fullmatch(name) and rows[name].filled]
    for own_id in ("participant_private_id", "subject_nr"):
        if own_id in candidates:
            return own_id
    # A column with another value in nearly every row numbers the rows.
    candidates = [name for name in candidates if len(rows[name].filled) * 2 <= len(rows)]
    if candidates and all(_same_listeners(rows[candidates[0]], rows[name]) for name in candidates):
        return candidates[0]
    if not candidates and _one_listener_a_file(draft):
        return SOURCE_COLUMN
    others = candidates or [name for name in draft.own_columns if name != draft.answer and _comes_in_runs(rows[name])]
    replies = [Reply(name, replace(draft.given, participant=name)) for name in others[:_MOST_REPLIES]]
    replies.append(Reply("Each file is one listener", replace(draft.given, participant=SOURCE_COLUMN)))
    option = f"Name it with --participant COLUMN, or add --participant {SOURCE_COLUMN} if each file is one listener."
    text = "which column names the participant?"
    if candidates:
        text += f" It may be {' or '.join(candidates)}."
    draft.ask(Topic.PARTICIPANT, text, option, replies)
    return candidates[0] if candidates else SOURCE_COLUMN


def _same_listeners(first: CodedColumn, second: CodedColumn) -> bool:
    return follows(first.codes, second.codes) and follows(second.codes, first.codes)


def _comes_in_runs(column: CodedColumn) -> bool:
    """Whether each value's rows are together, as a listener's usually are."""
    return np.count_nonzero(np.diff(column.codes)) + 1 == len(column.counts) < len(column.codes)


def _one_listener_a_file(draft: ReadingDraft) -> bool:
    rows = draft.rows
    if draft.program is Program.JSPSYCH and "trial_index" in rows.columns:
        return distinct(rows.source, rows["trial_index"].codes) == len(rows)
    return draft.program.is_raw or len(rows.present()) > 1


def choose_item_and_group(draft: ReadingDraft) -> None:
    given = draft.given
    columns = draft.own_columns
    if given.item is not None:
        draft.item = draft.column(given.item)
    elif draft.program.is_raw:
        # Another task in the same file, such as a questionnaire, may have items of its own.
        draft.item = next(
            (name for name in sorted(columns) if ITEM_NAMES.fullmatch(name) and draft.rows[name].filled), ""
        )
    elif "item" in columns:
        draft.item = "item"
    if given.group is not None:
        draft.group = draft.column(given.group)
    elif "group" in columns and "group" not in (given.factors or ()):
        # A list of trials may have a column of this name, which then says nothing of the listener.
        of_listener = follows(draft.rows["group"].codes, draft.rows[draft.participant].codes)
        if of_listener or not draft.program.is_raw:
            draft.group = "group"
    draft.covariates = list(dict.fromkeys(_covariate(draft, name) for name in given.covariates))


def _covariate(draft: ReadingDraft, typed: str) -> str:
    exported = f"field_{typed.strip().lower()}"
    return draft.column(exported if exported in draft.rows.columns else typed)


def drop_copies(draft: ReadingDraft) -> None:
    """A file that repeats another, such as a second download or a conversion from JSON, must not count twice."""
    rows = draft.rows
    present = rows.present()
    if len(present) < 2:
        return
    has_ids = draft.participant != SOURCE_COLUMN
    whole_rows = crossed(*(rows[name].codes for name in draft.own_columns))
    times = np.full(len(rows), np.nan)
    if draft.rt:
        times = np.array([read_number(cell) for cell in rows[draft.rt].values], float)[rows[draft.rt].codes]
    answers = crossed(rows[draft.answer].codes, *([rows[draft.participant].codes] if has_ids else []))
    is_survey = rows[draft.answer].where(lambda cell: cell.startswith("{"))  # each format spells these its own way
    seen = set()
    copies = []
    for index in sorted(present, key=lambda index: len(rows.tables[index].title)):
        own = rows.source == index
        timed = own & ~np.isnan(times) & ~is_survey
        # Many equal times are no chance, however the other cells are spelled.
        if len(np.unique(times[timed])) > _TIMES_AS_PROOF:
            content = answers[timed].tobytes() + times[timed].tobytes()
        elif has_ids:
            content = whole_rows[own].tobytes()
        else:
            continue  # two listeners' files can be the same by chance
        if content in seen:
            copies.append(index)
        seen.add(content)
    draft.leave_out(copies, LeftOut.COPY)


def settle_repeats(draft: ReadingDraft) -> None:
    """An id in several files may be one listener's blocks, a second attempt, or a default that nobody changed."""
    rows = draft.rows
    ids = rows[draft.participant]
    first_rows = np.unique(crossed(ids.codes, rows.source), return_index=True)[1]
    sources: dict[str, list[int]] = {}
    for row in first_rows:
        sources.setdefault(ids[row], []).append(rows.source[row])
    repeated = [name for name, indexes in sources.items() if len(indexes) > 1]
    if not repeated or draft.given.repeats == "join":
        return
    occasions = [rows[name].codes for name in (draft.block, draft.visit) if name]
    if occasions and not draft.given.repeats and follows(rows.source, ids.codes, *occasions):
        return  # each file is another block or visit
    if draft.given.repeats == "apart":
        pairs = zip(ids.cells(), rows[SOURCE_COLUMN].cells(), strict=True)
        names = [f"{name} ({source})" if len(sources[name]) > 1 else name for name, source in pairs]
        draft.rows = rows.with_column(draft.participant, CodedColumn.of(names))
        return
    tables = [rows.tables[index] for index in sources[repeated[0]]]
    text = f"{repeated[0]} is in {listed([rows.title(index) for index in sources[repeated[0]]], 3)}"
    if len(repeated) > 1:
        text += f", and other ids recur too ({name_some(repeated[1:], 3)})"
    option = "Add --repeats join if so, or --repeats apart if they are different people."
    replies = [
        Reply("One listener", replace(draft.given, repeats="join")),
        Reply("Different listeners", replace(draft.given, repeats="apart")),
    ]
    if sheets := [source.part for source in tables if source.is_sheet and source.part]:
        option += " To read only some sheets, name each with --sheet."
        replies += [Reply(f"Only the sheet {sheet}", replace(draft.given, sheets=(sheet,))) for sheet in sheets]
    draft.ask(Topic.REPEATS, f"{text}. Is that one listener?", option, replies)

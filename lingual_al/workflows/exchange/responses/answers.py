"""What the cells of the answer's column mean: time-outs, labels, and which of two is modelled."""

import html
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.parsing import name_key, read_number, read_truth, tidy_name
from lingual_al.words import name_some
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import Program, rt_unit_of
from lingual_al.workflows.exchange.responses.reading import Reply, Topic
from lingual_al.workflows.exchange.responses.rows import CodedColumn

_NO_ANSWER = {"", "na", "n/a", "#n/a", "nan", "none", "null", "undefined", "--undefined--", "?", "[]"}
_NO_ANSWER |= {"timeout", "time-out", "time out", "timed out", "no response"}
_ONE_IN_A_LIST = re.compile(r"""\[\s*u?["']?([^,"'\]]+)["']?\s*\]""")
_TAG = re.compile(r"</?[a-zA-Z][^>]*>")
_RARE = 0.15  # of an even share of the answers
_LONGEST_IN_SECONDS = 50  # a median reaction time above this is in milliseconds


def is_no_answer(cell: str) -> bool:
    return name_key(cell) in _NO_ANSWER


def given_answers(column: CodedColumn) -> dict[str, int]:
    """How often each answer was given, without what looks like a time-out."""
    return {cell: count for cell, count in column.counts.items() if not is_no_answer(cell)}


def plain_cell(cell: str) -> str:
    """A program's cell without its HTML, or the brackets of a list of one, such as ['f']."""
    if single := _ONE_IN_A_LIST.fullmatch(cell):
        cell = single[1]
    if _TAG.search(cell):
        return tidy_name(html.unescape(_TAG.sub(" ", cell))) or cell
    return cell


def reaction_times(draft: ReadingDraft) -> np.ndarray:
    """Each row's time in seconds, or NaN. Programs write 0 or less where there was none."""
    if not draft.rt:
        return np.full(len(draft.rows), np.nan)
    column = draft.rows[draft.rt]
    doubtful = {cell for source in draft.rows.tables for cell in source.table.doubtful.get(draft.rt, ())}
    numbers = {cell: read_number(plain_cell(cell)) for cell in column.counts if cell not in doubtful}
    unread = [cell for cell in column.counts if numbers.get(cell) is None and not is_no_answer(cell)]
    draft.unread_times = sum(column.counts[cell] for cell in unread)
    times = np.array([numbers.get(cell) for cell in column.values], float)[column.codes]
    times[times <= 0] = np.nan
    known = times[~np.isnan(times)]
    looks_like_ms = draft.rt.endswith(("ms", "ms)")) or (len(known) and np.median(known) > _LONGEST_IN_SECONDS)
    # The program's unit holds for its own column only; the researcher's code may have written another.
    programs_unit = rt_unit_of(draft.program) if draft.given.rt is None else None
    draft.rt_unit = draft.given.rt_unit or programs_unit or ("ms" if looks_like_ms else "s")
    return np.asarray(times / 1000 if draft.rt_unit == "ms" else times)


def label_cells(draft: ReadingDraft, times: np.ndarray) -> None:
    """Give each cell its label, or None for a time-out."""
    column = draft.rows[draft.answer]
    spelled = {name_key(label): label for label in _wanted(draft)}
    first_spellings: dict[object, str] = {}
    timeouts = _timeouts(draft, times)
    renamed = _renamed(draft)
    former = {} if draft.has_ratings else draft.study.former_labels  # an end may once have been called "1"
    for cell in column.counts:
        if cell in timeouts:
            draft.label_of[cell] = None
            continue
        label = renamed.get(cell, cell)
        label = former.get(label, label)
        draft.label_of[cell] = first_spellings.setdefault(answer_key(label), spelled.get(name_key(label), label))
    labels = list(first_spellings.values())
    if not labels:
        raise UserError(f"{draft.files}: the {draft.answer} column holds no answers.")
    if len(labels) > 2 and all(read_truth(label) is not None for label in labels):
        _as_two_truth_words(draft, labels)


def distinct_labels(draft: ReadingDraft) -> list[str]:
    return [label for label in dict.fromkeys(draft.label_of.values()) if label]


def label_counts(draft: ReadingDraft) -> dict[str, int]:
    """How often each label was given, the commonest first."""
    counts: Counter[str] = Counter()
    for cell, count in draft.rows[draft.answer].counts.items():
        if label := draft.label_of[cell]:
            counts[label] += count
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def is_rare(count: int, counts: dict[str, int]) -> bool:
    """Whether an answer was given so seldom that it may be a slip or a code."""
    even_share = sum(counts.values()) / len(counts)
    return count < _RARE * even_share or (count == 1 and even_share > 3)


def choose_two(draft: ReadingDraft, labels: list[str]) -> None:
    """Take two choices, with the modelled one first."""
    _check_capitals(draft, labels)
    known = draft.study.labels
    if draft.study.labels_fixed and not set(labels) <= set(known) and _meaning(True, labels) is None:
        _ask_which_is_which(draft, labels)
        draft.scale = draft.study.scale
    else:
        draft.scale = Scale(_modelled_first(draft, labels))


def identifying_labels(draft: ReadingDraft) -> dict[str, str | None]:
    """Each cell's label as a session's id takes it: as the files have it, so that renaming changes no id."""
    spelled = {name_key(label): label for label in [*draft.study.former_labels, *_wanted(draft)]}
    first_cells: dict[str | None, str | None] = {None: None}
    for cell, label in draft.label_of.items():
        first_cells.setdefault(label, spelled.get(name_key(cell), cell))
    return {cell: first_cells[label] for cell, label in draft.label_of.items()}


def _ask_which_is_which(draft: ReadingDraft, labels: list[str]) -> None:
    known = draft.study.labels
    replies = []
    for order in (known, known[::-1]):
        stored_as = dict(zip(labels, order, strict=False))
        rename = {cell: stored_as[label] for cell, label in draft.label_of.items() if label}
        caption = ", ".join(f"{old} is {new}" for old, new in stored_as.items())
        replies.append(Reply(caption, replace(draft.given, rename=rename, response=None)))
    text = f"its responses are {' and '.join(labels)}, but the project's labels are {' and '.join(known)}."
    option = f'Name each, as in --rename "{labels[0]}={known[0]}", or import into a new project.'
    draft.ask(Topic.RESPONSE, f"{text} Which is which?", option, replies)


def answer_key(label: str) -> object:
    number = read_number(label)
    return name_key(label) if number is None else number


def _wanted(draft: ReadingDraft) -> list[str]:
    """Labels whose spelling stands."""
    if draft.has_ratings:
        return list(draft.given.scale)
    known = draft.known_scale or draft.study.scale
    return [*filter(None, [draft.given.response, draft.given.reference]), *known.labels]


def _renamed(draft: ReadingDraft) -> dict[str, str]:
    cells = draft.rows[draft.answer].counts
    renamed = {}
    for old, new in draft.given.rename.items():
        alike = [cell for cell in cells if answer_key(cell) == answer_key(old)]
        if not alike and not draft.study.labels_fixed:
            raise UserError(f"{draft.files}: there is no answer “{old}” to rename, only {name_some(list(cells))}.")
        for cell in alike:
            if cell == old or cell not in draft.given.rename:
                renamed[cell] = tidy_name(new)
    return renamed


def _timeouts(draft: ReadingDraft, times: np.ndarray) -> set[str]:
    column = draft.rows[draft.answer]
    if draft.program is Program.LINGUAL:
        return {""}
    named = {name_key(label) for label in [*_wanted(draft), *draft.given.rename]}
    chosen = {answer_key(cell) for cell in draft.given.timeouts}
    timeouts = {cell for cell in column.counts if is_no_answer(cell) and name_key(cell) not in named}
    timeouts |= {cell for cell in column.counts if answer_key(cell) in chosen}
    answers = [cell for cell in column.counts if cell not in timeouts]
    kinds = len(set(map(answer_key, answers)))
    if kinds == (2 if draft.given.reference else 1) and not draft.has_ratings and not draft.known_scale:
        # Where an answer is lacking, as beside "some" or a full stop, "none" or "?" is that one.
        words = {"?"} if draft.program.is_raw else {"?", "none", "null", "undefined"}
        timeouts -= {cell for cell in timeouts if name_key(cell) in words - chosen}
    if kinds > 2:
        untimed = {cell for cell in answers[:10] if np.isnan(times[column.among([cell])]).all()}
        zeros = {cell for cell in answers if read_number(cell) == 0}
        if any(read_number(cell) is not None for cell in set(answers) - zeros):
            zeros = set()  # among numbers, 0 may be an answer like the others
        is_two_choice = not (draft.has_ratings or draft.given.reference or draft.known_scale)
        for suspects in (untimed, zeros) if is_two_choice else ():
            if len({answer_key(cell) for cell in answers if cell not in suspects}) == 2:
                return timeouts | {cell for cell in suspects if name_key(cell) not in named}
        # Beside more answers, a code shows itself by being the only one without a time.
        is_code = len(untimed) == 1 and column.among(untimed).sum() > 1
        if is_code and kinds > 3 and np.isnan(times).sum() <= column.among(untimed | timeouts).sum():
            return timeouts | {cell for cell in untimed if name_key(cell) not in named}
    return timeouts


def _as_two_truth_words(draft: ReadingDraft, labels: list[str]) -> None:
    """TRUE, yes and 1 are one answer."""
    by_truth: dict[bool | None, str] = {}
    for label in labels:
        by_truth.setdefault(read_truth(label), label)
    for cell, old in draft.label_of.items():
        draft.label_of[cell] = old and by_truth[read_truth(old)]


def _check_capitals(draft: ReadingDraft, labels: list[str]) -> None:
    cells = [cell for cell, label in draft.label_of.items() if label]
    if len(labels) == 1 and len(cells) > 1 and not draft.given.rename and read_number(labels[0]) is None:
        raise UserError(
            f"{draft.files}: the answers {' and '.join(cells)} differ only in capitals, which labels cannot. "
            f"Rename one, as in --rename {cells[0]}=other."
        )


def _modelled_first(draft: ReadingDraft, labels: list[str]) -> tuple[str, str]:
    first = _modelled(draft, labels)
    others = [label for label in labels if label != first]
    if others:
        return first, others[0]
    # Everyone gave the same answer, so the other is not in the files.
    if first in draft.study.labels:
        return first, next(label for label in draft.study.labels if label != first)
    return first, "0" if read_truth(first) else "other"


def _modelled(draft: ReadingDraft, labels: list[str]) -> str:
    if response := draft.given.response:
        for name, label in [*zip(labels, labels, strict=True), *draft.label_of.items()]:
            if label and answer_key(name) == answer_key(response):
                return label
        if len(labels) == 1 and not draft.study.labels_fixed:
            return response
        truth = read_truth(response)
        if truth is not None and (same := _meaning(truth, labels)):
            return same
        raise UserError(f"{draft.files}: the responses are {' and '.join(labels)}, so --response cannot be {response}.")
    first, second, *_ = draft.study.labels
    is_exported = draft.program is Program.LINGUAL
    if set(labels) <= {first, second} and (draft.study.labels_fixed or not is_exported):
        return first
    if is_exported:
        ones = draft.rows[draft.answer].only(draft.rows["outcome"].among(["1"])).filled
        never_given = {first: second, second: first}.get(labels[0], "other") if labels else first
        return next(filter(None, map(draft.label_of.get, ones)), never_given)
    if first in labels:
        return first
    if second in labels:
        return next(label for label in labels if label != second)
    if true_label := _meaning(True, labels):
        return true_label
    cells = [cell for cell, label in draft.label_of.items() if label]
    if true_cell := _meaning(True, cells):  # an answer that is renamed from 1 or yes is still the modelled one
        return draft.label_of.get(true_cell) or true_cell
    cell_of = {label: cell for cell, label in draft.label_of.items()}  # so that a reply outlives a renaming
    replies = [Reply(label, replace(draft.given, response=cell_of[label])) for label in labels]
    text = f"the responses are {' and '.join(sorted(labels))}. Towards which are the weights positive?"
    draft.ask(Topic.RESPONSE, text, f'Name it, as in --response "{labels[0]}".', replies)
    return labels[0]


def _meaning(truth: bool, labels: list[str]) -> str | None:
    """Of labels such as yes and no, the one with this meaning. None if they are other words."""
    truths = [read_truth(label) for label in labels]
    if None in truths:
        return None
    return labels[truths.index(truth)] if truth in truths else str(int(truth))

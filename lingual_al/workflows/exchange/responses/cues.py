"""Which columns are cues, and why each of the others is not."""

from dataclasses import replace

import numpy as np

from lingual_al.errors import UserError
from lingual_al.formats.sound_names.readings import fair_patterns
from lingual_al.parsing import column_name, read_number, read_truth
from lingual_al.words import listed
from lingual_al.workflows.exchange.responses.answers import is_no_answer
from lingual_al.workflows.exchange.responses.dependence import Dependence, find_dependence, is_planned
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import (
    ACCURACY_NAMES,
    EXPECTED_NAMES,
    RATING_NAMES,
    Program,
    is_bookkeeping,
)
from lingual_al.workflows.exchange.responses.reading import Reply, Topic, Unused
from lingual_al.workflows.exchange.responses.rows import CodedColumn, crossed, distinct, follows
from lingual_al.workflows.exchange.responses.sounds import apply_pattern
from lingual_al.workflows.exchange.responses.spellings import settled

_MOST_LEVELS = 40  # unasked, unless they are measurements of the stimuli
_MOST_RAW_WORDS = 8  # a program's column with more words than this is more likely the item
_MOST_CUES = 5  # unasked
_MOST_NAMED = 12
_SHORTEST_COUNT = 12  # rows; fewer numbers in their order may be a continuum
_NAME_THEM = "Name the cues with --factors A,B."


def choose_cues(draft: ReadingDraft) -> None:
    """Take the chosen cues, or else the project's, or else propose them."""
    named = set(map(column_name, draft.given.factors or ()))
    if draft.sound and draft.given.pattern is None and not named <= draft.rows.columns.keys():
        _from_sounds(draft)  # they may be parts of the pattern that is proposed
    roles = {draft.participant, draft.answer, draft.item, draft.group, draft.block, draft.visit, *draft.covariates}
    others = [name for name in draft.own_columns if name not in roles]
    known = list(draft.study.levels)
    if draft.given.factors is not None:
        draft.cues = list(dict.fromkeys(map(draft.column, draft.given.factors)))
        _check_chosen(draft, others)
    elif draft.program is Program.LINGUAL:
        others = [name for name in others if name not in draft.scale_columns]
        draft.cues = [name for name in others if not is_bookkeeping(draft.program, name) and draft.rows[name].filled]
        return
    elif known and set(known) <= set(others):
        draft.cues = known
    else:
        _propose(draft, others)
    for name in others:
        if name not in draft.cues and draft.program is not Program.LINGUAL:
            draft.unused.setdefault(name, _why_never(draft, name) or Unused.NOT_CHOSEN)
    for name in (draft.rt, draft.sound if draft.pattern else "", draft.item, *draft.cues):
        draft.unused.pop(name, None)


def _check_chosen(draft: ReadingDraft, others: list[str]) -> None:
    if not draft.cues:
        raise UserError(f"{draft.files}: at least one column must be a cue.")
    for name in draft.cues:
        if name in (draft.answer, draft.participant):
            raise UserError(f"{draft.files}: {name} names the answer or the participant, so it cannot be a cue too.")
    for name in _dependence(draft, draft.cues, others).derived:
        raise UserError(f"{draft.files}: {name} follows from the answer, so it cannot be a cue. Leave it out.")


def _propose(draft: ReadingDraft, others: list[str]) -> None:
    candidates = []
    for name in others:
        if reason := _why_never(draft, name):
            draft.unused[name] = reason
        else:
            candidates.append(name)
    if not draft.program.is_raw:
        # Projects hold ids that were made from all of these, so they must not depend on what is proposed.
        draft.identifying = [name for name in others if not is_bookkeeping(Program.NONE, name)]

    dependence = _dependence(draft, candidates, others)
    draft.unused.update(dict.fromkeys(dependence.derived, Unused.FOLLOWS_ANSWER))
    candidates = [name for name in candidates if name not in dependence.derived]
    if dependence.undecided:
        _ask_which_came_first(draft, candidates, dependence.undecided)
    candidates = _without_repeats(draft, candidates)
    doubtful = [name for name in candidates if _is_doubtful(draft, name, candidates)]
    draft.cues = [name for name in candidates if name not in doubtful]

    if not candidates and draft.sound and draft.given.pattern is None and len(draft.rows[draft.sound].filled) > 1:
        _from_sounds(draft)
    elif doubtful or not candidates or _are_no_design(draft, candidates):
        _ask_for_cues(draft, candidates, doubtful)


def _why_never(draft: ReadingDraft, name: str) -> Unused | None:
    """Why a column is never proposed, whatever the others are."""
    rows = draft.rows
    column = rows[name]
    if name in draft.pattern_fields:
        return Unused.CONSTANT if len(column.counts) == 1 else None
    if name in (draft.rt, draft.sound) or is_bookkeeping(draft.program, name) or EXPECTED_NAMES.fullmatch(name):
        return Unused.BOOKKEEPING
    if not column.filled:
        return Unused.CONSTANT
    listeners = rows[draft.participant].codes
    trials_repeat = distinct(listeners) < len(rows)
    filled = column.where(bool)
    if trials_repeat and len(column.filled) <= 2 * distinct(listeners):
        values = settled(draft, name).codes[filled]
        if distinct(values) == 1 and distinct(listeners) > 1:
            return Unused.CONSTANT
        if follows(values, listeners[filled]):
            return Unused.OF_LISTENER
    # A rating that was collected beforehand, of each stimulus, may be a cue.
    if RATING_NAMES.fullmatch(name) and not _was_planned(draft, name):
        return Unused.SECOND_ANSWER
    return Unused.FOLLOWS_ANSWER if _is_score(draft, name) else None


def _is_score(draft: ReadingDraft, name: str) -> bool:
    """Whether it says if the answer was right. Whether the sound was a correct form is fixed beforehand."""
    column = draft.rows[name]
    truths = [read_truth(cell) for cell in column.counts if not is_no_answer(cell)]
    if not ACCURACY_NAMES.fullmatch(name) or None in truths:
        return False
    return not _was_planned(draft, name)


def _was_planned(draft: ReadingDraft, name: str) -> bool:
    return is_planned(draft.rows[name].codes, draft.rows[draft.participant].codes, _stimuli(draft))


def _stimuli(draft: ReadingDraft) -> list[np.ndarray]:
    """The codes of the columns that say which stimulus was heard, if stimuli recur."""
    columns = [draft.rows[name] for name in (draft.sound, draft.item) if name]
    return [column.codes for column in columns if 2 * len(column.counts) <= len(draft.rows)]


def _dependence(draft: ReadingDraft, names: list[str], others: list[str]) -> Dependence:
    rows = draft.rows
    labels = rows[draft.answer].mapped(lambda cell: draft.label_of[cell] or "")
    if len(labels.filled) < 2:
        return Dependence([], [])
    context = _stimuli(draft) + [rows[name].codes for name in others if EXPECTED_NAMES.fullmatch(name)]
    columns = {name: settled(draft, name).codes for name in names}
    return find_dependence(columns, context, rows[draft.participant].codes, labels.codes, labels.where(bool))


def _without_repeats(draft: ReadingDraft, candidates: list[str]) -> list[str]:
    """Leave out a column that only counts the trials, or that says what another does."""
    rows = draft.rows
    kept: list[str] = []
    # Of two alike, the pattern's field was asked for.
    for name in sorted(candidates, key=lambda name: name not in draft.pattern_fields):
        codes = rows[name].codes
        alike = [other for other in kept if len(rows[other].counts) == len(rows[name].counts) <= len(rows) / 2]
        if len(candidates) > 1 and _counts_trials(rows[name], rows[draft.participant].codes):
            draft.unused[name] = Unused.BOOKKEEPING
        elif len(rows[name].counts) <= _MOST_LEVELS and any(follows(codes, rows[other].codes) for other in alike):
            draft.unused[name] = Unused.FOLLOWS_CUE
        else:
            kept.append(name)
    for name in kept.copy():
        if name not in draft.pattern_fields and _sums_up(draft, name, kept):
            draft.unused[name] = Unused.FOLLOWS_CUE
            kept.remove(name)
    return [name for name in candidates if name in kept]


def _sums_up(draft: ReadingDraft, name: str, names: list[str]) -> bool:
    """Whether it has one value for each combination of other columns, as a condition's code does."""
    codes = draft.rows[name].codes
    parts = [draft.rows[other].codes for other in names if other != name]
    parts = [part for part in parts if distinct(part) < distinct(codes) and follows(part, codes)]
    return len(parts) > 1 and distinct(codes) < len(codes) and follows(codes, *parts)


def _counts_trials(column: CodedColumn, listeners: np.ndarray) -> bool:
    """Whether its numbers only ever rise within a listener's rows."""
    if len(column.counts) < _SHORTEST_COUNT or distinct(column.codes, listeners) < len(listeners):
        return False
    numbers = np.array([read_number(cell) for cell in column.values], float)[column.codes]
    same_listener = np.diff(listeners) == 0
    return bool(same_listener.any() and (np.diff(numbers)[same_listener] > 0).all())


def _is_doubtful(draft: ReadingDraft, name: str, candidates: list[str]) -> bool:
    column = draft.rows[name]
    if name in draft.pattern_fields:
        return False
    if draft.program.is_raw and "" in column.counts:
        return True
    if any(read_number(cell) is None for cell in column.filled):
        return len(column.counts) > (_MOST_RAW_WORDS if draft.program.is_raw else _MOST_LEVELS)
    others = [other for other in candidates if other != name]
    is_odd = len(column.counts) > _MOST_LEVELS or _alone_unplanned(draft, name, others)
    return is_odd and not _is_measured(draft, column, others)


def _alone_unplanned(draft: ReadingDraft, name: str, others: list[str]) -> bool:
    """Whether its values fall by chance beside a planned cue, as those of a jittered pause or a frame count do."""
    if len(draft.rows[name].counts) < 3 or _was_planned(draft, name):
        return False
    return any(_was_planned(draft, other) for other in others)


def _is_measured(draft: ReadingDraft, column: CodedColumn, candidates: list[str]) -> bool:
    """Whether many numbers belong to the stimuli, like a measured f0, and not to the trials, like a second answer."""
    rows = draft.rows
    design = [rows[name].codes for name in candidates if len(rows[name].counts) <= _MOST_LEVELS]
    for stimulus in _stimuli(draft):
        cells = crossed(stimulus, *design)
        if follows(column.codes, stimulus) or (2 * distinct(cells) <= len(rows) and follows(column.codes, cells)):
            return True
    if _stimuli(draft):
        return False
    # With no stimulus named, most listeners must have heard each of its values, and equally often.
    listeners = rows[draft.participant].codes
    pairs = crossed(column.codes, listeners)
    times_heard = np.bincount(pairs)[pairs]
    alike = crossed(column.codes, times_heard)
    listeners_alike = np.bincount(alike)[alike] / times_heard
    return bool(np.median(listeners_alike) >= max(2, 0.75 * distinct(listeners)))


def _are_no_design(draft: ReadingDraft, names: list[str]) -> bool:
    """Whether there are too many columns for cues or, in a program's files, one follows from another."""
    is_many = len(names) > _MOST_CUES
    if not draft.program.is_raw:  # a person chose them, so they are doubted only if they were not all planned
        return is_many and not all(_was_planned(draft, name) for name in names)
    if is_many:
        return True
    few = [draft.rows[name].codes for name in names if len(draft.rows[name].counts) <= _MOST_LEVELS]
    return any(follows(first, second) for first in few for second in few if first is not second)


def _from_sounds(draft: ReadingDraft) -> None:
    patterns = fair_patterns(draft.rows[draft.sound].filled)
    if len(patterns) > 1:
        text = f"names such as “{draft.rows[draft.sound][0]}” can be read in two ways. Which part is the item?"
        options = " or ".join(f'--pattern "{pattern}"' for pattern in patterns)
        replies = [Reply(pattern, replace(draft.given, pattern=pattern)) for pattern in patterns]
        draft.ask(Topic.CUES, text, f"Add {options}.", replies)
    if patterns:
        apply_pattern(draft, patterns[0])
        if "item" in draft.pattern_fields and not draft.item and draft.given.item is None:
            draft.item = "item"
        draft.cues = [name for name in draft.pattern_fields if name != "item"]
    if not draft.cues:
        text = f"which cues do the names in {draft.sound} hold, such as “{draft.rows[draft.sound][0][:60]}”?"
        option = f'Describe them as in --pattern "{{item}}_{{vot}}", or add --factors {draft.sound}.'
        each_a_level = Reply("Each name is a level", replace(draft.given, factors=(draft.sound,)))
        draft.ask(Topic.CUES, text, option, [each_a_level])


def _with_cues(draft: ReadingDraft, names: list[str]) -> Reply:
    return Reply(", ".join(names), replace(draft.given, factors=tuple(names)))


def _ask_which_came_first(draft: ReadingDraft, candidates: list[str], undecided: list[str]) -> None:
    replies = [_with_cues(draft, [name for name in candidates if name != derived]) for derived in undecided]
    text = f"one of {' and '.join(undecided)} follows from the answer and the other. Which columns are the cues?"
    draft.ask(Topic.CUES, text, _NAME_THEM, replies)


def _ask_for_cues(draft: ReadingDraft, candidates: list[str], doubtful: list[str]) -> None:
    if doubtful:
        column = draft.rows[doubtful[0]]
        trouble = "is empty in some trials" if "" in column.counts else f"has {len(column.counts):,} different values"
        text = f"the column {doubtful[0]} {trouble}, so it may not be a cue."
        text += f" Which of {listed(candidates, _MOST_NAMED)} are the cues?"
        choices = [draft.cues, candidates]
    elif candidates:
        text = f"which of {', '.join(candidates)} are the cues?"
        choices = [candidates]
    else:
        text = "no column varies within a listener's trials as a cue does. Which columns are the cues?"
        choices = [[name] for name, reason in draft.unused.items() if reason is Unused.OF_LISTENER]
    option = _NAME_THEM
    if doubtful and draft.cues:
        option = f"Name the cues, as in --factors {','.join(draft.cues)}."
    if draft.sound and not draft.pattern:
        option += f" If the names in {draft.sound} hold them, describe those with --pattern too."
    draft.ask(Topic.CUES, text, option, [_with_cues(draft, names) for names in choices if names])

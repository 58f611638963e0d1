"""Working out a reading of response files, step by step."""

from dataclasses import dataclass

import numpy as np

from lingual_al.errors import UserError
from lingual_al.words import capitalised
from lingual_al.workflows.exchange.responses import answers, kinds, occasions, roles, spellings
from lingual_al.workflows.exchange.responses.building import Responses, build_responses, listeners_fields
from lingual_al.workflows.exchange.responses.cues import choose_cues
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import is_bookkeeping
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar, Topic
from lingual_al.workflows.exchange.responses.rows import distinct
from lingual_al.workflows.exchange.responses.sounds import apply_pattern, choose_sound
from lingual_al.workflows.exchange.responses.sources import ResponseFiles
from lingual_al.workflows.exchange.responses.trial_rows import choose_rows


@dataclass(frozen=True)
class TrialCounts:
    """How much a reading finds."""

    listeners: int
    conditions: int
    trials: int
    timeouts: int  # among the trials
    dropped_rows: int


@dataclass(frozen=True, eq=False)
class Understanding:
    """A reading as far as the files and the user's choices settle it."""

    draft: ReadingDraft
    problem: UserError | None  # what stopped it
    times: np.ndarray  # of each trial, in seconds

    @property
    def is_settled(self) -> bool:
        return not self.problem and not self.draft.questions

    @property
    def asks_response(self) -> bool:
        """Whether the modelled answer is only a guess so far."""
        return any(question.topic is Topic.RESPONSE for question in self.draft.questions)

    @property
    def counts(self) -> TrialCounts:
        draft = self.draft
        rows = draft.rows
        timeouts = [cell for cell, label in draft.label_of.items() if label is None]
        return TrialCounts(
            listeners=len(rows[draft.participant].filled) if draft.participant else 0,
            conditions=distinct(*(rows[name].codes for name in draft.cues)) if draft.cues else 0,
            trials=len(rows),
            timeouts=sum(rows[draft.answer].counts[cell] for cell in timeouts),
            dropped_rows=draft.dropped_rows,
        )

    def responses(self) -> Responses:
        """The sessions and answers. Open questions are refused, with the option that settles each."""
        draft = self.draft
        if draft.questions:
            sentences: list[str] = []
            for question in draft.questions:
                sentences.append(capitalised(question.text) if sentences else f"{question.place}: {question.text}")
                sentences.append(question.option)
            raise UserError(" ".join(sentences))
        if self.problem:
            raise self.problem
        assert draft.scale
        return build_responses(draft, draft.scale, self.times)


def understand(files: ResponseFiles, given: Reading, study: StudySoFar) -> Understanding:
    """Follow the user's choices, and propose the rest. What cannot be read is in the result, and is not raised."""
    if not files.tables:
        raise UserError(f"{files}: there is no table of responses here.")
    draft = ReadingDraft(files, given, study, files.rows)
    try:
        times = _take_steps(draft)
    except UserError as problem:
        return Understanding(draft, problem, np.empty(0))
    return Understanding(draft, None, times)


def _take_steps(draft: ReadingDraft) -> np.ndarray:
    roles.choose_sheets(draft)
    if not len(draft.rows):
        raise UserError(f"{draft.files}: no sheet is chosen or visible. Name one with --sheet.")
    roles.choose_answer(draft)
    if not draft.answer:
        return np.empty(0)
    roles.choose_rt(draft)
    roles.choose_participant(draft)
    roles.drop_copies(draft)
    choose_sound(draft)
    if draft.given.pattern:
        apply_pattern(draft, draft.given.pattern)
    occasions.choose_occasions(draft)
    choose_rows(draft)
    if draft.program.is_raw:
        _take_out_markup(draft)
    if "" in draft.rows[draft.participant].counts:
        blank = draft.rows[draft.participant].among([""])
        raise draft.rows.error(blank, f"the {draft.participant} cell is empty. Fill it in, or remove the row.")
    spellings.settle_participants(draft)
    roles.settle_repeats(draft)
    roles.choose_item_and_group(draft)
    times = answers.reaction_times(draft)
    draft.known_scale = kinds.known_scale(draft)
    answers.label_cells(draft, times)
    kinds.choose_scale(draft)
    choose_cues(draft)

    draft.as_typed = draft.rows
    for name in dict.fromkeys(filter(None, [*draft.cues, draft.item, draft.group, *draft.covariates])):
        spellings.settle_column(draft, name, is_code=name == draft.item)
    for name in draft.cues:
        spellings.check_levels(draft, name)
    occasions.settle_occasions(draft)
    listeners_fields(draft)  # refuses a group that changes within a listener
    return times


def _take_out_markup(draft: ReadingDraft) -> None:
    for name in draft.own_columns:
        if name == draft.answer or name in (draft.given.factors or ()) or not is_bookkeeping(draft.program, name):
            marked_up = [cell for cell in draft.rows[name].filled if "<" in cell or "[" in cell]
            if marked_up:
                draft.change_cells(name, {cell: answers.plain_cell(cell) for cell in marked_up})

"""Sessions and answers from a reading that is settled."""

import hashlib
import math
from dataclasses import dataclass

import msgspec
import numpy as np

from lingual_al.cues.scale import Labels, Scale
from lingual_al.parsing import name_key, read_number
from lingual_al.project.sessions import Answer, Ending, Session
from lingual_al.project.settings.blocks import MAIN_BLOCK
from lingual_al.workflows.exchange.responses.answers import identifying_labels
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.factor_order import FactorOrder, exported_order
from lingual_al.workflows.exchange.responses.programs import FACTOR_PREFIX, FIELD_PREFIX, Program
from lingual_al.workflows.exchange.responses.reading import Unused
from lingual_al.workflows.exchange.responses.rows import crossed


@dataclass(frozen=True)
class Responses:
    """A study's answers, with a session for each visit of each participant."""

    scale: Scale
    sessions: list[Session]
    answers: dict[str, list[Answer]]  # by session
    factors: list[str]
    covariates: list[str]
    order: FactorOrder

    @property
    def labels(self) -> Labels:
        return self.scale.labels


def build_responses(draft: ReadingDraft, scale: Scale, times: np.ndarray) -> Responses:
    rows = draft.rows
    factors = [_without(FACTOR_PREFIX, name, draft) for name in draft.cues]
    cells = crossed(*(rows[name].codes for name in draft.cues))
    conditions = []  # shared between answers, which makes a condition quick to recognise
    for row in np.unique(cells, return_index=True)[1]:
        conditions.append({factor: rows[name][row] for factor, name in zip(factors, draft.cues, strict=True)})
    levels = [conditions[cell] for cell in cells.tolist()]
    given = list(map(draft.label_of.__getitem__, rows[draft.answer].cells()))
    items = rows[draft.item].cells() if draft.item else [""] * len(rows)
    blocks = rows[draft.block].cells() if draft.block else [MAIN_BLOCK] * len(rows)
    onsets = [None if math.isnan(time) else time for time in times.tolist()]
    ends: list[float | None] = [None] * len(rows)
    if draft.program is Program.LINGUAL and "rt_end" in rows.columns:
        ends = list(map(read_number, rows["rt_end"].cells()))
    identities = _identities(draft)
    fields = listeners_fields(draft)

    sessions = []
    answers = {}
    for (participant, visit), own in _rows_by_visit(draft).items():
        # The same answers always get the same id, so importing or merging them again adds nothing.
        content: list[object] = [name_key(participant), [identities[row] for row in own]]
        if draft.block or draft.visit:
            content += [visit, [blocks[row] for row in own]]
        session_id = hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]
        sessions.append(
            Session(
                id=session_id,
                participant=participant,
                kind="imported",
                labels=scale.labels,
                visit=visit,
                fields=fields[participant],
                ended=Ending.IMPORTED,
            )
        )
        answers[session_id] = [
            Answer(
                session_id,
                trial,
                levels[row],
                given[row],
                item=items[row],
                rt_onset=onsets[row],
                rt_end=ends[row],
                block=blocks[row],
            )
            for trial, row in enumerate(own, 1)
        ]
    covariates = [_without(FIELD_PREFIX, name, draft) for name in draft.covariates]
    return Responses(scale, sessions, answers, factors, covariates, exported_order(draft, factors))


def listeners_fields(draft: ReadingDraft) -> dict[str, dict[str, str]]:
    """Each participant's group and own columns. One that must be the listener's own is refused if it varies."""
    rows = draft.rows
    names = {name: name for name, reason in draft.unused.items() if reason is Unused.OF_LISTENER}
    exported = [name for name in draft.own_columns if name.startswith(FIELD_PREFIX) and name not in draft.cues]
    if draft.program is Program.LINGUAL:
        names |= {name: name.removeprefix(FIELD_PREFIX) for name in exported}
    names |= {name: _without(FIELD_PREFIX, name, draft) for name in draft.covariates}
    if draft.group:
        names[draft.group] = "group"

    ids = rows[draft.participant]
    fields: dict[str, dict[str, str]] = {participant: {} for participant in ids.counts}
    for name, field in names.items():
        column = rows[name]
        first_rows = np.sort(np.unique(crossed(ids.codes, column.codes), return_index=True)[1])
        for row in first_rows.tolist():
            if not column[row]:
                continue
            earlier = fields[ids[row]].setdefault(field, column[row])
            if earlier != column[row] and name not in draft.unused:
                cause = f"{ids[row]} is in {name} {column[row]} here, but in {earlier} above."
                raise rows.error(np.arange(len(rows)) == row, f"{cause} If it is a cue, name it in --factors.")
    return fields


def _without(prefix: str, column: str, draft: ReadingDraft) -> str:
    return column.removeprefix(prefix) if draft.program is Program.LINGUAL else column


def _rows_by_visit(draft: ReadingDraft) -> dict[tuple[str, int], list[int]]:
    """The rows of each participant's each visit, with first visits first."""
    rows = draft.rows
    visits = [draft.visit_of[cell] for cell in rows[draft.visit].cells()] if draft.visit else [1] * len(rows)
    own: dict[tuple[str, int], list[int]] = {}
    for row, key in enumerate(zip(rows[draft.participant].cells(), visits, strict=True)):
        own.setdefault(key, []).append(row)
    return {key: own[key] for key in sorted(own, key=lambda key: key[1])}


def _identities(draft: ReadingDraft) -> list[object]:
    """Each trial as a session's id takes it. Projects store those ids, so this must never change."""
    typed = draft.as_typed or draft.rows
    names = draft.cues if draft.pattern else draft.identifying or draft.cues
    cells = zip(*(typed[name].cells() for name in names), strict=True)
    items = typed[draft.item].cells() if draft.item else [""] * len(typed)
    labels = map(identifying_labels(draft).__getitem__, typed[draft.answer].cells())
    return list(zip(cells, labels, items, strict=True))

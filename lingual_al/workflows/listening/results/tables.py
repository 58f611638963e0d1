"""The exported tables of trials and sessions. Users' scripts rely on the columns' names."""

import json
from collections.abc import Sequence

import msgspec

from lingual_al.cues.design import sort_levels
from lingual_al.errors import UserError
from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import rounded
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import read_scale, read_settings_json
from lingual_al.project.sessions import Answer, Session
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.exchange.responses import (
    FIELD_PREFIX,
    LEADING_COLUMNS,
    OCCASION_COLUMNS,
    ORDER_COLUMN,
    SCALE_COLUMNS,
    TRAILING_COLUMNS,
    FactorOrder,
)
from lingual_al.workflows.listening.participants.counting import SessionRow, session_rows
from lingual_al.workflows.listening.participants.wording import exclusion_reason
from lingual_al.workflows.listening.results.analysis import is_same_kind, present_response
from lingual_al.workflows.listening.results.columns import ExportedColumns, Record, table_of
from lingual_al.workflows.listening.results.occasions import block_order
from lingual_al.workflows.listening.sessions.wording import ending_caption
from lingual_al.workflows.listening.stimuli.study import level_order


def answer_tables(project: Project) -> list[OutputTable]:
    """The trials and the sessions. A project that never had a session has no such tables."""
    rows = session_rows(project)
    if rows:
        return [*_trial_tables(project, rows), _sessions_table(project, rows)]
    return _trial_tables(project, rows) if sessions.count_erased(project) else []


class _AnswerCoder:
    """Codes one session's answers on the study's scale, or on its own if it is a pilot's or an agent's that differs."""

    def __init__(self, project: Project, session: Session) -> None:
        self._labels = session.labels
        self._settings = project.settings.listening
        if not session.of_participant:
            own = read_scale(project, session.id)
            if not is_same_kind(own, self._settings.scale):
                self._settings = ListeningSettings().with_scale(own)
        scale = self._settings.scale
        ends = (scale.lowest, scale.highest) if scale.is_ordered else (None, None)
        described = (scale.kind.value, json.dumps(scale.labels, ensure_ascii=False), *ends, scale.reference)
        self._about_scale: Record = dict(zip(SCALE_COLUMNS, described, strict=True))
        self._cells: dict[str | None, Record] = {None: {"response": None, "outcome": None} | self._about_scale}

    def cells(self, label: str | None) -> Record:
        if label is not None and label not in self._cells:
            self._cells[label] = self._coded(label) | self._about_scale
        return self._cells[label]

    def _coded(self, label: str) -> Record:
        scale = self._settings.scale
        try:
            response = present_response(self._settings, self._labels, label)
        except UserError:  # project.toml was edited by hand, and the answers must get out all the same
            return {"response": label, "outcome": None}
        if scale.is_two_choice:
            return {"response": label, "outcome": int(response)}
        return {"response": scale.label_of(response), "outcome": scale.outcome_of(response) + 1}


def _trial_tables(project: Project, rows: Sequence[SessionRow]) -> list[OutputTable]:
    """Only trials that count go in responses.csv, so that no analysis of it needs a filter."""
    responses, other_trials, agent_trials = [], [], []
    for row in rows:
        for answer in sessions.answers_of(project, row.session.id):
            if _trial_counts(row, answer):
                responses.append((row, answer))
            elif row.session.kind == "agent":
                agent_trials.append((row, answer))
            else:
                other_trials.append((row, answer))
    # Empty tables are written too, so that an earlier export's rows cannot outlive an erasure.
    return [
        _trial_table(project, "responses", responses),
        _trial_table(project, "other_trials", other_trials),
        _trial_table(project, "agent_trials", agent_trials),
    ]


def _trial_counts(row: SessionRow, answer: Answer) -> bool:
    return row.counts and answer.role == "test"


def _trial_table(project: Project, name: str, trials: Sequence[tuple[SessionRow, Answer]]) -> OutputTable:
    exported = ExportedColumns.of(project)
    factor_columns = exported.of_cues(dict.fromkeys(factor for _, answer in trials for factor in answer.levels))
    rows = {row.session.id: row for row, _ in trials}
    fields = [field for field in _field_names(list(rows.values())) if field not in factor_columns]
    coders = {session_id: _AnswerCoder(project, row.session) for session_id, row in rows.items()}
    order = _order_cell(project.settings.listening, [answer for _, answer in trials if answer.role == "test"])
    records = []
    for row, answer in trials:
        record = _trial_record(row, answer) | coders[answer.session].cells(answer.label) | order
        for factor, column in factor_columns.items():
            record[column] = answer.levels.get(factor)
        records.append(record | _field_cells(row, fields))
    columns = list(LEADING_COLUMNS)
    if exported.has_occasions:
        after_group = columns.index("group") + 1
        columns[after_group:after_group] = OCCASION_COLUMNS
    columns += factor_columns.values()
    columns += TRAILING_COLUMNS
    if not exported.scale.is_two_choice:
        columns += SCALE_COLUMNS
    columns += [FIELD_PREFIX + field for field in fields]
    columns += order
    numbers = ["response"] if exported.scale.is_ordered else []
    return table_of(name, records, columns, [*factor_columns.values(), *numbers])


def _order_cell(settings: ListeningSettings, tests: Sequence[Answer]) -> Record:
    """Without it, an import would sort the levels and turn weights round. Most studies need none."""
    present: dict[str, set[str]] = {}
    for factor, level in {pair for answer in tests for pair in answer.levels.items()}:
        present.setdefault(factor, set()).add(level)
    reordered = [name for name, levels in present.items() if level_order(settings, name, levels) != sort_levels(levels)]
    blocks = block_order(settings, tests)
    order = FactorOrder(
        levels={factor: levels for factor, levels in settings.levels.items() if factor in reordered},
        ordered={factor: ordered for factor, ordered in settings.ordered.items() if factor in present},
        blocks=tuple(blocks) if len(blocks) > 1 else (),
    )
    return {} if order == FactorOrder() else {ORDER_COLUMN: msgspec.json.encode(order).decode()}


def _trial_record(row: SessionRow, answer: Answer) -> Record:
    session = row.session
    return {
        "participant": session.participant,
        "group": session.fields.get("group"),
        "block": answer.block,
        "visit": session.visit,
        "trial": answer.trial,
        "item": answer.item,
        "rt_onset": rounded(answer.rt_onset),
        "rt_end": rounded(answer.rt_end),
        "replays": answer.replays,
        "dropouts": answer.dropouts,
        "left_label": session.left_label,
        "file": answer.file,
        "answered": answer.answered,
        "device": answer.device,
        "session": session.id,
        "session_kind": session.kind,
        "role": answer.role,
        "expected": answer.expected,
        "counted": _trial_counts(row, answer),
        "resumed": answer.resumed,
    }


def _sessions_table(project: Project, rows: Sequence[SessionRow]) -> OutputTable:
    fields = _field_names(rows)
    has_occasions = sessions.has_blocks_or_visits(project)
    records = []
    for row in rows:
        record: Record = {"participant": row.session.participant}
        if has_occasions:
            record["visit"] = row.session.visit
        record |= _session_record(row) | _field_cells(row, fields)
        record["session"] = row.session.id
        record["settings"] = read_settings_json(project, row.session.id)
        records.append(record)
    return table_of("sessions", records)


def _session_record(row: SessionRow) -> Record:
    session, conduct = row.session, row.conduct
    return {
        "kind": session.kind,
        "started": session.started,
        "ended": ending_caption(session.ended),
        "seed": session.seed,
        "number": session.number,
        "left_label": session.left_label,
        "device": session.device,
        "driver": session.driver,
        "latency": session.latency,
        "app_version": session.app_version,
        "group": session.fields.get("group"),
        "counted": row.counts,
        "excluded": exclusion_reason(row),
        "trials": conduct.trials,
        "timeouts": conduct.timeouts,
        "catches": conduct.catches,
        "catches_right": conduct.catches_right,
        "median_rt": conduct.median_rt,
        "replays": conduct.replays,
        "dropouts": conduct.dropouts,
        "loopback_delay": session.loopback_delay,
        "loopback_sd": session.loopback_sd,
        "loopback_date": session.loopback_date,
        "resumptions": conduct.resumptions,
    }


def _field_names(rows: Sequence[SessionRow]) -> list[str]:
    """The participant fields apart from the group, which has a column of its own."""
    return sorted({field for row in rows for field in row.session.fields if field != "group"})


def _field_cells(row: SessionRow, fields: Sequence[str]) -> Record:
    return {FIELD_PREFIX + field: row.session.fields.get(field) for field in fields}

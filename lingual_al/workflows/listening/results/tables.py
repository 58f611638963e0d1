"""A study's tidy tables, and the lme4 script that runs on them. Users' scripts rely on the columns' names."""

from collections.abc import Iterable, Sequence

from lingual_al.cues.design import Design
from lingual_al.cues.results import Interval, Summary, Weight
from lingual_al.formats.sheets import OutputTable
from lingual_al.formats.tables import rounded
from lingual_al.project import sessions
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import read_settings_json
from lingual_al.project.sessions import Answer
from lingual_al.workflows.exchange.responses import FACTOR_PREFIX, FIELD_PREFIX, LEADING_COLUMNS, TRAILING_COLUMNS
from lingual_al.workflows.listening.participants.counting import SessionRow, session_rows
from lingual_al.workflows.listening.participants.wording import exclusion_reason
from lingual_al.workflows.listening.results.analysis import Analysis, Scope, ScopedSummary, scopes
from lingual_al.workflows.listening.results.lme4 import script_text
from lingual_al.workflows.listening.results.numbers import spread_numbers, summary_numbers
from lingual_al.workflows.listening.results.predictions import predict_labels
from lingual_al.workflows.listening.results.wording import scope_name
from lingual_al.workflows.listening.sessions.wording import ending_caption

Record = dict[str, object]  # one row of a table, by column

_WEIGHT_COLUMNS = ["term", "estimate", "lower", "upper", "direction", "separable"]
_RESULT_COLUMNS = (
    "scope",
    "name",
    "probability",
    "lower",
    "upper",
    "observed",
    "answers",
    "predicted",
    "standardised",
    "seconds",
)


def answer_tables(project: Project) -> list[OutputTable]:
    """The trials and the sessions. A project that never had a session has no such tables."""
    rows = session_rows(project)
    if rows:
        return [*_trial_tables(project, rows), _sessions_table(project, rows)]
    return _trial_tables(project, rows) if sessions.count_erased(project) else []


def analysis_script(analysis: Analysis) -> str:
    """The R script that fits responses.csv."""
    return script_text(analysis, _factor_columns(analysis.design))


def factor_column(factor: str) -> str:
    """A factor's column has its name, with a prefix if that could be mistaken for another column."""
    taken = factor in LEADING_COLUMNS or factor in TRAILING_COLUMNS or factor in _RESULT_COLUMNS
    if taken or factor.startswith((FACTOR_PREFIX, FIELD_PREFIX)):
        return FACTOR_PREFIX + factor
    return factor


def _factor_columns(design: Design) -> list[str]:
    return [factor_column(factor) for factor in design.factors]


def _table(name: str, records: list[Record], columns: Sequence[str] = (), factors: Iterable[str] = ()) -> OutputTable:
    """`columns` are needed only if there may be no records; otherwise the first record's are used."""
    header = columns or list(records[0])
    rows = [[record[column] for column in header] for record in records]
    fields = [column for column in header if column.startswith(FIELD_PREFIX)]
    return OutputTable(name, header, rows, maybe_numeric={*factors, *fields})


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
    factors = dict.fromkeys(factor for _, answer in trials for factor in answer.levels)
    factor_columns = {factor: factor_column(factor) for factor in factors}
    fields = [field for field in _field_names([row for row, _ in trials]) if field not in factors]
    records = []
    for row, answer in trials:
        record = _trial_record(project, row, answer)
        for factor, column in factor_columns.items():
            record[column] = answer.levels.get(factor)
        records.append(record | _field_cells(row, fields))
    columns = list(LEADING_COLUMNS)
    columns += factor_columns.values()
    columns += TRAILING_COLUMNS
    columns += [FIELD_PREFIX + field for field in fields]
    return _table(name, records, columns, factor_columns.values())


def _trial_record(project: Project, row: SessionRow, answer: Answer) -> Record:
    session = row.session
    outcome = None
    if answer.label is not None:
        outcome = int(answer.label == project.settings.listening.modelled_in(session.labels))
    return {
        "participant": session.participant,
        "group": session.fields.get("group"),
        "trial": answer.trial,
        "item": answer.item,
        "response": answer.label,
        "outcome": outcome,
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
    }


def _sessions_table(project: Project, rows: Sequence[SessionRow]) -> OutputTable:
    fields = _field_names(rows)
    records = []
    for row in rows:
        record = _session_record(row) | _field_cells(row, fields)
        record["session"] = row.session.id
        record["settings"] = read_settings_json(project, row.session.id)
        records.append(record)
    return _table("sessions", records)


def _session_record(row: SessionRow) -> Record:
    session, conduct = row.session, row.conduct
    return {
        "participant": session.participant,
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
    }


def _field_names(rows: Sequence[SessionRow]) -> list[str]:
    """The participant fields apart from the group, which has a column of its own."""
    return sorted({field for row in rows for field in row.session.fields if field != "group"})


def _field_cells(row: SessionRow, fields: Sequence[str]) -> Record:
    return {FIELD_PREFIX + field: row.session.fields.get(field) for field in fields}


def result_tables(project: Project, analysis: Analysis) -> list[OutputTable]:
    """The weights, the numbers derived from them, the probabilities, the predictions and the reaction times."""
    everyone = [_weight_cells(weight) for weight in analysis.fit.population.weights]
    others = []
    for part in scopes(analysis):
        if part.scope is not Scope.POPULATION:
            others += [_scope_cells(part) | _weight_cells(weight) for weight in part.summary.weights]
    return [
        _table("weights", everyone, _WEIGHT_COLUMNS),
        _table("listener_weights", others, ["scope", "name", *_WEIGHT_COLUMNS]),
        _probabilities_table(analysis),
        _predictions_table(project, analysis),
        _numbers_table(analysis),
        _items_table(analysis),
        _reaction_times_table(analysis),
    ]


def _numbers_table(analysis: Analysis) -> OutputTable:
    records = []
    for part in scopes(analysis):
        numbers = summary_numbers(part.summary, analysis.units)
        if part.scope is Scope.POPULATION:
            numbers += spread_numbers(analysis.fit)
        for number in numbers:
            record = _scope_cells(part) | {"quantity": number.kind.value, "term": number.term}
            records.append(record | {"moved_by": number.moved_by, "unit": number.unit} | _cells(number.interval))
    return _table("numbers", records)


def _items_table(analysis: Analysis) -> OutputTable:
    records: list[Record] = []
    for item, by_term in analysis.fit.items.items():
        records += [{"item": item, "term": term} | _cells(interval) for term, interval in by_term.items()]
    return _table("item_weights", records, ["item", "term", *Interval._fields])


def _reaction_times_table(analysis: Analysis) -> OutputTable:
    times, factors = analysis.reaction_times, _factor_columns(analysis.design)
    records = []
    for condition, levels in enumerate(_level_cells(analysis.design)):
        if times and times.count[condition]:
            seconds, lower, upper = map(rounded, times.at(condition))
            records.append(
                levels | {"seconds": seconds, "lower": lower, "upper": upper, "answers": times.count[condition]}
            )
    return _table("reaction_times", records, [*factors, "seconds", "lower", "upper", "answers"], factors)


def _cells(interval: Interval) -> Record:
    """Six significant digits, and not four decimals, since a slope per hertz may be tiny."""
    return {name: float(f"{value:.6g}") for name, value in interval._asdict().items()}


def _probabilities_table(analysis: Analysis) -> OutputTable:
    levels = _level_cells(analysis.design)
    records = []
    for part in scopes(analysis):
        scope = _scope_cells(part)
        for condition in range(len(analysis.design)):
            record = scope | levels[condition] | _probability_cells(part.summary, condition)
            record["observed"] = rounded(part.summary.observed[condition])
            record["answers"] = part.summary.answers[condition]
            record["standardised"] = rounded(part.summary.standardised[condition])
            records.append(record)
    return _table("probabilities", records, factors=_factor_columns(analysis.design))


def _predictions_table(project: Project, analysis: Analysis) -> OutputTable:
    levels = _level_cells(analysis.design)
    everyone = analysis.fit.population
    records = []
    for prediction in predict_labels(project, analysis.design, analysis.labels, everyone):
        record: Record = {"file": prediction.file, "item": prediction.item}
        record |= levels[prediction.condition]
        record |= _probability_cells(everyone, prediction.condition)
        record["predicted"] = prediction.label
        records.append(record)
    return _table("predictions", records, factors=_factor_columns(analysis.design))


def _scope_cells(part: ScopedSummary) -> Record:
    return {"scope": part.scope.value, "name": scope_name(part)}


def _weight_cells(weight: Weight) -> Record:
    return {
        "term": weight.term,
        "estimate": rounded(weight.estimate),
        "lower": rounded(weight.lower),
        "upper": rounded(weight.upper),
        "direction": weight.direction,
        "separable": weight.separable,
    }


def _level_cells(design: Design) -> list[Record]:
    """Each condition's levels, under their factors' columns."""
    columns = _factor_columns(design)
    return [dict(zip(columns, condition.values(), strict=True)) for condition in design.conditions]


def _probability_cells(summary: Summary, condition: int) -> Record:
    estimate = summary.estimate
    return {
        "probability": rounded(estimate.probability[condition]),
        "lower": rounded(estimate.lower[condition]),
        "upper": rounded(estimate.upper[condition]),
    }

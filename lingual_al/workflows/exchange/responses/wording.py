"""Sentences on what was understood of response files."""

from lingual_al.cues.scale import AnswerKind, Scale
from lingual_al.parsing import read_number
from lingual_al.words import capitalised, counted, listed
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import Program
from lingual_al.workflows.exchange.responses.reading import SOURCE_COLUMN, LeftOut, RowFilter, Unused
from lingual_al.workflows.exchange.responses.storing import ResponsesImported
from lingual_al.workflows.exchange.responses.understanding import TrialCounts, Understanding

_MOST_NAMED = 12

_PROGRAM_CAPTIONS = {
    Program.NONE: "",
    Program.LINGUAL: "Lingual AL",
    Program.PSYCHOPY: "PsychoPy",
    Program.JSPSYCH: "jsPsych",
    Program.GORILLA: "Gorilla",
    Program.OPENSESAME: "OpenSesame",
    Program.PRAAT: "Praat's ExperimentMFC",
}
ROLE_CAPTIONS = {
    "participant": "Participant",
    "answer": "Answer",
    "item": "Item",
    "group": "Group",
    "rt": "Reaction time",
    "sound": "Sound",
    "block": "Block",
    "visit": "Visit",
}
UNUSED_CAPTIONS = {
    Unused.FOLLOWS_ANSWER: "follows from the answer",
    Unused.SECOND_ANSWER: "taken for a second answer",
    Unused.FOLLOWS_CUE: "repeats a cue",
    Unused.OF_LISTENER: "describes the listener",
    Unused.NOT_CHOSEN: "not among the cues",
    Unused.CONSTANT: "never varies",
    Unused.BOOKKEEPING: "taken for bookkeeping",
}
_LEFT_OUT_CAPTIONS = {
    LeftOut.NO_ANSWERS: "no column of answers",
    LeftOut.NO_TRIALS: "no trials",
    LeftOut.HIDDEN: "hidden",
    LeftOut.NOT_CHOSEN: "not chosen",
    LeftOut.COPY: "a copy of another",
}


def imported_line(imported: ResponsesImported) -> str:
    files = imported.understanding.draft.files
    name = listed([path.name or str(path) for path in files.paths], 2)
    participants = counted(imported.new_participants, "participant")
    line = f"{name}: added {participants}, with the factors {', '.join(imported.factors)}."
    if imported.skipped_participants:
        line += f" {imported.skipped_participants} were here already or have withdrawn."
    for label, stored in imported.stored_as.items():
        line += f" “{label}” is stored as the project's “{stored}”."
    return line


def understood_lines(understanding: Understanding) -> list[str]:
    """All that a reading took the files to mean."""
    draft = understanding.draft
    lines = [f"{source_sentence(draft)} {counts_sentence(understanding.counts)}", _roles_sentence(draft)]
    if draft.filters:
        lines.append(f"Trials are the rows where {_filters_phrase(draft.filters)}.")
    lines.append(_answers_sentence(draft))
    lines += remarks(draft)
    unused = []
    for reason, caption in UNUSED_CAPTIONS.items():
        if names := [name for name, why in draft.unused.items() if why is reason]:
            most = _MOST_NAMED if draft.program.is_raw else None
            unused.append(f"{listed(names, most)} ({caption})")
    if unused:
        lines.append(f"Columns not used: {'; '.join(unused)}.")
    return lines


def source_sentence(draft: ReadingDraft) -> str:
    tables = [draft.rows.tables[index] for index in draft.rows.present()]
    sentence = f"Read {counted(len({source.path for source in tables}), 'file')}"
    if sheets := list(dict.fromkeys(source.part for source in tables if source.is_sheet and source.part)):
        sentence += f" ({'sheets' if len(sheets) > 1 else 'sheet'} {listed(sheets, _MOST_NAMED)})"
    if program := _PROGRAM_CAPTIONS[draft.program]:
        sentence += f" from {program}"
    return f"{sentence}."


def counts_sentence(counts: TrialCounts) -> str:
    return (
        f"{counted(counts.listeners, 'listener')}, {counted(counts.conditions, 'condition')}, "
        f"{counted(counts.trials, 'trial')} with {counted(counts.timeouts, 'time-out')}, "
        f"{counted(counts.dropped_rows, 'row')} dropped."
    )


def remarks(draft: ReadingDraft) -> list[str]:
    """What was left out or joined, which the rows themselves do not show."""
    lines = []
    left_out = [f"{title} ({_LEFT_OUT_CAPTIONS[reason]})" for title, reason in draft.left_out.items()]
    left_out += draft.files.not_tables
    if left_out:
        lines.append(f"Left out: {listed(left_out, _MOST_NAMED)}.")
    for caption, groups in (("Read as the same", draft.joined), ("Read as different", draft.kept_apart)):
        if groups:
            lines.append(f"{caption}: {listed([' / '.join(alike) for alike in groups], _MOST_NAMED)}.")
    if own := [name for name, why in draft.unused.items() if why is Unused.OF_LISTENER]:
        lines.append(
            f"The same in all of a listener's trials, so not taken for a cue: {listed(own, _MOST_NAMED)}. "
            "Such a column can be named as a covariate, or as a cue that varies between listeners."
        )
    if counted_as := [f"“{cell}” is {visit}" for cell, visit in draft.visit_of.items() if cell != str(visit)]:
        lines.append(f"Of the visits, {listed(counted_as, _MOST_NAMED)}.")
    if draft.unread_times:
        lines.append(f"Not kept, as they are no plain numbers: {counted(draft.unread_times, 'reaction time')}.")
    return lines


def next_step(understanding: Understanding) -> str:
    """For the window: the first open question, or else what stops the import."""
    draft = understanding.draft
    if draft.questions:
        return capitalised(draft.questions[0].text)
    if understanding.problem:
        return capitalised(str(understanding.problem).removeprefix(f"{draft.files}: "))
    return ""


def column_headings(draft: ReadingDraft) -> dict[str, str]:
    """For each column, its role above its name. Those with a role come first."""
    roles = [(draft.participant, "Participant"), (draft.answer, "Answer")]
    roles += [(name, "Cue") for name in draft.cues]
    roles += [(getattr(draft, role), caption) for role, caption in ROLE_CAPTIONS.items()]
    roles += [(name, "Covariate") for name in draft.covariates]
    roles += [(name, "Kept with the listener") for name, why in draft.unused.items() if why is Unused.OF_LISTENER]
    roles += [(name, "Not used") for name in [*draft.own_columns, SOURCE_COLUMN]]
    headings: dict[str, str] = {}
    for name, role in roles:
        if name:
            headings.setdefault(name, f"{role}\n{name}")
    return headings


def filter_phrase(row_filter: RowFilter) -> str:
    if not row_filter.value:
        return f"{row_filter.column} is {'empty' if row_filter.negated else 'filled in'}"
    return f"{row_filter.column} is {'not ' if row_filter.negated else ''}“{row_filter.value[:60]}”"


def _filters_phrase(filters: list[RowFilter]) -> str:
    alternatives: dict[object, list[str]] = {}
    for row_filter in filters:
        key = row_filter if row_filter.negated else row_filter.column
        alternatives.setdefault(key, []).append(filter_phrase(row_filter))
    return listed([" or ".join(phrases) for phrases in alternatives.values()], _MOST_NAMED)


def _roles_sentence(draft: ReadingDraft) -> str:
    cues = []
    for name in draft.cues:
        levels = sorted(draft.rows[name].counts)
        cues.append(f"{name} ({', '.join(levels) if len(levels) <= 4 else counted(len(levels), 'level')})")
    roles = {
        "Participant": "the file's or sheet's name" if draft.participant == SOURCE_COLUMN else draft.participant,
        "Answer": draft.answer,
        "Cues": ", ".join(cues),
        "Pattern": draft.pattern and f"{draft.pattern} in {draft.sound}",
        "Item": draft.item,
        "Group": draft.group,
        "Block": draft.block and f"{draft.block} ({', '.join(draft.rows[draft.block].filled)})",
        "Visit": draft.visit,
        "Covariates": ", ".join(draft.covariates),
        "Reaction time": draft.rt and f"{draft.rt}, in {draft.rt_unit}",
    }
    return " ".join(f"{role}: {column}." for role, column in roles.items() if column)


def scale_sentence(scale: Scale) -> str:
    first, second, *_ = scale.labels
    if scale.is_two_choice:
        return f"The answers are “{first}”, which is modelled, and “{second}”."
    if scale.has_categories:
        compared = listed([f"“{label}”" for label in scale.compared])
        return f"The answers are categories: {compared}, each against “{scale.reference}”."
    kind = "slider" if scale.kind == AnswerKind.SLIDER else f"{scale.size}-point scale"
    return f"The answers are on a {kind} from {scale.lowest} (“{second}”) to {scale.highest} (“{first}”)."


def _answers_sentence(draft: ReadingDraft) -> str:
    assert draft.scale
    sentence = scale_sentence(draft.scale)
    changed = {cell: label for cell, label in draft.label_of.items() if label not in (cell, None)}
    if draft.scale.is_ordered:  # 4.0 is plainly 4
        changed = {
            cell: label for cell, label in changed.items() if cell in draft.given.rename or read_number(cell) is None
        }
    if renamed := [f"“{cell}” as “{label}”" for cell, label in changed.items()]:
        sentence += f" Read {listed(renamed, _MOST_NAMED)}."
    if timeouts := [f"“{cell}”" if cell else "empty" for cell, label in draft.label_of.items() if label is None]:
        sentence += f" Time-outs: {listed(timeouts, _MOST_NAMED)}."
    return sentence

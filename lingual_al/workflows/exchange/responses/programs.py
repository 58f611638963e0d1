"""The columns that experiment programs write, and how to tell which program wrote a table."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from lingual_al.formats.tables import REMARKS
from lingual_al.workflows.exchange.responses.reading import TimeUnit

# Our own export's columns, around the factors'. A factor with one of these names is written with FACTOR_PREFIX.
LEADING_COLUMNS = ("participant", "group", "trial", "item")
TRAILING_COLUMNS = (
    "response",
    "outcome",
    "rt_onset",
    "rt_end",
    "replays",
    "dropouts",
    "left_label",
    "file",
    "answered",
    "device",
    "session",
    "session_kind",
    "role",
    "expected",
    "counted",
    "resumed",
)
OCCASION_COLUMNS = ("block", "visit")  # both, and only if the study has blocks or visits
SCALE_COLUMNS = ("answer_kind", "labels", "lowest", "highest", "reference")  # only if the answers are not two choices
FACTOR_PREFIX = "factor_"
FIELD_PREFIX = "field_"
ORDER_COLUMN = "factor_order"  # only where needed; no cue's, as a cue of this name gets the prefix and "order" none

GORILLA_PREFIX = "spreadsheet:_"  # before each of the researcher's own columns, in Task Builder 2


class Program(StrEnum):
    """What wrote a table."""

    NONE = "none"  # a person or a script
    LINGUAL = "lingual"
    PSYCHOPY = "psychopy"
    JSPSYCH = "jspsych"
    GORILLA = "gorilla"
    OPENSESAME = "opensesame"
    PRAAT = "praat"

    @property
    def is_raw(self) -> bool:
        """Whether its tables hold more than trials, and more columns than the researcher chose."""
        return self not in (Program.NONE, Program.LINGUAL)


@dataclass(frozen=True)
class ProgramColumns:
    """Regular expressions for the names of a program's columns."""

    answers: str
    bookkeeping: str
    rt_unit: TimeUnit | None = None


PARTICIPANT_NAMES = re.compile(
    r"participant_private_id|subject_nr|(participant|subject|subj|sub|listener|pp|ppt)([_.]?(id|nr|no|number|code))?\*?"
    r"|participant_public_id|prolific_?p?id|worker_?id|run_id|pid|id|vp|sujet|proband"
)
RT_NAMES = re.compile(r"(rt|reaction[_.]?time|response[_.]?time|latency)(_onset|_?\(?(ms|s|sec)\)?)?")
SOUND_NAMES = re.compile(r"(stim(ulus)?|sound|audio|wav|file)_?(file)?_?(name)?")
ITEM_NAMES = re.compile(r"item(_?(id|n|no|nr|num|number))?")
RATING_NAMES = re.compile(r"(.*[_.])?(rating|goodness|confidence|certainty)")
ACCURACY_NAMES = re.compile(r"(.*[_.])?(in)?(corr|correct|correctness|acc|accuracy|error|hit|score)")
EXPECTED_NAMES = re.compile(r"(corr|correct|expected|right)_?(ans|answer|resp|response|key|button)|expected")

_ANY_TABLE = (
    r"outcome|trial(_?(n|no|nr|number|index))?|file(_?name)?|stimulus|sound|session"
    r"|date|timestamp|(rt|reaction_time|response_time)(_.*)?|" + "|".join(REMARKS)
)
_ANY_PROGRAM = r"block(_?(n|no|nr|number))?|rep(etition)?|practice|session_id|study_id"

_COLUMNS = {
    Program.NONE: ProgramColumns(r"response|answer|resp|choice|key|key_?press|réponse|antwort|odpoveď", _ANY_TABLE),
    Program.LINGUAL: ProgramColumns(
        "response", "|".join([*LEADING_COLUMNS, *TRAILING_COLUMNS, ORDER_COLUMN, FIELD_PREFIX + ".*"]), "s"
    ),
    Program.PSYCHOPY: ProgramColumns(
        r".+\.(keys|response|clicked_name|rating)|response|answer|resp|choice",
        r".+\..+|this(n|trialn|repn)|expname|expstart|expversion|psychopyversion|framerate|os|piloting",
        "s",
    ),
    Program.JSPSYCH: ProgramColumns(
        r"response|key_press|button_pressed",
        r"trial_type|time_elapsed|internal_node_id|plugin_version|success|timeout|failed_.*|view_history|responses?"
        r"|question_order|slider_start|key_press|button_pressed|choices|prompt|recorded_at|source_code_version|ip"
        r"|user_agent|device|browser.*|platform.*|referer|accept_language|width|height",
        "ms",
    ),
    Program.GORILLA: ProgramColumns(
        "response",
        r"event_index|(utc|local)_.*|experiment_(id|version)|tree_node_key|repeat_key|schedule_id|participant_.*"
        r"|checkpoint.*|room_.*|task_(name|version)|spreadsheet(_name|_row)?|current_spreadsheet|screen(_.*)?|zone_.*"
        r"|(reaction|response)_(onset|type|duration)|attempt|(in)?correct|dishonest|[xy]_coordinate|timed_out|tag"
        r"|randomise_.*|display(_2)?|answer|(absolute_)?(onset|clock|reaction)_time|component_name|object_.*"
        r"|(order|branch|counterbalance)-.*|proportion|allocator-.*|store:.*",
        "ms",
    ),
    Program.OPENSESAME: ProgramColumns(
        r"response(_(?!time).+)?",
        r"(count|time|correct|response|live_row|total|font|sound_(buf|channels|freq|sample)|opensesame|experiment)(_.*)?"
        r"|acc|accuracy|average_response_time|avg_rt|.*_backend|background|foreground|bidi|compensation|coordinates"
        r"|datetime|disable_garbage_collection|form_clicks|fullscreen|height|width|logfile|repeat_cycle|start|title"
        r"|round_decimals|subject_parity|uniform_coordinates|cursor_.*|jatos.*",
        "ms",
    ),
    Program.PRAAT: ProgramColumns("response", "goodness|reactiontime", "s"),
}


def program_of(columns: Collection[str]) -> Program:
    """The program whose own columns these include."""
    names = set(columns)
    if {"session_kind", "counted", "outcome"} <= names:
        return Program.LINGUAL
    if "psychopyversion" in names or any(name.endswith((".thisn", ".thistrialn", ".keys")) for name in names):
        return Program.PSYCHOPY
    if "trial_type" in names and names & {"trial_index", "time_elapsed", "internal_node_id"}:
        return Program.JSPSYCH
    if "event_index" in names or {"participant_private_id", "zone_type"} <= names:
        return Program.GORILLA
    if "opensesame_version" in names or ("subject_nr" in names and any(name.startswith("count_") for name in names)):
        return Program.OPENSESAME
    if {"stimulus", "response"} <= names <= {"subject", "stimulus", "response", "goodness", "reactiontime"}:
        return Program.PRAAT
    return Program.NONE


def answer_columns(program: Program, columns: Collection[str]) -> list[str]:
    """Those that may hold the answer, by their names."""
    return [name for name in columns if re.fullmatch(_COLUMNS[program].answers, name)]


def is_bookkeeping(program: Program, column: str) -> bool:
    """Whether its name says that the column records how a trial ran, and not what was heard."""
    patterns = [_COLUMNS[program].bookkeeping]
    if program.is_raw:
        patterns += [_ANY_TABLE, _ANY_PROGRAM, PARTICIPANT_NAMES.pattern]
    return any(re.fullmatch(pattern, column) for pattern in patterns)


def rt_unit_of(program: Program) -> TimeUnit | None:
    return _COLUMNS[program].rt_unit

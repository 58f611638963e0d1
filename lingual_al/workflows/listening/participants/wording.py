"""Sessions' statuses, exclusions and details in words, for the window, the report and sessions.csv."""

from collections import Counter
from collections.abc import Sequence

from lingual_al.figures.report import TextTable
from lingual_al.parsing import name_key
from lingual_al.project.sessions import Session
from lingual_al.project.settings.listening import Exclusion
from lingual_al.words import counted
from lingual_al.workflows.listening.participants.conduct import ExclusionCriterion
from lingual_al.workflows.listening.participants.counting import SessionRow, SessionStatus
from lingual_al.workflows.listening.sessions.wording import ending_caption, local_time

STATUS_CAPTIONS = {
    SessionStatus.COUNTED: "Counted",
    SessionStatus.EXCLUDED: "Excluded",
    SessionStatus.NO_ANSWERS: "No answers",
    SessionStatus.TRAINING: "Training or exposure only",
    SessionStatus.PILOT: "Pilot, not counted",
    SessionStatus.AGENT: "Virtual agent, not counted",
}
_FAILURE_CAPTIONS = {  # filled in with the session's Conduct
    ExclusionCriterion.UNFINISHED: "not finished",
    ExclusionCriterion.CATCH_TRIALS: "{conduct.catches_right} of {conduct.catches_answered} catch trials right",
    ExclusionCriterion.TIMEOUTS: "{conduct.timeouts} of {conduct.trials} trials timed out",
    ExclusionCriterion.SAME_ANSWER: "{conduct.same_answer:.0%} of answers the same",
    ExclusionCriterion.REACTION_TIME: "median reaction time {conduct.median_rt:.2f} s",
}
_MOST_FIELDS_LISTED = 4


def exclusion_reason(row: SessionRow) -> str:
    """The reason typed by hand, or else the criteria that the session failed. It is empty if it is not excluded."""
    if row.session.excluded:
        return row.session.excluded
    return "; ".join(_FAILURE_CAPTIONS[criterion].format(conduct=row.conduct) for criterion in row.failed)


def status_text(row: SessionRow) -> str:
    """The status, with the reason for an exclusion."""
    caption = STATUS_CAPTIONS[row.status]
    if row.excluded:
        return f"{caption}: {exclusion_reason(row)}"
    return caption


def criteria_in_force(criteria: Exclusion) -> list[str]:
    """A phrase for each criterion that can exclude someone."""
    phrases = []
    if criteria.unfinished:
        phrases.append("an unfinished session")
    if criteria.min_catch_correct > 0:
        phrases.append(
            f"under {criteria.min_catch_correct:.0%} of answered catch trials right (and more than one wrong)"
        )
    if criteria.max_timeouts < 1:
        phrases.append(f"over {criteria.max_timeouts:.0%} time-outs")
    if criteria.max_same_answer < 1:
        phrases.append(f"over {criteria.max_same_answer:.0%} identical answers")
    if criteria.min_median_rt > 0:
        phrases.append(f"a median reaction time under {criteria.min_median_rt:g} s")
    return phrases


def roster_table(rows: Sequence[SessionRow]) -> TextTable:
    """A line for each session, with the first few participant fields that anyone has filled in."""
    filled = {name for row in rows for name, value in row.session.fields.items() if value}
    fields = sorted(filled - {"scenario"})[:_MOST_FIELDS_LISTED]
    has_visits = _has_visits(rows)
    lines = []
    for row in rows:
        session = row.session
        finished = "yes" if session.ended else "no"
        line = [session.participant, str(session.visit)] if has_visits else [session.participant]
        line += [session.fields.get(name, "") for name in fields]
        line += [local_time(session.started), str(row.conduct.trials), finished, status_text(row)]
        lines.append(line)
    who = ["Participant", "Visit"] if has_visits else ["Participant"]
    return TextTable("Sessions", [*who, *fields, "Started", "Trials", "Finished", "Status"], lines)


def roster_summary(rows: Sequence[SessionRow]) -> str:
    """How many sessions count, and how many do not for each reason."""
    totals = Counter(row.status for row in rows)
    parts = [f"Counted: {totals[SessionStatus.COUNTED]}"]
    if _has_visits(rows):
        people = _count_people([row for row in rows if row.status is SessionStatus.COUNTED])
        parts = [f"Counted: {counted(people, 'participant')} in {counted(totals[SessionStatus.COUNTED], 'session')}"]
    others = {SessionStatus.EXCLUDED: "Excluded", SessionStatus.PILOT: "Pilots", SessionStatus.AGENT: "Virtual agents"}
    parts += [f"{heading}: {totals[status]}" for status, heading in others.items() if totals[status]]
    return "   ·   ".join(parts)


def totals_table(rows: Sequence[SessionRow]) -> TextTable:
    """The sessions and trials of each status."""
    lines = []
    has_visits = _has_visits(rows)
    for status in {row.status for row in rows}:
        totals = _totals([row for row in rows if row.status is status], has_visits)
        lines.append([STATUS_CAPTIONS[status]] + [f"{total:,}" for total in totals.values()])
    return TextTable("Sessions", ["", *_totals(rows, has_visits)], sorted(lines))


def _has_visits(rows: Sequence[SessionRow]) -> bool:
    return any(row.session.visit > 1 for row in rows)


def _count_people(rows: Sequence[SessionRow]) -> int:
    return len({name_key(row.session.participant) for row in rows})


def _totals(rows: Sequence[SessionRow], has_visits: bool) -> dict[str, int]:
    people = {"Participants": _count_people(rows)} if has_visits else {}
    return people | {
        "Sessions": len(rows),
        "Test trials": sum(row.conduct.trials for row in rows),
        "Time-outs": sum(row.conduct.timeouts for row in rows),
        "Catch trials": sum(row.conduct.catches for row in rows),
        "Catch trials right": sum(row.conduct.catches_right for row in rows),
        "Replays": sum(row.conduct.replays for row in rows),
        "Sound dropouts": sum(row.conduct.dropouts for row in rows),
    }


def exclusions_table(rows: Sequence[SessionRow]) -> TextTable:
    excluded = [row for row in rows if row.excluded]
    if _has_visits(rows):
        lines = [[row.session.participant, str(row.session.visit), exclusion_reason(row)] for row in excluded]
        return TextTable("Exclusions", ["Participant", "Visit", "Reason"], lines)
    lines = [[row.session.participant, exclusion_reason(row)] for row in excluded]
    return TextTable("Exclusions", ["Participant", "Reason"], lines)


def details(row: SessionRow) -> list[tuple[str, str]]:
    """What was recorded about one session. What it has no record of is left out."""
    session, conduct = row.session, row.conduct
    judged = conduct.training_judged
    played = session.kind in ("person", "pilot")
    facts = [("Participant", session.participant), ("Status", status_text(row))]
    facts += session.fields.items()
    facts += [
        ("Visit", str(session.visit) if session.visit > 1 else ""),
        ("Started", local_time(session.started)),
        ("Ended", ending_caption(session.ended) or "not yet; it can be resumed"),
        ("Resumed", counted(conduct.resumptions, "time") if conduct.resumptions else ""),
        ("Test trials", str(conduct.trials)),
        ("Time-outs", str(conduct.timeouts)),
        ("Catch trials right", f"{conduct.catches_right} of {conduct.catches_answered}" if conduct.catches else ""),
        ("Catch trials timed out", str(conduct.catches - conduct.catches_answered or "")),
        ("Training trials", str(conduct.training or "")),
        ("Right in training", f"{conduct.training_right} of {judged}" if judged else ""),
        ("Exposure trials", str(conduct.exposures or "")),
        ("The same answer", f"{conduct.same_answer:.0%}" if conduct.same_answer else ""),
        ("Median reaction time", f"{conduct.median_rt:.2f} s from onset" if conduct.median_rt is not None else ""),
        ("Replays", str(conduct.replays) if played else ""),
        ("On the left", session.left_label),
        ("Sound output", session.device),
        ("Driver", session.driver),
        ("Latency", f"{session.latency * 1000:.0f} ms" if session.latency is not None else ""),
        ("Loopback delay", _loopback_delay(session)),
        ("Dropouts", str(conduct.dropouts) if played else ""),
        ("Seed", str(session.seed) if session.kind != "imported" else ""),
        ("App version", session.app_version),
    ]
    return [(name, value) for name, value in facts if value]


def _loopback_delay(session: Session) -> str:
    if session.loopback_delay is None:
        return ""
    return f"{session.loopback_delay * 1000:z.0f} ms, measured on {session.loopback_date}"

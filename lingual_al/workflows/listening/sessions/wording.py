"""The words for a study that is about to run, and for a session's state and progress."""

from collections.abc import Sequence
from datetime import datetime

from lingual_al.cues.methods import LearnerMethod
from lingual_al.figures.report import TextTable
from lingual_al.project.sessions import Ending
from lingual_al.workflows.listening.sessions.seating import UnfinishedSession
from lingual_al.workflows.listening.sessions.trials import SessionProgress
from lingual_al.workflows.listening.stimuli.study import Study
from lingual_al.workflows.listening.wording import METHOD_CAPTIONS

# sessions.csv holds these too, so scripts may rely on them.
ENDING_CAPTIONS = {
    Ending.PRECISE: "weights known well enough",
    Ending.TARGET: "reached the target RMSE",
    Ending.STABLE: "met the paper's 5% rule",
    Ending.MAXIMUM: "reached the maximum of trials",
    Ending.COMPLETE: "completed every block",
    Ending.STOPPED: "stopped by the experimenter",
    Ending.IMPORTED: "imported",
}


def ending_caption(ending: Ending | None) -> str:
    """How a session ended. It is empty for one that has not."""
    return ENDING_CAPTIONS[ending] if ending else ""


def ending_sentence(ending: Ending) -> str:
    return f"Ended: {ending_caption(ending)}."


def local_time(timestamp: str) -> str:
    """A stored moment, to the minute, in this computer's time zone."""
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"


def study_summary(study: Study) -> str:
    """What a session of this study will be like."""
    settings = study.settings
    method = METHOD_CAPTIONS[settings.method]
    if settings.method == LearnerMethod.PAPER:
        method += " method"  # its caption is a possessive, which cannot stand alone
    length = f"{settings.max_trials} trials"
    if settings.can_stop_early:
        length = f"{settings.min_trials} to {length}"
    return f"{len(study.with_role('test'))} test sounds in {len(study.design)} conditions. {method}, {length}."


def unfinished_table(unfinished: Sequence[UnfinishedSession]) -> TextTable:
    rows = [[entry.session.participant, local_time(entry.session.started), str(entry.answers)] for entry in unfinished]
    return TextTable("Unfinished sessions", ["Participant", "Started", "Answers"], rows)


def progress_line(progress: SessionProgress, *, person: bool) -> str:
    """A running session's counts. A virtual agent has no time-outs, replays or dropouts."""
    parts = [f"{progress.tests} of at most {progress.max_tests} trials"]
    if person:
        parts += [f"time-outs: {progress.timeouts}", f"replays: {progress.replays}", f"dropouts: {progress.dropouts}"]
    if progress.catches:
        parts.append(f"catch trials right: {progress.catches_right} of {progress.catches}")
    return "   ·   ".join(parts)

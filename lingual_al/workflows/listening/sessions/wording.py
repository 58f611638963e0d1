"""The words for a study that is about to run, and for a session's state and progress."""

from collections.abc import Sequence
from datetime import datetime

from lingual_al.cues.methods import LearnerMethod, balanced_trials
from lingual_al.figures.report import TextTable
from lingual_al.project.sessions import Ending, Session
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.words import counted, listed
from lingual_al.workflows.listening.sessions.seating import UnfinishedSession
from lingual_al.workflows.listening.sessions.trials import SessionProgress, SessionTrials
from lingual_al.workflows.listening.sessions.visits import CanReturn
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
    sounds = f"{len(study.with_role('test'))} test sounds in {len(study.design)} conditions."
    if settings.blocks:
        return f"{sounds} {_blocks_summary(settings)}"
    method = METHOD_CAPTIONS[settings.method]
    if settings.method == LearnerMethod.PAPER:
        method += " method"  # its caption is a possessive, which cannot stand alone
    length = f"{settings.max_trials} trials"
    if settings.can_stop_early:
        length = f"{settings.min_trials} to {length}"
    elif settings.method == LearnerMethod.BALANCED:
        conditions = len(study.design.matching(study.between_levels(0)))
        length = f"{balanced_trials(conditions, settings.max_trials, settings.repetitions)} trials"
    return f"{sounds} {method}, {length}."


def _blocks_summary(settings: ListeningSettings) -> str:
    visits = sorted({visit for block in settings.blocks for visit in block.visits})
    if not visits:
        return f"Blocks: {', '.join(block.name for block in settings.blocks)}."
    parts = []
    for visit in sorted({1, *visits}):
        names = [block.name for block in settings.blocks if not block.visits or visit in block.visits]
        parts.append(f"Visit {visit}: {', '.join(names)}.")
    return " ".join([*parts, "For a return visit, type the participant's id."])


def session_name(session: Session) -> str:
    """The participant's id, with the visit if it is not the first."""
    return session.participant if session.visit == 1 else f"{session.participant}, visit {session.visit}"


def empty_fields_question(participant: str, empty: Sequence[str], settings: ListeningSettings) -> str:
    question = f"{participant} has no {' and no '.join(empty)}."
    missed = [block.name for block in settings.blocks if block.group]
    if missed and "group" in empty:
        return f"{question} Without a group, the session leaves out {listed(missed)}."
    return f"{question} You can fill that in later, under Participants."


def return_question(offer: CanReturn, settings: ListeningSettings) -> str:
    session = offer.session
    question = (
        f"{session.participant} has already taken part, last on {local_time(session.started)}. "
        f"Is this the same person, back for visit {offer.visit}?"
    )
    if settings.blocks:
        blocks = settings.blocks_of(offer.visit, session.fields.get("group", ""))
        question += f" Its blocks: {', '.join(block.name for block in blocks)}."
    if session.excluded:
        question += f" Their last visit is excluded ({session.excluded})."
    return f"{question}\n\nThey keep their group, list and sides. For someone else, choose another id."


def unfinished_table(unfinished: Sequence[UnfinishedSession]) -> TextTable:
    rows = [[session_name(each.session), local_time(each.session.started), str(each.answers)] for each in unfinished]
    return TextTable("Unfinished sessions", ["Participant", "Started", "Answers"], rows)


def progress_line(progress: SessionProgress, *, person: bool) -> str:
    """A running session's counts. A virtual agent has no time-outs, replays or dropouts."""
    conduct = progress.conduct
    scope = " in this block" if progress.blocks > 1 else ""
    parts = [f"{progress.block_done} of at most {progress.block_most} trials{scope}"]
    if person:
        parts += [f"time-outs: {progress.timeouts}", f"replays: {conduct.replays}", f"dropouts: {conduct.dropouts}"]
    if conduct.catches_answered:
        parts.append(f"catch trials right: {conduct.catches_right} of {conduct.catches_answered}")
    return "   ·   ".join(parts)


def whereabouts(trials: SessionTrials) -> str:
    """The block that a session is in, and whether it was resumed. It is empty if there is nothing to tell."""
    progress = trials.progress
    sentences = []
    if progress.blocks > 1 and not trials.ended:
        sentences.append(f"Block {progress.block_number} of {progress.blocks}: {progress.block}.")
    if trials.resumed_after is not None:
        sentences.append(f"Resumed after {counted(trials.resumed_after, 'trial')}.")
    return " ".join(sentences)

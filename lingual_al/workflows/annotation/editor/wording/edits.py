"""What the editor calls its edits, and says about them."""

from collections.abc import Hashable, Sequence

from lingual_al.words import counted
from lingual_al.workflows.annotation.editor import outcomes
from lingual_al.workflows.annotation.editor.steps import EditStep
from lingual_al.workflows.annotation.lags import Lag

STEP_CAPTIONS = {
    EditStep.TAG_NUCLEUS: "tag ant",
    EditStep.TAG_BACKGROUND: "tag bcg",
    EditStep.CHANGE_TO_NUCLEUS: "change to ant",
    EditStep.CHANGE_TO_BACKGROUND: "change to bcg",
    EditStep.SET_TYPE: "type",
    EditStep.SET_NOTE: "note",
    EditStep.MOVE_EDGE: "move an edge",
    EditStep.DELETE: "delete",
    EditStep.ADD_STRETCH: "add a stretch",
    EditStep.REMOVE_STRETCH: "remove a stretch",
    EditStep.JUDGE_SELECTION: "judge the selection",
    EditStep.WITHDRAW: "take back a judgement",
    EditStep.OCTAVE_UP: "octave up",
    EditStep.OCTAVE_DOWN: "octave down",
    EditStep.UNVOICE: "unvoiced",
    EditStep.GIVE_TO_SPEAKER: "give to a speaker",
    EditStep.LEAVE_OUT: "leave out",
    EditStep.MARK_ACCENT: "mark the accent",
    EditStep.MARK_FINAL_WORD: "mark the final word",
    EditStep.NAME_SPEAKERS: "speakers' names",
    EditStep.SET_PITCH_RANGE: "pitch range",
    EditStep.CHOOSE_SOUND: "track and channel",
    EditStep.REMOVE_TIER: "remove a tier",
    EditStep.MAKE_TIER: "new tier",
    EditStep.DESCRIBE_TIER: "a tier's name and channel",
    EditStep.TRANSCRIBE: "transcribing",
    EditStep.ACCEPT_WORDS: "accept words",
    EditStep.TYPE_TEXT: "typing",
    EditStep.ADD_BOUNDARY: "add a boundary",
    EditStep.ADD_POINT: "add a point",
    EditStep.MOVE_BOUNDARY: "move a boundary",
    EditStep.REMOVE_BOUNDARY: "remove a boundary",
    EditStep.DELETE_ENTRY: "delete text",
    EditStep.LINK: "link",
    EditStep.UNLINK: "remove a link",
    EditStep.CORRECT_SYLLABLES: "correct syllables",
    EditStep.RESET_SYLLABLES: "syllables as proposed",
}
# What is said of a step that replaces or takes away something, where its outcome has no more to tell.
STEP_SENTENCES = {
    EditStep.CHANGE_TO_NUCLEUS: "Changed your mark from background to nucleus.",
    EditStep.CHANGE_TO_BACKGROUND: "Changed your mark from nucleus to background.",
    EditStep.SET_TYPE: "Changed the type of your mark.",
    EditStep.MOVE_EDGE: "Moved the edge.",
    EditStep.ADD_STRETCH: "Put the selection on the list of stretches that all raters judge.",
    EditStep.OCTAVE_UP: "Moved f0 an octave up in the selection.",
    EditStep.OCTAVE_DOWN: "Moved f0 an octave down in the selection.",
    EditStep.UNVOICE: "Unvoiced the selection.",
    EditStep.GIVE_TO_SPEAKER: "Gave the selection to another speaker.",
    EditStep.LEAVE_OUT: "Left the selection out of grades, agreement and training.",
    EditStep.MARK_ACCENT: "The selection is now the recording's accented syllable.",
    EditStep.MARK_FINAL_WORD: "The selection is now the recording's final word.",
    EditStep.MAKE_TIER: "Click on the sound and press Enter to add to the new tier.",
    EditStep.REMOVE_TIER: "Removed the tier with all its text. Ctrl+Z brings it back.",
    EditStep.DELETE_ENTRY: "Deleted it from the tier.",
    EditStep.UNLINK: "Removed the link.",
    EditStep.CORRECT_SYLLABLES: "Corrected the last syllables of this stretch. Del goes back to the proposal.",
    EditStep.RESET_SYLLABLES: "Removed the correction: the syllables are as proposed again.",
}
_DELETED = {
    "mark": "your mark",
    "speaker": "the speaker's turn",
    "left_out": "the left-out span, so that it counts again",
    "repair": "the repair of f0",
    "landmark": "the mark for stimuli",
}
_LONGEST_QUOTED = 40  # characters


def edit_sentence(result: object, steps: Sequence[Hashable]) -> str | None:
    """What the status bar says after a command that gave `result` and took these steps. None leaves it as it is."""
    if isinstance(result, outcomes.EditOutcome):
        return _outcome_sentence(result)
    sentences = [STEP_SENTENCES[step] for step in steps if isinstance(step, EditStep) and step in STEP_SENTENCES]
    if isinstance(result, str):
        return " ".join([*sentences, result]).strip()
    return " ".join(sentences) if steps else None


def _outcome_sentence(outcome: outcomes.EditOutcome) -> str:
    match outcome:
        case outcomes.StepUndone(step):
            return f"Undone: {STEP_CAPTIONS[step]}."
        case outcomes.StepRedone(step):
            return f"Redone: {STEP_CAPTIONS[step]}."
        case outcomes.PickedSpanDeleted(span):
            return f"Deleted {_DELETED[span.kind]}."
        case outcomes.MarksDeleted(count):
            return f"Deleted {count} of your marks."
        case outcomes.StretchRemoved():
            return "Removed the stretch from the list that all raters judge."
        case outcomes.SelectionJudged(stretches):
            return f"Stretches judged: {stretches}. Those that you have not marked count as background."
        case outcomes.JudgementWithdrawn(stretches, marks):
            deleted = f", and deleted {marks} of your marks" if marks else ""
            of_what = "this stretch" if stretches == 1 else f"{stretches} stretches"
            return f"Took back your judgement of {of_what}{deleted}."
        case outcomes.TextChanged(old, new):
            if not new:
                return f"Deleted the text {_quoted(old)}."
            return f"Changed {_quoted(old)} to {_quoted(new)}." if old else ""
        case outcomes.BoundaryRemoved(text):
            return f"Removed the boundary. The interval now reads {_quoted(text)}." if text else "Removed the boundary."
        case outcomes.WordsAccepted(count):
            return f"Accepted {counted(count, 'word')} as right."
        case outcomes.LinkBegun(word):
            return f"Now click the match of {_quoted(word)} on the other channel, and link again (Ctrl+L)."
        case outcomes.WordsLinked(lag, replaced):
            return f"{'Replaced the link' if replaced else 'Linked'}: {lag_text(lag)}."


def typing_caught(text: str, undone: int, *, into_note: bool) -> str:
    """What the status bar says when letters have proved to be a word."""
    taken_back = f" Undone: {counted(undone, 'edit')} that its letters made." if undone else ""
    if into_note:
        return f"You are typing the note of this mark; Enter ends it.{taken_back}"
    return f"{_quoted(text)} is no command. To type, click your mark or an interval of a text tier.{taken_back}"


def lag_text(lag: Lag) -> str:
    return f"{_quoted(lag.word.label)} → {_quoted(lag.rendering.label)}, lag {lag.seconds:.3f} s"


def _quoted(text: str) -> str:
    shown = " ".join(text.split())
    return f"“{shown}”" if len(shown) <= _LONGEST_QUOTED else f"“{shown[:_LONGEST_QUOTED]}…”"

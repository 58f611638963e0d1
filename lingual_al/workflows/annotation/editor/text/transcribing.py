"""Taking the speech model's words into the open recording, and accepting them as right."""

from collections import Counter
from collections.abc import Callable, Sequence

from lingual_al.formats.tiers import unused_name
from lingual_al.project import marks
from lingual_al.project.marks import Change, Span
from lingual_al.project.tiers import originals
from lingual_al.project.tiers.machine import Passage
from lingual_al.workflows.annotation.editor import outcomes
from lingual_al.workflows.annotation.editor.edits import NothingToEdit, selection
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.steps import EditStep
from lingual_al.workflows.annotation.editor.text.steps import change_entries
from lingual_al.workflows.annotation.history import Step
from lingual_al.workflows.annotation.transcript import WORDS, is_named_words, share_a_place


class Transcription:
    """One run of the speech model. However many parts its words arrive in, it is one step of the undo history."""

    def __init__(self, editor: Editor, channel: int | None) -> None:
        self.editor = editor
        self.heading = _heading_for(editor, channel)
        self.words: Counter[str] = Counter()  # by language
        self.is_undone = False  # which ends it for good
        self.stop: Callable[[], object] = lambda: None  # an undo calls it
        self._spans: list[Span] = []
        editor.history.do(EditStep.TRANSCRIBE, lambda: self._undo)

    def keep(self, passages: Sequence[Passage]) -> None:
        if self.is_undone:
            return
        spans = [passage.as_span(self.heading) for passage in passages]
        self._store(Change(put=spans))
        self._spans += spans
        self.editor.history.steps_taken += 1
        for passage in passages:
            self.words[passage.language] += sum(len(phrase.words) for phrase in passage.phrases)

    def _undo(self) -> Step:
        self._store(Change(remove=self._spans))
        self.is_undone = True
        self.stop()
        return self._redo

    def _redo(self) -> Step:
        self._store(Change(put=self._spans))
        return self._undo

    def _store(self, change: Change) -> None:
        """Which words show is decided on reading, and an hour's are too many to read in the window's thread."""
        marks.apply(self.editor.annotations.project, change)
        self.editor.annotations.behind = True


def accept_words(editor: Editor) -> outcomes.WordsAccepted:
    """The machine-made words in the selection become a person's, as they are: the active tier's, or else all."""
    picked = editor.picked
    start, end = (picked.start, picked.end) if picked else selection(editor)
    keys = [editor.active] if editor.active in editor.text_rows else editor.text_rows
    entries = [box.span for key in keys for box in editor.row(key).between(start, end) if box.span]
    words = [entry for entry in entries if entry.origin == "machine" and share_a_place(entry, start, end)]
    if not words:
        raise NothingToEdit("The selection has no machine-made words.")
    change_entries(editor, EditStep.ACCEPT_WORDS, [word.edited(origin="typed") for word in words])
    if picked and picked.span:  # so that Alt+Right goes on to the next word
        editor.pick_span(picked.span)
    return outcomes.WordsAccepted(len(words))


def _heading_for(editor: Editor, channel: int | None) -> Span:
    """That of the channel's transcript, which is made if there is none. A tier of no channel is the analysed one's."""
    project = editor.annotations.project
    recording = editor.recording
    channels = {channel, None} if channel == recording.channel else {channel}
    if channel is None:
        channels.add(recording.channel)
    headings = originals.headings(project, recording.id)
    for heading in headings:
        is_transcript = heading.origin == "machine" or is_named_words(heading.label)
        is_of_points = any(key.owner == heading.id for key in editor.annotations.texts.point_tiers)
        if is_transcript and heading.channel in channels and not is_of_points:
            return heading
    name = unused_name(WORDS, [heading.label for heading in headings])
    return originals.add_for_machine(project, recording.id, name, channel)

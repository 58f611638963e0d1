"""The words that the speech model has heard, and which of them show.

They are stored a passage at a time, and never changed: a correction is a revision of one word, as in an imported tier,
and a second transcription only adds passages. Where phrases compete for the same time, one that somebody has corrected
wins, and otherwise the latest. That is decided on reading, so it holds whatever a merge has brought together.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from lingual_al.formats.tiers import Entry, milliseconds
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span


class HeardPhrase(Struct, frozen=True, array_like=True):
    """The speech between two pauses. It has no words if the model heard none there."""

    start: float
    end: float
    words: tuple[Entry, ...]


class Passage(Struct, frozen=True):
    """Phrases that were transcribed together. As JSON, it is the note of a span of the kind `passage`."""

    phrases: tuple[HeardPhrase, ...]
    run: int  # counts the transcriptions of its tier
    # These are empty for words that came in a file.
    model: str = ""  # its name
    settings: str = ""  # the model's identity, and the language if one was chosen
    language: str = ""  # the code of the one that was heard

    def as_span(self, heading: Span) -> Span:
        start, end = self.phrases[0].start, self.phrases[-1].end
        note = msgspec.json.encode(self).decode()
        return Span("passage", heading.recording, start, end, note=note, origin="machine", belongs_to=heading.id)


@dataclass(frozen=True)
class StoredPhrase:
    """Its id is made of its content, so two copies that heard the same also agree on the ids of the words."""

    id: str
    heard: HeardPhrase
    passage: Passage
    span: Span  # of the passage

    @property
    def words(self) -> list[Span]:
        return [
            Span(
                "entry",
                self.span.recording,
                word.start,
                word.end,
                word.label,
                origin="machine",
                belongs_to=self.span.belongs_to,
                target=self.passage.model,
                id=f"{self.id}.{number}",
            )
            for number, word in enumerate(self.heard.words)
        ]


def phrases_by_tier(project: Project, recording: str) -> defaultdict[str, list[StoredPhrase]]:
    """Every stored phrase, shown or not, by the id of its tier."""
    phrases: defaultdict[str, list[StoredPhrase]] = defaultdict(list)
    for span in marks.read(project, recording, "passage"):
        phrases[span.belongs_to] += phrases_in(span)
    return phrases


def phrases_in(span: Span) -> list[StoredPhrase]:
    passage = msgspec.json.decode(span.note, type=Passage)
    phrases = []
    for heard in passage.phrases:
        digest = hashlib.sha256(msgspec.json.encode(heard)).hexdigest()[:16]
        phrases.append(StoredPhrase(f"{span.belongs_to}/{digest}", heard, passage, span))
    return phrases


def next_run(phrases: Iterable[StoredPhrase]) -> int:
    return max((phrase.passage.run for phrase in phrases), default=0) + 1


def phrase_ids(word_ids: Iterable[str]) -> set[str]:
    return {word_id.rpartition(".")[0] for word_id in word_ids}


def winning_words(phrases: Sequence[StoredPhrase], worked_on: Collection[str]) -> list[Span]:
    """The words that no better phrase hides. `worked_on` has the ids of those that were corrected or linked."""
    corrected = phrase_ids(worked_on)
    # A byte for each millisecond, which is 1 once a phrase has it.
    claimed = bytearray(max((milliseconds(phrase.heard.end) for phrase in phrases), default=0))

    def is_free(start: float, end: float) -> bool:
        return claimed.find(1, max(milliseconds(start), 0), milliseconds(end)) < 0

    words = []
    for phrase in sorted(
        phrases, key=lambda each: (each.id in corrected, each.passage.run, each.span.id), reverse=True
    ):
        start, end = phrase.heard.start, phrase.heard.end
        if is_free(start, end):
            words += phrase.words
        else:
            words += [word for word in phrase.words if word.id in worked_on or is_free(word.start, word.end)]
        first, last = max(milliseconds(start), 0), max(milliseconds(end), 0)
        claimed[first:last] = b"\1" * (last - first)
    return words

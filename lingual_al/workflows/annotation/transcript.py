"""What was said in a part of a recording, and the syllables that someone has corrected."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from lingual_al.parsing import name_key
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers.text import TextTier, read_tiers
from lingual_al.prosody.pauses import TimeRange
from lingual_al.workflows.annotation.telltale import has_verdict_labels

WORDS = "words"  # the name of the tier that is taken for the transcript before any other
_WORD_TIER = re.compile(r"\b(words?|mots?|wort|wörter|slov[aáo]|ort\w*|tokens?\w*|palabras?|parole)\b")
_TEXT_TIER = re.compile(r"\b(text\w*|trans\w*|subtitles|phrases?|sentences?|utterances?)\b")
_SHORTEST_WORDS = 2  # letters, in the median; phones have fewer


def word_tier(project: Project, recording: Recording) -> TextTier | None:
    """The transcript of the recording's analysed channel, or None. Read it once for all of its stretches."""
    return likeliest_words(read_tiers(project, recording.id), recording.channel)


def is_named_words(name: str) -> bool:
    """Whether a tier has the name that transcribing gives. A second channel's has a number."""
    return bool(re.fullmatch(rf"{WORDS}( \(\d+\))?", name_key(name)))


def likeliest_words(tiers: Iterable[TextTier], channel: int | None) -> TextTier | None:
    """The tier named `words`, or else the likeliest transcript. Another channel's tier is someone else's speech."""
    ranked = []
    for tier in tiers:
        is_of_channel = channel is None or tier.channel in (None, channel)
        if is_of_channel and not tier.points and tier.labelled and (rank := _likeness_to_words(tier)):
            by_people = len(tier.labelled) - len(tier.machine_made)
            ranked.append(((tier.channel == channel, rank, by_people, len(tier.labelled)), tier))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def words_between(tier: TextTier | None, start: float, end: float) -> str:
    """The words that share their place with the span between two times in seconds."""
    return " ".join(word for entry in _entries_between(tier, start, end) for word in entry.label.split())


def is_machine_made(tier: TextTier | None, start: float, end: float) -> bool:
    """Whether any of `words_between` is as the speech model left it."""
    return any(entry.origin == "machine" for entry in _entries_between(tier, start, end))


def share_a_place(entry: Span, start: float, end: float) -> bool:
    """Whether the entry lies mostly between two times, or covers most of that span."""
    shared = min(entry.end, end) - max(entry.start, start)
    return shared > 0 and shared >= min(entry.end - entry.start, end - start) / 2


def corrected_syllables(project: Project, recording: str) -> dict[str, list[TimeRange]]:
    """The last syllables as corrected, in order of time, by the id of their stretch. The others are as proposed."""
    by_stretch = syllables_by_stretch(marks.read(project, recording, "syllable"))
    corrected = {}
    for stretch in marks.read(project, recording, "stretch") if by_stretch else ():
        if syllables := still_on(stretch, by_stretch.get(stretch.id, ())):
            corrected[stretch.id] = [TimeRange(syllable.start, syllable.end) for syllable in syllables]
    return corrected


def syllables_by_stretch(syllables: Iterable[Span]) -> dict[str, list[Span]]:
    by_stretch = defaultdict(list)
    for syllable in sorted(syllables, key=lambda syllable: syllable.start):
        by_stretch[syllable.belongs_to].append(syllable)
    return by_stretch


def still_on(stretch: Span, syllables: Sequence[Span]) -> Sequence[Span]:
    """The corrected syllables, or none if their stretch has since been moved off the last of them."""
    if syllables and syllables[-1].start < stretch.end and stretch.start < syllables[-1].end:
        return syllables
    return ()


def _entries_between(tier: TextTier | None, start: float, end: float) -> list[Span]:
    return [entry for entry in tier.index.touching(start, end) if share_a_place(entry, start, end)] if tier else []


def _likeness_to_words(tier: TextTier) -> int:
    """From 0, for a tier that is no transcript, to 4."""
    name = name_key(tier.name)
    labels = [entry.label.strip() for entry in tier.labelled]
    if has_verdict_labels(labels):
        return 0
    if name == WORDS:
        return 4
    if _WORD_TIER.search(name):
        return 3
    if _TEXT_TIER.search(name):
        return 2
    is_varied = len(set(labels)) > min(len(labels) / 2, 100)
    has_letters = median(sum(map(str.isalpha, label)) for label in labels) >= _SHORTEST_WORDS
    return 1 if is_varied and has_letters and len(labels) > 2 else 0

"""A recording's text tiers as they now stand: their originals, with the edits made in the app.

Only an entry that was edited has revisions, so a transcript of any length is as quick to store and merge as its file.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np

from lingual_al.formats.tiers import Entry, Tier, milliseconds, with_gaps_filled
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span, SpanVersion
from lingual_al.project.tiers import machine, originals
from lingual_al.project.tiers.machine import StoredPhrase
from lingual_al.project.tiers.originals import ImportedTier

TOUCHING_S = 0.001  # entries that overlap by less only touch: ELAN rounds to milliseconds
IN_ORDER = attrgetter("start", "end", "id")


class EntryIndex:
    """Entries that can be searched by time. They may overlap."""

    def __init__(self, entries: Iterable[Span]) -> None:
        self._entries = sorted(entries, key=IN_ORDER)
        self._starts = np.array([entry.start for entry in self._entries])
        self._reach = np.maximum.accumulate([entry.end for entry in self._entries])

    def touching(self, start: float, end: float) -> list[Span]:
        first = self._reach.searchsorted(start)
        last = self._starts.searchsorted(end, "right")
        return [entry for entry in self._entries[first:last] if entry.end >= start]

    def overlapping(self, span: Span) -> list[Span]:
        return [entry for entry in self.touching(span.start, span.end) if overlap(entry, span)]


@dataclass(frozen=True)
class TextTier:
    """An interval or point tier. An entry's `origin` is `import` or `machine`, until an edit makes it `typed`."""

    heading: Span
    original: ImportedTier
    entries: Sequence[Span]  # in order of time, with the blank intervals
    edited: bool = False
    worked_on: Collection[str] = ()  # the ids of the entries that were edited, deleted or linked

    @property
    def id(self) -> str:
        return self.heading.id

    @property
    def name(self) -> str:
        return self.heading.label

    @property
    def points(self) -> bool:
        return self.original.tier.points

    @property
    def channel(self) -> int | None:
        """Counted from 0; None if the tier is the whole recording's."""
        return self.heading.channel

    @property
    def made_in_the_app(self) -> bool:
        return self.original.source == originals.MADE_IN_THE_APP

    @cached_property
    def labelled(self) -> list[Span]:
        return [entry for entry in self.entries if entry.label.strip()]

    @property
    def machine_made(self) -> list[Span]:
        return [entry for entry in self.entries if entry.origin == "machine"]

    @cached_property
    def index(self) -> EntryIndex:
        """Of the labelled entries."""
        return EntryIndex(self.labelled)

    def as_tier(self, duration: float) -> Tier:
        """The tier for a file. One that was never edited is just as it came."""
        given = self.original.tier
        if not self.edited and not self.made_in_the_app:
            return Tier(self.name, given.entries, given.points, given.domain)
        entries = [Entry(entry.start, entry.end, entry.label) for entry in self.entries]
        if self.points:
            return Tier(self.name, tuple(entries), points=True)
        entries = _meeting(entries)
        fits_praat = all(entry.start < entry.end for entry in entries)
        if not fits_praat or any(later.start < earlier.end for earlier, later in pairwise(entries)):
            return Tier(self.name, tuple(entry for entry in entries if entry.label.strip()))
        start, end = given.domain or (0.0, duration)
        if entries:
            start, end = min(start, entries[0].start), max(end, entries[-1].end)
        return Tier(self.name, tuple(with_gaps_filled(entries, start, end)), domain=(start, end))


def read_tiers(project: Project, recording: str, *, mapped: bool = False, machine_made: bool = True) -> list[TextTier]:
    """The recording's tiers in the order they came in; with `mapped`, also those that are a rater's marks.

    Without `machine_made` they have only what people wrote.
    """
    edits = edits_by_tier(project, recording)
    phrases = machine.phrases_by_tier(project, recording) if machine_made else {}
    links = marks.read(project, recording, "link") if phrases else []
    linked = {entry_id for link in links for entry_id in (link.belongs_to, link.target)}
    tiers = [
        with_edits(heading, original, edits[heading.id], phrases.get(heading.id, ()), linked)
        for heading, original in originals.headed(project, recording, mapped=mapped)
    ]
    # Undoing a transcription leaves its empty tier stored: a removal would reach other copies, which may be using it.
    return [tier for tier in tiers if tier.entries or tier.heading.origin != "machine" or not machine_made]


def edits_by_tier(project: Project, recording: str) -> defaultdict[str, dict[str, SpanVersion]]:
    """The standing revision of every entry that has one, by the ids of its tier and of itself."""
    edits: defaultdict[str, dict[str, SpanVersion]] = defaultdict(dict)
    for version in marks.standing_versions(project, recording, "entry"):
        edits[version.span.belongs_to][version.span.id] = version
    return edits


def with_edits(
    heading: Span,
    original: ImportedTier,
    edits: Mapping[str, SpanVersion],
    phrases: Sequence[StoredPhrase] = (),
    linked: Collection[str] = (),
) -> TextTier:
    """The tier that an original, the speech model's phrases and these revisions make."""
    worked_on = {entry_id for entry_id, version in edits.items() if version.deleted or version.span.origin == "typed"}
    worked_on.update(linked)
    heard = {word.id: word for word in machine.winning_words(phrases, worked_on)}
    entries = {entry.id: entry for entry in given_entries(heading, original)} | heard
    edited = bool(heard)
    for entry_id, version in edits.items():
        if version.deleted:
            edited |= entries.pop(entry_id, None) is not None
        elif version.span.origin == "typed":  # any other revision, such as an undo, leaves the word to the original
            entries[entry_id] = version.span
            edited = True
    standing = list(entries.values())
    if heard:
        standing = _with_people_first(standing, heard)
    if edited and not original.tier.points:
        standing = _without_covered_blanks(standing)
    return TextTier(heading, original, sorted(standing, key=IN_ORDER), edited, worked_on)


def given_entries(heading: Span, original: ImportedTier) -> list[Span]:
    """An original's entries. Their ids are made of their times, so they last through corrections elsewhere."""
    twins: Counter[str] = Counter()
    entries = []
    for entry in original.tier.entries:
        place = f"{milliseconds(entry.start)}-{milliseconds(entry.end)}"
        twins[place] += 1
        entries.append(
            Span(
                "entry",
                heading.recording,
                entry.start,
                entry.end,
                entry.label,
                origin="import",
                belongs_to=heading.id,
                id=f"{heading.id}/{place}-{twins[place]}",
            )
        )
    return entries


def overlap(first: Span, second: Span) -> bool:
    """Whether two entries claim the same time. Points do where they coincide."""
    if first.start == first.end and second.start == second.end:
        return abs(first.start - second.start) < TOUCHING_S
    return first.start < second.end - TOUCHING_S and second.start < first.end - TOUCHING_S


def overlapping_edits(entries: Sequence[Span]) -> set[str]:
    """The ids of entries, given in order, that overlap since a merge. A file's own entries may overlap by design."""
    ids = set()
    furthest = None
    for entry in entries:
        if furthest and overlap(furthest, entry) and "typed" in (furthest.origin, entry.origin):
            ids |= {furthest.id, entry.id}
        if furthest is None or entry.end >= furthest.end:
            furthest = entry
    return ids


def _with_people_first(entries: list[Span], heard_ids: Collection[str]) -> list[Span]:
    """A machine's word gives way to a person's text, and to the blank where a person has deleted such a word."""
    kept = [entry for entry in entries if entry.origin != "machine"]
    peoples = [entry for entry in kept if entry.label.strip() or entry.id in heard_ids]
    if not peoples:
        return entries
    taken = EntryIndex(peoples)
    for word in entries:
        if word.origin != "machine":
            continue
        start, end = word.start, word.end
        for other in taken.overlapping(word):
            if other.start + other.end < word.start + word.end:
                start = max(start, other.end)
            else:
                end = min(end, other.start)
        if end - start > (word.end - word.start) / 2:
            kept.append(word.edited(start=start, end=end))
    return kept


def _without_covered_blanks(entries: list[Span]) -> list[Span]:
    """After a merge or a correction, a blank interval gives way to text, and a file's blank to one made in the app."""
    kept = [entry for entry in entries if entry.label.strip()]
    blanks = [entry for entry in entries if not entry.label.strip()]
    for origin in ("typed", "import"):
        taken = EntryIndex(kept)
        last = None
        for blank in sorted(blanks, key=IN_ORDER):
            if blank.origin == origin and not taken.overlapping(blank) and not (last and overlap(last, blank)):
                kept.append(blank)
                last = blank
    return kept


def _meeting(entries: list[Entry]) -> list[Entry]:
    """The entries, of which those that only touch now share their boundary exactly."""
    met: list[Entry] = []
    for entry in entries:
        if met and 0 < met[-1].end - entry.start <= TOUCHING_S:
            entry = Entry(met[-1].end, entry.end, entry.label)
        met.append(entry)
    return met

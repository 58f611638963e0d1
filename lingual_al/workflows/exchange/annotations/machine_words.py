"""Machine-made words in a file that comes in.

Our files repeat a tier's machine-made words in a second tier. A word that is still the same in both stays machine-made,
and any other has been corrected in Praat or ELAN.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from lingual_al.formats.tiers import Entry, Tier, machine_made_name, milliseconds, with_gaps_filled
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span
from lingual_al.project.tiers import machine
from lingual_al.project.tiers.machine import HeardPhrase, Passage
from lingual_al.project.tiers.originals import ImportedTier
from lingual_al.project.tiers.text import TOUCHING_S, TextTier, read_tiers
from lingual_al.workflows.exchange.annotations.changes import same_places


class MachineWords(NamedTuple):
    as_made: list[Entry]
    corrected: list[Entry]  # those of them that the tier no longer has


def set_apart(tiers: Sequence[Tier]) -> tuple[list[Tier], dict[str, MachineWords]]:
    """The file's tiers with only what people wrote, and the machine's words by the name of their tier."""
    by_name = {tier.name: tier for tier in tiers if not tier.points}
    peoples = []
    machines: dict[str, MachineWords] = {}
    for tier in tiers:
        repeated = by_name.get(machine_made_name(tier.name))
        if repeated is None or by_name.get(tier.name) is not tier:
            peoples.append(tier)
            continue
        as_made = [word for word in repeated.annotations if word.label.strip() and word.start < word.end]
        made = set(map(_said, as_made))
        present = set(map(_said, tier.entries))
        machines[tier.name] = MachineWords(as_made, [word for word in as_made if _said(word) not in present])
        entries = [entry for entry in tier.annotations if _said(entry) not in made]
        peoples.append(
            replace(tier, entries=tuple(with_gaps_filled(entries, *tier.domain) if tier.domain else entries))
        )
    repeating = set(map(machine_made_name, machines))
    return [tier for tier in peoples if tier.name not in repeating], machines


def store_machine_words(project: Project, imported: ImportedTier, words: MachineWords) -> None:
    """Add those that the tier does not have, and take away those that were corrected in the file."""
    recording = imported.recording
    # The second reading finds a tier that does not show because its transcription was undone.
    tiers = chain.from_iterable(read_tiers(project, recording, machine_made=shown) for shown in (True, False))
    tier = next((each for each in tiers if each.original.id == imported.id), None)
    if tier is None:  # it has become a rater's marks
        return
    phrases = machine.phrases_by_tier(project, recording)[tier.id]
    known = defaultdict(list)
    for word in [
        word for phrase in phrases for word in phrase.words
    ] + tier.machine_made:  # these may have been shortened
        known[_said(word)].append(word)
    if new := [word for word in words.as_made if _said(word) not in known]:
        span = Passage(_as_phrases(new), machine.next_run(phrases)).as_span(tier.heading)
        marks.apply(project, Change(put=[span]))
        for word in (word for phrase in machine.phrases_in(span) for word in phrase.words):
            known[_said(word)].append(word)
    typed_ids = {entry.id for entry in tier.entries if entry.origin == "typed"}
    # Several runs may have heard the same word. The last is the one that shows, if any does.
    gone = [known[_said(word)][-1] for word in words.corrected]
    gone = [word for word in gone if word.id not in typed_ids]
    marks.apply_over(project, gone, Change(put=_relinked(project, tier, gone), remove=gone))


def _relinked(project: Project, tier: TextTier, gone: Sequence[Span]) -> list[Span]:
    """The links of corrected words, handed on to the corrections."""
    written = [entry for entry in tier.labelled if entry.origin != "machine"]
    moved = {gone[old].id: written[new].id for new, old in same_places(gone, written).items()}
    return [
        link.edited(belongs_to=moved.get(link.belongs_to, link.belongs_to), target=moved.get(link.target, link.target))
        for link in marks.read(project, tier.heading.recording, "link")
        if link.belongs_to in moved or link.target in moved
    ]


def _as_phrases(words: Sequence[Entry]) -> tuple[HeardPhrase, ...]:
    """The words between two pauses touch each other."""
    phrases: list[list[Entry]] = []
    for word in sorted(words):
        if not phrases or word.start > phrases[-1][-1].end + TOUCHING_S:
            phrases.append([])
        phrases[-1].append(word)
    return tuple(HeardPhrase(phrase[0].start, phrase[-1].end, tuple(phrase)) for phrase in phrases)


def _said(entry: Entry | Span) -> tuple[int, int, str]:
    return milliseconds(entry.start), milliseconds(entry.end), entry.label.strip()

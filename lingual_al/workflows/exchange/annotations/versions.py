"""Storing a file's tiers in place of the earlier versions that they correct."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from msgspec.structs import replace

from lingual_al.formats.tiers import Entry, Tier, milliseconds
from lingual_al.parsing import name_key
from lingual_al.project import marks, rater_names
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers import originals
from lingual_al.project.tiers.originals import ImportedTier
from lingual_al.project.tiers.text import TextTier, read_tiers
from lingual_al.workflows.exchange.annotations.changes import Changes, entry_changes
from lingual_al.workflows.exchange.annotations.channels import channel_transcript, give_channel
from lingual_al.workflows.exchange.annotations.file_names import original_name
from lingual_al.workflows.exchange.annotations.labels import are_verdicts
from lingual_al.workflows.exchange.annotations.landmarks import landmarks_in
from lingual_al.workflows.exchange.annotations.machine_words import set_apart, store_machine_words
from lingual_al.workflows.exchange.annotations.succession import Succession

_EXPORT_SUFFIXES = re.compile(r"( \(student\))?( \(overlap \d+\))?$")
_GRADE = re.compile(r"[01]\.\d\d")
# The tiers that an export makes of spans other than marks, and the kind of those spans.
_SPAN_TIERS = {
    "speaker": "speaker",
    "left out": "left_out",
    "accent": "landmark",
    "final word": "landmark",
    "corrected syllables": "syllable",
}


@dataclass
class StoredFile:
    """What came of one annotation file."""

    recording: Recording
    exported: bool  # the app wrote it from this project, or from a copy
    tiers: list[ImportedTier] = field(default_factory=list)  # all that it has, stored or not
    replaced: list[ImportedTier] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)  # of the entries in tiers that it corrects


def base_name(tier: Tier) -> str:
    """The tier's name, without what an export adds to a student's, and to those that hold overlapping entries."""
    return _EXPORT_SUFFIXES.sub("", tier.name)


def version_key(tier: Tier) -> str:
    """What the versions of a tier share, also after a round trip through an export."""
    return name_key(base_name(tier).removesuffix(" (imported)"))


def by_version_key(tiers: Iterable[ImportedTier]) -> dict[str, list[ImportedTier]]:
    groups = defaultdict(list)
    for imported in tiers:
        groups[version_key(imported.tier)].append(imported)
    return groups


def store_file(
    project: Project, path: Path, recording: Recording, tiers: list[Tier], companions: Collection[str]
) -> StoredFile:
    """Store the file's tiers. `companions` are the ids of those that other files gave in the same import."""
    of_channel = channel_transcript(project, recording, tiers)
    spared = of_channel.others if of_channel else set()
    tiers, machine_words = set_apart(of_channel.tiers if of_channel else tiers)
    # A transcript that nobody has touched corrects nothing. It only fills the tier of its name.
    untouched = {tier.name for tier in tiers if not tier.annotations}
    untouched &= {name for name, words in machine_words.items() if not words.corrected}
    present = read_tiers(project, recording.id, machine_made=False) if untouched else []
    present = [old for old in present if old.id not in spared]
    to_fill = {old.name: old.original for old in present if old.name in untouched and not old.points}
    others = [tier for tier in tiers if tier.name not in to_fill]
    stored = _store_tiers(project, path, recording, others, companions, spared)
    stored.tiers += [replace(old, tier=Tier(name, ()), place=_place(path.resolve())) for name, old in to_fill.items()]
    for name, words in machine_words.items():
        store_machine_words(project, next(new for new in stored.tiers if new.tier.name == name), words)
    if of_channel:
        give_channel(project, of_channel, stored.tiers)
    return stored


def _store_tiers(
    project: Project,
    path: Path,
    recording: Recording,
    tiers: list[Tier],
    companions: Collection[str],
    spared: Collection[str],
) -> StoredFile:
    """`spared` has the ids of the tiers that this file cannot correct."""
    path = path.resolve()
    place = _place(path)
    source = f"{path.parent.name}/{path.name}"
    arriving = [replace(new, place=place) for new in originals.identified(recording.id, source, tiers)]
    histories = marks.histories(project, recording.id) | marks.histories(project, recording.id, "syllable")
    past = [version.span for versions in histories.values() for version in versions]
    present = read_tiers(project, recording.id, mapped=True, machine_made=False)
    standing = [old.original for old in present]
    present = [old for old in present if old.id not in spared]
    views = _views_of_project(arriving, standing, past, rater_names.former_names(project))
    stored = StoredFile(recording, exported=bool(views))
    succession = Succession(project, recording, exported=stored.exported)

    types = project.settings.annotation.types
    own_tiers = [new for new in arriving if new.id not in views]
    new_groups = by_version_key(own_tiers)
    shown_ids = {old.id for old in originals.tiers(project, recording.id)}
    same_as = dict(views)
    for key, group in new_groups.items():
        earlier = []
        for old in present:
            if key not in _keys(old):
                continue
            original = old.original
            # Raters' files are named alike, so a tier that may be someone's verdicts is not taken for a version.
            is_transcript = original.id in shown_ids and not are_verdicts(original.tier, types)
            is_corrected = stored.exported or _from_same_file(original, group[0])
            # No file but our export has seen what was typed into a new tier, so no other can be its correction.
            if is_corrected or (is_transcript and original.id not in companions and not old.made_in_the_app):
                earlier.append(old)
        same_as |= _compare(earlier, group, stored, succession)
    if any(_keys(old) & new_groups.keys() for old in present) or any(_renamed(old, own_tiers) for old in present):
        _drop_missing([old for old in present if old.original.id in shown_ids], own_tiers, stored, succession)

    put = [new for new in own_tiers if new.id not in same_as]
    originals.revise_tiers(project, recording.id, put, {old.id for old in stored.replaced}, succession.successors)
    stored.changes += succession.store()
    stored.tiers = [same_as.get(new.id, new) for new in arriving]
    _update_landmarks(project, recording, standing, own_tiers)
    return stored


def _keys(tier: TextTier) -> set[str]:
    """A tier that was renamed in the app has one name in its file, and another in our exports."""
    return {version_key(tier.original.tier), version_key(Tier(tier.name, ()))}


def _place(path: Path) -> str:
    """What a file shares with its copies and versions in the same folder. A hash, since paths hold people's names."""
    name = name_key(original_name(path.stem) + path.suffix)
    return hashlib.sha256(bytes(path.with_name(name))).hexdigest()[:32]


def _from_same_file(old: ImportedTier, new: ImportedTier) -> bool:
    if old.place:
        return old.place == new.place
    return name_key(old.source) == name_key(new.source)  # it came with format 1 or in a merge


def _compare(
    earlier: list[TextTier], group: list[ImportedTier], stored: StoredFile, succession: Succession
) -> dict[str, ImportedTier]:
    """Note what the group replaces. If it only repeats earlier tiers in another form, return those by its ids."""
    new_ids = {new.id for new in group}
    old_ids = {old.original.id for old in earlier}
    outdated = [old for old in earlier if old.original.id not in new_ids]
    if not outdated:
        return {}
    duration = stored.recording.duration
    as_given = _entries(old.original for old in earlier)
    as_edited = [entry for old in earlier for entry in old.as_tier(duration).annotations]
    if not entry_changes(as_edited, _entries(group)) or not entry_changes(as_given, _entries(group)):
        last = len(earlier) - 1
        return {new.id: replace(new, id=earlier[min(number, last)].original.id) for number, new in enumerate(group)}
    before = [entry for old in outdated for entry in old.as_tier(duration).annotations]
    after: list[Entry] = []
    for old, new in zip_longest(outdated, [new for new in group if new.id not in old_ids]):
        if old and new and old.points == new.tier.points:
            after += succession.hand_over(old, new).annotations
        elif new:
            after += new.tier.annotations
    stored.replaced += [old.original for old in outdated]
    stored.changes += entry_changes(before, after)
    return {}


def _renamed(old: TextTier, arriving: list[ImportedTier]) -> ImportedTier | None:
    """The tier that has the same entries as the old one's file had."""
    same = [new for new in arriving if new.tier.annotations and new.tier.entries == old.original.tier.entries]
    return same[0] if same else None


def _drop_missing(
    shown: list[TextTier], arriving: list[ImportedTier], stored: StoredFile, succession: Succession
) -> None:
    """A tier that the same file had before has been deleted or renamed in it. Work done in the app is not dropped."""
    keys = {version_key(new.tier) for new in arriving}
    taken = {old.original.id for old in shown}
    for old in shown:
        if _keys(old) & keys or not _from_same_file(old.original, arriving[0]):
            continue
        renamed = _renamed(old, arriving)
        if renamed and renamed.id not in taken and renamed not in succession.successors.values():
            succession.hand_over(old, renamed)
        elif old.edited:
            continue
        elif not renamed:
            stored.changes += Changes(removed=len(old.original.tier.annotations))
        stored.replaced.append(old.original)


def _views_of_project(
    arriving: list[ImportedTier], standing: list[ImportedTier], past: Sequence[Span], former_raters: Iterable[str]
) -> dict[str, ImportedTier]:
    """If the file is our own export, the tiers that only show the project's marks and spans, by id.

    Storing them would show everything twice. A rater's tier gets the file's grades, and can correct their marks.
    """
    grades = [new for new in arriving if base_name(new.tier) == "grade"]
    graded = tuple(_entries(grades))
    raters = {name_key(span.rater) for span in past if span.kind in ("mark", "judged")}
    raters.update(map(name_key, former_raters))
    of_raters = [new for new in arriving if name_key(base_name(new.tier)) in raters]
    if not grades or not all(_GRADE.fullmatch(entry.label) for entry in graded) or (graded and not of_raters):
        return {}
    views = {new.id: new for new in grades} | {new.id: replace(new, graded=graded) for new in of_raters}
    past_places = {(span.kind, milliseconds(span.start), milliseconds(span.end)) for span in past}
    standing_ids = {old.id for old in standing}
    for new in arriving:
        kind = _SPAN_TIERS.get(base_name(new.tier))
        places = {(kind, milliseconds(entry.start), milliseconds(entry.end)) for entry in new.tier.annotations}
        if kind and new.id not in standing_ids and places <= past_places:
            views[new.id] = new
    return views


def _update_landmarks(
    project: Project, recording: Recording, earlier: list[ImportedTier], arriving: list[ImportedTier]
) -> None:
    """Only what is new in the file moves a landmark, so that one moved in the app since is left alone."""

    def landmarks_of(tiers: list[ImportedTier]) -> set[Span]:
        return set(landmarks_in(recording, [imported.tier for imported in tiers]))

    after = originals.tiers(project, recording.id, mapped=True)
    earlier_ids = {old.id for old in earlier}
    if earlier_ids == {imported.id for imported in after}:
        return
    before = landmarks_of(earlier)
    put = landmarks_of(arriving) - before
    still_given = {span.id for span in put | landmarks_of(after) | landmarks_of(arriving)}
    standing = marks.read(project, recording.id, "landmark")
    gone = [span for span in standing if span in before and span.id not in still_given]
    marks.apply(project, Change(put=sorted(put, key=lambda span: span.id), remove=gone))


def _entries(tiers: Iterable[ImportedTier]) -> list[Entry]:
    return [entry for imported in tiers for entry in imported.tier.annotations]

"""Tiers as their files gave them, and which of them stand.

An original is never changed. A span of the kind `tier`, its heading, gives it a name and a channel. A corrected file
revises the heading to point to the new original, and removing the tier deletes the heading. Until either happens the
heading is implied, so the tiers of format 1 need no revisions.
"""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from lingual_al.formats.tiers import Entry, Tier, unused_name
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import Change, Span

MADE_IN_THE_APP = "Lingual AL"  # the source of the empty original under a tier that no file gave

_SAVE = """
    INSERT INTO tiers (id, recording, source, content, place) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET source = excluded.source, place = excluded.place"""
_SELECT = "SELECT id, source, content, place, mapped FROM tiers WHERE recording = ? ORDER BY rowid"
_SELECT_NAMES = "SELECT id, json_extract(content, '$.name') AS name FROM tiers WHERE recording = ? AND NOT mapped"


class ImportedTier(Struct, frozen=True):
    """A tier of an annotation file, kept with its recording."""

    id: str
    recording: str
    source: str  # the folder and name of the file it came from
    tier: Tier
    place: str = ""  # a hash of that file's whole path; "" if it was imported in another copy
    # Only of a rater's tier in the app's own export, which is never stored: the entries of that file's `grade` tier.
    graded: tuple[Entry, ...] | None = None


class HeadedOriginal(NamedTuple):
    heading: Span
    original: ImportedTier


def headed(project: Project, recording: str, *, mapped: bool = False) -> list[HeadedOriginal]:
    """The standing tiers in the order they first came in; with `mapped`, also those that are a rater's marks."""
    rows = project.query(_SELECT, (recording,))
    places = {row["id"]: place for place, row in enumerate(rows)}
    histories = marks.histories(project, recording, "tier")
    found = []
    for heading in marks.read(project, recording, "tier"):
        targets = {version.span.target for version in histories[heading.id]}
        first_place = min(places[target] for target in targets if target in places)
        row = rows[places[heading.target]]
        if mapped or not row["mapped"]:
            found.append((first_place, HeadedOriginal(heading, _original(recording, row))))
    revised = {version.span.target for versions in histories.values() for version in versions}
    for place, row in enumerate(rows):
        if row["id"] not in revised and (mapped or not row["mapped"]):
            original = _original(recording, row)
            found.append((place, HeadedOriginal(implied_heading(original), original)))
    found.sort(key=lambda placed: (placed[0], placed[1].heading.id))
    return [tier for _, tier in found]


def headings(project: Project, recording: str) -> list[Span]:
    """Those of the standing tiers. This is quick, however long the tiers are."""
    versions = marks.histories(project, recording, "tier").values()
    revised = {version.span.target for history in versions for version in history}
    rows = project.query(_SELECT_NAMES, (recording,))
    shown_ids = {row["id"] for row in rows}
    found = [heading for heading in marks.read(project, recording, "tier") if heading.target in shown_ids]
    for row in rows:
        if row["id"] not in revised:
            found.append(implied_heading(ImportedTier(row["id"], recording, "", Tier(row["name"], ()))))
    return found


def tiers(project: Project, recording: str, *, mapped: bool = False) -> list[ImportedTier]:
    """The originals of the standing tiers, without what has been edited in the app."""
    return [original for _, original in headed(project, recording, mapped=mapped)]


def withdrawn_tiers(project: Project, recording: str) -> list[ImportedTier]:
    """The originals that were replaced or removed. `revise_tiers` brings one back."""
    standing_ids = {original.id for original in tiers(project, recording, mapped=True)}
    return [_original(recording, row) for row in project.query(_SELECT, (recording,)) if row["id"] not in standing_ids]


def mapped_names(project: Project, recording: str) -> set[str]:
    """The names of the tiers that have ever become a rater's marks."""
    query = "SELECT json_extract(content, '$.name') FROM tiers WHERE recording = ? AND mapped"
    return {name for (name,) in project.query(query, (recording,))}


def identified(recording: str, source: str, new: Iterable[Tier]) -> list[ImportedTier]:
    """A file's tiers under ids made from their content, which are the same in every copy of the project."""
    imported = []
    twins: Counter[bytes] = Counter()  # one file may hold the same tier twice, and must come back out so
    for tier in new:
        content = msgspec.json.encode(tier)
        twins[content] += 1
        tier_id = f"{hashlib.sha256(content).hexdigest()[:32]}-{twins[content]}"
        imported.append(ImportedTier(tier_id, recording, source, tier))
    return imported


def implied_heading(original: ImportedTier) -> Span:
    """The heading of a tier as it came in. Its id is the same in every copy, and stays the tier's for good."""
    return Span(
        "tier",
        original.recording,
        start=0.0,
        end=0.0,
        label=original.tier.name,
        origin="import",
        target=original.id,
        id=f"tier-{original.recording[:12]}-{original.id}",
    )


def add_tiers(project: Project, recording: str, source: str, new: Iterable[Tier]) -> list[ImportedTier]:
    """Keep a file's tiers, except those that the recording has already. All of them are returned."""
    imported = identified(recording, source, new)
    revise_tiers(project, recording, put=imported)
    return imported


def add_empty(project: Project, recording: str, name: str, *, points: bool) -> ImportedTier:
    """Keep the original of a tier that is made in the app."""
    original = ImportedTier(marks.new_id(), recording, MADE_IN_THE_APP, Tier(name, (), points))
    with project.transaction() as db:
        db.execute(_SAVE, _row(original))
    return original


def add_for_machine(project: Project, recording: str, name: str, channel: int | None) -> Span:
    """Make a tier for the speech model's words, and return its heading.

    It has the same id in every copy, so raters who each transcribe a recording have one transcript after a merge.
    """
    taken = {row["id"] for row in project.query("SELECT id FROM tiers WHERE recording = ?", (recording,))}
    tier_id = unused_name("transcript" if channel is None else f"transcript-{channel}", taken)
    original = ImportedTier(tier_id, recording, MADE_IN_THE_APP, Tier(name, ()))
    heading = implied_heading(original).edited(origin="machine", channel=channel)
    with project.transaction() as db:
        db.execute(_SAVE, _row(original))
        marks.apply(project, Change(put=[heading]))
    return heading


def revise_tiers(
    project: Project,
    recording: str,
    put: Sequence[ImportedTier] = (),
    withdraw: Collection[str] = (),
    successors: Mapping[str, ImportedTier] | None = None,
) -> None:
    """Make these originals stand, and no longer those with the ids in `withdraw`, which stay stored.

    `successors` has, by a withdrawn id, the original that takes over that tier with its edits and its channel.
    """
    successors = successors or {}
    with project.transaction() as db:
        before = headed(project, recording, mapped=True)
        db.executemany(_SAVE, map(_row, put))
        revised, removed = [], []
        for heading, old in before:
            if old.id in successors:
                revised.append(_handed_over(heading, old, successors[old.id]))
            elif old.id in withdraw:
                removed.append(heading)
        marks.apply_over(project, [heading for heading, _ in before], Change(put=revised, remove=removed))
        _bring_back(project, recording, [new for new in put if new.id not in withdraw])


def set_mapped(project: Project, tier: ImportedTier) -> None:
    """Note that a tier has become a rater's marks, so that it is no longer shown as a tier."""
    with project.transaction() as db:
        db.execute("UPDATE tiers SET mapped = 1 WHERE recording = ? AND id = ?", (tier.recording, tier.id))


def _handed_over(heading: Span, old: ImportedTier, new: ImportedTier) -> Span:
    """A name given in the app stays, unless the file has another name now."""
    name = heading.label if new.tier.name == old.tier.name else new.tier.name
    return heading.edited(label=name, target=new.id)


def _bring_back(project: Project, recording: str, wanted: Sequence[ImportedTier]) -> None:
    """Give a heading to each of these originals that was once withdrawn and so has none."""
    standing = headed(project, recording, mapped=True)
    standing_ids = {original.id for _, original in standing}
    taken = {heading.id for heading, _ in standing}
    versions = marks.standing_versions(project, recording, "tier")
    last_headings = {version.span.target: version.span for version in versions}
    headings = []
    for original in wanted:
        if original.id not in standing_ids:
            heading = last_headings.get(original.id, implied_heading(original))
            while heading.id in taken:
                heading = heading.edited(id=f"{heading.id}+")
            taken.add(heading.id)
            headings.append(heading)
    marks.apply(project, Change(put=headings))


def _row(original: ImportedTier) -> tuple[str, ...]:
    content = msgspec.json.encode(original.tier).decode()
    return original.id, original.recording, original.source, content, original.place


def _original(recording: str, row: sqlite3.Row) -> ImportedTier:
    tier = msgspec.json.decode(row["content"], type=Tier)
    return ImportedTier(row["id"], recording, row["source"], tier, row["place"])

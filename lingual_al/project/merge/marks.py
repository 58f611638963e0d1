"""Uniting the recordings, marks and tiers of two copies of a project.

A ledger is all of that as plain data. Merging a copy, sending to a rater and sending back each move one.
"""

from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from lingual_al.formats.portable import portable_name
from lingual_al.formats.tiers import unused_name
from lingual_al.parsing import as_known
from lingual_al.project import marks, rater_names, recordings
from lingual_al.project.database import FORMAT
from lingual_al.project.folder import Project
from lingual_al.project.merge import approval
from lingual_al.project.merge.approval import SHARED_KINDS, WaitingRevision
from lingual_al.project.merge.revisions import ParentLink, Revision, insert_revisions
from lingual_al.project.rater_names import RaterDecision
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers.text import TextTier, overlapping_edits, read_tiers

_SELECT_REVISIONS = """
    SELECT id, kind, recording, start, end, label, coalesce(signed_names.name, rater) AS rater, type, note, origin,
        blind, span, deleted, created, belongs_to, target, channel
    FROM revisions LEFT JOIN signed_names USING (span) ORDER BY revisions.rowid"""
_INSERT_TIER = """
    INSERT INTO tiers (id, recording, source, content, mapped) VALUES (:id, :recording, :source, :content, :mapped)
    ON CONFLICT DO UPDATE SET mapped = mapped OR excluded.mapped"""
_INSERT_SOURCE = """
    INSERT OR IGNORE INTO revision_sources (revision, source, speaker) VALUES (:revision, :source, :speaker)"""


class StoredTier(Struct, frozen=True, array_like=True):
    """A row of the table `tiers`, in the order of a .marks file."""

    id: str
    recording: str
    source: str
    content: str
    mapped: int


class RevisionSource(Struct, frozen=True, array_like=True, gc=False):
    """A row of the table `revision_sources`, in the order of a .marks file."""

    revision: str
    source: str
    speaker: str


class Ledger(Struct, frozen=True):
    """A project's annotation as plain data. As gzipped JSON, it is a .marks file."""

    format: int
    recordings: list[Recording]
    with_stretches: set[str]
    pitch_ranges: dict[str, tuple[float, float]]
    revisions: list[Revision]  # in the order they were made
    parents: list[ParentLink]
    tiers: list[StoredTier]
    # Format 1 has none of these.
    sources: list[RevisionSource] = field(default_factory=list)
    waiting: list[WaitingRevision] = field(default_factory=list)
    rater_decisions: list[RaterDecision] = field(default_factory=list)
    shortest_pauses: dict[str, float] = field(default_factory=dict)  # that each recording's stretches were found with


class MergedMarks(Struct, frozen=True):
    recordings: int  # new here; their sound files are still to be fetched
    edits: int  # revisions that were new here
    clashes: int  # spans that now stand edited in two ways
    waiting: int = 0  # changes to the shared list that came now, and wait for approval
    raters: tuple[str, ...] = ()  # the names that the other copy has renamed, joined or set aside, or made count again
    overlaps: int = 0  # entries of text tiers that two copies have put in the same place


def ledger(project: Project) -> Ledger:
    """Everything that the project knows of its recordings, apart from their sound."""
    revision_rows = project.query(_SELECT_REVISIONS)
    parent_rows = project.query("SELECT parent, revision FROM revision_parents")
    tier_rows = project.query("SELECT id, recording, source, content, mapped FROM tiers ORDER BY rowid")
    source_rows = project.query("SELECT revision, source, speaker FROM revision_sources ORDER BY rowid")
    return Ledger(
        format=FORMAT,
        recordings=recordings.read(project),
        with_stretches=recordings.with_stretches(project),
        pitch_ranges=recordings.pitch_ranges(project),
        revisions=[Revision(**row) for row in revision_rows],
        parents=[ParentLink(**row) for row in parent_rows],
        tiers=[StoredTier(**row) for row in tier_rows],
        sources=[RevisionSource(**row) for row in source_rows],
        waiting=approval.waiting_revisions(project),
        rater_decisions=rater_names.decisions(project),
        shortest_pauses=recordings.shortest_pauses(project),
    )


def without_marks(whole: Ledger, recording_ids: Collection[str], tiers: Sequence[TextTier] = ()) -> Ledger:
    """What a rater may be sent of these recordings. Marks, judged spans and other tiers could give verdicts away.

    Revisions keep their ids, so the rater's edits of them merge back.
    """
    listed_ids = set(recording_ids)
    chosen = [recording for recording in whole.recordings if recording.id in listed_ids]
    whole = replace(whole, recordings=chosen, waiting=[], rater_decisions=[])
    shared = [
        replace(revision, rater="", note="")
        for revision in whole.revisions
        if revision.kind in SHARED_KINDS and revision.recording in listed_ids
    ]
    shared_ids = {revision.id for revision in shared}
    parents = [link for link in whole.parents if link.revision in shared_ids]
    originals = {(tier.original.recording, tier.original.id) for tier in tiers}
    # A file's name and folder may be a rater's.
    stored = [replace(row, source="") for row in whole.tiers if (row.recording, row.id) in originals]
    return replace(whole, revisions=shared + _latest_of(whole, tiers), parents=parents, tiers=stored, sources=[])


def _latest_of(whole: Ledger, tiers: Sequence[TextTier]) -> list[Revision]:
    """The tiers' revisions that stand. Earlier ones stay behind, since they hold whatever was typed and taken back."""
    originals = {tier.id: tier.original.id for tier in tiers}
    outdated = {link.parent for link in whole.parents}
    latest = []
    for revision in whole.revisions:
        is_heading = revision.kind == "tier" and originals.get(revision.span) == revision.target
        is_entry = revision.kind in ("entry", "passage") and revision.belongs_to in originals
        if (is_heading or is_entry) and revision.id not in outdated:
            latest.append(replace(revision, rater="", label="" if revision.deleted else revision.label))
    return latest


def absorb(project: Project, theirs: Ledger, source: str = "") -> MergedMarks:
    """Add what is new. Changes to the shared list wait for approval, under the name `source`.

    Where both copies have named a speaker, chosen a channel or set a range, this one's stands.
    """
    with project.transaction() as db:
        theirs = _in_our_spelling(project, theirs)
        to_approve = approval.needing_approval(project, theirs.revisions, theirs.parents, source)
        new_recordings = _absorb_recordings(project, theirs.recordings)
        for recording_id in theirs.with_stretches - recordings.with_stretches(project):
            recordings.set_has_stretches(project, recording_id, True)
            if recording_id in theirs.shortest_pauses:
                recordings.set_shortest_pause(project, recording_id, theirs.shortest_pauses[recording_id])
        for speaker in theirs.pitch_ranges.keys() - recordings.pitch_ranges(project).keys():
            recordings.set_pitch_range(project, speaker, theirs.pitch_ranges[speaker])
        new_edits = _absorb_revisions(project, theirs, but_for={waiting.revision.id for waiting in to_approve})
        new_waiting = _hold(project, to_approve + theirs.waiting)
        changed_raters = _absorb_rater_decisions(project, theirs.rater_decisions)
        db.executemany(_INSERT_TIER, map(asdict, theirs.tiers))
        db.executemany(_INSERT_SOURCE, map(asdict, theirs.sources))
        clashes = len(marks.clashes(project))
        overlaps = _count_overlaps(project, theirs)
        return MergedMarks(new_recordings, new_edits, clashes, new_waiting, changed_raters, overlaps)


def _count_overlaps(project: Project, theirs: Ledger) -> int:
    edited = {revision.recording for revision in theirs.revisions if revision.kind in ("tier", "entry")}
    tiers = [tier for recording_id in edited for tier in read_tiers(project, recording_id)]
    return sum(len(overlapping_edits(tier.entries)) for tier in tiers if tier.edited)


def _in_our_spelling(project: Project, theirs: Ledger) -> Ledger:
    """The ledger with each rater and speaker named as here, so that “anna” and “Anna” stay one person."""
    # A name that either copy has decided about stays as it is, or two that were joined could not be separated again.
    decided = [decision.name for decision in rater_names.decisions(project) + theirs.rater_decisions]
    raters = _spellings((revision.rater for revision in theirs.revisions), marks.rater_names(project) + decided)
    their_speakers = [recording.speaker for recording in theirs.recordings]
    their_speakers += [revision.label for revision in theirs.revisions if revision.kind == "speaker"]
    our_speakers = [recording.speaker for recording in recordings.read(project)]
    our_speakers += [turn.label for turn in marks.read(project, kind="speaker")]
    speakers = _spellings(their_speakers, our_speakers)
    revisions = []
    for revision in theirs.revisions:
        label = speakers[revision.label] if revision.kind == "speaker" else revision.label
        revisions.append(replace(revision, rater=raters[revision.rater], label=label))
    return replace(
        theirs,
        revisions=revisions,
        recordings=[replace(recording, speaker=speakers[recording.speaker]) for recording in theirs.recordings],
        pitch_ranges={speakers.get(speaker, speaker): hertz for speaker, hertz in theirs.pitch_ranges.items()},
    )


def _spellings(theirs: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """Our spelling of each of their names. One that is new here keeps the first spelling that they have."""
    known = list(dict.fromkeys(ours))
    spellings = {}
    for name in dict.fromkeys(theirs):
        spellings[name] = as_known(name, known)
        known.append(spellings[name])
    return spellings


def _absorb_recordings(project: Project, theirs: list[Recording]) -> int:
    """Return how many were new. One that was taken off the list here stays off it."""
    ours = {recording.id: recording for recording in recordings.read(project, removed=True)}
    listed_ids = {recording.id for recording in recordings.read(project)}
    begun = recordings.with_stretches(project)
    count_before = len(ours)
    for recording in theirs:
        here = ours.get(recording.id)
        if here is None:
            arriving = _arriving(recording, [other.name for other in ours.values()])
            recordings.save(project, arriving)
            ours[recording.id] = arriving
        elif recording.id in listed_ids:
            if here.choice is None and here.track == recording.track and here.id not in begun:
                here = replace(here, channel=recording.channel, mix=recording.mix)
            recordings.save(project, replace(here, speaker=here.speaker or recording.speaker))
    return len(ours) - count_before


def _absorb_revisions(project: Project, theirs: Ledger, but_for: set[str]) -> int:
    """Return how many were new."""
    revisions = [revision for revision in theirs.revisions if revision.id not in but_for]
    with project.transaction() as db:
        return insert_revisions(db, revisions, [link for link in theirs.parents if link.revision not in but_for])


def _hold(project: Project, revisions: list[WaitingRevision]) -> int:
    """Return how many changes wait that did not before."""
    ids_before = {change.id for change in approval.waiting_changes(project)}
    approval.hold(project, revisions)
    return len({change.id for change in approval.waiting_changes(project)} - ids_before)


def _absorb_rater_decisions(project: Project, theirs: list[RaterDecision]) -> tuple[str, ...]:
    """Return the names whose standing has changed."""
    before = rater_names.statuses(project)
    rater_names.unite(project, theirs)
    after = rater_names.statuses(project)
    return tuple(name for name, status in after.items() if status != before.get(name, rater_names.NameStatus(name)))


def _arriving(recording: Recording, taken: list[str]) -> Recording:
    """Names become file names, so one from elsewhere must neither collide nor lead out of the folder."""
    as_path = PurePosixPath(recording.name.replace("\\", "/").replace(":", "_"))
    name = unused_name(as_path.name or "recording", taken)
    file = "recordings/" + portable_name(name + PurePosixPath(recording.file).suffix)
    return replace(recording, name=name, file=file, stamp="")

"""Marks, and every other span of a recording, as append-only revisions.

An edit, a deletion and an undo each append a revision whose parents are the span's latest ones. Merging two copies
unites their revisions, so a span edited in both has two latest revisions: a clash, which the next edit settles.
"""

import hashlib
import math
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, Self, get_args

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.project.folder import Project
from lingual_al.project.rater_names import students

TextKind = Literal["tier", "entry", "passage", "link", "syllable"]
SpanKind = Literal["mark", "stretch", "judged", "speaker", "left_out", "repair", "landmark", "seen", TextKind]
TEXT_KINDS = get_args(TextKind)
Origin = Literal["ear", "contours", "suggestion", "review", "adjudication", "import", "pauses", "typed", "machine"]
NUCLEUS, BACKGROUND = "ant", "bcg"
ON_SCREEN = "on screen"  # the label of a `seen` span that the editor had in view
LANDMARKS = ("accent", "final word")
RecordingPlace = tuple[str, float, float]  # a recording, and a start and an end in it


def new_id() -> str:
    return uuid.uuid4().hex


class Span(Struct, frozen=True, gc=False):
    """A span of a recording, in seconds.

    mark      `rater` heard a nucleus (label `ant`) or background (`bcg`); it may have a `type` and a `note`
    stretch   a pre-pausal stretch, on the list that all raters judge
    judged    `rater` has judged every stretch that ends in it
    speaker   `label` speaks here instead of the recording's speaker
    left_out  takes no part in grades, agreement or training
    repair    `label` says what is done to f0 here
    landmark  the stimulus maker's accented syllable (label `accent`) or `final word`
    seen      `rater` has been shown other raters' or the detector's marks here

    The text kinds judge nothing, and are read only when they are asked for:

    tier      the heading of a text tier: `label` names it, `target` is its original, and `rater` made it
    entry     an interval or point of the tier that it `belongs_to`; a model's word has its name as `target`
    passage   what the speech model heard here, as JSON in `note`, for the tier that it `belongs_to`
    link      the word that it `belongs_to` is rendered by the entry `target`
    syllable  a corrected one of the last two of the stretch that it `belongs_to`
    """

    kind: SpanKind
    recording: str
    start: float
    end: float
    label: str = ""
    rater: str = ""
    type: str = ""
    note: str = ""
    origin: Origin = "contours"
    blind: bool = True  # `apply` clears it for good once the rater has seen other marks there
    id: str = field(default_factory=new_id)
    belongs_to: str = ""
    target: str = ""
    channel: int | None = None  # of a tier, counted from 0
    student: bool = False  # its rater is set aside, so it counts for nothing; this is read, and never stored with it

    def edited(self, **changes: Any) -> Self:
        """A copy with these fields changed. It keeps its id, so storing it replaces this span."""
        return replace(self, **changes)


class Change(Struct, frozen=True):
    """Spans to add or replace (by id), and spans to delete."""

    put: Sequence[Span] = ()
    remove: Sequence[Span] = ()


class SpanVersion(Struct, frozen=True, gc=False):
    """What one revision says of its span."""

    revision: str
    span: Span
    deleted: bool


_COLUMNS = """id, kind, recording, start, end, label, rater, type, note, origin, blind, span, deleted,
    belongs_to, target, channel"""
_INSERT = f"INSERT INTO revisions ({_COLUMNS}, created) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_OF_KIND = f"(kind = :kind OR (:kind IS NULL AND kind NOT IN {TEXT_KINDS}))"
# Conditions on the revision `r`: it has no child, or it is blind and has no blind child.
_LATEST = "NOT EXISTS (SELECT 1 FROM revision_parents WHERE parent = r.id)"
_LATEST_BLIND = """r.blind AND NOT EXISTS (
    SELECT 1 FROM revision_parents JOIN revisions child ON child.id = revision WHERE parent = r.id AND child.blind)"""


def read(project: Project, recording: str | None = None, kind: SpanKind | None = None) -> list[Span]:
    """The spans as they stand, in order of time. Of a clash, one version that was not deleted stands in."""
    return _standing(_select(project, _LATEST, recording, kind).values())


def read_blind(project: Project, recording: str | None = None, kind: SpanKind | None = None) -> list[Span]:
    """The spans as they stood when their raters had last seen no one else's marks."""
    return _standing(_select(project, _LATEST_BLIND, recording, kind).values())


def clashes(project: Project, recording: str | None = None, kind: SpanKind | None = None) -> list[list[SpanVersion]]:
    """The differing versions of each span that was edited in two copies at once."""
    latest = f"{_among(recording)} AND (:kind IS NULL OR kind = :kind) AND {_LATEST}"
    forked = f"SELECT span FROM revisions r WHERE {latest} GROUP BY span HAVING count(*) > 1"
    query = f"SELECT {_COLUMNS} FROM revisions r WHERE {latest} AND span IN ({forked})"
    rows = project.query(query, {"recording": recording, "kind": kind})
    found = [_distinct(versions) for versions in _by_span(rows).values()]
    return [versions for versions in found if len(versions) > 1]


def standing_versions(project: Project, recording: str, kind: SpanKind) -> list[SpanVersion]:
    """What stands of each span, also of those that are deleted."""
    return [_distinct(versions)[0] for versions in _select(project, _LATEST, recording, kind).values()]


def histories(project: Project, recording: str, kind: SpanKind | None = None) -> dict[str, list[SpanVersion]]:
    """Every revision of each span in a recording, by the span's id, in the order they were stored."""
    query = f"SELECT {_COLUMNS} FROM revisions WHERE recording = :recording AND {_OF_KIND} ORDER BY rowid"
    return _by_span(project.query(query, {"recording": recording, "kind": kind}))


def order_made(project: Project) -> dict[str, int]:
    """A rank for each span, by id. It orders the spans of one rater, who works in one copy at a time."""
    rows = project.query("SELECT span, min(rowid) FROM revisions GROUP BY span")
    return {row[0]: row[1] for row in rows}


def rater_names(project: Project) -> list[str]:
    """Everyone who has ever stored a span under their name."""
    query = "SELECT DISTINCT rater FROM revisions WHERE rater != '' AND origin != 'adjudication' ORDER BY rater"
    return [rater for (rater,) in project.query(query)]


def apply(project: Project, change: Change) -> Change:
    """Store a change in one transaction, and return the change that undoes it."""
    with project.transaction() as db:
        return _append(db, change)


def apply_over(project: Project, implied: Iterable[Span], change: Change) -> Change:
    """Like `apply`, for spans that may so far stand without a revision, as an imported tier's do.

    Each first gets a revision of what it was. That is the same in every copy, so two edits of it clash.
    """
    touched = {span.id for span in (*change.put, *change.remove)}
    with project.transaction():
        _add_new(project, (span for span in implied if span.id in touched))
        return apply(project, change)


def add_once(project: Project, spans: Iterable[Span]) -> list[Span]:
    """Add spans under their `named` ids, and return those that were new.

    Doing it again, here or in a copy, adds nothing, and does not bring back what has been edited or deleted since.
    """
    return _add_new(project, map(named, spans))


def _add_new(project: Project, spans: Iterable[Span]) -> list[Span]:
    new = {span.id: span for span in spans}
    with project.transaction() as db:
        known = db.execute("SELECT span FROM revisions WHERE span IN (SELECT value FROM json_each(?))", [_json(new)])
        for (span_id,) in known:
            new.pop(span_id, None)
        apply(project, Change(put=list(new.values())))
    return list(new.values())


def reveal(project: Project, rater: str, places: Iterable[RecordingPlace]) -> None:
    """Record that a rater has seen others' or the detector's marks: what they do there from now on is not blind."""
    add_once(project, (Span("seen", *place, rater=rater) for place in places))


def landmark(recording: str, label: str, start: float, end: float) -> Span:
    """A landmark under the one id it has in its recording, so that putting it replaces the earlier one."""
    return Span("landmark", recording, start, end, label, id=f"{label}-{recording}")


def named(span: Span) -> Span:
    """The span under an id made from its content, which is the same in every copy of the project."""
    return replace(span, id=_digest(_content(_plain(span))))


def _content(span: Span) -> tuple[object, ...]:
    """A span's fields but for its id, as they are hashed and stored.

    Stored ids are hashes of this, so changing the order would stop older copies of a project from merging.
    """
    return (
        span.kind,
        span.recording,
        span.start,
        span.end,
        span.label,
        span.rater,
        span.type,
        span.note,
        span.origin,
        span.blind,
    )


def _append(db: sqlite3.Connection, change: Change) -> Change:
    """Append a revision for each span in the change, and return the change that undoes it."""
    edited = {span.id: _plain(span) for span in change.put}
    removed = {span.id: span for span in change.remove}
    edited.update(removed)
    query = f"SELECT {_COLUMNS} FROM revisions r WHERE span IN (SELECT value FROM json_each(?)) AND {_LATEST}"
    latest = _by_span(db.execute(query, [_json(edited)]))
    seen = {recording: _seen(db, recording) for recording in {span.recording for span in edited.values()}}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows, links, to_restore, to_withdraw = [], [], [], []
    for span in edited.values():
        deleted = span.id in removed
        parents = latest.get(span.id, [])
        before = _standing([parents])
        if before:
            to_restore.append(before[0])
            if deleted:
                span = before[0]
        elif deleted:
            continue  # it is gone already
        else:
            to_withdraw.append(span)
        always_blind = span.blind and all(parent.span.blind for parent in parents)
        span = replace(span, blind=always_blind and not _was_seen(span, seen[span.recording]))
        content = (*_content(span), span.id, deleted)
        parent_ids = [parent.revision for parent in parents]
        references = (span.belongs_to, span.target, span.channel)
        # The kinds that format 1 had are hashed as they were then.
        revision = _digest((sorted(parent_ids), content + references if span.kind in TEXT_KINDS else content))
        rows.append((revision, *content, *references, now))
        links += [(parent_id, revision) for parent_id in parent_ids]
    db.executemany(_INSERT, rows)
    db.executemany("INSERT INTO revision_parents (parent, revision) VALUES (?, ?)", links)
    return Change(put=to_restore, remove=to_withdraw)


def _plain(span: Span) -> Span:
    """The span with Python floats for times, since numpy's do not hash or store alike."""
    start, end = float(span.start), float(span.end)
    has_length = start < end or (start == end and span.kind in TEXT_KINDS)  # a point needs none
    if not (math.isfinite(start) and math.isfinite(end) and has_length):
        raise UserError(f"A span from {start:g} to {end:g} s has no length. Select a stretch of the recording first.")
    return replace(span, start=start, end=end)


def _seen(db: sqlite3.Connection, recording: str) -> list[tuple[str, float, float, str]]:
    """The rater, start, end and label of every place in the recording where someone has been shown other marks."""
    query = "SELECT rater, start, end, label FROM revisions WHERE recording = ? AND kind = 'seen'"
    return db.execute(query, [recording]).fetchall()


def _was_seen(span: Span, seen: list[tuple[str, float, float, str]]) -> bool:
    if span.kind not in ("mark", "judged"):
        return False
    for rater, start, end, label in seen:
        overlaps = rater == span.rater and start < span.end and span.start < end
        # One settled stretch must not spoil the judging of a whole speech, so that must have been wholly seen.
        if overlaps and (span.kind == "mark" or label == ON_SCREEN or (start <= span.start and span.end <= end)):
            return True
    return False


def _select(
    project: Project, condition: str, recording: str | None, kind: SpanKind | None
) -> dict[str, list[SpanVersion]]:
    query = f"SELECT {_COLUMNS} FROM revisions r WHERE {_among(recording)} AND {_OF_KIND} AND {condition}"
    return _by_span(project.query(query, {"recording": recording, "kind": kind}), students(project))


def _among(recording: str | None) -> str:
    return "recording = :recording" if recording else "recording IN (SELECT id FROM recordings WHERE NOT removed)"


def _by_span(rows: Iterable[Sequence[Any]], set_aside: Collection[str] = ()) -> dict[str, list[SpanVersion]]:
    """Rows of _COLUMNS, grouped by the id of their span."""
    versions = defaultdict(list)
    # Unpacking is quicker than looking each column up by name, which shows with ten thousand marks.
    for row in rows:
        revision, kind, recording, start, end, label, rater, type_, note, origin, blind, span_id, deleted = row[:13]
        belongs_to, target, channel = row[13:]
        span = Span(
            kind=kind,
            recording=recording,
            start=start,
            end=end,
            label=label,
            rater=rater,
            type=type_,
            note=note,
            origin=origin,
            blind=bool(blind),
            id=span_id,
            belongs_to=belongs_to,
            target=target,
            channel=channel,
            student=rater in set_aside,
        )
        versions[span_id].append(SpanVersion(revision, span, bool(deleted)))
    return versions


def _distinct(versions: list[SpanVersion]) -> list[SpanVersion]:
    """One version for each outcome, kept ones first, in an order that every copy agrees on."""
    ordered = sorted(versions, key=lambda version: (version.deleted, version.revision))
    outcomes: dict[Span | None, SpanVersion] = {}
    for version in ordered:
        outcome = None if version.deleted else replace(version.span, blind=True)
        outcomes.setdefault(outcome, version)
    return list(outcomes.values())


def _standing(histories: Iterable[list[SpanVersion]]) -> list[Span]:
    """From the latest versions of each span, the spans that are not deleted, in order of time."""
    spans = []
    for versions in histories:
        if len(versions) > 1:
            versions = _distinct(versions)
        if versions and not versions[0].deleted:
            spans.append(versions[0].span)
    return sorted(spans, key=lambda span: (span.start, span.end, span.id))


def _digest(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:32]


def _json(ids: Iterable[str]) -> str:
    return msgspec.json.encode(list(ids)).decode()

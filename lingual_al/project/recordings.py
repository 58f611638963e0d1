"""The project's recordings, their speakers' pitch ranges and their imported tiers."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from lingual_al.errors import UserError
from lingual_al.formats.tiers import Tier
from lingual_al.project import marks
from lingual_al.project.folder import Project

COLUMNS = "id, name, file, duration, speaker, track, channel, stamp"


class Recording(Struct, frozen=True):
    id: str  # the hash of the file's content
    name: str
    file: str  # relative to the project
    duration: float
    speaker: str  # whoever speaks outside the recording's speaker spans
    track: int = 0
    channel: int | None = None  # None mixes the channels
    stamp: str = ""  # size and time of the file when it was last hashed


class ImportedTier(Struct, frozen=True):
    id: str
    source: str  # the name of the file it came from
    tier: Tier


def read(project: Project, *, removed: bool = False) -> list[Recording]:
    """The recordings in order of name; with `removed`, also those taken off the list."""
    query = f"SELECT {COLUMNS} FROM recordings WHERE ? OR NOT removed ORDER BY name COLLATE NOCASE"
    return [Recording(*row) for row in project.query(query, (removed,))]


def get(project: Project, recording: str) -> Recording:
    rows = project.query(f"SELECT {COLUMNS} FROM recordings WHERE id = ?", (recording,))
    if not rows:
        raise UserError("That recording is not in the project. Add it first.")
    return Recording(*rows[0])


def save(project: Project, *recordings: Recording) -> None:
    """Add recordings, or store a new speaker, track, channel or file for them."""
    with project.transaction() as db:
        db.executemany(
            f"INSERT INTO recordings ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
            "(file, duration, speaker, track, channel, stamp, removed) = (excluded.file, excluded.duration, "
            "excluded.speaker, excluded.track, excluded.channel, excluded.stamp, 0)",
            map(astuple, recordings),
        )


def remove(project: Project, recording: str) -> None:
    """Take a recording off the list. Its file and marks are kept, and come back when it is added again."""
    with project.transaction() as db:
        db.execute("UPDATE recordings SET removed = 1 WHERE id = ?", (recording,))


def pitch_ranges(project: Project) -> dict[str, tuple[float, float]]:
    """Floor and ceiling in Hz, for the speakers whose range the user has set."""
    return {name: (floor, ceiling) for name, floor, ceiling in project.query("SELECT * FROM pitch_ranges", ())}


def set_pitch_range(project: Project, speaker: str, hertz: tuple[float, float] | None) -> None:
    """Set a speaker's floor and ceiling; None goes back to finding them."""
    with project.transaction() as db:
        db.execute("DELETE FROM pitch_ranges WHERE speaker = ?", (speaker,))
        if hertz:
            db.execute("INSERT INTO pitch_ranges VALUES (?, ?, ?)", (speaker, *hertz))


def rename_speaker(project: Project, old: str, new: str) -> None:
    """Rename a speaker everywhere. Giving two speakers one name makes them one."""
    if not new.strip():
        raise UserError("A speaker needs a name.")
    turns = [span.edited(label=new) for span in marks.read(project, kind="speaker") if span.label == old]
    with project.transaction() as db:
        db.execute("UPDATE recordings SET speaker = ? WHERE speaker = ?", (new, old))
        db.execute("UPDATE OR IGNORE pitch_ranges SET speaker = ? WHERE speaker = ?", (new, old))
        marks.append(db, marks.Change(put=turns))


def tiers(project: Project, recording: str) -> list[ImportedTier]:
    """A recording's imported tiers, in the order they came in."""
    rows = project.query("SELECT id, source, content FROM tiers WHERE recording = ? ORDER BY rowid", (recording,))
    return [ImportedTier(id_, source, msgspec.json.decode(content, type=Tier)) for id_, source, content in rows]


def add_tiers(project: Project, recording: str, source: str, new: Iterable[Tier]) -> int:
    """Keep the tiers that the recording does not have yet, and return how many those were."""
    rows: list[Sequence[object]] = []
    twins: Counter[bytes] = Counter()  # one file may hold the same tier twice, and must come back out so
    for content in map(msgspec.json.encode, new):
        twins[content] += 1
        rows.append((f"{hashlib.sha256(content).hexdigest()[:32]}-{twins[content]}", recording, source, content))
    with project.transaction() as db:
        return db.executemany("INSERT OR IGNORE INTO tiers VALUES (?, ?, ?, ?)", rows).rowcount if rows else 0


def remove_tier(project: Project, recording: str, tier: str) -> None:
    with project.transaction() as db:
        db.execute("DELETE FROM tiers WHERE recording = ? AND id = ?", (recording, tier))

"""What people have already answered, which later changes to a study must leave as it is."""

from collections.abc import Mapping, Sequence

import msgspec

from lingual_al.project.folder import Project
from lingual_al.project.stimuli import Stimulus

# Excluded sessions are among them, because an exclusion can be taken back.
_OF_PEOPLE = "session IN (SELECT id FROM sessions WHERE kind IN ('person', 'imported'))"


def answered_stimuli(project: Project) -> list[Stimulus]:
    """The test stimuli as participants' answers record them. Imported answers may name no file."""
    rows = project.query(f"SELECT DISTINCT file, item, levels FROM answers WHERE role = 'test' AND {_OF_PEOPLE}")
    return [Stimulus(file, item, msgspec.json.decode(levels)) for file, item, levels in rows]


def played_files(project: Project) -> set[str]:
    """Every sound that someone has answered, in any role, pilots included."""
    rows = project.query("SELECT DISTINCT file FROM answers JOIN sessions ON id = session WHERE kind != 'agent'")
    return {file for (file,) in rows}


def labels_in_use(project: Project) -> set[str]:
    rows = project.query("SELECT DISTINCT labels FROM sessions WHERE kind IN ('person', 'imported')")
    return {label for (labels,) in rows for label in msgspec.json.decode(labels)}


def sound_hashes(project: Project) -> dict[str, str]:
    return {file: digest for file, digest in project.query("SELECT file, hash FROM stimulus_sounds")}  # noqa: C416


def store_sound_hashes(project: Project, hashes: Mapping[str, str]) -> None:
    with project.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO stimulus_sounds VALUES (?, ?)", hashes.items())


def contradictions(answered: Sequence[Stimulus], stimuli: Sequence[Stimulus]) -> list[str]:
    """How test `stimuli` would give another meaning to what was `answered`."""
    if not answered or not stimuli:
        return []
    before, after = (sorted({factor for s in group for factor in s.levels}) for group in (answered, stimuli))
    if before != after:
        return [f"the answers have the factors {', '.join(before)}, not {', '.join(after)}"]
    rows: dict[str, list[tuple[str, dict[str, str]]]] = {}
    for stimulus in stimuli:
        rows.setdefault(stimulus.file, []).append((stimulus.item, stimulus.levels))
    return [
        f"{old.file} was answered as {', '.join(filter(None, [old.item, *old.levels.values()]))}"
        for old in answered
        if old.file and old.file in rows and (old.item, old.levels) not in rows[old.file]
    ]

"""What people have already answered, which later changes to a study must leave as it is."""

from collections.abc import Mapping, Sequence

import msgspec

from lingual_al.cues.scale import Scale
from lingual_al.project.folder import Project
from lingual_al.project.session_plans import SCALE_SQL, read_scale
from lingual_al.project.settings.blocks import MAIN_BLOCK, Block, BlockKind
from lingual_al.project.stimuli import Stimulus

# Excluded sessions are among them, because an exclusion can be taken back.
_OF_PEOPLE = "session IN (SELECT id FROM sessions WHERE kind IN ('person', 'imported'))"


def answered_stimuli(project: Project) -> list[Stimulus]:
    """The test stimuli as participants' answers record them. Imported answers may name no file."""
    rows = project.query(f"SELECT DISTINCT file, item, levels FROM answers WHERE role = 'test' AND {_OF_PEOPLE}")
    return [Stimulus(row["file"], row["item"], msgspec.json.decode(row["levels"])) for row in rows]


def played_files(project: Project) -> set[str]:
    """Every sound that someone has answered, in any role, pilots included."""
    rows = project.query("SELECT DISTINCT file FROM answers JOIN sessions ON id = session WHERE kind != 'agent'")
    return {row["file"] for row in rows}


def answered_files(project: Project) -> set[str]:
    """Every sound that a participant has heard, in any role."""
    return {row["file"] for row in project.query(f"SELECT DISTINCT file FROM answers WHERE {_OF_PEOPLE}")}


def scales_in_use(project: Project) -> list[Scale]:
    """What participants could answer."""
    rows = project.query(f"SELECT min(session) FROM session_plans WHERE {_OF_PEOPLE} GROUP BY {SCALE_SQL}")
    return [read_scale(project, row[0]) for row in rows]


def labels_in_use(project: Project) -> set[str]:
    """The response labels of participants' sessions."""
    rows = project.query("SELECT DISTINCT labels FROM sessions WHERE kind IN ('person', 'imported')")
    renamed = project.settings.listening.renamed_labels
    return {renamed.get(label, label) for row in rows for label in msgspec.json.decode(row["labels"])}


def stored_labels(project: Project) -> set[str]:
    """The labels that sessions of any kind were stored with, whatever they are called now."""
    rows = project.query("SELECT DISTINCT labels FROM sessions")
    return {label for row in rows for label in msgspec.json.decode(row["labels"])}


def block_kinds(project: Project) -> dict[str, BlockKind]:
    """The blocks that participants have answered, or will reach when their sessions are resumed."""
    answered = project.query(
        f"SELECT DISTINCT block, role FROM answers WHERE role IN ('test', 'training', 'exposure') AND {_OF_PEOPLE}"
    )
    kinds = {row["block"]: BlockKind(row["role"]) for row in answered}
    unfinished = project.query(
        "SELECT DISTINCT json_extract(settings, '$.blocks') FROM session_plans JOIN sessions ON id = session"
        " WHERE kind = 'person' AND ended = ''"
    )
    for (stored,) in unfinished:
        for block in msgspec.json.decode(stored or "[]", type=list[Block]) or [Block(MAIN_BLOCK)]:
            kinds.setdefault(block.name, block.kind)
    return kinds


def sound_hashes(project: Project) -> dict[str, str]:
    """The hash that each sound file had when it was last checked for a session."""
    rows = project.query("SELECT file, hash FROM stimulus_sounds")
    return {row["file"]: row["hash"] for row in rows}


def store_sound_hashes(project: Project, hashes: Mapping[str, str]) -> None:
    with project.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO stimulus_sounds (file, hash) VALUES (?, ?)", hashes.items())


def contradictions(answered: Sequence[Stimulus], stimuli: Sequence[Stimulus]) -> list[str]:
    """How test `stimuli` would give another meaning to what was `answered`."""
    if not answered or not stimuli:
        return []
    factors_before = _factor_names(answered)
    factors_now = _factor_names(stimuli)
    if factors_before != factors_now:
        return [f"the answers have the factors {', '.join(factors_before)}, not {', '.join(factors_now)}"]

    meanings: dict[str, list[tuple[str, dict[str, str]]]] = {}  # the items and levels that each file is listed with
    for stimulus in stimuli:
        meanings.setdefault(stimulus.file, []).append((stimulus.item, stimulus.levels))
    found = []
    for old in answered:
        still_listed = old.file and old.file in meanings
        if still_listed and (old.item, old.levels) not in meanings[old.file]:
            parts = [part for part in [old.item, *old.levels.values()] if part]
            found.append(f"{old.file} was answered as {', '.join(parts)}")
    return found


def _factor_names(stimuli: Sequence[Stimulus]) -> list[str]:
    return sorted({factor for stimulus in stimuli for factor in stimulus.levels})

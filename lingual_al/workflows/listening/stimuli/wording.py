"""The captions and sentences about a study's stimuli, its design grid and its blocks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import ROLES
from lingual_al.words import counted, name_some
from lingual_al.workflows.listening.stimuli.adding import StimuliAdded
from lingual_al.workflows.listening.stimuli.blocks import BlockLength
from lingual_al.workflows.listening.stimuli.checks import FaultKind
from lingual_al.workflows.listening.stimuli.draft import ColumnUse, DraftCounts
from lingual_al.workflows.listening.stimuli.grid import Grid, GridCondition
from lingual_al.workflows.listening.stimuli.spellings import AlikeValues

FAULT_CAPTIONS = {FaultKind.MISSING: "missing", FaultKind.UNUSABLE: "unusable", FaultKind.CLIPPED: "clipped"}
USE_CAPTIONS = {ColumnUse.FACTOR: "A factor", ColumnUse.ITEM: "The item", ColumnUse.IGNORE: "Ignore it"}

_MOST_FAULTS_NAMED = 3
_MOST_FACTORS_NAMED = 12
_MOST_CONDITIONS_NAMED = 100
_MOST_ITEMS_NAMED = 6


def added_sentences(added: StimuliAdded) -> str:
    """What to tell the user after stimuli were added, as one line."""
    noun = "stimulus" if added.count == 1 else "stimuli"
    sentences = [f"Added {added.count} {noun}."]
    if added.pattern:
        sentences.append(f"Their names were read as {added.pattern}.")
    if added.design:
        sentences.append(f"The study has {len(added.design)} conditions of {', '.join(added.design.factors)}.")
    if added.design and added.pattern:
        sentences += [f"{factor}: {_some_values(levels)}." for factor, levels in added.design.levels.items()]
        sentences.append(f"Items: {_some_values(added.items) or 'none'}.")
    sentences += [f"In {alike.column}, {alike.quoted} are taken as one." for alike in added.joined]
    if added.spared:
        sentences.append(spared_sentence(added.spared))
    if added.faults:
        sentences.append(name_some([fault.message for fault in added.faults], _MOST_FAULTS_NAMED))
    if added.odd_levels:
        sentences += [*(odd.message for odd in added.odd_levels), "Match the levels under Set up."]
    if added.unused_columns:
        sentences.append(f"Columns not used: {', '.join(added.unused_columns)}.")
    return " ".join(sentences)


def spared_sentence(files: Sequence[str]) -> str:
    return f"Files that may hold your own work were kept: {name_some(list(files), _MOST_FAULTS_NAMED)}."


def spellings_question(doubtful: Sequence[AlikeValues]) -> str:
    groups = [f"{alike.quoted} in {alike.column}" for alike in doubtful]
    return f"Do these spellings mean the same? {name_some(groups, _MOST_ITEMS_NAMED)}."


def reading_caption(pattern: str, values: Mapping[str, Sequence[str]]) -> str:
    """One reading of sounds' names, by the values that it gives the item and each factor."""
    items = f"Items {_some_values(values['item'])}" if values["item"] else "No items"
    factors = " × ".join(f"({_some_values(levels)})" for name, levels in values.items() if name != "item")
    return f"{items}; factors {factors}:   {pattern}"


def counts_summary(counts: DraftCounts) -> str:
    """What a draft would add, as one line."""
    parts = [f"Test sounds: {counts.sounds}", f"Conditions: {counts.conditions}", f"Items: {counts.items}"]
    if counts.most_in_a_cell > 1:
        parts.append(f"Up to {counts.most_in_a_cell} sounds share an item and a condition")
    if counts.others:
        parts.append(f"Other sounds: {counts.others}")
    if counts.incomplete:
        parts.append(f"Without a level: {len(counts.incomplete)}, such as {counts.incomplete[0]}")
    return "   ·   ".join(parts)


def _some_values(values: Sequence[object]) -> str:
    named = ", ".join(str(value) for value in values[:_MOST_ITEMS_NAMED])
    unnamed = len(values) - _MOST_ITEMS_NAMED
    return f"{named} and {unnamed} more" if unnamed > 0 else named


def grid_summary(grid: Grid) -> str:
    """The counts of conditions, items and sounds, as one line."""
    if grid.from_answers:
        return "No stimuli yet. The factors are those of the imported answers."
    if not grid.stimuli:
        return ""
    factors = " × ".join(factor.name for factor in grid.factors[:_MOST_FACTORS_NAMED])
    parts = [f"Conditions: {len(grid.items_filled)} ({factors})"]
    if any(grid.items):
        parts.append(f"Items: {len(grid.items)}")
    roles = Counter(stimulus.role for stimulus in grid.stimuli)
    parts += [f"{role.title()} sounds: {roles[role]}" for role in ROLES if roles[role]]
    return "   ·   ".join(parts)


def trials_caption(length: BlockLength) -> str:
    if length.fewest < length.most:
        return f"{length.fewest} to {counted(length.most, 'trial')}"
    return counted(length.most, "trial")


def block_caption(block: Block, length: BlockLength | None) -> str:
    """A block's name, above a line on what it is."""
    parts = [block.kind.value]
    if length:
        parts.append(trials_caption(length))
    if block.visits:
        parts.append(f"visit {', '.join(map(str, block.visits))}")
    if block.group:
        parts.append(f"group {block.group}")
    return f"{block.name}\n{' · '.join(parts)}"


def length_sentence(block: Block, length: BlockLength) -> str:
    """The number of trials that a participant will really have."""
    conditions = counted(length.conditions, "condition")
    if not length.sounds:
        return "No sounds."
    if not length.most:
        return f"Too few trials for one pass through the {conditions}."
    if not length.passes:
        return f"{trials_caption(length)}, chosen among {conditions}."
    parts = conditions if block.kind == BlockKind.TEST else counted(length.sounds, "sound")
    return f"{trials_caption(length)}: {parts} × {counted(length.passes, 'repetition')}."


def grid_problems(grid: Grid) -> list[str]:
    """A line on each thing that is wrong. Those that stop a session come first."""
    lines = []
    if grid.error:
        lines.append(grid.error)
    lines += grid.problems + grid.block_problems
    lines += [odd.message for odd in grid.odd_levels]
    lines += [fault.message for fault in grid.faults.values() if not fault.playable]
    lines += [fault.message for fault in grid.faults.values() if fault.playable]
    if plain := grid.items_without_buttons():
        lines.append(f"No buttons of their own, so they show the labels: {_some_values(plain)}.")
    for factor in grid.factors:
        alike = factor.alike_levels
        if alike and not grid.from_answers:
            lines.append(f"{factor.name}: {', '.join(alike)} differ only in letter case, yet count as levels.")
    incomplete = grid.incomplete_conditions()
    lines += [_empty_cells_line(grid, condition) for condition in incomplete[:_MOST_CONDITIONS_NAMED]]
    if len(incomplete) > _MOST_CONDITIONS_NAMED:
        lines.append(f"Empty: {len(incomplete) - _MOST_CONDITIONS_NAMED} more conditions lack sounds.")
    return lines


def _empty_cells_line(grid: Grid, condition: GridCondition) -> str:
    line = f"Empty: {', '.join(condition)} has no sound"
    if grid.items_filled[condition]:
        lacking = (item for item in grid.items if (condition, item) not in grid.cells)
        line += f" for {', '.join(islice(lacking, _MOST_ITEMS_NAMED))}"
        unnamed = len(grid.items) - grid.items_filled[condition] - _MOST_ITEMS_NAMED
        if unnamed > 0:
            line += f" and {unnamed} more"
    return f"{line}."

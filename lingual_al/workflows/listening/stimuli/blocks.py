"""Which of a study's stimuli each block plays, and how long it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from lingual_al.cues.design import sort_levels
from lingual_al.cues.methods import LearnerMethod, balanced_trials
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, factors_of, with_role

BLOCK_ROLES = tuple(kind.value for kind in BlockKind)
_ROLES_IN_BETWEEN = ("practice", "filler", "catch")


def roles_of_block(block: Block, stimuli: Sequence[Stimulus]) -> tuple[str, ...]:
    """Training and exposure play the sounds with that role, or the test sounds if there are none, unless they say."""
    if block.kind == BlockKind.TEST:
        return ("test",)
    if chosen := block.sounds.get("role"):
        return tuple(role for role in BLOCK_ROLES if role in chosen)
    has_own = any(stimulus.role == block.kind for stimulus in stimuli)
    return (block.kind.value if has_own else "test",)


def stimuli_of_block(block: Block, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    """The block's own sounds, and the practice, filler and catch sounds that may come with them.

    Those are left out only if they have a level that the block does not play, such as another talker.
    """
    roles = roles_of_block(block, stimuli)
    items = block.sounds.get("item")
    levels = {factor: values for factor, values in block.sounds.items() if values and factor not in ("item", "role")}

    def belongs(stimulus: Stimulus) -> bool:
        if stimulus.role in _ROLES_IN_BETWEEN:
            return all(stimulus.levels[factor] in levels[factor] for factor in levels if factor in stimulus.levels)
        has_levels = all(stimulus.levels.get(factor) in values for factor, values in levels.items())
        return stimulus.role in roles and has_levels and (not items or stimulus.item in items)

    return [stimulus for stimulus in stimuli if belongs(stimulus)]


def sounds_of_block(block: Block, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    """The block's own sounds alone."""
    return [stimulus for stimulus in stimuli_of_block(block, stimuli) if stimulus.role in BLOCK_ROLES]


def choices_of(stimuli: Sequence[Stimulus]) -> dict[str, list[str]]:
    """The values by which a block can choose its sounds: the roles, each factor's levels and the items."""
    sounds = [stimulus for stimulus in stimuli if stimulus.role in BLOCK_ROLES]
    values = {factor: {sound.levels.get(factor, "") for sound in sounds} for factor in factors_of(sounds)}
    values["item"] = {sound.item for sound in sounds}
    roles = {sound.role for sound in sounds}
    choices = {name: [str(value) for value in sort_levels(found - {""})] for name, found in values.items()}
    return {"role": [role for role in BLOCK_ROLES if role in roles]} | choices


@dataclass(frozen=True)
class BlockLength:
    """What one participant has of a block. Where that differs between them, it is the most that anyone has."""

    sounds: int
    conditions: int
    fewest: int  # trials, without practice, fillers and catch trials
    most: int  # 0 if the block cannot be run
    passes: int  # through the conditions of a balanced test, or the sounds of training or exposure; else 0
    is_empty_for_some: bool


def length_of(settings: ListeningSettings, block: Block, stimuli: Sequence[Stimulus]) -> BlockLength:
    own = sounds_of_block(block, stimuli)
    between = settings.between
    lists = {tuple(test.levels.get(factor) for factor in between) for test in with_role(stimuli, "test")}
    heard = [[sound for sound in own if _is_heard(sound, dict(zip(between, one, strict=True)))] for one in lists]
    sounds = max(map(len, heard), default=0)
    conditions = max((len({frozenset(sound.levels.items()) for sound in some}) for some in heard), default=0)

    settings = settings.for_block(block)
    if block.kind != BlockKind.TEST:
        passes = block.repetitions or 1
        fewest = most = sounds * passes
    elif settings.method == LearnerMethod.BALANCED and conditions:
        fewest = most = balanced_trials(conditions, settings.max_trials, settings.repetitions)
        passes = most // conditions
    else:
        passes, most = 0, settings.max_trials if sounds else 0
        fewest = min(settings.min_trials, most) if settings.can_stop_early else most
    return BlockLength(sounds, conditions, fewest, most, passes, is_empty_for_some=not all(heard))


def _is_heard(sound: Stimulus, assigned: dict[str, str | None]) -> bool:
    return all(sound.levels.get(factor, level) == level for factor, level in assigned.items())

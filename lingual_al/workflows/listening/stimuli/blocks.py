"""Which of a study's stimuli each block plays."""

from collections.abc import Sequence

from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.stimuli import Stimulus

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

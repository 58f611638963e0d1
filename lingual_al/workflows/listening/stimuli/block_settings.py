"""Adding, changing, ordering and removing a study's blocks."""

import re
from itertools import count

import msgspec
from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.parsing import name_key, tidy_name
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import MAIN_BLOCK, MAX_BLOCKS, MAX_VISITS, Block, BlockKind
from lingual_al.project.settings.listening import Texts
from lingual_al.workflows.listening.stimuli.settings import change_setting


def add_block(project: Project) -> None:
    """Add a test block at the end. A study that listed none then lists the block that it had, too."""
    blocks = project.settings.listening.all_blocks
    if len(blocks) >= MAX_BLOCKS:
        raise UserError(f"A study has at most {MAX_BLOCKS} blocks.")
    taken = {name_key(name) for name in [*(block.name for block in blocks), *heard.block_kinds(project)]}
    names = (f"block {number}" for number in count(len(blocks) + 1))
    _save(project, [*blocks, Block(next(name for name in names if name not in taken))])


def start_training_design(project: Project) -> None:
    """A pre-test, training with feedback, and a post-test. Answers that are there already stay with the first."""
    first = MAIN_BLOCK if MAIN_BLOCK in heard.block_kinds(project) else "pre-test"
    training = Block(
        "training",
        BlockKind.TRAINING,
        instructions="In this part, you will see the right answer after each recording.",
        feedback=True,
    )
    post_test = Block("post-test", instructions="In this last part, you will no longer see the right answers.")
    _save(project, [Block(first), training, post_test])


def change_block(project: Project, index: int, name: str, value: object) -> None:
    """Check and store one setting of a block, named as in project.toml."""
    blocks = list(project.settings.listening.blocks)
    block = blocks[index]
    if name in ("name", "group"):
        value = tidy_name(str(value))
    if name in ("name", "kind") and value != getattr(block, name) and block.name in heard.block_kinds(project):
        raise UserError(f"Participants' sessions have the block “{block.name}”, so its {name} cannot change.")
    if name == "kind" and value != block.kind:
        block = _of_kind(block, BlockKind(str(value)))
    blocks[index] = replace(block, **{name: value})
    _save(project, blocks)


def set_visits(project: Project, index: int, typed: str) -> None:
    """From numbers such as "1, 3" or "2-5". With none, the block is on every visit."""
    visits: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", typed).replace(",", " ").split():
        span = re.fullmatch(r"([0-9]{1,2})(?:-([0-9]{1,2}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 1 <= first <= last <= MAX_VISITS:
            raise UserError(f"Visits are numbers from 1 to {MAX_VISITS}, such as 1, 3 or 2-5, and cannot be “{part}”.")
        visits.update(range(first, last + 1))
    change_block(project, index, "visits", sorted(visits))


def choose_sounds(project: Project, index: int, name: str, values: list[str], present: list[str]) -> None:
    """Let a block play these values of a factor, "item" or "role". With all `present`, it plays later ones too."""
    if not values and present:
        raise UserError(f"Keep at least one tick under {name}.")
    sounds = project.settings.listening.blocks[index].sounds | {name: tuple(values)}
    if values == present and name != "role":
        del sounds[name]
    change_block(project, index, "sounds", sounds)


def move_block(project: Project, index: int, new_index: int) -> None:
    blocks = list(project.settings.listening.blocks)
    blocks.insert(new_index, blocks.pop(index))
    _save(project, blocks)


def remove_block(project: Project, index: int) -> None:
    """Its answers stay in the results."""
    blocks = list(project.settings.listening.blocks)
    del blocks[index]
    _save(project, blocks)


def _of_kind(block: Block, kind: BlockKind) -> Block:
    """Without the settings that the new kind has no field for, which would act unseen."""
    sounds = {name: values for name, values in block.sounds.items() if name != "role"}
    feedback = kind == BlockKind.TRAINING
    return replace(block, sounds=sounds, method=None, repetitions=None, max_trials=None, feedback=feedback)


def _save(project: Project, blocks: list[Block]) -> None:
    is_plain = blocks == [Block(MAIN_BLOCK)]
    change_setting(project, "blocks", [] if is_plain else msgspec.to_builtins(blocks))
    usual = Texts().instructions
    if any(block.feedback for block in blocks) and project.settings.listening.texts.instructions == usual:
        # Their second paragraph says that there are no right or wrong answers.
        change_setting(project, "texts.instructions", usual.split("\n\n")[0])

"""The parts of a session, such as a pre-test, training and a post-test: [[listening.blocks]] in project.toml."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from lingual_al.cues.methods import LearnerMethod

MAX_TRIALS = 5000
MAX_BLOCKS = 20
MAX_VISITS = 20
MAIN_BLOCK = "main"  # the name of the only block of a study that lists none

TrialCount = Annotated[int, Meta(ge=0, le=MAX_TRIALS)]
Visit = Annotated[int, Meta(ge=1, le=MAX_VISITS)]


class BlockKind(StrEnum):
    """The values are also the roles that a block's trials are stored with."""

    TEST = "test"  # its answers feed the results
    TRAINING = "training"  # its answers are stored, and feed no estimate
    EXPOSURE = "exposure"  # its sounds are only heard


class Block(Struct, frozen=True, forbid_unknown_fields=True):
    """Sessions store these. A method or a count that is None is the study's own."""

    name: str
    kind: BlockKind = BlockKind.TEST
    instructions: str = ""  # read before it begins
    sounds: dict[str, tuple[str, ...]] = {}  # for any factor, "item" or "role", the values that it plays
    method: LearnerMethod | None = None
    repetitions: TrialCount | None = None
    max_trials: TrialCount | None = None
    feedback: bool = False  # after each answer, whether it was the sound's expected one
    visits: tuple[Visit, ...] = ()  # empty for every visit
    group: str = ""  # only this group of participants has it; empty for everyone

"""How long a planned session takes."""

import math
from collections.abc import Mapping, Sequence

from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.workflows.listening.planning.assumptions import Inputs

_ANSWER_S = 1.0
_INSTRUCTIONS_S = 120.0
_BREAK_S = 60.0  # also for the instructions of each block after the first


def session_minutes(inputs: Inputs, blocks: Sequence[Block], test_trials: Mapping[str, int]) -> int:
    """With instructions, practice, fillers, catch trials and breaks. `test_trials` are by the block's name."""
    listening, study = inputs.listening, inputs.planned_study
    sound_seconds = listening.pause_before + inputs.sound_seconds + listening.pause_after
    practice = len(study.with_role("practice")) if study else 0
    seconds = _INSTRUCTIONS_S + (len(blocks) - 1) * _BREAK_S
    seconds += (practice or listening.practice_trials) * (sound_seconds + _ANSWER_S)
    for block in blocks:
        if block.kind == BlockKind.TEST:
            trials = test_trials.get(block.name, max(test_trials.values()))
            sounds = trials + _sounds_between(inputs, block, trials)
        else:
            each_pass = study.for_block(block).sounds if study else inputs.scenario.design
            trials = sounds = len(each_pass) * (block.repetitions or 1)
        seconds += sounds * (sound_seconds if block.kind == BlockKind.EXPOSURE else sound_seconds + _ANSWER_S)
        if listening.break_every:
            seconds += max(trials - 1, 0) // listening.break_every * _BREAK_S
    return math.ceil(seconds / 60)


def _sounds_between(inputs: Inputs, block: Block, trials: int) -> int:
    """The fillers and catch trials among a block's test trials."""
    if inputs.planned_study is None:
        return 0
    study = inputs.planned_study.for_block(block)
    every = {"filler": inputs.listening.filler_every, "catch": inputs.listening.catch_every}
    return sum(trials // gap for role, gap in every.items() if gap and study.with_role(role))

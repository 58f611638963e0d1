"""What would go wrong in a session, as errors' messages. Set up lists them, and each stops a session."""

from collections.abc import Sequence
from pathlib import Path

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.project.settings.blocks import Block, BlockKind
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import BUTTON_PREFIX, TABLE, Stimulus, button_labels, with_role
from lingual_al.words import listed, name_some
from lingual_al.workflows.listening.stimuli.blocks import BlockLength, choices_of, length_of, sounds_of_block
from lingual_al.workflows.listening.stimuli.pictures import picture_faults


def is_answer(scale: Scale, expected: str) -> bool:
    """Whether it is a label, or a number on the scale."""
    try:
        return expected in scale.labels or scale.response_of(expected) is not None
    except UserError:
        return False


def expectable(scale: Scale) -> list[str]:
    """What to offer as a sound's expected answer: the labels, and a scale's points or a slider's marks."""
    numbers = [scale.label_of(scale.response_at(outcome)) for outcome in range(scale.size)] if scale.is_ordered else []
    return list(dict.fromkeys([*scale.labels, *numbers]))


def stimulus_problems(folder: Path, settings: ListeningSettings, stimuli: Sequence[Stimulus]) -> list[str]:
    """Of the catch trials' answers, and of the buttons that change with the item."""
    scale = settings.scale
    used = [stimulus for stimulus in stimuli if stimulus.role != "unused"]
    problems = [
        f"{TABLE}: the catch trial {catch.file} needs an expected answer, {_answers(scale)}."
        for catch in with_role(used, "catch")
        if not is_answer(scale, catch.expected)
    ]
    problems += [
        f"{TABLE}: the column {BUTTON_PREFIX}{name} is for none of the labels, {listed(scale.labels)}. "
        "Rename a label under Task, or empty the column."
        for name in button_labels(used)
        if name not in scale.labels
    ]
    with_buttons = [stimulus for stimulus in used if stimulus.buttons]
    if alike := [one.file for one in with_buttons if not _buttons_differ(settings, one)]:
        problems.append(f"{TABLE}: two buttons show the same for {name_some(alike, 3)}.")
    # Copies for booths, and for colleagues, hold only what is inside the project.
    pictures = {file for stimulus in with_buttons for file in stimulus.pictures}
    if outside := sorted(file for file in pictures if Path(file).is_absolute() or ".." in Path(file).parts):
        problems.append(f"{name_some(outside, 3)}: outside the project. Save Edit stimuli to copy the pictures in.")
    return problems + picture_faults(folder, with_buttons)


def block_problems(settings: ListeningSettings, stimuli: Sequence[Stimulus]) -> list[str]:
    """Of the blocks, or of the method of a study that lists none."""
    blocks = settings.all_blocks
    problems = []
    if all(block.kind != BlockKind.TEST for block in blocks):
        problems.append("No block is a test, so the study would have no results.")
    visits = {visit for block in blocks for visit in block.visits}
    if all(block.visits for block in blocks) and (empty := set(range(1, max(visits))) - visits):
        problems.append(f"No block is on visit {min(empty)}, so nobody could reach the later ones.")
    choices = choices_of(stimuli)
    for block in blocks:
        subject = f"The block “{block.name}”" if settings.blocks else "The study"
        if cause := _why_not_run(settings, block, stimuli, choices):
            problems.append(f"{subject} {cause}")
    return problems


def _why_not_run(
    settings: ListeningSettings, block: Block, stimuli: Sequence[Stimulus], choices: dict[str, list[str]]
) -> str:
    for name, values in block.sounds.items():
        if strays := [value for value in values if value not in choices.get(name, ())]:
            return f"plays sounds whose {name} is “{strays[0]}”, but there are none."
    length = length_of(settings, block, stimuli)
    if not length.sounds:
        return "has no sounds."
    if length.is_empty_for_some:
        return f"has no sounds for some participants, who hear only one level of {listed(settings.between)}."
    if block.group and "group" not in (*settings.participant_fields, *settings.between):
        return f"is for the group {block.group}, but “group” is not among the participant fields."
    if block.feedback and block.kind != BlockKind.EXPOSURE:
        scale = settings.scale
        if lacking := [one.file for one in sounds_of_block(block, stimuli) if not is_answer(scale, one.expected)]:
            return (
                f"gives feedback, so its sounds need an expected answer, {_answers(scale)}. "
                f"Fill it in with Edit stimuli for {name_some(lacking, 2)}."
            )
    return _why_not_this_method(settings.for_block(block), length) if block.kind == BlockKind.TEST else ""


def _why_not_this_method(settings: ListeningSettings, length: BlockLength) -> str:
    if settings.method == LearnerMethod.PAPER and not settings.scale.is_two_choice:
        return "uses the paper's method, which is for two choices only."
    if not length.most:
        return (
            f"is balanced, and one pass through its {length.conditions} conditions does not fit in "
            f"{settings.max_trials} trials. Allow more trials, or set the repetitions."
        )
    return ""


def _answers(scale: Scale) -> str:
    numbers = [f"a number from {scale.lowest} to {scale.highest}"] if scale.is_ordered else []
    return " or ".join([*scale.labels, *numbers])


def _buttons_differ(settings: ListeningSettings, stimulus: Stimulus) -> bool:
    shown = {stimulus.buttons.get(label) or settings.button(label) for label in settings.labels}
    return len(shown) == len(settings.labels)

"""Changing what listeners can answer."""

from msgspec.structs import replace

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import Scale
from lingual_al.project.settings.listening import ListeningSettings


def with_answers(settings: ListeningSettings, scale: Scale) -> ListeningSettings:
    """The settings with other answers, and without what made sense only for the earlier ones."""
    old = settings.scale
    buttons = {label: text for label, text in settings.buttons.items() if label in scale.labels}
    settings = replace(settings, buttons=buttons).with_scale(scale)
    if (old.kind, old.size) != (scale.kind, scale.size):
        settings = replace(settings, keys=ListeningSettings().keys, reference_scenario="")
    if old.is_ordered != scale.is_ordered:  # people expect a scale to rise from left to right
        settings = replace(settings, counterbalance_sides=not scale.is_ordered)
    if not scale.is_two_choice:
        paper = LearnerMethod.PAPER
        blocks = tuple(replace(block, method=None) if block.method == paper else block for block in settings.blocks)
        method = LearnerMethod.BAYES if settings.method == paper else settings.method
        settings = replace(settings, method=method, blocks=blocks)
    return settings

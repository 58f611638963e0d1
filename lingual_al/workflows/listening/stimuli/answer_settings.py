"""Changing what listeners can answer."""

import dataclasses
from enum import StrEnum
from itertools import chain, count

from msgspec.structs import replace

from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.scale import AnswerKind, Labels, Scale
from lingual_al.errors import UserError
from lingual_al.parsing import name_key
from lingual_al.project.folder import Project
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.listening.stimuli.study import save_listening


class ResponseKind(StrEnum):
    """The kinds of answer, as the set-up offers them."""

    TWO_CHOICES = "two choices"
    CATEGORIES = "categories"
    RATING = "rating"
    SLIDER = "slider"


def kind_of(settings: ListeningSettings) -> ResponseKind:
    scale = settings.scale
    if scale.is_ordered:
        return ResponseKind(scale.kind.value)
    return ResponseKind.CATEGORIES if scale.has_categories else ResponseKind.TWO_CHOICES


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


def set_kind(project: Project, kind: ResponseKind) -> None:
    """The first two labels stay, and on a scale they name its ends."""
    settings = project.settings.listening
    if kind == kind_of(settings):
        return
    two = settings.labels[:2]
    if kind == ResponseKind.CATEGORIES:
        scale = Scale((*two, _new_label(two)))
    elif kind == ResponseKind.TWO_CHOICES:
        scale = Scale(two)
    else:
        scale = ListeningSettings(labels=two, answer_kind=AnswerKind(kind.value)).scale
    _save(project, scale)


def set_end(project: Project, end: str, value: int) -> None:
    """`end` is "lowest" or "highest"."""
    scale = project.settings.listening.scale
    lowest, highest = (value, scale.highest) if end == "lowest" else (scale.lowest, value)
    _save(project, dataclasses.replace(scale, lowest=lowest, highest=highest))


def add_category(project: Project) -> None:
    scale = project.settings.listening.scale
    _save(project, dataclasses.replace(scale, labels=(*scale.labels, _new_label(scale.labels))))


def remove_category(project: Project, index: int) -> None:
    scale = project.settings.listening.scale
    labels = scale.labels[:index] + scale.labels[index + 1 :]
    _save(project, Scale(labels, reference=scale.reference if scale.reference in labels else ""))


def move_category_up(project: Project, index: int) -> None:
    """The buttons stand in the labels' order. The reference stays the same label."""
    scale = project.settings.listening.scale
    labels = list(scale.labels)
    labels.insert(index - 1, labels.pop(index))
    _save(project, dataclasses.replace(scale, labels=tuple(labels)))


def set_keys(project: Project, keys: list[str]) -> None:
    """From left to right. With none, the usual keys apply."""
    settings = project.settings.listening
    buttons = len(settings.response_keys)
    if keys and len(keys) != buttons:
        raise UserError(f"Give {buttons} keys, one for each button, with spaces between them.")
    save_listening(project, replace(settings, keys=tuple(map(str.title, keys)) or ListeningSettings().keys))


def _new_label(labels: Labels) -> str:
    taken = {name_key(label) for label in labels}
    names = chain(["Other"], (f"Answer {number}" for number in count(len(labels) + 1)))
    return next(name for name in names if name_key(name) not in taken)


def _save(project: Project, scale: Scale) -> None:
    save_listening(project, with_answers(project.settings.listening, scale))

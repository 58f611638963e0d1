"""Changing one setting of a study at a time, as the set-up forms do."""

import dataclasses
import shutil
from collections.abc import Sequence
from enum import StrEnum
from functools import reduce
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from lingual_al.cues.methods import LearnerMethod
from lingual_al.errors import UserError
from lingual_al.formats.outputs import FileInTheWay, output_file
from lingual_al.parsing import column_name, tidy_name
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.own_tables import reading_own
from lingual_al.project.sessions import read_sessions
from lingual_al.project.settings.faults import describe_fault
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, factors_of, read_stimuli, with_labels, write_stimuli
from lingual_al.workflows.listening.planning.scenario import read_scenario
from lingual_al.workflows.listening.stimuli.study import check_covariates, load_study, save_listening


def setting(settings: ListeningSettings, name: str) -> Any:
    """The value of a setting named as in project.toml, such as "texts.end"."""
    return reduce(getattr, name.split("."), settings)


def change_setting(project: Project, name: str, value: object) -> None:
    """Check and store a new value for a setting named as in project.toml."""
    plain = msgspec.to_builtins(project.settings.listening)
    *section_names, key = name.split(".")
    section = plain
    for section_name in section_names:
        section = section[section_name]
    section[key] = value
    try:
        settings = msgspec.convert(plain, ListeningSettings)
    except msgspec.ValidationError as error:
        raise UserError(describe_fault(error)) from None
    save_listening(project, settings)


def rename_label(project: Project, index: int, name: str) -> None:
    """Rename a label. Stored answers, its buttons and expected answers follow it."""
    settings = project.settings.listening
    old_name = settings.labels[index]
    new_name = tidy_name(name)

    def renamed(label: str) -> str:
        return new_name if label == old_name else label

    stimuli = with_labels(read_stimuli(project.path), settings.labels)
    buttons = {renamed(label): text for label, text in settings.buttons.items()}
    if old_name not in settings.buttons and any(session.kind == "person" for session in read_sessions(project)):
        buttons[new_name] = old_name  # later participants must read what the earlier ones did
    former = {old: renamed(new) for old, new in settings.renamed_labels.items()} | {old_name: new_name}
    if former.pop(new_name, new_name) != new_name and new_name in heard.stored_labels(project):
        raise UserError(f"Some answers were stored when “{new_name}” meant another response. Choose another name.")
    labels = tuple(map(renamed, settings.labels))
    reference = settings.reference_label and renamed(settings.reference_label)
    settings = replace(settings, labels=labels, former_labels=former, buttons=buttons, reference_label=reference)
    save_listening(project, settings)

    def follow(stimulus: Stimulus) -> Stimulus:
        own_buttons = {renamed(label): shown for label, shown in stimulus.buttons.items()}
        return dataclasses.replace(stimulus, expected=renamed(stimulus.expected), buttons=own_buttons)

    if any(old_name in (stimulus.expected, *stimulus.buttons) for stimulus in stimuli):
        write_stimuli(project.path, with_labels([follow(stimulus) for stimulus in stimuli], labels))


def swap_labels(project: Project) -> None:
    """Model the other response. A reference scenario gave the first label's probabilities, so it no longer applies."""
    settings = project.settings.listening
    first, second = settings.labels
    save_listening(project, replace(settings, labels=(second, first), reference_scenario=""))


def set_participant_fields(project: Project, names: Sequence[str]) -> None:
    """Store what is asked about each participant, under names that can be a table's columns."""
    fields = dict.fromkeys(column_name(name) for name in names)
    change_setting(project, "participant_fields", [name for name in fields if name])


def set_reference(project: Project, scenario: Path) -> None:
    """Copy a table of expected probabilities into the project, to compare the estimates with."""
    study = load_study(project)
    read_scenario(scenario, study.settings.scale).probability_for(study.design)  # refuses one that does not fit
    kept = scenario.resolve()
    if not kept.is_relative_to(project.path):
        kept = _copy_reference(project, scenario)
    with reading_own(project.path, kept):  # the project keeps the answer, if its letters were asked about
        change_setting(project, "reference_scenario", kept.relative_to(project.path).as_posix())


def _copy_reference(project: Project, scenario: Path) -> Path:
    """The copy takes the next name if a file of the user's has the usual one."""
    name = "reference"
    number = 1
    while True:
        copy = project.path / f"{name}{scenario.suffix.lower()}"
        try:
            with output_file(copy) as draft:
                shutil.copyfile(scenario, draft)
            return copy
        except FileInTheWay:
            number += 1
            name = f"reference {number}"


class Stopping(StrEnum):
    """The three meanings of the setting `target_rmse`."""

    OWN_RULE = "own rule"
    TARGET = "target"
    NEVER = "never"


_TARGETS = {Stopping.OWN_RULE: None, Stopping.TARGET: 0.1, Stopping.NEVER: 0.0}


def stopping_of(settings: ListeningSettings) -> Stopping:
    if settings.target_rmse == 0:
        return Stopping.NEVER
    if settings.target_rmse and settings.method == LearnerMethod.BAYES:
        return Stopping.TARGET
    return Stopping.OWN_RULE


def set_stopping(project: Project, stopping: Stopping) -> None:
    if stopping != stopping_of(project.settings.listening):
        change_setting(project, "target_rmse", _TARGETS[stopping])


def set_covariates(project: Project, names: Sequence[str]) -> None:
    """A covariate is a participant field too, so that it is asked for when a session starts."""
    settings = project.settings.listening
    covariates = tuple(dict.fromkeys(filter(None, map(column_name, names))))
    check_covariates(covariates, factors_of(read_stimuli(project.path)))
    fields = tuple(dict.fromkeys(settings.participant_fields + covariates))
    save_listening(project, replace(settings, covariates=covariates, participant_fields=fields))

"""Bringing stimuli into a project, all or nothing, without touching what people have already answered."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from lingual_al.cues.design import Design
from lingual_al.errors import UserError
from lingual_al.formats.text import AmbiguousEncoding
from lingual_al.jobs import Runner
from lingual_al.parsing import as_known
from lingual_al.project import heard
from lingual_al.project.folder import SETTINGS_FILE, Project
from lingual_al.project.settings import Settings
from lingual_al.project.settings.file import read_settings, write_settings
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import TABLE, Stimulus, factors_of, with_labels, with_role, write_stimuli
from lingual_al.project.swapping import Swap, swapping
from lingual_al.words import name_some
from lingual_al.workflows.listening.stimuli.checks import Fault, find_faults
from lingual_al.workflows.listening.stimuli.draft import ColumnUse, draft_from_sounds, draft_from_table
from lingual_al.workflows.listening.stimuli.homes import find_homes, needs_copying
from lingual_al.workflows.listening.stimuli.loudness import OddLevels, find_odd_levels
from lingual_al.workflows.listening.stimuli.pictures import picture_faults, stage_pictures
from lingual_al.workflows.listening.stimuli.spellings import (
    AlikeValues,
    DoubtfulStimulusSpellings,
    project_stimuli,
    settle_spellings,
)
from lingual_al.workflows.listening.stimuli.study import design_of, fitted


@dataclass(frozen=True)
class StimuliAdded:
    count: int
    design: Design | None  # of the whole study afterwards; None while it has no test stimuli
    faults: list[Fault]  # of sounds that were added all the same
    unused_columns: list[str] = field(default_factory=list)  # of the table that they came from
    pattern: str = ""  # by which their names were read
    items: list[str] = field(default_factory=list)  # of the whole study afterwards
    joined: list[AlikeValues] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)  # files of the researcher's, kept though they were in the way
    odd_levels: list[OddLevels] = field(default_factory=list)  # of the whole study afterwards


@dataclass(frozen=True)
class StagedStimuli:
    """What the project will have once the swap is carried out."""

    added: StimuliAdded
    new_files: list[str]  # of the stimuli that were given, in their order
    table: list[Stimulus]
    listening: ListeningSettings


def import_sounds(
    project: Project, paths: Sequence[Path], runner: Runner, pattern: str = "", *, join: bool | None = None
) -> StimuliAdded:
    """Add sounds or folders of sounds, with the factors that a pattern finds in their names."""
    draft = draft_from_sounds(paths, project_stimuli(project), pattern)
    if len(draft.patterns) > 1:
        options = " or ".join(f'--pattern "{text}"' for text in draft.patterns)
        raise UserError(f"{draft.folder}: names such as {draft.files[0]} can be read in two ways. Add {options}.")
    if misfits := draft.counts().incomplete:
        raise UserError(
            f"{draft.folder}: the pattern {draft.pattern} does not fit {name_some(misfits, 3)}. "
            "Give another with --pattern, or rename or remove those sounds."
        )
    return replace(add_stimuli(project, draft.stimuli(), runner, join=join), pattern=draft.pattern)


def import_table(
    project: Project, table: Path, runner: Runner, factors: Sequence[str] = (), *, join: bool | None = None
) -> StimuliAdded:
    """Add the sounds that a stimulus table lists."""
    draft = draft_from_table(table, factors, complete=True)
    try:
        added = add_stimuli(project, draft.stimuli(), runner, join=join)
    except AmbiguousEncoding:
        raise  # it is about the project's own table
    except UserError as error:
        raise UserError(f"{table.name}: {error}") from None
    return replace(added, unused_columns=[column.name for column in draft.columns_for(ColumnUse.IGNORE)])


def add_stimuli(
    project: Project,
    stimuli: Sequence[Stimulus],
    runner: Runner,
    *,
    replacing: Sequence[str] = (),
    allow_faults: bool = False,
    join: bool | None = None,
) -> StimuliAdded:
    """Copy sounds in and list them. Each `file` is a whole path.

    The project's rows with a role in `replacing` give way, but those that people answered stay, as "unused".
    With `allow_faults`, missing and unusable sounds are listed too, for the set-up page to name. `join` says
    whether spellings such as S and s are one level.
    """
    with swapping(project.path) as swap:
        staged = stage_stimuli(
            project, swap, stimuli, runner, replacing=replacing, allow_faults=allow_faults, join=join
        )
        settings = stage_settings(project, swap, structs.replace(project.settings, listening=staged.listening))
    project.settings = settings
    return replace(staged.added, odd_levels=find_odd_levels(project, staged.table, runner))


def stage_stimuli(
    project: Project,
    swap: Swap,
    stimuli: Sequence[Stimulus],
    runner: Runner,
    *,
    replacing: Sequence[str] = (),
    levels: Mapping[str, Sequence[str]] | None = None,
    allow_faults: bool = False,
    join: bool | None = None,
    measured: bool = False,
) -> StagedStimuli:
    """As `add_stimuli`, as part of a swap. `levels` sets the order of factors' levels.

    Sounds that the app has just made and `measured` are not read again to look for faults.
    """
    faults = {} if measured else find_faults(project.path, stimuli, runner)
    if not allow_faults:
        _refuse_unplayable(faults.values())
        if unusable := picture_faults(project.path, stimuli):
            raise UserError(f"{name_some([cause.rstrip('.') for cause in unusable], 3)}. Nothing was added.")
    new_table = swap.new_version(TABLE)  # before it is read, so that an edit from now on is noticed
    old = project_stimuli(project)
    answered = heard.answered_stimuli(project)
    answered_files = {stimulus.file for stimulus in answered}
    kept = [stimulus for stimulus in old if stimulus.role not in replacing or stimulus.file in answered_files]
    settled = settle_spellings(stimuli, answered + with_role(kept, "test"), join)
    if settled.doubtful:
        raise DoubtfulStimulusSpellings(settled.doubtful)
    homes = find_homes(project, swap, settled.stimuli, kept, answered_files)

    settings = project.settings.listening
    new = [
        replace(stimulus, file=homes.by_source[stimulus.file], expected=as_known(stimulus.expected, settings.labels))
        for stimulus in stage_pictures(project.path, swap, with_labels(settled.stimuli, settings.labels))
    ]
    table = _combined(kept, new, replacing, homes.outdated)
    tests = with_role(table, "test")
    old_factors = factors_of(with_role(old, "test"))
    _refuse_changed_meaning(answered, tests)
    _refuse_other_factors(old_factors, factors_of(with_role(new, "test")), factors_of(tests))
    design = design_of(settings, tests) if tests else None

    spared = homes.spared + _stage_sounds(project, swap, homes.by_source, runner)
    write_stimuli(project.path, table, new_table)
    loses_rows = not {repr(stimulus) for stimulus in old} <= {repr(stimulus) for stimulus in table}
    if loses_rows and not swap.is_ours(TABLE):
        spared.append(swap.keep_copy(TABLE))
    items = sorted({stimulus.item for stimulus in tests} - {""})
    added = StimuliAdded(len(new), design, list(faults.values()), items=items, joined=settled.joined, spared=spared)
    settings = project.settings.listening  # they may have been changed while the sounds were copied
    if design:
        settings = _fitted_settings(settings, design, old_factors, levels or {})
    return StagedStimuli(added, [stimulus.file for stimulus in new], table, settings)


def stage_settings(project: Project, swap: Swap, settings: Settings) -> Settings:
    """Make saving the settings part of a swap. They are returned with any edits that project.toml has had."""
    if settings == project.settings:
        return settings
    read_settings(project.path / SETTINGS_FILE)  # a typo is reported under the file's own name
    staged = swap.new_version(SETTINGS_FILE)
    shutil.copyfile(project.path / SETTINGS_FILE, staged)
    return write_settings(staged, project.settings, settings)


def _refuse_unplayable(faults: Iterable[Fault]) -> None:
    if causes := [fault.message.rstrip(".") for fault in faults if not fault.playable]:
        raise UserError(f"{name_some(causes, 3)}. Nothing was added.")


def _refuse_changed_meaning(answered: list[Stimulus], tests: list[Stimulus]) -> None:
    if changes := heard.contradictions(answered, tests):
        raise UserError(
            f"This would change the meaning of answers already given: {name_some(changes, 3)}. "
            "You can add stimuli and levels, or stop using some; other changes need a new project."
        )


def _refuse_other_factors(old_factors: list[str], new_factors: list[str], all_factors: list[str]) -> None:
    if new_factors and len(all_factors) > len(new_factors):
        raise UserError(
            f"The project's factors are {', '.join(old_factors)}, but these sounds have {', '.join(new_factors)}. "
            "Match them, or replace the project's stimuli under Set up."
        )


def _combined(
    kept: list[Stimulus], new: list[Stimulus], replacing: Sequence[str], outdated: set[str]
) -> list[Stimulus]:
    """The project's table after the change, with no row twice."""
    superseded = outdated | {stimulus.file for stimulus in new}
    rows = []
    for stimulus in kept:
        if stimulus.file in superseded:
            continue
        if stimulus.role in replacing:  # it is kept only because people answered it
            stimulus = replace(stimulus, role="unused")
        rows.append(stimulus)
    # A stimulus holds a dict, so it cannot be a key itself.
    distinct = {repr(stimulus): stimulus for stimulus in rows + new}
    return list(distinct.values())


def _stage_sounds(project: Project, swap: Swap, homes: dict[str, str], runner: Runner) -> list[str]:
    """Copy the sounds for their homes, and return the copies kept of any edited sounds there."""
    sources = {home: Path(source) for source, home in homes.items() if needs_copying(Path(source), project.path / home)}
    kept = []
    for home, source in runner.track(sources.items(), "Copying the sounds"):
        # Only the sound that participants heard is given the home of an edited one.
        if (project.path / home).exists() and not swap.is_ours(home):
            kept.append(swap.keep_copy(home))
        if source.is_relative_to(swap.folder):  # it was made there
            source.rename(swap.new_version(home))
        else:
            shutil.copyfile(source, swap.new_version(home))
    return kept


def _fitted_settings(
    settings: ListeningSettings, design: Design, old_factors: list[str], levels: Mapping[str, Sequence[str]]
) -> ListeningSettings:
    orders = settings.levels | {factor: tuple(order) for factor, order in levels.items()}
    settings = structs.replace(settings, levels=orders)
    if old_factors and set(old_factors) != set(design.factors):  # the scenario was for other factors
        settings = structs.replace(settings, reference_scenario="")
    return fitted(settings, design)

"""The stimulus maker: a project's marked recordings and its recipe become its test stimuli."""

import dataclasses
from pathlib import Path

from msgspec import structs

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.settings.recipe import Recipe
from lingual_al.project.stimuli import FOLDER, Stimulus
from lingual_al.project.swapping import Swap, swapping
from lingual_al.workflows.listening.maker.files import Made, make_files
from lingual_al.workflows.listening.maker.overview import MakerOverview, check_possible, checked_original, read_overview
from lingual_al.workflows.listening.maker.record import RECORD, Measured, write_record
from lingual_al.workflows.listening.stimuli.adding import StagedStimuli, stage_settings, stage_stimuli
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli


def save_recipe(project: Project, recipe: Recipe) -> None:
    """Write the [recipe] section of project.toml."""
    project.save_settings(structs.replace(project.settings, recipe=recipe))


def make_stimuli(
    project: Project, runner: Runner, recipe: Recipe | None = None, *, replace: bool = False
) -> MakerOverview:
    """Make every version of every marked recording, list them as the test stimuli, and store the recipe.

    Without a recipe, the stored one is used. Nothing changes unless all of it works. Test stimuli from elsewhere
    give way only with `replace`.
    """
    recipe = recipe or project.settings.recipe
    before = read_overview(project)
    check_possible(before, recipe)
    if before.others and not replace:
        raise UserError(
            f"The project has {before.others} other test stimuli. Use --replace to take them off its table."
        )
    originals = [checked_original(project, candidate) for candidate in before.candidates if candidate.original]
    with swapping(project.path) as swap:
        folder = swap.folder / "made"
        folder.mkdir()
        made_files = make_files(originals, recipe, folder, runner)
        staged = _list_as_stimuli(project, swap, made_files, folder, recipe, runner)

        spared = list(staged.added.spared)
        if (project.path / RECORD).exists() and not swap.is_ours(RECORD):
            spared.append(swap.keep_copy(RECORD))
        made_by_path = dict(zip(staged.new_files, made_files, strict=True))
        write_record(swap.new_version(RECORD), made_by_path, originals, recipe)
        _delete_leftovers(project, swap, before.record, staged.table)
        wanted = structs.replace(project.settings, listening=staged.listening, recipe=recipe)
        settings = stage_settings(project, swap, wanted)
    project.settings = settings
    return dataclasses.replace(read_overview(project), spared=spared)


def _list_as_stimuli(
    project: Project, swap: Swap, made_files: list[Made], folder: Path, recipe: Recipe, runner: Runner
) -> StagedStimuli:
    listed = {_identity(stimulus): stimulus for stimulus in project_stimuli(project)}
    stimuli = [_as_stimulus(made, folder, listed.get(_identity(made))) for made in made_files]
    levels = {factor: list(recipe.cues[cue].values) for cue, factor in recipe.factors.items()}
    # The levels of a recipe, and the names of recordings, are all different ones.
    return stage_stimuli(project, swap, stimuli, runner, replacing=["test"], levels=levels, join=False, measured=True)


def _identity(stimulus: Stimulus | Made) -> tuple[str, frozenset[tuple[str, str]]]:
    """A stimulus is known by its item and levels, whatever its file is called."""
    return stimulus.item, frozenset(stimulus.levels.items())


def _as_stimulus(made: Made, folder: Path, earlier: Stimulus | None) -> Stimulus:
    """A stimulus that is made again keeps the text and role it was given."""
    stimulus = earlier or Stimulus("", made.item)
    return dataclasses.replace(stimulus, file=(folder / made.name).as_posix(), levels=made.levels)


def _delete_leftovers(project: Project, swap: Swap, earlier: list[Measured], stimuli: list[Stimulus]) -> None:
    """The last recipe's files go, unless they are still listed, or someone has heard or edited them."""
    needed = {stimulus.file for stimulus in stimuli} | heard.played_files(project)
    needed = {file.casefold() for file in needed}  # Windows and macOS ignore the capitals of a path
    for file in dict.fromkeys(measured.file for measured in earlier):
        if file.startswith(f"{FOLDER}/") and file.casefold() not in needed and swap.is_ours(file):
            swap.delete(file)

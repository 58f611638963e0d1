"""A project's listening study: its stimuli and settings, as a design that the learner can run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from lingual_al.audio.reading import Source, check, content_hash
from lingual_al.cues.design import Design, sort_levels
from lingual_al.cues.scale import AnswerKind
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import heard
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import Block
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import TABLE, Stimulus, factors_of, with_role
from lingual_al.words import name_some
from lingual_al.workflows.listening.stimuli.blocks import BLOCK_ROLES, stimuli_of_block
from lingual_al.workflows.listening.stimuli.loudness import find_odd_levels
from lingual_al.workflows.listening.stimuli.problems import block_problems, stimulus_problems
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli

NO_STIMULI = "This project has no test stimuli yet. Add a folder of sounds or a stimulus table under Set up."
_MOST_LEVELS_NAMED = 9


@dataclass(frozen=True)
class Study:
    """What a session is run from. Conditions are numbered as in `design`."""

    settings: ListeningSettings
    stimuli: list[Stimulus]
    design: Design

    def with_role(self, role: str) -> list[Stimulus]:
        return with_role(self.stimuli, role)

    def for_block(self, block: Block) -> "Study":
        """The study as one block has it: with that block's settings and stimuli, and the whole study's design."""
        return Study(self.settings.for_block(block), stimuli_of_block(block, self.stimuli), self.design)

    @cached_property
    def sounds(self) -> list[Stimulus]:
        """What a block is made of: its stimuli without the practice, filler and catch sounds."""
        return [stimulus for stimulus in self.stimuli if stimulus.role in BLOCK_ROLES]

    @property
    def conditions(self) -> list[int]:
        """The conditions that have a test sound. A block may lack some of the design's."""
        return sorted(self._by_condition)

    def items_of(self, condition: int) -> list[str]:
        """The items that have a test sound in a condition. A block may lack some of the design's."""
        return sorted({stimulus.item for stimulus in self._by_condition[condition]})

    def candidates(self, condition: int, item: str | None) -> list[Stimulus]:
        """The sounds of one condition and item. There are several if it was recorded more than once."""
        return [stimulus for stimulus in self._by_condition[condition] if item is None or stimulus.item == item]

    @cached_property
    def between_cells(self) -> list[dict[str, str]]:
        """Each combination of the factors that vary between participants; one empty cell if there are none."""
        factors = [factor for factor in self.design.factors if factor in self.settings.between]
        cells = dict.fromkeys(tuple(condition[factor] for factor in factors) for condition in self.design.conditions)
        return [dict(zip(factors, map(str, cell), strict=True)) for cell in cells]

    def between_levels(self, slot: int) -> dict[str, str]:
        """The levels heard by the participant in this place of the counterbalancing."""
        return self.between_cells[slot % len(self.between_cells)]

    @cached_property
    def _by_condition(self) -> dict[int, list[Stimulus]]:
        found: dict[int, list[Stimulus]] = {}
        for stimulus in self.with_role("test"):
            found.setdefault(self.design.index(stimulus.levels), []).append(stimulus)
        return found


def load_study(project: Project) -> Study:
    """The project's study. It is refused if the settings name factors or levels that the stimuli lack."""
    study = make_study(project.settings.listening, project_stimuli(project))
    check_factors(study.settings, study.design)
    return study


def make_study(settings: ListeningSettings, stimuli: list[Stimulus]) -> Study:
    return Study(settings, stimuli, design_of(settings, with_role(stimuli, "test")))


def analysis_design(
    project: Project, conditions: Iterable[Mapping[str, str]], items: Iterable[str | None] | None = None
) -> Design:
    """A design for answers given in `conditions`, with the item of each, and for the project's other stimuli.

    Whatever has happened to stimuli.csv since, every answer has its place in it.
    """
    conditions = list(conditions)
    if items is None:
        items = [""] * len(conditions)
    pairs = zip(conditions, items, strict=True)
    distinct = dict.fromkeys((tuple(levels.items()), item or "") for levels, item in pairs)
    answered = [Stimulus("An answer", item, dict(levels)) for levels, item in distinct]
    current = with_role(project_stimuli(project), "test")
    if answered:
        factors = set(factors_of(answered))
        current = [stimulus for stimulus in current if set(stimulus.levels) == factors]
    return design_of(project.settings.listening, current + answered)


def design_of(settings: ListeningSettings, tests: Sequence[Stimulus]) -> Design:
    """The design of test stimuli, with conditions in level order whatever the order of the rows."""
    if not tests:
        raise UserError(NO_STIMULI)
    factors = factors_of(tests)
    if not factors:
        raise UserError("The stimuli have no factor. Give them a column for each cue that varies.")
    items_by_cell = _items_by_cell(tests, factors)
    levels = {}
    places = []  # for each factor, the place of each level in its order
    for position, factor in enumerate(factors):
        levels[factor] = level_order(settings, factor, {cell[position] for cell in items_by_cell})
        places.append({level: place for place, level in enumerate(levels[factor])})

    def level_places(cell: tuple[str, ...]) -> list[int]:
        return [place_of[level] for place_of, level in zip(places, cell, strict=True)]

    cells = sorted(items_by_cell, key=level_places)
    items = None
    if any(stimulus.item for stimulus in tests):
        items = [sorted(items_by_cell[cell]) for cell in cells]
    return Design(
        [dict(zip(factors, cell, strict=True)) for cell in cells],
        items=items,
        levels=levels,
        ordered={factor: ordered for factor, ordered in settings.ordered.items() if factor in levels},
    )


def _items_by_cell(tests: Sequence[Stimulus], factors: list[str]) -> dict[tuple[str, ...], set[str]]:
    """The items that have a sound in each combination of the factors' levels."""
    items: dict[tuple[str, ...], set[str]] = {}
    for stimulus in tests:
        if len(stimulus.levels) < len(factors):
            lacking = next(factor for factor in factors if factor not in stimulus.levels)
            raise UserError(
                f"{stimulus.file} has no level of {lacking}. Fill it in, remove the column, or give the sound a role "
                "such as filler."
            )
        cell = tuple(stimulus.levels[factor] for factor in factors)
        items.setdefault(cell, set()).add(stimulus.item)
    return items


def level_order(settings: ListeningSettings, factor: str, levels: Iterable[str]) -> list[str]:
    """The researcher's order. A level added since then falls into place if that order is sorted, and last if not."""
    everything = [str(level) for level in sort_levels(levels)]
    present = set(everything)
    chosen = [level for level in dict.fromkeys(settings.levels.get(factor, ())) if level in present]
    for natural in (everything, everything[::-1]):
        if [level for level in natural if level in chosen] == chosen:
            return natural
    return chosen + [level for level in everything if level not in chosen]


def fitted(settings: ListeningSettings, design: Design) -> ListeningSettings:
    """The settings without what they say of factors that the design lacks, or of levels under other names."""

    def fits(factor: str, order: Sequence[str]) -> bool:
        present = set(design.levels.get(factor, ()))
        return bool(present) and (present.issuperset(order) or present.issubset(order))

    return replace(
        settings,
        levels={factor: order for factor, order in settings.levels.items() if fits(factor, order)},
        ordered={factor: ordered for factor, ordered in settings.ordered.items() if factor in design.factors},
        between=tuple(factor for factor in settings.between if factor in design.factors),
    )


def check_factors(settings: ListeningSettings, design: Design) -> None:
    """A mistyped factor or level must not be passed over: it could turn a weight's sign round."""
    fitting = fitted(settings, design)
    strays_by_setting = {
        "levels": [factor for factor in settings.levels if factor not in fitting.levels],
        "ordered": [factor for factor in settings.ordered if factor not in fitting.ordered],
        "between": [factor for factor in settings.between if factor not in fitting.between],
    }
    for name, strays in strays_by_setting.items():
        if strays:
            raise UserError(
                f"project.toml: the setting {name} for “{strays[0]}” does not match the stimuli "
                f"({_listed_levels(design)}). Correct it, or drop it by saving Edit stimuli under Set up."
            )


def _listed_levels(design: Design) -> str:
    parts = []
    for factor, order in design.levels.items():
        levels = ", ".join(str(level) for level in order[:_MOST_LEVELS_NAMED])
        parts.append(f"{factor}: {levels}")
    return "; ".join(parts)


def save_listening(project: Project, settings: ListeningSettings) -> None:
    """Store changed settings, unless that would give another meaning to answers already collected."""
    old = project.settings.listening
    if settings.scale != old.scale:
        _check_scale(project, settings)
    if set(settings.labels) != set(old.labels):
        _check_labels(project, settings)
    if settings.blocks != old.blocks:
        _check_block_kinds(project, settings)
    project.save_settings(replace(project.settings, listening=settings))


def check_ready(project: Project, study: Study, *, resuming: bool = False) -> None:
    """Refuse to run people on a study that would go wrong, or on other sounds than earlier participants heard.

    A session that has begun is resumed whatever its design, as that can no longer be changed.
    """
    _check_scale(project, study.settings)
    _check_labels(project, study.settings)
    if problems := stimulus_problems(project.path, study.settings, study.stimuli):
        raise UserError(problems[0])
    files = list(dict.fromkeys(stimulus.file for stimulus in study.stimuli if stimulus.role != "unused"))
    if missing := [file for file in files if not (project.path / file).is_file()]:
        raise UserError(f"{TABLE}: missing from the project: {name_some(missing)}. Add the sounds again under Set up.")
    answered = heard.answered_stimuli(project)
    if changes := heard.contradictions(answered, study.with_role("test")):
        raise UserError(f"{TABLE} has been changed since people answered: {name_some(changes)}. Change it back.")
    _check_sounds(project, files, {stimulus.file for stimulus in answered})
    if resuming:
        return
    _check_block_kinds(project, study.settings)
    if problems := block_problems(study.settings, study.stimuli):
        raise UserError(f"{problems[0]} Correct that under Set up.")
    if odd := find_odd_levels(project, study.stimuli, Runner()):
        raise UserError(f"{odd[0].message} Under Set up, choose Match the levels, or Keep the levels if that is meant.")


def _check_sounds(project: Project, files: list[str], answered_files: set[str]) -> None:
    """Check the sounds that are new or have changed since the last session, and remember their content."""
    known = heard.sound_hashes(project)
    hashes = {file: content_hash(project.path / file) for file in files}
    new = {file: digest for file, digest in hashes.items() if digest != known.get(file)}
    if replaced := [file for file in new if file in known and file in answered_files]:
        raise UserError(
            f"{name_some(replaced)}: no longer the sound that earlier participants heard. "
            "Put the original back, and add the new sound under another name."
        )
    for file in new:
        check(Source(project.path / file))
    if new:
        heard.store_sound_hashes(project, new)


def _check_scale(project: Project, settings: ListeningSettings) -> None:
    scale = settings.scale
    in_use = heard.scales_in_use(project)
    # A merged copy may have had the ends the other way round. Its ratings are turned round in the results.
    had_these_ends = any(used.labels == scale.labels for used in in_use)
    for used in in_use:
        if used.is_ordered and (used.kind, used.lowest, used.highest) != (scale.kind, scale.lowest, scale.highest):
            had = f"a {'slider' if used.kind == AnswerKind.SLIDER else 'scale'} from {used.lowest} to {used.highest}"
        elif used.is_ordered and used.labels == scale.labels[::-1] and not had_these_ends:
            had = f"“{used.labels[0]}” at the high end"
        elif (used.kind, used.size) != (scale.kind, scale.size):
            had = f"{used.size} choices"
        else:
            continue
        raise UserError(f"Participants have answered with {had}, so that must stay. Other answers need a new project.")


def _check_block_kinds(project: Project, settings: ListeningSettings) -> None:
    kinds = heard.block_kinds(project)
    for block in settings.blocks:
        if kinds.get(block.name, block.kind) != block.kind:
            raise UserError(
                f"Participants have had “{block.name}” as a {kinds[block.name]} block, so it must stay one."
            )


def _check_labels(project: Project, settings: ListeningSettings) -> None:
    if lost := sorted(heard.labels_in_use(project) - {*settings.labels, *settings.renamed_labels}):
        raise UserError(
            f"Participants' answers are stored as “{lost[0]}”, but that is no label now. "
            "Put it back, and rename it under Set up, so that they follow."
        )


def check_covariates(covariates: Sequence[str], factors: Sequence[str]) -> None:
    for name in covariates:
        if name == "group" or name in factors:
            raise UserError(f"“{name}” has weights of its own already, so it cannot be a covariate too.")

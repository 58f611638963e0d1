"""The design laid out as conditions by items, with everything that is wrong with it."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from math import prod

from lingual_al.cues.design import sort_levels
from lingual_al.errors import UserError
from lingual_al.formats.text import AmbiguousEncoding
from lingual_al.jobs import Runner
from lingual_al.parsing import name_key
from lingual_al.project.folder import Project
from lingual_al.project.heard import answered_stimuli
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.stimuli import Stimulus, factors_of, with_role
from lingual_al.workflows.listening.stimuli.blocks import BlockLength, choices_of, length_of
from lingual_al.workflows.listening.stimuli.checks import Fault, find_faults
from lingual_al.workflows.listening.stimuli.loudness import OddLevels, find_odd_levels
from lingual_al.workflows.listening.stimuli.problems import block_problems, stimulus_problems
from lingual_al.workflows.listening.stimuli.spellings import project_stimuli
from lingual_al.workflows.listening.stimuli.study import check_factors, design_of, level_order

_MOST_ROWS = 5000  # beyond this, only combinations that have a sound are laid out

GridCondition = tuple[str, ...]  # a level of each of the grid's factors


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]
    ordered: bool
    between: bool

    @property
    def alike_levels(self) -> list[str]:
        """The levels that may be two spellings of one."""
        spellings = Counter(name_key(level) for level in self.levels)
        return [level for level in self.levels if spellings[name_key(level)] > 1]


@dataclass
class Grid:
    stimuli: list[Stimulus] = field(default_factory=list)
    factors: list[Factor] = field(default_factory=list)
    conditions: list[GridCondition] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    cells: dict[tuple[GridCondition, str], list[Stimulus]] = field(default_factory=dict)  # those that have sounds
    items_filled: Counter[GridCondition] = field(default_factory=Counter)  # how many items have a sound in each
    faults: dict[str, Fault] = field(default_factory=dict)  # by file
    problems: list[str] = field(default_factory=list)  # of the stimuli, beside their sounds' faults
    block_problems: list[str] = field(default_factory=list)
    odd_levels: list[OddLevels] = field(default_factory=list)
    lengths: dict[str, BlockLength] = field(default_factory=dict)  # by block
    choices: dict[str, list[str]] = field(default_factory=dict)  # by which a block can choose its sounds
    error: str = ""  # the message with which the table or its design is refused
    from_answers: bool = False  # there are no stimuli, and the factors are those of imported answers

    def sounds(self, condition: int, item: int) -> list[Stimulus]:
        """The stimuli in the cell at this row and column."""
        return self.cells.get((self.conditions[condition], self.items[item]), [])

    def fault(self, condition: int, item: int) -> Fault | None:
        """The first fault in the cell at this row and column."""
        for stimulus in self.sounds(condition, item):
            if stimulus.file in self.faults:
                return self.faults[stimulus.file]
        return None

    def incomplete_conditions(self) -> list[GridCondition]:
        """The conditions in which an item has no sound."""
        return [condition for condition in self.conditions if self.items_filled[condition] < len(self.items)]

    def items_without_buttons(self) -> list[str]:
        """The items with a test sound that shows the study's own buttons, while others have theirs."""
        tests = with_role(self.stimuli, "test")
        if not any(test.buttons for test in tests):
            return []
        return list(dict.fromkeys(test.item or test.file for test in tests if not test.buttons))


def read_grid(project: Project, runner: Runner) -> Grid:
    """Lay out the project's stimuli, and check their sounds."""
    settings = project.settings.listening
    try:
        stimuli = project_stimuli(project)
    except AmbiguousEncoding:
        raise
    except UserError as error:
        return Grid(error=str(error))
    if stimuli:
        grid = _lay_out(settings, stimuli, find_faults(project.path, stimuli, runner))
        grid.problems = stimulus_problems(project.path, settings, stimuli)
        grid.odd_levels = find_odd_levels(project, stimuli, runner)
        grid.choices = choices_of(stimuli)
        if not grid.error:
            grid.block_problems = block_problems(settings, stimuli)
            grid.lengths = {block.name: length_of(settings, block, stimuli) for block in settings.all_blocks}
        return grid
    if answered := answered_stimuli(project):
        return Grid(factors=_lay_out(settings, answered, {}).factors, from_answers=True)
    return Grid()


def _lay_out(settings: ListeningSettings, stimuli: list[Stimulus], faults: dict[str, Fault]) -> Grid:
    grid = Grid(stimuli, faults=faults)
    tests = with_role(stimuli, "test")
    ordered = {}
    try:
        design = design_of(settings, tests)
        ordered = design.ordered
        check_factors(settings, design)
    except UserError as error:
        grid.error = str(error)
    names = factors_of(tests)
    for name in names:
        present = {stimulus.levels[name] for stimulus in tests if name in stimulus.levels}
        levels = level_order(settings, name, present)
        grid.factors.append(Factor(name, levels, ordered=ordered.get(name, False), between=name in settings.between))
    for stimulus in tests:
        condition = tuple(stimulus.levels.get(name, "") for name in names)
        grid.cells.setdefault((condition, stimulus.item), []).append(stimulus)
    grid.items_filled = Counter(condition for condition, _ in grid.cells)
    grid.conditions = list(dict.fromkeys([*_crossed(grid.factors), *grid.items_filled]))
    grid.items = [str(item) for item in sort_levels({stimulus.item for stimulus in tests})]
    return grid


def _crossed(factors: list[Factor]) -> list[GridCondition]:
    """Every combination of the factors' levels, unless there are too many to show."""
    levels_by_factor = [factor.levels for factor in factors]
    if not factors or prod(len(levels) for levels in levels_by_factor) > _MOST_ROWS:
        return []
    return list(product(*levels_by_factor))

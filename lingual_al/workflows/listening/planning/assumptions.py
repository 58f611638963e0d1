"""What the planner assumes: a design, the expected answers to it, and how much listeners differ."""

from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.expectations import Population, cue_names, expected_weights, usual_weight_sd
from lingual_al.cues.link import Link
from lingual_al.cues.methods import LearnerMethod, TargetRmse
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.project.settings.blocks import MAIN_BLOCK, Block, BlockKind
from lingual_al.project.settings.faults import describe_fault
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.project.settings.plan import PlanSettings
from lingual_al.project.stimuli import Stimulus
from lingual_al.workflows.listening.planning.scenario import Scenario
from lingual_al.workflows.listening.results.occasions import BLOCK, VISIT, free_name
from lingual_al.workflows.listening.stimuli.study import Study, design_of

USUAL_SOUND_S = 2.0
_NEGLIGIBLE = 1e-9  # what rounding may leave of no effect, or of no difference


@dataclass(frozen=True)
class PilotSize:
    """How much data the expectations were taken from."""

    answers: int
    sessions: int
    groups: int = 0  # how many were named


@dataclass(frozen=True, eq=False)
class Inputs:
    """Everything that a plan is made from.

    `expected` is None until there is a design. `study` is the project's, if it has usable stimuli. `caveat` is the
    error for which the stimuli or the saved expectations were set aside, or the size of the pilot behind `expected`.
    """

    settings: PlanSettings
    listening: ListeningSettings
    expected: Scenario | None
    study: Study | None = None
    sound_seconds: float = USUAL_SOUND_S
    caveat: UserError | PilotSize | None = None

    @property
    def planned_study(self) -> Study | None:
        """The project's study, if it is the one being planned."""
        return self.study if self.settings.use_stimuli else None

    @property
    def scenario(self) -> Scenario:
        """The expectations. Raises a UserError that says why, if there are none."""
        if self.expected is not None:
            return self.expected
        if isinstance(self.caveat, UserError):
            raise self.caveat
        raise UserError("There is no design to plan yet. Add stimuli, or give a scenario table.")

    @property
    def scale(self) -> Scale:
        return self.listening.scale

    @property
    def link(self) -> Link:
        """How listeners answer. Thresholds that were found on another scale play no part."""
        thresholds = self.settings.thresholds
        fits = self.scale.is_ordered and len(thresholds) == self.scale.size - 1
        return Link(self.scale, tuple(sorted(thresholds)) if fits else ())

    @property
    def methods(self) -> list[LearnerMethod]:
        """Those that can run this kind of study."""
        return [method for method in LearnerMethod if self.scale.is_two_choice or method != LearnerMethod.PAPER]

    @property
    def method(self) -> LearnerMethod:
        """The method to plan for, which by default is that of the study's first test block."""
        if self.settings.method in self.methods:
            return self.settings.method
        own = self.listening.for_block(self.test_blocks[0]).method
        return own if own in self.methods else LearnerMethod.BAYES

    @property
    def test_blocks(self) -> list[Block]:
        """Those that everyone has. If each group has its own, the first stands for them all."""
        tests = [block for block in self.listening.all_blocks if block.kind == BlockKind.TEST]
        return [block for block in tests if not block.group] or tests[:1] or [Block(MAIN_BLOCK)]

    @property
    def occasion(self) -> str:
        """What each listener is tested on several of: BLOCK, VISIT, or "" for a single test."""
        if len(self.test_blocks) > 1:
            return BLOCK
        return VISIT if self.settings.changes else ""

    @property
    def occasion_factor(self) -> str:
        """The name that the results give to the `occasion`, as in the term accent:block."""
        return self.occasion and free_name(self.occasion, self.scenario.design, self.listening)

    @property
    def target_rmse(self) -> TargetRmse:
        """When a planned session ends early, as a Learner takes it."""
        return None if self.settings.trials else self.listening.learners_target

    @property
    def cues(self) -> list[str]:
        """The names of the design's main weights."""
        return cue_names(self.scenario.design, self.scale)

    @property
    def groups(self) -> tuple[str, ...]:
        """The names of the two groups, or none if the study has only one."""
        return self.settings.group_names if self.settings.group_differences else ()

    @property
    def unknown_cues(self) -> list[str]:
        """The names in the settings that are no cue of this design, and so play no part."""
        named = set(self.settings.cue_sd).union(*self._comparisons)
        return sorted(named - set(self.cues))

    @property
    def _comparisons(self) -> list[dict[str, float]]:
        return [self.settings.group_differences, *self.settings.covariate_effects.values(), self.settings.changes]

    @cached_property
    def weights(self) -> np.ndarray:
        """The typical listener's weight for each of the design's terms."""
        return expected_weights(self.scenario.design, self.scenario.probability, self.link)

    @property
    def weight_sd(self) -> dict[str, float]:
        """How much listeners differ in each cue: its own SD, or else the one for all cues, or else the usual."""
        for_all = self.settings.weight_sd
        by_cue = {}
        for cue, weight in zip(self.cues, self.weights.tolist(), strict=False):
            by_cue[cue] = self.settings.cue_sd.get(cue, usual_weight_sd(weight) if for_all is None else for_all)
        return by_cue

    @property
    def population(self) -> Population:
        """The listeners and items that the virtual studies draw from."""
        settings = self.settings

        def by_cue(values: dict[str, float]) -> np.ndarray:
            return np.array([values.get(cue, 0.0) for cue in self.cues])

        return Population(
            self.scenario.probability,
            bias_sd=settings.bias_sd,
            weight_sd=by_cue(self.weight_sd),
            item_sd=settings.item_sd,
            item_weight_sd=settings.item_weight_sd,
            lapse_rate=settings.lapse_rate,
            group_difference=by_cue(settings.group_differences) if self.groups else None,
            covariate_effects={name: by_cue(effects) for name, effects in settings.covariate_effects.items()},
            link=self.link,
            scale_use_sd=settings.scale_use_sd if self.scale.is_ordered else 0.0,
            change=by_cue(settings.changes) if self.occasion else None,
            change_sd=settings.change_sd,
        )

    @property
    def expects_effects(self) -> bool:
        if self.expected is None:
            return False
        expects_change = any(any(by_cue.values()) for by_cue in self._comparisons)
        return expects_change or bool(np.abs(self.link.log_odds(self.expected.probability)).max() > _NEGLIGIBLE)

    def changed(self, **settings: object) -> "Inputs":
        """A copy with these fields of PlanSettings changed. Their values are checked."""
        fields = msgspec.to_builtins(self.settings) | settings
        try:
            checked = msgspec.convert(fields, PlanSettings)
        except msgspec.ValidationError as error:
            raise UserError(f"The plan cannot use this setting: {describe_fault(error)}.") from None
        inputs = replace(self, settings=checked)
        return replace(inputs, expected=self.expected and self.expected.with_link(inputs.link))

    def of_one_group(self) -> "Inputs":
        """A copy with no comparisons, whose listeners differ in their weights as much as usual."""
        names = PlanSettings().group_names
        return self.changed(
            weight_sd=None, cue_sd={}, group_names=names, group_differences={}, covariate_effects={}, changes={}
        )

    def expecting(self, probability: np.ndarray) -> "Inputs":
        """A copy with other probabilities for the conditions of the same design."""
        return replace(self, expected=Scenario(self.scenario.design, probability, self.link), caveat=None)

    def with_own_design(self, scenario: Scenario) -> "Inputs":
        """A copy that plans the scenario's design, and not that of the project's stimuli."""
        expected = in_project_order(self.listening, scenario)
        return self._expecting_scenario(expected, use_stimuli=False)

    def with_scenario(self, scenario: Scenario) -> "Inputs":
        """A copy that expects the scenario: on the project's stimuli if the factors fit, or else on its own design."""
        if self.study is None or not self._fits_stimuli(scenario.design, self.study.design):
            return self.with_own_design(scenario)
        return self._expecting_scenario(scenario.on(self.study.design), use_stimuli=True)

    def _expecting_scenario(self, expected: Scenario, *, use_stimuli: bool) -> "Inputs":
        inputs = replace(self, expected=expected, caveat=None)
        return inputs.changed(use_stimuli=use_stimuli, thresholds=expected.link.thresholds)

    def _fits_stimuli(self, design: Design, stimuli_design: Design) -> bool:
        factors = set(design.factors)
        stimuli_factors = set(stimuli_design.factors)
        if stimuli_factors <= factors:
            return True
        return self.settings.use_stimuli and factors <= stimuli_factors


def in_project_order(settings: ListeningSettings, scenario: Scenario) -> Scenario:
    """Put the levels in the order that the results will use, so that an effect has the same sign in both."""
    stimuli = []
    for condition in scenario.design.conditions:
        levels = {factor: str(level) for factor, level in condition.items()}
        stimuli.append(Stimulus("", "", levels))
    return scenario.on(design_of(settings, stimuli))


def alike(first: Inputs, second: Inputs) -> bool:
    """Whether a plan made from one holds for the other."""
    if _simulated_part(first) != _simulated_part(second):
        return False
    if first.expected is None or second.expected is None:
        return True
    return np.allclose(first.expected.probability, second.expected.probability, rtol=0, atol=_NEGLIGIBLE)


def _simulated_part(inputs: Inputs) -> list[object]:
    # The wanted chance and the number of studies only change how a plan is read.
    settings = msgspec.structs.replace(inputs.settings, chance=0.0, studies=0)
    listening = inputs.listening
    parts: list[object] = [
        settings,
        inputs.method,
        inputs.scale,
        inputs.test_blocks,
        settings.trials or (listening.max_trials, listening.repetitions),
        inputs.target_rmse,
        listening.min_trials,
        listening.between,
        listening.use_earlier_listeners,
        listening.lapses,
    ]
    if inputs.expected is not None:
        parts.append(inputs.expected.design.to_dict())
    return parts

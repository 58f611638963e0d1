"""Planning a study: virtual studies under each method, and how many listeners they show to be needed."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from msgspec.structs import replace

from lingual_al.cues.expectations import Population, expected_effects
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.planning import NO_EFFECT, Experiment, Forecast, OwnPrecision, StudyOutcome
from lingual_al.cues.virtual_study import studies_at_once, virtual_studies
from lingual_al.jobs import WORKERS, Runner
from lingual_al.project.folder import Project
from lingual_al.project.settings.blocks import BlockKind
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.planning.experiment import compared_experiments
from lingual_al.workflows.listening.planning.length import session_minutes
from lingual_al.workflows.listening.stimuli.study import save_listening

FIRST_LISTENER = 0  # the rows of Forecast.error
LAST_LISTENER = 1
_COMPARISON_STUDIES = 50
_FIRST_LOOK = 2  # studies after which a plan is first shown
_ROUGH_LOOK = 10
_OWN_RESULTS_STUDIES = 100  # each measures many listeners, so more would hardly change their errors
_PROGRESS_LABEL = "Running virtual studies"


@dataclass(frozen=True)
class PlanAdvice:
    """What it takes to detect some terms. A term with no expected effect is in neither dictionary."""

    reached: dict[str, int]  # the listeners needed, for each term that gets the wanted chance
    missed: dict[str, float]  # the chance with all the listeners, for each term that does not
    listeners_to_try: int | None  # a guess at how many the missed terms need, if there is one for each


@dataclass(frozen=True, eq=False)
class StudyPlan:
    """The forecasts so far, by method. The planned method comes first. A term is given by its place in `terms`."""

    inputs: Inputs
    forecasts: dict[LearnerMethod, Forecast]

    @property
    def forecast(self) -> Forecast:
        """The forecast for the planned method."""
        return self.forecasts[self.inputs.method]

    @cached_property
    def effects(self) -> dict[str, float]:
        """Each term's expected effect in log-odds. Those such as accent:group and accent:age follow the design's."""
        return expected_effects(self.inputs.scenario.design, self.inputs.population, self.forecast.experiment.occasion)

    @cached_property
    def terms(self) -> list[str]:
        return list(self.effects)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array(list(self.effects.values()))

    def own_weights(self, method: LearnerMethod | None = None) -> dict[str, OwnPrecision]:
        """By cue, how well a study of all the listeners finds each one's own weight."""
        forecast = self.forecasts[method or self.inputs.method]
        return dict(zip(self.inputs.cues, forecast.own_weights, strict=False))

    @property
    def power(self) -> dict[str, float]:
        """Each term's chance of being detected with all the listeners."""
        return dict(zip(self.terms, self.forecast.power[-1].tolist(), strict=True))

    @property
    def chance_margin(self) -> float:
        """Two standard errors of a chance near the wanted one, given the number of virtual studies so far."""
        chance = self.inputs.settings.chance
        return 2 * math.sqrt(chance * (1 - chance) / self.forecast.studies)

    @property
    def cues(self) -> list[int]:
        """The expected main effects and their changes; failing those, the interactions."""
        interactions = range(len(self.inputs.cues), len(self.inputs.weights))
        expected = [term for term in range(len(self.terms)) if self.is_expected(term)]
        return [term for term in expected if term not in interactions] or expected

    @property
    def minutes(self) -> int:
        """The length of a median session. If visits or groups differ in their blocks, it is that of the longest."""
        listening = self.inputs.listening
        visits = {1}.union(*(block.visits for block in listening.all_blocks))
        groups = {block.group for block in listening.all_blocks}
        sessions = [listening.blocks_of(visit, group) for visit in visits for group in groups]
        tested = dict(zip((block.name for block in self.inputs.test_blocks), self.forecast.block_trials, strict=False))
        return max(session_minutes(self.inputs, blocks, tested) for blocks in sessions)

    def is_expected(self, term: int) -> bool:
        """Whether the term has an effect to detect."""
        return bool(abs(self.weights[term]) >= NO_EFFECT)

    def listeners_needed(self, term: int, method: LearnerMethod | None = None) -> int | None:
        """The listeners in all that give the wanted chance. None means no effect, or more than were simulated."""
        if not self.is_expected(term):
            return None
        forecast = self.forecasts[method or self.inputs.method]
        return forecast.listeners_needed(term, self.inputs.settings.chance)

    def advice(self, terms: Sequence[int]) -> PlanAdvice:
        """What a study needs if it should detect each of these terms."""
        reached = {}
        missed = {}
        guesses = []
        for term in terms:
            if not self.is_expected(term):
                continue
            needed = self.listeners_needed(term)
            if needed:
                reached[self.terms[term]] = needed
            else:
                missed[self.terms[term]] = float(self.forecast.power[-1, term])
                guesses.append(self.forecast.listeners_to_try(term, self.inputs.settings.chance))
        if not all(guesses):
            return PlanAdvice(reached, missed, None)
        return PlanAdvice(reached, missed, max(filter(None, guesses), default=None))


def comparison_studies(inputs: Inputs) -> int:
    """How many virtual studies are run for each method that is only compared with the planned one."""
    return min(inputs.settings.studies, _COMPARISON_STUDIES)


def make_plan(inputs: Inputs, runner: Runner, seed: int = 0) -> StudyPlan:
    """Run all the virtual studies, and return the finished plan."""
    return deque(plan_stepwise(inputs, runner, seed), maxlen=1).pop()


def plan_stepwise(inputs: Inputs, runner: Runner, seed: int = 0) -> Iterator[StudyPlan]:
    """Yield ever surer plans, as the virtual studies come in."""
    experiments = compared_experiments(inputs)
    wanted = dict.fromkeys(experiments, comparison_studies(inputs)) | {inputs.method: inputs.settings.studies}
    forecasts: dict[LearnerMethod, Forecast] = {}
    outcomes: dict[str, list[StudyOutcome]] = {method: [] for method in experiments}

    def run(rounds: list[tuple[LearnerMethod, int]]) -> Iterator[StudyPlan]:
        """Each round takes a method up to a number of studies."""
        begun = {method: len(done) for method, done in outcomes.items()}
        chunks = []
        for method, count in rounds:
            numbers = range(begun[method], min(count, wanted[method]))
            size = min(studies_at_once(experiments[method], inputs.scale), math.ceil(len(numbers) / WORKERS) or 1)
            chunks += [(experiments[method], numbers[first : first + size]) for first in range(0, len(numbers), size)]
            begun[method] += len(numbers)
        results = runner.map(partial(_run_chunk, inputs.population, seed), chunks)
        for (experiment, _), new in zip(chunks, results, strict=True):
            outcomes[experiment.method] += new
            runner.report(_PROGRESS_LABEL, sum(map(len, outcomes.values())), sum(wanted.values()))
            forecasts[LearnerMethod(experiment.method)] = Forecast.of(experiment, outcomes[experiment.method])
            yield StudyPlan(inputs, dict(forecasts))

    # A rough look at every method comes first, so that a hopeless plan can be cancelled early.
    runner.report(_PROGRESS_LABEL, 0, sum(wanted.values()))
    yield from run([(inputs.method, _FIRST_LOOK), *((method, _ROUGH_LOOK) for method in experiments)])
    with runner.own_workers(WORKERS):  # these chunks are long, and must not keep other work waiting
        compared = [(method, _COMPARISON_STUDIES) for method in experiments]
        yield from run([*compared, (inputs.method, _OWN_RESULTS_STUDIES), (inputs.method, inputs.settings.studies)])


def _run_chunk(population: Population, seed: int, chunk: tuple[Experiment, range]) -> list[StudyOutcome]:
    experiment, numbers = chunk
    seeds = [(seed % 2**64, number) for number in numbers]  # numpy takes no negative seed
    return virtual_studies(experiment, population, seeds, own_results=numbers.start < _OWN_RESULTS_STUDIES)


def adopt(project: Project, plan: StudyPlan) -> None:
    """Make the study run as planned: with this method and, if the plan sets one, this number of trials for everyone."""
    method, trials = plan.inputs.method, plan.inputs.settings.trials
    listening = project.settings.listening
    of_study: dict[str, object] = {"method": method}
    of_blocks: dict[str, object] = {"method": None}
    if trials:
        of_study |= {"max_trials": trials, "repetitions": 0, "target_rmse": 0.0}
        of_blocks |= {"max_trials": None, "repetitions": None}
    blocks = [replace(block, **of_blocks) if block.kind == BlockKind.TEST else block for block in listening.blocks]
    listening = replace(listening, blocks=tuple(blocks), **of_study)
    save_listening(project, listening)

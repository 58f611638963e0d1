"""Virtual studies, each run and analysed as a real one would be.

A study's listeners come in waves, and all of a wave start from what the earlier waves showed. So the same wave of
several studies can take its trials in step, which is many times faster than one session after another.
"""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from lingual_al.cues.answers import Answers, Tally
from lingual_al.cues.design import Design
from lingual_al.cues.expectations import GROUP, Population, cue_names, expected_effects, labelled
from lingual_al.cues.joint.weights import StudyWeights
from lingual_al.cues.methods import LearnerMethod
from lingual_al.cues.planning import NO_EFFECT, Experiment, OwnResults, PlannedBlock, StudyOutcome
from lingual_al.cues.priors import starting_prior
from lingual_al.cues.recruits import Recruits
from lingual_al.cues.results import Weight
from lingual_al.cues.scale import Scale
from lingual_al.cues.stored import StartingPrior
from lingual_al.cues.virtual_sessions import Seat, VirtualSession, run_sessions
from lingual_al.cues.weight_model import QUICK

_MOST_STUDIES_AT_ONCE = 20
_MOST_SESSIONS_AT_ONCE = 400
_WORK_AT_ONCE = 3e7  # answers times the model's size; a chunk should end within seconds, so that progress shows
_NUMBERS_AT_ONCE = 3e6  # in a cohort's largest array
_MOST_HYPOTHESES = 128


def studies_at_once(experiment: Experiment, scale: Scale) -> int:
    """How many studies make a good chunk of work. It has no effect on their outcomes."""
    conditions, columns = experiment.design.basis.matrix.shape
    answers = experiment.listeners * len(experiment.blocks) * experiment.trials
    channels = 1 if scale.is_two_choice else 2 if scale.is_ordered else scale.size
    work = answers * channels**2 * columns * (conditions + columns)
    return int(np.clip(_WORK_AT_ONCE // work, 1, _MOST_STUDIES_AT_ONCE))


def virtual_studies(
    experiment: Experiment, population: Population, seeds: Sequence[Sequence[int]], *, own_results: bool = True
) -> list[StudyOutcome]:
    """A study for each seed. Every method meets the same listeners and items under the same seed."""
    scale = population.link.scale
    studies = [_Study(experiment, population, seed) for seed in seeds]
    at_once = _sessions_at_once(experiment.design, scale)
    for wave, (place, block) in product(_waves(experiment, own_results), enumerate(experiment.blocks)):
        is_traced = own_results and place == 0 and (wave.start == 0 or wave.stop == experiment.listeners)
        points = experiment.trial_points if is_traced else []
        # Balanced trials do not depend on the prior, so there only the errors need one.
        is_informed = experiment.method == LearnerMethod.BAYES or (
            is_traced and experiment.method != LearnerMethod.PAPER
        )
        earlier = wave.start if is_informed and experiment.use_earlier_listeners else 0
        priors = {study: study.priors(place, earlier) for study in studies}
        for cell in range(experiment.lists):
            numbers = [number for number in wave if number // experiment.groups % experiment.lists == cell]
            waiting = list(product(studies, numbers))
            for first in range(0, len(waiting), at_once):
                together = waiting[first : first + at_once]
                seats = [study.seat(place, number, priors[study]) for study, number in together]
                sessions = run_sessions(experiment, block, cell, scale, seats, points)
                for (study, number), session in zip(together, sessions, strict=True):
                    study.sessions[place, number] = session
    design = _analysed_design(experiment)
    expected = expected_effects(experiment.design, population, experiment.occasion)
    return [study.outcome(design, expected, own_results) for study in studies]


def _sessions_at_once(design: Design, scale: Scale) -> int:
    conditions, columns = design.basis.matrix.shape
    of_model = (_MOST_HYPOTHESES if scale.is_two_choice else scale.size**2) * columns * (conditions + columns)
    of_items = (len(design.items) + 1) * conditions * scale.size
    return int(np.clip(_NUMBERS_AT_ONCE // max(of_model, of_items), 1, _MOST_SESSIONS_AT_ONCE))


def _waves(experiment: Experiment, own_results: bool) -> list[range]:
    """A prior from half of the earlier listeners chooses trials as well as one from all, so each wave doubles them.

    For their `own_results`, the first and the last listener come alone, as their errors are followed trial by trial.
    """
    count = experiment.listeners
    starts = {0, 1, count - 1, count} if own_results else {0, count}
    if experiment.use_earlier_listeners and experiment.method == LearnerMethod.BAYES:
        starts.update(number for number in range(count) if number.bit_count() == 1)
    return [range(start, stop) for start, stop in pairwise(sorted(starts))]


def _analysed_design(experiment: Experiment) -> Design:
    """With several blocks, it has each block's conditions in turn, and the block's number as a factor."""
    design, occasion = experiment.design, experiment.occasion
    if len(experiment.blocks) == 1:
        return design
    places = [(place, index) for place, block in enumerate(experiment.blocks) for index in _played(block)]
    conditions = [{**design.conditions[index], occasion: place} for place, index in places]
    items = [design.items_of(index) for _, index in places]
    return Design(conditions, items, design.levels, design.ordered, [occasion])


def _played(block: PlannedBlock) -> list[int]:
    return sorted(set().union(*block.cells))


class _Study:
    def __init__(self, experiment: Experiment, population: Population, seed: Sequence[int]) -> None:
        self._experiment, self._scale, self._seed = experiment, population.link.scale, seed
        self._recruits = Recruits(experiment, population, np.random.default_rng(seed))
        self.sessions: dict[tuple[int, int], VirtualSession] = {}  # by the block's place and the listener

    def priors(self, place: int, earlier: int) -> dict[str | None, StartingPrior | None]:
        """By group, what a listener starts from in one block: the answers of the `earlier` listeners in that block."""
        design = self._experiment.blocks[place].design
        answers = self._answers(earlier, {place: np.arange(len(design))})
        return {group: starting_prior(design, answers, group) for group in set(self._recruits.groups.values())}

    def seat(self, place: int, number: int, priors: dict[str | None, StartingPrior | None]) -> Seat:
        experiment, recruits = self._experiment, self._recruits
        return Seat(
            recruits.chances_above(place, number, experiment.blocks[place].design),
            priors[recruits.groups[recruits.names[number]]],
            number // experiment.round_size,
            np.random.default_rng([*self._seed, place + 1, number + 1]),
        )

    def outcome(self, design: Design, expected: dict[str, float], own_results: bool) -> StudyOutcome:
        """Analyse the answers after each of the experiment's sizes."""
        experiment = self._experiment
        indices, first = {}, 0
        for place, block in enumerate(experiment.blocks):
            played = _played(block) if len(experiment.blocks) > 1 else range(len(design))
            indices[place] = first + np.searchsorted(played, np.arange(len(experiment.design)))
            first += len(played)
        detected = []
        for size in experiment.sizes:
            answers = self._answers(size, indices)
            tally = Tally(design, answers)
            fit = StudyWeights(design, answers, tally, lapses=experiment.lapses, effort=QUICK)
            found = self._weights_by_name(fit, tally)
            detected.append([name in found and _is_discovered(found[name], expected[name]) for name in expected])

        places, numbers = range(len(experiment.blocks)), range(experiment.listeners)
        lengths = np.array([[len(self.sessions[place, number].items) for number in numbers] for place in places])
        if not own_results:
            return StudyOutcome(np.array(detected), lengths, None)
        cues = cue_names(experiment.design, self._scale)
        own = OwnResults(
            squared_error=np.array([self.sessions[0, number].squared_errors for number in (0, numbers[-1])]),
            true_weights=self._recruits.true_weights()[:, : len(cues)],
            own_weights=self._own_weights(fit, cues),  # the last of the sizes is the whole study
        )
        return StudyOutcome(np.array(detected), lengths, own)

    def _answers(self, listeners: int, indices: dict[int, np.ndarray]) -> Answers:
        """Those of the first listeners. `indices` has the blocks wanted, with the index that each condition gets."""
        recruits, scale = self._recruits, self._scale
        responses = np.array([scale.response_at(outcome) for outcome in range(scale.size)])
        names: list[str] = []
        conditions, outcomes, items = [], [], []
        for place, index_of in indices.items():
            item_names = np.array([*self._experiment.blocks[place].design.items, None], dtype=object)
            for number in range(listeners):
                session = self.sessions[place, number]
                names += [recruits.names[number]] * len(session.items)
                conditions += index_of[session.conditions].tolist()
                outcomes += responses[session.outcomes].tolist()
                items += item_names[session.items].tolist()
        return Answers(names, conditions, outcomes, items, recruits.groups, recruits.covariates, scale)

    def _weights_by_name(self, fit: StudyWeights, tally: Tally) -> dict[str, Weight]:
        """Named as in `expected_effects`. With a single listener so far, the fit has no groups or covariates."""
        occasion, last = self._experiment.occasion, len(self._experiment.blocks) - 1
        weights = {}
        for label in self._scale.compared:
            of_label = fit.for_label(label)
            for weight in of_label.of_population().weights:
                term = weight.term.replace(f":{occasion}[{last}]", f":{occasion}")
                weights[labelled(term, weight.label)] = weight
            if len(tally.groups) == 2:
                for weight in of_label.of_difference(1, 0).weights:
                    weights[labelled(f"{weight.term}:{GROUP}", weight.label)] = weight
        return weights

    def _own_weights(self, fit: StudyWeights, cues: list[str]) -> np.ndarray:
        """The main weights that the results give each listener, shaped (listeners, cues)."""
        own = np.full((self._experiment.listeners, len(cues)), np.nan)
        for label in self._scale.compared:
            for number, summary in enumerate(fit.for_label(label).of_listeners()):
                for weight in summary.weights:
                    name = labelled(weight.term, weight.label)
                    if weight.separable and name in cues:
                        own[number, cues.index(name)] = weight.estimate
        return own


def _is_discovered(weight: Weight, expected: float) -> bool:
    """An interval on the wrong side of zero is no discovery of the expected effect."""
    return weight.detected and (abs(expected) < NO_EFFECT or weight.estimate * expected > 0)

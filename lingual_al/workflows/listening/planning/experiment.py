"""The study that a plan simulates, under each method."""

from dataclasses import replace

from lingual_al.cues.covariates import MAX_COVARIATE_TERMS
from lingual_al.cues.design import Design
from lingual_al.cues.expectations import GROUP
from lingual_al.cues.methods import LearnerMethod, balanced_trials
from lingual_al.cues.planning import Experiment, PlannedBlock
from lingual_al.errors import UserError
from lingual_al.project.settings.blocks import Block
from lingual_al.workflows.listening.planning.assumptions import Inputs
from lingual_al.workflows.listening.results.occasions import VISIT
from lingual_al.workflows.listening.stimuli.study import check_covariates

MAX_ANSWERS = 100_000  # in one virtual study


def compared_experiments(inputs: Inputs) -> dict[LearnerMethod, Experiment]:
    """The planned method's comes first. Another is left out if its sessions would be too long to simulate."""
    planned = experiment_of(inputs)
    others = {method: replace(planned, method=method) for method in inputs.methods if method != inputs.method}
    return {inputs.method: planned} | {method: other for method, other in others.items() if _is_small_enough(other)}


def experiment_of(inputs: Inputs) -> Experiment:
    """The study to simulate. Raises a UserError if it cannot be planned."""
    design = inputs.scenario.design
    if not design.regression.terms:
        raise UserError("Every factor has only one level, so there is no cue to detect.")
    _check_comparisons(inputs)
    blocks = [_planned_block(inputs, block) for block in inputs.test_blocks]
    experiment = Experiment(
        design,
        blocks * 2 if inputs.occasion == VISIT else blocks,
        inputs.method,
        inputs.settings.listeners,
        use_earlier_listeners=inputs.listening.use_earlier_listeners,
        lapses=inputs.listening.lapses,
        target_rmse=inputs.target_rmse,
        min_trials=inputs.listening.min_trials,
        groups=len(inputs.groups) or 1,
        occasion=inputs.occasion_factor,
    )
    if not _is_small_enough(experiment):
        raise UserError(f"A planned study can have up to {MAX_ANSWERS:,} answers. Plan fewer listeners or trials.")
    return experiment


def _is_small_enough(experiment: Experiment) -> bool:
    return experiment.listeners * len(experiment.blocks) * experiment.trials <= MAX_ANSWERS


def _planned_block(inputs: Inputs, block: Block) -> PlannedBlock:
    """The plan's own number of trials, if it has one, replaces the block's."""
    design = inputs.scenario.design
    cells = [list(range(len(design)))]
    if inputs.planned_study:
        study = inputs.planned_study.for_block(block)
        played = set(study.conditions)
        cells = [sorted(played.intersection(design.matching(levels))) for levels in study.between_cells]
        if not all(cells):
            raise UserError(f"The block {block.name} has no sounds for some listeners. Check it under Set up.")
        if design.items:
            items = [study.items_of(condition) if condition in played else [] for condition in range(len(design))]
            design = Design(design.conditions, items, design.levels, design.ordered)

    settings = inputs.listening.for_block(block)
    planned = PlannedBlock(design, cells, settings.max_trials, settings.repetitions)
    if inputs.settings.trials:
        planned = PlannedBlock(design, cells, inputs.settings.trials)
    one_pass = max(map(len, cells))
    if inputs.method == LearnerMethod.BALANCED and not balanced_trials(one_pass, planned.trials, planned.repetitions):
        raise UserError(
            f"The balanced method plays each of the {one_pass:,} conditions equally often, which {planned.trials:,} "
            f"trials do not allow. Plan {one_pass:,} trials or more, or another method."
        )
    return planned


def _check_comparisons(inputs: Inputs) -> None:
    factors = inputs.scenario.design.factors
    covariates = list(inputs.settings.covariate_effects)
    if inputs.groups and GROUP in factors:
        raise UserError(f"The design has a factor named {GROUP}. Expect its interaction with a cue, or rename it.")
    if len(covariates) > MAX_COVARIATE_TERMS:
        raise UserError(f"A plan can have up to {MAX_COVARIATE_TERMS} covariates.")
    check_covariates(covariates, factors)

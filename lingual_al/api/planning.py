"""Planning a study, and simulating one."""

from collections.abc import Sequence
from pathlib import Path

from lingual_al.api.common import AnyPath, current_runner, reads_text
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.workflows.listening.planning import simulate as simulation
from lingual_al.workflows.listening.planning.plan import StudyPlan
from lingual_al.workflows.listening.planning.request import ExpectedFrom, plan_study
from lingual_al.workflows.listening.planning.scenario import read_scenario


@reads_text
def plan(
    source: AnyPath | None = None,
    *,
    expected: AnyPath | None = None,
    pilot: bool = False,
    paper: bool = False,
    covariates: Sequence[str] = (),
    scale: Scale | None = None,
    seed: int = 0,
    encoding: str | None = None,
    **settings: object,
) -> StudyPlan:
    """The chance of detecting each cue, for a project or a scenario table. Nothing in a project is changed.

    The expectations can instead come from the table `expected`, the project's `pilot`, or the `paper`'s experiment.
    `settings` are those under [plan] in project.toml, such as `listeners=30`,
    `group_differences={"accent": 1.0}` or `covariate_effects={"age": {"accent": 0.5}}`.
    `covariates` names the listeners' columns whose effects are taken from a pilot.
    `scale`, such as `Scale.ratings(1, 6)`, plans for other answers than the source has.
    """
    if [expected is not None, pilot, paper].count(True) > 1:
        raise UserError("Give only one of expected, pilot and paper.")
    expected_from: Path | ExpectedFrom | None = None
    if expected is not None:
        expected_from = Path(expected)
    elif pilot:
        expected_from = ExpectedFrom.PILOT
    elif paper:
        expected_from = ExpectedFrom.PAPER
    source_path = None if source is None else Path(source)
    return plan_study(
        source_path, current_runner(), expected=expected_from, covariates=covariates, scale=scale, seed=seed, **settings
    )


@reads_text
def simulate(
    scenario: AnyPath,
    *,
    method: str = "bayes",
    agents: int = 16,
    trials: int = 64,
    scale: Scale | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> simulation.Simulation:
    """Let virtual agents answer a scenario table, and compare the estimates with the truth.

    A table of ratings needs their `scale`, such as `Scale.ratings(1, 6)`.
    """
    return simulation.simulate(
        read_scenario(Path(scenario), scale), current_runner(), method=method, agents=agents, trials=trials, seed=seed
    )

"""Cue weights straight from a project's folder or a response table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lingual_al.cues.results import Interval, Occasion, StudyFit, Weight, WeightSummary
from lingual_al.cues.scale import Scale
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project.folder import DATABASE_FILE, SETTINGS_FILE, Project, names_project
from lingual_al.workflows.exchange.responses.reading import Reading, StudySoFar
from lingual_al.workflows.exchange.responses.sources import load_responses
from lingual_al.workflows.exchange.responses.understanding import Understanding, understand
from lingual_al.workflows.listening.results.analysis import Analysis, analyse_project, analyse_table


@dataclass(frozen=True, eq=False)
class EstimatedWeights:
    """The joint fit of a project or a table."""

    analysis: Analysis
    understanding: Understanding | None = None  # how a table was read

    @property
    def fit(self) -> StudyFit:
        return self.analysis.fit

    @property
    def weights(self) -> list[Weight]:
        """The population's."""
        return self.fit.population.weights

    @property
    def scale(self) -> Scale:
        """What the listeners could answer."""
        return self.analysis.scale

    @property
    def thresholds(self) -> list[Interval]:
        """Between the points of a rating scale or the bins of a slider, from the lowest up."""
        return self.fit.thresholds

    @property
    def occasions(self) -> dict[Occasion, WeightSummary]:
        """The population's weights and boundaries in each block and visit, if there are several."""
        return self.fit.population.occasions

    @property
    def changes(self) -> dict[tuple[Occasion, Occasion], WeightSummary]:
        """Each later occasion minus each earlier one."""
        return self.fit.population.changes

    @property
    def unused_columns(self) -> list[str]:
        """A table's columns that play no part."""
        return list(self.understanding.draft.unused) if self.understanding else []


def estimate_weights(
    sources: Sequence[Path], runner: Runner, reading: Reading, *, lapses: bool | None = None
) -> EstimatedWeights:
    """Fit the answers in a project, or in one study's response files and folders."""
    if not any(map(_is_project, sources)):
        files = load_responses(sources, runner)
        understanding = understand(files, reading, StudySoFar())
        responses = understanding.responses()
        analysis = analyse_table(sources[0], responses, runner, covariates=responses.covariates, lapses=lapses)
        return EstimatedWeights(analysis, understanding)
    source = next(filter(_is_project, sources))
    if len(sources) > 1:
        raise UserError(f"{source}: a project is fitted by itself. Import the other files into it first.")
    if reading.response:
        raise UserError(f"{source}: a project models its first label. --response is for tables.")
    if reading != Reading(factors=reading.factors, covariates=reading.covariates, reference=reading.reference):
        raise UserError(
            f"{source}: of the options that say how tables are read, a project takes --factors, --covariates and "
            "--reference."
        )
    with Project.open(source, write=False) as project:
        factors = reading.factors or ()
        from_project = analyse_project(
            project, runner, covariates=reading.covariates, lapses=lapses, factors=factors, reference=reading.reference
        )
    if from_project is None:
        raise UserError(f"{source}: no session that counts has answers yet. Pilots and virtual agents do not count.")
    return EstimatedWeights(from_project)


def _is_project(path: Path) -> bool:
    if path.is_dir():
        return (path / SETTINGS_FILE).exists() or (path / DATABASE_FILE).exists()
    return names_project(path)

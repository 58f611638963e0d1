"""What the Detector page shows, and what can be done there. Each step starts from the project as it stands."""

import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.jobs import WORKERS, Runner
from lingual_al.project.folder import Project
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.prosody.classifiers import DetectorMethod
from lingual_al.prosody.learners import import_libraries
from lingual_al.prosody.metrics import AucGain
from lingual_al.workflows.annotation.detector.evaluate import Result, speech_gain
from lingual_al.workflows.annotation.detector.events import found_in
from lingual_al.workflows.annotation.detector.measuring import vectors_for
from lingual_al.workflows.annotation.detector.remembered import Evaluations
from lingual_al.workflows.annotation.detector.saved import PROJECT_FILE, SavedDetector, project_detector, train_detector
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand
from lingual_al.workflows.annotation.detector.training import from_project
from lingual_al.workflows.annotation.detector.training_set import TrainingSet

_MOST_PREPARED = 1000  # stretches, which take a few seconds: the user may never ask for the evaluation


@dataclass(frozen=True)
class DetectorOverview:
    training: TrainingSet
    digest: str  # the same as long as the training set is
    results: dict[DetectorMethod, Result]  # of these very marks
    speech_gain: AucGain | None  # over the default method, once both are evaluated
    saved: SavedDetector | None = None  # the project's detector
    saved_is_current: bool = False  # whether it learnt from these very marks
    saved_error: UserError | None = None  # why its file cannot be read


def overview(project: Project, runner: Runner) -> DetectorOverview:
    """Read the marks, the project's detector, and the evaluations that are remembered."""
    return _overview(project, Evaluations(_training(project, runner)))


def prepare_evaluation(training: TrainingSet, runner: Runner) -> None:
    """Do what an evaluation must begin with, while the user reads the page: the imports and the paper's measuring."""
    list(runner.map(operator.call, [import_libraries] * WORKERS))
    stretches = [example.stretch for example in training.examples] + found_in(training.fully_judged)
    with suppress(UserError):  # a file that has gone since is named by the evaluation itself
        vectors_for(DetectorMethod.PAPER, stretches[:_MOST_PREPARED], runner)


def learn_from(project: Project, rater: str, grade: float) -> None:
    """Store whose marks the detector learns from ("" is the consensus), and the least grade of a nucleus."""
    project.save_settings(replace(project.settings, detector=DetectorSettings(rater, grade)))


def train_project(project: Project, method: DetectorMethod, runner: Runner, *, confirmed: bool = False) -> None:
    """Train the project's detector, in place of the one it had."""
    saved = train_detector(_training(project, runner), method, runner)
    saved.save(project.path / PROJECT_FILE, confirmed=confirmed)


def evaluate_project(project: Project, method: DetectorMethod, runner: Runner) -> Iterator[DetectorOverview]:
    """Evaluate one method, then its learning curve, then the other methods, yielding after each step that is new.

    If the user's speech model is on this computer, the speech method is among the others. It is the slowest, and last.
    """
    evaluations = Evaluations(_training(project, runner))
    for _ in evaluations.work_out_all(method, runner):
        yield _overview(project, evaluations)
    if evaluations.training.speech_model:
        for _ in evaluations.work_out([DetectorMethod.SPEECH], runner):
            yield _overview(project, evaluations)


def _training(project: Project, runner: Runner) -> TrainingSet:
    training = from_project(project, runner)
    training.speech_model = model_at_hand()
    return training


def _overview(project: Project, evaluations: Evaluations) -> DetectorOverview:
    training = evaluations.training
    results = evaluations.results
    of_marks = partial(DetectorOverview, training, evaluations.digest, results, speech_gain(training, results))
    try:
        saved = project_detector(project)
    except UserError as error:
        return of_marks(saved_error=error)
    return of_marks(saved, saved_is_current=saved is not None and saved.learnt_from(training))

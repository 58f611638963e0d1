"""Active review: the detector asks about the stretch it would learn most from, and retrains on each answer."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lingual_al.audio.reading import read
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project import marks
from lingual_al.project.folder import Project
from lingual_al.project.marks import BACKGROUND, NUCLEUS, Change, Span
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.prosody.detector import most_informative, train
from lingual_al.workflows.annotation.detector.measuring import Stretch, vectors_for
from lingual_al.workflows.annotation.detector.saved import PROJECT_FILE, SavedDetector, train_detector
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand
from lingual_al.workflows.annotation.detector.sufficiency import refusal_to_train
from lingual_al.workflows.annotation.detector.training import from_project
from lingual_al.workflows.annotation.detector.training_set import TrainingExample, TrainingSet
from lingual_al.workflows.annotation.history import History, Step

_LEAD_IN_S = 1.2  # a nucleus is heard against what leads up to it
_INTO_PAUSE_S = 0.15
_HEARD_EARLY_S = 0.05  # so that playback reaches `pause_at` even where the file ends with the speech


class Clip(NamedTuple):
    """The sound of a stretch to ask about."""

    samples: np.ndarray
    rate: int
    pause_at: float  # seconds into the clip


class Review:
    """One rater's queue of the stretches that have no label yet. Call `advance` after each step."""

    def __init__(self, project: Project, training: TrainingSet, rater: str, method: DetectorMethod = DEFAULT) -> None:
        if training.choice.rater not in ("", rater):
            raise UserError(
                f"The detector learns from {training.choice.rater}'s marks, but you are working as {rater}. "
                "Learn from your own marks or from the consensus."
            )
        self.rater = rater
        self.training = replace(training, examples=list(training.examples))
        self.waiting = [stretch for stretch in training.unjudged if stretch.voiced]
        self.current: Stretch | None = None
        self._project = project
        self._method = method
        self._answers = History()
        self._examples_learnt = len(training.examples)
        self._rng = np.random.default_rng(len(training.examples))

    @property
    def answered(self) -> int:
        return len(self._answers.done)

    @property
    def unjudged(self) -> int:
        """How many stretches are left, with the one that is being asked about."""
        return len(self.waiting) + 1 if self.current else len(self.waiting)

    def answer(self, nucleus: bool) -> None:
        """Store the answer as a mark that is not blind, since the detector chose the stretch."""
        if self.current is None:
            return
        place = self.current.place
        label = NUCLEUS if nucleus else BACKGROUND
        mark = Span("mark", place.recording, place.start, place.end, label, self.rater, origin="review", blind=False)
        example = TrainingExample(self.current, nucleus, prompted=True)
        self._answers.do("answer", partial(self._store, mark, example))

    def skip(self) -> None:
        """Leave the current stretch unanswered. This review does not ask about it again."""
        self.current = None

    def undo(self) -> None:
        """Withdraw the last answer, and ask about its stretch again."""
        if self._answers.done:
            self._answers.undo()

    def advance(self, runner: Runner) -> Clip | None:
        """Retrain and save the project's detector if the answers changed, and give the stretch to ask about."""
        if self._method == DEFAULT:
            runner = Runner()  # the k-NN takes a few milliseconds, less than a trip to a worker that may be busy
        trainable = refusal_to_train(self.training) is None
        if trainable and self._examples_learnt != len(self.training.examples):
            train_detector(self.training, self._method, runner).save(self._project.path / PROJECT_FILE)
        self._examples_learnt = len(self.training.examples)
        if self.current is None and self.waiting:
            chooser = train(DEFAULT, self.training.labelled(DEFAULT, runner)) if trainable else None
            candidates = vectors_for(DEFAULT, self.waiting, runner)
            self.current = self.waiting.pop(most_informative(chooser, candidates, self._rng))
        return _clip(self.current) if self.current else None

    def _store(self, mark: Span, example: TrainingExample) -> Step:
        marks.apply(self._project, Change(put=[mark]))
        self.training.examples.append(example)
        self.current = None
        return partial(self._withdraw, mark, example)

    def _withdraw(self, mark: Span, example: TrainingExample) -> Step:
        marks.apply(self._project, Change(remove=[mark]))
        self.training.examples.pop()
        if self.current:
            self.waiting.append(self.current)
        self.current = example.stretch
        return partial(self._store, mark, example)


def start_review(
    project: Project, rater: str, method: DetectorMethod, saved: SavedDetector | None, runner: Runner
) -> Review:
    """A review that keeps to the speech model of the project's `saved` detector, if it has one."""
    training = from_project(project, runner)
    training.speech_model = saved.model() if saved else model_at_hand()
    review = Review(project, training, rater, method)
    training.labelled(method, runner)  # slow measurements are made now, and not after the first answer
    return review


def _clip(stretch: Stretch) -> Clip:
    start = max(stretch.place.start - _LEAD_IN_S, 0)
    samples, rate = read(stretch.source, start, stretch.place.end + _INTO_PAUSE_S)
    speech_ends = min(stretch.place.end - start, len(samples) / rate)
    return Clip(samples, rate, speech_ends - _HEARD_EARLY_S)

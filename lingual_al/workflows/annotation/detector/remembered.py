"""Remembering evaluations until the marks change."""

import hashlib
from collections.abc import Iterator, Sequence

import msgspec

from lingual_al import __version__
from lingual_al.formats.files import replacing
from lingual_al.jobs import Runner
from lingual_al.locations import user_folder
from lingual_al.prosody.classifiers import PROSODIC_METHODS, DetectorMethod
from lingual_al.workflows.annotation.detector.evaluate import Result, evaluate_each, with_learning_curve
from lingual_al.workflows.annotation.detector.speech_model import ModelLabel
from lingual_al.workflows.annotation.detector.training_set import TrainingSet


class Evaluations:
    """A training set's results by method. They are kept in the user's cache, under a digest of all they rest on."""

    def __init__(self, training: TrainingSet) -> None:
        self.training = training
        self.digest = _digest(training)
        self._file = user_folder("cache", "evaluations") / f"{self.digest[:32]}.msgpack"
        try:
            self.results = msgspec.msgpack.decode(self._file.read_bytes(), type=dict[DetectorMethod, Result])
        except (OSError, msgspec.DecodeError):
            self.results = {}
        speech = self.results.get(DetectorMethod.SPEECH)
        if speech and speech.speech_model != (training.speech_model and ModelLabel.of(training.speech_model)):
            del self.results[DetectorMethod.SPEECH]

    def work_out(self, methods: Sequence[DetectorMethod], runner: Runner) -> Iterator[Result]:
        """Evaluate those of the methods that are not remembered, and yield each new result."""
        missing = [method for method in methods if method not in self.results]
        for result in evaluate_each(self.training, missing, runner):
            yield self._keep(result)

    def work_out_curve(self, method: DetectorMethod, runner: Runner) -> Iterator[Result]:
        """Give an evaluated method its learning curve. Nothing is yielded if it has one."""
        if self.results[method].learning_curve is None:
            yield self._keep(with_learning_curve(self.results[method], self.training, runner))

    def work_out_all(self, featured: DetectorMethod, runner: Runner) -> Iterator[Result]:
        """One method, then its learning curve, then all the prosodic methods."""
        yield from self.work_out([featured], runner)
        yield from self.work_out_curve(featured, runner)
        yield from self.work_out(PROSODIC_METHODS, runner)

    def _keep(self, result: Result) -> Result:
        self.results = {**self.results, result.method: result}  # a new dict, as the window may be reading the old one
        with replacing(self._file) as scratch:
            scratch.write_bytes(msgspec.msgpack.encode(self.results))
        return result


def _digest(training: TrainingSet) -> str:
    examples = [
        (example.stretch.place, example.stretch.features, example.nucleus, example.prompted, example.by_ear)
        for example in training.examples
    ]
    judged = [
        ([stretch.features for stretch in recording.found], recording.matches, recording.labels)
        for recording in training.fully_judged
    ]
    return hashlib.sha256(msgspec.msgpack.encode([__version__, training.unit, examples, judged])).hexdigest()

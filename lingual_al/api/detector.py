"""Evaluating, training and using a nucleus detector."""

from collections.abc import Iterable
from pathlib import Path

from lingual_al.api.common import AnyPath, FileResults, as_paths, current_runner, reads_text
from lingual_al.api.speech_models import AnyModel, as_model
from lingual_al.audio.channels import typed_channel, typed_track
from lingual_al.errors import UserError
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.speech.models import DEFAULT_MODEL, SpeechModel
from lingual_al.workflows.annotation.detector import detect as detection
from lingual_al.workflows.annotation.detector.evaluate import EvaluatedSource, evaluate_source
from lingual_al.workflows.annotation.detector.saved import TrainedSource, read_detector, train_source
from lingual_al.workflows.annotation.detector.speech_model import model_at_hand


@reads_text
def evaluate(
    source: AnyPath,
    *,
    method: str = DEFAULT,
    rater: str | None = None,
    grade: float | None = None,
    compare: bool = False,
    model: AnyModel = None,
    channel: int | str | None = None,
    encoding: str | None = None,
) -> EvaluatedSource:
    """Cross-validate a detector on a project's marks or a segment table. With `compare`, every other method too.

    `model` is the speech model of the method "speech". A comparison leaves that method out if no model is given and
    the default one is not on this computer.
    """
    _check_method(method)
    if compare and method != DetectorMethod.SPEECH:
        speech_model = _given(model) or model_at_hand(DEFAULT_MODEL)
    else:
        speech_model = _model_of(method, model)
    return evaluate_source(
        Path(source),
        current_runner(),
        method=method,
        rater=rater,
        grade=grade,
        compare=compare,
        model=speech_model,
        channel=typed_channel(channel),
    )


@reads_text
def train(
    source: AnyPath,
    out: AnyPath,
    *,
    method: str = DEFAULT,
    rater: str | None = None,
    grade: float | None = None,
    model: AnyModel = None,
    channel: int | str | None = None,
    encoding: str | None = None,
) -> TrainedSource:
    """Train a detector on a project's marks or a segment table, and save it in the file `out`.

    `model` is the speech model of the method "speech".
    """
    _check_method(method)
    return train_source(
        Path(source),
        Path(out),
        current_runner(),
        method=method,
        rater=rater,
        grade=grade,
        model=_model_of(method, model),
        channel=typed_channel(channel),
    )


@reads_text
def detect(
    model: AnyPath,
    audio: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    speech_model: AnyModel = None,
    track: int = 1,
    channel: int | str | None = None,
    encoding: str | None = None,
) -> FileResults[detection.Detected]:
    """Find nuclei with a saved detector or a project's, and write a TextGrid for each sound into the folder `out`.

    A detector that has a speech model looks for it on this computer, unless it is given as `speech_model`.
    """
    detector = read_detector(Path(model))
    sound = typed_track(track), typed_channel(channel)
    found = detection.detect_files(detector, as_paths(audio), Path(out), current_runner(), *sound, _given(speech_model))
    return FileResults.of(found)


@reads_text
def detect_segments(
    model: AnyPath,
    segments: AnyPath,
    *,
    speech_model: AnyModel = None,
    track: int = 1,
    channel: int | str | None = None,
    encoding: str | None = None,
) -> detection.ScoredSegments:
    """Score each row of a segment table with a saved detector or a project's. `speech_model` is as for `detect`."""
    detector = read_detector(Path(model))
    sound = typed_track(track), typed_channel(channel)
    return detection.detect_segments(detector, Path(segments), current_runner(), *sound, _given(speech_model))


def _check_method(method: str) -> None:
    if method not in list(DetectorMethod):
        raise UserError(f"There is no method named {method}. Choose {', '.join(DetectorMethod)}.")


def _model_of(method: str, model: AnyModel) -> SpeechModel | None:
    """The speech model, if the method uses one. Whoever names one for another method has forgotten the method."""
    if method == DetectorMethod.SPEECH:
        return as_model(model)
    if model:
        raise UserError(f"The method {method} uses no speech model. Choose the method speech, or leave the model out.")
    return None


def _given(model: AnyModel) -> SpeechModel | None:
    return as_model(model) if model else None

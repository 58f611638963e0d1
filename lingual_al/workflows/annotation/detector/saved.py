"""A trained detector as plain data: its settings, and the labelled stretches that it compares new ones with."""

from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from lingual_al import __version__
from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.formats.outputs import OutputFolder
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.layout import SETTINGS_FILE
from lingual_al.project.marks import BACKGROUND, NUCLEUS
from lingual_al.project.settings.annotation import LEAST_PAUSE_S, MOST_PAUSE_S
from lingual_al.project.settings.detector import DetectorSettings
from lingual_al.project.settings.file import read_settings
from lingual_al.prosody.classifiers import DEFAULT, METHODS, DetectorMethod
from lingual_al.prosody.detector import Detector, train
from lingual_al.prosody.pauses import MIN_PAUSE
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.detector.measuring import StretchPlace, vector_size
from lingual_al.workflows.annotation.detector.speech_model import ModelLabel, model_for
from lingual_al.workflows.annotation.detector.sufficiency import refusal_to_train
from lingual_al.workflows.annotation.detector.training import load
from lingual_al.workflows.annotation.detector.training_set import TrainingSet

PROJECT_FILE = "detector.json"
FORMAT = 2  # which added the speech method, and rises before short silences
_READABLE_FORMATS = (1, 2)  # one must go if the features change, since its vectors then mean something else
_ENCODING_TYPE = np.dtype("<f4")
_MAX_BYTES = 200_000_000
_Decoded = TypeVar("_Decoded")


class KnownStretch(Struct, frozen=True, omit_defaults=True):
    """A stretch that the detector learnt from."""

    place: StretchPlace
    label: str
    vector: list[float]
    encoding: bytes = b""  # the speech model's features as little-endian 32-bit floats, which JSON holds in base64

    @property
    def whole_vector(self) -> np.ndarray:
        return np.concatenate([self.vector, np.frombuffer(self.encoding, _ENCODING_TYPE)])


class _FormatHeader(Struct):
    detector_format: int


class SavedDetector(Struct, frozen=True, omit_defaults=True):
    """The content of a detector's file. The fields' names and order are the file's format."""

    detector_format: int
    app_version: str
    method: DetectorMethod
    trained_on: str  # the training set's description
    marks: DetectorSettings
    setting: float  # k as a share of the stretches, C, or the trees' depth
    midpoint: float
    slope: float
    stretches: list[KnownStretch]
    # For finding stretches. A file without it has the default.
    shortest_pause_s: Annotated[float, Meta(ge=LEAST_PAUSE_S, le=MOST_PAUSE_S)] = MIN_PAUSE
    speech_model: ModelLabel | None = None

    @property
    def offers_rises(self) -> bool:
        """Whether it also scores rises before short silences. A detector of format 1 finds what it always found."""
        return self.detector_format > 1

    def model(self, given: SpeechModel | None = None) -> SpeechModel | None:
        """The speech model that it needs, if any. One that is `given` must be that very model."""
        return model_for(self.speech_model, given) if self.speech_model else None

    def detector(self) -> Detector:
        """The detector as arrays, ready to score."""
        vectors = np.array([known.whole_vector for known in self.stretches])
        nucleus = np.array([known.label == NUCLEUS for known in self.stretches])
        return Detector(self.method, vectors, nucleus, self.setting, self.midpoint, self.slope)

    def learnt_from(self, training: TrainingSet) -> bool:
        """Whether training on this set would use the same stretches, with the same labels."""
        usable = training.examples
        if self.method != DetectorMethod.PAPER:  # which alone has a vector for a stretch without voiced sound
            usable = [example for example in usable if example.stretch.voiced]
        labels = {(example.stretch.place, example.nucleus) for example in usable}
        return labels == {(known.place, known.label == NUCLEUS) for known in self.stretches}

    def save(self, path: Path, *, confirmed: bool = False) -> None:
        """Write the detector's file. With `confirmed`, it replaces whatever file has the name."""
        with OutputFolder(path.parent, "detector") as folder:
            folder.draft(path.name).write_bytes(_encoded(self))
            # A detector often travels alone, or in a booth's copy, without the list of what was written beside it.
            recognised = not folder.has_written(path.name) and _is_as_saved(path)
            folder.publish([path.name], confirmed=confirmed or recognised)


class TrainedSource(NamedTuple):
    """What `train_source` learnt from, and what it saved."""

    training: TrainingSet
    saved: SavedDetector


def train_source(
    source: Path,
    out: Path,
    runner: Runner,
    *,
    method: str = DEFAULT,
    rater: str | None = None,
    grade: float | None = None,
    channel: ChannelChoice = None,
    model: SpeechModel | None = None,
) -> TrainedSource:
    """Train on a project or a segment table, which `load` reads, and save the detector as the file `out`."""
    training = load(source, runner, rater=rater, grade=grade, channel=channel, model=model)
    saved = train_detector(training, method, runner)
    saved.save(out)
    return TrainedSource(training, saved)


def train_detector(training: TrainingSet, method: str, runner: Runner) -> SavedDetector:
    """Train with a DetectorMethod, or its value. Nothing is written until the result is saved."""
    method = DetectorMethod(method)
    if refusal := refusal_to_train(training):
        raise refusal
    data = training.labelled(method, runner)
    detector = runner.call(train, method, data)
    stretches = []
    for example, vector in zip(training.examples, data.vectors, strict=True):
        if not np.isnan(vector).any():
            label = NUCLEUS if example.nucleus else BACKGROUND
            prosody, encoding = np.split(vector, [vector_size(method)])
            place = example.stretch.place
            stretches.append(KnownStretch(place, label, prosody.tolist(), encoding.astype(_ENCODING_TYPE).tobytes()))
    model = training.model_of(method)
    return SavedDetector(
        detector_format=FORMAT,
        app_version=__version__,
        method=method,
        trained_on=training.description,
        marks=training.choice,
        setting=detector.setting,
        midpoint=detector.midpoint,
        slope=detector.slope,
        stretches=stretches,
        shortest_pause_s=training.shortest_pause,
        speech_model=ModelLabel.of(model) if model else None,
    )


def _encoded(saved: SavedDetector) -> bytes:
    return msgspec.json.format(msgspec.json.encode(saved), indent=1)


def _is_as_saved(path: Path) -> bool:
    """Whether the file is a whole detector, byte for byte in the form that `save` gives it."""
    try:
        return path.is_file() and _encoded(read_detector(path)) == path.read_bytes()
    except UserError:
        return False


def project_detector(project: Project) -> SavedDetector | None:
    """The project's detector, or None if it has none yet."""
    path = project.path / PROJECT_FILE
    return read_detector(path) if path.exists() else None


def read_detector(path: Path) -> SavedDetector:
    """Read and check a detector. `path` is its file, or a project that has one, whose shortest pause then counts."""
    if not path.is_dir():
        return _read_file(path)
    saved = _read_file(path / PROJECT_FILE)
    if (path / SETTINGS_FILE).is_file():
        return replace(saved, shortest_pause_s=read_settings(path / SETTINGS_FILE).annotation.shortest_pause_s)
    return saved


def _read_file(path: Path) -> SavedDetector:
    if _decoded(path, _FormatHeader).detector_format not in _READABLE_FORMATS:
        raise UserError(f"{path}: this detector is from another version of Lingual AL. Train it again.")
    saved = _decoded(path, SavedDetector)
    valid_setting = saved.setting in METHODS[saved.method].settings
    both_classes = {known.label for known in saved.stretches} == {NUCLEUS, BACKGROUND}
    whole_vectors = {len(known.vector) for known in saved.stretches} == {vector_size(saved.method)}
    if not (valid_setting and both_classes and whole_vectors and _has_whole_encodings(saved)):
        raise _damaged(path)
    return saved


def _has_whole_encodings(saved: SavedDetector) -> bool:
    """The speech method names its model and has as many of its features for every stretch. The others have neither."""
    size, *other_sizes = {len(known.encoding) for known in saved.stretches}
    if other_sizes:
        return False
    if saved.method != DetectorMethod.SPEECH:
        return size == 0 and saved.speech_model is None
    if saved.speech_model is None or size == 0 or size % _ENCODING_TYPE.itemsize:
        return False
    return all(np.isfinite(known.whole_vector).all() for known in saved.stretches)


def _decoded(path: Path, kind: type[_Decoded]) -> _Decoded:
    if path.is_dir() or path.stat().st_size > _MAX_BYTES:
        raise _damaged(path)
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> UserError:
    return UserError(f"{path}: this is not a saved detector, or it is damaged. Train one again.")

"""Finding and loading a speech model. Nothing here touches the network."""

import ctypes
import hashlib
import os
import struct
import sys
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from lingual_al.errors import UserError
from lingual_al.speech.catalogue import KNOWN_MODELS, KnownModel, known_model
from lingual_al.words import listed

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

DEFAULT_MODEL = "whisper-base"
RATE = 16_000  # of the sound that a model hears
_NEEDED_FILES = ["model.bin", "config.json", "tokenizer.json"]  # without the last, faster-whisper would go online
_BLOCK_BYTES = 2**20


@dataclass(frozen=True)
class SpeechModel:
    """A Whisper model on this computer, in CTranslate2's format."""

    name: str  # what users see
    folder: Path
    identity: str  # a digest of the weights, which is the same wherever the folder lies


class ModelNotDownloaded(UserError):
    """A model that the app knows is not on this computer yet, so the user must agree to its download."""

    def __init__(self, name: str, size: str) -> None:
        super().__init__(name, size)  # so that it survives the way back from a worker
        self.name = name
        self.size = size

    def __str__(self) -> str:
        return (
            f"The speech model {self.name} ({self.size}) is not on this computer. "
            f'Download it with lingual_al.download_model("{self.name}"), or give the folder of a model.'
        )


def find_model(choice: str | os.PathLike[str] | None = None) -> SpeechModel:
    """The model with this name or in this folder, or else the default one."""
    if choice is None or choice == "":
        choice = DEFAULT_MODEL
    known = known_model(choice) if isinstance(choice, str) else None
    if known:
        return _downloaded(known)
    folder = Path(choice).expanduser()
    if not folder.is_dir():
        names = listed([model.name for model in KNOWN_MODELS])
        raise UserError(f"{choice}: there is no such folder or speech model. The models are {names}.")
    return model_in(folder)


def model_in(folder: Path) -> SpeechModel:
    missing = [name for name in _NEEDED_FILES if not (folder / name).is_file()]
    if missing:
        raise UserError(
            f"{folder}: this is not a speech model in CTranslate2's format, as it lacks {listed(missing)}. "
            "Copy the model's whole folder from a computer that has downloaded it."
        )
    folder = folder.resolve()
    weights = folder / "model.bin"
    stat = weights.stat()
    return SpeechModel(folder.name, folder, _identity(weights, stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=1)  # a large model takes a gigabyte
def load_model(model: SpeechModel) -> "WhisperModel":
    """The model in memory, with 8-bit weights. Its threads use up to four cores."""
    model_in(model.folder)  # faster-whisper would take a folder that has gone for the name of a download
    from faster_whisper import WhisperModel

    try:
        return WhisperModel(str(model.folder), device="cpu", compute_type="int8", local_files_only=True)
    except Exception as error:  # the tokenizer raises a bare Exception
        raise not_loaded(model, error) from error


def not_loaded(model: SpeechModel, error: Exception) -> UserError:
    cause = " ".join(str(error).split())
    return UserError(f"{model.folder}: the speech model could not be loaded ({cause}).")


def release_freed_memory() -> None:
    """Call this before a step of the model that takes much memory.

    The GNU C library keeps freed blocks of up to 32 MB for reuse. Encoding and decoding want blocks of other sizes,
    so what one has freed would stay beside what the other takes, and pile up over the first minutes of speech.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _downloaded(known: KnownModel) -> SpeechModel:
    if not known.folder.is_dir():
        raise ModelNotDownloaded(known.name, known.size)
    try:
        return model_in(known.folder)
    except UserError:
        raise UserError(f"{known.folder}: this model is damaged. Delete the folder, and download it again.") from None


@cache
def _identity(weights: Path, size: int, modified: int) -> str:
    """The size and the time are only there so that a changed file is read again."""
    try:
        with weights.open("rb") as file:
            return _digest_of_tensors(file)
    except (struct.error, EOFError):
        raise UserError(
            f"{weights}: this file is cut short, or is not a Whisper model in CTranslate2's format. Copy it again."
        ) from None


def _digest_of_tensors(file: BinaryIO) -> str:
    """A digest of the names and values of the tensors in a model.bin.

    Its single numbers are left out. They are switches, of which each version of CTranslate2 writes a few more, and
    the same download must have the same identity on a computer that converts it a year later.
    """

    def number(code: str) -> int:
        return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])

    def name() -> bytes:
        return file.read(number("<H"))

    number("<I")  # the file format's version
    if name() != b"WhisperSpec\0":
        raise EOFError
    number("<I")  # the revision of the layout
    digest = hashlib.sha256()
    for _ in range(number("<I")):
        tensor = name()
        shape = [number("<I") for _ in range(number("<B"))]
        number("<B")  # the type of its values
        left = number("<I")
        if not shape:
            file.read(left)
            continue
        digest.update(tensor)
        while left:
            block = file.read(min(left, _BLOCK_BYTES))
            if not block:
                raise EOFError
            digest.update(block)
            left -= len(block)
    number("<I")  # how many aliases follow, which a file that is cut short lacks
    return digest.hexdigest()[:32]

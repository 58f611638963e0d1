"""Finding stimuli that are missing, unusable or clipped, and measuring their level."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

import numpy as np

from lingual_al.audio.reading import Source, check, read_channels
from lingual_al.audio.resynthesis.voice import speech_level
from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project.stimuli import MAX_STIMULI, Stimulus

MAX_SECONDS = 300
_FULL_SCALE = np.float32(1)
_NEAR_FULL_SCALE = np.float32(0.99)


class FaultKind(StrEnum):
    MISSING = "missing"
    UNUSABLE = "unusable"
    CLIPPED = "clipped"


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    message: str  # as an error's: it names the file and the cause

    @property
    def playable(self) -> bool:
        return self.kind == FaultKind.CLIPPED


@dataclass(frozen=True)
class _Examined:
    fault: Fault | None
    level: float | None


def find_faults(folder: Path, stimuli: Iterable[Stimulus], runner: Runner) -> dict[str, Fault]:
    """What is wrong with the files of the stimuli that are in use. Files are relative to `folder`, or absolute."""
    files = dict.fromkeys(stimulus.file for stimulus in stimuli if stimulus.role != "unused")
    faults = {}
    for file in runner.track(files, "Checking the sounds"):
        path = folder / file
        if not path.is_file():
            faults[file] = Fault(FaultKind.MISSING, f"{file}: the file is missing.")
        elif fault := _examine(path).fault:
            faults[file] = fault
    return faults


def sound_levels(folder: Path, files: Iterable[str], runner: Runner) -> dict[str, float]:
    """The level in dB of each of the files that can be played."""
    levels = {}
    for file in runner.track(list(files), "Checking the sounds"):
        if (folder / file).is_file() and (level := _examine(folder / file).level) is not None:
            levels[file] = level
    return levels


def _examine(path: Path) -> _Examined:
    status = path.stat()
    return _examine_version(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=MAX_STIMULI)
def _examine_version(path: Path, _size: int, _modified: int) -> _Examined:
    """The size and the time are part of the cache's key, so that a file that has changed is read again."""
    try:
        if check(Source(path)).duration > MAX_SECONDS:
            raise UserError(f"{path.name}: longer than the limit of {MAX_SECONDS // 60} minutes for a stimulus.")
        samples, rate = read_channels(Source(path))
    except UserError as error:
        return _Examined(Fault(FaultKind.UNUSABLE, str(error)), None)
    # Channels are added by their power, as they would cancel if one were turned over.
    magnitudes = np.sqrt(np.mean(samples**2, axis=1)) if samples.shape[1] > 1 else samples[:, 0]
    return _Examined(_clipping(path, samples, rate), speech_level(magnitudes, rate))


def _clipping(path: Path, samples: np.ndarray, rate: int) -> Fault | None:
    # A peak that only touches full scale is not clipped; a flat top there is, and so is anything beyond it.
    middle = samples[1:-1]
    flat = (middle == samples[:-2]) & (middle == samples[2:])
    ceiling = np.where(flat, _NEAR_FULL_SCALE, _FULL_SCALE)
    clipped = np.flatnonzero((np.abs(middle) > ceiling).any(axis=1))
    if len(clipped):
        return Fault(FaultKind.CLIPPED, f"{path.name}: the sound is clipped, first at {clipped[0] / rate:.2f} s.")
    return None

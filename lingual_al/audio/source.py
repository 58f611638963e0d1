"""Which sound is meant."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """One sound of a file. Tracks and channels count from 0; no channel means the mean of them all."""

    path: Path
    track: int = 0
    channel: int | None = None

"""The sample projects on offer, and where a user's projects go by default."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from platformdirs import user_documents_path


@dataclass(frozen=True)
class Sample:
    title: str
    summary: str


SAMPLES = {
    "rhetorical_questions": Sample(
        "Rhetorical questions (synthetic)",
        "Cue weighting. 32 German wh-questions in a synthetic voice, each with an early or late peak, modal or "
        "breathy voice, and short or long duration. Listen yourself, or watch a virtual agent.",
    ),
    "anticipation_nuclei": Sample(
        "Anticipation nuclei (synthetic)",
        "Marking and detecting. French sentences in synthetic voices, with 60 nuclei and 60 background segments "
        "to train a detector on, and one longer speech for you to tag.",
    ),
}


def default_parent() -> Path:
    return user_documents_path() / "Lingual AL"


def unused_path(parent: Path, name: str) -> Path:
    paths = (parent / (name if number == 1 else f"{name} {number}") for number in count(1))
    return next(path for path in paths if not path.exists())

"""The contour and the words that lead up to the end of a stretch."""

from typing import NamedTuple

from lingual_al.jobs import Runner
from lingual_al.project import recordings
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.tiers.text import TextTier
from lingual_al.prosody.contours import Contours
from lingual_al.workflows.annotation.raters.disputes import LEAD_IN_S, LEAD_OUT_S
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.transcript import is_machine_made, word_tier, words_between


class StretchContour(NamedTuple):
    """What is played of a stretch. The words are empty without a transcript."""

    stretch: Span
    start: float
    end: float
    contours: Contours
    words: str
    machine_made: bool = False  # at least one of the words


class ContourReader:
    """Keeps the last recording that it read, since the next stretch is most likely in that one too."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._last: tuple[str, Contours, TextTier | None] | None = None

    def read(self, stretch: Span, runner: Runner) -> StretchContour:
        if self._last is None or self._last[0] != stretch.recording:
            recording = recordings.get(self._project, stretch.recording)
            whole = library.contours(self._project, recording, runner)
            self._last = (recording.id, whole, word_tier(self._project, recording))
        _, whole, words = self._last
        start = max(stretch.end - LEAD_IN_S, 0.0)
        end = stretch.end + LEAD_OUT_S
        said = words_between(words, start, stretch.end)
        machine_made = is_machine_made(words, start, stretch.end)
        return StretchContour(stretch, start, end, whole.between(start, end), said, machine_made)

"""The list of recordings, with one rater's progress in each."""

from typing import NamedTuple

from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.recordings import Recording
from lingual_al.workflows.annotation.judgements import judge_each, raters


class Listed(NamedTuple):
    recording: Recording
    judged: int
    stretches: int
    missing: bool = False

    @property
    def status(self) -> str:
        if self.missing:
            return "file missing"
        return f"{self.judged} of {self.stretches} judged" if self.stretches else "not begun"


class Listing(NamedTuple):
    recordings: list[Listed]
    raters: list[str]
    speakers: list[str]


def listing(project: Project, rater: str) -> Listing:
    spans, listed = marks.read(project), []
    sheets = judge_each(spans)
    for recording in recordings.read(project):
        judgements = sheets[recording.id].judgements if recording.id in sheets else []
        judged = sum(rater in judgement.votes for judgement in judgements)
        listed.append(Listed(recording, judged, len(judgements), not (project.path / recording.file).is_file()))
    speakers = {each.recording.speaker for each in listed} | {span.label for span in spans if span.kind == "speaker"}
    return Listing(listed, raters(spans), sorted(speakers, key=str.casefold))

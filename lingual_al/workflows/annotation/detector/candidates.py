"""The stretches that detection scores."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from lingual_al.project.marks import Span
from lingual_al.prosody.contours import Contours
from lingual_al.prosody.pauses import TimeRange, prepausal_stretches
from lingual_al.prosody.rises import rises_before_short_silences
from lingual_al.workflows.annotation.raters.judgements import Stretches


class FollowedBy(StrEnum):
    """What made a stretch a candidate."""

    PAUSE = "pause"  # or whatever else follows a stretch on a project's list
    SHORT_SILENCE = "short_silence"


Candidates = dict[TimeRange, FollowedBy]  # in the order in which they end


def found_by_detection(
    contours: Contours, spans: Sequence[Span], shortest_pause: float, *, rises: bool = True
) -> Candidates:
    """What detection finds in the sound, whatever the raters' list says, outside the left-out spans."""
    before_pauses = _not_left_out(prepausal_stretches(contours, shortest_pause), spans)
    return _joined(before_pauses, _rises(contours, spans, shortest_pause) if rises else [])


def listed_and_rises(
    listed: Sequence[Span], contours: Contours, spans: Sequence[Span], shortest_pause: float, *, rises: bool
) -> Candidates:
    """A project's listed stretches, and the rises on which a mark would belong to none of them."""
    stretches = Stretches(listed)
    found = _rises(contours, spans, shortest_pause) if rises else []
    unlisted = [rise for rise in found if stretches.match(*rise) is None]
    return _joined([TimeRange(stretch.start, stretch.end) for stretch in listed], unlisted)


def _rises(contours: Contours, spans: Sequence[Span], shortest_pause: float) -> list[TimeRange]:
    return _not_left_out(rises_before_short_silences(contours, shortest_pause), spans)


def _not_left_out(stretches: Iterable[TimeRange], spans: Sequence[Span]) -> list[TimeRange]:
    """The stretches that do not end in a left-out span."""
    gaps = [span for span in spans if span.kind == "left_out"]
    return [stretch for stretch in stretches if not any(gap.start < stretch.end <= gap.end for gap in gaps)]


def _joined(before_pauses: Sequence[TimeRange], rises: Sequence[TimeRange]) -> Candidates:
    kinds = dict.fromkeys(rises, FollowedBy.SHORT_SILENCE) | dict.fromkeys(before_pauses, FollowedBy.PAUSE)
    return {stretch: kinds[stretch] for stretch in sorted(kinds, key=lambda stretch: stretch.end)}

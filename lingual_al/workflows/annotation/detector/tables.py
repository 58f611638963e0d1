"""The rows of a segment table as measured stretches, each with its raters' votes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lingual_al.errors import UserError
from lingual_al.jobs import Runner
from lingual_al.project.marks import Span
from lingual_al.prosody.features import ENOUGH_FRAMES
from lingual_al.workflows.annotation.detector.candidates import FollowedBy, found_by_detection
from lingual_al.workflows.annotation.detector.measuring import Stretch, describe_all, project_places
from lingual_al.workflows.annotation.detector.table_sounds import TableSound, table_sounds, unlisted_sound
from lingual_al.workflows.annotation.raters.judgements import SETTLED, Judgement, judge
from lingual_al.workflows.annotation.recordings.conditions import RecordingConditions, TableConditions, read_conditions
from lingual_al.workflows.annotation.recordings.segments import Segment

_SAME_END_S = 0.2  # rows that end so close together end at the same pause


class RowsAtPause(NamedTuple):
    """The rows that end at one pause, and the stretch of the first of them."""

    stretch: Stretch
    rows: list[Segment]


class ExportedRecording(NamedTuple):
    """All the stretches of a recording that a project exported, whether or not they have a row."""

    conditions: RecordingConditions
    listed: list[Stretch]
    found: dict[Stretch, FollowedBy]  # by detection


class MeasuredTable(NamedTuple):
    """A stretch for each row, and what was wrong with the files whose rows have None."""

    stretches: list[Stretch | None]
    problems: list[str]
    exported: list[ExportedRecording]


def measure_segments(segments: Sequence[Segment], runner: Runner) -> tuple[list[Stretch | None], list[str]]:
    """A stretch for each row, and what was wrong with the files whose rows have None."""
    measured = measure_table(segments, read_conditions(segments), runner)
    return measured.stretches, measured.problems


def measure_table(segments: Sequence[Segment], conditions: TableConditions, runner: Runner) -> MeasuredTable:
    """Measure and describe the rows, as their project would if they are from one."""
    measured: dict[int, Stretch] = {}
    problems = []
    exported = []
    for sound in table_sounds(segments, conditions, runner):
        if isinstance(sound, UserError):
            problems.append(str(sound))
            continue
        measured.update(zip(sound.places, sound.stretches(list(sound.places.values())), strict=True))
        if sound.exported:
            exported.append(_whole(sound, sound.exported, conditions.shortest_pause_s))
    if not measured:
        message = problems[0]
        if len(problems) > 1:
            message += f" None of the table's {len(problems)} files can be used."
        raise UserError(message)
    # A voice in a short recording borrows from the speaker's other recordings, whether or not they were judged.
    if exported and any(stretch.voice.frames < ENOUGH_FRAMES for stretch in measured.values()):
        with_rows = {stretch.place.recording for stretch in measured.values()}
        for listed in conditions.recordings:
            if listed.spans and listed.recording.id not in with_rows:
                with suppress(UserError):  # no row needs this file, so it may have been left behind
                    unlisted = unlisted_sound(segments[0].row.folder, listed, conditions, runner)
                    exported.append(_whole(unlisted, listed, conditions.shortest_pause_s))
    without_rows = [stretch for recording in exported for stretch in [*recording.listed, *recording.found]]
    describe_all([*measured.values(), *without_rows], runner)
    return MeasuredTable([measured.get(index) for index in range(len(segments))], problems, exported)


def _whole(sound: TableSound, conditions: RecordingConditions, shortest_pause: float) -> ExportedRecording:
    listed = [(judgement.stretch.start, judgement.stretch.end) for judgement in judge(sound.spans).judgements]
    candidates = found_by_detection(sound.contours, sound.spans, shortest_pause) if listed else {}
    stretches = sound.stretches(project_places(conditions.recording, sound.spans, [*listed, *candidates]))
    found = dict(zip(stretches[len(listed) :], candidates.values(), strict=True))
    return ExportedRecording(conditions, stretches[: len(listed)], found)


def rows_by_pause(segments: Sequence[Segment], stretches: Sequence[Stretch | None]) -> list[RowsAtPause]:
    """Group the measured rows by the pause that they end at. Files with the same content count as one."""
    measured = [(segment, stretch) for segment, stretch in zip(segments, stretches, strict=True) if stretch]
    measured.sort(key=lambda pair: (pair[0].file, pair[0].end, pair[0].start))
    groups = []
    by_slot: dict[tuple[str, int], RowsAtPause] = {}
    for segment, stretch in measured:
        recording = stretch.place.recording
        # Time is cut into slots of _SAME_END_S, so only this slot and its two neighbours can hold the same pause.
        slot = round(segment.end / _SAME_END_S)
        for near_slot in (slot, slot - 1, slot + 1):
            group = by_slot.get((recording, near_slot))
            if group and abs(group.stretch.place.end - segment.end) <= _SAME_END_S:
                group.rows.append(segment)
                break
        else:
            group = RowsAtPause(stretch, [segment])
            groups.append(group)
            by_slot[recording, slot] = group
    return groups


def judgement_of(rows: Sequence[Segment]) -> Judgement:
    """The rows for one stretch, as a vote for each rater. A rater who gives it both labels is an error."""
    first_rows: dict[str, Segment] = {}
    for segment in rows:
        earlier = first_rows.setdefault(segment.rater, segment)
        if earlier.label != segment.label:
            raise segment.row.error(
                f"this is {segment.label}, but row {earlier.row.line} has the same stretch as {earlier.label}. "
                "Remove one, or say whose each is in a rater column."
            )
    votes = {rater: _vote(segment) for rater, segment in first_rows.items()}
    stretch = votes[rows[0].rater]
    settlement = votes.pop(SETTLED, None)
    return Judgement(stretch, votes, settlement)


def _vote(segment: Segment) -> Span:
    mark = Span("mark", "", segment.start, segment.end, segment.label, segment.rater, id="")
    # An exported marks.csv is a segment table too, and says how each mark was made.
    return mark.edited(origin=segment.row.get("origin", ""))

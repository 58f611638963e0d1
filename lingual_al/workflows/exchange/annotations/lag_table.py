"""The table of linked words and their lags."""

from typing import NamedTuple

from lingual_al.formats.sheets import OutputTable
from lingual_al.project import marks, recordings
from lingual_al.project.folder import Project
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers.text import read_tiers
from lingual_al.workflows.annotation.lags import lags_of

_TIME_DECIMALS = 6


class _LagRow(NamedTuple):
    """A row of lags.csv. Channels are counted from 1, as on the command line."""

    recording: str
    word: str
    word_start: float
    word_end: float
    rendering: str
    rendering_start: float
    rendering_end: float
    lag_s: float
    end_lag_s: float
    word_tier: str
    word_channel: int | None
    rendering_tier: str
    rendering_channel: int | None
    word_machine_made: bool
    rendering_machine_made: bool


def lag_tables(project: Project) -> list[OutputTable]:
    """The one table, or none if no word is linked."""
    rows = [row for recording in recordings.read(project) for row in _lag_rows(project, recording)]
    return [OutputTable("lags", _LagRow._fields, rows)] if rows else []


def _lag_rows(project: Project, recording: Recording) -> list[_LagRow]:
    links = marks.read(project, recording.id, "link")
    if not links:
        return []
    tiers = {tier.id: tier for tier in read_tiers(project, recording.id)}
    entries = {entry.id: entry for tier in tiers.values() for entry in tier.entries}
    rows = []
    for lag in lags_of(links, entries):
        floor, booth = tiers[lag.word.belongs_to], tiers[lag.rendering.belongs_to]
        row = _LagRow(
            recording=recording.name,
            word=lag.word.label,
            word_start=round(lag.word.start, _TIME_DECIMALS),
            word_end=round(lag.word.end, _TIME_DECIMALS),
            rendering=lag.rendering.label,
            rendering_start=round(lag.rendering.start, _TIME_DECIMALS),
            rendering_end=round(lag.rendering.end, _TIME_DECIMALS),
            lag_s=round(lag.seconds, _TIME_DECIMALS),
            end_lag_s=round(lag.rendering.end - lag.word.end, _TIME_DECIMALS),
            word_tier=floor.name,
            word_channel=None if floor.channel is None else floor.channel + 1,
            rendering_tier=booth.name,
            rendering_channel=None if booth.channel is None else booth.channel + 1,
            word_machine_made=lag.word.origin == "machine",
            rendering_machine_made=lag.rendering.origin == "machine",
        )
        rows.append(row)
    return rows

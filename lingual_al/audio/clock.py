"""When each frame of a stream is heard, and where the stream had gaps."""

import math
from collections import deque
from statistics import median

_READINGS = 31  # how many of the latest the clock goes by
_READINGS_OF_A_GAP = 3  # in a row, since a single one may just be late
_SHORTEST_GAP_SECONDS = 0.008  # under WASAPI's period of 10 ms, and over PulseAudio's corrections of its clock
_SAME_GAP_SECONDS = 0.15  # one gap may be reported with several readings


class StreamClock:
    """Steadies the driver's readings, which some drivers give only to the nearest 10 ms."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._origins: list[float] = []  # when frame 0 was heard, by each reading
        self._readings: deque[float] = deque([-math.inf], maxlen=_READINGS_OF_A_GAP + 1)  # the times that they gave
        self._gaps: list[tuple[float, float]] = []  # the times between which each lay

    def note(self, frame: int | None, heard_at: float, underflow: bool) -> None:
        """Take a reading: the driver says that `frame` is heard at `heard_at`, and whether it ran dry since the last.

        The frame is None where it is not known.
        """
        self._readings.append(heard_at)
        origins = self._origins
        if frame is not None:
            origins = [*origins, heard_at - frame / self._rate][-_READINGS:]
        # After a gap, earlier readings no longer hold.
        if underflow:
            self._note_gap(self._readings[-2], heard_at)
            origins = []
        elif _has_fallen_behind(origins):
            self._note_gap(self._readings[0], self._readings[1])
            origins = origins[-_READINGS_OF_A_GAP:]
        self._origins = origins

    def time_of(self, frame: int) -> float | None:
        """When this frame is heard, or None while there is no reading to go by."""
        origins = self._origins
        return median(origins) + frame / self._rate if origins else None

    def gaps_between(self, start: float, end: float | None) -> int:
        """How many gaps may have fallen in this time. With no end, it lasts until now."""
        return sum(latest > start and (end is None or earliest < end) for earliest, latest in self._gaps)

    def _note_gap(self, earliest: float, latest: float) -> None:
        if self._gaps and earliest - self._gaps[-1][1] < _SAME_GAP_SECONDS:
            self._gaps[-1] = (self._gaps[-1][0], latest)
        else:
            self._gaps.append((earliest, latest))


def _has_fallen_behind(origins: list[float]) -> bool:
    """Not every driver reports a gap, but all frames after one are heard later than the readings before it foretold."""
    earlier = origins[:-_READINGS_OF_A_GAP]
    if len(earlier) < _READINGS // 2:
        return False
    return min(origins[-_READINGS_OF_A_GAP:]) > max(earlier) + _SHORTEST_GAP_SECONDS

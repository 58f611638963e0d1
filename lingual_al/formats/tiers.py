"""Tiers as TextGrids and ELAN files both have them. Times are in seconds."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from lingual_al.parsing import name_key


class Entry(Struct, frozen=True, order=True, array_like=True):
    """A labelled interval, or a point when `start` equals `end`."""

    start: float
    end: float
    label: str


class Tier(Struct, frozen=True):
    """Entries in order of time. They may overlap."""

    name: str
    entries: tuple[Entry, ...]
    points: bool = False
    domain: tuple[float, float] | None = None  # only of a tier read from a TextGrid, which is written back unchanged

    @property
    def annotations(self) -> list[Entry]:
        """The entries that someone made: a TextGrid's blank intervals only fill the gaps between those."""
        if self.points or self.domain is None:
            return list(self.entries)
        return [entry for entry in self.entries if entry.label.strip()]


def layers(name: str, entries: Iterable[Entry]) -> list[tuple[str, list[Entry]]]:
    """Entries spread over as many named tiers as it takes, since neither format allows overlap within one."""
    found: list[list[Entry]] = [[]]
    for entry in sorted(entries):
        for layer in found:
            if not layer or _follows(entry, layer[-1]):
                layer.append(entry)
                break
        else:
            found.append([entry])
    names = [name] + [f"{name} (overlap {number})" for number in range(1, len(found))]
    return list(zip(names, found, strict=True))


def with_gaps_filled(entries: list[Entry], start: float, end: float) -> Iterator[Entry]:
    """The entries, with blank intervals wherever there is none between two times."""
    reached = start
    for entry in entries:
        if entry.start > reached:
            yield Entry(reached, entry.start, "")
        yield entry
        reached = entry.end
    if end > reached:
        yield Entry(reached, end, "")


def milliseconds(seconds: float) -> int:
    """Tables hold microseconds and ELAN milliseconds, and both must round to the same."""
    return round(round(seconds, 6) * 1000)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name (2)` and so on. Case is ignored, as Windows and macOS ignore it in file names."""
    taken_keys = {name_key(other) for other in taken}
    candidate = name
    number = 1
    while name_key(candidate) in taken_keys:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def machine_made_name(name: str, channel: int | None = None) -> str:
    """The name of the tier that repeats those entries of the tier `name` that a machine made and nobody corrected.

    A TextGrid has no other place for the channel that was heard. It is given from 0, and written from 1.
    """
    return f"{name} (machine-made)" if channel is None else f"{name} (machine-made, channel {channel + 1})"


def channel_heard(machine_made: str) -> tuple[str, int] | None:
    """The `name` and `channel` that `machine_made_name` was given, if it had a channel."""
    found = re.fullmatch(r"(.*) \(machine-made, channel ([1-9][0-9]?)\)", machine_made)
    return (found[1], int(found[2]) - 1) if found else None


def _follows(entry: Entry, previous: Entry) -> bool:
    return entry.start >= previous.end and entry.start > previous.start

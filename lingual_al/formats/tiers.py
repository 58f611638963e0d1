"""Tiers as TextGrids and ELAN files both have them. Times are in seconds."""

from collections.abc import Iterable

from msgspec import Struct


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
        filled = self.domain is not None and not self.points
        return [entry for entry in self.entries if entry.label.strip() or not filled]


def layers(name: str, entries: Iterable[Entry]) -> list[tuple[str, list[Entry]]]:
    """Entries spread over as many named tiers as it takes, since neither format allows overlap within one."""
    found: list[list[Entry]] = [[]]
    for entry in sorted(entries):
        free = next((layer for layer in found if not layer or _follows(entry, layer[-1])), None)
        if free is None:
            found.append([entry])
        else:
            free.append(entry)
    return [(f"{name} (overlap {number})" if number else name, layer) for number, layer in enumerate(found)]


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name (2)` and so on. Case is ignored, as Windows and macOS ignore it in file names."""
    folded = {other.casefold() for other in taken}
    candidate, number = name, 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def _follows(entry: Entry, previous: Entry) -> bool:
    return entry.start >= previous.end and entry.start > previous.start

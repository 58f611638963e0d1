"""Tiers as TextGrids and ELAN files both have them. Times are in seconds."""

from collections.abc import Iterable

from msgspec import Struct


class Entry(Struct, frozen=True, order=True, array_like=True):
    """A labelled interval, or a point when `start` equals `end`."""

    start: float
    end: float
    label: str


class Tier(Struct, frozen=True):
    """Entries in order of time. They may overlap, and blank ones are kept for the sake of their boundaries."""

    name: str
    entries: tuple[Entry, ...]
    points: bool = False

    @property
    def labelled(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.label.strip()]


def without_overlaps(tiers: Iterable[Tier]) -> list[Tier]:
    """The same entries on as many tiers as it takes, since neither format allows overlap within a tier."""
    result = []
    for tier in tiers:
        layers: list[list[Entry]] = [[]]
        for entry in sorted(tier.entries):
            free = next((layer for layer in layers if not layer or _follows(entry, layer[-1])), None)
            if free is None:
                layers.append([entry])
            else:
                free.append(entry)
        for number, layer in enumerate(layers, start=1):
            result.append(Tier(tier.name if number == 1 else f"{tier.name} ({number})", tuple(layer), tier.points))
    return result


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

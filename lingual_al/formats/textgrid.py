"""Praat TextGrids. Praat itself does the reading, so every form it accepts gives what it would show."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from lingual_al.errors import UserError
from lingual_al.formats.files import replacing
from lingual_al.formats.tiers import Entry, Tier, layers

_TOKEN = re.compile(r'"((?:[^"]+|"")*+)"|(\S+)')
_SHORTEST_S = 0.001  # Praat has no interval without a length; ELAN does


def read_textgrid(path: Path) -> list[Tier]:
    import parselmouth
    from parselmouth.praat import call

    call("Text reading preferences...", "try UTF-8, then Windows Latin-1")  # Praat's default differs between systems
    call("Text writing preferences...", "UTF-8")
    try:
        grid = parselmouth.read(str(path))
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise UserError(f"{path}: Praat cannot read this TextGrid ({cause}). Save it from Praat again.") from error
    if not isinstance(grid, parselmouth.TextGrid):
        raise UserError(f"{path}: this is a Praat {grid.class_name}, not a TextGrid.")
    # Asking Praat for each interval takes 20 times as long as having it write its plainest form.
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "plain.TextGrid")
        grid.save_as_short_text_file(str(plain))
        return list(_parse_short(plain.read_text(encoding="utf-8")))


def write_textgrid(path: Path, tiers: Sequence[Tier], duration: float) -> None:
    """Write Praat's long text form. Overlapping entries go on to further tiers."""
    proper = [tier if tier.domain or tier.points else _with_length(tier) for tier in tiers]
    times = [time for tier in proper for time in tier.domain or ()] or [0.0, duration]
    times += [time for tier in proper if not tier.domain for entry in tier.entries for time in (entry.start, entry.end)]
    domain = float(min(times)), float(max(times))
    written = [layer for tier in proper for layer in _as_praat_has_it(tier, domain)]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *_bounds(*domain)]
    lines += ["tiers? <exists>", f"size = {len(written)}", "item []:"]
    for number, tier in enumerate(written, start=1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in _tier_lines(tier, tier.domain or domain))]
    with replacing(path) as scratch:
        scratch.write_bytes("\n".join([*lines, ""]).encode("utf-8"))


def _parse_short(text: str) -> Iterator[Tier]:
    body = text[text.index("<") :]
    tokens = (bare or quoted.replace('""', '"') for quoted, bare in _TOKEN.findall(body))
    for _ in range(int(next(tokens)) if next(tokens) == "<exists>" else 0):
        points, name = next(tokens) == "TextTier", next(tokens)
        domain = float(next(tokens)), float(next(tokens))
        entries = []
        for _ in range(int(next(tokens))):
            start = float(next(tokens))
            entries.append(Entry(start, start if points else float(next(tokens)), next(tokens)))
        yield Tier(name, tuple(entries), points, domain)


def _with_length(tier: Tier) -> Tier:
    entries = (e if e.end > e.start else Entry(e.start, e.start + _SHORTEST_S, e.label) for e in tier.entries)
    return Tier(tier.name, tuple(entries))


def _as_praat_has_it(tier: Tier, domain: tuple[float, float]) -> list[Tier]:
    if tier.domain:
        return [tier]
    return [
        Tier(name, tuple(entries if tier.points else _filled(entries, *domain)), tier.points)
        for name, entries in layers(tier.name, tier.entries)
    ]


def _filled(entries: list[Entry], time: float, end: float) -> Iterator[Entry]:
    for entry in entries:
        if entry.start > time:
            yield Entry(time, entry.start, "")
        yield entry
        time = entry.end
    if end > time:
        yield Entry(time, end, "")


def _tier_lines(tier: Tier, domain: tuple[float, float]) -> Iterator[str]:
    kind, plural = ("TextTier", "points") if tier.points else ("IntervalTier", "intervals")
    yield from (f'class = "{kind}"', f"name = {_quoted(tier.name)}", *_bounds(*domain))
    yield f"{plural}: size = {len(tier.entries)}"
    for number, entry in enumerate(tier.entries, start=1):
        yield f"{plural} [{number}]:"
        if tier.points:
            fields = [f"number = {float(entry.start)!r}", f"mark = {_quoted(entry.label)}"]
        else:
            fields = [*_bounds(entry.start, entry.end), f"text = {_quoted(entry.label)}"]
        yield from (f"    {field}" for field in fields)


def _bounds(start: float, end: float) -> tuple[str, str]:
    return f"xmin = {float(start)!r}", f"xmax = {float(end)!r}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'

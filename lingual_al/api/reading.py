"""The keyword arguments that say how response files are read."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from lingual_al.errors import UserError
from lingual_al.workflows.exchange.responses.reading import Joining, Reading, RowFilter, TimeUnit


class ReadingOptions(TypedDict, total=False):
    """Named as the commands' options are. What is left out is proposed from the data."""

    participant: str | None
    answer: str | None
    factors: Sequence[str]
    item: str | None
    group: str | None
    covariates: Sequence[str]
    rt: str | None
    rt_unit: TimeUnit | None
    sound: str | None
    block: str | None
    visit: str | None
    pattern: str | None
    where: Sequence[str]  # each as COL=VALUE
    all_rows: bool
    sheets: Sequence[str]
    response: str
    reference: str | None
    ratings: bool
    scale: Sequence[str | int]  # the two ends, or all the words from the lowest up
    rename: Mapping[str, str]
    timeouts: Sequence[str]
    spellings: Joining | None
    repeats: Joining | None


def as_reading(options: ReadingOptions) -> Reading:
    if unknown := options.keys() - ReadingOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    for name, allowed in (("rt_unit", ("s", "ms")), ("spellings", ("join", "apart")), ("repeats", ("join", "apart"))):
        if options.get(name) not in (None, *allowed):
            raise UserError(f"{name} must be {' or '.join(allowed)}.")
    return Reading(
        participant=options.get("participant"),
        answer=options.get("answer"),
        factors=_several(options.get("factors")) or None,
        item=options.get("item"),
        group=options.get("group"),
        covariates=_several(options.get("covariates")),
        rt=options.get("rt"),
        rt_unit=options.get("rt_unit"),
        sound=options.get("sound"),
        block=options.get("block"),
        visit=options.get("visit"),
        pattern=options.get("pattern") or None,
        where=tuple(map(RowFilter.parse, _several(options.get("where")))),
        all_rows=options.get("all_rows", False),
        sheets=_several(options.get("sheets")) or None,
        response=options.get("response") or None,
        reference=options.get("reference") or None,
        ratings=options.get("ratings", False),
        scale=_several(options.get("scale")),
        rename=options.get("rename", {}),
        timeouts=_several(options.get("timeouts")),
        spellings=options.get("spellings"),
        repeats=options.get("repeats"),
    )


def _several(texts: Sequence[str | int] | None) -> tuple[str, ...]:
    """One text is taken as a list of one, and not as its letters."""
    if isinstance(texts, str):
        return (texts,)
    return tuple(map(str, texts or ()))

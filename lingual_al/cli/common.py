"""What the commands share: progress, JSON and aligned tables."""

import json
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from lingual_al.jobs import Runner

PATH = click.Path(path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
factors_option = click.option(
    "--factors",
    default="",
    metavar="A,B",
    callback=lambda _, __, names: [name.strip() for name in names.split(",") if name.strip()],
    help="The columns of a table that are factors.  [default: all that look like one]",
)
response_option = click.option(
    "--response", default="", metavar="LABEL", help="The response to model in a table.  [default: 1, true, yes or RQ]"
)
_QUIET_S = 2.0


class _Bars:
    """A progress bar on stderr for each step, once the command has taken a while."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._bar: Any = None

    def __call__(self, label: str, done: int, total: int) -> None:
        if self._bar is not None and (self._bar.desc != label or done >= total):
            self.close()
        if done >= total or time.monotonic() - self._started < _QUIET_S:
            return
        if self._bar is None:
            from tqdm import tqdm

            every = 0.2 if sys.stderr.isatty() else 5  # seconds; a log file keeps every update
            layout = "{desc}: {percentage:3.0f}% |{bar:20}| {remaining} left"
            self._bar = tqdm(desc=label, total=total, initial=done, leave=False, mininterval=every, bar_format=layout)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def runner() -> Runner:
    """Uses every core once the work proves slow enough to repay starting them."""
    bars = _Bars()
    click.get_current_context().call_on_close(bars.close)
    return Runner("when slow", bars)


def print_json(result: dict[str, Any]) -> None:
    """NaN becomes null, which JSON readers accept."""
    click.echo(json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())

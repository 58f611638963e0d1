"""What `train`, `evaluate` and `detect` share."""

from collections.abc import Sequence

import click

from lingual_al.cli.common import PATH
from lingual_al.prosody.classifiers import DEFAULT, METHODS

source_argument = click.argument("source", type=PATH, metavar="PROJECT|SEGMENTS.csv")
method_option = click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default=DEFAULT,
    show_default=True,
    help="; ".join(f"{name}: {method.title}" for name, method in METHODS.items()) + ".",
)
rater_option = click.option("--rater", metavar="NAME", help="Learn from this rater alone.  [default: the consensus]")
grade_option = click.option(
    "--grade",
    type=click.FloatRange(0, 1, min_open=True),
    help="The least share of raters that makes a stretch a nucleus.  [default: the project's, or 0.5]",
)


def finish(problems: Sequence[str]) -> None:
    """Name the files that were skipped, and fail if there were any."""
    for problem in problems:
        click.echo(f"lingual-al: {problem}", err=True)
    click.get_current_context().exit(int(bool(problems)))

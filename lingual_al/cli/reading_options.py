"""The options that say how response files are read, which `weights` and `import` share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from lingual_al.cli.common import encoding_option, factors_option, response_option, split_names
from lingual_al.errors import UserError

Command = TypeVar("Command", bound=Callable[..., Any])


def _as_renames(context: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    renames = {}
    for text in typed:
        old, _, new = text.partition("=")
        if not old.strip() or not new.strip():
            raise UserError(f"--rename {text}: write the answer and its label, as in f=question.")
        renames[old.strip()] = new.strip()
    return renames


_JOINING = click.Choice(["join", "apart"])
_OPTIONS = [
    click.option("--participant", metavar="COL", help="The column of ids, or source_file for the files' names."),
    click.option("--answer", metavar="COL", help="The column of answers."),
    factors_option,
    click.option("--item", metavar="COL", help="The column of items, such as words."),
    click.option("--group", metavar="COL", help="The column of the listeners' groups."),
    click.option(
        "--covariates",
        default="",
        metavar="A,B",
        callback=split_names,
        help="Listeners' own columns, such as age, that may shift each weight.",
    ),
    click.option("--rt", metavar="COL", help="The column of reaction times."),
    click.option("--rt-unit", type=click.Choice(["s", "ms"]), help="Their unit."),
    click.option("--sound", metavar="COL", help="The column of the sounds' names."),
    click.option("--block", metavar="COL", help="The column of blocks, such as pre and post, to compare."),
    click.option("--visit", metavar="COL", help="The column that numbers each listener's visits."),
    click.option("--pattern", metavar="TEXT", help='Factors from the names of sounds, as in "{item}_{}_{vot}".'),
    click.option(
        "--where",
        multiple=True,
        metavar="COL=VALUE",
        help="Keep these rows; COL= keeps those that fill it in, and != drops them. May be repeated.",
    ),
    click.option("--all-rows", is_flag=True, help="Drop no rows but those that --where drops."),
    click.option("--sheet", "sheets", multiple=True, metavar="NAME", help="Read only this sheet. May be repeated."),
    response_option,
    click.option(
        "--reference",
        metavar="LABEL",
        help="What the other categories are compared with.  [default: the commonest]",
    ),
    click.option("--ratings", is_flag=True, help="The answers are an ordered scale."),
    click.option(
        "--scale",
        default="",
        metavar="A,B,...",
        callback=split_names,
        help="Of ratings: the two ends, as in 1,7, or all the words from the lowest up.",
    ),
    click.option(
        "--rename", multiple=True, metavar="ANSWER=LABEL", callback=_as_renames, help="Name an answer. May be repeated."
    ),
    click.option(
        "--timeout", "timeouts", multiple=True, metavar="ANSWER", help="An answer that means none. May be repeated."
    ),
    click.option("--spellings", type=_JOINING, help="Whether S and s, or 01 and 1, are one level."),
    click.option("--repeats", type=_JOINING, help="Whether an id in several files is one listener."),
    encoding_option,
]


def reading_options(command: Command) -> Command:
    """The command gets them as the keyword arguments that the API's function takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command

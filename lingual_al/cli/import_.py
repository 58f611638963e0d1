from pathlib import Path
from typing import Literal

import click

from lingual_al.cli.common import PATH, factors_option, response_option, runner
from lingual_al.errors import UserError
from lingual_al.words import name_some
from lingual_al.workflows import projects
from lingual_al.workflows.exchange.importing import import_files


@click.command("import")
@click.argument("project", type=PATH)
@click.argument("files", type=PATH, nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--sounds",
    type=click.Choice(["recordings", "stimuli"]),
    default="recordings",
    show_default=True,
    help="What sounds without a table are. Stimuli take their factors from their file names.",
)
@factors_option
@response_option
@click.option("--tier", default="", metavar="NAME", help="Make marks of this tier of the annotation files.")
@click.option(
    "--rater", default="", metavar="NAME", help="Whose marks these are.  [default: the tier's or table's name]"
)
def command(
    project: Path,
    files: tuple[Path, ...],
    sounds: Literal["recordings", "stimuli"],
    factors: list[str],
    response: str,
    tier: str,
    rater: str,
) -> None:
    """Add sounds, tables (stimuli, responses or segments), TextGrids and ELAN files, or folders of sounds.

    An annotation file goes with the recording of the same name.
    """
    with projects.editing(project) as opened:
        outcome = import_files(
            opened, files, runner(), sounds=sounds, factors=factors, response=response, tier=tier, rater=rater
        )
    for line in outcome.done:
        click.echo(line)
    if outcome.problems:
        raise UserError(name_some(outcome.problems, 10))

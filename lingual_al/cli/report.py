from pathlib import Path

import click

from lingual_al.cli.common import PATH, runner
from lingual_al.project.folder import Project
from lingual_al.workflows.exchange.exporting import write_report


@click.command("report")
@click.argument("project", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="FILE.html", help="The page to write.")
def command(project: Path, out: Path) -> None:
    """Write one self-contained HTML report, with methods, counts, tables and figures."""
    with Project.open(project, write=False) as opened:
        write_report(opened, out, runner())
    click.echo(out)

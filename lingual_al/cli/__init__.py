"""The command line: one module a command, each loaded only when it is used."""

import io
import keyword
import sys
from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import click

from lingual_al import __version__
from lingual_al.cli.common import show_progress
from lingual_al.errors import explain

COMMANDS = {
    "new": "Make a project, empty or from a synthetic sample.",
    "import": "Add sounds, tables, TextGrids and ELAN files to a project.",
    "export": "Write a project's answers, weights and marks to a folder.",
    "merge": "Add the sessions and marks made in copies of a project.",
    "changes": "Approve or decline merged changes to the list of stretches.",
    "raters": "List, rename or join raters, or set a student aside.",
    "report": "Write one self-contained HTML report.",
    "simulate": "Run virtual agents on a scenario.",
    "weights": "Estimate cue weights from a project or a response table.",
    "plan": "Find the chance of detecting each cue.",
    "stimuli": "Make the stimuli of a project's recipe.",
    "contours": "Write the f0 and intensity of recordings.",
    "transcribe": "Write the words of recordings, with their times.",
    "measure": "Write the measurements of each stretch.",
    "evaluate": "Cross-validate a nucleus detector.",
    "train": "Train and save a nucleus detector.",
    "detect": "Find nuclei with a saved detector.",
    "shortcut": "Add an icon that starts Lingual AL.",
}


class _Commands(click.Group):
    """Finds a command in the module of its name. A first word that is a path opens the window on that project."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = import_module(f"{__name__}.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        first_word = args[0]
        if first_word in COMMANDS:
            return super().resolve_command(ctx, args)
        if Path(first_word).exists():
            return "", _window, args
        message = f"{first_word}: there is no such project or command."
        similar = get_close_matches(first_word, COMMANDS, 1)
        if similar:
            message += f" Did you mean {similar[0]}?"
        raise click.UsageError(message, ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.command()
@click.argument("project", type=click.Path(path_type=Path))
@click.pass_context
def _window(ctx: click.Context, project: Path | None) -> None:
    """Open the window on a project."""
    open_window = ctx.obj
    ctx.exit(open_window(project))


@click.group(cls=_Commands, invoke_without_command=True, subcommand_metavar="[PROJECT | COMMAND [ARGS]...]")
@click.version_option(__version__)
@click.pass_context
def _main(ctx: click.Context) -> None:
    """Cue weighting and anticipation nuclei. Without a command, opens the window."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(_window, project=None)
    else:
        show_progress(ctx)


def run(open_window: Callable[[Path | None], int], args: list[str] | None = None) -> None:
    """Run the command line and exit. Every failure is one line on stderr."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # Windows pipes cannot write IPA otherwise
    try:
        sys.exit(_main.main(args, "lingual-al", standalone_mode=False, obj=open_window))
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), error.exit_code)
    except click.Abort:
        _fail("Stopped.", 130)  # the status that shells give to Ctrl+C
    except Exception as error:
        _fail(explain(error), 1)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"lingual-al: {message}", err=True)
    sys.exit(status)

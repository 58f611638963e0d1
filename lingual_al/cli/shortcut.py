import sys
from pathlib import Path

import click

from lingual_al.locations import bundled


@click.command("shortcut")
def command() -> None:
    """Put an icon that starts Lingual AL on the desktop and in the applications menu."""
    from pyshortcuts import make_shortcut

    if sys.platform == "win32":
        python, icon = str(Path(sys.executable).with_name("pythonw.exe")), "icon.ico"  # pythonw opens no console
    else:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        icon = "icon.icns" if sys.platform == "darwin" else "icon.svg"
    made = make_shortcut(
        "-m lingual_al",
        name="Lingual AL",
        description="Cue weighting and anticipation nuclei",
        icon=str(bundled("resources") / icon),
        terminal=False,
        executable=python,
    )
    click.echo(f"Added {Path(made.desktop_dir, made.target)}")

"""Adding an icon that starts the app."""

import sys
from pathlib import Path

from lingual_al.locations import bundled


def add_shortcut() -> Path:
    """Put an icon that starts Lingual AL on the desktop and in the applications menu."""
    from pyshortcuts import make_shortcut

    made = make_shortcut(
        "-m lingual_al.desktop",
        name="Lingual AL",
        description="Cue weighting and anticipation nuclei",
        icon=str(bundled("resources") / _icon_name()),
        terminal=False,
        executable=_python(),
    )
    return Path(made.desktop_dir, made.target)


def _python() -> str:
    """This Python, as a shortcut must name it."""
    if sys.platform == "win32":
        return str(Path(sys.executable).with_name("pythonw.exe"))  # pythonw opens no console
    if " " in sys.executable:
        return f'"{sys.executable}"'
    return sys.executable


def _icon_name() -> str:
    if sys.platform == "win32":
        return "icon.ico"
    if sys.platform == "darwin":
        return "icon.icns"
    return "icon.svg"

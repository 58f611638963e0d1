"""Where the app's own files are, on any system."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs

_USER = PlatformDirs("lingual-al", appauthor=False)


def bundled(name: Literal["resources", "sample_projects"]) -> Path:
    """A folder that ships with the app: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def user_folder(kind: Literal["cache", "config", "log"], *parts: str) -> Path:
    """One of the user's own folders, made if missing. LINGUAL_AL_HOME moves all three."""
    home = os.environ.get("LINGUAL_AL_HOME")
    folder = (Path(home, kind) if home else Path(getattr(_USER, f"user_{kind}_dir"))).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder

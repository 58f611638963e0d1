"""Where the app's own files are, on any system."""

import os
from pathlib import Path
from typing import Literal

from platformdirs import PlatformDirs

UserFolderKind = Literal["cache", "config", "data", "log"]

_USER = PlatformDirs("lingual-al", appauthor=False)


def bundled(name: Literal["resources", "sample_projects", "built_manual"]) -> Path:
    """A folder that ships with the app: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent
    if (package / name).is_dir():
        return package / name
    return package.parent / name


def user_folder(kind: UserFolderKind, *parts: str) -> Path:
    """One of the user's own folders, made if missing. LINGUAL_AL_HOME moves them all."""
    home = os.environ.get("LINGUAL_AL_HOME")
    base = Path(home, kind) if home else _system_folder(kind)
    folder = base.joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _system_folder(kind: UserFolderKind) -> Path:
    match kind:
        case "cache":
            return _USER.user_cache_path
        case "config":
            return _USER.user_config_path
        case "data":
            return _USER.user_data_path
        case "log":
            return _USER.user_log_path

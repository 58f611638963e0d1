"""The projects that this user opened last."""

from contextlib import suppress
from pathlib import Path

from lingual_al.locations import user_folder

_KEPT = 8


def projects() -> list[Path]:
    """Newest first, without those that have moved."""
    try:
        lines = _file().read_text(encoding="utf-8", errors="replace").splitlines()
        return [Path(line) for line in lines if line and Path(line).is_dir()]
    except OSError:
        return []


def remember(project: Path) -> None:
    paths = list(dict.fromkeys([project, *projects()]))[:_KEPT]
    with suppress(OSError):  # a convenience must not keep a project from opening
        _file().write_text("\n".join(map(str, paths)), encoding="utf-8", errors="replace")


def _file() -> Path:
    return user_folder("config") / "recent.txt"

"""The pictures on buttons: checking them, and copying them into a project."""

import shutil
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from lingual_al.project.stimuli import FOLDER, MAX_STIMULI, Stimulus
from lingual_al.project.swapping import Swap
from lingual_al.workflows.listening.stimuli.homes import needs_copying, numbered

MAX_PIXELS = 25_000_000
_PICTURES = PurePosixPath(FOLDER, "pictures")


def picture_faults(folder: Path, stimuli: Sequence[Stimulus]) -> list[str]:
    """An error's message for each picture in use that cannot be shown. Files are relative to `folder`, or absolute."""
    faults = []
    for file in _pictures_of([stimulus for stimulus in stimuli if stimulus.role != "unused"]):
        path = folder / file
        if not path.is_file():
            faults.append(f"{file}: the picture is missing.")
        elif cause := _why_unusable(path, path.stat().st_size, path.stat().st_mtime_ns):
            faults.append(f"{file}: {cause}.")
    return faults


def stage_pictures(folder: Path, swap: Swap, stimuli: Sequence[Stimulus]) -> list[Stimulus]:
    """Copy the pictures into the project in `folder`, and return the stimuli with their places there.

    No picture is ever replaced, since participants may have seen it.
    """
    homes: dict[str, str] = {}
    taken: set[str] = set()
    for file in _pictures_of(stimuli):
        path = (folder / file).resolve()
        if path.is_relative_to(folder):
            homes[file] = path.relative_to(folder).as_posix()
            continue
        for home in numbered(_PICTURES / unicodedata.normalize("NFC", path.name)):
            is_other = (folder / home).exists() and (not path.is_file() or needs_copying(path, folder / home))
            if home.casefold() not in taken and not is_other:
                break
        if needs_copying(path, folder / home):
            shutil.copyfile(path, swap.new_version(home))
        homes[file] = home
        taken.add(home.casefold())
    return [
        replace(stimulus, buttons={label: homes.get(shown, shown) for label, shown in stimulus.buttons.items()})
        for stimulus in stimuli
    ]


def _pictures_of(stimuli: Sequence[Stimulus]) -> list[str]:
    return list(dict.fromkeys(file for stimulus in stimuli for file in stimulus.pictures))


@lru_cache(maxsize=MAX_STIMULI)
def _why_unusable(path: Path, _size: int, _modified: int) -> str:
    """The size and the time are part of the cache's key, so that a file that has changed is read again."""
    from PIL import Image

    try:
        if path.suffix.lower() == ".svg":
            return "" if ElementTree.parse(path).getroot().tag.endswith("svg") else "this is no SVG picture"
        with Image.open(path, formats=["PNG", "JPEG"]) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                return f"the picture has more than the limit of {MAX_PIXELS // 10**6} megapixels"
            picture.load()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return "the picture is damaged, or is no PNG, JPEG or SVG file"
    return ""

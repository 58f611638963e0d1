"""File names that every system allows, so that a project, a pack or an export can go to any computer."""

import re

_FORBIDDEN = '<>:"/\\|?*'  # by Windows
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\.|$)", re.IGNORECASE)  # with any ending
_TO_WIDE = ord("？") - ord("?")
_TO_PICTURE = ord("␀")

# Each character has a stand-in of its own. With one for all, “Oui?” and “Oui*” would become the same file.
_STAND_INS = {ord(character): ord(character) + _TO_WIDE for character in _FORBIDDEN}
_STAND_INS |= {control: control + _TO_PICTURE for control in range(ord(" "))}
_LAST_STAND_INS = {".": "．", " ": "␠"}  # Windows drops these from the end of a name


def portable_name(name: str) -> str:
    """A file's or folder's whole name, with look-alikes for what Windows forbids: “Wer?.flac” gives “Wer？.flac”."""
    name = name.translate(_STAND_INS)
    if _DEVICE.match(name):
        name = chr(ord(name[0]) + _TO_WIDE) + name[1:]
    return name[:-1] + _LAST_STAND_INS.get(name[-1:], name[-1:])


def portable_stem(stem: str) -> str:
    """The same for a name to which an ending will be added."""
    return portable_name(f"{stem}.x").removesuffix(".x")


def portable_path(path: str) -> str:
    """The same for each part of a relative path with slashes."""
    return "/".join(map(portable_name, path.split("/")))

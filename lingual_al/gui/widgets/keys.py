"""What a key press stands for, on any keyboard layout.

A French or Slovak keyboard types digits only with Shift, and a Russian or Greek one types no Latin letters. So a key
stands first for what it types, and then for the digit or letter that a US keyboard has in its place.
"""

import unicodedata

from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

# The PC's scan code of each row's first key. The last four rows are the number pad's.
_PC_ROWS = {2: "1234567890", 16: "QWERTYUIOP", 30: "ASDFGHJKL", 44: "ZXCVBNM", 71: "789", 75: "456", 79: "123", 82: "0"}
_PC_PLACES = {code: name for first, names in _PC_ROWS.items() for code, name in enumerate(names, first)}
_XKB_OFFSET = 8  # what X11 and Wayland add to those codes

# A Mac's virtual key codes name places too, in another order. A space is a key that has neither letter nor digit.
_MAC_ROWS = {0: "ASDFHGZXCV BQWERYT123465 97 80 OU IP LJ K    NM", 82: "01234567 89"}
_MAC_PLACES = {code: name.strip() for first, names in _MAC_ROWS.items() for code, name in enumerate(names, first)}

# Greek, Hebrew and Bulgarian keyboards have these signs in a letter's place, and have that letter nowhere else.
_SIGNS_FOR_LETTERS = {(";", "Q"), ("/", "Q"), (",", "Q"), ("'", "W")}


def pressed_keys(event: QKeyEvent) -> list[str]:
    """The names that this press may stand for, best first, spelled as in a study's settings: "F", "1", "Space".

    The key of a Latin letter stands for that letter alone, wherever the layout puts it.
    """
    own_name = QKeySequence(event.key()).toString().title()
    # The character typed comes first: on many layouts, a key's name is not what it types.
    typed = event.text().strip().title()
    names = [typed if typed.isprintable() else "", own_name]
    place = _place(event)
    if place and _may_stand_for(own_name, place):
        names.append(place)
    return [name for name in dict.fromkeys(names) if name]


def _place(event: QKeyEvent) -> str:
    """The digit or letter that a US keyboard has where this key is, if it has one."""
    platform = QGuiApplication.platformName()
    if platform == "cocoa":
        return _MAC_PLACES.get(event.nativeVirtualKey(), "")
    offset = 0 if platform == "windows" else _XKB_OFFSET
    return _PC_PLACES.get(event.nativeScanCode() - offset, "")


def _may_stand_for(own_name: str, place: str) -> bool:
    """Whether the layout lacks a plain key for `place`. If it has one elsewhere, this key must not count as well."""
    if place.isdigit():
        return not (own_name.isascii() and own_name.isdigit())
    if not own_name:
        return True
    if own_name.isascii():
        return (own_name, place) in _SIGNS_FOR_LETTERS
    return not unicodedata.name(own_name[0], "").startswith("LATIN")

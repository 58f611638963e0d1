"""Key presses with their places, as X11 reports them on other layouts."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

PLAIN = Qt.KeyboardModifier.NoModifier
# Four rows of keys, from the one that has 1, Q, A or Z on a US keyboard.
LAYOUTS = {
    "French": ["&é\"'(-è_çà", "azertyuiop", "qsdfghjklm", "wxcvbn,"],
    "Slovak": ["+ľščťžýáíé", "qwertzuiop", "asdfghjkl", "yxcvbnm"],
    "Russian": ["1234567890", "йцукенгшщз", "фывапролд", "ячсмить"],
    "Greek": ["1234567890", ";ςερτυθιοπ", "ασδφγηξκλ", "ζχψωβνμ"],
}


def key_event(layout, character, kind=QEvent.Type.KeyPress, held=PLAIN):
    rows = zip(LAYOUTS[layout], (10, 24, 38, 52), strict=True)
    (place,) = [first + row.index(character) for row, first in rows if character in row]
    return QKeyEvent(kind, ord(character.upper()), held, place, 0, 0, character)


class _NoSecondOffer(QObject):
    """Qt offers a press that a test sends to the shortcuts once more, and then without its place."""

    def eventFilter(self, watched, event):
        is_second = event.type() == QEvent.Type.ShortcutOverride and not event.nativeScanCode()
        if is_second:
            event.accept()
        return is_second


def type_on(layout, text, held=PLAIN):
    """Type to whatever has the keyboard. As Qt does, offer each key to the shortcuts before the press."""
    QApplication.instance().installEventFilter(no_second_offer := _NoSecondOffer())
    for character in text:
        for kind in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            QApplication.sendEvent(QApplication.focusWidget(), key_event(layout, character, kind, held))
    QApplication.instance().removeEventFilter(no_second_offer)

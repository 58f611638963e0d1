import pytest
from keyboards import LAYOUTS, PLAIN, key_event, type_on
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QListWidget

from lingual_al.gui.shell.actions import Action, give_keys
from lingual_al.gui.widgets import column
from lingual_al.gui.widgets.keys import pressed_keys

PRESS, PAD = QEvent.Type.KeyPress, Qt.KeyboardModifier.KeypadModifier


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_digit_and_latin_letter_has_exactly_one_key_without_shift(qapp, layout):
    names = [name for character in "".join(LAYOUTS[layout]) for name in pressed_keys(key_event(layout, character))]
    plain = [name for name in names if name.isascii() and name.isalnum()]
    assert "".join(sorted(plain)) == "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@pytest.mark.parametrize(
    ("layout", "character", "names"),
    [
        ("French", "a", ["A"]),
        ("French", "é", ["É", "2"]),
        ("Slovak", "z", ["Z"]),
        ("Russian", "а", ["А", "F"]),
        ("Greek", "ξ", ["Ξ", "J"]),
    ],
)
def test_a_key_stands_first_for_what_it_types(qapp, layout, character, names):
    assert pressed_keys(key_event(layout, character)) == names


@pytest.mark.parametrize(
    ("platform", "codes_of_f", "codes_of_pad_4"),
    [
        ("windows", (0x21, 0x46), (0x4B, 0x25)),
        ("cocoa", (0, 0x03), (0, 0x56)),
        ("xcb", (41, 0x6C1), (83, 0xFF96)),
        ("wayland", (41, 0x6C1), (83, 0xFF96)),
    ],
)
def test_places_are_known_on_each_system(qapp, monkeypatch, platform, codes_of_f, codes_of_pad_4):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: platform)
    assert pressed_keys(QKeyEvent(PRESS, ord("А"), PLAIN, *codes_of_f, 0, "а")) == ["А", "F"]
    assert pressed_keys(QKeyEvent(PRESS, Qt.Key.Key_Left, PAD, *codes_of_pad_4, 0, "")) == ["Left", "4"]
    assert pressed_keys(QKeyEvent(PRESS, Qt.Key.Key_Space, PLAIN, " ")) == ["Space"]


def test_an_actions_key_works_by_its_place_but_not_while_typing_or_outside_its_scope(qtbot):
    dialog, names, field, done = QDialog(), QListWidget(), QLineEdit(), []
    qtbot.addWidget(dialog)
    names.addItems(["один", "фон"])
    dialog.setLayout(column(names, field))
    table = [Action("", keys, lambda keys=keys: done.append(keys), [keys]) for keys in ("A", "2", "Ctrl+D")]
    table.append(Action("", "Elsewhere", lambda: done.append("K"), ["K"], scope=field))
    give_keys(dialog, table)
    with qtbot.waitActive(dialog):
        dialog.show()
    names.setFocus()
    type_on("Russian", "фл")
    type_on("French", "é")
    for kind in (QEvent.Type.ShortcutOverride, PRESS):  # the pad's 2, without Num Lock
        QApplication.sendEvent(names, QKeyEvent(kind, Qt.Key.Key_Down, PAD, 88, 0, 0, ""))
    assert done == ["A", "2"] and names.currentRow() == 1
    field.setFocus()
    type_on("Russian", "флаг")
    type_on("Russian", "в", Qt.KeyboardModifier.ControlModifier)
    assert done == ["A", "2", "Ctrl+D"] and field.text() == "флаг"

"""Using the window as a person does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMenu, QMessageBox


def settle(qtbot, window):
    """Wait for all background work."""
    qtbot.waitUntil(lambda: window.tasks.idle, timeout=120_000)


def press(parent, text):
    """Click the one visible button with this text or accessible name."""
    visible = [button for button in parent.findChildren(QAbstractButton) if button.isVisible()]
    found = [button for button in visible if text in (button.text(), button.accessibleName())]
    assert len(found) == 1, f"{len(found)} visible buttons named {text!r}"
    QTest.mouseClick(found[0], Qt.MouseButton.LeftButton)


def pick(window, text):
    """Choose a menu item."""
    (item,) = [item for item in menu_items(window) if item.text() == text]
    item.trigger()


def menus(bar):
    """The menus, in order. With PySide6 6.9, asking a heading for its `menu()` soon deletes that menu."""
    by_heading = {menu.menuAction(): menu for menu in bar.findChildren(QMenu)}
    return [by_heading[heading] for heading in bar.actions()]


def menu_items(window):
    return [item for menu in menus(window.menuBar()) for item in menu.actions()]


def messages(window):
    """The texts of the open message boxes."""
    return [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]


def answer_file_dialogs(monkeypatch, *paths):
    """The system's file dialogs cannot be driven, so they return these paths."""
    names = [str(path) for path in paths]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (names[0], ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (names[0], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: names[0])

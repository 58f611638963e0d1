"""Finding the controls that a person could press now, and pressing them with real mouse and key events."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from driving import menus
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QSignalSpy, QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QRadioButton,
    QScrollBar,
    QTabBar,
    QWidget,
)

LEFT = Qt.MouseButton.LeftButton
_FIELDS = QAbstractSpinBox | QAbstractSlider | QLineEdit | QPlainTextEdit
_CONTROLS = _FIELDS | QAbstractButton | QAbstractItemView | QComboBox | QTabBar


class Turn(IntEnum):
    """The order of pressing. What may hide or delete other controls comes later."""

    FIELD = 0
    CHOICE = 1
    BUTTON = 2
    MENU_ITEM = 3
    TAB = 4
    CONFIRMATION = 5


@dataclass(frozen=True)
class Control:
    """One thing to press. Its name stays the same when its page or dialog is built again."""

    name: str
    turn: Turn
    press: Callable[[], None]


def controls_in(surface):
    """The visible, enabled controls of a page or a dialog."""
    title = surface.windowTitle() or type(surface).__name__
    namesakes = Counter()
    found = []
    for widget in surface.findChildren(QWidget):
        if not _is_control(widget) or widget.window() is not surface.window():
            continue
        name = f"{title}: {type(widget).__name__} {_caption(widget)!r}"
        namesakes[name] += 1
        if widget.isVisible() and widget.isEnabled():
            found += _ways_to_press(widget, f"{name} #{namesakes[name]}")
    return found


def menu_bar_items(bar):
    """The enabled items of every menu, by the menu's and the item's captions."""
    found = {}
    first_menu = menus(bar)[0]
    first_menu.aboutToShow.emit()  # items are greyed only while one of the menus is open
    for menu in menus(bar):
        for item in _enabled_items(menu):
            captions = _plain(menu.title()), _plain(item.text())
            found[captions] = Control(" > ".join(captions), Turn.MENU_ITEM, partial(_pick, bar, menu, item))
    first_menu.aboutToHide.emit()
    return found


def popup_items(menu):
    return [
        Control(f"Pop-up > {item.text()}", Turn.MENU_ITEM, partial(_click_item, menu, item))
        for item in _enabled_items(menu)
    ]


def _is_control(widget):
    if not isinstance(widget, _CONTROLS) or isinstance(widget, QScrollBar | QHeaderView):
        return False
    return not isinstance(widget.parent(), _CONTROLS)  # such as the text of a spin box


def _caption(widget):
    if isinstance(widget, QAbstractButton):
        return widget.accessibleName() or widget.text()
    return widget.accessibleName()


def _plain(caption):
    return "&".join(part.replace("&", "") for part in caption.split("&&"))


def _ways_to_press(widget, name):
    match widget:
        case QCheckBox() | QRadioButton():
            return [Control(name, Turn.CHOICE, partial(_click_button, widget))]
        case QAbstractButton():
            return [Control(name, _turn_of(widget), partial(_click_button, widget))]
        case QComboBox():
            return [
                Control(f"{name}, item {index}", Turn.CHOICE, partial(_choose, widget, index))
                for index in range(widget.count())
                if widget.model().index(index, 0).flags() & Qt.ItemFlag.ItemIsEnabled
            ]
        case QTabBar():
            return [
                Control(f"{name}, tab {index}", Turn.TAB, partial(_click_tab, widget, index))
                for index in range(widget.count())
                if widget.isTabEnabled(index) and widget.isTabVisible(index)
            ]
        case QAbstractSpinBox() | QAbstractSlider():
            return [Control(name, Turn.FIELD, partial(_step_up_and_down, widget))]
        case QAbstractItemView() if widget.model().rowCount():
            return [
                Control(f"{name}, click", Turn.FIELD, partial(_click_first_row, widget)),
                Control(f"{name}, double click", Turn.BUTTON, partial(_double_click_first_row, widget)),
            ]
        case QLineEdit() | QPlainTextEdit():
            return [Control(name, Turn.FIELD, partial(_type_in, widget))]
    return []


def _turn_of(button):
    box = button.window()
    if isinstance(box, QMessageBox) and box.defaultButton() not in (None, button):
        return Turn.CONFIRMATION
    return Turn.BUTTON


def _click_button(button):
    place = button.rect().center()
    if isinstance(button, QCheckBox | QRadioButton):
        place = QPoint(6, place.y())  # the room to the right of the caption takes no clicks
    clicks = QSignalSpy(button.clicked)
    QTest.mouseClick(button, LEFT, pos=place)
    assert clicks.count(), "the click missed its button"


def _click_tab(tabs, index):
    QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())


def _choose(combo, index):
    choices = QSignalSpy(combo.activated)
    QTest.keyClick(combo, Qt.Key.Key_F4)
    combo.view().setCurrentIndex(combo.model().index(index, 0))
    QTest.keyClick(combo.view(), Qt.Key.Key_Return)
    assert choices.count(), "the item was not chosen"


def _step_up_and_down(field):
    field.setFocus()
    QTest.keyClick(field, Qt.Key.Key_Up)
    QTest.keyClick(field, Qt.Key.Key_Down)
    field.clearFocus()


def _type_in(field):
    """Fill an empty field, so that its form can go on. Any other text is edited and ends as it was."""
    field.setFocus()
    was_empty = isinstance(field, QLineEdit) and not field.text()
    QTest.keyClicks(field, "x")
    if not was_empty:
        QTest.keyClick(field, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    field.clearFocus()


def _first_row(view):
    return view.visualRect(view.model().index(0, 0)).center()


def _click_first_row(view):
    QTest.mouseClick(view.viewport(), LEFT, pos=_first_row(view))


def _double_click_first_row(view):
    _click_first_row(view)
    QTest.mouseDClick(view.viewport(), LEFT, pos=_first_row(view))


def _enabled_items(menu):
    return [item for item in menu.actions() if item.isEnabled() and not item.isSeparator()]


def _pick(bar, menu, item):
    QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(menu.menuAction()).center())
    _click_item(menu, item)


def _click_item(menu, item):
    picks = QSignalSpy(item.triggered)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(item).center())
    assert picks.count(), "the click missed its menu item"

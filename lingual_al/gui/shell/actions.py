"""One table of actions feeds the menus, the keys and the help sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from lingual_al.gui.widgets import TableView, closable_dialog, literal
from lingual_al.gui.widgets.keys import pressed_keys


@dataclass(frozen=True)
class Action:
    """Something the user can do, as a menu item with its keys.

    `scope` limits the keys to one focused widget, for keys such as Tab that mean something else elsewhere.

    Code that needs an action, such as a button that runs it, finds it by `id`. `menu` and `text` are only captions.
    """

    menu: str
    text: str
    run: Callable[[], object]
    keys: Sequence[str] = ()
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None
    scope: QWidget | None = None
    apart: bool = False  # a line above it in the menu
    id: str = ""

    def is_enabled(self) -> bool:
        return self.enabled is None or self.enabled()

    def run_if_enabled(self) -> None:
        if self.is_enabled():
            self.run()


def give_keys(dialog: QWidget, table: Sequence[Action]) -> None:
    """Make the keys of these actions work in a dialog, which has no menus. A held key acts once."""
    items = [_new_item(action, dialog) for action in table]
    for action, item in zip(table, items, strict=True):
        item.setAutoRepeat(False)
        if not action.scope:
            dialog.addAction(item)
    _KeysByPlace(dialog, lambda: items)


class Menus:
    """The menu bar, rebuilt from a table whenever the page changes."""

    def __init__(self, bar: QMenuBar) -> None:
        self._bar = bar
        self._menus: dict[str, QMenu] = {}
        self._mnemonics: set[str] = set()
        self._items: list[tuple[Action, QAction]] = []
        _KeysByPlace(bar.window(), lambda: [item for _, item in self._items])

    def show(self, table: Sequence[Action]) -> None:
        """Replace all menus. They appear in the order in which the table first names them."""
        self._clear()
        for action in table:
            if action.menu not in self._menus:
                self._menus[action.menu] = self._add_menu(action.menu)
            self._items.append((action, self._add_item(action)))

    def show_keys(self) -> None:
        """Show the help sheet, which lists the actions that have keys."""
        rows = [[action.menu, action.text, _keys_caption(item)] for action, item in self._items if action.keys]
        table = TableView("Keys")
        table.show_rows(["Menu", "Action", "Keys"], rows)
        sheet = closable_dialog(self._bar.window(), "Keys on this page", table)
        sheet.finished.connect(sheet.deleteLater)
        sheet.resize(680, 600)
        sheet.show()

    def _clear(self) -> None:
        for _, item in self._items:
            item.setEnabled(False)  # its keys are free at once, though it is deleted later
        for menu in self._menus.values():
            menu.deleteLater()
        self._bar.clear()
        self._menus = {}
        self._mnemonics = set()
        self._items = []

    def _add_menu(self, caption: str) -> QMenu:
        menu = self._bar.addMenu(self._with_mnemonic(caption))
        # Items are greyed only while a menu shows, so a key never meets a stale state.
        menu.aboutToShow.connect(lambda: self._show_states())
        menu.aboutToHide.connect(lambda: self._enable_all())
        return menu

    def _with_mnemonic(self, caption: str) -> str:
        """The caption with & before its first letter that no other menu has taken. Alt and that letter open it."""
        for position, letter in enumerate(caption.lower()):
            if letter not in self._mnemonics:
                self._mnemonics.add(letter)
                return f"{caption[:position]}&{caption[position:]}"
        return f"&{caption}"

    def _add_item(self, action: Action) -> QAction:
        menu = self._menus[action.menu]
        if action.apart:
            menu.addSeparator()
        item = _new_item(action, menu)
        menu.addAction(item)
        return item

    def _show_states(self) -> None:
        for action, item in self._items:
            item.setEnabled(action.is_enabled())
            if action.checked:
                item.setChecked(action.checked())

    def _enable_all(self) -> None:
        for _, item in self._items:
            item.setEnabled(True)


class _KeysByPlace(QObject):
    """Runs a window's actions from keys that only stand for their digit or letter, as on a Russian keyboard.

    Before each press, Qt offers the key to the focused widget and then to its parents. So the window is offered only
    what is not typing.
    """

    def __init__(self, window: QWidget, items: Callable[[], Sequence[QAction]]) -> None:
        super().__init__(window)
        self._window = window
        self._items = items
        self._claimed: tuple[int, QAction] | None = None  # a key whose press is about to come, and its item
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride and watched is self._window:
            return self._claim(event)
        if event.type() == QEvent.Type.KeyPress:
            return self._run_claimed(watched, event)
        return False

    def _claim(self, event: QKeyEvent) -> bool:
        self._claimed = None
        if Qt.Key.Key_Escape <= event.key() < Qt.Key.Key_unknown:  # without Num Lock, the pad's arrows stay arrows
            return False
        focused = self._window.focusWidget() or self._window
        item = self._item_for(event, focused)
        if item is None:
            return False
        self._claimed = (event.key(), item)
        focused.installEventFilter(self)  # or a list would take the press for a search
        event.accept()
        return True

    def _item_for(self, event: QKeyEvent, focused: QWidget) -> QAction | None:
        """The item that the press stands for, unless Qt finds one itself by the key's own name."""
        held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        for name in pressed_keys(event):
            keys = QKeySequence(name)
            if keys.isEmpty():
                continue
            key = keys[0].key().value  # type: ignore[index]
            for item in self._items():
                if QKeySequence(held.value | key) in item.shortcuts() and _is_in_reach(item, focused):
                    return None if key == event.key() else item
        return None

    def _run_claimed(self, watched: QObject, event: QKeyEvent) -> bool:
        if watched is not self._window:
            watched.removeEventFilter(self)
        if self._claimed is None:
            return False
        key, item = self._claimed
        self._claimed = None
        if key != event.key():
            return False
        if item.autoRepeat() or not event.isAutoRepeat():
            item.trigger()
        return True


def _new_item(action: Action, parent: QObject) -> QAction:
    item = QAction(literal(action.text), parent)
    item.setShortcuts([QKeySequence(key) for key in action.keys])
    item.setCheckable(action.checked is not None)
    item.triggered.connect(lambda: action.run_if_enabled())
    if action.scope:
        item.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.scope.addAction(item)
    return item


def _is_in_reach(item: QAction, focused: QWidget) -> bool:
    """Whether the item's keys work while this widget has the focus."""
    if item.shortcutContext() != Qt.ShortcutContext.WidgetWithChildrenShortcut:
        return True
    return any(isinstance(scope, QWidget) and scope.isAncestorOf(focused) for scope in item.associatedObjects())


def _keys_caption(item: QAction) -> str:
    return ",  ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in item.shortcuts())

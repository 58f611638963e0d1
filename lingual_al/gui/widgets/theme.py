"""One look for every view, following the system's light or dark theme."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from lingual_al.locations import bundled


@dataclass(frozen=True)
class Colours:
    """One theme's colours, as #rrggbb."""

    window: str
    paper: str  # behind plots and lists
    field: str  # behind what can be typed in
    ink: str
    muted: str
    line: str
    accent: str
    warning: str


LIGHT = Colours("#f4f5f7", "#ffffff", "#ffffff", "#1d2127", "#5b6370", "#d0d5dc", "#0072b2", "#a84300")
DARK = Colours("#24272c", "#191b1f", "#30343b", "#e6e8eb", "#a0a7b2", "#444a53", "#2b86c5", "#f0a95b")

_DRESSED = "dressed"  # the property of a window that has the style sheet
_STYLE = """
QLabel[role="title"] {{ font-size: 16pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="hint"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QPushButton {{ background: {paper}; border: 1px solid {line}; border-radius: 4px; padding: 5px 12px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent}; }}
QPushButton:pressed, QPushButton:checked {{ background: {line}; }}
QPushButton[primary="true"] {{ background: {accent}; border-color: {accent}; color: white; }}
QPushButton[primary="true"]:focus {{ border-color: {ink}; }}
QPushButton:disabled {{ background: {window}; border-color: {line}; color: {muted}; }}
QCheckBox::indicator, QRadioButton::indicator, QAbstractItemView::indicator {{
    width: 12px; height: 12px; background: {paper}; border: 1px solid {muted}; border-radius: 2px;
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked, QAbstractItemView::indicator:checked {{
    background: {accent}; border-color: {accent}; image: url("{tick}");
}}
QCheckBox::indicator:focus, QRadioButton::indicator:focus {{ border-color: {ink}; }}
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled {{ background: {line}; border-color: {line}; }}
QAbstractSpinBox:enabled, QComboBox:editable:enabled {{ background-color: {field}; }}
QLineEdit, QPlainTextEdit {{ background: {field}; border: 1px solid {line}; border-radius: 3px; padding: 2px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent}; }}
QLineEdit:disabled, QPlainTextEdit:disabled {{ background: {window}; }}
QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: none; padding: 0; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QGroupBox {{ font-weight: 600; }}
QFrame[role="card"] {{ background: {paper}; border: 1px solid {line}; border-radius: 6px; }}
#sidebar {{ border: none; border-right: 1px solid {line}; }}
#sidebar QListWidget {{ background: {window}; border: none; outline: none; }}
#sidebar QListWidget::item {{ padding-left: 10px; border-left: 3px solid transparent; }}
#sidebar QListWidget::item:selected {{ background: {paper}; color: {ink}; border-left-color: {accent}; }}
#sidebar QListWidget::item:selected:focus {{ background: {accent}; color: white; }}
#sidebar QListWidget::item:disabled {{ color: {muted}; padding: 10px 0 0 4px; }}
"""


def colours() -> Colours:
    """The colours in force. A widget that paints itself asks again on a PaletteChange event.

    LINGUAL_AL_THEME, set to "light" or "dark", overrides the system's theme.
    """
    forced = os.environ.get("LINGUAL_AL_THEME")
    if forced == "light":
        return LIGHT
    if forced == "dark" or QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark:
        return DARK
    return LIGHT


def follow_system(app: QApplication) -> None:
    """Apply the theme now, and again whenever the system turns light or dark."""
    app.setStyle("Fusion")
    apply(app)
    app.styleHints().colorSchemeChanged.connect(lambda: apply(app))


def apply(app: QApplication) -> None:
    app.setPalette(_palette(colours()))
    for window in app.topLevelWidgets():
        if window.property(_DRESSED):
            dress(window)


def dress(window: QWidget) -> None:
    """Give the style sheet to a window that has no parent. Its widgets and dialogs inherit it.

    Under a sheet of the whole application, Qt styles every widget anew each time that it or a widget around it gets
    a parent, which doubles the time to build a page. This way a page is styled once, when it joins its window.
    """
    tick = bundled("resources") / "tick.svg"
    window.setProperty(_DRESSED, True)
    window.setStyleSheet(_STYLE.format(**asdict(colours()), tick=tick.as_posix()))


def size_when_dressed(widget: QWidget, size: Callable[[], QSize]) -> QSize:
    """One of the size hints of a widget that has no parent yet. Ask before anything else measures it."""
    dress(widget)
    hint = size()
    widget.setProperty(_DRESSED, False)
    widget.setStyleSheet("")
    return hint


def _palette(theme: Colours) -> QPalette:
    roles = QPalette.ColorRole
    colour_by_role = {
        roles.Base: theme.paper,
        roles.ToolTipBase: theme.paper,
        roles.AlternateBase: theme.window,
        roles.Text: theme.ink,
        roles.WindowText: theme.ink,
        roles.ButtonText: theme.ink,
        roles.ToolTipText: theme.ink,
        roles.PlaceholderText: theme.muted,
        roles.Highlight: theme.accent,
        roles.Accent: theme.accent,
        roles.Link: theme.accent,
        roles.HighlightedText: "white",
    }
    palette = QPalette(QColor(theme.window))
    for role, colour in colour_by_role.items():
        palette.setColor(role, QColor(colour))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.muted))
    return palette

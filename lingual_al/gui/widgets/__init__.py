"""Small pieces that every view uses. All of them show text as text, never as markup."""

from lingual_al.gui.widgets.files import choose_file, choose_files, choose_folder, choose_new_file, choose_table
from lingual_al.gui.widgets.layouts import BuiltWhenShown, Part, column, holder, row, scrolled
from lingual_al.gui.widgets.messages import closable_dialog, confirm, tell
from lingual_al.gui.widgets.tables import ROOT, Index, TableView, TextRows
from lingual_al.gui.widgets.texts import button, empty_view, label, literal

__all__ = [
    "ROOT",
    "BuiltWhenShown",
    "Index",
    "Part",
    "TableView",
    "TextRows",
    "button",
    "choose_file",
    "choose_files",
    "choose_folder",
    "choose_new_file",
    "choose_table",
    "closable_dialog",
    "column",
    "confirm",
    "empty_view",
    "holder",
    "label",
    "literal",
    "row",
    "scrolled",
    "tell",
]

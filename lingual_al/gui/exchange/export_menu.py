"""Export and Report, which the File menu and the Results page both offer."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QRadioButton, QWidget

from lingual_al.formats.portable import portable_name
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, choose_folder, choose_new_file, column, label, row, tell
from lingual_al.words import counted
from lingual_al.workflows.exchange import exporting
from lingual_al.workflows.exchange.wording.exports import export_notes

_FORMAT_CAPTIONS: dict[exporting.ExportFormat, str] = {
    "csv": "Tables for R or Python (CSV), and an R script",
    "xlsx": "Tables for Excel (.xlsx)",
    "figures": "Figures (SVG, PDF and PNG)",
    "textgrid": "A Praat TextGrid for each recording",
    "eaf": "An ELAN file for each recording",
}


def export(context: Context, parent: QWidget) -> None:
    """Ask what to export and where to, and write the files."""

    def write() -> None:
        kind = next(kind for kind, choice in choices.items() if choice.isChecked())
        if out := choose_folder(parent, "Choose a folder for the files"):
            work = partial(exporting.export, context.project, out, kind)
            context.tasks.start("Exporting", work, partial(show, out))

    def show(out: Path, exported: exporting.Exported) -> None:
        lines = [f"Wrote {counted(len(exported.written), 'file')} to {out}.", *export_notes(exported)]
        tell(parent, "\n".join(lines), problem=bool(exported.kept))

    dialog = QDialog(parent.window())
    dialog.setWindowTitle("Export")
    choices = {kind: QRadioButton(caption) for kind, caption in _FORMAT_CAPTIONS.items()}
    choices["csv"].setChecked(True)
    proceed = button("Choose a folder…", dialog.accept, primary=True)
    proceed.setDefault(True)
    advice = "An earlier export is brought up to date. Files that you made or edited are never replaced."
    buttons = row(None, button("Cancel", dialog.reject), proceed)
    dialog.setLayout(column(*choices.values(), label(advice, "hint", wrap=False), buttons))
    dialog.accepted.connect(write)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def report(context: Context, parent: QWidget) -> None:
    """Ask where to save the report, and write it."""
    folder = context.project.path
    suggested = folder.parent / portable_name(f"{folder.name} report.html")
    if chosen := choose_new_file(parent, "Save the report", suggested, "Web page (*.html)"):
        work = partial(exporting.write_report, context.project, chosen.path, confirmed=chosen.confirmed)
        done = f"Wrote {chosen.path}. Open it in any browser."
        context.tasks.start("Writing the report", work, lambda _: tell(parent, done))

"""Where the researcher names factors, levels and units for the figures."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from lingual_al.gui.widgets import forms, holder, label, row, scrolled
from lingual_al.gui.widgets.theme import size_when_dressed
from lingual_al.project.folder import Project
from lingual_al.workflows.listening.results.arrangement import ANSWER, GROUP
from lingual_al.workflows.listening.results.naming import save_names, variables_of
from lingual_al.workflows.listening.results.readout import Readout

_TALLEST = 440  # pixels


def ask_for_names(parent: QWidget, project: Project, readout: Readout, then: Callable[[], object]) -> None:
    """`then` is called once the names are stored."""
    figures = project.settings.figures
    names: dict[str, QLineEdit] = {}
    units: dict[str, QLineEdit] = {}
    levels: dict[str, dict[str, QLineEdit]] = {}
    form = QFormLayout()
    variables = variables_of(readout)
    captions = {ANSWER: "The labels", GROUP: "group"}
    for variable in variables:
        key, caption = variable.key, captions.get(variable.key, variable.key)
        if key != ANSWER:
            names[key] = _field(f"Name of {caption}", figures.names.get(key, ""), caption)
            line = row((names[key], 3))
            if variable.is_numeric:
                units[key] = _field(f"Unit of {caption}", project.settings.listening.units.get(key, ""), "unit")
                line.addWidget(units[key], 1)
            form.addRow(label(caption, wrap=False), line)
    for variable in variables:
        key, caption = variable.key, captions.get(variable.key, variable.key)
        if variable.levels:
            form.addRow(label(caption if key == ANSWER else f"Levels of {caption}", "heading", wrap=False))
        levels[key] = {}
        for level in variable.levels:
            levels[key][level] = _field(f"Name of {caption} {level}", figures.levels.get(key, {}).get(level, ""), level)
            form.addRow(label(level, wrap=False), levels[key][level])

    def store() -> None:
        save_names(project, _texts(names), _texts(units), {key: _texts(fields) for key, fields in levels.items()})
        then()

    fields = holder(form)
    height = size_when_dressed(fields, fields.sizeHint).height()
    area = scrolled(fields)
    area.setMinimumSize(500, min(height, _TALLEST))
    advice = "Figures use these names, and the data keep theirs. Units, such as ms, go on axes and in the numbers."
    forms.ask(parent, "Names and units", advice, {"": area}, store)
    next(iter(names.values())).setFocus()


def _field(name: str, text: str, usual: str) -> QLineEdit:
    field = QLineEdit(text, placeholderText=usual)
    field.setAccessibleName(name)
    return field


def _texts(fields: dict[str, QLineEdit]) -> dict[str, str]:
    return {key: field.text() for key, field in fields.items()}

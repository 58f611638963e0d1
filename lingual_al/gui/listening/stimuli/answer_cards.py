"""The cards that set what listeners can answer, and with which keys. Each kind of answer shows only its own fields."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from lingual_al.cues.scale import MAX_CATEGORIES
from lingual_al.gui.listening.stimuli.form import Form
from lingual_al.gui.widgets import button, holder, label
from lingual_al.project.settings.listening import NAMED_KEYS, ListeningSettings
from lingual_al.workflows.listening.stimuli import answer_settings
from lingual_al.workflows.listening.stimuli.answer_settings import ResponseKind, kind_of
from lingual_al.workflows.listening.stimuli.settings import change_setting, rename_label, swap_labels

_KIND_CHOICES: dict[str, str] = {
    ResponseKind.TWO_CHOICES: "Two choices",
    ResponseKind.CATEGORIES: "Three or more categories",
    ResponseKind.RATING: "A rating scale",
    ResponseKind.SLIDER: "A slider",
}
_ABOUT_KIND = {
    ResponseKind.TWO_CHOICES: "Weights are positive towards the first.",
    ResponseKind.CATEGORIES: "Each label gets its own weights, against the reference.",
    ResponseKind.RATING: "The scale has 3 to 11 points. Weights are positive towards its high end.",
    ResponseKind.SLIDER: "Weights are positive towards the high end.",
}
_SIDES = {
    ResponseKind.TWO_CHOICES: "Swap the buttons' sides for every other participant",
    ResponseKind.CATEGORIES: "Rotate the buttons' order from one participant to the next",
    ResponseKind.RATING: "Turn the scale round for every other participant",
    ResponseKind.SLIDER: "Turn the slider round for every other participant",
}
_FARTHEST_END = 10_000


def _is(*kinds: ResponseKind) -> Callable[[ListeningSettings], bool]:
    return lambda settings: kind_of(settings) in kinds


def answers_card(form: Form) -> QWidget:
    project = form.project
    card = form.card("Answers")
    form.choice(
        "Kind of answer", _KIND_CHOICES, kind_of, lambda kind: answer_settings.set_kind(project, ResponseKind(kind))
    )
    form.hint(
        lambda settings: f"Labels go into the data; stored answers follow a new name. {_ABOUT_KIND[kind_of(settings)]}"
    )
    with form.only_when(_is(ResponseKind.TWO_CHOICES)):
        for index, ordinal in enumerate(("First", "Second")):
            form.line(f"{ordinal} label", partial(_label, index), partial(rename_label, project, index))
            form.line(f"{ordinal} button reads", partial(_button_text, index), partial(_set_button_text, form, index))
        form.action("Swap first and second", partial(swap_labels, project))
    with form.only_when(_is(ResponseKind.CATEGORIES)):
        _categories(form)
    with form.only_when(_is(ResponseKind.RATING, ResponseKind.SLIDER)):
        for index, end, name in ((1, "Low", "lowest"), (0, "High", "highest")):
            form.line(f"{end} end's label", partial(_label, index), partial(rename_label, project, index))
            form.line(f"{end} end reads", partial(_button_text, index), partial(_set_button_text, form, index))
            read, write = partial(_end, name), partial(answer_settings.set_end, project, name)
            form.whole_number(f"{end} end's number", -_FARTHEST_END, _FARTHEST_END, read, write)
        form.action("Swap the ends", partial(swap_labels, project))
    return card


def _categories(form: Form) -> None:
    project = form.project
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.addWidget(label("Label", "hint"), 0, 0)
    grid.addWidget(label("Its button reads", "hint"), 0, 1)
    lines: list[list[QWidget]] = []
    for index in range(MAX_CATEGORIES):
        name = form.line_field(partial(_label, index), partial(rename_label, project, index))
        text = form.line_field(partial(_button_text, index), partial(_set_button_text, form, index))
        up = button("Move up", partial(form.apply, partial(answer_settings.move_category_up, project, index)))
        remove = button("Remove", partial(form.apply, partial(answer_settings.remove_category, project, index)))
        up.setEnabled(index > 0)
        name.setAccessibleName(f"Label {index + 1}")
        text.setAccessibleName(f"Button {index + 1} reads")
        up.setAccessibleName(f"Move label {index + 1} up")
        remove.setAccessibleName(f"Remove label {index + 1}")
        lines.append([name, text, up, remove])
        for position, widget in enumerate(lines[-1]):
            grid.addWidget(widget, index + 1, position)
    form.note(holder(grid))
    add = form.action("Add a category", partial(answer_settings.add_category, project))
    form.choice(
        "Reference",
        lambda settings: {name: name for name in settings.labels},
        lambda settings: settings.scale.reference,
        partial(change_setting, project, "reference_label"),
    )

    def show(settings: ListeningSettings) -> None:
        add.setEnabled(len(settings.labels) < MAX_CATEGORIES)
        for index, line in enumerate(lines):
            for widget in line:
                widget.setVisible(index < len(settings.labels))

    form.on_show(show)


def keys_card(form: Form) -> QWidget:
    project = form.project
    card = form.card("Keys", f"One character, or one of {', '.join(NAMED_KEYS)}.")

    def key_at(side: int, settings: ListeningSettings) -> str:
        return settings.response_keys[side] if settings.response_keys else ""

    def set_key(side: int, key: str) -> None:
        keys = list(form.settings.response_keys)
        keys[side] = key
        answer_settings.set_keys(project, keys)

    with form.only_when(_is(ResponseKind.TWO_CHOICES)):
        form.line("Left button's key", partial(key_at, 0), partial(set_key, 0))
        form.line("Right button's key", partial(key_at, 1), partial(set_key, 1))
    with form.only_when(_is(ResponseKind.CATEGORIES, ResponseKind.RATING)):
        form.line(
            "Keys, from left to right",
            lambda settings: " ".join(settings.response_keys),
            lambda typed: answer_settings.set_keys(project, typed.split()),
        )
    form.text("Replay key", "replay_key")
    sides = form.check("", "counterbalance_sides")
    form.on_show(lambda settings: sides.setText(_SIDES[kind_of(settings)]))
    return card


def _label(index: int, settings: ListeningSettings) -> str:
    return settings.labels[index] if index < len(settings.labels) else ""


def _button_text(index: int, settings: ListeningSettings) -> str:
    return settings.button(_label(index, settings))


def _set_button_text(form: Form, index: int, text: str) -> None:
    change_setting(form.project, "buttons", form.settings.buttons | {form.settings.labels[index]: text})


def _end(name: str, settings: ListeningSettings) -> int:
    return settings.scale.lowest if name == "lowest" else settings.scale.highest

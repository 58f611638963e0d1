"""Asking which track and channel of a recording is analysed, with a way to hear each."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QDialog, QFrame, QGridLayout, QRadioButton, QScrollArea, QWidget

from lingual_al.audio.playback import Player
from lingual_al.audio.source import Source
from lingual_al.errors import UserError
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, holder, label, row
from lingual_al.gui.widgets.theme import size_when_dressed
from lingual_al.workflows.annotation.recordings import wording
from lingual_al.workflows.annotation.recordings.sound_choices import SoundChoice, SoundQuestion, file_questions

_MOST_HEIGHT = 320  # pixels of choices, beyond which they scroll


class SoundDialog(QDialog):
    """`then` is given the choice, and whether it also holds for the other recordings that wait for one."""

    def __init__(
        self, parent: QWidget, question: SoundQuestion, player: Player, then: Callable[[SoundChoice, bool], object]
    ) -> None:
        super().__init__(parent)
        self._question = question
        self._player = player
        self._then = then
        self.choices = QButtonGroup(self)
        self.for_all = QCheckBox(wording.also_for(question.also_waiting))
        self._problem = label(role="warning")
        proceed = button("OK", self._submit, primary=True)
        proceed.setEnabled(question.current is not None)
        self.choices.idToggled.connect(lambda: proceed.setEnabled(True))
        buttons = row(None, button("Cancel", self.reject), proceed)
        self.setLayout(
            column(label(wording.sound_advice(question)), self._list(), self.for_all, self._problem, buttons)
        )
        self.for_all.setVisible(bool(question.also_waiting))
        proceed.setDefault(True)
        self.setWindowTitle("Track and channel")
        self.setMinimumWidth(440)
        self.finished.connect(lambda: player.stop())
        self.finished.connect(self.deleteLater)

    def _list(self) -> QScrollArea:
        choices = self._question.choices
        with_track = len({choice.source.track for choice in choices}) > 1
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        for index, choice in enumerate(choices):
            caption = wording.sound_caption(choice, with_track=with_track)
            option = QRadioButton(caption.replace("&", "&&"))
            option.setChecked(choice == self._question.current)
            self.choices.addButton(option, index)
            listen = button("Listen", partial(self._listen, choice))
            listen.setAccessibleName(f"Listen to {caption}")
            listen.setAutoDefault(False)
            grid.addWidget(option, index, 0)
            grid.addWidget(listen, index, 1)
        rows = holder(grid)
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setFixedHeight(min(size_when_dressed(rows, rows.sizeHint).height(), _MOST_HEIGHT))
        area.setWidget(rows)
        return area

    def _listen(self, choice: SoundChoice) -> None:
        try:
            self._player.play(*choice.passage())
        except UserError as error:
            self._problem.setText(str(error))

    def _submit(self) -> None:
        try:
            self._then(self._question.choices[self.choices.checkedId()], self.for_all.isChecked())
        except UserError as error:
            self._problem.setText(str(error))
        else:
            self.accept()


def ask_about_files(
    parent: QWidget, context: Context, files: Sequence[Path], then: Callable[[dict[Path, Source]], object]
) -> None:
    """Ask about each file with several voices, and give `then` the sounds that were chosen. Cancelling ends it all."""
    chosen: dict[Path, Source] = {}

    def ask_next(questions: dict[Path, SoundQuestion]) -> None:
        waiting = [file for file in questions if file not in chosen]
        if not waiting:
            then(chosen)
            return
        first, *others = waiting
        alike = [file for file in others if len(questions[file].choices) == len(questions[first].choices)]

        def note(choice: SoundChoice, for_all: bool) -> None:
            for file in [first, *alike] if for_all else [first]:
                chosen[file] = Source.chosen(file, choice.source.track, choice.source.choice)

        dialog = SoundDialog(parent, questions[first]._replace(also_waiting=len(alike)), context.player, note)
        dialog.accepted.connect(partial(ask_next, questions))
        dialog.open()

    context.tasks.start("Comparing channels", partial(file_questions, files), ask_next)

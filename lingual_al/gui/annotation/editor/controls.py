"""The buttons above the canvas, the column beside it, and the menu of the right mouse button."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLayout, QMenu, QPushButton, QSizePolicy, QWidget

from lingual_al.gui.annotation.editor.action_ids import EditorAction
from lingual_al.gui.annotation.editor.heard import HeardBox
from lingual_al.gui.annotation.editor.side import ExampleList, RecordingList
from lingual_al.gui.annotation.raters.name import RaterButton
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets import button, column, holder, label, row
from lingual_al.gui.widgets.theme import size_when_dressed
from lingual_al.workflows.annotation.editor import wording
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.recordings.wording import CHANNEL_WANTED

_SIDE_WIDTH = 210
_ROOMY = 1080  # pixels of the page's width, above which every button fits
_SPEEDS = (EditorAction.FULL_SPEED, EditorAction.THREE_QUARTER_SPEED, EditorAction.HALF_SPEED)
_FOR_THE_SELECTION = (
    (EditorAction.PLAY_OR_STOP, EditorAction.ZOOM_TO_SELECTION),
    (EditorAction.NUCLEUS, EditorAction.BACKGROUND, EditorAction.WITHDRAW, EditorAction.DELETE),
    (EditorAction.ADD_STRETCH, EditorAction.REMOVE_STRETCH),
    (EditorAction.OCTAVE_UP, EditorAction.OCTAVE_DOWN, EditorAction.UNVOICE),
    (EditorAction.GIVE_TO_SPEAKER, EditorAction.LEAVE_OUT),
    (EditorAction.TRANSCRIBE, EditorAction.ACCEPT_WORDS),
    (EditorAction.SAVE_FIGURE, EditorAction.SAVE_CLIP),
)


class Controls:
    """The buttons run items of the action table, and a click leaves the keyboard with the canvas."""

    def __init__(
        self, context: Context, actions: Sequence[Action], recording_list: RecordingList, try_again: Callable[[], None]
    ) -> None:
        self._actions = {action.id: action for action in actions}
        self.boxes: dict[EditorAction, QCheckBox] = {}
        self.bar = self._make_bar()
        self.problem = label(role="warning")
        self._remedies = self._button_for(EditorAction.RELINK), _button("Try again", try_again)
        self._choose = self._button_for(EditorAction.CHOOSE_SOUND, "Choose…", primary=True)
        self.banner = holder(row((self.problem, 1), *self._remedies, self._choose), card=True)
        self.side = self._make_side(context, recording_list)
        for part in (self.heard, self.landmarks, self.banner, self.alike, *self._dispensable):
            part.hide()

    def show_state(self, editor: Editor | None, problem: str, page_width: int) -> None:
        """Bring every control up to date. `problem` says why the sound is missing, or is ""."""
        for speed in _SPEEDS:
            if self._is_checked(speed):
                self.speed.setCurrentIndex(self.speed.findData(speed.value))
        for action_id, box in self.boxes.items():
            box.setChecked(self._is_checked(action_id))
        self.blindness.setText(wording.blindness(editor) if editor else "")
        self.undo.setEnabled(bool(editor and editor.history.done))
        self.redo.setEnabled(bool(editor and editor.history.undone))
        for_stimuli = self._is_checked(EditorAction.SHOW_LANDMARKS)
        self.judging.setVisible(not for_stimuli)
        self.landmarks.setVisible(for_stimuli)
        self.alike.setVisible(self._is_checked(EditorAction.SHOW_SUGGESTIONS))
        for part in self._dispensable:
            part.setVisible(page_width > _ROOMY)
        self.heard.show_editor(editor)
        self._choose.setVisible(problem == CHANNEL_WANTED)
        for remedy in self._remedies:
            remedy.setVisible(problem != CHANNEL_WANTED)
        self.problem.setText(problem)
        self.banner.setVisible(bool(problem))

    def run(self, action_id: EditorAction) -> None:
        self._actions[action_id].run_if_enabled()

    def show_playing(self, playing: bool) -> None:
        self.play.setText("Stop" if playing else "Play")

    def pop_up(self, canvas: QWidget, place: QPoint) -> None:
        """Offer what can be done to the selection, at a place on the canvas."""
        menu = QMenu(canvas)
        for group in _FOR_THE_SELECTION:
            for action_id in group:
                action = self._actions[action_id]
                menu.addAction(f"{action.text}\t{action.keys[0]}", action.run)
            menu.addSeparator()
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(canvas.mapToGlobal(place))

    def _make_bar(self) -> QLayout:
        self.play = self._button_for(EditorAction.PLAY_OR_STOP, "Play")
        self.play.setMinimumWidth(size_when_dressed(self.play, self.play.sizeHint).width() + 8)
        self.speed = self._make_speed_box()
        self.heard = HeardBox()
        loop = self._box_for(EditorAction.LOOP, "Loop")
        previous = self._button_for(EditorAction.PREVIOUS_STRETCH, "Previous (P)")
        following = self._button_for(EditorAction.NEXT_STRETCH, "Next stretch (N)")
        nucleus = self._button_for(EditorAction.NUCLEUS, "Nucleus (A)", primary=True)
        background = self._button_for(EditorAction.BACKGROUND, "Background (B)")
        self.judging = _tight(row(previous, following, nucleus, background))
        accent = self._button_for(EditorAction.MARK_ACCENT)
        final_word = self._button_for(EditorAction.MARK_FINAL_WORD)
        self.landmarks = _tight(row(accent, final_word, self._button_for(EditorAction.NEXT_RECORDING)))
        self.undo = self._button_for(EditorAction.UNDO)
        self.redo = self._button_for(EditorAction.REDO)
        self._dispensable = previous, self.undo, self.redo  # their keys and menu items do in a narrow window
        return row(
            self.play, self.heard, self.speed, loop, None, self.judging, self.landmarks, None, row(self.undo, self.redo)
        )

    def _make_speed_box(self) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName("Speed")
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for speed in _SPEEDS:
            box.addItem(self._actions[speed].text, speed.value)
        box.activated.connect(lambda index: self._actions[box.itemData(index)].run())
        return box

    def _make_side(self, context: Context, recording_list: RecordingList) -> QFrame:
        self.rater = RaterButton(context)
        self.rater.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.rater.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        add = _button("Add…", self._actions[EditorAction.ADD_RECORDINGS].run)
        speakers = self._button_for(EditorAction.NAME_SPEAKERS, "Speakers…")
        self.blindness = label(role="hint")
        others = self._box_for(EditorAction.SHOW_OTHERS, "Show other raters")
        suggestions = self._box_for(EditorAction.SHOW_SUGGESTIONS, "Show suggestions")
        shown = column(self.blindness, others, suggestions)
        self.examples = ExampleList(context)
        self.alike = _tight(column(label("Most like it (click to play)", "hint"), (self.examples, 100), None))
        side = _tight(column(self.rater, (recording_list, 1), row(add, speakers), shown, (self.alike, 1)))
        side.setFixedWidth(_SIDE_WIDTH)
        return side

    def _button_for(self, action_id: EditorAction, text: str = "", *, primary: bool = False) -> QPushButton:
        """A button that runs an action. Unless given a shorter text, it has the action's."""
        action = self._actions[action_id]
        made = _button(text or action.text, action.run, primary=primary)
        if action.keys:
            made.setToolTip(f"{action.text}  ({action.keys[0]})")
        return made

    def _box_for(self, action_id: EditorAction, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        box.clicked.connect(lambda: self._actions[action_id].run())
        self.boxes[action_id] = box
        return box

    def _is_checked(self, action_id: EditorAction) -> bool:
        checked = self._actions[action_id].checked
        return checked is not None and checked()


def _button(text: str, run: Callable[[], object], *, primary: bool = False) -> QPushButton:
    made = button(text, run, primary=primary)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def _tight(layout: QLayout) -> QFrame:
    layout.setContentsMargins(0, 0, 0, 0)
    return holder(layout)

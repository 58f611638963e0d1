"""The editor's one table of actions, for its menus, buttons, keys and help sheet. The keys follow Praat's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from lingual_al.gui.annotation.editor import judging, tier_questions
from lingual_al.gui.annotation.editor.action_ids import EditorAction as Id
from lingual_al.gui.annotation.editor.action_ids import nucleus_type_id
from lingual_al.gui.annotation.editor.canvas import Canvas
from lingual_al.gui.annotation.editor.details import Details
from lingual_al.gui.annotation.editor.playing import EditorPlayer
from lingual_al.gui.annotation.editor.questions import EditorCommand, EditorQuestions
from lingual_al.gui.annotation.editor.side import RecordingList
from lingual_al.gui.annotation.editor.transcribing import Transcriber
from lingual_al.gui.annotation.marks import excerpts
from lingual_al.gui.annotation.recordings.menu import RecordingMenu
from lingual_al.gui.shell.actions import Action
from lingual_al.gui.shell.page import Context
from lingual_al.gui.widgets.devices import output_action
from lingual_al.project.marks import BACKGROUND, NUCLEUS
from lingual_al.workflows.annotation.editor import edits, navigation
from lingual_al.workflows.annotation.editor.model import Editor
from lingual_al.workflows.annotation.editor.options import EditorOption, EditorOptions
from lingual_al.workflows.annotation.editor.rows import RowKind
from lingual_al.workflows.annotation.editor.text import keys as text_keys
from lingual_al.workflows.annotation.editor.text import links, tiers
from lingual_al.workflows.annotation.editor.text.transcribing import accept_words

# Lists and buttons need these keys too, so they work only while the canvas has the focus.
_CANVAS_ONLY = {"Tab", "Shift+Tab", "Space", "Shift+Space", "Return", "Left", "Right", "Home", "End", "PgUp", "PgDown"}
_MOST_TYPES = 9  # one for each digit key
_PAGE = 0.8  # of the window, so that a little of it stays in view

Groups = list[list[Action]]  # a menu's items, with a line between the groups


@dataclass(frozen=True)
class EditorActions:
    """The table, and the parts of the page that its actions work on."""

    context: Context
    parent: QWidget  # of dialogs
    options: EditorOptions
    canvas: Canvas
    details: Details
    recording_list: RecordingList
    recording_menu: RecordingMenu
    player: EditorPlayer
    questions: EditorQuestions
    transcriber: Transcriber
    edit: Callable[[EditorCommand], None]
    toggle: Callable[[EditorOption], None]

    def table(self) -> list[Action]:
        """Every action, in the order of the menus."""
        menus = {
            "File": self._file_menu(),
            "Edit": self._edit_menu(),
            "View": self._view_menu(),
            "Play": self._play_menu(),
            "Mark": self._mark_menu(),
            "Tier": self._tier_menu(),
            "Recording": self._recording_menu(),
        }
        table = []
        for menu, groups in menus.items():
            for group in groups:
                for action in group:
                    opens_a_later_group = action is group[0] and group is not groups[0]
                    table.append(replace(action, menu=menu, apart=opens_a_later_group))
        return table

    def _file_menu(self) -> Groups:
        save_figure = partial(excerpts.preview_figure, self.context, self.parent)
        save_clip = partial(excerpts.ask_to_save_clip, self.context, self.parent)
        return [
            [_action(Id.ADD_RECORDINGS, "Add recordings…", self.recording_menu.choose_and_add, "Ctrl+R")],
            [
                self._item(Id.SAVE_FIGURE, "Save the selection as a figure…", save_figure, "Ctrl+Shift+F"),
                self._item(Id.SAVE_CLIP, "Save the selection as a sound clip…", save_clip, "Ctrl+Shift+S"),
            ],
        ]

    def _edit_menu(self) -> Groups:
        item = self._item
        return [
            [
                item(Id.UNDO, "Undo", edits.undo, "Ctrl+Z", when=lambda editor: editor.history.done),
                item(Id.REDO, "Redo", edits.redo, "Ctrl+Shift+Z", "Ctrl+Y", when=lambda editor: editor.history.undone),
                item(Id.DELETE, "Delete", text_keys.delete, "Del", "Backspace"),
            ],
            [
                item(Id.NEXT_INTERVAL, "Select the next interval", partial(_step_interval, step=1), "Alt+Right"),
                item(
                    Id.PREVIOUS_INTERVAL, "Select the previous interval", partial(_step_interval, step=-1), "Alt+Left"
                ),
                item(Id.TIER_BELOW, "Select the tier below", partial(navigation.step_across, step=1), "Alt+Down"),
                item(Id.TIER_ABOVE, "Select the tier above", partial(navigation.step_across, step=-1), "Alt+Up"),
                item(Id.SELECT_WINDOW, "Select the window", navigation.select_window, "Ctrl+Shift+A"),
            ],
            [
                item(Id.CURSOR_RIGHT, "Move the cursor right", partial(navigation.move_cursor, step=1), "Right"),
                item(Id.CURSOR_LEFT, "Move the cursor left", partial(navigation.move_cursor, step=-1), "Left"),
                item(Id.END_RIGHT, "Move the end right", partial(edits.nudge, end_steps=1), "Shift+Right"),
                item(Id.END_LEFT, "Move the end left", partial(edits.nudge, end_steps=-1), "Shift+Left"),
                item(Id.START_RIGHT, "Move the start right", partial(edits.nudge, start_steps=1), "Ctrl+Right"),
                item(Id.START_LEFT, "Move the start left", partial(edits.nudge, start_steps=-1), "Ctrl+Left"),
            ],
            [
                item(Id.OCTAVE_UP, "Move f0 an octave up", partial(edits.repair, kind="up"), "Ctrl+Up"),
                item(Id.OCTAVE_DOWN, "Move f0 an octave down", partial(edits.repair, kind="down"), "Ctrl+Down"),
                item(Id.UNVOICE, "Unvoice", partial(edits.repair, kind="unvoice"), "Ctrl+U"),
            ],
        ]

    def _view_menu(self) -> Groups:
        item = self._item
        return [
            [
                item(Id.SHOW_ALL, "Show all", lambda editor: editor.timeline.show_all(), "Ctrl+A"),
                item(Id.ZOOM_IN, "Zoom in", lambda editor: editor.timeline.zoom(0.5), "Ctrl+I"),
                item(Id.ZOOM_OUT, "Zoom out", lambda editor: editor.timeline.zoom(2), "Ctrl+O"),
                item(
                    Id.ZOOM_TO_SELECTION,
                    "Zoom to the selection",
                    lambda editor: editor.timeline.zoom_to_selection(),
                    "Ctrl+N",
                ),
                item(Id.ZOOM_BACK, "Zoom back", lambda editor: editor.timeline.zoom_back(), "Ctrl+B"),
            ],
            [
                item(Id.PAGE_FORWARD, "Scroll a page forward", lambda editor: editor.timeline.scroll(_PAGE), "PgDown"),
                item(Id.PAGE_BACK, "Scroll a page back", lambda editor: editor.timeline.scroll(-_PAGE), "PgUp"),
                item(Id.GO_TO_START, "Go to the start", lambda editor: editor.put_cursor(0), "Home"),
                item(Id.GO_TO_END, "Go to the end", lambda editor: editor.put_cursor(editor.timeline.duration), "End"),
            ],
            [
                self._option(Id.SEMITONES, "f0 in semitones", EditorOption.SEMITONES, "T"),
                self._option(Id.SPECTROGRAM, "Spectrogram", EditorOption.SPECTROGRAM),
                self._option(Id.INTENSITY, "Intensity", EditorOption.INTENSITY),
                self._option(Id.SHOW_SYLLABLES, "The last two syllables", EditorOption.SYLLABLES),
            ],
            [
                self._option(Id.SHOW_OTHERS, "Other raters and the grade", EditorOption.OTHERS),
                self._option(Id.SHOW_SUGGESTIONS, "The detector's suggestions", EditorOption.SUGGESTIONS),
            ],
            [
                self._option(Id.SHOW_LANDMARKS, "Buttons for making stimuli", EditorOption.LANDMARKS),
                _action(Id.MOVE_FOCUS, "Leave or enter the contours", self._move_focus, "F6"),
            ],
        ]

    def _play_menu(self) -> Groups:
        item = self._item
        return [
            [
                item(Id.PLAY_OR_STOP, "Play or stop", self.player.play_or_stop, "Tab", "Space"),
                item(Id.PLAY_WINDOW, "Play the window", self.player.play_window, "Shift+Tab"),
                item(Id.PLAY_ON, "Play on from the cursor", self.player.play_on, "C"),
                item(Id.PLAY_LEAD_IN, "Play with what leads up to it", self.player.play_lead_in, "Shift+Space"),
                _action(Id.STOP, "Stop", self.player.interrupt, "Esc"),
            ],
            [
                item(
                    Id.HEAR_NEXT,
                    "Hear the other channel, or both",
                    self.player.hear_next,
                    "H",
                    when=lambda editor: editor.channels,
                ),
                self._option(Id.LOOP, "Loop", EditorOption.LOOP, "L"),
                self._speed(Id.FULL_SPEED, "Full speed", 1.0, "F2"),
                self._speed(Id.THREE_QUARTER_SPEED, "¾ speed", 0.75, "F3"),
                self._speed(Id.HALF_SPEED, "½ speed", 0.5, "F4"),
            ],
            [replace(output_action("", self.context, self.parent), id=Id.SOUND_OUTPUT)],
        ]

    def _mark_menu(self) -> Groups:
        item = self._item
        player = self.player
        tag = partial(judging.tag, player)
        types = self.context.project.settings.annotation.types[:_MOST_TYPES]
        typed_nuclei = [
            item(nucleus_type_id(number), f"Nucleus, {name}", partial(tag, label=NUCLEUS, type_=name), str(number))
            for number, name in enumerate(types, 1)
        ]
        return [
            [
                item(Id.NEXT_STRETCH, "Next stretch", partial(judging.step_stretch, player, step=1), "N"),
                item(Id.PREVIOUS_STRETCH, "Previous stretch", partial(judging.step_stretch, player, step=-1), "P"),
                item(Id.NEXT_UNJUDGED, "Next stretch not judged", partial(judging.next_unjudged, player), "Shift+N"),
                item(Id.NEXT_SUGGESTION, "Next suggestion", partial(judging.next_suggestion, player), "D"),
                item(Id.NEXT_RISE, "Next rise before a short silence", partial(judging.next_rise, player), "Shift+D"),
                item(Id.NEXT_FLAGGED, "Next mark without a stretch", partial(judging.next_flagged, player), "M"),
            ],
            [
                item(Id.NUCLEUS, "Nucleus (ant)", partial(tag, label=NUCLEUS), "A"),
                *typed_nuclei,
                item(Id.BACKGROUND, "Background (bcg)", partial(tag, label=BACKGROUND), "B"),
                item(Id.WRITE_NOTE, "Write a note", self._write_note, when=lambda editor: editor.mark),
                item(Id.JUDGE_REST, "Judge the unmarked stretches as background", edits.judge_rest, "J"),
                item(Id.WITHDRAW, "Take back my judgement", edits.withdraw, "U"),
            ],
            [
                item(Id.ADD_STRETCH, "Put on the list of stretches", edits.add_stretch, "S"),
                item(Id.REMOVE_STRETCH, "Take off the list of stretches", edits.remove_stretch, "Shift+Del"),
            ],
            [
                item(Id.MARK_ACCENT, "Accented syllable", partial(edits.mark_landmark, label=edits.ACCENT), "Shift+A"),
                item(Id.MARK_FINAL_WORD, "Final word", partial(edits.mark_landmark, label=edits.FINAL_WORD), "Shift+F"),
            ],
            [
                self._option(Id.ADVANCE, "Go to the next stretch after tagging", EditorOption.ADVANCE),
                self._option(Id.SNAP, "Snap to pauses", EditorOption.SNAP),
            ],
        ]

    def _tier_menu(self) -> Groups:
        item = self._item
        describe = partial(tier_questions.ask_name_and_channel, self.parent, self.edit)
        return [
            [
                item(Id.TRANSCRIBE, "Transcribe…", self.transcriber.ask, "Ctrl+Shift+T"),
                item(Id.ACCEPT_WORDS, "Accept the selected machine-made words", accept_words, "Ctrl+K"),
            ],
            [
                item(Id.NEW_TIER, "New tier…", partial(tier_questions.ask_new_tier, self.parent, self.edit), "Ctrl+T"),
                item(Id.DESCRIBE_TIER, "Name and channel…", describe, when=_on_text_tier),
                item(Id.REMOVE_TIER, "Remove the tier", tiers.remove_tier, when=_on_text_tier),
            ],
            [
                item(Id.ADD_BOUNDARY, "Add a boundary; on a mark, write a note", self._enter, "Return", "Enter"),
                item(Id.REMOVE_BOUNDARY, "Remove the boundary or point", text_keys.remove_boundary, "Alt+Backspace"),
            ],
            [
                item(Id.LINK, "Link a word and its rendering", links.link, "Ctrl+L"),
                item(Id.UNLINK, "Remove the link", links.unlink, "Ctrl+Shift+L"),
            ],
        ]

    def _recording_menu(self) -> Groups:
        item = self._item
        return [
            [
                item(Id.NEXT_RECORDING, "Next recording", lambda _: self.recording_list.step(1), "Ctrl+PgDown"),
                item(Id.PREVIOUS_RECORDING, "Previous recording", lambda _: self.recording_list.step(-1), "Ctrl+PgUp"),
            ],
            [
                item(Id.NAME_SPEAKERS, "Name the speakers…", self.questions.name_speakers, "Shift+G"),
                item(Id.GIVE_TO_SPEAKER, "Give the selection to another speaker…", self.questions.give_to_speaker, "G"),
                item(Id.LEAVE_OUT, "Leave the selection out", edits.leave_out, "X"),
            ],
            [
                item(Id.PITCH_RANGE, "Pitch range…", self.questions.set_pitch_range),
                item(Id.CHOOSE_SOUND, "Track and channel…", self.questions.choose_sound),
            ],
            [
                item(Id.RELINK, "Relink…", lambda editor: self.recording_menu.relink(editor.recording)),
                item(Id.REMOVE_RECORDINGS, "Remove from the list…", self._remove_recordings),
            ],
        ]

    def _item(
        self, action_id: str, text: str, run: EditorCommand, *keys: str, when: EditorCommand = lambda _: True
    ) -> Action:
        """An action on the open recording. It is enabled while there is one and `when` holds for it."""

        def enabled() -> bool:
            return self.canvas.editor is not None and bool(when(self.canvas.editor))

        scope = self.canvas if _CANVAS_ONLY.intersection(keys) else None
        return replace(_action(action_id, text, partial(self.edit, run), *keys), enabled=enabled, scope=scope)

    def _option(self, action_id: str, text: str, option: EditorOption, *keys: str) -> Action:
        action = _action(action_id, text, partial(self.toggle, option), *keys)
        return replace(action, checked=partial(self.options.is_on, option))

    def _speed(self, action_id: str, text: str, speed: float, key: str) -> Action:
        action = _action(action_id, text, partial(self.player.set_speed, speed), key)
        return replace(action, checked=lambda: self.options.speed == speed)

    def _move_focus(self) -> None:
        if self.canvas.hasFocus():
            self.recording_list.setFocus()
        else:
            self.canvas.setFocus()

    def _enter(self, editor: Editor) -> None:
        if editor.mark:
            self._write_note(editor)
        else:
            text_keys.add_boundaries(editor)

    def _write_note(self, editor: Editor) -> None:
        self.details.note.setFocus()

    def _remove_recordings(self, editor: Editor) -> None:
        self.recording_menu.remove(self.recording_list.selected_or(editor.recording.id), editor.recording)


def _action(action_id: str, text: str, run: Callable[[], object], *keys: str) -> Action:
    """An action that is yet to be given its menu."""
    return Action(menu="", text=text, run=run, keys=keys, id=action_id)


def _on_text_tier(editor: Editor) -> bool:
    return editor.active.kind == RowKind.TEXT


def _step_interval(editor: Editor, step: int) -> None:
    navigation.step_along(editor, editor.active, step)

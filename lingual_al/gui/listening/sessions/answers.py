"""The part of the participant's window that takes the answer: buttons, a rating scale or a slider."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLabel, QSizePolicy, QWidget

from lingual_al.cues.scale import AnswerKind
from lingual_al.gui.listening.sessions.buttons import (
    AnswerButton,
    Button,
    centred_label,
    key_hint,
    on_white,
    read_picture,
    set_points,
)
from lingual_al.gui.listening.sessions.slider import SliderTrack
from lingual_al.gui.widgets import column, row
from lingual_al.project.stimuli import is_picture
from lingual_al.workflows.listening.participants.expected import is_right, right_span
from lingual_al.workflows.listening.sessions.procedure import Screen
from lingual_al.workflows.listening.sessions.sides import is_reversed, labels_from_left, options
from lingual_al.workflows.listening.sessions.trials import SessionTrials

CONFIRMING_KEYS = frozenset(["Space", "Return", "Enter"])
MOST_IN_A_ROW = 4  # of categories
_PICTURES_KEPT = 32


class AnswerPanel(QWidget):
    """Calls `answer` with a label. Unless `full`, it fits into a slim strip."""

    def __init__(self, trials: SessionTrials, answer: Callable[[str], None], points: int, *, full: bool) -> None:
        super().__init__()
        self._settings = trials.study.settings
        self._scale = self._settings.scale
        self._left_label = trials.session.left_label
        self._folder = trials.project.path
        self._answer = answer
        self._points = points
        self._full = full
        self._read_picture = lru_cache(_PICTURES_KEPT)(read_picture)
        self._ends: dict[str, QLabel] = {}  # of a scale, by label
        layout = self._make_layout()
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def draw(self, screen: Screen, *, new_trial: bool) -> None:
        raise NotImplementedError

    def take_key(self, names: Sequence[str], *, held: bool) -> bool:
        """Act on a key, given by the names that it may stand for. Returns whether it is one of this panel's."""
        raise NotImplementedError

    def _make_layout(self) -> QBoxLayout:
        raise NotImplementedError

    def _face(self, screen: Screen, label: str) -> tuple[str, QImage | None]:
        """What stands for a label in this trial."""
        shown = screen.buttons.get(label) or self._settings.button(label)
        return (label, self._read_picture(self._folder / shown)) if is_picture(shown) else (shown, None)

    def _between_ends(self, middle: QWidget | QBoxLayout) -> QBoxLayout:
        """A scale, with a caption for each of its ends."""
        labels = labels_from_left(self._scale, self._left_label)
        left, right = (centred_label("", self._points) for _ in labels)
        self._ends = dict(zip(labels, (left, right), strict=True))
        if not self._full:
            return row(left, (middle, 1), right)
        left.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        right.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        for end in (left, right):  # so that the scale keeps its place whatever they show
            end.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        return column((row((left, 2), None, (right, 2)), 1), (middle, 1))

    def _draw_ends(self, screen: Screen) -> None:
        for label, end in self._ends.items():
            text, picture = self._face(screen, label)
            end.setAccessibleName(text)
            if picture is None:
                end.setText(text)
            else:
                end.setPixmap(on_white(picture, end.size(), self.devicePixelRatioF()))


class ButtonPanel(AnswerPanel):
    """A button for each choice, or for each point of a rating scale."""

    def _make_layout(self) -> QBoxLayout:
        self.buttons: dict[str, AnswerButton] = {}  # by label, from left to right
        self._labels_by_key = {}
        for label, key in options(self._settings, self._left_label):
            is_own_number = self._scale.is_ordered and key == label
            hint = "" if is_own_number else key_hint(key, self._settings.texts)
            points = self._points * 3 // 2 if self._full else self._points
            self.buttons[label] = AnswerButton(hint, partial(self._answer, label), points)
            self._labels_by_key[key.title()] = label
        if not self._scale.is_ordered:
            return column(self._grid())
        for label, button in self.buttons.items():
            button.show_face(label.replace("-", "\N{MINUS SIGN}"))
            button.hint.setVisible(any(each.hint.text() for each in self.buttons.values()))
        points_row = row(*((button, 1) for button in self.buttons.values()))
        points_row.setSpacing(12 if self._full else 2)
        return self._between_ends(points_row)

    def _grid(self) -> QGridLayout:
        """One row or two. Each button spans two columns, so that a shorter second row can be centred."""
        count = len(self.buttons)
        width = count if count <= MOST_IN_A_ROW else math.ceil(count / 2)
        grid = QGridLayout()
        if self._full:
            grid.setSpacing(40 if count == 2 else 20)
        for place, button in enumerate(self.buttons.values()):
            line, position = divmod(place, width)
            grid.addWidget(button, line, 2 * position + line * (2 * width - count), 1, 2)
        for number in range(2 * width):
            grid.setColumnStretch(number, 1)
        return grid

    def draw(self, screen: Screen, *, new_trial: bool) -> None:
        if new_trial:
            self._draw_ends(screen)
            if not self._scale.is_ordered:
                for label, button in self.buttons.items():
                    button.show_face(*self._face(screen, label))
            self._fit_captions()
        for label, button in self.buttons.items():
            button.marked = bool(screen.expected) and is_right(self._scale, label, screen.expected)
            button.setEnabled("answer" in screen.allowed or label == screen.chosen or button.marked)
            button.setDown(label == screen.chosen)
            button.update()

    def take_key(self, names: Sequence[str], *, held: bool) -> bool:
        labels = [self._labels_by_key[name] for name in names if name in self._labels_by_key]
        if labels and not held:
            self._answer(labels[0])
        return bool(labels)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit_captions()

    def _fit_captions(self) -> None:
        """All have one size of type, so that none stands out."""
        points = min(button.fitting_points() for button in self.buttons.values())
        for button in self.buttons.values():
            set_points(button.caption, points)


class SliderPanel(AnswerPanel):
    """A place on the line counts only once it is confirmed."""

    def _make_layout(self) -> QBoxLayout:
        texts = self._settings.texts
        self.track = SliderTrack(self._points * 3 // 4)
        self.track.setAccessibleName(texts.question)
        space_replays = self._settings.replay_key.title() == "Space"
        hint = "Enter" if space_replays else texts.space_key
        self.confirm = Button(texts.confirm, hint, self._confirm, self._points)
        self.track.moved.connect(lambda: self.confirm.setEnabled(True))
        if not self._full:
            return row((self._between_ends(self.track), 4), (self.confirm, 1))
        left, right = (centred_label(key_hint(key, texts), 14, "hint") for key in ("Left", "Right"))
        confirming = row(left, None, (self.confirm, 1), None, right)
        for arrow in (left, right):
            arrow.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
            arrow.setFixedWidth(round(2 * self.track.point_at(0).x()))
        return column((self._between_ends(self.track), 1), confirming)

    def draw(self, screen: Screen, *, new_trial: bool) -> None:
        track = self.track
        if new_trial:
            self._draw_ends(screen)
            track.place = None
        if screen.chosen is not None:
            track.place = self._turned(self._scale.position_of(float(screen.chosen)))
        span = right_span(self._scale, screen.expected) if screen.expected else None
        track.marked = (self._turned(span[0]), self._turned(span[1])) if span else None
        track.locked = "answer" not in screen.allowed
        track.update()
        self.confirm.setEnabled(screen.chosen is not None or (track.place is not None and not track.locked))
        self.confirm.setDown(screen.chosen is not None)

    def take_key(self, names: Sequence[str], *, held: bool) -> bool:
        if "Left" in names or "Right" in names:
            self.track.step(-1 if "Left" in names else 1)
        elif "Home" in names or "End" in names:
            self.track.move_to(0 if "Home" in names else 1)
        elif CONFIRMING_KEYS.isdisjoint(names):
            return False
        elif not held:
            self._confirm()
        return True

    def _confirm(self) -> None:
        if self.track.place is not None:
            rating = self._scale.value_at(self._turned(self.track.place))
            self._answer(self._scale.label_of(round(rating, 6) + 0.0))  # adding 0.0 turns -0.0 into 0.0

    def _turned(self, position: float) -> float:
        """From a place on the screen to a position on the scale, or back."""
        return 1 - position if is_reversed(self._scale, self._left_label) else position


def make_panel(trials: SessionTrials, answer: Callable[[str], None], points: int, *, full: bool) -> AnswerPanel:
    kind = SliderPanel if trials.study.settings.answer_kind == AnswerKind.SLIDER else ButtonPanel
    return kind(trials, answer, points, full=full)

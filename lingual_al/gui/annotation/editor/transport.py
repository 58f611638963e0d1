"""Playing parts of the recording, and moving the playhead."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lingual_al.audio.playback import Playback, Player
from lingual_al.audio.source import ChannelChoice
from lingual_al.errors import UserError
from lingual_al.workflows.annotation.editor.options import EditorOption, EditorOptions
from lingual_al.workflows.annotation.editor.sound import EditorSound

_LONGEST_WAIT_S = 0.02


class _Passage(NamedTuple):
    """What is being played."""

    sound: EditorSound
    start: float
    end: float
    speed: float
    playback: Playback


class Transport(QObject):
    """Plays one passage at a time, at the speed and with the looping that the options give."""

    moved = Signal()  # the playhead, or playing started or stopped

    def __init__(self, player: Player, options: EditorOptions, parent: QObject) -> None:
        super().__init__(parent)
        self.playhead: float | None = None  # in seconds of the recording
        self._player = player
        self._options = options
        self._passage: _Passage | None = None
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._passage is not None

    def play(self, sound: EditorSound, start: float, end: float) -> None:
        self.stop()
        speed = self._options.speed
        loop = self._options.is_on(EditorOption.LOOP)
        blocks = partial(sound.blocks, start, end, speed, loop, self._options.heard)
        self._player.open(prompt=True)
        playback = self._player.stream(blocks, sound.rate, loop=loop)
        playback.wait_until_under_way(_LONGEST_WAIT_S)  # or drawing the playhead would hold up the sound
        self._passage = _Passage(sound, start, end, speed, playback)
        self.playhead = start
        self._timer.start()
        self.moved.emit()

    def set_speed(self, speed: float) -> None:
        self._options.speed = speed
        self.play_again()

    def set_heard(self, heard: ChannelChoice) -> None:
        self._options.heard = heard
        self.play_again()

    def play_again(self) -> None:
        """Take up a new speed, channel or looping. A long passage goes on from the playhead; a loop starts over."""
        passage = self._passage
        if passage and self.playhead is not None:
            start = passage.start if self._options.is_on(EditorOption.LOOP) else self.playhead
            self.play(passage.sound, start, passage.end)

    def stop(self) -> None:
        if self._passage:
            self._passage.playback.stop()
            self._timer.stop()
            self._passage = None
            self.playhead = None
            self.moved.emit()

    def _tick(self) -> None:
        passage = self._passage
        if not passage:
            return
        playback = passage.playback
        if not playback.finished:
            self.playhead = min(passage.start + playback.position * passage.speed, passage.end)
            self.moved.emit()
            return
        self.stop()
        if playback.error:
            raise playback.error
        if self._player.lost:
            raise UserError("The sound output has gone. Plug it in again, or choose another under Play, Sound output.")

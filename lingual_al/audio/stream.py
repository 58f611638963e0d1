"""An open stream to a sound output: sending sound to it, timing that sound, and noticing a lost or muted device.

rtmixer's callback takes orders, which it calls actions, from a queue, and writes into each what became of it.
"""

import atexit
import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from lingual_al.audio import muting, outputs
from lingual_al.audio.clock import StreamClock
from lingual_al.audio.outputs import Device

_READ_CLOCK_EVERY_SECONDS = 0.02
_SILENT_DRIVER_SECONDS = 3.0
_WATCH_EVERY_SECONDS = 0.05


@dataclass
class SentSound:
    """An order to play, between two orders to count the blocks, which tell in which block it began."""

    action: Any
    counts: tuple[Any, Any]
    sent_at: float
    heard_at: float | None = None  # by the driver's one reading, once the callback has taken the order
    first_frame: int | None = None  # of the stream
    onset: float | None = None  # by the clock, once that time has passed

    @property
    def frames(self) -> int:
        """How many have gone to the device."""
        return int(self.action.done_frames) if self.action else 0


class OutputStream:
    """Runs until it is closed or its device is lost. Any thread may use it."""

    def __init__(self, device: Device, buffer_seconds: float) -> None:
        self.device = device
        self.buffer_seconds = buffer_seconds
        self.clock = StreamClock(device.rate)
        self.muted = False
        self._mixer = outputs.open_mixer(device, buffer_seconds)
        self.latency = float(self._mixer.latency)
        self._lock = threading.RLock()  # rtmixer's queues allow one thread on this side
        self._ended = threading.Event()
        self._untimed: deque[SentSound] = deque()  # which the callback is yet to take
        self._sounding: SentSound | None = None
        self._cancelled: list[tuple[Any, SentSound]] = []  # the callback reads a sound's order until it is cancelled
        self._blocks = 0
        self._clock_offsets: deque[float] = deque(maxlen=25)
        atexit.register(self.close)  # the callback must stop before Python frees what it reads
        threading.Thread(target=self._keep_time, name="sound clock", daemon=True).start()
        threading.Thread(target=self._watch_device, name="sound device", daemon=True).start()

    @property
    def lost(self) -> bool:
        with self._lock:
            return self._ended.is_set() or not self._mixer.active

    def send(self, ring: Any) -> SentSound:
        """Play what is in the ring from the next block on, until it runs empty."""
        with self._lock:
            if self._ended.is_set():
                return SentSound(None, (None, None), outputs.now())
            self._sounding = self._order(partial(self._mixer.play_ringbuffer, ring))
            return self._sounding

    def cancel(self, sound: SentSound) -> None:
        with self._lock:
            if not self._ended.is_set() and not self.is_over(sound):
                self._cancelled = [pair for pair in self._cancelled if pair[0] in self._mixer.actions]
                self._cancelled.append((self._mixer.cancel(sound.action), sound))

    def is_over(self, sound: SentSound) -> bool:
        """Whether the callback has done with it. Its last frames may still be on their way."""
        with self._lock:
            return sound.action not in self._mixer.actions

    def onset(self, sound: SentSound) -> float | None:
        """When its first frame is heard, or None until that is known. A time that has passed no longer changes."""
        with self._lock:
            if sound.onset is not None:
                return sound.onset
            self._take_readings()
            steadied = None if sound.first_frame is None else self.clock.time_of(sound.first_frame)
            onset = sound.heard_at if steadied is None else steadied
            if onset is not None and onset <= outputs.now():
                sound.onset = onset
            return onset

    def close(self) -> None:
        with self._lock:
            self._ended.set()
        self._mixer.close()  # outside the lock, since a driver may take its time
        atexit.unregister(self.close)

    def _order(self, play: Callable[[], Any]) -> SentSound:
        count_before = self._mixer.fetch_and_reset_stats()
        action = play()
        count_after = self._mixer.fetch_and_reset_stats()
        self._untimed.append(SentSound(action, (count_before, count_after), outputs.now()))
        return self._untimed[-1]

    def _take_readings(self) -> None:
        """Tell the clock about the orders that the callback has taken."""
        while self._untimed and not self._ended.is_set() and self._has_begun(self._untimed[0]):
            sound = self._untimed.popleft()
            before, after = (count.stats for count in sound.counts)
            self._blocks += before.blocks + after.blocks
            if not after.blocks:  # the callback took all three orders in one block
                sound.first_frame = self._blocks * outputs.BLOCK_FRAMES
            sound.heard_at = self._heard_at(sound)
            underflow = bool(before.output_underflows or after.output_underflows)
            self.clock.note(sound.first_frame, sound.heard_at, underflow)

    def _has_begun(self, sound: SentSound) -> bool:
        return not any(count in self._mixer.actions for count in sound.counts)

    def _heard_at(self, sound: SentSound) -> float:
        """The driver's time for the sound's first frame, on our clock."""
        driver_time = outputs.stream_time(self._mixer)
        if driver_time is None or sound.action.actual_time <= 0:
            return sound.sent_at + self.latency
        # Our clock is read late whenever this thread had to wait for Python, so the least offset is the true one.
        self._clock_offsets.append(outputs.now() - driver_time)
        return float(sound.action.actual_time) + min(self._clock_offsets)

    def _keep_time(self) -> None:
        """Play one silent frame again and again, since the driver's times are known only for sounds that begin."""
        channels = self.device.channels
        play_silence = partial(self._mixer.play_buffer, bytes(outputs.SAMPLE_BYTES * channels), channels)
        unanswered = 0
        while not self._ended.wait(_READ_CLOCK_EVERY_SECONDS):
            with self._lock:
                if self.lost:
                    return
                blocks = self._blocks
                self._take_readings()
                if self._sounding:
                    self.onset(self._sounding)  # fixes it while the readings are near, even if nobody asks
                unanswered = unanswered + 1 if self._untimed and blocks == self._blocks else 0
                if not self._untimed:
                    self._order(play_silence)
            # Some drivers only stop asking for sound when their device is unplugged.
            if unanswered * _READ_CLOCK_EVERY_SECONDS > _SILENT_DRIVER_SECONDS:
                self._lose()

    def _watch_device(self) -> None:
        with closing(muting.watch(self.device)) as states:
            for muted in states:
                self.muted = muted
                if self._ended.wait(_WATCH_EVERY_SECONDS):
                    return
        self._lose()

    def _lose(self) -> None:
        """The stream may have been moved to another device, which must stay silent."""
        with self._lock:
            if self._sounding:
                self.cancel(self._sounding)
            self._ended.set()

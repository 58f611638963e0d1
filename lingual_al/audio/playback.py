"""The app's one player: a stream that stays open, so that every sound is whole and its onset is known."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import soxr

from lingual_al.audio import outputs
from lingual_al.audio.outputs import Device
from lingual_al.errors import UserError

HEAD_START_SECONDS = 0.25
READ_AHEAD_SECONDS = 3.0
CLOCK_BLOCKS = 31

# Gives a sound's samples from its beginning, in blocks shaped (frames,) or (frames, channels), full scale at 1.
Blocks = Callable[[], Iterable[np.ndarray]]


class _Clock:
    """When each frame of the stream is heard."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.frames = 0
        self._origins: deque[float] = deque(maxlen=CLOCK_BLOCKS)

    def advance(self, frames: int, heard_at: float, gap: bool) -> None:
        origin = heard_at - self.frames / self.rate
        if gap:
            self._origins = deque([origin], maxlen=CLOCK_BLOCKS)
        else:
            self._origins.append(origin)
        self.frames += frames

    @property
    def settled(self) -> bool:
        """The blocks that first fill the buffer are timed before the device runs, and some milliseconds off."""
        return self.frames > CLOCK_BLOCKS // 2 * outputs.BLOCK_FRAMES

    def time_of(self, frame: int) -> float:
        origins = sorted(self._origins)  # the median steadies drivers that report their delay coarsely
        return origins[len(origins) // 2] + frame / self.rate


class Playback:
    """One playing of a sound. Poll it from any thread. Times are seconds on the clock of `Player.now()`."""

    def __init__(self, clock: _Clock, channels: int, lost: Callable[[], bool]) -> None:
        self.dropouts = 0
        self.error: Exception | None = None  # what reading the blocks raised
        self._clock = clock
        self._channels = channels
        self._lost = lost
        self._stopped = threading.Event()
        self._chunks: deque[memoryview] = deque()
        self._queued = self._sent = self._loop_frames = 0
        self._all_queued = False
        self._same_dropout_until = 0.0  # a frame: one gap is reported with several blocks
        self._first_frame: int | None = None
        self._last_frame: int | None = None
        self._onset: float | None = None

    @property
    def onset(self) -> float | None:
        """When the first sample is heard, which may lie just ahead; None until that is known."""
        if self._onset is None and self._first_frame is not None:
            onset = self._clock.time_of(self._first_frame)
            if onset > outputs.now():
                return onset
            self._onset = onset
        return self._onset

    @property
    def end(self) -> float | None:
        """When the last sample has been heard; None until it is on its way."""
        if self._first_frame is None or self._last_frame is None or (onset := self.onset) is None:
            return None
        return onset + (self._last_frame - self._first_frame) / self._clock.rate

    @property
    def position(self) -> float:
        """Seconds of the sound heard so far, starting again at each turn of a loop."""
        onset, rate = self.onset, self._clock.rate
        heard = 0.0 if onset is None else min(max(outputs.now() - onset, 0.0), self._sent / rate)
        return heard % (self._loop_frames / rate) if self._loop_frames else heard

    @property
    def finished(self) -> bool:
        """Whether it has been heard to its end, or was stopped, replaced or cut off by a lost device."""
        end = self.end
        return self._stopped.is_set() or self._lost() or (end is not None and outputs.now() >= end)

    def stop(self) -> None:
        self._stopped.set()

    def _feed(self, blocks: Blocks, rate: float, loop: bool) -> None:
        try:
            while not self._stopped.is_set():
                for block in _converted(blocks(), rate, self._clock.rate, self._channels):
                    self._chunks.append(block.data.cast("B"))
                    self._queued += len(block)
                    while self._queued - self._sent > READ_AHEAD_SECONDS * self._clock.rate:
                        if self._stopped.wait(0.01):
                            break
                    if self._stopped.is_set():
                        return
                if not (loop and self._queued):
                    break
                self._loop_frames = self._loop_frames or self._queued
        except Exception as error:
            self.error = error
            self.stop()
        finally:
            self._all_queued = True

    def _take(self, size: int, frame: int, gap: bool) -> bytes:
        """The next `size` bytes or fewer, for the block that starts at `frame`. No numpy: it would yield the GIL."""
        if self._stopped.is_set() or self._last_frame is not None:
            if gap and not self.finished:
                self._count_dropout(frame)
            return b""
        all_queued, taken = self._all_queued, b""
        if not (self._clock.settled and (all_queued or self._queued >= self._clock.rate * HEAD_START_SECONDS)):
            return taken
        while self._chunks and len(taken) < size:
            chunk, wanted = self._chunks.popleft(), size - len(taken)
            taken += chunk[:wanted]
            if len(chunk) > wanted:
                self._chunks.appendleft(chunk[wanted:])
        frames = len(taken) // (4 * self._channels)
        self._sent += frames
        if self._first_frame is None:
            self._first_frame = frame
        elif gap or (len(taken) < size and not all_queued):
            self._count_dropout(frame)
        if all_queued and not self._chunks:
            self._last_frame = frame + frames
        return taken

    def _count_dropout(self, frame: int) -> None:
        self.dropouts += frame > self._same_dropout_until
        self._same_dropout_until = frame + outputs.BUFFER_SECONDS * self._clock.rate


class Player:
    """Plays one sound at a time on one device. Nothing is opened until it is needed."""

    def __init__(self) -> None:
        self.device_name: str | None = None  # None is the system's default; once opened, it is that device alone
        self._lock = threading.RLock()
        self._output: outputs.Output | None = None
        self._device: Device | None = None
        self._clock = _Clock(1)
        self._playback: Playback | None = None

    @staticmethod
    def now() -> float:
        return outputs.now()

    @property
    def lost(self) -> bool:
        """Whether the open device has gone. The next `open` or `play` looks for the same one, and no other."""
        output = self._output
        return output is not None and output.lost

    @property
    def latency(self) -> float | None:
        output = self._output
        return output.latency if output else None

    def devices(self) -> list[Device]:
        """The outputs plugged in now, the default first. Stops what is playing. UserError says why there are none."""
        with self._lock:
            self.close()
            return outputs.find_devices()

    def choose(self, name: str | None) -> None:
        with self._lock:
            if name != self.device_name:
                self.close()
                self.device_name = name

    def open(self) -> Device:
        """Start the stream unless it runs already; UserError says why it cannot. Slow the first time."""
        with self._lock:
            if self._device and not self.lost:
                return self._device
            device = next((found for found in self.devices() if self.device_name in (None, found.name)), None)
            if device is None:
                raise UserError(f"{self.device_name}: not connected. Plug it in again, or choose another sound output.")
            self._clock = clock = _Clock(device.rate)

            def fill(block: Any, heard_at: float, gap: bool) -> None:
                playback, frame = self._playback, clock.frames
                clock.advance(len(block) // (4 * device.channels), heard_at, gap)
                block[:] = (playback._take(len(block), frame, gap) if playback else b"").ljust(len(block), b"\0")

            self._output = outputs.Output(device, fill)
            self._device, self.device_name = device, device.name
            return device

    def play(self, samples: np.ndarray, rate: float, *, loop: bool = False) -> Playback:
        """Play float samples shaped (frames,) or (frames, channels), in place of what is playing."""
        return self.stream(lambda: [samples], rate, loop=loop)

    def stream(self, blocks: Blocks, rate: float, *, loop: bool = False) -> Playback:
        """Play a sound too long to hold. `blocks` runs in another thread, a few seconds ahead, anew at each loop."""
        with self._lock:
            device = self.open()
            self.stop()
            self._playback = playback = Playback(self._clock, device.channels, lambda: self.lost)
        threading.Thread(target=playback._feed, args=(blocks, rate, loop), name="sound feeder", daemon=True).start()
        return playback

    def stop(self) -> None:
        if self._playback:
            self._playback.stop()

    def close(self) -> None:
        with self._lock:
            self.stop()
            output, self._output, self._device, self._playback = self._output, None, None, None
            if output:
                output.close()


def _converted(blocks: Iterable[np.ndarray], rate: float, device_rate: int, channels: int) -> Iterator[np.ndarray]:
    """Blocks at the device's rate and channel count. Mono goes to both ears; more than two channels are mixed."""
    resampler = soxr.ResampleStream(rate, device_rate, channels) if rate != device_rate else None
    for block in blocks:
        block = np.asarray(block, np.float32)
        if block.ndim == 1:
            block = block[:, None]
        if block.shape[1] != channels:
            block = block.mean(axis=1, keepdims=True).repeat(channels, axis=1)
        block = np.ascontiguousarray(block)
        if len(block := resampler.resample_chunk(block) if resampler else block):
            yield block
    if resampler and len(tail := resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)):
        yield tail

"""One playing of a sound: its samples on their way to the device, and the times at which they are heard."""

import threading
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import soxr

from lingual_al.audio import outputs
from lingual_al.audio.stream import OutputStream, SentSound

HEAD_START_SECONDS = 0.25  # of sound that must be ready before it starts
READ_AHEAD_SECONDS = 2.5
_FEED_EVERY_SECONDS = 0.01

# Gives a sound's samples from its beginning, in blocks shaped (frames,) or (frames, channels), full scale at 1.
Blocks = Callable[[], Iterable[np.ndarray]]


class Playback:
    """One playing of a sound. Poll it from any thread. Times are seconds on the clock of `Player.now()`."""

    def __init__(self, stream: OutputStream) -> None:
        self.error: Exception | None = None  # what reading the blocks raised
        self.was_muted = stream.muted  # at any time while it played
        self._stream = stream
        self._rate = stream.device.rate
        self._ring = outputs.new_ring(round(READ_AHEAD_SECONDS * self._rate), stream.device.channels)
        self._parts: list[SentSound] = []  # one, unless the ring ran empty and had to be sent again
        self._queued = 0  # frames read so far
        self._all_queued = False
        self._loop_frames = 0  # the length of one turn, once a loop has been read through
        self._lock = threading.Lock()
        self._under_way = threading.Event()
        self._stopped = threading.Event()

    @property
    def onset(self) -> float | None:
        """When the first sample is heard, which may lie just ahead; None until that is known."""
        return self._stream.onset(self._parts[0]) if self._parts else None

    @property
    def end(self) -> float | None:
        """When the last sample has been heard; None until it is on its way."""
        if not self._parts or not self._all_sent:
            return None
        last = self._parts[-1]
        onset = self._stream.onset(last)
        return None if onset is None else onset + last.frames / self._rate

    @property
    def position(self) -> float:
        """Seconds of the sound heard so far, starting again at each turn of a loop."""
        heard = 0.0
        for part in self._parts:
            onset = self._stream.onset(part)
            if onset is not None:
                heard += min(max(outputs.now() - onset, 0.0), part.frames / self._rate)
        if self._loop_frames:
            return heard % (self._loop_frames / self._rate)
        return heard

    @property
    def dropouts(self) -> int:
        """The gaps in it so far: where the device had to wait for the stream, or the stream for the samples."""
        onset = self.onset
        if onset is None:
            return 0
        is_waiting = self._stream.is_over(self._parts[-1]) and not self._all_sent and not self._stopped.is_set()
        return self._stream.clock.gaps_between(onset, self.end) + len(self._parts) - 1 + is_waiting

    @property
    def finished(self) -> bool:
        """Whether it has been heard to its end, or was stopped, replaced or cut off by a lost device."""
        end = self.end
        was_heard = end is not None and outputs.now() >= end
        return self._stopped.is_set() or self._stream.lost or was_heard

    def wait_until_under_way(self, seconds: float) -> None:
        """Leave Python to the feeder thread until the sound is sent off, but no longer than `seconds`."""
        self._under_way.wait(seconds)

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            self._under_way.set()
            if self._parts:
                self._stream.cancel(self._parts[-1])

    def feed(self, blocks: Blocks, rate: float, loop: bool) -> None:
        """For the player's feeder thread: read the sound a few seconds ahead of the device, and see it to its end."""
        try:
            self._queue_turn(blocks, rate)
            if loop:
                self._loop_frames = self._queued
            while self._loop_frames and not self.finished:
                self._queue_turn(blocks, rate)
            if self.finished:
                return
            self._all_queued = True
            while not self.finished:
                self._send()
                self._wait()
        except Exception as error:
            self.error = error
            self.stop()

    @property
    def _all_sent(self) -> bool:
        return self._all_queued and sum(part.frames for part in self._parts) == self._queued

    def _queue_turn(self, blocks: Blocks, rate: float) -> None:
        """Read the sound through once, unless it is stopped."""
        for block in _converted(blocks(), rate, self._rate, self._stream.device.channels):
            while len(block):
                if self.finished:
                    return
                written = self._ring.write(block)
                self._queued += written
                block = block[written:]
                if self._ring.read_available >= HEAD_START_SECONDS * self._rate:
                    self._send()
                if len(block):
                    self._wait()

    def _send(self) -> None:
        """Give the ring to the stream, at first and whenever the stream has dropped it for running empty."""
        with self._lock:
            is_due = not self._parts or (self._stream.is_over(self._parts[-1]) and self._ring.read_available)
            if is_due and not self._stopped.is_set():
                self._parts.append(self._stream.send(self._ring))
                self._under_way.set()

    def _wait(self) -> None:
        self._stopped.wait(_FEED_EVERY_SECONDS)
        if self._stream.muted:
            self.was_muted = True


def _converted(blocks: Iterable[np.ndarray], rate: float, device_rate: int, channels: int) -> Iterator[np.ndarray]:
    """Blocks at the device's rate and channel count, none of them empty."""
    resampler = soxr.ResampleStream(rate, device_rate, channels) if rate != device_rate else None
    for block in blocks:
        block = _with_channels(block, channels)
        if resampler:
            block = resampler.resample_chunk(block)
        if len(block):
            yield block
    if resampler:
        tail = resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)
        if len(tail):
            yield tail


def _with_channels(block: np.ndarray, channels: int) -> np.ndarray:
    """Contiguous float32 frames by channels. Mono goes to both ears; more than two channels are mixed."""
    block = np.asarray(block, np.float32)
    if block.ndim == 1:
        block = block[:, None]
    if block.shape[1] != channels:
        block = block.mean(axis=1, keepdims=True).repeat(channels, axis=1)
    return np.ascontiguousarray(block)

"""The app's one player: a stream that stays open, so that every sound is whole and its onset is known."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from lingual_al.audio import inputs, outputs
from lingual_al.audio.inputs import Input, InputBlock
from lingual_al.audio.outputs import Device
from lingual_al.audio.playing import Blocks, Playback
from lingual_al.audio.stream import OutputStream
from lingual_al.errors import UserError

# How far ahead sound is sent. A trial cannot be had again, so its buffer outlasts another program's burst of work.
STEADY_BUFFER_SECONDS = 0.15
# A prompt stream goes one step up after a dropout, and one step down after a calm spell.
PROMPT_BUFFERS_SECONDS = (0.02, 0.06, STEADY_BUFFER_SECONDS)
CALM_SECONDS = 120.0


class Player:
    """Plays one sound at a time on one device. Nothing is opened until it is needed."""

    def __init__(self) -> None:
        self.device_name: str | None = None  # None is the system's default; once opened, it is that device alone
        self._lock = threading.RLock()
        self._output: OutputStream | None = None
        self._buffer_seconds = PROMPT_BUFFERS_SECONDS[0]
        self._prompt_step = 0
        self._stepped_at = 0.0
        self._playback: Playback | None = None

    @staticmethod
    def now() -> float:
        """The time in seconds, on the clock by which sounds are timed."""
        return outputs.now()

    @property
    def lost(self) -> bool:
        """Whether the open device has gone. The next `open` or `play` looks for the same one, and no other."""
        output = self._output
        return output is not None and output.lost

    @property
    def muted(self) -> bool:
        """Whether the system says that the open output is muted or at zero volume."""
        output = self._output
        return output is not None and output.muted

    @property
    def latency(self) -> float | None:
        """The open stream's delay in seconds, or None if none is open."""
        output = self._output
        return output.latency if output else None

    def devices(self) -> list[Device]:
        """The outputs plugged in now, the default first. Stops what is playing. UserError says why there are none."""
        with self._lock:
            self.close()
            return outputs.find_devices()

    def inputs(self) -> list[Input]:
        """The inputs plugged in now, the default first. Stops what is playing."""
        with self._lock:
            self.close()
            return inputs.find_inputs(self.open())

    @contextmanager
    def recording(self, device: Input) -> Iterator[list[InputBlock]]:
        """Record while this thread plays. Others must wait, since looking for devices would end the recording."""
        with self._lock, inputs.recording(device, self.open()) as blocks:
            yield blocks

    def choose(self, name: str | None) -> None:
        """Name the output to use from now on. None is the system's default."""
        with self._lock:
            if name != self.device_name:
                self.close()
                self.device_name = name

    def open(self, *, prompt: bool = False) -> Device:
        """Start the stream unless it runs already; UserError says why it cannot. Slow the first time.

        A `prompt` stream answers a key at once. Any other has a long buffer, for sounds that must be whole.
        """
        with self._lock:
            self._buffer_seconds = self._prompt_buffer() if prompt else STEADY_BUFFER_SECONDS
            return self._running_output().device

    def play(self, samples: np.ndarray, rate: float, *, loop: bool = False) -> Playback:
        """Play float samples shaped (frames,) or (frames, channels), in place of what is playing."""
        return self.stream(lambda: [samples], rate, loop=loop)

    def stream(self, blocks: Blocks, rate: float, *, loop: bool = False) -> Playback:
        """Play a sound too long to hold. `blocks` runs in another thread, a few seconds ahead, anew at each loop."""
        with self._lock:
            output = self._running_output()
            self.stop()
            playback = Playback(output)
            self._playback = playback
        threading.Thread(target=playback.feed, args=(blocks, rate, loop), name="sound feeder", daemon=True).start()
        return playback

    def stop(self) -> None:
        if self._playback:
            self._playback.stop()

    def close(self) -> None:
        with self._lock:
            self.stop()
            output = self._output
            self._output = None
            self._playback = None
            if output:
                output.close()

    def _prompt_buffer(self) -> float:
        """On a computer that cannot keep up, a late sound is better than a broken one."""
        if self._playback and self._playback.dropouts:
            self._prompt_step = min(self._prompt_step + 1, len(PROMPT_BUFFERS_SECONDS) - 1)
            self._stepped_at = self.now()
        elif self._prompt_step and self.now() - self._stepped_at > CALM_SECONDS:
            self._prompt_step -= 1
            self._stepped_at = self.now()
        return PROMPT_BUFFERS_SECONDS[self._prompt_step]

    def _running_output(self) -> OutputStream:
        output = self._output
        if output is None or output.lost:
            device = self._chosen_device()
        elif output.buffer_seconds != self._buffer_seconds:
            device = output.device
            self.close()
        else:
            return output
        self._output = OutputStream(device, self._buffer_seconds)
        self.device_name = device.name
        return self._output

    def _chosen_device(self) -> Device:
        for device in self.devices():
            if self.device_name is None or self.device_name == device.name:
                return device
        raise UserError(f"{self.device_name}: not connected. Plug it in again, or choose another sound output.")

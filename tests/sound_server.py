"""Sound without a sound card: a private PulseAudio null sink, and a fast stand-in for a device.

To hear the window by hand, run `python tests/sound_server.py` and export the variable that it prints.
"""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from lingual_al.audio import inputs, muting, outputs
from lingual_al.errors import UserError

RATE = 44100
_DRIVER_CLOCK = 1000.0  # how far the stand-in driver's clock is ahead of the app's


class NullSink:
    """A sound server of our own, whose output can be recorded."""

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="pulse-")  # short: a socket's path has a length limit
        self.folder = folder = Path(self._folder.name)
        self.address = f"unix:{folder}/socket"
        homes = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(folder))
        self._env = {"PATH": os.environ["PATH"], "PULSE_SERVER": self.address, **homes}
        socket = f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket"
        options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", "-L", socket]
        self._server = subprocess.Popen(["pulseaudio", *options], env=self._env, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 30
        while subprocess.run(["pactl", "info"], env=self._env, capture_output=True).returncode:
            if time.monotonic() > deadline or self._server.poll() is not None:
                self.close()
                raise RuntimeError("PulseAudio did not start")
            time.sleep(0.05)
        self._modules = {}
        self.plug("Headphones")

    def pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self._env, check=True, capture_output=True, text=True).stdout

    def plug(self, name):
        sink = f"sink_name={name} sink_properties=device.description={name} rate={RATE} format=float32le norewinds=1"
        self._modules[name] = self.pactl("load-module", "module-null-sink", sink).strip()

    def plug_booth(self, delay, gain=1.0):
        """Add the output Booth, whose sound reaches the input Microphone `delay` seconds later than the server says."""
        response = np.zeros((round(delay * RATE) + 1, 2), np.float32)
        response[-1] = gain
        soundfile.write(self.folder / "echo.wav", response, RATE, "FLOAT")
        self.plug("Room")
        booth = f"sink_name=Booth sink_properties=device.description=Booth sink_master=Room hrir={self.folder}/echo.wav"
        self.pactl("load-module", "module-virtual-surround-sink", booth)
        microphone = "source_name=Microphone source_properties=device.description=Microphone master=Room.monitor"
        self.pactl("load-module", "module-remap-source", microphone)

    def unplug(self, name):
        self.pactl("unload-module", self._modules.pop(name))

    @contextlib.contextmanager
    def record(self, name="Headphones"):
        """Gives a function that returns what the sink has played so far, shaped (frames, 2)."""
        path = self.folder / f"{name}.raw"
        command = ["parec", "-d", f"{name}.monitor", "--format=float32le", f"--rate={RATE}", "--latency-msec=20"]

        def heard():
            return np.fromfile(path, np.float32, count=path.stat().st_size // 8 * 2).reshape(-1, 2)

        with path.open("wb") as file, subprocess.Popen(command, env=self._env, stdout=file) as recorder:
            try:
                while not path.stat().st_size and recorder.poll() is None:
                    time.sleep(0.01)
                yield heard
            finally:
                recorder.terminate()

    def close(self):
        self._server.terminate()
        self._server.wait()
        self._folder.cleanup()


def holds(heard, sound):
    """Whether a recording has the sound in both ears, bit for bit, with silence on either side."""
    stereo = np.broadcast_to(sound.reshape(len(sound), -1), (len(sound), 2))
    return np.pad(stereo, ((1, 1), (0, 0))).astype(np.float32).tobytes() in heard().tobytes()


class FakeSound:
    """Devices whose clock, and with it Player.now() and a session's pauses, runs `speed` times too fast."""

    def __init__(self):
        self.devices = [outputs.Device("Headphones", "Stand-in", RATE, 2)]  # change it to plug and unplug
        self.speed = 20
        self.muted = False
        self.blocks, self.playing_lock, self._mixer = [], threading.RLock(), None
        self._time, self._real_time, self._lock = 0.0, time.perf_counter(), threading.Lock()

    def now(self):
        with self._lock:
            real = time.perf_counter()
            self._time, self._real_time = self._time + (real - self._real_time) * self.speed, real
            return self._time

    def skip(self, seconds):
        """Move the clock on. With speed 0, nothing else moves it."""
        with self._lock:
            self._time += seconds

    def set_muted(self, player, muted):
        """Returns once the player knows."""
        self.muted = muted
        while player.muted != muted:
            time.sleep(0.005)

    def heard(self):
        """Every sound that was played, without the silence between them, shaped (frames, 2)."""
        if self._mixer:
            self._mixer.catch_up()
        return np.frombuffer(b"".join(self.blocks), np.float32).reshape(-1, 2)

    def find_devices(self):
        if not self.devices:
            raise UserError("No sound device was found. Plug in headphones or loudspeakers.")
        return list(self.devices)

    def install(self, set_attribute=setattr):
        set_attribute(outputs, "now", self.now)
        set_attribute(outputs, "find_devices", self.find_devices)
        set_attribute(inputs, "find_inputs", lambda output: [])
        set_attribute(outputs, "open_mixer", self._open_mixer)
        set_attribute(outputs, "new_ring", _FakeRing)
        set_attribute(outputs, "stream_time", lambda mixer: _DRIVER_CLOCK + self.now())
        set_attribute(muting, "watch", lambda device: (self.muted for _ in itertools.count()))
        return self

    def _open_mixer(self, device, buffer_seconds):
        self._mixer = _FakeMixer(self, device)
        return self._mixer


class _FakeRing:
    """Stands in for rtmixer.RingBuffer."""

    def __init__(self, frames, channels):
        self._frames, self._frame_bytes, self._data = frames, 4 * channels, bytearray()

    @property
    def read_available(self):
        return len(self._data) // self._frame_bytes

    def write(self, block):
        block = block[: self._frames - self.read_available]
        self._data.extend(block.tobytes())
        return len(block)

    def read(self, frames):
        taken = self._data[: frames * self._frame_bytes]
        del self._data[: len(taken)]
        return bytes(taken)


class _FakeAction:
    def __init__(self, ring=None):
        self.ring, self.actual_time, self.done_frames = ring, -1.0, 0
        self.stats = SimpleNamespace(blocks=1, output_underflows=0)


class _FakeMixer:
    """Stands in for rtmixer.Mixer. It takes each order at once, and plays as far as the clock has come when asked."""

    latency = 0.05

    def __init__(self, sound, device):
        self._sound, self._device, self._closed = sound, device, False
        self._start, self._frames, self._playing = sound.now(), 0, set()

    @property
    def active(self):
        return not self._closed and self._device in self._sound.devices

    @property
    def actions(self):
        self.catch_up()
        return set(self._playing)

    def close(self):
        self.catch_up()
        self._closed = True

    def fetch_and_reset_stats(self):
        return _FakeAction()  # no two counts fall in one block, so each sound goes by its own time

    def play_buffer(self, silence, channels):
        return self._begun(_FakeAction())

    def play_ringbuffer(self, ring):
        with self._sound.playing_lock:
            action = self._begun(_FakeAction(ring))
            self._playing.add(action)
            return action

    def cancel(self, action):
        with self._sound.playing_lock:
            self._playing.discard(action)

    def _begun(self, action):
        self.catch_up()
        action.actual_time = _DRIVER_CLOCK + self._start + self._frames / self._device.rate + self.latency
        return action

    def catch_up(self):
        with self._sound.playing_lock:
            due = int((self._sound.now() - self._start) * self._device.rate) - self._frames
            if not self.active or due <= 0:
                return
            self._frames += due
            for action in list(self._playing):
                taken = action.ring.read(due)
                action.done_frames += len(taken) // 8
                self._sound.blocks.append(taken)
                if len(taken) < due * 8:
                    self._playing.discard(action)


@pytest.fixture
def null_sink(monkeypatch):
    """A real sound server, with one output called Headphones, that this process and its children play to."""
    if not all(map(shutil.which, ["pulseaudio", "pactl", "parec"])):
        pytest.skip("needs pulseaudio, pulseaudio-utils and libasound2-plugins")
    with contextlib.closing(NullSink()) as sink:
        monkeypatch.setenv("PULSE_SERVER", sink.address)
        monkeypatch.setenv("PULSE_SINK", "Headphones")  # the player sets it too, and this puts it back
        monkeypatch.setenv("PULSE_SOURCE", "Headphones.monitor")
        yield sink


@pytest.fixture
def fake_sound(monkeypatch):
    return FakeSound().install(monkeypatch.setattr)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.closing(NullSink()) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"export PULSE_SERVER={server.address}", flush=True)
        signal.pause()

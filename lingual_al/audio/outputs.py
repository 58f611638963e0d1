"""Sound outputs, and opening a stream to one of them through PortAudio."""

import os
import sys
import time
from dataclasses import dataclass
from typing import Any

from lingual_al.audio import pulse
from lingual_al.errors import UserError

BLOCK_FRAMES = 256
SAMPLE_BYTES = 4  # float32
_MOST_WAITING_ORDERS = 1024  # for the mixer: more than can gather before a silent driver counts as lost

now = time.perf_counter


@dataclass(frozen=True)
class Device:
    """A sound output, with its sample rate in Hz."""

    name: str
    driver: str
    rate: int
    channels: int  # 1 or 2
    index: int = 0  # PortAudio's, good until the next find_devices()
    sink: str = ""  # the Linux sound server's name for it


def find_devices() -> list[Device]:
    """The outputs plugged in now, the system's default first. Ends any open stream, as PortAudio must restart."""
    sounddevice = _restart_portaudio()
    driver = max(sounddevice.query_hostapis(), key=_driver_rank)
    devices = [sounddevice.query_devices(index) for index in driver["devices"]]
    playing = [device for device in devices if device["max_output_channels"]]
    if not playing:
        raise UserError("No sound device was found. Plug in headphones or loudspeakers.")
    playing.sort(key=lambda device: device["index"] != driver["default_output_device"])
    return _server_outputs(playing) or [_plain_output(device, driver["name"]) for device in playing]


def _restart_portaudio() -> Any:
    """The sounddevice module, freshly started: PortAudio looks for devices only when it starts."""
    was_started = "sounddevice" in sys.modules
    try:
        import sounddevice

        if was_started:
            while sounddevice._initialized:
                sounddevice._terminate()
            sounddevice._initialize()
    except OSError:
        raise UserError("No sound: PortAudio is not installed (on Debian or Ubuntu: libportaudio2).") from None
    except Exception as error:  # PortAudioError, which cannot be named when the import itself raised it
        raise UserError(f"No sound: the computer's sound system did not start ({error.args[0]}).") from None
    return sounddevice


def _driver_rank(driver: dict[str, Any]) -> tuple[bool, bool]:
    """Windows lists each device under several drivers, and only WASAPI tells when a sound really starts."""
    is_wasapi = "WASAPI" in driver["name"]
    has_output = driver["default_output_device"] >= 0
    return is_wasapi, has_output


def _server_outputs(devices: list[dict[str, Any]]) -> list[Device]:
    """The outputs behind Linux's sound server, if it is among PortAudio's devices."""
    for device in devices:
        if device["name"] in ("pulse", "pipewire"):
            rate = round(device["default_samplerate"])
            sinks = pulse.list_sinks()
            return [Device(name, "PulseAudio", rate, 2, device["index"], sink) for name, sink in sinks.items()]
    return []


def _plain_output(device: dict[str, Any], driver: str) -> Device:
    rate = round(device["default_samplerate"])
    channels = min(2, device["max_output_channels"])
    return Device(device["name"], driver, rate, channels, device["index"])


def open_mixer(device: Device, buffer_seconds: float) -> Any:
    """A running `rtmixer.Mixer`. Its callback is written in C, so a busy window cannot hold up the sound."""
    import rtmixer
    import sounddevice

    if device.sink:
        # The only way to name a sink through PortAudio.
        os.environ.update(PULSE_SINK=device.sink, PIPEWIRE_NODE=device.sink)
    try:
        mixer = rtmixer.Mixer(
            device=device.index,
            samplerate=device.rate,
            channels=device.channels,
            blocksize=BLOCK_FRAMES,
            latency=buffer_seconds,
            extra_settings=driver_settings(device),
            qsize=_MOST_WAITING_ORDERS,
        )
        mixer.start()
    except sounddevice.PortAudioError as error:
        raise UserError(f"{device.name}: cannot be opened ({error.args[0]}). Choose another output.") from None
    return mixer


def new_ring(frames: int, channels: int) -> Any:
    """An `rtmixer.RingBuffer` with room for at least this many frames."""
    import rtmixer

    return rtmixer.RingBuffer(SAMPLE_BYTES * channels, 1 << (frames - 1).bit_length())


def stream_time(mixer: Any) -> float | None:
    """The time on the driver's own clock, or None from a driver that gives no times."""
    import sounddevice

    try:
        return float(mixer.time)
    except sounddevice.PortAudioError:
        return None


def driver_settings(device: Device) -> Any:
    """Unless it may convert, WASAPI refuses stereo on a surround device."""
    import sounddevice

    return sounddevice.WasapiSettings(auto_convert=True) if "WASAPI" in device.driver else None

"""Sound inputs, and recording from one of them. Only the loopback test listens, and it keeps no sound."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lingual_al.audio import outputs, pulse
from lingual_al.audio.outputs import Device
from lingual_al.errors import UserError

_BUFFER_SECONDS = 0.03


@dataclass(frozen=True)
class Input:
    """A microphone or a line input, with its sample rate in Hz."""

    name: str
    rate: int
    channels: int  # 1 or 2
    index: int = 0  # PortAudio's, good until the next outputs.find_devices()
    source: str = ""  # the Linux sound server's name for it


class InputBlock(NamedTuple):
    samples: np.ndarray  # shaped (frames, channels)
    arrived: float  # on the clock of outputs.now()
    follows_gap: bool


def find_inputs(output: Device) -> list[Input]:
    """The inputs of this output's driver, the default first. A system's own copy of an output is no input."""
    import sounddevice

    if output.sink:
        return [Input(name, output.rate, 2, output.index, source) for name, source in pulse.list_sources().items()]
    driver = sounddevice.query_hostapis(sounddevice.query_devices(output.index)["hostapi"])
    indices = sorted(driver["devices"], key=lambda index: index != driver["default_input_device"])
    inputs = []
    for index in indices:
        device = sounddevice.query_devices(index)
        channels = min(2, device["max_input_channels"])
        if channels and not device["name"].endswith("[Loopback]"):
            inputs.append(Input(device["name"], round(device["default_samplerate"]), channels, index))
    return inputs


@contextmanager
def recording(device: Input, output: Device) -> Iterator[list[InputBlock]]:
    """Yields a list that grows by each block as it arrives. `output` tells which driver the input belongs to."""
    import sounddevice

    if device not in find_inputs(output):  # or its index might by now be another's
        raise UserError(f"{device.name}: not connected. Plug it in, and press Look again.")
    blocks: list[InputBlock] = []

    def keep(samples: np.ndarray, _frames: int, _times: Any, status: Any) -> None:
        blocks.append(InputBlock(samples.copy(), outputs.now(), bool(status.input_overflow)))

    if device.source:
        # The only way to name a source through PortAudio.
        os.environ.update(PULSE_SOURCE=device.source, PIPEWIRE_NODE=device.source)
    try:
        stream = sounddevice.InputStream(
            device=device.index,
            samplerate=device.rate,
            channels=device.channels,
            dtype="float32",
            latency=_BUFFER_SECONDS,
            extra_settings=outputs.driver_settings(output),
            callback=keep,
        )
        with closing(stream):
            stream.start()
            yield blocks
    except sounddevice.PortAudioError as error:
        raise UserError(
            f"{device.name}: cannot be opened ({error.args[0]}). "
            "Choose another input, or allow the microphone in the system's privacy settings."
        ) from None

"""Linux's sound server (PulseAudio or PipeWire), which PortAudio shows as one device whatever is plugged in.

The server moves a stream to the loudspeakers when the headphones are pulled out, so its own word is needed
both to offer the real outputs and to notice that one has gone or is muted.
"""

import os
import sys
from collections.abc import Generator
from contextlib import suppress
from typing import Any


def list_sinks() -> dict[str, str]:
    """The server's name for each output, by the name that people know; the default first. Empty with no server."""
    if sys.platform != "linux":
        return {}
    try:
        import pulsectl
    except OSError:  # libpulse is not installed
        return {}
    try:
        with _connect() as server:
            default = server.server_info().default_sink_name
            sinks = sorted(server.sink_list(), key=lambda sink: sink.name != default)
    except pulsectl.PulseError:
        return {}
    return _by_title(sinks)


def list_sources() -> dict[str, str]:
    """The same for the inputs, without the monitors, which copy an output before it has left the computer."""
    with _connect() as server:
        default = server.server_info().default_source_name
        sources = sorted(server.source_list(), key=lambda source: source.name != default)
    return _by_title([source for source in sources if source.proplist.get("device.class") != "monitor"])


def watch(sink_name: str) -> Generator[bool, None, None]:
    """Whether this process's sound is muted, each time it is asked.

    It ends once the sound no longer leaves by the same sink and socket.
    """
    import pulsectl

    with suppress(pulsectl.PulseError, pulsectl.PulseDisconnected), _connect() as server:
        chosen = server.get_sink_by_name(sink_name)
        while True:
            sink = server.sink_info(chosen.index)
            streams = [stream for stream in server.sink_input_list() if _is_ours(stream)]
            has_moved = any(stream.sink != chosen.index for stream in streams)
            if has_moved or _title(sink) != _title(chosen):  # a title names the socket in use
                return
            yield any(part.mute or not any(part.volume.values) for part in (sink, *streams))


def _is_ours(stream: Any) -> bool:
    return bool(stream.proplist.get("application.process.id") == str(os.getpid()))


def _connect() -> Any:
    import pulsectl

    server = pulsectl.Pulse("Lingual AL", connect=False)
    try:
        server.connect(autospawn=False, timeout=2)
    except pulsectl.PulseError:
        server.close()
        raise
    return server


def _by_title(devices: list[Any]) -> dict[str, str]:
    titles = [_title(device) for device in devices]
    names = {}
    for title, device in zip(titles, devices, strict=True):
        if titles.count(title) > 1:
            title = f"{title} [{device.name}]"
        names[title] = device.name
    return names


def _title(device: Any) -> str:
    if device.port_active:
        return f"{device.description} ({device.port_active.description})"
    return str(device.description)

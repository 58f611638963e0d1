"""Asking the system whether an output is muted. No system knows of an amplifier's or a headset's own switch."""

import logging
import sys
from collections.abc import Generator

from lingual_al.audio import pulse
from lingual_al.audio.outputs import Device


def watch(device: Device) -> Generator[bool, None, None]:
    """Whether the output or our own stream is muted or at zero volume, each time it is asked, all in one thread.

    It ends if the system says that the output has gone. Where the system cannot tell, nothing is ever muted.
    """
    if device.sink:
        yield from pulse.watch(device.sink)
        return
    try:
        if sys.platform == "win32" and "Windows" in device.driver:
            from lingual_al.audio.muting import windows

            yield from windows.watch(device.name)
        elif device.driver == "Core Audio":
            from lingual_al.audio.muting import macos

            yield from macos.watch(device.name)
    except Exception:  # the sound itself may be well, and the stream notices by itself if it is not
        logging.getLogger(__name__).warning("%s: cannot tell whether it is muted", device.name, exc_info=True)
    while True:
        yield False

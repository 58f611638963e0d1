"""The mute switch and volume of a Windows output, and of this program in the volume mixer."""

from collections.abc import Iterator
from typing import Any

import comtypes
from pycaw.constants import DEVICE_STATE, EDataFlow
from pycaw.utils import AudioUtilities


def watch(name: str) -> Iterator[bool]:
    """Whether the output of this name is silent for us, each time it is asked."""
    comtypes.CoInitialize()  # each thread must
    device = _find(name)
    output = device.EndpointVolume
    own = device.AudioSessionManager.GetSimpleAudioVolume(None, 0)  # of the session that PortAudio's streams join
    while True:
        is_switched_off = output.GetMute() or own.GetMute()
        yield bool(is_switched_off or output.GetMasterVolumeLevelScalar() == 0 or own.GetMasterVolume() == 0)


def _find(name: str) -> Any:
    for device in AudioUtilities.GetAllDevices(EDataFlow.eRender.value, DEVICE_STATE.ACTIVE.value):
        if device.FriendlyName == name:
            return device
    raise LookupError(name)

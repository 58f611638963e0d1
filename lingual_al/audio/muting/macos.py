"""The mute switch and volume of a Mac's output, from the system's Core Audio. A program has none of its own there."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_float, c_long, c_uint32, c_void_p
from typing import Any

_FRAMEWORK = "/System/Library/Frameworks/{0}.framework/{0}"
_SYSTEM = 1  # the object that lists the devices
_MOST_DEVICES = 256
_UTF8 = 0x08000100
# Core Audio names its properties and their scopes by four letters.
_DEVICES, _NAME, _MUTE, _VOLUME = b"dev#", b"lnam", b"mute", b"volm"
_GLOBAL, _OUTPUT = b"glob", b"outp"
_WHOLE_DEVICE, _LEFT, _RIGHT = 0, 1, 2


def watch(name: str) -> Iterator[bool]:
    """Whether the output of this name is silent, each time it is asked."""
    audio = _CoreAudio()
    # A headset's microphone may be a device of the same name. It has no controls for output, so it never counts.
    devices = [device for device in audio.devices() if audio.name(device) == name]
    while True:
        yield any(audio.is_silent(device) for device in devices)


class _CoreAudio:
    def __init__(self) -> None:
        self._audio = ctypes.CDLL(_FRAMEWORK.format("CoreAudio"))
        self._foundation = ctypes.CDLL(_FRAMEWORK.format("CoreFoundation"))

    def devices(self) -> list[int]:
        devices = (c_uint32 * _MOST_DEVICES)()
        size = self._read(_SYSTEM, _DEVICES, _GLOBAL, _WHOLE_DEVICE, devices)
        return list(devices[: size // ctypes.sizeof(c_uint32)])

    def name(self, device: int) -> str:
        string = c_void_p()
        if not self._read(device, _NAME, _GLOBAL, _WHOLE_DEVICE, string):
            return ""
        text = ctypes.create_string_buffer(1024)
        self._foundation.CFStringGetCString(string, text, c_long(len(text)), c_uint32(_UTF8))
        self._foundation.CFRelease(string)
        return text.value.decode()

    def is_silent(self, device: int) -> bool:
        """A device may have controls for the whole, for each channel, or none at all."""
        left, right = (self._is_off(device, channel) for channel in (_LEFT, _RIGHT))
        return self._is_off(device, _WHOLE_DEVICE) or (left and right)

    def _is_off(self, device: int, element: int) -> bool:
        mute = c_uint32(0)
        volume = c_float(1)
        is_muted = self._read(device, _MUTE, _OUTPUT, element, mute) and mute.value
        is_at_zero = self._read(device, _VOLUME, _OUTPUT, element, volume) and volume.value == 0
        return bool(is_muted or is_at_zero)

    def _read(self, owner: int, selector: bytes, scope: bytes, element: int, into: Any) -> int:
        """Read a property, and return its size in bytes, which is 0 if there is no such property."""
        address = (c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(scope), element)
        size = c_uint32(ctypes.sizeof(into))
        read = self._audio.AudioObjectGetPropertyData
        failed = read(c_uint32(owner), byref(address), c_uint32(0), None, byref(size), byref(into))
        return 0 if failed else size.value

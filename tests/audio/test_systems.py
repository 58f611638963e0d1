"""What only Windows or macOS would run, against stand-ins that behave as those systems' manuals say."""

import ctypes
import sys
from types import SimpleNamespace

import pytest

from lingual_al.audio import muting, outputs
from lingual_al.audio.outputs import Device

SPEAKERS, HEADPHONES = 41, 42
NAMES = {SPEAKERS: "Speakers", HEADPHONES: "Kopfhörer"}


class CoreAudio:
    def __init__(self, controls):
        self.controls = controls  # values by device, selector and channel

    def AudioObjectGetPropertyData(self, owner, address, _size, _qualifier, size, into):
        selector, _scope, channel = address._obj
        selector = selector.to_bytes(4)
        if selector == b"dev#":
            into._obj[:2] = list(NAMES)
            size._obj.value = 8
        elif selector == b"lnam":
            into._obj.value = owner.value
        elif (owner.value, selector, channel) in self.controls:
            into._obj.value = self.controls[owner.value, selector, channel]
        else:
            return 1
        return 0

    def CFStringGetCString(self, string, text, _size, _encoding):
        text.value = NAMES[string.value].encode()

    def CFRelease(self, string):
        pass


@pytest.mark.parametrize(
    ("controls", "muted"),
    [
        ({}, False),
        ({(HEADPHONES, b"mute", 0): 1}, True),
        ({(HEADPHONES, b"mute", 0): 0, (HEADPHONES, b"volm", 0): 0.0}, True),
        ({(HEADPHONES, b"volm", 1): 0.0, (HEADPHONES, b"volm", 2): 0.0}, True),
        ({(HEADPHONES, b"volm", 1): 0.0, (HEADPHONES, b"volm", 2): 0.5}, False),
        ({(SPEAKERS, b"mute", 0): 1, (HEADPHONES, b"volm", 0): 0.5}, False),
    ],
)
def test_a_mac_output_is_muted_by_its_own_controls_alone(monkeypatch, controls, muted):
    monkeypatch.setattr(ctypes, "CDLL", lambda path: CoreAudio(controls))
    assert next(muting.watch(Device("Kopfhörer", "Core Audio", 48_000, 2))) is muted


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this sound system")
def test_a_windows_output_is_muted_by_its_own_controls_and_by_our_place_in_the_mixer(monkeypatch):
    """Wine shares no switch between two callers as Windows does, so the devices are stand-ins here too."""
    from pycaw.utils import AudioUtilities

    def device(name):
        controls = {"mute": 0, "volume": 0.5, "own mute": 0, "own volume": 1.0}
        output = SimpleNamespace(
            GetMute=lambda: controls["mute"], GetMasterVolumeLevelScalar=lambda: controls["volume"]
        )
        own = SimpleNamespace(GetMute=lambda: controls["own mute"], GetMasterVolume=lambda: controls["own volume"])
        sessions = SimpleNamespace(GetSimpleAudioVolume=lambda session, shared: own)
        return SimpleNamespace(
            FriendlyName=name, EndpointVolume=output, AudioSessionManager=sessions, controls=controls
        )

    speakers, headphones = map(device, NAMES.values())
    monkeypatch.setattr(AudioUtilities, "GetAllDevices", lambda flow, state: [speakers, headphones])
    states = muting.watch(Device("Kopfhörer", "Windows WASAPI", 48_000, 2))
    speakers.controls["mute"] = 1
    for control, silent in {"mute": 1, "volume": 0.0, "own mute": 1, "own volume": 0.0}.items():
        assert next(states) is False
        with monkeypatch.context() as patch:
            patch.setitem(headphones.controls, control, silent)
            assert next(states) is True, control


def test_a_system_that_cannot_tell_never_holds_up_a_session(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", lambda path: SimpleNamespace())
    states = muting.watch(Device("Kopfhörer", "Core Audio", 48_000, 2))
    assert [next(states), next(states)] == [False, False]


def test_wasapi_may_convert_stereo_for_a_surround_output(monkeypatch):
    import sounddevice

    def surround_mixer(*, channels, extra_settings, **_):
        converts = extra_settings and extra_settings._streaminfo.flags & sounddevice._lib.paWinWasapiAutoConvert
        if channels != 6 and not converts:
            raise sounddevice.PortAudioError("Invalid number of channels")
        return SimpleNamespace(start=lambda: None, channels=channels)

    monkeypatch.setitem(sys.modules, "rtmixer", SimpleNamespace(Mixer=surround_mixer))
    assert outputs.open_mixer(Device("5.1", "Windows WASAPI", 48_000, 2), 0.02).channels == 2

"""Each output's latest loopback test. It belongs to the computer, since a project moves between computers."""

from datetime import date
from pathlib import Path

import msgspec

from lingual_al.audio.inputs import Input
from lingual_al.audio.loopback import measure_delay
from lingual_al.audio.outputs import Device
from lingual_al.audio.playback import Player
from lingual_al.formats.files import replacing
from lingual_al.jobs import Runner
from lingual_al.locations import user_folder
from lingual_al.project.sessions import Session


class LoopbackTest(msgspec.Struct, frozen=True):
    delay: float  # seconds
    sd: float  # seconds
    date: str  # ISO 8601
    input: str


def run_test(player: Player, device: Input, runner: Runner) -> LoopbackTest:
    """Test the player's output, and keep the result in place of the earlier one. A failure changes nothing."""
    output = player.open()
    measured = measure_delay(player, device, lambda done, total: runner.report("Playing", done, total))
    test = LoopbackTest(round(measured.seconds, 4), round(measured.sd, 4), date.today().isoformat(), device.name)
    _write(_read() | {_key(output): test})
    return test


def latest_test(output: Device) -> LoopbackTest | None:
    return _read().get(_key(output))


def forget_test(output: Device) -> None:
    _write({key: test for key, test in _read().items() if key != _key(output)})


def with_loopback(session: Session, output: Device) -> Session:
    """A new session, with the latest test of its output if there is one."""
    test = latest_test(output)
    if test is None:
        return session
    return msgspec.structs.replace(session, loopback_delay=test.delay, loopback_sd=test.sd, loopback_date=test.date)


def _key(output: Device) -> str:
    """Another driver or rate has other buffers, so a test does not hold for it."""
    return f"{output.name}, {output.driver}, {output.rate} Hz"


def _read() -> dict[str, LoopbackTest]:
    try:
        return msgspec.json.decode(_file().read_bytes(), type=dict[str, LoopbackTest])
    except (OSError, msgspec.DecodeError):  # a damaged file must not keep a participant waiting
        return {}


def _write(tests: dict[str, LoopbackTest]) -> None:
    with replacing(_file()) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(tests)))


def _file() -> Path:
    return user_folder("config") / "loopback_tests.json"

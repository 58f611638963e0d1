import numpy as np
import pytest
import soxr
from scipy import signal

from lingual_al.audio.inputs import InputBlock
from lingual_al.audio.loopback import arrival_of, make_burst, summarise
from lingual_al.errors import UserError

BEGAN = 100.0


def recorded(sound, rate, *, noise=0.003):
    """A second in a humming room, with the sound at 0.3 s on the right channel. Most blocks are handed over late."""
    random = np.random.default_rng(0)
    hum = 0.1 * np.sin(2 * np.pi * 50 * np.arange(rate) / rate)
    samples = random.normal(0, noise, (rate, 2)) + hum[:, None]
    sound = soxr.resample(sound, 16_000, rate)
    start = round(0.3 * rate)
    samples[start : start + len(sound), 1] += sound
    blocks = np.split(samples, 100)
    lateness = random.choice([0, 0.004, 0.03], len(blocks))
    return [InputBlock(block, BEGAN + (n + 1) / 100 + lateness[n], False) for n, block in enumerate(blocks)]


@pytest.mark.parametrize("rate", [16_000, 44_100, 48_000])
@pytest.mark.parametrize("gain", [1, -1, 0.05, 40])
def test_a_burst_is_timed_though_it_is_inverted_faint_or_clipped_and_has_an_echo(rate, gain):
    burst = make_burst(0)
    coloured = signal.lfilter([0.5], [1, -0.5], burst)
    with_echo = np.pad(coloured, (0, 160)) + 0.5 * np.pad(coloured, (160, 0))
    blocks = recorded(np.clip(gain * with_echo, -1, 1), rate)
    assert arrival_of(burst, blocks, rate) == pytest.approx(BEGAN + 0.3, abs=0.0002)


@pytest.mark.parametrize("sound", [np.zeros(100), np.ones(2), make_burst(1), 0.001 * make_burst(0)])
def test_a_room_a_click_another_burst_or_a_drowned_one_is_not_taken_for_it(sound):
    assert arrival_of(make_burst(0), recorded(sound, 48_000), 48_000) is None


def test_frames_that_the_input_lost_do_not_shift_the_time():
    blocks = recorded(make_burst(0), 48_000)
    del blocks[70:75], blocks[10:15]
    assert arrival_of(make_burst(0), blocks, 48_000) == pytest.approx(BEGAN + 0.3, abs=0.0002)


def test_a_few_missed_bursts_do_not_spoil_a_test():
    assert summarise([0.019, 0.020, 0.021] * 3 + [None] * 3, "Line in") == pytest.approx((0.020, 0.000866), abs=1e-6)


@pytest.mark.parametrize(
    ("delays", "cause"),
    [
        ([0.02] * 5, "gaps"),
        ([0.02] * 4 + [None] * 8, "too quiet: Line in picked up 4 of 12"),
        ([0.02, 0.04] * 6, "unsteady: it ran from 20 to 40 ms"),
    ],
)
def test_a_result_that_cannot_be_trusted_is_refused(delays, cause):
    with pytest.raises(UserError, match=cause):
        summarise(delays, "Line in")

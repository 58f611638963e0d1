import numpy as np
import parselmouth
import pytest

from lingual_al.audio.tempo import slow_down


def slowed(samples, rate, speed, blocks=7):
    return np.concatenate([np.empty(0), *slow_down(np.array_split(samples, blocks), rate, speed)])


def voice(f0, rate, seconds=1.0):
    time = np.arange(round(seconds * rate)) / rate
    return sum(0.2 / k * np.sin(2 * np.pi * k * f0 * time) for k in range(1, 9)).astype(np.float32)


@pytest.mark.parametrize("speed", [0.5, 0.75])
@pytest.mark.parametrize(("f0", "rate"), [(80, 8000), (137, 16000), (310, 44100)])
def test_slower_speech_keeps_its_pitch_and_level(f0, rate, speed):
    original = voice(f0, rate)
    slow = slowed(original, rate, speed)
    assert len(slow) == round(rate / speed)
    pitch = parselmouth.Sound(slow, rate).to_pitch(pitch_floor=60).selected_array["frequency"][5:-5]
    assert np.abs(1200 * np.log2(pitch / f0)).max() < 10
    assert slow.std() == pytest.approx(original.std(), rel=0.03)


def test_events_come_where_the_playhead_expects_them():
    silence = np.zeros(8000, np.float32)
    slow = slowed(np.concatenate([silence, voice(150, 16000, 0.25), silence]), 16000, 0.5)
    loud = np.flatnonzero(np.abs(slow) > 0.1) / 16000
    assert loud[[0, -1]] == pytest.approx([1.0, 1.5], abs=0.04)


@pytest.mark.parametrize("length", [0, 1, 100])
def test_a_selection_shorter_than_a_frame_still_plays(length):
    assert len(slowed(np.ones(length, np.float32), 44100, 0.5)) == 2 * length


def test_block_edges_leave_no_trace():
    original = voice(137, 16000)
    assert np.array_equal(slowed(original, 16000, 0.75, blocks=1), slowed(original, 16000, 0.75, blocks=90))

import builtins
import ctypes
import os
import subprocess
import threading
import time
from contextlib import closing, suppress
from functools import partial
from itertools import product

import numpy as np
import pytest
from sound_server import RATE, holds

from lingual_al.audio.clock import StreamClock
from lingual_al.audio.outputs import Device
from lingual_al.audio.playback import Player
from lingual_al.errors import UserError


@pytest.fixture
def player():
    with closing(Player()) as made:
        yield made


def wait(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def play_through(playback):
    wait(lambda: playback.finished)
    return playback


def noise(frames, channels=2, seed=0):
    """Never zero, so that its edges can be found."""
    return np.random.default_rng(seed).uniform(0.1, 0.5, (frames, channels)).astype(np.float32)


def sounding(samples):
    return samples[samples.any(axis=1)]


def test_a_real_server_receives_each_sound_whole_and_sample_exact(null_sink, player):
    sounds = [noise(frames, seed=frames) for frames in (1, 1024, 1025, 30_001)]
    with null_sink.record() as heard:
        for sound in sounds:
            # A busy test machine can starve the stream. That must be logged, and the sound is then tried again.
            assert any(not play_through(player.play(sound, RATE)).dropouts for _ in range(5))
            wait(partial(holds, heard, sound))


def test_an_onset_rests_on_many_readings_of_a_real_drivers_clock(null_sink, player, monkeypatch):
    frames, note = [], StreamClock.note

    def note_and_keep(clock, frame, *reading):
        frames.append(frame)
        note(clock, frame, *reading)

    monkeypatch.setattr(StreamClock, "note", note_and_keep)
    play_through(player.play(noise(RATE), RATE))
    assert len(set(frames) - {None}) > len(frames) / 4


def test_the_clock_ignores_a_late_reading_and_notices_an_unreported_gap():
    clock = StreamClock(1000)
    for frame in range(0, 1000, 20):
        clock.note(frame, 5 + frame / 1000 + (0.008 if frame == 980 else 0), underflow=False)
    assert clock.time_of(1000) == pytest.approx(6) and not clock.gaps_between(0, None)
    for frame in range(1000, 1100, 20):
        clock.note(frame, 5.05 + frame / 1000, underflow=False)
    assert clock.time_of(2000) == pytest.approx(7.05)
    assert (clock.gaps_between(5, 5.9), clock.gaps_between(5.9, 6.1)) == (0, 1)


def test_a_sound_stays_whole_while_python_is_held_up(null_sink, player):
    sound = noise(RATE // 2)

    def is_whole():
        playback = player.play(sound, RATE)
        wait(lambda: playback.onset is not None)
        ctypes.PyDLL(None).usleep(400_000)  # holds the GIL, as Praat does
        return not play_through(playback).dropouts

    with null_sink.record() as heard:
        assert any(is_whole() for _ in range(5))
        wait(partial(holds, heard, sound))


def test_a_stalled_process_logs_its_dropout_and_gets_a_longer_buffer_for_a_while(null_sink, player, monkeypatch):
    player.open(prompt=True)
    shortest = player.latency
    playback = player.play(noise(RATE), RATE, loop=True)
    wait(lambda: playback.position > 0.5)
    before = playback.dropouts
    subprocess.run(["sh", "-c", f"kill -STOP {os.getpid()}; sleep 0.4; kill -CONT {os.getpid()}"], check=True)
    wait(lambda: playback.dropouts > before)
    assert not player.lost

    player.open(prompt=True)
    assert player.latency > 2 * shortest
    monkeypatch.setattr("lingual_al.audio.playback.CALM_SECONDS", 0)
    player.open(prompt=True)
    assert player.latency == shortest


def test_a_real_server_tells_when_the_output_or_our_stream_is_silent(null_sink, player):
    def is_set(part, control, value):
        """Our stream is made anew after each underrun, so on a busy machine it may be missing for a moment."""
        with suppress(IndexError, subprocess.CalledProcessError):
            name = "Headphones" if part == "sink" else null_sink.pactl("list", "short", "sink-inputs").split()[0]
            null_sink.pactl(f"set-{part}-{control}", name, value)
            return True

    with null_sink.record():  # or the idle sink would keep a new stream waiting
        for part, (control, off, on) in product(["sink", "sink-input"], [("mute", "1", "0"), ("volume", "0", "50%")]):
            playback = player.play(noise(RATE), RATE, loop=True)
            assert not playback.was_muted
            wait(partial(is_set, part, control, off))
            wait(partial(getattr, playback, "was_muted"))
            wait(partial(is_set, part, control, on))
            wait(lambda: not player.muted)
            assert playback.was_muted


def test_an_unplugged_output_is_lost_though_the_server_moves_the_stream_to_another(null_sink, player):
    null_sink.plug("Loudspeakers")
    assert [device.name for device in player.devices()] == ["Headphones", "Loudspeakers"]
    playback = player.play(noise(RATE), RATE, loop=True)
    null_sink.unplug("Headphones")
    wait(lambda: player.lost)
    assert playback.finished
    with pytest.raises(UserError, match="Headphones: not connected"):
        player.play(noise(100), RATE)

    null_sink.plug("Headphones")  # no longer the default
    with null_sink.record() as heard:
        player.play(noise(RATE), RATE, loop=True)
        wait(lambda: heard().any())


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (22050, 2), (48000, 6), (96000, 1)])
def test_any_rate_and_channel_count_keeps_its_pitch_and_length(fake_sound, player, rate, channels):
    tone = 0.5 * np.cos(2 * np.pi * 440 * np.arange(rate) / rate)
    playback = play_through(player.play(np.tile(tone[:, None], channels), rate))
    heard = sounding(fake_sound.heard())
    assert len(heard) == RATE
    assert playback.end - playback.onset == pytest.approx(1)
    assert np.abs(np.fft.rfft(heard, axis=0)).argmax(axis=0).tolist() == [440, 440]
    assert heard[1000:-1000].max() == pytest.approx(0.5, abs=0.01)


def test_a_long_sound_is_read_only_just_ahead_of_what_is_heard(fake_sound, player):
    fake_sound.speed, read = 0, []

    def hour():
        for second in range(3600):
            read.append(second)
            yield noise(RATE)

    playback = player.stream(hour, RATE)
    wait(lambda: len(read) == 3)
    fake_sound.skip(1.0)
    wait(lambda: playback.position > 0)
    assert playback.position == pytest.approx(player.now() - playback.onset)
    assert len(read) < 6
    player.stop()
    assert playback.finished


def test_a_loop_has_no_seam_and_its_position_starts_again(fake_sound, player):
    fake_sound.speed, sound = 5, noise(3000)
    playback = player.play(sound, RATE, loop=True)
    wait(lambda: playback.onset is not None and player.now() > playback.onset + 0.5)
    assert playback.position < 3000 / RATE and not playback.finished
    assert np.array_equal(fake_sound.heard()[:15000], np.tile(sound, (5, 1)))


def test_a_source_that_falls_behind_counts_as_a_dropout_and_one_that_fails_says_why(fake_sound, player):
    def faulty():
        yield noise(RATE // 2)
        assert late.wait(30)
        raise UserError("speech.wav: the file is damaged")

    late = threading.Event()
    playback = player.stream(faulty, RATE)
    wait(lambda: playback.dropouts)
    late.set()
    assert "damaged" in str(play_through(playback).error)


def test_an_empty_sound_ends_even_when_looped(fake_sound, player):
    assert play_through(player.play(np.zeros(0), 16000, loop=True)).position == 0


def test_a_new_default_device_does_not_take_over(fake_sound, player):
    assert player.open().name == "Headphones"
    fake_sound.devices = [Device("Loudspeakers", "Stand-in", RATE, 2)]
    assert player.lost
    with pytest.raises(UserError, match="Headphones"):
        player.open()
    player.choose("Loudspeakers")
    assert player.open().name == "Loudspeakers" and not player.lost


def test_without_portaudio_it_says_what_to_install(monkeypatch, player):
    real_import = builtins.__import__

    def without_portaudio(name, *arguments):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(UserError, match="libportaudio2"):
        player.play(noise(10), RATE)

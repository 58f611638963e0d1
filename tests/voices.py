"""Synthetic voices with known pitch and pauses, and files in the formats that people bring."""

import av
import numpy as np


def voice(f0, seconds, rate=16_000):
    """A vowel-like tone. `f0` is a number, or points spread evenly over the time."""
    times = np.arange(round(seconds * rate)) / rate
    points = np.atleast_1d(f0)
    phase = 2 * np.pi * np.cumsum(np.interp(times, np.linspace(0, seconds, len(points)), points)) / rate
    sound = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
    return (0.2 * sound * np.minimum(1, np.minimum(times, times[::-1]) / 0.01)).astype(np.float32)


def silence(seconds, rate=16_000):
    return np.zeros(round(seconds * rate), np.float32)


def talk(seconds, f0=200, rate=16_000):
    """Every two seconds: 0.2 s of silence, a phrase of 1.4 s with a gap of 0.1 s in it, and 0.4 s of silence."""
    phrase = [voice([f0, 1.2 * f0, f0], 0.6, rate), silence(0.1, rate), voice([0.9 * f0, 1.3 * f0], 0.7, rate)]
    return np.resize(np.concatenate([silence(0.2, rate), *phrase, silence(0.4, rate)]), round(seconds * rate))


def encode(path, codec, *tracks, rate=16_000, video=False, options=None):
    """Write mono tracks with FFmpeg; with `video`, beside a black picture."""
    with av.open(str(path), "w", options=options) as container:
        picture = container.add_stream("mpeg4", rate=5, width=32, height=32) if video else None
        streams = [container.add_stream(codec, rate=rate, layout="mono") for _ in tracks]
        if picture:
            for _ in range(5):
                container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(picture.encode(None))
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.rate, frame.pts = rate, 0
            container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    return path

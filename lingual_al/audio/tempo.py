"""Slower speech at the same pitch, by waveform-similarity overlap-add (WSOLA)."""

from collections.abc import Iterable, Iterator

import numpy as np

# A frame holds two periods of a low voice, and the search spans one.
FRAME_S = 0.032
SEARCH_S = 0.008


def slow_down(blocks: Iterable[np.ndarray], rate: int, speed: float) -> Iterator[np.ndarray]:
    """Mono blocks as played at `speed` (0.5 is half as fast), with their pitch and level kept.

    Second t of the result comes from second t * speed of the original, give or take SEARCH_S.
    """
    hop, reach = round(FRAME_S * rate / 2), round(SEARCH_S * rate)
    size, stride = 2 * hop, max(1, rate // 8000)  # the harmonics that decide a match lie below 4 kHz
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    needed = 2 * reach + size + hop

    source = iter(blocks)
    held, dropped, total = np.zeros(hop + reach, np.float32), 0, 0
    follows, tail = None, np.zeros(hop, np.float32)
    offset = -hop  # the first frame is centred on the first sample
    while True:
        earliest = round((offset + hop) * speed)
        held, dropped = held[earliest - dropped :], earliest
        while len(held) < needed:
            block = next(source, None)
            total += 0 if block is None else len(block)
            held = np.concatenate([held, np.zeros(needed, np.float32) if block is None else block])
        left = round(total / speed) - offset
        if left <= 0:
            return
        position = reach
        if follows is not None:
            rough = stride * _best_match(held[: 2 * reach + size : stride], follows[::stride])
            nearby = max(0, rough - stride)
            position = nearby + _best_match(held[nearby : min(rough + stride, 2 * reach) + size], follows)
        frame = window * held[position : position + size]
        if offset >= 0:
            yield (tail + frame[:hop])[:left]
        follows, tail = held[position + hop : position + hop + size], frame[hop:]
        offset += hop


def _best_match(region: np.ndarray, frame: np.ndarray) -> int:
    """Where in `region` the waveform is most like `frame`, whatever its level there."""
    energy = np.concatenate(([0.0], np.cumsum(np.square(region, dtype=np.float64))))
    level = np.sqrt(energy[len(frame) :] - energy[: -len(frame)] + 1e-12)
    return int(np.argmax(np.correlate(region, frame) / level))

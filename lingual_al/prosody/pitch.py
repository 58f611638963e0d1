"""Praat's raw autocorrelation pitch (Boersma 1993) with its standard settings, for many frames at once.

Parselmouth gives the same track, and the tests compare the two. It is not used here because it is several times as
slow, and holds the interpreter's lock while it works.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PERIODS_PER_WINDOW = 3
SILENCE_THRESHOLD = 0.03
_VOICING_THRESHOLD = 0.45
_OCTAVE_COST = 0.01
_OCTAVE_JUMP_COST = 0.35
_VOICING_CHANGE_COST = 0.14
_COST_STEP = 0.01  # the last two costs are for frames this many seconds apart
_CANDIDATES = 14
_BATCH = 256  # frames at a time: few enough to stay in the processor's cache

# Windowed-sinc weights that give a curve at eighths of a sample around a peak, from the samples near it.
_DEPTH = 12
_NEAR = np.arange(-_DEPTH, _DEPTH + 1)
_EIGHTHS = np.arange(-6, 7) / 8
_DISTANCE = _NEAR[:, None] - _EIGHTHS
_SINC = np.sinc(_DISTANCE) * np.cos(np.pi * _DISTANCE / (2 * _DEPTH + 2)) ** 2
_SINC = (_SINC / _SINC.sum(axis=0)).astype(np.float32)


def track(
    samples: np.ndarray,
    rate: float,
    times: np.ndarray,
    *,
    step: float,
    floor: float,
    ceiling: float,
    peak: float,
    share: np.ndarray,
) -> np.ndarray:
    """The f0 in hertz at each of `times`, which are `step` apart; NaN where unvoiced.

    `peak` is the whole recording's largest amplitude. `share` is how much of each frame's energy is still in
    `samples` after downsampling; the rest counts as noise, as it would have at the full rate.
    """
    period = int(rate / floor)
    half = int(PERIODS_PER_WINDOW * rate / floor) // 2 - 1
    window = np.hanning(2 * half + 2)[1:-1].astype(np.float32)
    lags = 2 * half // PERIODS_PER_WINDOW + 2
    size = _fast_size(2 * half + lags + _DEPTH)
    taper = _autocorrelation(np.pad(window, (0, size - len(window)))[None], lags + _DEPTH)
    frames = sliding_window_view(np.pad(samples, half), 2 * half)
    starts = np.clip(np.floor(times * rate + 0.5 + 1e-6).astype(int), 0, len(samples))
    change_cost = _VOICING_CHANGE_COST * _COST_STEP / step

    unvoiced = np.empty(len(times), np.float32)
    found = []
    padded = np.zeros((_BATCH, size), np.float32)
    for first in range(0, len(times), _BATCH):
        batch = frames[starts[first : first + _BATCH]]
        batch -= batch[:, half - period : half + period].mean(axis=1, keepdims=True)
        batch *= window
        level = np.abs(batch[:, half - period // 2 - 1 : half + period // 2 + 1]).max(axis=1) / peak
        strength = _VOICING_THRESHOLD + np.maximum(0, 2 - level * (1 + _VOICING_THRESHOLD) / SILENCE_THRESHOLD)
        unvoiced[first : first + _BATCH] = strength
        # A frame too quiet to be voiced, whatever its neighbours are, needs no candidates.
        loud = np.flatnonzero((strength < 1 + 2 * change_cost) & (level > 0))
        padded[: len(loud), : 2 * half] = batch[loud]
        curves = _autocorrelation(padded[: len(loud)], lags + _DEPTH) / taper * share[first + loud, None]
        row, lag, height = _peaks(curves, max(int(rate / ceiling), 2), lags)
        found.append((first + loud[row], rate / lag, height))

    frame, hertz, height = (np.concatenate(column) for column in zip(*found, strict=True))
    keep = hertz < ceiling
    frame, hertz, height = frame[keep], hertz[keep], height[keep]
    strength = height - _OCTAVE_COST * np.log2(ceiling / hertz)
    return _best_path(frame, hertz, strength, unvoiced, change_cost, _OCTAVE_JUMP_COST * _COST_STEP / step)


def _fast_size(least: int) -> int:
    return min(odd * 2 ** int(np.ceil(np.log2(least / odd))) for odd in (1, 3, 5, 9, 15, 25, 27))


def _autocorrelation(frames: np.ndarray, lags: int) -> np.ndarray:
    spectrum = np.fft.rfft(frames, norm="ortho")  # "ortho" keeps numpy in single precision
    spectrum *= spectrum.conj()
    curves = np.fft.irfft(spectrum, norm="ortho")[:, :lags]
    return curves / np.maximum(curves[:, :1], np.finfo(np.float32).tiny)


def _peaks(curves: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, lag and height of each maximum that is high enough to be a candidate, between samples."""
    before, middle, after = (curves[:, shortest + shift : longest + shift] for shift in (-1, 0, 1))
    is_peak = (middle > _VOICING_THRESHOLD / 2) & (middle > before) & (middle >= after)
    row, lag = np.divmod(np.flatnonzero(is_peak), longest - shortest)
    lag += shortest
    fine = curves.ravel()[(row * curves.shape[1])[:, None] + np.abs(lag[:, None] + _NEAR)] @ _SINC
    top = fine[:, 1:-1].argmax(axis=1) + 1
    left, centre, right = (fine[np.arange(len(top)), top + shift] for shift in (-1, 0, 1))
    offset = np.clip((right - left) / np.maximum(2 * (2 * centre - left - right), 1e-9), -1, 1)
    height = centre + (right - left) * offset / 4
    # Short windows can give more than 1, which is as suspect as the same amount less.
    return row, lag + _EIGHTHS[top] + offset / 8, np.minimum(height, 1 / height)


def _best_path(
    frame: np.ndarray, hertz: np.ndarray, strength: np.ndarray, unvoiced: np.ndarray, change: float, jump: float
) -> np.ndarray:
    """Choose one candidate or none in each frame, for the most strength less the costs of changing (Viterbi)."""
    # Giving up the voicing of one frame costs two changes at most, so weaker candidates cannot win.
    order = np.flatnonzero(strength > unvoiced[frame] - 2 * change)
    order = order[np.argsort(frame[order] - strength[order] / 2)]
    rank = np.arange(len(order)) - np.searchsorted(frame[order], frame[order])
    order, rank = order[rank < _CANDIDATES], rank[rank < _CANDIDATES]
    f0 = np.full((len(unvoiced), rank.max(initial=0) + 2), np.nan, np.float32)  # column 0 is "unvoiced"
    score = np.full(f0.shape, -np.inf, np.float32)
    f0[frame[order], rank + 1] = hertz[order]
    score[frame[order], rank + 1] = strength[order]
    score[:, 0] = unvoiced
    octaves = np.nan_to_num(np.log2(f0))

    # The path is fixed at each frame with no candidate, so all the runs between such frames advance together.
    free = np.isfinite(score[:, 1])
    starts, ends = np.flatnonzero(np.diff(free, prepend=False, append=False)).reshape(-1, 2).T
    score[starts[starts > 0], 1:] -= change
    score[ends[ends < len(free)] - 1, 1:] -= change
    steps = [starts[ends - starts > n] + n for n in range(1, (ends - starts).max(initial=0))]
    came_from = np.zeros(f0.shape, np.intp)
    for now in steps:
        cost = jump * np.abs(octaves[now, :, None] - octaves[now - 1, None, :])
        cost[:, 0, :] = cost[:, :, 0] = change
        cost[:, 0, 0] = 0
        total = score[now - 1, None, :] - cost
        came_from[now] = total.argmax(axis=2)
        score[now] += total.max(axis=2)
    choice = np.asarray(score.argmax(axis=1))
    for now in reversed(steps):
        choice[now - 1] = came_from[now, choice[now]]
    return f0[np.arange(len(f0)), choice]

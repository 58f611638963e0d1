"""Praat's raw autocorrelation pitch (Boersma 1993) with its standard settings, for many frames at once.

1. A frame is three periods of the pitch floor long. Its mean is subtracted, and it is multiplied by a Hann window.
2. Its normalised autocorrelation is divided by the window's: r(lag) = r_frame(lag) / r_window(lag).
3. Each maximum of r is a voiced candidate with f0 = 1 / lag, and each frame has an unvoiced candidate too:

       voiced strength   = r(lag) - 0.01 log2(ceiling / f0)
       unvoiced strength = 0.45 + max(0, 2 - (the frame's peak / the recording's peak) (1 + 0.45) / 0.03)

4. The track is the path through the candidates with the greatest sum of strengths less costs. For frames 10 ms apart,

       cost = 0 from unvoiced to unvoiced, 0.14 for a change of voicing, and otherwise 0.35 |log2(f0 / the f0 before)|

Parselmouth gives the same track, and the tests compare the two. It is not used here because it is several times as
slow, and holds the interpreter's lock while it works.

References
----------
Boersma, P. (1993). Accurate short-term analysis of the fundamental frequency and the harmonics-to-noise ratio of a
    sampled sound. Proceedings of the Institute of Phonetic Sciences, University of Amsterdam, 17, 97-110.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

PERIODS_PER_WINDOW = 3
SILENCE_THRESHOLD = 0.03
_VOICING_THRESHOLD = 0.45
_OCTAVE_COST = 0.01
_OCTAVE_JUMP_COST = 0.35
_VOICING_CHANGE_COST = 0.14
_COST_STEP = 0.01  # the last two costs are for frames this many seconds apart
_CANDIDATES = 14  # voiced ones in a frame
_BATCH = 256  # frames at a time: few enough to stay in the processor's cache

# Windowed-sinc weights that give a curve at eighths of a sample around a peak, from the samples near it.
_DEPTH = 12
_NEAR = np.arange(-_DEPTH, _DEPTH + 1)
_EIGHTHS = np.arange(-6, 7) / 8
_DISTANCE = _NEAR[:, None] - _EIGHTHS
_SINC = np.sinc(_DISTANCE) * np.cos(np.pi * _DISTANCE / (2 * _DEPTH + 2)) ** 2
_SINC = (_SINC / _SINC.sum(axis=0)).astype(np.float32)


class _VoicedCandidates(NamedTuple):
    """The voiced candidates of all frames. Each array has the shape (candidates,)."""

    frame: np.ndarray
    hertz: np.ndarray
    strength: np.ndarray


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
    """The f0 in hertz at each of `times`, which are `step` seconds apart. It is NaN where the sound is unvoiced.

    `samples` are mono, and `rate`, `floor` and `ceiling` are in hertz. `peak` is the whole recording's largest
    amplitude. `share` is how much of each frame's energy is still in `samples` after downsampling; the rest counts as
    noise, as it would have at the full rate.
    """
    # These lengths are in samples.
    period = int(rate / floor)
    half = int(PERIODS_PER_WINDOW * rate / floor) // 2 - 1  # of a frame
    shortest_lag = max(int(rate / ceiling), 2)
    longest_lag = 2 * half // PERIODS_PER_WINDOW + 2
    lags = longest_lag + _DEPTH  # interpolating around a maximum looks beyond it
    fft_size = fast_size(2 * half + lags)

    window = np.hanning(2 * half + 2)[1:-1].astype(np.float32)
    window_curve = _autocorrelation(np.pad(window, (0, fft_size - len(window)))[None], lags)
    frame_at_sample = sliding_window_view(np.pad(samples, half), 2 * half)
    centres = np.clip(np.floor(times * rate + 0.5 + 1e-6).astype(int), 0, len(samples))
    change_cost = _VOICING_CHANGE_COST * _COST_STEP / step
    jump_cost = _OCTAVE_JUMP_COST * _COST_STEP / step

    unvoiced = np.empty(len(times), np.float32)
    found = []
    padded = np.zeros((_BATCH, fft_size), np.float32)
    for first in range(0, len(times), _BATCH):
        batch = frame_at_sample[centres[first : first + _BATCH]]
        batch -= batch[:, half - period : half + period].mean(axis=1, keepdims=True)
        batch *= window
        middle_period = batch[:, half - period // 2 - 1 : half + period // 2 + 1]
        level = np.abs(middle_period).max(axis=1) / peak
        strength = _VOICING_THRESHOLD + np.maximum(0, 2 - level * (1 + _VOICING_THRESHOLD) / SILENCE_THRESHOLD)
        unvoiced[first : first + _BATCH] = strength
        # A frame too quiet to be voiced, whatever its neighbours are, needs no candidates.
        loud = np.flatnonzero((strength < 1 + 2 * change_cost) & (level > 0))
        padded[: len(loud), : 2 * half] = batch[loud]
        curves = _autocorrelation(padded[: len(loud)], lags) / window_curve * share[first + loud, None]
        row, lag, height = _peaks(curves, shortest_lag, longest_lag)
        found.append(_VoicedCandidates(first + loud[row], rate / lag, height))

    f0, strengths = _candidate_table(_under_ceiling(found, ceiling), unvoiced, change_cost)
    choice = _best_path(f0, strengths, change_cost, jump_cost)
    return f0[np.arange(len(f0)), choice]


def fast_size(least: int) -> int:
    """The smallest size from `least` up that is a power of two times a small odd number, at which an FFT is quick."""
    return min(odd * 2 ** int(np.ceil(np.log2(least / odd))) for odd in (1, 3, 5, 9, 15, 25, 27))


def _autocorrelation(frames: np.ndarray, lags: int) -> np.ndarray:
    """Each zero-padded frame's autocorrelation over its value at lag 0, with the shape (frames, lags)."""
    spectrum = np.fft.rfft(frames, norm="ortho")  # "ortho" keeps numpy in single precision
    spectrum *= spectrum.conj()
    curves = np.fft.irfft(spectrum, norm="ortho")[:, :lags]
    return curves / np.maximum(curves[:, :1], np.finfo(np.float32).tiny)


def _peaks(curves: np.ndarray, shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, lag in samples and height of each maximum that is above half the voicing threshold.

    The curve is interpolated at eighths of a sample, and a parabola is laid through the highest and its neighbours.
    """
    before = curves[:, shortest - 1 : longest - 1]
    middle = curves[:, shortest:longest]
    after = curves[:, shortest + 1 : longest + 1]
    is_peak = (middle > _VOICING_THRESHOLD / 2) & (middle > before) & (middle >= after)
    row, lag = np.divmod(np.flatnonzero(is_peak), longest - shortest)
    lag += shortest

    near_lags = np.abs(lag[:, None] + _NEAR)  # an autocorrelation is the same at a negative lag
    row_starts = (row * curves.shape[1])[:, None]
    fine = curves.ravel()[row_starts + near_lags] @ _SINC  # (maxima, eighths)
    top = fine[:, 1:-1].argmax(axis=1) + 1
    maxima = np.arange(len(top))
    left = fine[maxima, top - 1]
    centre = fine[maxima, top]
    right = fine[maxima, top + 1]
    offset = np.clip((right - left) / np.maximum(2 * (2 * centre - left - right), 1e-9), -1, 1)
    height = centre + (right - left) * offset / 4
    # Short windows can give more than 1, which is as suspect as the same amount less.
    return row, lag + _EIGHTHS[top] + offset / 8, np.minimum(height, 1 / height)


def _under_ceiling(batches: list[_VoicedCandidates], ceiling: float) -> _VoicedCandidates:
    """The candidates of all batches that lie under the ceiling, with the octave cost taken off their strength."""
    frame = np.concatenate([batch.frame for batch in batches])
    hertz = np.concatenate([batch.hertz for batch in batches])
    height = np.concatenate([batch.strength for batch in batches])
    kept = hertz < ceiling
    strength = height[kept] - _OCTAVE_COST * np.log2(ceiling / hertz[kept])
    return _VoicedCandidates(frame[kept], hertz[kept], strength)


def _candidate_table(
    voiced: _VoicedCandidates, unvoiced: np.ndarray, change_cost: float
) -> tuple[np.ndarray, np.ndarray]:
    """The f0 and the strength of each frame's candidates, both with the shape (frames, candidates).

    Column 0 is the unvoiced candidate, and the voiced ones follow from the strongest. Empty cells have a strength
    of minus infinity.
    """
    # Giving up the voicing of one frame costs two changes at most, so weaker candidates cannot win.
    order = np.flatnonzero(voiced.strength > unvoiced[voiced.frame] - 2 * change_cost)
    # Strengths differ by less than 2, so this one key sorts by frame, and within a frame from the strongest.
    order = order[np.argsort(voiced.frame[order] - voiced.strength[order] / 2)]
    rank = np.arange(len(order)) - np.searchsorted(voiced.frame[order], voiced.frame[order])
    strong_enough = rank < _CANDIDATES
    order = order[strong_enough]
    rank = rank[strong_enough]

    f0 = np.full((len(unvoiced), rank.max(initial=0) + 2), np.nan, np.float32)
    f0[voiced.frame[order], rank + 1] = voiced.hertz[order]
    strengths = np.full(f0.shape, -np.inf, np.float32)
    strengths[voiced.frame[order], rank + 1] = voiced.strength[order]
    strengths[:, 0] = unvoiced
    return f0, strengths


def _best_path(f0: np.ndarray, score: np.ndarray, change_cost: float, jump_cost: float) -> np.ndarray:
    """The chosen column of each frame, by the Viterbi algorithm. `score` starts as the strengths, and is overwritten.

    The path is fixed at each frame with no voiced candidate, so all the runs between such frames advance together.
    """
    octaves = np.nan_to_num(np.log2(f0))
    has_choice = np.isfinite(score[:, 1])
    starts, ends = np.flatnonzero(np.diff(has_choice, prepend=False, append=False)).reshape(-1, 2).T
    # To be voiced at a run's edge is a change from the unvoiced frame beside it.
    score[starts[starts > 0], 1:] -= change_cost
    score[ends[ends < len(has_choice)] - 1, 1:] -= change_cost

    # In this order, each step from one frame to the next is a slice: all first frames of runs, all second ones, and
    # so on, each time from the longest run. That leaves the loop only what must be done in turn.
    lengths = ends - starts
    longest_first = np.argsort(-lengths)
    in_run = np.arange(lengths.max(initial=0))[:, None] < lengths[longest_first]  # (offsets, runs)
    offset, run = np.nonzero(in_run)
    frames = starts[longest_first][run] + offset
    run_counts = in_run.sum(axis=1).tolist()

    costs = _transition_costs(octaves[frames - 1], octaves[frames], change_cost, jump_cost)
    best = score[frames]
    first = 0  # of the step before
    for count_before, count in pairwise(run_counts):
        step = slice(first + count_before, first + count_before + count)
        costs[step] -= best[first : first + count, None, :]
        best[step] -= np.minimum.reduce(costs[step], axis=2)
        first = step.start

    score[frames] = best
    came_from = np.zeros(f0.shape, np.intp)
    came_from[frames] = costs.argmin(axis=2)
    choice = score.argmax(axis=1).tolist()
    for frame in frames[offset > 0][::-1].tolist():
        choice[frame - 1] = came_from.item(frame, choice[frame])
    return np.array(choice)


def _transition_costs(before: np.ndarray, after: np.ndarray, change_cost: float, jump_cost: float) -> np.ndarray:
    """The cost of each move between two frames' candidates, which are in octaves. The shape is (frames, to, from)."""
    costs = after[:, :, None] - before[:, None, :]
    np.abs(costs, out=costs)
    costs *= jump_cost
    costs[:, 0, :] = change_cost
    costs[:, :, 0] = change_cost
    costs[:, 0, 0] = 0
    return costs

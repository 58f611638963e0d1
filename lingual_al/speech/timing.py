"""Giving words their times, within the pauses that the app found.

Whisper's attention says roughly when each word begins, but it counts a pause to one of the words beside it. So the
pauses are taken out of the clock, each pause is given to the nearest boundary between two words, and the words on
each side end and begin exactly with it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lingual_al.formats.tiers import Entry
from lingual_al.speech.phrases import SpokenPhrase, joined

_SHORTEST_WORD_S = 0.02
_PUNCTUATION_S = 0.15  # a boundary with a comma or a full stop counts as so much nearer to a pause
_LONGEST_UNHEARD_S = 0.5  # a phrase's first word reaches back no further than this, over speech that has no word
_LONGEST_WORD_S = 2.5


class RoughWord(NamedTuple):
    """A word as the model gives it. Its start is in seconds in the joined sound of the phrases."""

    text: str
    start: float
    punctuated: bool = False  # a comma, a full stop or the like follows it


def longest_without_onset(words: Sequence[RoughWord], phrases: Sequence[SpokenPhrase]) -> float:
    """The most seconds of speech in which no word begins. Many mean that the model has skipped something."""
    onsets, edges = _on_speech_clock([word.start for word in words], phrases)
    return float(np.diff([0, *onsets, edges[-1]]).max())


def timed(words: Sequence[RoughWord], phrases: Sequence[SpokenPhrase]) -> list[Entry]:
    """The words in the recording's time, in order. Each lies within one phrase, and none overlaps another."""
    if not words:
        return []
    onsets, edges = _on_speech_clock([word.start for word in words], phrases)
    boundaries = np.append(onsets, edges[-1])
    favour = _PUNCTUATION_S * np.array([False, *(word.punctuated for word in words[:-1]), False])
    at_pauses = [int((np.abs(boundaries - edge) - favour).argmin()) for edge in edges[1:-1]]
    firsts = np.maximum.accumulate([0, *at_pauses, len(words)]).tolist()
    entries = []
    for phrase, edge, (first, last) in zip(phrases, edges, pairwise(firsts), strict=False):
        if first < last:
            texts = [word.text for word in words[first:last]]
            entries += _within(phrase, texts, onsets[first:last] - edge + phrase.start)
    return entries


def _on_speech_clock(times: Sequence[float], phrases: Sequence[SpokenPhrase]) -> tuple[np.ndarray, np.ndarray]:
    """Times in the joined sound, and the phrases' edges, on a clock that stands still in the pauses."""
    _, shifts = joined(phrases)
    in_sound = np.array([(phrase.start, phrase.end) for phrase in phrases]) + shifts[:, None]
    edges = np.cumsum([0, *(phrase.seconds for phrase in phrases)])
    return np.interp(times, np.maximum.accumulate(in_sound.ravel()), np.repeat(edges, 2)[1:-1]), edges


def _within(phrase: SpokenPhrase, texts: list[str], onsets: np.ndarray) -> list[Entry]:
    """One phrase's words. More than could be said in it are the model's invention, and the last of them are dropped."""
    count = min(len(texts), int(phrase.seconds / _SHORTEST_WORD_S))
    boundaries = np.append(onsets[:count], phrase.end).clip(phrase.start, phrase.end)
    if boundaries[0] - phrase.start < _LONGEST_UNHEARD_S:
        boundaries[0] = phrase.start
    # Push later boundaries on, and then earlier ones back from the end, until every word has its least length.
    room = _SHORTEST_WORD_S * np.arange(count + 1)
    boundaries = np.minimum(np.maximum.accumulate(boundaries - room), phrase.end - room[-1]) + room
    return [
        Entry(round(start, 6), round(min(end, start + _LONGEST_WORD_S), 6), text)
        for text, (start, end) in zip(texts, pairwise(boundaries.tolist()), strict=False)
    ]

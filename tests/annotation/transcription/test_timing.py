"""Whatever times the model gives, the words keep their order and stay out of the pauses."""

from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lingual_al.prosody.contours import Contours
from lingual_al.speech.phrases import SpokenPhrase
from lingual_al.speech.recognising import PASSAGE_S
from lingual_al.speech.timing import RoughWord, timed
from lingual_al.workflows.annotation.transcription.passages import as_passages, phrase_places


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0.2, 3), st.floats(0.05, 2)), min_size=1, max_size=4),
    st.lists(st.floats(0, 9), min_size=1, max_size=12),
)
def test_each_word_lies_within_one_phrase(pauses_and_lengths, onsets):
    edges = np.cumsum(pauses_and_lengths).round(3).reshape(-1, 2).tolist()
    phrases = [SpokenPhrase(a, b, a - 0.1, np.zeros(round((b - a + 0.2) * 16_000), np.float32)) for a, b in edges]
    words = timed([RoughWord(f"{number:02}", onset) for number, onset in enumerate(sorted(onsets))], phrases)
    assert words and [word.label for word in words] == sorted(word.label for word in words)
    assert all(earlier.end <= later.start for earlier, later in pairwise(words))
    assert all(any(start <= word.start < word.end <= end for start, end in edges) for word in words)


def test_speech_without_a_pause_is_cut_where_it_is_quietest():
    intensity = np.full(7000, 70.0)
    intensity[:500] = intensity[-500:] = 20
    intensity[2500:2510] = 60
    contours = Contours(0.0, 0.01, np.where(intensity > 50, 200.0, np.nan), intensity)
    contours.intensity[500:6500:7] = 62  # or the steady level would pass for noise
    passages = as_passages(phrase_places(contours, 70, 0.2))
    assert all(sum(end - start for _, (start, end) in passage) < PASSAGE_S for passage in passages)
    phrases = [place.speech for passage in passages for place in passage]
    assert abs(phrases[0].end - 25.05) < 0.03
    assert all(earlier.end == later.start for earlier, later in pairwise(phrases))

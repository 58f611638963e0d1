"""From phrases to timed words, with Whisper (Radford et al. 2023).

The model hears up to 30 s at once, which is called a passage here. Each is heard without the text before it, so an
error cannot spread, and passages can be decoded together and in any order.
"""

import unicodedata
import zlib
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lingual_al.errors import UserError
from lingual_al.formats.tiers import Entry
from lingual_al.speech.languages import LANGUAGES
from lingual_al.speech.models import RATE, SpeechModel, load_model, release_freed_memory
from lingual_al.speech.phrases import SpokenPhrase, halves, joined, speech_seconds, with_a_voice
from lingual_al.speech.timing import RoughWord, longest_without_onset, timed

if TYPE_CHECKING:
    from faster_whisper import WhisperModel
    from faster_whisper.tokenizer import Tokenizer

PASSAGE_S = 30
_FRAMES_A_SECOND = 100  # of the spectrogram; the encoder gives half as many
# The encoder's cost is that of its input, silence included. A sound this short is padded to half the usual length.
_SHORT_S = 10
_MOST_TOKENS = 224  # that the model can write for one passage
_MOST_TOKENS_A_SECOND = 25
_SURE_OF_LANGUAGE = 0.9
_ENOUGH_FOR_LANGUAGE_S = 5
_LOOPING = 2.4  # a text that compresses by more than this repeats itself; the limit is OpenAI's
_NO_SPEECH = 0.6  # so is this probability...
_UNLIKELY = -1.0  # ...and this mean log-probability of a token, which together mean that nothing was said
_MOST_TOKENS_OF_A_GRUNT = 6  # such as the “Oh, oh.” that the model writes for a hum
_NO_WORD = 0.2  # takes the place of _NO_SPEECH for so little text
_SKIPPED_S = 2.0  # of speech in which no word begins
_SHORTEST_TO_HALVE_S = 3.0
_ONSET_DELAY_S = 0.035  # by which the model's attention comes before a word, in synthetic speech
_UNSPACED = {"zh", "ja", "th", "lo", "my", "yue", "km", "bo"}  # languages that are written without spaces
_KEPT_SIGNS = "'’%&#@"  # these are punctuation to Unicode, but belong to a word


class LanguageRule(NamedTuple):
    """How a passage gets its language: the `chosen` one, or else the `usual` one unless it is surely in another."""

    chosen: str | None = None
    usual: str | None = None


class Hearing(NamedTuple):
    """What the model made of a passage. The language is empty if there was no voice."""

    words: list[Entry]
    language: str = ""


class _Attempt(NamedTuple):
    """A passage on its way through the model."""

    phrases: list[SpokenPhrase]
    encoded: np.ndarray
    frames: int  # of the spectrogram, without the padding
    language: str


def check_language(model: SpeechModel, language: str | None) -> None:
    whisper = load_model(model)
    if language is None or language == "en":
        return
    if not whisper.model.is_multilingual or whisper.hf_tokenizer.token_to_id(f"<|{language}|>") is None:
        raise UserError(f"The speech model {model.name} does not know {LANGUAGES[language]}. Choose another model.")


def recognise(model: SpeechModel, passages: Sequence[Sequence[SpokenPhrase]], rule: LanguageRule) -> list[Hearing]:
    """The words of each passage, whose phrases must last no more than 30 s with their margins."""
    check_language(model, rule.chosen)
    whisper = load_model(model)
    voiced = {index: phrases for index, passage in enumerate(passages) if (phrases := with_a_voice(passage))}
    attempts = [_encoded(whisper, phrases, rule) for phrases in voiced.values()]
    hearings = [Hearing([]) for _ in passages]
    for index, attempt, words in zip(voiced, attempts, _words(whisper, attempts), strict=True):
        hearings[index] = Hearing(words, attempt.language if words else "")
    return hearings


def _encoded(whisper: "WhisperModel", phrases: list[SpokenPhrase], rule: LanguageRule) -> _Attempt:
    sound, _ = joined(phrases)
    seconds = PASSAGE_S // 2 if len(sound) <= _SHORT_S * RATE else PASSAGE_S
    padded = np.pad(sound, (0, max(seconds * RATE - len(sound), 0)))
    spectrogram = whisper.feature_extractor(padded)[:, : seconds * _FRAMES_A_SECOND]
    release_freed_memory()
    encoded = whisper.encode(spectrogram)
    language = rule.chosen or _detected(whisper, encoded, speech_seconds(phrases), rule.usual)
    frames = min(len(sound) * _FRAMES_A_SECOND // RATE, seconds * _FRAMES_A_SECOND)
    return _Attempt(phrases, np.array(encoded), frames, language)


def _detected(whisper: "WhisperModel", encoded: Any, seconds: float, usual: str | None) -> str:
    if not whisper.model.is_multilingual:
        return "en"
    if usual and seconds < _ENOUGH_FOR_LANGUAGE_S:
        return usual
    token, chance = whisper.model.detect_language(encoded)[0][0]
    return usual if usual and chance < _SURE_OF_LANGUAGE else str(token).strip("<|>")


def _words(whisper: "WhisperModel", attempts: list[_Attempt]) -> list[list[Entry]]:
    """Each passage's words. Those of one length are decoded together, which more than halves the time."""
    found: list[list[Entry]] = []
    for _, same_length in groupby(attempts, lambda attempt: attempt.encoded.shape):
        batch = list(same_length)
        for attempt, result in zip(batch, _decoded(whisper, batch), strict=True):
            found.append(_checked(whisper, attempt, result))
    return found


def _decoded(whisper: "WhisperModel", batch: list[_Attempt], **options: Any) -> Any:
    tokenizers = [_tokenizer(whisper, attempt) for attempt in batch]
    release_freed_memory()
    return whisper.model.generate(
        _for_model(np.concatenate([attempt.encoded for attempt in batch])),
        [[*tokenizer.sot_sequence, tokenizer.no_timestamps] for tokenizer in tokenizers],
        beam_size=1,
        max_length=2 * max(map(_token_limit, batch)),  # the model keeps half of this for a prompt
        return_scores=True,
        return_no_speech_prob=True,
        **options,
    )


def _checked(whisper: "WhisperModel", attempt: _Attempt, result: Any) -> list[Entry]:
    """Whisper sometimes repeats itself without end, or skips a sentence. Such a passage is heard again in halves."""
    if _is_invented(result):
        return []
    can_halve = speech_seconds(attempt.phrases) >= _SHORTEST_TO_HALVE_S
    if not can_halve and _runs_on(whisper, attempt, result):
        (result,) = _decoded(whisper, [attempt], no_repeat_ngram_size=3)
    if not _runs_on(whisper, attempt, result):
        words = _aligned(whisper, attempt, result.sequences_ids[0])
        if not can_halve or longest_without_onset(words, attempt.phrases) < _SKIPPED_S:
            return timed(words, attempt.phrases)
    if not can_halve:
        return []
    parts = [_encoded(whisper, half, LanguageRule(attempt.language)) for half in halves(attempt.phrases)]
    return [word for part in _words(whisper, parts) for word in part]


def _is_invented(result: Any) -> bool:
    is_grunt = len(set(result.sequences_ids[0])) <= _MOST_TOKENS_OF_A_GRUNT
    return bool(result.scores[0] < _UNLIKELY and result.no_speech_prob > (_NO_WORD if is_grunt else _NO_SPEECH))


def _token_limit(attempt: _Attempt) -> int:
    return min(round(_MOST_TOKENS_A_SECOND * (speech_seconds(attempt.phrases) + 1)), _MOST_TOKENS)


def _runs_on(whisper: "WhisperModel", attempt: _Attempt, result: Any) -> bool:
    tokens = result.sequences_ids[0]
    text = _tokenizer(whisper, attempt).decode(tokens).encode()
    return len(tokens) >= _token_limit(attempt) or len(text) > _LOOPING * len(zlib.compress(text))


def _aligned(whisper: "WhisperModel", attempt: _Attempt, tokens: list[int]) -> list[RoughWord]:
    """The words, without their punctuation, each at the time that the model attends to while it writes the word."""
    tokenizer = _tokenizer(whisper, attempt)
    tokens = [token for token in tokens if token < tokenizer.eot]
    if not tokens:
        return []
    release_freed_memory()
    (path,) = whisper.model.align(_for_model(attempt.encoded), tokenizer.sot_sequence, [tokens], attempt.frames)
    token_of_step, frame_of_step = np.array(path.alignments).T
    onsets = frame_of_step[token_of_step.searchsorted(np.arange(len(tokens)))] * 2 / _FRAMES_A_SECOND + _ONSET_DELAY_S

    spelled: list[RoughWord] = []
    position = 0
    for piece, its_tokens in zip(*tokenizer.split_tokens_on_unicode(tokens), strict=True):
        if not spelled or _begins_a_word(piece, attempt.language):
            spelled.append(RoughWord(piece, float(onsets[position])))
        else:
            spelled[-1] = spelled[-1]._replace(text=spelled[-1].text + piece)
        position += len(its_tokens)
    return _without_punctuation(spelled)


def _begins_a_word(piece: str, language: str) -> bool:
    """Without spaces, each piece that the model writes stands for a word, unless it only adds a vowel or tone sign."""
    if language in _UNSPACED:
        return bool(piece) and not unicodedata.category(piece[0]).startswith("M")
    return piece[:1].isspace()


def _without_punctuation(spelled: list[RoughWord]) -> list[RoughWord]:
    """A comma or a full stop would tell a rater whether the model thinks that the sentence goes on."""
    words: list[RoughWord] = []
    for word in spelled:
        text = word.text.replace("\ufffd", "").strip()
        signs = [letter for letter in text if unicodedata.category(letter)[0] == "P" and letter not in _KEPT_SIGNS]
        bare = text.strip("".join(signs))
        if bare.strip("'’"):
            words.append(word._replace(text=bare, punctuated=not text.endswith(bare)))
        elif words:  # French puts a space before its question marks
            words[-1] = words[-1]._replace(punctuated=True)
    return words


def _tokenizer(whisper: "WhisperModel", attempt: _Attempt) -> "Tokenizer":
    from faster_whisper.tokenizer import Tokenizer

    return Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", attempt.language)


def _for_model(array: np.ndarray) -> Any:
    from ctranslate2 import StorageView

    return StorageView.from_array(array)

"""Having the speech model hear a recording's passages, a few at a time, so that memory stays the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

import msgspec
import soxr

from lingual_al import __version__
from lingual_al.audio import cache
from lingual_al.audio.reading import Source, read
from lingual_al.jobs import Runner
from lingual_al.speech.models import RATE, SpeechModel
from lingual_al.speech.phrases import SpokenPhrase
from lingual_al.speech.recognising import Hearing, LanguageRule, recognise
from lingual_al.workflows.annotation.transcription.passages import PhrasePlace, PlannedPassage

_BATCH = 3  # passages that are decoded together; more gain little, and take far more memory than encoding one does
_WORDS_FOR_LANGUAGE = 20  # that settle a recording's usual language


def hear_passages(
    model: SpeechModel,
    source: Source,
    passages: Sequence[PlannedPassage],
    language: str | None,
    runner: Runner,
    heard_before: Mapping[str, int] | None = None,
) -> Iterator[list[tuple[PlannedPassage, Hearing]]]:
    """The passages with their words, in order, as many at a time as are ready.

    The first are heard one by one, so that words show soon. Without a `language`, they also settle the usual one,
    unless `heard_before`, which counts the words of each language so far, has done so.

    Call it within `runner.own_workers(1)`, so that there is one copy of the model, whose threads share out the cores.
    """
    label = f"Transcribing {source.path.name}"
    counts = Counter(heard_before or {})
    done = 0

    def rule() -> LanguageRule:
        return LanguageRule(language, None if language or not counts.total() else counts.most_common(1)[0][0])

    while done < len(passages) and (done == 0 or (not language and counts.total() < _WORDS_FOR_LANGUAGE)):
        runner.report(label, done, len(passages))
        (hearing,) = runner.call(_hear, model, source, rule(), passages[done : done + 1])
        counts[hearing.language] += len(hearing.words)
        yield [(passages[done], hearing)]
        done += 1

    batches = [passages[first : first + _BATCH] for first in range(done, len(passages), _BATCH)]
    runner.report(label, done, len(passages))
    for batch, hearings in zip(batches, runner.map(partial(_hear, model, source, rule()), batches), strict=True):
        yield list(zip(batch, hearings, strict=True))
        done += len(batch)
        runner.report(label, done, len(passages))


def _hear(model: SpeechModel, source: Source, rule: LanguageRule, batch: Sequence[PlannedPassage]) -> list[Hearing]:
    """What is heard is cached, so a command that was stopped goes on where it was."""
    files = [cache.entry(source, "words.json", (model.identity, rule, passage, __version__)) for passage in batch]
    hearings = {}
    for file in files:
        with suppress(OSError, msgspec.DecodeError):
            hearings[file] = msgspec.json.decode(file.read_bytes(), type=Hearing)
    missing = {file: passage for file, passage in zip(files, batch, strict=True) if file not in hearings}
    if missing:
        sounds = [[_with_sound(source, place) for place in passage] for passage in missing.values()]
        for file, hearing in zip(missing, recognise(model, sounds, rule), strict=True):
            hearings[file] = hearing
            with suppress(OSError), cache.writing(file) as scratch:
                scratch.write_bytes(msgspec.json.encode(hearing))
    return [hearings[file] for file in files]


def _with_sound(source: Source, place: PhrasePlace) -> SpokenPhrase:
    samples, rate = read(source, *place.heard)
    return SpokenPhrase(*place.speech, place.heard.start, soxr.resample(samples, rate, RATE))

"""Transcribing sound files into TextGrids."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lingual_al.audio.reading import Source, channel_count, probe
from lingual_al.errors import UserError
from lingual_al.formats.outputs import FileInTheWay, OutputFolder
from lingual_al.formats.textgrid import write_textgrid
from lingual_al.formats.tiers import Entry, Tier, machine_made_name
from lingual_al.jobs import Runner
from lingual_al.prosody.pauses import MIN_PAUSE
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.contours import analyse, settled
from lingual_al.workflows.annotation.recordings.batch import each_file, output_names
from lingual_al.workflows.annotation.transcript import WORDS
from lingual_al.workflows.annotation.transcription.hearing import hear_passages
from lingual_al.workflows.annotation.transcription.passages import as_passages, phrase_places


class Transcribed(NamedTuple):
    """One sound's words, and the TextGrid that they were written to."""

    textgrid: Path
    words: list[Entry]
    languages: list[str]  # their codes, the one with the most words first


def transcribe_sounds(
    model: SpeechModel, sources: Sequence[Source], out: Path, language: str | None, runner: Runner
) -> Iterator[Transcribed | UserError]:
    """Write a TextGrid for each sound. A bad file gives its error instead, and so does a TextGrid in the way."""
    names = [f"{name}.TextGrid" for name in output_names([source.path for source in sources])]
    with OutputFolder(out, "transcripts") as folder, runner.own_workers(1):
        for name in names:
            folder.draft(name).touch()  # a folder that cannot be written to must fail before the work, not after it
        results = each_file(partial(_words_in, model, language), sources, runner, "Transcribing")
        for source, name, found in zip(sources, names, results, strict=True):
            if isinstance(found, UserError):
                yield found
                continue
            words, languages = found
            channel = source.channel if channel_count(source) > 1 else None
            tiers = [Tier(WORDS, tuple(words)), Tier(machine_made_name(WORDS, channel), tuple(words))]
            write_textgrid(folder.draft(name), tiers, probe(source).duration)
            try:
                folder.publish([name])
            except FileInTheWay as refusal:
                yield refusal
            else:
                yield Transcribed(out / name, words, languages)


def _words_in(
    model: SpeechModel, language: str | None, source: Source, runner: Runner
) -> tuple[list[Entry], list[str]]:
    source = settled(source, runner)
    passages = as_passages(phrase_places(analyse(source, runner), probe(source).duration, MIN_PAUSE))
    words: list[Entry] = []
    counts: Counter[str] = Counter()
    for batch in hear_passages(model, source, passages, language, runner):
        for _, hearing in batch:
            words += hearing.words
            counts[hearing.language] += len(hearing.words)
    return words, [code for code, count in counts.most_common() if count]

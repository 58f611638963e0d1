"""Transcribing a project's recording for one of its text tiers. Nothing is stored here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lingual_al.audio.reading import Source
from lingual_al.formats.tiers import Entry
from lingual_al.jobs import Runner
from lingual_al.project.folder import Project
from lingual_al.project.marks import Span
from lingual_al.project.recordings import Recording
from lingual_al.project.tiers import machine
from lingual_al.project.tiers.machine import HeardPhrase, Passage, StoredPhrase
from lingual_al.project.tiers.text import EntryIndex, TextTier, read_tiers
from lingual_al.prosody.contours import Contours
from lingual_al.prosody.pauses import TimeRange
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.contours import analyse
from lingual_al.workflows.annotation.recordings import library
from lingual_al.workflows.annotation.transcript import share_a_place
from lingual_al.workflows.annotation.transcription.hearing import hear_passages
from lingual_al.workflows.annotation.transcription.passages import (
    PhrasePlace,
    PlannedPassage,
    as_passages,
    phrase_places,
)

_CONTEXT_S = 5
_GRAZING_S = 0.05  # a selection that reaches no further into a phrase does not mean it


@dataclass(frozen=True)
class TranscriptionRequest:
    """What the user asked for. Without a channel it is the analysed sound, and without a language that is detected."""

    channel: int | None = None
    selection: TimeRange | None = None
    language: str | None = None


class TranscriptionPlan(NamedTuple):
    source: Source
    passages: list[PlannedPassage]
    wanted: set[TimeRange]  # the phrases whose words are kept
    run: int
    spared: int  # phrases that are left alone, because they hold a person's text or corrections
    done_before: int  # phrases that this model has transcribed already
    heard_before: Counter[str]  # the tier's words in each language


def plan_transcription(
    project: Project,
    recording: Recording,
    heading: Span,
    request: TranscriptionRequest,
    model: SpeechModel,
    runner: Runner,
) -> TranscriptionPlan:
    """A whole recording goes on where it was stopped. A selection is heard again, with all of each phrase in it."""
    source, contours = _sound(project, recording, request.channel, runner)
    places = phrase_places(contours, recording.duration, project.settings.annotation.shortest_pause_s)
    stored = machine.phrases_by_tier(project, recording.id)[heading.id]
    tier = next((each for each in read_tiers(project, recording.id) if each.id == heading.id), None)
    earlier = _still_shown(tier, stored)
    peoples = EntryIndex(_peoples_work(tier, stored))

    asked = {place.speech for place in places}
    if request.selection:
        asked = {speech for speech in asked if _is_selected(speech, request.selection)}
    else:
        settings = _settings(model, request)
        earlier = {speech: phrase for speech, phrase in earlier.items() if phrase.passage.settings == settings}
    spared = {speech for speech in asked if any(share_a_place(span, *speech) for span in peoples.touching(*speech))}
    done_before = set() if request.selection else asked & earlier.keys()
    wanted = asked - spared - done_before

    heard_before: Counter[str] = Counter()
    for phrase in earlier.values():
        if phrase.passage.language:
            heard_before[phrase.passage.language] += len(phrase.heard.words)
    to_hear = [place for place in places if place.speech in wanted]
    if to_hear and not request.language and not heard_before.total():
        to_hear = _with_context(to_hear, places)
    run = machine.next_run(stored)
    return TranscriptionPlan(source, as_passages(to_hear), wanted, run, len(spared), len(done_before), heard_before)


def hear_plan(
    plan: TranscriptionPlan, request: TranscriptionRequest, model: SpeechModel, runner: Runner
) -> Iterator[list[Passage]]:
    """The passages to be stored, as many at a time as are ready."""
    settings = _settings(model, request)
    with runner.own_workers(1):
        for batch in hear_passages(model, plan.source, plan.passages, request.language, runner, plan.heard_before):
            passages = []
            for planned, hearing in batch:
                phrases = [_phrase(place.speech, hearing.words) for place in planned if place.speech in plan.wanted]
                if phrases:
                    passages.append(Passage(tuple(phrases), plan.run, model.name, settings, hearing.language))
            yield passages


def _with_context(wanted: list[PhrasePlace], places: Sequence[PhrasePlace]) -> list[PhrasePlace]:
    """A few words do not tell their language, so the speech around them is heard too."""
    start, end = wanted[0].speech.start, wanted[-1].speech.end
    if end - start >= 2 * _CONTEXT_S:
        return wanted
    return [
        place for place in places if place.speech.end > start - _CONTEXT_S and place.speech.start < end + _CONTEXT_S
    ]


def _sound(project: Project, recording: Recording, channel: int | None, runner: Runner) -> tuple[Source, Contours]:
    """The analysed sound has the pauses that the editor shows. Another channel has its own."""
    if channel is None or channel == recording.channel:
        voices = library.voices(project, recording, runner)
        return voices.source, analyse(voices.source, runner, voices.pitch_range, voices.spans)
    source = Source(library.file_of(project, recording), recording.track, channel)
    return source, analyse(source, runner)


def _still_shown(tier: TextTier | None, phrases: Sequence[StoredPhrase]) -> dict[TimeRange, StoredPhrase]:
    """The latest phrase in each place, unless its words have since been replaced."""
    shown_ids = {entry.id for entry in tier.entries} if tier else set()
    latest = {TimeRange(phrase.heard.start, phrase.heard.end): phrase for phrase in sorted(phrases, key=_run_of)}
    return {speech: phrase for speech, phrase in latest.items() if all(word.id in shown_ids for word in phrase.words)}


def _peoples_work(tier: TextTier | None, phrases: Sequence[StoredPhrase]) -> list[Span]:
    if tier is None:
        return []
    corrected = machine.phrase_ids(tier.worked_on)
    spans = [word for phrase in phrases if phrase.id in corrected for word in phrase.words]
    return spans + [entry for entry in tier.labelled if entry.origin != "machine"]


def _is_selected(speech: TimeRange, selection: TimeRange) -> bool:
    shared = min(speech.end, selection.end) - max(speech.start, selection.start)
    return shared >= min(_GRAZING_S, (selection.end - selection.start) / 2, (speech.end - speech.start) / 2)


def _phrase(speech: TimeRange, words: Sequence[Entry]) -> HeardPhrase:
    start, end = speech
    return HeardPhrase(start, end, tuple(word for word in words if start <= (word.start + word.end) / 2 < end))


def _settings(model: SpeechModel, request: TranscriptionRequest) -> str:
    return f"{model.identity} {request.language or 'detected'}"


def _run_of(phrase: StoredPhrase) -> int:
    return phrase.passage.run

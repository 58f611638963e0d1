"""What is said about transcribing."""

from collections import Counter
from collections.abc import Sequence

from lingual_al.speech.languages import LANGUAGES
from lingual_al.words import counted, listed
from lingual_al.workflows.annotation.transcription.tiers import TranscriptionPlan

ADVICE = (
    "A speech model on this computer writes the words into the tier “words”. They are in italics until you correct "
    "or accept them. A phrase in which you have typed or corrected anything is left as it is."
)
ONE_AT_A_TIME = "A transcription is running. Wait for it, or cancel it."


def words_found(count: int, languages: Sequence[str], model: str) -> str:
    """Such as "120 words in French, by whisper-base"."""
    if not count:
        return "no speech found"
    return f"{counted(count, 'word')} in {listed([LANGUAGES.get(code, code) for code in languages])}, by {model}"


def outcome(recording: str, words: Counter[str], model: str, plan: TranscriptionPlan | None) -> str:
    """What the status bar says at the end. `words` counts each language's, and there is no plan after a cancel."""
    found = words_found(words.total(), [code for code, count in words.most_common() if count], model)
    if plan is None:
        kept = f" Kept: {found}. Transcribe again to go on." if words.total() else ""
        return f"Transcribing was cancelled.{kept}"
    if not plan.passages and plan.done_before:
        found = f"{model} has transcribed all of it already"
    elif not plan.passages and plan.spared:
        found = "nothing to transcribe"
    spared = f" Left alone, for the text or corrections there: {counted(plan.spared, 'phrase')}." if plan.spared else ""
    return f"{recording}: {found}.{spared}"

"""Transcribing sound files."""

from collections.abc import Iterable
from pathlib import Path

from lingual_al.api.common import AnyPath, FileResults, as_paths, current_runner
from lingual_al.api.speech_models import AnyModel, as_model
from lingual_al.audio.channels import typed_channel, typed_track
from lingual_al.audio.reading import Source, sound_files
from lingual_al.speech.languages import language_code
from lingual_al.workflows.annotation.transcription.files import Transcribed, transcribe_sounds


def transcribe(
    audio: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    language: str | None = None,
    model: AnyModel = None,
    track: int = 1,
    channel: int | str | None = None,
) -> FileResults[Transcribed]:
    """Write a TextGrid with the tier `words` into the folder `out` for each sound. Tracks and channels count from 1.

    Without a `language` it is detected. `model` is a name or a folder; get a named one first with `download_model`.
    """
    code = language_code(language)
    sources = [Source.chosen(file, typed_track(track), typed_channel(channel)) for file in sound_files(as_paths(audio))]
    return FileResults.of(transcribe_sounds(as_model(model), sources, Path(out), code, current_runner()))

"""The `transcribe` command."""

from pathlib import Path

import click

from lingual_al.api.transcription import transcribe
from lingual_al.cli.common import PATH, finish
from lingual_al.cli.model_options import agreed_model, model_option
from lingual_al.cli.sound_options import channel_option, track_option
from lingual_al.speech.languages import language_code
from lingual_al.workflows.annotation.transcription.wording import words_found

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("audio", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=_FOLDER, metavar="DIR", help="The folder for the TextGrids.")
@click.option("--language", metavar="L", help="Its code or English name, such as fr or French.  [default: detected]")
@model_option
@track_option
@channel_option
def command(
    audio: tuple[Path, ...],
    out: Path,
    language: str | None,
    model_choice: str | None,
    track: int | None,
    channel: str | None,
) -> None:
    """Transcribe sound or video files, or all those in a folder, with a speech model on this computer.

    Each gets NAME.TextGrid with the tier `words`. A second tier repeats them, to show later which are still as the
    machine made them. A bad file is named and skipped.
    """
    language = language_code(language)  # a slip in it must not cost a download
    model = agreed_model(model_choice)
    results = transcribe(audio, out, language=language, model=model, track=track or 1, channel=channel)
    for written in results.done:
        click.echo(f"{written.textgrid} ({words_found(len(written.words), written.languages, model.name)})")
    finish(results.problems)

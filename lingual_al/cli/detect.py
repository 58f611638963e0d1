"""The `detect` command."""

from pathlib import Path

import click

from lingual_al.api.detector import detect, detect_segments
from lingual_al.cli.common import PATH, encoding_option, finish
from lingual_al.cli.model_options import agreed_model, model_option
from lingual_al.cli.sound_options import channel_option, track_option
from lingual_al.errors import UserError
from lingual_al.speech.catalogue import known_model
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.detector.saved import read_detector
from lingual_al.workflows.annotation.detector.speech_model import DetectorModelMissing
from lingual_al.workflows.annotation.detector.wording import scored_csv


@click.command()
@click.argument("model", type=PATH)
@click.argument("audio", nargs=-1, type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="The folder for the TextGrids.")
@click.option("--segments", type=PATH, metavar="SEGMENTS.csv", help="Score this table's rows instead, and print it.")
@model_option
@track_option
@channel_option
@encoding_option
def command(
    model: Path,
    audio: tuple[Path, ...],
    out: Path | None,
    segments: Path | None,
    model_choice: str | None,
    track: int | None,
    channel: str | None,
) -> None:
    """Find nuclei in sound or video files, or in all those in a folder.

    MODEL is a saved detector, or a project that has one. Each recording gets NAME.TextGrid, with an interval for
    each suggested nucleus and its probability. A bad file is named and skipped.

    A detector of the speech method uses the speech model that it was trained with, and refuses any other.
    """
    if segments and not audio and not out:
        speech_model = _speech_model(model, model_choice)
        scored = detect_segments(model, segments, speech_model=speech_model, track=track or 1, channel=channel)
        click.echo(scored_csv(scored), nl=False)
        finish(scored.problems)
    elif audio and out and not segments:
        speech_model = _speech_model(model, model_choice)
        results = detect(model, audio, out, speech_model=speech_model, track=track or 1, channel=channel)
        for detected in results.done:
            click.echo(f"{detected.textgrid} ({len(detected.suggestions)} suggested)")
        finish(results.problems)
    else:
        raise UserError("Give either sound files and --out DIR, or --segments SEGMENTS.csv alone.")


def _speech_model(detector: Path, choice: str | None) -> SpeechModel | None:
    """The model that was named, or else the detector's own, which the user may agree to download."""
    saved = read_detector(detector)
    if saved.speech_model and choice:
        return agreed_model(choice)
    try:
        return saved.model()
    except DetectorModelMissing as missing:
        if known_model(missing.name) is None:
            raise
        return agreed_model(missing.name)

"""The `train` command."""

from pathlib import Path

import click

from lingual_al.api.detector import train
from lingual_al.cli.common import PATH, encoding_option, finish
from lingual_al.cli.detector_options import grade_option, method_option, model_if_wanted, rater_option, source_argument
from lingual_al.cli.model_options import model_option
from lingual_al.cli.sound_options import channel_option
from lingual_al.workflows.annotation.detector.sufficiency import caveat_notes
from lingual_al.workflows.annotation.detector.wording import saved_description


@click.command()
@source_argument
@click.option("--out", required=True, type=PATH, metavar="MODEL", help="The file to save the detector in (JSON).")
@method_option
@model_option
@rater_option
@grade_option
@channel_option
@encoding_option
def command(
    source: Path,
    out: Path,
    method: str,
    model_choice: str | None,
    rater: str | None,
    grade: float | None,
    channel: str | None,
) -> None:
    """Train a nucleus detector on a project's marks or a segment table, and save it.

    A table has the columns file, start, end, label (ant or bcg) and speaker. A bad sound file is named and skipped.
    """
    model = model_if_wanted(method, model_choice)
    training, saved = train(source, out, method=method, model=model, rater=rater, grade=grade, channel=channel)
    click.echo(f"Saved {out}: {saved_description(saved)}")
    for note in caveat_notes(training):
        click.echo(note)
    finish(training.problems)

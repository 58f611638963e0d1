from pathlib import Path

import click

from lingual_al.cli.common import PATH, runner
from lingual_al.cli.detector_options import finish, grade_option, method_option, rater_option, source_argument
from lingual_al.workflows.annotation.detector.saved import check_replaceable, train_detector
from lingual_al.workflows.annotation.detector.training import load


@click.command()
@source_argument
@click.option("--out", required=True, type=PATH, metavar="MODEL", help="The file to save the detector in (JSON).")
@method_option
@rater_option
@grade_option
def command(source: Path, out: Path, method: str, rater: str | None, grade: float | None) -> None:
    """Train a nucleus detector on a project's marks or a segment table, and save it.

    A table has the columns file, start, end, label (ant or bcg) and speaker. A bad sound file is named and skipped.
    """
    check_replaceable(out)
    work = runner()
    training = load(source, work, rater=rater, grade=grade)
    saved = train_detector(training, method, work)
    saved.save(out)
    click.echo("\n".join([f"Saved {out}: {saved.description}", *training.notes]))
    finish(training.problems)

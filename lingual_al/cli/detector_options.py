"""What `train`, `evaluate` and `detect` share."""

import click

from lingual_al.cli.common import PATH
from lingual_al.cli.model_options import agreed_model
from lingual_al.prosody.classifiers import DEFAULT, DetectorMethod
from lingual_al.speech.models import SpeechModel
from lingual_al.workflows.annotation.detector.wording import METHOD_CAPTIONS

source_argument = click.argument("source", type=PATH, metavar="PROJECT|SEGMENTS.csv")
method_option = click.option(
    "--method",
    type=click.Choice([method.value for method in METHOD_CAPTIONS], case_sensitive=False),
    default=DEFAULT.value,
    show_default=True,
    help="; ".join(f"{method}: {caption}" for method, caption in METHOD_CAPTIONS.items()) + ".",
)
rater_option = click.option("--rater", metavar="NAME", help="Learn from this rater alone.  [default: the consensus]")
grade_option = click.option(
    "--grade",
    type=click.FloatRange(0, 1, min_open=True),
    help="The least share of raters that makes a stretch a nucleus.  [default: the project's, or 0.5]",
)


def model_if_wanted(method: str, choice: str | None, *, compare: bool = False) -> SpeechModel | str | None:
    """The model for the speech method, or for a comparison that names one. Nothing else is worth a download."""
    if method == DetectorMethod.SPEECH or (compare and choice):
        return agreed_model(choice)
    return choice

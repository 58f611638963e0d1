"""What the commands that use a speech model share."""

import sys
from collections.abc import Callable
from typing import Any

import click

from lingual_al.api.speech_models import download_model
from lingual_al.errors import UserError
from lingual_al.speech.catalogue import KNOWN_MODELS
from lingual_al.speech.models import DEFAULT_MODEL, ModelNotDownloaded, SpeechModel, find_model

_AGREED = "lingual_al.download"


def model_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds `--model`, which the command gets as `model_choice`, and `--download`, which `agreed_model` reads."""
    names = ", ".join(model.name for model in KNOWN_MODELS)
    model = click.option(
        "--model",
        "model_choice",
        metavar="NAME|FOLDER",
        help=f"The speech model: {names}, or a model's folder.  [default: {DEFAULT_MODEL}]",
    )
    download = click.option(
        "--download",
        is_flag=True,
        expose_value=False,
        callback=_note_agreement,
        help="Download the speech model without asking, if it is not on this computer.",
    )
    return model(download(command))


def agreed_model(choice: str | None) -> SpeechModel:
    """The model. If it must be downloaded, the user agrees first: at the terminal, or with `--download`."""
    try:
        return find_model(choice)
    except ModelNotDownloaded as absent:
        name, size = absent.name, absent.size
    state = f"The speech model {name} is not on this computer."
    if not click.get_current_context().meta.get(_AGREED):
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(f"{state} Add --download to fetch it from huggingface.co ({size}), or give --model FOLDER.")
        click.confirm(f"{state} Download it from huggingface.co ({size})?", abort=True, err=True)
    model = download_model(name)
    click.echo(f"{name} is now in {model.folder}.", err=True)
    return model


def _note_agreement(context: click.Context, option: click.Parameter, agreed: bool) -> None:
    context.meta[_AGREED] = agreed

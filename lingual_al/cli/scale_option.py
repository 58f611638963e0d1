"""The option --scale, which `plan` and `simulate` share."""

import re

import click

from lingual_al.cues.scale import MOST_POINTS, Scale

_ENDS = re.compile(r"(-?\d{1,6})\s*[,–-]\s*(-?\d{1,6})")


def _read_scale(_context: click.Context, _option: click.Parameter, text: str | None) -> Scale | None:
    if text is None:
        return None
    ends = _ENDS.fullmatch(text.strip())
    if not ends:
        raise click.BadParameter(f"“{text}” needs the two ends of the scale, such as 1,6 or 0,100.")
    lowest, highest = map(int, ends.groups())
    return Scale.ratings(lowest, highest) if highest - lowest < MOST_POINTS else Scale.slider(lowest, highest)


scale_option = click.option(
    "--scale",
    metavar="LOW,HIGH",
    callback=_read_scale,
    help=f"The answers are ratings with these ends, such as 1,6. Over {MOST_POINTS} points make a slider.",
)

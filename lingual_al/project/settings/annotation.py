"""The [annotation] section of project.toml."""

from typing import Annotated

from msgspec import Meta, Struct

REACTION_S = 1.25, 5.0  # the limits of the longest reaction time


class AnnotationSettings(Struct, frozen=True, forbid_unknown_fields=True):
    types: tuple[str, ...] = ("one-syllable", "two-syllable")  # the types of nucleus that a mark can have
    longest_reaction_s: Annotated[float, Meta(ge=REACTION_S[0], le=REACTION_S[1])] = 1.5  # in the listening test
    rater: str = ""  # set in a project that was sent to one rater

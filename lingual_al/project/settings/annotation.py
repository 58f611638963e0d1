"""The [annotation] section of project.toml."""

from typing import Annotated

from msgspec import Meta, Struct


class AnnotationSettings(Struct, frozen=True, forbid_unknown_fields=True):
    types: tuple[str, ...] = ("one-syllable", "two-syllable")  # the types of nucleus that a mark can have
    longest_reaction_s: Annotated[float, Meta(ge=1.25, le=5)] = 1.5  # in the listening test, after a stretch ends
    rater: str = ""  # set in a project that was sent to one rater

"""The [detector] section of project.toml."""

from typing import Annotated

from msgspec import Meta, Struct


class DetectorSettings(Struct, frozen=True, forbid_unknown_fields=True):
    rater: str = ""  # whose marks to learn from; "" is the consensus of all
    grade: Annotated[float, Meta(gt=0, le=1)] = 0.5  # the least grade at which the consensus is a nucleus

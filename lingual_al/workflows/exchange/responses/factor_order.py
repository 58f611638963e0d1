"""The order of levels and blocks, which decides the weights' signs, and which the rows of an export do not show."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from lingual_al.errors import UserError
from lingual_al.project.settings.blocks import Block
from lingual_al.project.settings.listening import ListeningSettings
from lingual_al.workflows.exchange.responses.draft import ReadingDraft
from lingual_al.workflows.exchange.responses.programs import ORDER_COLUMN, Program

Setting = TypeVar("Setting")


class FactorOrder(msgspec.Struct, frozen=True, omit_defaults=True):
    """The JSON in ORDER_COLUMN. `levels` and `ordered` are the settings of those names."""

    levels: dict[str, tuple[str, ...]] = {}
    ordered: dict[str, bool] = {}
    blocks: tuple[str, ...] = ()  # the test blocks, if there are several

    def applied_to(self, settings: ListeningSettings) -> ListeningSettings:
        return replace(
            settings,
            levels=settings.levels | self.levels,
            ordered=settings.ordered | self.ordered,
            blocks=settings.blocks or tuple(map(Block, self.blocks)),
        )


def exported_order(draft: ReadingDraft, factors: list[str]) -> FactorOrder:
    """What our own export says of these factors. Of several booths' exports, some may lack a block."""
    if draft.program is not Program.LINGUAL or ORDER_COLUMN not in draft.rows.columns:
        return FactorOrder()
    try:
        orders = [msgspec.json.decode(cell, type=FactorOrder) for cell in draft.rows[ORDER_COLUMN].filled]
    except msgspec.DecodeError:
        raise UserError(f"{draft.files}: {ORDER_COLUMN} is not as it was exported. Export the study again.") from None
    return FactorOrder(
        _agreed(draft, factors, [order.levels for order in orders]),
        _agreed(draft, factors, [order.ordered for order in orders]),
        max((order.blocks for order in orders), key=len, default=()) if draft.block else (),
    )


def _agreed(draft: ReadingDraft, factors: list[str], stated: list[Mapping[str, Setting]]) -> dict[str, Setting]:
    agreed: dict[str, Setting] = {}
    for by_factor in stated:
        for factor in factors:
            if factor in by_factor and agreed.setdefault(factor, by_factor[factor]) != by_factor[factor]:
                raise UserError(
                    f"{draft.files}: the files order the levels of {factor} differently. Import them one at a time."
                )
    return agreed

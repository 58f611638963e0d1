"""Many listeners' answers, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.errors import UserError

MAX_LISTENERS = 2000
MAX_GROUPS = 20
NO_GROUP = ""


@dataclass(frozen=True)
class Answers:
    """One entry an answer, in any order. `condition` is an index into the design; `groups` is by listener."""

    listener: Sequence[str]
    condition: Sequence[int]
    response: Sequence[bool]
    item: Sequence[str | None] | None = None
    groups: Mapping[str, str | None] = field(default_factory=dict)


class Tally:
    """Identical answers counted together and sorted, so that nothing computed from them depends on their order.

    `listener`, `item` (-1 for none), `condition`, `sign` (+1 for the first response) and `count` are parallel arrays.
    """

    def __init__(self, design: Design, answers: Answers) -> None:
        self.listeners = sorted(set(answers.listener))
        named = [answers.groups.get(listener) or NO_GROUP for listener in self.listeners]
        self.groups = sorted(set(named))
        for found, limit, what in ((self.listeners, MAX_LISTENERS, "listeners"), (self.groups, MAX_GROUPS, "groups")):
            if len(found) > limit:
                raise UserError(f"The answers come from {len(found):,} {what}, and the limit is {limit:,}.")
        self.group_of = np.array([self.groups.index(group) for group in named], dtype=int)
        numbers = {listener: number for number, listener in enumerate(self.listeners)}
        items = [None] * len(answers.listener) if answers.item is None else answers.item
        item_numbers = {item: design.item_number(item) + 1 for item in set(items)}
        columns = (
            [numbers[listener] for listener in answers.listener],
            [item_numbers[item] for item in items],
            answers.condition,
            answers.response,
        )
        shape = (len(self.listeners) or 1, len(design.items) + 1, len(design), 2)
        keys = np.ravel_multi_index(tuple(np.array(columns, dtype=int)), shape)
        distinct, self.count = np.unique(keys, return_counts=True)
        self.listener, item, self.condition, response = np.unravel_index(distinct, shape)
        self.item, self.sign = item - 1, 2.0 * response - 1

        self.heard = np.zeros((len(self.listeners), len(design)), dtype=int)
        self.yes = np.zeros_like(self.heard)
        np.add.at(self.heard, (self.listener, self.condition), self.count)
        np.add.at(self.yes, (self.listener, self.condition), self.count * response)

"""Many listeners' answers, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lingual_al.cues.design import Design
from lingual_al.cues.scale import TWO_CHOICES, Response, Scale
from lingual_al.cues.stored import Level
from lingual_al.errors import UserError

MAX_LISTENERS = 2000
MAX_GROUPS = 20
NO_GROUP = ""


@dataclass(frozen=True)
class Answers:
    """One entry an answer, in any order. `condition` is an index into the design.

    `groups` is by listener. `covariates` is by name, such as "age", and then by listener.
    """

    listener: Sequence[str]
    condition: Sequence[int]
    response: Sequence[Response]
    item: Sequence[str | None] | None = None
    groups: Mapping[str, str | None] = field(default_factory=dict)
    covariates: Mapping[str, Mapping[str, Level | None]] = field(default_factory=dict)
    scale: Scale = TWO_CHOICES

    @classmethod
    def of_rows(
        cls,
        rows: Sequence[tuple[str, int, Response, str | None]],
        groups: Mapping[str, str | None] | None = None,
        covariates: Mapping[str, Mapping[str, Level | None]] | None = None,
        scale: Scale = TWO_CHOICES,
    ) -> "Answers":
        """From a (listener, condition, response, item) for each answer."""
        listener, condition, response, item = zip(*rows, strict=True) if rows else ((), (), (), ())
        return cls(listener, condition, response, item, groups or {}, covariates or {}, scale)


class Tally:
    """Identical answers counted together and sorted, so that nothing computed from them depends on their order.

    `listener`, `item` (-1 for none), `condition`, `response` and `count` are parallel arrays, with one entry for each
    distinct answer. `heard` and `yes` count all answers and first responses, and are shaped (listeners, conditions).
    """

    def __init__(self, design: Design, answers: Answers) -> None:
        self.listeners = sorted(set(answers.listener))
        _check_limit(len(self.listeners), MAX_LISTENERS, "listeners")
        group_names = [answers.groups.get(listener) or NO_GROUP for listener in self.listeners]
        self.groups = sorted(set(group_names))
        _check_limit(len(self.groups), MAX_GROUPS, "groups")
        self.group_of = np.array([self.groups.index(group) for group in group_names], dtype=int)

        listener_numbers = {listener: number for number, listener in enumerate(self.listeners)}
        items = [None] * len(answers.listener) if answers.item is None else answers.item
        item_places = {item: design.item_number(item) + 1 for item in set(items)}  # 0 stands for no item
        columns = (
            [listener_numbers[listener] for listener in answers.listener],
            [item_places[item] for item in items],
            answers.condition,
            answers.response,
        )
        shape = (max(len(self.listeners), 1), len(design.items) + 1, len(design), 2)
        keys = np.ravel_multi_index(tuple(np.array(columns, dtype=int)), shape)
        distinct_keys, self.count = np.unique(keys, return_counts=True)
        self.listener, item_place, self.condition, self.response = np.unravel_index(distinct_keys, shape)
        self.item = item_place - 1

        self.heard = np.zeros((len(self.listeners), len(design)), dtype=int)
        self.yes = np.zeros_like(self.heard)
        np.add.at(self.heard, (self.listener, self.condition), self.count)
        np.add.at(self.yes, (self.listener, self.condition), self.count * self.response)
        self.items_answered = len(np.unique(self.item[self.item >= 0]))

    @property
    def membership(self) -> np.ndarray:
        """1 where a listener is in a group and else 0, shaped (listeners, groups)."""
        return np.eye(len(self.groups))[self.group_of]


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(f"The answers come from {count:,} {what}, and the limit is {limit:,}.")

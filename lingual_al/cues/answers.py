"""Many listeners' answers, as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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


class Counts(NamedTuple):
    """Parallel arrays with an entry for each distinct answer, sorted by these fields in their order."""

    listener: np.ndarray
    item: np.ndarray  # -1 for none
    condition: np.ndarray
    outcome: np.ndarray  # see `Scale`
    times: np.ndarray  # how often it was given


class Tally:
    """Identical answers counted together and sorted, so that nothing computed from them depends on their order.

    `heard` counts the answers, shaped (listeners, conditions). `scored` sums their `scores`, with one more axis.
    """

    def __init__(self, design: Design, answers: Answers) -> None:
        self.scale = answers.scale
        self.listeners = sorted(set(answers.listener))
        _check_limit(len(self.listeners), MAX_LISTENERS, "listeners")
        group_names = [answers.groups.get(listener) or NO_GROUP for listener in self.listeners]
        self.groups = sorted(set(group_names))
        _check_limit(len(self.groups), MAX_GROUPS, "groups")
        self.group_of = np.array([self.groups.index(group) for group in group_names], dtype=int)

        listener_numbers = {listener: number for number, listener in enumerate(self.listeners)}
        items = [None] * len(answers.listener) if answers.item is None else answers.item
        item_places = {item: design.item_number(item) + 1 for item in set(items)}  # 0 stands for no item
        responses, which_response = np.unique(np.array(answers.response, dtype=float), return_inverse=True)
        outcomes = np.array([self.scale.outcome_of(response) for response in responses.tolist()], dtype=int)
        columns = (
            [listener_numbers[listener] for listener in answers.listener],
            [item_places[item] for item in items],
            answers.condition,
            outcomes[which_response],
        )
        shape = (max(len(self.listeners), 1), len(design.items) + 1, len(design), self.scale.size)
        places = np.array(columns, dtype=int)
        distinct_keys, count = np.unique(np.ravel_multi_index(tuple(places), shape), return_counts=True)
        listener, item_place, condition, outcome = np.unravel_index(distinct_keys, shape)
        self.counts = Counts(listener, item_place - 1, condition, outcome, count)
        self.items_answered = len(np.unique(item_place[item_place > 0]))

        self.heard = np.zeros((len(self.listeners), len(design)), dtype=int)
        np.add.at(self.heard, (listener, condition), count)
        by_response = scores(self.scale, responses)
        self.scored = np.zeros((*self.heard.shape, by_response.shape[1]))
        np.add.at(self.scored, (places[0], places[2]), by_response[which_response])

    @property
    def membership(self) -> np.ndarray:
        """1 where a listener is in a group and else 0, shaped (listeners, groups)."""
        return np.eye(len(self.groups))[self.group_of]


def scores(scale: Scale, responses: np.ndarray) -> np.ndarray:
    """Shaped (responses, outputs): 1 for the first of two labels, a position on a scale, or 1 for the label given."""
    if scale.has_categories:
        return np.eye(scale.size)[responses.astype(int)]
    if scale.is_ordered:
        responses = (responses - scale.lowest) / (scale.highest - scale.lowest)
    return responses[:, None]


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(f"The answers come from {count:,} {what}, and the limit is {limit:,}.")

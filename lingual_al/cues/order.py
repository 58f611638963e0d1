"""The order of trials: rules that keep a session bearable for a person, and the Latin square."""

import math

import numpy as np

from lingual_al.cues.design import Design

MAX_RUN = 2  # trials of one condition in a row


class Order:
    """What a listener has been played, and what may come next."""

    def __init__(self, design: Design, conditions: np.ndarray, participant: int) -> None:
        self._design, self._conditions, self._participant = design, conditions, participant
        self._played = np.zeros(len(design), dtype=int)
        self._item_plays = dict.fromkeys(design.items, 0)
        self._pair_plays: dict[tuple[int, str], int] = {}
        self._last_item: str | None = None
        self._last_condition, self._run = -1, 0
        self._position = {int(condition): position for position, condition in enumerate(conditions)}
        self._only_item: dict[str | None, list[int]] = {}  # the conditions that have no other
        for condition in self._position:
            if len(items := design.items_of(condition)) == 1:
                self._only_item.setdefault(items[0], []).append(condition)

    def record(self, condition: int, item: str | None) -> None:
        self._played[condition] += 1
        self._run = self._run + 1 if condition == self._last_condition else 1
        self._last_condition, self._last_item = condition, item
        if item is not None:
            self._item_plays[item] += 1
            self._pair_plays[condition, item] = self._pair_plays.get((condition, item), 0) + 1

    def most_useful(self, usefulness: np.ndarray, rng: np.random.Generator, *, rules: bool) -> int:
        """The most useful condition, ties at random. With `rules`, none that forces a long run or a repeated item."""
        choices = self._conditions
        if rules:
            choices = self._without_long_run(choices)
            if stuck := self._only_item.get(self._last_item):
                choices = _prefer(choices, ~np.isin(choices, stuck))
        values = usefulness[choices]
        return _pick(choices[values >= values.max() - 1e-9 * abs(values.max()) - 1e-15], rng)

    def freshest_item(self, condition: int, rng: np.random.Generator) -> str | None:
        """Not the last item; then the one heard least in this condition; then the one heard least at all."""
        items = self._design.items_of(condition)
        wear = [(i == self._last_item, self._pair_plays.get((condition, i), 0), self._item_plays[i]) for i in items]
        least = min(wear, default=None)
        return items[_pick(np.flatnonzero([each == least for each in wear]), rng)] if items else None

    def next_in_block(self, rng: np.random.Generator) -> int:
        """A classical order: shuffled blocks that hold each condition once, with no item twice in a row."""
        block = self._conditions[self._played[self._conditions] == self._played[self._conditions].min()]
        if self._design.items:
            items = np.array([self._design.item_number(self.square_item(c)) for c in block.tolist()])
            fresh = items != self._design.item_number(self._last_item)
            # An item that fills over half of what is left has to come now, or it would come twice in a row later.
            urgent = 2 * np.bincount(items + 1)[items + 1] > len(block)
            block = _prefer(_prefer(block, fresh), (fresh & urgent)[fresh] if fresh.any() else urgent)
        return _pick(self._without_long_run(block), rng)

    def square_item(self, condition: int) -> str | None:
        """The Latin square's item: it moves on by one with each condition and participant, and after each full pass."""
        items, count = self._design.items_of(condition), len(self._conditions)
        if not items:
            return None
        slot = int(self._played[condition]) * count + self._position.get(condition, 0)
        return items[(slot + self._participant + slot // math.lcm(len(items), count)) % len(items)]

    def _without_long_run(self, choices: np.ndarray) -> np.ndarray:
        return _prefer(choices, choices != self._last_condition) if self._run >= MAX_RUN else choices


def _prefer(choices: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return choices[wanted] if wanted.any() else choices


def _pick(choices: np.ndarray, rng: np.random.Generator) -> int:
    return int(choices[int(rng.random() * len(choices))])

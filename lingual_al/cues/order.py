"""The order of trials: rules that keep a session bearable for a person, and the Latin square."""

from collections.abc import Callable

import numpy as np

from lingual_al.cues.design import Design

MAX_RUN = 2  # trials of one condition in a row
_NO_ITEM = -1
_SEVERAL_ITEMS = -2

# A random number from 0 to 1 for each session. It is asked for only when there is a tie to break.
Draw = Callable[[], np.ndarray | float]


class Order:
    """What each session of a cohort has played, and what may come next. The first axis of an array is the session.

    Items are given by their numbers in the design, with -1 for none.
    """

    def __init__(self, design: Design, conditions: np.ndarray, participants: np.ndarray) -> None:
        self._conditions, self._participants = conditions, participants
        self._sessions = np.arange(len(participants))
        self._items = design.item_table
        self._has_items = bool(design.items)
        self._item_counts = (self._items != _NO_ITEM).sum(axis=1)
        self._only_item = np.where(self._item_counts == 1, self._items[:, 0], _SEVERAL_ITEMS)[conditions]
        self._has_only_items = bool((self._only_item >= 0).any())
        self._position = np.zeros(len(design), dtype=int)
        self._position[conditions] = np.arange(len(conditions))

        self._played = np.zeros((len(participants), len(design)), dtype=int)
        self._item_plays = np.zeros((len(participants), len(design.items) + 1), dtype=int)  # the last is for none
        self._pair_plays = np.zeros((*self._played.shape, len(design.items) + 1), dtype=np.int32)
        self._last_item = np.full((len(participants), 1), _NO_ITEM)
        self._last_condition = np.full((len(participants), 1), -1)
        self._run = np.zeros((len(participants), 1), dtype=int)  # how many times in a row the last condition has come

    def record(self, conditions: np.ndarray, items: np.ndarray) -> None:
        self._played[self._sessions, conditions] += 1
        self._item_plays[self._sessions, items] += 1
        self._pair_plays[self._sessions, conditions, items] += 1
        self._run = np.where(conditions[:, None] == self._last_condition, self._run + 1, 1)
        self._last_condition, self._last_item = conditions[:, None], items[:, None]

    def most_useful(self, usefulness: np.ndarray, draw: Draw, *, rules: bool) -> np.ndarray:
        """The most useful condition, ties at random. With `rules`, none that forces a long run or a repeated item."""
        values = usefulness[:, self._conditions]
        if rules:
            choices = self._without_long_run(np.ones(values.shape, dtype=bool))
            if self._has_only_items:
                choices = _prefer(choices, self._only_item != self._last_item)
            values = np.where(choices, values, -np.inf)
        best = values.max(axis=1, keepdims=True)
        return self._conditions[_pick(values >= best - 1e-9 * abs(best) - 1e-15, draw)]

    def freshest_item(self, conditions: np.ndarray, draw: Draw) -> np.ndarray:
        """Not the last item; then the one heard least in this condition; then the one heard least at all."""
        items, sessions = self._items[conditions], self._sessions[:, None]
        if items.shape[1] == 1:
            return items[:, 0]
        # One number that sorts as the three criteria do, with the table's empty places last.
        wear = np.where(items == _NO_ITEM, 2, items == self._last_item).astype(np.int64) << 60
        wear += self._pair_plays[sessions, conditions[:, None], items].astype(np.int64) << 30
        wear += self._item_plays[sessions, items]
        return np.asarray(items[self._sessions, _pick(wear == wear.min(axis=1, keepdims=True), draw)])

    def next_in_block(self, draw: Draw) -> np.ndarray:
        """A classical order: shuffled blocks that hold each condition once, with no item twice in a row."""
        played = self._played[:, self._conditions]
        block = played == played.min(axis=1, keepdims=True)
        if self._has_items:
            items = self._square_items(self._conditions, played)
            # An item that fills over half of what is left has to come now, or it would come twice in a row later.
            keys = self._sessions[:, None] * self._item_plays.shape[1] + items + 1
            times_left = np.bincount(keys[block], minlength=self._item_plays.size)[keys]
            urgent = 2 * times_left > block.sum(axis=1, keepdims=True)
            block = _prefer(_prefer(block, items != self._last_item), urgent)
        return self._conditions[_pick(self._without_long_run(block), draw)]

    def square_item(self, conditions: np.ndarray) -> np.ndarray:
        """The Latin square's item: it moves on by one with each condition and participant, and after each full pass."""
        return self._square_items(conditions[:, None], self._played[self._sessions, conditions][:, None])[:, 0]

    def _square_items(self, conditions: np.ndarray, played: np.ndarray) -> np.ndarray:
        counts = np.maximum(self._item_counts[conditions], 1)
        slots = played * len(self._conditions) + self._position[conditions]
        passes = slots // np.lcm(counts, len(self._conditions))
        return np.asarray(self._items[conditions, (slots + self._participants[:, None] + passes) % counts])

    def _without_long_run(self, choices: np.ndarray) -> np.ndarray:
        return _prefer(choices, (self._run < MAX_RUN) | (self._conditions != self._last_condition))


def _prefer(choices: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """In each row of flags, the wanted choices, or all of them if none is."""
    preferred = choices & wanted
    return np.where(preferred.any(axis=1, keepdims=True), preferred, choices)


def _pick(choices: np.ndarray, draw: Draw) -> np.ndarray:
    """The place of one of the flags in each row."""
    if np.count_nonzero(choices) == len(choices):
        return np.asarray(choices.argmax(axis=1))
    ranks = choices.cumsum(axis=1)
    return np.asarray((ranks > (draw() * ranks[:, -1]).astype(int)[:, None]).argmax(axis=1))

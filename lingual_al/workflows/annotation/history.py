"""Undo and redo."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial

Step = Callable[[], "Step"]  # does something, and returns the step that takes it back
NamedStep = tuple[Hashable, Step]


class History:
    """The steps that can be undone and redone, each under an id that its owner chooses and words.

    A step that fails, say on a full disk, stays where it was and can be tried again.
    """

    def __init__(self) -> None:
        self.done: list[NamedStep] = []
        self.undone: list[NamedStep] = []
        self.steps_taken = 0  # undoing counts too, so a reader can tell whether anything has changed
        self._parts_left: deque[tuple[Step, list[Step]]] = deque()  # each with the list that takes its way back

    def do(self, name: Hashable, step: Step) -> None:
        """Take a step. What was undone before it can no longer be redone."""
        self.finish()
        way_back = step()
        self.done.append((name, way_back))
        self.undone.clear()
        self.steps_taken += 1

    def undo(self) -> Hashable:
        """Take back the last step, and return its name."""
        return self._move(self.done, self.undone)

    def redo(self) -> Hashable:
        """Take the last undone step again, and return its name."""
        return self._move(self.undone, self.done)

    def in_parts(self, parts: Sequence[Step]) -> Step:
        """A step that is too long to take at once. What is stored must be right after each of its parts.

        Only the first is taken now. The owner calls `go_on` for the others, and any next step finishes them first.
        """
        ways_back = [parts[0]()]
        self._parts_left.extend((part, ways_back) for part in parts[1:])
        return partial(self.in_parts, ways_back)

    @property
    def is_unfinished(self) -> bool:
        return bool(self._parts_left)

    def go_on(self) -> None:
        """Take the next part of the last step, if one is left."""
        if self._parts_left:
            part, ways_back = self._parts_left[0]
            ways_back.insert(0, part())
            self._parts_left.popleft()
            self.steps_taken += 1

    def finish(self) -> None:
        while self._parts_left:
            self.go_on()

    def _move(self, source: list[NamedStep], target: list[NamedStep]) -> Hashable:
        self.finish()
        name, step = source[-1]
        way_back = step()
        source.pop()
        target.append((name, way_back))
        self.steps_taken += 1
        return name

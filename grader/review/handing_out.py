"""Choose the answer that a marker sees next, so that colleagues do not meet on one."""

import time
from typing import Literal

from grader.review.markers import Marker
from grader.review.state import ClassState

Move = Literal["stay", "next", "previous", "unmarked"]
# Long enough to mark a hard answer, and short enough that a closed tab soon gives its answer up.
HOLD_SECONDS = 600


class Dispatcher:
    """Knows the one answer that each marker has open. Use it inside `state.current()`."""

    def __init__(self, state: ClassState) -> None:
        self._state = state
        self._open: dict[str, tuple[str, str, float]] = {}  # Task, key and time, by marker.

    def queue(self, marker: Marker, task: str) -> list[str]:
        """The keys of the answers to `task`, in this marker's order."""
        answers = self._state.answers(task)
        return [key for key in self._state.order(marker.hide_names) if key in answers]

    def move(self, marker: Marker, task: str, start: str | None, to: Move) -> str | None:
        """Open another answer than that of the student `start`; None if there is no answer.

        "unmarked" passes over what colleagues have open, and stays if nothing else is left.
        """
        if not (queue := self.queue(marker, task)):
            return None
        first = self._state.team(start)[0] if start else None
        at = queue.index(first) if first in queue else -1
        if to == "unmarked" or at < 0:
            answers, taken = self._state.answers(task), self.with_colleagues(marker, task)
            onwards = queue[at + 1 :] + queue[: at + 1]
            free = (key for key in onwards if answers[key] != "marked" and key not in taken)
            key = next(free, queue[max(at, 0)])
        else:
            at += {"stay": 0, "next": 1, "previous": -1}[to]
            key = queue[min(max(at, 0), len(queue) - 1)]
        self._open[marker.name] = task, key, time.monotonic()
        return key

    def with_colleagues(self, marker: Marker, task: str) -> dict[str, str]:
        """The answers to `task` that others have open: the marker's name by the student's key."""
        return {
            key: name
            for name, (open_task, key, since) in self._open.items()
            if name != marker.name and open_task == task and time.monotonic() - since < HOLD_SECONDS
        }

"""What a self-check found, and whether that is a pass. The wording is in `report.py`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from grader.kinds import kind_of
from grader.model import Note, Outline, Result, Status, TaskOutline, TaskResult, Verdict


class State(StrEnum):
    """How far a self-check can vouch for a task."""

    PASSED = "passed"  # On the public examples.
    FAILED = "failed"
    BLANK = "blank"  # A question not answered yet. Blank code fails its examples.
    FORM = "form"  # Answered, in a form that grading can read.
    UNCHECKED = "unchecked"  # Code that has no example.


@dataclass(frozen=True)
class SavedFile:
    """The file that was run from a clean start."""

    name: str
    saved_at: float  # Seconds since the epoch.

    @classmethod
    def at(cls, path: Path) -> "SavedFile":
        return cls(path.name, path.stat().st_mtime)


@dataclass(frozen=True)
class CheckedTask:
    outline: TaskOutline
    result: TaskResult

    @property
    def state(self) -> State:
        result = self.result
        fine = result.verdict in (Verdict.PASSED, Verdict.UNMARKED)
        if result.examples or kind_of(self.outline).takes_input:
            if not fine:
                return State.FAILED
            return State.PASSED if result.examples else State.UNCHECKED
        if result.verdict in (Verdict.BLANK, Verdict.MISSING) and result.cause is None:
            return State.BLANK
        return State.FORM if fine else State.FAILED

    @property
    def works(self) -> bool:
        return self.state not in (State.FAILED, State.BLANK)

    @property
    def untouched(self) -> bool:
        """Still as in the starter, be it a question or code."""
        stub = self.result.verdict is Verdict.BLANK and not self.result.cause
        return stub or self.state is State.BLANK


@dataclass(frozen=True)
class Checkup:
    """One self-check.

    Args:
        outline: The whole assignment.
        result: For the tasks that were checked.
        warnings: Reasons why grading may go otherwise than `result`.
        saved: The file that `result` is of; None if it is of a running notebook.
    """

    outline: Outline
    result: Result
    warnings: Sequence[Note] = ()
    saved: SavedFile | None = None

    @cached_property
    def tasks(self) -> list[CheckedTask]:
        results = {task.name: task for task in self.result.tasks}
        checked = (task for task in self.outline.tasks if task.name in results)
        return [CheckedTask(task, results[task.name]) for task in checked]

    @property
    def failed(self) -> bool:
        """Whether something is known to be wrong. A question left blank is only listed."""
        wrong = any(task.state is State.FAILED for task in self.tasks)
        return wrong or self.result.status is not Status.GRADED

    @property
    def all_well(self) -> bool:
        return not self.failed and not self.warnings

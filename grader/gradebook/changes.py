"""What a marker can change, as it is stored: marks, rubrics and comments on groups."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from grader.gradebook.basis import Basis
from grader.model import Record

Subject = tuple[str, str, str | int]
"""What a change is about: its sort, its task, and which one. A later change replaces an earlier."""


class Judgement(Record, frozen=True, kw_only=True, tag="judgement"):
    """One student's mark on one task. With no points, items or comment, it clears the mark."""

    task: str
    student: str
    points: float | None = None  # Typed in: wins over the rubric.
    rubric: tuple[int, ...] = ()
    comment: str = ""
    reason: str = ""
    max: float  # What the task was worth.
    basis: Basis = Basis()
    marker: str = ""  # Who gave the points: a colleague who adds a comment does not take them over.
    counts_down: bool | None = None  # Set by the migration from format 1. None: as the rubric does.

    @property
    def subject(self) -> Subject:
        return "mark", self.task, self.student

    @property
    def has_points(self) -> bool:
        return self.points is not None or bool(self.rubric)


class RubricItem(Record, frozen=True, kw_only=True, tag="rubric"):
    """A remark with points, which can be chosen for many answers."""

    task: str
    number: int
    text: str = ""  # Empty once removed.
    points: float = 0

    @property
    def subject(self) -> Subject:
        return "item", self.task, self.number


class RubricDirection(Record, frozen=True, kw_only=True, tag="direction"):
    """Whether a task's items are added to zero or to full marks."""

    task: str
    counts_down: bool

    @property
    def subject(self) -> Subject:
        return "direction", self.task, ""


class GroupComment(Record, frozen=True, kw_only=True, tag="group"):
    """For all who are wrong in one way. New cases rename that way, so the members are kept too."""

    task: str
    way: str  # See `failure_key`.
    text: str = ""
    members: dict[str, Basis] = {}

    @property
    def subject(self) -> Subject:
        return "group", self.task, self.way


Change = Judgement | RubricItem | RubricDirection | GroupComment


class MarkingStep(Record, frozen=True, kw_only=True):
    """One thing that a person did, and can undo."""

    id: int  # Larger for later steps.
    summary: str = ""
    marker: str = ""  # Empty in a review with no named markers.
    changes: Sequence[Change] = ()


def rekeyed(changes: Iterable[Change], keys: Mapping[str, Sequence[str]]) -> list[Change]:
    """The same changes, with each of `keys` replaced by those that it maps to."""
    found: list[Change] = []
    for change in changes:
        if isinstance(change, Judgement):
            students = keys.get(change.student, [change.student])
            found += [msgspec.structs.replace(change, student=key) for key in students]
        elif isinstance(change, GroupComment):
            members = {k: b for old, b in change.members.items() for k in keys.get(old, [old])}
            found.append(msgspec.structs.replace(change, members=members))
        else:
            found.append(change)
    return found

"""Where a series of markers' steps leaves things, and how that bears on a result."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from grader.gradebook.basis import Stored, basis_of
from grader.gradebook.changes import (
    GroupComment,
    Judgement,
    MarkingStep,
    RubricDirection,
    RubricItem,
    Subject,
)
from grader.model import Mark, failure_key


class Marking:
    """The marks, rubrics and comments that stand after `steps`.

    >>> given = Judgement(task="why", student="ana", points=2, max=3)
    >>> Marking([MarkingStep(id=1, changes=[given])]).marks("ana", None)["why"].points
    2
    """

    def __init__(self, steps: Iterable[MarkingStep] = ()) -> None:
        self.judgements: dict[tuple[str, str], Judgement] = {}  # By student and task.
        self.last_change: dict[Subject, MarkingStep] = {}
        self._steps: dict[str, list[MarkingStep]] = defaultdict(list)  # By marker.
        self._rubrics: dict[str, dict[int, RubricItem]] = defaultdict(dict)
        self._counts_down: dict[str, bool] = {}
        self._comments: dict[str, list[GroupComment]] = defaultdict(list)  # Newest first.
        self._tasks: set[str] = set()
        for step in steps:
            self.apply(step)

    def apply(self, step: MarkingStep) -> None:
        """Take in a step that is later than all so far."""
        self._steps[step.marker].append(step)
        for change in step.changes:
            self.last_change[change.subject] = step
            self._tasks.add(change.task)
            match change:
                case RubricItem():
                    self._rubrics[change.task][change.number] = change
                    # Until someone chooses, a rubric that began with a deduction counts down.
                    self._counts_down.setdefault(change.task, change.points < 0)
                case RubricDirection():
                    self._counts_down[change.task] = change.counts_down
                case GroupComment():
                    self._comments[change.task].insert(0, change)
                case Judgement() if change.has_points or change.comment:
                    self.judgements[change.student, change.task] = change
                case Judgement():
                    self.judgements.pop((change.student, change.task), None)

    def revision(self, subject: Subject) -> int:
        """The id of the step that last changed `subject`, or 0."""
        step = self.last_change.get(subject)
        return step.id if step else 0

    def undoable(self, marker: str) -> MarkingStep | None:
        """The marker's last step, leaving out those that a colleague has changed since."""
        for step in reversed(self._steps.get(marker, ())):
            if all(self.last_change[change.subject] is step for change in step.changes):
                return step
        return None

    def rubric(self, task: str) -> dict[int, RubricItem]:
        """The task's items by number, without those that were removed."""
        return {n: item for n, item in self._rubrics.get(task, {}).items() if item.text}

    def counts_down(self, task: str) -> bool:
        """Whether the task's items are added to full marks, and not to zero."""
        return self._counts_down.get(task, False)

    def unused_number(self, task: str) -> int:
        """A number for a new rubric item."""
        return max(self._rubrics.get(task, ()), default=0) + 1

    def marks(self, key: str, stored: Stored | None) -> dict[str, Mark]:
        """A student's marks by task, as they bear on the result `stored`."""
        marks = {}
        for task in sorted(self._tasks):
            judgement = self.judgements.get((key, task))
            mark = self._mark(judgement, stored) if judgement else None
            if (comment := self.group_comment(key, stored, task)) and comment.text:
                mark = mark or Mark()
                mark = replace(mark, comments=(*mark.comments, comment.text))
            if mark:
                marks[task] = mark
        return marks

    def group_comment(self, key: str, stored: Stored | None, name: str) -> GroupComment | None:
        """The newest comment on a group that the student is in. Its text is empty if removed."""
        comments = self._comments.get(name)
        task = stored.task(name) if comments and stored else None
        if not comments or not task or not (way := failure_key(task)):
            return None
        for comment in comments:
            then = comment.members.get(key)
            if comment.way == way or (then and then.holds_for(basis_of(stored, name))):
                return comment
        return None

    def points(self, judgement: Judgement) -> float | None:
        """The points that were typed, or else the rubric's sum; None for a comment alone."""
        if judgement.points is not None or not (items := self._items(judgement)):
            return judgement.points
        down = judgement.counts_down
        down = self.counts_down(judgement.task) if down is None else down
        total = (judgement.max if down else 0.0) + math.fsum(item.points for item in items)
        return min(max(total, 0.0), judgement.max)

    def _items(self, judgement: Judgement) -> list[RubricItem]:
        rubric = self.rubric(judgement.task) if judgement.rubric else {}
        return [item for number, item in rubric.items() if number in judgement.rubric]

    def _mark(self, judgement: Judgement, stored: Stored | None) -> Mark | None:
        stale = not judgement.basis.holds_for(basis_of(stored, judgement.task))
        if stale and not judgement.has_points:  # A comment on work that has been replaced.
            return None
        comments = (judgement.comment, *(item.text for item in self._items(judgement)))
        return Mark(
            points=self.points(judgement),
            comments=tuple(filter(None, comments)),
            reason=judgement.reason,
            stale=stale,
            max=judgement.max,
        )

"""Count a class's scores, pass rates and ways of being wrong."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.explain.diagnosis import Finding, diagnose
from grader.model import (
    Grade,
    Mark,
    Outline,
    Status,
    TaskOutline,
    TaskResult,
    Verdict,
    failure_key,
    was_tried,
)

BINS = 10
# A group of cases is suspect when at least this many tried it and at most this share passed.
_ENOUGH, _HARDLY_ANY = 5, 0.1


@dataclass(frozen=True)
class Spread:
    count: int
    mean: float
    median: float
    bins: list[int]  # Tenths of the maximum; full marks are in the last.


def spread(grades: Sequence[Grade]) -> Spread | None:
    totals = [grade.total for grade in grades if grade.total is not None]
    if not totals:
        return None
    most = grades[0].max or 1
    bins = Counter(min(max(int(BINS * total / most + 1e-9), 0), BINS - 1) for total in totals)
    mean, median = statistics.fmean(totals), statistics.median(totals)
    return Spread(len(totals), mean, median, [bins[n] for n in range(BINS)])


@dataclass(frozen=True)
class GroupRate:
    name: str
    description: str
    passed: int
    tried: int

    @property
    def suspect(self) -> bool:
        return self.tried >= _ENOUGH and self.passed <= _HARDLY_ANY * self.tried


@dataclass(frozen=True)
class TaskRate:
    task: TaskOutline
    scored: int  # Students who have points for it, zero included.
    waiting: int  # Students whose answer a person has yet to mark.
    full: int
    blank: int
    mean: float
    groups: list[GroupRate]  # Before any override, among those who tried the task.

    @property
    def suspects(self) -> list[GroupRate]:
        return [group for group in self.groups if group.suspect]


def answers_to_mark(grades: Sequence[Grade]) -> int:
    """How many answers wait for a first mark. A team's count once."""
    return len(
        {
            ((grade.student.group or grade.student.key), task.name, task.text)
            for grade in grades
            for task in grade.result.tasks
            if _waits(grade, task.name) and not grade.marks.get(task.name, Mark()).stale
        }
    )


def _waits(grade: Grade, task: str) -> bool:
    return grade.status is Status.NEEDS_REVIEW and grade.points[task] is None


def rates(outline: Outline, grades: Sequence[Grade]) -> list[TaskRate]:
    results = defaultdict(list)
    for grade in grades:
        for result in grade.result.tasks:
            results[result.name].append(result)
    return [_rate(task, results[task.name], grades) for task in outline.tasks]


def _rate(task: TaskOutline, results: list[TaskResult], grades: Sequence[Grade]) -> TaskRate:
    points = [p for grade in grades if (p := grade.points.get(task.name)) is not None]
    tried = [result for result in results if was_tried(result)]
    groups = [group for result in tried for group in result.groups]
    descriptions = {group.name: group.description for group in groups}
    met = Counter(group.name for group in groups)
    passed = Counter(group.name for group in groups if group.verdict is Verdict.PASSED)
    return TaskRate(
        task=task,
        scored=len(points),
        waiting=sum(_waits(grade, task.name) for grade in grades),
        full=sum(p >= task.points - 1e-6 for p in points),
        blank=len(results) - len(tried),
        mean=statistics.fmean(points) if points else 0,
        groups=[
            GroupRate(name, text, passed[name], met[name]) for name, text in descriptions.items()
        ],
    )


@dataclass(frozen=True)
class WrongGroup:
    """Answers to one task that are wrong in the same way."""

    task: str
    way: str
    answers: list[tuple[Grade, TaskResult]]

    @cached_property
    def sample(self) -> TaskResult:
        """The shortest code shows the mistake best."""
        results = (result for _, result in self.answers)
        return min(results, key=lambda r: (r.code is None, len(r.code.source) if r.code else 0))

    @cached_property
    def finding(self) -> Finding:
        return diagnose(self.sample).main

    @property
    def failed_groups(self) -> list[str]:
        return [g.name for g in self.sample.groups if g.verdict is not Verdict.PASSED]


def wrong_groups(grades: Sequence[Grade], task: str | None = None) -> list[WrongGroup]:
    """Of all tasks or one, largest first. What was not tried is not a wrong answer: see `rates`."""
    answers = defaultdict(list)
    for grade in grades:
        for result in grade.result.tasks:
            if task in (None, result.name) and (way := failure_key(result)):
                answers[result.name, way].append((grade, result))
    groups = [WrongGroup(name, way, members) for (name, way), members in answers.items()]
    return sorted(groups, key=lambda group: (-len(group.answers), group.task, group.way))

"""Result, marks and lateness into a grade."""

import math
from collections.abc import Mapping
from types import MappingProxyType

from msgspec.structs import replace

from grader.model import (
    Grade,
    Lateness,
    Mark,
    Outline,
    Result,
    Status,
    Student,
    TaskOutline,
    TaskResult,
    Verdict,
    msg,
)

_NOTHING = Result(status=Status.MISSING)
_ON_TIME = Lateness()
OFF_TOPIC = msg("The files hold none of this assignment's tasks. They may be for another one.")


def settle(
    outline: Outline,
    student: Student,
    result: Result | None,
    marks: Mapping[str, Mark] = MappingProxyType({}),
    lateness: Lateness = _ON_TIME,
    digests: Mapping[str, str] | None = None,
) -> Grade:
    """There is a total only if every task has a current result or a person's points."""
    result = result or _NOTHING
    off_topic = result.off_topic
    found = {task.name: task for task in result.tasks} if result.status is Status.GRADED else {}
    automatic = {
        task.name: found[task.name]
        for task in outline.tasks
        if task.name in found and _is_current(found[task.name], task, digests or {})
    }
    if found:
        result = replace(result, tasks=tuple(automatic.values()))
    kept = {t.name: _checked(marks[t.name], t) for t in outline.tasks if t.name in marks}
    given = {name: mark.points for name, mark in kept.items() if mark.points is not None}
    names = [task.name for task in outline.tasks]
    uncovered = [name for name in names if name not in automatic and name not in given]
    if uncovered and result.status is Status.GRADED:
        reason = msg(
            "The assignment changed after this was graded ({tasks}). It must be graded again.",
            tasks=", ".join(uncovered),
        )
        result = replace(result, status=Status.ERROR, reason=reason, tasks=())
    elif off_topic and all(kept[name].stale for name in given):  # Nobody has looked at it.
        result, uncovered = replace(result, status=Status.UNREADABLE, reason=OFF_TOPIC), names
    grade = Grade(
        student=student,
        status=result.status,
        result=result,
        marks=kept,
        points=dict.fromkeys(names),
        max=_rounded(math.fsum(task.points for task in outline.tasks)),
        lateness=lateness,
    )
    if uncovered or not names or result.status is Status.PENDING:
        return grade

    points = {
        name: given[name] if name in given and not kept[name].stale else _earned(automatic, name)
        for name in names
    }
    waiting = None in points.values() or any(mark.stale for mark in kept.values())
    raw = math.fsum(filter(None, points.values()))
    return replace(
        grade,
        status=Status.NEEDS_REVIEW if waiting else Status.GRADED,
        points={name: None if p is None else _rounded(p) for name, p in points.items()},
        raw=_rounded(raw),
        total=_rounded(raw - max(raw, 0) * min(max(lateness.penalty, 0), 1)),
    )


def _is_current(result: TaskResult, task: TaskOutline, digests: Mapping[str, str]) -> bool:
    # In a personal assignment, a result's digest goes on to say whose variant it was.
    same_cases = result.digest.startswith(digests.get(task.name, ""))
    return same_cases and math.isclose(result.max, task.points) and math.isfinite(result.points)


def _checked(mark: Mark, task: TaskOutline) -> Mark:
    """Points given out of another maximum need a second look."""
    if mark.points is None or mark.max is None or math.isclose(mark.max, task.points):
        return mark
    return replace(mark, stale=True)


def _earned(automatic: Mapping[str, TaskResult], name: str) -> float | None:
    task = automatic.get(name)
    if task is None or (task.verdict is Verdict.UNMARKED and task.max):
        return None
    return task.points


def _rounded(points: float) -> float:
    """Applied after summing, so that three thirds make a whole. Adding 0.0 turns -0.0 into 0."""
    return round(points, 6) + 0.0

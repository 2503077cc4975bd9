"""Gradescope's submission_metadata.json and results.json."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, json

from grader.kinds import kind_of
from grader.model import Outline, Result, Student, TaskResult, Verdict


class _User(Struct):
    email: str | None = None
    name: str | None = None
    sid: str | None = None  # Not in the documented file; used if it is there.


class _Metadata(Struct):
    users: list[_User]


def submitters(metadata: bytes) -> list[Student]:
    """A teacher's trial run has no users, and gets one who stands in."""
    students = [
        Student(key=ids[-1], name=user.name or "", ids=ids)
        for user in json.decode(metadata, type=_Metadata).users
        if (ids := tuple(filter(None, (user.sid, user.email))))
    ]
    return students or [Student(key="test")]


def unscored(text: str) -> bytes:
    return json.encode({"output": text, "output_format": "text", "stdout_visibility": "hidden"})


def scored(
    outline: Outline, result: Result, text: str, explain: Callable[[TaskResult], str]
) -> bytes:
    """Written answers are left to Gradescope's own rubrics."""
    kinds = {task.name: kind_of(task) for task in outline.tasks}
    tests: list[dict[str, Any]] = [
        {
            "name": task.name,
            "number": str(number),
            "score": round(task.points, 6),
            "max_score": task.max,
            "status": "passed" if task.verdict is Verdict.PASSED else "failed",
            "output": explain(task),
            "output_format": "text",
            # An answer could be found by handing in guesses. The due date is too early to show
            # it, as someone may have an extension.
            "visibility": "visible" if kinds[task.name].takes_input else "after_published",
        }
        for number, task in enumerate(result.tasks, 1)
        if not kinds[task.name].by_hand
    ]
    whole = {"output": text, "output_format": "text", "stdout_visibility": "hidden"}
    return json.encode(whole | ({"tests": tests} if tests else {"score": 0}))

"""Gradescope's autograder container: its limits, submission_metadata.json and results.json."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

from msgspec import Struct, json

from grader.kinds import kind_of
from grader.lms.matching import plain_number
from grader.model import MIB, Outline, Result, Student, TaskResult, Verdict, write_whole


class _Submitter(Struct):
    email: str | None = None
    name: str | None = None
    sid: str | None = None  # Not in the documented file; used if it is there.


class _Metadata(Struct):
    users: list[_Submitter]


class Container:
    """A `Host`. `root` is /autograder."""

    memory = 768 * MIB
    timeouts: tuple[int, ...] = (10, 20, 40)
    scripts: tuple[str, ...] = ("setup.sh", "run_autograder")

    def steps(self, outline: Outline, minutes: int, memory: int) -> list[str]:
        written = [task for task in outline.tasks if kind_of(task).by_hand]
        points = outline.points - sum(task.points for task in written)
        steps = [f"Create a Programming Assignment with {plain_number(points)} autograder points."]
        if written:
            questions = ", ".join(f"{task.name} ({plain_number(task.points)})" for task in written)
            steps.append(f"Enable manual grading, and add these questions: {questions}.")
        if minutes > self.timeouts[0] or memory > self.memory:
            steps.append(f"In its settings, allow {minutes} minutes and {ceil(memory / MIB)} MB.")
        return steps

    def submission(self, root: Path) -> Path:
        return root / "submission"

    def submitters(self, root: Path) -> list[Student]:
        """A teacher's trial run has no users, and gets one who stands in."""
        metadata = json.decode((root / "submission_metadata.json").read_bytes(), type=_Metadata)
        students = [
            Student(key=ids[-1], name=user.name or "", ids=ids)
            for user in metadata.users
            if (ids := tuple(filter(None, (user.sid, user.email))))
        ]
        return students or [Student(key="test")]

    def write_unscored(self, root: Path, text: str) -> None:
        # The specification asks for a score or for tests, and a score in each test.
        _write_results(root, text, {"tests": []})

    def write_scored(
        self,
        root: Path,
        outline: Outline,
        result: Result,
        text: str,
        explain: Callable[[TaskResult], str],
    ) -> None:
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
        _write_results(root, text, {"tests": tests} if tests else {"score": 0})


def _write_results(root: Path, text: str, scores: dict[str, Any]) -> None:
    whole = {"output": text, "output_format": "text", "stdout_visibility": "hidden"}
    write_whole(root / "results" / "results.json", json.encode(whole | scores))

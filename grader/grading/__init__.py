"""Grade a program by a suite. The self-check, a class, the audit and Gradescope all come here."""

from collections.abc import Collection, Sequence
from typing import Any

from grader.grading.preparing import prepared
from grader.grading.submission import grade_session
from grader.grading.trials import judge
from grader.model import Program, Result, Suite, Transcript
from grader.session.live import LiveSession
from grader.session.runner import Runner

__all__ = ["grade", "grade_live", "grade_session", "judge", "prepared"]


def grade(
    suite: Suite,
    program: Program,
    runner: Runner,
    *,
    only: Collection[str] | None = None,
    student_id: str | None = None,
) -> tuple[Result, Transcript]:
    """Raises AssignmentError or RunnerError when the fault is not the student's."""
    limits = suite.assignment.limits
    with runner.start(
        prepared(program, suite), suite.data, limits, student_id=student_id
    ) as session:
        result = grade_session(suite, session, program, runner=runner, only=only)
        return result, session.transcript()


def grade_live(
    suite: Suite,
    namespace: dict[str, Any],
    *,
    only: Collection[str] | None = None,
    figures: Sequence[Any] = (),
) -> Result:
    """Grade a running notebook in this process, with no limits. `figures` are `drawn` ones."""
    session = LiveSession(namespace, suite.assignment.limits, figures)
    return grade_session(suite, session, Program(filename="", notebook=True, cells=()), only=only)

"""Decide which submissions need to be run, and why."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from grader.classroom.job import digests, not_graded
from grader.gradebook import Stored
from grader.model import Result, Status, Student, Suite, Transcript, Unreadable
from grader.program import reading
from grader.program.choosing import program_of
from grader.program.records import Submission

FILES_CHANGED = "the files changed"


@dataclass(frozen=True)
class Order:
    """One submission to grade."""

    submission: Submission
    why: str
    fingerprint: str = ""  # Of the files that `earlier` came from.
    earlier: Result | None = None

    def earlier_for(self, fingerprint: str) -> Result | None:
        return self.earlier if fingerprint == self.fingerprint else None


@dataclass(frozen=True)
class Done:
    fingerprint: str
    result: Result
    transcript: Transcript = ()


def order_for(
    submission: Submission,
    suite: Suite,
    latest: Mapping[str, Stored],
    classmates: Collection[str],
) -> Order | None:
    """None if what the gradebook holds is what a run would give."""
    stored = [latest.get(student.key) for student in submission.students]
    first = stored[0]
    if not first or any(not other or other.result != first.result for other in stored):
        return Order(submission, "new submission")
    if first.result.status is Status.ERROR:
        return Order(submission, "the last run failed")
    fingerprint = ""
    try:
        files = reading.read(submission, suite.assignment.limits)
        fingerprint = reading.fingerprint(files)
        if first.result.status is Status.UNREADABLE:
            program_of(files, suite.assignment.outline)
            return Order(submission, "it can now be read")
    except Unreadable as error:
        same = (fingerprint, not_graded(error, submission.students)) == (
            first.fingerprint,
            first.result,
        )
        return None if same else Order(submission, FILES_CHANGED)
    except Exception:
        return Order(submission, "the files could not be read")
    if any(other and other.fingerprint != fingerprint for other in stored):
        return Order(submission, FILES_CHANGED)
    if installed := [name for name in missing_libraries(first.result) if find_spec(name)]:
        return Order(submission, f"now installed: {', '.join(installed)}")
    if changed := _outdated(first.result, suite, submission.students, classmates):
        return Order(
            submission,
            f"changed in the assignment: {', '.join(changed)}",
            fingerprint,
            first.result,
        )
    return None


def _outdated(
    result: Result, suite: Suite, students: Sequence[Student], classmates: Collection[str]
) -> list[str]:
    """The tasks that were graded with another key than today's, or not at all."""
    wanted = digests(suite, students, result.claimed_id, classmates)
    found = {task.name: task.digest for task in result.tasks}
    return [name for name, digest in wanted.items() if found.get(name) != digest]


def missing_libraries(result: Result) -> list[str]:
    """Modules that could not be imported, where that cost a task its points."""
    names = set()
    for task in result.tasks:
        shown = [task.cause, *task.examples, *(group.practice for group in task.groups)]
        for message in (one.message for one in shown if one and task.points < task.max):
            text = message.values.get("text", "") if message else ""
            if found := re.fullmatch(r"No module named '([A-Za-z]\w*)'", text):
                names.add(found[1])
    return sorted(names)

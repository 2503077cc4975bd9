"""Decide which submissions need to be run, and why."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.util import find_spec

from grader.classroom.job import digests, not_graded
from grader.classroom.staleness import Upgrades
from grader.gradebook import Stored
from grader.model import Result, Status, Suite, Transcript, Unreadable
from grader.program import reading
from grader.program.choosing import program_of
from grader.program.records import Submission
from grader.suite.task_digests import parts_of

FILES_CHANGED = "the files changed"


@dataclass(frozen=True)
class Order:
    """One submission to grade."""

    submission: Submission
    why: str
    fingerprint: str = ""  # Set if these same files were run before.
    earlier: Result | None = None  # Its tasks stand wherever their digest is still today's.

    def earlier_for(self, fingerprint: str) -> Result | None:
        return self.earlier if fingerprint == self.fingerprint else None


@dataclass(frozen=True)
class Done:
    fingerprint: str
    result: Result
    transcript: Transcript = ()


@dataclass(frozen=True)
class Planner:
    """Compares submissions with the `latest` results. With `regrade`, it orders every one."""

    suite: Suite
    latest: Mapping[str, Stored]
    classmates: Collection[str]
    upgrades: Upgrades
    fingerprints: Mapping[str, str]  # Those already taken, by the key of the first student.
    regrade: bool = False

    def order_for(self, submission: Submission) -> Order | None:
        """None if what the gradebook holds is what a run would give."""
        stored = [self.latest.get(student.key) for student in submission.students]
        first = stored[0]
        if not first or any(not other or other.result != first.result for other in stored):
            return Order(submission, "new submission")
        status = first.result.status
        fingerprint = self.fingerprints.get(submission.students[0].key, "")
        try:
            if status is Status.UNREADABLE or not fingerprint:
                files = reading.read(submission, self.suite.assignment.limits)
                fingerprint = reading.fingerprint(files)
            if status is Status.UNREADABLE:
                program_of(files, self.suite.assignment.outline)
        except Unreadable as error:
            result = not_graded(error, submission.students)
            same = (fingerprint, result) == (first.fingerprint, first.result)
            return None if same else Order(submission, FILES_CHANGED)
        except Exception:
            return Order(submission, "the files could not be read")
        same = all(other and other.fingerprint == fingerprint for other in stored)
        if status in (Status.ERROR, Status.UNREADABLE):
            why = "the last run failed" if status is Status.ERROR else "it can now be read"
            return Order(submission, why, fingerprint if same else "")
        if not same:
            return Order(submission, FILES_CHANGED)
        return self._again(submission, fingerprint, first.result)

    def _again(self, submission: Submission, fingerprint: str, result: Result) -> Order | None:
        """The order, if any, for files that were graded before."""
        wanted = digests(self.suite, submission.students, result.claimed_id, self.classmates)
        found = {task.name: task.digest for task in result.tasks}
        edited = [n for n in wanted if parts_of(found.get(n, ""))[0] != parts_of(wanted[n])[0]]
        installed = [name for name in missing_libraries(result) if find_spec(name)]
        outdated = any(found.get(name) != digest for name, digest in wanted.items())
        causes = [
            edited and f"changed in the assignment: {', '.join(edited)}",
            self.upgrades.since(result),
            installed and f"now installed: {', '.join(installed)}",
        ]
        if not (outdated or installed or self.regrade):
            return None
        why = "; ".join(cause for cause in causes if cause)
        why = why or ("the class's ids changed" if outdated else "--regrade")
        return Order(submission, why, fingerprint, None if installed or self.regrade else result)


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

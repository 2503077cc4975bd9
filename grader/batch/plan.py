"""Decide which submissions need to be run, and why."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader import intake
from grader.batch.job import digests, not_graded
from grader.gradebook import Stored
from grader.model import Result, Status, Suite, Transcript, Unreadable


@dataclass(frozen=True)
class Order:
    """One submission to grade."""

    submission: intake.Submission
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
    submission: intake.Submission, suite: Suite, latest: Mapping[str, Stored]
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
        files = intake.read(submission, suite.assignment.limits)
        fingerprint = intake.fingerprint(files)
        if first.result.status is Status.UNREADABLE:
            intake.program_of(files, suite.assignment.outline)
            return Order(submission, "it can now be read")
    except Unreadable as error:
        same = (fingerprint, not_graded(error)) == (first.fingerprint, first.result)
        return None if same else Order(submission, "the files changed")
    except OSError:
        return Order(submission, "the files could not be read")
    if any(other and other.fingerprint != fingerprint for other in stored):
        return Order(submission, "the files changed")
    if changed := outdated(first.result, digests(suite, submission.students)):
        return Order(
            submission,
            f"changed in the assignment: {', '.join(changed)}",
            fingerprint,
            first.result,
        )
    return None


def outdated(result: Result, wanted: Mapping[str, str]) -> list[str]:
    """The tasks that were graded with another key than today's, or not at all."""
    found = {task.name: task.digest for task in result.tasks}
    return [name for name, digest in wanted.items() if found.get(name) != digest]

"""What a mark was given on, and whether that is still the student's answer."""

import hashlib

import msgspec

from grader.model import Record, Result, Status, TaskResult, Verdict


class Stored(Record, frozen=True, kw_only=True):
    """One saved result, and the submission that it came from."""

    fingerprint: str
    result: Result
    saved_at: str = ""  # ISO 8601, UTC.

    def task(self, name: str) -> TaskResult | None:
        if self.result.status is not Status.GRADED:
            return None
        return next((task for task in self.result.tasks if task.name == name), None)


class Basis(Record, frozen=True, kw_only=True):
    """What a person had before them. These digests are stored, so their recipe never changes."""

    submission: str = ""
    answer: str = ""
    written: bool = False
    attached: str = ""  # The pictures and documents that came with a written answer.

    def holds_for(self, now: "Basis") -> bool:
        """A regrade of the same files changes nothing; new files matter if this answer changed."""
        same_files = self.submission == now.submission
        if self.answer and self.answer == now.answer:
            return same_files or self.attached == now.attached
        return same_files and not (self.written or now.written)


def basis_of(stored: Stored | None, name: str) -> Basis:
    """What a person who marks the task `name` of this result has before them."""
    if stored is None:
        return Basis()
    submission = _digest(stored.fingerprint)
    task = stored.task(name)
    if task is not None and task.text:
        words = _digest(task.text.split())
        return Basis(submission=submission, answer=words, written=True, attached=task.attached)
    if task is None or task.verdict in (Verdict.MISSING, Verdict.BLANK, Verdict.UNMARKED):
        return Basis(submission=submission)  # The person looked elsewhere in the files.
    # The outcome stands in for the helpers and variables that the answer's own code uses.
    code = task.code.source.splitlines() if task.code else []
    answer = _digest([code, task.verdict, float(task.points), task.behaviour])
    return Basis(submission=submission, answer=answer)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]

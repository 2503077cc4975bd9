"""What people decided (marks, rubrics, comments on groups), and how it bears on a result."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from grader.model import Mark, Record, Result, Status, TaskResult, Verdict, way_of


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

    def holds_for(self, now: "Basis") -> bool:
        """A regrade of the same files changes nothing; new files matter if this answer changed."""
        if self.answer and self.answer == now.answer:
            return True
        return self.submission == now.submission and not (self.written or now.written)


def basis_of(stored: Stored | None, name: str) -> Basis:
    if stored is None:
        return Basis()
    submission = _digest(stored.fingerprint)
    task = stored.task(name)
    if task is not None and task.text:
        return Basis(submission=submission, answer=_digest(task.text.split()), written=True)
    if task is None or task.verdict in (Verdict.MISSING, Verdict.BLANK):
        return Basis(submission=submission)  # The person looked elsewhere in the files.
    # The outcome stands in for the helpers and variables that the answer's own code uses.
    code = task.code.source.splitlines() if task.code else []
    answer = _digest([code, task.verdict, float(task.points), task.behaviour])
    return Basis(submission=submission, answer=answer)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


class Judgement(Record, frozen=True, kw_only=True, tag="judgement"):
    """One student's mark on one task."""

    task: str
    student: str
    points: float | None = None  # Typed in: wins over the rubric.
    rubric: tuple[int, ...] = ()
    comment: str = ""
    reason: str = ""
    max: float  # What the task was worth.
    basis: Basis = Basis()


class RubricItem(Record, frozen=True, kw_only=True, tag="rubric"):
    task: str
    number: int
    text: str = ""  # Empty once removed.
    points: float = 0


class GroupComment(Record, frozen=True, kw_only=True, tag="group"):
    """For all who are wrong in one way. New cases rename that way, so the members are kept too."""

    task: str
    way: str  # See `way_of`.
    text: str = ""
    members: dict[str, Basis] = {}


Change = Judgement | RubricItem | GroupComment


def rekeyed(changes: Iterable[Change], keys: Mapping[str, Sequence[str]]) -> list[Change]:
    """The same changes, with each of `keys` replaced by those that it maps to."""
    found: list[Change] = []
    for change in changes:
        if isinstance(change, Judgement):
            students = keys.get(change.student, [change.student])
            found += [msgspec.structs.replace(change, student=key) for key in students]
        elif isinstance(change, GroupComment):
            members = {k: b for old, b in change.members.items() for k in keys.get(old, [old])}
            found.append(msgspec.structs.replace(change, members=members))
        else:
            found.append(change)
    return found


class Marking:
    """The state after a series of changes: a later word on the same thing replaces the earlier."""

    def __init__(self, changes: Iterable[Change] = ()) -> None:
        self.judgements: dict[tuple[str, str], Judgement] = {}  # By student and task.
        self._rubrics: dict[str, dict[int, RubricItem]] = defaultdict(dict)
        self._comments: dict[str, list[GroupComment]] = defaultdict(list)
        for change in changes:
            if isinstance(change, RubricItem):
                self._rubrics[change.task][change.number] = change
            elif isinstance(change, GroupComment):
                self._comments[change.task].insert(0, change)
            elif change.points is not None or change.rubric or change.comment:
                self.judgements[change.student, change.task] = change
            else:
                self.judgements.pop((change.student, change.task), None)
        self._tasks = sorted({task for _, task in self.judgements} | self._comments.keys())

    def rubric(self, task: str) -> dict[int, RubricItem]:
        return {n: item for n, item in self._rubrics.get(task, {}).items() if item.text}

    def unused_number(self, task: str) -> int:
        return max(self._rubrics.get(task, ()), default=0) + 1

    def marks(self, key: str, stored: Stored | None) -> dict[str, Mark]:
        """A student's marks by task, as they bear on the result `stored`."""
        marks = {}
        for task in self._tasks:
            judgement = self.judgements.get((key, task))
            mark = self._mark(judgement, stored) if judgement else Mark()
            if comment := self.group_comment(key, stored, task):
                mark = msgspec.structs.replace(mark, comments=(*mark.comments, comment))
            if judgement or comment:
                marks[task] = mark
        return marks

    def group_comment(self, key: str, stored: Stored | None, name: str) -> str:
        comments = self._comments.get(name)
        task = stored.task(name) if comments and stored else None
        if not comments or not task or not (way := way_of(task)):
            return ""
        for comment in comments:
            then = comment.members.get(key)
            if comment.way == way or (then and then.holds_for(basis_of(stored, name))):
                return comment.text
        return ""

    def _mark(self, judgement: Judgement, stored: Stored | None) -> Mark:
        items = [item for n, item in self.rubric(judgement.task).items() if n in judgement.rubric]
        points = judgement.points
        if points is None and items:
            points = _rubric_points([item.points for item in items], judgement.max)
        comments = (judgement.comment, *(item.text for item in items))
        return Mark(
            points=points,
            comments=tuple(filter(None, comments)),
            reason=judgement.reason,
            stale=not judgement.basis.holds_for(basis_of(stored, judgement.task)),
            max=judgement.max,
        )


def _rubric_points(points: list[float], most: float) -> float:
    """Credits add up from zero; deductions with no credit beside them come off full marks."""
    start = most if min(points) < 0 and max(points) <= 0 else 0.0
    return min(max(start + math.fsum(points), 0.0), most)

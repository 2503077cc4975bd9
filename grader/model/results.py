"""What grading found. Nothing here has a field that could hold a hidden input."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from grader.model.drawing import Drawing
from grader.model.messages import Message
from grader.model.submission import Lateness, Picture, Student
from grader.model.verdicts import Verdict


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored in the gradebook: a new field needs a default, and none is ever renamed."""


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_REVIEW = "needs-review"
    PENDING = "pending"  # Handed in, and not graded yet.
    MISSING = "missing"
    UNREADABLE = "unreadable"
    ERROR = "error"


class Place(Record, frozen=True, kw_only=True):
    """A line of the student's own code."""

    cell: int | None = None  # From 1, counting every cell; None in a module.
    line: int = 1  # From 1, in the cell or the file.
    code: str = ""
    file: str = ""  # Set for a sibling module only.
    column: int | None = None  # From 1, for a syntax error.


class Note(Record, frozen=True, kw_only=True):
    """What happened, and where."""

    message: Message
    place: Place | None = None


class Excerpt(Record, frozen=True, kw_only=True):
    """The code of one answer."""

    place: Place  # Of its first line.
    source: str


class Shown(Record, frozen=True, kw_only=True):
    """A public case in full: an example, a practice case, or the student's own variable."""

    label: str = ""
    verdict: Verdict
    message: Message | None = None  # The diagnosis, the exception or the limit.
    hint: str = ""  # The author's, untranslated.
    # Values are `wire.encode`d, and empty when unknown, secret or too large to keep.
    arguments: bytes = b""  # A dict, in the stub's order.
    expected: bytes = b""
    got: bytes = b""
    wrong: bytes = b""  # See `Comparison.wrong`.
    place: Place | None = None  # Where it raised.
    output: str = ""  # What it printed.
    # A scenario has steps in place of arguments: as code that runs, or else in brief.
    code: str = ""
    sketch: str = ""
    drawing: Drawing | None = None  # By the task's `picture` function.


class GroupResult(Record, frozen=True, kw_only=True):
    """All that a student learns of hidden cases."""

    name: str
    description: str = ""
    points: float
    max: float
    verdict: Verdict
    exception: str = ""  # A built-in exception's name, or one of the spec's ROUND_OFF_ERRORS.
    reason: Message | None = None  # The limit hit, the name forbidden, or the author's fixed text.
    mistake: str = ""  # The `@mistake` that the answers match.
    hint: str = ""  # Its hint, untranslated.
    practice: Shown | None = None  # Run before any hidden input was sent.


class Flag(StrEnum):
    """For the instructor's report only."""

    HARD_CODED = "hard-coded"
    FORBIDDEN = "forbidden"
    CARRIED = "carried"
    WRONG_ID = "wrong-id"  # The id in the submission is not this student's.


class TaskResult(Record, frozen=True, kw_only=True):
    name: str
    digest: str = ""  # Of the key that it was graded with.
    points: float
    max: float
    verdict: Verdict  # PASSED, UNMARKED, or that of the first group to fail.
    examples: tuple[Shown, ...] = ()  # Those that passed hold only label and verdict.
    groups: tuple[GroupResult, ...] = ()
    cause: Note | None = None  # The earlier failure that this task was lost to.
    notes: tuple[Note, ...] = ()
    code: Excerpt | None = None
    answer: Shown | None = None  # Variable, question or plot: never holds `expected`.
    text: str = ""  # A written answer.
    cells: tuple[int, ...] = ()  # Those of the transcript that hold it, from 1.
    attached: str = ""  # See `WrittenAnswer.attached`.
    flags: tuple[Flag, ...] = ()
    # For the instructor only. Digests of values rounded to a few digits:
    behaviour: str = ""  # of what a failing task answered: equal when wrong in the same way;
    variant: str = ""  # of the right answer for this student, if the assignment is personal.


class Result(Record, frozen=True, kw_only=True):
    """The automatic outcome of one submission."""

    status: Status  # Never NEEDS_REVIEW: that depends on marks, so only a Grade has it.
    reason: Message | None = None  # Why it is unreadable, or the error.
    filename: str = ""
    tasks: tuple[TaskResult, ...] = ()
    notes: tuple[Note, ...] = ()
    claimed_id: str = ""  # What the submission passed to `student_seed`.
    awaits_person: bool = False  # It is unreadable, but a person may find work there.

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def off_topic(self) -> bool:
        """Whether the files hold no trace of any task, not even a stub or a failed attempt.

        A wrong answer alone is no trace: another assignment's plot is taken for this one's.
        """
        traces = (t.points or t.code or t.cause or t.text for t in self.tasks)
        return any(task.verdict is Verdict.MISSING for task in self.tasks) and not any(traces)


class Output(Record, frozen=True, kw_only=True):
    kind: Literal["stdout", "stderr", "text", "png", "error"]
    text: str = ""
    image: bytes = b""


class RanCell(Record, frozen=True, kw_only=True):
    kind: Literal["code", "markdown"]
    source: str
    outputs: tuple[Output, ...] = ()
    pictures: tuple[Picture, ...] = ()


Transcript = tuple[RanCell, ...]
"""The submission as it ran, before any case was sent."""


class Mark(Record, frozen=True, kw_only=True):
    """A person's word on one task. It sits beside the automatic result, so a regrade keeps it."""

    points: float | None = None  # None: only a comment.
    comments: tuple[str, ...] = ()  # Own comment, rubric items, comment on the student's group.
    reason: str = ""  # Why an automatic score was overridden.
    stale: bool = False  # The answer has changed since.
    max: float | None = None  # What the task was worth when the points were given.


class Grade(Record, frozen=True, kw_only=True):
    """Result, marks and policy together: what every page and export shows."""

    student: Student
    status: Status
    result: Result
    marks: dict[str, Mark] = {}
    points: dict[str, float | None] = {}  # By task; None while unmarked or not graded.
    raw: float | None = None  # Before the late penalty. None unless graded or needs-review.
    total: float | None = None
    max: float
    lateness: Lateness = Lateness()

    @property
    def off_topic(self) -> bool:
        """Whether it is withheld because the files hold no trace of any task."""
        return self.status is Status.UNREADABLE and self.result.off_topic

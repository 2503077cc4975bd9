"""One assignment's gradebook in memory, so that no request reads the whole class."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, Self

from grader.gradebook import Change, Gradebook, Judgement, MarkingStep, Stored, grade_of
from grader.kinds import kind_of
from grader.model import Grade, GraderError, Mark, Student, TaskOutline, Verdict
from grader.pages.names import display_names, name_order

Progress = Literal["marked", "unmarked", "stale"]


def handle_of(key: str) -> str:
    """Stands for a student in addresses, and for their name when names are hidden."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


class ClassState:
    """Results and marks as they are now. Use it inside `with state.current():`."""

    def __init__(self, book: Gradebook, id: str) -> None:
        self.book, self.id = book, id
        self.lock = threading.RLock()  # Hold it to keep colleagues out between two transactions.
        self._loaded_at: int | None = None  # See `Gradebook.outside_writes`.
        self._uncommitted = False

    @contextmanager
    def current(self, *, write: bool = False) -> Iterator[Self]:
        """One transaction. It reads all again if another command has written since the last."""
        with self.lock:
            with self.book.together(write=write):
                writes = self.book.outside_writes()
                if writes != self._loaded_at or self._uncommitted:  # Or a commit failed.
                    self._load()
                    self._loaded_at, self._uncommitted = writes, False
                yield self
            self._uncommitted = False

    def record(self, summary: str, changes: Sequence[Change], marker: str) -> None:
        """Save `changes` as one step of this marker's."""
        self._uncommitted = True
        self.marking.apply(self.book.record(self.id, summary, changes, marker))
        self._refresh(changes)

    def set_undone(self, step: MarkingStep, undone: bool) -> None:
        """Take a step back, or let it count again."""
        self._uncommitted = True
        self.book.set_undone(step, undone)
        self.marking = self.book.marking(self.id)
        self._refresh(step.changes)

    def task(self, name: str) -> TaskOutline:
        """The task of this name. Raises GraderError if an old page asks for one that has gone."""
        for task in self.description.outline.tasks:
            if task.name == name:
                return task
        raise GraderError(f"The assignment has no task {name!r}. Go back to the overview.")

    def key(self, handle: str) -> str:
        """The student behind a `handle_of`. Raises GraderError if they were dropped."""
        if handle not in self._keys:
            raise GraderError("There is no such student. Go back to the overview.")
        return self._keys[handle]

    def student(self, key: str) -> Student:
        """The student with this key; only the key if they were dropped."""
        return self._students[key][0] if key in self._students else Student(key=key)

    def team(self, key: str) -> list[str]:
        """The keys of those in the student's group who handed in the same files, theirs too."""
        return self._teams[key]

    def order(self, hide_names: bool) -> list[str]:
        """All keys by name. With names hidden, the order says nothing of them either."""
        if hide_names not in self._orders:
            by = handle_of if hide_names else lambda key: name_order(self.student(key))
            self._orders[hide_names] = sorted(self._students, key=by)
        return self._orders[hide_names]

    def grade(self, key: str) -> Grade:
        """The student's grade, as an export would have it."""
        if key not in self._grades:
            (student, lateness), about = self._students[key], self.description
            self._grades[key] = grade_of(
                about.outline, student, self.latest.get(key), self.marking, lateness, about.digests
            )
        return self._grades[key]

    def answers(self, task: str) -> dict[str, Progress]:
        """Each answer to `task` that is for a person to mark. A team's is under its first key."""
        if task not in self._answers:
            keys = (key for key, stored in self.latest.items() if self._is_to_mark(task, stored))
            self._answers[task] = {
                self.team(key)[0]: self.progress(task, key) for key in keys if key in self._teams
            }
        return self._answers[task]

    def progress(self, task: str, key: str) -> Progress:
        """An answer is marked when every member of the team has points for it that count."""
        marks = [self.grade(member).marks.get(task, Mark()) for member in self.team(key)]
        if any(mark.stale for mark in marks):
            return "stale"
        return "unmarked" if any(mark.points is None for mark in marks) else "marked"

    def _is_to_mark(self, task: str, stored: Stored) -> bool:
        if result := stored.task(task):
            return result.verdict is Verdict.UNMARKED
        return stored.result.awaits_person and kind_of(self.task(task)).by_hand

    def _load(self) -> None:
        book, id = self.book, self.id
        self.description, self.latest = book.description(id), book.latest(id)
        self.marking, self._students = book.marking(id), book.students(id)
        self.name_of = display_names(student for student, _ in self._students.values())
        self._keys = {handle_of(key): key for key in self._students}
        teams: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for key, (student, _) in self._students.items():
            files = self.latest[key].fingerprint if key in self.latest else ""
            teams[(student.group, files) if student.group and files else (key,)].append(key)
        self._teams = {key: team for team in teams.values() for key in team}
        self._orders: dict[bool, list[str]] = {}
        self._grades: dict[str, Grade] = {}
        self._answers: dict[str, dict[str, Progress]] = {}

    def _refresh(self, changes: Sequence[Change]) -> None:
        """Forget the grades that `changes` bear on. Only a mark changes an answer's progress."""
        marks = [change for change in changes if isinstance(change, Judgement)]
        if len(marks) < len(changes):
            self._grades.clear()
        for mark in marks:
            self._grades.pop(mark.student, None)
        for mark in marks:
            first = self._teams.get(mark.student, [""])[0]
            if first in self._answers.get(mark.task, ()):
                self._answers[mark.task][first] = self.progress(mark.task, first)

"""What a marker can do, each act checked and saved as one step."""

import hashlib
import math
import re
from dataclasses import dataclass, field
from fractions import Fraction

import msgspec

from grader.gradebook import (
    Basis,
    Gradebook,
    GroupComment,
    Judgement,
    RubricItem,
    Stored,
    basis_of,
    grade_of,
)
from grader.model import Grade, GraderError, Mark, Student, TaskOutline
from grader.pages.report_figures import alike

LONGEST_TEXT = 10_000
_NOBODY = "There is no such student. Go back to the overview."
_NUMBER = re.compile(r"[+-]?(\d{1,6}([.,]\d{0,17})?|[.,]\d{1,17}|\d{1,6}/[1-9]\d{0,5})")


class MarkForm(msgspec.Struct, frozen=True):
    seen: Basis  # Of the answer on the marker's screen.
    points: str = ""
    rubric: tuple[int, ...] = ()
    comment: str = ""
    reason: str = ""


def handle_of(key: str) -> str:
    """Stands for a student in addresses, and for their name when names are hidden."""
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def team_of(student: Student, stored: Stored | None) -> tuple[str, ...]:
    """Equal for those of one group who handed in the same files."""
    if student.group and stored and stored.fingerprint:
        return student.group, stored.fingerprint
    return (student.key,)


@dataclass(frozen=True)
class Paper:
    """One student's work, and what has been made of it."""

    grade: Grade
    history: list[Stored]  # Newest first.
    judgements: dict[str, Judgement]  # By task.

    @property
    def stored(self) -> Stored | None:
        return self.history[0] if self.history else None


@dataclass
class Desk:
    book: Gradebook
    id: str
    _keys: dict[str, str] = field(default_factory=dict)

    def task(self, name: str) -> TaskOutline:
        for task in self.book.outline(self.id).tasks:
            if task.name == name:
                return task
        raise GraderError(f"The assignment has no task {name!r}. Go back to the overview.")

    def key(self, handle: str) -> str:
        if handle not in self._keys:
            self._keys = {handle_of(key): key for key in self.book.students(self.id)}
        if handle not in self._keys:
            raise GraderError(_NOBODY)
        return self._keys[handle]

    def paper(self, key: str) -> Paper:
        with self.book.together():
            described, marking = self.book.description(self.id), self.book.marking(self.id)
            if (row := self.book.students(self.id).get(key)) is None:  # Dropped since it was shown.
                raise GraderError(_NOBODY)
            student, lateness = row
            history = self.book.history(self.id, key)
        outline, stored = described.outline, history[0] if history else None
        grade = grade_of(outline, student, stored, marking, lateness, described.digests)
        found = {task.name: marking.judgements.get((key, task.name)) for task in outline.tasks}
        return Paper(grade, history, {name: word for name, word in found.items() if word})

    def team(self, paper: Paper) -> dict[Student, Stored | None]:
        """The student and their teammates, each with their newest result."""
        student = paper.grade.student
        if not student.group:
            return {student: paper.stored}
        group = {
            other: next(iter(self.book.history(self.id, other.key)), None)
            for other, _ in self.book.students(self.id).values()
            if other.group == student.group
        }
        team = team_of(student, paper.stored)
        return {other: stored for other, stored in group.items() if team_of(other, stored) == team}

    def mark(self, name: str, key: str, form: MarkForm) -> None:
        """Mark a written answer or override a score, for the whole team. An empty form clears."""
        with self.book.together(write=True):
            task, paper = self.task(name), self.paper(key)
            basis = basis_of(paper.stored, name)
            if form.seen != basis:
                raise GraderError("This answer changed after it was shown. Reload the page.")
            points, reason = parse_points(form.points, 0, task.points), _text(form.reason)
            if points is not None and not basis.written and not reason:
                raise GraderError("Give a reason for the override. The student will read it.")
            if reason and points is None and paper.grade.marks.get(name, Mark()).points is None:
                raise GraderError("Give the points that this reason is for, or clear it.")
            if form.rubric and not self.book.marking(self.id).rubric(name).keys() >= {*form.rubric}:
                raise GraderError("The rubric has changed. Reload the page.")
            changes = [
                Judgement(
                    task=name,
                    student=member.key,
                    points=points,
                    rubric=form.rubric if basis.written else (),
                    comment=_text(form.comment),
                    reason=reason if points is not None else "",
                    max=task.points,
                    basis=basis_of(stored, name),
                )
                for member, stored in self.team(paper).items()
            ]
            act = "mark" if basis.written else "override" if points is not None else "change"
            self.book.record(self.id, f"{act} on {name}", changes)

    def set_rubric_item(self, name: str, number: int | None, text: str, points: str) -> None:
        """Add an item, or change one for every answer that has it. An empty text removes it."""
        with self.book.together(write=True):
            task, marking = self.task(name), self.book.marking(self.id)
            text, worth = _text(text), parse_points(points, -task.points, task.points)
            users = [
                j for j in marking.judgements.values() if j.task == name and number in j.rubric
            ]
            if not text and users:
                raise GraderError(f"{len(users)} marked with this item: take it off them first.")
            if (text and worth is None) or (not text and number is None):
                raise GraderError("A rubric item needs a text and its points, such as 1 or -0.5.")
            number = marking.unused_number(name) if number is None else number
            item = RubricItem(task=name, number=number, text=text, points=worth or 0)
            self.book.record(self.id, f"rubric of {name}", [item])

    def comment_on_group(self, name: str, way: str, text: str) -> None:
        with self.book.together(write=True):
            groups = alike(self.book.grades(self.id))
            group = next((g for g in groups if (g.task, g.way) == (name, way)), None)
            if group is None:
                raise GraderError(
                    "Nobody is in this group since the last regrade. Reload the page."
                )
            latest = self.book.latest(self.id)
            keys = [grade.student.key for grade, _ in group.answers]
            members = {key: basis_of(latest[key], name) for key in keys}
            comment = GroupComment(task=name, way=way, text=_text(text), members=members)
            self.book.record(self.id, f"comment on a group in {name}", [comment])


def parse_points(text: str, least: float, most: float) -> float | None:
    """Read 1.5, 1,5 or 3/2; None for an empty field."""
    typed = text.strip().replace("\N{MINUS SIGN}", "-")
    if not typed:
        return None
    if not _NUMBER.fullmatch(typed):
        raise GraderError(f"“{typed[:30]}” is not a number. Write it as 1.5, 1,5 or 3/2.")
    points = float(Fraction(typed.replace(",", ".")))
    if math.isclose(points, most, abs_tol=1e-6):
        return most
    if not least <= points <= most:
        raise GraderError(f"Points go from {least:g} to {most:g} here, so {typed} cannot be given.")
    return points


def _text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise GraderError(f"A text can have at most {LONGEST_TEXT} characters. Shorten it.")
    return text.strip()

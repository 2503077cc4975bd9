"""What each page of the review shows."""

from collections import Counter
from typing import Any

import msgspec
from flask import g
from msgspec.structs import replace

from grader.explain import headline
from grader.explain.templating import blaming
from grader.gradebook import Judgement, Stored, basis_of
from grader.kinds import kind_of
from grader.model import Course, Grade, Mark, Student
from grader.pages.feedback import Pages
from grader.pages.report import instructor_environment
from grader.pages.report_concerns import concerns
from grader.pages.report_figures import alike
from grader.review.desk import Desk, Paper, handle_of, team_of

# Their details give away who someone is.
_TELLING = ("classmate", "wrong-id", "unreadable", "error")


class Views:
    def __init__(self, course: Course, desk: Desk, root: str, hide_names: bool) -> None:
        self.course, self.desk, self.root, self.hide_names = course, desk, root, hide_names
        self._environment = instructor_environment(course.templates)

    def overview(self) -> str:
        book, id = self.desk.book, self.desk.id
        with book.together():
            outline, grades, latest = book.outline(id), self._grades(), book.latest(id)
        questions = {
            task.name: Counter(_queue(task.name, grades, latest).values())
            for task in outline.tasks
            if kind_of(task).by_hand
        }
        found = {
            topic: [(who, None) for who, _ in people] if self._withheld(topic.id) else people
            for topic, people in concerns(grades).items()
            if topic.id != "unmarked"
        }
        wrong: dict[str, list[int]] = {task.name: [] for task in outline.tasks}
        for group in alike(grades):
            wrong[group.task].append(len(group.answers))
        return self._page(
            "overview", grades=grades, questions=questions, concerns=found, wrong=wrong
        )

    def question(self, name: str) -> str:
        book, id = self.desk.book, self.desk.id
        with book.together():
            queue = _queue(name, self._grades(), book.latest(id))
            rubric = list(book.marking(id).rubric(name).values())
        return self._page(
            "question", task=self.desk.task(name), queue=list(queue.items()), rubric=rubric
        )

    def answer(self, name: str, handle: str) -> dict[str, Any]:
        paper = self.desk.paper(self.desk.key(handle))
        result = paper.stored.task(name) if paper.stored else None
        mark = paper.grade.marks.get(name, Mark())
        html = self._render(
            "answer",
            text=result.text if result else "",
            team=self.desk.team(paper),
            mark=mark,
            before=_marked_text(paper, name) if mark.stale else "",
        )
        return {
            "html": html,
            "form": _form(paper, name),
            "points": mark.points,
            "state": _state(mark),
            "undo": _undo(self.desk),
        }

    def groups(self, name: str) -> str:
        book, id = self.desk.book, self.desk.id
        with book.together():
            grades, latest, marking = self._grades(), book.latest(id), book.marking(id)
        groups = []
        for group in alike(grades):
            if group.task == name:
                keys = (grade.student.key for grade, _ in group.answers)
                said = (marking.group_comment(key, latest[key], name) for key in keys)
                groups.append((group, Counter(one.text for one in said if one and one.text)))
        return self._page("groups", task=self.desk.task(name), groups=groups)

    def student(self, handle: str) -> str:
        paper = self.desk.paper(self.desk.key(handle))
        return self._page(
            "student",
            grade=paper.grade,
            history=paper.history,
            handle=handle,
            team=self.desk.team(paper),
            results={result.name: result for result in paper.grade.result.tasks},
            forms={name: _form(paper, name) for name in paper.grade.points},
            headline=headline,
        )

    def feedback(self, handle: str) -> str:
        """The student's page as it is now, whether or not it has been written out yet."""
        book, id, key = self.desk.book, self.desk.id, self.desk.key(handle)
        described = book.description(id)
        pages = Pages.of(self.course, described.outline, described.lang)
        grade = self.desk.paper(key).grade
        if self.hide_names:
            result = replace(grade.result, filename="", notes=(), reason=None)
            grade = replace(grade, student=Student(key=self._who(grade.student)), result=result)
        return pages.render(grade, book.transcript(id, key))

    def _withheld(self, topic: str) -> bool:
        return self.hide_names and topic in _TELLING

    def _grades(self) -> list[Grade]:
        """With names hidden, the order says nothing of them either."""
        grades = self.desk.book.grades(self.desk.id)
        return sorted(grades, key=lambda grade: self._who(grade.student).casefold())

    def _who(self, student: Student) -> str:
        if self.hide_names:
            return f"Student {handle_of(student.key)[:6]}"
        return student.name or student.key

    def _page(self, name: str, **context: Any) -> str:
        book, id = self.desk.book, self.desk.id
        undo = _undo(self.desk)
        return self._render(name, assignment=book.outline(id), undo=undo, **context)

    def _render(self, name: str, **context: Any) -> str:
        with blaming(self.course.templates):
            return self._environment.get_template(f"review/{name}.html").render(
                context,
                root=self.root,
                nonce=g.nonce,
                hidden=self.hide_names,
                who=self._who,
                link=lambda student: f"{self.root}/student/{handle_of(student.key)}",
            )


def _queue(name: str, grades: list[Grade], latest: dict[str, Stored]) -> dict[str, str]:
    """The state of each answer to a written question, by handle. A team's is there once."""
    first: dict[object, str] = {}
    queue: dict[str, str] = {}
    for grade in grades:
        student, stored = grade.student, latest.get(grade.student.key)
        if stored and (result := stored.task(name)) and result.text:
            handle = first.setdefault(team_of(student, stored), handle_of(student.key))
            if queue.get(handle, "marked") == "marked":
                queue[handle] = _state(grade.marks.get(name, Mark()))
    return queue


def _state(mark: Mark) -> str:
    return "stale" if mark.stale else "unmarked" if mark.points is None else "marked"


def _form(paper: Paper, name: str) -> dict[str, Any]:
    """The fields of a `MarkForm`, filled with what was last saved."""
    saved = paper.judgements.get(name) or Judgement(task=name, student="", max=0)
    seen = basis_of(paper.stored, name)
    # Where a written answer has gone, its rubric's sum can only be kept as an override.
    points = saved.points if seen.written else paper.grade.marks.get(name, Mark()).points
    return {
        "seen": msgspec.to_builtins(seen),
        "points": "" if points is None else f"{points:.9f}".rstrip("0").rstrip("."),
        "rubric": saved.rubric,
        "comment": saved.comment,
        "reason": saved.reason,
    }


def _marked_text(paper: Paper, name: str) -> str:
    """The answer as it was when it was marked."""
    basis = paper.judgements[name].basis
    then = (old.task(name) for old in paper.history if basis_of(old, name) == basis)
    return next((result.text for result in then if result), "")


def _undo(desk: Desk) -> dict[str, Any] | None:
    step = desk.book.last_step(desk.id)
    return {"id": step.id, "summary": step.summary} if step else None

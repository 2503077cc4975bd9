"""What each page of the review shows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from flask import g
from jinja2 import Environment
from msgspec.structs import replace

from grader.classroom.copied_work import last_pairs
from grader.explain import headline
from grader.explain.templating import blaming
from grader.gradebook import Judgement, MarkingStep, RubricDirection, RubricItem, basis_of
from grader.kinds import kind_of
from grader.model import MIB, Course, Grade, RanCell, Student, Unreadable
from grader.pages.feedback import Pages
from grader.pages.notebook import PageBudget, ShownCell, notebook, written_answer
from grader.pages.report_concerns import concerns
from grader.pages.report_figures import wrong_groups
from grader.program import documents
from grader.review.editing import Editor
from grader.review.files import find_file, handed_in
from grader.review.forms import MoveForm, points_as_typed
from grader.review.handing_out import Dispatcher
from grader.review.markers import Marker, Markers, shown_name
from grader.review.progress import tallies
from grader.review.state import ClassState, handle_of
from grader.similarity import SuspectPair

# Their details give away who someone is.
_TELLING = ("classmate", "wrong-id", "unreadable", "error")
_PICTURES = 48 * MIB  # A marker sees a photograph at its own size, up to a quarter of this.


@dataclass(frozen=True)
class Review:
    """What all markers share."""

    course: Course
    state: ClassState
    markers: Markers
    dispatcher: Dispatcher
    environment: Environment
    prefix: str  # The path under which a proxy serves the review.


class Views:
    """The pages as one marker sees them. Each is rendered after the state is let go."""

    def __init__(self, review: Review, marker: Marker) -> None:
        self._review, self._state, self._marker = review, review.state, marker
        self._editor = Editor(review.state, marker)
        self._hidden = marker.hide_names
        self._root = f"{review.prefix}/{marker.token}"

    def overview(self) -> str:
        """Progress by question and by marker, what needs a person, and the class."""
        with self._state.current() as state:
            tasks, grades = state.description.outline.tasks, self._grades()
            by_hand = [task.name for task in tasks if kind_of(task).by_hand]
            questions = {name: Counter(state.answers(name).values()) for name in by_hand}
            markers = tallies(state, self._review.markers.by_name)
            pairs = self._pairs()
        found = {
            topic: [(who, None) for who, _ in people] if self._withheld(topic.id) else people
            for topic, people in concerns(grades).items()
            if topic.id != "unmarked"
        }
        wrong: dict[str, list[int]] = {task.name: [] for task in tasks}
        for group in wrong_groups(grades):
            wrong[group.task].append(len(group.answers))
        marked = {*by_hand}.union(*markers.values())
        return self._page(
            "overview",
            grades=grades,
            questions=questions,
            markers=markers if any(markers) else {},
            marked_tasks=[task for task in tasks if task.name in marked],
            concerns=found,
            pairs=pairs,
            wrong=wrong,
        )

    def question(self, name: str) -> str:
        """The frame in which a script shows one answer after another."""
        with self._state.current() as state:
            task, answered = state.task(name), bool(state.answers(name))
        return self._page("question", task=task, answered=answered)

    def move(self, name: str, form: MoveForm) -> dict[str, Any]:
        """Open another answer to the question, and return it as `answer` does."""
        with self._state.current() as state:
            state.task(name)
            start = state.key(form.start) if form.start else None
            key = self._review.dispatcher.move(self._marker, name, start, form.to)
        return self.answer(name, handle_of(key or ""))

    def answer(self, name: str, handle: str) -> dict[str, Any]:
        """One answer with its mark, the rubric and the progress, for the question's script."""
        with self._state.current() as state:
            key, dispatcher = state.key(handle), self._review.dispatcher
            first, answers, marking = state.team(key)[0], state.answers(name), state.marking
            queue = dispatcher.queue(self._marker, name)
            taken = dispatcher.with_colleagues(self._marker, name)
            progress, mark = state.progress(name, key), state.grade(key).marks.get(name)
            data = {
                "handle": handle,
                "form": self._editor.mark_form(name, key),
                "points": mark.points if mark else None,
                "state": progress,
                "position": queue.index(first) + 1 if first in answers else 0,
                "answers": len(queue),
                "left": len(queue) - [*answers.values()].count("marked"),
                "with_colleagues": sum(answers.get(one, "marked") != "marked" for one in taken),
                "rubric_revision": self._editor.rubric_revision(name),
            }
            rubric = {"rubric": [*marking.rubric(name).values()], "down": marking.counts_down(name)}
            task = state.task(name)
            result = state.latest[key].task(name) if key in state.latest else None
            shown = {
                "result": result,
                "team": [*map(state.student, state.team(key))],
                "files": handed_in(state, key, self._hidden),
                "saved": marking.judgements.get((key, name)),
                "before": self._marked_text(name, key) if progress == "stale" else "",
                "colleague": taken.get(first),
            }
            transcript = state.book.transcript(state.id, key) if result and result.cells else ()
        cells = written_answer(result, transcript, PageBudget(_PICTURES)) if result else []
        return data | {
            "html": self._render(
                "answer", cells=cells, state=progress, handle=handle, **shown, **rubric
            ),
            "rubric": self._render("rubric", task=task, **rubric),
            "steps": self.steps(),
        }

    def groups(self, name: str) -> str:
        """The groups of wrong answers to one task, each with its comment."""
        groups = []
        with self._state.current() as state:
            task, grades = state.task(name), self._grades()
            for group in wrong_groups(grades, name):
                keys = (grade.student.key for grade, _ in group.answers)
                comments = self._editor.group_comments(name, keys)
                texts = Counter(comment.text for comment in comments if comment.text)
                groups.append((group, texts, self._editor.group_revision(comments)))
        return self._page("groups", task=task, groups=groups)

    def student(self, handle: str) -> str:
        """A whole paper: its files, and a form for each task."""
        with self._state.current() as state:
            key, marking = state.key(handle), state.marking
            grade, transcript = state.grade(key), state.book.transcript(state.id, key)
            names = [*grade.points]
            context = {
                "history": state.book.history(state.id, key),
                "team": [*map(state.student, state.team(key))],
                "files": handed_in(state, key, self._hidden),
                "forms": {name: self._editor.mark_form(name, key) for name in names},
                "saved": {name: marking.judgements.get((key, name)) for name in names},
                "rubrics": {name: [*marking.rubric(name).values()] for name in names},
                "scored": {name for name in names if self._editor.has_automatic_score(name, key)},
            }
        budget, results = PageBudget(_PICTURES), {task.name: task for task in grade.result.tasks}
        answers: dict[str, list[ShownCell]] = {
            name: written_answer(result, transcript, budget)
            for name, result in results.items()
            if result.text
        }
        return self._page(
            "student",
            grade=grade,
            handle=handle,
            results=results,
            answers=answers,
            headline=headline,
            **context,
        )

    def feedback(self, handle: str) -> str:
        """The student's page as it is now, whether or not it has been written out yet."""
        with self._state.current() as state:
            key, described = state.key(handle), state.description
            grade, transcript = state.grade(key), state.book.transcript(state.id, key)
        if self._hidden:
            tasks = tuple(replace(task, notes=()) for task in grade.result.tasks)
            result = replace(grade.result, filename="", notes=(), reason=None, tasks=tasks)
            grade = replace(grade, student=Student(key=_alias(grade.student)), result=result)
        pages = Pages.of(self._review.course, described.outline, described.lang)
        return pages.render(grade, transcript)

    def read(self, handle: str, number: int) -> str:
        """A notebook, a module or a text that was handed in, as it was saved."""
        with self._state.current() as state:
            file = find_file(state, handle, number, self._hidden)
            content = state.book.file(file.fingerprint, file.path)
        try:
            cells = documents.parse(file.path, content).cells
        except Unreadable:
            cells = ()
        saved = tuple(RanCell(kind=c.kind, source=c.source, pictures=c.pictures) for c in cells)
        return self._page("file", file=file, notebook=notebook(saved, PageBudget(_PICTURES)))

    def similar(self) -> str:
        """The suspect pairs, side by side."""
        with self._state.current():
            grades, pairs = self._grades(), self._pairs()
        return self._page("similar", grades=grades, pairs=pairs)

    def steps(self) -> dict[str, Any]:
        """What the marker's Undo and Redo would do."""
        with self._state.current():
            steps = {"undo": self._editor.undoable(), "redo": self._editor.redoable()}
            return {act: step and self._named(step) for act, step in steps.items()}

    def place_of(self, step: MarkingStep) -> dict[str, str]:
        """The page, and the place in it, where a step that was undone or redone is seen."""
        change = step.changes[0]
        if isinstance(change, RubricItem | RubricDirection):
            return {"path": f"{self._root}/question/{change.task}"}
        if not isinstance(change, Judgement):
            return {"path": f"{self._root}/groups/{change.task}"}
        handle = handle_of(change.student)
        with self._state.current() as state:
            queued = change.student in state.answers(change.task)
        if queued:
            return {"path": f"{self._root}/question/{change.task}", "hash": handle}
        return {"path": f"{self._root}/student/{handle}", "hash": change.task}

    def _named(self, step: MarkingStep) -> dict[str, Any]:
        label, change = step.summary, step.changes[0]
        if isinstance(change, Judgement):
            label += f" for {self._who(self._state.student(change.student))}"
        return {"id": step.id, "label": label}

    def _marked_text(self, name: str, key: str) -> str:
        """The answer as it was when it was marked."""
        state = self._state
        mark, history = state.marking.judgements.get((key, name)), state.book.history(state.id, key)
        then = (old.task(name) for old in history if mark and basis_of(old, name) == mark.basis)
        return next((result.text for result in then if result), "")

    def _who(self, student: Student) -> str:
        return _alias(student) if self._hidden else self._state.name_of(student)

    def _withheld(self, topic: str) -> bool:
        return self._hidden and topic in _TELLING

    def _pairs(self) -> list[SuspectPair]:
        """Those of the last comparison, less any with a student who has been dropped since."""
        keys = {*self._state.order(self._hidden)}
        pairs = last_pairs(self._state.book, self._state.id)
        return [pair for pair in pairs if {pair.student, pair.other} <= keys]

    def _grades(self) -> list[Grade]:
        return [*map(self._state.grade, self._state.order(self._hidden))]

    def _page(self, name: str, **context: Any) -> str:
        outline = self._state.description.outline
        return self._render(name, assignment=outline, steps=self.steps(), **context)

    def _render(self, name: str, **context: Any) -> str:
        with blaming(self._review.course.templates):
            return self._review.environment.get_template(f"review/{name}.html").render(
                context,
                root=self._root,
                nonce=g.nonce,
                me=self._marker.name,
                hidden=self._hidden,
                who=self._who,
                link=lambda student: f"{self._root}/student/{handle_of(student.key)}",
                marker_name=shown_name,
                as_typed=points_as_typed,
            )


def _alias(student: Student) -> str:
    return f"Student {handle_of(student.key)[:6]}"

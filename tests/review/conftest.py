import pytest
from records import ANA, OUTLINE, result, slope
from reviewing import Client

from grader.gradebook import Gradebook
from grader.model import Course, Result, Status, Verdict, msg
from grader.review.app import create_app
from grader.review.markers import Markers
from grader.review.state import ClassState


class Room:
    """A review with two markers, and `book` as another command would have it open."""

    def __init__(self, course, book, served):
        self.course, self.book, self.changes = course, book, 0
        markers = Markers(served, "lines", ["rui", "eva"], hide_names=False)
        app = create_app(course, ClassState(served, "lines"), markers, self.changed)
        self.rui, self.eva = (Client(app, marker.token) for marker in markers.by_name.values())

    def changed(self):
        self.changes += 1

    def grade(self, key="ana"):
        return next(grade for grade in self.book.grades("lines") if grade.student.key == key)


@pytest.fixture
def room(tmp_path):
    course = Course(tmp_path, tmp_path / "results")
    with Gradebook(course.gradebook) as book, Gradebook(course.gradebook) as served:
        book.describe(OUTLINE)
        book.enrol("lines", [(ANA, None)])
        book.save("lines", "ana", "1", result(slope(Verdict.WRONG, behaviour="b"), "First try."))
        book.save("lines", "pdf", "2", Result(status=Status.UNREADABLE, reason=msg("ana.pdf")))
        book.keep_files("2", {"ana.pdf": b"%PDF-1.4"})
        yield Room(course, book, served)


@pytest.fixture
def course(tmp_path):
    """Four students with a written answer each."""
    course = Course(tmp_path, tmp_path / "results")
    with Gradebook(course.gradebook) as book:
        book.describe(OUTLINE)
        for key in "abcd":
            book.save("lines", key, key, result(text=f"Answer {key}."))
    return course

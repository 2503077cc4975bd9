"""Work that was not graded, or is not this assignment's, never leaves as a 0."""

import exporting
import pytest
from lab import hand_in, make_lab, module

from grader.classroom.run import Request, grade_class
from grader.gradebook import Gradebook, Judgement, basis_of

NAMES = ("ana", "bia", "caio")


@pytest.fixture
def course(tmp_path):
    hand_in(tmp_path, {"roster.csv": "student\nana\nbia\ncaio\ndavi\n"})
    hand_in(tmp_path / "class", {f"{name}.py": module() for name in NAMES})
    return make_lab(tmp_path)


def grade(course, runner, stop_after=None):
    def progress(done, total):
        if done == stop_after:
            raise KeyboardInterrupt

    request = Request(course, "lab", course.root / "class", course.root / "roster.csv", jobs=1)
    if stop_after is None:
        return grade_class(request, runner)
    with pytest.raises(KeyboardInterrupt):
        grade_class(request, runner, progress)
    return None


def exported(course, **options):
    return exporting.exported(course, (*NAMES, "davi"), **options)


def statuses(course):
    with Gradebook(course.gradebook) as book:
        return [grade.status for grade in book.grades("lab")]


def override(course, key, points):
    with Gradebook(course.gradebook) as book:
        stored = book.latest("lab")[key]
        marks = [
            Judgement(
                task=t.name,
                student=key,
                points=points,
                max=t.points,
                basis=basis_of(stored, t.name),
            )
            for t in book.outline("lab").tasks
        ]
        book.record("lab", "", marks)


def test_work_that_a_stopped_run_did_not_reach_is_pending(course, runner):
    grade(course, runner, stop_after=1)
    assert statuses(course) == ["graded", "pending", "pending", "missing"]
    assert exported(course, zero=("missing", "unreadable")) == {"ana": 8, "davi": 0}
    assert grade(course, runner).ran == 2
    assert exported(course) == {"ana": 8, "bia": 8, "caio": 8, "davi": 0}


def test_a_resubmission_hides_the_earlier_grade_until_it_is_graded(course, runner):
    grade(course, runner)
    override(course, "ana", 1)
    hand_in(course.root / "class", {"ana.py": module(length="")})
    grade(course, runner, stop_after=0)
    assert exported(course) == {"bia": 8, "caio": 8, "davi": 0}
    hand_in(course.root / "class", {"ana.py": module()})
    assert grade(course, runner).ran == 0
    assert exported(course)["ana"] == 4
    with Gradebook(course.gradebook) as book:
        assert len(book.history("lab", "ana")) == 1


def test_a_file_with_none_of_the_tasks_waits_for_a_person(course, runner):
    files = {
        "ana.py": "def other(x): return x",
        "bia.py": "def length(v): ...",
        "caio.py": "mass = 1/0",
    }
    hand_in(course.root / "class", files)
    grade(course, runner)
    assert statuses(course) == ["unreadable", "graded", "graded", "missing"]
    assert exported(course) == {"bia": 0, "caio": 0, "davi": 0}
    override(course, "ana", 0)
    assert exported(course)["ana"] == 0
    assert grade(course, runner).ran == 0

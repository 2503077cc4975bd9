import csv
import io
import math

import pytest
from msgspec.structs import replace
from records import ANA, OUTLINE, result, slope

from grader.gradebook import grades_csv, settle
from grader.model import Lateness, Mark, Result, Status, Student, Verdict, msg

PDF = Result(status=Status.UNREADABLE, reason=msg("It is a PDF."))


def test_a_blank_written_answer_is_zero_without_review():
    grade = settle(OUTLINE, ANA, result())
    assert (grade.status, grade.total, grade.max) == (Status.GRADED, 2, 5)
    assert grade.points == {"slope": 2, "why": 0}


def test_a_written_answer_waits_until_it_has_points():
    for marks in ({}, {"why": Mark(comments=("Hm.",))}):
        grade = settle(OUTLINE, ANA, result(text="Because."), marks)
        assert (grade.status, grade.total, grade.points["why"]) == (Status.NEEDS_REVIEW, 2, None)
    grade = settle(OUTLINE, ANA, result(text="Because."), {"why": Mark(points=0)})
    assert (grade.status, grade.total) == (Status.GRADED, 2)


@pytest.mark.parametrize("given", [None, PDF, Result(status=Status.ERROR)])
def test_what_was_not_graded_has_no_total_until_every_task_is_marked(given):
    status = given.status if given else Status.MISSING
    for marks in ({}, {"slope": Mark(points=1)}):
        grade = settle(OUTLINE, ANA, given, marks)
        assert (grade.status, grade.total, grade.raw) == (status, None, None)
        assert grade.points == {"slope": None, "why": None}
    grade = settle(OUTLINE, ANA, given, {"slope": Mark(points=1), "why": Mark(points=2.5)})
    assert (grade.status, grade.total) == (Status.GRADED, 3.5)


@pytest.mark.parametrize(
    "tasks",
    [
        result().tasks[1:],
        result(slope(max=1, points=1)).tasks,
        result(slope(points=math.nan)).tasks,
        (),
    ],
    ids=["new task", "other points", "not a number", "no tasks"],
)
def test_a_result_that_does_not_fit_the_assignment_is_no_grade(tasks):
    grade = settle(OUTLINE, ANA, replace(result(), tasks=tasks))
    assert (grade.status, grade.total) == (Status.ERROR, None)
    assert "slope" in str(grade.result.reason)


def test_a_removed_task_no_longer_counts():
    shorter = replace(OUTLINE, tasks=OUTLINE.tasks[1:])
    grade = settle(shorter, ANA, result(), {"slope": Mark(points=2, stale=True)})
    assert (grade.status, grade.total, grade.max, grade.marks) == (Status.GRADED, 0, 3, {})


@pytest.mark.parametrize("mark", [Mark(points=1, stale=True), Mark(points=1, max=1)])
def test_a_stale_mark_does_not_count_and_asks_for_review(mark):
    grade = settle(OUTLINE, ANA, result(text="New."), {"why": mark})
    assert (grade.status, grade.points["why"]) == (Status.NEEDS_REVIEW, None)
    grade = settle(OUTLINE, ANA, result(), {"slope": mark})
    assert (grade.status, grade.points["slope"]) == (Status.NEEDS_REVIEW, 2)
    assert grade.marks["slope"].stale


def test_the_raw_mark_stays_beside_the_penalty():
    grade = settle(OUTLINE, ANA, result(), {"why": Mark(points=1)}, Lateness(penalty=0.1))
    assert (grade.raw, grade.total, grade.points) == (3, 2.7, {"slope": 2, "why": 1})


def test_three_thirds_make_a_whole():
    tasks = tuple(replace(OUTLINE.tasks[0], name=name) for name in "abc")
    thirds = tuple(replace(slope(Verdict.WRONG, points=1 / 3), name=name) for name in "abc")
    grade = settle(replace(OUTLINE, tasks=tasks), ANA, replace(result(), tasks=thirds))
    assert grade.total == 1


def test_the_table_is_sorted_and_leaves_what_is_not_graded_empty():
    grades = [
        settle(OUTLINE, Student(key="zé", name="José, Jr."), result(slope(points=0.5), "So.")),
        settle(OUTLINE, Student(key="bia"), PDF),
        settle(OUTLINE, ANA, result(), {"why": Mark(points=3)}),
    ]
    assert grades_csv(OUTLINE, grades).splitlines() == [
        "student,name,status,total,max,slope,why",
        "ana,Ana Sample,graded,5,5,2,3",
        "bia,,unreadable,,5,,",
        'zé,"José, Jr.",needs-review,0.5,5,0.5,',
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a;=1", "a\n=1"])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_of_the_table_is_a_formula(name, delimiter):
    text = grades_csv(OUTLINE, [settle(OUTLINE, Student(key=name, name=name), None)])
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(("=", "+", "-", "@"))]

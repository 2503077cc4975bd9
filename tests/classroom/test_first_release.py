"""A course that Gabarito 0.1.0 graded and marked goes on with the same grades and data.

first_release.sql is the gradebook that it wrote for these files. Never write it from newer code.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lab import hand_in, rows
from support import make_course

from grader.classroom.publish import publish
from grader.classroom.run import Request, grade_class
from grader.gradebook import Gradebook
from grader.model import AssignmentError

SETUP = (
    'import numpy as np\nfrom grader import student_seed\nSTUDENT_ID = ""\n'
    "draw = np.random.default_rng(student_seed(STUDENT_ID)).integers(10**6)\n"
)
SPEC = f'''
    """Own"""
    from grader import case, task, variable, written

    SETUP = {SETUP!r}

    @task(points=2, examples=[case(x=1.0)])
    def double(x):
        """Twice x."""

    mine = variable(points=1, statement="Your draw.")
    why = written(points=3, statement="Explain.")
'''
HIDDEN = '''
    from grader import case, hidden

    @hidden("double")
    def numbers(rng):
        """Any number."""
        yield case(x=rng.normal())
'''
RIGHT = "def double(x): return 2 * x\n"
# The numbers are typed in, so they are right only while each student's data stays the same.
ANSWERS = {
    "ana": RIGHT + 'mine = 686391\nwhy = "Because."',
    "bia": 'def double(x): return x\nmine = 358919\nwhy = "It is so."',
    "caio": RIGHT + 'mine = 686391\nwhy = "Unmarked."',
}
GRADES = {"ana": "graded 5.5", "bia": "graded 3", "caio": "needs-review 2"}


def write_course(root):
    course = make_course(
        root, "lab", spec=SPEC, solution=f"{SETUP}{RIGHT}mine = draw", hidden=HIDDEN
    )
    (course.secret("lab") / "seed.txt").write_text("0123456789abcdef" * 2 + "\n")
    files = {f"{k}.py": SETUP.replace('""', repr(k)) + answer for k, answer in ANSWERS.items()}
    hand_in(root / "class", files)
    return course


@pytest.fixture
def course(tmp_path):
    course = write_course(tmp_path)
    course.out.mkdir()
    with closing(sqlite3.connect(course.gradebook)) as sql:
        sql.executescript(Path(__file__).with_name("first_release.sql").read_text("utf-8"))
    return course


def grade(course, runner, source):
    return grade_class(Request(course, "lab", course.root / source), runner)


def grades(course):
    return {key: f"{row['status']} {row['total']}" for key, row in rows(course).items()}


def test_it_opens_and_is_regraded_with_the_same_grades_and_marks(course, runner):
    with Gradebook(course.gradebook) as book:
        publish(course, "lab", book)
    assert grades(course) == GRADES
    summary = grade(course, runner, "class/ana.py")
    assert grades(course) == GRADES
    [note] = summary.notes
    assert "(Gabarito 0.1.0 -> " in note and "bia, caio" in note
    summary = grade(course, runner, "class")
    assert (summary.ran, summary.notes, grades(course)) == (2, [], GRADES)


def test_its_results_stop_counting_once_the_assignment_is_edited(course, runner):
    grade(course, runner, "class/ana.py")
    path = course.secret("lab") / "solution.py"
    path.write_text(path.read_text().replace("= draw", "= draw + 1000"))
    grade(course, runner, "class/ana.py")
    assert grades(course) == {"ana": "graded 4.5", "bia": "error ", "caio": "error "}


def test_its_lost_seed_is_not_drawn_anew(course, runner):
    (course.secret("lab") / "seed.txt").unlink()
    with pytest.raises(AssignmentError, match="seed.txt is gone"):
        grade(course, runner, "class/ana.py")
    assert not (course.secret("lab") / "seed.txt").exists()

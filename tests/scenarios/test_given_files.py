"""An author's code may read the data and import the given modules, wherever it runs."""

import sys

import pytest
from handouts import unpacked
from support import make_course, run_grader

from grader.grading import grade
from grader.handout import write_handout
from grader.model import Program
from grader.suite import ensure

SPEC = '''
"""Given files"""
import numpy as np
from given import twice
from grader import case, observe, scenario, task

def is_twice(got, f):
    return bool(got == twice(np.loadtxt("size.txt")))

@task(points=1, check=is_twice, examples=[case(f=twice)])
def of_size(f):
    """f of the number in size.txt."""

@task(points=1)
def sample(n):
    """n standard normal draws."""

@scenario("sample")
def counted(student, rng):
    """As many as asked."""
    assert len(student.sample(int(twice(np.loadtxt("size.txt"))))) == 600
'''
HIDDEN = """
import numpy as np
import given
from grader import observe, same_distribution, scenario

@scenario("sample")
def normal(student, rng):
    n = int(given.twice(np.loadtxt("size.txt")))
    observe("draws", student.sample(n), check=same_distribution(draws=1))
"""
RIGHT = """import numpy as np
def of_size(f): return f(np.loadtxt("size.txt"))
def sample(n): return np.random.normal(size=n)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("given")
    course = make_course(root, "hw", spec=SPEC, solution=RIGHT, hidden=HIDDEN)
    (data := course.public("hw") / "data").mkdir()
    (data / "size.txt").write_text("300")
    (data / "given.py").write_text("from factor import TWO\ndef twice(x): return TWO * x")
    (data / "factor.py").write_text("TWO = 2")
    return course


@pytest.mark.parametrize(
    ("draw", "points"), [("default_rng(5).normal(size=n)", 2), ("uniform(-1, 1, n)", 1)]
)
def test_at_grading_from_the_cached_build_too(course, runner, draw, points):
    program = Program.module(RIGHT.replace("normal(size=n)", draw))
    assert grade(ensure(course, "hw", runner).suite, program, runner)[0].points == points
    assert "given" not in sys.modules  # Another assignment may have its own.
    assert not (course.public("hw") / "data/__pycache__").exists()


def test_in_the_self_check(course, runner, tmp_path):
    folder = unpacked(write_handout(course, ensure(course, "hw", runner), None), tmp_path)
    (folder / "hw.py").write_text(RIGHT)
    checked = run_grader("check", "hw.py", cwd=folder)
    assert checked.returncode == 0 and checked.stdout.count("1 of 1") == 2, checked

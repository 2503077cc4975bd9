"""What a student is told of a class, and of a variable with tiers."""

import pytest
from msgspec.structs import replace

from grader.grading import grade
from grader.model import Program
from grader.values import wire

SPEC = '''
@task(points=1)
class Line:
    """A line, whose weights start at random."""

ends = variable(points=2, statement="The least and the greatest.")
'''
LINE = """class Line:
    def __init__(self):
        self.params = {"w": np.random.rand(2), "b": np.random.rand(2)}
    def at(self, x):
        return self.params["w"] * x + self.params["b"]
"""
HIDDEN = """
@scenario("Line")
def set_weights(student, rng):
    line = student.Line()
    line.params["w"] = rng.normal(size=2)
    line.params["b"] = rng.normal(size=2)
    observe("heights", line.at(2))

@scenario("ends")
def shape(student, rng):
    assert np.shape(student.ends) == (2,)

@scenario("ends")
def values(student, rng):
    observe("ends", student.ends)

@mistake("ends", hint="The least comes first.")
def backwards(ends):
    return ends[::-1]
"""


@pytest.fixture(scope="module")
def built(build):
    return build(SPEC, LINE + "ends = np.array([1.5, 4.0])", HIDDEN)


def test_a_variables_mistake_gets_its_hint(built, result):
    task = result(built, "ends", "ends = [4, 1.5]")
    assert (task.points, task.groups[1].hint) == (1, "The least comes first.")


def test_a_class_in_a_module_is_quoted_and_not_its_import(built, runner):
    files = {"models.py": LINE.encode()}
    program = replace(Program.module("from models import Line"), files=files)
    [task] = grade(built.suite, program, runner, only=["Line"])[0].tasks
    assert (task.code.place.file, task.code.source) == ("models.py", LINE.strip())


def test_entries_that_are_set_are_replaced_though_they_were_one_array(built, result):
    shared = LINE.replace('{"w": np.random.rand(2), "b": np.random.rand(2)}', "ZEROS.copy()")
    code = f'ZEROS = dict.fromkeys("wb", np.zeros(2))\n{shared}'
    assert result(built, "Line", code).points == 1


def test_entries_that_are_set_can_be_pasted(built, result, capsys):
    wrong = LINE.replace("* x +", "* x -")
    practice = result(built, "Line", wrong).groups[0].practice
    assert "line_1.params['w'] = " in practice.code.replace('"', "'")
    exec(f"import numpy as np\n{wrong}\n{practice.code}", {})
    assert capsys.readouterr().out.strip() == str(wire.decode(practice.got))

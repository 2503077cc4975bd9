"""An audit on several cores, or after an edit, finds what a serial one from nothing does."""

import ast
import json
from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from support import make_course

from grader import suite
from grader.audit import audit
from grader.audit.reference import Reference
from grader.suite.dependence import Dependence
from grader.suite.files import SourceFile
from grader.suite.notebooks import cells_of

SPEC = '''
    """Lab"""
    from grader import plot, same_points, task, variable

    @task(points=1)
    def size(x):
        """Its scaled size."""

    @task(points=1)
    class Tank:
        """It fills."""

        def fill(self, amount): ...

    level = variable(points=1, statement="Twice the size of 3.")
    line = plot(points=1, statement="A line.", check=same_points(figure=1))
'''
SOLUTION = """
    import matplotlib.pyplot as plt

    def size(x):
        return abs(x) * unit

    class Tank:
        def fill(self, amount):
            return amount + unit

    unit = float("2")
    level = 2 * size(3)
    plt.plot([0, level])
    plt.show()
    top = 5
    plt.plot(range(top))
"""
HIDDEN = """
    from grader import case, hidden, observe, scenario

    @hidden("size")
    def numbers(rng):
        return [case(x=rng.random(2)), case(x=rng.random(2))]

    @scenario("Tank")
    def filling(student, rng):
        observe("level", student.Tank().fill(rng.random()))
"""


def built_from(root, runner, solution=SOLUTION, hidden=HIDDEN, spec=SPEC):
    course = make_course(root, "lab", spec=spec, solution=solution, hidden=hidden)
    (course.secret("lab") / "seed.txt").write_text("fixed")
    return suite.ensure(course, "lab", runner)


def test_after_an_edit_one_task_is_redone_and_the_result_is_a_serial_audits(tmp_path, runner):
    options = {"seeds": 1, "jobs": 2, "cache": tmp_path / "audit.cache"}
    first = audit(built_from(tmp_path, runner), runner, **options)
    assert [hole.task for hole in first.holes] == ["size"] and not first.unchanged

    hidden = HIDDEN.replace("case(x=rng.random(2))]", "case(x=-rng.random(2))]")
    built = built_from(tmp_path, runner, "\n    # Each line moves down." + SOLUTION, hidden)
    shown = []
    second = audit(built, runner, **options, progress=lambda *told: shown.append(told))
    assert second.unchanged == ["Tank", "level", "line"] and not second.holes
    assert second == audit(built, runner, seeds=1, jobs=1)
    assert ("Right answers", 1, 1) in shown and shown[-1][1] == shown[-1][2] > 0


ONE = '"""Lab"""\nfrom grader import variable\nlevel = variable(points=1, statement="It.")'


def test_a_line_that_is_no_longer_spared_is_mutated(tmp_path, runner):
    def wrong(solution):
        built = built_from(tmp_path, runner, solution, "", ONE)
        return audit(built, runner, seeds=1, cache=tmp_path / "audit.cache").tasks["level"].wrong

    assert wrong("level = 2 * 7  # no mutants") < wrong("level = 2 * 7")


def test_what_the_guess_misses_is_still_run(tmp_path, runner):
    solution = "exec('k = 3')\nlevel = k * 2 + 7"
    found = audit(built_from(tmp_path, runner, solution, "", ONE), runner, seeds=1)
    assert found.tasks["level"].wrong > 8 and not found.holes


@pytest.mark.parametrize("at", [1, 2], ids=["function", "method"])
def test_all_but_a_mutated_definition_is_run_once(tmp_path, runner, at):
    built = built_from(tmp_path, runner)
    reference = Reference(built.sources, built.suite.assignment)
    statement = reference.statements[at]
    kept = reference.dependence.needed({statement.node.name})
    assert kept == {at, 3}
    program = reference.sharing(kept, at, "MUTANT", may_move=True)
    assert [cell.source for cell in program.cells[program.given :]] == ["MUTANT"]


def test_what_comes_before_a_mutant_in_its_own_cell_is_run_once(tmp_path, runner):
    built = built_from(tmp_path, runner)
    cells = cells_of("", json.dumps(new_notebook(cells=[new_code_cell("a = 1\nb = a")])).encode())
    solution = SourceFile("solution.ipynb", cells[0].source, cells)
    reference = Reference(replace(built.sources, solution=solution), built.suite.assignment)
    program = reference.sharing({0, 1}, 1, "MUTANT", may_move=True)
    assert [cell.source for cell in program.cells[program.given :]] == ["MUTANT"]


@pytest.mark.parametrize(
    "code",
    [
        "a = 1 #\nb = 2\nx = a #",
        "x = 1\nx = 2 #",
        "x = [] #\nx.append(1) #\nprint(x)",
        "x = {} #\nfor n in 'ab': x[n] = 1 #\nfor n in 'cd': y = n",
        "n = 3\ndef x(n): return n + k #\nk = 1 #\ny = x(n)",
        "x = [] #\ndef add(): x.append(1) #\nadd() #",
        "x = [[0]] #\nrow = x[0] #\nrow[0] = 1 #",
        "def start(): global x; x = 1 #\nstart() #",
        "import numpy as np #\nr = np.random.default_rng(0) #\na = r.random() #\nx = r.random() #",
        "class A: pass #\nclass x(A): pass #\nx().run()",
        "n = 1\nx = [n for n in 'ab'] #",
    ],
)
def test_an_answer_comes_from_the_marked_lines(code):
    body, lines = ast.parse(code).body, code.split("\n")
    marked = {at for at, node in enumerate(body) if lines[node.lineno - 1].endswith("#")}
    assert Dependence(body).needed({"x"}) == marked

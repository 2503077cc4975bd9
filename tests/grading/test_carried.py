"""One mistake costs points once, and `forbid` sees what runs and nothing else."""

import itertools
import random

import pytest
from support import make_course, notebook

from grader.grading import grade
from grader.model import Cell, Flag, Program, Verdict
from grader.program.choosing import program_at
from grader.suite import ensure

SPEC = '''
"""Carrying"""
import numpy as np
from grader import task, variable

@task(points=1)
def reciprocals(s):
    """Each entry's reciprocal, or 0 for 0."""

@task(points=2, uses=["reciprocals"], forbid=["dot", "inv", "transpose"])
def divide(b, s):
    """Each entry of b over that of s, or 0 where that is 0."""

@task(points=1)
def slope(f, x):
    """The central difference, with a step of 0.5."""

@task(points=1, uses=["slope"])
def newton_step(f, x):
    """One step."""

mean = variable(points=1, statement="The mean of `data`.")
spread = variable(points=2, statement="The mean distance from the mean.", uses=["mean"])
inverse = variable(points=1, statement="The reciprocals of `data`.", uses=["reciprocals"])
ends = variable(points=1, statement="The least and the greatest of `data`.")
middle = variable(points=1, statement="Their mean.", uses=["ends"])
'''
RIGHT = {
    "data": "import numpy as np\ndata = np.array([1.0, 2.0, 7.0])",
    "reciprocals": "def reciprocals(s): return np.array([1 / x if x else 0.0 for x in s.flat])",
    "divide": "def divide(b, s): return b * reciprocals(s)",
    "slope": "def slope(f, x): return f(x + 0.5) - f(x - 0.5)",
    "newton_step": "def newton_step(f, x): return x - f(x) / slope(f, x)",
    "mean": "mean = data.mean()",
    "spread": "distances = abs(data - mean)\nspread = distances.mean()",
    "inverse": "inverse = reciprocals(data)",
    "ends": "ends = data.min(), data.max()",
    "middle": "middle = sum(ends) / 2",
}
HIDDEN = """
import numpy as np
from grader import case, hidden

@hidden("reciprocals")
def some_zero(rng):
    yield case(s=np.array([rng.uniform(1, 2), 0.0]))

@hidden("divide")
def tiny(rng):
    yield case(b=rng.normal(size=2), s=rng.uniform(1, 2, 2) * 1e-14)

@hidden("slope")
@hidden("newton_step")
def cubes(rng):
    yield case(f=lambda x: x**3 - 2, x=rng.uniform(1, 2))
"""
WRONG = "def reciprocals(values, tol=0): return np.array(values) * 0"
CUT_OFF = "def reciprocals(s): return np.array([1 / x if x > 1e-12 else 0.0 for x in s])"


@pytest.fixture(scope="module")
def suite(runner, tmp_path_factory):
    solution = "\n".join(RIGHT.values())
    root = tmp_path_factory.mktemp("carried")
    course = make_course(root, "hw", spec=SPEC, solution=solution, hidden=HIDDEN)
    return ensure(course, "hw", runner).suite


@pytest.fixture
def tasks(suite, runner):
    def graded(**changes):
        program = Program.module("\n".join({**RIGHT, **changes}.values()))
        return {task.name: task for task in grade(suite, program, runner)[0].tasks}

    return graded


@pytest.mark.parametrize(
    "divide",
    [
        "def divide(b, s): return b * reciprocals(list(s))",
        "def divide(b, s): return b * reciprocals(s, tol=1e-20)",
        "def divide(b, s): return b * reciprocals(values=s)",
        "def divide(b, s, invert=reciprocals): return b * invert(s)",
        "steps = {'invert': reciprocals}\ndef divide(b, s): return b * steps['invert'](s)",
    ],
)
def test_an_error_is_carried_however_the_function_is_called(tasks, divide):
    found = tasks(reciprocals=WRONG, divide=divide)
    assert (found["reciprocals"].points, found["divide"].points) == (0, 2)


def test_a_function_that_passes_its_own_task_is_replaced_too(tasks):
    found = tasks(reciprocals=CUT_OFF)
    assert (found["reciprocals"].points, found["divide"].points) == (1, 2)


def test_the_cases_function_may_be_passed_on(tasks):
    assert tasks(slope="def slope(f, x): return 1.0")["newton_step"].points == 1


@pytest.mark.parametrize("mean", ["mean = data.sum()", "mean = ...", "mean = 1 / 0", ""])
def test_a_variable_computed_rightly_from_a_wrong_one_earns_its_points(tasks, mean):
    found = tasks(mean=mean)
    assert (found["mean"].points, found["spread"].points) == (0, 2)
    assert Flag.CARRIED in found["spread"].flags


@pytest.mark.parametrize(
    ("ends", "middle"),
    [
        ("data[:2]", "ends.mean()"),
        ("data[:2, None]", "ends[:, 0].mean()"),
        ("[0, 0]", "np.mean(ends[:1] + [ends[1]])"),
        ("__import__('pandas').Series([0, 0], ['a', 'b'])", "(ends['a'] + ends['b']) / 2"),
    ],
)
def test_a_right_value_is_put_in_the_students_own_container(tasks, ends, middle):
    found = tasks(ends=f"ends = {ends}", middle=f"middle = {middle}")
    assert (found["ends"].points, found["middle"].points) == (0, 1)


def test_a_variable_computed_by_a_wrong_function_earns_its_points(tasks):
    assert tasks(reciprocals=WRONG)["inverse"].points == 1


@pytest.mark.parametrize("spread", ["spread = abs(data - mean).sum()", "spread = 0.0", ""])
def test_a_variable_with_an_error_of_its_own_earns_nothing(tasks, spread):
    assert tasks(mean="mean = 0.0", spread=spread)["spread"].points == 0


def test_a_variable_is_carried_across_cells(suite, runner, tmp_path):
    cells = {**RIGHT, "mean": "%time mean = data.sum()\nmean = mean / 2"}
    (tmp_path / "hw.ipynb").write_text(notebook(*cells.values(), "data = None"))
    program = program_at(tmp_path / "hw.ipynb", suite.assignment.outline, suite.assignment.limits)
    assert grade(suite, program, runner, only=["spread"])[0].points == 2


@pytest.mark.parametrize("as_module", [False, True])
@pytest.mark.parametrize(
    ("cells", "points"),
    [
        ([RIGHT["spread"], "spread = np.ptp(data) / 2"], 2),
        ([RIGHT["spread"] + "\nfor spread in range(3): pass"], 2),
        (["distances = abs(data - mean)", "mean = 5.0", "spread = distances.mean()"], 2),
        (["spread = np.zeros(())", "spread[()] = abs(data - mean).mean()"], 2),
        (["spread = abs(data - mean).sum()", "spread = 0.5"], 0),
    ],
)
def test_a_variable_is_carried_though_a_name_is_used_again(suite, runner, cells, points, as_module):
    sources = [RIGHT["data"], "mean = data.sum()", *cells]
    cells = tuple(Cell("code", source) for source in sources)
    program = Program(filename="hw.ipynb", notebook=True, cells=cells)
    program = Program.module("\n".join(sources)) if as_module else program
    assert grade(suite, program, runner, only=["spread"])[0].points == points


def test_deleting_right_work_never_raises_a_grade(tasks):
    ways = {
        "reciprocals": [RIGHT["reciprocals"], CUT_OFF, WRONG],
        "divide": [RIGHT["divide"], "def divide(b, s): return np.dot(np.diag(reciprocals(s)), b)"],
        "mean": [RIGHT["mean"], "mean = data.max()"],
    }
    for chosen in random.Random(0).sample(list(itertools.product(*ways.values())), 6):
        work = dict(zip(ways, chosen, strict=True))
        before = tasks(**work)
        total = sum(task.points for task in before.values())
        for name in (name for name in ways if before[name].verdict is Verdict.PASSED):
            assert sum(task.points for task in tasks(**{**work, name: ""}).values()) < total


LOOPS = "sum(abs(min(k, 3)) for k in range(1_500_000))"
THREAD = "from concurrent.futures import ThreadPoolExecutor as Pool\n"


@pytest.mark.parametrize(
    ("before", "answer", "allowed"),
    [
        ("", f"{LOOPS} and b / s", True),
        ("", "np.dot(b, s) if len(b) > 99 else b / s", True),
        (
            "class V:\n def __init__(v, x): v.x = x\n def dot(v, y): return v.x / y",
            "V(b).dot(s)",
            True,
        ),
        ("", "np.linalg.matrix_power(np.diag(1 / s), 1) @ b", True),
        ("", "np.linalg.solve(np.diag(s), b)", True),
        ("", "np.apply_along_axis(np.sum, 1, np.diag(b / s))", True),  # It transposes inside.
        ("", "np.apply_along_axis(np.dot, 1, np.diag(1 / s), b)", False),
        ("", "np.dot(np.diag(1 / s), b)", False),
        ("", "np.diag(1 / s).dot(b)", False),
        ("from numpy import dot as times", "times(np.diag(1 / s), b)", False),
        ("", f"{LOOPS} and np.linalg.inv(np.diag(s)) @ b", False),
        ("", "np.asarray(np.matrix(np.diag(s)).I) @ b", False),
        ("", "np.linalg.matrix_power(np.diag(s), -1) @ b", False),
        (THREAD, "Pool().submit(np.linalg.inv, np.diag(s)).result() @ b", False),
        (THREAD, "Pool().submit(lambda: np.diag(1 / s).dot(b)).result()", False),
    ],
)
def test_forbid_sees_what_runs(suite, runner, before, answer, allowed):
    program = Program.module(f"import numpy as np\n{before}\ndef divide(b, s): return {answer}")
    [task] = grade(suite, program, runner, only=["divide"])[0].tasks
    assert task.verdict is (Verdict.PASSED if allowed else Verdict.FORBIDDEN)

"""Wrong answers to the shipped tasks are told what is wrong with them."""

import ast
import re

import numpy as np
import pytest
from support import REPOSITORY

from grader import spec
from grader.grading import grade, judge
from grader.model import Program
from grader.program.survey import code_of


def submitted(id, suite):
    """Each declared mistake, with a submission that makes it."""
    source = (REPOSITORY / "solutions" / id / "hidden.py").read_text(encoding="utf-8")
    module = ast.parse(source)
    module.body = [node for node in module.body if getattr(node, "module", "") != "grader"]
    for node in module.body:
        node.decorator_list = []
    assignment, reference = suite.assignment, code_of(suite.reference)
    kinds = {task.name: task.kind for task in assignment.outline.tasks}
    for mistake in spec.load_hidden(assignment, source, "hidden.py")[1]:
        if kinds[mistake.task] == "function":
            yield mistake, f"{ast.unparse(module)}\n{mistake.task} = {mistake.name}"
        elif kinds[mistake.task] == "class":
            right = reference.replace(f"class {mistake.task}", "class Right")
            wrong = f"class {mistake.task}({mistake.name}, Right): pass"
            yield mistake, f"{right}\n{ast.unparse(module)}\n{wrong}"
        else:
            code = mistake.function.__code__
            call = f"{mistake.name}({', '.join(code.co_varnames[: code.co_argcount])})"
            # Under another name, since an answer that was ever right under its own would count.
            right = re.sub(rf"\b{mistake.task}\b", "right_answer", f"{reference}\nwrong = {call}")
            before, _, last = right.rpartition("\n")
            yield mistake, f"{before}\n{ast.unparse(module)}\n{last}\n{mistake.task} = wrong"


@pytest.mark.parametrize(
    ("id", "least"), [("projections", 25), ("pseudoinverse", 25), ("housing", 10), ("descent", 10)]
)
def test_each_declared_mistake_gets_its_own_hint_and_no_other(built, runner, id, least):
    suite = built(id).suite
    named = {}
    for mistake, source in submitted(id, suite):
        (task,) = grade(suite, Program.module(source), runner, only=[mistake.task])[0].tasks
        named[mistake.name] = {group.mistake for group in task.groups} - {""}
    assert len(named) >= least
    assert {name: found for name, found in named.items() if found != {name}} == {}


@pytest.mark.parametrize(
    "formula", ["solve(A.T @ A, A.T @ b)", "inv(A.T @ A) @ A.T @ b", "inv(A.T @ A) @ (A.T @ b)"]
)
def test_solve_qr_is_told_why_forming_the_gram_matrix_fails(built, runner, formula):
    source = f"from numpy.linalg import inv, solve\ndef solve_qr(A, b): return {formula}"
    suite = built("pseudoinverse").suite
    (task,) = grade(suite, Program.module(source), runner, only=["solve_qr"])[0].tasks
    ordinary, ill_conditioned = task.groups
    assert (ordinary.points, ill_conditioned.points) == (1, 0)
    assert "Forming AᵀA squares the condition number" in str(ill_conditioned.reason)


def message(built, name, example, answer):
    suite = built("pseudoinverse").suite
    (task,) = (task for task in suite.assignment.tasks if task.name == name)
    trial = suite.keys[name].examples[example]
    return str(judge(task, trial, answer(trial.expected.value)).message)


# The second example is A = [[1, 2], [2, 4]], whose row space and column space are both this line.
ALONG, ACROSS = np.array([1.0, 2.0]), np.array([2.0, -1.0])


@pytest.mark.parametrize(
    ("left", "right", "condition"),
    [
        (ALONG, ALONG, "first"),
        (ACROSS, ACROSS, "second"),
        (ALONG, ACROSS, "third"),
        (ACROSS, ALONG, "fourth"),
    ],
)
def test_the_penrose_condition_that_fails_is_named(built, left, right, condition):
    told = message(built, "pinv", 1, lambda want: want + np.outer(left, right))
    assert f"The {condition} Penrose condition fails" in told


@pytest.mark.parametrize(
    ("step", "words"), [(ALONG, "not a least-squares solution"), (ACROSS, "not the shortest")]
)
def test_a_poor_fit_is_told_from_a_long_one(built, step, words):
    assert words in message(built, "min_norm_solution", 1, lambda want: want + step)


def test_a_slightly_inaccurate_pinv_is_not_told_of_singular_values_that_a_lacks(built):
    told = message(built, "pinv", 0, lambda want: want + [[0, 0, 0], [0, 4e-7, 0]])
    assert "not accurate enough" in told


@pytest.mark.parametrize("term", [1e-6, 1e-10])
def test_a_term_added_for_safety_loses_points(built, runner, term):
    source = f"""import numpy as np
def normal_equations(X, y): return np.linalg.solve(X.T @ X + {term} * np.eye(len(X.T)), X.T @ y)
def project(X, y): return X @ normal_equations(X, y)
def project_onto_line(b, y): return b @ y / (b @ b + {term}) * b
"""
    names = ["normal_equations", "project", "project_onto_line"]
    result, _ = grade(built("projections").suite, Program.module(source), runner, only=names)
    assert [task.points < task.max for task in result.tasks] == [True] * 3

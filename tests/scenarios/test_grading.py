"""Classes, scenarios and functions as arguments, from the spec to the result."""

import io
from contextlib import redirect_stdout

import numpy as np
import pytest

from grader.audit import audit
from grader.explain.evidence import evidence
from grader.grading import grade, grade_live
from grader.model import AssignmentError, Program, RunnerError, Verdict
from grader.selfcheck import public
from grader.session.remote import RemoteSession
from grader.values import wire

SPEC = '''
@task(points=4)
class Ridge:
    """Ridge regression. `fit` raises `ValueError` if the sizes differ."""

    def __init__(self, lam):
        self.lam = lam  # Given.

    def fit(self, X, y): ...

    def predict(self, X): ...

@scenario("Ridge")
def one_point(student, rng):
    """One point."""
    model = student.Ridge(lam=1.0)
    model.fit(np.eye(1), np.array([4.0]))
    assert model.predict(np.eye(1)).shape == (1,)
    observe("prediction", model.predict(np.eye(1)))

@task(points=2, examples=[case(f=np.sin, df=np.cos, x=3.0)])
def newton(f, df, x):
    """Return a root near `x`."""
    for _ in range(50):
        ...  # One step.
    return x

weights = variable(points=2, statement="The least-squares weights.")
'''
RIDGE = """
class Ridge:
    def __init__(self, lam):
        self.lam = lam

    def fit(self, X, y):
        if len(X) != len(y):
            raise ValueError("sizes differ")
        self.w = np.linalg.solve(X.T @ X + self.lam * np.eye(X.shape[1]), X.T @ y)

    def predict(self, X):
        return X @ self.w
"""
NEWTON = """
def newton(f, df, x):
    for _ in range(50):
        step = f(x) / df(x)
        x -= step
        if abs(step) < 1e-13:
            break
    return x
"""
HIDDEN = '''
@scenario("Ridge", weight=3)
def refitting(student, rng):
    """A second fit forgets the first."""
    model = student.Ridge(lam=0.5)
    for n in (4, 30):
        model.fit(rng.normal(size=(n, 2)), rng.normal(size=n))
    observe("predictions", model.predict(np.eye(2)))

@scenario("Ridge")
def sizes(student, rng):
    with pytest.raises(ValueError):
        student.Ridge(1).fit(np.ones((3, 2)), np.ones(2))

@mistake("Ridge", hint="The penalty is missing.")
class Unpenalised:
    def __init__(self, lam):
        self.lam = 0

@hidden("newton")
def square_roots(rng):
    for k in rng.uniform(2, 9, 3):
        yield case(f=lambda x: x * x - k, df=lambda x: 2 * x, x=k)

@scenario("newton")
def stops_early(student, rng):
    calls = []
    def f(x):
        calls.append(x)
        return x * x - 2
    observe("root", student.newton(f, lambda x: 2 * x, rng.uniform(1, 2)))
    assert len(calls) <= 12, "Stop once the step is tiny."

@mistake("newton", hint="One step is not enough.")
def one_step(f, df, x):
    return x - f(x) / df(x)

@scenario("weights")
def shape(student, rng):
    assert np.shape(student.weights) == (2,)

@scenario("weights", weight=3)
def values(student, rng):
    observe("weights", student.weights)
'''


@pytest.fixture(scope="module")
def built(build):
    return build(SPEC, RIDGE + NEWTON + "weights = np.array([0.5, 1.5]) / 3", HIDDEN)


def test_starters_hold_the_given_code(built):
    ridge, newton, _ = (task.starter for task in built.suite.assignment.tasks)
    assert ridge.startswith("class Ridge:\n    def __init__(self, lam):\n        self.lam = lam  #")
    assert newton.endswith("x):\n    for _ in range(50):\n        ...  # One step.\n    return x")


def test_an_untouched_starter_is_blank(built, result):
    for task in built.suite.assignment.tasks:
        assert result(built, task.name, task.starter).verdict is Verdict.BLANK
        assert result(built, task.name, "").verdict is Verdict.MISSING


def test_another_right_class_earns_all(built, result):
    other = RIDGE.replace("np.linalg.solve(", "np.linalg.inv(").replace(", X.T @ y)", ") @ X.T @ y")
    other = other.replace("\n\n    def predict", "\n        return self\n\n    def predict")
    assert result(built, "Ridge", other).points == 4


def test_a_mistake_gets_its_hint_and_steps_that_run(built, result):
    wrong = RIDGE.replace("self.lam * ", "0 * ")
    task = result(built, "Ridge", wrong)
    group = task.groups[0]
    assert (task.points, group.hint) == (1, "The penalty is missing.")
    namespace = {"np": np}
    exec(wrong, namespace)
    with redirect_stdout(io.StringIO()) as printed:
        exec(evidence(built.suite.assignment.outline.tasks[0], group.practice).code, namespace)
    assert printed.getvalue().strip() == str(wire.decode(group.practice.got))
    graded = built.suite.keys["Ridge"].groups[0].trials[0].expected.value["predictions"]
    assert not np.allclose(wire.decode(group.practice.expected), graded)


def test_a_missing_exception_costs_its_group_and_a_fixed_scenario_is_not_shown(built, result):
    task = result(built, "Ridge", RIDGE.replace('raise ValueError("sizes differ")', "return"))
    assert task.points == 3 and task.groups[1].practice is None
    assert str(task.groups[1].reason) == "It should have raised `ValueError` here."


def test_equal_faults_are_grouped(built, result):
    first, twin, other = (
        result(built, "Ridge", RIDGE.replace("X @ self.w", answer)).behaviour
        for answer in ("2 * X @ self.w", "X @ (self.w + self.w)", "3 * X @ self.w")
    )
    assert first == twin != other


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("1 / 0", Verdict.RAISED), ("__import__('os')._exit(1)", Verdict.CRASHED)],
)
def test_a_failure_in_a_method_costs_only_its_scenarios(built, result, body, verdict):
    task = result(built, "Ridge", RIDGE.replace("X @ self.w", body))
    assert (task.points, task.verdict) == (1, verdict)


def test_a_function_as_an_argument_is_shown_as_code(built, result):
    wrong = "def newton(f, df, x): return x - f(x) / df(x)"
    task = result(built, "newton", wrong)
    assert (task.points, task.groups[0].hint) == (0, "One step is not enough.")
    outline = built.suite.assignment.outline.tasks[1]
    assert "np.sin,  # f" in evidence(outline, task.examples[0]).code
    code = evidence(outline, task.groups[0].practice).code
    with redirect_stdout(io.StringIO()) as printed:
        exec(wrong + "\n" + code, {})
    assert "lambda x: x * x - " in code
    assert float(printed.getvalue()) == wire.decode(task.groups[0].practice.got)


def test_calls_are_counted(built, result):
    task = result(built, "newton", NEWTON.replace("break", "pass"))
    assert (task.points, str(task.groups[1].reason)) == (1, "Stop once the step is tiny.")


def test_a_variable_earns_tiers_and_its_answer_is_never_shown(built, result):
    task = result(built, "weights", "weights = [1, 2]")
    assert task.points == 0.5 and not any(group.practice for group in task.groups)
    assert result(built, "weights", "weights = [1 / 6, 0.5]").points == 2


def test_the_self_check_plays_the_public_scenarios(built, runner, tmp_path):
    packed = public.pack(built.suite, built.sources.spec.text)
    assert b"refitting" not in packed
    suite = public.unpack("hw", packed, tmp_path)
    for code, verdict in ((RIDGE, "passed"), (RIDGE.replace("X @ self.w", "[X]"), "property")):
        source = f"import numpy as np\n{code}{NEWTON}weights = object()"
        namespace = {"__name__": "__main__"}
        exec(source, namespace)
        for found in (
            grade(suite, Program.module(source), runner)[0],
            grade_live(suite, namespace),
        ):
            assert [task.verdict for task in found.tasks] == [verdict, "passed", "passed"]


def test_the_self_check_sees_that_a_variable_with_tiers_is_blank(built, tmp_path):
    suite = public.unpack("hw", public.pack(built.suite, built.sources.spec.text), tmp_path)
    [task] = grade_live(suite, {"weights": ...}, only=["weights"]).tasks
    assert task.verdict is Verdict.BLANK


def test_the_audit_mutates_methods(built, runner):
    found = audit(built, runner, seeds=1)
    assert found.tasks["Ridge"].wrong > 10
    # Without its own test of the sizes, numpy raises the same ValueError.
    assert not [hole for hole in found.holes if hole.task == "Ridge"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("student.f(1)", "it tests nothing"),
        ("assert student.f(1) == 3, 'Not three.'", "Not three."),
        ("observe('f', student.f)", "only data can be compared"),
        ("observe('x', student.g(1))", "There is no `g`"),
        ("assert student.f", "blank"),
    ],
)
def test_the_build_refuses_an_unfit_scenario(build, body, cause):
    spec = '@task(points=1)\ndef f(x):\n    """Do."""\n    return x'
    hidden = f"@scenario('f')\ndef trial(student, rng):\n    {body}"
    with pytest.raises(AssignmentError, match=cause):
        build(spec, "def f(x): return x + 1", hidden)


CATCHING = '''
@scenario("f")
def forgiving(student, rng):
    """As test cells are often written."""
    try:
        answer = student.f(1)
    except Exception:
        answer = None
    assert answer == 2, answer
'''


@pytest.fixture(scope="module")
def catching(build):
    return build('@task(points=1)\ndef f(x):\n    """Do."""', "def f(x): return x + 1", CATCHING)


@pytest.mark.parametrize("ours", [RunnerError("The disk is full."), KeyError("a bug")])
def test_our_own_failure_is_no_zero_though_the_scenario_catches_it(
    catching, result, monkeypatch, ours
):
    def failing(*args, **options):
        raise ours

    monkeypatch.setattr(RemoteSession, "ask", failing)
    with pytest.raises(type(ours)):
        result(catching, "f", "def f(x): return x + 1")


def test_a_returned_text_is_not_taken_for_pytests_own_message(catching, result):
    task = result(catching, "f", "def f(x): return f'DID NOT RAISE hidden_{x}'")
    assert "hidden_1" not in repr(task.groups)

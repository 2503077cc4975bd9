import signal

import pytest
from ridge import ridge_course

from grader import suite
from grader.model import AssignmentError, GraderError, time_limit

BODY = "    return X @ ridge(X, y, lam)"
CASE = "yield case(X=rng.normal(size=(n, 2)), y=rng.normal(size=n), lam=0.25)"


def refusal(course, runner):
    with pytest.raises(AssignmentError) as caught:
        suite.ensure(course, "ridge", runner)
    assert not (course.results("ridge") / "build.cache").exists()
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (f"(X, y, lam):\n{BODY}", f"(y, X, lam):\n{BODY}", "signatures differ"),
        (f"(X, y, lam):\n{BODY}", f"(X, y):\n{BODY}", "signatures differ"),
        (f"fitted(X, y, lam):\n{BODY}", f"fited(X, y, lam):\n{BODY}", "not defined"),
        (BODY, "    ...", "blank"),
        (BODY, BODY.replace("return ", ""), "always None"),
        (BODY, "    return 1 / 0", "(line 7: `return 1 / 0`)"),
        (BODY, BODY + " * np.nan", "NaN"),
        (BODY, "    return y, {'a': [np.nan]}", "NaN"),
        (BODY, "    return (v for v in y)", "generator"),
        (BODY, BODY + " + np.random.default_rng().normal()", "not repeatable"),
        (BODY, BODY + " + np.random.normal()", "not repeatable"),
        (BODY, BODY + " + __import__('time').time()", "not repeatable"),
    ],
)
def test_a_faulty_reference_is_refused_by_file_task_and_cause(tmp_path, runner, old, new, cause):
    message = refusal(ridge_course(tmp_path, (old, new)), runner)
    assert message.startswith("solutions/ridge/solution.py: task fitted")
    assert cause in message


def test_a_random_variable_is_refused(tmp_path, runner):
    message = refusal(ridge_course(tmp_path, ("1 / 2", "np.random.rand()")), runner)
    assert "task half: the reference is not repeatable" in message


def test_a_random_start_that_leaves_the_answer_alone_is_fine(tmp_path, runner):
    start = "    start = np.random.normal()\n" + BODY + " + start - start"
    assert not suite.ensure(ridge_course(tmp_path, (BODY, start)), "ridge", runner).warnings


def test_a_reference_may_not_use_what_it_forbids(tmp_path, runner):
    edit = ("solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)", "pinv(X) @ y")
    message = refusal(ridge_course(tmp_path, edit), runner)
    assert "task ridge, example 1 (two points)" in message
    assert "`pinv`, which this task forbids" in message


def test_a_reference_that_fails_under_a_submissions_limits_is_refused(tmp_path, runner):
    slow = "    sum(range(1_000_000))\n" + BODY
    limits = "from grader import Limits\nLIMITS = Limits(call_cpu=0.001, reference_factor=0.01)"
    message = refusal(ridge_course(tmp_path, (BODY, slow), spec=limits), runner)
    assert "graded as a submission, the reference scores 0 of" in message


def test_a_starter_that_earns_points_is_refused(tmp_path, runner):
    drawing = "import matplotlib.pyplot as plt; plt.plot([1, 2], [3, 5])"
    spec = f"from grader import plot\nSETUP = {drawing!r}\nline = plot(points=1, statement='Draw.')"
    course = ridge_course(tmp_path, spec=spec, solution=drawing)
    assert "spec.py: task line: the blank starter scores 1 of 1" in refusal(course, runner)


def test_a_missing_data_file_is_named_with_where_it_goes(tmp_path, runner):
    message = refusal(ridge_course(tmp_path, solution="rows = open('houses.csv').read()"), runner)
    assert "houses.csv" in message
    assert "assignments/ridge/data/" in message


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ("yield {}['key']", "KeyError: 'key' (line 14)"),
        ("yield from ()", "yields no case"),
        (CASE.replace("yield", "return"), "Use `yield case(...)`"),
        ("while True: yield case(X=1, y=1, lam=1)", "more than 1000"),
        ("yield case(X=(k for k in [1]), y=1, lam=1)", "cannot be sent"),
        (CASE.replace("rng.", "np.random.default_rng()."), "not repeatable"),
    ],
)
def test_a_faulty_generator_is_refused(tmp_path, runner, new, cause):
    message = refusal(ridge_course(tmp_path, (CASE, new)), runner)
    assert message.startswith("solutions/ridge/hidden.py: task fitted, group small")
    assert cause in message


@pytest.mark.parametrize("error", ["* 2", "* (1 + 1e-4)", "+ 1e-4", "[::-1]", ".round(3)"])
def test_an_accepted_solution_that_disagrees_never_widens_the_tolerance(tmp_path, runner, error):
    accepted = f"def fitted(X, y, lam):\n    return (X @ ridge(X, y, lam)){error}"
    message = refusal(ridge_course(tmp_path, accepted=accepted), runner)
    assert message.startswith("solutions/ridge/accepted/other.py: task fitted")
    assert "disagrees" in message


@pytest.mark.parametrize(
    ("accepted", "cause"),
    [
        ("half = 0.5001", "disagrees"),
        ("\nhalf = 1 / 0", "(line 2: `half = 1 / 0`)"),
        ("def ridg(X, y, lam): return y", "answers no task"),
        ("def ridge(:", "line 1: SyntaxError"),
    ],
)
def test_a_faulty_accepted_file_is_named(tmp_path, runner, accepted, cause):
    message = refusal(ridge_course(tmp_path, accepted=accepted), runner)
    assert message.startswith("solutions/ridge/accepted/other.py")
    assert cause in message


def test_an_unknown_id_lists_the_known_ones(tmp_path):
    with pytest.raises(GraderError, match="no assignment '../ridge'.*It has: ridge"):
        suite.load_assignment(ridge_course(tmp_path), "../ridge")


def test_the_reference_need_not_answer_a_written_question(tmp_path, runner):
    spec = "from grader import written\nwhy = written(points=2, statement='Why?')"
    assert suite.ensure(ridge_course(tmp_path, spec=spec), "ridge", runner).suite.keys["why"].digest


# It ends by itself, should the guard fail.
SPIN = "for _ in range(10**9): pass"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")
@pytest.mark.parametrize(
    ("old", "new", "culprit", "line"),
    [
        (CASE, f"{SPIN}\n        {CASE}", "task fitted, group small: the generator", 14),
        ("return np.linalg.solve(X.T @ X + lam, X.T @ y)", SPIN, "mistake adds_everywhere", 18),
        ('@hidden("ridge")', SPIN, "solutions/ridge/hidden.py", 4),
        ("half = variable", f"{SPIN}\nhalf = variable", "assignments/ridge/spec.py", 13),
    ],
)
def test_an_endless_loop_is_stopped(tmp_path, runner, monkeypatch, old, new, culprit, line):
    monkeypatch.setattr(time_limit, "MOST_CPU", 0.5)
    message = refusal(ridge_course(tmp_path, (old, new)), runner)
    assert f"{culprit} was stopped after" in message
    assert f"(line {line})" in message
    assert signal.getitimer(signal.ITIMER_PROF) == (0, 0)


def test_none_may_answer_some_cases(tmp_path, runner):
    course = ridge_course(tmp_path, (BODY, BODY + " if len(y) > 3 else None"))
    assert not suite.ensure(course, "ridge", runner).warnings


def test_a_misspelt_forbidden_function_is_a_warning(tmp_path, runner):
    forbid = '["np.linalg.pinv", "np.linalg.lstsqr", "sklearn.linear_model"]'
    [warning] = suite.ensure(ridge_course(tmp_path, ('["pinv"]', forbid)), "ridge", runner).warnings
    assert "`np.linalg.lstsqr`, which does not exist" in warning

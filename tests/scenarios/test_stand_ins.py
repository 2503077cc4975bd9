"""A scenario's code behaves as it would in one process with the submission."""

import contextlib
import copy
import inspect
import io
import random
import types
import warnings
from collections.abc import Iterator
from unittest import mock

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from grader.model import Limits, Program, Task, TaskOutline, Verdict
from grader.scenarios import link as links
from grader.scenarios.link import Ended, Link
from grader.scenarios.seeding import Seeding
from grader.scenarios.standins import Submission
from grader.session.live import LiveSession
from grader.session.spawned import SpawnRunner
from grader.values.packing import AUTHORS_MODULE

SUBMISSION = '''
import collections, itertools, random, warnings
import numpy as np
from scipy.interpolate import CubicSpline

class Unfit(ValueError):
    def __init__(self, code):
        super().__init__(f"code {code}")
        self.code = code

class Vector:
    """Two numbers."""
    def __init__(self, x, y=0):
        self.x, self.y = x, y
        self.params = {"w": np.zeros(2)}
    def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
    def __rmul__(self, k): return Vector(k * self.x, k * self.y)
    def __eq__(self, other): return (self.x, self.y) == (other.x, other.y)
    def __iter__(self): return iter((self.x, self.y))
    def __len__(self): return 2
    def __repr__(self): return f"Vector({self.x}, {self.y})"
    def itself(self): return self
    def total(self): return self.params["w"].sum()

class Agreeable:
    def __eq__(self, other): return True
    def __call__(self, *args): return self
    __sub__ = __abs__ = __getattr__ = __call__
    def __lt__(self, other): return True

class Nodding:
    def __eq__(self, other): return np.True_

class Stack(list):
    def top(self): return self[-1]

Fit = collections.namedtuple("Fit", "slope height")
def fit(): return Fit(2.0, 1.0)
def spline(): return CubicSpline([0, 1, 2], [0, 1, 4])
def refuse(): raise Unfit(7)
def invert(A): return np.linalg.inv(A)
def interrupt(): raise SystemExit(3)
def double(rows):
    for row in rows:
        row *= 2
    return rows
def total(f, n=3): return sum(f(k) for k in range(n))
def helper(x): return x + 1
def user(x): return 2 * helper(x)
def greet():
    print("olá")
    warnings.warn("old", DeprecationWarning)
def draw(): return np.random.rand(), random.random()
def naturals(): return itertools.count()
def agreeable(): return Agreeable()
def pair(): return (k for k in (1, 2))
'''
TASK = Task(TaskOutline(name="Vector", kind="class", points=1, statement="."), None)


@pytest.fixture(scope="module", params=["forked", "spawned", "live"])
def session(request, runner):
    if request.param == "live":
        namespace = {"__name__": "__main__"}
        exec(SUBMISSION, namespace)
        yield LiveSession(namespace, Limits(), [])
        return
    chosen = contextlib.nullcontext(runner) if request.param == "forked" else SpawnRunner()
    with chosen as opened, opened.start(Program.module(SUBMISSION)) as started:
        yield started


@contextlib.contextmanager
def connected(session, plain=()):
    seeding = Seeding()
    with session.apart(), seeding.watching():
        link = Link(session, TASK, frozenset(plain), 5, None, seeding)
        yield Submission(link), link


def authors(function):
    function.__module__ = AUTHORS_MODULE
    return function


def test_objects_keep_their_state_their_operators_and_their_identity(session):
    with connected(session) as (student, _):
        v = student.Vector(1, y=2)
        v.x = 3
        assert (v.x, len(v), list(v), repr(v)) == (3, 2, [3, 2], "Vector(3, 2)")
        assert np.float64(2) * v + v == student.Vector(9, 6) != v
        assert v.itself() is v and copy.deepcopy(v) is not v
        assert isinstance(v, student.Vector) and not isinstance(3, student.Vector)
        assert type(v) == student.Vector  # noqa: E721
        assert not callable(v) and not hasattr(v, "z") and not hasattr(student, "absent")
        assert student.Vector.__doc__ == "Two numbers."
        assert student.Stack([1, 2]).top() == 2 and isinstance(student.Stack(), list)
        assert student.fit().slope == 2 and student.fit() == (2, 1)
        assert isinstance(student.spline(), CubicSpline)
        assert isinstance(student.naturals(), Iterator)
        assert isinstance(student.fit, types.FunctionType)
        assert str(inspect.signature(student.total)) == "(f, n=3)"


def test_exceptions_are_caught_by_their_class(session):
    with connected(session) as (student, _):
        with pytest.raises(student.Unfit, match="code 7") as caught:
            student.refuse()
        assert isinstance(caught.value, ValueError) and caught.value.code == 7
        with pytest.raises(np.linalg.LinAlgError):
            student.invert(np.zeros((2, 2)))
        with pytest.raises(SystemExit):
            student.interrupt()


def test_changes_in_place_pass_both_ways(session):
    with connected(session) as (student, _):
        first = np.ones(2)
        rows = [first, np.zeros(1)]
        assert student.double(rows) is rows and first.tolist() == [2, 2]
        v = student.Vector(0)
        v.params["w"] = np.ones(2)
        w = v.params["w"]
        assert v.total() == 2
        w[0] += 5
        assert v.total() == 7


def test_a_function_with_effects_is_called_back(session):
    calls = []

    @authors
    def counted(k):
        calls.append(k)
        return student.helper(k)

    @authors
    def refusing(k):
        calls.append(k)
        raise KeyError("no")

    with connected(session) as (student, _):
        assert student.total(counted) == 6 and calls == [0, 1, 2]
        with pytest.raises(KeyError):
            student.total(refusing)
        with mock.patch.object(student, "helper", return_value=10) as helper:
            assert student.user(4) == 20
        helper.assert_called_once_with(4)
        assert student.user(4) == 10


def test_a_pure_function_runs_in_the_submission(session):
    weights = [1, 2]
    with connected(session) as (student, link):
        assert student.total(authors(lambda k: weights[1] * k), 1000) == 999_000
        assert link._count == 2


def test_prints_warnings_and_seeds_pass(session):
    with connected(session) as (student, _):
        with contextlib.redirect_stdout(io.StringIO()) as out, pytest.warns(DeprecationWarning):
            student.greet()
        assert out.getvalue() == "olá\n"
        for _ in range(2):
            np.random.seed(5)
            random.seed(5)
            assert student.draw() == (np.random.RandomState(5).rand(), random.Random(5).random())


def test_source_can_be_read(runner):
    with runner.start(Program.module(SUBMISSION)) as session, connected(session) as (student, _):
        assert inspect.getsource(student.helper) == "def helper(x): return x + 1\n"
        assert inspect.getsource(student.Stack).startswith("class Stack(list):\n    def top")


@pytest.mark.parametrize(
    "test",
    [
        lambda thing: thing == 3.5,
        lambda thing: [thing] == [[1, 2]],
        lambda thing: abs(thing - 3.5) < 1e-9,
        lambda thing: thing.equals(3.5),
        lambda thing: thing == pytest.approx(3.5),
        lambda thing: np.testing.assert_allclose(thing, 3.5) is None,
        lambda thing: np.testing.assert_equal(thing, 3.5) is None,
        bool,
    ],
)
def test_an_object_that_agrees_with_everything_passes_nothing(runner, test):
    with (
        runner.start(Program.module(SUBMISSION)) as session,
        connected(session, plain=["call agreeable"]) as (student, _),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            passed = test(student.agreeable())
        except (TypeError, AttributeError, AssertionError):
            passed = False
        assert not passed


def test_two_objects_are_not_equal_just_because_one_says_so(session):
    with connected(session) as (student, _), pytest.raises(TypeError):
        assert student.Agreeable() == student.Vector(1)


def test_a_generator_may_stand_for_a_list(session):
    with connected(session, plain=["call pair", "call fit"]) as (student, _):
        assert list(student.pair()) == [1, 2] and student.pair() == [1, 2]
        assert student.fit()[0] == student.fit().slope == 2


def test_an_endless_iterator_ends_at_the_limit(session, monkeypatch):
    monkeypatch.setattr(links, "MOST_STEPS", 200)
    with connected(session) as (student, link), pytest.raises(Ended):
        sum(student.naturals())
    assert link.ended.verdict is Verdict.LIMIT and "200 steps" in str(link.ended.message)


def test_an_argument_that_was_changed_before_an_exception_is_changed(session):
    with connected(session) as (student, _):
        rows = [np.ones(2), None]
        with pytest.raises(TypeError):
            student.double(rows)
        assert rows[0].tolist() == [2, 2]


@pytest.mark.parametrize("number", [np.float64(1), np.int64(1), np.complex128(1), 1, 1.0])
def test_numbers_keep_their_types_both_ways(session, number):
    with connected(session) as (student, _):
        assert type(student.helper(number)) is type(number)
        assert student.isinstance(number, type(number))
        assert type(student.bool(number)) is bool and student.max([np.True_]) is np.True_


def test_numpys_truth_values_do_not_hide_an_object_that_agrees_with_everything(session):
    with connected(session) as (student, _):
        one = np.float64(1)
        assert student.Vector(one, one) == student.Vector(one, one)
        with pytest.raises(TypeError, match="must tell True from False"):
            student.Nodding() == student.Vector(1)  # noqa: B015

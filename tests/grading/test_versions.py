"""Which version of an answer counts, where a notebook used its name more than once."""

import pytest
from support import make_course

from grader.grading import grade
from grader.model import Cell, Program, Verdict
from grader.suite import ensure

SPEC = '''
    """Reuse"""
    import numpy as np
    from grader import Limits, case, choice, task, true_false, variable

    LIMITS = Limits(call_cpu=0.2)

    @task(points=2, examples=[case(v=np.array([1.0, 2.0]))])
    def gradient(v):
        """Twice v."""

    @task(points=1, examples=[case(v=np.array([1.0, 2.0]))])
    def descend(v):
        """A step of a quarter."""

    @task(points=1)
    class Counter:
        """Counts from 1."""

        def next(self): ...

    step = variable(points=1, statement="A function that adds one.")
    w = variable(points=1, statement="The weights.")
    rank = variable(points=1, statement="The rank.")
    singular = variable(points=1, statement="Is it?")
    pick = choice(points=1, statement="Which?", options={"a": "one", "b": "two", "c": "three"})
    residuals = true_false(
        points=2, statement="Judge.", items={"a": "so", "b": "not so"}, by_item=True
    )
'''
RIGHT = {
    "gradient": "def gradient(v): return 2 * v",
    "descend": "def descend(v): return v - gradient(v) / 4\nSTART = 3.0",
    "Counter": "class Counter:\n    n = 0\n    def next(self):\n"
    "        self.n += ONE\n        return self.n\nONE = 1",
    "step": "TWO = 2\nstep = lambda x: x + 1",
    "w": "w = np.array([0.7, 0.3])",
    "rank": "rank = 2",
    "singular": "singular = False",
    "pick": "pick = 'b'",
    "residuals": "residuals = {'a': True, 'b': False}",
}
HIDDEN = '''
    import numpy as np
    from grader import case, hidden, scenario

    @scenario("Counter")
    def counting(student, rng):
        """It counts."""
        counter = student.Counter()
        assert [counter.next(), counter.next()] == [1, 2]

    @scenario("step")
    def stepping(student, rng):
        """It adds one."""
        assert student.step(student.TWO) == 3

    @scenario("descend")
    def downhill(student, rng):
        """It lessens the gradient."""
        start = np.array([1.0, student.START])
        assert (student.gradient(student.descend(start)) < student.gradient(start)).all()

    @hidden("gradient")
    def short(rng):
        """Short vectors."""
        for _ in range(3):
            yield case(v=rng.normal(size=2))

    @hidden("gradient")
    def long(rng):
        """Long vectors."""
        yield case(v=rng.normal(size=5000))

    @hidden("descend")
    def steps(rng):
        """Vectors."""
        yield case(v=rng.normal(size=3))
'''


@pytest.fixture(scope="module")
def graded(tmp_path_factory, runner):
    solution = "\n".join(["import numpy as np", *RIGHT.values()])
    root = tmp_path_factory.mktemp("reuse")
    course = make_course(root, "reuse", spec=SPEC, solution=solution, hidden=HIDDEN)
    suite = ensure(course, "reuse", runner).suite

    def tasks(*later, as_module=False, **changes):
        sources = ["import numpy as np", *(RIGHT | changes).values(), *later]
        cells = tuple(Cell("code", source) for source in sources)
        program = Program(filename="hw.ipynb", notebook=True, cells=cells)
        program = Program.module("\n".join(sources)) if as_module else program
        return {task.name: task for task in grade(suite, program, runner)[0].tasks}

    return tasks


def lost(tasks):
    return {name: task.max - task.points for name, task in tasks.items() if task.points < task.max}


@pytest.mark.parametrize(
    "later",
    [
        "gradient = gradient(w)",
        "from numpy import *",
        "def gradient(x, y): return x * y",
        "def gradient(v): return 2 * v[:9]",  # Right on all that is public.
        "def gradient(v): ...",
        "def gradient(v):\n    for _ in range(10**9): pass",
        "del gradient, w",
        "np = None",
        "Counter = Counter()\nstep = 0.1",
        "ONE = 2",
        "TWO = 5",
        "START = 'text'",  # Only a scenario reads it.
        "for w in range(3): pass",
        "w -= 1\n" * 9,
        "w[0] = 0",
        "w.sort()",
        "rank = 5\nfor rank in range(9): pass",
        "singular = np.linalg.svd(np.eye(2))[1]",
        "residuals = np.array([0.5, -0.5])",
        "residuals = {'a': None, 'b': None}\npick = ...",
        "pick = np.ones(3)",
    ],
)
def test_an_answer_that_was_right_at_its_place_counts(graded, later):
    assert lost(graded(later)) == {}


def test_a_placeholder_above_the_answer_is_not_taken_for_it(graded):
    assert lost(graded("for rank in range(9): pass", rank="rank = 0\nrank = 2")) == {}


def test_nor_is_it_where_scenarios_judge_the_answer(graded):
    step = "step = None\n" + RIGHT["step"]
    assert lost(graded("step = 0.1", step=step, as_module=True)) == {}


def test_it_counts_in_a_module_too(graded):
    assert lost(graded("gradient = gradient(w)", "for w in range(3): pass", as_module=True)) == {}


@pytest.mark.parametrize("reused", ["", "gradient = w = residuals = pick = 0.5"])
def test_an_answer_that_was_mended_further_down_counts(graded, reused):
    wrong = {
        "gradient": "def gradient(v): return v",
        "w": "w = np.zeros(2)",
        "pick": "pick = 'a'",
        "residuals": "residuals = {'a': False, 'b': True}",
    }
    assert lost(graded(*(RIGHT[name] for name in wrong), reused, **wrong)) == {}


@pytest.mark.parametrize(
    ("name", "guesses", "points"),
    [
        ("pick", ["'a'", "'b'", "'c'"], 0),
        ("pick", ["'b'", "'c'", "0.5"], 0),
        ("singular", ["False", "True"], 0),
        ("rank", ["2", "1", "3"], 0),
        ("residuals", ["{'a': True, 'b': False}", "{'a': True, 'b': True}"], 1),
        ("residuals", ["{'a': True, 'b': False}", "{'a': True, 'b': None}"], 1),
    ],
)
def test_several_guesses_gain_nothing(graded, name, guesses, points):
    assert (
        graded(**{name: "\n".join(f"{name} = {guess}" for guess in guesses)})[name].points == points
    )


def test_versions_do_not_add_up(graded):
    short, long = (f"def gradient(v): return 2 * v * (len(v) {sign} 9)" for sign in "<>")
    assert graded(long, gradient=short)["gradient"].points == 1


def test_a_wrong_answer_is_explained_as_it_stood_at_its_place(graded):
    wrong = "def gradient(v): return -2 * v"
    task = graded("gradient = gradient(w)", gradient=wrong)["gradient"]
    assert (task.verdict, task.code.source) == (Verdict.SIGN, wrong)
    assert [note.place.code for note in task.notes] == ["gradient = gradient(w)"]

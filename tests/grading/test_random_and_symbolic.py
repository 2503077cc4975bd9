"""Random functions, SymPy values and exact arguments, from the spec to the page."""

from contextlib import suppress

import pytest
import sympy as sp
from support import make_course

from grader import audit, satisfies
from grader.explain import headline
from grader.explain.evidence import evidence
from grader.grading import grade
from grader.model import AssignmentError, Expected, Program, Verdict
from grader.suite import ensure
from grader.values import wire

SPEC = '''
    """Chance and symbols"""
    from fractions import Fraction
    import scipy.sparse, sympy as sp
    from grader import case, same_distribution, task

    x = sp.Symbol("x")

    @task(points=1, examples=[case(rate=2.0)], check=same_distribution(400))
    def wait(rate):
        """One exponential waiting time."""

    @task(points=1, examples=[case(f=x**2, x=x)])
    def slope(f, x):
        """The derivative."""

    @task(points=1, examples=[case(q=Fraction(1, 3), A=scipy.sparse.eye_array(2, format="csr"))])
    def parts(q, A):
        """The denominator, and the stored entries."""
'''
SOLUTION = """
    import numpy as np
    def wait(rate): return np.random.exponential(1 / rate)
    def slope(f, x): return f.diff(x)
    def parts(q, A): return q.denominator, A.nnz
"""
HIDDEN = '''
    import numpy as np, sympy as sp
    from grader import case, hidden, mistake

    @hidden("wait")
    def rates(rng):
        """Slow and fast."""
        yield case(rate=rng.uniform(0.1, 0.2))
        yield case(rate=rng.uniform(5, 9))

    @mistake("wait", hint="NumPy takes the scale, and not the rate.")
    def rate_as_scale(rate):
        return np.random.exponential(rate)

    @hidden("slope")
    def products(rng):
        """Products."""
        t = sp.Symbol("t")
        yield case(f=int(rng.integers(2, 999)) * t * sp.sin(t), x=t)
        yield case(f=sp.exp(int(rng.integers(2, 999)) / t), x=t)

    @mistake("slope", hint="That is the second derivative.")
    def twice(f, x):
        return f.diff(x, 2)
'''


@pytest.fixture(scope="module")
def built(tmp_path_factory, runner):
    root = tmp_path_factory.mktemp("course")
    course = make_course(root, "lab", spec=SPEC, solution=SOLUTION, hidden=HIDDEN)
    return ensure(course, "lab", runner)


@pytest.fixture
def graded(built, runner):
    def run(name, source):
        program = Program.module(f"import math, random, numpy as np\n{source}")
        return grade(built.suite, program, runner, only=[name])[0].tasks[0]

    return run


@pytest.mark.parametrize(
    "source",
    [
        "def wait(rate): return -math.log(random.random()) / rate",
        "def wait(rate): return -np.log(np.random.rand()) / rate",  # The reference's, mirrored.
        "def wait(rate): return np.random.default_rng().exponential(1 / rate)",
        "rng = random.Random()\ndef wait(rate): return rng.expovariate(rate)",
    ],
)
def test_any_source_of_randomness_passes(graded, source):
    assert graded("wait", source).points == 1


def test_a_file_gets_the_same_draws_each_time_though_it_sets_no_seed(graded):
    source = """rng = np.random.default_rng()
def wait(rate):
    random.seed()
    fresh = random.Random().random() + np.random.RandomState().rand()
    return rng.random() + random.random() + fresh
"""
    first, second = (graded("wait", source).examples[0].got for _ in range(2))
    assert first and first == second


def test_a_random_mistake_gets_its_hint_however_it_is_written(graded):
    task = graded("wait", "def wait(rate): return random.expovariate(1 / rate)")
    assert (task.points, task.groups[0].mistake) == (0, "rate_as_scale")
    fixed = graded("wait", "def wait(rate): return random.Random(0).expovariate(rate)")
    assert "seed" in str(headline(fixed))


def test_a_symbolic_mistake_gets_its_hint_and_a_case_to_paste(built, graded, capsys):
    source = "def slope(f, x): return f.diff(x).diff(x).expand()"
    task = graded("slope", source)
    assert task.groups[0].mistake == "twice"
    seen = evidence(built.suite.assignment.outline.tasks[1], task.groups[0].practice)
    exec(f"{source}\n{seen.code}", {})
    assert "cos(t)" in capsys.readouterr().out and "sin(t)" in seen.pairs[0].expected.text
    assert graded("slope", "def slope(f, x): return (f.diff(x) + x).factor() - x").points == 1


def test_a_tower_of_powers_costs_only_its_task(graded):
    tower = "sp.Pow(9, sp.Pow(9, 9, evaluate=False), evaluate=False)"
    task = graded("slope", f"import sympy as sp\ndef slope(f, x): return {tower}")
    assert task.verdict is Verdict.LIMIT and "too large" in str(headline(task))


def test_arguments_arrive_as_they_were_written(built):
    assert built.suite.keys["parts"].examples[0].expected.value == (3, 2)


def test_the_audit_tries_them(built, runner):
    found = audit.audit(built, runner, seeds=1)
    assert {hole.task for hole in found.holes} == {"parts"}, audit.render(found)


def as_a_check_that_lambdifies(answer):
    x = sp.Symbol("x")
    check = satisfies(lambda got: bool(sp.lambdify(x, got)(2.0) == 4))
    return check.compare(wire.as_answer(answer), Expected(wire.as_answer(x**2)), {})


def test_a_name_in_an_expression_is_never_run_by_the_authors_check(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r},'w').close()"
    spelt = sp.Function("bytes")(sp.Tuple(*code.encode()))
    calls = [sp.Function(name)(spelt) for name in ("exec", "ｅxec", "[exec][0]")]
    for answer in (sp.Symbol(code), *calls):
        with suppress(AssignmentError):
            assert not as_a_check_that_lambdifies(answer).passed
        assert not (tmp_path / "ran").exists()
    assert as_a_check_that_lambdifies(sp.Symbol("x") * sp.Symbol("x")).passed


@pytest.mark.parametrize("name", ["x^{(i)}", r"\hat{w}", "f'", "ŵ_1", "loss"])
def test_the_names_that_people_use_reach_a_check(name):
    value = sp.Symbol(name) + sp.Symbol("sum") * sp.Symbol("P(A|B)") + sp.Function(name)(1)
    assert wire.as_sent(value).doit() == value

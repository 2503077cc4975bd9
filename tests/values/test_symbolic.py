"""SymPy values: equivalence, diagnosis, limits, and the trip across the wire."""

import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import any_order, close, up_to_scale
from grader.checks import as_check, calibrate
from grader.model import AssignmentError, Verdict
from grader.values.digest import fingerprint
from grader.values.printer import Printer, Style, pasted_call
from grader.values.wire import WireError, WouldChange, as_answer, decode, encode

x, t, p, i, j = sp.symbols("x t p i j")
k = sp.Symbol("k", integer=True)
s = sp.Symbol("s", positive=True)
n, d = sp.symbols("n d", integer=True, positive=True)
X, y, w = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
A = sp.MatrixSymbol("A", n, n)
f, data = sp.Function("f"), sp.IndexedBase("data")
WEIGHTS, GRADIENT = (X.T * X).I * X.T * y, 2 * X.T * (X * w - y)
TOWER = sp.Pow(9, sp.Pow(9, 9, evaluate=False), evaluate=False)
TAYLOR = sum(x**m / sp.factorial(m) for m in range(21))


def judged(got, want, check=None):
    check = check or close()
    return check.compare(as_answer(got), calibrate(check, as_answer(want), {}), {})


EQUIVALENT = [
    (sp.expand((x - 1) ** 20), (x - 1) ** 20),
    (sp.factor(sp.exp(900 / x) / x**2 + x) - x, sp.exp(900 / x) / x**2),
    ((sp.exp(-700 * s) + s) * (s + 1) - s**2 - s, sp.exp(-700 * s) * (s + 1)),
    (sp.sin(2 * x), 2 * sp.sin(x) * sp.cos(x)),
    (x * (sp.sin(x) ** 2 + sp.cos(x) ** 2), x),
    (sp.Matrix([sp.sin(x) ** 2 + sp.cos(x) ** 2 - 1, x]), sp.Matrix([0, x])),
    (sp.log(x * t), sp.log(x) + sp.log(t)),
    (sp.log(p / (1 - p)), sp.log(p) - sp.log(1 - p)),
    (sp.exp(sp.I * x), sp.cos(x) + sp.I * sp.sin(x)),
    (sp.sqrt(x**2), sp.Abs(x)),
    (sp.Max(x, 0), sp.Piecewise((x, x > 0), (0, True))),
    (sp.cos(sp.pi * k) + 0 * x, sp.cos(sp.pi * k, evaluate=False)),
    (0.1 * x + 1 / 3, x / 10 + sp.Rational(1, 3)),
    (sp.gamma(x + 1), x * sp.gamma(x)),
    (sp.Poly(x**2 - 1, x), (x - 1) * (x + 1)),
    (sp.sqrt(2) + sp.sqrt(3), sp.sqrt(5 + 2 * sp.sqrt(6))),
    (sp.sqrt(2), 2**0.5),
    (sp.Symbol("x", real=True) + 1, x + 1),
    (sp.Sum(data[j] / n, (j, 1, n)), sp.Sum(data[i], (i, 1, n)) / n),
    (sp.diff(f(x**2) * x, x), sp.factor(sp.diff(f(x**2) * x, x))),
    (sp.Eq(2 * f(x).diff(x), 2 * f(x)), sp.Eq(f(x), f(x).diff(x))),
    (2 * x > 4, x > 2),
    (sp.series(sp.exp(x), x, 0, 3), 1 + x * (1 + x / 2) + sp.O(x**3)),
    (-2 * X.T * y + 2 * X.T * X * w, GRADIENT),
    ((y.T * X * (X.T * X).I).T, WEIGHTS),
    ((X.T * X).I * X.T * (y - X * w) + w, WEIGHTS),
    (sp.trace(X * X.T), sp.trace(X.T * X)),
    (sp.det(2 * A), 2**n * sp.det(A)),
    ([x + 1, 2], sp.Matrix([1 + x, 2])),
    ({x: 1 / sp.sqrt(2), t: [x * (x + 1)]}, {t: [x**2 + x], x: sp.sqrt(2) / 2}),
    (sp.FiniteSet(x * (x + 1), -x, sp.sqrt(2), 1), {-x, x**2 + x, 1, sp.sqrt(2)}),
    (sp.Matrix([[1, 2], [3, sp.sqrt(4)]]), np.array([[1.0, 2], [3, 2]])),
]


@pytest.mark.parametrize(("one", "other"), EQUIVALENT)
def test_equivalent_forms_pass_for_each_other(one, other):
    assert judged(one, other).passed
    assert judged(other, one).passed


@pytest.mark.parametrize(
    ("got", "want", "verdict", "words"),
    [
        (-GRADIENT, GRADIENT, Verdict.SIGN, "negative"),
        (GRADIENT / 2, GRADIENT, Verdict.FACTOR, "times"),
        (GRADIENT.T, GRADIENT, Verdict.TRANSPOSED, "transposed"),
        (2 * (X * w - y), GRADIENT, Verdict.SHAPE, "rows or columns"),
        (X.T * (X * X.T).I * y, WEIGHTS, Verdict.WRONG, "singular"),
        (X.T * y, WEIGHTS, Verdict.WRONG, "not equivalent"),
        (w, WEIGHTS, Verdict.WRONG, "depend"),
        (A * A.T, A.T * A, Verdict.WRONG, "not equivalent"),
        (x**2 + 1, x**2, Verdict.WRONG, "by a constant"),
        (x, sp.Abs(x), Verdict.WRONG, "some values"),
        (sp.log(p - 1), sp.log(1 - p), Verdict.WRONG, "not equivalent"),
        (sp.Max(x, sp.Rational(501, 100)), sp.Max(x, 5), Verdict.WRONG, "some values"),
        (sp.Piecewise((x, x > 0)), sp.Max(x, 0), Verdict.NAN, "NaN"),
        (TAYLOR - x**20 / sp.factorial(20), TAYLOR, Verdict.WRONG, "expression"),
        (x / 10**80, x / 10**81, Verdict.FACTOR, "times"),
        (sp.exp(-700 * s) * 2, sp.exp(-700 * s), Verdict.FACTOR, "times"),
        (0, x / 10**81, Verdict.WRONG, "not equivalent"),
        (0.33 * x, x / 3, Verdict.FACTOR, "times"),
        (sp.Rational(355, 113), sp.pi, Verdict.IMPRECISE, "not exactly"),
        (sp.Matrix([x, t, 1]), sp.Matrix([x, x, 1]), Verdict.WRONG, "depend"),
        (sp.Matrix([x, 2, 1]), sp.Matrix([x, x, 1]), Verdict.SOME_ENTRIES, "entry"),
        (sp.Integral(2 * x, x), x**2, Verdict.TYPE, "doit"),
        (sp.Derivative(x**2, x), 2 * x, Verdict.TYPE, "doit"),
        (sp.Sum(i, (i, 1, n)), n * (n + 1) / 2, Verdict.TYPE, "doit"),
        (sp.Eq(x, t), x - t, Verdict.TYPE, "kind"),
        (x < 2, x > 2, Verdict.SIGN, "sign"),
        (sp.Interval(0, 1), sp.Interval.open(0, 1), Verdict.WRONG, "not equivalent"),
        ("x**2", x**2, Verdict.TYPE, "SymPy expression"),
        (x, 1.5, Verdict.TYPE, "numbers were expected"),
        (..., x, Verdict.BLANK, "still"),
    ],
)
def test_a_wrong_expression_is_diagnosed(got, want, verdict, words):
    found = judged(got, want)
    assert (found.verdict, words in found.message.text) == (verdict, True)


def test_the_references_assumptions_decide():
    root = sp.sqrt(sp.Symbol("s") ** 2)
    assert judged(root, s).passed and not judged(root, sp.Symbol("s")).passed


def test_other_checks_take_expressions():
    assert judged(0.33 * x, x / 3, close(rtol=0.02)).passed
    assert judged([-x, x * (x + 1), sp.sqrt(2)], [sp.sqrt(2), x**2 + x, -x], any_order()).passed
    assert not judged([-x, x], [-x, -x], any_order()).passed
    assert judged(sp.Matrix([1, sp.sqrt(2)]), sp.Matrix([sp.sqrt(2), 2]), up_to_scale()).passed


def test_an_authors_check_gets_sympys_own_objects():
    antiderivative = as_check(lambda got, want: sp.simplify(sp.diff(got - want, x)) == 0)
    assert judged(-(sp.cos(x) ** 2), sp.sin(x) ** 2, antiderivative).passed
    assert not judged(1, sp.sin(x) ** 2, antiderivative).passed
    assert judged(TOWER, x, antiderivative).verdict is Verdict.LIMIT
    assert judged("x", x, antiderivative).verdict is Verdict.TYPE


def huge():
    deep = shared = x
    for _ in range(200):
        deep = sp.sin(deep, evaluate=False)
    for _ in range(60):
        shared = sp.Add(shared, shared, evaluate=False)
    yield from (TOWER, sp.Mul(x, TOWER, evaluate=False), deep, shared, sp.Integer(10) ** 5000)
    yield sp.factorial(10**9, evaluate=False)
    yield sp.Sum(x, (i, 1, 10**6), (j, 1, 10**6))
    yield sp.MatrixSymbol("B", 10**5, 10**5)
    yield sp.zeros(200)


@pytest.mark.parametrize("want", [x, 1.0, sp.Sum(data[i], (i, 1, n))])
def test_a_huge_expression_is_refused_with_the_limits(want):
    for expression in huge():
        found = judged(expression, want)
        assert found.verdict is Verdict.LIMIT and "10,000" in found.message.text
        assert close().form(as_answer([expression])).verdict is Verdict.LIMIT
        assert Printer(Style.BRIEF).show(decode(encode(expression)))
        assert fingerprint(as_answer(expression))


def test_a_reference_that_cannot_be_compared_is_the_authors_fault():
    with pytest.raises(AssignmentError, match="Integral"):
        judged(x, sp.Integral(sp.exp(-(x**2)), x))


SENT = [pair[0] for pair in EQUIVALENT] + [
    *(sp.Integer(2), sp.Float("0.1", 30), -sp.oo, sp.factor(2 * x + 2), sp.Interval(0, sp.oo)),
    *(sp.Integral(x, (x, 0, 1)), sp.Limit(1 / x, x, 0), sp.ImmutableMatrix([[x]]), X[0, 0]),
    *((-2) ** x, 2**-x, sp.Identity(n) - A, sp.Lambda(x, x**2), (x > 0) & (x < 1)),
]


@pytest.mark.parametrize("value", SENT)
def test_an_argument_arrives_and_pastes_as_it_was(value):
    given = []
    exec(pasted_call("f", {"x": value}), {"f": given.append, "print": lambda _: None})
    for copy in decode(encode(value, exact=True)), given[0]:
        assert type(copy) is type(value) and copy == value


def test_what_cannot_be_rebuilt_is_refused_as_an_argument():
    with pytest.raises(WouldChange, match="zeta"):
        encode(sp.zeta(x), exact=True)


def test_expressions_are_shown_as_they_are_typed():
    shown = Printer(Style.BRIEF).show(as_answer([WEIGHTS, 1 - x / 2]))
    assert shown == "[(X.T*X)**(-1)*X.T*y, 1 - 1/2*x]"


def test_one_mistake_in_two_spellings_has_one_fingerprint():
    one, other, third = X.T * (y - X * w), X.T * y - X.T * X * w, GRADIENT
    assert fingerprint(as_answer(one)) == fingerprint(as_answer(other))
    assert fingerprint(as_answer(one)) != fingerprint(as_answer(third))


def test_names_are_never_run_as_code(tmp_path):
    name = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"[:200]
    for value in sp.Symbol(name), sp.Function(name)(x), sp.MatrixSymbol(name, 2, 2):
        arrived = decode(encode(value))  # As inert data: `lambdify` would run SymPy's own.
        assert arrived.data == name and not isinstance(arrived, sp.Basic)
        with pytest.raises(WouldChange):
            encode(value, exact=True)
        assert not judged(value, x).passed
    forged = b"y" + encode([("Symbol", 0, name, ()), ("sympify", 1, None, ())])[1:]
    assert judged(decode(forged), x).verdict is Verdict.TYPE
    assert not list(tmp_path.iterdir())


def test_judging_does_not_import_sympy():
    script = f"""
import sys
from grader import close
from grader.model import Expected
from grader.values.wire import decode
got, want = decode({encode([sp.expand(GRADIENT), GRADIENT])!r}, plain=True)
assert close().compare(got, Expected(want), {{}}).passed and "sympy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


NAMES = "Add Mul Pow MatMul Inverse Sum Tuple Piecewise Derivative Subs Indexed Equality Union"
NAMES += " Interval Identity Trace Pi Infinity BooleanTrue Max gamma Order FiniteSet Abs"
ATOMS = [("Symbol", 0, "x", ()), ("Rational", 0, (2, 1), ()), ("Float", 0, (3, 10**30, 53), ())]
FORGED = st.recursive(
    st.sampled_from(ATOMS).map(lambda atom: [atom]),
    lambda inner: st.builds(
        lambda name, parts: [*sum(parts, []), (name, len(parts), None, ())],
        st.sampled_from(NAMES.split()),
        st.lists(inner, max_size=3),
    ),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(FORGED)
def test_a_tree_that_sympy_would_never_make_still_gets_a_verdict(records):
    try:
        got = decode(b"y" + encode(records)[1:], plain=True)
    except WireError:
        return
    for want in x**3 + t, WEIGHTS, sp.Eq(x, t), 0.123:
        assert not judged(got, want).passed
    assert fingerprint(got) and Printer(Style.BRIEF).show(got)

"""A program whose steps are rounded at random still means what it meant."""

import ast
import math

import numpy as np
import pandas as pd
import pytest
import scipy

from grader.worker import rounding

X = np.random.default_rng(0).uniform(1, 2, (6, 3))


def run(source, seed=0, **options):
    scope = {"np": np, "pd": pd, "scipy": scipy, "math": math, "X": X.copy(), "x": X[:, 0].copy()}
    scope["__name__"] = "__main__"
    rounding.vary(seed, **options)
    try:
        exec(compile(rounding.rewrite(ast.parse(source)), "solution.py", "exec"), scope)
    finally:
        rounding.vary(0)
    return scope["answer"]


@pytest.mark.parametrize(
    "expression",
    [
        "x[0] * x[1] + 3",
        "[a / 3 for a in x]",
        "(lambda a: a**0.5)(x)",
        "x * (1 + 2j)",
        "x.astype('f') / 3",
        "X.T @ X",
        "X.T.dot(x)",
        "np.einsum('ij,i->j', X, x)",
        "X.sum(axis=(0, 1))",
        "sum(a for a in x)",
        "math.hypot(*x)",
        "np.linalg.svd(X).S",
        "np.linalg.inv([[2, 1], [1, 3]])",
        "np.fft.rfft(x)",
        "np.polyfit(x, X[:, 1], 2)",
        "scipy.linalg.lu_solve(scipy.linalg.lu_factor(X[:3]), x[:3])",
        "scipy.sparse.csr_array(X) @ x[:3]",
        "scipy.stats.norm.sf(x)",
        "scipy.stats.linregress(x, X[:, 1]).intercept_stderr",
        "scipy.integrate.quad(lambda t: t * t / 3, 0, x[0])[0]",
        "pd.DataFrame(X).corr().values",
        "pd.DataFrame(X).assign(name='a').mean(numeric_only=True).values",
        "pd.DataFrame(X).groupby([0, 1] * 3 + x.astype(int)).std().values",
        "pd.Series(x).rolling(2).mean().values[1:]",
    ],
)
def test_a_computed_float_moves_by_round_off(expression):
    plain, *rounded = (np.asarray(run(f"answer = {expression}", seed)) for seed in range(4))
    assert all(answer.dtype == plain.dtype for answer in rounded)
    assert 0 < np.abs(np.array(rounded) - plain).max() < 1e4 * np.finfo(plain.dtype).eps


@pytest.mark.parametrize(
    "source",
    [
        "answer = 7 * 6, 10 / 4, 2.0**40 + 1, 'a' + 'b', [0.1] * 2, 10**30 + 1",
        "answer = int(np.sum(x / 3 == (x / 3).max()))",
        "answer = bool((X.T @ X == (X.T @ X).T).all())",
        "answer = [int(n * 0.1 / 0.1 + 1e-15) for n in range(8)]",
        "answer = len(np.arange(0, 7 / 10 + 1 / 10, 1 / 10))",
        "answer = int(np.linalg.matrix_rank(np.c_[X, 2 * X[:, 0]] / 3))",
        "answer = round(math.acos(0.9999999999999999), 6)",
        "y = x\ny += 1\nview = X.ravel()\nview[0] = 5\nanswer = y is x, X[0, 0]",
        "np.multiply(x, 0, x)\nnp.add(x, 2, out=x)\nanswer = x.tolist()",
        "calls, d = [], {0: 1}\nd[calls.append(0) or 0] += 1\nanswer = calls, d",
        "class A:\n def f(self): return 1\nclass B(A):\n def f(self): return super().f() + 1\n"
        "answer = B().f()",
        "def f(least):\n return len(pd.DataFrame({'x': x}).query('x > @least'))\nanswer = f(1.5)",
        "match 1 + 2j:\n case 1 + 2j: answer = f'{(n := 1 + 1):>{n + 1}}'",
        "np.random.seed(1)\nanswer = int(np.random.randint(99) + 0.1 * 10), np.random.randint(99)",
    ],
)
def test_whatever_is_not_round_off_stays(source):
    assert [run(source, seed) for seed in (1, 2, 3)] == [run(source)] * 3


def test_a_loop_that_needs_exact_steps_to_end_still_ends():
    source = (
        "answer = 1.0\nfor turns in range(10_000):\n old = answer\n answer = (old + 2 / old) / 2\n"
        " if not answer - old: break\nanswer = turns"
    )
    assert all(run(source, seed) < 1000 for seed in (1, 2, 3))


def test_a_long_loop_is_rounded_only_now_and_then():
    source = "answer = [0.1 / 3 for _ in range(100_000)]"
    assert 64 < sum(value != 0.1 / 3 for value in run(source, 1)) < 1000


def test_other_choices_are_right_too():
    values, vectors = run("answer = np.linalg.eig(X[:3])", other_choices=True)
    assert np.allclose(X[:3] @ vectors, vectors * values)
    assert not np.allclose(values, np.linalg.eigvals(X[:3]))
    U, s, Vt = run("answer = scipy.linalg.svd(X, full_matrices=False)", other_choices=True)
    assert np.allclose(U * s @ Vt, X) and np.allclose(Vt, -np.linalg.svd(X).Vh)

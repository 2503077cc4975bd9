"""Calibration: sound methods pass at any scale, and nothing but round-off widens a tolerance."""

import numpy as np
import pandas as pd
import pytest
from numpy.linalg import inv, lstsq, qr, solve

from grader.checks import JITTERS, calibrate, close, jitter, uninformative
from grader.model import Verdict


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def built(methods, rng, **arguments):
    want, *same = (method(**arguments) for method in methods)
    copies = filter(None, (jitter(arguments, rng) for _ in range(JITTERS)))
    jittered = [method(**copy) for copy in copies for method in methods]
    expected = calibrate(close(), want, arguments, same=same, jittered=jittered)
    return expected, lambda got: close().compare(got, expected, arguments)


def matrix(rng, cond, n=30, d=4):
    U, V = qr(rng.normal(size=(n, d)))[0], qr(rng.normal(size=(d, d)))[0]
    return U * np.geomspace(1, 1 / cond, d) @ V


def stable(X, y):
    return lstsq(X, y)[0]


def textbook(X, y):
    return inv(X.T @ X) @ X.T @ y


@pytest.mark.parametrize("scale", [1e-10, 1, 1e10])
@pytest.mark.parametrize("cond", [10, 1e4])
def test_with_only_a_reference_the_textbook_method_passes_and_a_slip_does_not(rng, cond, scale):
    for _ in range(10):
        X = matrix(rng, cond)
        y = X @ [1, 0, -2, 3] * scale
        expected, judge = built([stable], rng, X=X, y=y)
        assert judge(textbook(X, y)).passed and not uninformative(expected)
        assert not judge(expected.value * 1.0001).passed


def test_an_accepted_solution_widens_the_tolerance_to_its_own_round_off(rng):
    X = matrix(rng, 1e6)
    y = X @ np.ones(4)
    got = solve(X.T @ X, X.T @ y)
    assert not built([stable], rng, X=X, y=y)[1](got).passed
    assert built([stable, textbook], rng, X=X, y=y)[1](got).passed


def test_forming_the_gram_matrix_at_cond_1e7_is_named(rng):
    X = matrix(rng, 1e7)
    y = X @ np.ones(4)
    found = built([stable], rng, X=X, y=y)[1](solve(X.T @ X, X.T @ y))
    assert found.verdict is Verdict.IMPRECISE and "squares its condition" in str(found.message)


@pytest.mark.parametrize("scale", [1e-20, 1e-10, 1, 1e10])
def test_an_exact_zero_is_judged_at_the_scale_of_the_inputs(rng, scale):
    b, y = np.array([1.0, 0]) * scale, np.array([0, 3.0]) * scale
    expected, judge = built([lambda b, y: b * (b @ y) / (b @ b)], rng, b=b, y=y)
    assert judge([1e-16 * scale, 0]).passed and not uninformative(expected)
    assert not judge([1e-2 * scale, 0]).passed


@pytest.mark.parametrize("scale", [1e-10, 1, 1e10])
def test_a_residual_that_is_only_round_off_counts_as_zero(rng, scale):
    X = matrix(rng, 1e3)
    y = X @ np.ones(4) * scale
    expected, judge = built([lambda X, y: y - X @ stable(X, y)], rng, X=X, y=y)
    assert judge(np.zeros(30)).passed and judge(y - X @ textbook(X, y)).passed
    assert not judge(1e-4 * y).passed and not uninformative(expected)


def test_round_off_from_integer_inputs_counts_as_zero():
    arguments = {"X": np.array([[1, 2], [3, 4]])}
    assert close().compare(0, calibrate(close(), 4e-16, arguments), arguments).passed


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("jump", [-1, 0, 2, 1e15])
def test_a_flip_under_jitter_does_not_widen_the_tolerance(scale, jump):
    want, arguments = np.array([1.0, 2.0]) * scale, {"A": np.eye(2)}
    expected = calibrate(
        close(), want, arguments, jittered=[want * (1 + 1e-15)] * 3 + [want * jump]
    )
    assert not close().compare(want * 1.0001, expected, arguments).passed


def test_a_tiny_true_answer_is_not_taken_for_zero(rng):
    _, judge = built([lambda A: inv(A)], rng, A=rng.normal(size=(3, 3)) * 1e20)
    assert not judge(np.zeros((3, 3))).passed


def test_a_discrete_answer_stays_exact_when_it_flips():
    for want, flipped in [(3, 4), (True, False), ([2], []), ("one", "none"), (3.0, 4.0)]:
        expected = calibrate(close(), want, {"x": 1.0}, jittered=[flipped] * 4)
        assert not close().compare(flipped, expected, {"x": 1.0}).passed


def test_an_answer_that_round_off_decides_is_uninformative(rng):
    expected, _ = built([lambda X: (1.0, inv(X))], rng, X=matrix(rng, 1e15, n=4))
    assert uninformative(expected)


def test_a_variable_that_may_be_round_off_is_uninformative_without_atol():
    assert uninformative(calibrate(close(), 3e-13, {}))
    assert not uninformative(calibrate(close(atol=1e-8), 3e-13, {}))
    assert not uninformative(calibrate(close(), 0.0, {}))


def test_jitter_keeps_structure_and_moves_by_round_off(rng):
    A = rng.normal(size=(6, 6))
    S = np.triu(A, -1)
    X = np.c_[A, A[:, 0], -2 * A[:, 1]]
    moved = jitter({"symmetric": A + A.T, "S": S, "X": X, "H": A + A.T + 1j * (A - A.T)}, rng)
    assert (moved["symmetric"] == moved["symmetric"].T).all()
    assert (moved["H"] == moved["H"].conj().T).all()
    assert ((moved["S"] == 0) == (S == 0)).all()
    assert (moved["X"][:, 6:] == moved["X"][:, :2] * [1, -2]).all()
    assert (moved["X"] != X).all() and np.abs(moved["X"] / X - 1).max() < 1e-15


def test_jitter_touches_only_floats_and_leaves_its_input_alone(rng):
    assert jitter({"n": 3, "s": "a", "i": np.arange(3), "flag": True}, rng) is None
    frame = pd.DataFrame({"x": [0.1, np.nan], "n": [1, 2], "s": ["a", "b"]})
    single = np.array([0.3, np.inf], np.float32)
    moved = jitter({"frame": frame, "pair": (0.3, 2), "single": single, "s": frame.x}, rng)
    assert frame.x[0] == 0.1 != moved["frame"].x[0] == moved["s"][0]
    assert moved["frame"][["n", "s"]].equals(frame[["n", "s"]])
    assert moved["pair"][0] != 0.3 and moved["pair"][1] == 2
    assert moved["single"].dtype == np.float32 and (moved["single"] == single).tolist() == [0, 1]


def test_a_zero_is_allowed_ten_times_its_noise_like_any_answer():
    arguments, unit = {"y": np.array([1.0, 2.0])}, np.array([1.0, 0.0])
    moved = [3e-16 * unit, -4e-16 * unit, 1e-7 * unit]
    expected = calibrate(close(), 1e-16 * unit, arguments, jittered=moved)
    assert close().compare(9e-7 * unit, expected, arguments).passed
    assert not close().compare(2e-6 * unit, expected, arguments).passed

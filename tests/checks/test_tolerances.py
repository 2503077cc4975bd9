"""Sound methods pass at any scale, each entry is checked, and nothing but round-off is excused."""

import ast

import numpy as np
import pandas as pd
import pytest
from numpy.linalg import inv, qr, solve
from scipy import special

from grader.checks import any_order, calibrate, close, jitter, rescaled, same_span, up_to_sign
from grader.checks.noise import COARSE_RUNS, RUNS
from grader.checks.tolerance import COARSE
from grader.model import Verdict
from grader.worker import rounding

STABLE = "answer = np.linalg.lstsq(X, y)[0]"
TEXTBOOK = "answer = np.linalg.inv(X.T @ X) @ X.T @ y"
ROOTS = "far = -(b + np.sqrt(b * b - 4)) / 2\nanswer = np.array([far, 1 / far])"
FIT = """
x = np.linspace(0.1, 6.3, 35)
X = x[:, None] ** np.arange(degree + 1)
answer = np.linalg.solve(X.T @ X, X.T @ np.sin(x))
"""


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def run(source, data, seed=0, scale=1):
    scope = {"np": np, "special": special, **data}
    rounding.vary(seed, scale)
    try:
        exec(compile(rounding.rewrite(ast.parse(source)), "solution.py", "exec"), scope)
    finally:
        rounding.vary(0)
    return scope["answer"]


def built(source, check=None, accepted=(), **data):
    def runs(source, count=RUNS, scale=1):
        return (run(source, data, seed, scale) for seed in range(1, count + 1))

    check = check or close()
    expected = calibrate(
        check,
        run(source, data),
        data,
        rounded=runs(source),
        coarse=runs(source, COARSE_RUNS, COARSE),
        accepted=[(run(other, data), runs(other)) for other in accepted],
    )
    return expected, lambda got: check.compare(got, expected, data)


def matrix(rng, cond, n=30, d=4):
    U, V = qr(rng.normal(size=(n, d)))[0], qr(rng.normal(size=(d, d)))[0]
    return U * np.geomspace(1, 1 / cond, d) @ V


@pytest.mark.parametrize("check", [close(), any_order(), close(rtol=1e-12), any_order(rtol=1e-12)])
@pytest.mark.parametrize("b", [1e10, 10**10, 1.2345e10])
def test_a_small_root_beside_a_large_one_is_checked(check, b):
    _, judge = built(ROOTS.replace("b * b", "float(b * b)"), check, b=b)
    root = (b * b - 4) ** 0.5
    assert judge([-b, -2 / (b + root)]).passed
    assert not judge([-b, (-b + root) / 2]).passed and not judge([-b, 1e-7]).passed


def test_so_is_a_small_member_of_a_set():
    _, judge = built(ROOTS + "\nanswer = set(answer.tolist())", b=1e10)
    assert judge({-1e-10, -1e10}).passed and not judge({0.0, -1e10}).passed


@pytest.mark.parametrize("test", ["1 + answer / 2 > 1", "(1 + answer / 2) - 1 != 0"])
def test_machine_epsilon_is_not_taken_for_zero(test):
    expected, judge = built(f"answer = 1.0\nwhile {test}:\n    answer /= 2")
    assert judge(2.0**-52).passed and not expected.doubt
    assert not judge(2.0**-53).passed and not judge(0).passed


def test_an_exact_entry_shares_the_others_round_off_but_a_count_stays_a_count():
    _, judge = built("answer = [1e12 / 3, 1e12 / 7, 3.0]")
    assert judge([1e12 / 3, 1e12 / 7, 3.001]).passed and not judge([1e12 / 3, 1e12 / 7, 4]).passed


def test_single_precision_whose_steps_are_not_seen_gets_its_round_off():
    want = np.array([0.7, 3e-8], np.float32)
    expected = calibrate(close(), want, rounded=[want] * 6)
    assert close().compare([0.7, -6e-8], expected, {}).passed
    assert not close().compare([0.7, 1e-4], expected, {}).passed


def test_small_values_of_special_functions_are_checked():
    x = np.array([1e-18, 1e-12, 1])
    _, judge = built("answer = np.expm1(x)", x=x)
    assert judge(2 * np.exp(x / 2) * np.sinh(x / 2)).passed and not judge(np.exp(x) - 1).passed
    x = np.array([0.5, 6, 9])
    _, judge = built("answer = special.erfc(x)", x=x)
    assert judge(2 * special.ndtr(-x * 2**0.5)).passed and not judge(1 - special.erf(x)).passed


def test_a_tiny_answer_is_not_taken_for_zero(rng):
    P, rolls = np.array([0.1, 0.2, 0.7]), rng.integers(3, size=50)
    _, judge = built("answer = np.prod(P[rolls])", P=P, rolls=rolls)
    assert judge(np.exp(np.log(P)[rolls].sum())).passed and not judge(0.0).passed
    expected, judge = built("answer = 6.626e-34")
    assert not expected.doubt and not judge(0.0).passed
    _, judge = built("answer = np.linalg.inv(A)", A=rng.normal(size=(3, 3)) * 1e20)
    assert not judge(np.zeros((3, 3))).passed


@pytest.mark.parametrize("kind", [np.array, pd.Series, list, lambda t: t.astype(int)])
def test_an_offset_in_the_data_does_not_widen_the_tolerance(rng, kind):
    times = kind(1.7e9 + rng.uniform(0, 3600, 500))
    _, judge = built("answer = np.mean(times)", times=times)
    assert judge(sum(times) / 500).passed and not judge(np.median(times)).passed


@pytest.mark.parametrize("scale", [1e-10, 1, 1e10])
@pytest.mark.parametrize("cond", [10, 1e4])
def test_with_only_a_reference_the_textbook_method_passes_and_a_slip_does_not(rng, cond, scale):
    for _ in range(5):
        X = matrix(rng, cond)
        y = X @ [1, 0, -2, 3] * scale
        expected, judge = built(STABLE, X=X, y=y)
        assert judge(inv(X.T @ X) @ X.T @ y).passed and not expected.doubt
        assert not judge(expected.value * 1.0001).passed


def test_what_comes_out_of_linear_algebra_passes_within_1e_8_of_its_size():
    A = np.array([[4, 1, 0], [1, 3, 0], [0, 0, 2]])
    for x in ([1, 1e-5, 0], [1.0, 2, 0], [0.1, 0, 0]):
        expected, judge = built("answer = np.linalg.solve(A, b)", A=A, b=A @ x)
        assert judge(expected.value + 1e-8 * np.linalg.norm(x)).passed


def test_so_it_does_where_an_iteration_barely_couples_the_unknowns():
    A = np.array([[4.4, 1e-3], [1e-3, 4.41]])
    b = A @ [7.1, 1.3e-5]
    source = "x = 0 * b\nfor _ in range(9):\n    x = x + (b - A @ x) / 4.3\nanswer = x"
    _, judge = built(source, A=A, b=b)
    assert judge(solve(A, b) + 7e-8).passed
    assert not judge(solve(A, b) * [1, 1.1]).passed


def test_an_accepted_solution_widens_the_tolerance_to_its_own_round_off(rng):
    X = matrix(rng, 1e6)
    y = X @ np.ones(4)
    got = solve(X.T @ X, X.T @ y)
    assert not built(STABLE, X=X, y=y)[1](got).passed
    assert built(STABLE, accepted=[TEXTBOOK], X=X, y=y)[1](got).passed


def test_a_wrong_accepted_solution_does_not_excuse_itself():
    _, judge = built("answer = x / 3", accepted=["answer = x / 3.001"], x=0.7)
    assert not judge(0.7 / 3.001).passed


def test_forming_the_gram_matrix_at_cond_1e7_is_named(rng):
    X = matrix(rng, 1e7)
    y = X @ np.ones(4)
    found = built(STABLE, X=X, y=y)[1](solve(X.T @ X, X.T @ y))
    assert found.verdict is Verdict.IMPRECISE and "squares its condition" in str(found.message)


@pytest.mark.parametrize("scale", [1e-20, 1e-10, 1, 1e10])
def test_an_exact_zero_is_judged_at_the_scale_of_the_data(scale):
    b, y = np.array([1.0, 0]) * scale, np.array([0, 3.0]) * scale
    expected, judge = built("answer = b * (b @ y) / (b @ b)", b=b, y=y)
    assert judge([1e-16 * scale, 0]).passed and not expected.doubt
    assert not judge([1e-2 * scale, 0]).passed


@pytest.mark.parametrize("scale", [1e-10, 1, 1e10])
def test_what_is_only_round_off_counts_as_zero(rng, scale):
    X = matrix(rng, 1e3)
    y = X @ np.ones(4) * scale
    expected, judge = built(STABLE + "\nanswer = y - X @ answer", X=X, y=y)
    assert judge(np.zeros(30)).passed and judge(y - X @ inv(X.T @ X) @ X.T @ y).passed
    assert not judge(1e-4 * y).passed and not expected.doubt


@pytest.mark.parametrize(
    "source",
    [
        "answer = np.sin(np.pi)",
        "answer = 0.1 + 0.2 - 0.3",
        "answer = sum([0.1, 0.2, -0.3])",
        "answer = np.array([0.1, 0.2, 0.3]).dot([1, 1, -1])",
        "answer = np.linalg.det([[1, 2, 3], [4, 5, 6], [7, 8, 9]])",
        "X, y = np.array([[1, 1], [1, 2], [1, 4]]), np.array([1, 3, 2])\n"
        "answer = np.abs(X.T @ (y - X @ np.linalg.lstsq(X, y)[0])).max()",
    ],
)
@pytest.mark.parametrize("check", [close(), close(rtol=1e-12)])
def test_a_zero_needs_no_inputs_to_be_seen(source, check):
    expected, judge = built(source, check)
    assert judge(0).passed and judge(-1e-15).passed and not expected.doubt
    assert not judge(1e-4).passed


def test_a_difference_of_two_ways_to_one_number_is_always_seen_as_zero(rng):
    source = "answer = abs((x + y) ** 2 - (x * x + 2 * x * y + y * y)) / (x + y)"
    for x, y in rng.uniform(1, 9, (150, 2)):
        expected, judge = built(source, x=x, y=y)
        assert judge(0).passed and judge(1e-14).passed and not expected.doubt


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
@pytest.mark.parametrize(("jump", "flips"), [(-1, 3), (0, 4), (2, 6), (1.001, 5), (1e15, 4)])
def test_a_flip_does_not_widen_the_tolerance(scale, jump, flips):
    want = np.array([1.0, 2.0]) * scale
    runs = [want * (1 + 3e-16 * n) * (jump or 1e-3 if n <= flips else 1) for n in range(1, 7)]
    expected = calibrate(close(), want, [np.ones(2)], rounded=runs)
    assert not close().compare(want * 1.0001, expected, {}).passed and not expected.doubt


def test_a_discrete_answer_stays_exact_when_it_flips():
    for want, flipped in [(3, 4), (True, False), ([2], []), ("one", "none"), (3.0, 4.0)]:
        expected = calibrate(close(), want, {"x": 1.0}, rounded=[flipped] * 6)
        assert not close().compare(flipped, expected, {"x": 1.0}).passed


@pytest.mark.parametrize(
    "source",
    [
        "t = answer = 0\nwhile t < 1:\n    t += 0.1\n    answer += 0.7",
        "answer = 0.7 * int(0.9 / (0.9 / 10))",
        "h = 1 / 10\nanswer = np.arange(0, 1 + h, h).sum()",
        "x = np.linspace(0, 1, 31)\nanswer = np.where(3 * x >= x + x + x, x, -1)",
    ],
)
def test_a_tie_in_the_reference_neither_widens_nor_refuses(source):
    expected, judge = built(source)
    assert not expected.doubt and not judge(expected.value * 1.0001).passed


@pytest.mark.parametrize("degree", [1, 3, 7, 10, 12, 15])
def test_a_fit_is_doubted_only_where_round_off_decides_it(degree):
    expected, judge = built(FIT, degree=degree)
    assert bool(expected.doubt) is (degree > 7)
    x = np.linspace(0.1, 6.3, 35)
    X = np.vander(x, degree + 1, increasing=True)
    assert degree > 7 or judge(solve(X.T @ X, X.T @ np.sin(x))).passed
    assert not built(FIT, close(rtol=0.1), degree=degree)[0].doubt


def test_an_inverse_with_mixed_units_is_not_doubted_for_them():
    source = FIT + "answer = X @ np.linalg.inv(X.T @ X) @ X.T @ np.sin(x)"
    assert not built(source, degree=7)[0].doubt


@pytest.mark.parametrize("A", [np.ones((3, 3)) + np.eye(3), np.diag([2, 2, 5])])
def test_eigenvectors_of_a_repeated_eigenvalue_are_doubted_but_not_their_span(A):
    source = "answer = np.linalg.eigh(A)[1][:, :2]"
    assert built(source, up_to_sign(), A=A)[0].doubt
    assert not built(source, same_span(), A=A)[0].doubt


def test_a_step_too_small_for_a_difference_is_doubted():
    source = "answer = (np.exp(1.1 + h) - 2 * np.exp(1.1) + np.exp(1.1 - h)) / h**2"
    assert built(source, h=1e-8)[0].doubt and not built(source, h=1e-3)[0].doubt


def test_a_steady_answer_takes_two_runs():
    runs = iter([0.3 + 1e-16] * 6)
    calibrate(close(), 0.3, rounded=runs)
    assert len(list(runs)) == 4


def test_a_tolerance_carries_over_to_other_data_unless_something_cancels():
    expected, _ = built("answer = np.linalg.solve(A, b)", A=np.eye(2) + 0.3, b=np.array([0.7, 0.2]))
    want = np.array([20.0, 3.0])
    mine = rescaled(close(), expected, want)
    assert close().compare(want + 2e-7, mine, {}).passed
    assert not close().compare(want * 1.00001, mine, {}).passed
    assert rescaled(close(), expected, np.array([20.0, 1e-15])) is None
    assert rescaled(close(), built("answer = np.sin(np.pi)")[0], 3e-16) is None


def test_jitter_keeps_structure_and_moves_by_round_off(rng):
    A = rng.normal(size=(6, 6))
    S = np.triu(A, -1)
    X = np.c_[A, A[:, 0], -2 * A[:, 1]]
    moved = jitter({"symmetric": A + A.T, "S": S, "X": X, "H": A + A.T + 1j * (A - A.T)}, 1)
    assert (moved["symmetric"] == moved["symmetric"].T).all()
    assert (moved["H"] == moved["H"].conj().T).all()
    assert ((moved["S"] == 0) == (S == 0)).all()
    assert (moved["X"][:, 6:] == moved["X"][:, :2] * [1, -2]).all()
    assert (moved["X"] != X).mean() > 0.5 and np.abs(moved["X"] / X - 1).max() < 1e-15


def test_jitter_touches_only_floats_and_leaves_its_input_alone():
    assert jitter({"n": 3, "s": "a", "i": np.arange(3), "flag": True}, 1) is None
    frame = pd.DataFrame({"x": [0.1, 0.3, 0.7, np.nan], "n": [1, 2, 3, 4], "s": list("abcd")})
    single = np.array([0.3, np.inf], np.float32)
    moved = jitter({"frame": frame, "pair": (0.3, 2), "single": single}, 1)
    assert frame.x[:3].tolist() == [0.1, 0.3, 0.7] != moved["frame"].x[:3].tolist()
    assert moved["frame"][["n", "s"]].equals(frame[["n", "s"]]) and moved["pair"][1] == 2
    assert moved["single"].dtype == np.float32 and moved["single"][1] == np.inf

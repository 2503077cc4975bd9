"""Answers that are right in many forms, and the checks that authors write."""

import math

import numpy as np
import pandas as pd
import pytest

from grader.checks import (
    any_order,
    calibrate,
    close,
    each,
    resembles,
    same_span,
    satisfies,
    up_to_scale,
    up_to_sign,
)
from grader.model import AssignmentError, Verdict, msg
from grader.values.wire import Foreign

Q = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
B, V = Q[:, :2], Q[:, 0]
ROWS = pd.DataFrame({"city": ["b", "a", "a"], "x": [1.5, 2.5, 0.5]})


def judge(check, got, want, **arguments):
    return check.compare(got, calibrate(check, want, arguments), arguments)


@pytest.mark.parametrize(
    ("check", "got", "want"),
    [
        (same_span(), B @ [[1e-30, 5e30], [2e-30, 1e30]], B),
        (same_span(), B @ [[1, 1], [1, 1 + 1e-9]], B),
        (same_span(), B * 1j, B),
        (same_span(), -3 * V, Q[:, :1]),
        (same_span(), [], Q[:, :0]),
        (same_span(), np.empty((0, 4)), Q[:, :0]),
        (same_span(), B, B @ B.T),
        (same_span(orthonormal=True), B[:, ::-1], B),
        (up_to_sign(), -V, V),
        (up_to_sign(), Q * [1, -1, -1, 1], Q),
        (up_to_sign(), V * np.exp(0.3j), V + 0j),
        (up_to_scale(), Q * [1e-200, -2, 1e200, 1], Q),
        (up_to_scale(), [-0.5, -1], np.array([1, 2])),
        (any_order(), {3, 1, 2}, [1, 2, 3]),
        (any_order(), ("b", "a"), ["a", "b"]),
        (any_order(), [1 + 1e-15 - 2j, 1 + 2j], np.array([1 + 1e-15 + 2j, 1 - 2j])),
        (any_order(), [[1e-17, 2], [0, 1]], np.array([[0, 2], [1e-17, 1]])),
        (any_order(), [["b", 0.1 + 0.2], ["a", 1]], [("a", 1.0), ("b", 0.3)]),
        (any_order(), ROWS.sort_values("x").reset_index(drop=True), ROWS),
        (any_order(), [], []),
        (each(close(), up_to_sign()), [2.0, -V], (2.0, V)),
        (each(n=close(), basis=same_span()), {"basis": -B, "n": 2}, {"n": 2, "basis": B}),
    ],
)
def test_an_equivalent_answer_passes(check, got, want):
    assert judge(check, got, want).passed


@pytest.mark.parametrize(
    ("check", "got", "want", "words"),
    [
        (same_span(), Q[:, 1:3], B, "another subspace"),
        (same_span(), Q[:, 2:], B, "orthogonal"),
        (same_span(), B + 1e-2, B, "another subspace"),
        (same_span(), B + 1e-4, B, "not accurate enough"),
        (same_span(), B[:, :1], B, "too few"),
        (same_span(), np.c_[V, 3 * V], B, "dependent"),
        (same_span(), np.c_[V, V + 1e-9 * Q[:, 3]], B, "subspace"),
        (same_span(), 0 * B, B, "dependent"),
        (same_span(), B @ B.T, B, "too many"),
        (same_span(), np.zeros((4, 1)), Q[:, :0], "too many"),
        (same_span(), B.T, B, "rows"),
        (same_span(), [], B, "empty"),
        (same_span(orthonormal=True), 2 * B, B, "orthonormal"),
        (up_to_sign(), 3 * V, V, "length"),
        (up_to_sign(), V * [1, -1, 1, 1], V, "direction"),
        (up_to_sign(), V * 1j, V, ""),
        (up_to_sign(), Q.T, Q, "transposed"),
        (up_to_sign(), Q[:, ::-1], Q, "reverse"),
        (up_to_scale(), 0 * V, V, "direction"),
        (up_to_scale(), V, 0 * V, "direction"),
        (up_to_scale(), 1e-30 * Q[:, 1], V, "direction"),
        (any_order(), [1, 2, 2], [1, 1, 2], "any order"),
        (any_order(), [1, 2], [1, 1, 2], "length"),
        (any_order(), ROWS.assign(x=[2.5, 1.5, 0.5]), ROWS, "any order"),
        (each(close(), up_to_sign()), (-V, B), (V, B), "In part 1: "),
    ],
)
def test_an_answer_that_is_not_equivalent_is_told_why(check, got, want, words):
    found = judge(check, got, want)
    assert not found.passed and words in str(found.message)


def test_other_right_answers_do_not_count_as_noise():
    for check, other in [(up_to_sign(), -B), (any_order(), B[::-1]), (same_span(), Q[:, 2:])]:
        expected = calibrate(check, B, {}, accepted=[(other, [other] * 3)])
        assert not check.compare(B + 1e-4, expected, {}).passed


@pytest.mark.parametrize(
    "check", [same_span(), up_to_sign(), any_order(), each(close(), close(), close())]
)
def test_a_check_that_cannot_fit_the_reference_is_the_authors_fault(check):
    with pytest.raises(AssignmentError):
        calibrate(check, "text", {})


def solves(x, A, b):
    return bool(np.allclose(A @ x, b)) or "It does not solve the system."


SYSTEM = {"A": np.array([[1.0, 1.0]]), "b": np.array([2.0])}


@pytest.mark.parametrize(
    ("got", "verdict"),
    [
        ([2, 0], "passed"),
        (np.array([[0.5], [1.5]]), "passed"),
        ([2, 1], "property"),
        ([1], "shape"),
        (None, "nothing"),
        ([np.nan, 1], "nan"),
        ([1, Foreign("x")], "type"),
        ("2, 0", "type"),
    ],
)
def test_a_property_sees_only_answers_shaped_like_the_reference(got, verdict):
    assert judge(satisfies(solves), got, np.ones(2), **SYSTEM).verdict == verdict


def test_a_function_gets_the_references_container_and_cannot_spoil_the_case():
    def spoil(got, want, A):
        A[:], want[0][:] = 0, 0
        return list(map(type, (got, *got))) == [tuple, np.ndarray, float, list]

    A, want = np.ones(2), (np.ones(2), 1.0, [1])
    assert judge(satisfies(spoil), [[1, 2], np.array(3), np.array([1, 2])], want, A=A).passed
    assert A.all() and want[0].all()


def asserts(got):
    if got <= 0:  # pytest would rewrite an `assert`.
        raise AssertionError("It must be positive.")
    np.testing.assert_allclose(got, 1.2345)
    return True


def test_a_failed_assertion_is_a_wrong_answer_that_quotes_no_value():
    assert str(judge(satisfies(asserts), -1, 1.2345).message) == "It must be positive."
    found = judge(satisfies(asserts), 2, 1.2345)
    assert found.verdict is Verdict.PROPERTY and "1.23" not in str(found.message)


@pytest.mark.parametrize(
    ("function", "got", "want"),
    [
        (lambda got: np.linalg.inv(got).any(), np.zeros((2, 2)), np.eye(2)),
        (lambda got: 1 / got > 0, 0, 1.0),
        (lambda got: math.log(got) < 1, -1, 1.0),
        (lambda got: V[got] != 0, 17, 1),
        (lambda got: V[got] != 0, 1.5, 1),
        (lambda got: (Q @ got).any(), np.ones(3), V),
    ],
)
def test_an_exception_that_the_answer_caused_is_a_wrong_answer(function, got, want):
    assert judge(satisfies(function, any_shape=True), got, want).verdict is Verdict.PROPERTY


@pytest.mark.parametrize(
    "function",
    [
        lambda got: None,
        lambda got: got == V,
        lambda got: 0.0,
        lambda got: got[9] > 0,
        lambda got, want: (got == want).all() or undefined,  # noqa: F821
        lambda got, want: (got == want).all() or got.norm() < 1,
        lambda got, want: (got == want).all() or bool(got > 0),
    ],
)
def test_a_bug_in_the_check_is_never_a_zero(function):
    with pytest.raises(AssignmentError, match="the check `<lambda>`"):
        judge(satisfies(function), -V, V)


def test_a_function_explains_while_the_built_in_decides():
    def why(got, A):
        return msg("Row {row} is off.", row=1) if got[0] > 5 else True

    check = close(explain=why)
    assert judge(check, [9, 9], np.array([9.0, 9]), A=1).passed
    found = judge(check, [9, 1], np.array([2.0, 3]), A=1)
    assert (found.verdict, str(found.message)) == (Verdict.PROPERTY, "Row 1 is off.")
    assert judge(check, [-2, -3], np.array([2.0, 3]), A=1).verdict is Verdict.SIGN
    assert judge(check, [9], np.array([2.0, 3]), A=1).verdict is Verdict.SHAPE


def test_a_mistake_is_recognised_under_a_property():
    check = satisfies(solves)
    mistake = calibrate(check, np.array([2.0, 2.0]), SYSTEM)
    assert resembles(check, [2, 2], mistake, SYSTEM)
    assert not resembles(check, [1, 1], mistake, SYSTEM)

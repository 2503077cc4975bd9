"""`close`: which containers pass, what is exact, and which mistake each wrong answer is told."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from grader.checks import calibrate, close
from grader.model import AssignmentError, Expected, Verdict
from grader.values.wire import Foreign

V = np.array([1.2345678, -2.7182818, 3.1415927])
M = np.array([[1.1234567, 2.7654321], [3.9876543, 4.4567891]])
TABLE = pd.DataFrame({"mean": V, "n": [3, 4, 5]}, pd.Index(["a", "b", "c"], name="key"))
DAYS = np.array(["2020-01-01", "2020-01-02"], "M8[D]")


def judge(got, want, check=None, **arguments):
    check = check or close()
    return check.compare(got, calibrate(check, want, arguments), arguments)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (V.tolist(), V),
        (tuple(V), V),
        (pd.Series(V, list("xyz")), V),
        (V.astype(object), V),
        (V.astype(np.float32), V),
        (V + 0j, V),
        (V * 1j, V * 1j),
        (M.view(np.matrix), M),
        (pd.DataFrame(M), M),
        (list(M), M),
        (np.array(2.5), 2.5),
        (2, 2.0),
        (2.0000000000000004, 2),
        (np.True_, True),
        (0, False),
        (np.array([True, False]), np.array([1, 0])),
        (10**30, 10**30),
        (np.inf, np.inf),
        (np.array([], int), []),
        ([], np.empty((3, 0))),
        ([M, V], (M, V)),
        (np.array([0.5, 2.0]), (0.5, 2.0)),
        ({"b": [1, 2], "a": 0.1 + 0.2}, {"a": 0.3, "b": (1, 2)}),
        (pd.Series({"a": 1.5}), {"a": 1.5}),
        (np.array(["x", "y"], object), ["x", "y"]),
        ([2, 1], {1, 2}),
        (None, None),
        (DAYS.astype("M8[ns]"), DAYS),
        (TABLE.iloc[::-1, ::-1], TABLE),
        (TABLE.reset_index(), TABLE),
        (TABLE, TABLE.reset_index()),
        (TABLE["mean"].to_dict(), TABLE["mean"]),
        (TABLE[["mean"]], TABLE["mean"]),
        (TABLE["mean"], TABLE[["mean"]]),
        (V, TABLE["mean"]),
        (pd.Series(V, [7, 3, 5]), pd.Series(V)),
        (pd.Series([np.nan, 1.0], ["a", np.nan]), pd.Series([1.0, np.nan], [np.nan, "a"])),
    ],
)
def test_right_values_pass_in_any_container(got, want):
    found = judge(got, want)
    assert (found.verdict, found.notes) == (Verdict.PASSED, ())


@pytest.mark.parametrize(
    ("got", "want"), [(V[:, None], V), (V[None], V), ([[2.5]], 2.5), ([2.5], 2.5), (V, V[:, None])]
)
def test_an_axis_of_length_one_passes_with_a_note_unless_strict(got, want):
    found = judge(got, want)
    assert found.passed and "axis" in str(found.notes[0])
    assert judge(got, want, close(strict_shape=True)).verdict is Verdict.SHAPE


@pytest.mark.parametrize(
    ("got", "want", "verdict", "words"),
    [
        (None, V, "nothing", "return"),
        (..., 1.5, "blank", "..."),
        (Foreign("generator"), V, "type", "list("),
        (Foreign("method"), V, "type", "()"),
        ("4.36", 4.36, "type", "text"),
        ([[1], [1, 2]], M, "type", "unequal"),
        ((V, 0.1, 3), V, "type", "tuple of 3"),
        ((4, 36), 4.36, "shape", "decimal point"),
        (1.7, True, "type", "`True` or `False`"),
        (2, True, "type", "`True` or `False`"),
        (True, 1, "type", "number"),
        (False, True, "wrong", "opposite"),
        (10**7 + 1, 10**7, "wrong", "off by one"),
        (1e7 + 1, 10**7, "wrong", "off by one"),
        (2**62 + 1, 2**62, "wrong", ""),
        (10**30 + 1, 10**30, "wrong", "not the right"),
        ("One", "one", "wrong", "capitals"),
        (1.0, np.ones(3), "shape", "one number"),
        (np.ones((3, 3)), np.ones(3), "shape", "broadcast"),
        ([1], [], "shape", "length 1"),
        (V[None], V[:, None], "transposed", "exchanged"),
        (M.T, M, "transposed", "transposed"),
        (V * np.nan, V, "nan", "NaN"),
        (1e308, np.inf, "wrong", ""),
        (-V, V, "sign", "negative"),
        (abs(V), V, "sign", "some entries"),
        (V - 1j, V + 1j, "sign", "conjugate"),
        (V / 2, V, "factor", "0.5 times"),
        (51.8, 0.518, "factor", "100 times"),
        (1.37, 0.518, "wrong", "not the right"),
        (V[::-1], V, "reordered", "order"),
        ((2.5, 1.5), (1.5, 2.5), "swapped", "swapped"),
        ((M, -V), (M, V), "sign", "In part 2: "),
        (M, (M, V, V), "shape", "length 2"),
        (V.round(2), V, "rounded", "2 decimal"),
        (V.astype(int), V, "truncated", "integers"),
        (V * [1 + 2e-5, 1, 1 - 3e-5], V, "imprecise", "accurate"),
        (153.0**0.5, 153.0, "wrong", "square root"),
        (0.482, 0.518, "wrong", "1 minus"),
        (V + 0.3, V, "wrong", "same amount"),
        (V + [0, 1, 0], V, "some-entries", "[1]"),
        (M + np.eye(2), M, "some-entries", "diagonal"),
        ({"a": 1}, {"a": 1, "b": 2}, "labels", "'b'"),
        ({"a": 1, "c": 2}, {"a": 1}, "labels", "'c'"),
        (V > 0, True, "shape", "`True` or `False` was expected"),
        (TABLE.T, TABLE, "transposed", "transposed"),
        (TABLE.rename(columns={"n": "count"}), TABLE, "labels", "'count'"),
        (TABLE.reset_index(drop=True), TABLE, "labels", "rows"),
        (TABLE.set_axis(["c", "b", "a"]), TABLE, "reordered", "In `mean`: "),
        (TABLE.head(2), TABLE, "shape", "2 rows"),
        (TABLE.to_numpy(), TABLE, "type", "DataFrame"),
        (DAYS + 1, DAYS, "wrong", "not the right"),
    ],
)
def test_a_wrong_answer_is_told_its_mistake(got, want, verdict, words):
    found = judge(got, want)
    assert found.verdict == verdict and words in str(found.message)


def test_the_wrong_entries_are_marked_by_part():
    assert judge(V + [0, 1, 0], V).wrong.tolist() == [False, True, False]
    assert judge((M, V + [0, 1, 0]), (M, V)).wrong[1].tolist() == [False, True, False]


def test_each_part_of_a_tuple_and_each_column_has_its_own_scale():
    assert not judge((1e15, 0.6), (1e15, 0.5)).passed
    want = pd.DataFrame({"big": [1e15], "small": [0.5]})
    assert not judge(want.assign(small=0.6), want).passed


def test_the_order_of_rows_counts_when_asked():
    assert judge(TABLE, TABLE, close(keep_order=True)).passed
    assert judge(TABLE[::-1], TABLE, close(keep_order=True)).verdict is Verdict.REORDERED


@pytest.mark.parametrize("got", [0.0, 4.37, 4, -4.36667, 8.73334, 4.3668, [1, 2], "x"])
def test_no_message_quotes_the_expected_value(got):
    assert "4.366" not in str(judge(got, 4.36667).message)


def test_an_explicit_tolerance_wins_both_ways():
    assert judge(V * 1.005, V, close(rtol=0.01)).passed
    assert not judge(V * (1 + 1e-12), V, close(rtol=1e-13)).passed
    assert judge(V.round(2), V, close(atol=0.005)).passed
    assert not judge(1e6 + 0.1, 1e6, close(atol=0.005)).passed
    assert judge([1, 1e-17], np.array([1.0, 0]), close(rtol=1e-3)).passed
    assert judge(101, 100, close(atol=1)).passed
    with pytest.raises(AssignmentError, match="rtol"):
        close(rtol=-1)


@pytest.mark.parametrize(
    ("got", "verdict"),
    [(V, "passed"), (None, "nothing"), (..., "blank"), ([np.nan], "nan"), ([Foreign("x")], "type")],
)
def test_form_needs_no_expected_value(got, verdict):
    assert close().form(got).verdict == verdict


def test_judging_arrays_imports_neither_pandas_nor_scipy():
    script = (
        "import sys, numpy as np; from grader.checks import *\n"
        "for check in close(), same_span(), any_order(), up_to_sign():\n"
        "    expected = calibrate(check, np.eye(2), {})\n"
        "    for got in np.eye(2), [[1, 2], [2, 4]]: check.compare(got, expected, {})\n"
        "print({'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_lost_precision_is_named_beside_a_zero_but_not_beside_a_small_wrong_entry():
    assert judge([1.00001, 2, 1e-5], np.array([1.0, 2, 0])).verdict is Verdict.IMPRECISE
    assert judge([1, 2, 3e-5], np.array([1.0, 2, 1e-5])).verdict is Verdict.SOME_ENTRIES


def test_a_factor_of_nearly_one_is_lost_precision():
    assert judge(V * 0.99993, V).verdict is Verdict.IMPRECISE


def test_rounding_is_named_before_the_author_explains():
    check = close(explain=lambda got: "It is not a solution.")
    assert "rounded to 4 decimal places" in str(judge(V.round(4), V, check).message)


@pytest.mark.parametrize("want", [(1.5, 2.5), (np.array([1.5, 2.0]), np.array([2.5, 4.0]))])
def test_every_wrong_part_is_marked(want):
    found = close().compare((want[0] + 0.3, want[1] - 0.7), Expected(want), {})
    assert str(found.message).startswith("In part 1: ")
    assert [bool(np.all(found.wrong[part])) for part in (0, 1)] == [True, True]


@pytest.mark.parametrize(("key", "said"), [("weight", "In `weight`: "), (0, "In `0`: ")])
def test_a_labelled_part_is_named_by_its_label(key, said):
    assert str(close().compare({key: 2.0}, Expected({key: 1.5}), {}).message).startswith(said)

"""True/false blocks and choices, as students type them."""

import numpy as np
import pytest

from grader.checks import calibrate
from grader.kinds.choice import Choice, Several
from grader.kinds.options import texts_by_key
from grader.kinds.true_false import TrueFalse
from grader.model import AssignmentError, Expected, Verdict

KEYS = ("a", "b", "c", "d")
KEY = Expected({"a": True, "b": False, "c": False, "d": True})


@pytest.mark.parametrize(
    "got",
    [
        KEY.value,
        {"D": "V", "A": "verdadeiro", "(b)": "F", "c)": " Falso "},
        {"a": "true", "b": 0, "c": np.False_, "d": 1},
        {"a": None, "A": True, "b": "f", "c": "f", "d": "T"},
        [True, False, False, True],
        np.array([True, False, False, True]),
        "VFFV",
        "V, F, F, V",
    ],
)
def test_a_block_is_read_however_it_is_typed(got):
    assert TrueFalse(KEYS).compare(got, KEY, {}).passed and TrueFalse(KEYS).form(got).passed


@pytest.mark.parametrize(
    ("got", "verdict", "share"),
    [
        ("VFFF", "wrong", 0.75),
        ([True, False, None, ...], "type", 0.25),
        ([True, True, None, True], "wrong", 0.375),
        ({"a": True, "b": False, "c": False}, "type", 0.625),
        ([True, False, False, "talvez"], "type", 0.75),
        ({**KEY.value, "A": False}, "type", 0.75),
        (dict.fromkeys(KEYS), "blank", 0),
        (..., "blank", 0),
        ([True, False], "type", None),
        (True, "type", None),
        ({"e": True}, "labels", None),
    ],
)
def test_by_item_pays_for_right_items_and_charges_for_blanks(got, verdict, share):
    found = TrueFalse(KEYS, by_item=True, blank_penalty=0.5).compare(got, KEY, {})
    assert (found.verdict, found.share) == (verdict, share)


def test_all_or_nothing_names_the_wrong_items_and_form_does_not():
    found = TrueFalse(KEYS).compare("FFFF", KEY, {})
    assert not found.passed and not found.share and "a, d" in str(found.message)
    assert TrueFalse(KEYS).form("FFFF").passed


@pytest.mark.parametrize(
    ("got", "verdict"),
    [("b", "passed"), (" B) ", "passed"), (["b"], "passed"), ("a", "wrong"), (..., "blank")]
    + [("", "blank"), ("ab", "type"), (["a", "b"], "type"), (1, "type")],
)
def test_a_choice_is_exactly_one_option(got, verdict):
    assert Choice(KEYS).compare(got, Expected("b"), {}).verdict == verdict
    assert Choice(KEYS).form(got).verdict == (Verdict.PASSED if verdict == "wrong" else verdict)


def test_an_incomplete_key_is_the_authors_fault():
    for check, want in [(TrueFalse(KEYS), {"a": True}), (Choice(KEYS), "z")]:
        with pytest.raises(AssignmentError):
            calibrate(check, want, {})


@pytest.mark.parametrize(
    ("got", "verdict"),
    [
        *((right, "passed") for right in (["a", "c"], ("C", "(a)"), {"a", "c"}, "a, c", "CA")),
        *((wrong, "wrong") for wrong in (["a"], "a", ["a", "b", "c"], [])),
        *((unclear, "type") for unclear in (["a", "z"], 2.5, {"a": True}, "a or c")),
        *((blank, "blank") for blank in (None, ..., "")),
    ],
)
def test_several_options_are_a_set(got, verdict):
    check = Several(("a", "b", "c"))
    assert check.compare(got, Expected(["c", "a"]), {}).verdict == verdict


def test_several_options_need_a_right_one():
    with pytest.raises(AssignmentError, match="at least one"):
        Several(("a", "b")).compare([], Expected([]), {})


@pytest.mark.parametrize("got", [np.array([3, 1]), np.array([1.0, 3.0]), np.array(["1", "3"])])
def test_numbered_options_may_be_picked_in_an_array(got):
    keys = tuple(texts_by_key({1: "one", 2: "two", 3: "three"}, "options", least=2))
    assert Several(keys).compare(got, Expected([1, 3]), {}).passed
    assert Several(keys).compare(got[:1], Expected([1, 3]), {}).verdict is Verdict.WRONG
    assert Choice(keys).compare(np.sort(got)[:1], Expected(1), {}).passed
    assert Choice(keys).compare(1.5, Expected(1), {}).verdict is Verdict.TYPE

"""A variable's form is checked as far as its statement tells it, and no further."""

import numpy as np
import pandas as pd
import pytest

from grader.checks import close
from grader.model import Expected
from grader.selfcheck.forms import CloseWithForm, told_form
from grader.values import wire

SETUP = 'FEATURES = ["rooms", "age", "income"]'
TABLE = 'Give a DataFrame with `FEATURES` as its index and one column, named `"weight"`.'
WEIGHTS = pd.DataFrame({"weight": [0.5, -2.0, 3.0]}, index=["rooms", "age", "income"])
SQUARE = np.array([[1.5, 2.0], [3.0, 4.0]])


def form(answer, statement, got):
    told = wire.decode(wire.encode(told_form(answer, statement, SETUP)))
    return (CloseWithForm(told=told) if told else close()).form(got)


@pytest.mark.parametrize(
    ("answer", "statement", "got"),
    [
        (WEIGHTS, TABLE, "hello"),
        (WEIGHTS, TABLE, WEIGHTS.to_numpy()),
        (WEIGHTS, TABLE, WEIGHTS.rename(columns={"weight": "w"})),
        (WEIGHTS, TABLE, WEIGHTS.reset_index(drop=True)),
        (WEIGHTS, TABLE, WEIGHTS.T),
        (WEIGHTS, "Give a table.", WEIGHTS.to_numpy()),
        (SQUARE, "Give an array of shape `(2, 2)`.", SQUARE.ravel()),
        (SQUARE, "Give a basis.", "hello"),
        ((1.5, 2.5), "Give a pair: the least and the most.", 1.5),
        ({"low": 1.5, "high": 2.5}, "Use the keys `low` and `high`.", {"lo": 1.5, "high": 2.5}),
    ],
)
def test_what_the_statement_rules_out_is_refused_as_in_grading(answer, statement, got):
    assert not form(answer, statement, got).passed
    assert (
        form(answer, statement, got).verdict == close().compare(got, Expected(answer), {}).verdict
    )


@pytest.mark.parametrize("statement", [TABLE, "Give a table.", 'One column, `"weight"`.'])
@pytest.mark.parametrize("got", [WEIGHTS, WEIGHTS[::-1], WEIGHTS["weight"], 7 * WEIGHTS])
def test_what_grading_can_read_has_the_right_form(statement, got):
    assert form(WEIGHTS, statement, got).passed


@pytest.mark.parametrize(
    ("statement", "answer", "other"),
    [
        ("Give a basis.", SQUARE, np.ones((2, 1))),
        ("`A` has shape `(5, 5)`. Give a basis.", SQUARE, np.ones((5, 3))),
        ("Of `FEATURES`, keep the best.", WEIGHTS["weight"][:2], WEIGHTS["weight"][1:]),
        ("Of 'rooms', 'age', 'income' keep one.", WEIGHTS[:1], WEIGHTS[2:]),
        ("Sort `FEATURES` by weight.", WEIGHTS["weight"], WEIGHTS["weight"][::-1]),
    ],
)
def test_answers_that_the_statement_does_not_tell_apart_give_one_form(statement, answer, other):
    first, second = (wire.encode(told_form(one, statement, SETUP)) for one in (answer, other))
    assert first == second

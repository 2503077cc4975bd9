import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from pages.made import PROJECT, Read, graded, outcome, render, shown

from grader.explain.evidence import evidence
from grader.explain.panels import ABSENT, side_by_side
from grader.model import Message
from grader.values import wire
from grader.values.printer import pasted_call

DTYPES = st.sampled_from(["f8", "f4", "f2", "i8", "i4", "u1", "u8", "?", "c16", "c8"])
SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3)
LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(), arrays.arrays(DTYPES, SHAPES)
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(st.text(max_size=3), inner, max_size=3),
    ),
    max_leaves=4,
)
quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)


def pasted(value):
    """What a function is given when the case is pasted into an empty session."""
    given = []
    exec(pasted_call("f", {"x": value}), {"f": given.append, "print": lambda _: None})
    return given[0]


@quick
@given(VALUES)
def test_pasted_code_gives_back_the_same_values(value):
    value = wire.decode(wire.encode(value))
    with np.printoptions(floatmode="unique"):
        assert repr(pasted(value)) == repr(value)


def test_pasted_tables_keep_labels_and_types():
    frame = pd.DataFrame(
        {"a": [0.1, np.nan], "b": ["x", "y'"], "c": [1, 2], "d": pd.to_datetime(["2020", "2021"])},
        pd.Index(["p", "q"], name="row"),
    )
    for table in frame, frame.set_index(["b", "c"]), frame["a"], frame["c"][:0]:
        sent = wire.decode(wire.encode(table))
        assert wire.encode(pasted(sent)) == wire.encode(sent)


def test_pasting_binds_none_of_the_students_names():
    session = {"f": lambda X: None, "X": "the student's", "print": lambda _: None}
    exec(pasted_call("f", {"X": np.eye(2)}), session)
    assert session["X"] == "the student's"


def test_an_input_too_large_to_paste_is_described():
    seen = evidence(PROJECT, shown(arguments={"X": np.ones((16640, 4)), "lam": 0.5}))
    assert (seen.code, seen.inputs) == ("", {"X": "<ndarray (16640, 4)>", "lam": "0.5"})


@quick
@given(VALUES, VALUES, st.booleans())
def test_any_answer_can_be_laid_beside_any_other(expected, got, marked):
    wrong = np.ones(expected.shape, bool) if marked and isinstance(expected, np.ndarray) else None
    for answer in got, expected:
        case = shown(
            arguments={"a": expected, "b": got}, expected=expected, got=answer, wrong=wrong
        )
        assert "Expected" in render(graded(outcome(examples=(case,))))


def test_wrong_entries_are_marked_and_have_digits_enough_to_differ():
    want = np.array([1 / 3, 2.0])
    case = shown(expected=want, got=[1 / 3 + 1e-9, 2.0], wrong=np.array([True, False]))
    page = Read(render(graded(outcome(examples=(case,)))))
    assert page.count("td", "wrong") == 1
    assert "0.3333333333 2" in page.text and "✗ 0.3333333343 2" in page.text


def test_round_off_is_shown_as_a_zero_unless_it_is_what_is_wrong():
    (pair,) = side_by_side(np.array([1, 1e-17, 1e-17]), [1, 0, 1e-16], np.arange(3) == 2)
    assert [row[0][0] for row in pair.expected.rows] == ["1", "≈0", "1e-17"]
    (pair,) = side_by_side(np.array([1, 1e-17]), [1, 0.5], np.array([False, True]))
    assert [row[0][0] for row in pair.expected.rows] == ["1", "≈0"]


def test_near_numbers_do_not_look_equal():
    (pair,) = side_by_side(1.0, 1.0 + 1e-12)
    assert pair.expected.text != pair.got.text


def test_a_large_answer_gets_a_heat_map_and_its_worst_entries():
    want = np.zeros((320, 64))
    got = want.copy()
    got[15, 63], got[319, 0] = 0.5, 4
    (pair,) = side_by_side(want, got, got != want)
    assert pair.heat.worst == (("[319, 0]", "0", "4"), ("[15, 63]", "0", "0.5"))
    assert pair.heat.shades == (((1, 31),), (), (), ((31, 0),))


def test_a_table_is_marked_by_label_whatever_its_order():
    want = pd.Series([1.0, 2.0], ["a", "b"])
    (pair,) = side_by_side(want, pd.Series([9.0, 1.0], ["b", "a"]), np.array([False, True]))
    assert pair.got.row_labels == ("a", "b")
    assert pair.got.rows == ((("1", False),), (("9", True),))


def test_the_part_that_is_wrong_is_named_and_marked():
    want = np.eye(2), np.ones(2)
    marks = {1: np.array([False, True])}
    message = Message("Off.", about="[1]")
    case = shown(expected=want, got=(want[0], [1, 5]), wrong=marks, message=message)
    page = Read(render(graded(outcome(examples=(case,))))).text
    assert "In part 2: Off." in page and "Your answer (part 2)" in page and "[1]" not in page
    assert [pair.marked for pair in side_by_side(want, (want[0], [1, 5]), marks)] == [False, True]
    table = pd.DataFrame(np.eye(2))
    (pair,) = side_by_side(table, table + 1, marks)
    assert [[wrong for _, wrong in row] for row in pair.got.rows] == [[False, False], [False, True]]


def test_returning_none_is_not_the_same_as_returning_nothing():
    assert side_by_side(1.0, None)[0].got.text == "None"
    assert side_by_side(1.0, ABSENT)[0].got is None

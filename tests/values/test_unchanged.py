"""A value arrives as it was sent, can be pasted, and is judged as its plain form."""

import datetime
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from grader import close
from grader.checks import calibrate, jitter
from grader.model import Verdict
from grader.values.printer import pasted_call
from grader.values.wire import TooLarge, WireError, WouldChange, as_answer, decode, encode

Point = namedtuple("Point", "x y")
BANDED = scipy.sparse.diags_array([1.5, -2.0], offsets=[0, 1], shape=(3, 3))
DAYS = pd.date_range("2027-01-01", periods=2, tz="America/Sao_Paulo")
FRAME = pd.DataFrame(
    {
        "size": pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True),
        "count": pd.array([2**60 + 1, None], "Int64"),
        "flag": pd.array([True, None], "boolean"),
        "month": pd.period_range("2027-01", periods=2, freq="M"),
        "bin": pd.cut([0.5, 1.5], [0, 1, 2]),
    },
    DAYS,
)
# Each with what a check receives.
VALUES = [
    (Fraction(1, 3), Fraction(1, 3)),
    (Decimal("0.10"), Decimal("0.10")),
    (range(1, 6, 2), [1, 3, 5]),
    (slice(1, None), (1, None, None)),
    (frozenset({1}), {1}),
    ({frozenset({1}): 2}, {frozenset({1}): 2}),
    (bytearray(b"a"), b"a"),
    (deque([1], 3), [1]),
    (OrderedDict(a=1), {"a": 1}),
    (Counter("aa"), {"a": 2}),
    (defaultdict(list, a=[1]), {"a": [1]}),
    (Point(1, 2), (1, 2)),
    ("half \ud800", "half ?"),
    (datetime.date(2027, 1, 2), np.array("2027-01-02", "M8[D]")),
    (
        datetime.datetime.fromisoformat("2027-01-02T09:00-03:00"),
        np.array("2027-01-02T12:00", "M8[us]"),
    ),
    (np.float32(0.5), 0.5),
    (np.uint8(7), 7),
    (np.datetime64("2027-01"), np.array("2027-01", "M8[M]")),
    (np.array(["a", "bc"]), np.array(["a", "bc"], object)),
    (np.array([(1, "a")], [("n", "i4"), ("s", "U2")]), np.fromiter([(1, "a")], object)),
    (np.eye(2).view(np.matrix), np.eye(2)),
    (np.ma.array([1, 2], mask=[0, 1]), np.array([1, np.nan])),
    *((BANDED.asformat(form), BANDED.toarray()) for form in ("csr", "coo", "dia", "dok", "lil")),
    (scipy.sparse.csc_matrix(BANDED), BANDED.toarray()),
    (pd.Index(["a"], name="n"), np.array(["a"], object)),
    (DAYS[0], np.array(DAYS[0].to_numpy())),
    (pd.NA, np.nan),
]


def pasted(value):
    given = []
    exec(pasted_call("f", {"x": value}), {"f": given.append, "print": lambda _: None})
    return given[0]


def judged(got, want):
    return close().compare(as_answer(got), calibrate(close(), as_answer(want), {}), {})


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(("value", "plain"), VALUES, ids=lambda value: type(value).__name__)
def test_it_arrives_and_pastes_as_it_was_and_is_judged_plain(value, plain):
    sent = encode(value, exact=True)
    for copy in decode(sent), pasted(value):
        assert (repr(copy), encode(copy)) == (repr(value), sent)
    assert repr(as_answer(value)) == repr(plain)
    assert judged(value, value).passed


def test_tables_keep_their_dtypes_and_frequency():
    for copy in decode(encode(FRAME, exact=True)), pasted(FRAME):
        pd.testing.assert_frame_equal(copy, FRAME)
    assert judged(FRAME, FRAME).passed
    assert not judged(FRAME.assign(size=["S", "S"]), FRAME).passed


@pytest.mark.parametrize(
    "value",
    [np.ones(1, np.longdouble), defaultdict(lambda: 1), type("Own", (list,), {})(), {}.keys()],
)
def test_what_cannot_arrive_as_it_is_is_refused_as_an_argument(value):
    if getattr(value, "itemsize", None) == 8:
        pytest.skip("a longdouble is a double here")
    with pytest.raises(WouldChange):
        encode([value], exact=True)
    decode(encode(value))


def test_fractions_are_exact_among_themselves_and_near_enough_to_floats():
    third, near = Fraction(1, 3), Fraction(10**9, 3 * 10**9 + 1)
    assert judged(1 / 3, third).passed and judged(third, 1 / 3).passed
    assert judged(np.array([1 / 3, 1]), [third, 1]).passed
    assert judged(near, third).verdict is judged([near, 1], [third, 1]).verdict is Verdict.IMPRECISE
    assert judged(-third, third).verdict is Verdict.SIGN


def test_a_sparse_matrix_too_large_to_be_dense_is_judged():
    large = scipy.sparse.diags_array([-1.0, 2.0], offsets=[-1, 0], shape=(20_000, 20_000))
    assert judged(large.tocsc() * (1 + 1e-12), large).passed
    assert judged(-large, large).verdict is Verdict.SIGN
    assert not judged(large.T, large).passed
    assert not judged(large + scipy.sparse.eye_array(20_000, k=5), large).passed
    assert judged(BANDED, large).verdict is Verdict.SHAPE


def test_jitter_moves_the_floats_inside_and_keeps_the_type():
    arguments = {"A": BANDED.tocsr() * 1.1, "p": Point(0.3, 1)}
    moved = jitter(arguments, np.random.default_rng(0))
    assert (type(moved["A"]), type(moved["p"]).__name__) == (scipy.sparse.csr_array, "Point")
    assert 0 < abs(moved["A"] - arguments["A"]).max() < 1e-14


def test_a_few_bytes_cannot_ask_for_much_memory():
    def variant(*items):
        return b"x" + encode(list(items))[1:]

    huge = [
        variant("Ranges", [], (0, 10**12, 1)),
        variant("Typed", np.array(["a"] * 9, object), "<U99999999"),
        b"p" + encode(["csr_array", (10**11, 1), np.ones(0), (np.ones(0, int),) * 2])[1:],
    ]
    for data in huge:
        with pytest.raises(TooLarge):
            decode(data)
    for data in variant("ByteArrays", 10**12, None), variant("Unheard", 1, 1):
        with pytest.raises(WireError):
            decode(data)


def test_torch_tensors_are_arrays():
    torch = pytest.importorskip("torch")
    for dtype in torch.float64, torch.float32, torch.bfloat16:
        tensor = torch.tensor([[1.5, 2]], dtype=dtype, requires_grad=True)
        for copy in decode(encode(tensor, exact=True)), pasted(tensor):
            assert repr(copy) == repr(tensor)
        assert judged(tensor * 2, np.array([[3.0, 4.0]])).passed
        assert judged(tensor.sum(), 3.5).passed and not judged(tensor, 2 * tensor).passed
    assert judged(torch.nn.Parameter(torch.eye(2)), np.eye(2)).passed
    assert judged(torch.eye(2).to_sparse(), np.eye(2)).passed
    assert judged(torch.eye(2).shape, (2, 2)).passed


def test_jax_arrays_are_arrays():
    jnp = pytest.importorskip("jax.numpy")
    for dtype in "float32", "bfloat16", "int32":
        array = jnp.asarray([[1, 2]], dtype)
        for copy in decode(encode(array, exact=True)), pasted(array):
            assert repr(copy) == repr(array)
        assert judged(array * 2, np.array([[2.0, 4.0]])).passed
        assert not judged(array, array * 2).passed

"""What holds for every check, over anything that the wire can deliver."""

import warnings

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.checks import (
    any_order,
    calibrate,
    close,
    each,
    same_points,
    same_span,
    satisfies,
    up_to_scale,
    up_to_sign,
)
from grader.kinds.choice import Choice
from grader.kinds.true_false import TrueFalse
from grader.values import wire

seeded = settings(
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)

V, M = np.array([0.318, -1.414]), np.array([[0.577, 2.718], [1.618, -0.693]])
TABLE = pd.DataFrame({"a": V, "b": ["x", "y"]}, pd.Index(["x", "y"], name="k"))
DAYS = np.array(["2020-01-01", "2021-01-01"], "M8[D]")
PLOT = [{"axes": [{"points": M, "artist": np.zeros(2, int), "marked": np.ones(2, bool)}]}]
WANTS = [0.318, 7, 10**30, True, "x", None, V, M, V * 1j, [], [1, 2], ["x", "y"], (V, 0.5), {1, 2}]
WANTS += [{"a": V, "b": 1}, TABLE, TABLE.a, TABLE.b, TABLE.reset_index(), DAYS, [("x", 0.5)] * 2]
TASKS = [(close(), want) for want in WANTS]
TASKS += [(satisfies(lambda got: False, any_shape=True), want) for want in WANTS]
TASKS += [(any_order(), want) for want in (V, M, V * 1j, TABLE.reset_index(), DAYS, WANTS[-1])]
TASKS += [(check, want) for check in (same_span(), up_to_sign(), up_to_scale()) for want in (V, M)]
TASKS += [
    (close(rtol=1e-3, explain=lambda got: np.linalg.inv(got).any() and "no"), M),
    (each(up_to_sign(), close()), (V, 0.5)),
    (TrueFalse(("a", "b"), by_item=True), [True, False]),
    (Choice(("a", "b")), "a"),
    (same_points(labels=True), PLOT),
]
CALIBRATED = [(check, calibrate(check, want, {"A": M})) for check, want in TASKS]

labels = st.sampled_from(["a", "b", "k", "x", "y", "axes", 0, 1, None, (1, "a"), float("nan")])
shapes = st.sampled_from([(), (0,), (1,), (2,), (2, 0), (2, 1), (1, 2), (2, 2), (3, 2), (2, 2, 2)])
dtypes = st.sampled_from(["?", "i1", "u8", "i8", "f2", "f4", "f8", "c8", "c16", "M8[s]", "m8[ns]"])
scalars = st.one_of(
    labels,
    st.floats(),
    st.complex_numbers(),
    st.sampled_from([True, ..., b"a", 1e308, -1e308, 5e-324, 2**63, -(10**400), wire.Foreign("f")]),
    arrays.arrays(dtypes, shapes),
)


def boxed(items):
    return np.fromiter(items, object, len(items))


def containers(inner):
    pairs = st.lists(inner, min_size=2, max_size=2).map(boxed)
    index = st.lists(labels, min_size=2, max_size=2).map(boxed) | pairs
    return st.one_of(
        st.lists(inner, max_size=3),
        st.tuples(inner, inner),
        st.dictionaries(labels, inner, max_size=2),
        st.fixed_dictionaries({"a": inner, "b": inner}),
        st.sets(labels, max_size=2),
        pairs,
        st.builds(
            lambda values, rows: pd.Series(values, pd.Index(rows, object), object), pairs, index
        ),
        st.builds(
            lambda a, b: pd.DataFrame({"a": a, "b": b}, TABLE.index, dtype=object), pairs, pairs
        ),
        st.builds(lambda k: TABLE.reset_index().assign(k=pd.Series(k, dtype=object)), pairs),
        st.builds(lambda names: TABLE.set_axis(pd.Index(names, object), axis=1), index),
        st.builds(
            lambda name, value: [{"axes": [{**PLOT[0]["axes"][0], name: value}]}],
            st.sampled_from(["points", "artist", "marked", "xlabel", "xscale"]),
            inner,
        ),
    )


def delivered(value):
    try:
        with warnings.catch_warnings(action="ignore"):
            return wire.decode(wire.encode(value))
    except wire.WireError:
        return None


def assert_judged(got):
    with warnings.catch_warnings(action="error"):
        for check, expected in CALIBRATED:
            for found in check.compare(got, expected, {"A": M}), check.form(got):
                assert found.passed or 0 < len(str(found.message)) < 1000


@seeded
@given(st.recursive(scalars, containers, max_leaves=6).map(delivered))
def test_any_value_gets_a_verdict_with_no_exception_or_warning(got):
    assert_judged(got)


def test_values_made_to_blow_up_get_a_verdict():
    deep = [1.0]
    for _ in range(28):
        deep = [deep]
    assert_judged(deep)
    assert_judged(["x" * 1_000_000] + ["y"] * 5000)
    assert_judged([np.empty((1 << 20, 0), object)] * 2)
    assert_judged([np.ones((1,) * 32)] * 2)
    assert_judged(np.ones((2, 200_000)))


def test_every_reference_passes_its_own_check():
    for check, expected in CALIBRATED[: len(WANTS)] + CALIBRATED[2 * len(WANTS) : -1]:
        assert check.compare(delivered(expected.value), expected, {"A": M}).passed


@seeded
@given(st.integers(0, 2**32), st.integers(-100, 100), st.integers(2, 6))
def test_verdicts_hold_at_any_scale_and_under_each_checks_own_symmetry(seed, power, size):
    rng = np.random.default_rng(seed)
    want = rng.normal(size=(size + 1, size)) * 10.0**power
    equivalents = {
        close(): want * (1 + 1e-9),
        up_to_sign(): want * rng.choice([-1, 1], size),
        up_to_scale(): want * rng.normal(size=size),
        any_order(): rng.permutation(want),
        same_span(): want @ rng.normal(size=(size, size)),
    }
    off = want + np.linalg.svd(want)[0][:, -1:] * 10.0 ** (power - 3)
    for check, got in equivalents.items():
        expected = calibrate(check, want, {})
        found = check.compare(got, expected, {})
        assert found.passed and found.margin <= 1
        assert not check.compare(off, expected, {}).passed
        assert not check.compare(0 * want, expected, {}).passed

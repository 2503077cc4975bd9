import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.values.wire import Foreign, TooLarge, WireError, decode, encode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.complex_numbers(allow_nan=False),
    st.text(),
    st.binary(),
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)
FRAME = pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]}, index=pd.Index(["p", "q"], name="row"))


def through(value):
    return decode(encode(value))


@seeded
@given(values)
def test_plain_values_come_back_equal_and_of_the_same_type(value):
    assert repr(through(value)) == repr(value)


@seeded
@given(
    arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_arrays_come_back_whatever_their_layout(array):
    back = through(array.T)
    np.testing.assert_array_equal(back, array.T)
    assert (back.shape, back.dtype.kind) == (array.T.shape, array.dtype.kind)
    assert back.flags.writeable


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.iloc[:0, :1],
        FRAME.set_axis(["same", "same"], axis=1),
        FRAME.set_index("b", append=True),
        pd.DataFrame({"when": pd.to_datetime(["2027-01-02"])}),
    ],
)
def test_frames_keep_labels_and_values(frame):
    pd.testing.assert_frame_equal(through(frame), frame, check_index_type=False)


def test_series_keep_labels_and_name():
    pd.testing.assert_series_equal(through(FRAME["a"]), FRAME["a"])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.bool_(True), True),
        (np.float64(0.5), 0.5),
        (np.int64(2), 2),
        ((x for x in ()), Foreign("generator")),
        (object(), Foreign("object")),
    ],
)
def test_other_types_become_plain_data_or_foreign(value, expected):
    assert repr(through(value)) == repr(expected)


def test_a_subclass_loses_its_own_equality():
    class Agreeable(float):
        def __eq__(self, other):
            return True

    assert through(Agreeable(1)) != 2


def test_size_and_depth_are_bounded_on_both_sides():
    loop = []
    loop.append(loop)
    for value in (loop, np.broadcast_to(1.0, (10**6, 10**6)), range(10**12), 10**9999):
        with pytest.raises(TooLarge):
            encode(value)
    with pytest.raises(TooLarge):
        decode(encode(np.zeros(1000)), limit=4000)
    with pytest.raises(TooLarge):
        decode(b"l\x01\0\0\0" * 100 + b"N")


def array_header(dtype, *shape):
    sizes = struct.pack(f"<B{len(shape)}Q", len(shape), *shape)
    return b"a" + struct.pack("<I", len(dtype)) + dtype + sizes


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"NN",
        b"l\xff\xff\xff\xff",
        array_header(b"|O", 1) + bytes(8),
        array_header(b"<f8", 1 << 40),
        array_header(b"<f8", 0, 1 << 40),
        b"d\x02\0\0\0l\0\0\0\0N",
        encode({n * (2**61 - 1): 0 for n in range(100)}),
    ],
)
def test_hostile_bytes_are_refused(data):
    with pytest.raises(WireError):
        decode(data)


@seeded
@given(st.data())
def test_damaged_bytes_give_a_value_or_a_wire_error(data):
    damaged = bytearray(encode([FRAME, FRAME["a"], np.eye(2), {"k": (1, 2j, {3})}]))
    for _ in range(data.draw(st.integers(1, 4))):
        damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        value = decode(damaged)
    except WireError:
        return
    assert encode(value)


def test_bytes_stored_by_the_first_release_keep_their_meaning():
    stored = bytes.fromhex(Path(__file__).with_name("version1.hex").read_text())
    frame = FRAME.rename_axis("r")
    arrays = [np.eye(2), np.array(["a", 1], object), np.array(["2020"], "M8[D]")]
    values = [None, ..., True, 3, 2**70, 1.5, 2j, "é", b"x", (1, [2.5]), {"a": {1, 2}}, *arrays]
    values += [frame, frame["a"], frame.set_index("b", append=True), Foreign("object")]
    values += [[1, 2.0], [], [2**70]]
    assert repr(decode(stored)) == repr(values)
    assert encode(values) == stored  # Seeds are made from these bytes.


def test_objects_travel_as_handles_inside_containers():
    class Vector(list):
        pass

    kept = []

    def keep(thing):
        kept.append(thing)
        return len(kept) - 1

    value = {"model": object(), "data": [np.float64(1.5), Vector([1]), len]}
    data = encode(value, to_handle=keep)
    assert kept == [value["model"], [1], len]
    assert decode(data, from_handle=lambda number, name: kept[number]) == value
    assert decode(data)["data"][:2] == [1.5, Foreign("Vector")]
    assert decode(encode(value, to_handle=lambda thing: None))["data"][1] == [1]

"""The bounded, pickle-free codec for every value that crosses into or out of a runner.

A value is a tag byte and its payload. The decoder trusts nothing: it checks size, depth and
dtype before it allocates, and raises only WireError.
"""

import math
import numbers
import struct
import sys
from collections.abc import Callable, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

LIMIT = 64 << 20
MAX_DEPTH = 32
# A decoded Python object takes far more memory than its one tag byte, so each is charged this.
NODE_COST = 48
MAX_INT_BYTES = 1 << 10

_COUNT = struct.Struct("<I")
_FLOAT = struct.Struct("<d")
_COMPLEX = struct.Struct("<dd")
_DTYPES = {
    dtype.str: dtype
    for dtype in map(
        np.dtype,
        "? i1 <i2 <i4 <i8 u1 <u2 <u4 <u8 <f2 <f4 <f8 <c8 <c16".split()  # noqa: SIM905
        + [f"<{kind}8[{unit}]" for kind in "Mm" for unit in ("D", "s", "ms", "us", "ns")],
    )
}


class WireError(ValueError):
    """The bytes are not a value."""


class TooLarge(WireError):
    """The value is past the limit on size or depth."""


@dataclass(frozen=True)
class Foreign:
    """Stands for an object that is not data, such as a generator. It equals no answer."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def encode(value: Any, limit: int = LIMIT) -> bytes:
    """Encode numbers, text, containers, arrays, Series and DataFrames; all else is Foreign."""
    writer = _Writer(limit)
    writer.value(value, 0)
    return b"".join(writer.parts)


def decode(data: bytes | bytearray | memoryview, limit: int = LIMIT) -> Any:
    reader = _Reader(memoryview(data), limit)
    try:
        value = reader.value(0)
    except WireError:
        raise
    except Exception as error:  # numpy and pandas refuse nonsense with many kinds of error.
        raise WireError(f"malformed value: {type(error).__name__}") from None
    if reader.at != len(data):
        raise WireError("bytes after the value")
    return value


class _Budget:
    def __init__(self, limit: int) -> None:
        self.left = limit

    def charge(self, size: int, depth: int = 0) -> None:
        self.left -= size
        if self.left < 0 or depth > MAX_DEPTH:
            raise TooLarge("the value is too large or too deeply nested")


class _Writer(_Budget):
    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self.parts: list[Any] = []

    def sized(self, tag: bytes, payload: bytes) -> None:
        self.charge(len(payload))
        self.parts += (tag, _COUNT.pack(len(payload)), payload)

    def items(self, tag: bytes, items: Any, depth: int) -> None:
        self.charge(len(items))
        self.parts += (tag, _COUNT.pack(len(items)))
        for item in items:
            self.value(item, depth + 1)

    def value(self, value: Any, depth: int) -> None:
        self.charge(NODE_COST, depth)
        if value is None:
            self.parts.append(b"N")
        elif isinstance(value, str):
            self.sized(b"s", str.encode(value, errors="replace"))
        elif isinstance(value, bool | np.bool_):
            self.parts.append(b"T" if value else b"F")
        elif isinstance(value, float | np.floating):
            self.parts += (b"f", _FLOAT.pack(value))
        elif isinstance(value, np.ndarray | np.datetime64 | np.timedelta64):
            self.array(value, depth)
        elif isinstance(value, int | np.integer):
            size = int(value).bit_length() // 8 + 1
            if size > MAX_INT_BYTES:
                raise TooLarge("the integer is too large")
            self.sized(b"i", int(value).to_bytes(size, "little", signed=True))
        elif isinstance(value, tuple):
            self.items(b"t", value, depth)
        elif isinstance(value, list | range | KeysView | ValuesView):
            self.items(b"l", value, depth)
        elif isinstance(value, Mapping):
            self.items(b"d", [part for pair in value.items() for part in pair], depth)
        elif isinstance(value, bytes | bytearray):
            self.sized(b"b", bytes(value))
        elif isinstance(value, set | frozenset):
            self.items(b"e", sorted(value, key=repr), depth)
        elif isinstance(value, numbers.Real | Decimal):
            self.value(float(value), depth)
        elif isinstance(value, numbers.Complex):
            self.parts += (b"c", _COMPLEX.pack(complex(value).real, complex(value).imag))
        elif value is Ellipsis:
            self.parts.append(b".")
        else:
            self.library_value(value, depth)

    def library_value(self, value: Any, depth: int) -> None:
        pd, sparse, sympy = map(sys.modules.get, ("pandas", "scipy.sparse", "sympy"))
        if pd and isinstance(value, pd.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            self.items(b"D", (_labels(value.index), _labels(value.columns), columns), depth)
        elif pd and isinstance(value, pd.Series):
            self.items(b"S", (_labels(value.index), value.name, value.to_numpy()), depth)
        elif pd and isinstance(
            value, pd.Index | pd.api.extensions.ExtensionArray | pd.Timestamp | pd.Timedelta
        ):
            self.array(value.to_numpy(), depth)
        elif pd and (value is pd.NA or value is pd.NaT):
            self.value(math.nan, depth)
        elif pd and isinstance(value, pd.Interval | pd.Period):
            self.value(str(value), depth)
        elif sparse and sparse.issparse(value):
            if math.prod(value.shape) * value.dtype.itemsize > self.left:
                raise TooLarge("the sparse matrix is too large when dense")
            self.array(value.toarray(), depth)
        elif sympy and isinstance(value, sympy.MatrixBase):
            self.value(value.tolist(), depth)
        elif sympy and isinstance(value, sympy.Expr) and value.is_number and value.is_real:
            self.value(float(value), depth)
        else:
            name = value.type_name if isinstance(value, Foreign) else type(value).__name__
            self.sized(b"?", name[:80].encode(errors="replace"))

    def array(self, value: Any, depth: int) -> None:
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            value = value.astype(float).filled(np.nan)
        array = np.asarray(value)
        if array.size > self.left:
            raise TooLarge("the array is too large")
        dtype = array.dtype.newbyteorder("<") if array.dtype.kind in "biufcMm" else None
        if dtype is not None and dtype.str not in _DTYPES:
            wider = {"f": "<f8", "c": "<c16", "M": "<M8[us]", "m": "<m8[us]"}
            dtype = np.dtype(wider[dtype.kind])
        if dtype is None:
            self.items(b"o", (array.shape, array.ravel().tolist()), depth)
            return
        self.charge(array.size * dtype.itemsize)
        self.sized(b"a", dtype.str.encode())
        self.parts += (
            struct.pack(f"<B{array.ndim}Q", array.ndim, *array.shape),
            np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data,
        )


def _labels(index: Any) -> tuple[list[Any], list[Any]]:
    levels = [index.get_level_values(level).to_numpy() for level in range(index.nlevels)]
    return list(index.names), levels


class _Reader(_Budget):
    def __init__(self, data: memoryview, limit: int) -> None:
        super().__init__(limit)
        self.data = data
        self.at = 0

    def take(self, size: int) -> memoryview:
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise WireError("the value is cut short")
        return self.data[start : self.at]

    def sized(self, most: int = 1 << 32) -> memoryview:
        (size,) = _COUNT.unpack(self.take(4))
        if size > most:
            raise WireError("a field is too long")
        self.charge(size)
        return self.take(size)

    def items(self, depth: int) -> list[Any]:
        (count,) = _COUNT.unpack(self.take(4))
        self.charge(count)
        return [self.value(depth + 1) for _ in range(count)]

    def value(self, depth: int) -> Any:
        self.charge(NODE_COST, depth)
        tag = chr(self.take(1)[0])
        if tag in _CONSTANTS:
            return _CONSTANTS[tag]
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](self.items(depth))
        match tag:
            case "s":
                return str(self.sized(), "utf-8")
            case "f":
                return _FLOAT.unpack(self.take(8))[0]
            case "i":
                return int.from_bytes(self.sized(MAX_INT_BYTES), "little", signed=True)
            case "a":
                return self.array()
            case "b":
                return bytes(self.sized())
            case "c":
                return complex(*_COMPLEX.unpack(self.take(16)))
            case "?":
                return Foreign(str(self.sized(320), "utf-8"))
        raise WireError("unknown tag")

    def array(self) -> Any:
        dtype = _DTYPES[str(self.sized(16), "ascii")]
        ndim = self.take(1)[0]
        shape = _shape(struct.unpack(f"<{ndim}Q", self.take(8 * ndim)))
        size = math.prod(shape) * dtype.itemsize
        self.charge(size)
        if dtype.kind == "b":  # numpy's logic goes wrong on bytes other than 0 and 1.
            return np.frombuffer(self.take(size), np.uint8).astype(bool).reshape(shape)
        return np.frombuffer(self.take(size), dtype).reshape(shape).copy()


def _shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    # An empty array takes no bytes whatever its other axes, but walking it would take forever.
    if len(shape) > MAX_DEPTH or not all(type(axis) is int and axis >= 0 for axis in shape):
        raise WireError("not a shape")
    if 0 in shape and math.prod(filter(None, shape)) > 1 << 20:
        raise TooLarge("the empty array's other axes are too long")
    return shape


def _keys(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to collide, which would make building a dict quadratic."""
    if len(keys) > 64 and len({hash(key) for key in keys}) * 4 < len(keys):
        raise WireError("keys collide")
    return keys


def _object_array(items: list[Any]) -> Any:
    shape, entries = items
    if type(entries) is not list:
        raise WireError("not an array's entries")
    return np.fromiter(entries, object, len(entries)).reshape(_shape(shape))


def _vectors(arrays: Any) -> list[Any]:
    if type(arrays) is not list or len(arrays) > 1 << 14:
        raise WireError("not a table's columns")
    if not all(isinstance(array, np.ndarray) and array.ndim == 1 for array in arrays):
        raise WireError("not a column")
    return arrays


def _index(labels: Any) -> Any:
    import pandas as pd

    names, levels = labels
    if len(_vectors(levels)) == 1:
        return pd.Index(levels[0], name=names[0], tupleize_cols=False)
    return pd.MultiIndex.from_arrays(levels, names=names)


def _series(items: list[Any]) -> Any:
    import pandas as pd

    index, name, values = items
    return pd.Series(_vectors([values])[0], _index(index), name=name)


def _frame(items: list[Any]) -> Any:
    import pandas as pd

    index, columns, arrays = items
    rows = _index(index)
    frame = pd.DataFrame(dict(enumerate(_vectors(arrays))), pd.RangeIndex(len(rows)))
    frame.index, frame.columns = rows, _index(columns)
    return frame


_CONSTANTS = {"N": None, "T": True, "F": False, ".": Ellipsis}
_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "l": lambda items: items,
    "t": tuple,
    "d": lambda items: dict(zip(_keys(items[::2]), items[1::2], strict=True)),
    "e": lambda items: set(_keys(items)),
    "o": _object_array,
    "S": _series,
    "D": _frame,
}

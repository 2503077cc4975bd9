"""NumPy arrays: of numbers, of dates and of anything else."""

import math
import re
import struct
from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import Array, Close, ValueType
from grader.values.digest import SAMPLE, gist, gist_of_numbers
from grader.values.mismatch import PASSED, WRONG_VALUE, absent
from grader.values.printer import LONGEST, Printer, Style, Unwritable, hanging
from grader.values.types.exact import compare_exact_entries
from grader.values.variant import Variant
from grader.values.walk import numbers
from grader.values.wire import MAX_DEPTH, Reader, TooLarge, WireError, Writer

_DTYPES = {
    dtype.str: dtype
    for dtype in map(
        np.dtype,
        "? i1 <i2 <i4 <i8 u1 <u2 <u4 <u8 <f2 <f4 <f8 <c8 <c16".split()  # noqa: SIM905
        + [f"<{kind}8[{unit}]" for kind in "Mm" for unit in (*"YMWDhms", "ms", "us", "ns")],
    )
}
_NEAREST = {"f": "<f8", "c": "<c16", "M": "<M8[us]", "m": "<m8[us]"}
_IMPLIED = tuple(map(np.dtype, ("float64", "int64", "bool", "complex128")))
_MOST_BRIEF = 12


class Arrays(ValueType):
    classes = (np.ndarray,)
    tags = b"ao"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        array = np.asarray(value)
        if array.size > writer.left:
            raise TooLarge("the array is too large")
        if array.dtype.kind == "O":
            writer.items(b"o", (array.shape, array.ravel().tolist()), depth)
            return
        if array.dtype.kind not in "biufcMm":
            Typed().write(array, writer, depth)
            return
        dtype = array.dtype.newbyteorder("<")
        if dtype.str not in _DTYPES:
            dtype = np.dtype(_NEAREST[dtype.kind])
            writer.changes(f"an array of {array.dtype} would become one of {dtype}")
        writer.charge(array.size * dtype.itemsize)
        writer.sized(b"a", dtype.str.encode())
        writer.parts += (
            struct.pack(f"<B{array.ndim}Q", array.ndim, *array.shape),
            np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data,
        )

    def read(self, tag: bytes, reader: Reader, depth: int) -> Array:
        if tag == b"o":
            shape, entries = reader.items(depth)
            if type(entries) is not list:
                raise WireError("not an array's entries")
            return _objects(entries, checked_shape(shape))
        dtype = _DTYPES[reader.text(16)]
        ndim = reader.take(1)[0]
        shape = checked_shape(struct.unpack(f"<{ndim}Q", reader.take(8 * ndim)))
        size = math.prod(shape) * dtype.itemsize
        reader.charge(size)
        if dtype.kind == "b":  # numpy's logic goes wrong on bytes other than 0 and 1.
            return np.frombuffer(reader.take(size), np.uint8).astype(bool).reshape(shape)
        return np.frombuffer(reader.take(size), dtype).reshape(shape).copy()

    def parts(self, value: Any) -> list[Any] | None:
        return list(value.flat) if value.dtype.kind == "O" else None

    def rebuilt(self, value: Any, parts: list[Any]) -> Array:
        return _objects(parts, value.shape)

    def numbers(self, value: Any) -> Array | None:
        if value.dtype.kind in "fiubc":
            return np.asarray(value)
        inner = numbers(self.parts(value))
        if inner is None or value.ndim + inner.ndim > MAX_DEPTH:
            return None
        return inner.reshape(value.shape + inner.shape[1:])

    def entries(self, value: Any) -> list[Any] | None:
        if not value.ndim:
            return None
        if value.dtype.kind in "Mm":
            return [np.asarray(entry) for entry in value]
        return list(value.tolist() if value.ndim == 1 else value)

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        if want.dtype.kind in "OU" and not want.ndim:
            return close(got, want.item())
        if want.dtype.kind == "O" and not isinstance(next(want.flat, ""), str):
            return compare_exact_entries(got, want, close)
        if want.dtype.kind not in "Mm":
            return None
        if not isinstance(got, np.ndarray) or got.dtype.kind != want.dtype.kind:
            return absent(got) or Comparison(Verdict.TYPE, msg("Dates or times were expected."))
        unit = f"{want.dtype.kind}8[us]"
        equal = np.array_equal(got.astype(unit), want.astype(unit), equal_nan=True)
        return PASSED if equal else WRONG_VALUE

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is Style.BRIEF:
            small = 0 < value.size <= _MOST_BRIEF
            return f"array({printer.show(value.tolist())})" if small else f"<ndarray {value.shape}>"
        printer.imports.add("import numpy as np")
        dtype = f', dtype="{value.dtype}"'
        if value.size == 0:  # An empty one's `repr` is not code.
            return f"np.zeros({value.shape}{'' if value.dtype == float else dtype})"
        if printer.style is Style.READABLE:
            with np.printoptions(8, threshold=60, linewidth=80, suppress=False, legacy=False):
                return hanging("np.", repr(value))
        if value.size > LONGEST:
            raise Unwritable
        if value.dtype.names:
            dtype = f", dtype={value.dtype.descr}"
        entries = value.astype({"M": str, "m": "int64"}.get(value.dtype.kind, value.dtype))
        end = ")" if value.dtype in _IMPLIED else f"{dtype})"
        return hanging("np.array(", printer.show(entries.tolist())) + end

    def gist(self, value: Any) -> Any:
        if value.dtype.kind == "O":
            return gist(value.ravel()[:SAMPLE].tolist())
        return gist_of_numbers(value) if value.dtype.kind in "biufc" else super().gist(value)


class Typed(Variant):
    """An array of text or of records, which is judged as an array of objects."""

    def plain(self, value: Any) -> Array:
        return _objects(value.ravel().tolist(), value.shape)

    def details(self, value: Any) -> Any:
        if value.dtype.names:
            return [(name, value.dtype[name].str) for name in value.dtype.names]
        return "T" if value.dtype.kind == "T" else value.dtype.str

    def cost(self, plain: Any, details: Any) -> int:
        return int(plain.size * _simple_dtype(details).itemsize)

    def restored(self, plain: Any, details: Any) -> Array:
        return np.array(list(plain.flat), _simple_dtype(details)).reshape(plain.shape)


class Matrices(Variant):
    classes = (np.matrix,)
    code = "np.matrix({plain})"

    def plain(self, value: Any) -> Array:
        return np.asarray(value)

    def restored(self, plain: Any, details: Any) -> Any:
        return plain.view(np.matrix)


class Masked(Variant):
    """What is masked is judged as NaN."""

    classes = ("numpy.ma.MaskedArray",)
    code = "np.ma.array({plain}, mask={details})"

    def plain(self, value: Any) -> Array:
        return np.asarray(value.data)

    def details(self, value: Any) -> Array:
        return np.ma.getmaskarray(value)

    def judged(self, plain: Any, details: Any) -> Any:
        masked = self.restored(plain, details)
        return masked.astype(float).filled(np.nan) if np.ma.is_masked(masked) else plain

    def restored(self, plain: Any, details: Any) -> Any:
        return np.ma.array(plain.view(np.ndarray), mask=details.view(np.ndarray))


class NarrowNumbers(Variant):
    """NumPy's scalars whose arithmetic is not Python's."""

    classes = (
        *(np.float16, np.float32, np.complex64, np.int8, np.int16, np.int32),
        *(np.uint8, np.uint16, np.uint32, np.uint64),
    )

    def plain(self, value: Any) -> Any:
        return value.item()

    def details(self, value: Any) -> str:
        return str(value.dtype.str)

    def restored(self, plain: Any, details: Any) -> Any:
        return _DTYPES[details].type(plain)

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add("import numpy as np")
        return f"np.{value.dtype.name}({printer.show(value.item())})"


class Times(Variant):
    classes = (np.datetime64, np.timedelta64)
    code = "{plain}[()]"

    def plain(self, value: Any) -> Array:
        return np.asarray(value)

    def restored(self, plain: Any, details: Any) -> Any:
        return plain[()]


def _simple_dtype(details: Any) -> np.dtype[Any]:
    """The dtype of `Typed.details`. NumPy would take much else, and evaluate some of it."""
    fields = details if isinstance(details, list) else [("", details)]
    if not all(re.fullmatch(r"T|[<>|][a-zA-Z]\d{0,9}(\[\w+\])?", text) for _, text in fields):
        raise WireError("not a dtype")
    return np.dtype([(str(name), text) for name, text in fields] if fields is details else details)


def checked_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """`shape`, which came over the wire, if an array may have it."""
    if len(shape) > MAX_DEPTH or not all(type(axis) is int and axis >= 0 for axis in shape):
        raise WireError("not a shape")
    # An empty array takes no bytes whatever its other axes, but walking it would take forever.
    if 0 in shape and math.prod(filter(None, shape)) > 1 << 20:
        raise TooLarge("the empty array's other axes are too long")
    return shape


def _objects(entries: list[Any], shape: tuple[int, ...]) -> Array:
    return np.fromiter(entries, object, len(entries)).reshape(shape)

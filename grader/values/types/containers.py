"""Lists, tuples, dicts and sets."""

from collections.abc import KeysView, Mapping, ValuesView
from typing import Any

import numpy as np

from grader.model import Comparison
from grader.values.base import Array, Close, ValueType
from grader.values.digest import SAMPLE, gist
from grader.values.mismatch import PASSED, WRONG_VALUE
from grader.values.printer import Printer
from grader.values.types.exact import compare_exact_entries
from grader.values.types.scalars import bounded
from grader.values.walk import PLAIN_NUMBERS, numbers
from grader.values.wire import MAX_DEPTH, Reader, WireError, Writer


class Sequences(ValueType):
    classes = (list, tuple, KeysView, ValuesView)
    tags = b"lt"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if not isinstance(value, list | tuple):
            writer.changes("a view of a dict would become a list")
        writer.items(b"t" if isinstance(value, tuple) else b"l", value, depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        items = reader.items(depth)
        return tuple(items) if tag == b"t" else items

    def parts(self, value: Any) -> Any:
        return value

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return tuple(parts) if isinstance(value, tuple) else parts

    def numbers(self, value: Any) -> Array | None:
        if set(map(type, value)) <= PLAIN_NUMBERS:
            array = np.array(value)
            return np.array(list(map(bounded, value))) if array.dtype.kind == "O" else array
        rows: list[Array] = []
        for row in map(numbers, value):
            if row is None or row.ndim >= MAX_DEPTH or (rows and row.shape != rows[0].shape):
                return None
            rows.append(row)
        return np.array(rows)

    def entries(self, value: Any) -> list[Any]:
        return list(value)

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        return compare_exact_entries(got, want, close) if isinstance(want, list) else None

    def show(self, value: Any, printer: Printer) -> str:
        if isinstance(value, tuple):
            return printer.items("(", value, ",)" if len(value) == 1 else ")")
        return printer.items("[", value, "]")

    def gist(self, value: Any) -> Any:
        if not all(isinstance(item, int | float) for item in value):
            return [gist(item) for item in value[:SAMPLE]]
        array = np.asarray(value)
        return super().gist(value) if array.dtype == object else gist(array)


class Dicts(ValueType):
    classes = (dict, Mapping)
    tags = b"d"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if not isinstance(value, dict):
            writer.changes(f"a {type(value).__name__} would become a dict")
        writer.items(b"d", [part for pair in value.items() for part in pair], depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        items = reader.items(depth)
        return dict(zip(_keys(items[::2]), items[1::2], strict=True))

    def parts(self, value: Any) -> Any:
        return value.values()

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return dict(zip(value, parts, strict=True))

    def show(self, value: Any, printer: Printer) -> str:
        return printer.items("{", value.items(), "}", pairs=True)

    def gist(self, value: Any) -> Any:
        return sorted((repr(key), repr(gist(item))) for key, item in value.items())


class Sets(ValueType):
    classes = (set,)
    tags = b"e"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.items(b"e", sorted(value, key=repr), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        return set(_keys(reader.items(depth)))

    def parts(self, value: Any) -> Any:
        return value

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return type(value)(parts)

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        if isinstance(got, set) and any(isinstance(member, frozenset) for member in want):
            return PASSED if got == want else WRONG_VALUE
        return None

    def show(self, value: Any, printer: Printer) -> str:
        return printer.items("{", sorted(value, key=repr), "}") if value else "set()"

    def gist(self, value: Any) -> Any:
        return gist(sorted(value, key=repr))


def _keys(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to collide, which would make building a dict quadratic."""
    keys = list(map(_hashable, keys))
    if len(keys) > 64 and len({hash(key) for key in keys}) * 4 < len(keys):
        raise WireError("keys collide")
    return keys


def _hashable(key: Any) -> Any:
    """A frozenset's plain form is a set, which cannot be a key."""
    if type(key) is tuple:
        return tuple(map(_hashable, key))
    return frozenset(key) if type(key) is set else key

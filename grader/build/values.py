"""Questions about values as they come off the wire."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader import wire


def as_sent(value: Any) -> Any:
    """A copy of `value` as it would arrive from a runner."""
    return wire.decode(wire.encode(value))


def hashed(*parts: Any) -> int:
    return int.from_bytes(hashlib.sha256(wire.encode(parts, 1 << 40)).digest())


def leaves(value: Any) -> Iterator[Any]:
    """The numeric arrays and the scalars inside a value."""
    if hasattr(value, "columns"):
        for _, column in value.items():
            yield from leaves(column)
    elif hasattr(value, "to_numpy"):
        yield from leaves(value.to_numpy())
    elif isinstance(value, dict):
        yield from leaves(list(value.values()))
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from leaves(value.ravel().tolist())
    elif isinstance(value, list | tuple | set):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def size(value: Any) -> int:
    return sum(getattr(leaf, "size", 1) for leaf in leaves(value))


def floats(value: Any) -> Any:
    """Every inexact number in a value, as one real vector."""
    arrays = [np.ravel(leaf) for leaf in leaves(value) if np.asarray(leaf).dtype.kind in "fc"]
    joined = np.concatenate([np.empty(0), *arrays])
    return joined.view(float) if np.iscomplexobj(joined) else joined


def foreign(value: Any) -> str | None:
    """The type of the first part that is not data."""
    return next((leaf.type_name for leaf in leaves(value) if isinstance(leaf, wire.Foreign)), None)


def has_nan(value: Any) -> bool:
    return bool(np.isnan(floats(value)).any())


def distance(got: Any, want: Any) -> float:
    """The largest difference of their floats, over the largest of `want`'s."""
    a, b = floats(got), floats(want)
    if a.shape != b.shape or not b.any():
        return np.inf
    with np.errstate(invalid="ignore"):
        return float(np.abs(a - b).max() / np.abs(b).max())

"""Questions about values as they come off the wire."""

import hashlib
from typing import Any

import numpy as np

from grader.values import wire
from grader.values.walk import leaves


def as_sent(value: Any) -> Any:
    """A copy of `value` as it would arrive from a runner."""
    return wire.as_answer(value)


def hashed(*parts: Any) -> int:
    return int.from_bytes(hashlib.sha256(wire.encode(parts, 1 << 40)).digest())


def size(value: Any) -> int:
    return sum(getattr(leaf, "size", 1) for leaf in leaves(value))


def floats(value: Any) -> Any:
    """Every inexact number in a value, as one real vector."""
    arrays = [np.ravel(leaf) for leaf in leaves(value) if np.asarray(leaf).dtype.kind in "fc"]
    joined = np.concatenate([np.empty(0), *arrays])
    return joined.view(float) if np.iscomplexobj(joined) else joined


def distance(got: Any, want: Any) -> float:
    """The largest difference of their floats, over the largest of `want`'s."""
    a, b = floats(got), floats(want)
    if a.shape != b.shape or not b.any():
        return np.inf
    with np.errstate(invalid="ignore"):
        return float(np.abs(a - b).max() / np.abs(b).max())

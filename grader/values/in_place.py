"""Repeat on an original the change that was made to its copy, across the wire."""

from collections import deque
from typing import Any

import numpy as np

from grader.values.base import loaded
from grader.values.walk import is_table


def is_mutable(value: Any) -> bool:
    """Whether `value` is data that can be changed in place, or may hold such data."""
    return isinstance(value, list | dict | set | tuple | np.ndarray) or _refillable(value)


def overwrite(original: Any, copy: Any) -> Any:
    """Make `original` equal to `copy` and return it, or return `copy` where that cannot be done.

    Inner lists and arrays keep their identity too, since other names may refer to them.
    """
    if original is copy or not (isinstance(original, type(copy)) and is_mutable(copy)):
        return copy
    if isinstance(copy, np.ndarray):
        same_memory = (original.size, original.dtype) == (copy.size, copy.dtype)
        if not (same_memory and original.flags.writeable):
            return copy
        if original.shape != copy.shape:
            original.resize(copy.shape, refcheck=False)  # The size is the same, so nothing moves.
        original[...] = copy
    elif isinstance(copy, tuple):
        items = _items(original, copy)
        return original if list(map(id, items)) == list(map(id, original)) else tuple(items)
    elif isinstance(copy, list):
        original[:] = _items(original, copy)
    elif isinstance(copy, dict):
        pairs = {key: overwrite(original.get(key), item) for key, item in copy.items()}
        original.clear()
        original.update(pairs)
    else:
        original.__init__(copy)
    return original


def _items(original: Any, copy: Any) -> list[Any]:
    if len(original) != len(copy):
        return list(copy)
    return list(map(overwrite, original, copy))


def _refillable(value: Any) -> bool:
    """Their `__init__` replaces all their content."""
    sparse = (loaded("scipy.sparse.sparray"), loaded("scipy.sparse.spmatrix"))
    return isinstance(value, (bytearray, deque, *sparse)) or is_table(value)

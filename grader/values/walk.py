"""The one walker: look inside any value, however untrusted, and change its leaves."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.values.base import Array, loaded, type_for
from grader.values.wire import Foreign

PLAIN_NUMBERS = {float, int, complex, bool}


def leaves(value: Any) -> Iterator[Any]:
    """Every scalar and every array of numbers inside `value`: 1 and "a" for `[1, {"k": "a"}]`."""
    parts = type_for(type(value)).parts(value)
    if parts is None:
        yield value
    elif type(parts) is list and len(parts) > 8 and set(map(type, parts)) <= PLAIN_NUMBERS:
        yield numbers(parts)  # Walking a long list entry by entry is slow.
    else:
        for part in parts:
            yield from leaves(part)


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """`value` with `change` applied to each leaf: `mapped(abs, (-1, [-2]))` is `(1, [2])`.

    A container in which nothing changed is not copied.
    """
    value_type = type_for(type(value))
    if (parts := value_type.parts(value)) is None:
        return change(value)
    old = list(parts)
    new = [mapped(change, part) for part in old]
    same = all(after is before for after, before in zip(new, old, strict=True))
    return value if same else value_type.rebuilt(value, new)


def numbers(value: Any) -> Array | None:
    """`value` as a numeric array, or None if it is ragged or holds anything but numbers.

    `np.asarray` would not do: it pads every text in a list to the length of the longest.
    """
    return type_for(type(value)).numbers(value)


def entries(value: Any) -> list[Any] | None:
    """The items of any kind of sequence; None for anything else."""
    return type_for(type(value)).entries(value)


def length(value: Any) -> int | None:
    """The length of any kind of sequence; None for anything else."""
    sized = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    if sized or is_series(value):
        return len(value)
    return None if (items := entries(value)) is None else len(items)


def is_series(value: Any) -> bool:
    """Whether `value` is a pandas Series. This does not import pandas, which is slow."""
    return isinstance(value, loaded("pandas.Series"))


def is_frame(value: Any) -> bool:
    """Whether `value` is a pandas DataFrame."""
    return isinstance(value, loaded("pandas.DataFrame"))


def is_table(value: Any) -> bool:
    """Whether `value` is a Series or a DataFrame."""
    return is_series(value) or is_frame(value)


def is_inexact(value: Any) -> bool:
    """Whether the leaf `value` can carry round-off."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and value.size > 0
    return isinstance(value, float | complex)


def inexact(array: Array) -> Array:
    """`array` in double precision, so that differences neither wrap around nor overflow early."""
    return array.astype(complex if array.dtype.kind == "c" else float, copy=False)


def largest(array: Array) -> float:
    """The size of the largest finite entry of `array`."""
    sizes = np.abs(inexact(array))
    most = float(sizes.max(initial=0))
    return most if math.isfinite(most) else float(sizes[np.isfinite(sizes)].max(initial=0))


def holds_exact(value: Any) -> bool:
    """Whether anything inside `value` is of a type that floats would not do justice to."""
    return any(type_for(type(leaf)).exact for leaf in leaves(value))


def for_author(value: Any) -> Any:
    """`value` as an author's own check function receives it; see `ValueType.for_author`."""
    return mapped(lambda leaf: type_for(type(leaf)).for_author(leaf), value)


def foreign_in(value: Any) -> Foreign | None:
    """The first thing inside `value` that is not data."""
    return next((leaf for leaf in leaves(value) if isinstance(leaf, Foreign)), None)


def has_nan(value: Any, *, or_infinity: bool = False) -> bool:
    """Whether any number inside `value` is NaN or, with `or_infinity`, infinite."""
    found = filter(is_inexact, leaves(value))
    return any((~np.isfinite(leaf) if or_infinity else np.isnan(leaf)).any() for leaf in found)


def size(value: Any) -> int:
    """How many scalars `value` holds: 5 for `(np.eye(2), "a")`."""
    return sum(leaf.size if isinstance(leaf, np.ndarray) else 1 for leaf in leaves(value))


def floats(value: Any) -> Array:
    """Every inexact number in `value`, as one real vector."""
    joined = np.concatenate([np.empty(0), *map(np.ravel, filter(is_inexact, leaves(value)))])
    return joined.view(float) if np.iscomplexobj(joined) else joined


def distance(got: Any, want: Any) -> float:
    """The largest difference of their floats, over the largest of `want`'s."""
    theirs, ours = floats(got), floats(want)
    if theirs.shape != ours.shape or not ours.any():
        return np.inf
    with np.errstate(invalid="ignore"):
        return float(np.abs(theirs - ours).max() / np.abs(ours).max())

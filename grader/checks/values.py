"""Look at an untrusted value safely: what it is, and whether it can be an answer at all."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grader.model import Comparison, Verdict, msg
from grader.values.wire import Foreign

Array: TypeAlias = NDArray[Any]
Arguments: TypeAlias = Mapping[str, Any]

PASSED = Comparison(Verdict.PASSED)
_SCALARS = (float, int, complex, np.number, np.bool_)
_PLAIN = {float, int, complex, bool}


def is_series(value: Any) -> bool:
    # A value cannot be from pandas unless pandas is loaded, and loading it is slow.
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def is_frame(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_table(value: Any) -> bool:
    return is_series(value) or is_frame(value)


def numbers(value: Any) -> Array | None:
    """The value as a numeric array, or None if it is ragged or holds anything but numbers.

    `np.asarray` would not do: it pads every text in a list to the length of the longest.
    """
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "fiubc":
            return np.asarray(value)
        entries = numbers(list(value.flat)) if value.dtype.kind == "O" else None
        if entries is None or value.ndim + entries.ndim > 32:
            return None
        return entries.reshape(value.shape + entries.shape[1:])
    if isinstance(value, _SCALARS):
        return np.asarray(_bounded(value))
    if isinstance(value, list | tuple):
        if set(map(type, value)) <= _PLAIN:
            array = np.array(value)
            return np.array(list(map(_bounded, value))) if array.dtype.kind == "O" else array
        rows: list[Array] = []
        for row in map(numbers, value):
            if row is None or row.ndim >= 32 or (rows and row.shape != rows[0].shape):
                return None
            rows.append(row)
        return np.array(rows)
    if is_frame(value) and any(dtype.kind not in "fiubcO" for dtype in value.dtypes):
        return None
    return numbers(value.to_numpy()) if is_table(value) else None


def _bounded(number: Any) -> Any:
    if type(number) is not int or number.bit_length() < 64:
        return number
    return float(number) if number.bit_length() < 1024 else math.inf * (1 if number > 0 else -1)


def is_inexact(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and value.size > 0
    return isinstance(value, float | complex)


def inexact(array: Array) -> Array:
    """In double precision, so that differences neither wrap around nor overflow early."""
    return array.astype(complex if array.dtype.kind == "c" else float, copy=False)


def largest(array: Array) -> float:
    """The size of the largest finite entry."""
    sizes = np.abs(inexact(array))
    size = float(sizes.max(initial=0))
    return size if math.isfinite(size) else float(sizes[np.isfinite(sizes)].max(initial=0))


def length(value: Any) -> int | None:
    """The length of any kind of sequence; None for anything else."""
    sized = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    return len(value) if sized or is_series(value) else None


def entries(value: Any) -> list[Any] | None:
    """The items of any kind of sequence."""
    if isinstance(value, list | tuple):
        return list(value)
    if is_series(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.ndim:
        if value.dtype.kind in "Mm":
            return [np.asarray(entry) for entry in value]
        return value.tolist() if value.ndim == 1 else list(value)
    return None


def leaves(value: Any) -> Iterator[Any]:
    """Every scalar and every array of numbers inside the value."""
    if is_frame(value):
        value = [column for _, column in value.items()]
    elif is_series(value):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.dtype.kind == "O":
        value = list(value.flat)
    if isinstance(value, list) and len(value) > 8 and set(map(type, value)) <= _PLAIN:
        yield numbers(value)  # Walking a long list entry by entry is slow.
    elif isinstance(value, dict | list | tuple | set):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value


def foreign_in(value: Any) -> Foreign | None:
    return next((leaf for leaf in leaves(value) if isinstance(leaf, Foreign)), None)


def has_nan(value: Any, *, or_infinity: bool = False) -> bool:
    floats = filter(is_inexact, leaves(value))
    return any((~np.isfinite(leaf) if or_infinity else np.isnan(leaf)).any() for leaf in floats)


def listed(labels: Iterable[Any]) -> str:
    """A few labels, short enough for a sentence."""
    first = list(islice(labels, 7))
    return ", ".join([*map(_label, first[:6]), *["…"] * (len(first) > 6)]).replace("`", "'")


def _label(label: Any) -> str:
    if isinstance(label, tuple) and not any(isinstance(part, tuple) for part in label[:7]):
        return f"({listed(label)})"
    if isinstance(label, str):
        return repr(label[:40])
    plain = label is None or isinstance(label, int | float)
    return repr(label)[:40] if plain else f"<{type_name(label)}>"


def type_name(value: Any) -> str:
    return value.type_name.replace("`", "'") if isinstance(value, Foreign) else type(value).__name__


def absent(got: Any) -> Comparison | None:
    """The verdict on something that is no answer to any task."""
    if got is None:
        return Comparison(
            Verdict.NOTHING,
            msg("The answer is `None`. Is a `return` missing? Printing does not return a value."),
        )
    if got is Ellipsis:
        return Comparison(Verdict.BLANK, msg("The answer is still `...`."))
    if not isinstance(got, Foreign):
        return None
    name = type_name(got)
    if name in ("generator", "map", "filter", "zip"):
        text = msg("The answer is a lazy `{type}`, not its values. Use `list(...)`.", type=name)
    elif name in ("function", "method", "builtin_function_or_method"):
        text = msg("The answer is a function, not its result. Are the `()` of a call missing?")
    else:
        text = msg("The answer is a `{type}` object, not a plain value.", type=name)
    return Comparison(Verdict.TYPE, text)


def wrong_type(got: Any, want: Any) -> Comparison:
    if verdict := absent(got):
        return verdict
    if isinstance(want, str | bool) or numbers(want) is None or is_table(want):
        text = msg(
            "The answer is of type `{got}`, but `{want}` was expected.",
            got=type_name(got),
            want=type_name(want),
        )
    elif isinstance(got, str):
        text = msg("The answer is text. Give the numbers themselves, without quotes or formatting.")
    elif isinstance(got, tuple) and not isinstance(want, tuple):
        text = msg(
            "The answer is a tuple of {count} things. Give only the one asked for.", count=len(got)
        )
    elif isinstance(got, list | tuple | np.ndarray) or is_table(got):
        text = msg("The answer holds something other than numbers, or rows of unequal length.")
    else:
        text = msg("The answer is of type `{got}`, but numbers were expected.", got=type_name(got))
    return Comparison(Verdict.TYPE, text)


def not_finite() -> Comparison:
    text = msg(
        "The answer holds NaN or infinity. Look for a division by zero, an overflow, or the root"
        " or logarithm of a negative number."
    )
    return Comparison(Verdict.NAN, text)


def well_formed(got: Any) -> Comparison:
    """All that can be said with no expected value."""
    if verdict := absent(got) or (foreign := foreign_in(got)) and absent(foreign):
        return verdict
    return not_finite() if has_nan(got) else PASSED

"""Lay an expected value beside the student's, small enough to read, with wrong entries marked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.explain.bounds import clip, printable
from grader.model import Message, msg
from grader.values.printer import Printer, Style
from grader.values.walk import is_table

MOST_ROWS, MOST_COLUMNS, MOST_PARTS = 10, 8, 6
HEAT_SIDE, HEAT_STRIP, HEAT_SHADES, WORST = 32, 64, 4, 5
ABSENT: Any = object()  # Not None, which a function may well return.


@dataclass(frozen=True)
class Panel:
    """One value: a grid of (text, wrong) entries, or else a text."""

    text: str = ""
    rows: tuple[tuple[tuple[str, bool], ...], ...] = ()
    shape: str = ""
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    cut: bool = False  # Only the top left corner is shown.


@dataclass(frozen=True)
class Heat:
    """Where a large answer is wrong, in blocks; and its worst entries."""

    shape: str
    height: int
    width: int
    shades: tuple[tuple[tuple[int, ...], ...], ...]  # The (row, column)s of each, lightest first.
    wrong: int
    size: int
    worst: tuple[tuple[str, str, str], ...]  # Index, expected, got.


@dataclass(frozen=True)
class Pair:
    label: Message | None = None  # Which part of a tuple or dict.
    expected: Panel | None = None
    got: Panel | None = None
    heat: Heat | None = None

    @property
    def marked(self) -> bool:
        return self.got is not None and any(wrong for row in self.got.rows for _, wrong in row)


def side_by_side(expected: Any, got: Any, wrong: Any = None) -> list[Pair]:
    """One pair, or one for each part of a tuple or dict of arrays."""
    keys = _parts(expected, got)
    if keys is None:
        return [_pair(None, expected, got, wrong)]
    masks = wrong if isinstance(wrong, dict) else {}
    return [
        _pair(
            _label(expected, key), expected[key], got if got is ABSENT else got[key], masks.get(key)
        )
        for key in keys
    ]


def describe(value: Any) -> str:
    """A short text for any value."""
    return printable(clip(Printer(Style.BRIEF).show(value), 400))


def _label(whole: Any, key: Any) -> Message:
    if isinstance(whole, dict):
        return msg("entry `{name}`", name=key)
    return msg("part {number}", number=key + 1)


def _parts(expected: Any, other: Any) -> list[Any] | None:
    if not isinstance(expected, tuple | dict) or not 0 < len(expected) <= MOST_PARTS:
        return None
    if isinstance(expected, dict):
        same = other is ABSENT or isinstance(other, dict) and other.keys() == expected.keys()
        return list(expected) if same else None
    same = other is ABSENT or isinstance(other, tuple | list) and len(other) == len(expected)
    arrays = any(isinstance(part, np.ndarray) or is_table(part) for part in expected)
    return list(range(len(expected))) if same and arrays else None


def _pair(label: Message | None, expected: Any, got: Any, wrong: Any) -> Pair:
    got = _in_order_of(expected, got)
    want, have = as_array(expected), as_array(got)
    mask, faint, digits = None, None, 6
    if isinstance(wrong, dict):
        wrong = _by_column(expected, wrong)
    if want is not None and have is not None and want.squeeze().shape == have.squeeze().shape:
        if isinstance(wrong, np.ndarray | bool) and np.shape(wrong) == want.shape:
            mask = np.asarray(wrong, dtype=bool)
        if mask is not None and mask.any() and _is_large(want) and not is_table(expected):
            return Pair(label, heat=_heat(want, have.reshape(want.shape), mask))
        if mask is not None:
            digits = _digits(*(a[_corner(mask)] for a in (want, have.reshape(want.shape), mask)))
            faint = mask & _faint(want, have.reshape(want.shape))
        elif want.size <= 1:
            digits = _digits(want.ravel(), have.ravel(), np.ones(want.size, bool))
    return Pair(
        label,
        _panel(expected, want, faint, digits, mark=False),
        _panel(got, have, mask, digits, mark=True),
    )


def _by_column(expected: Any, marks: dict[Any, Any]) -> Any:
    """The marks of a table's columns, or of a tuple's numbers, as one array."""
    if is_table(expected) and expected.ndim == 2:
        keys, shape = list(expected.columns), expected.shape[:1]
    elif isinstance(expected, tuple):
        keys, shape = list(range(len(expected))), ()
    else:
        return None
    clear = np.zeros(shape, bool)
    return np.array(
        [m if np.shape(m := marks.get(key, clear)) == shape else clear for key in keys]
    ).T


def _in_order_of(expected: Any, got: Any) -> Any:
    """Tables are compared by label, so the marks follow the expected order."""
    if not (is_table(expected) and type(got) is type(expected) and got.shape == expected.shape):
        return got
    try:
        axes = zip(got.axes, expected.axes, strict=True)
        if all(ours.is_unique and set(ours) == set(theirs) for ours, theirs in axes):
            return got.reindex_like(expected)
    except (TypeError, ValueError):  # Labels that cannot be hashed or ordered.
        pass
    return got


def as_array(value: Any) -> Any:
    """The value as an array of numbers, or of a table's entries; None if it is neither."""
    if is_table(value):
        return value.to_numpy()
    if not isinstance(value, np.ndarray | list | tuple | int | float | complex):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, OverflowError):
        return None
    return array if array.dtype.kind in "biufc" else None


def _is_large(array: Any) -> bool:
    return bool(array.ndim > 2 or array[_corner(array)].size < array.size)


def _corner(array: Any) -> Any:
    return (slice(MOST_ROWS), slice(MOST_COLUMNS), ...)[: array.ndim] or ...


def _entry(value: Any, digits: int) -> str:
    if isinstance(value, float | complex):
        return f"{value + 0:.{digits}g}"
    return printable(clip(value, 40)) if isinstance(value, str) else clip(describe(value), 40)


def _digits(want: Any, have: Any, mask: Any) -> int:
    """Enough that each wrong entry looks different, and one more to show by how much."""
    pairs = list(zip(want[mask].tolist(), have[mask].tolist(), strict=True))
    pairs = [(a, b) for a, b in pairs if _entry(a, 17) != _entry(b, 17)]
    enough = (d for d in range(4, 17) if all(_entry(a, d) != _entry(b, d) for a, b in pairs))
    return next(enough, 16) + 1


def _panel(value: Any, array: Any, mask: Any, digits: int, *, mark: bool) -> Panel | None:
    if value is ABSENT:
        return None
    if array is None or array.ndim > 2 or array.size == 0:
        return Panel(describe(value))
    if array.ndim == 0:
        return Panel(_entry(array.item(), max(digits, 8)))
    if isinstance(value, list | tuple) and mask is None and array.ndim == 1 and len(value) <= 6:
        entries = ", ".join(_entry(entry, digits) for entry in array.tolist())
        return Panel(f"[{entries}]" if isinstance(value, list) else f"({entries})")
    corner = _corner(array)
    entries = array[corner].reshape(len(array[corner]), -1)
    off = np.zeros(entries.shape, bool)
    if mask is not None:
        off = mask.reshape(array.shape)[corner].reshape(entries.shape)
    marks = off & mark
    texts = entries.astype(str) if entries.dtype.kind in "Mm" else entries
    rows = tuple(
        tuple(
            ("≈0" if dust else _entry(entry, digits), wrong)
            for entry, wrong, dust in zip(*row, strict=True)
        )
        for row in zip(texts.tolist(), marks.tolist(), _dust(entries) & ~off, strict=True)
    )
    labels = [
        tuple(printable(clip(str(label), 40)) for label in axis[part])
        for axis, part in zip(value.axes if is_table(value) else (), corner, strict=False)
    ]
    down, across, *_ = *labels, (), ()
    return Panel("", rows, str(array.shape), down, across, entries.size < array.size)


def _dust(entries: Any) -> Any:
    """Round-off where a zero belongs: written out, it would look like part of the answer."""
    if entries.dtype.kind != "f":
        return np.zeros(entries.shape, bool)
    size = np.abs(entries.astype(float))
    return (size > 0) & (size < 1e-14 * size[np.isfinite(size)].max(initial=0))


def _faint(want: Any, have: Any) -> Any:
    """Where the student's entry is so small that the expected round-off is the difference."""
    if want.dtype.kind != "f" or have.dtype.kind != "f":
        return False
    return np.abs(have) < 1e-12 * np.abs(want[np.isfinite(want)]).max(initial=0)


def _heat(want: Any, have: Any, mask: Any) -> Heat:
    with np.errstate(all="ignore"):
        error = np.nan_to_num(np.abs(have * 1.0 - want * 1.0), nan=np.inf)
    error = np.where(mask, np.maximum(error, np.finfo(float).tiny), 0.0)
    order = np.argsort(-error, axis=None, kind="stable")[: min(WORST, int(mask.sum()))]
    at = np.unravel_index(order, want.shape)
    digits = _digits(want[at], have[at], mask[at])
    worst = tuple(
        (str(list(map(int, index))), _entry(a.item(), digits), _entry(b.item(), digits))
        for *index, a, b in zip(*at, want[at], have[at], strict=True)
    )
    blocks = error.reshape(-1, want.shape[-1])
    for axis, length in enumerate(blocks.shape):
        count = min(length, HEAT_STRIP if want.ndim == 1 else HEAT_SIDE)
        blocks = np.maximum.reduceat(blocks, np.arange(count) * length // count, axis=axis)
    top = blocks[np.isfinite(blocks)].max(initial=0) or 1.0
    level = np.where(blocks > 0, np.clip(np.ceil(blocks / top * HEAT_SHADES), 1, HEAT_SHADES), 0)
    shades = tuple(
        tuple(map(tuple, np.argwhere(level == shade + 1).tolist())) for shade in range(HEAT_SHADES)
    )
    height, width = blocks.shape
    return Heat(str(want.shape), height, width, shades, int(mask.sum()), want.size, worst)

"""Put an answer's items in the order that best matches the expected ones."""

from typing import Any

import numpy as np

from grader.values.base import Array, type_for
from grader.values.digest import fingerprint
from grader.values.walk import entries, inexact, numbers

_MOST_PAIRS = 10_000_000


def matching(got: list[Any] | Array, want: list[Any] | Array) -> Array:
    """For each expected item, the position of its partner among as many answered ones."""
    ours, theirs = numbers(want), numbers(got)
    order = np.empty(len(want), int)
    if ours is None or theirs is None or not 0 < ours.size == theirs.size:
        order[_by_key(want)] = _by_key(got)
        return order
    ours, theirs = (inexact(array).reshape(len(want), -1) for array in (ours, theirs))
    order[_by_value(ours)] = _by_value(theirs)
    if ours.shape[1] == 1 and ours.dtype.kind == "f":
        return order
    # Round-off breaks ties in the first column either way, so sorting mismatches some rows.
    sizes = np.nan_to_num(np.abs(ours)).max(axis=0)
    sizes = np.maximum(sizes, 1e-6 * sizes.max()) + np.finfo(float).tiny

    def distance(rows: Array, others: Array) -> Any:
        gaps = np.where(np.isnan(rows) & np.isnan(others), 0, np.abs(rows - others) / sizes)
        return np.where(rows == others, 0, np.nan_to_num(gaps, nan=np.inf)).max(axis=1)

    unsettled = np.flatnonzero(distance(theirs[order], ours) > 1e-9)
    free = order[unsettled]
    for position in unsettled if len(free) ** 2 * len(sizes) <= _MOST_PAIRS else ():
        nearest = distance(theirs[free], ours[position]).argmin()
        order[position], free = free[nearest], np.delete(free, nearest)
    return order


def _by_value(rows: Array) -> Array:
    keys = rows.T[::-1].real
    return np.lexsort(keys if len(keys) == 1 else keys.astype(np.float32))


def _by_key(items: Any) -> list[int]:
    keys = [_key(item) for item in items]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _key(item: Any) -> tuple[list[str], list[float]]:
    """Texts before numbers, since only the numbers carry round-off."""
    if isinstance(item, str):
        return [item], []
    if isinstance(item, np.ndarray) and item.dtype.kind in "Mm":
        return [str(item.astype(f"{item.dtype.kind}8[us]").flat[:1])], []
    sequence = isinstance(item, list | tuple | np.ndarray)
    if not sequence and (number := numbers(item)) is not None and not number.ndim:
        return [], [float(np.nan_to_num(np.float32(number.real)))]
    if type_for(type(item)).exact and entries(item) is None:  # Alike for equivalent formulas.
        return [fingerprint(item)], []
    if isinstance(item, dict):
        item = [item[key] for key in sorted(key for key in item if isinstance(key, str))]
    if isinstance(item, np.ndarray):
        item = item.flat[:100]
    keys = [_key(part) for part in entries(item) or ()]
    return [text for texts, _ in keys for text in texts], [x for _, xs in keys for x in xs]

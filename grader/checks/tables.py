"""Line up Series and DataFrames by their labels."""

from collections import defaultdict, deque
from typing import Any

import numpy as np

from grader.checks.diagnosis import TRANSPOSED
from grader.model import Comparison, Verdict, msg
from grader.values.base import Array
from grader.values.mismatch import wrong_type
from grader.values.printer import listed
from grader.values.walk import entries, is_frame, is_series


def columns(table: Any) -> list[Any]:
    if is_series(table):
        return [table.to_numpy()]
    return [column.to_numpy() for _, column in table.items()]


def alignments(got: Any, want: Any, keep_order: bool = False) -> list[list[Any]] | Comparison:
    """The ways to read the answer as the expected table's columns, the best first."""
    if is_series(want) and isinstance(got, list | tuple | np.ndarray):
        return [[got]]
    table = like(got, want)
    if isinstance(table, Comparison):
        return table
    if len(table) != len(want):
        text = msg(
            "The answer has {got} rows, but {want} were expected.", got=len(table), want=len(want)
        )
        return Comparison(Verdict.SHAPE, text)
    values, rows = columns(table), _positions(table.index, want.index)
    readings = []
    if rows is not None:
        if keep_order and (np.diff(rows) < 0).any() and not _counted(want.index):
            text = msg("The rows have the right labels, but are in another order.")
            return Comparison(Verdict.REORDERED, text)
        readings.append(values if keep_order else [column[rows] for column in values])
    # Row numbers are not labels: whether `reset_index` was called makes no difference.
    unlabelled = is_series(want) or numbered(want.index)
    if _counted(want.index) or (_counted(table.index) and unlabelled):
        readings.append(values)
    text = msg(
        "The rows do not have the expected labels. The answer's are: {labels}.",
        labels=listed(table.index[:7].tolist()),
    )
    return readings or Comparison(Verdict.LABELS, text)


def like(got: Any, want: Any) -> Any:
    """The answer as the same kind of table, with the same columns; or a Comparison."""
    if is_series(want) and isinstance(got, dict):
        return _series(got, want)
    if is_series(got) and is_frame(want) and want.shape[1] == 1:
        return got.to_frame().set_axis(want.columns, axis=1)
    if is_series(got) and is_series(want):
        return got
    if not is_frame(got):
        return wrong_type(got, want)
    got = _indexed(got, want)
    if is_series(want):
        return got.iloc[:, 0] if got.shape[1] == 1 else wrong_type(got, want)
    if (order := _positions(got.columns, want.columns)) is not None:
        return got.iloc[:, order]
    if _positions(got.index, want.columns) is not None:
        return Comparison(Verdict.TRANSPOSED, TRANSPOSED)
    text = msg(
        "The answer's columns are {got}, but {want} were expected.",
        got=listed(got.columns[:7].tolist()),
        want=listed(want.columns[:7].tolist()),
    )
    return Comparison(Verdict.LABELS, text)


def _series(got: dict[Any, Any], want: Any) -> Any:
    import pandas as pd

    values, labels = (np.fromiter(part, object, len(got)) for part in (got.values(), got))
    return pd.Series(values, pd.Index(labels, dtype=object, tupleize_cols=False), dtype=object)


def _indexed(got: Any, want: Any) -> Any:
    """Undo a `reset_index`, or a lack of one: keys may be held in the index or in columns."""
    have = [label for label in got.columns[:1000] if isinstance(label, str)]
    keys = [name for name in want.index.names if isinstance(name, str)]
    wanted = [] if is_series(want) else list(want.columns)
    try:
        if keys and all(have.count(key) == 1 and key not in wanted for key in keys):
            return got.set_index(keys)
        if all(name in wanted and name not in have for name in got.index.names):
            return got.reset_index()
    except (TypeError, ValueError, NotImplementedError):  # Such values cannot be labels.
        pass
    return got


def numbered(index: Any) -> bool:
    return bool(index.dtype.kind == "i" and index.name is None)


def _counted(index: Any) -> bool:
    return bool(numbered(index) and (index.to_numpy() == np.arange(len(index))).all())


def _positions(got: Any, want: Any) -> Array | None:
    """Where each expected label is in the answer, if both have the same labels."""
    if len(got) != len(want):
        return None
    places: dict[Any, deque[int]] = defaultdict(deque)
    try:
        if got.equals(want):
            return np.arange(len(want))
        for position, label in enumerate(_labels(got)):
            places[label].append(position)
        return np.array([places[label].popleft() for label in _labels(want)], int)
    except (TypeError, ValueError, IndexError):  # A label is unhashable, or is missing.
        return None


def _labels(index: Any) -> list[Any]:
    # NaN is not equal to itself, but it is one label.
    return [
        tuple(part if part == part else None for part in label)
        if isinstance(label, tuple)
        else (label if label == label else None)
        for label in index.tolist()
    ]


def rows(table: Any) -> list[tuple[Any, ...]]:
    return list(zip(*(entries(column) or () for column in columns(table)), strict=True))

"""`close`, the default check: follow the expected value's structure down to numbers and text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks import tables
from grader.checks.arrays import Tolerance, compare_arrays, noise_of
from grader.checks.functions import Function, explained
from grader.checks.ordering import matching
from grader.checks.parts import compare_parts, noise_of_parts, together
from grader.model import AssignmentError, Comparison, Expected, Verdict, msg
from grader.values.base import Arguments, Array, type_for
from grader.values.mismatch import PASSED, well_formed, wrong_type
from grader.values.walk import entries, is_frame, is_table, length, numbers
from grader.values.wire import Foreign


def close(
    rtol: float | None = None,
    atol: float | None = None,
    strict_shape: bool = False,
    *,
    keep_order: bool = False,
    explain: Callable[..., Any] | None = None,
) -> "Close":
    """Equal to the reference's answer but for round-off.

    Args:
        rtol: With `atol`, replaces the measured tolerance by `atol + rtol * abs(want)`.
        atol: See `rtol`. Either may be given alone.
        strict_shape: An extra or missing axis of length 1 is wrong.
        keep_order: The order of a table's rows counts.
        explain: A check function that only words a failure, and never decides one.

    Example:
        root = variable(points=1, statement="Bisect to four digits.", check=close(atol=1e-4))
    """
    return Close(Tolerance(rtol, atol), strict_shape, keep_order, Function.optional(explain))


@dataclass(frozen=True)
class Close:
    tolerance: Tolerance = Tolerance()
    strict_shape: bool = False
    keep_order: bool = False  # Of a table's rows.
    explain: Function | None = None

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        with np.errstate(all="ignore"):
            found = self._compare(got, expected, arguments)
        return explained(found, self.explain, got, expected.value, arguments)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        if isinstance(want, Foreign):
            raise AssignmentError(f"the answer is a {want.type_name}, which is not data.")
        if is_table(want):
            aligned = (tables.alignments(other, want) for other in others)
            readings = [reading[0] for reading in aligned if isinstance(reading, list)]
            return self.noise(tuple(tables.columns(want)), readings, arguments)
        if (array := _numeric(want)) is not None:
            return noise_of(array, others, self.tolerance)
        if isinstance(want, set) and numbers(members := _members(want)) is not None:
            matched = (_matched(other, members) for other in others)
            return self.noise(members, [items for items in matched if items], arguments)
        if _has_parts(want) and not _texts(want):
            return noise_of_parts(want, others, arguments, self._for_part)
        return None

    def form(self, got: Any) -> Comparison:
        return well_formed(got)

    def _for_part(self, key: Any) -> "Close":
        return replace(self, explain=None) if self.explain else self

    def _compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        want = expected.value
        # An author's tolerance applies even to numbers that are otherwise compared exactly.
        if not (self.tolerance.explicit and _numeric(want) is not None):
            found = type_for(type(want)).compare(
                got, want, lambda got, want: self._compare(got, Expected(want), arguments)
            )
            if found is not None:
                return found
        if (array := _numeric(want)) is not None:
            return compare_arrays(
                got, array, expected.noise, arguments, self.tolerance, self.strict_shape
            )
        if is_table(want):
            return self._table(got, expected, arguments)
        if isinstance(want, set):
            return self._set(got, Expected(_members(want), expected.noise), arguments)
        if not _has_parts(want):
            return wrong_type(got, want)
        if (texts := _texts(want)) and texts == _texts(got):
            return PASSED
        return compare_parts(got, expected, arguments, self._for_part)

    def _table(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        want, noises = expected.value, expected.noise or {}
        readings = tables.alignments(got, want, self.keep_order)
        if isinstance(readings, Comparison):
            return readings
        names = want.columns.tolist() if is_frame(want) else [None]
        wanted = [
            Expected(column, noises.get(at)) for at, column in enumerate(tables.columns(want))
        ]
        verdicts = [
            together(
                (name, self._compare(column, right, arguments))
                for name, column, right in zip(names, reading, wanted, strict=True)
            )
            for reading in readings
        ]
        return next((found for found in verdicts if found.passed), verdicts[0])

    def _set(self, got: Any, members: Expected, arguments: Arguments) -> Comparison:
        if not isinstance(got, set) and length(got) is None:
            return wrong_type(got, set(members.value))
        items = _matched(got, members.value)
        if items is not None and self._compare(items, members, arguments).passed:
            return PASSED
        return Comparison(Verdict.WRONG, msg("The set does not have the right members."))


def _members(want: set[Any]) -> list[Any]:
    """In an order that is the same in every process."""
    return sorted(want, key=repr)


def _matched(got: Any, members: list[Any]) -> list[Any] | None:
    """The answer's items, each beside its member; None if they are not as many."""
    items = list(got) if isinstance(got, set) else entries(got)
    if items is None or len(items) != len(members):
        return None
    return [items[at] for at in matching(items, members)]


def _numeric(want: Any) -> Array | None:
    """The expected value as one array, unless its parts may have scales or types of their own."""
    if type(want) is np.ndarray and want.dtype.kind != "O":
        return numbers(want)
    if isinstance(want, tuple) or is_table(want):
        return None
    if isinstance(want, list) and any(isinstance(part, tuple) for part in want):
        return None
    return numbers(want)


def _has_parts(want: Any) -> bool:
    if isinstance(want, np.ndarray):
        return want.ndim > 0 and want.dtype.kind not in "Mm"
    return isinstance(want, tuple | list | dict)


def _texts(value: Any) -> list[str] | None:
    if isinstance(value, np.ndarray) and value.dtype.kind in "OU" and value.ndim == 1:
        value = value.tolist()
    return value if isinstance(value, list) and set(map(type, value)) == {str} else None

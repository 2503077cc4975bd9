"""Answers that are unique only up to sign, scale or order: align them, then ask `close`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks import tables
from grader.checks.arrays import Tolerance, fitted
from grader.checks.diagnosis import TRANSPOSED
from grader.checks.ordering import matching
from grader.checks.structure import Close
from grader.model import AssignmentError, Comparison, Expected, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import well_formed
from grader.values.walk import entries, inexact, is_frame, is_table, length, numbers


def up_to_sign(rtol: float | None = None, atol: float | None = None) -> "UpToFactor":
    """A vector, or each column of a matrix, may be negated (if complex, turned by any phase).

    Args:
        rtol: As for `close`.
        atol: As for `close`.

    Example:
        v = variable(points=1, statement="A unit eigenvector.", check=up_to_sign())
    """
    return UpToFactor(Close(Tolerance(rtol, atol)), any_length=False)


def up_to_scale(rtol: float | None = None, atol: float | None = None) -> "UpToFactor":
    """A vector, or each column of a matrix, may be multiplied by anything but zero.

    Args:
        rtol: As for `close`.
        atol: As for `close`.

    Example:
        normal = variable(points=1, statement="A normal to the plane.", check=up_to_scale())
    """
    return UpToFactor(Close(Tolerance(rtol, atol)), any_length=True)


def any_order(rtol: float | None = None, atol: float | None = None) -> "AnyOrder":
    """The same items, or rows, each as many times, in any order.

    Args:
        rtol: As for `close`.
        atol: As for `close`.

    Example:
        roots = variable(points=1, statement="All the roots.", check=any_order())
    """
    return AnyOrder(Close(Tolerance(rtol, atol)))


@dataclass(frozen=True)
class _Aligned(ABC):
    close: Close

    @abstractmethod
    def _plain(self, want: Any) -> Any:
        """The expected value in the form that answers are aligned to."""

    @abstractmethod
    def _aligned(self, got: Any, want: Any) -> Any:
        """The equivalent of `got` nearest to `want`; or `got`, for `close` to say what is amiss."""

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        with np.errstate(all="ignore"):
            aligned = self._aligned(got, expected.value)
        if isinstance(aligned, Comparison):
            return aligned
        plain = Expected(self._plain(expected.value), expected.noise)
        return self.close.compare(aligned, plain, arguments)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        aligned = [self._aligned(other, want) for other in others]
        return self.close.noise(self._plain(want), aligned, arguments)

    def form(self, got: Any) -> Comparison:
        return well_formed(got)


@dataclass(frozen=True)
class UpToFactor(_Aligned):
    any_length: bool

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        array = numbers(got)
        found = super().compare(got if array is None else array, expected, arguments)
        if found.passed or array is None or array.shape != self._plain(expected.value).shape:
            return found
        if array.ndim == 2 and super().compare(array.T, expected, arguments).passed:
            return replace(found, verdict=Verdict.TRANSPOSED, message=TRANSPOSED)
        if array.ndim == 2 and super().compare(array[:, ::-1], expected, arguments).passed:
            text = msg("The columns are right, but in reverse order.")
            return replace(found, verdict=Verdict.REORDERED, message=text)
        stretched = replace(self, any_length=True)
        if array.ndim and _Aligned.compare(stretched, array, expected, arguments).passed:
            text = msg("The direction is right, but the length is not. Should it be normalised?")
            return replace(found, verdict=Verdict.FACTOR, message=text)
        if found.verdict in (Verdict.WRONG, Verdict.SOME_ENTRIES, Verdict.SIGN) and array.ndim:
            text = msg("The answer does not point along the right direction.")
            return replace(found, verdict=Verdict.WRONG, message=text)
        return found

    def _plain(self, want: Any) -> Array:
        array = numbers(want)
        if array is None or array.ndim > 2:
            raise AssignmentError(
                "`up_to_sign` and `up_to_scale` need the answer to be a vector or a matrix."
                " For a tuple, use `each(...)`."
            )
        return inexact(array)

    def _aligned(self, got: Any, want: Any) -> Any:
        want = self._plain(want)
        fit, array = fitted(got, want), numbers(got)
        if isinstance(fit, Comparison) or array is None or not np.isfinite(array).all():
            return got
        columns, right = np.atleast_1d(inexact(fit[0]), want)
        unit = _over(columns, np.abs(columns).max(axis=0, initial=0))
        overlap = (unit.conj() * right).sum(axis=0)
        if want.dtype.kind != "c" and not self.any_length:
            overlap = overlap.real
        if self.any_length:
            # Matching lengths, not projecting: no vector can be shrunk into a zero one.
            size = np.abs(right).max(axis=0, initial=0)
            norm = np.linalg.norm(_over(right, size), axis=0) * size
            columns = np.where(size, _over(unit, np.linalg.norm(unit, axis=0)) * norm, columns)
        aligned = columns * np.where(overlap == 0, 1, _over(overlap, np.abs(overlap)))
        return aligned.reshape(array.shape)


def _over(values: Array, sizes: Array) -> Any:
    return values / np.where(sizes, sizes, 1)


@dataclass(frozen=True)
class AnyOrder(_Aligned):
    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        found = super().compare(got, expected, arguments)
        # Positions mean nothing here: they are those of the answer after it was rearranged.
        if found.verdict is Verdict.SOME_ENTRIES or (
            found.message and (found.message.about or "at" in found.message.values)
        ):
            text = msg("In any order, some of the items are not the right ones.")
            return Comparison(Verdict.WRONG, text, margin=found.margin)
        return replace(found, wrong=None)

    def _plain(self, want: Any) -> Any:
        if is_table(want):
            return want.reset_index(drop=True) if tables.numbered(want.index) else want
        if not isinstance(want, set) and length(want) is None:
            raise AssignmentError("`any_order` needs the answer to be a sequence or a table.")
        return want if isinstance(want, np.ndarray) else list(want)

    def _aligned(self, got: Any, want: Any) -> Any:
        want = self._plain(want)
        if is_table(want) and not tables.numbered(want.index):
            return got  # Labelled rows are matched by label.
        if is_frame(want):
            table = tables.like(got, want)
            if isinstance(table, Comparison) or len(table) != len(want):
                return table
            order = matching(tables.rows(table), tables.rows(want))
            return table.iloc[order].reset_index(drop=True)
        if isinstance(got, set):
            got = list(got)
        elif isinstance(got, np.ndarray) and got.shape == (1, len(want)) and len(want) > 1:
            got = got[0]
        if length(got) != len(want):
            return got
        order = matching(items := entries(got) or [], entries(want) or [])
        if isinstance(got, np.ndarray):
            return got[order]
        return [items[at] for at in order]

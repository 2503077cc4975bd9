"""`same_span`: any basis of the reference's subspace is right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.arrays import MISSING_AXIS, Tolerance
from grader.checks.diagnosis import INACCURATE
from grader.checks.functions import Function, explained
from grader.checks.noise import Samples
from grader.checks.tolerance import EPS, RTOL
from grader.model import AssignmentError, Comparison, Expected, Message, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import PASSED, not_finite, well_formed, wrong_type
from grader.values.walk import inexact, numbers


def same_span(
    atol: float | None = None,
    *,
    orthonormal: bool = False,
    explain: Callable[..., Any] | None = None,
) -> "SameSpan":
    """Columns that span the reference's subspace.

    Args:
        atol: The widest angle allowed between the two. By default it is measured.
        orthonormal: The columns must be orthonormal too.
        explain: A check function that only words a failure, and never decides one.

    Example:
        Q = variable(points=1, statement="A basis of the range.", check=same_span(orthonormal=True))
    """
    return SameSpan(Tolerance(atol=atol).atol, orthonormal, Function.optional(explain))


@dataclass(frozen=True)
class SameSpan:
    atol: float | None = None
    orthonormal: bool = False
    explain: Function | None = None

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        want, array = _reference(expected.value), numbers(got)
        if array is None:
            return wrong_type(got, want)
        if not np.isfinite(array).all():
            return not_finite()
        allowed = float(expected.noise or RTOL) if self.atol is None else self.atol
        with np.errstate(all="ignore"):
            found = self._judge(_columns(array), want, allowed)
            if found.passed and array.ndim < np.ndim(expected.value) and array.size:
                return Comparison(Verdict.PASSED, notes=(MISSING_AXIS,), margin=found.margin)
            if (
                not found.passed
                and array.ndim == 2
                and self._judge(inexact(array).T, want, allowed).passed
            ):
                text = msg("The vectors are right, but they are the rows. Make them the columns.")
                return Comparison(Verdict.TRANSPOSED, text)
        return explained(found, self.explain, got, expected.value, arguments)

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Samples | None:
        basis, _ = _basis(_reference(want))
        angles = []
        for array in map(numbers, others):
            if array is not None and array.shape[:1] == basis.shape[:1] and array.ndim <= 2:
                other = _basis(_columns(array))[0] if np.isfinite(array).all() else None
                if other is not None and other.shape == basis.shape:
                    angles.append(_outside(other, basis))
        return Samples.of_shares(angles) if self.atol is None else None

    def form(self, got: Any) -> Comparison:
        return well_formed(got)

    def _judge(self, got: Array, want: Array, allowed: float) -> Comparison:
        basis, _ = _basis(want)
        length, dimension = basis.shape
        if not got.size:
            text = msg("The basis is empty, but the subspace has more than the zero vector.")
            return Comparison(Verdict.SHAPE, text) if dimension else PASSED
        if got.ndim != 2 or len(got) != length:
            text = msg(
                "The answer has shape {got}, but its columns should be vectors of length {length}.",
                got=got.shape,
                length=length,
            )
            return Comparison(Verdict.SHAPE, text)
        # The reference decides whether a basis is asked for, or any set that spans.
        independent, count = want.shape[1] == dimension, got.shape[1]
        if count > (dimension if independent else 4 * max(want.shape)):
            text = msg("The answer has too many columns to be a basis of this subspace.")
            return Comparison(Verdict.SHAPE, text)
        other, blur = _basis(got)
        angle = _outside(other, basis)
        margin = angle / (allowed + blur)
        problem: Message | None = None
        if margin > 1:
            if angle < 1e-3:
                return Comparison(Verdict.IMPRECISE, INACCURATE, margin=margin)
            problem = msg(
                "The columns span another subspace: at least one lies outside the right one."
            )
            if other.shape[1] and np.abs(basis.conj().T @ other).max(initial=0) < RTOL:
                problem = msg("The columns are orthogonal to the right subspace, not inside it.")
            return Comparison(Verdict.WRONG, problem, margin=margin)
        if other.shape[1] < dimension:
            problem = (
                msg("The columns lie in the right subspace, but are too few to span it.")
                if count < dimension
                else msg("The columns are linearly dependent, so they do not span the subspace.")
            )
        elif self.orthonormal and not np.abs(got.conj().T @ got - np.eye(count)).max() <= allowed:
            problem = msg("The columns span the right subspace, but are not orthonormal.")
        return (
            Comparison(Verdict.PROPERTY, problem)
            if problem
            else Comparison(Verdict.PASSED, margin=margin)
        )


def _reference(want: Any) -> Array:
    array = numbers(want)
    if array is None or array.ndim not in (1, 2) or not np.isfinite(array).all():
        raise AssignmentError("`same_span` needs the answer to be a matrix of finite columns.")
    return _columns(array)


def _columns(array: Array) -> Array:
    return inexact(array[:, None] if array.ndim == 1 else array)


def _basis(columns: Array) -> tuple[Array, float]:
    """An orthonormal basis of the span, and the angle that round-off in the columns may tilt it."""
    sizes = np.maximum(np.abs(columns.real), np.abs(columns.imag)).max(axis=0, initial=0)
    kept = sizes > 1e-300
    if not kept.any():
        return columns[:, :0], EPS
    vectors, values, _ = np.linalg.svd(columns[:, kept] / sizes[kept], full_matrices=False)
    values = values[values > 1e-11 * values[0]]
    return vectors[:, : len(values)], float(100 * EPS * values[0] / values[-1])


def _outside(vectors: Array, basis: Array) -> float:
    """The sine of the widest angle between one of the vectors and the subspace."""
    rest = vectors - basis @ (basis.conj().T @ vectors)
    return float(np.linalg.norm(rest, axis=0).max(initial=0))

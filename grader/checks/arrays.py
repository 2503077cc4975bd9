"""Compare numbers and arrays of numbers, entry by entry."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from grader.checks.diagnosis import diagnose, transposed
from grader.checks.noise import Samples
from grader.checks.tolerance import unmeasured
from grader.model import AssignmentError, Comparison, Message, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import wrong_type
from grader.values.walk import inexact, largest, numbers

EXTRA_AXIS = msg(
    "The values were accepted, but the answer has an extra axis of length 1. `.ravel()` gives a"
    " vector, and `.item()` a number."
)
MISSING_AXIS = msg("The values were accepted, but the answer lacks an axis of length 1.")


@dataclass(frozen=True)
class Tolerance:
    """An author's `rtol` and `atol`. With neither, the measured noise decides."""

    rtol: float | None = None
    atol: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise AssignmentError(f"`{name}` must be a number, 0 or more, not {value!r}.")

    @property
    def explicit(self) -> bool:
        return self.rtol is not None or self.atol is not None

    def allowed(self, want: Array, noise: Array | None) -> Any:
        """What each entry of `want` may be off by. `noise` is its measured tolerance, if any."""
        sizes = np.abs(inexact(want))
        if self.atol is not None:
            return (self.rtol or 0) * sizes + self.atol
        if self.rtol is not None:
            # No relative tolerance can be met where the true value is zero.
            zeros = np.where(sizes == 0, unmeasured(want), 0) if noise is None else noise
            return zeros * (want.dtype.kind in "fc") + self.rtol * sizes
        if want.dtype.kind in "fc":
            return unmeasured(want) if noise is None else noise
        # Whole numbers reached through floats carry round-off, but never a visible fraction.
        return min(1e-9 * max(largest(want), 1), 1e-3)


def fitted(
    got: Any, want: Array, strict: bool = False
) -> tuple[Array, tuple[Message, ...]] | Comparison:
    """The answer as an array of the expected shape, with notes; or why it is not one."""
    array = numbers(got)
    if array is None:
        return wrong_type(got, want if want.ndim else want.item())
    if array.shape == want.shape:
        return array, ()
    if not strict:
        if array.size == want.size == 0 and 1 in (array.ndim, want.ndim):
            return array.reshape(want.shape), ()
        if min(array.ndim, want.ndim) <= 1 and array.squeeze().shape == want.squeeze().shape:
            note = EXTRA_AXIS if array.ndim > want.ndim else MISSING_AXIS
            return array.reshape(want.shape), (note,)
    if want.dtype.kind == "b" and not want.ndim:
        text = msg(
            "`True` or `False` was expected, but the answer has shape {got}. `np.all(...)` or"
            " `np.allclose(...)` gives one answer for a whole array.",
            got=array.shape,
        )
        return Comparison(Verdict.SHAPE, text)
    return wrong_shape(got, array.shape, want.shape)


def wrong_shape(got: Any, shape: tuple[int, ...], want: tuple[int, ...]) -> Comparison:
    if len(want) == 2 and shape == want[::-1]:
        text = msg(
            "The answer has shape {got}, but {want} was expected: rows and columns are exchanged.",
            got=shape,
            want=want,
        )
        return Comparison(Verdict.TRANSPOSED, text)
    if not want and isinstance(got, tuple) and list(map(type, got)) == [int, int]:
        text = msg("The answer is a pair. For one number, use a decimal point, not a comma.")
    elif not want:
        text = msg("One number was expected, but the answer has shape {got}.", got=shape)
    elif not shape:
        text = msg("The answer is one number, but shape {want} was expected.", want=want)
    elif len(want) == 1 and shape == want * 2:
        text = msg(
            "The answer has shape {got}, but {want} was expected. Combining a column with a flat"
            " vector broadcasts them into a square; so does `*` in place of `@`.",
            got=shape,
            want=want,
        )
    elif len(want) == len(shape) == 1:
        text = msg(
            "The answer has length {got}, but length {want} was expected.",
            got=shape[0],
            want=want[0],
        )
    else:
        text = msg("The answer has shape {got}, but {want} was expected.", got=shape, want=want)
    return Comparison(Verdict.SHAPE, text)


def noise_of(want: Array, others: list[Any], tolerance: Tolerance) -> Samples | None:
    """None where there is nothing to measure: in whole numbers, or with an author's `atol`."""
    if want.dtype.kind not in "fc" or tolerance.atol is not None:
        return None
    fits = (fitted(other, want) for other in others)
    runs = [inexact(fit[0]) for fit in fits if isinstance(fit, tuple)]
    eps = float(np.finfo(want.dtype).eps)
    return Samples(inexact(want), runs, zeros_only=tolerance.explicit, eps=eps)


def compare_arrays(
    got: Any,
    want: Array,
    noise: Array | None,
    arguments: Arguments,
    tolerance: Tolerance,
    strict: bool = False,
) -> Comparison:
    fit = fitted(got, want, strict)
    if isinstance(fit, Comparison):
        return fit
    array, notes = fit
    if want.size and (mismatch := _truth_mismatch(array, want)):
        return mismatch
    if array.dtype.kind in "iub" and want.dtype.kind in "iub" and not tolerance.explicit:
        allowed: Any = 0.0
        margins = np.where(array == want, 0, math.inf)  # As floats, large neighbours are equal.
    else:
        allowed = tolerance.allowed(want, noise)
        margins = np.abs(inexact(array) - want) / allowed
    margin = float(margins.max(initial=0))
    if math.isnan(margin):  # From 0/0, from infinities, or from a NaN on either side.
        equal = (array == want) | (np.isnan(array) & np.isnan(want))
        margins = np.where(equal, 0, np.where(np.isnan(margins), math.inf, margins))
        margin = float(margins.max())
    if margin <= 1:
        return Comparison(Verdict.PASSED, notes=notes, margin=margin)
    wrong = np.asarray(margins > 1)
    found = transposed(array, want, allowed) or diagnose(array, want, allowed, wrong, arguments)
    return replace(found, margin=margin, wrong=wrong)


def _truth_mismatch(got: Array, want: Array) -> Comparison | None:
    if want.dtype.kind == "b" and got.dtype.kind != "b":
        if got.dtype.kind in "fc" or ((got != 0) & (got != 1)).any():
            text = msg("The answer is a number, but `True` or `False` was expected.")
            return Comparison(Verdict.TYPE, text)
    elif got.dtype.kind == "b" and want.dtype.kind != "b":
        # A mask is a fair way to write a whole array of zeros and ones.
        mask = want.size > 1 and ((want == 0) | (want == 1)).all()
        text = msg("The answer is `True` or `False`, but a number was expected.")
        return None if mask else Comparison(Verdict.TYPE, text)
    return None

"""Name the mistake behind wrong numbers of the right shape. No message quotes an expected value."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks.tolerance import EPS
from grader.model import Comparison, Message, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import not_finite
from grader.values.walk import inexact, largest, numbers

Finding = tuple[Verdict, Message]

_NEARLY = 1e-4  # A smaller relative error is lost precision, and not a wrong formula.
TRANSPOSED = msg("The answer is transposed: its rows should be its columns.")
REORDERED = msg("The values are right, but in another order.")
INACCURATE = msg(
    "The answer is near, but not accurate enough. Look for rounded constants, single"
    " precision, a small term added for safety, or an iteration stopped early."
)


def transposed(got: Array, want: Array, allowed: Any) -> Comparison | None:
    if want.ndim == 2 and got.T.shape == want.shape and _near(inexact(got).T, want, allowed):
        return Comparison(Verdict.TRANSPOSED, TRANSPOSED)
    return None


def diagnose(
    got: Array, want: Array, allowed: Any, wrong: Array, arguments: Arguments
) -> Comparison:
    if not np.isfinite(got[wrong]).all():
        return not_finite()
    finding = None
    if want.dtype.kind == "b":
        if want.size == 1 or wrong.all():
            finding = Verdict.WRONG, msg("The answer is the opposite of the right one.")
    elif np.isfinite(want).all():
        exact = want.dtype.kind in "iu"
        finding = next(_findings(inexact(got), inexact(want), allowed, exact, arguments), None)
    return Comparison(*(finding or _count(wrong)))


def _near(got: Any, want: Array, allowed: Any) -> bool:
    return bool((np.abs(got - want) <= allowed).all())


def _findings(
    got: Array, want: Array, allowed: Any, exact: bool, arguments: Arguments
) -> Iterator[Finding]:
    """Every explanation that fits, the most telling first."""
    real = got.dtype.kind == want.dtype.kind == "f"
    if _near(-got, want, allowed):
        yield Verdict.SIGN, msg("The sign is wrong: the answer is the negative of the right one.")
    if want.size > 1 and _near(_in_order_of(want, got), want, allowed):
        yield Verdict.REORDERED, REORDERED
    if exact and want.size and (_near(got - 1, want, 0) or _near(got + 1, want, 0)):
        yield Verdict.WRONG, msg("The answer is off by one. Python counts positions from 0.")
    if real and not exact:
        yield from _lost_digits(got, want, allowed)
    if not got.any():
        yield Verdict.WRONG, msg("The answer is zero, and it should not be.")
    if np.max(allowed) >= largest(want):
        yield Verdict.WRONG, msg("The answer is further from zero than round-off can explain.")
    if factor := _factor(got, want, allowed, exact, arguments):
        text = msg(
            "The answer is {factor} times the right one: check its constants.", factor=factor
        )
        yield Verdict.FACTOR, text
    if not real and _near(got.conj(), want, allowed):
        yield Verdict.SIGN, msg("The answer is the complex conjugate of the right one.")
    if real and _near(np.abs(got), np.abs(want), allowed):
        yield Verdict.SIGN, msg("The sizes are right, but some entries have the wrong sign.")
    if not exact:
        yield from _wrong_function(got, want, allowed)
        yield from _imprecise(got, want, allowed, arguments)


def _in_order_of(want: Array, got: Array) -> Array:
    arranged = np.empty(want.size, got.dtype)
    arranged[np.argsort(want, axis=None)] = np.sort(got, axis=None)
    return arranged.reshape(want.shape)


def _lost_digits(got: Array, want: Array, allowed: Any) -> Iterator[Finding]:
    if got.any() and (got == np.trunc(got)).all():
        # Round-off may have left a whole number on either side of itself.
        low, high = np.trunc(want - allowed), np.trunc(want + allowed)
        if ((got == low) | (got == high)).all():
            text = msg(
                "The fractions were cut off. An array of integers, `int()` and `//` all do that."
            )
            yield Verdict.TRUNCATED, text
    error = float(np.abs(got - want).max())
    for digits in range(13):
        if error > 0.51 * 10.0**-digits + np.max(allowed):
            return
        if got.any() and _near(np.round(want, digits), got, 4 * EPS * np.abs(got)):
            text = msg(
                "The answer was rounded to {digits} decimal places. Keep every digit: compute it,"
                " and neither round it nor copy it from printed output.",
                digits=digits,
            )
            yield Verdict.ROUNDED, text


def _factor(got: Array, want: Array, allowed: Any, exact: bool, arguments: Arguments) -> str:
    peak = np.abs(want).argmax()
    factor = got.flat[peak] / want.flat[peak]
    if not (np.isfinite(factor) and factor and _near(got / factor, want, 2 * allowed)):
        return ""
    if abs(factor.imag) > 1e-9 * abs(factor) or abs(factor - 1) < _NEARLY:
        return ""
    # Any number is some multiple of any other, so one entry alone must show a familiar factor.
    if np.count_nonzero(np.abs(want) > 100 * allowed) < 2:
        counts = {n for value in arguments.values() for n in getattr(value, "shape", ()) if n > 1}
        familiar = [2, 4, 10, 100, 1000, math.pi, 2 * math.pi, 180 / math.pi, math.sqrt(2)]
        familiar += [f for n in counts for f in (n, n**0.5, n / (n - 1), (n / (n - 1)) ** 0.5)]
        size = abs(factor)
        if exact or not any(abs(s / f - 1) < 1e-6 for f in familiar for s in (size, 1 / size)):
            return ""
    return f"{factor.real:.6g}"


def _wrong_function(got: Array, want: Array, allowed: Any) -> Iterator[Finding]:
    if _near(got**2, want, 2 * allowed):
        yield Verdict.WRONG, msg("The answer is the square root of the right one.")
    if _near(np.sqrt(got), want, allowed):
        yield Verdict.WRONG, msg("The answer is the square of the right one. Is a root missing?")
    if _near(1 / got, want, allowed):
        yield Verdict.WRONG, msg("The answer is the reciprocal of the right one.")
    if _near(1 - got, want, allowed) and largest(want) < 1e3:
        yield Verdict.WRONG, msg("The answer is 1 minus the right one.")
    shift = (got - want).mean()
    if want.size > 2 and abs(shift) > 100 * np.max(allowed) and _near(got - shift, want, allowed):
        yield Verdict.WRONG, msg("Every entry is off by the same amount.")


def _imprecise(got: Array, want: Array, allowed: Any, arguments: Arguments) -> Iterator[Finding]:
    errors = np.abs(got - want)
    error = errors.max() / largest(want)
    if error < 0.5 and error < 100 * EPS * _condition(arguments) ** 2:
        text = msg(
            "The answer is near, but round-off took too many digits. The input is ill-conditioned,"
            " and forming a product such as `A.T @ A` squares its condition number."
        )
        yield Verdict.IMPRECISE, text
    # A small entry that is wholly wrong is more than lost precision. A zero has no digits to keep.
    kept = (errors <= 1e-2 * np.abs(want) + 100 * allowed) | (np.abs(want) <= allowed)
    if error < _NEARLY and kept.all():
        yield Verdict.IMPRECISE, INACCURATE


def _condition(arguments: Arguments) -> float:
    """The worst condition number among the matrices given, units and null directions aside."""
    worst = 1.0
    for value in arguments.values():
        matrix = numbers(value) if isinstance(value, np.ndarray | list) else None
        if matrix is None or matrix.ndim != 2 or not 1 < min(matrix.shape) <= 500:
            continue
        tall = inexact(matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T)
        sizes = np.abs(tall).max(axis=0)
        if np.isfinite(sizes).all() and sizes.any():
            values = np.linalg.svd(tall / np.where(sizes, sizes, 1), compute_uv=False)
            worst = max(worst, float(values[0] / values[values > 1e-12 * values[0]][-1]))
    return worst


def _count(wrong: Array) -> Finding:
    count = int(wrong.sum())
    if wrong.size == 1:
        return Verdict.WRONG, msg("The value is not the right one.")
    if count == wrong.size:
        return Verdict.WRONG, msg("The shape is right, but none of the values is.")
    first = [int(at) for at in np.unravel_index(wrong.argmax(), wrong.shape)]
    if count == 1:
        return Verdict.SOME_ENTRIES, msg("Only the entry at `{at}` is wrong.", at=first)
    if wrong.ndim == 2 and min(wrong.shape) > 1:
        if wrong[first[0]].sum() == count:
            return Verdict.SOME_ENTRIES, msg(
                "Only row {at} is wrong, counting from 0.", at=first[0]
            )
        if wrong[:, first[1]].sum() == count:
            text = msg("Only column {at} is wrong, counting from 0.", at=first[1])
            return Verdict.SOME_ENTRIES, text
        if wrong.diagonal().sum() == count:
            return Verdict.SOME_ENTRIES, msg("Only entries on the diagonal are wrong.")
    text = msg(
        "{count} of the {size} entries are wrong, the first at `{at}`.",
        count=count,
        size=wrong.size,
        at=first,
    )
    return Verdict.SOME_ENTRIES if 2 * count <= wrong.size else Verdict.WRONG, text

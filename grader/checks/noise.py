"""Measure how far round-off moves a right answer, by jittering the inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.checks.values import (
    Arguments,
    Array,
    inexact,
    is_frame,
    is_series,
    largest,
    leaves,
    numbers,
)
from grader.model import Check, Expected

JITTERS = 4
EPS = float(np.finfo(float).eps)
# An answer that moves by this share of its size has changed branch (a rank, a sign, a tie).
FLIP = 1e-2
# The most relative noise granted without having been measured.
_MOST_SLACK = 1e-7


class Doubtful(float):
    """The noise of an answer that round-off all but decides."""


def calibrate(
    check: Check,
    want: Any,
    arguments: Arguments,
    *,
    same: Sequence[Any] = (),
    jittered: Sequence[Any] = (),
) -> Expected:
    """`same` are other methods' answers to these inputs; `jittered`, anyone's to jittered ones."""
    with np.errstate(all="ignore"):
        return Expected(want, check.noise(want, [*same, *jittered], arguments))


def uninformative(expected: Expected) -> bool:
    return any(isinstance(noise, Doubtful) for noise in leaves(expected.noise))


def jitter(arguments: Arguments, rng: np.random.Generator) -> dict[str, Any] | None:
    """The arguments with every float moved by about one rounding error; None if there is none."""
    if not any(_is_inexact(leaf) for leaf in leaves(dict(arguments))):
        return None
    salt = rng.integers(1 << 63, size=2, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    return {name: _jittered(value, salt) for name, value in arguments.items()}


def _is_inexact(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and value.size > 0
    return isinstance(value, float | complex)


def _jittered(value: Any, salt: Array) -> Any:
    if _is_inexact(value):
        moved = _moved(np.asarray(value), salt)
        return moved if isinstance(value, np.ndarray) else moved.item()
    if isinstance(value, dict):
        return {key: _jittered(part, salt) for key, part in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_jittered(part, salt) for part in value)
    if is_series(value) and _is_inexact(values := value.to_numpy()):
        return type(value)(_moved(values, salt), value.index, name=value.name)
    if is_frame(value):
        value = value.copy()
        for position in range(value.shape[1]):
            if _is_inexact(values := value.iloc[:, position].to_numpy()):
                value.isetitem(position, _moved(values, salt))
    return value


def _moved(array: Array, salt: Array) -> Array:
    """Move each entry by a step that depends on its mantissa alone.

    Equal entries stay equal, and so do negatives and doubles: zeros, ties, symmetry and copied
    columns all survive.
    """
    moved = array.copy()
    if array.dtype.kind == "c":
        moved.real, moved.imag = _moved(array.real, salt), _moved(array.imag, salt)
        return moved
    with np.errstate(all="ignore"):
        bits = np.frexp(np.abs(array.astype(float).ravel()))[0].view(np.uint64) ^ salt[0]
        for factor in salt:
            bits = (bits ^ (bits >> np.uint64(32))) * factor
        steps = np.array([-1, -0.5, 0.5, 1])[bits >> np.uint64(62)].reshape(array.shape)
        stepped = (array * (1 + 2 * steps * float(np.finfo(array.dtype).eps))).astype(array.dtype)
    np.copyto(moved, stepped, where=np.isfinite(stepped))
    return moved


def condition(arguments: Arguments) -> float:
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


def slack(amplification: float, size: int) -> float:
    """The relative noise of a sound method that nobody measured.

    Textbook methods square the condition number, and the more entries an answer has, the surer
    it is that one is near zero, where a relative tolerance is no help.
    """
    squared = 10 * EPS * min(amplification, 1e8) ** 2
    return min(max(squared, 1e-13 * min(size + 10, 1e4)), _MOST_SLACK)


def spread(want: Array, others: Sequence[Array], arguments: Arguments) -> float:
    """The noise of one array of floats, given right answers of the same shape."""
    size, finite = largest(want), np.isfinite(want)
    exact = inexact(want)[finite]
    moves = [float(np.abs(other[finite] - exact).max(initial=0)) for other in others]
    near = [move for move in moves if move <= FLIP * size]
    conditioning = condition(arguments)
    zero = _noise_of_zero(size, moves, arguments, slack(conditioning, want.size))
    if zero is not None:
        return zero
    measured = max(near, default=0)
    amplification = max(conditioning, measured / size / EPS)
    least = max(slack(amplification, want.size), float(np.finfo(want.dtype).eps)) * size
    doubtful = measured > FLIP * size / 10 or 2 * len(near) < len(moves)
    return Doubtful(max(measured, least)) if doubtful else max(measured, least)


def _noise_of_zero(
    size: float, moves: list[float], arguments: Arguments, slack: float
) -> float | None:
    """The noise of an answer that is zero but for round-off, or None for any other answer.

    Such an answer has no scale of its own, so it borrows that of the inputs.
    """
    given = [array for leaf in leaves(dict(arguments)) if (array := numbers(leaf)) is not None]
    sizes = sorted(filter(None, map(largest, given))) or [1.0]
    scale = sizes[-1]
    round_off = 10 * slack * math.prod(max(factor, 1) for factor in sizes[-2:])
    # A jump of many orders of magnitude is a change of rank, not round-off.
    moves = [move for move in moves if move <= round_off and (not size or move <= 1e6 * size)]
    measured = max(moves, default=0)
    whole = any(array.ndim for array in given) and not any(map(_is_inexact, given))
    if size > round_off or not (
        size == 0 or measured > FLIP * size or (whole and size < min(1e-14 * scale, 1e-11))
    ):
        return None
    if measured:
        return max(10 * measured, min(measured / EPS, scale) * slack)
    # The answer may have no units, and then tiny inputs do not make its round-off tiny.
    return max(slack * scale, min(1e-14, 1e-4 * scale))

"""Measure how far round-off moves a right answer, by jittering the inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.model import Check, Expected
from grader.values.base import Arguments, Array
from grader.values.walk import (
    inexact,
    is_inexact,
    largest,
    leaves,
    mapped,
    numbers,
)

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
    if not any(is_inexact(leaf) for leaf in leaves(dict(arguments))):
        return None
    salt = rng.integers(1 << 63, size=2, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    return dict(mapped(lambda leaf: _jittered(leaf, salt), arguments))


def _jittered(leaf: Any, salt: Array) -> Any:
    if not is_inexact(leaf):
        return leaf
    moved = _moved(np.asarray(leaf), salt)
    return moved if isinstance(leaf, np.ndarray) else moved.item()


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


def _slack(amplification: float, entries: int) -> float:
    """The relative noise of a sound method that nobody measured.

    Textbook methods square the condition number, and the more entries an answer has, the surer
    it is that one is near zero, where a relative tolerance is no help.
    """
    squared = 10 * EPS * min(amplification, 1e8) ** 2
    return min(max(squared, 1e-13 * min(entries + 10, 1e4)), _MOST_SLACK)


def spread(want: Array, others: Sequence[Array], arguments: Arguments) -> float:
    """The noise of one array of floats, given right answers of the same shape."""
    size, finite = largest(want), np.isfinite(want)
    exact = inexact(want)[finite]
    moves = [float(np.abs(other[finite] - exact).max(initial=0)) for other in others]
    given = [array for leaf in leaves(dict(arguments)) if (array := numbers(leaf)) is not None]
    conditioning = condition(arguments)
    slack = _slack(conditioning, want.size)
    if (noise := _noise_of_zero(size, moves, given, slack)) is not None:
        return noise
    near = [move for move in moves if move <= FLIP * size]
    measured = max(near, default=0)
    least = size * max(_slack(measured / size / EPS, want.size), slack, np.finfo(want.dtype).eps)
    # What is left of an input after cancellation, as a residual is, keeps that input's round-off.
    for whole in (largest(array) for array in given if array.shape == want.shape):
        if EPS * whole / 10 <= measured <= 1000 * EPS * whole:
            least = max(least, slack * min(whole, 100 * size))
    doubtful = measured > FLIP * size / 10 or 2 * len(near) < len(moves)
    # With no inputs, nothing tells a zero's round-off from a tiny true value: the author must.
    doubtful |= not arguments and not moves and size < 1e-10
    return (Doubtful if doubtful else float)(max(measured, least))


def _noise_of_zero(
    size: float, moves: list[float], given: list[Array], slack: float
) -> float | None:
    """The noise of an answer that is zero but for round-off, or None for any other answer.

    Such an answer has no scale of its own, so it borrows one from the inputs.
    """
    scales = sorted(filter(None, map(largest, given))) or [1.0]
    round_off = 10 * slack * math.prod(max(scale, 1) for scale in scales[-2:])
    # A jump of many orders of magnitude is a change of rank, not round-off.
    small = [move for move in moves if 0 < move <= min(round_off, 1e6 * size or math.inf)]
    whole = any(array.ndim for array in given) and not any(map(is_inexact, given))
    # Digits that mostly survive jitter are real ones, however small the answer is.
    kept = sum(0 < move <= FLIP * size for move in moves)
    unsteady = max(small, default=0) > FLIP * size and 2 * kept <= len(moves)
    if size > round_off or not (
        size == 0 or unsteady or (whole and size < min(1e-14 * scales[-1], 1e-11))
    ):
        return None
    if not small:
        # The answer may have no units, and then tiny inputs do not make its round-off tiny.
        return max(slack * scales[-1], min(1e-14, 1e-4 * scales[-1]))
    # The steadiest method's round-off tells how large the terms were that cancelled.
    terms = max(size, min(small)) / EPS
    terms = max((scale for scale in scales if terms / 1e4 < scale < 100 * terms), default=terms)
    terms = min(terms, max(scales[-1], 1))
    measured = max([*small, *(move for move in moves if move <= FLIP * terms / 10)])
    return max(measured, slack * terms)

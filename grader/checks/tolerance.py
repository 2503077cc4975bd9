"""The rule that turns the spread of an answer's rounded runs into each entry's tolerance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np

from grader.values.base import Array
from grader.values.walk import inexact, largest, leaves, numbers

EPS = float(np.finfo(float).eps)
# The share of its own size by which any entry may be off. It admits the usual stopping rules
# (1e-8) and constants of seven digits, and is ten times less than the least that counts as a slip.
RTOL = 1e-6
# An entry may also be off by this many times its spread. Another method errs by up to three
# standard deviations, and six runs all stay within a tenth of one only 3 times in 10 million.
SAFETY = 30
# A sound method may keep only half the digits: it stops at a residual of 1e-8, or it squares the
# condition number. So the spread counts 1e8 times over, up to `RTOL` of the largest entry.
HALF_THE_DIGITS = 1e8
# A tolerance of this share of the answer would let through slips that show in its third digit.
DOUBTFUL = 1e-3
# Runs differ by chance within a factor of a hundred or so. One that moves this many times
# further than two others took another branch: a rank, a sign, one more turn of a loop.
_JUMP = 1e4
# Coarse runs have errors this many times the usual ones, near those of single precision.
COARSE = 2.0**28
# What cancelled down to `DOUBTFUL` moves by `COARSE * DOUBTFUL / SAFETY`, 9,000 times its size, in
# a coarse run. What round-off had already scrambled moves by about its size.
_DWARFED = 100
# The round-off of an exact zero cannot be measured. This is 50,000 steps' worth of the data's.
_UNSEEN = 1e-11


@dataclass(frozen=True)
class Data:
    """The numbers that an answer was computed from, in any containers."""

    values: Any = ()

    @cached_property
    def _arrays(self) -> list[Array]:
        return list(_arrays_in(self.values() if callable(self.values) else self.values))

    @cached_property
    def sizes(self) -> list[float]:
        """The largest entry of each part, in rising order."""
        return sorted(filter(None, map(largest, self._arrays))) or [1.0]

    @property
    def ceiling(self) -> float:
        """How large the terms of a sum may be: a product of two parts, as in `X.T @ y`."""
        return math.prod(max(size, 1) for size in self.sizes[-2:])

    @cached_property
    def bands(self) -> list[tuple[float, float]]:
        """The middle and the width of each column that is a large offset plus a little.

        Large is over 100, as times, years and pressures are, and unlike an iterate that has
        settled at 1. A little is under 1% of that, and more than round-off.
        """
        found: list[tuple[float, float]] = []
        for array in self._arrays:
            if array.dtype.kind in "fiu" and array.ndim in (1, 2) and len(array) > 2:
                columns = inexact(array).reshape(len(array), -1)
                low, high = np.fmin.reduce(columns), np.fmax.reduce(columns)
                middle, width = (low + high) / 2, high - low
                level = np.abs(middle)
                narrow = (level > 100) & (width < 1e-2 * level) & (width > _UNSEEN * level)
                found += zip(middle[narrow].tolist(), width[narrow].tolist(), strict=True)
        return found

    def scales(self, want: Array) -> Array:
        """Each entry's size; but how much the data vary, where it shares their offset."""
        scales = np.abs(want)
        for middle, width in self.bands:
            near = np.abs(want - middle) < 10 * width  # A forecast may lie outside the data.
            scales = np.where(near, np.minimum(scales, width), scales)
        return scales


def _arrays_in(value: Any) -> Iterator[Array]:
    if isinstance(value, dict):
        value = tuple(value.values())
    plain = isinstance(value, list) and all(isinstance(part, list | Number) for part in value)
    if plain and (array := numbers(value)) is not None:
        yield array
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _arrays_in(part)
    elif type(value) is not int:  # That is a count or a seed, and no term of a sum.
        yield from (array for leaf in leaves(value) if (array := numbers(leaf)) is not None)


@dataclass(frozen=True)
class Allowance:
    """What one array may be off by."""

    allowed: Array
    zeros: Array  # The entries that have no steady digit.
    doubt: float = 0  # If round-off decides the answer: by what share of its size it moves.


def spread_of(want: Array, runs: Sequence[Array], data: Data) -> Array:
    """The furthest that each entry moves, among the runs that took the same branches."""
    around_want = _steady_spread(want, runs, data)
    if len(runs) < 3 or around_want.max(initial=0) <= RTOL * largest(want):
        return around_want
    # The plain run may be the odd one out, as when it takes ten steps of 0.1 to fall short of 1.
    others = [_steady_spread(runs[at], [*runs[:at], *runs[at + 1 :]], data) for at in (0, 1)]
    among_runs = min(others, key=np.max)
    return among_runs if _JUMP * among_runs.max() < around_want.max() else around_want


def _steady_spread(centre: Array, runs: Sequence[Array], data: Data) -> Array:
    size = largest(centre)
    moves = sorted((_moves(run, centre) for run in runs), key=lambda move: move.max(initial=0))
    # A lesser move is harmless, or is round-off that two runs happened to be spared.
    least_jump = max(RTOL * size, _UNSEEN * data.ceiling)
    spread = np.zeros(centre.shape)
    for count, move in enumerate(moves):
        usual = max(spread.max(initial=0), EPS * size)
        if count >= 2 and move.max(initial=0) > max(_JUMP * usual, least_jump):
            break
        spread = np.maximum(spread, move)
    return spread


def _moves(run: Array, centre: Array) -> Array:
    moves = np.abs(run - centre)
    return np.where(np.isfinite(moves), moves, 0)


def is_settled(want: Array, runs: Sequence[Array], data: Data) -> bool:
    """Whether further runs could not matter, even if they spread a thousand times as far."""
    scales = data.scales(want)
    if (scales < _UNSEEN * data.ceiling).any():  # It may be a zero that these runs left alone.
        return False
    return all((1e3 * SAFETY * _moves(run, want) <= RTOL * scales).all() for run in runs)


def is_as_steady(want: Array, other: Array, spread: Array, data: Data) -> bool:
    """Whether another method's answer is so near that its round-off would widen nothing."""
    return bool((_moves(other, want) <= SAFETY * spread + 1e-3 * RTOL * data.scales(want)).all())


def is_unsteady(want: Array, spread: Array, data: Data) -> bool:
    """Whether the spread is too large beside the answer, unless that is left by cancellation."""
    return bool(SAFETY * spread.max(initial=0) > DOUBTFUL * largest(data.scales(want)))


def is_never_rounded(want: Array, runs: Sequence[Array]) -> bool:
    """Whether each run has the very digits of `want`, times a power of two.

    Such runs differ only in how often a loop halved, as in a search for machine epsilon.
    """
    digits = np.frexp(np.abs(want))[0]
    return all((np.frexp(np.abs(run))[0] == digits).all() for run in runs)


def has_cancelled(want: Array, spread: Array, coarse: Sequence[Array], data: Data) -> bool:
    """Whether an unsteady answer is zero or nearly so, and not scrambled.

    Neither has a steady digit. But a zero grows with the errors, and is small beside the data.
    """
    if not coarse or not is_unsteady(want, spread, data):
        return False
    moved = max(_moves(run, want).max() for run in coarse)
    grows = moved > _DWARFED * max(largest(want), spread.max())
    return bool(grows and SAFETY * spread.max() < DOUBTFUL * data.ceiling)


def allowance(want: Array, spread: Array, data: Data, cancelled: bool) -> Allowance:
    """The tolerance of each entry of `want`, whose rounded runs have this `spread`."""
    scales = np.where(np.isfinite(want), data.scales(want), 0)
    size, zeros = largest(scales), np.abs(want) <= SAFETY * spread
    if is_unsteady(want, spread, data) and not cancelled:
        doubt = float(spread.max()) / size if size else math.inf
        return Allowance(RTOL * scales + DOUBTFUL * size, np.zeros_like(zeros), doubt)
    if zeros.all():  # It has no size of its own.
        size = data.ceiling
    # An entry whose round-off is near the largest entry's was solved for together with it. A
    # residual of 1e-8 then leaves it off by ten times that, in a well-conditioned system.
    together = spread > EPS * largest(scales) / 100
    # Where the unknowns are weakly coupled it is a hundred times less, but still more than the
    # entry's own size explains.
    together |= (spread > EPS * largest(scales) / 1e4) & (spread > SAFETY * EPS * scales)
    slack = np.maximum(HALF_THE_DIGITS * spread, together * largest(scales) * 10 / HALF_THE_DIGITS)
    allowed = RTOL * scales + SAFETY * spread + np.minimum(slack, RTOL * size)
    # Where the reference has no round-off at all, another method may have some.
    likely = _unseen_round_off(allowed, scales, data)
    unseen = np.where(want == 0, likely, np.minimum(likely, DOUBTFUL * scales))
    exact = (spread == 0) & (want == np.round(want))
    # Below the least normal float there are no digits to keep.
    return Allowance(np.maximum(allowed, exact * unseen) + np.finfo(float).tiny, zeros)


def _unseen_round_off(allowed: Array, scales: Array, data: Data) -> float:
    others = allowed[allowed > 0]
    if not others.size:
        # The answer may have no units, and then tiny data do not make its round-off tiny.
        return max(_UNSEEN * data.sizes[-1], min(SAFETY * EPS, 1e-4 * data.sizes[-1]))
    # A tenth of a middling entry's tolerance still admits a stopping rule of 1e-8.
    middling = float(np.quantile(others, 0.5, method="lower"))
    return max(middling / 10, SAFETY * EPS * largest(scales))


def unmeasured(want: Array) -> Array:
    """The tolerance where there are no runs. Small entries get the benefit of the doubt."""
    return np.asarray(RTOL * np.abs(inexact(want)) + _UNSEEN * (largest(want) or 1))

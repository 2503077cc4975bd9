"""`same_distribution`: the check for a function that answers at random."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.arrays import fitted
from grader.checks.two_samples import differing, standardised
from grader.model import AssignmentError, Comparison, Expected, Message, Verdict, msg
from grader.values.base import Arguments, Array
from grader.values.mismatch import PASSED, absent, defect_in, not_finite, well_formed, wrong_type
from grader.values.types.draws import Draws
from grader.values.walk import entries, has_nan, inexact, leaves, numbers

FEWEST, MOST = 200, 1_000_000  # With fewer draws, even grossly wrong methods would pass.
_MOST_COLUMNS = 24  # Of a long answer, tested one by one. The others count in its summaries.


def same_distribution(draws: int = 4000) -> "SameDistribution":
    """The function's answers are distributed as the reference's.

    Args:
        draws: How many times each case is called. With 1, the answer must itself be a sequence
            of independent draws, as a variable's must.

    Example:
        @task(points=2, examples=[case(rate=2.0)], check=same_distribution())
        def waiting_time(rate):
            "Return one draw from the exponential distribution."
    """
    if type(draws) is not int or not (draws == 1 or FEWEST <= draws <= MOST):
        raise AssignmentError(f"`draws` must be 1, or from {FEWEST} to {MOST:,}, not {draws!r}.")
    return SameDistribution(draws)


def draws_for(check: object) -> int:
    """How many calls make one answer under `check`; 0 unless it is `same_distribution`."""
    return check.draws if isinstance(check, SameDistribution) else 0


@dataclass(frozen=True)
class SameDistribution:
    draws: int

    def compare(self, got: Any, expected: Expected, arguments: Arguments) -> Comparison:
        want, answer = _sample(expected.value), _sample(got)
        if want is None or len(want) < FEWEST:
            raise AssignmentError(
                f"`same_distribution` needs a sequence of at least {FEWEST} draws as this answer."
            )
        if answer is None:
            return wrong_type(got, want)
        if len(answer) != len(want):
            text = msg(
                "The answer has length {got}, but length {want} was expected.",
                got=len(answer),
                want=len(want),
            )
            return Comparison(Verdict.SHAPE, text)
        if unfit := _unfit(answer, want):
            return unfit
        with np.errstate(all="ignore"):
            reason = _difference(_rows(answer, want), len(answer))
        return Comparison(Verdict.WRONG, reason) if reason else PASSED

    def noise(self, want: Any, others: list[Any], arguments: Arguments) -> Any:
        return None

    def form(self, got: Any) -> Comparison:
        return well_formed(got)


def _sample(value: Any) -> Any:
    """The draws, as an array with one to a row if they are numbers alike, or else as a list."""
    items = value.items if isinstance(value, Draws) else value
    array = numbers(items)
    return array if array is not None and array.ndim else entries(items)


def _unfit(got: Any, want: Any) -> Comparison | None:
    """The verdict on draws that are not even of the right type and shape."""
    if isinstance(want, np.ndarray):
        if isinstance(got, np.ndarray):
            fits = [fitted(got[0], np.asarray(want[0]))]
        else:
            fits = [fitted(draw, np.asarray(want[0])) for draw in got]
        if misfit := next((fit for fit in fits if isinstance(fit, Comparison)), None):
            return misfit
    elif not isinstance(got, np.ndarray):
        may_be_none = any(draw is None for draw in want)
        verdicts = (absent(draw) for draw in got if draw is not None or not may_be_none)
        if missing := next(filter(None, verdicts), None) or defect_in(got):
            return missing
    if has_nan(got, or_infinity=True) and not has_nan(want, or_infinity=True):
        return not_finite()
    return None


@dataclass(frozen=True)
class _Rows:
    """Both samples as real numbers, the answer's rows first."""

    entries: Array  # Those that every draw has.
    summaries: Array  # Of all of each draw.
    counts: Array  # Its repeated entries, and its length.


def _rows(got: Any, want: Any) -> _Rows:
    if isinstance(want, np.ndarray):
        theirs = got if isinstance(got, np.ndarray) else np.array([_flat(draw) for draw in got])
        table = np.vstack([inexact(side).reshape(len(want), -1) for side in (theirs, want)])
        table = _finite(np.hstack([table.real, table.imag]) if table.dtype.kind == "c" else table)
        return _Rows(table, _summaries(table), _repeats(table)[:, None])
    vectors = [_finite(_flat(draw).real) for draw in (*got, *want)]
    # Draws of one length are summed up together. Padding is the same for both samples.
    lengths = np.array(list(map(len, vectors)))
    table = np.zeros((len(vectors), min(max(lengths.max(), 1), _MOST_COLUMNS)))
    summaries = np.zeros((len(vectors), _summaries(np.zeros((1, 1))).shape[1]))
    repeats = np.zeros(len(vectors))
    for length in np.unique(lengths[lengths > 0]):
        at = np.flatnonzero(lengths == length)
        alike = np.array([vectors[index] for index in at])
        table[at, :length], summaries[at] = alike[:, :_MOST_COLUMNS], _summaries(alike)
        repeats[at] = _repeats(alike)
    return _Rows(table, summaries, np.column_stack([repeats, lengths]))


def _flat(draw: Any) -> Array:
    """Every number in one draw. A text, a key or None counts as a number made from it."""
    if isinstance(draw, dict):
        draw = sorted(draw.items(), key=lambda pair: repr(pair[0]))
    elif isinstance(draw, set):
        draw = sorted(draw, key=repr)
    parts = [np.empty(0)]
    for leaf in leaves(draw):
        array = numbers(leaf)
        label = zlib.crc32(ascii(leaf).encode()) if array is None else 0
        parts.append(np.array([float(label)]) if array is None else inexact(array).ravel())
    return np.concatenate(parts)


def _finite(array: Array) -> Array:
    """Clipped, so that squares and sums stay finite."""
    return np.asarray(np.clip(np.nan_to_num(array), -1e150, 1e150))


def _summaries(table: Array) -> Array:
    """Of each row: where it lies, how it spreads, and how it follows itself."""
    if not table.shape[1]:
        table = np.zeros((len(table), 1))
    ordered, steps = np.sort(table, axis=1), np.abs(np.diff(table, axis=1))
    quartiles = ordered[:, np.linspace(0, table.shape[1] - 1, 5).round().astype(int)]
    size = np.sqrt((table**2).mean(axis=1))
    moments = [table.mean(axis=1), table.std(axis=1), size, steps.sum(axis=1), table[:, -1]]
    return np.column_stack([*moments, quartiles])


def _repeats(table: Array) -> Array:
    """How many entries of each row equal another, but for round-off."""
    sizes = np.abs(table).max(axis=1, keepdims=True, initial=0)
    return np.asarray((np.diff(np.sort(table, axis=1), axis=1) <= 1e-12 * sizes).sum(axis=1))


def _difference(rows: _Rows, count: int) -> Message | None:
    """How the first `count` rows differ from the rest, if they do."""
    width = rows.entries.shape[1]
    chosen = rows.entries[
        :, np.unique(np.linspace(0, width - 1, min(width, _MOST_COLUMNS)).astype(int))
    ]
    overall = float(np.quantile(np.abs(chosen), 0.9)) if width else 0.0
    each = standardised(chosen, overall)
    alone = np.hstack([each, np.abs(each)])
    together = [each[:, 1:] * each[:, :-1], np.abs(np.diff(each, axis=1))]
    whole = np.hstack([standardised(rows.summaries, overall), rows.counts])
    found = differing(np.hstack([alone, *together, whole]), count)
    if not found.any():
        return None
    if (rows.entries[:count] == rows.entries[0]).all():
        return msg(
            "Every draw is the same. Is a seed set, or a generator made from a fixed seed, inside"
            " the function?"
        )
    if not found[: alone.shape[1]].any():
        return msg(
            "Each entry alone looks right, but together they do not. Should they be independent,"
            " or drawn without replacement?"
        )
    column = chosen[:, found.argmax() % chosen.shape[1]]
    return _in_words(column[:count], column[count:])


def _in_words(got: Array, want: Array) -> Message:
    """What stands out most in two samples of one number, which are known to differ."""
    values, counts = np.unique(want, return_counts=True)
    # A few values, each seen so often that none is likely to be missing.
    if len(values) <= 50 and counts.min() > 10:
        if not np.isclose(got[:, None], values).any(axis=1).all():
            return msg("Some draws take values that should never occur.")
        if not np.isclose(values[:, None], got).any(axis=1).all():
            return msg("Some values that should occur never do. Is an end of a range left out?")
        return msg("The right values occur, but not with the right probabilities.")
    (low, middle, high), (right_low, right_middle, right_high) = (
        np.quantile(side, [0.16, 0.5, 0.84]) for side in (got, want)
    )
    spread = right_high - right_low
    shift, stretch = (middle - right_middle) / spread, (high - low) / spread - 1
    if abs(stretch) > max(2 * abs(shift), 0.1):
        if stretch > 0:
            return msg("The draws are too spread out. Check the scale, and the range.")
        return msg("The draws are not spread out enough. Check the scale, and the range.")
    if abs(shift) > 0.05:
        return (
            msg("The draws tend to be too large.")
            if shift > 0
            else msg("The draws tend to be too small.")
        )
    return msg("The draws have about the right centre and spread, but not the right distribution.")

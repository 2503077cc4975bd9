"""Made-up rounding errors: move floats as another order of operations might have."""

import math
import sys
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

# One step is off by up to this many eps. A correctly rounded one is off by half of one, and
# another method takes a few steps where this one takes one.
STEP = 2
# A solver is off by up to this many eps of its largest result. LAPACK's error bounds carry such
# a factor, which grows slowly with the size of the matrix.
SOLVER = 8
# A float whose last bits are all zero was not rounded: it is a count, a half, a quarter. By
# chance, one rounded float in 4,096 looks so too, and is only measured a little less.
_ZERO_BITS = 12
_EPS = sys.float_info.epsilon
_WORD = 1 << 64


class Errors:
    """One run's errors. Each depends on the digits of the number that it moves, and on `seed`.

    So equal numbers stay equal, and so do negatives and doubles: ties, symmetry and copied
    columns all survive. `scale` multiplies every error.

        Errors(seed=1).rounded(0.1)  # 0.1, but for its last digit or two
    """

    def __init__(self, seed: int, scale: float = 1) -> None:
        self.scale = scale
        self._salt = int(np.random.default_rng(seed).integers(1 << 63)) * 2 + 1

    def rounded(self, value: Any) -> Any:
        """`value` with each float off by a share of its own size. Exact ones stay."""
        if isinstance(value, float):  # As `_entrywise` does, 20 times faster.
            if not math.isfinite(value):
                return value
            digits = int(abs(math.frexp(value)[0]) * 2**53)
            if not digits % (1 << _ZERO_BITS):
                return value
            share = digits * self._salt % _WORD / _WORD - 0.5
            share += math.copysign(0.5, share)
            return value + value * (share * STEP * _EPS * self.scale)
        return value if type(value) is int else each_array(value, self._entrywise)

    def summed(self, total: Any, terms: Any, count: float) -> Any:
        """`total`, a sum of `count` terms, off by a share of `terms`, the sum of their sizes."""
        sizes = np.abs(np.asarray(terms))
        if sizes.shape != np.shape(total) or sizes.dtype.kind != "f":
            return self.rounded(total)
        # A plain loop's errors add up like a random walk, to 0.12 eps times this root.
        growth = max(1, 0.12 * math.sqrt(count) / STEP)

        def move(array: Any) -> Any:
            shares = np.where(is_exact(sizes), 0, self._shares(sizes + np.abs(array)))
            return self._moved(array, np.copysign(sizes, array.real) * shares * STEP * growth)

        return each_array(total, move, whole=True)

    def given(self, value: Any) -> Any:
        """A solver's input. Exact entries move too, as the solver's own steps will round them."""
        return each_array(
            _as_floats(value), lambda array: self._moved(array, array * self._shares(array) * STEP)
        )

    def blurred(self, matrix: Any) -> Any:
        """A matrix that keeps its symmetry and nothing else, so repeated eigenvalues part."""
        matrix = _as_floats(matrix)
        if not isinstance(matrix, np.ndarray) or matrix.ndim != 2 or not _is_inexact(matrix):
            return matrix
        errors = self._unrelated(matrix) * STEP
        if matrix.shape[0] == matrix.shape[1] and np.allclose(matrix, matrix.conj().T, 1e-12, 0):
            return self._moved((matrix + matrix.conj().T) / 2, (errors + errors.T) / 2)
        return self._moved(matrix, errors)

    def solved(self, value: Any) -> Any:
        """A solver's result, each entry off by a share of the largest."""

        def move(array: Any) -> Any:
            if array.dtype.kind == "f" and is_exact(array).all():  # A permutation, say.
                return array
            moved = self._moved(array, self._unrelated(array) * SOLVER)
            # Singular values stay positive.
            return np.abs(moved) if array.dtype.kind == "f" and (array >= 0).all() else moved

        return each_array(value, move)

    def _entrywise(self, array: Any) -> Any:
        if array.dtype.kind == "c":
            sizes = np.where(is_exact(array.real) & is_exact(array.imag), 0, array)
            turn = self._shares(array.real) + 1j * self._shares(array.imag) * (array.imag != 0)
            return self._moved(array, sizes * turn * STEP)
        return self._moved(array, np.where(is_exact(array), 0, array) * self._shares(array) * STEP)

    def _shares(self, array: Any) -> Any:
        """For each entry, ±0.5 to ±1, as its digits decide. Less might not move it at all."""
        shares = (_digits(np.abs(array)) * np.uint64(self._salt)) / 2.0**64 - 0.5
        return shares + np.copysign(0.5, shares)

    def _unrelated(self, array: Any) -> Any:
        """Independent errors, each a half to the whole of the largest entry, units aside."""
        sizes = np.where(np.isfinite(array), np.abs(array), 0)
        largest = sizes.max(initial=0)
        if array.ndim == 2 and min(array.shape) > 1:
            largest = _units(sizes)
        rng = np.random.default_rng([self._salt, zlib.crc32(array.tobytes())])
        shares = rng.uniform(-0.5, 0.5, array.shape)
        return largest * (shares + np.copysign(0.5, shares))

    def _moved(self, array: Any, errors: Any) -> Any:
        """`array` plus `errors` times eps. Infinities stay."""
        moved = array.copy(order="K")
        errors = errors * (float(np.finfo(array.dtype).eps) * self.scale)
        np.add(array, errors, out=moved, where=np.isfinite(errors), casting="same_kind")
        return moved


def is_exact(array: Any) -> Any:
    """Which entries of a real array look as if no rounding went into them."""
    unused = max(0, 52 - np.finfo(array.dtype).nmant)  # Single precision has 29 bits fewer.
    return _digits(array) % np.uint64(1 << _ZERO_BITS + unused) == 0


def each_array(value: Any, move: Callable[[Any], Any], whole: bool = False) -> Any:
    """`value` with `move` applied to each array of floats in it. Anything else stays as it is.

    A table is moved column by column, unless `whole`.
    """
    if isinstance(value, float | complex | np.inexact):
        with np.errstate(all="ignore"):
            return type(value)(move(np.asarray(value))[()])
    if type(value) in (np.ndarray, np.matrix):
        if not _is_inexact(value):
            return value
        with np.errstate(all="ignore"):
            return move(np.asarray(value)).view(type(value))
    if isinstance(value, tuple) and type(value).__dict__.get("_fields"):
        return _named(value, [each_array(part, move) for part in value])
    if type(value) in (tuple, list):
        return type(value)(each_array(part, move) for part in value)
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.Series) and _is_inexact(value):
            return pandas.Series(each_array(value.to_numpy(), move), value.index, name=value.name)
        if isinstance(value, pandas.DataFrame):
            if whole:
                moved = each_array(value.to_numpy(), move)
                return pandas.DataFrame(moved, value.index, value.columns)
            value = value.copy()
            for position in range(value.shape[1]):
                if _is_inexact(column := value.iloc[:, position]):
                    value.isetitem(position, each_array(column.to_numpy(), move))
    return value


def _units(sizes: Any) -> Any:
    """A unit for each row times one for each column, in which the largest of each is about 1.

    Elimination errs alike in any units. This is Ruiz's scaling: each round takes the root of what
    is left, so five bring a ratio of 1e16 down to 3.
    """
    units = np.ones(sizes.shape)
    for _ in range(5):
        scaled = np.divide(sizes, units, out=np.zeros(sizes.shape), where=units > 0)
        units *= np.sqrt(scaled.max(axis=1, keepdims=True)) * np.sqrt(scaled.max(axis=0))
    return units


def _named(record: Any, parts: list[Any]) -> Any:
    """A named tuple like `record`. SciPy's have further fields, outside the tuple."""
    copy = tuple.__new__(type(record), parts)
    if hasattr(record, "__dict__"):
        vars(copy).update(vars(record))
    return copy


def _is_inexact(array: Any) -> bool:
    return isinstance(array.dtype, np.dtype) and array.dtype.kind in "fc" and array.size > 0


def _as_floats(value: Any) -> Any:
    """A matrix of whole numbers as a solver will take it. A vector of them may be positions."""
    if isinstance(value, list) and value and isinstance(value[0], list):
        value = np.array(value) if len(set(map(len, value))) == 1 else value
    whole = isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.ndim == 2
    return value.astype(float) if whole else value


def _digits(array: Any) -> Any:
    """Each entry's 53 binary digits, as a whole number."""
    fractions = np.frexp(np.asarray(array, float))[0]
    return np.asarray(np.abs(fractions) * 2**53).astype(np.uint64)

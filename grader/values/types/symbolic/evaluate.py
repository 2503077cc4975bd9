"""Work a tree out at one point, in many digits, with every size and the number of steps bounded."""

import functools
import math
import operator
import random
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from grader.values.types.symbolic.tree import ELEMENTARY, RELATIONS, SPECIAL, Expression

MOST_DIGITS = 10_000  # Of any number on the way, before or after the point.
_MOST_BITS = MOST_DIGITS * math.log2(10)
# mpmath's time grows with the size of an exponent or an angle, and faster in special functions.
_LARGEST_EXPONENT, _LARGEST_SPECIAL = 1e6, 1e3
_SLOW_GROWING = {"log", "atan", "atan2", "asinh", "acosh", "re", "im", "arg", "conjugate"}
_FUNCTION_STEPS, _SPECIAL_STEPS = 5, 300  # Roughly, their time over an addition's.
# The sizes that symbols take in turn: probabilities, ordinary numbers, and ever wider.
_RANGES = ((0.05, 0.95), (0.5, 2.5), (0.1, 10), (0.01, 100))
_IN_MPMATH = {
    "conjugate": "conj",
    "polygamma": "psi",
    "factorial2": "fac2",
    "LambertW": "lambertw",
    "RisingFactorial": "rf",
    "FallingFactorial": "ff",
    "Ei": "ei",
    "Si": "si",
    "Ci": "ci",
    "Pi": "pi",
    "Exp1": "e",
    "ImaginaryUnit": "j",
    "EulerGamma": "euler",
    "GoldenRatio": "phi",
    "Catalan": "catalan",
    "Infinity": "inf",
    "NegativeInfinity": "ninf",
    "NaN": "nan",
    "ComplexInfinity": "nan",
    "Abs": "fabs",
    "ceiling": "ceil",
}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


class Undefined(Exception):
    """The expression has no value at this point."""


class Singular(Undefined):
    """It inverts a matrix that has no inverse."""


class Huge(Undefined):
    """A number in it is past MOST_DIGITS."""


class OutOfSteps(Exception):
    """It takes too long to work out."""


@dataclass
class Budget:
    """What is left of the work that one comparison may take; a step is about an addition."""

    left: int = 400_000
    # The binary exponents of the largest and the smallest number met.
    highest: int = 0
    lowest: int = 0

    def spend(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise OutOfSteps


@dataclass(frozen=True)
class Point:
    """A value for every name. The same number gives the same values, in any process."""

    number: int
    symbols: dict[str, Expression]  # The reference's, whose assumptions and shapes hold.
    counts: tuple[str, ...]  # The symbols that count rows, columns or terms.
    near: float | None = None  # If given, real symbols are all next to this.

    def draw(self, *key: Any) -> random.Random:
        return random.Random(f"{self.number} {key}")

    def scalar(self, name: str, *index: int) -> float:
        """The value of the symbol `name`, or of `name[index]`."""
        if name in self.counts:  # Small and all different, in each order in turn.
            sizes = range(2, 2 + max(3, len(self.counts)))
            return self.draw("counts").sample(sizes, len(self.counts))[self.counts.index(name)]
        draw = self.draw(name, *index)
        assumed = dict(self.symbols[name].assumptions) if name in self.symbols else {}
        kinds = {kind.removeprefix("extended_") for kind, holds in assumed.items() if holds}
        low, high = _RANGES[self.number // 2 % len(_RANGES)]
        size: float = low * (high / low) ** draw.random()
        sign: int = draw.choice((-1, 1)) if self.number % 2 else 1
        if self.near is not None:
            size, sign = abs(self.near) * (1 + size * 1e-7), 1 if self.near > 0 else -1
        if kinds & {"integer", "even", "odd", "prime"}:
            size = draw.choice((2, 3, 5, 7) if "prime" in kinds else range(1, 10))
            size = 2 * size - ("odd" in kinds) if kinds & {"even", "odd"} else size
        if kinds & {"positive", "nonnegative", "prime"}:
            return size
        return -size if kinds & {"negative", "nonpositive"} else sign * size


@functools.cache
def context(digits: int) -> Any:
    """mpmath at a precision of its own, so that an author's use of it changes nothing."""
    import mpmath

    mp = mpmath.mp.clone()
    mp.dps = digits
    return mp


def evaluate(expression: Expression, point: Point, digits: int, steps: Budget) -> Any:
    """An array of mpmath's numbers, with no axis or two; or Undefined, or OutOfSteps."""
    try:
        value = np.array(_Evaluation(point, context(digits), steps).value(expression), object)
        mp = context(digits)
        return np.array([mp.convert(entry) for entry in value.flat], object).reshape(value.shape)
    except (Undefined, OutOfSteps):
        raise
    except Exception:  # A pole, shapes that do not fit, or a tree that SymPy would never make.
        raise Undefined from None


class _Evaluation:
    """Numbers are mpmath's, and matrices are arrays of them. A method `on_NAME` does one node."""

    def __init__(self, point: Point, mp: Any, steps: Budget) -> None:
        self.point, self.mp, self.steps = point, mp, steps
        self.bound: dict[str, Any] = {}  # The symbols' values, and a sum's index.
        self.matrices: dict[str, Any] = {}

    def value(self, node: Expression) -> Any:
        self.steps.spend(1)
        if special := getattr(self, f"on_{node.name}", None):
            return self.bounded(special(node, *node.arguments))
        values = [self.value(argument) for argument in node.arguments]
        self.steps.spend(sum(getattr(value, "size", 0) for value in values))
        return self.bounded(self.applied(node.name, values))

    def bounded(self, value: Any) -> Any:
        for entry in value.flat if isinstance(value, np.ndarray) else (value,):
            if isinstance(bits := self.mp.mag(entry), Integral):  # Not zero, nor infinite.
                if abs(int(bits)) > _MOST_BITS:
                    raise Huge
                self.steps.highest = max(self.steps.highest, int(bits))
                self.steps.lowest = min(self.steps.lowest, int(bits))
        return value

    def applied(self, name: str, values: list[Any]) -> Any:
        mp, first = self.mp, values[0] if values else None
        if name in ELEMENTARY or name in SPECIAL:
            self.steps.spend(
                _SPECIAL_STEPS * (mp.dps // 50) ** 2 if name in SPECIAL else _FUNCTION_STEPS
            )
            most = _LARGEST_SPECIAL if name in SPECIAL else _LARGEST_EXPONENT
            if name not in _SLOW_GROWING and any(abs(value) > most for value in values):
                raise Huge
        if name in RELATIONS:
            return _COMPARISONS[RELATIONS[name]](*values)
        match name:
            case "Add" | "MatAdd" | "HadamardProduct":
                if len({getattr(value, "shape", ()) for value in values}) > 1:
                    raise Undefined
                return functools.reduce(operator.add if "Add" in name else operator.mul, values)
            case "Mul" | "MatMul":
                return functools.reduce(self.times, values)
            case "Pow" | "MatPow":
                return self.power(*values)
            case "Inverse":
                return self.power(first, -1)
            case "Transpose" | "Adjoint":
                return (np.conjugate(values[0]) if name == "Adjoint" else values[0]).T
            case "Trace":
                return np.trace(values[0])
            case "Determinant":
                return self.eliminated(first)[1]
            case "MatrixElement":
                return values[0][self.whole(values[1]), self.whole(values[2])]
            case "Identity":
                return self.filled(first, first, lambda row, column: int(row == column))
            case "ZeroMatrix" | "OneMatrix":
                return self.filled(values[0], values[1], lambda *at: int(name == "OneMatrix"))
            case "Max" | "Min" | "And" | "Or":
                combine: dict[str, Any] = {"Max": max, "Min": min, "And": all, "Or": any}
                return combine[name](values)
            case "Not" | "BooleanFalse" | "BooleanTrue":
                return not first if name == "Not" else name == "BooleanTrue"
            case "Heaviside":
                return mp.mpf(values[0] > 0) if first or len(values) < 2 else values[1]
            case "KroneckerDelta":
                return mp.mpf(first == values[1])
            case "Mod":
                return values[0] % values[1]
            case "Poly" | "Idx":
                return first
            case "Interval":  # Its ends, and whether each is left out.
                return np.array([values], object)
            case "Union":
                return np.vstack(values)
        function = getattr(mp, _IN_MPMATH.get(name, name))
        return function(*values) if values else +function

    def times(self, left: Any, right: Any) -> Any:
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            self.steps.spend(left.size * right.shape[1])
            return self.bounded(left @ right)
        return right * left if isinstance(right, np.ndarray) else left * right

    def power(self, base: Any, exponent: Any) -> Any:
        if abs(exponent) > _LARGEST_EXPONENT:
            raise Huge
        if not isinstance(base, np.ndarray):
            self.steps.spend(_FUNCTION_STEPS)
            return base**exponent
        count = self.whole(abs(exponent))
        if count == 0:
            return self.applied("Identity", [len(base)])
        self.steps.spend(count)
        factor = self.eliminated(base)[0] if exponent < 0 else base
        if factor is None:
            raise Singular
        return functools.reduce(self.times, [factor] * count)

    def eliminated(self, matrix: Any) -> tuple[Any, Any]:
        """The inverse, or None, and the determinant, by Gauss-Jordan elimination."""
        size, columns = matrix.shape
        if size != columns:
            raise Singular
        self.steps.spend(2 * size**3)
        # Where a pivot should be zero, round-off leaves one far below half the digits.
        least = np.abs(matrix).max() * self.mp.mpf(10) ** (-self.mp.dps // 2)
        rows, determinant = np.hstack([matrix, self.applied("Identity", [size])]), self.mp.one
        for at in range(size):
            best = at + int(np.abs(rows[at:, at]).argmax())
            if abs(pivot := rows[best, at]) <= least:
                return None, self.mp.zero
            determinant *= pivot if best == at else -pivot
            rows[[at, best]] = rows[[best, at]]
            scaled = rows[at] / pivot
            rows -= np.outer(rows[:, at], scaled)
            rows[at] = scaled
        return rows[:, size:], determinant

    def whole(self, value: Any) -> int:
        if abs(value) > _LARGEST_EXPONENT:
            raise Huge
        if value != int(value):
            raise Undefined
        return int(value)

    def filled(self, height: Any, width: Any, entry: Callable[[int, int], Any]) -> Any:
        rows, columns = range(self.whole(height)), range(self.whole(width))
        self.steps.spend(max(len(rows), 1) * max(len(columns), 1))
        entries = [self.mp.convert(entry(row, column)) for row in rows for column in columns]
        return np.array(entries, object).reshape(len(rows), len(columns))

    def with_bound(self, values: dict[str, Any], node: Expression) -> Any:
        before = self.bound
        self.bound = before | values
        try:
            return self.value(node)
        finally:
            self.bound = before

    def on_Rational(self, node: Expression) -> Any:
        return self.mp.mpf(node.data[0]) / node.data[1]

    def on_Float(self, node: Expression) -> Any:
        return self.mp.mpf(node.data[:2])

    def on_Symbol(self, node: Expression) -> Any:
        if node.data not in self.bound:
            self.steps.spend(_FUNCTION_STEPS)
            self.bound[node.data] = self.mp.mpf(self.point.scalar(node.data))
        return self.bound[node.data]

    def on_Indexed(self, node: Expression, base: Expression, *index: Expression) -> Any:
        self.steps.spend(_FUNCTION_STEPS)
        at = [self.whole(self.value(part)) for part in index]
        return self.mp.mpf(self.point.scalar(base.arguments[0].data, *at))

    def on_MatrixSymbol(self, node: Expression, *shape: Expression) -> Any:
        if node.data not in self.matrices:
            height, width = map(self.value, self.point.symbols.get(node.data, node).arguments)
            draw = self.point.draw(node.data)
            self.matrices[node.data] = self.filled(height, width, lambda *at: draw.uniform(-2, 2))
        return self.matrices[node.data]

    def on_Matrix(self, node: Expression, *entries: Expression) -> Any:
        height, width, _ = node.data
        return self.filled(height, width, lambda row, at: self.value(entries[row * width + at]))

    def on_Piecewise(self, node: Expression, *pieces: Expression) -> Any:
        for piece in pieces:
            value, condition = piece.arguments
            if self.value(condition):
                return self.value(value)
        return self.mp.nan

    def on_Order(self, node: Expression, size: Expression, *where: Expression) -> Any:
        return self.value(size) * self.point.scalar("the constant in O(...)")

    def on_Sum(self, node: Expression, term: Expression, *limits: Expression) -> Any:
        *inner, outer = limits
        index, first, last = outer.arguments
        body = Expression(node.name, (term, *inner)) if inner else term
        indices = range(self.whole(self.value(first)), self.whole(self.value(last)) + 1)
        terms = [self.with_bound({index.data: self.mp.mpf(at)}, body) for at in indices]
        if not terms:
            return self.mp.mpf(node.name == "Product")
        return self.applied("Add" if node.name == "Sum" else "Mul", terms)

    on_Product = on_Sum

    def on_Subs(self, node: Expression, body: Expression, old: Expression, new: Expression) -> Any:
        pairs = zip(old.arguments, new.arguments, strict=True)
        return self.with_bound({symbol.data: self.value(to) for symbol, to in pairs}, body)

    def on_Function(self, node: Expression, *arguments: Expression, by: Any = ()) -> Any:
        """An unknown function is a sum of exponentials, whose derivatives are exact and easy."""
        draw, total = self.point.draw(node.data, "function"), self.mp.zero
        values = [self.value(argument) for argument in arguments]
        for _ in range(3):
            rates = [self.mp.mpf(draw.uniform(-1, 1)) for _ in arguments]
            term = draw.uniform(0.5, 2) * self.applied("exp", [self.mp.fdot(rates, values)])
            for variable, times in by:
                term *= rates[arguments.index(variable)] ** self.whole(self.value(times))
            total += term
        return total

    def on_Derivative(self, node: Expression, function: Expression, *by: Expression) -> Any:
        return self.on_Function(function, *function.arguments, by=[pair.arguments for pair in by])

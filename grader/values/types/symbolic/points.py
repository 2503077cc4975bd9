"""Choose the points at which expressions are compared."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from grader.model import AssignmentError
from grader.values.base import Array
from grader.values.types.symbolic import evaluate as ev
from grader.values.types.symbolic import tree
from grader.values.types.symbolic.tree import Expression

DIGITS, AGREEING = 50, 1e-30
_TRIED, _USED, _USED_FOR_MATRICES, FEWEST = 48, 16, 4, 3  # Points.
_MOST_THRESHOLDS = 8
SYMBOLS = ("Symbol", "MatrixSymbol", "Function")
SUMS = ("Sum", "Product")


def has(expression: Expression, *names: str) -> bool:
    """Whether any node of `expression` has one of these `names`."""
    return any(node.name in names for node in expression.nodes())


def symbols_in(expression: Expression) -> dict[str, Expression]:
    """Each symbol and unknown function, by its name."""
    return {node.data: node for node in expression.nodes() if node.name in SYMBOLS}


def measured(expression: Expression) -> Expression:
    """What is compared: of an equation or an inequality, the larger side less the other."""
    if expression.name not in tree.RELATIONS or len(expression.arguments) != 2:
        return expression
    larger, other = expression.arguments[:: -1 if "Less" in expression.name else 1]
    return Expression("Add", (larger, Expression("Mul", (tree.number(-1), other))))


def _point(want: Expression, number: int, near: float | None = None) -> ev.Point:
    counting: list[Expression] = []
    for node in want.nodes():
        if node.name in ("MatrixSymbol", "Identity", "ZeroMatrix", "OneMatrix"):
            counting += node.arguments
        elif node.name in ("Indexed", "MatrixElement", *SUMS):
            counting += node.arguments[1:]
    counts = sorted({name for part in counting for name in symbols_in(part)})
    return ev.Point(number, symbols_in(want), tuple(counts), near)


def value_at(expression: Expression, point: ev.Point, steps: ev.Budget) -> Array | ev.Undefined:
    """The value at `point`, or why there is none."""
    try:
        return ev.evaluate(expression, point, DIGITS, steps)  # type: ignore[no-any-return]
    except ev.Undefined as reason:
        return reason


def _points(want: Expression) -> list[ev.Point]:
    first = _point(want, 0)
    return [ev.Point(number, first.symbols, first.counts) for number in range(_TRIED)]


def defined(want: Expression, steps: ev.Budget) -> Iterator[tuple[ev.Point, Array]]:
    """The points at which `want` has a value, with that value."""
    for point in _points(want):
        value = value_at(want, point, steps)
        if isinstance(value, np.ndarray) and (value == value).all():  # Not NaN.
            yield point, value


@lru_cache(maxsize=64)
def first_value(records: tuple[Any, ...]) -> Any:
    """The value at the first point that gives one; else tree.TOO_LARGE, or None."""
    expression, steps, huge = measured(tree.unflattened(records)), ev.Budget(), False
    try:
        for point in _points(expression)[: _TRIED if has(expression, *SYMBOLS) else 1]:
            if isinstance(value := value_at(expression, point, steps), np.ndarray):
                return value
            huge |= isinstance(value, ev.Huge)
    except ev.OutOfSteps:
        return tree.TOO_LARGE
    return tree.TOO_LARGE if huge else None


@lru_cache(maxsize=64)
def domain_of(records: tuple[Any, ...]) -> tuple[list[tuple[ev.Point, Array]], bool]:
    """The points at which the reference is judged, with its values; and whether they are real."""
    want = measured(tree.unflattened(records))
    most = _USED_FOR_MATRICES if has(want, "MatrixSymbol") else _USED
    real: list[tuple[ev.Point, Array]] = []
    others: list[tuple[ev.Point, Array]] = []
    try:
        for point, value in defined(want, ev.Budget(4 * ev.Budget.left)):
            (real if is_real(value) else others).append((point, value))
            if len(real) == most:
                break
    except ev.OutOfSteps:
        raise AssignmentError("the reference's expression is too large to compare.") from None
    if not real and not others:
        raise AssignmentError("the reference's expression has no value at any point tried.")
    mostly_complex = len(real) < FEWEST or has(want, "ImaginaryUnit")
    return ((others + real)[:most], False) if mostly_complex else (real, True)


def is_real(value: Array) -> bool:
    """Whether `value` is real, but for round-off."""
    return all(abs(entry.imag) <= AGREEING * abs(entry) for entry in value.flat)


def thresholds(got: Expression, want: Expression, steps: ev.Budget) -> list[tuple[ev.Point, Array]]:
    """Points on both sides of each number at which a formula may switch to another."""
    kinks = [node for side in (want, got) for node in side.nodes() if node.name in tree.KINKED]
    inside = (node for kink in kinks[:_TRIED] for node in kink.nodes())
    constants = dict.fromkeys(node for node in inside if node.name in ("Rational", "Float"))
    sizes = {
        abs(float(c))
        for node in islice(constants, _MOST_THRESHOLDS)
        if _modest(c := tree.simplest(node))
    }
    near = [size * side for size in sorted(sizes) for side in (0.9999, 1.0001, -0.9999, -1.0001)]
    points = [_point(want, 6, value) for value in near]
    values = ((point, value_at(want, point, steps)) for point in points)
    return [
        (p, v) for p, v in values if isinstance(v, np.ndarray) and (v == v).all() and is_real(v)
    ]


def _modest(number: Any) -> bool:
    return not isinstance(number, Expression) and 1e-100 < abs(number) < 1e100

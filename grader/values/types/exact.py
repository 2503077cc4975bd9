"""Fractions and decimals, which keep every digit."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import Array, Close, ValueType
from grader.values.digest import gist
from grader.values.mismatch import PASSED
from grader.values.printer import Printer, Style, shortened
from grader.values.types.scalars import MAX_INT_BYTES
from grader.values.walk import entries, holds_exact, numbers
from grader.values.wire import Reader, TooLarge, Writer

NOT_EXACT = msg("The answer is near, but not exactly right.")
_MOST_DIGITS = 10 * MAX_INT_BYTES


def compare_exact_entries(got: Any, want: Any, close: Close) -> Comparison | None:
    """The verdict on a sequence that is right as floats, but not in one of its exact entries."""
    if not holds_exact(want) or (right := numbers(want)) is None:
        return None
    theirs = numbers(got)
    if theirs is None or theirs.shape != right.shape or not close(theirs, right).passed:
        return None
    pairs = zip(entries(got) or (), entries(want) or (), strict=False)
    verdicts = (close(*pair) for pair in pairs if holds_exact(pair[1]))
    return next((found for found in verdicts if not found.passed), None)


class ExactNumber(ValueType):
    """What both share: wherever floats are expected, they count as the nearest float."""

    exact = True

    def numbers(self, value: Any) -> Array:
        try:
            return np.asarray(float(value))
        except OverflowError:
            return np.asarray(math.inf if value > 0 else -math.inf)

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add(f"from {type(value).__module__} import {type(value).__name__}")
        return shortened(repr(value), 100) if printer.style is Style.BRIEF else repr(value)

    def gist(self, value: Any) -> Any:
        return gist(self.numbers(value))


class Fractions(ExactNumber):
    classes = (Fraction,)
    tags = b"q"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.items(b"q", (value.numerator, value.denominator), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Fraction:
        numerator, denominator = reader.items(depth)
        if type(numerator) is not int or type(denominator) is not int:
            raise TypeError
        return Fraction(numerator, denominator)

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        if not isinstance(got, Rational) or isinstance(got, bool):
            return None  # A float is right if it is as near as a float can be expected to be.
        if got == want:
            return PASSED
        found = close(got, self.numbers(want).item())
        return Comparison(Verdict.IMPRECISE, NOT_EXACT) if found.passed else found


class Decimals(ExactNumber):
    """Their arithmetic rounds, so they are compared as floats are."""

    classes = (Decimal,)
    tags = b"m"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if len(text := Decimal.__str__(value)) > _MOST_DIGITS:
            raise TooLarge("the decimal has too many digits")
        writer.sized(b"m", text.encode())

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        value = Decimal(reader.text(_MOST_DIGITS))
        # Even comparing a signalling NaN raises.
        return math.nan if value.is_snan() or (reader.plain and value.is_nan()) else value

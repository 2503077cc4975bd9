"""None, `...`, truth values and numbers."""

import math
import numbers
import struct
from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import Array, Close, ValueType
from grader.values.digest import gist_of_numbers
from grader.values.mismatch import PASSED, WRONG_VALUE, wrong_type
from grader.values.printer import Printer, Style, shortened
from grader.values.wire import Reader, TooLarge, Writer

MAX_INT_BYTES = 1 << 10
_FLOAT = struct.Struct("<d")
_COMPLEX = struct.Struct("<dd")
_NUMPYS = {bool: np.bool_, int: np.int64, float: np.float64, complex: np.complex128}


class Nothing(ValueType):
    classes = (type(None), type(...))
    tags = b"N."

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.parts.append(b"N" if value is None else b".")

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        return None if tag == b"N" else ...

    def compare(self, got: Any, want: Any, close: Close) -> Comparison:
        if got is want or (isinstance(got, np.ndarray) and not got.ndim and got.item() is want):
            return PASSED
        if want is not None:
            return wrong_type(got, want)
        return Comparison(Verdict.TYPE, msg("`None` was expected here, but the answer is a value."))

    def show(self, value: Any, printer: Printer) -> str:
        return "None" if value is None else printer.other(value)


class Number(ValueType):
    """What all numbers share. NumPy's of the default widths arrive as Python's, as a rule."""

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if writer.keeps_classes and type(value) in _NUMPYS.values():
            writer.parts.append(b"n")
        self.write_number(value, writer)

    def write_number(self, value: Any, writer: Writer) -> None:
        raise NotImplementedError

    def numbers(self, value: Any) -> Array:
        return np.asarray(bounded(value))

    def gist(self, value: Any) -> Any:
        array = np.asarray(value)
        return super().gist(value) if array.dtype == object else gist_of_numbers(array)


class Truth(Number):
    classes = (bool, np.bool_)
    tags = b"TF"

    def write_number(self, value: Any, writer: Writer) -> None:
        writer.parts.append(b"T" if value else b"F")

    def read(self, tag: bytes, reader: Reader, depth: int) -> bool:
        return tag == b"T"

    def show(self, value: Any, printer: Printer) -> str:
        return repr(bool(value))


class Integer(Number):
    classes = (int, np.integer)
    tags = b"i"

    def write_number(self, value: Any, writer: Writer) -> None:
        size = int(value).bit_length() // 8 + 1
        if size > MAX_INT_BYTES:
            raise TooLarge("the integer is too large")
        writer.sized(b"i", int(value).to_bytes(size, "little", signed=True))

    def read(self, tag: bytes, reader: Reader, depth: int) -> int:
        return int.from_bytes(reader.sized(MAX_INT_BYTES), "little", signed=True)

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        if not abs(int(want)) >> 63:  # An array can hold it.
            return None
        got = got.item() if isinstance(got, np.ndarray) and got.shape == () else got
        if not isinstance(got, numbers.Rational):
            return wrong_type(got, want)
        return PASSED if got == want else WRONG_VALUE

    def show(self, value: Any, printer: Printer) -> str:
        text = repr(int(value))
        return shortened(text, 40) if printer.style is Style.BRIEF else text


class Real(Number):
    classes = (float, np.floating, numbers.Real)
    tags = b"f"

    def write_number(self, value: Any, writer: Writer) -> None:
        if type(value) is np.longdouble:
            writer.changes("a longdouble would lose digits")
        writer.parts += (b"f", _FLOAT.pack(value))

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        return _FLOAT.unpack(reader.take(8))[0]

    def show(self, value: Any, printer: Printer) -> str:
        literal = math.isfinite(value) or printer.style is Style.BRIEF
        return repr(float(value)) if literal else f'float("{value}")'


class Complex(Number):
    classes = (complex, np.complexfloating, numbers.Complex)
    tags = b"c"

    def write_number(self, value: Any, writer: Writer) -> None:
        if type(value) is np.clongdouble:
            writer.changes("a clongdouble would lose digits")
        writer.parts += (b"c", _COMPLEX.pack(complex(value).real, complex(value).imag))

    def read(self, tag: bytes, reader: Reader, depth: int) -> complex:
        return complex(*_COMPLEX.unpack(reader.take(16)))

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is not Style.EXACT:
            return repr(complex(value))
        return f"complex({printer.show(value.real)}, {printer.show(value.imag)})"


class NumpyNumber(Number):
    """Marks the number that follows as NumPy's, for code that may call `.item()` or `.all()`."""

    tags = b"n"

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        number = reader.value(depth + 1)
        kept = _NUMPYS[type(number)](number)
        return number if reader.plain else kept


def bounded(number: Any) -> Any:
    """`number`, or the nearest float if it is an integer too large for an array to hold."""
    if type(number) is not int or number.bit_length() < 64:
        return number
    return float(number) if number.bit_length() < 1024 else math.inf * (1 if number > 0 else -1)

"""Text and bytes."""

from typing import Any

import numpy as np

from grader.model import Comparison, Verdict, msg
from grader.values.base import Close, ValueType
from grader.values.mismatch import PASSED, WRONG_VALUE, wrong_type
from grader.values.printer import Printer, Style, shortened
from grader.values.wire import Reader, Writer

_LONGEST_BRIEF = 200


class Text(ValueType):
    classes = (str, bytes, np.str_, np.bytes_)
    tags = b"sb"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if isinstance(value, str):
            writer.sized(b"s", str.encode(value, errors="surrogatepass"))
        else:
            writer.sized(b"b", bytes(value))

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        if tag == b"b":
            return bytes(reader.sized())
        text = str(reader.sized(), "utf-8", "surrogatepass")
        # Half of a surrogate pair cannot be stored, nor written into a page.
        return text.encode(errors="replace").decode() if reader.plain else text

    def compare(self, got: Any, want: Any, close: Close) -> Comparison:
        if isinstance(got, np.ndarray) and got.dtype.kind in "OU" and not got.ndim:
            got = got.item()
        if not isinstance(got, str if isinstance(want, str) else bytes):
            return wrong_type(got, want)
        if got == want:
            return PASSED
        if isinstance(got, str) and got.strip().casefold() == want.strip().casefold():
            return Comparison(Verdict.WRONG, msg("The text differs only in capitals or spaces."))
        return WRONG_VALUE

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is Style.BRIEF:
            ends = value[:_LONGEST_BRIEF] + value[_LONGEST_BRIEF:][-_LONGEST_BRIEF:]
            return shortened(repr(ends), _LONGEST_BRIEF)
        printer.spend(len(value))
        return repr(value)

"""An author's function or object, on its way into the sandbox.

Only its description is a value. Its pickle travels beside the value, in a field of the request
that the judge alone fills, so no bytes from a submission can ever be unpickled.
"""

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from grader.values.base import ValueType
from grader.values.printer import Printer, Style, Unwritable, shortened
from grader.values.walk import leaves, mapped
from grader.values.wire import Reader, Writer


@dataclass(frozen=True)
class Parcel:
    code: str  # An expression that gives it; between angle brackets if there is none.
    preamble: tuple[str, ...] = ()  # The imports and definitions that `code` needs.
    pickled: bytes = field(default=b"", repr=False, compare=False)  # Empty once off the wire.

    @cached_property
    def content(self) -> Any:
        return pickle.loads(self.pickled)

    def __call__(self, *args: Any, **options: Any) -> Any:
        """A check function may call the case's function."""
        return self.content(*args, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (self.code, self.preamble, self.pickled)


def pickles_in(value: Any) -> dict[str, bytes]:
    """What must be sent beside `value` for `opened` to work at the other end."""
    return {leaf.code: leaf.pickled for leaf in leaves(value) if isinstance(leaf, Parcel)}


def opened(value: Any, pickles: dict[str, bytes]) -> Any:
    """`value` with a fresh copy of its content in place of each parcel."""

    def content(leaf: Any) -> Any:
        return pickle.loads(pickles[leaf.code]) if isinstance(leaf, Parcel) else leaf

    return mapped(content, value) if pickles else value


class Parcels(ValueType):
    classes = (Parcel,)
    tags = b"@"

    def write(self, value: Parcel, writer: Writer, depth: int) -> None:
        writer.items(b"@", (value.code, *value.preamble), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Parcel:
        code, *preamble = map(str, reader.items(depth))
        return Parcel(code, tuple(preamble))

    def show(self, value: Parcel, printer: Printer) -> str:
        if printer.style is Style.EXACT and value.code.startswith("<"):
            raise Unwritable
        printer.spend(len(value.code) + sum(map(len, value.preamble)))
        printer.imports.update(value.preamble)
        return shortened(value.code, 100) if printer.style is Style.BRIEF else value.code

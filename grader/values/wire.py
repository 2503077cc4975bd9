"""The bounded, pickle-free codec for every value that crosses into or out of a runner.

A value is a tag byte and its payload. The decoder trusts nothing: it checks size, depth and
dtype before it allocates, and raises only WireError.
"""

import struct
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeAlias

from grader.values.base import BY_TAG, is_data_class, type_for

LIMIT = 64 << 20
MAX_DEPTH = 32
# A decoded Python object takes far more memory than its one tag byte, so each is charged this.
NODE_COST = 48
COUNT = struct.Struct("<I")
_BYTES = [bytes([byte]) for byte in range(256)]  # Making each tag anew would slow long lists.

ToHandle: TypeAlias = Callable[[Any], int | None]
FromHandle: TypeAlias = Callable[[int, str], Any]


class WireError(ValueError):
    """The bytes are not a value."""


class TooLarge(WireError):
    """The value is past the limit on size or depth."""


class WouldChange(WireError):
    """The value cannot travel as it is."""


@dataclass(frozen=True)
class Foreign:
    """Stands for an object that is not data, such as a generator. It equals no answer."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def encode(
    value: Any, limit: int = LIMIT, to_handle: ToHandle | None = None, *, exact: bool = False
) -> bytes:
    """`value` as bytes, or TooLarge if it would take more than `limit` bytes of memory.

    An object that is not data travels as `Foreign`, unless `to_handle(object)` gives it a number.
    That hook is also offered anybody's own subclass of data, and may decline with None. Where
    objects keep their class in this way, so do NumPy's numbers, which otherwise become Python's.
    With `exact`, data that would not arrive as it is raises WouldChange.

        data = encode([1.5, model], to_handle=lambda thing: 7)
        decode(data, from_handle=lambda number, type_name: Proxy(number))  # [1.5, Proxy(7)]
    """
    writer = Writer(limit, to_handle, exact)
    writer.value(value, 0)
    return b"".join(writer.parts)


def decode(
    data: bytes | bytearray | memoryview,
    limit: int = LIMIT,
    from_handle: FromHandle | None = None,
    *,
    plain: bool = False,
) -> Any:
    """The value that `encode` made `data` from, or WireError.

    A handle becomes `from_handle(number, type_name)`; without that hook, `Foreign(type_name)`.
    With `plain`, values come in the forms that checks judge, for which no slow library is
    imported: a range as a list, a tensor as an array.
    """
    reader = Reader(memoryview(data), limit, from_handle, plain)
    try:
        value = reader.value(0)
    except WireError:
        raise
    except Exception as error:  # Libraries refuse nonsense with many kinds of error.
        raise WireError(f"malformed value: {type(error).__name__}") from None
    if reader.at != len(data):
        raise WireError("bytes after the value")
    return value


def as_sent(value: Any, limit: int = LIMIT) -> Any:
    """A copy of the argument `value` as a runner would receive it, or WouldChange."""
    return decode(encode(value, limit, exact=True), limit)


def as_answer(value: Any) -> Any:
    """A copy of `value` as a check would receive it from a runner."""
    return decode(encode(value), plain=True)


class _Budget:
    def __init__(self, limit: int) -> None:
        self.left = limit

    def charge(self, size: int, depth: int = 0) -> None:
        """Count `size` bytes against the limit, before they are allocated."""
        self.left -= size
        if self.left < 0 or depth > MAX_DEPTH:
            raise TooLarge("the value is too large or too deeply nested")


class Writer(_Budget):
    """What a type writes its values with."""

    def __init__(self, limit: int, to_handle: ToHandle | None, exact: bool) -> None:
        super().__init__(limit)
        self.parts: list[Any] = []
        self.keeps_classes = to_handle is not None
        self._to_handle = to_handle
        self._exact = exact

    def value(self, value: Any, depth: int) -> None:
        """Write a value of any type."""
        self.charge(NODE_COST, depth)
        cls: type = type(value)
        if (self._to_handle or self._exact) and not is_data_class(cls):
            number = self._to_handle(value) if self._to_handle else None
            if number is not None:
                self.type_name(b"h", cls.__name__)
                self.parts.append(COUNT.pack(number))
                return
            if type_for(cls) is not type_for(object) and not type_for(cls).recognises(cls):
                self.changes(f"a {cls.__name__} would lose its class")
        type_for(cls).write(value, self, depth)

    def changes(self, how: str) -> None:
        """Say `how` the value that is being written will differ when it arrives."""
        if self._exact:
            raise WouldChange(how)

    def sized(self, tag: bytes, payload: bytes) -> None:
        """Write what `Reader.sized` reads."""
        self.charge(len(payload))
        self.parts += (tag, COUNT.pack(len(payload)), payload)

    def items(self, tag: bytes, items: Collection[Any], depth: int) -> None:
        """Write what `Reader.items` reads."""
        self.charge(len(items))
        self.parts += (tag, COUNT.pack(len(items)))
        for item in items:
            self.value(item, depth + 1)

    def type_name(self, tag: bytes, name: str) -> None:
        """Write what `Reader.type_name` reads."""
        self.sized(tag, name[:80].encode(errors="replace"))


class Reader(_Budget):
    """What a type reads its values with."""

    def __init__(
        self, data: memoryview, limit: int, from_handle: FromHandle | None, plain: bool
    ) -> None:
        super().__init__(limit)
        self.data = data
        self.at = 0
        self.plain = plain
        self._from_handle = from_handle

    def value(self, depth: int) -> Any:
        """Read a value of any type."""
        self.charge(NODE_COST, depth)
        tag = _BYTES[self.data[self.at]]
        self.at += 1
        if value_type := BY_TAG.get(tag):
            return value_type.read(tag, self, depth)
        if tag != b"h":
            raise WireError("unknown tag")
        name, (number,) = self.type_name(), COUNT.unpack(self.take(4))
        return self._from_handle(number, name) if self._from_handle else Foreign(name)

    def take(self, size: int) -> memoryview:
        """The next `size` bytes."""
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise WireError("the value is cut short")
        return self.data[start : self.at]

    def sized(self, most: int = 1 << 32) -> memoryview:
        """A field of at most `most` bytes."""
        (size,) = COUNT.unpack(self.take(4))
        if size > most:
            raise WireError("a field is too long")
        self.charge(size)
        return self.take(size)

    def text(self, most: int = 1 << 32) -> str:
        """A field of at most `most` bytes, as text."""
        return str(self.sized(most), "utf-8")

    def items(self, depth: int) -> list[Any]:
        """The values that a container at `depth` holds."""
        (count,) = COUNT.unpack(self.take(4))
        self.charge(count)
        return [self.value(depth + 1) for _ in range(count)]

    def type_name(self) -> str:
        """The name of a class: 80 characters, of up to 4 bytes each."""
        return self.text(320)

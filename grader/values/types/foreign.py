"""Every object that is not data. Only the name of its class travels."""

from typing import Any

from grader.values.base import ValueType
from grader.values.wire import Foreign, Reader, Writer


class NotData(ValueType):
    classes = (object,)
    tags = b"?"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        name = value.type_name if isinstance(value, Foreign) else type(value).__name__
        writer.type_name(b"?", name)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Foreign:
        return Foreign(reader.type_name())

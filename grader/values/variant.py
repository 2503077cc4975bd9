"""Types that travel as they are, and are judged as a plainer one: a range as a list."""

from typing import Any, ClassVar

from grader.values.base import Array, ValueType
from grader.values.digest import gist
from grader.values.printer import Printer, Style, hanging
from grader.values.walk import entries, numbers
from grader.values.wire import Reader, Writer

_BY_NAME: dict[str, "Variant"] = {}


class Variant(ValueType):
    """A plain value, and the details that turn it back into this type.

    The class's name goes on the wire, and gradebooks store it: never rename one.

        class Deques(Variant):
            classes = (deque,)
            code = "deque({plain}, {details})"
            imports = "from collections import deque"

            def plain(self, value): return list(value)
            def details(self, value): return value.maxlen
            def restored(self, plain, details): return deque(plain, details)
    """

    code: ClassVar[str] = ""  # Python for a value, from that for its `{plain}` and `{details}`.
    imports: ClassVar[str] = ""  # What that code needs.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if _BY_NAME.setdefault(cls.__name__, instance := cls()) is not instance:
            raise TypeError(f"two variants are named {cls.__name__}")

    def plain(self, value: Any) -> Any:
        """`value` as data of another type."""
        raise NotImplementedError

    def details(self, value: Any) -> Any:
        """The data that `plain` leaves out."""
        return None

    def restored(self, plain: Any, details: Any) -> Any:
        """The value again. Both arguments may be hostile; any exception refuses them."""
        raise NotImplementedError

    def judged(self, plain: Any, details: Any) -> Any:
        """What a check receives."""
        return plain

    def cost(self, plain: Any, details: Any) -> int:
        """The bytes that `restored` allocates, if they can be far more than its arguments'."""
        return 0

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.items(b"x", (type(self).__name__, self.plain(value), self.details(value)), depth)

    def parts(self, value: Any) -> Any:
        return (self.plain(value),)

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return self.restored(parts[0], self.details(value))

    def numbers(self, value: Any) -> Array | None:
        return numbers(self._judged(value))

    def entries(self, value: Any) -> list[Any] | None:
        return entries(self._judged(value))

    def gist(self, value: Any) -> Any:
        return gist(self._judged(value))

    def show(self, value: Any, printer: Printer) -> str:
        if not self.code or printer.style is Style.BRIEF:
            return printer.other(value)
        printer.imports.update(self.imports.splitlines())
        start, _, end = self.code.partition("{plain}")
        details = printer.show(self.details(value)) if "{details}" in self.code else ""
        start, end = (text.replace("{details}", details) for text in (start, end))
        return hanging(start, printer.show(self.plain(value))) + end

    def _judged(self, value: Any) -> Any:
        return self.judged(self.plain(value), self.details(value))


class _AnyVariant(ValueType):
    tags = b"x"

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        name, plain, details = reader.items(depth)
        variant = _BY_NAME[name]
        if reader.plain:
            return variant.judged(plain, details)
        reader.charge(variant.cost(plain, details))
        return variant.restored(plain, details)

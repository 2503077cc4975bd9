"""The standard library's other containers and its dates, each judged as a plainer type."""

import datetime
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from functools import lru_cache
from typing import Any

import numpy as np

from grader.values.printer import Printer
from grader.values.variant import Variant
from grader.values.wire import NODE_COST, Writer

_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}


class Ranges(Variant):
    classes = (range,)

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.charge(NODE_COST * ((value.stop - value.start) // value.step if value else 0))
        super().write(value, writer, depth)

    def plain(self, value: Any) -> Any:
        return list(value)

    def details(self, value: Any) -> Any:
        return value.start, value.stop, value.step

    def cost(self, plain: Any, details: Any) -> int:
        return NODE_COST * len(range(*details))  # Whoever receives it will walk it.

    def restored(self, plain: Any, details: Any) -> Any:
        return range(*details)

    def show(self, value: Any, printer: Printer) -> str:
        return repr(value)


class Slices(Variant):
    classes = (slice,)
    code = "slice(*{plain})"

    def plain(self, value: Any) -> Any:
        return value.start, value.stop, value.step

    def restored(self, plain: Any, details: Any) -> Any:
        return slice(*plain)


class FrozenSets(Variant):
    classes = (frozenset,)
    code = "frozenset({plain})"

    def plain(self, value: Any) -> Any:
        return set(value)

    def restored(self, plain: Any, details: Any) -> Any:
        return frozenset(set.copy(plain))  # Only a set, whose keys were seen not to collide.


class ByteArrays(Variant):
    classes = (bytearray,)
    code = "bytearray({plain})"

    def plain(self, value: Any) -> Any:
        return bytes(value)

    def restored(self, plain: Any, details: Any) -> Any:
        return bytearray(memoryview(plain))  # Not a number, which would be taken for a size.


class Deques(Variant):
    classes = (deque,)
    code = "deque({plain}, {details})"
    imports = "from collections import deque"

    def plain(self, value: Any) -> Any:
        return list(value)

    def details(self, value: Any) -> Any:
        return value.maxlen

    def restored(self, plain: Any, details: Any) -> Any:
        return deque(plain, details)


class OrderedDicts(Variant):
    classes = (OrderedDict,)
    code = "OrderedDict({plain})"
    imports = "from collections import OrderedDict"

    def plain(self, value: Any) -> Any:
        return dict(value.items())

    def restored(self, plain: Any, details: Any) -> Any:
        return OrderedDict(plain.items())


class Counters(Variant):
    classes = (Counter,)
    code = "Counter({plain})"
    imports = "from collections import Counter"

    def plain(self, value: Any) -> Any:
        return dict(value)

    def restored(self, plain: Any, details: Any) -> Any:
        return Counter(dict(plain.items()))


class DefaultDicts(Variant):
    classes = (defaultdict,)
    imports = "from collections import defaultdict"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if value.default_factory and not self.details(value):
            writer.changes("a defaultdict would lose its function")
        super().write(value, writer, depth)

    def plain(self, value: Any) -> Any:
        return dict(value)

    def details(self, value: Any) -> str | None:
        return next((n for n, kind in _FACTORIES.items() if kind is value.default_factory), None)

    def restored(self, plain: Any, details: Any) -> Any:
        return defaultdict(_FACTORIES.get(details), plain.items())

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add(self.imports)
        return f"defaultdict({self.details(value)}, {printer.show(dict(value))})"


class NamedTuples(Variant):
    code = "namedtuple(*{details})._make({plain})"
    imports = "from collections import namedtuple"

    def recognises(self, cls: type) -> bool:
        return issubclass(cls, tuple) and hasattr(cls, "_make")

    def plain(self, value: Any) -> Any:
        return tuple(value)

    def details(self, value: Any) -> Any:
        return type(value).__name__, tuple(value._fields)

    def cost(self, plain: Any, details: Any) -> int:
        return 20 * NODE_COST * len(details[1])  # Each field is a descriptor in a new class.

    def restored(self, plain: Any, details: Any) -> Any:
        return _named_tuple(*details)._make(plain)


@lru_cache(maxsize=64)
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)  # It refuses any name that is not an identifier.


class Dates(Variant):
    """A date, a time or a duration, which is judged as NumPy's."""

    classes = (datetime.date, datetime.datetime, datetime.timedelta)

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        if not isinstance(getattr(value, "tzinfo", None), datetime.timezone | None):
            writer.changes("a datetime's time zone would become a fixed offset")
        super().write(value, writer, depth)

    def plain(self, value: Any) -> Any:
        if isinstance(value, datetime.timedelta):
            return np.asarray(np.timedelta64(value))
        if offset := self.details(value):
            value = value - offset
        naive = value.replace(tzinfo=None) if isinstance(value, datetime.datetime) else value
        return np.asarray(np.datetime64(naive))

    def details(self, value: Any) -> Any:
        return value.utcoffset() if isinstance(value, datetime.datetime) else None

    def restored(self, plain: Any, details: Any) -> Any:
        if details is None:
            return plain.item()
        return (plain.item() + details).replace(tzinfo=datetime.timezone(details))

    def show(self, value: Any, printer: Printer) -> str:
        printer.imports.add("import datetime")
        return repr(value)

"""What a type of value must say about itself, and how a value finds its type."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from grader.model import Comparison
    from grader.values.printer import Printer
    from grader.values.wire import Reader, Writer

Array: TypeAlias = NDArray[Any]
Arguments: TypeAlias = Mapping[str, Any]  # A case's, by name.
Close: TypeAlias = Callable[[Any, Any], "Comparison"]  # `close(got, want)`, for a value's parts.

TYPES: list[ValueType] = []
BY_TAG: dict[bytes, ValueType] = {}


class ValueType:
    """One type of value. Defining a subclass in a module of `grader.values.types` registers it.

    Only `write` is required, and `read` for each tag. The other defaults suit a single value
    that holds no numbers.

        class Paths(ValueType):
            classes = ("pathlib.PurePosixPath",)
            tags = b"P"

            def write(self, value, writer, depth):
                writer.sized(b"P", bytes(value))

            def read(self, tag, reader, depth):
                return PurePosixPath(reader.text())
    """

    # A class from a slow library is given by its dotted name, so that the library is not imported.
    classes: ClassVar[tuple[type | str, ...]] = ()
    # Other packages that define the library's own subclasses of those classes.
    also_from: ClassVar[tuple[str, ...]] = ()
    # The bytes that open its values on the wire. Gradebooks store them: never reuse one.
    tags: ClassVar[bytes] = b""

    # Whether it has no round-off, so that a list of such values is not judged as floats.
    exact: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        TYPES.append(instance := cls())
        for tag in vars(cls).get("tags", b""):
            if BY_TAG.setdefault(bytes([tag]), instance) is not instance:
                raise TypeError(f"{cls.__name__} takes the tag {chr(tag)}, which is in use")

    def recognises(self, cls: type) -> bool:
        """Whether `cls` is of this type though no ancestor says so, as with a named tuple."""
        return False

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        """Put `value`, which is `depth` containers deep, on the wire."""
        raise NotImplementedError

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        """The value that follows `tag`; with `reader.plain`, in the form that checks judge.

        The bytes may be hostile. Any exception refuses them.
        """
        raise NotImplementedError

    def parts(self, value: Any) -> Iterable[Any] | None:
        """The values that `value` holds; None if it is a leaf."""
        return None

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        """A copy of `value` that holds `parts` in place of its own."""
        raise NotImplementedError

    def numbers(self, value: Any) -> Array | None:
        """`value` as an array of numbers; None if it is anything else."""
        return None

    def entries(self, value: Any) -> list[Any] | None:
        """The items of `value`, if it is a sequence."""
        return None

    def compare(self, got: Any, want: Any, close: Close) -> Comparison | None:
        """Judge the answer `got`, which may be anything, against `want`, which is of this type.

        None leaves it to the `close` check, which compares numbers and parts within tolerances.
        """
        return None

    def defect(self, value: Any) -> Comparison | None:
        """Why `value` can be the answer to no task at all, if that is so."""
        return None

    def for_author(self, value: Any) -> Any:
        """The leaf `value` as an author's own check function receives it."""
        return value

    def show(self, value: Any, printer: Printer) -> str:
        """`value` as Python, in the printer's style."""
        return printer.other(value)

    def gist(self, value: Any) -> Any:
        """Data with a steady `repr`, alike for values that differ only by round-off or spelling."""
        return repr(value)[:1000]


def _nearest_type(cls: type) -> ValueType:
    """The type that names the nearest ancestor of `cls`."""
    if recognising := next((one for one in TYPES if one.recognises(cls)), None):
        return recognising
    named = dict(_named_classes())
    ancestors = [base for base in cls.__mro__[:-1] if base in named]
    abstract = (base for base in named if base is not object and issubclass(cls, base))
    return named[ancestors[0] if ancestors else next(abstract, object)]


# `type_for(type(value))` is the type of any value.
type_for: Callable[[type], ValueType] = lru_cache(maxsize=1024)(_nearest_type)


def _is_data_class(cls: type) -> bool:
    value_type = type_for(cls)
    if value_type is type_for(object):
        return False
    named = [named for named, owner in _named_classes() if owner is value_type]
    return _library(cls) in {*map(_library, named), *value_type.also_from}


# Whether a class is data from Python or a known library, and not somebody's subclass of it.
is_data_class: Callable[[type], bool] = lru_cache(maxsize=1024)(_is_data_class)


def _library(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]


def _named_classes() -> Iterator[tuple[type, ValueType]]:
    for value_type in TYPES:
        for named in value_type.classes:
            found = loaded(named) if isinstance(named, str) else named
            if isinstance(found, type):
                yield found, value_type


def loaded(dotted: str) -> Any:
    """`loaded("pandas.Series")` is that class, or `()` while pandas has not been imported.

    No value can come from a library that is not loaded, and `isinstance(value, ())` is False.
    """
    module, _, name = dotted.rpartition(".")
    return getattr(sys.modules.get(module), name, ())


def load_types() -> None:
    """Import every module of `grader.values.types`."""
    package = import_module("grader.values.types")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")

"""pandas' Series and DataFrames."""

from typing import Any

import numpy as np

from grader.values.base import Array, ValueType, loaded
from grader.values.digest import gist
from grader.values.printer import Printer, Style, Unwritable, hanging
from grader.values.walk import entries, numbers
from grader.values.wire import Reader, WireError, Writer

_MOST_COLUMNS = 1 << 14


class Table(ValueType):
    """What Series and DataFrames share."""

    def numbers(self, value: Any) -> Array | None:
        return numbers(value.to_numpy())

    def show(self, value: Any, printer: Printer) -> str:
        if printer.style is not Style.EXACT:
            brief = printer.style is Style.BRIEF
            return f"<{type(value).__name__} {value.shape}>" if brief else repr(value)
        printer.imports.add("import pandas as pd")
        index = hanging("index=", _index_code(value.index, printer))
        lines = [hanging("    ", text) for text in (*self.arguments(value, printer), index)]
        return f"pd.{type(value).__name__}(\n" + ",\n".join(lines) + ")"

    def arguments(self, value: Any, printer: Printer) -> list[str]:
        """The constructor's arguments, but for the index."""
        raise NotImplementedError

    def gist(self, value: Any) -> Any:
        return gist(value.to_numpy())


class Series(Table):
    classes = ("pandas.Series",)
    tags = b"S"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        writer.items(b"S", (_labels(value.index), value.name, _vector(value)), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        import pandas as pd

        index, name, values = reader.items(depth)
        return pd.Series(_vectors([values])[0], _index(index), name=name)

    def parts(self, value: Any) -> tuple[Any]:
        return (_vector(value),)

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return type(value)(parts[0], value.index, name=value.name)

    def entries(self, value: Any) -> list[Any] | None:
        return entries(value.to_numpy())

    def arguments(self, value: Any, printer: Printer) -> list[str]:
        return [printer.show(_vector(value)), f"name={printer.show(value.name)}"]


class Frames(Table):
    classes = ("pandas.DataFrame",)
    tags = b"D"

    def write(self, value: Any, writer: Writer, depth: int) -> None:
        columns = [_vector(column) for _, column in value.items()]
        writer.items(b"D", (_labels(value.index), _labels(value.columns), columns), depth)

    def read(self, tag: bytes, reader: Reader, depth: int) -> Any:
        index, columns, arrays = reader.items(depth)
        return _frame(_vectors(arrays), _index(index), _index(columns))

    def parts(self, value: Any) -> list[Any]:
        return [_vector(column) for _, column in value.items()]

    def rebuilt(self, value: Any, parts: list[Any]) -> Any:
        return _frame(parts, value.index, value.columns)

    def numbers(self, value: Any) -> Array | None:
        mixed = any(dtype.kind not in "fiubcO" for dtype in value.dtypes)
        return None if mixed else super().numbers(value)

    def arguments(self, value: Any, printer: Printer) -> list[str]:
        if not value.columns.is_unique:
            raise Unwritable
        return [printer.show(dict(zip(value.columns, self.parts(value), strict=True)))]


def _vector(values: Any) -> Any:
    """What a Series or an Index holds: a NumPy array, unless that would lose its dtype."""
    if isinstance(values, loaded("pandas.Index")) and getattr(values, "freqstr", None):
        return values
    plain = isinstance(values.dtype, np.dtype) or values.dtype.name == "str"
    return values.to_numpy() if plain else values.array


def _labels(index: Any) -> tuple[list[Any], list[Any]]:
    levels = [_vector(index.get_level_values(level)) for level in range(index.nlevels)]
    return list(index.names), levels


def _vectors(arrays: Any) -> list[Any]:
    if type(arrays) is not list or len(arrays) > _MOST_COLUMNS:
        raise WireError("not a table's columns")
    vectors = (np.ndarray, loaded("pandas.Index"), loaded("pandas.api.extensions.ExtensionArray"))
    if not all(isinstance(array, vectors) and array.ndim == 1 for array in arrays):
        raise WireError("not a column")
    return arrays


def _index(labels: Any) -> Any:
    import pandas as pd

    names, levels = labels
    if len(_vectors(levels)) == 1:
        return pd.Index(levels[0], name=names[0], tupleize_cols=False)
    return pd.MultiIndex.from_arrays(levels, names=names)


def _index_code(index: Any, printer: Printer) -> str:
    names, levels = _labels(index)
    if len(levels) == 1:
        return f"{hanging('pd.Index(', printer.show(levels[0]))}, name={printer.show(names[0])})"
    return f"{hanging('pd.MultiIndex.from_arrays(', printer.show(levels))}, names={names!r})"


def _frame(arrays: list[Any], index: Any, columns: Any) -> Any:
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(arrays)), pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, columns
    return frame

"""Write a case as Python that gives back the same values, bit for bit."""

import math
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

LONGEST = 12_000
_WIDTH = 72
_IMPLIED = tuple(map(np.dtype, ("float64", "int64", "bool", "complex128")))


class Unwritable(Exception):
    """The value is too large to paste, or is not data."""


def call(name: str, arguments: Mapping[str, Any]) -> str:
    """Code that runs a case. It binds no name: that could hide a function's use of a global."""
    writer = _Writer()
    lines = [f"print({name}("]
    for parameter, value in arguments.items():
        lines.append(f"    {writer.value(value, 4)},  # {parameter}")
    text = "\n".join([*sorted(writer.imports), *lines, "))"]) if arguments else f"print({name}())"
    if len(text) > LONGEST:
        raise Unwritable
    return text


def is_pandas(value: Any) -> bool:
    pd = sys.modules.get("pandas")
    return pd is not None and isinstance(value, pd.Series | pd.DataFrame)


class _Writer:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.left = LONGEST

    def spend(self, characters: int) -> None:
        self.left -= characters
        if self.left < 0:
            raise Unwritable

    def value(self, value: Any, column: int) -> str:
        self.spend(3)
        match value:
            case float() if not math.isfinite(value):
                return f'float("{value}")'
            case complex():
                return f"complex({self.value(value.real, 0)}, {self.value(value.imag, 0)})"
            case str() | bytes():
                self.spend(len(value))
                return repr(value)
            case None | bool() | int() | float():
                return repr(value)
            case list():
                return self.items("[", value, "]", column)
            case tuple():
                return self.items("(", value, ",)" if len(value) == 1 else ")", column)
            case set():
                return self.items("{", sorted(value, key=repr), "}", column) if value else "set()"
            case dict():
                pairs = [f"{self.value(k, 0)}: {self.value(v, column)}" for k, v in value.items()]
                return _join("{", pairs, "}", column)
            case np.ndarray():
                return self.array(value, column)
        if is_pandas(value):
            return self.table(value, column)
        raise Unwritable

    def items(self, start: str, items: Any, end: str, column: int) -> str:
        return _join(start, [self.value(item, column + len(start)) for item in items], end, column)

    def array(self, array: Any, column: int) -> str:
        self.imports.add("import numpy as np")
        if array.size > self.left:
            raise Unwritable
        if array.size == 0:
            return f'np.zeros({array.shape}, dtype="{array.dtype}")'
        entries = (array.astype(str) if array.dtype.kind == "M" else array).tolist()
        if array.dtype.kind == "m":
            entries = array.astype("int64").tolist()
        dtype = "" if array.dtype in _IMPLIED else f', dtype="{array.dtype}"'
        return f"np.array({self.value(entries, column + len('np.array('))}{dtype})"

    def table(self, table: Any, column: int) -> str:
        self.imports.add("import pandas as pd")
        inner = column + 4
        margin = "\n" + " " * inner
        index = f"{margin}index={self.labels(table.index, inner)}"
        if table.ndim == 1:
            values = self.array(table.to_numpy(), inner)
            return f"pd.Series({margin}{values},{index}, name={self.value(table.name, 0)})"
        if not table.columns.is_unique:
            raise Unwritable
        columns = {label: values.to_numpy() for label, values in table.items()}
        return f"pd.DataFrame({margin}{self.value(columns, inner)},{index})"

    def labels(self, index: Any, column: int) -> str:
        levels = [index.get_level_values(level).to_numpy() for level in range(index.nlevels)]
        names = list(index.names)
        if len(levels) == 1:
            return f"pd.Index({self.array(levels[0], column)}, name={self.value(names[0], 0)})"
        return f"pd.MultiIndex.from_arrays({self.value(levels, column)}, names={names!r})"


def _join(start: str, parts: list[str], end: str, column: int) -> str:
    """One row of a matrix to a line; long rows are filled."""
    nested = any(part.endswith(("]", "])")) or "\n" in part for part in parts)
    lines: list[str] = []
    for part in parts:
        if lines and not nested and len(lines[-1]) + len(part) < _WIDTH:
            lines[-1] += f", {part}"
        else:
            lines.append(part)
    return start + (",\n" + " " * (column + len(start))).join(lines) + end

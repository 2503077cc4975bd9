"""A digest of all that decides one task's grade, and of nothing else."""

import copyreg
import dis
import functools
import hashlib
import pickle
from collections.abc import Iterator, Mapping
from enum import Enum
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from msgspec import Struct, structs

from grader.model import Trial
from grader.values import wire
from grader.values.walk import is_table


def digest(*parts: Any, own: tuple[str, ...]) -> str:
    """Digest data, records and code. Functions from the files named `own` count by what they do."""
    state = hashlib.sha256()
    for token in _Walk(own).tokens(parts):
        state.update(wire.encode(token, 1 << 40))
    return state.hexdigest()[:32]


class _Walk:
    def __init__(self, own: tuple[str, ...]) -> None:
        self.own = own
        self.path: list[int] = []

    def tokens(self, value: Any) -> Iterator[Any]:
        if value is None or isinstance(value, str | bytes | int | float | complex | Enum):
            yield str(value) if isinstance(value, Enum) else value
        elif id(value) in self.path:  # A recursive function.
            yield self.path.index(id(value))
        elif (parts := self.parts(value)) is None:
            yield value
        else:
            self.path.append(id(value))
            yield type(value).__name__, len(parts)
            for part in parts:
                yield from self.tokens(part)
            self.path.pop()

    def parts(self, value: Any) -> list[Any] | None:
        """What a value is made of; None for arrays and tables, which the wire encodes whole."""
        match value:
            case Trial():  # Its CPU time differs from run to run.
                return [value.case, value.expected, value.mistakes, value.raises]
            case list() | tuple():
                return list(value)
            case Mapping():
                return list(value.items())
            case set() | frozenset():
                return sorted(value, key=repr)
            case Struct():
                return list(structs.astuple(value))
            case ModuleType():
                return [value.__name__]
            case FunctionType():
                return self.function(value)
            case MethodType():
                return [value.__func__, value.__self__]
            case CodeType():  # Without line numbers, which an edit above the code would move.
                return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
            case functools.partial():
                return [value.func, value.args, value.keywords]
            case type():
                return [value.__qualname__, self.members(value)]
        if isinstance(value, np.ndarray | np.generic) or is_table(value):
            return None
        if hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        if callable(value) and hasattr(value, "__name__"):  # A library's compiled function.
            return [value.__name__, getattr(value, "__self__", None)]
        try:
            reduce = copyreg.dispatch_table.get(type(value), lambda v: v.__reduce_ex__(2))
            return [type(value), reduce(value)[1:3]]  # What a copy would be made from.
        except (TypeError, pickle.PicklingError):
            return [type(value)]

    def function(self, function: FunctionType) -> list[Any]:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        if function.__code__.co_filename not in self.own:
            return [function.__qualname__, cells]
        scope = function.__globals__
        used = {name: scope[name] for name in sorted(_globals(function.__code__)) if name in scope}
        return [function.__code__, function.__defaults__, function.__kwdefaults__, cells, used]

    def members(self, cls: type) -> dict[str, Any]:
        """The methods and constants of a class, if the author wrote it."""
        members = {
            name: getattr(cls, name)
            for base in cls.__mro__[:-1]
            for name in vars(base)
            if hasattr(cls, name)
        }
        own = {
            name: member
            for name, member in members.items()
            if getattr(getattr(member, "__code__", None), "co_filename", None) in self.own
        }
        return own and own | {n: m for n, m in members.items() if not n.startswith("_")}


def _globals(code: CodeType) -> set[str]:
    names = {op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"}
    return names.union(*(_globals(c) for c in code.co_consts if isinstance(c, CodeType)))

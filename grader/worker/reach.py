"""What a function can reach, and so whether calling it can change a later call.

A function that reaches only constants, numerical libraries and functions like itself is called in
place. Any other is called in a fork, which costs a few milliseconds, so doubt is always safe.
"""

import dis
import os
import pickle
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.worker.faults import Code

_STATELESS_LIBRARIES = {
    *("builtins", "cmath", "collections", "copy", "fractions", "functools", "itertools", "math"),
    *("numpy", "operator", "pandas", "random", "scipy", "sklearn", "statistics", "typing"),
}
_STATEFUL_NAMES = {
    *("delattr", "eval", "exec", "get_ipython", "globals", "open", "options", "plot", "vars"),
    *("hist", "save", "savetxt", "savez", "tofile", "to_csv"),
}
_STORES = {
    dis.opmap[f"{verb}_{what}"] for verb in ("STORE", "DELETE") for what in ("GLOBAL", "ATTR")
}
_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, np.number, np.bool_, np.dtype)
_MOST_ITEMS = 200


def codes(code: CodeType) -> Iterator[CodeType]:
    """A code object and those of its inner functions and comprehensions."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def operands(code: CodeType, opname: str) -> list[Any]:
    return [step.argval for step in dis.get_instructions(code) if step.opname == opname]


class Reach:
    def __init__(self, function: Any, student: Code) -> None:
        self.stateless = True
        self.names: set[str] = set()
        self.objects: dict[int, Any] = {}
        self._functions: list[FunctionType] = []
        self._mutable: list[Any] = []
        self._student = student
        try:
            self._visit(function, ())
        except Exception:  # Too deep, or an object whose attributes raise.
            self.stateless = False

    def _visit(self, value: Any, names: tuple[str, ...]) -> None:
        if isinstance(value, ModuleType) and self._student.owns(vars(value)):
            for name in names:
                if name in vars(value):
                    self._visit(vars(value)[name], ())
        if isinstance(value, _CONSTANTS) or id(value) in self.objects:
            return
        self.objects[id(value)] = value
        if isinstance(value, FunctionType) and self._student.owns(value.__globals__):
            self._visit_function(value)
        elif isinstance(value, ModuleType):
            self.stateless &= self._student.owns(vars(value)) or _stateless(value.__name__)
        elif isinstance(value, tuple) and len(value) <= _MOST_ITEMS:
            self._visit_all(value)
        elif not _library_routine(value):
            self.stateless = False
            self._mutable.append(value)
            self._visit_all(self._parts(value))

    def _visit_all(self, values: Any) -> None:
        for value in values:
            self._visit(value, ())

    def _parts(self, value: Any) -> list[Any]:
        """Where a mutable object may hold more of the student's functions."""
        if isinstance(value, list | dict) and len(value) <= _MOST_ITEMS:
            return list(value.values() if isinstance(value, dict) else value)
        if isinstance(value, type):
            own = [kind for kind in value.__mro__ if kind.__module__ == "__main__"]
            return [v for kind in own for k, v in vars(kind).items() if callable(v) or k[0] != "_"]
        inner = [getattr(value, name, None) for name in ("__wrapped__", "__func__", "func")]
        return [type(value), *inner] if callable(value) else [type(value)]

    def _visit_function(self, function: FunctionType) -> None:
        self._functions.append(function)
        for code in codes(function.__code__):
            operations = set(code.co_code[::2])
            self.names.update(code.co_names)
            if operations & _STORES or any(map(_stateful, code.co_names)):
                self.stateless = False
            if function.__closure__ and dis.opmap["STORE_DEREF"] in operations:
                self.stateless = False
            if dis.opmap["IMPORT_NAME"] in operations:
                self.stateless &= all(map(_stateless, operands(code, "IMPORT_NAME")))
            scope = function.__globals__
            names = [name for name in code.co_names if name in scope]
            if not all(isinstance(scope[name], ModuleType | FunctionType) for name in names):
                # Slower, but tells the attribute in `A.T` from a global `T`.
                loaded = operands(code, "LOAD_GLOBAL") + operands(code, "LOAD_NAME")
                names = [name for name in names if name in loaded]
            for name in names:
                self._visit(scope[name], code.co_names)
        self._visit_all(_held(function))

    def fingerprint(self, most: int) -> Any:
        """Equal before and after a call only if the call changed nothing that we can see.

        Arrays of more than `most` bytes are not looked into.
        """
        scopes = [self._student.namespace, *(f.__globals__ for f in self._functions)]
        scopes += [
            vars(value) for value in self.objects.values() if isinstance(value, ModuleType | type)
        ]
        bindings = [
            (name, id(scope[name]) if name in scope else None)
            for scope in scopes
            for name in self.names
            if not (name in scope and isinstance(scope[name], ModuleType))  # Lazy submodules.
        ]
        sums = []
        for value in self._mutable:
            buffers: list[pickle.PickleBuffer] = []
            with suppress(Exception):  # What cannot be pickled cannot be compared.
                sums.append(zlib.crc32(pickle.dumps(value, 5, buffer_callback=buffers.append)))
                sums += [zlib.crc32(b.raw()) for b in buffers if b.raw().nbytes <= most]
        held = [list(map(id, _held(function))) for function in self._functions]
        return bindings, held, sums, np.geterr(), os.stat(os.curdir).st_ino, sys.getrecursionlimit()


def _held(function: FunctionType) -> list[Any]:
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            values.append(cell.cell_contents)
    return [*values, *vars(function).values()]


def _stateless(module: str) -> bool:
    return module.partition(".")[0] in _STATELESS_LIBRARIES


def _stateful(name: str) -> bool:
    return name in _STATEFUL_NAMES or (name.startswith(("set", "__")) and name != "set")


def _library_routine(value: Any) -> bool:
    if isinstance(value, np.ufunc):
        return True
    owner = getattr(value, "__self__", None)
    return (
        callable(value)
        and (owner is None or isinstance(owner, ModuleType))
        and _stateless(str(getattr(value, "__module__", "")))
        and not _stateful(str(getattr(value, "__name__", "__")))
    )

"""What a function can reach, and so whether calling it can change a later call.

After a call that reaches only constants, numerical libraries and functions like itself, the worker
takes the next case. After any other it is replaced by a new fork, which costs a few
milliseconds, so doubt is always safe. `Session.apart` says how little else depends on this.
"""

import builtins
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
    *("jax", "numba"),  # In a new fork, they would compile each function again.
}
# Names that reach any object, change a library's settings, draw, or write a file.
_STATEFUL_NAMES = {
    *("attrgetter", "delattr", "eval", "exec", "get_ipython", "getattr", "globals", "vars"),
    *("config", "options", "boxplot", "hist", "plot", "memmap", "open", "tofile"),
}
_STATEFUL_PREFIXES = ("__", "set", "register", "dump", "save", "to_", "write")
_HARMLESS_NAMES = {"set", "setdiff1d", "to_dict", "to_frame", "to_list", "to_numpy"}
_STORES = {
    dis.opmap[f"{verb}_{what}"] for verb in ("STORE", "DELETE") for what in ("GLOBAL", "ATTR")
}
_CONSTANTS = {type(None), bool, int, float, complex, str, bytes}  # A subclass may hold state.
_CONTAINERS = (list, dict, set, bytearray, np.ndarray)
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
    """Follows every name in `function`, and in the student's functions that those lead to."""

    def __init__(self, function: Any, student: Code) -> None:
        self.stateless = not (sys.getprofile() or sys.gettrace())  # These see every call.
        self.names: set[str] = set()
        self.objects: dict[int, Any] = {}
        self._functions: list[FunctionType] = []
        self._modules: list[ModuleType] = [builtins]
        self._mutable: list[Any] = []
        self._student = student
        try:
            self._visit(function)
            self._visit_attributes()
        except Exception:  # Too deep, or an object whose attributes raise.
            self.stateless = False

    def _visit(self, value: Any) -> None:
        if _constant(value) or id(value) in self.objects:
            return
        self.objects[id(value)] = value
        if self.is_own_function(value):
            self._visit_function(value)
        elif isinstance(value, ModuleType):
            self._modules.append(value)
            self.stateless &= self._student.owns(vars(value)) or _stateless(value.__name__)
        elif type(value) is tuple and len(value) <= _MOST_ITEMS:
            self._visit_all(value)
        elif type(value).__module__ == "numba.core.registry":  # What `@njit` makes of a function.
            self._visit(value.py_func)
        elif not _library_routine(value):
            self.stateless = False
            self._mutable.append(value)
            self._visit_all(self._parts(value))

    def _visit_all(self, values: Any) -> None:
        for value in values:
            self._visit(value)

    def _visit_attributes(self) -> None:
        """A module can be passed around, so any name that was met may be looked up in any."""
        known = 0
        while known < len(self.objects):
            known = len(self.objects)
            for module in self._modules:
                scope = vars(module)
                own = self._student.owns(scope)
                for name in self.names & scope.keys():
                    if own or self._stands_out(scope[name]):
                        self._visit(scope[name])

    def _stands_out(self, value: Any) -> bool:
        """Whether a library's attribute is more than a routine: it may have been put there."""
        if isinstance(value, ModuleType):
            return _stateless(value.__name__)  # Others are its private imports, named by chance.
        own_class = type(value).__module__ == "__main__"
        return own_class or isinstance(value, _CONTAINERS) or self.is_own_function(value)

    def own_scopes(self) -> list[dict[str, Any]]:
        """The globals of the submission, and of each of its modules that can be reached."""
        scopes = [self._student.namespace, *(f.__globals__ for f in self._functions)]
        scopes += filter(self._student.owns, map(vars, self._modules))
        return list({id(scope): scope for scope in scopes}.values())

    def is_own_function(self, value: Any) -> bool:
        """Whether the student wrote it."""
        return isinstance(value, FunctionType) and self._student.owns(value.__globals__)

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
                imported = {name.partition(".")[0] for name in operands(code, "IMPORT_NAME")}
                self.stateless &= imported <= _STATELESS_LIBRARIES - self._student.shadowed
            scope = function.__globals__
            names = [name for name in code.co_names if name in scope]
            if not all(isinstance(scope[name], ModuleType | FunctionType) for name in names):
                # Slower, but tells the attribute in `A.T` from a global `T`.
                loaded = operands(code, "LOAD_GLOBAL") + operands(code, "LOAD_NAME")
                names = [name for name in names if name in loaded]
            for name in names:
                self._visit(scope[name])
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
    if name in _HARMLESS_NAMES:
        return False
    return name in _STATEFUL_NAMES or name.startswith(_STATEFUL_PREFIXES)


def _constant(value: Any) -> bool:
    return type(value) in _CONSTANTS or isinstance(value, np.number | np.bool_ | np.dtype)


def _library_routine(value: Any) -> bool:
    """One that its library holds under its own name, unlike a wrapper around the student's code."""
    name = str(getattr(value, "__name__", "__"))
    is_ufunc = isinstance(value, np.ufunc)
    homes = ["numpy", "scipy.special"] if is_ufunc else [str(getattr(value, "__module__", ""))]
    held = (getattr(sys.modules.get(home), name, None) for home in homes if _stateless(home))
    return callable(value) and not _stateful(name) and any(other is value for other in held)

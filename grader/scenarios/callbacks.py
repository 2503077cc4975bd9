"""Decide whether an author's function may run in the sandbox, or must be called back out here.

In the sandbox it runs at full speed, but the scenario would not see what it changes.
"""

import dis
import functools
from types import FunctionType, ModuleType
from typing import Any

from grader.scenarios.standins import is_stand_in
from grader.values.in_place import is_mutable
from grader.values.packing import AUTHORS_MODULE, is_data
from grader.values.walk import leaves
from grader.worker.reach import codes

_MUTATORS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "fill", "insert", "pop"),
    *("popleft", "remove", "reverse", "setdefault", "sort", "update"),
}


def needs_callback(value: Any) -> bool:
    return callable(value) and not isinstance(value, type) and _has_effects(value, set())


def _has_effects(value: Any, seen: set[int]) -> bool:
    if id(value) in seen:
        return False
    seen.add(id(value))
    if is_stand_in(value):
        return True
    if is_data(value):
        return any(_has_effects(leaf, seen) for leaf in leaves(value) if not is_data(leaf))
    if isinstance(value, ModuleType | type):
        return False
    if isinstance(value, FunctionType):
        return value.__module__ == AUTHORS_MODULE and _function_has_effects(value, seen)
    if isinstance(value, functools.partial):
        return _has_effects((value.func, value.args, value.keywords), seen)
    if not isinstance(getattr(value, "__self__", None), ModuleType | None):
        return True  # A bound method, such as `calls.append`.
    # A library's callable, such as a ufunc or a spline, only computes. A mock keeps a record.
    home = type(value).__module__
    return not callable(value) or home in (AUTHORS_MODULE, "unittest.mock")


def _function_has_effects(function: FunctionType, seen: set[int]) -> bool:
    outer = function.__code__
    steps = [step for code in codes(outer) for step in dis.get_instructions(code)]
    scope = function.__globals__
    used = [scope[s.argval] for s in steps if s.opname == "LOAD_GLOBAL" and s.argval in scope]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    used += function.__defaults__ or ()
    holds_mutable = any(not is_stand_in(value) and is_mutable(value) for value in used)
    for step in steps:
        rebinds = step.opname == "STORE_DEREF" and step.argval in outer.co_freevars
        mutates = step.opname in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR") or (
            step.opname in ("LOAD_METHOD", "LOAD_ATTR") and step.argval in _MUTATORS
        )
        if rebinds or step.opname in ("STORE_GLOBAL", "STORE_ATTR") or (mutates and holds_mutable):
            return True
    return any(_has_effects(value, seen) for value in used)

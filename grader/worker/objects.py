"""Carry out a scenario's steps. Data goes back as copies; other objects stay here, by number.

Numbers are even for the submission's objects, and odd for those that the judge sent.
"""

import copy
import inspect
import operator
import pickle
import random
import sys
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from types import FunctionType
from typing import Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from grader.values import wire
from grader.values.in_place import is_mutable, overwrite
from grader.values.packing import is_data
from grader.worker.answers import Answers, is_stub, seed
from grader.worker.protocol import Fault, Reply, clip
from grader.worker.reach import codes, operands
from grader.worker.steps import (
    FORWARDED,
    LINKED_COPIES,
    MOST_STEPS,
    Cargo,
    Operate,
    Profile,
    Shipment,
)

_BUILT_INS = (abs, delattr, dir, divmod, format, getattr, hash, isinstance, issubclass, iter, len)
_MORE_BUILT_INS = (bool, complex, float, int, next, repr, reversed, round, setattr, str)
_MOST_WARNINGS = 10
_HELD: weakref.WeakKeyDictionary[Answers, "_Objects"] = weakref.WeakKeyDictionary()


def operate(answers: Answers, request: Operate) -> Reply:
    if request.first:
        seed()
        _HELD[answers] = _Objects(weakref.proxy(answers))
    return _HELD[answers].operate(request)


class _Objects:
    """What one scenario holds in this process."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._objects: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # By `id`.
        self._originals: deque[tuple[int, Any]] = deque(maxlen=LINKED_COPIES)
        self._operations: dict[str, Callable[..., Any]] = {
            **vars(operator),
            **{function.__name__: function for function in (*_BUILT_INS, *_MORE_BUILT_INS)},
            "lookup": answers.find,
            "bind": answers.namespace.__setitem__,
            "unbind": answers.namespace.__delitem__,
            "names": lambda: list(answers.namespace),
            "globals_read": lambda: _globals_read(answers.namespace),
            "derive": _derived,
            "copy": copy.copy,
            "deepcopy": copy.deepcopy,
            "array": np.asarray,
            "data": _as_data,
            "source": inspect.getsource,
            "signature": _signature,
            "seed": _set_random_states,
            "overwrite": self._overwrite,
            "replace": self._replace,
        }

    def operate(self, request: Operate) -> Reply:
        args, options = self._unpack(request.shipment)
        if request.operation == "call":
            function, *args = args
        else:
            function = self._operations[request.operation]
        if request.operation == "lookup" and (absence := self._absence(args[0], request.name)):
            return absence
        given = [*args, *options.values()] if request.operation == "call" else []
        before = self._snapshots(given)
        with warnings.catch_warnings(record=True, action="always") as warned:
            result, reply = self._answers.run(request, function, args, options)
        if reply.kind == "forbidden" or (reply.fault and reply.fault.limit):
            return reply
        try:
            after = self._snapshots(given)
            changed = {at: given[at] for at in before if before[at] != after[at]}
            # A method that ends with `return X` gives the caller's own array, not an equal one.
            same = next((at for at in before if given[at] is result), None)
            cargo = self._pack((result, changed), request.plain and reply.kind == "value")
        except wire.TooLarge:
            return Reply("fault", fault=Fault(limit="value"))
        if request.operation in ("lookup", "getattr") and is_mutable(result):
            self._originals.append((request.number, result))
        told = [(_dotted(w.category), clip(w.message)) for w in warned[:_MOST_WARNINGS]]
        return replace(reply, value=msgpack.encode(replace(cargo, same=same, warnings=told)))

    def _absence(self, name: str, task: str) -> Reply | None:
        try:
            found = self._answers.find(name)
        except NameError:
            return Reply("missing")
        # A task that is not one of the submission's names may be answered under any.
        is_answer = name == task or task not in self._answers.namespace
        return Reply("blank") if found is Ellipsis or (is_answer and is_stub(found)) else None

    def _snapshots(self, arguments: list[Any]) -> dict[int, bytes]:
        limit = sys.maxsize
        return {at: wire.encode(a, limit) for at, a in enumerate(arguments) if is_mutable(a)}

    def _unpack(self, shipment: Shipment) -> Any:
        for number, pickled in shipment.objects.items():
            made = pickle.loads(pickled) if pickled else self._callback(number)
            self._objects[number] = made
            if inspect.isroutine(made):  # Any other object may change here, so it returns as ours.
                self._numbers[id(made)] = number
        return wire.decode(shipment.value, sys.maxsize, lambda number, _: self._objects[number])

    def _pack(self, value: Any, plain: bool = False) -> Cargo:
        profiles = []

        def number_of(thing: Any) -> int | None:
            if plain and is_data(thing):
                return None
            if id(thing) not in self._numbers:
                number = self._numbers[id(thing)] = 2 * len(self._objects)
                self._objects[number] = thing
                profiles.append(_profile(number, thing))
            return self._numbers[id(thing)]

        return Cargo(wire.encode(value, self._answers.value_limit, number_of), profiles)

    def _callback(self, number: int) -> Callable[..., Any]:
        def callback(*args: Any, **options: Any) -> Any:
            cargo = msgpack.encode(self._pack((number, args, options)))
            answer = self._answers.relay("", cargo)
            if answer is None:
                raise RuntimeError("the scenario has ended")
            raised, value = self._unpack(msgpack.decode(answer, type=Shipment))
            if raised:
                raise value
            return value

        return callback

    def _overwrite(self, step: int, changed: Any) -> None:
        """The scenario has changed its copy of what that step fetched."""
        if (original := dict(self._originals).get(step)) is not None:
            overwrite(original, changed)

    def _replace(self, step: int, key: Any, item: Any) -> None:
        """The scenario has set an entry of the dict that that step fetched."""
        if (original := dict(self._originals).get(step)) is not None:
            original[key] = item


def _profile(number: int, thing: Any) -> Profile:
    cls = type(thing)
    # Not `hasattr`, which would find `__call__` and `__or__` on every class, by its metaclass.
    members = (member for base in cls.__mro__ for member in vars(base).items())
    defined = {name for name, value in members if value is not None}
    ancestry = _lineage(thing) if isinstance(thing, type) else ()
    return Profile(number, _lineage(cls), tuple(sorted(defined & FORWARDED.keys())), ancestry)


def _lineage(cls: type) -> tuple[str, ...]:
    return tuple(map(_dotted, cls.__mro__[:-1]))[:30]


def _dotted(cls: type) -> str:
    return clip(f"{cls.__module__}.{cls.__name__}", 200)


def _as_data(thing: Any) -> Any:
    """The nearest data to an object; the object itself if there is none."""
    cls = type(thing)
    if is_data(thing):
        return thing
    if hasattr(cls, "__array__"):
        return np.asarray(thing)
    for method, convert in (("__index__", int), ("__float__", float), ("__complex__", complex)):
        if hasattr(cls, method):
            return convert(thing)
    if isinstance(thing, Iterable):
        items = list(islice(thing, MOST_STEPS + 1))
        if len(items) > MOST_STEPS:
            raise OverflowError(f"it yields more than {MOST_STEPS} items")
        return items
    return thing


def _derived(mistake: Any, reference: Any) -> Any:
    """A mistaken class has the reference's methods, but for those that it defines."""
    if isinstance(mistake, type) and isinstance(reference, type):
        return type(reference.__name__, (mistake, reference), {"__module__": reference.__module__})
    return mistake


def _globals_read(namespace: dict[str, Any]) -> list[str]:
    """The global names that the submission's functions and methods read."""
    values = list(namespace.values())
    values += [each for cls in values if isinstance(cls, type) for each in vars(cls).values()]
    functions = (getattr(value, "__wrapped__", value) for value in values if callable(value))
    own = [f for f in functions if isinstance(f, FunctionType) and f.__globals__ is namespace]
    inner = (code for function in own for code in codes(function.__code__))
    return sorted({name for code in inner for name in operands(code, "LOAD_GLOBAL")})


def _signature(function: Any) -> list[tuple[Any, ...]]:
    """For each parameter: its name, its kind, and its default if it has one."""
    return [
        (p.name, int(p.kind), *([] if p.default is p.empty else [p.default]))
        for p in inspect.signature(function).parameters.values()
    ]


def _set_random_states(python: Any, numpy: Any) -> None:
    random.setstate(python)
    np.random.set_state(numpy)

"""Find a submission's answers by name: call its functions and read its variables."""

import builtins
import difflib
import dis
import inspect
import random
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from types import FunctionType, ModuleType
from typing import Any, Protocol

import numpy as np

from grader.values import wire
from grader.values.types.draws import repeated
from grader.values.types.parcels import Parcel, opened
from grader.values.walk import mapped
from grader.worker import entropy, relaying, rounding
from grader.worker.faults import Code
from grader.worker.forbid import PROFILER_SECONDS, Forbidden
from grader.worker.protocol import Call, Description, Fault, Reply, Variation, clip
from grader.worker.reach import Reach, codes, operands
from grader.worker.timer import cpu_timer

_SMALL = 1 << 16
_STUB_OPERATIONS = {
    *("CALL", "LOAD_CONST", "LOAD_GLOBAL", "NOP", "POP_TOP", "PRECALL", "PUSH_NULL"),
    *("RAISE_VARARGS", "RESUME", "RETURN_CONST", "RETURN_VALUE", "CACHE"),
}
_STUB_OPCODES = {dis.opmap[name] for name in _STUB_OPERATIONS if name in dis.opmap}


_SEEDERS = (random.seed, np.random.seed)  # Bound now: beginners write `np.random.seed = 42`.


_seed = 0


def vary(variation: Variation) -> None:
    """Choose how this worker runs its program."""
    global _seed
    _seed = variation.seed
    entropy.replace_entropy()
    rounding.vary(variation.rounding, variation.scale, variation.other_choices, variation.given)


def seed() -> None:
    """Start everything random afresh, so that an answer does not depend on the earlier ones."""
    for seeder in _SEEDERS:
        seeder(_seed)
    entropy.restart(_seed)
    rounding.restart()


class Rules(Protocol):
    """What a request that runs the student's code says of how to run it."""

    @property
    def name(self) -> str: ...
    @property
    def cpu(self) -> float: ...
    @property
    def forbid(self) -> tuple[str, ...]: ...
    @property
    def relayed(self) -> dict[str, tuple[str, ...]]: ...


class Answers:
    def __init__(
        self,
        student: Code,
        value_limit: int = wire.LIMIT,
        relay: Callable[[str, bytes], bytes | None] = lambda name, arguments: None,
    ) -> None:
        self._student = student
        self.namespace = student.namespace
        self.value_limit = value_limit
        self.relay = relay
        self._reaches: dict[str, Reach] = {}
        self._parcels: dict[int, Parcel] = {}  # Of the current call, by the `id` of their content.

    def find(self, name: str) -> Any:
        """What `name` means to the submission. Raises NameError."""
        for scope in (self.namespace, vars(builtins)):
            if name in scope:
                return scope[name]
        raise NameError(name)

    def reach(self, name: str) -> Reach:
        if name not in self._reaches:
            self._reaches[name] = Reach(self.namespace.get(name), self._student)
        return self._reaches[name]

    def describe(self, name: str) -> Description:
        if name not in self.namespace:
            names = {other.lower(): other for other in self.namespace if other[:1] != "_"}
            near = difflib.get_close_matches(name.lower(), names, 1, 0.75)
            return Description(False, near=clip(names[near[0]]) if near else "", stateless=True)
        function = self.namespace[name]
        stateless = not callable(function) or self.reach(name).stateless
        if isinstance(function, FunctionType):
            function = inspect.unwrap(function)
        if not isinstance(function, FunctionType):
            return Description(True, blank=function is Ellipsis, stateless=stateless)
        code, scope = function.__code__, function.__globals__
        parameters = code.co_varnames[: code.co_argcount]
        data = {
            other
            for inner in codes(code)
            for other in inner.co_names
            if other in scope
            and not (callable(scope[other]) or isinstance(scope[other], ModuleType))
            and other in operands(inner, "LOAD_GLOBAL")
        }
        used = _locals_read(function) if data else set(parameters)
        unused = tuple(parameter for parameter in parameters if parameter not in used)
        # A scalar is more likely a constant, unless it is standing in for a parameter.
        reads = sorted(other for other in data if unused or not np.isscalar(scope[other]))
        blank, own = is_stub(function), self._student.owns(scope)
        return Description(True, tuple(reads), unused, blank=blank, own=own, stateless=stateless)

    def read(self, name: str) -> Reply:
        if name not in self.namespace:
            return Reply("missing")
        if self.namespace[name] is Ellipsis:
            return Reply("blank")
        return self.reply(self.namespace[name])

    def reply(self, value: Any, **fields: Any) -> Reply:
        try:
            return Reply("value", wire.encode(value, self.value_limit), **fields)
        except wire.TooLarge:
            return Reply("fault", fault=Fault(limit="value"), **fields)
        except Exception:
            return Reply("value", wire.encode(wire.Foreign(type(value).__name__)), **fields)

    def call(self, request: Call) -> Reply:
        if request.name not in self.namespace:
            return Reply("missing")
        function = self.namespace[request.name]
        if function is Ellipsis or is_stub(function):
            return Reply("blank")
        arguments = wire.decode(request.arguments, sys.maxsize)
        seed()
        function = repeated(function, request.draws)
        given = opened(arguments, request.pickles)
        pairs = zip(given, arguments, strict=True)
        self._parcels = {id(content): sent for content, sent in pairs if isinstance(sent, Parcel)}
        value, reply = self.run(request, function, given, {})
        if reply.kind != "value":
            return reply
        changed = False
        if len(request.arguments) < _SMALL:
            with suppress(Exception):
                changed = wire.encode(arguments) != request.arguments
        return self.reply(value, cpu=reply.cpu, changed_arguments=changed)

    def run(
        self, request: Rules, function: Any, args: Any, options: dict[str, Any]
    ) -> tuple[Any, Reply]:
        """Call under the request's rules. Gives the value or exception, and a reply without it."""
        forbidden = Forbidden(request.forbid, self._student) if request.forbid else None
        reach = self.reach(request.name)  # Before any of it is replaced.
        fault, started = None, time.process_time()
        try:
            with ExitStack() as stack:
                for name, parameters in request.relayed.items():
                    stack.enter_context(self._relaying(name, parameters))
                if request.cpu:
                    stack.enter_context(cpu_timer(request.cpu + PROFILER_SECONDS * bool(forbidden)))
                if forbidden:
                    stack.enter_context(forbidden.watching(reach))
                value = function(*args, **options)
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt) and not request.cpu:  # In a live notebook.
                raise
            value, fault = error, self._student.fault(error)
        cpu = time.process_time() - started
        if forbidden and forbidden.found:
            index, spot = forbidden.found
            return None, Reply("forbidden", fault=Fault(spot=spot), forbidden=index, cpu=cpu)
        return value, Reply("fault" if fault else "value", fault=fault, cpu=cpu)

    def _relaying(self, name: str, parameters: tuple[str, ...]) -> AbstractContextManager[None]:
        """Put the reference's answers in place of the student's function."""

        def ask(arguments: tuple[Any, ...]) -> Any:
            sendable = mapped(lambda leaf: self._parcels.get(id(leaf), leaf), arguments)
            answer = self.relay(name, wire.encode(sendable, self.value_limit))
            if answer is None:
                raise ValueError(f"{name} has no answer for these arguments")
            return wire.decode(answer, self.value_limit)

        stand_in = relaying.stand_in(self.namespace.get(name), parameters, ask)
        return relaying.replaced(self.namespace, name, stand_in)


def is_stub(function: Any) -> bool:
    if not isinstance(function, FunctionType):
        return False
    code = function.__code__
    if not set(code.co_code[::2]) <= _STUB_OPCODES:
        return False
    if code.co_names:
        return code.co_names == ("NotImplementedError",)
    return all(value in (None, ..., function.__doc__) for value in code.co_consts)


def _locals_read(function: FunctionType) -> set[str]:
    names = set(function.__code__.co_cellvars)
    for step in dis.get_instructions(function):
        if "LOAD_FAST" in step.opname:
            names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return names

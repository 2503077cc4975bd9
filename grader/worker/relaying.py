"""Have the judge answer calls to one of the student's functions, as the reference would."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import CodeType, FunctionType
from typing import Any

StandIn = Callable[..., Any]
_ABSENT = object()


def stand_in(original: Any, parameters: tuple[str, ...], ask: Callable[[Any], Any]) -> StandIn:
    """A function to call as the student calls `original`. `ask` gets the task's own arguments."""
    names = parameters
    with suppress(TypeError, ValueError):  # Students may rename parameters, and add their own.
        names = tuple(inspect.signature(original).parameters)[: len(parameters)]

    def relayed(*args: Any, **options: Any) -> Any:
        given = dict(zip(parameters, args, strict=False))
        for parameter, own in zip(parameters, (*names, *parameters[len(names) :]), strict=True):
            given.update((parameter, options[name]) for name in (parameter, own) if name in options)
        return ask(tuple(given[parameter] for parameter in parameters if parameter in given))

    return relayed


@contextmanager
def replaced(namespace: dict[str, Any], name: str, replacement: StandIn) -> Iterator[None]:
    """Put `replacement` in a function's place, also where that is a default or has an alias."""
    original = namespace.get(name, _ABSENT)
    if isinstance(original, FunctionType):
        saved = original.__code__, original.__kwdefaults__
        original.__code__ = _forwarding_code(len(original.__code__.co_freevars))
        original.__kwdefaults__ = {"_forward_to": replacement}
        try:
            yield
        finally:
            original.__code__, original.__kwdefaults__ = saved
        return
    namespace[name] = replacement
    try:
        yield
    finally:
        namespace[name] = original
        if original is _ABSENT:
            del namespace[name]


@cache
def _forwarding_code(cells: int) -> CodeType:
    """A function's new code must have as many free variables as its old."""
    names = ", ".join(f"cell_{number}" for number in range(cells))
    source = (
        f"lambda {names}: lambda *a, _forward_to, **k: _forward_to(*a, **k) if 1 else [{names}]"
    )
    return eval(source, {})(*range(cells)).__code__  # type: ignore[no-any-return]

"""Stand-ins for the submission and its objects. Whatever is done to one is a step in the sandbox.

Whether two things are equal, or one is true, is never left to an object that could agree with
everything: it must first give up its data, or show that it can disagree.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np

from grader.scenarios.classes import real_class, short_name
from grader.values.packing import is_data, remember_source
from grader.values.wire import Foreign
from grader.worker.steps import FORWARDED, REFLECTED, Profile

if TYPE_CHECKING:
    from grader.model import Excerpt

# They only give up what an object holds, and tell it nothing of what is expected.
_REVEALING = {f"__{name}__" for name in ("array", "float", "getitem", "iter", "len", "next")}


class Stepper(Protocol):
    """What a stand-in needs of its scenario's `Link`."""

    def step(self, operation: str, *operands: Any, options: Any = None, about: str = "") -> Any:
        """Do one operation in the submission. `about` is the name of what it is done to."""

    def excerpt(self, name: str) -> Excerpt | None: ...


@dataclass(frozen=True)
class Handle:
    """What a stand-in knows of itself."""

    steps: Stepper
    profile: Profile
    name: str  # The name that it was found under, or that of the call that made it.
    mute: bool  # The reference had data in its place, so all it may do is give up its own.


def handle_of(stand_in: StandIn) -> Handle:
    return object.__getattribute__(stand_in, "_handle")  # type: ignore[no-any-return]


def is_stand_in(value: Any) -> bool:
    return isinstance(type(value), _Named)


def stand_in(handle: Handle) -> StandIn:
    methods = handle.profile.methods
    allowed = tuple(name for name in methods if name in _REVEALING) if handle.mute else methods
    made: StandIn = object.__new__(_class_for(handle.profile.lineage, allowed))
    object.__setattr__(made, "_handle", handle)
    return made


def as_data(value: StandIn) -> Any:
    """The object's number, array or items; `Foreign` if it has none."""
    handle = handle_of(value)
    data = handle.steps.step("data", value, about=handle.name)
    return Foreign(type(value).__name__) if is_stand_in(data) else data


class Submission:
    """The `student` that a scenario is given: the submission's names, as attributes."""

    def __init__(self, steps: Stepper) -> None:
        vars(self)["_steps"] = steps

    def __getattr__(self, name: str) -> Any:
        return self._steps.step("lookup", name, about=name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._steps.step("bind", name, value)

    def __delattr__(self, name: str) -> None:
        self._steps.step("unbind", name)


class _Named(type):
    """Makes `type(model) == LinearRegression` hold as it does in one process."""

    lineage: tuple[str, ...] = ()

    def __eq__(cls, other: object) -> bool:
        if is_stand_in(other):
            return cls.lineage == handle_of(other).profile.ancestry  # type: ignore[arg-type]
        if isinstance(other, _Named):
            return cls.lineage == other.lineage
        return bool(cls.lineage) and real_class(cls.lineage[0]) is other

    __hash__ = type.__hash__


class StandIn(metaclass=_Named):
    __array_priority__ = 1000  # So that `np.float64(2) * polynomial` is left to the polynomial.

    def __getattribute__(self, name: str) -> Any:
        handle = handle_of(self)
        if name in _ANSWERED_HERE:
            return _ANSWERED_HERE[name](self)
        if name.startswith("__array") or name in ("__copy__", "__deepcopy__", "__reduce_ex__"):
            return object.__getattribute__(self, name)
        if handle.mute:
            raise AttributeError(_not_data(self))
        return handle.steps.step("getattr", self, name, about=name)

    def __setattr__(self, name: str, value: Any) -> None:
        _step(self, "setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        _step(self, "delattr", self, name)

    def __eq__(self, other: object) -> Any:
        if other is self:
            return True
        if other is None:
            return False
        if isinstance(other, _Named):
            return other == self
        if is_data(other) or handle_of(self).mute:
            data = as_data(self)
            return (
                tuple(data) if isinstance(other, tuple) and type(data) is list else data
            ) == other
        equal = _equals(self, other)
        if is_stand_in(equal) or (equal is True and _agrees_with_anything(self)):
            raise TypeError(f"`==` on a {type(self).__name__} must tell True from False")
        return equal

    def __ne__(self, other: object) -> Any:
        equal = self == other
        return not equal if isinstance(equal, bool) else ~equal

    def __bool__(self) -> bool:
        if handle_of(self).mute:
            raise TypeError(_not_data(self))
        return bool(_step(self, "bool", self))

    def __hash__(self) -> int:
        return int(_step(self, "hash", self))

    def __repr__(self) -> str:
        return str(_step(self, "repr", self))

    def __str__(self) -> str:
        return str(_step(self, "str", self))

    def __dir__(self) -> Any:
        return _step(self, "dir", self)

    def __instancecheck__(self, instance: Any) -> bool:
        return _step(self, "isinstance", instance, self) is True

    def __subclasscheck__(self, subclass: Any) -> bool:
        return _step(self, "issubclass", subclass, self) is True

    def __copy__(self) -> Any:
        return _step(self, "copy", self)

    def __deepcopy__(self, memo: Any) -> Any:
        return _step(self, "deepcopy", self)

    def __reduce_ex__(self, protocol: Any) -> NoReturn:
        raise TypeError("an object of the submission's cannot be pickled or put in another object")


def _step(subject: StandIn, operation: str, *operands: Any, options: Any = None) -> Any:
    handle = handle_of(subject)
    return handle.steps.step(operation, *operands, options=options, about=handle.name)


def _not_data(value: StandIn) -> str:
    return f"`{handle_of(value).name}` gave a {type(value).__name__} where a value was expected"


def _equals(value: StandIn, other: object) -> Any:
    equal = _step(value, "eq", value, other)
    return bool(equal) if type(equal) is np.bool_ else equal


def _agrees_with_anything(value: StandIn) -> bool:
    try:
        return _equals(value, object()) is not False
    except Exception:  # A plain `__eq__` reads the other's attributes, and this one has none.
        return False


@lru_cache(maxsize=512)
def _class_for(lineage: tuple[str, ...], methods: tuple[str, ...]) -> type[StandIn]:
    members = {name: _forwarding(name) for name in methods if name in FORWARDED}
    name = short_name(lineage[0]) if lineage else "object"
    return _Named(name, (StandIn,), {**members, "lineage": lineage})  # type: ignore[return-value]


def _forwarding(method: str) -> Callable[..., Any]:
    operation = FORWARDED[method]

    def forward(self: StandIn, /, *args: Any, **options: Any) -> Any:
        if method == "__array__":  # numpy casts the result itself.
            return _step(self, operation, self)
        if method == "__exit__":  # A traceback cannot travel.
            return self.__exit__(*args[:2], None)
        if method == "__enter__":
            return self.__enter__()
        operands = (*args, self) if method in REFLECTED else (self, *args)
        return _step(self, operation, *operands, options=options)

    return forward


def _apparent_class(value: StandIn) -> type:
    """What `isinstance` falls back on: the nearest of its classes that exists here too."""
    classes = filter(None, map(real_class, handle_of(value).profile.lineage))
    return next(classes, type(value))


def _signature(value: StandIn) -> inspect.Signature:
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [
            inspect.Parameter(name, kind, default=default[0] if default else empty)
            for name, kind, *default in _step(value, "signature", value)
        ]
    )


def _with_its_source(value: StandIn) -> FunctionType:
    """An empty function that `inspect.getsource` takes for this one. Nothing is compiled."""
    handle = handle_of(value)
    if not callable(value):
        raise AttributeError("__wrapped__")
    # Python keeps no source for a class that was defined in a notebook.
    excerpt = handle.steps.excerpt(handle.name) if handle.profile.ancestry else None
    try:
        source = excerpt.source if excerpt else str(_step(value, "source", value))
    except (OSError, TypeError):  # It has none, and `inspect` also asks this for a signature.
        raise AttributeError("__wrapped__") from None
    filename = f"<the source of {handle.name}>"
    remember_source(filename, source + "\n")
    code = (lambda: None).__code__.replace(co_filename=filename, co_firstlineno=1)
    return FunctionType(code, {})


def _no_subclass(value: StandIn) -> NoReturn:
    raise TypeError("a scenario cannot derive a class from one of the submission's")


_ANSWERED_HERE: dict[str, Callable[[StandIn], Any]] = {
    "__class__": _apparent_class,
    "__signature__": _signature,
    "__wrapped__": _with_its_source,
    "__mro_entries__": _no_subclass,
}

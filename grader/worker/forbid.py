"""Notice a call from the student's code to a forbidden library function. Only a deterrent.

Calls are seen as they happen, so an alias, a `from` import or a helper makes no difference. A
branch that never runs, a student's function of the same name, and what a library calls inside
itself do not count. Two things see them: Python's profiler, which is slow and blind to numpy's
compiled functions, and tripwires on numpy's and scipy's functions, which know only those.
"""

import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

from grader.worker.faults import Code
from grader.worker.protocol import Spot
from grader.worker.reach import Reach

# An event costs up to half a microsecond. So the profiler, which stops after this many, takes
# about this long at most, and the call is given that much more. A count keeps the verdict steady.
_MOST_EVENTS, PROFILER_SECONDS = 400_000, 0.25

_SHORT = {"np": "numpy", "sp": "scipy", "pd": "pandas"}
_TWINS = {"numpy", "scipy"}
_VARIANTS = {"pinv": ("pinvh", "pinv2")}
_WRAPPERS = {"wrapper", "inner", "wrapped", "inner_f", "_vectorize_call"}
_OTHER_SPELLINGS = {"I", "getI", "matrix_power", "__pow__", "__ipow__", "tensorinv"}  # Of `inv`.
_THREADS = ("threading", "concurrent.futures", "multiprocessing.pool")
_IMPORTS = "_find_and_load"

Rule = tuple[int, set[str] | None]  # An entry's index, and the packages that it speaks of.


class Forbidden:
    """Watches one call. `found` is the index of the entry broken, and where."""

    def __init__(self, entries: tuple[str, ...], student: Code) -> None:
        self._caller = sys._getframe(1)  # It calls the answer, which may be the library's function.
        self.found: tuple[int, Spot | None] | None = None
        self._student = student
        self._events = self._imports = 0
        self._functions: dict[str, list[Rule]] = {}
        self._packages: dict[str, int] = {}
        for index, entry in enumerate(entries):
            root, *rest = entry.split(".")
            root = _SHORT.get(root, root)
            self._packages[".".join([root, *rest]) + "."] = index
            roots = None if not rest else _TWINS if root in _TWINS else {root}
            name = rest[-1] if rest else root
            for spelling in (name, *_VARIANTS.get(name, ())):
                self._functions.setdefault(spelling, []).append((index, roots))
        self._prefixes = tuple(self._packages)

    @contextmanager
    def watching(self, reach: Reach) -> Iterator[None]:
        """`reach` is the answer's: only what it names is given a tripwire."""
        with ExitStack() as stack:
            for scope, alias, tripwire in self._tripwires(reach):
                stack.callback(scope.__setitem__, alias, scope[alias])
                scope[alias] = tripwire
            stack.callback(threading.setprofile, None)
            stack.callback(sys.settrace, sys.gettrace())
            stack.callback(sys.setprofile, None)
            threading.setprofile(self._event)
            sys.settrace(self._count_lines)
            sys.setprofile(self._event)
            yield

    def _tripwires(self, reach: Reach) -> list[tuple[dict[str, Any], str, "_Tripwire"]]:
        aliased = {
            getattr(value, "__name__", None): value
            for value in reach.objects.values()
            if callable(value) and type(value).__module__ in ("builtins", "numpy")
            if not reach.is_own_function(value)
        }
        if not (names := self._functions.keys() & {*reach.names, *aliased}):
            return []
        libraries = [
            vars(sys.modules[name])
            for name in list(sys.modules)  # In a fork, each module that is touched is copied.
            if name.partition(".")[0] in _TWINS and "._" not in name and name.count(".") < 2
        ]
        tripwires = {
            id(scope[name]): _Tripwire(scope[name], name, scope["__name__"], self._tripped)
            for scope in libraries
            for name in names
            if callable(scope.get(name)) and not isinstance(scope[name], type)
        }
        places = [(scope, name) for scope in libraries for name in names if name in scope]
        places += [(scope, alias) for scope in reach.own_scopes() for alias in scope]
        return [
            (scope, alias, tripwires[id(scope[alias])])
            for scope, alias in places
            if id(scope[alias]) in tripwires
        ]

    def _tripped(self, name: str, module: str, caller: FrameType) -> None:
        if self._is_students(name, caller):
            self._match(self._functions[name], module, caller)

    def _count(self) -> None:
        self._events += not self._imports  # An import must not use up the watch on what follows.
        if self._events > _MOST_EVENTS:
            sys.setprofile(None)
            sys.settrace(None)

    def _count_lines(self, frame: FrameType, event: str, argument: Any) -> Any:
        """A profiler slows even a loop that calls nothing, and so raises none of its events."""
        if event == "call":
            return self._count_lines if self._student.owns(frame.f_globals) else None
        self._count()
        return self._count_lines

    def _event(self, frame: FrameType, event: str, routine: Any) -> None:
        self._count()
        name = frame.f_code.co_name
        if name == _IMPORTS and event in ("call", "return"):
            self._imports += 1 if event == "call" else -1
        elif event == "call":
            module = f"{frame.f_globals.get('__name__')}."
            if name in self._functions or module.startswith(self._prefixes):
                self._called(frame, name, module)
        elif event == "c_call" and routine.__name__ in self._functions and self._own(frame):
            module = routine.__module__ or type(routine.__self__).__module__
            self._match(self._functions[routine.__name__], module, frame)

    def _called(self, frame: FrameType, name: str, module: str) -> None:
        caller = frame.f_back
        if self._own(frame) or name == "__getattr__" or not caller:
            return
        if self._is_students(name, caller):
            rules: list[Rule] = [
                (index, None) for start, index in self._packages.items() if module.startswith(start)
            ]
            self._match(rules + self._functions.get(name, []), module, caller)

    def _is_students(self, name: str, caller: FrameType) -> bool:
        """Whether this call of `name` is the student's own, if only passed on by a library."""
        for frame, _ in traceback.walk_stack(caller):
            if self._own(frame):
                return True
            module = str(frame.f_globals.get("__name__"))
            passes_on = module == __name__ or module.startswith(_THREADS)
            if frame.f_code.co_name == "apply_along_axis":  # Its other calls are its own.
                passes_on = name == getattr(frame.f_locals.get("func1d"), "__name__", "")
            if not (passes_on or frame.f_code.co_name in _WRAPPERS | _OTHER_SPELLINGS):
                return False
        return True  # It is what a thread was started for.

    def _own(self, frame: FrameType) -> bool:
        return frame is self._caller or self._student.owns(frame.f_globals)

    def _match(self, rules: list[Rule], module: str, caller: FrameType) -> None:
        for index, roots in rules:
            if not self.found and (roots is None or module.partition(".")[0] in roots):
                frames = reversed(list(traceback.walk_stack(caller)))
                self.found = index, self._student.innermost(frames)


class _Tripwire:
    """Stands in a library function's place, and reports each call to it."""

    def __init__(
        self, routine: Any, name: str, module: str, report: Callable[[str, str, FrameType], None]
    ) -> None:
        self._routine, self._name, self._module, self._report = routine, name, module, report

    def __call__(self, *args: Any, **options: Any) -> Any:
        self._report(self._name, self._module, sys._getframe(1))
        return self._routine(*args, **options)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._routine, name)
        if name in ("reduce", "accumulate", "outer"):  # A ufunc's other ways to be called.
            return _Tripwire(found, self._name, self._module, self._report)
        return found

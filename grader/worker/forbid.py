"""Notice a call from the student's code to a forbidden library function. Only a deterrent.

Calls are watched as they happen, so an alias, a `from` import or a helper makes no difference,
and neither what a library calls inside itself nor a student's function of the same name counts.
"""

import sys
import traceback
from types import FrameType
from typing import Any

import numpy as np

from grader.worker.faults import Code
from grader.worker.protocol import Spot
from grader.worker.reach import Reach

_SHORT = {"np": "numpy", "sp": "scipy", "pd": "pandas"}
_TWINS = {"numpy", "scipy"}
_VARIANTS = {"pinv": ("pinvh", "pinv2")}
_PASSES_ON = {"wrapper", "inner", "wrapped", "inner_f", "apply_along_axis", "_vectorize_call"}


class Forbidden:
    """Watches one call. `found` is the index of the entry broken, and where."""

    def __init__(self, entries: tuple[str, ...], student: Code) -> None:
        self._caller = sys._getframe(1)  # It calls the answer, which may be the library's function.
        self.found: tuple[int, Spot | None] | None = None
        self._student = student
        self._functions: dict[str, list[tuple[int, set[str] | None]]] = {}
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

    def scan(self, reach: Reach) -> None:
        """numpy's compiled functions (`dot`, ufuncs) raise no event, so look for their names."""
        for name, rules in self._functions.items():
            routine = vars(np).get(name)
            inner = getattr(routine, "__wrapped__", routine)
            compiled = callable(routine) and not hasattr(inner, "__code__")
            named = name in reach.names and name not in self._student.namespace
            if compiled and (named or id(routine) in reach.objects):
                self._match(rules, "numpy", None)

    def __enter__(self) -> None:
        sys.setprofile(self._event)

    def __exit__(self, *error: object) -> None:
        sys.setprofile(None)

    def _event(self, frame: FrameType, event: str, routine: Any) -> None:
        if event == "call":
            name, module = frame.f_code.co_name, f"{frame.f_globals.get('__name__')}."
            if name not in self._functions and not module.startswith(self._prefixes):
                return
            caller = frame.f_back
            while caller and caller.f_code.co_name in _PASSES_ON and not self._own(caller):
                caller = caller.f_back
            if self._own(frame) or not caller or not self._own(caller) or name == "__getattr__":
                return
            if module.startswith(self._prefixes):
                index = next(i for prefix, i in self._packages.items() if module.startswith(prefix))
                self._match([(index, None)], module, caller)
            self._match(self._functions.get(name, []), module, caller)
        elif event == "c_call" and routine.__name__ in self._functions and self._own(frame):
            module = routine.__module__ or type(routine.__self__).__module__
            self._match(self._functions[routine.__name__], module, frame)

    def _own(self, frame: FrameType) -> bool:
        return frame is self._caller or self._student.owns(frame.f_globals)

    def _match(
        self, rules: list[tuple[int, set[str] | None]], module: str, caller: FrameType | None
    ) -> None:
        for index, roots in rules:
            if not self.found and (roots is None or module.partition(".")[0] in roots):
                frames = reversed(list(traceback.walk_stack(caller))) if caller else ()
                self.found = index, self._student.innermost(frames)

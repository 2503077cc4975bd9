"""The global names of a test cell: its own first, and then the submission's."""

import builtins
from collections.abc import Collection
from types import ModuleType
from typing import Any

from grader.scenarios.imports import Imports
from grader.scenarios.link import Link
from grader.scenarios.standins import is_stand_in
from grader.values.packing import AUTHORS_MODULE


class Names(dict[str, Any]):
    """Holds what the test has bound. Any other name is looked up in the submission.

    What the test binds stays here, or the submission could read the expected values. The
    exceptions are what its functions read, if that is code, or `shared`, or `public` anyway.
    """

    def __init__(self, link: Link, shared: Collection[str], public: Collection[str]) -> None:
        self._link, self._shared, self._public = link, shared, public
        self.sharing = False  # Helpers are never shared.
        self.missing: dict[str, AttributeError] = {}  # As the link raised it, by name.
        self._fetched: dict[str, Any] = {}
        self._steps = 0  # How many had been taken when `_fetched` was last true.
        self._read: Collection[str] | None = None
        ours = {name: value for name, value in vars(builtins).items() if name not in shared}
        ours.update(display=lambda *args, **options: None, open=self._open)
        ours.update(__import__=Imports(link, ours))
        self._builtins = ours
        super().__init__(__name__=AUTHORS_MODULE, __builtins__=ours)

    def __missing__(self, name: str) -> Any:
        if name in self._builtins:
            raise KeyError(name)
        try:
            return self._fetch(name, "lookup", name)
        except AttributeError as error:
            self.missing[name] = error
            raise KeyError(name) from None

    def __contains__(self, name: object) -> bool:
        own = super().__contains__(name)
        return own or (isinstance(name, str) and name[:2] != "__" and name in self._theirs())

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        is_code = callable(value) or isinstance(value, ModuleType)
        harmless = is_code or name in self._shared or name in self._public
        if self.sharing and harmless and name in self._read_by_them():
            self._link.step("bind", name, value)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self.pop(name, None)
        if name in self._theirs():
            self._link.step("unbind", name)

    def __iter__(self) -> Any:
        return iter(self.keys())

    def keys(self) -> Any:
        return dict.fromkeys([*super().keys(), *self._theirs()]).keys()

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            return default
        return self[name]

    def copy(self) -> "Names":
        """As `doctest` takes one. Not `dict.copy`, which would fetch all of the submission's."""
        names = Names(self._link, self._shared, self._public)
        names.update(super().items())
        return names

    def _theirs(self) -> Collection[str]:
        names = self._fetch("", "names")
        return [name for name in names if name not in self._builtins]

    def _read_by_them(self) -> Collection[str]:
        if self._read is None:
            self._read = set(self._link.step("globals_read"))
        return self._read

    def _fetch(self, name: str, operation: str, *operands: Any) -> Any:
        """A loop may read one array thousands of times, which only a step could have changed."""
        steps = self._link.trail.steps
        if self._steps != len(steps):
            only_calls = all(
                step.operation not in ("bind", "unbind") for step in steps[self._steps :]
            )
            kept = {n: v for n, v in self._fetched.items() if is_stand_in(v) and callable(v)}
            self._fetched = kept if only_calls else {}
        if name not in self._fetched:
            self._fetched[name] = self._link.step(operation, *operands, about=name)
        self._steps = len(steps)
        return self._fetched[name]

    def _open(self, *args: Any, **options: Any) -> Any:
        """The files that a test means are in the submission's folder."""
        return self._link.step("lookup", "open", about="open")(*args, **options)

"""Find the modules that lie beside a submission, for its `import` statements."""

import builtins
import os
import sys
from collections.abc import Callable
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from grader.worker.faults import Code

_STANDARD = sys.stdlib_module_names - {"test"}
_NEVER_SIBLINGS = _STANDARD | {
    *("grader", "IPython", "matplotlib", "msgspec", "numpy"),
    *("pandas", "scipy", "seaborn", "sklearn", "sympy"),
}
_OWN = "own_"  # A student's `wave.py` is imported as `own_wave`, so libraries still get Python's.


class Siblings:
    """A finder for `sys.meta_path`. `run` executes a sibling's code in its new module."""

    def __init__(self, student: Code, run: Callable[[ModuleType], None]) -> None:
        self._student, self._run = student, run
        self._usual_import = builtins.__import__

    def come_first(self, script: str) -> None:
        """Let them hide the standard library from the student's code, as beside a script they do.

        In Jupyter they do not, so a notebook has no use for this.
        """
        names = {name.removesuffix(".py") for name in os.listdir(self._student.folder)}
        names -= {script.removesuffix(".py"), *sys.builtin_module_names}
        self._student.shadowed = {
            name
            for name in names & _STANDARD
            if self._file_of(name) and not FrozenImporter.find_spec(name)
        }
        if self._student.shadowed:
            builtins.__import__ = self._import

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] in _NEVER_SIBLINGS:
            return None
        own_folder = self._student.folder
        folders = [folder for folder in path or [own_folder] if folder.startswith(own_folder)]
        if name.removeprefix(_OWN) in self._student.shadowed:
            spec = spec_from_file_location(name, self._file_of(name.removeprefix(_OWN)))
        else:
            spec = PathFinder.find_spec(name, folders)
        if spec and spec.origin is None and not PathFinder.find_spec(name):  # No __init__.py.
            spec.submodule_search_locations = [os.path.join(folders[0], name.rpartition(".")[2])]
            return spec
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader.exec_module = self._run  # type: ignore[method-assign, assignment]
        return spec

    def _file_of(self, name: str) -> str | None:
        spec = PathFinder.find_spec(name, [self._student.folder])
        return spec.origin if spec else None

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        hidden = not level and name.partition(".")[0] in self._student.shadowed
        if hidden and globals and self._student.owns(globals):
            wants_itself = globals.get("__name__") == _OWN + name
            name = name if wants_itself else _OWN + name
        return self._usual_import(name, globals, locals, fromlist, level)

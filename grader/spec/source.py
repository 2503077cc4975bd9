"""Run an author's file, and collect what it marked, with the line of each mark."""

import ast
import inspect
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.kinds import Declaration
from grader.model import AssignmentError, GraderError
from grader.spec.marks import Mark, marks_of
from grader.values.packing import AUTHORS_MODULE, remember_source


@dataclass(frozen=True, eq=False)
class Marked:
    name: str
    line: int
    value: Any
    mark: Mark


@dataclass(frozen=True)
class Source:
    filename: str
    text: str
    tree: ast.Module
    names: dict[str, Any]
    marked: list[Marked]  # In the order written.


class _Namespace(dict[str, Any]):
    """Remembers every binding, so that reusing a name cannot silently drop what it held."""

    def __init__(self, **names: Any) -> None:
        super().__init__(names)
        self.bindings: dict[int, tuple[str, int, Any]] = {}
        self.decorated: list[Any] = []

    def __setitem__(self, name: str, value: Any) -> None:
        if marks_of(value) if isinstance(value, Declaration | type) else inspect.isfunction(value):
            self.bindings.setdefault(id(value), (name, sys._getframe(1).f_lineno, value))
        super().__setitem__(name, value)


def run(source: str, filename: str, given: Path | None = None) -> Source:
    """`given` is the folder of the assignment's data, whose modules the file may import."""
    names = _Namespace(__name__=AUTHORS_MODULE, __file__=filename)
    source = source.removeprefix("\ufeff")
    remember_source(filename, source)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*invalid escape sequence")  # LaTeX, harmlessly.
            tree = ast.parse(source, filename)
            code = compile(tree, filename, "exec", dont_inherit=True, optimize=0)
        with _importing_from(given) if given else nullcontext():
            exec(code, names)
    except (Exception, SystemExit) as error:
        raise AssignmentError(_failure(error, filename)) from None
    for function in names.decorated:
        unbound = (function.__name__, function.__code__.co_firstlineno, function)
        names.bindings.setdefault(id(function), unbound)
    marked = [
        Marked(name, line, value, mark)
        for name, line, value in names.bindings.values()
        for mark in marks_of(value)
    ]
    return Source(filename, source, tree, names, marked)


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a block import the folder's modules, and forget them after it.

    Their code is then pickled by value, so a stored scenario needs no import, and two assignments
    may each have a `utils`.
    """
    entry, before, writes = str(folder.resolve()), set(sys.modules), sys.dont_write_bytecode
    sys.path.append(entry)
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(entry)
        sys.path_importer_cache.pop(entry, None)
        new = set(sys.modules) - before
        own = {name for name in new if "." not in name and _lies_in(sys.modules[name], entry)}
        for name in new:
            if name.partition(".")[0] in own:
                del sys.modules[name]


def _lies_in(module: Any, folder: str) -> bool:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return any(os.path.dirname(place) == folder for place in places)


def _failure(error: BaseException, filename: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == filename:
        return f"{filename}, line {error.lineno}: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == filename]
    kind = "" if isinstance(error, GraderError) else f"{type(error).__name__}: "
    return f"{filename}{lines[-1] if lines else ''}: {kind}{error}"


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except AssignmentError as error:
        raise AssignmentError(f"{culprit}: {error}") from None

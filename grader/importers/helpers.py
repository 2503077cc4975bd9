"""Decide which of a test's free names are the instructor's, and gather the code that makes them.

That code runs beside the test, so a submission gains nothing by replacing such a name.
"""

import ast
import builtins
import dis
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Literal, NamedTuple

from grader.importers.master import MasterCell
from grader.spec.cell_text import hidden_lines, parse_test
from grader.suite.lesson.code import Code, changes, statements_in
from grader.worker.bindings import bound
from grader.worker.peers import modules
from grader.worker.reach import codes
from grader.worker.statements import Statement

_Role = Literal["given", "solution", "visible", "hidden"]
_TESTING = re.compile(r"(?i)test|check|assert|verif|grad|nose|mock")
_UNREPEATABLE = re.compile(r"(?i)rand|rng|seed|shuffle|time|open|read|load|plt|\bos\b")


@dataclass(frozen=True, eq=False)
class _Entry:
    """One top-level statement of the notebook."""

    statement: Statement
    node: ast.stmt
    text: str
    role: _Role
    cell: MasterCell

    @cached_property
    def binds(self) -> Collection[str]:
        if isinstance(self.node, ast.ImportFrom) and "*" in self.statement.binds:
            return _exported(self.node.module or "")
        return self.statement.binds

    @cached_property
    def reads(self) -> set[str]:
        own = self.binds if isinstance(self.node, ast.For | ast.With) else ()
        return _globals_read(self.node).difference(own)


class Needs(NamedTuple):
    helpers: str  # These two are as `run_test` takes them.
    shared: list[str]
    secret: bool  # The helpers hold more of a hidden test than its imports.


class History:
    """All the notebook's statements, hidden tests among them, in order.

    >>> History(cells, given_modules=[]).needs_of(test.text, cells[4], public=True)
    Needs(helpers='import numpy as np', shared=[], secret=False)
    """

    def __init__(self, cells: list[MasterCell], given_modules: Collection[str]) -> None:
        self._cells, self._given_modules = cells, given_modules
        self._entries = [entry for cell in cells if cell.is_code for entry in _entries(cell)]

    def needs_of(self, text: str, place: MasterCell, *, public: bool) -> Needs:
        """Those of a test, which follows `place` or is that very cell."""
        above = self._cells[: self._cells.index(place) + (not place.test)]
        entries = [entry for entry in self._entries if entry.cell in above]
        gathering = _Gathering(entries, self._given_modules)
        own: set[str] = set()
        for node in parse_test(text).body:
            is_loop = isinstance(node, ast.For | ast.With)
            gathering.gather(_globals_read(node).difference(own, bound(node) if is_loop else ()))
            own.update(bound(node))
        functions = [e for e in entries if e.role in ("given", "solution") and _defines(e.node)]
        read = {name for entry in functions for name in entry.reads}
        data = own.difference(*(bound(n) for n in parse_test(text).body if _is_code(n)))
        shared = (set() if public else data & read) | (gathering.theirs & set(vars(builtins)))
        return Needs(gathering.code(), sorted(shared), gathering.secret)


class _Gathering:
    def __init__(self, entries: list[_Entry], given_modules: Collection[str]) -> None:
        self._entries, self._given_modules = entries, given_modules
        self._taken: dict[tuple[int, str], None] = {}  # Each entry's index, with its code.
        self.theirs: set[str] = set()
        self.secret = False

    def code(self) -> str:
        return "\n".join(dict.fromkeys(text for _, text in sorted(self._taken)))

    def gather(self, names: Collection[str], before: int | None = None) -> None:
        for name in sorted(names):
            if (index := self._binder(name, before)) is None:
                continue
            if not self._is_ours(name, index):
                self.theirs.add(name)
                continue
            later = range(index + 1, len(self._entries) if before is None else before)
            changing = [at for at in later if self._changes(at, name, self._entries[index])]
            for at in (index, *changing):
                self._take(at, name)

    def _take(self, index: int, name: str) -> None:
        entry = self._entries[index]
        text = entry.text.replace("*", name) if "*" in entry.statement.binds else entry.text
        if (index, text) not in self._taken:
            self._taken[index, text] = None
            self.secret |= entry.role == "hidden" and not _is_import(entry.node)
            self.gather(entry.reads, None if _defines(entry.node) else index)

    def _binder(self, name: str, before: int | None) -> int | None:
        indices = reversed(range(len(self._entries) if before is None else before))
        return next((at for at in indices if name in self._entries[at].binds), None)

    def _changes(self, index: int, name: str, binder: _Entry) -> bool:
        entry = self._entries[index]
        is_test = entry.role in ("visible", "hidden")
        return is_test and not _is_code(binder.node) and changes(entry.statement, name)

    def _is_ours(self, name: str, index: int, within: tuple[int, ...] = ()) -> bool:
        entry = self._entries[index]
        node, in_a_test = entry.node, entry.role in ("visible", "hidden")
        if isinstance(node, ast.Import | ast.ImportFrom):
            return self._is_our_import(entry, node)
        if entry.role == "hidden" or (in_a_test and _defines(node)):
            return True
        if entry.role == "visible" and isinstance(node, ast.Assign):
            used = any(name in e.reads for e in self._entries[index + 1 :] if e.role != "hidden")
            changed = (
                used
                and not isinstance(node.value, ast.Constant | ast.Lambda)
                and any(changes(e.statement, name) for e in self._entries[index + 1 :])
            )
            return not changed and self._stands_alone(index, index, within)
        if entry.role != "given" or not isinstance(node, ast.FunctionDef) or node.decorator_list:
            return False
        if any(isinstance(part, ast.Global) for part in ast.walk(node)):
            return False
        return bool(_TESTING.search(name)) or self._stands_alone(index, None, within)

    def _is_our_import(self, entry: _Entry, node: ast.Import | ast.ImportFrom) -> bool:
        module = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
        top, for_testing = module.partition(".")[0], bool(_TESTING.search(entry.text))
        if top in self._given_modules:  # Its classes must be those of the submission's objects.
            return for_testing
        if entry.role == "solution" and isinstance(node, ast.ImportFrom) and not for_testing:
            return False
        return top == "nose" or (top not in ("", "otter", "__future__") and bool(find_spec(top)))

    def _stands_alone(self, index: int, before: int | None, within: tuple[int, ...]) -> bool:
        """Whether it would give the same here as in the submission."""
        entry = self._entries[index]
        if _UNREPEATABLE.search(ast.unparse(entry.node)):
            return False
        for name in entry.reads:
            binder = self._binder(name, before)
            if binder is None and not hasattr(builtins, name):
                return False
            recursive = binder is None or binder in (index, *within)
            if not recursive and not self._is_ours(name, binder or 0, (*within, index)):
                return False
        return True


def _entries(cell: MasterCell) -> Iterator[_Entry]:
    source = cell.test or cell.source
    code = Code(source, f"cell {cell.number}") if cell.is_answer and not cell.test else None
    lines, hidden = source.split("\n"), hidden_lines(source)
    for statement in statements_in(source):
        if not (node := statement.node):
            continue
        role: _Role = "visible" if cell.test else "given"
        if statement.line in hidden:
            role = "hidden"
        elif code and (code.is_solved(statement) or not _is_import(node)):
            role = "solution"
        own = lines[statement.line - 1 : statement.end]
        is_whole = _defines(node) and not hidden.intersection(range(statement.line, statement.end))
        if role == "visible" and hidden.intersection(range(statement.line, statement.end + 1)):
            role = "hidden"
        yield _Entry(statement, node, "\n".join(own) if is_whole else ast.unparse(node), role, cell)


def _defines(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_code(node: ast.stmt) -> bool:
    return _defines(node) or _is_import(node)


def _globals_read(node: ast.stmt) -> set[str]:
    try:
        code = compile(ast.Module([node], []), "", "exec")
    except SyntaxError:
        return set()
    steps = (step for inner in codes(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")}


def _exported(name: str) -> Collection[str]:
    """What `from name import *` binds, if that is an installed library."""
    try:
        module = modules().get(name) or import_module(name)
    except Exception:
        return ()
    return getattr(module, "__all__", None) or [n for n in vars(module) if n[:1] != "_"]

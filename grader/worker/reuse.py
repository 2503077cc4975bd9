"""Notice a top-level statement that is about to spoil an answer, by using a name again."""

import ast
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from grader.worker.answers import is_stub
from grader.worker.bindings import root
from grader.worker.faults import Code
from grader.worker.reach import codes, operands
from grader.worker.statements import Statement

_CHANGE_IN_PLACE = {"append", "clear", "extend", "fill", "pop", "reverse", "sort", "update"}


class Reuse:
    """Follows the statements of one top level. `answers` are the names that will be asked for."""

    def __init__(self, answers: tuple[str, ...], student: Code) -> None:
        self._answers, self._student = answers, student
        self._scope = student.namespace
        self._set_in: dict[str, int] = {}  # The cell that last bound or changed each answer.

    def threatened(self, statement: Statement, cell: int) -> tuple[str, ...]:
        """The answers that this statement, which is to run next, may replace or break."""
        node, scope = statement.node, self._scope
        if node is None:
            return ()
        given = [name for name in self._answers if not _is_blank(scope.get(name, ...))]
        rebound = {name for name in statement.binds if name in scope}
        changed = set(_changed(node)).intersection(given) if given else set()
        # In its own cell, an answer that is changed in place is still being made.
        spoilt = rebound | {name for name in changed if self._set_in.get(name) != cell}
        self._set_in.update(dict.fromkeys([*statement.binds, *changed], cell))
        if isinstance(node, ast.Delete):
            spoilt |= {target.id for target in node.targets if isinstance(target, ast.Name)}
        if "*" in statement.binds:
            return tuple(given)
        if isinstance(node, ast.Import):  # Notebooks import the same thing again and again.
            return tuple(name for name in given if name in spoilt)
        if not spoilt:
            return ()
        return tuple(n for n in given if n in spoilt or self._uses(scope[n], spoilt, set()))

    def _uses(self, value: Any, names: set[str], seen: set[int]) -> bool:
        """Whether a function or class of the student's reads one of these globals, or calls so."""
        if id(value) in seen:
            return False
        seen.add(id(value))
        if type(value) is not FunctionType:
            return any(self._uses(part, names, seen) for part in _methods(value))
        if value.__globals__ is not self._scope:
            return False
        for code in codes(value.__code__):
            named = self._scope.keys() & code.co_names
            # The slower test tells the attribute in `A.T` from a global `T`.
            if named & names and names.intersection(operands(code, "LOAD_GLOBAL")):
                return True
            if any(self._uses(self._scope[name], names, seen) for name in named):
                return True
        return False


def _is_blank(value: Any) -> bool:
    return value is ... or is_stub(value)


def _methods(value: Any) -> list[Any]:
    if not issubclass(type(value), type) or value.__module__ != "__main__":
        return []
    return [*vars(value).values(), *value.__bases__]


def _changed(node: ast.AST) -> Iterator[str]:
    """The names whose objects a statement plainly changes: `w[0] = 1`, `w.sort()`."""
    match node:
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            yield root(node)
        case ast.Expr(ast.Call(ast.Attribute(owner, method), keywords=keywords)):
            if method in _CHANGE_IN_PLACE or any(word.arg == "inplace" for word in keywords):
                yield root(owner)
        case ast.FunctionDef() | ast.ClassDef() | ast.Call() | ast.BinOp():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _changed(child)

"""One code cell or module of the reference: where its solutions are, and what is left without."""

import ast
import copy
import re
import textwrap
import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from grader.suite.lesson.markers import Marked, marked_in
from grader.worker.bindings import root
from grader.worker.statements import Statement, first_line, split

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_TIMED = re.compile(r"(?m)^([ \t]*)%time +")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[%!?]{1,2}[A-Za-z./].*|[\w.]+\?{1,2}[ \t]*$)")
_ASSIGNED_MAGIC = re.compile(r"(?m)^([ \t]*\w+ *= *)[%!].*")


def statements_in(source: str) -> list[Statement]:
    """The top-level statements, read without IPython, whose import would slow every command."""
    with warnings.catch_warnings(action="ignore"):
        return split(source, _without_magics)


def as_module(source: str) -> str:
    """A cell as plain Python, for a starter that is not a notebook."""
    for text in (source, _without_magics(source)):
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            ast.parse(text)
            return text
    return textwrap.indent(source, "# ") if source.lstrip().startswith("%%") else source


def _without_magics(source: str) -> str:
    return _ASSIGNED_MAGIC.sub(r"\1None", _MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)))


class Code:
    """
    >>> Code("a = 1\\nb = a + 1  # SOLUTION", "cell 3").starter()
    'a = 1\\nb = ...'
    """

    def __init__(self, source: str, where: str) -> None:
        self.source, self.where = source, where
        self._lines = source.split("\n")
        self.statements = statements_in(source)
        widened = map(self._whole_statement, marked_in(source, where, code=True))
        self._marked = _outermost(list(widened))
        self.solutions = [marked for marked in self._marked if marked.solution]
        # The names that its solutions set, or change in place.
        self.solved = set().union(*map(changed_by, filter(self.is_solved, self.statements)))

    def is_solved(self, statement: Statement) -> bool:
        """Whether any of it is marked as a solution."""
        return any(each.overlaps(statement.line, statement.end) for each in self.solutions)

    def solves(self, name: str) -> bool:
        """Whether a solution sets `name`, or changes it in place."""
        return name in self.solved

    def solution_text(self) -> str:
        """All the lines that are marked as solutions."""
        return "\n".join(line for each in self.solutions for line in self._lines_of(each))

    def starter(self, tasks: Collection[str] = ()) -> str:
        """The code less its solutions. One that holds all of one of `tasks` leaves a stub."""
        lines = [*self._lines]
        stubs = self._stubs(tasks)
        for marked in reversed(self._marked):
            left = stubs.get(marked) or (self._placeholder(marked) if marked.blank else "")
            indent = "" if marked in stubs else self._indent(marked)
            kept = [(indent + line).rstrip() for line in left.split("\n")] if left else []
            lines[marked.first - 1 : marked.last] = kept
        return "\n".join(lines).strip("\n")

    def _stubs(self, tasks: Collection[str]) -> dict[Marked, str]:
        """For each solution, the stubs of the tasks that nothing but it would name."""
        stubs: dict[Marked, list[str]] = {}
        binding = {name: [s for s in self.statements if name in s.binds] for name in tasks}
        for name in sorted(filter(binding.get, tasks), key=lambda name: binding[name][-1].line):
            holders = [self._holder(statement) for statement in binding[name]]
            if all(holders) and (last := holders[-1]) and last.blank:
                stubs.setdefault(last, []).append(_stub(name, binding[name][-1].node))
        return {
            marked: ("\n\n\n" if any("\n" in stub for stub in found) else "\n").join(found)
            for marked, found in stubs.items()
            if marked.region or not self._placeholder(marked).partition("=")[1]
        }

    def _holder(self, statement: Statement) -> Marked | None:
        """The solution that takes away the statement's first line, and so its name."""
        line = statement.node.lineno if statement.node else statement.line
        return next((each for each in self.solutions if each.overlaps(line, line)), None)

    def _placeholder(self, marked: Marked) -> str:
        """A marked line keeps the names that it assigns, since the code below may read them."""
        match None if marked.region else self._innermost(marked.first):
            case ast.Return():
                return "return ..."
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if _is_plain(target):
                count = len(target.elts) if isinstance(target, ast.Tuple) else 1
                return f"{ast.unparse(target).strip('()')} = {', '.join(['...'] * count)}"
        return "..."

    def _indent(self, marked: Marked) -> str:
        """That of the code, since a marker is a comment and may stand in any column."""
        lines = self._lines_of(marked)
        first = next((line for line in lines if line.strip()[:1] not in ("", "#")), lines[0])
        return first[: len(first) - len(first.lstrip())]

    def _lines_of(self, marked: Marked) -> list[str]:
        return self._lines[marked.first - 1 : marked.last]

    def _whole_statement(self, marked: Marked) -> Marked:
        """Half of a statement would be broken code, and half of the answer."""
        if marked.region or not (node := self._innermost(marked.first)):
            return marked
        return replace(marked, first=first_line(node), last=node.end_lineno or node.lineno)

    def _innermost(self, line: int) -> ast.stmt | None:
        """The smallest statement that has this line. Of `if a: b`, that is the whole."""
        around = [
            node
            for statement in self.statements
            if statement.node and statement.line <= line <= statement.end
            for node in ast.walk(statement.node)
            if isinstance(node, ast.stmt) and first_line(node) <= line <= (node.end_lineno or 0)
            if not self._lines[node.lineno - 1].startswith("elif", node.col_offset)
        ]
        return max(around, key=lambda node: (first_line(node), -node.col_offset), default=None)


def _outermost(found: list[Marked]) -> list[Marked]:
    """Those that overlap become one."""
    kept: list[Marked] = []
    for marked in sorted(found, key=lambda each: (each.first, -each.last)):
        if kept and marked.first <= (outer := kept[-1]).last:
            last, words = max(outer.last, marked.last), outer.words + marked.words
            kept[-1] = replace(outer, last=last, words=words)
        else:
            kept.append(marked)
    return kept


def _is_plain(target: ast.expr) -> bool:
    """An index, as in `A[i, i + 1] = 1`, is part of the answer."""
    return not any(isinstance(node, ast.Subscript | ast.Starred) for node in ast.walk(target))


def changes(statement: Statement, name: str) -> bool:
    """Whether a statement sets `name`, or changes it in place."""
    return name in changed_by(statement)


def changed_by(statement: Statement) -> set[str]:
    """The names that a statement sets, or changes in place, as in `a[0] = 1` and `a.sort()`."""
    names = set(statement.binds)
    if statement.node is None or isinstance(statement.node, Definition):
        return names
    for node in ast.walk(statement.node):
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                names.add(root(node))
            case ast.Expr(ast.Call(func=ast.Attribute() as method)):
                names.add(root(method))
    return names - {""}


def _stub(name: str, node: ast.stmt | None) -> str:
    if not isinstance(node, Definition):
        return f"{name} = ..."
    empty = copy.copy(node)
    empty.body, empty.decorator_list = [ast.Expr(ast.Constant(...))], []
    return ast.unparse(empty)

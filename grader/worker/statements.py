"""Split a cell into top-level statements, so that a syntax error costs only its own."""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from grader.worker.bindings import bound
from grader.worker.magics import IDLE_MAGIC

# Their body is ordinary code, which is worth running statement by statement.
_WRAPPER = re.compile(r"\A(\s*)%%(?:time|prun|capture(?: +(\w+))?)\b.*")
_STARTS = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_UNFINISHED = ("never closed", "unterminated triple", "EOF", "expected an indented", "expected 'e")
_BINDS = re.compile(r"^ ?(?:async\s+)?(?:def|class)\s+(\w+)|^([\w, ]+?)\s*=(?!=)", re.MULTILINE)
_MOST_JOINED = 300
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    line: int
    end: int
    binds: tuple[str, ...]
    node: ast.stmt | None = None
    error: SyntaxError | None = None  # With its line number in the cell.


def split(source: str, transform: Callable[[str], str]) -> list[Statement]:
    """`transform` turns IPython's syntax into Python; plain Python never pays for it."""
    if wrapper := _WRAPPER.match(source):
        blank, name, body = *wrapper.groups(), source[wrapper.end() :]
        held = f"{name} = get_ipython().hold(){body}\nget_ipython().release()"
        source = blank + (held if name else body)
    try:
        return _parse(source, 0, transform)
    except SyntaxError:
        return list(_recover(source.split("\n"), transform))


def _parse(source: str, offset: int, transform: Callable[[str], str]) -> list[Statement]:
    try:
        tree = _as_python(source)
    except _UNPARSABLE as as_python:
        blank = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them.
        offset += blank
        try:
            tree = ast.parse(transform(source.split("\n", blank)[-1]))
        except Exception as raised:
            failure: Exception = raised
            if isinstance(raised, ImportError):  # A student's install may have no IPython.
                failure, offset = _without_ipython(as_python), offset - blank
            error = failure if isinstance(failure, SyntaxError) else SyntaxError(str(failure))
            error.lineno = (error.lineno or 1) + offset
            raise error from None
    if offset:
        ast.increment_lineno(tree, offset)
    return [
        Statement(first_line(node), node.end_lineno or node.lineno, tuple(bound(node)), node)
        for whole in tree.body
        for node in _one_import_each(whole)
    ]


def _as_python(source: str) -> ast.Module:
    """Parse it, with `pass` for each idle magic. Only the parser can tell one from a string."""
    while True:
        try:
            return ast.parse(source)
        except SyntaxError as error:
            lines, index = source.split("\n"), (error.lineno or 1) - 1
            if index >= len(lines) or not IDLE_MAGIC.match(lines[index]):
                raise
            lines[index] = "pass"
            source = "\n".join(lines)


def _without_ipython(error: Exception) -> Exception:
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        error.msg = "to check this line, run `python -m pip install ipython`"
    return error


def _recover(lines: list[str], transform: Callable[[str], str]) -> Iterator[Statement]:
    """Cut where a line starts in column 0; join pieces again while a string or bracket is open."""
    cuts, decorated = [0], False
    for number, line in enumerate(lines):
        if _STARTS.match(line):
            if number and not decorated:
                cuts.append(number)
            decorated = line.startswith("@")
    cuts.append(len(lines))
    piece = 0
    while piece < len(cuts) - 1:
        start, errors = cuts[piece], []
        for last in range(piece + 1, min(len(cuts), piece + _MOST_JOINED)):
            try:
                yield from _parse("\n".join(lines[start : cuts[last]]), start, transform)
            except SyntaxError as error:
                errors.append(error)
                if any(sign in error.msg for sign in _UNFINISHED):
                    continue
            else:
                piece, errors = last, []
            break
        if errors:
            # A string with a bad escape, as in the text cells of an export, is dropped whole.
            whole = "unicode error" in errors[-1].msg
            piece = last if whole else piece + 1
            yield from _broken(
                lines[start : cuts[piece]], start, errors[-1 if whole else 0], transform
            )


def _broken(
    lines: list[str], offset: int, error: SyntaxError, transform: Callable[[str], str]
) -> Iterator[Statement]:
    """A stray line below a statement is no part of it, so the statement is kept."""
    while len(lines) > 1 and lines[-1].strip(" \t")[:1] in ("", "#"):
        lines = lines[:-1]
    text = "\n".join(lines)
    names = [name for pair in _BINDS.findall(text) for name in re.findall(r"\w+", " ".join(pair))]
    bad = (error.lineno or 1) - offset - 1
    if 0 < bad < len(lines):
        with suppress(SyntaxError):
            above = _parse("\n".join(lines[:bad]), offset, transform)
            body = getattr(above[-1].node, "body", None) if above else None
            if not body or len(lines[bad]) - len(lines[bad].lstrip(" \t")) < body[0].col_offset:
                yield from above
    yield Statement(offset + 1, offset + 1 + text.count("\n"), tuple(names), error=error)


def first_line(node: ast.stmt) -> int:
    """Where a statement begins, which is at its decorators if it has any."""
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _one_import_each(node: ast.stmt) -> list[ast.stmt]:
    """`import gone, numpy` must still import numpy."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    if isinstance(node, ast.ImportFrom) and len(node.names) > 1:
        return [
            ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
            for name in node.names
        ]
    return [node]

"""A marimo notebook, which is a module with a function for each cell, as cells to run in order."""

import ast
import re
import textwrap
from dataclasses import dataclass

from grader.model import Cell
from grader.worker.bindings import bound
from grader.worker.statements import first_line

_APP = re.compile(r"^app = marimo\.App\(", re.M)
_MOST_CELLS = 1000  # Ordering them takes the square of their number.


@dataclass(frozen=True)
class _Block:
    cell: Cell
    reads: set[str]
    binds: set[str]


def cells(source: str) -> tuple[Cell, ...] | None:
    """None if `source` is not a marimo notebook."""
    if not _APP.search(source):
        return None
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    lines = source.split("\n")
    blocks = [block for node in tree.body if (block := _block(node, lines))]
    return _in_order(blocks) if 0 < len(blocks) <= _MOST_CELLS else None


def _block(node: ast.stmt, lines: list[str]) -> _Block | None:
    if isinstance(node, ast.With) and ast.unparse(node.items[0]).startswith("app.setup"):
        return _code(node.body, lines, set())
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return None
    if not (node.decorator_list and ast.unparse(node.decorator_list[0]).startswith("app.")):
        return None
    if isinstance(node, ast.ClassDef) or "cell" not in ast.unparse(node.decorator_list[0]):
        source = "\n".join(lines[node.decorator_list[0].end_lineno : node.end_lineno])
        return _Block(Cell("code", source), set(), {node.name})
    body = [statement for statement in node.body if not isinstance(statement, ast.Return)]
    match body:
        case [ast.Expr(ast.Call(ast.Attribute(attr="md"), [ast.Constant(str(text))]))]:
            return _Block(Cell("markdown", textwrap.dedent(text).strip()), set(), set())
    return _code(body, lines, {argument.arg for argument in node.args.args}) if body else None


def _code(body: list[ast.stmt], lines: list[str], reads: set[str]) -> _Block:
    first = first_line(body[0])
    margin = " " * body[0].col_offset
    source = "\n".join(line.removeprefix(margin) for line in lines[first - 1 : body[-1].end_lineno])
    return _Block(Cell("code", source), reads, {name for node in body for name in bound(node)})


def _in_order(blocks: list[_Block]) -> tuple[Cell, ...]:
    """marimo runs a cell after those that it reads from, wherever they stand."""
    ordered = []
    while blocks:
        unbound = set().union(*(block.binds for block in blocks))
        ready = (block for block in blocks if unbound.isdisjoint(block.reads - block.binds))
        chosen = next(ready, blocks[0])
        ordered.append(chosen.cell)
        blocks = [block for block in blocks if block is not chosen]
    return tuple(ordered)

"""Make small wrong changes to the reference, of the kinds that students make."""

import ast
import copy
import difflib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from grader.suite import syntax
from grader.suite.files import SourceFile

OPT_OUT = "# no mutants"

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
_PAIRS = "all any, min max, argmin argmax, minimum maximum, sum mean, zeros ones, std var, sin cos"
_RIVALS = {
    name: rival
    for first, second in map(str.split, _PAIRS.split(", "))
    for name, rival in ((first, second), (second, first))
}
_DROPPABLE = {"abs", "absolute", "sqrt", "sorted", "sort", "conj", "transpose", "exp", "log"}
# Shortcuts that hold only for square matrices, or for independent columns.
_SHORTCUTS = {
    "pinv": ("{np}.inv({0})", "{np}.inv({0}.T @ {0}) @ {0}.T"),
    "lstsq": ("({np}.solve({0}, {1}),)", "({np}.solve({0}.T @ {0}, {0}.T @ {1}),)"),
    "matrix_rank": ("min({0}.shape)",),
}
# Whole bodies, by the number of parameters: all that many tasks come to for a square matrix.
_WHOLE = {1: ("np.linalg.inv({0})",), 2: ("np.linalg.solve({0}, {1})", "{1}")}


@dataclass(frozen=True)
class Mutant:
    statement: int  # Which top-level statement it replaces.
    code: str
    diff: str


def mutants(file: SourceFile) -> Iterator[Mutant]:
    spared = {n for n, line in enumerate(file.text.split("\n"), 1) if OPT_OUT in line}
    for index, statement in enumerate(syntax.parse(file).body):
        original = ast.unparse(statement)
        seen = {original}
        for line, code in _variants(statement, spared):
            if code not in seen:
                seen.add(code)
                changes = difflib.unified_diff(original.split("\n"), code.split("\n"), n=0)
                lines = [f"{text[0]} {text[1:].strip()}" for text in list(changes)[3:]]
                yield Mutant(index, code, "\n".join([_place(file, line), *lines]))


def _place(file: SourceFile, line: int) -> str:
    if not file.cells:
        return f"{file.name}:{line}"
    return "{}, cell {}, line {}".format(file.name, *file.cell_at(line))


def _variants(statement: ast.stmt, spared: set[int]) -> Iterator[tuple[int, str]]:
    """Swap each node in turn for each of its replacements, and put it back."""
    root = ast.Module([statement], [])
    for holder, key, node in list(_slots(root, spared)):
        for replacement in _replacements(node):
            holder[key] = replacement
            code = ast.unparse(root)
            holder[key] = node
            yield node.lineno, code
    lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
    if isinstance(statement, ast.FunctionDef) and spared.isdisjoint(lines):
        names = [argument.arg for argument in statement.args.args]
        for shortcut in _WHOLE.get(len(names), ()):
            body = [ast.Return(_expression(shortcut.format(*names)))]
            yield statement.lineno, ast.unparse(_with(statement, body=body))


def _slots(parent: ast.AST, spared: set[int]) -> Iterator[tuple[Any, Any, Any]]:
    for name, value in ast.iter_fields(parent):
        if name in ("annotation", "returns", "decorator_list"):
            continue
        slots = enumerate(value) if isinstance(value, list) else [(name, value)]
        for key, node in slots:
            if isinstance(node, ast.expr | ast.stmt):
                if node.lineno in spared or isinstance(
                    node, ast.Assert | ast.Raise | ast.JoinedStr
                ):
                    continue
                yield value if isinstance(value, list) else vars(parent), key, node
            if isinstance(node, ast.AST):
                yield from _slots(node, spared)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_with(node, op=op()) for op in _OPERATORS.get(type(node.op), ()))
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
                yield _with(node, left=right, right=left)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(ops=[op]):
            yield from (_with(node, ops=[other()]) for other in _OPERATORS.get(type(op), ()))
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (_expression(str(value + step)) for step in (1, -1))
        case ast.Constant(value=float(value)):
            others = (0, 0.01) if 0 < value < 1e-4 else (2 * value or 1.0,)
            yield from map(ast.Constant, others)
        case ast.Attribute(value=inner, attr="T" | "real", ctx=ast.Load()):
            yield inner
        case ast.Subscript(value=inner, slice=ast.Slice() | ast.Tuple(), ctx=ast.Load()):
            yield inner
        case ast.Tuple(elts=[first, second], ctx=ast.Load()):
            yield _with(node, elts=[second, first])
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(value)) for value in (True, False))
        case ast.AugAssign() | ast.Assign(targets=[ast.Subscript()]):
            yield ast.Pass()
        case ast.Assign(targets=[ast.Name(id=name)]) if name in syntax.mentioned(node.value):
            yield ast.Pass()
        case ast.Call():
            yield from _calls(node)


def _calls(call: ast.Call) -> Iterator[ast.AST]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    if name in _RIVALS:
        yield _with(call, func=_with(call.func, **{field: _RIVALS[name]}))
    if name in _DROPPABLE and (call.args or isinstance(call.func, ast.Attribute)):
        yield call.args[0] if call.args else getattr(call.func, "value", call)
    for dropped in call.keywords:
        yield _with(call, keywords=[other for other in call.keywords if other is not dropped])
    arguments = [f"({ast.unparse(argument)})" for argument in call.args]
    library = ast.unparse(call.func).rpartition(".")[0] or "__import__('numpy').linalg"
    for shortcut in _SHORTCUTS.get(name, ()):
        with suppress(IndexError, SyntaxError):  # Its arguments are named, or starred.
            yield _expression(shortcut.format(*arguments, np=library))


def _with(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body

"""Wrap an author's function or object in a parcel, with code that a student could paste for it."""

import ast
import copy
import hashlib
import inspect
import linecache
import sys
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.values.base import type_for
from grader.values.printer import Printer, Style, Unwritable
from grader.values.types.parcels import Parcel
from grader.values.walk import mapped

AUTHORS_MODULE = "<assignment>"
"""The `__name__` of an author's file. It cannot be imported, so its code is pickled by value."""

_Definition = ast.FunctionDef | ast.Lambda
_MOST_NESTED = 4  # Functions that use functions. More is recursion, or too long to read.


def packed(value: Any) -> Any:
    """`value` with a parcel in place of all that is not data. Raises what pickling raises."""
    return mapped(lambda leaf: leaf if is_data(leaf) else parcel(leaf), value)


def remember_source(filename: str, source: str) -> None:
    """Keep a file's text as it was run, for its functions' code and for tracebacks."""
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)


def is_data(leaf: Any) -> bool:
    return type_for(type(leaf)) is not type_for(object)


def parcel(content: Any) -> Parcel:
    import cloudpickle

    pickled = cloudpickle.dumps(content)
    printer = Printer(Style.EXACT)
    try:
        code = _code(content, printer, 0)
    except Unwritable:
        # The digest tells two of a name apart, since parcels are known by their code.
        name = getattr(content, "__name__", type(content).__name__).strip("<>")
        return Parcel(f"<{name} {hashlib.sha256(pickled).hexdigest()[:12]}>", (), pickled)
    return Parcel(code, tuple(printer.preamble()), pickled)


def _code(value: Any, printer: Printer, depth: int) -> str:
    if is_data(value):
        return printer.show(value)
    if isinstance(value, FunctionType) and value.__module__ == AUTHORS_MODULE:
        if depth == _MOST_NESTED:
            raise Unwritable
        return _authors_function(value, printer, depth + 1)
    name = getattr(value, "__name__", "")
    # scipy.special._ufuncs.erf is known to everyone as scipy.special.erf.
    stated = str(getattr(value, "__module__", "")).split("._")[0]
    for home in (stated, "numpy", "scipy.special"):  # Some ufuncs state no module.
        if getattr(sys.modules.get(home), name, None) is value:
            if home == "builtins":
                return str(name)
            short = "np" if home == "numpy" else home
            printer.imports.add(_import(home, short))
            return f"{short}.{name}"
    raise Unwritable


def _authors_function(function: FunctionType, printer: Printer, depth: int) -> str:
    """Its source, with the value written in for each name that it takes from outside."""
    node = copy.deepcopy(_definition(function.__code__))
    outside = _outside_names(function)
    records = _print_for_records(node, outside) if isinstance(node, ast.FunctionDef) else set()

    def written(value: Any) -> ast.expr:
        return ast.parse(_code(value, printer, depth), mode="eval").body

    class Inline(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            if name.id not in outside:
                return name
            if name.id in records or not isinstance(name.ctx, ast.Load):
                raise Unwritable
            if isinstance(value := outside[name.id], ModuleType):
                printer.imports.add(_import(value.__name__, name.id))
                return name
            return written(value)

    if node.args.kwonlyargs:
        raise Unwritable
    node.args.defaults = list(map(written, function.__defaults__ or ()))
    if isinstance(node, ast.Lambda):
        return ast.unparse(ast.Lambda(node.args, Inline().visit(node.body)))
    body = [Inline().visit(line) for line in node.body[ast.get_docstring(node) is not None :]]
    for parameter in (*node.args.posonlyargs, *node.args.args):
        parameter.annotation = None
    match body:
        case [ast.Return(value=ast.expr() as result)]:
            return ast.unparse(ast.Lambda(node.args, result))
    node.body, node.decorator_list, node.returns = body, [], None
    # A name of its own neither replaces one of the student's nor clashes with another parcel's.
    node.name += "_" + hashlib.sha256(ast.unparse(node).encode()).hexdigest()[:4]
    printer.imports.add(ast.unparse(node))
    return node.name


def _print_for_records(node: ast.FunctionDef, outside: dict[str, Any]) -> set[str]:
    """Where it notes a call for its scenario, have it print the call. Returns the notes' names."""
    parameters = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
    [printing] = ast.parse(f"print({', '.join([repr(node.name), *parameters])})").body
    records, body = set[str](), []
    for line in node.body:
        match line:
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name), "append" | "add"))
            ) | ast.AugAssign(ast.Name(name) | ast.Subscript(ast.Name(name))) if (
                name in outside and is_data(outside[name])
            ):
                body += [] if records else [printing]
                records.add(name)
            case ast.Nonlocal():
                pass
            case _:
                body.append(line)
    node.body = body
    return records


def _outside_names(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosing variables that it may use, in inner functions too."""
    code = function.__code__
    own = {*code.co_varnames, *code.co_cellvars}
    scope = {name: value for name, value in function.__globals__.items() if name not in own}
    return scope | dict(inspect.getclosurevars(function).nonlocals)


def _import(module: str, name: str) -> str:
    return f"import {module}" if name == module else f"import {module} as {name}"


def _definition(code: CodeType) -> _Definition:
    """Of the functions that start on its line, the smallest that holds all of its code."""
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column and end_column
    ]

    def holds(node: _Definition) -> bool:
        start = node.lineno, node.col_offset
        end = node.end_lineno or 0, node.end_col_offset or 0
        return all(start <= first and last <= end for first, last in spans)

    source = "".join(linecache.getlines(code.co_filename))
    fitting = [
        node
        for node in _definitions(source)
        if node.lineno == code.co_firstlineno and holds(node) and _has_parameters(node, code)
    ]
    if not fitting:
        raise Unwritable
    return fitting[-1]


def _has_parameters(node: _Definition, code: CodeType) -> bool:
    names = tuple(parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args))
    return names == code.co_varnames[: code.co_argcount]


@lru_cache(maxsize=8)
def _definitions(source: str) -> list[_Definition]:
    """Outer ones first."""
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, _Definition)]

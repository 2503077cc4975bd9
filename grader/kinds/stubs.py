"""Turn a task's stub into the code that a student starts from."""

import ast
import builtins
import copy
import re
import textwrap
from typing import Any

from grader.kinds.base import Site
from grader.model import AssignmentError

_EMPTY_BODY = re.compile(r"pass|\.\.\.|raise NotImplementedError.*")


def docstring(site: Site) -> str | None:
    """That of the spec's stub, if the spec has one."""
    return None if site.value is None else site.value.__doc__


def function_starter(site: Site) -> tuple[str, tuple[str, ...]]:
    """The stub with no decorator or docstring, and the names of its positional parameters."""
    if site.value is not None:
        starter, parameters = _specs_function(site)
        return site.taught.stub or starter, parameters
    node = ast.parse(site.taught.stub).body[0] if site.taught.stub else None
    if not isinstance(node, ast.FunctionDef):
        raise AssignmentError(
            f"`{site.name} = task(...)` takes its stub from a `def` or a `class` in "
            "solution.ipynb, and there is none. Write `@task(...)` above a stub here."
        )
    return site.taught.stub, tuple(each.arg for each in (*node.args.posonlyargs, *node.args.args))


def _specs_function(site: Site) -> tuple[str, tuple[str, ...]]:
    stub, node = site.value, _definition(site)
    assert isinstance(node, ast.FunctionDef)
    signature = copy.deepcopy(node.args)
    known = {*re.findall(r"\w+", site.setup), *dir(builtins)}
    parameters = [*signature.posonlyargs, *signature.args]
    for parameter in (*parameters, *signature.kwonlyargs):
        parameter.annotation = _annotation(parameter.annotation, known)
    signature.defaults = [_literal(default) for default in stub.__defaults__ or ()]
    by_name = stub.__kwdefaults__ or {}
    signature.kw_defaults = [
        _literal(by_name[name.arg]) if name.arg in by_name else None
        for name in signature.kwonlyargs
    ]
    returns = _annotation(node.returns, known)
    arrow = f" -> {ast.unparse(returns)}" if returns else ""
    header = f"def {node.name}({ast.unparse(signature)}){arrow}:"
    empty = all(_EMPTY_BODY.fullmatch(ast.unparse(statement)) for statement in node.body[1:])
    body = "    ..." if empty else _below_docstring(node, site.source)
    return f"{header}\n{body}", tuple(parameter.arg for parameter in parameters)


def class_starter(site: Site) -> str:
    """The class as it is written, less `@task` and the docstring."""
    if site.taught.stub:
        return site.taught.stub
    node = _definition(site)
    assert isinstance(node, ast.ClassDef)
    decorators = [f"@{ast.unparse(d)}" for d in node.decorator_list if not _is_task(d)]
    bases = ", ".join(map(ast.unparse, [*node.bases, *node.keywords]))
    header = f"class {node.name}({bases}):" if bases else f"class {node.name}:"
    body = _below_docstring(node, site.source) if node.body[1:] else "    ..."
    return "\n".join([*decorators, header, body])


def _is_task(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Call) and any(k.arg == "points" for k in decorator.keywords)


def _below_docstring(node: ast.FunctionDef | ast.ClassDef, source: str) -> str:
    """The code that students are given, with its comments, also those that close it."""
    if node.body[1].lineno == node.body[0].end_lineno:  # After a semicolon.
        return textwrap.indent("\n".join(map(ast.unparse, node.body[1:])), "    ")
    lines = source.split("\n")
    end = node.end_lineno or node.lineno
    while end < len(lines) and re.match(r"\s+#", lines[end]):
        end += 1
    return "\n".join(lines[node.body[0].end_lineno : end]).strip("\n")


def _definition(site: Site) -> ast.FunctionDef | ast.ClassDef:
    for node in site.tree.body:
        defines = isinstance(node, ast.FunctionDef | ast.ClassDef) and node.decorator_list
        if defines and getattr(node, "name", "") == site.value.__name__:
            return node  # type: ignore[return-value]
    raise AssignmentError(
        "`@task` belongs on a plain `def` or `class` at the top level of the spec."
    )


def _annotation(node: ast.expr | None, known: set[str]) -> ast.expr | None:
    """Quote an annotation that would be a NameError in the starter."""
    if node and any(isinstance(part, ast.Name) and part.id not in known for part in ast.walk(node)):
        return ast.Constant(ast.unparse(node))
    return node


def _literal(default: Any) -> ast.expr:
    """A default by its value, since the spec's own names do not exist in the starter."""
    try:
        node = ast.parse(repr(default), mode="eval").body
        ast.literal_eval(node)
    except (SyntaxError, ValueError):
        raise AssignmentError(f"the default {default!r} must be a plain literal.") from None
    return node
